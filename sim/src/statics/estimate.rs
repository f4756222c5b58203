//! Guesses the size of a load graph from its members' boxes alone, to refuse one that is far too large at once.
//!
//! It dissects the building as `dissect` would its nodes, but only near the top, where nearly all the memory goes.

use glam::Vec3;

/// A building of fewer members is quick to measure exactly.
pub(super) const FEW_MEMBERS: usize = 5_000;
/// The fronts of so many levels are added up. Each level takes about as much as the one above.
const LEVELS: u32 = 7;
/// Cuts are tried at these shares of the way through the members, so that one falls between buildings if it can.
const CUTS: [f32; 9] = [0.5, 0.48, 0.52, 0.46, 0.54, 0.43, 0.57, 0.39, 0.61];
const SAMPLES: usize = 500;
/// What the fronts of a frame take, over the square of the members that a cut passes through, if each has one node of
/// six freedoms. Frames of many proportions take at least a fifth more, so a building which fits is not refused.
const BYTES_PER_SQUARE: f64 = 288.0;

/// A member's least and greatest corner.
type Corners = [Vec3; 2];

/// About the fewest bytes that the factorisation of members in these boxes takes.
pub(super) fn least_bytes(boxes: Vec<Corners>) -> f64 {
    BYTES_PER_SQUARE * squares(boxes, Vec::new(), LEVELS)
}

/// The sum of the squares of the fronts among `boxes`, which have the members `around` them eliminated later.
fn squares(boxes: Vec<Corners>, around: Vec<Corners>, levels: u32) -> f64 {
    if levels == 0 || boxes.len() < 100 {
        return 0.0;
    }
    // Every so many would fall in step with a frame's storeys.
    let mut random = fastrand::Rng::with_seed(0);
    let sample: Vec<Corners> = (0..SAMPLES.min(boxes.len())).map(|_| boxes[random.usize(..boxes.len())]).collect();
    // Which side of a cut a member is on, or none if it is cut.
    let side = |&[low, high]: &Corners, (axis, at): (usize, f32)| {
        (low[axis] >= at || high[axis] <= at).then_some(low[axis] >= at)
    };
    let cuts = (0..3).flat_map(|axis| {
        let mut middles: Vec<f32> = sample.iter().map(|[low, high]| (low[axis] + high[axis]) / 2.0).collect();
        middles.sort_by(f32::total_cmp);
        CUTS.map(|share| (axis, middles[(middles.len() as f32 * share) as usize]))
    });
    let Some(cut) = cuts.min_by_key(|&cut| boxes.iter().filter(|member| side(member, cut).is_none()).count()) else {
        return 0.0;
    };
    let separator: Vec<Corners> = boxes.iter().filter(|member| side(member, cut).is_none()).copied().collect();
    let branch = |after: bool| {
        let inner = boxes.iter().filter(|member| side(member, cut) == Some(after)).copied().collect();
        let outer =
            around.iter().filter(|member| side(member, cut) != Some(!after)).chain(&separator).copied().collect();
        squares(inner, outer, levels - 1)
    };
    ((separator.len() + around.len()) as f64).powi(2) + branch(false) + branch(true)
}

#[cfg(test)]
mod tests {
    use glam::{UVec2, Vec2};

    use super::super::model::Model;
    use super::*;
    use crate::structure::{Building, Frame, Member};

    #[test]
    fn the_estimate_is_a_little_under_what_frames_take() {
        for (bays, storeys, panels) in [([12, 12], 12, 1), ([5, 5], 80, 1), ([60, 3], 10, 1), ([8, 8], 8, 3)] {
            let (bays, bay_m, panels) = (bays.into(), Vec2::splat(6.0), UVec2::splat(panels));
            let parts = Frame { bays, bay_m, storeys, storey_m: 3.5, panels, walls: None }.parts();
            let boxes =
                parts.iter().map(|part| [-1.0, 1.0].map(|side| part.shape.pose.position + side * part.shape.half));
            let members = parts.iter().map(|part| Member::new(part.shape, part.material)).collect();
            let bytes = Model::new(&Building::new(Vec3::ZERO, members, true, 0.01)).dissect().1;
            let share = least_bytes(boxes.collect()) / bytes;
            assert!((0.25..0.9).contains(&share), "{bays} bays and {storeys} storeys: {share}");
        }
    }
}
