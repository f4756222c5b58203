//! Turns members, cells, fragments and fixtures into the parts of PhysX bodies.

use rubble_physx::{Geometry, Part};
use rubble_rigid::Pose;
use rubble_sim::geometry::CollisionShape;
use rubble_sim::pieces::{Collider, Solid};
use rubble_sim::structure::{Building, Member};
use rubble_sim::{CellId, MemberId, PieceId, ShapeKey};

pub(crate) fn geometry(shape: &CollisionShape) -> Geometry<'_> {
    match *shape {
        CollisionShape::Box(half) => Geometry::Box(half),
        CollisionShape::Capsule(radius_m, half_m) => Geometry::Capsule { radius_m, half_m },
        CollisionShape::Convex(ref convex) => Geometry::Hull(&convex.hull.0),
        CollisionShape::Terrain(ref terrain) => Geometry::Surface(&terrain.surface),
    }
}

pub(super) fn member_geometry(member: &Member) -> Geometry<'_> {
    member.convex.as_ref().map_or(Geometry::Box(member.shape.half), |convex| Geometry::Hull(&convex.hull.0))
}

/// In its building's frame.
pub(crate) fn member(building: &Building, id: MemberId) -> Part<'_> {
    let (member, tag) = (&building.members[id.index as usize], ShapeKey::Member(id).tag());
    Part { geometry: member_geometry(member), pose: member.shape.pose, friction: member.material.friction, tag }
}

/// The box that stands in for the members of a closed cell, in its building's frame.
pub(crate) fn sensor(building: &Building, id: CellId) -> Part<'static> {
    let bounds = building.cells.all[id.index as usize].bounds;
    Part { geometry: Geometry::Sensor(bounds.half), pose: bounds.pose, friction: 0.0, tag: id.tag() }
}

/// The parts of a section of the ascending `members`, and the closed cells that it cannot take along as they are.
pub(crate) fn section<'a>(building: &'a Building, index: u32, members: &[u32]) -> (Vec<Part<'a>>, Vec<u32>) {
    let [closed, opened] = building.cells_of_section(members);
    let sensors = closed.into_iter().map(|cell| sensor(building, CellId { building: index, index: cell }));
    let is_shown = |&&at: &&u32| building.cells.hiding(at).is_none_or(|cell| opened.binary_search(&cell).is_ok());
    let shown = members.iter().filter(is_shown).map(|&at| member(building, MemberId { building: index, index: at }));
    (sensors.chain(shown).collect(), opened)
}

/// A sliver that cannot be cooked collides as a box.
pub(super) fn solid_geometry(solid: &Solid) -> Geometry<'_> {
    match (solid.hull(), solid.collider) {
        (Some(hull), _) => Geometry::Hull(&hull.0),
        (_, Collider::Capsule(radius_m, half_m)) => Geometry::Capsule { radius_m, half_m },
        _ => Geometry::Box(solid.polytope.size() / 2.0),
    }
}

/// The one part of the solid piece `id`.
pub(crate) fn fragment(solid: &Solid, id: PieceId) -> Part<'_> {
    let (friction, tag) = (solid.material.friction, ShapeKey::Piece(id).tag());
    Part { geometry: solid_geometry(solid), pose: Pose::default(), friction, tag }
}
