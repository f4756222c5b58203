//! Welds a mesh's triangles, and finds the parts that they form.

use std::collections::{HashMap, HashSet};

use glam::{IVec3, Vec3};

use crate::model::Bounds;

/// Open edges that are this close are joined. Compression moves the seams between materials by about this.
const WELD_M: f32 = 0.002;

/// A triangle of a [`Surface`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Face {
    pub(crate) corners: [u32; 3],
    /// An index into the model's materials.
    pub(crate) material: Option<u32>,
}

impl Face {
    pub(crate) fn edges(&self) -> [[u32; 2]; 3] {
        let [a, b, c] = self.corners;
        [[a, b], [b, c], [c, a]]
    }

    pub(crate) fn flip(&mut self) {
        self.corners.swap(1, 2);
    }
}

/// Triangles that share their vertices.
#[derive(Clone, Debug, Default)]
pub(crate) struct Surface {
    pub(crate) vertices: Vec<Vec3>,
    pub(crate) faces: Vec<Face>,
}

/// One face's use of an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct HalfEdge {
    /// The lower index first.
    pub(crate) ends: [u32; 2],
    pub(crate) face: usize,
    /// Whether the face runs along it from the first end to the second.
    pub(crate) forward: bool,
}

/// The uses of each edge in turn, given all in order.
pub(crate) fn by_edge(uses: &[HalfEdge]) -> impl Iterator<Item = &[HalfEdge]> {
    uses.chunk_by(|a, b| a.ends == b.ends)
}

/// Sets that can be joined.
pub(crate) struct Sets(Vec<usize>);

impl Sets {
    pub(crate) fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The lowest item in the set of this one.
    pub(crate) fn of(&mut self, mut item: usize) -> usize {
        while self.0[item] != item {
            self.0[item] = self.0[self.0[item]];
            item = self.0[item];
        }
        item
    }

    pub(crate) fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.of(a), self.of(b));
        self.0[a.max(b)] = a.min(b);
    }

    /// The items of each set, all in ascending order.
    pub(crate) fn groups(mut self) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.0.len()];
        (0..self.0.len()).for_each(|item| groups[self.of(item)].push(item));
        groups.retain(|group| !group.is_empty());
        groups
    }
}

impl Surface {
    /// Joins corners that are in the same place, and the open edges that nearly are.
    pub(crate) fn weld(triangles: impl Iterator<Item = ([Vec3; 3], Option<u32>)>) -> Self {
        let (mut surface, mut known) = (Self::default(), HashMap::new());
        for (corners, material) in triangles {
            let corners = corners.map(|corner| {
                *known.entry((corner + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
                    surface.vertices.push(corner);
                    surface.vertices.len() as u32 - 1
                })
            });
            surface.faces.push(Face { corners, material });
        }
        surface.drop_repeats(false);
        surface.close_seams();
        surface
    }

    fn close_seams(&mut self) {
        let mut rim: Vec<u32> = self.boundary().into_flattened();
        if rim.is_empty() {
            return;
        }
        rim.sort_unstable();
        rim.dedup();
        let (mut kept, mut renamed) = (HashMap::<IVec3, Vec<u32>>::new(), HashMap::new());
        for index in rim {
            let at = self.vertices[index as usize];
            let cell = |sign: Vec3| ((at + sign * WELD_M) / (2.0 * WELD_M)).floor().as_ivec3();
            let corners =
                (0..8).map(|corner| Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 })));
            let mut near = corners.filter_map(|sign| kept.get(&cell(sign))).flatten().copied();
            match near.find(|&other| self.vertices[other as usize].distance(at) <= WELD_M) {
                Some(other) => _ = renamed.insert(index, other),
                None => kept.entry(cell(Vec3::ZERO)).or_default().push(index),
            }
        }
        let corners = self.faces.iter_mut().flat_map(|face| &mut face.corners);
        corners.for_each(|corner| *corner = *renamed.get(corner).unwrap_or(corner));
        self.drop_repeats(false);
    }

    /// Drops faces that repeat a corner or an earlier face. With `either_way`, a face's own back repeats it.
    pub(crate) fn drop_repeats(&mut self, either_way: bool) {
        let mut seen = HashSet::with_capacity(self.faces.len());
        self.faces.retain(|&Face { corners: [a, b, c], .. }| {
            let (mut sorted, is_even) = ([a, b, c], (a < b) ^ (b < c) ^ (c < a));
            sorted.sort_unstable();
            a != b && b != c && c != a && seen.insert((sorted, is_even || either_way))
        });
    }

    pub(crate) fn triangle(&self, face: &Face) -> [Vec3; 3] {
        face.corners.map(|corner| self.vertices[corner as usize])
    }

    /// Its normal times its area.
    pub(crate) fn facing(&self, face: &Face) -> Vec3 {
        let [a, b, c] = self.triangle(face);
        (b - a).cross(c - a) / 2.0
    }

    pub(crate) fn area_m2(&self) -> f32 {
        self.faces.iter().map(|face| f64::from(self.facing(face).length())).sum::<f64>() as f32
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::of(self.vertices.iter().copied())
    }

    /// In order, for [`by_edge`].
    pub(crate) fn half_edges(&self) -> Vec<HalfEdge> {
        let uses = self.faces.iter().enumerate().flat_map(|(face, own)| {
            own.edges().map(|[from, to]| HalfEdge { ends: [from.min(to), from.max(to)], face, forward: from < to })
        });
        let mut uses: Vec<_> = uses.collect();
        uses.sort_unstable();
        uses
    }

    /// The edges that no face runs back along, each in the direction of the face that has it.
    pub(crate) fn boundary(&self) -> Vec<[u32; 2]> {
        let open = |uses: &[HalfEdge]| {
            let (excess, [low, high]) =
                (uses.iter().map(|half| if half.forward { 1 } else { -1 }).sum::<i32>(), uses[0].ends);
            std::iter::repeat_n(if excess > 0 { [low, high] } else { [high, low] }, excess.unsigned_abs() as usize)
        };
        by_edge(&self.half_edges()).flat_map(open).collect()
    }

    /// A surface of `faces`, with only the vertices that they use.
    pub(crate) fn with_faces(&self, faces: impl Iterator<Item = Face>) -> Self {
        let (mut vertices, mut renamed) = (Vec::new(), HashMap::new());
        let mut rename = |corner: u32| {
            *renamed.entry(corner).or_insert_with(|| {
                vertices.push(self.vertices[corner as usize]);
                vertices.len() as u32 - 1
            })
        };
        let faces = faces.map(|face| Face { corners: face.corners.map(&mut rename), ..face }).collect();
        Self { vertices, faces }
    }

    /// By face, the faces across those of its edges that only two share, and whether each is turned against it.
    pub(crate) fn neighbours(&self) -> Vec<[Option<(usize, bool)>; 3]> {
        let mut neighbours = vec![[None; 3]; self.faces.len()];
        for uses in by_edge(&self.half_edges()) {
            let [a, b] = *uses else { continue };
            for (own, other) in [(a, b), (b, a)] {
                let free = neighbours[own.face].iter_mut().find(|slot| slot.is_none());
                free.into_iter().for_each(|slot| *slot = Some((other.face, a.forward == b.forward)));
            }
        }
        neighbours
    }

    /// Turns faces over until neighbours agree, and most of each patch faces as it did. Returns the patches.
    fn orient(&mut self) -> Sets {
        let (neighbours, mut flipped, mut patches) =
            (self.neighbours(), vec![None; self.faces.len()], Sets::new(self.faces.len()));
        for seed in 0..self.faces.len() {
            let (mut stack, mut patch, mut kept_m2) = (vec![(seed, false)], Vec::new(), 0.0);
            while let Some((face, flip)) = stack.pop() {
                if flipped[face].is_none() {
                    flipped[face] = Some(flip);
                    patch.push((face, flip));
                    patches.join(seed, face);
                    kept_m2 += self.facing(&self.faces[face]).length() * if flip { -1.0 } else { 1.0 };
                    stack.extend(neighbours[face].iter().flatten().map(|&(other, against)| (other, flip ^ against)));
                }
            }
            patch
                .into_iter()
                .filter(|&(_, flip)| flip == (kept_m2 >= 0.0))
                .for_each(|(face, _)| self.faces[face].flip());
        }
        patches
    }

    /// The surfaces that hang together. One that is closed stays apart from whatever touches it.
    pub(crate) fn parts(mut self) -> Vec<Self> {
        let (mut parts, uses) = (self.orient(), self.half_edges());
        let crowded: Vec<&[HalfEdge]> = by_edge(&uses).filter(|uses| uses.len() > 2).collect();
        // Where more than two faces meet, open patches join: first those of one material, which may be enough to close
        // them.
        for any_material in [false, true].into_iter().filter(|_| !crowded.is_empty()) {
            let mut is_open = vec![false; self.faces.len()];
            for uses in by_edge(&uses) {
                let mut sides: Vec<_> = uses.iter().map(|half| (parts.of(half.face), half.forward)).collect();
                sides.sort_unstable();
                for own in sides.chunk_by(|a, b| a.0 == b.0) {
                    is_open[own[0].0] |= 2 * own.iter().filter(|side| side.1).count() != own.len();
                }
            }
            let is_open: Vec<bool> = (0..self.faces.len()).map(|face| is_open[parts.of(face)]).collect();
            for uses in &crowded {
                let open = uses.iter().filter(|half| is_open[half.face]);
                let mut open: Vec<_> =
                    open.map(|half| (self.faces[half.face].material.filter(|_| !any_material), half.face)).collect();
                open.sort_unstable();
                open.windows(2).filter(|pair| pair[0].0 == pair[1].0).for_each(|pair| parts.join(pair[0].1, pair[1].1));
            }
        }
        parts.groups().iter().map(|faces| self.with_faces(faces.iter().map(|&face| self.faces[face]))).collect()
    }

    /// Decimates the surface as far as stays within `error_m`. Edges where materials meet are kept.
    #[cfg(feature = "gltf")]
    pub(crate) fn simplified(&self, error_m: f32) -> Self {
        // The simplifier keeps the seams between vertices that are in one place.
        let (mut copies, mut known) = (Vec::new(), HashMap::new());
        let corners = self.faces.iter().flat_map(|face| face.corners.map(|corner| (corner, face.material)));
        let index = |corner: (u32, Option<u32>)| {
            *known.entry(corner).or_insert_with(|| {
                copies.push(corner);
                copies.len() as u32 - 1
            })
        };
        let indices: Vec<u32> = corners.map(index).collect();
        let positions: Vec<[f32; 3]> = copies.iter().map(|copy| self.vertices[copy.0 as usize].into()).collect();
        let kept =
            meshopt::simplify_decoder(&indices, &positions, 0, error_m, meshopt::SimplifyOptions::ErrorAbsolute, None);
        let face = |corners: &[u32; 3]| Face {
            corners: corners.map(|at| copies[at as usize].0),
            material: copies[corners[0] as usize].1,
        };
        self.with_faces(kept.as_chunks().0.iter().map(face))
    }

    /// A build that reads no models has no simplifier.
    #[cfg(not(feature = "gltf"))]
    pub(crate) fn simplified(&self, _: f32) -> Self {
        self.clone()
    }
}
