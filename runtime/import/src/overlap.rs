//! Leaves each place to one chunk, so that parts which reach into each other neither weigh twice nor spring apart.

use rubble_sim::geometry::{BoxCast, Plane, Polytope, Tree};

use crate::chunk::Chunk;

/// Chunks that reach into each other by less than this only touch.
const TOUCH_M: f32 = 0.001;
/// A chunk is not cut up for an overlap that is shallower than this, or that takes less than this share of it. It keeps
/// its shape, and gives up that mass.
const SHALLOW_M: f32 = 0.025;
const SMALL_SHARE: f32 = 0.02;
/// A chunk is trimmed by one plane if that takes no more than this many times the overlap.
const MOST_TRIMMED: f32 = 1.25;
/// An offcut that is thinner than this, and than half of what it was cut from, is dropped.
const OFFCUT_M: f32 = 0.02;
/// After so many cuts a chunk's remains only give up mass.
const MOST_CUTS: u32 = 64;
/// With more neighbours than this, a trim is judged by one at a time. No building has as many on average.
const MOST_NEIGHBOURS: usize = 200;

/// The chunks that have their places.
#[derive(Default)]
pub(crate) struct Space {
    /// Each with the index of its owner.
    pub(crate) chunks: Vec<(usize, Chunk)>,
    tree: Tree,
    /// How many chunks have been offered, and how many pairs of them had boxes that met.
    offered: usize,
    pairs: usize,
}

/// How far `own` reaches behind the face of `other` that it reaches least behind.
fn reach_m(own: &Chunk, other: &Chunk) -> f32 {
    other.planes.iter().map(|plane| plane.offset - own.polytope.span(plane.normal).0).fold(f32::MAX, f32::min)
}

fn shared(own: &Chunk, other: &Chunk) -> Option<Polytope> {
    (reach_m(own, other) > TOUCH_M && reach_m(other, own) > TOUCH_M).then_some(())?;
    other.planes.iter().try_fold(own.polytope.clone(), |rest, &plane| rest.clip(plane))
}

impl Space {
    /// The chunks whose boxes meet a box, in the order in which they came.
    pub(crate) fn near(&self, beam: &BoxCast) -> Vec<usize> {
        let mut near = Vec::new();
        self.tree.search(beam, &mut |index| near.push(index as usize));
        near.sort_unstable();
        near
    }

    /// Whether so many chunks' boxes meet, as in a pile of copies, that going on would take too long.
    pub(crate) fn is_tangled(&self) -> bool {
        self.pairs > MOST_NEIGHBOURS * (self.offered + 5_000)
    }

    /// Adds what the earlier chunks leave of one. Returns the volume of its material that they had taken.
    pub(crate) fn add(&mut self, owner: usize, whole: Chunk) -> f32 {
        let near = self.near(&BoxCast::around(whole.bounds.center(), whole.bounds.size() / 2.0 - TOUCH_M));
        (self.offered, self.pairs) = (self.offered + 1, self.pairs + near.len());
        let (offcut_m, mut cuts, mut taken_m3) = (OFFCUT_M.min(whole.thinnest().1 / 2.0), 0, 0.0);
        // Each with how many of those it has been tried against.
        let mut stack = vec![(whole, 0)];
        while let Some((mut own, tried)) = stack.pop() {
            let Some(other) = near.get(tried).map(|&index| &self.chunks[index].1) else {
                self.tree.insert(own.bounds.center(), own.bounds.size() / 2.0, self.chunks.len() as u64);
                self.chunks.push((owner, own));
                continue;
            };
            let Some(shared) = shared(&own, other).map(|shared| own.reshaped(shared)) else {
                stack.push((own, tried + 1));
                continue;
            };
            let beyond = |plane: &Plane| Some((*plane, own.polytope.clip(plane.flipped())?.mass_properties().volume));
            let Some((plane, beyond_m3)) = other.planes.iter().filter_map(beyond).max_by(|a, b| a.1.total_cmp(&b.1))
            else {
                taken_m3 += own.solid_m3();
                continue;
            };
            // A floor that reaches into a wall is trimmed along all of it, though the wall be many chunks.
            let in_all_m3 = |behind: Chunk| {
                near[tried..]
                    .iter()
                    .filter_map(|&index| self::shared(&behind, &self.chunks[index].1))
                    .map(|part| part.mass_properties().volume)
                    .sum()
            };
            let (behind_m3, mut covered_m3) = (own.volume_m3 - beyond_m3, shared.volume_m3);
            if behind_m3 > MOST_TRIMMED * covered_m3 && near.len() <= MOST_NEIGHBOURS {
                covered_m3 = own.clip(plane).map_or(0.0, in_all_m3);
            }
            let is_trim = behind_m3 <= MOST_TRIMMED * covered_m3;
            let is_slight = shared.volume_m3 < SMALL_SHARE * own.volume_m3
                || (shared.thinnest().1 <= SHALLOW_M && shared.volume_m3 < own.volume_m3 / 2.0);
            if (is_slight && !is_trim) || cuts >= MOST_CUTS {
                let lost = (shared.volume_m3 * other.fill / own.volume_m3).min(0.9);
                taken_m3 += own.solid_m3() * lost;
                own.fill *= 1.0 - lost;
                stack.push((own, tried + 1));
                continue;
            }
            cuts += 1;
            taken_m3 += if is_trim { covered_m3.min(behind_m3) * own.fill } else { 0.0 };
            let sides = [(plane, tried), (plane.flipped(), tried + 1)].into_iter().skip(is_trim.into());
            let sides = sides.filter_map(|(side, tried)| Some((own.clip(side)?, tried)));
            stack.extend(sides.filter(|(side, _)| side.thinnest().1 >= offcut_m));
        }
        taken_m3
    }
}
