//! Finds how much of a step's blows one thing can carry.

use glam::{Vec3, Vec3Swizzles};

use super::Arena;
use super::hit::{Blow, Test};
use super::strength::{bearing_n, bending};
use crate::load::{Mode, PointLoad};
use crate::structure::{Holder, Member};
use crate::{MemberId, PieceId, STEP_S, Thing};

/// The answer from a member alone is rough, so it breaks the member only past this. Closer calls go to the load graph.
const SURE: f32 = 1.25;
/// Blows that could not add this much utilization are not worth a wave.
const NEGLIGIBLE: f32 = 0.01;
/// The utilization of a frozen piece that is knocked loose: it carries next to nothing.
const UNRESISTING: f32 = 1e6;
/// The friction that holds a frozen piece in place.
const FRICTION: f32 = 0.7;

#[derive(Debug)]
pub(super) struct Trial {
    /// The share of the blows that it can carry; one if all.
    pub(super) carried: f32,
    /// Where it would break, in its own frame, and how.
    pub(super) at: Vec3,
    pub(super) mode: Mode,
    /// For a standing member that breaks, what it passed to its neighbours first.
    pub(super) passed: Vec<PointLoad>,
    pub(super) worth_a_wave: bool,
}

impl Trial {
    const HOLDS: Self =
        Self { carried: 1.0, at: Vec3::ZERO, mode: Mode::Snapped, passed: Vec::new(), worth_a_wave: false };

    /// Tries `blows`, which all have one test.
    pub(super) fn new(blows: &[Blow], arena: &Arena<'_>) -> Self {
        match blows[0].test {
            Test::Member(id) => Self::member(id, blows, arena),
            Test::Break(id) | Test::Crush(id) | Test::Dislodge(id) => Self::piece(id, blows, arena),
        }
        .unwrap_or(Self::HOLDS)
    }

    fn member(id: MemberId, blows: &[Blow], arena: &Arena<'_>) -> Option<Self> {
        let building =
            Some(&arena.structure.buildings[id.building]).filter(|building| building.is_breakable(id.index))?;
        let most = most_utilization(arena.structure.member(id), blows.iter().map(|blow| blow.force.length()).sum());
        let holds = Self { worth_a_wave: most > NEGLIGIBLE, ..Self::HOLDS };
        if most < SURE {
            return Some(holds);
        }
        let loads: Vec<PointLoad> = blows.iter().filter_map(|blow| blow.on_member(id, arena)).collect();
        let total: Vec3 = loads.iter().map(|load| load.force).sum();
        let holder = arena.structure.holder(Thing::Member(id), arena.rubble)?;
        // A loose section gives under the blows, and each of its members takes its own share of them as inertia.
        let pull = holder
            .row()
            .filter(|&row| row < arena.rubble.loose())
            .map_or(Vec3::ZERO, |row| total / -arena.rubble.piece[row].mass.kg);
        let graph = &arena.graphs[id.building];
        let Some((strain, mut passed)) =
            graph.strike(building, &loads, pull).filter(|answer| answer.0.utilization > SURE)
        else {
            return Some(holds);
        };
        let resting = if holder == Holder::Fixed { graph.strains()[id.index as usize].utilization } else { 0.0 };
        let carried = (1.0 - resting).max(0.05) / strain.utilization;
        // In a section the same force slows every member alike, and would break all at once where a real one's
        // stress wave is spent on the first.
        passed.retain(|_| holder == Holder::Fixed);
        // Neighbours that cannot move are also thrust sideways, as real ones are not: only what is along the hit goes on.
        let along = (building.members[id.index as usize].shape.pose.rotation * total).normalize_or_zero();
        for load in &mut passed {
            let along = building.members[load.member as usize].shape.pose.rotation.conjugate() * along;
            load.force = load.force.project_onto_normalized(along) * carried;
        }

        Some(Self { carried, at: hardest(&loads, |load| load.force)?.at, mode: strain.mode, passed, ..holds })
    }

    fn piece(id: PieceId, blows: &[Blow], arena: &Arena<'_>) -> Option<Self> {
        let row = arena.rubble.row(id)?;
        let (piece, pose) = (&arena.rubble.piece[row], arena.rubble.last_pose[row]);
        let hardest = hardest(blows, |blow| blow.force)?;
        let own = |force: Vec3| pose.rotation.conjugate() * force;
        let total: Vec3 = blows.iter().map(|blow| blow.force).sum();
        let utilization = match hardest.test {
            Test::Break(_) => {
                let solid = piece.solid()?;
                blows.iter().map(|blow| bending(solid, own(blow.force), blow.spread_m)).sum()
            }
            Test::Crush(_) => {
                total.length().max(hardest.force.length()) / bearing_n(piece.solid()?, own(hardest.force).normalize())
            }
            _ => {
                let down_n = (-total.y).max(0.0);
                let sliding_n = total.xz().length() + total.y.max(0.0) - FRICTION * down_n;
                let tipping_n = down_n * arena.supports.beyond_rests_m(id, hardest.point) / piece.radius_m;
                let holding_n = piece.mass.kg * arena.rules.dislodge_m_s / STEP_S + arena.supports.load_n(id);
                // Once loose it takes its true share of the momentum in the next step, so here it takes none.
                if sliding_n.max(tipping_n) > holding_n { UNRESISTING } else { 0.0 }
            }
        };
        (utilization > 1.0).then(|| Self {
            carried: utilization.recip(),
            at: pose.to_inner(hardest.point),
            ..Self::HOLDS
        })
    }
}

fn hardest<T>(items: &[T], force: impl Fn(&T) -> Vec3) -> Option<&T> {
    items.iter().max_by(|a, b| force(a).length_squared().total_cmp(&force(b).length_squared()))
}

/// The most that a force could use of a member: at its tip, in its weakest direction.
fn most_utilization(member: &Member, force_n: f32) -> f32 {
    let size = member.shape.half * 2.0;
    let material = &member.material;
    let stress = 6.0 * size.x / size.z / material.tensile_pa.min(material.compressive_pa) + 1.0 / material.shear_pa;
    force_n * stress / (size.y * size.z) / member.capacity()
}
