//! Generates the members of a regular frame.

use glam::{UVec2, Vec2, Vec3};

use crate::geometry::Cuboid;
use crate::{GRAVITY_M_S2, Material};

/// What the lowest columns are stressed to by their share of the floors, leaving room for bending.
const COLUMN_STRESS_PA: f32 = 8e6;
/// Walls stand this clear of the columns and of the beam above, and so carry none of the frame's load.
const WALL_JOINT_M: f32 = 0.03;

/// Columns on a grid, with beams and slabs whose tops are level with each storey's top.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// Bays along x and z.
    pub bays: UVec2,
    /// The length of a bay along x and along z.
    pub bay_m: Vec2,
    /// The number of storeys.
    pub storeys: u32,
    /// The height of a storey.
    pub storey_m: f32,
    /// Panels in each slab, along x and z.
    pub panels: UVec2,
    /// Walls round the outside.
    pub walls: Option<Walls>,
}

/// A wall in each outer bay, standing on the floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Walls {
    /// Their height, if there is room under the beams.
    pub height_m: f32,
    /// What they are made of.
    pub material: Material,
}

/// What a generated member is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A column.
    Column,
    /// A beam along x.
    BeamX,
    /// A beam along z.
    BeamZ,
    /// A whole slab.
    Slab,
    /// A panel of a slab, with its place in the slab.
    Panel(u32, u32),
    /// A wall along x.
    WallX,
    /// A wall along z.
    WallZ,
}

/// A generated member.
#[derive(Clone, Copy, Debug)]
pub struct FramePart {
    /// What it is.
    pub role: Role,
    /// Its storey, and its place on the grid along x and z.
    pub at: [u32; 3],
    /// Its box.
    pub shape: Cuboid,
    /// What it is made of.
    pub material: Material,
}

impl FramePart {
    /// What follows its building's name and a dot in its own.
    pub fn name(&self) -> String {
        let [storey, x, z] = self.at;
        let kind = match self.role {
            Role::Column => "column",
            Role::BeamX => "beam_x",
            Role::BeamZ => "beam_z",
            Role::Slab => "slab",
            Role::Panel(i, j) => return format!("slab.{storey}.{x}.{z}.{i}.{j}"),
            Role::WallX => "wall_x",
            Role::WallZ => "wall_z",
        };
        format!("{kind}.{storey}.{x}.{z}")
    }
}

/// The sizes of one storey's members. Beams are as wide as the columns, so that the slabs fit between them.
#[derive(Clone, Copy)]
struct Sizes {
    column_m: f32,
    beam_m: f32,
    slab_m: f32,
}

impl Frame {
    /// How many members it has, without making them.
    pub fn member_count(&self) -> f64 {
        let [x, z] = self.bays.as_dvec2().to_array();
        let walls = if self.walls.is_some() { 2.0 * (x + z) } else { 0.0 };
        let slabs = x * z * self.panels.as_dvec2().element_product();
        f64::from(self.storeys) * ((x + 1.0) * (z + 1.0) + x * (z + 1.0) + z * (x + 1.0) + slabs + walls)
    }

    /// Its members, from the ground up.
    pub fn parts(&self) -> Vec<FramePart> {
        let mut parts = Vec::new();
        for (storey, sizes) in (0..).zip(self.sizes()) {
            for x in 0..=self.bays.x {
                for z in 0..=self.bays.y {
                    self.add_bay([storey, x, z], sizes, &mut parts);
                }
            }
        }
        parts
    }

    /// Sizes each storey for what stands on it.
    fn sizes(&self) -> Vec<Sizes> {
        let (span_m, density) = (self.bay_m.max_element(), Material::CONCRETE.density_kg_m3);
        let slab_m = (span_m / 30.0).clamp(0.1, 0.5).min(self.storey_m / 8.0);
        let widest_m = self.bay_m.min_element() / 2.0;
        let slimmest_m = (span_m / 15.0).max(self.storey_m / 15.0).min(widest_m);
        let mut carried_n = 0.0;
        let from_the_top = (0..self.storeys).map(|_| {
            let needed_m = ((carried_n / COLUMN_STRESS_PA).sqrt() * 20.0).ceil() / 20.0;
            let column_m = needed_m.clamp(slimmest_m, widest_m);
            let beam_m = (span_m / 12.0 * (slimmest_m / column_m).sqrt()).max(1.5 * slab_m).min(self.storey_m / 3.0);
            let frame_m3 = column_m * (beam_m * self.bay_m.element_sum() + column_m * self.storey_m);
            carried_n += (frame_m3 + slab_m * (self.bay_m - column_m).element_product()) * density * GRAVITY_M_S2;
            Sizes { column_m, beam_m, slab_m }
        });
        let mut sizes: Vec<Sizes> = from_the_top.collect();
        sizes.reverse();
        sizes
    }

    /// Adds the column at a point of the grid, and all that runs from it toward greater x and z.
    fn add_bay(&self, at: [u32; 3], Sizes { column_m, beam_m, slab_m }: Sizes, parts: &mut Vec<FramePart>) {
        let [storey, x, z] = at;
        let corner = Vec3::new(x as f32 * self.bay_m.x, storey as f32 * self.storey_m, z as f32 * self.bay_m.y);
        let mut add = |role: Role, material: Material, middle: Vec2, plan: Vec2, top_m: f32, height_m: f32| {
            let center = corner + Vec3::new(middle.x, top_m - height_m / 2.0, middle.y);
            let shape = Cuboid::upright(center, Vec3::new(plan.x, height_m, plan.y));
            parts.push(FramePart { role, at, shape, material });
        };
        let (concrete, clear, top_m) = (Material::CONCRETE, self.bay_m - column_m, self.storey_m);
        add(Role::Column, concrete, Vec2::ZERO, Vec2::splat(column_m), top_m, top_m);

        let along_x = (x < self.bays.x, z == 0 || z == self.bays.y, Vec2::X, Role::BeamX, Role::WallX);
        let along_z = (z < self.bays.y, x == 0 || x == self.bays.x, Vec2::Y, Role::BeamZ, Role::WallZ);
        for (_, outer, along, beam, wall) in [along_x, along_z].into_iter().filter(|line| line.0) {
            let (middle, across) = (along * self.bay_m / 2.0, Vec2::ONE - along);
            add(beam, concrete, middle, along * clear + across * column_m, top_m, beam_m);
            if let Some(walls) = self.walls.filter(|_| outer) {
                let height_m = walls.height_m.min(top_m - beam_m - WALL_JOINT_M);
                let plan = along * (clear - 2.0 * WALL_JOINT_M) + across * (column_m / 2.0).min(0.22);
                add(wall, walls.material, middle, plan, height_m, height_m);
            }
        }
        if along_x.0 && along_z.0 {
            let plan = clear / self.panels.as_vec2();
            for (i, j) in (0..self.panels.x).flat_map(|i| (0..self.panels.y).map(move |j| (i, j))) {
                let role = if self.panels == UVec2::ONE { Role::Slab } else { Role::Panel(i, j) };
                add(role, concrete, (Vec2::new(i as f32, j as f32) + 0.5) * plan + column_m / 2.0, plan, top_m, slab_m);
            }
        }
    }
}

/// A square frame of 6 m bays.
#[cfg(test)]
pub(crate) fn sample(bays: u32, storeys: u32) -> super::Building {
    let (bays, bay_m) = (UVec2::splat(bays), Vec2::splat(6.0));
    let frame = Frame { bays, bay_m, storeys, storey_m: 3.5, panels: UVec2::ONE, walls: None };
    let members = frame.parts().iter().map(|part| super::Member::new(part.shape, part.material)).collect();
    super::Building::new(Vec3::ZERO, members, true, 0.01)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_is_right_and_no_two_members_overlap() {
        let walls = Some(Walls { height_m: 9.0, material: Material::CONCRETE });
        let bays = UVec2::new(2, 1);
        let frame = Frame { bays, bay_m: Vec2::new(7.0, 4.0), storeys: 14, storey_m: 3.0, panels: bays + 1, walls };
        let parts = frame.parts();
        assert_eq!(parts.len() as f64, frame.member_count());
        for (index, a) in parts.iter().enumerate() {
            for b in &parts[..index] {
                let apart = (a.shape.pose.position - b.shape.pose.position).abs() - a.shape.half - b.shape.half;
                assert!(apart.max_element() > -1e-4, "{} and {}", a.name(), b.name());
            }
        }
    }
}
