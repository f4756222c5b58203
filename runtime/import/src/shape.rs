//! Makes the chunks of one mesh: decides which of its parts are solids and which are sheets, and has each cut up.

use glam::Vec3;

use crate::chunk::Chunk;
use crate::model::median;
use crate::solid::Solid;
use crate::split::Splitter;
use crate::surface::{Face, Surface};
use crate::{hollow, sheet};

/// A chunk may stand out from its part by this share of the part's breadth, within these bounds.
const TOLERANCE_SHARE: f32 = 0.01;
const TOLERANCE_M: [f32; 2] = [0.04, 0.15];
/// A part with more triangles is simplified first, by this share of its tolerance or of its thickness.
const FEW_TRIANGLES: usize = 400;
const SIMPLIFIED_SHARE: f32 = 0.1;
/// It is simplified further until it has no more than this.
const MOST_TRIANGLES: usize = 6000;
/// A closed part that is thinner than this is a sheet that was drawn from both sides.
const FLAT_M: f32 = 3e-4;
/// An open part is a solid if this share of its faces have its inside behind them, unless it is a skin.
const LEAST_BACKED: f32 = 0.9;
/// It is a skin if it has room inside, which gives it at least this [`Solid::thickness_m`], and has at least these
/// openings.
const SKIN_M: f32 = 0.75;
const OPENINGS_M2: f32 = 0.25;
/// What was cut up anyway is cut into lengths of about a storey, or into so many if it is large. Members break whole.
const MEMBER_M: f32 = 4.5;
const MOST_LENGTHS: f32 = 12.0;
/// Anything solid that is thicker than so many sheets of its material, within these bounds, looks meant to be hollow.
const BLOCK_SHEETS: f32 = 10.0;
const BLOCK_M: [f32; 2] = [0.7, 2.0];
/// A part with less area is what a modifier has left of an edge.
const LEAST_M2: f32 = 1e-4;

/// How to take a mesh.
pub(crate) struct Shaper<'a> {
    /// In the mesh's frame.
    pub(crate) up: Vec3,
    /// A miniature's tolerances are no larger than this.
    pub(crate) coarsest_m: f32,
    pub(crate) hollow_m: Option<f32>,
    /// The thickness of a sheet of a material.
    pub(crate) sheet_m: &'a dyn Fn(Option<u32>) -> f32,
    /// Materials with the same number are alike.
    pub(crate) kind: &'a dyn Fn(u32) -> usize,
}

/// What was made of a mesh.
#[derive(Default)]
pub(crate) struct Shape {
    /// The chunks of each part.
    pub(crate) parts: Vec<Vec<Chunk>>,
    /// The furthest that a chunk stands out from the mesh.
    pub(crate) error_m: f32,
    /// What the chunks should add up to.
    pub(crate) volume_m3: f32,
    /// How many parts were capped, given thickness and hollowed.
    pub(crate) capped: u32,
    pub(crate) thickened: u32,
    pub(crate) hollowed: u32,
    /// The thickness of the thickest chunk, if that looks as if it should be hollow.
    pub(crate) block_m: Option<f32>,
}

/// The parts of a surface. A triangle and its own back close each other, so all that was drawn from both sides is one
/// part.
fn parts(surface: Surface) -> Vec<Solid> {
    let all = surface.parts().into_iter().map(Solid::new).filter(|part| part.area_m2 >= LEAST_M2);
    let (flat, mut parts): (Vec<_>, Vec<_>) =
        all.partition(|part| part.caps.is_empty() && part.thickness_m().abs() <= FLAT_M);
    let triangles = flat
        .iter()
        .flat_map(|Solid { surface, .. }| surface.faces.iter().map(|face| (surface.triangle(face), face.material)));
    parts.extend((!flat.is_empty()).then(|| Solid::new(Surface::weld(triangles))));
    parts
}

/// Closed parts that are inside out become the cavities of those that hold them, or else are turned.
fn with_cavities(parts: Vec<Solid>) -> Vec<Solid> {
    let (inverted, mut parts): (Vec<_>, Vec<_>) =
        parts.into_iter().partition(|part| part.caps.is_empty() && part.thickness_m() < -FLAT_M);
    let mut cavities: Vec<Vec<Surface>> = vec![Vec::new(); parts.len()];
    let bounds: Vec<_> = parts.iter().map(|part| part.surface.bounds()).collect();
    for Solid { mut surface, volume_m3, .. } in inverted {
        let (own, corner) = (surface.bounds(), surface.vertices[0]);
        let holds = |&at: &usize| {
            bounds[at].0.cmplt(own.0).all()
                && bounds[at].1.cmpgt(own.1).all()
                && parts[at].volume_m3 > -volume_m3
                && parts[at].contains(corner)
        };
        match (0..bounds.len()).find(holds) {
            Some(outer) => cavities[outer].push(surface),
            None => {
                surface.faces.iter_mut().for_each(Face::flip);
                parts.push(Solid::new(surface));
            }
        }
    }
    for (part, cavities) in parts.iter_mut().zip(cavities).filter(|(_, cavities)| !cavities.is_empty()) {
        let mut surface = std::mem::take(&mut part.surface);
        for cavity in cavities {
            let first = surface.vertices.len() as u32;
            surface
                .faces
                .extend(cavity.faces.iter().map(|&face| Face { corners: face.corners.map(|at| at + first), ..face }));
            surface.vertices.extend(cavity.vertices);
        }
        *part = Solid::new(surface);
    }
    parts
}

fn is_solid(part: &Solid, up: Vec3) -> bool {
    let is_skin = || part.thickness_m() >= SKIN_M && part.openings_m2(up) >= OPENINGS_M2;
    part.thickness_m() > FLAT_M && (part.caps.is_empty() || (part.backed_share() >= LEAST_BACKED && !is_skin()))
}

/// The parts of a mesh that have an inside, with all their triangles.
pub(crate) fn solids(triangles: impl Iterator<Item = ([Vec3; 3], Option<u32>)>, up: Vec3) -> Vec<Solid> {
    with_cavities(parts(Surface::weld(triangles))).into_iter().filter(|part| is_solid(part, up)).collect()
}

impl Shaper<'_> {
    pub(crate) fn shape(&self, triangles: impl Iterator<Item = ([Vec3; 3], Option<u32>)>) -> Shape {
        let mut shape = Shape::default();
        for part in with_cavities(parts(Surface::weld(triangles))) {
            let size = part.surface.bounds().size();
            let tolerance_m =
                (TOLERANCE_SHARE * median(size)).clamp(TOLERANCE_M[0], TOLERANCE_M[1]).min(self.coarsest_m);
            let longest_m = MEMBER_M.max(size.max_element() / MOST_LENGTHS);
            let is_flat = part.caps.is_empty() && part.thickness_m() <= FLAT_M;
            let part = if is_flat { part } else { simplified(part, tolerance_m) };
            if is_solid(&part, self.up) {
                shape.capped += u32::from(!part.caps.is_empty());
                self.add_solid(&part, tolerance_m, longest_m, &mut shape);
                continue;
            }
            shape.thickened += 1;
            for slab in sheet::thicken(part.surface, tolerance_m, self.sheet_m, self.kind) {
                let (chunks, error_m) = Splitter { solid: &slab, tolerance_m, kind: self.kind }.split();
                shape.add(chunks, error_m, Some(longest_m));
            }
        }
        shape
    }

    fn add_solid(&self, solid: &Solid, tolerance_m: f32, longest_m: f32, shape: &mut Shape) {
        let (chunks, error_m) = Splitter { solid, tolerance_m, kind: self.kind }.split();
        let (mut kept, mut hollowed, was_convex) = (Vec::new(), false, chunks.len() == 1);
        let is_thick =
            |chunk: &Chunk, least_m: f32| chunk.bounds.size().min_element() > least_m && chunk.thinnest().1 > least_m;
        // A thick part may have been cut into slices that are each thin.
        let wall_m = self.hollow_m.filter(|&wall_m| solid.thickness_m() > wall_m);
        for chunk in chunks {
            if let Some(walls) = wall_m.and_then(|wall_m| hollow::walls(&chunk, solid, wall_m)) {
                hollowed = true;
                kept.extend(walls);
                continue;
            }
            let block_m = (BLOCK_SHEETS * (self.sheet_m)(chunk.material)).clamp(BLOCK_M[0], BLOCK_M[1]);
            if chunk.fill > 0.5 && is_thick(&chunk, shape.block_m.unwrap_or(0.0).max(block_m)) {
                shape.block_m = Some(chunk.thinnest().1);
            }
            kept.push(chunk);
        }
        shape.hollowed += u32::from(hollowed);
        shape.add(kept, error_m, Some(longest_m).filter(|_| hollowed || !was_convex));
    }
}

impl Shape {
    fn add(&mut self, chunks: Vec<Chunk>, error_m: f32, longest_m: Option<f32>) {
        self.error_m = self.error_m.max(error_m);
        self.volume_m3 += chunks.iter().map(Chunk::solid_m3).sum::<f32>();
        self.parts.push(chunks.into_iter().flat_map(|chunk| chunk.diced(longest_m.unwrap_or(f32::MAX))).collect());
    }
}

/// Decimates a part to the triangles that its shape needs, and keeps its volume.
fn simplified(part: Solid, tolerance_m: f32) -> Solid {
    if part.surface.faces.len() <= FEW_TRIANGLES {
        return part;
    }
    let thickness_m = Some(part.thickness_m().abs()).filter(|&own_m| own_m > FLAT_M).unwrap_or(tolerance_m);
    let mut error_m = SIMPLIFIED_SHARE * tolerance_m.min(thickness_m);
    let mut surface = part.surface.simplified(error_m);
    while surface.faces.len() > MOST_TRIANGLES && error_m < 4.0 * tolerance_m {
        error_m *= 3.0;
        surface = surface.simplified(error_m);
    }
    if surface.faces.is_empty() {
        return part;
    }
    let mut simple = Solid::new(surface);
    simple.volume_m3 = part.volume_m3;
    simple
}
