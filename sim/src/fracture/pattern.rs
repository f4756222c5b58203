//! Breaks a convex solid into irregular convex fragments that fill it.

use glam::Vec3;

use super::constants::{
    CHIP_DEPTH, CHIP_EXPONENT, COURSE_M, CRACK_STRAY, GRAIN_SLOPE, JOINT_STRAY, MAX_CHIPPED_SHARE,
    MAX_CHIPPED_VERTICES, MAX_FRAY_SLOPE, MAX_FRAYED_SHARE, MIN_CHIP_DUSTS,
};
use super::shards::shatter;
use crate::Fabric;
use crate::geometry::{Plane, Polytope, scatter};

/// How to break something.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pattern {
    /// Where it gave way, in its own frame. Fragments are smaller there.
    pub focus: Vec3,
    /// The shapes that it breaks into.
    pub fabric: Fabric,
    /// The direction in its own frame that is across its courses, if it is masonry.
    pub up: Vec3,
    /// How many fragments to make, dust included.
    pub fragments: u32,
    /// How many chips to knock off their corners and keep. With none, each loses one corner as dust.
    pub chips: Option<u32>,
    /// Everything within this distance of the focus, along the solid's longest axis, becomes dust.
    pub pulverised_m: f32,
    /// The least volume of a fragment.
    pub dust_m3: f32,
}

/// The number of fragments of about `fragment_m` in a solid of the extents `size`.
pub(super) fn natural_count(size: Vec3, fragment_m: f32) -> u32 {
    (size / fragment_m).max(Vec3::ONE).element_product().round() as u32
}

/// Breaks `whole`, which is centred on its origin. What the fragments leave of its volume is dust.
pub(super) fn fracture(whole: &Polytope, pattern: &Pattern, random: &mut fastrand::Rng) -> Vec<Polytope> {
    if pattern.fragments < 2 && pattern.pulverised_m == 0.0 {
        return vec![fray(whole.clone(), random)];
    }
    let size = whole.size();
    let count = pattern.fragments + pattern.chips.unwrap_or(0);
    if pattern.fabric == Fabric::Shards && count >= 3 && is_plate(size) {
        let mut shards = shatter(whole, pattern.focus, count, random);
        // Glass is so thin that a shard counts by its length.
        shards.retain(|shard| shard.size().max_element() >= pattern.dust_m3.cbrt());
        return shards;
    }
    let grain = Vec3::AXES[size.max_position()];
    let mut parts = if pattern.pulverised_m > 0.0 { sever(whole, pattern, random) } else { vec![whole.clone()] };
    // A crack can miss, so the tries are counted rather than the parts.
    for _ in parts.len()..pattern.fragments as usize {
        let urge = |part: &Polytope| {
            let distance = part.vertices().iter().map(|at| at.distance(pattern.focus)).fold(f32::MAX, f32::min);
            part.size().max_element() / (1.0 + distance / size.max_element())
        };
        let Some(next) = (0..parts.len()).max_by(|&a, &b| urge(&parts[a]).total_cmp(&urge(&parts[b]))) else { break };
        let plane = match pattern.fabric {
            Fabric::Courses => joint(&parts[next], pattern.up, random),
            Fabric::Splinters => split(&parts[next], grain, random),
            Fabric::Lumps | Fabric::Shards => crack(&parts[next], random),
        };
        if let [Some(a), Some(b)] = [plane, plane.flipped()].map(|side| parts[next].clip(side)) {
            parts[next] = a;
            parts.push(b);
        }
    }
    match pattern.chips {
        Some(chips) => spall(&mut parts, chips, pattern.dust_m3.cbrt(), random),
        None => parts = parts.into_iter().map(|part| chip(part, random)).collect(),
    }
    parts.retain(|part| part.volume() >= pattern.dust_m3);
    parts
}

/// Knocks corners off the parts in turn, and adds them to the parts. Their sizes follow a power law from `dust_m` up.
fn spall(parts: &mut Vec<Polytope>, chips: u32, dust_m: f32, random: &mut fastrand::Rng) {
    for index in (0..parts.len()).cycle().take(chips as usize) {
        let (part, size) = (&parts[index], parts[index].size());
        let middle = part.vertices().iter().sum::<Vec3>() / part.vertices().len() as f32;
        let corner = part.vertices()[random.usize(..part.vertices().len())];
        let normal = (((corner - middle) / size).normalize_or(Vec3::X) + scatter(random) * 0.3).normalize();
        let (low, high) = part.span(normal);
        let depth_m = MIN_CHIP_DUSTS * dust_m * (1.0 - random.f32()).powf(-CHIP_EXPONENT.recip());
        let plane = Plane { normal, offset: high - depth_m.min((high - low) / 3.0) };
        if let [Some(rest), Some(chip)] = [plane, plane.flipped()].map(|side| part.clip(side)) {
            parts[index] = rest;
            parts.push(chip);
        }
    }
}

/// The ends that are left when a slanted length is taken out round the focus.
fn sever(whole: &Polytope, pattern: &Pattern, random: &mut fastrand::Rng) -> Vec<Polytope> {
    let axis = Vec3::AXES[whole.size().max_position()];
    // With room for one fragment, the length is taken off the nearer end.
    let (at, end_m) = (pattern.focus.dot(axis), whole.size().max_element() / 2.0);
    let focus = if pattern.fragments < 2 { axis * (end_m - pattern.pulverised_m).copysign(at) } else { pattern.focus };
    let end = |side: Vec3| {
        let normal = (side + scatter(random).reject_from_normalized(axis) * CRACK_STRAY).normalize();
        whole.clip(Plane::through(focus + side * pattern.pulverised_m, -normal))
    };
    [axis, -axis].into_iter().filter(|side| pattern.fragments > 1 || side.dot(focus) <= 0.0).filter_map(end).collect()
}

/// Breaks both ends off at a slant. That is all that happens to a member when there is no room for more pieces.
fn fray(whole: Polytope, random: &mut fastrand::Rng) -> Polytope {
    let size = whole.size();
    let axis = Vec3::AXES[size.max_position()];
    [axis, -axis].into_iter().fold(whole, |part, end| {
        // Each way across, the cut runs back by at most a share of the length.
        let run = (size.max_element() * MAX_FRAYED_SHARE / size).min(Vec3::splat(MAX_FRAY_SLOPE));
        let slant = scatter(random).map(|lean| (0.4 + 0.6 * lean.abs()).copysign(lean)) * run;
        let normal = (end + slant.reject_from_normalized(axis)).normalize();
        let corners = part.vertices().iter().filter(|corner| corner.dot(end) > 0.0);
        let offset = corners.map(|corner| corner.dot(normal)).fold(f32::MAX, f32::min);
        part.clip(Plane { normal, offset: offset - 0.002 * size.max_element() }).unwrap_or(part)
    })
}

/// A plane roughly across the longest way through `part`, near its middle.
fn crack(part: &Polytope, random: &mut fastrand::Rng) -> Plane {
    let size = part.size();
    let axis = Vec3::AXES[size.max_position()];
    let normal = (axis + scatter(random).reject_from_normalized(axis) * CRACK_STRAY).normalize();
    Plane::through(part.volume_and_center().1 + axis * size.max_element() * (random.f32() - 0.5) * 0.3, normal)
}

/// A bed joint or a perpend near the middle of `part`. Masonry parts more readily along its courses.
fn joint(part: &Polytope, up: Vec3, random: &mut fastrand::Rng) -> Plane {
    let bed = Vec3::AXES[up.abs().max_position()];
    let (size, center) = (part.size() * (Vec3::ONE + bed), part.volume_and_center().1);
    let axis = Vec3::AXES[size.max_position()];
    let at_m = (center + part.size() * (random.f32() - 0.5) * 0.3).dot(axis);
    let is_coursed = part.size().dot(axis) > 3.0 * COURSE_M;
    let at_m = if is_coursed { (at_m / COURSE_M).round() * COURSE_M } else { at_m };
    let normal = (axis + scatter(random).reject_from_normalized(axis) * JOINT_STRAY).normalize();
    Plane::through(center.reject_from_normalized(axis) + axis * at_m, normal)
}

/// A plane through the middle of `part` at a slight angle to the `grain`, which leaves two long points.
fn split(part: &Polytope, grain: Vec3, random: &mut fastrand::Rng) -> Plane {
    let size = part.size();
    let across = Vec3::AXES[(size * (Vec3::ONE - grain)).max_position()];
    let slope = (GRAIN_SLOPE * (0.5 + 0.5 * random.f32())).copysign(random.f32() - 0.5);
    Plane::through(part.volume_and_center().1, (across + grain * slope).normalize())
}

/// Whether something of these extents is wide and thin.
pub(super) fn is_plate(size: Vec3) -> bool {
    size.element_sum() - size.max_element() - size.min_element() >= 4.0 * size.min_element()
}

/// Knocks off one corner, so that no fragment keeps the look of a box.
fn chip(part: Polytope, random: &mut fastrand::Rng) -> Polytope {
    if part.vertices().len() > MAX_CHIPPED_VERTICES {
        return part;
    }
    let size = part.size();
    let middle = size.element_sum() - size.max_element() - size.min_element();
    let corner = part.vertices()[random.usize(..part.vertices().len())];
    let outward = ((corner - part.volume_and_center().1) / size).normalize_or(Vec3::X);
    let normal = (outward + scatter(random) * 0.3).normalize();
    let depth = middle * CHIP_DEPTH * (0.4 + 0.6 * random.f32());
    // On a thin plate the plane can take a whole face off, which is no chip.
    let least_m3 = part.volume() * (1.0 - MAX_CHIPPED_SHARE);
    let mut cuts = [depth, depth / 2.0]
        .into_iter()
        .filter_map(|depth| part.clip(Plane { normal, offset: part.span(normal).1 - depth }));
    cuts.find(|chipped| chipped.volume() >= least_m3).unwrap_or(part)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATTERN: Pattern = Pattern {
        focus: Vec3::ZERO,
        fabric: Fabric::Lumps,
        up: Vec3::Y,
        fragments: 8,
        chips: None,
        pulverised_m: 0.0,
        dust_m3: 0.004,
    };

    #[test]
    fn fragments_fill_the_solid_without_overlap() {
        for (seed, half) in (0..40).zip([Vec3::new(3.0, 3.0, 0.1), Vec3::new(2.0, 0.2, 0.2), Vec3::ONE].repeat(14)) {
            let mut random = fastrand::Rng::with_seed(seed);
            let parts = fracture(&Polytope::cuboid(half), &PATTERN, &mut random);
            let filled = parts.iter().map(|part| part.volume()).sum::<f32>() / (8.0 * half.element_product());
            assert!(parts.len() >= 7 && (0.95..=1.0).contains(&filled), "{} parts fill {filled}", parts.len());
            assert!(parts.iter().flat_map(Polytope::vertices).all(|at| at.abs().cmple(half + 1e-4).all()));
            for _ in 0..200 {
                let point = scatter(&mut random) * half;
                let holds = |part: &&Polytope| part.planes().all(|plane| plane.height(point) < 0.0);
                assert!(parts.iter().filter(holds).count() <= 1);
            }
        }
    }

    #[test]
    fn each_material_breaks_in_its_own_way() {
        for seed in 0..10 {
            let random = &mut fastrand::Rng::with_seed(seed);
            let mut broken = |fabric: Fabric, half: Vec3, fragments: u32| {
                let pattern =
                    Pattern { fabric, fragments, chips: Some(0), focus: half * 0.3, dust_m3: 1e-6, ..PATTERN };
                let parts = fracture(&Polytope::cuboid(half), &pattern, random);
                let filled = parts.iter().map(Polytope::volume).sum::<f32>() / (8.0 * half.element_product());
                assert!(
                    (0.99..1.001).contains(&filled) && parts.len() + 1 >= fragments as usize,
                    "{fabric:?}: {filled}"
                );
                parts
            };
            let blocks = broken(Fabric::Courses, Vec3::new(2.0, 1.0, 0.15), 10);
            assert!(blocks.iter().flat_map(Polytope::planes).all(|face| face.normal.abs().max_element() > 0.99));
            let splinters = broken(Fabric::Splinters, Vec3::new(1.5, 0.1, 0.08), 6);
            assert!(splinters.iter().all(|part| part.size().x > 3.0 * part.size().y.max(part.size().z)));
            assert!(
                splinters.iter().flat_map(Polytope::planes).all(|face| !(0.35..0.999).contains(&face.normal.x.abs()))
            );
            let (half, tip) = (Vec3::new(0.7, 0.5, 0.005), Vec3::new(0.7, 0.5, 0.0) * 0.27);
            let shards = broken(Fabric::Shards, half, 24);
            let reaches_tip = |shard: &&Polytope| shard.vertices().iter().any(|at| at.with_z(0.0).distance(tip) < 0.01);
            assert_eq!(shards.iter().filter(reaches_tip).count(), 12);
        }
    }

    #[test]
    fn a_member_that_stays_in_one_piece_is_no_longer_a_box() {
        for (seed, half) in (0..30).zip([Vec3::new(3.0, 3.0, 0.1), Vec3::new(2.0, 0.2, 0.2), Vec3::ONE].repeat(10)) {
            let parts = fracture(
                &Polytope::cuboid(half),
                &Pattern { fragments: 1, ..PATTERN },
                &mut fastrand::Rng::with_seed(seed),
            );
            let filled = parts[0].volume() / (8.0 * half.element_product());
            assert!(parts.len() == 1 && parts[0].vertices().len() == 8 && (0.85..0.97).contains(&filled), "{filled}");
        }
    }

    #[test]
    fn a_pulverised_length_leaves_a_gap() {
        let column = Polytope::cuboid(Vec3::new(2.0, 0.2, 0.2));
        let pattern = Pattern { focus: Vec3::X * 0.5, fragments: 2, pulverised_m: 0.5, ..PATTERN };
        let parts = fracture(&column, &pattern, &mut fastrand::Rng::with_seed(3));
        assert_eq!(parts.len(), 2);
        assert!(parts.iter().flat_map(Polytope::vertices).all(|at| (at.x - 0.5).abs() > 0.25));
    }
}
