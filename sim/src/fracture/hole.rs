//! Cuts a hole in a wall or a slab, in its own plane.
//!
//! Four cuts round the hole leave two piers, a lintel and a sill, which carry the load. Bits of the square between those
//! stay on as the ragged rim, and the rest of it falls out.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::constants::{MAX_HOLED_REMNANT_SHARE, MAX_HOLED_SHARE, MIN_HOLE_M, MIN_HOLED_WIDTHS, MIN_RIM_M};
use crate::geometry::{Plane, Polytope};
use crate::structure::{Member, Remnant, Structure};
use crate::{Fabric, MemberId, PieceId};

/// A hole that is to be cut.
#[derive(Clone, Copy, Debug)]
pub struct Hole {
    /// Its centre in the member's plane, which may be off the member.
    center: Vec2,
    radius_m: f32,
    /// The sign of the side that is away from the weapon.
    exit: f32,
    /// What is added to the velocity of the fragments that come out of it.
    pub(super) throw: Vec3,
    /// The piece that punches it, if one does.
    pub(super) striker: Option<PieceId>,
}

impl Hole {
    /// The hole that a sphere about a point of a member's frame makes, unless the member would break whole instead.
    pub fn new(id: MemberId, center: Vec3, reach_m: f32, throw: Vec3, structure: &Structure) -> Option<Self> {
        let member = structure.member(id);
        let half = member.outline().half;
        let radius_m = (reach_m.powi(2) - (center.z.abs() - half.z).max(0.0).powi(2)).max(0.0).sqrt().max(MIN_HOLE_M);
        let covered = (center.xy() + radius_m).min(half.xy()) - (center.xy() - radius_m).max(-half.xy());
        let most = if member.parent.is_some() { MAX_HOLED_REMNANT_SHARE } else { MAX_HOLED_SHARE };
        let is_small =
            covered.max(Vec2::ZERO).element_product() <= most * 4.0 * member.shape.half.x * member.shape.half.y;
        (is_small && can_be_holed(id, structure)).then_some(Self {
            center: center.xy(),
            radius_m,
            exit: -center.z.signum(),
            throw,
            striker: None,
        })
    }

    pub(super) fn punched_by(self, piece: PieceId) -> Self {
        Self { striker: Some(piece), ..self }
    }

    /// What the hole leaves of a member, and what falls out of it in the member's frame. None if it takes nothing.
    pub(super) fn cut(&self, member: &Member, random: &mut fastrand::Rng) -> Option<(Vec<Remnant>, Polytope)> {
        let (mut core, mut cuts, mut remains) = (member.polytope(), Vec::<Plane>::new(), Vec::new());
        // A wall's piers run its whole height.
        let up = member.shape.pose.rotation.conjugate() * Vec3::Y;
        let [across, along] = if up.x.abs() > up.y.abs().max(0.5) { [Vec3::Y, Vec3::X] } else { [Vec3::X, Vec3::Y] };
        let center = self.center.extend(0.0);
        // The rim flares toward the side that the fragments leave by, as a spall cone does, so it holds none back.
        let exit = Vec3::Z * self.exit;
        let mut keep = |core: &mut Polytope, cut: Plane, is_rim: bool| -> Option<()> {
            let least_m = if is_rim { MIN_RIM_M / 2.0 } else { MIN_HOLE_M };
            if core.span(cut.normal).1 < cut.offset + least_m {
                return Some(());
            }
            let (inside, outside) = (core.clip(cut)?, core.clip(cut.flipped()));
            let own: Vec<Plane> = cuts.iter().copied().chain([cut.flipped()]).collect();
            let outside = outside.filter(|part| part.size().max_element() >= MIN_RIM_M);
            if let Some(remnant) = outside.and_then(|part| Remnant::new(member, part, &own, is_rim)) {
                remains.push(remnant);
                cuts.push(cut);
                *core = inside;
            }
            Some(())
        };
        for normal in [across, -across, along, -along] {
            keep(
                &mut core,
                Plane::through(center + normal * self.radius_m * (0.9 + 0.2 * random.f32()), normal),
                false,
            )?;
        }
        for corner in [across + along, across - along, -across - along, along - across] {
            // Two cuts meet at each corner, one steeper and one flatter.
            for lean in [across, along].into_iter().take(if self.radius_m > 3.0 * MIN_HOLE_M { 2 } else { 1 }) {
                let flat = (corner + lean * lean.dot(corner) * (0.2 + 1.2 * random.f32())).normalize();
                let normal = (flat + exit * -(0.1 + 0.5 * random.f32())).normalize();
                keep(
                    &mut core,
                    Plane::through(center + flat * self.radius_m * (0.72 + 0.25 * random.f32()), normal),
                    true,
                )?;
            }
        }
        Some((remains, core))
    }
}

/// Whether a member is a wall or a slab that stands on round a small hole.
pub(super) fn can_be_holed(id: MemberId, structure: &Structure) -> bool {
    let member = structure.member(id);
    (member.shape.half.y >= MIN_HOLED_WIDTHS * member.shape.half.z || member.parent.is_some())
        && member.material.fabric() != Fabric::Shards
        && structure.has_room_for_remains(id.building)
}
