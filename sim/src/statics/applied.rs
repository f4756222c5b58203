//! The outside loads on members, summed in a few cells each so that a heap of thousands costs a wave no more than one.

use glam::{DVec3, Vec3};
use rubble_rigid::Motion;

use super::constants::{NOTICED_LOAD_SHARE, NOTICED_REACTION_SHARE, NOTICED_THRUST_SHARE};
use crate::structure::{Building, Member};
use crate::{GRAVITY_M_S2, MemberId, Slots};

const TOP_CELLS: usize = 16;
const UNDER_CELLS: usize = 4;

/// Whether a force presses on a member or holds it up.
#[derive(Clone, Copy)]
pub(crate) enum Side {
    Top,
    Under,
}

#[derive(Clone, Copy, Debug, Default)]
struct Cell {
    force_n: f64,
    moment: DVec3,
    /// When none is left the sums are exactly zero, whatever rounding made of them.
    loads: i32,
}

#[derive(Debug)]
struct AppliedLoad {
    top: [Cell; TOP_CELLS],
    under: [Cell; UNDER_CELLS],
    /// The pushes on its two faces, the one at positive z last. It is empty until there are any.
    faces: Vec<Cell>,
    half: Vec3,
    plate: bool,
    weight_n: f64,
    peak_n: f32,
    /// The totals of the top, the underside and the faces when they last called for a wave.
    noticed: [Cell; 3],
    touched: bool,
}

impl Cell {
    fn add(&mut self, at: Vec3, force_n: f32) {
        self.loads += force_n.signum() as i32;
        self.force_n += f64::from(force_n);
        self.moment += at.as_dvec3() * f64::from(force_n);
        if self.loads == 0 {
            *self = Self::default();
        }
    }
}

/// Which of `count` cells a place from -1 to 1 is in.
fn along(place: f32, count: usize) -> usize {
    (((place + 1.0) / 2.0 * count as f32) as usize).min(count - 1)
}

fn total(cells: &[Cell]) -> Cell {
    let add = |sum: Cell, cell: &Cell| Cell {
        force_n: sum.force_n + cell.force_n,
        moment: sum.moment + cell.moment,
        loads: 0,
    };
    cells.iter().fold(Cell::default(), add)
}

#[derive(Debug, Default)]
struct BuildingLoads {
    members: Vec<Option<Box<AppliedLoad>>>,
    revision: u64,
}

/// What rests on each member, and what each member of a section rests on.
#[derive(Debug, Default)]
pub struct AppliedLoads {
    buildings: Slots<BuildingLoads>,
    touched: Vec<MemberId>,
    /// The buildings whose revisions the last review counted up.
    pub revised: Vec<u32>,
}

impl AppliedLoads {
    /// Makes room for a building.
    pub fn add_building(&mut self, index: u32, members: usize) {
        self.buildings.insert(index, BuildingLoads { members: (0..members).map(|_| None).collect(), revision: 0 });
    }

    /// Makes room for the members that a building has gained.
    pub fn grow_building(&mut self, index: u32, members: usize) {
        self.buildings[index].members.resize_with(members, || None);
    }

    /// Forgets the loads on a building that was removed.
    pub fn remove_building(&mut self, index: u32) {
        self.buildings.remove(index);
    }

    fn get(&self, id: MemberId) -> Option<&AppliedLoad> {
        self.buildings[id.building].members[id.index as usize].as_deref()
    }

    fn get_mut(&mut self, id: MemberId) -> Option<&mut AppliedLoad> {
        self.buildings.get_mut(id.building)?.members[id.index as usize].as_deref_mut()
    }

    pub(crate) fn prepare(&mut self, id: MemberId, member: &Member) {
        self.buildings[id.building].members[id.index as usize].get_or_insert_with(|| {
            Box::new(AppliedLoad {
                top: Default::default(),
                under: Default::default(),
                faces: Vec::new(),
                half: member.shape.half,
                plate: member.shape.half.y > 0.25 * member.shape.half.x,
                weight_n: member.kg * f64::from(GRAVITY_M_S2),
                peak_n: 0.0,
                noticed: Default::default(),
                touched: false,
            })
        });
    }

    /// Adds a force at a point of a prepared member, or takes it back if negative.
    pub(crate) fn add(&mut self, id: MemberId, side: Side, at: Vec3, force_n: f32) {
        let Some(applied) = self.get_mut(id) else { return };
        let (cells, side_cells) = match side {
            Side::Top => (&mut applied.top[..], TOP_CELLS.isqrt()),
            Side::Under => (&mut applied.under[..], UNDER_CELLS.isqrt()),
        };
        let along = |axis: usize, count: usize| along(at[axis] / applied.half[axis], count);
        let index = if applied.plate {
            along(0, side_cells) * side_cells + along(1, side_cells)
        } else {
            along(0, cells.len())
        };
        cells[index].add(at, force_n);
        if !std::mem::replace(&mut applied.touched, true) {
            self.touched.push(id);
        }
    }

    /// Adds a push into a face of a prepared plate, or takes it back if negative.
    pub(crate) fn add_thrust(&mut self, id: MemberId, at: Vec3, force_n: f32) {
        let (Some(applied), count) = (self.get_mut(id), TOP_CELLS.isqrt()) else { return };
        let [x, y] = [0, 1].map(|axis| along(at[axis] / applied.half[axis], count));
        applied.faces.resize(2 * TOP_CELLS, Cell::default());
        applied.faces[TOP_CELLS * usize::from(at.z > 0.0) + x * count + y].add(at, force_n);
        if !std::mem::replace(&mut applied.touched, true) {
            self.touched.push(id);
        }
    }

    /// Looks over the members whose loads were touched, and counts a revision for each building where one changed.
    pub fn review(&mut self) {
        self.revised.clear();
        for id in self.touched.drain(..) {
            let Some(building) = self.buildings.get_mut(id.building) else { continue };
            let Some(applied) = &mut building.members[id.index as usize] else { continue };
            let now = [total(&applied.top), total(&applied.under), total(&applied.faces)];
            let changed = |side: usize, share: f64| {
                let (now, before) = (now[side], applied.noticed[side]);
                let least_n = share * (applied.weight_n + now.force_n);
                (now.force_n - before.force_n).abs() > least_n
                    || now.moment.distance(before.moment) > least_n * f64::from(applied.half.x)
                    || (now.force_n == 0.0) != (before.force_n == 0.0)
            };
            if changed(0, NOTICED_LOAD_SHARE) || changed(1, NOTICED_REACTION_SHARE) || changed(2, NOTICED_THRUST_SHARE)
            {
                applied.noticed = now;
                building.revision += 1;
                self.revised.extend((self.revised.last() != Some(&id.building)).then_some(id.building));
            }
            (applied.touched, applied.peak_n) = (false, applied.peak_n.max(now[0].force_n as f32));
        }
    }

    /// Notes an impact's downward force on a member, for its peak load.
    pub fn note_impact(&mut self, id: MemberId, member: &Member, down_n: f32) {
        self.note_peak(id, member, self.load_n(id) + down_n);
    }

    /// Raises a member's peak load to `load_n`.
    pub fn note_peak(&mut self, id: MemberId, member: &Member, load_n: f32) {
        self.prepare(id, member);
        if let Some(applied) = self.get_mut(id) {
            applied.peak_n = applied.peak_n.max(load_n);
        }
    }

    /// Counts the changes to a building's loads.
    pub fn revision(&self, building: u32) -> u64 {
        self.buildings[building].revision
    }

    /// The weight that rests on a member.
    pub fn load_n(&self, id: MemberId) -> f32 {
        self.get(id).map_or(0.0, |applied| total(&applied.top).force_n as f32)
    }

    /// The greatest downward load that a member has had, impacts included.
    pub fn peak_n(&self, id: MemberId) -> f32 {
        self.get(id).map_or(0.0, |applied| applied.peak_n)
    }

    /// The pushes on a member's faces: each a point and a force, in its frame.
    pub fn thrusts(&self, id: MemberId) -> impl Iterator<Item = (Vec3, Vec3)> {
        let loaded = self.get(id).into_iter().flat_map(|applied| &applied.faces).filter(|cell| cell.force_n > 1e-3);
        loaded.map(|cell| {
            ((cell.moment / cell.force_n).as_vec3(), Vec3::NEG_Z * cell.force_n.copysign(cell.moment.z) as f32)
        })
    }

    /// How the pushes on their faces set standing members turning about their foot, as they come away together.
    ///
    /// Rubble at rest pushes no body, so they get at once the work that it does until they are past their balance.
    pub fn overturning(&self, index: u32, building: &Building, members: &[u32]) -> Motion {
        let all =
            || members.iter().map(|&own| (MemberId { building: index, index: own }, &building.members[own as usize]));
        let pushed = || all().filter(|&(id, _)| self.thrusts(id).next().is_some());
        let Some(thickness_m) = pushed().map(|(_, member)| 2.0 * member.shape.half.z).reduce(f32::min) else {
            return Motion::default();
        };
        let mass = building.mass_of(members).1;
        let foot_y = all().map(|(_, own)| own.shape.pose.position.y - own.shape.bounds().y).fold(f32::MAX, f32::min);
        let moments = pushed().flat_map(|(id, member)| {
            let pose = member.shape.pose;
            self.thrusts(id)
                .map(move |(at, force_n)| (Vec3::Y * (pose.to_outer(at).y - foot_y)).cross(pose.rotation * force_n))
        });
        let ((axis, moment_nm), height_m) = (moments.sum::<Vec3>().normalize_and_length(), mass.center.y - foot_y);
        let inertia = axis.dot(mass.inertia * axis) + mass.kg * height_m * height_m;
        let spin = axis * (moment_nm * thickness_m / height_m / inertia).sqrt();
        Motion { velocity: spin.cross(Vec3::Y * height_m), spin }
    }

    /// The vertical forces on a member: each a point in its frame and a downward force.
    pub fn presses(&self, id: MemberId) -> impl Iterator<Item = (Vec3, f32)> {
        self.get(id).into_iter().flat_map(|applied| {
            let signed =
                applied.top.iter().map(|cell| (cell, 1.0)).chain(applied.under.iter().map(|cell| (cell, -1.0)));
            let loaded = signed.filter(|(cell, _)| cell.force_n > 1e-3);
            loaded.map(|(cell, sign)| ((cell.moment / cell.force_n).as_vec3(), sign * cell.force_n as f32))
        })
    }
}
