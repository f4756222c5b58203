//! The meshes of a cooked model's members, and of any convex part of one.

use std::sync::{Arc, OnceLock};

use glam::{Mat3, Vec3, Vec4};
use rubble_sim::geometry::{Plane, Polytope};
use rustc_hash::FxHashMap;

use super::partition::Partition;
use super::polygon::{Corner, Polygon, grown};
use super::tangents::Tangents;
use super::{Art, ArtNode, Indexed, Side, Vertex, caps};
use crate::chunk::Chunk;
use crate::solid::Solid;
use crate::{Cooked, shape};

/// A face that is no deeper than this in an ancestor is a part of that one's surface.
const INHERITED_M: f32 = 5e-4;
/// A member's own face is drawn where the solid goes on this far beyond it. It is drawn as far back, so that it does not
/// flicker against an artist's face in the same plane.
const BEYOND_M: f32 = 0.001;
/// Caps reach at most this far outside a member, to meet a mesh that stands out from it.
const MOST_OVERHANG_M: f32 = 0.5;
/// A sheet whose faces cancel to less than this share of their area was drawn from both sides.
const ONE_SIDED_SHARE: f32 = 0.3;
/// A face of a sheet's member with this cosine to the sheet is its front.
const FRONT: f32 = 0.9;

/// A cooked model, and what is worked out for drawing it once something is first asked for.
#[derive(Debug)]
pub struct Skin {
    cooked: Arc<Cooked>,
    art: Art,
    /// By node and primitive.
    tangents: OnceLock<Vec<Arc<[Tangents]>>>,
    shares: OnceLock<Shares>,
}

/// All or a part of an artist's triangle.
#[derive(Debug)]
struct Patch {
    /// The indices of its node, its primitive and its triangle.
    of: [u32; 3],
    /// The barycentric coordinates of its corners; none for the whole triangle.
    weights: Box<[Vec3]>,
    /// The solid that it bounds, unless it is on a sheet.
    solid: Option<u32>,
}

#[derive(Debug)]
struct Shares {
    /// Each with the index of its cooked node.
    members: Vec<(u32, Chunk)>,
    /// By member.
    patches: Vec<Vec<Patch>>,
    shells: Vec<OnceLock<Shell>>,
    solids: Vec<Solid>,
}

/// What it takes to close the surface of one member.
#[derive(Debug, Default)]
struct Shell {
    /// The solids that it has patches of.
    solids: Vec<u32>,
    /// Its planes, moved out to hold those patches.
    envelope: Vec<Plane>,
    /// If it is the thickness behind a sheet, its patches of that.
    sheet: Option<Vec<Polygon>>,
    /// What closes it while it is whole, each with its normal.
    caps: Vec<(Polygon, Vec3)>,
}

/// The faces of a convex `part` of an `ancestor`: their corners, their plane, and whether a cut made them.
pub fn cut_faces<'a>(part: &'a Polytope, ancestor: &Polytope) -> impl Iterator<Item = (Vec<Vec3>, Plane, bool)> + 'a {
    let surface: Vec<Plane> = ancestor.planes().collect();
    Polygon::faces(part).map(move |(face, plane)| {
        let lies_on = |outer: &Plane| face.points().all(|point| outer.height(point) > -INHERITED_M);
        (face.points().collect(), plane, !surface.iter().any(lies_on))
    })
}

impl ArtNode {
    /// All of one triangle, in its place.
    fn polygon(&self, primitive: u32, triangle: u32) -> Polygon {
        let corners = self.mesh[primitive as usize].corners(triangle as usize);
        let corner = |at: usize| Corner { at: self.transform.transform_point3(corners[at]), weights: Vec3::AXES[at] };
        Polygon(self.winding().map(corner).into())
    }

    /// The indices of each primitive and each of its triangles.
    fn triangles(&self) -> impl Iterator<Item = [u32; 2]> {
        (0..).zip(self.mesh.iter()).flat_map(|(index, own)| (0..own.triangles.len() as u32).map(move |at| [index, at]))
    }
}

impl Shares {
    fn new(cooked: &Cooked, art: &Art) -> Self {
        let members = (0..).zip(&cooked.nodes).flat_map(|(node, own)| own.members.iter().map(move |own| (node, own)));
        let chunk = |(node, member): (u32, &crate::CookedMember)| {
            Some((node, Chunk::new(Polytope::from_parts(member.vertices.clone(), member.faces.clone())?, 1.0, None)))
        };
        let members: Vec<(u32, Chunk)> = members.map(chunk).collect::<Option<_>>().unwrap_or_default();
        let (mut partition, mut solids) = (Partition::new(&members), Vec::new());
        let mut patches: Vec<Vec<Patch>> = members.iter().map(|_| Vec::new()).collect();
        for (index, node) in (0..).zip(&art.nodes) {
            // Each triangle goes through the welding with its number in the place of its material.
            let numbered = node.triangles().zip(0..).map(|([primitive, triangle], number)| {
                let polygon = node.polygon(primitive, triangle);
                ([0, 1, 2].map(|at| polygon.0[at].at), Some(number))
            });
            let mut solid_of = vec![None; node.triangles().count()];
            for solid in shape::solids(numbered, Vec3::Y) {
                let numbers = solid.surface.faces.iter().filter_map(|face| face.material);
                numbers.for_each(|number| solid_of[number as usize] = Some(solids.len() as u32));
                solids.push(solid);
            }
            for ([primitive, triangle], solid) in node.triangles().zip(solid_of) {
                partition.share(node.polygon(primitive, triangle), node.cooked, |member, part| {
                    let weights = part.0.iter().map(|corner| corner.weights);
                    let is_whole = weights.clone().eq(node.winding().map(|at| Vec3::AXES[at]));
                    let weights = weights.filter(|_| !is_whole).collect();
                    patches[member as usize].push(Patch { of: [index, primitive, triangle], weights, solid });
                });
            }
        }
        Self { shells: members.iter().map(|_| OnceLock::new()).collect(), members, patches, solids }
    }

    /// The caps of a member on a plane that are inside `cuts`, where its solids go on `lift_m` beyond that plane.
    fn caps(&self, member: usize, shell: &Shell, plane: Plane, lift_m: f32, cuts: &[Plane]) -> Vec<Polygon> {
        let chunk = &self.members[member].1;
        let square = || Polygon::on(plane, chunk.bounds.center(), chunk.bounds.size().length() + MOST_OVERHANG_M);
        let (mut caps, cuts, is_other) = (Vec::new(), || cuts.iter().copied(), |other: &Plane| *other != plane);
        if let Some(face) = square().within(shell.envelope.iter().copied().chain(cuts()).filter(is_other)) {
            let solids = shell.solids.iter().map(|&solid| &self.solids[solid as usize]);
            caps.extend(solids.flat_map(|solid| caps::in_solid(face.clone(), plane, lift_m, solid)));
        }
        if let Some(sheet) = &shell.sheet {
            let bounds = chunk.planes.iter().map(|&own| grown(own, -lift_m / 2.0));
            let face = square().within(bounds.chain(cuts()).filter(is_other));
            caps.extend(face.into_iter().flat_map(|face| caps::behind_sheet(face, plane, sheet)));
        }
        caps
    }
}

impl Skin {
    /// That of a cooked model, if it has kept its meshes.
    pub fn new(cooked: Arc<Cooked>) -> Option<Self> {
        Some(Self { art: cooked.art.clone()?, cooked, tangents: OnceLock::new(), shares: OnceLock::new() })
    }

    /// Its model.
    pub fn cooked(&self) -> &Arc<Cooked> {
        &self.cooked
    }

    /// Its meshes and materials.
    pub fn art(&self) -> &Art {
        &self.art
    }

    /// Adds all the artist's triangles, uncut.
    pub fn add_original(&self, mesh: &mut Indexed) {
        for (index, node) in (0..).zip(&self.art.nodes) {
            for [primitive, triangle] in node.triangles() {
                self.add_outer([index, primitive, triangle], &node.polygon(primitive, triangle), mesh);
            }
        }
    }

    /// Adds the surface of what is inside `cuts` of a member, which goes by its place among all the model's.
    pub fn add_part(&self, member: usize, cuts: &[Plane], mesh: &mut Indexed) {
        let shares = self.shares.get_or_init(|| Shares::new(&self.cooked, &self.art));
        let Some(shell) = shares.shells.get(member) else { return };
        let shell = shell.get_or_init(|| self.shell(shares, member));
        for patch in &shares.patches[member] {
            let kept = self.polygon(patch).within(cuts.iter().copied());
            kept.into_iter().for_each(|polygon| self.add_outer(patch.of, &polygon, mesh));
        }
        for (cap, normal) in &shell.caps {
            let kept = cap.clone().within(cuts.iter().copied());
            kept.into_iter().for_each(|polygon| mesh.add_flat(Side::Cut, *normal, polygon.points()));
        }
        for &cut in cuts {
            let caps = shares.caps(member, shell, cut, 0.0, cuts);
            caps.into_iter().for_each(|polygon| mesh.add_flat(Side::Cut, cut.normal, polygon.points()));
        }
    }

    fn polygon(&self, Patch { of: [node, primitive, triangle], weights, .. }: &Patch) -> Polygon {
        let whole = self.art.nodes[*node as usize].polygon(*primitive, *triangle);
        let at = |weights: Vec3| whole.0.iter().map(|corner| corner.at * corner.weights.dot(weights)).sum();
        let part: Vec<Corner> = weights.iter().map(|&weights| Corner { at: at(weights), weights }).collect();
        if part.is_empty() { whole } else { Polygon(part) }
    }

    fn shell(&self, shares: &Shares, member: usize) -> Shell {
        let (node, chunk) = &shares.members[member];
        let mut shell = Shell { envelope: chunk.planes.clone(), ..Shell::default() };
        let (mut sheet, mut solid_m2) = (Vec::new(), 0.0);
        for patch in &shares.patches[member] {
            shell.solids.extend(patch.solid);
            if self.art.nodes[patch.of[0] as usize].cooked != Some(*node) {
                continue;
            }
            let polygon = self.polygon(patch);
            if patch.solid.is_none() {
                sheet.push(polygon);
                continue;
            }
            solid_m2 += polygon.facing().length();
            for (outer, own) in shell.envelope.iter_mut().zip(&chunk.planes) {
                let furthest = polygon.points().map(|point| own.normal.dot(point)).fold(outer.offset, f32::max);
                outer.offset = furthest.min(own.offset + MOST_OVERHANG_M);
            }
        }
        shell.solids.sort_unstable();
        shell.solids.dedup();
        let (facing, sheet_m2) = sheet
            .iter()
            .map(Polygon::facing)
            .fold((Vec3::ZERO, 0.0), |(facing, area_m2), own| (facing + own, area_m2 + own.length()));
        // A member with no patch at all is deep in a solid, and so all its faces are caps too.
        shell.sheet = (sheet_m2 >= solid_m2 && facing.length() >= ONE_SIDED_SHARE * sheet_m2).then_some(sheet);

        let mut caps = Vec::new();
        for &face in &chunk.planes {
            let is_front = shell.sheet.is_some() && face.normal.dot(facing) > FRONT * facing.length();
            if !is_front {
                let own = shares.caps(member, &shell, grown(face, -BEYOND_M), 2.0 * BEYOND_M, &[]);
                caps.extend(own.into_iter().map(|cap| (cap, face.normal)));
            }
        }
        // What closes the holes of an open solid, such as its missing underside.
        let lids = shell.solids.iter().flat_map(|&solid| &shares.solids[solid as usize].caps);
        for lid in lids.map(|&corners| Polygon::new(corners)) {
            let normal = lid.facing().try_normalize();
            caps.extend(lid.within(shell.envelope.iter().map(|&plane| grown(plane, BEYOND_M))).zip(normal));
        }
        Shell { caps, ..shell }
    }

    /// Adds a part of an artist's triangle, with that one's attributes.
    fn add_outer(&self, of: [u32; 3], polygon: &Polygon, mesh: &mut Indexed) {
        let [index, primitive_index, triangle] = of.map(|index| index as usize);
        let (node, made) = (&self.art.nodes[index], &self.tangents()[index][primitive_index]);
        let (primitive, linear) = (&node.mesh[primitive_index], Mat3::from_mat4(node.transform));
        // The cofactors turn normals as the inverse transpose does, and exist for a mesh that is scaled flat.
        let (Mat3 { x_axis: x, y_axis: y, z_axis: z }, mirror) = (linear, linear.determinant().signum());
        let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * mirror;
        let corners = primitive.triangles[triangle].map(|corner| corner as usize);
        let normals = [0, 1, 2].map(|at| (cofactors * primitive.normal(triangle, at)).normalize_or_zero());
        let tangents = values(&primitive.tangents, corners).or(made.get(triangle).copied());
        let tangents = tangents.unwrap_or([[0.0, 0.0, 0.0, 1.0]; 3]).map(Vec4::from);
        let [uvs, second_uvs] = [0, 1].map(|set| values(&primitive.uvs[set], corners));
        let colors = values(&primitive.colors, corners).map(|colors| colors.map(Vec4::from));
        let vertex = |&Corner { at, weights }: &Corner| {
            let normal = blend(normals, weights).normalize_or(Vec3::Y);
            let tangent = (linear * blend(tangents, weights).truncate()).reject_from_normalized(normal).try_normalize();
            Vertex {
                position: at,
                normal,
                tangent: tangent.unwrap_or_else(|| normal.any_orthonormal_vector()),
                handedness: tangents[0].w.signum() * mirror,
                uv: uvs.map(|uvs| blend(uvs, weights)).unwrap_or_default(),
                second_uv: second_uvs.map(|uvs| blend(uvs, weights)),
                color: colors.map(|colors| blend(colors, weights).into()),
            }
        };
        mesh.add(Side::Outer(primitive.material), polygon.0.iter().map(vertex));
    }

    fn tangents(&self) -> &[Arc<[Tangents]>] {
        self.tangents.get_or_init(|| {
            let mut of_meshes = FxHashMap::default();
            let of_node = |node: &ArtNode| {
                let make = || node.mesh.iter().map(|primitive| primitive.missing_tangents()).collect();
                Arc::clone(of_meshes.entry(Arc::as_ptr(&node.mesh)).or_insert_with(make))
            };
            self.art.nodes.iter().map(of_node).collect()
        })
    }
}

/// An attribute at the corners of a triangle, if its mesh has that.
fn values<T: Copy>(all: &[T], corners: [usize; 3]) -> Option<[T; 3]> {
    (!all.is_empty()).then(|| corners.map(|corner| all[corner]))
}

fn blend<T: std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>>([a, b, c]: [T; 3], weights: Vec3) -> T {
    a * weights.x + b * weights.y + c * weights.z
}
