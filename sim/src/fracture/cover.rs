//! How much of a blast gets through the members and obstacles in its way.

use glam::Vec3;

use super::constants::{COVER_MARGIN_M, HALVING_COVER_KG_M2};
use crate::ShapeKey;
use crate::geometry::BoxCast;
use crate::query::{SceneQuery, fixed_near};

/// The share of a blast at `center` that reaches `point`, which is on `target`.
///
/// Nothing gets through an obstacle. Terrain, movers and rubble are no cover, and nor is what the blast goes off inside.
pub(super) fn exposure(center: Vec3, point: Vec3, target: ShapeKey, query: &SceneQuery<'_>) -> f32 {
    let (way, distance_m) = (point - center).normalize_and_length();
    let (length_m, mut cover_kg_m2) = (distance_m - COVER_MARGIN_M, 0.0);
    if length_m <= 0.0 {
        return 1.0;
    }
    fixed_near(&BoxCast::new(center, way, Vec3::ZERO, length_m), query.structure, &mut |key| {
        let kg_m3 = match key {
            ShapeKey::Member(id) if key != target => {
                let member = query.structure.member(id);
                (member.kg / member.shape.volume()) as f32
            }
            ShapeKey::Fixture(index)
                if query.structure.fixtures.get(index).is_some_and(|own| !own.moves && own.terrain().is_none()) =>
            {
                f32::INFINITY
            }
            _ => return,
        };
        let inside = query
            .chord(key, center, way, length_m)
            .filter(|&(entry, depth_m)| entry.distance_m > 0.0 && depth_m > COVER_MARGIN_M);
        cover_kg_m2 += inside.map_or(0.0, |(_, depth_m)| kg_m3 * depth_m);
    });
    1.0 / (1.0 + cover_kg_m2 / HALVING_COVER_KG_M2)
}
