//! Joins the chunks of one solid that a cut made for something else has parted.

use crate::chunk::Chunk;

/// Two chunks become one if its hull has no more than this many times their volume.
const MOST_GROWTH: f32 = 1.1;
/// Below this it fills nothing in.
const EXACT_GROWTH: f32 = 1.002;
const TOUCH_M: f32 = 0.005;

/// The hull of two chunks and how far it stands out from them, unless that is more than `most_m`.
fn union(own: &Chunk, other: &Chunk, most_m: f32) -> Option<(Chunk, f32)> {
    own.bounds.meets(&other.bounds, TOUCH_M).then_some(())?;
    let (corners, mut beyond_m) = ([own, other].map(|chunk| chunk.polytope.vertices()), 0.0_f32);
    for (from, to) in corners[0].iter().flat_map(|from| corners[1].iter().map(move |to| (from, to))) {
        for point in [0.2, 0.5, 0.8].map(|along| from.lerp(*to, along)) {
            beyond_m = Some(beyond_m.max(own.height_m(point).min(other.height_m(point))))
                .filter(|&beyond_m| beyond_m <= most_m.max(TOUCH_M))?;
        }
    }
    let hull = Chunk::hull(&corners.concat())?;
    let growth = hull.volume_m3 / (own.volume_m3 + other.volume_m3);
    let fill = ((own.solid_m3() + other.solid_m3()) / hull.volume_m3).min(1.0);
    (growth <= MOST_GROWTH)
        .then_some((Chunk { fill, material: own.material, ..hull }, if growth < EXACT_GROWTH { 0.0 } else { beyond_m }))
}

/// Each of `chunks` comes with how far it stands out from the solid. Returns fewer, and the furthest that any does now.
pub(crate) fn merged(
    mut chunks: Vec<(Chunk, f32)>,
    tolerance_m: f32,
    kind: &dyn Fn(u32) -> usize,
) -> (Vec<Chunk>, f32) {
    chunks.sort_by(|a, b| a.0.volume_m3.total_cmp(&b.0.volume_m3));
    let (mut merged, mut furthest_m) = (Vec::new(), 0.0_f32);
    while let Some((mut own, mut error_m)) = chunks.pop() {
        let mut next = chunks.len();
        while next > 0 {
            next -= 1;
            let (other, worse_m) = (&chunks[next].0, error_m.max(chunks[next].1));
            let is_alike = own.material.map(kind) == other.material.map(kind);
            if let Some((both, beyond_m)) =
                is_alike.then(|| union(&own, other, (tolerance_m - worse_m) / 2.0)).flatten()
            {
                chunks.remove(next);
                (own, error_m, next) = (both, worse_m + beyond_m, chunks.len());
            }
        }
        furthest_m = furthest_m.max(error_m);
        merged.push(own);
    }
    (merged, furthest_m)
}
