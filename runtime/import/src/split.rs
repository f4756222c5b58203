//! Cuts a solid into nearly convex chunks.
//!
//! Space is cut in two again and again, always where the solid is furthest from its hull, along the planes of its own
//! faces. So a wall is cut exactly along the sides of its windows, and a tube into staves.

use std::collections::BTreeMap;

use glam::Vec3;
use rubble_sim::geometry::{Plane, Polytope};

use crate::chunk::Chunk;
use crate::merge::merged;
use crate::model::Bounds;
use crate::solid::Solid;
use crate::surface::by_edge;

/// However intricate a solid is, it gets no more chunks. What is left over is reported as an error in its shape.
const MOST_CHUNKS: usize = 600;
/// A cut with nothing solid on one side adds no chunk, and a mesh that passes through itself can take them without end.
const MOST_CUTS: usize = 4 * MOST_CHUNKS;
/// Corners this close to a cut lie in it, unless the solid is thin.
const ON_PLANE_M: f32 = 0.0015;
/// A bar that is no broader than this many tolerances is one chunk, whatever its section: a pipe, a small angle.
const NARROW_TOLERANCES: f32 = 3.5;
/// A hollow that goes further than this share of the way through a chunk is kept, however thin that is.
const OPENING_SHARE: f32 = 0.3;
/// Faces that meet at less than this angle are a curve, which is cut across and not along them.
const CURVE_RAD: f32 = 0.6;
/// How many creases and faces are tried as places to cut.
const TRIED_CREASES: usize = 16;
const TRIED_FACETS: usize = 6;
/// A second material on less than this share of a chunk's faces is paint.
const PAINT_SHARE: f32 = 0.1;

/// What is left of a triangle in a cell.
#[derive(Clone)]
struct Facet {
    corners: Vec<Vec3>,
    normal: Vec3,
    material: Option<u32>,
    is_cap: bool,
}

/// An edge where the surface folds inward, or where two materials meet.
#[derive(Clone, Copy)]
struct Crease {
    ends: [Vec3; 2],
    normals: [Vec3; 2],
    /// Zero unless it folds inward.
    angle_rad: f32,
    is_border: bool,
}

/// A convex region of space, and the surface in it.
struct Cell {
    region: Polytope,
    facets: Vec<Facet>,
    creases: Vec<Crease>,
}

/// A cell with the hull of what is solid in it.
struct Leaf {
    cell: Cell,
    hull: Chunk,
    /// The facets that are too far inside the hull, with their depths.
    sunken: Vec<(usize, f32)>,
    deepest_m: f32,
    /// In proportion to how much of the hull is empty.
    void: f32,
}

/// Cuts one solid.
pub(crate) struct Splitter<'a> {
    pub(crate) solid: &'a Solid,
    /// How far a chunk may stand out from the surface.
    pub(crate) tolerance_m: f32,
    /// Materials with the same number are alike.
    pub(crate) kind: &'a dyn Fn(u32) -> usize,
}

impl Facet {
    fn area_m2(&self) -> f32 {
        let at = &self.corners;
        (2..at.len()).map(|next| (at[next - 1] - at[0]).cross(at[next] - at[0]).length()).sum::<f32>() / 2.0
    }

    fn middle(&self) -> Vec3 {
        self.corners.iter().sum::<Vec3>() / self.corners.len() as f32
    }

    fn edges(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.corners.iter().copied().zip(self.corners.iter().copied().cycle().skip(1))
    }

    /// The least and the greatest height of its corners over a plane.
    fn span(&self, plane: &Plane) -> (f32, f32) {
        let heights = self.corners.iter().map(|&corner| plane.height(corner));
        heights.fold((f32::MAX, f32::MIN), |(low, high), height| (low.min(height), high.max(height)))
    }
}

/// How far a point of a surface that faces along `normal` is from the open side of a hull. The far side of a thin wall
/// is near, but there is material in between, so the hull's faces behind the point do not count.
fn depth_m(hull: &Chunk, point: Vec3, normal: Vec3) -> f32 {
    let open = hull.planes.iter().filter(|plane| plane.normal.dot(normal) > -0.3);
    open.map(|plane| -plane.height(point)).fold(f32::MAX, f32::min).max(0.0)
}

impl Splitter<'_> {
    /// The chunks, and the furthest that any stands out from the surface.
    pub(crate) fn split(&self) -> (Vec<Chunk>, f32) {
        let (mut open, mut done, mut cuts) = (Vec::from_iter(self.leaf(self.whole())), Vec::new(), 0);
        while let Some(worst) = (0..open.len()).max_by(|&a, &b| open[a].void.total_cmp(&open[b].void)) {
            let leaf = open.swap_remove(worst);
            let cut = || {
                let concave = (!leaf.sunken.is_empty()).then(|| self.best_cut(&leaf)).flatten();
                concave.or_else(|| self.cut_through_air(&leaf)).or_else(|| self.cut_between_materials(&leaf))
            };
            let plane = (open.len() + done.len() + 1 < MOST_CHUNKS && cuts < MOST_CUTS).then(cut).flatten();
            cuts += usize::from(plane.is_some());
            match plane {
                Some(plane) => open.extend(
                    [plane, plane.flipped()].map(|side| self.leaf(self.side(&leaf.cell, side)?)).into_iter().flatten(),
                ),
                None => done.push(leaf),
            }
        }
        // The solid's volume is known, so what the hulls have too much is shared out by how hollow each seems.
        let excess_m3 = (done.iter().map(|leaf| leaf.hull.volume_m3).sum::<f32>() - self.solid.volume_m3).max(0.0);
        let void = |leaf: &Leaf| leaf.void.min(leaf.hull.volume_m3) + 1e-3 * leaf.hull.volume_m3;
        let all_void: f32 = done.iter().map(void).sum();
        let usual = self.main_material(&self.whole().facets);
        let chunks = done.iter().map(|leaf| Chunk {
            fill: (1.0 - excess_m3 * void(leaf) / all_void / leaf.hull.volume_m3).max(0.02),
            material: self.main_material(&leaf.cell.facets).or(usual),
            ..leaf.hull.clone()
        });
        let depths = done.iter().map(|leaf| leaf.deepest_m);
        merged(chunks.zip(depths).collect(), self.tolerance_m, self.kind)
    }

    fn snap_m(&self) -> f32 {
        ON_PLANE_M.min(self.solid.thickness_m() / 4.0)
    }

    fn whole(&self) -> Cell {
        let surface = &self.solid.surface;
        let facet = |[a, b, c]: [Vec3; 3], material: Option<u32>, is_cap: bool| {
            Some(Facet { corners: vec![a, b, c], normal: (b - a).cross(c - a).try_normalize()?, material, is_cap })
        };
        let faces = surface.faces.iter().filter_map(|face| facet(surface.triangle(face), face.material, false));
        let facets = faces.chain(self.solid.caps.iter().filter_map(|&cap| facet(cap, None, true))).collect();
        let uses = surface.half_edges();
        let creases = by_edge(&uses).filter_map(|uses| {
            let [first, second] = *uses else { return None };
            let (faces, ends) = (
                [first, second].map(|half| &surface.faces[half.face]),
                first.ends.map(|end| surface.vertices[end as usize]),
            );
            let normals = [surface.facing(faces[0]).try_normalize()?, surface.facing(faces[1]).try_normalize()?];
            let folds_in = (normals[0].cross(normals[1]).dot(ends[1] - ends[0]) < 0.0) == first.forward;
            let angle_rad = Some(normals[0].angle_between(normals[1])).filter(|&angle| folds_in && angle > 0.01);
            let is_border =
                faces[0].material.zip(faces[1].material).is_some_and(|(a, b)| (self.kind)(a) != (self.kind)(b));
            (angle_rad.is_some() || is_border).then_some(Crease {
                ends,
                normals,
                angle_rad: angle_rad.unwrap_or(0.0),
                is_border,
            })
        });
        let bounds = surface.bounds();
        let region = Polytope::cuboid(bounds.size() / 2.0 + 0.1).map(|corner| corner + bounds.center());
        Cell { region, facets, creases: creases.collect() }
    }

    /// What of a cell lies inside a plane.
    fn side(&self, cell: &Cell, plane: Plane) -> Option<Cell> {
        let snap_m = self.snap_m();
        let facets = cell.facets.iter().filter_map(|facet| match facet.span(&plane) {
            // One that lies in the plane goes with the solid behind it.
            (low, high) if low >= -snap_m => {
                (high <= snap_m && facet.normal.dot(plane.normal) > 0.7).then(|| facet.clone())
            }
            (_, high) if high <= snap_m => Some(facet.clone()),
            _ => Some(Facet { corners: plane.clip_polygon(&facet.corners), ..*facet }),
        });
        let creases = cell.creases.iter().filter_map(|crease| {
            let heights = crease.ends.map(|end| plane.height(end));
            let crossing = crease.ends[0].lerp(crease.ends[1], heights[0] / (heights[0] - heights[1]));
            let ends = [0, 1].map(|end| if heights[end] > snap_m { crossing } else { crease.ends[end] });
            (heights[0].min(heights[1]) < -snap_m).then_some(Crease { ends, ..*crease })
        });
        Some(Cell { region: cell.region.clip(plane)?, facets: facets.collect(), creases: creases.collect() })
    }

    /// The corners of the hull of what is solid in a cell are among those of its facets and of the cell itself.
    fn outermost_points(&self, cell: &Cell) -> Vec<Vec3> {
        let (snap_m, mut points) = (self.snap_m(), Vec::new());
        for facet in &cell.facets {
            let inward = |corner: Vec3| ((facet.middle() - corner).normalize_or_zero() - facet.normal) * snap_m;
            points.extend(
                facet.corners.iter().filter(|&&corner| !facet.is_cap || self.solid.contains(corner + inward(corner))),
            );
        }
        let mut inward = vec![Vec3::ZERO; cell.region.vertices().len()];
        for (face, plane) in cell.region.faces().zip(cell.region.planes()) {
            face.iter().for_each(|&corner| inward[usize::from(corner)] -= plane.normal * snap_m);
        }
        let corners =
            cell.region.vertices().iter().zip(inward).filter(|&(&corner, inward)| self.solid.contains(corner + inward));
        points.extend(corners.map(|(corner, _)| corner));
        points
    }

    fn leaf(&self, cell: Cell) -> Option<Leaf> {
        let hull = Chunk::hull(&self.outermost_points(&cell))?;
        if cell.facets.iter().all(|facet| facet.is_cap) && !self.solid.contains(hull.polytope.mass_properties().center)
        {
            return None;
        }
        let (thin, thickness_m) = hull.thinnest();
        let narrow_m = NARROW_TOLERANCES * self.tolerance_m;
        let is_narrow = thickness_m <= narrow_m && hull.breadth_m() <= narrow_m;
        let (mut sunken, mut deepest_m, mut void) = (Vec::new(), 0.0_f32, 0.0);
        for (index, facet) in
            cell.facets.iter().enumerate().filter(|(_, facet)| !facet.is_cap && facet.area_m2() > self.snap_m().powi(2))
        {
            let middle_m = depth_m(&hull, facet.middle(), facet.normal);
            let edges = facet.edges().map(|(from, to)| depth_m(&hull, from.midpoint(to), facet.normal));
            let own_m = edges.fold(middle_m, f32::max);
            let goes_through =
                facet.normal.dot(thin).abs() < 0.5 && own_m > (OPENING_SHARE * thickness_m).max(self.snap_m());
            sunken.extend((!is_narrow && (own_m > self.tolerance_m || goes_through)).then_some((index, own_m)));
            deepest_m = deepest_m.max(own_m);
            void += middle_m * facet.area_m2();
        }
        Some(Leaf { cell, hull, sunken, deepest_m, void })
    }

    /// The length of the surface that a plane cuts through.
    fn cut_length_m(&self, cell: &Cell, plane: &Plane) -> f32 {
        let snap_m = self.snap_m();
        let length_m = |facet: &Facet| {
            let (low, high) = facet.span(plane);
            let along = facet
                .normal
                .cross(plane.normal)
                .try_normalize()
                .filter(|_| low <= snap_m && high >= -snap_m && high - low > 2.0 * snap_m)?;
            let met = facet.edges().filter_map(|(from, to)| match (plane.height(from), plane.height(to)) {
                (here, _) if here.abs() <= snap_m => Some(from),
                (here, there) => (here * there < 0.0).then(|| from.lerp(to, here / (here - there))),
            });
            let (first, last) =
                met.fold((f32::MAX, f32::MIN), |(first, last), at| (first.min(at.dot(along)), last.max(at.dot(along))));
            // An edge in the plane is counted from both of its facets.
            Some((last - first).max(0.0) * if low < -snap_m && high > snap_m { 1.0 } else { 0.5 })
        };
        cell.facets.iter().filter_map(length_m).sum()
    }

    /// Whether a plane has at least `least_m` of a hull on each side.
    fn divides(hull: &Chunk, plane: &Plane, least_m: f32) -> bool {
        let (low, high) = hull.polytope.span(plane.normal);
        (plane.offset - low).min(high - plane.offset) > least_m
    }

    /// The plane that does away with the most of the deep creases, for the length of the cut.
    fn best_cut(&self, Leaf { cell, hull, sunken, .. }: &Leaf) -> Option<Plane> {
        let snap_m = self.snap_m();
        let weight = |crease: &Crease| {
            let ([from, to], [a, b]) = (crease.ends, crease.normals);
            from.distance(to) * crease.angle_rad * depth_m(hull, from.midpoint(to), (a + b).normalize_or(a)).sqrt()
        };
        let mut creases: Vec<(&Crease, f32)> = cell.creases.iter().map(|crease| (crease, weight(crease))).collect();
        let weight = |&(index, depth_m): &(usize, f32)| {
            (&cell.facets[index], 0.02 * (cell.facets[index].area_m2() * depth_m).sqrt())
        };
        let mut facets: Vec<(&Facet, f32)> = sunken.iter().map(weight).collect();
        creases.retain(|crease| crease.1 > 0.0);
        creases.sort_by(|a, b| b.1.total_cmp(&a.1));
        facets.sort_by(|a, b| b.1.total_cmp(&a.1));

        let through_creases =
            creases.iter().take(TRIED_CREASES).flat_map(|&(&Crease { ends, normals: [a, b], .. }, _)| {
                let mitre = (a + b).cross(ends[1] - ends[0]).normalize_or(a);
                [a, b, mitre].map(|normal| Plane::through(ends[0], normal))
            });
        let of_facets = facets.iter().take(TRIED_FACETS).map(|(facet, _)| Plane::through(facet.middle(), facet.normal));
        let score = |plane: Plane| {
            let holds = |points: &[Vec3]| points.iter().all(|&point| plane.height(point).abs() <= snap_m);
            // A corner is best cut along one of its faces, and a curve across: along it, the cut would shave off
            // slivers.
            let suits = |crease: &Crease| {
                let is_along = crease.normals.iter().any(|normal| normal.dot(plane.normal).abs() > 0.95);
                [[0.4, 1.0], [1.0, 0.02]][usize::from(crease.angle_rad < CURVE_RAD)][usize::from(is_along)]
            };
            let resolved = creases
                .iter()
                .filter(|(crease, _)| holds(&crease.ends))
                .map(|&(crease, weight)| weight * suits(crease));
            let exposed = facets.iter().filter(|(facet, _)| holds(&facet.corners)).map(|facet| facet.1);
            let square = if plane.normal.abs().max_element() > 0.9999 { 1.5 } else { 1.0 };
            (
                plane,
                square * resolved.chain(exposed).sum::<f32>() / (self.cut_length_m(cell, &plane) + self.tolerance_m),
            )
        };
        let planes = through_creases.chain(of_facets).filter(|plane| Self::divides(hull, plane, 1.5 * snap_m));
        planes.map(score).reduce(|best, next| if next.1 > 1.001 * best.1 { next } else { best }).map(|(plane, _)| plane)
    }

    /// The plane across a hull that spans the air between scraps, each too small to seem sunken.
    fn cut_through_air(&self, Leaf { cell, hull, .. }: &Leaf) -> Option<Plane> {
        let center = hull.polytope.mass_properties().center;
        let is_near = |facet: &Facet| {
            let within_m = NARROW_TOLERANCES * self.tolerance_m / 2.0;
            Bounds::of(facet.corners.iter().copied()).meets(&Bounds(center, center), within_m)
                && facet.normal.dot(center - facet.corners[0]).abs() <= within_m
        };
        // A hull that lies behind all of its facets is solid.
        let is_in_front = |facet: &Facet| facet.normal.dot(center - facet.corners[0]) > 0.0;
        (cell.facets.iter().any(is_in_front) && !cell.facets.iter().any(is_near) && !self.solid.contains(center))
            .then(|| Plane::through(center, hull.lengthwise()))
    }

    /// By kind of material, the area of these facets that has it, and one material of that kind.
    fn coverage(&self, facets: &[Facet]) -> Vec<(f32, u32)> {
        let mut areas = BTreeMap::new();
        for (facet, material) in facets.iter().filter_map(|facet| Some((facet, facet.material?))) {
            areas.entry((self.kind)(material)).or_insert((0.0, material)).0 += facet.area_m2();
        }
        areas.into_values().collect()
    }

    fn main_material(&self, facets: &[Facet]) -> Option<u32> {
        self.coverage(facets).into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, material)| material)
    }

    /// The plane through a border between materials that parts them best, if any parts them well.
    fn cut_between_materials(&self, Leaf { cell, hull, .. }: &Leaf) -> Option<Plane> {
        // The area that is not of the main kind, and the whole area.
        let minority_m2 = |cell: &Cell| {
            let areas = self.coverage(&cell.facets);
            let whole_m2: f32 = areas.iter().map(|area| area.0).sum();
            (whole_m2 - areas.iter().map(|area| area.0).fold(0.0, f32::max), whole_m2)
        };
        let (before_m2, _) = Some(minority_m2(cell)).filter(|(minority, whole)| *minority > PAINT_SHARE * whole)?;
        let borders =
            cell.creases.iter().filter(|crease| crease.is_border).flat_map(|&Crease { ends, normals, .. }| {
                normals.map(|normal| Some(Plane::through(ends[0], normal.cross(ends[1] - ends[0]).try_normalize()?)))
            });
        let planes =
            borders.flatten().filter(|plane| Self::divides(hull, plane, self.tolerance_m)).take(2 * TRIED_CREASES);
        let after_m2 = |plane: Plane| {
            [plane, plane.flipped()]
                .iter()
                .filter_map(|&side| self.side(cell, side))
                .map(|side| minority_m2(&side).0)
                .sum::<f32>()
        };
        let best = planes.map(|plane| (plane, after_m2(plane))).min_by(|a, b| a.1.total_cmp(&b.1));
        best.filter(|best| best.1 < 0.7 * before_m2).map(|(plane, _)| plane)
    }
}
