//! Finds the shapes near a light piece, and their tops under some points of the ground plan.

use glam::Vec3;
use rubble_rigid::Pose;

use super::constants::{FALLING_BODY_M_S, FIRM_RADII, FLOOR_UPWARD, TERRAIN_RISE_M};
use crate::ShapeKey;
use crate::geometry::{BoxCast, CollisionShape, Convex, Plane, Tree, box_planes, crossing, nearest_face};
use crate::pieces::Rubble;
use crate::query::{SceneQuery, fixed_near, shapes_of_piece};
use crate::structure::BodyRef;

/// The bodies that light pieces can land on. They are listed anew in each step.
#[derive(Debug, Default)]
pub(super) struct Bodies(Tree);

impl Bodies {
    pub(super) fn list(&mut self, rubble: &Rubble) {
        self.0.clear();
        for row in (0..rubble.loose()).filter(|&row| rubble.rise[row] > -FALLING_BODY_M_S) {
            let (center, half) = rubble.bounds(row);
            self.0.insert(center, half, ShapeKey::Piece(rubble.id[row]).tag());
        }
    }
}

/// A shape near a light piece.
#[derive(Clone, Copy)]
pub(super) struct Neighbour<'a> {
    pub(super) key: ShapeKey,
    /// The row of the piece that it is, or is part of.
    pub(super) row: Option<usize>,
    pub(super) pose: Pose,
    /// In its own frame. Terrain has none.
    pub(super) planes: &'a [Plane],
    /// Whether it is part of a pile. A light piece may sink into those a little, and rises out of them.
    pub(super) is_rubble: bool,
}

/// The top of a shape, at one point of the ground plan.
#[derive(Clone, Copy, Debug)]
pub(super) struct Top {
    pub(super) y: f32,
    pub(super) normal: Vec3,
    pub(super) key: ShapeKey,
    pub(super) row: Option<usize>,
    pub(super) is_rubble: bool,
}

/// The world, as light pieces meet it.
#[derive(Clone, Copy)]
pub(super) struct Surfaces<'a> {
    pub(super) query: SceneQuery<'a>,
    pub(super) bodies: &'a Bodies,
}

impl Surfaces<'_> {
    /// The frozen piece of a pile in `row`.
    #[inline]
    pub(super) fn piled(&self, row: usize) -> Option<Neighbour<'_>> {
        let rubble = self.query.rubble;
        let (key, planes) = (ShapeKey::Piece(rubble.id[row]), rubble.piece[row].solid()?.half_spaces.planes());
        Some(Neighbour { key, row: Some(row), pose: rubble.pose[row], planes, is_rubble: true })
    }

    /// Visits the shapes that may be in `space`, but for the pieces of the piles.
    pub(super) fn firm_near(&self, space: &BoxCast, mut visit: impl FnMut(&Neighbour<'_>)) {
        let SceneQuery { structure, rubble, .. } = self.query;
        let mut shape = |key: ShapeKey| {
            let Some(body_ref) = structure.body_ref(key, rubble) else { return };
            let row = body_ref.row();
            let mut convex = |pose: Pose, half: Vec3, convex: Option<&Convex>| {
                let planes = &box_planes(half)[..];
                let planes = convex.map_or(planes, |convex| convex.half_spaces.planes());
                visit(&Neighbour { key, row, pose, planes, is_rubble: false });
            };
            match (key, body_ref) {
                (ShapeKey::Member(id), _) => {
                    let placed = structure.placed(id, body_ref, &rubble.pose);
                    convex(placed.pose, placed.half, structure.member(id).convex.as_deref());
                }
                (ShapeKey::Fixture(index), _) => match structure.fixtures.get(index).map(|own| (own, &own.form)) {
                    Some((own, CollisionShape::Terrain(_))) => {
                        visit(&Neighbour { key, row, pose: own.pose, planes: &[], is_rubble: false });
                    }
                    Some((own, CollisionShape::Convex(hull))) => convex(own.pose, hull.half, Some(hull)),
                    Some((own, _)) => convex(own.pose, own.outline().half, None),
                    None => {}
                },
                (_, BodyRef::Piece(_, at)) => {
                    let planes = rubble.piece[at].solid().map_or(&[][..], |solid| solid.half_spaces.planes());
                    visit(&Neighbour { key, row, pose: rubble.pose[at], planes, is_rubble: false });
                }
                (_, BodyRef::Fixed) => {}
            }
        };
        fixed_near(space, structure, &mut shape);
        rubble.frozen_within(space, true, |row, _| shapes_of_piece(space, structure, rubble, row, &mut shape));
        self.bodies.0.overlap(space.origin - space.half, space.origin + space.half, |tag, _| {
            if let ShapeKey::Piece(id) = ShapeKey::from_tag(tag)
                && let Some(row) = rubble.loose_row(id)
            {
                shapes_of_piece(space, structure, rubble, row, &mut shape);
            }
        });
    }

    /// The flat ground, if the world has it.
    pub(super) fn ground(&self) -> Option<Top> {
        let ground = Top { y: 0.0, normal: Vec3::Y, key: ShapeKey::Ground, row: None, is_rubble: false };
        self.query.flat_ground.then_some(ground)
    }

    /// Raises `top` to that of a neighbour under `from`, if that is higher. The top of rubble that `from` is inside
    /// counts too, as does the top of anything else if that is the nearest way out.
    #[inline]
    pub(super) fn raise(&self, top: &mut Option<Top>, neighbour: &Neighbour<'_>, from: Vec3, depth_m: f32) {
        let &Neighbour { key, row, pose, planes, is_rubble } = neighbour;
        let found = if planes.is_empty() {
            let (origin, reach_m) = (from + Vec3::Y * TERRAIN_RISE_M, depth_m + TERRAIN_RISE_M);
            let touch = self.query.narrow_phase.raycast(key, origin, Vec3::NEG_Y, reach_m);
            touch.map(|touch| (touch.point.y, touch.normal * touch.normal.y.signum()))
        } else {
            let origin = pose.to_inner(from);
            let leads_up =
                || nearest_face(planes, origin).is_some_and(|face| (pose.rotation * face.normal).y > FLOOR_UPWARD);
            crossing(planes, origin, pose.rotation.conjugate() * Vec3::NEG_Y)
                .filter(|inside| inside.exit_m > 0.0 && (inside.enter_m >= 0.0 || is_rubble || leads_up()))
                .map(|inside| (from.y - inside.enter_m, pose.rotation * inside.normal))
        };
        if let Some((y, normal)) = found.filter(|&(y, _)| top.is_none_or(|top| y > top.y)) {
            *top = Some(Top { y, normal, key, row, is_rubble });
        }
    }

    /// Whether a shape is a floor or a wall to a piece of this radius, and not just part of a pile.
    pub(super) fn is_firm(&self, is_rubble: bool, row: Option<usize>, radius_m: f32) -> bool {
        !is_rubble || row.is_some_and(|row| self.query.rubble.radius_m[row] > FIRM_RADII * radius_m)
    }

    /// How fast a shape moves at a point, unless it is fixed, frozen or calm.
    pub(super) fn velocity(&self, key: ShapeKey, row: Option<usize>, point: Vec3) -> Option<Vec3> {
        let SceneQuery { structure, rubble, .. } = self.query;
        if let ShapeKey::Fixture(index) = key {
            let mover = structure.fixtures.get(index).filter(|mover| mover.pose != mover.last_pose)?;
            return Some(mover.velocity_at(point));
        }
        // A light piece cannot slow a solid body's spin, so being batted by that would make energy.
        let row = row.filter(|&row| row < rubble.loose() && !rubble.is_calm(row))?;
        Some(if rubble.is_section(row) { rubble.motion_at(row, point) } else { rubble.motion[row] }.velocity)
    }
}
