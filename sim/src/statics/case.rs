//! The loads of one wave, copied when it begins so that it can take several steps.

use glam::{DMat2, DMat3, DVec2, DVec3, Quat, Vec3};

use super::LoadContext;
use super::constants::{SHOCK_WEIGHTS, SUPPORT_FRICTION};
use super::stress::Applied;
use crate::structure::{Building, Member};
use crate::{GRAVITY_M_S2, MemberId, Place};

/// A force on a member, in the member's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointLoad {
    /// The member's index in its building.
    pub member: u32,
    /// Where it acts.
    pub at: Vec3,
    /// The force.
    pub force_n: Vec3,
}

impl PointLoad {
    /// How hard it holds up a section's masonry. The legs of a frame yield and shed their friction, so they do not count.
    fn held_n(&self, building: &Building, island: &Island) -> f32 {
        let member = &building.members[self.member as usize];
        (member.shape.pose.rotation * self.force_n).dot(island.up).max(0.0) * f32::from(member.material.is_masonry())
    }

    /// Moves it in from the edges of a member of masonry, which crush until it has the area that it needs.
    fn bed_in(&mut self, member: &Member) {
        if member.detailed && member.material.is_masonry() {
            let half_m = (self.force_n.length() / member.material.compressive_pa).sqrt() / 2.0;
            let most = (member.shape.half - half_m).max(Vec3::ZERO);
            self.at = self.at.clamp(-most, most);
        }
    }
}

/// An impact that its member bore, and that the rest of the structure has yet to.
#[derive(Clone, Copy, Debug)]
pub struct ImpactLoad {
    /// The force, over one wave.
    pub load: PointLoad,
    /// Where the member was at the time.
    pub place: Place,
    /// The step in which it came.
    pub step: u64,
}

impl ImpactLoad {
    /// Impact loads in different steps do not add up: of those on one standing member or one section, a wave takes the
    /// hardest step's.
    fn target(&self) -> (Place, u32) {
        (self.place, if self.place == Place::Standing { self.load.member } else { 0 })
    }
}

/// The standing part of a building, or one of its sections.
#[derive(Clone, Copy, Debug)]
pub(super) struct Island {
    pub(super) place: Place,
    /// The member whose first node holds a section still.
    pub(super) pin: u32,
    /// The utilization that it takes to bend one of its members apart.
    pub(super) ductility: f32,
    /// Whether it is a section on the move, whose impact loads are taken in the same pass as its resting loads.
    pub(super) is_moving: bool,
    /// Whether those are hard. They are over before cracks can open, so they break its masonry as they do all else.
    pub(super) is_shocked: bool,
    center: DVec3,
    spin: DVec3,
    /// In its own frame.
    up: Vec3,
    /// Whether anything acts on it. A section in free fall is free of stress.
    loaded: bool,
    /// The pull on each kilogram at `center`, and how that varies round it.
    pull: DVec3,
    twist: DVec3,
}

#[derive(Debug, Default)]
pub(super) struct LoadCase {
    /// By member, its index in `islands`.
    pub(super) island_of: Vec<Option<u32>>,
    /// The standing part comes first.
    pub(super) islands: Vec<Island>,
    pub(super) impact_loads: Vec<ImpactLoad>,
    /// Sorted by member.
    pub(super) loads: Vec<PointLoad>,
    totals: Vec<Totals>,
}

/// A section's mass and loads, about its centre.
#[derive(Clone, Copy, Debug)]
struct Totals {
    kg: f64,
    inertia: DMat3,
    force: DVec3,
    moment: DVec3,
    /// The upward forces on its masonry, and their first moment.
    held_n: f64,
    held_moment: DVec3,
    /// The friction at its supports, for each newton that those hold it up with.
    grip: DVec3,
}

impl Totals {
    /// Adds the friction that keeps its supports from slipping as it tips, up to a coefficient of `SUPPORT_FRICTION`.
    /// Contacts do not report friction, and without it a toppling section bends several times too hard.
    fn add_friction(&mut self, island: &Island) {
        let (foot, turning, up) = (self.held_moment / self.held_n, self.inertia.inverse(), island.up.as_dvec3());
        let slip = |force: DVec3, moment: DVec3| force / self.kg + (turning * moment).cross(foot);
        let (first, second) = up.any_orthonormal_pair();
        let level = |vector: DVec3| DVec2::new(vector.dot(first), vector.dot(second));
        let [a, b] = [first, second].map(|way| level(slip(way, foot.cross(way))));
        let free = slip(self.force, self.moment) + island.spin.cross(island.spin.cross(foot));
        let own = (DMat2::from_cols(a, b).inverse() * -level(free)).clamp_length_max(SUPPORT_FRICTION * self.held_n);
        let force = Some(first * own.x + second * own.y).filter(|force| force.is_finite()).unwrap_or_default();
        (self.force, self.moment, self.grip) =
            (self.force + force, self.moment + foot.cross(force), force / self.held_n);
    }
}

impl LoadCase {
    /// Copies who hangs together and what rests on them, and takes the `waiting` impact loads.
    pub(super) fn capture(&mut self, building: &Building, around: &LoadContext<'_>, waiting: &mut Vec<ImpactLoad>) {
        let (zero, pull) = (DVec3::ZERO, DVec3::NEG_Y * f64::from(GRAVITY_M_S2));
        let ground = Island {
            place: Place::Standing,
            pin: u32::MAX,
            ductility: 1.0,
            is_moving: false,
            is_shocked: false,
            center: zero,
            spin: zero,
            up: Vec3::Y,
            loaded: true,
            pull,
            twist: zero,
        };
        self.islands.clear();
        self.islands.push(ground);
        self.island_of.clear();
        self.island_of.resize(building.members.len(), None);
        self.loads.clear();
        for (index, member) in (0..).zip(&building.members) {
            let turn = match member.place {
                Place::Gone => continue,
                Place::Standing => {
                    self.island_of[index as usize] = Some(0);
                    Quat::IDENTITY
                }
                Place::Section(piece) => {
                    let Some(row) = around.rubble.row(piece) else { continue };
                    if self.island_of[index as usize].is_none() {
                        self.add_section(building, around, row, Island { place: member.place, ..ground });
                    }
                    around.rubble.pose[row].rotation
                }
            };
            for (at, down_n) in around.applied_loads.presses(MemberId { building: around.index, index }) {
                let up = (turn * member.shape.pose.rotation).conjugate() * Vec3::Y;
                self.loads.push(PointLoad { member: index, at, force_n: up * -down_n });
            }
            if member.place == Place::Standing {
                let thrusts = around.applied_loads.thrusts(MemberId { building: around.index, index });
                self.loads.extend(thrusts.map(|(at, force_n)| PointLoad { member: index, at, force_n }));
            }
        }

        waiting.retain(|impact_load| building.members[impact_load.load.member as usize].place == impact_load.place);
        waiting.sort_by_key(|impact_load| (impact_load.target(), impact_load.step));
        self.impact_loads.clear();
        for same_target in waiting.chunk_by(|a, b| a.target() == b.target()) {
            let size =
                |step: &[ImpactLoad]| step.iter().map(|impact_load| impact_load.load.force_n.length()).sum::<f32>();
            let hardest = same_target.chunk_by(|a, b| a.step == b.step).max_by(|a, b| size(a).total_cmp(&size(b)));
            self.impact_loads.extend(hardest.into_iter().flatten());
        }
        waiting.clear();
        let loads = self.loads.iter_mut().chain(self.impact_loads.iter_mut().map(|impact_load| &mut impact_load.load));
        loads.for_each(|load| load.bed_in(&building.members[load.member as usize]));
        if building.breakable {
            self.add_impact_loads(true);
        }
        let mut shocks_n = vec![0.0; if self.impact_loads.is_empty() { 0 } else { self.islands.len() }];
        for ImpactLoad { load, .. } in &self.impact_loads {
            self.island(load.member).into_iter().for_each(|(at, _)| shocks_n[at] += load.force_n.length());
        }
        for (island, shock_n) in self.islands.iter_mut().zip(shocks_n).filter(|own| own.0.is_moving) {
            let row = if let Place::Section(piece) = island.place { around.rubble.row(piece) } else { None };
            island.is_shocked =
                row.is_some_and(|row| shock_n > SHOCK_WEIGHTS * around.rubble.mass_kg[row] * GRAVITY_M_S2);
        }
    }

    fn add_section(&mut self, building: &Building, around: &LoadContext<'_>, row: usize, island: Island) {
        let crate::pieces::Shape::Section { members, .. } = &around.rubble.piece[row].shape else { return };
        members.iter().for_each(|&member| self.island_of[member as usize] = Some(self.islands.len() as u32));
        let all = || members.iter().map(|&member| &building.members[member as usize]);
        let center = all().map(|member| member.shape.pose.position.as_dvec3() * member.kg).sum::<DVec3>()
            / all().map(|member| member.kg).sum::<f64>();
        let spin = (around.rubble.pose[row].rotation.conjugate() * around.rubble.motion[row].spin).as_dvec3();
        let up = around.rubble.pose[row].rotation.conjugate() * Vec3::Y;
        let is_moving = row < around.rubble.loose();
        let ductility = if is_moving { around.rules.section_ductility } else { 1.0 };
        // The last member is the highest of a frame, and so the likeliest to stay with the section.
        self.islands.push(Island { pin: members[members.len() - 1], ductility, is_moving, center, spin, up, ..island });
    }

    /// The index of a member's island, and that island.
    pub(super) fn island(&self, member: u32) -> Option<(usize, &Island)> {
        self.island_of.get(member as usize)?.map(|island| (island as usize, &self.islands[island as usize]))
    }

    /// Whether a member is there, and its masonry may crack under these loads.
    pub(super) fn may_crack(&self, member: u32) -> bool {
        self.island(member).is_some_and(|(_, island)| !island.is_shocked)
    }

    /// Adds to the loads those of the impacts on moving sections, or else on all the rest. False if there are none.
    pub(super) fn add_impact_loads(&mut self, on_moving: bool) -> bool {
        let before = self.loads.len();
        for at in 0..self.impact_loads.len() {
            let load = self.impact_loads[at].load;
            let is_due = self.island(load.member).is_some_and(|(_, island)| island.is_moving == on_moving);
            self.loads.extend(is_due.then_some(load));
        }
        if self.loads.len() > before {
            self.loads.sort_by_key(|load| load.member);
        }
        self.loads.len() > before
    }

    /// Whether an impact is on a member or on one of its neighbours.
    pub(super) fn is_struck(&self, building: &Building, member: u32) -> bool {
        let is_near = |own: u32| own == member || building.neighbours(own).any(|other| other == member);
        self.impact_loads.iter().any(|impact_load| is_near(impact_load.load.member))
    }

    /// Gives each section the inertial loads that balance those on it, as it would accelerate under them.
    pub(super) fn balance(&mut self, building: &Building) {
        self.islands[1..].iter_mut().for_each(|island| {
            (island.loaded, island.pull, island.twist) = (false, DVec3::ZERO, DVec3::ZERO);
        });
        self.totals.clear();
        let none = Totals {
            kg: 0.0,
            inertia: DMat3::ZERO,
            force: DVec3::ZERO,
            moment: DVec3::ZERO,
            held_n: 0.0,
            held_moment: DVec3::ZERO,
            grip: DVec3::ZERO,
        };
        self.totals.resize(self.islands.len(), none);
        for load in &self.loads {
            let Some(at) = self.island_of[load.member as usize].filter(|&island| island > 0) else { continue };
            let (island, totals) = (&mut self.islands[at as usize], &mut self.totals[at as usize]);
            let pose = building.members[load.member as usize].shape.pose;
            let force = (pose.rotation * load.force_n).as_dvec3();
            island.loaded = true;
            totals.force += force;
            let (offset, held_n) =
                (pose.to_outer(load.at).as_dvec3() - island.center, f64::from(load.held_n(building, island)));
            totals.moment += offset.cross(force);
            (totals.held_n, totals.held_moment) = (totals.held_n + held_n, totals.held_moment + offset * held_n);
        }
        for (member, at) in building.members.iter().zip(&self.island_of) {
            let Some(at) = at.filter(|&island| island > 0 && self.islands[island as usize].loaded) else { continue };
            let (island, totals) = (&self.islands[at as usize], &mut self.totals[at as usize]);
            let offset = member.shape.pose.position.as_dvec3() - island.center;
            let inertia = member.shape.inertia() + crate::geometry::point_inertia(offset.as_vec3());
            totals.kg += member.kg;
            totals.inertia += inertia.as_dmat3() * member.kg;
            totals.moment += offset.cross(island.pull_at(offset) * member.kg);
        }
        for (island, totals) in
            self.islands.iter_mut().zip(&mut self.totals).skip(1).filter(|(island, _)| island.loaded)
        {
            if island.is_moving && !island.is_shocked && totals.held_n > 0.0 {
                totals.add_friction(island);
            }
            (island.pull, island.twist) = (-totals.force / totals.kg, -(totals.inertia.inverse() * totals.moment));
        }
        for load in &mut self.loads {
            let Some(at) = self.island_of[load.member as usize].filter(|&island| island > 0) else { continue };
            let to_member = building.members[load.member as usize].shape.pose.rotation.conjugate();
            let held_n = load.held_n(building, &self.islands[at as usize]);
            load.force_n += to_member * self.totals[at as usize].grip.as_vec3() * held_n;
        }
    }

    /// What acts on a member, unless nothing does.
    pub(super) fn applied(&self, building: &Building, index: usize) -> Option<Applied<'_>> {
        let island =
            self.island_of[index].map(|island| &self.islands[island as usize]).filter(|island| island.loaded)?;
        let member = &building.members[index];
        let to_member = member.shape.pose.rotation.conjugate();
        let first = self.loads.partition_point(|load| (load.member as usize) < index);
        let count = self.loads[first..].iter().take_while(|load| load.member as usize == index).count();
        Some(Applied {
            pull: to_member * island.pull_at(member.shape.pose.position.as_dvec3() - island.center).as_vec3(),
            couple: to_member * island.twist.as_vec3() * member.shape.gyration() * member.kg as f32,
            points: &self.loads[first..first + count],
        })
    }
}

impl Island {
    fn pull_at(&self, offset: DVec3) -> DVec3 {
        self.pull + self.twist.cross(offset) - self.spin.cross(self.spin.cross(offset))
    }
}
