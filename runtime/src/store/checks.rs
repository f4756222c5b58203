//! Checks every number in a save. A checksum finds accidents, but anyone can write a file that has the right one.
//!
//! The ranges are far wider than those for input, since rubble gets to where nobody could put it.

use glam::Vec3;
use rubble_sim::structure::MAX_WOUNDS;

use super::saved::{Building, Figure, Member, Motion, Piece, Polytope, Pose, Save, Shape};
use super::{Stores, v2};
use crate::limits::{self, Checked, Range, check, check_count, check_vector, require};
use crate::spec::Command;

const PLACE_M: Range = -1e6..=1e6;
const HALF_M: Range = 1e-4..=4_000.0;
const CORNER_M: Range = -4_000.0..=4_000.0;
const SPEED: Range = -1e6..=1e6;
const MASS_KG: Range = 1e-9..=1e16;
const FORCE: Range = -1e24..=1e24;
const AMOUNT: Range = 0.0..=1e24;
/// Counts and steps, so that adding to them never overflows.
const COUNT: Range = 0.0..=1e15;

fn pose((position, rotation): Pose) -> Checked {
    check_vector("position", position, &PLACE_M)?;
    require((rotation.length() - 1.0).abs() < 1e-3, || format!("{rotation} is not a rotation"))
}

fn motion(motion: Motion) -> Checked {
    motion.into_iter().try_for_each(|part| check_vector("velocity", part, &SPEED))
}

fn polytope((vertices, _): &Polytope) -> Checked {
    vertices.iter().try_for_each(|&vertex| check_vector("vertex", vertex, &CORNER_M))
}

fn counts(counts: impl IntoIterator<Item = u64>) -> Checked {
    counts.into_iter().try_for_each(|count| check("count", count as f64, &COUNT))
}

fn ascend(what: &str, indices: impl Iterator<Item = u32>, next: u32) -> Checked {
    require(indices.chain([next]).is_sorted_by(|a, b| a < b), || format!("its {what} are out of order"))
}

impl v2::Save {
    /// Whether its parts fit together is found as they are put back.
    pub(crate) fn check(&self) -> Checked {
        crate::spec::check_focus(&self.focus)?;
        let fits = |(base, added): (&Building, &v2::Additions)| {
            let borders = added.nodes.iter().flat_map(|&(first, end)| [first, first.saturating_add(1), end]);
            let parents =
                (0..).zip(&added.members).all(|(index, member)| member.parent.is_none_or(|parent| parent < index))
                    && added.members.is_sorted_by_key(|member| member.parent.is_some());
            let is_placed = |&(member, bond, at): &(u32, Option<u32>, Vec3)| {
                (member as usize) < base.members.len()
                    && bond.is_none_or(|bond| (bond as usize) < base.bonds.len())
                    && at.is_finite()
            };
            parents
                && added.cracks.iter().all(is_placed)
                && added.members.iter().all(|member| AMOUNT.contains(&member.least_hit_sizing.into()))
                && added.members.len() == base.members.len()
                && borders.chain([base.members.len() as u32]).is_sorted()
        };
        let all_fit = self.buildings.len() == self.base.buildings.len()
            && self.base.buildings.iter().zip(&self.buildings).all(fits);
        require(all_fit, || "its lists of members do not agree".to_owned())?;
        require(self.pieces.len() == self.base.pieces.len(), || "its lists of pieces do not agree".to_owned())?;
        ascend("projectiles", self.projectiles.iter().map(|own| own.0), u32::MAX)?;
        self.projectiles.iter().try_for_each(|own| Command::Fire(own.2.live()).check())?;
        counts([self.last_attachment])?;
        let ids = [0].into_iter().chain(self.attachments.iter().map(|own| own.0)).chain([self.last_attachment + 1]);
        require(ids.is_sorted_by(|a, b| a < b), || "its attachments are out of order".to_owned())?;
        self.attachments.iter().try_for_each(|&(_, (_, at))| pose(at))?;
        for (placements, [scale, shift]) in self.pieces.iter().filter_map(|piece| piece.lineage) {
            placements.into_iter().try_for_each(|(_, at)| pose(at))?;
            check_vector("scale", scale, &(1.0..=1e6)).and(check_vector("shift", shift, &PLACE_M))?;
        }
        self.ancestors.iter().try_for_each(|own| pose(own.pose).and(polytope(&own.polytope)))?;
        self.buildings.iter().filter_map(|added| added.model).try_for_each(|(_, turn)| pose((Vec3::ZERO, turn)))?;
        check_count("craters", self.wounds.len(), MAX_WOUNDS)?;
        self.wounds.iter().try_for_each(|&(_, at, volume_m3)| {
            check_vector("at", at, &PLACE_M).and(check("volume_m3", volume_m3, &AMOUNT))
        })?;
        self.bodies.check().and_then(|()| self.base.check())
    }
}

impl v2::Bodies {
    fn check(&self) -> Checked {
        counts([self.last_joint])?;
        let ids = [0].into_iter().chain(self.joints.iter().map(|joint| joint.id)).chain([self.last_joint + 1]);
        require(ids.is_sorted_by(|a, b| a < b), || "its joints are out of order".to_owned())?;
        for joint in &self.joints {
            joint.ends.into_iter().flatten().try_for_each(|(_, at)| pose(at))?;
            check_vector("force_n", joint.force_n, &FORCE)?;
            let strengths = [joint.strength_n, joint.strength_nm].into_iter();
            strengths.filter(|&own| own != f32::MAX).try_for_each(|own| check("strength", own, &AMOUNT))?;
            match joint.freedom {
                v2::Freedom::Rope(length_m) => check("length_m", length_m, &limits::ROPE_M)?,
                v2::Freedom::Bars(size) | v2::Freedom::Fold(size) => {
                    check_vector("size", size.extend(0.0), &limits::REGION_M)?
                }
                v2::Freedom::Hinge | v2::Freedom::Fixed => {}
            }
        }
        for mover in &self.movers {
            check_vector("velocity", mover.velocity, &limits::VELOCITY_M_S)?;
            mover.strength_n.into_iter().try_for_each(|own| check("strength_n", own, &limits::STRENGTH))?;
            let Some(walker) = &mover.walker else { continue };
            walker.gait.live().check().and(motion([walker.wish, walker.drift]))?;
            walker.ground.into_iter().try_for_each(|(_, touch)| motion(touch))?;
        }
        Ok(())
    }
}

impl Save {
    fn check(&self) -> Checked {
        check("live_pieces", self.live_pieces, &(1.0..=limits::PIECES as f64))?;
        counts([self.step].into_iter().chain(self.totals.counts.iter().copied()))?;
        counts(self.recent.iter().map(|recent| self.step.wrapping_sub(recent.step)))?;
        self.totals.masses_kg.iter().try_for_each(|&kg| check("mass", kg, &FORCE))?;
        for (name, material, _) in &self.materials {
            limits::check_name(name).and(material.live().check())?;
        }
        ascend("fixtures", self.fixtures.iter().map(|fixture| fixture.index), self.next_fixture)?;
        for fixture in &self.fixtures {
            fixture.spec.live().check()?;
            fixture.mover.iter().flat_map(|&(at, _, goal)| goal.into_iter().chain([at])).try_for_each(pose)?;
        }
        check_count("buildings", self.next_building as usize, limits::BUILDINGS)?;
        ascend("buildings", self.buildings.iter().map(|building| building.index), self.next_building)?;
        check_count("members", self.buildings.iter().map(|building| building.members.len()).sum(), limits::MEMBERS)?;
        for building in &self.buildings {
            building.check().map_err(|cause| format!("building {}: {cause}", building.index))?;
        }
        require(self.pieces.is_sorted_by_key(|piece| piece.loose.is_none()), || {
            "its pieces are out of order".to_owned()
        })?;
        self.pieces.iter().try_for_each(|piece| piece.check().map_err(|cause| format!("{:?}: {cause}", piece.id)))?;
        self.agenda.iter().try_for_each(|(_, command)| command.live().check())?;
        self.breaks.iter().try_for_each(|waiting| {
            check_vector("at", waiting.at, &PLACE_M)?;
            check("pulverised_m", waiting.pulverised_m, &(0.0..=1.0))?;
            check("severity", waiting.severity, &(0.0..=f32::MAX.into()))
        })
    }
}

impl Building {
    fn check(&self) -> Checked {
        let is_member =
            |index: u32| require((index as usize) < self.members.len(), || format!("it has no member {index}"));
        is_member(0)?;
        check_vector("origin", self.origin, &limits::POSITION_M)?;
        self.members.iter().try_for_each(Member::check)?;
        for bond in &self.bonds {
            bond.other.into_iter().chain([bond.owner]).try_for_each(is_member)?;
            let is_unit = |axis: &Vec3| (axis.length() - 1.0).abs() < 0.01;
            require(bond.other != Some(bond.owner) && [bond.normal].iter().chain(&bond.axes).all(is_unit), || {
                format!("a bond of member {} is misshapen", bond.owner)
            })?;
            check_vector("center", bond.center, &PLACE_M)?;
            [bond.size.x, bond.size.y, bond.area_m2]
                .into_iter()
                .try_for_each(|size| check("size", size, &(1e-6..=1e8)))?;
        }
        self.knocks.iter().try_for_each(|impact_load| {
            is_member(impact_load.member).and(counts([impact_load.step]))?;
            check_vector("at", impact_load.at, &PLACE_M).and(check_vector("force_n", impact_load.force_n, &FORCE))?;
            impact_load.source.into_iter().try_for_each(|(_, lost)| motion(lost))
        })
    }
}

impl Member {
    fn check(&self) -> Checked {
        pose(self.pose).and(check_vector("half", self.half, &HALF_M))?;
        self.convex.iter().try_for_each(polytope)?;
        check("kg", self.kg, &MASS_KG).and(check("sizing", self.sizing, &AMOUNT))?;
        check("damage", self.damage, &AMOUNT).and(check("peak_load_n", self.peak_load_n, &FORCE))?;
        check_vector("last_center", self.last_center, &PLACE_M)
    }
}

impl Piece {
    fn check(&self) -> Checked {
        pose(self.pose)?;
        self.loose.iter().flat_map(|loose| [loose.motion, loose.last_motion]).try_for_each(motion)?;
        if let Shape::Solid { figure, kg, .. } = &self.shape {
            check("kg", *kg, &MASS_KG)?;
            match *figure {
                Figure::Box(half) => check_vector("half", half, &HALF_M),
                Figure::Hull(ref hull) => polytope(hull),
                Figure::Capsule(radius_m, half_m) => {
                    check("radius", radius_m, &HALF_M).and(check("half", half_m, &(0.0..=4e3)))
                }
            }?;
        }
        check("overhang_m", self.overhang_m, &(f32::MIN.into()..=f32::MAX.into()))?;
        self.rests.iter().try_for_each(|rest| {
            [rest.point, rest.plan[0].extend(0.0), rest.plan[1].extend(rest.upward)]
                .into_iter()
                .try_for_each(|point| check_vector("point", point, &PLACE_M))?;
            check("impulse_n_s", rest.impulse_n_s, &FORCE).and(check("lift_n_s", rest.lift_n_s, &AMOUNT))
        })
    }
}
