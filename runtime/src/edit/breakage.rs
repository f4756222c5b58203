//! Turns what failed into fragments and dust.

use std::collections::HashSet;

use glam::Vec3;
use rubble_jobs::Gathered;
use rubble_physx::{Motion, Pose};
use rubble_sim::fracture::{Pattern, fracture, natural_count};
use rubble_sim::geometry::Polytope;
use rubble_sim::ledger::Fate;
use rubble_sim::load::Mode;
use rubble_sim::rubble::Collider;
use rubble_sim::{Material, MemberId, Purpose, Thing, random};

use super::pieces::Blank;
use super::{Done, Edit};
use crate::{Event, ObjectId};

/// Fragments are this much smaller than the space that they came from, or they would jam in it.
const CRACK_M: f32 = 0.02;
/// A crushed bar loses at most this share of its length to dust.
const MOST_PULVERISED: f32 = 0.3;
const BREAKS_PER_CHUNK: usize = 1;

/// Something that is to be broken.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wreck {
    pub(crate) thing: Thing,
    /// Where it gives way, in its own frame.
    pub(crate) at: Vec3,
    /// How much of its length turns to dust on each side of that, if it is a bar.
    pub(crate) pulverised_m: f32,
    /// One for a load that it just fails under, and more for a more violent end.
    pub(crate) severity: f32,
}

impl Wreck {
    pub(super) fn new(thing: Thing, at: Vec3, mode: Mode, severity: f32) -> Self {
        Self { thing, at, pulverised_m: if mode == Mode::Crushed { 0.3 } else { 0.0 }, severity }
    }
}

/// A wreck, with all that is needed to break it.
struct Plan {
    thing: Thing,
    /// The members that go into it, if it is a whole bay.
    bay: Vec<MemberId>,
    whole: Polytope,
    material: Material,
    kg: f64,
    pattern: Pattern,
    pose: Pose,
    /// Of its centre.
    motion: Motion,
}

impl Plan {
    fn fragments(&self, seed: u64) -> Vec<Blank> {
        let kg_m3 = self.kg / f64::from(self.whole.bulk().volume);
        let parts = fracture(&self.whole, &self.pattern, &mut random(seed, Purpose::Fracture, self.thing.tag()));
        let blank = |part: Polytope| {
            let (bulk, shrink) = (part.bulk(), (1.0 - CRACK_M / part.size()).max(Vec3::splat(0.9)));
            let shrunk = part.map(|point| bulk.center + (point - bulk.center) * shrink);
            // A sliver that PhysX cannot cook is dust.
            Blank::new(shrunk, Collider::Hull, self.material, kg_m3 * f64::from(bulk.volume)).ok()
        };
        parts.into_iter().filter_map(blank).collect()
    }
}

impl Edit<'_> {
    /// Breaks things, none of which is listed twice.
    pub(super) fn wreck(&mut self, wrecks: &[Wreck]) -> Done {
        if wrecks.is_empty() {
            return Ok(());
        }
        let fineness = self.backlog.allowance.fineness;
        let (mut plans, mut planned) = (Vec::new(), HashSet::new());
        for wreck in wrecks {
            let taken = |id: MemberId| planned.contains(&id);
            if !wreck.thing.member().is_some_and(taken)
                && let Some(plan) = self.plan_bay(wreck, taken).or_else(|| self.plan(wreck, fineness))
            {
                planned.extend(plan.bay.iter().copied().chain(plan.thing.member()));
                plans.push(plan);
            }
        }
        let (mut fragments, seed) = (Gathered::default(), self.config.seed);
        self.pool.gather(plans.len(), BREAKS_PER_CHUNK, &mut fragments, |range, fragments| {
            fragments.extend(plans[range].iter().map(|plan| plan.fragments(seed)));
        });
        for (plan, fragments) in plans.iter().zip(fragments.drain()) {
            plan.bay.iter().try_for_each(|&id| self.take_member(id))?;
            match plan.thing {
                Thing::Member(id) => self.take_member(id)?,
                Thing::Piece(id) => self.end(id, Fate::Broken),
                Thing::Ground | Thing::Fixture(_) => {}
            }
            let dust_kg = plan.kg - fragments.iter().map(|blank| blank.kg).sum::<f64>();
            self.journal.totals.books.mass.dust += dust_kg;
            let (center, material) = (plan.pose.to_outer(plan.pattern.focus), plan.material.index.into());
            let (object, mass_kg) = (ObjectId::of(plan.thing), dust_kg.max(0.0) as f32);
            self.journal.tell(Event::Fracture { object, center, fragments: fragments.len() as u32, material });
            self.journal.tell(Event::Dust { center, velocity: plan.motion.velocity, mass_kg, material });
            for blank in fragments {
                let (offset, spin) = (plan.pose.rotation * blank.center, plan.motion.spin);
                let motion = Motion { velocity: plan.motion.velocity + spin.cross(offset), spin };
                self.add_solid(blank, Pose { position: plan.pose.position + offset, ..plan.pose }, motion)?;
            }
        }
        self.regroup()
    }

    /// When there is no room for even one piece from each member, a section's plates break off with their bars.
    fn plan_bay(&mut self, wreck: &Wreck, taken: impl Fn(MemberId) -> bool) -> Option<Plan> {
        let MemberId { building: index, index: member } =
            wreck.thing.member().filter(|_| self.backlog.allowance.bars > 0)?;
        let (row, building) =
            (self.structure.holder(wreck.thing, self.rubble)?.row()?, &self.structure.buildings[index]);
        let id = |member: u32| MemberId { building: index, index: member };
        let bay = building.bay(member, self.backlog.allowance.bars as usize, |member| taken(id(member)))?;
        let pose = self.rubble.pose[row] * bay.shape.pose;
        self.journal.totals.waits.coarser_breaks += 1;
        Some(Plan {
            thing: wreck.thing,
            bay: bay.members.iter().copied().map(id).collect(),
            whole: Polytope::cuboid(bay.shape.half),
            material: building.members[member as usize].material,
            kg: building.mass_of(&bay.members).0,
            pattern: Pattern { focus: Vec3::ZERO, fragments: 1, pulverised_m: 0.0, dust_m3: 0.0 },
            pose,
            motion: self.rubble.motion_at(row, pose.position),
        })
    }

    /// Decides how to break a wreck.
    fn plan(&mut self, wreck: &Wreck, fineness: f32) -> Option<Plan> {
        let row = self.structure.holder(wreck.thing, self.rubble)?.row();
        let (whole, material, kg, pose, fewest) = match wreck.thing {
            Thing::Member(id) => {
                let (member, shape) = (self.structure.member(id), self.structure.located(id, self.rubble)?);
                (member.polytope(), member.material, member.kg, shape.pose, 1)
            }
            _ => {
                let (piece, pose) = (&self.rubble.piece[row?], self.rubble.pose[row?]);
                (piece.solid()?.polytope.clone(), piece.solid()?.material, piece.kg, pose, 2)
            }
        };
        let (tier, size) = (&self.config.tier, whole.size());
        let wanted = natural_count(size, tier.fragment_m)
            .min(2.0_f32.mul_add(wreck.severity, 0.5) as u32)
            .clamp(2, tier.fragments_per_break);
        // Rounded by chance, so that a little room gives a few members a second fragment.
        let chance = random(self.config.seed, Purpose::Fineness, wreck.thing.tag()).f32();
        let afforded = 1 + ((natural_count(size, tier.fragment_m).max(2) - 1) as f32 * fineness + chance) as u32;
        let fragments = wanted.min(afforded).max(fewest);
        self.journal.totals.waits.coarser_breaks += u64::from(fragments < wanted);

        let length = size.max_element();
        let is_bar = length > size.element_sum() - length;
        let pulverised_m = if is_bar { wreck.pulverised_m.min(length * MOST_PULVERISED / 2.0) } else { 0.0 };
        // A bar that is crushed in its middle leaves two ends, unless there is so little room that members are merged.
        let fragments =
            if pulverised_m > 0.0 && self.backlog.allowance.bars == 0 { fragments.max(2) } else { fragments };
        let pattern = Pattern { focus: wreck.at, fragments, pulverised_m, dust_m3: self.config.rules.dust_m.powi(3) };
        let motion = row.map_or(Motion::default(), |row| self.rubble.motion_at(row, pose.position));
        Some(Plan { thing: wreck.thing, bay: Vec::new(), whole, material, kg, pattern, pose, motion })
    }
}
