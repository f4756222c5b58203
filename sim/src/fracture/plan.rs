//! Decides which fragments each break makes, and cooks them in parallel.

use std::collections::{HashMap, HashSet};

use glam::Vec3;
use rubble_jobs::{Gathered, Pool};
use rubble_rigid::{Motion, Pose};

use super::constants::{
    BLOCK_SHARE, CRACK_M, CRUSHED_LENGTH_M, FOLD_M, HOLE_FRAGMENT_M, HOLE_SPREAD_SHARE, MAX_PULVERISED_SHARE,
    PANE_WEDGES, PUNCHED_RADII, SHARD_M_S, SHATTERING_SEVERITY,
};
use super::hole::Hole;
use super::pattern::{Pattern, fracture, is_plate, natural_count};
use super::seams::list_ties;
use crate::change::{Change, Fracture, Inheritance, NewPiece};
use crate::geometry::Polytope;
use crate::impact::{Break, Punch};
use crate::pieces::ledger::Fate;
use crate::pieces::{Collider, FragmentDef, Rubble};
use crate::statics::Mode;
use crate::structure::{BodyRef, Remnant, Structure};
use crate::{Fabric, Material, MemberId, PieceId, Purpose, Rules, STEP_S, ShapeKey, random};

const BREAKS_PER_CHUNK: usize = 1;

/// A member or a solid piece that is to be broken.
#[derive(Clone, Copy, Debug)]
pub struct FractureRequest {
    /// What is to break.
    pub key: ShapeKey,
    /// Where it gives way, in its own frame.
    pub at: Vec3,
    /// How much of its length turns to dust on each side of `at`, if it is a bar.
    pub pulverised_m: f32,
    /// One for a load that it just fails under, and more for a more violent end.
    pub severity: f32,
    /// If a hit broke it: what takes it back out of the thing that it hit.
    pub shift: Option<Vec3>,
    /// The direction of the hit that shattered it, times the speed at which its fragments fly out across that.
    pub burst: Vec3,
    /// If it is a member that stands on round the break, the hole that is cut in it.
    pub hole: Option<Hole>,
    /// Whether it is a member that yields, so that its fragments stay tied if they have bodies.
    pub yields: bool,
}

impl FractureRequest {
    /// For something that a load has failed.
    pub fn new(key: ShapeKey, at: Vec3, mode: Mode, severity: f32) -> Self {
        Self::plain(key, at, if mode == Mode::Crushed { CRUSHED_LENGTH_M } else { 0.0 }, severity)
    }

    /// For something that breaks where it is.
    pub fn plain(key: ShapeKey, at: Vec3, pulverised_m: f32, severity: f32) -> Self {
        Self { key, at, pulverised_m, severity, shift: None, burst: Vec3::ZERO, hole: None, yields: false }
    }

    /// For something that a hit has broken.
    pub fn struck(&Break { key, at, mode, severity, shift, burst, punch }: &Break, structure: &Structure) -> Self {
        let hole = key.member().zip(punch).and_then(|(id, Punch { piece, center, radius_m })| {
            Hole::new(id, center, PUNCHED_RADII * radius_m, Vec3::ZERO, structure).map(|hole| hole.punched_by(piece))
        });
        let severity = if burst == Vec3::ZERO { severity } else { SHATTERING_SEVERITY };
        let is_metal = key.member().is_some_and(|id| structure.member(id).material.is_metal());
        let yields = is_metal && hole.is_none();
        Self { shift: Some(shift), burst, hole, yields, ..Self::new(key, at, mode, severity) }
    }
}

/// How fine a step's budget lets fragments be.
#[derive(Clone, Copy, Debug)]
pub struct FractureLimits {
    /// The length of fragment that a break aims for.
    pub fragment_m: f32,
    /// The most fragments from one break.
    pub fragments_per_break: u32,
    /// The share of their natural number of fragments that breaks may make.
    pub fineness: f32,
    /// How many bars may go with a plate that breaks off a section; zero if members are not to be merged.
    pub bars_per_plate: u32,
    /// Whether metal that folds gets bodies, even if other fragments are light.
    pub may_fold: bool,
    /// The limits that hold instead of `fineness` and `bars_per_plate`, if the fragments are to be light.
    pub light: Option<LightLimits>,
}

/// How many light fragments a member may make.
#[derive(Clone, Copy, Debug)]
pub struct LightLimits {
    /// The most from all the members of a building.
    pub per_building: f32,
    /// How many members are coming down together. Where that is more than a building has, they all share `per_building`.
    pub falling: u32,
    /// The most from one member.
    pub per_member: u32,
    /// The most from one break in this step.
    pub per_break: f32,
}

/// What breaks are planned against.
#[derive(Clone, Copy)]
pub struct FractureContext<'a> {
    /// The buildings and fixtures.
    pub structure: &'a Structure,
    /// The columns of the pieces.
    pub rubble: &'a Rubble,
    /// The simulation's thresholds.
    pub rules: &'a Rules,
    /// The step's budget at a place, for so many breaks of one building.
    pub limits: &'a dyn Fn(Vec3, usize) -> FractureLimits,
    /// The world's seed.
    pub seed: u64,
}

/// What a batch of breaks comes to, besides its changes.
pub struct Broken {
    /// How many the budget made coarser.
    pub coarse: u64,
    /// What holes leave of members. These are to be added before the changes are applied.
    pub remains: Vec<(MemberId, Vec<Remnant>)>,
}

/// One break, with all that is needed to cut its fragments on any thread.
struct Plan {
    key: ShapeKey,
    /// What seeds its cracks. For a piece that is not its id, which depends on what breaks elsewhere.
    subject: u64,
    /// The members that go into it, if it is a whole bay.
    bay: Vec<MemberId>,
    /// What a hole leaves of it, and the part that breaks.
    remains: Vec<Remnant>,
    whole: Polytope,
    material: Material,
    kg: f64,
    pattern: Pattern,
    pose: Pose,
    /// The motion of its centre.
    motion: Motion,
    /// Whether the budget left it fewer fragments than it would have had.
    is_coarse: bool,
    burst: Vec3,
    /// Fragments get up to this velocity, or its opposite, with no momentum in all.
    parting: Vec3,
    /// The piece that drives it out of a hole, and what that takes from the piece's motion.
    recoil: Option<(PieceId, Motion)>,
    inheritance: Inheritance,
    is_tied: bool,
}

/// A part of what breaks, with cracks round it. A sliver is dust if a save could not hold it, or if it needs a body and
/// cannot be cooked.
fn fragment(part: Polytope, material: Material, kg_m3: f64, is_light: bool) -> Option<FragmentDef> {
    let ((volume, center), shrink) = (part.volume_and_center(), (1.0 - CRACK_M / part.size()).max(Vec3::splat(0.9)));
    let shrunk = part.map(|point| center + (point - center) * shrink);
    let mut def =
        FragmentDef::uncooked(shrunk, Collider::Hull, material, kg_m3 * f64::from(volume), !material.is_metal());
    def.shrink = shrink;
    (def.solid.polytope.is_solid() && (is_light || def.solid.hull().is_some())).then_some(def)
}

impl Plan {
    fn fragments(&self, seed: u64) -> Vec<FragmentDef> {
        let kg_m3 = self.kg / f64::from(self.whole.volume());
        let parts = fracture(&self.whole, &self.pattern, &mut random(seed, Purpose::Fracture, self.subject));
        parts.into_iter().filter_map(|part| fragment(part, self.material, kg_m3, self.inheritance.light)).collect()
    }

    fn list_changes(&self, fragments: Vec<FragmentDef>, structure: &Structure, changes: &mut Vec<Change>) {
        let Self { key, pose, motion: Motion { velocity, spin }, .. } = *self;
        let ties = key.member().filter(|_| self.is_tied).map(|id| list_ties(id, pose, &fragments, structure));
        changes.extend(self.bay.iter().copied().chain(key.member()).map(Change::RemoveMember));
        changes.extend(self.recoil.map(|(id, motion)| Change::Push(id, motion)));
        if let ShapeKey::Piece(id) = key {
            changes.push(Change::End(id, Fate::Broken));
        }
        changes.push(Change::Fracture(Fracture {
            key,
            center: pose.to_outer(self.pattern.focus),
            velocity,
            material: self.material.index,
            fragments: fragments.len() as u32,
            dust_kg: self.kg - fragments.iter().map(|def| def.kg).sum::<f64>(),
        }));
        // The burst adds no momentum, and its speed is that of the fragment furthest from the line of the hit.
        let (axis, burst_m_s) = self.burst.normalize_and_length();
        let kg: f64 = fragments.iter().map(|def| def.kg).sum();
        let middle: Vec3 = fragments.iter().map(|def| def.center * (def.kg / kg) as f32).sum();
        let outward = |def: &FragmentDef| (pose.rotation * (def.center - middle)).reject_from_normalized(axis);
        let furthest_m = fragments.iter().map(|def| outward(def).length()).fold(self.whole.radius() / 2.0, f32::max);
        let leaving = |index: usize| self.parting * [1.0, -1.0, -0.5, 0.5][index % 4];
        let mean: Vec3 = fragments.iter().enumerate().map(|(index, def)| leaving(index) * (def.kg / kg) as f32).sum();
        changes.extend(fragments.into_iter().enumerate().map(|(index, def)| {
            let offset = pose.rotation * def.center;
            let own = outward(&def) * (burst_m_s / furthest_m) + leaving(index) - mean;
            let motion = Motion { velocity: velocity + spin.cross(offset) + own, spin };
            Change::AddFragment(
                Box::new(NewPiece { def, pose: Pose { position: pose.position + offset, ..pose }, motion }),
                self.inheritance,
            )
        }));
        changes.extend(ties.into_iter().flatten());
    }
}

impl FractureContext<'_> {
    /// Lists the changes that break things, none of which is asked for twice.
    pub fn fracture(&self, requests: &[FractureRequest], pool: &Pool, changes: &mut Vec<Change>) -> Broken {
        let (mut plans, mut planned) = (Vec::new(), HashSet::new());
        // Members that fell whole count with the others from buildings of their size.
        let family = |request: &FractureRequest| match request.key {
            ShapeKey::Piece(id) => {
                self.rubble.row(id).map(|row| (true, self.rubble.whole_of[row])).filter(|own| own.1 > 0)
            }
            key => key.member().map(|member| (false, member.building)),
        };
        let mut batches = HashMap::<_, usize>::new();
        requests.iter().filter_map(family).for_each(|family| *batches.entry(family).or_default() += 1);
        for request in requests {
            let batch = family(request).map_or(1, |family| batches[&family]);
            let taken = |id: MemberId| planned.contains(&id);
            if !request.key.member().is_some_and(taken)
                && let Some(mut plan) = match request.hole {
                    Some(hole) => self.plan_hole(request, hole, batch),
                    None => self.plan_bay(request.key, batch, taken).or_else(|| self.plan(request, batch)),
                }
            {
                let row = self.structure.body_ref(request.key, self.rubble).and_then(BodyRef::row);
                plan.inheritance = Inheritance {
                    intruding: request.shift.is_some() || row.is_some_and(|row| self.rubble.intruding[row]),
                    thrown_step: row.map_or(0, |row| self.rubble.thrown_step[row]),
                    ..plan.inheritance
                };
                plan.pose.position += request.shift.unwrap_or_default();
                planned.extend(plan.bay.iter().copied().chain(plan.key.member()));
                plans.push(plan);
            }
        }
        let (mut fragments, seed) = (Gathered::default(), self.seed);
        pool.gather(plans.len(), BREAKS_PER_CHUNK, &mut fragments, |range, fragments| {
            fragments.extend(plans[range].iter().map(|plan| plan.fragments(seed)));
        });
        plans
            .iter()
            .zip(fragments.drain())
            .for_each(|(plan, fragments)| plan.list_changes(fragments, self.structure, changes));
        let coarse = plans.iter().filter(|plan| plan.is_coarse).count() as u64;
        let holed = plans.into_iter().filter(|plan| !plan.remains.is_empty());
        Broken { coarse, remains: holed.filter_map(|plan| Some((plan.key.member()?, plan.remains))).collect() }
    }

    /// When there is no room for even one piece from each member, a section's plates break off with their bars.
    fn plan_bay(&self, key: ShapeKey, batch: usize, taken: impl Fn(MemberId) -> bool) -> Option<Plan> {
        let MemberId { building: index, index: member } = key.member()?;
        let (row, building) = (self.structure.body_ref(key, self.rubble)?.row()?, &self.structure.buildings[index]);
        let id = |member: u32| MemberId { building: index, index: member };
        let limits = (self.limits)(self.structure.center(id(member), self.rubble), batch);
        let bars = Some(limits.bars_per_plate).filter(|&bars| bars > 0 && limits.light.is_none())?;
        let bay = building.bay(member, bars as usize, |member| taken(id(member)))?;
        let pose = self.rubble.pose[row] * bay.shape.pose;
        Some(Plan {
            key,
            subject: key.tag(),
            bay: bay.members.iter().copied().map(id).collect(),
            remains: Vec::new(),
            whole: Polytope::cuboid(bay.shape.half),
            material: building.members[member as usize].material,
            kg: building.mass_of(&bay.members).0,
            pattern: Pattern {
                focus: Vec3::ZERO,
                fabric: Fabric::Lumps,
                up: Vec3::Y,
                fragments: 1,
                chips: None,
                pulverised_m: 0.0,
                dust_m3: 0.0,
            },
            pose,
            motion: self.rubble.motion_at(row, pose.position),
            is_coarse: true,
            burst: Vec3::ZERO,
            parting: Vec3::ZERO,
            recoil: None,
            inheritance: Inheritance {
                frame: building.members[member as usize].shape.pose.inverse() * bay.shape.pose,
                ..Inheritance::default()
            },
            is_tied: false,
        })
    }

    /// Plans the break of the part of a member that a hole takes.
    fn plan_hole(&self, request: &FractureRequest, hole: Hole, batch: usize) -> Option<Plan> {
        let (id, mut plan) = (request.key.member()?, self.plan(request, batch)?);
        let (member, limits) = (self.structure.member(id), (self.limits)(plan.pose.position, batch));
        (plan.remains, plan.whole) = hole.cut(member, &mut random(self.seed, Purpose::Hole, plan.subject))?;
        plan.kg -= plan.remains.iter().map(|remnant| remnant.member.kg).sum::<f64>();
        let wanted = natural_count(plan.whole.size(), HOLE_FRAGMENT_M).clamp(4, 2 * limits.fragments_per_break.max(2));
        let afforded = limits.light.map_or(wanted as f32 * limits.fineness, |light| light.per_break);
        let count = wanted.min(afforded.round() as u32).max(2);
        let fragments = (BLOCK_SHARE * count as f32).ceil() as u32;
        plan.pattern = Pattern { fragments, chips: Some(count - fragments), pulverised_m: 0.0, ..plan.pattern };
        (plan.is_coarse, plan.inheritance.whole_of, plan.burst) = (count < wanted, 0, hole.throw * HOLE_SPREAD_SHARE);
        (plan.motion.velocity, plan.parting) = (plan.motion.velocity + hole.throw, hole.throw / 2.0);
        if let Some(row) = hole.striker.and_then(|id| self.rubble.moving_row(id)) {
            // The plug goes on ahead of what punched it out, at the speed that they share.
            let (normal, own_kg) = (plan.pose.rotation * Vec3::Z, self.rubble.mass_kg[row]);
            let closing = self.rubble.motion[row].velocity.project_onto_normalized(normal);
            plan.motion.velocity = closing * (own_kg / (own_kg + plan.kg as f32));
            plan.pose.position += closing * STEP_S;
            plan.recoil =
                Some((self.rubble.id[row], Motion { velocity: plan.motion.velocity - closing, spin: Vec3::ZERO }));
        }
        (plan.kg > 0.0).then_some(plan)
    }

    fn plan(&self, request: &FractureRequest, batch: usize) -> Option<Plan> {
        let &FractureRequest { key, at, pulverised_m, severity, burst, .. } = request;
        let Self { structure, rubble, .. } = *self;
        let row = structure.body_ref(key, rubble)?.row();
        let (whole, material, kg, pose, fewest) = match key {
            ShapeKey::Member(id) => {
                let (member, shape) = (structure.member(id), structure.located(id, rubble)?);
                (member.polytope(), member.material, member.kg, shape.pose, 1)
            }
            _ => {
                let (piece, pose) = (&rubble.piece[row?], rubble.pose[row?]);
                (piece.solid()?.polytope.clone(), piece.solid()?.material, piece.kg, pose, 2)
            }
        };
        let (size, limits) = (whole.size(), (self.limits)(pose.position, batch));
        let natural = natural_count(size, limits.fragment_m);
        let wanted = natural.min(2.0_f32.mul_add(severity, 0.5) as u32).clamp(2, limits.fragments_per_break);

        let subject = key.member().map_or(kg.to_bits(), |_| key.tag());
        let chance = random(self.seed, Purpose::Fineness, subject).f32();
        // Rounded by chance, so that a little room gives a few members a second fragment.
        let afforded = 1 + ((natural.max(2) - 1) as f32 * limits.fineness + chance) as u32;
        let fragments = wanted.min(afforded).max(fewest);
        let mut is_coarse = fragments < wanted;

        let length = size.max_element();
        let is_bar = length > size.element_sum() - length;
        let pulverised_m = if is_bar { pulverised_m.min(length * MAX_PULVERISED_SHARE / 2.0) } else { 0.0 };
        // A bar that is crushed in its middle leaves two ends, unless there is so little room that members are merged.
        let fragments = if pulverised_m > 0.0 && limits.bars_per_plate == 0 { fragments.max(2) } else { fragments };
        let (fabric, up) = (
            material.fabric(),
            key.member().map_or(pose, |id| structure.member(id).shape.pose).rotation.conjugate() * Vec3::Y,
        );
        let is_pane = fabric == Fabric::Shards && is_plate(size) && key.member().is_some();
        let fragments =
            if is_pane { fragments.max(((2 * PANE_WEDGES) as f32 * limits.fineness) as u32) } else { fragments };
        let mut pattern =
            Pattern { focus: at, fabric, up, fragments, chips: None, pulverised_m, dust_m3: self.rules.dust_m.powi(3) };
        let mut inheritance = Inheritance { light: limits.light.is_some(), ..Inheritance::default() };
        let whole_of = match key {
            ShapeKey::Member(id) => structure.buildings[id.building].members.len() as u32,
            _ => rubble.whole_of[row?],
        };
        if let Some(light) = limits.light.filter(|_| whole_of > 0) {
            let due =
                ((light.per_building / whole_of.max(light.falling) as f32 + chance) as u32).clamp(1, light.per_member);
            let count = due.min((light.per_break + chance) as u32).max(1);
            if count < fewest && severity < SHATTERING_SEVERITY {
                return None;
            }
            pattern.fragments = ((BLOCK_SHARE * count as f32).ceil() as u32).min(natural.max(2)).max(fewest);
            pattern.chips = Some(count.saturating_sub(pattern.fragments));
            inheritance.whole_of = if pattern.fragments == 1 && due > 1 { whole_of } else { 0 };
            is_coarse = count < wanted;
        }
        let folds = request.yields && material.is_metal();
        inheritance.light &= !(folds && limits.may_fold);
        if folds {
            // With no room for bodies, it falls whole.
            let (fragments, pulverised_m) = if inheritance.light { (1, 0.0) } else { (2, FOLD_M * f32::from(is_bar)) };
            (pattern, inheritance.whole_of) = (Pattern { fragments, chips: Some(0), pulverised_m, ..pattern }, 0);
        }
        let is_tied = request.yields && !inheritance.light;
        let motion = row.map_or(Motion::default(), |row| rubble.motion_at(row, pose.position));
        Some(Plan {
            key,
            subject,
            bay: Vec::new(),
            remains: Vec::new(),
            whole,
            material,
            kg,
            pattern,
            pose,
            motion,
            is_coarse,
            burst,
            // Shards leave their frame to either side.
            parting: pose.rotation * Vec3::AXES[size.min_position()] * (SHARD_M_S * f32::from(is_pane)),
            recoil: None,
            inheritance,
            is_tied,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::{Plane, scatter};

    #[test]
    fn every_fragment_has_a_shape_that_a_save_gives_back() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut vertices, faces) = Polytope::cuboid(Vec3::ONE).parts();
        vertices[7] = Vec3::new(0.2, -0.5, 0.9);
        let twisted = Polytope::from_parts(vertices, faces).unwrap();
        let cuts = (0..2_000).map(|_| Plane::through(scatter(&mut random), scatter(&mut random).normalize()));
        let parts = cuts.filter_map(|plane| twisted.clip(plane)).chain([Polytope::cuboid(Vec3::splat(1e-4))]);
        let fragments: Vec<_> = parts.filter_map(|part| fragment(part, Material::CONCRETE, 2_400.0, true)).collect();
        assert!(fragments.len() > 1_500);
        for (vertices, faces) in fragments.iter().map(|def| def.solid.polytope.parts()) {
            assert!(Polytope::from_parts(vertices.clone(), faces).is_some(), "{vertices:?}");
        }
    }
}
