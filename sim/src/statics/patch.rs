//! Cuts bonds into patches, one for each pair of cells that they join, and gives each the give of the joint itself.

use glam::{DMat3, DQuat, DVec3, Vec3};

use super::arm::compliance;
use super::constants::{FULL_JOINT_WIDTH, GASKET_SAG_M, MAX_JOINT_LAYER_THICKNESSES, MIN_PATCH_CELL_SHARE};
use super::grid::Grid;
use super::seat::Seat;
use super::sparse::wrench::{SixBySix, matrix_of, six, turned};

use crate::geometry::Plane;
use crate::structure::{Bond, Building};
use crate::{GRAVITY_M_S2, Material};

/// A part of a bond.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patch {
    /// The bond's index.
    pub(super) bond: u32,
    /// The bond, cut down to this part.
    pub(super) part: Bond,
    /// If it is the gasket between glass and anything else, the weight of that glass.
    pub(super) glazing_n: Option<f32>,
}

/// By member, the weight of all the glass that is bonded into one with it.
fn glazing_weights(building: &Building) -> Vec<f32> {
    let mut weights_n = vec![0.0; building.members.len()];
    for seed in (0..).zip(&building.members).filter(|(_, member)| member.is_pane()).map(|(index, _)| index) {
        let (mut group, mut stack) = (Vec::new(), vec![seed]);
        while let Some(pane) = stack.pop() {
            let member = &building.members[pane as usize];
            if member.is_pane() && weights_n[pane as usize] == 0.0 {
                weights_n[pane as usize] = member.kg as f32 * GRAVITY_M_S2;
                group.push(pane as usize);
                stack.extend(building.neighbours(pane));
            }
        }
        let total_n = group.iter().map(|&pane| weights_n[pane]).sum();
        group.into_iter().for_each(|pane| weights_n[pane] = total_n);
    }
    weights_n
}

/// The patches of the bonds from `first` on, in the order of the bonds.
pub(super) fn patches(building: &Building, first: usize, grids: &[Option<Grid>]) -> Vec<Patch> {
    let (mut patches, weights_n) = (Vec::with_capacity(building.bonds.len() - first), glazing_weights(building));
    for (index, bond) in (0..).zip(&building.bonds).skip(first) {
        let glazing_n = building.is_gasket(bond).then(|| weights_n[bond.owner as usize]);
        let whole = Patch { bond: index, part: *bond, glazing_n };
        let parts = if glazing_n.is_some() { Vec::new() } else { cut(bond, building, grids) };
        if parts.len() < 2 {
            patches.push(whole);
        } else {
            patches.extend(parts.iter().map(|corners| Patch { part: bond.part(corners), ..whole }));
        }
    }
    patches
}

/// The polygons that the cells of both sides cut a bond's rectangle into, about its centre. None if neither has cells.
fn cut(bond: &Bond, building: &Building, grids: &[Option<Grid>]) -> Vec<Vec<Vec3>> {
    let mut polygons = Vec::new();
    for member in bond.other.into_iter().chain([bond.owner]).map(|member| member as usize) {
        let (Some(grid), shape) = (&grids[member], &building.members[member].shape) else { continue };
        if polygons.is_empty() {
            polygons.push(bond.corners().to_vec());
        }
        for axis in 0..2 {
            let normal = shape.pose.rotation * Vec3::AXES[axis];
            let (middle, extent) = (normal.dot(bond.center - shape.pose.position), bond.extents_in(shape)[axis]);
            let least_m = (MIN_PATCH_CELL_SHARE * 2.0 * grid.half[axis]).min(extent / 4.0).max(0.005);
            for plane in grid.borders(axis).map(|border| Plane { normal, offset: border - middle }) {
                for at in 0..polygons.len() {
                    let reaches = |side: Plane| polygons[at].iter().any(|&corner| side.height(corner) > least_m);
                    if reaches(plane) && reaches(plane.flipped()) {
                        polygons.push(plane.flipped().clip_polygon(&polygons[at]));
                        polygons[at] = plane.clip_polygon(&polygons[at]);
                    }
                }
            }
        }
    }
    polygons
}

impl Patch {
    /// The material of the joint, if that cracks: masonry is on a side of it, and it is no gasket and not a frame's.
    pub(super) fn mortar(&self, building: &Building) -> Option<Material> {
        let [own, other] = [Some(self.part.owner), self.part.other]
            .map(|member| &building.members[member.unwrap_or(self.part.owner) as usize]);
        let cracks = [own, other].iter().any(|side| side.detailed && side.material.is_masonry());
        (cracks && self.glazing_n.is_none()).then(|| own.material.joined(other.material))
    }

    /// Where it can crack, as the link of this index.
    pub(super) fn seat(&self, link: u32, building: &Building) -> Option<Seat> {
        let Bond { owner, other, center, normal, axes: [first, second], size, area_m2 } = self.part;
        let (members, material) = ([owner, other.unwrap_or(owner)], self.mortar(building)?);
        Some(Seat { link, members, center, axes: [first, second, normal], size, area_m2, material })
    }

    /// The flexibility that the joint adds to that of the members, in the building's axes.
    pub(super) fn flexibility(&self, building: &Building) -> Option<SixBySix> {
        let sides = [self.part.owner, self.part.other?].map(|member| &building.members[member as usize]);
        if let Some(weight_n) = self.glazing_n {
            let (give, length_m) = (GASKET_SAG_M / f64::from(weight_n), 2.0 * f64::from(sides[0].shape.half.x));
            return Some(SixBySix::from_diagonal(&(six(DVec3::ONE, DVec3::splat(12.0 / length_m.powi(2))) * give)));
        }
        let thickness_m = 2.0 * f64::from(sides[0].shape.half.z.min(sides[1].shape.half.z));
        let width_m = f64::from(building.bonds[self.bond as usize].size.min_element());
        let layer_m = thickness_m * (FULL_JOINT_WIDTH * thickness_m / width_m - 1.0).min(MAX_JOINT_LAYER_THICKNESSES);
        (layer_m > 0.0 && sides.iter().any(|side| side.detailed)).then(|| {
            let Bond { normal, axes, size, .. } = self.part;
            let turn = DQuat::from_mat3(&DMat3::from_cols(axes[0].into(), axes[1].into(), normal.into())).normalize();
            let (stretch, bend) = compliance(size.as_dvec2().extend(0.0), 2);
            let young_pa = f64::from(sides[0].material.young_pa.min(sides[1].material.young_pa));
            let give = six(stretch, bend) * (layer_m / young_pa);
            matrix_of(|wrench| turned(&give.component_mul(&turned(wrench, turn.conjugate())), turn))
        })
    }
}
