//! Walks a mover over floors, steps, slopes and rubble.

use glam::Vec3;
use rubble_rigid::{Pose, Touch, slope};

use crate::geometry::{BoxCast, CollisionShape};
use crate::query::SceneQuery;
use crate::structure::BodyRef;
use crate::{GRAVITY_M_S2, STEP_S, ShapeKey};

/// The gap that a character keeps to everything, so that no sweep begins in contact.
const SKIN_M: f32 = 0.02;
/// A character moves no less than this at a time.
const STILL_M: f32 = 0.0005;
/// The most surfaces that one move slides along.
const SLIDES: usize = 4;
/// The most pushes out of overlaps in a step.
const PUSHES: usize = 8;
/// How far past the edge that it stands on the surface is looked at.
const TREAD_M: f32 = 0.03;
/// A piece with a smaller radius than this is a foothold, however steep its faces are.
const FOOTHOLD_M: f32 = 1.0;
/// The fastest that it falls.
const TERMINAL_M_S: f32 = 55.0;

/// How a character walks, and how it was last found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Walker {
    /// The highest step that it takes.
    pub step_m: f32,
    /// The cosine of the steepest slope that it stands on.
    pub slope_cosine: f32,
    /// The velocity that it tries to have over its ground. An upward part is a jump, which is made once.
    pub wish: Vec3,
    /// Its velocity besides its walking: that of its ground, or of its fall.
    pub drift: Vec3,
    /// What it stands on, and where and how it touches that.
    pub ground: Option<(ShapeKey, Touch)>,
}

/// A character's shape among the things that stop it.
pub struct Probe<'a> {
    /// The world.
    pub query: &'a SceneQuery<'a>,
    /// Its shape.
    pub form: &'a CollisionShape,
    /// Whether a shape stops it.
    pub is_solid: &'a dyn Fn(ShapeKey) -> bool,
}

impl Probe<'_> {
    /// Moves `pose` up to the first thing on the way, and says what that is and how much of the `stride` is left.
    fn advance(&self, pose: &mut Pose, stride: Vec3) -> Option<(ShapeKey, Touch, Vec3)> {
        let (way, length_m) = (stride.try_normalize()?, stride.length());
        let path = self.form.path(*pose, way, length_m + SKIN_M);
        let met = self.query.cast(&path, Some((self.form, *pose)), self.is_solid);
        let gone_m = met.map_or(length_m, |(_, touch)| {
            (touch.distance_m - SKIN_M / (-way.dot(touch.normal)).max(0.3)).clamp(0.0, length_m)
        });
        // Less is rounding, and would have one that stands still move for ever.
        pose.position += way * if gone_m < STILL_M { 0.0 } else { gone_m };
        met.map(|(key, touch)| (key, touch, way * (length_m - gone_m)))
    }

    /// Moves `pose` by `stride`, along what it meets. Surfaces that are steeper than `slope_cosine` do not lift it.
    fn slide(&self, mut pose: Pose, mut stride: Vec3, slope_cosine: f32) -> Pose {
        let wanted = stride;
        for _ in 0..SLIDES {
            let Some((_, Touch { normal, .. }, left)) = self.advance(&mut pose, stride) else { break };
            let is_wall = normal.y < slope_cosine && left.reject_from_normalized(normal).y > wanted.y.max(0.0);
            stride =
                left.reject_from_normalized(if is_wall { normal.with_y(0.0).normalize_or(normal) } else { normal });
            if stride.dot(wanted) <= 0.0 {
                break;
            }
        }
        pose
    }

    /// Lowers `pose` onto what it can stand on within `reach_m`, if there is any such thing.
    fn land(&self, mut pose: Pose, reach_m: f32, slope_cosine: f32) -> Option<(Pose, ShapeKey, Touch)> {
        let (key, touch, _) = self.advance(&mut pose, Vec3::NEG_Y * reach_m).filter(|met| met.1.distance_m > 0.0)?;
        // A round foot meets an edge at a slant, however level the top is.
        let tread = || {
            let over = touch.point - touch.normal.with_y(0.0).normalize_or_zero() * TREAD_M + Vec3::Y * 2.0 * TREAD_M;
            let ray = BoxCast::new(over, Vec3::NEG_Y, Vec3::ZERO, 4.0 * TREAD_M);
            self.query.cast(&ray, None, self.is_solid).filter(|met| met.1.distance_m > 0.0).map(|met| met.1.normal)
        };
        let SceneQuery { structure, rubble, .. } = *self.query;
        let is_lump =
            structure.body_ref(key, rubble).and_then(BodyRef::row).is_some_and(|row| rubble.radius_m[row] < FOOTHOLD_M);
        if touch.normal.y >= if is_lump { slope::LIFTING } else { slope_cosine } {
            return Some((pose, key, touch));
        }
        tread().filter(|normal| normal.y >= slope_cosine).map(|normal| (pose, key, Touch { normal, ..touch }))
    }

    /// The nearest place to `start` that is in nothing, or else the lowest one over it.
    pub fn free(&self, start: Pose) -> Pose {
        let deepest = |pose: Pose| {
            let mut out = Vec3::ZERO;
            self.query.penetrations((self.form, pose), self.is_solid, |_, way, depth_m| {
                out = if depth_m > out.length() { way * depth_m } else { out };
            });
            out.try_normalize().map(|way| out + way * SKIN_M / 2.0)
        };
        let mut pose = start;
        for _ in 0..PUSHES {
            let Some(out) = deepest(pose) else { return pose };
            pose.position += out;
        }
        let rise = Vec3::Y * self.form.outline(start).bounds().y / 4.0;
        let mut over = (1..=2 * PUSHES).map(|count| Pose { position: start.position + rise * count as f32, ..start });
        over.find(|&pose| deepest(pose).is_none()).unwrap_or(start)
    }

    /// How fast a point of a shape moves.
    fn velocity_at(&self, key: ShapeKey, point: Vec3) -> Vec3 {
        let SceneQuery { structure, rubble, .. } = *self.query;
        if let ShapeKey::Fixture(index) = key
            && let Some(mover) = structure.fixtures.get(index)
        {
            return mover.velocity_at(point);
        }
        let row = structure.body_ref(key, rubble).and_then(BodyRef::row).filter(|&row| !rubble.is_calm(row));
        row.map_or(Vec3::ZERO, |row| rubble.motion_at(row, point).velocity)
    }
}

impl Walker {
    /// Where a character that is at `start`, and in nothing, gets to in a step.
    pub fn next_pose(&mut self, start: Pose, probe: &Probe<'_>) -> Pose {
        let (stride, cosine) = (self.wish.with_y(0.0) * STEP_S, self.slope_cosine);
        let (stood, jump_m_s) = (self.ground.take(), std::mem::take(&mut self.wish.y).max(0.0));
        let mut pose = probe.slide(start, stride, cosine);
        if let Some((_, foot)) = stood.filter(|_| jump_m_s == 0.0) {
            let progress = |pose: Pose| (pose.position - start.position).dot(stride);
            let is_in_reach =
                |landed: &(Pose, ShapeKey, Touch)| landed.2.point.y <= foot.point.y + self.step_m + SKIN_M;
            let stepped = || {
                let mut raised = start;
                probe.advance(&mut raised, Vec3::Y * self.step_m);
                let landed = probe.land(probe.slide(raised, stride, cosine), 2.0 * self.step_m, cosine);
                landed.filter(|landed| is_in_reach(landed) && progress(landed.0) > progress(pose))
            };
            let is_blocked = progress(pose) < 0.99 * stride.length_squared();
            let reach_m = self.step_m.max(stride.length()) + SKIN_M;
            if let Some((landed, key, touch)) =
                is_blocked.then(stepped).flatten().or_else(|| probe.land(pose, reach_m, cosine))
            {
                return self.stand(landed, key, touch, probe);
            }
        }
        self.drift.y += jump_m_s * f32::from(stood.is_some());
        self.drift.y = (self.drift.y - GRAVITY_M_S2 * STEP_S).max(-TERMINAL_M_S);
        let fall = self.drift * STEP_S;
        let landing = probe.land(pose, (-fall.y).max(0.0) + SKIN_M, cosine);
        if let Some((landed, key, touch)) =
            landing.filter(|met| self.drift.y <= probe.velocity_at(met.1, met.2.point).y)
        {
            return self.stand(landed, key, touch, probe);
        }
        let before = pose.position;
        pose = probe.slide(pose, fall, -1.0);
        self.drift = (pose.position - before) / STEP_S;
        pose
    }

    /// Has it stand at `pose`, and go where its ground goes in the step.
    fn stand(&mut self, pose: Pose, key: ShapeKey, touch: Touch, probe: &Probe<'_>) -> Pose {
        let SceneQuery { structure, rubble, .. } = *probe.query;
        self.drift = probe.velocity_at(key, touch.point);
        let body = structure.body_ref(key, rubble).and_then(BodyRef::piece);
        let is_solid = |other: ShapeKey| {
            let is_ridden = body.is_some() && structure.body_ref(other, rubble).and_then(BodyRef::piece) == body;
            other != key && !is_ridden && (probe.is_solid)(other)
        };
        let carried = Probe { is_solid: &is_solid, ..*probe }.slide(pose, self.drift * STEP_S, -1.0);
        self.ground = Some((key, Touch { point: touch.point + carried.position - pose.position, ..touch }));
        carried
    }
}
