use glam::{Quat, Vec3};
use rubble_rigid::Pose;
use rubble_sim::joint::Freedom;

use crate::ObjectId;
use crate::limits::{self, Checked, ROPE_M, STRENGTH, WORLD_M, require};

/// What a joint is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JointKind {
    /// It keeps two points within a distance.
    Rope,
    /// It lets two things turn about an axis.
    Hinge,
    /// It holds two things as they are.
    Fixed,
    /// The reinforcement across a break in concrete. Only a member that yields makes these.
    Bars,
    /// A bend in metal, between two pieces that were one member. Only a member that yields makes these.
    Fold,
}

/// A rope, a hinge or a fixed joint that is yet to be added. Each end is on an object, or with `None` on the world.
///
/// Its points and its axis are in the world, as things are when it is added. It never breaks unless it has a strength.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Joint {
    pub(crate) kind: JointKind,
    pub(crate) objects: [Option<ObjectId>; 2],
    /// In a scene, these stand for the objects.
    pub(crate) names: [Option<String>; 2],
    pub(crate) points: [Vec3; 2],
    pub(crate) axis: Vec3,
    pub(crate) length_m: Option<f32>,
    pub(crate) strength_n: Option<f32>,
    pub(crate) strength_nm: Option<f32>,
}

impl Joint {
    /// A rope from a point on one thing to a point on another. It has no mass, and touches nothing.
    pub fn rope(objects: [Option<ObjectId>; 2], from: impl Into<Vec3>, to: impl Into<Vec3>) -> Self {
        let (kind, points, names) = (JointKind::Rope, [from.into(), to.into()], [None, None]);
        Self { kind, objects, names, points, axis: Vec3::X, length_m: None, strength_n: None, strength_nm: None }
    }

    /// A hinge through a point. The two things no longer collide.
    pub fn hinge(objects: [Option<ObjectId>; 2], point: impl Into<Vec3>, axis: impl Into<Vec3>) -> Self {
        Self { kind: JointKind::Hinge, axis: axis.into(), ..Self::fixed(objects, point) }
    }

    /// A joint at a point that lets nothing move. The two things no longer collide.
    pub fn fixed(objects: [Option<ObjectId>; 2], point: impl Into<Vec3>) -> Self {
        let point = point.into();
        Self { kind: JointKind::Fixed, ..Self::rope(objects, point, point) }
    }

    /// Gives a rope a length other than the distance between its points.
    pub fn length_m(self, length_m: f32) -> Self {
        Self { length_m: Some(length_m), ..self }
    }

    /// Has it break at this force.
    pub fn strength_n(self, strength_n: f32) -> Self {
        Self { strength_n: Some(strength_n), ..self }
    }

    /// Has a hinge or a fixed joint bend at this moment, and then break.
    pub fn strength_nm(self, strength_nm: f32) -> Self {
        Self { strength_nm: Some(strength_nm), ..self }
    }

    pub(crate) fn check(&self) -> Checked {
        self.points.into_iter().try_for_each(|point| limits::check_vector("point", point, &WORLD_M))?;
        require(self.axis.try_normalize().is_some(), || {
            format!("`axis` must be finite and not zero, not {}", self.axis)
        })?;
        if let Freedom::Rope(length_m) = self.freedom() {
            limits::check("length_m", length_m, &ROPE_M)?;
            let apart_m = self.points[0].distance(self.points[1]);
            require(length_m >= 0.99 * apart_m, || {
                format!("a rope of {length_m} m is too short for points {apart_m} m apart")
            })?;
        }
        self.strength_n.into_iter().try_for_each(|strength| limits::check("strength_n", strength, &STRENGTH))?;
        self.strength_nm.into_iter().try_for_each(|strength| limits::check("strength_nm", strength, &STRENGTH))
    }

    pub(crate) fn freedom(&self) -> Freedom {
        match self.kind {
            JointKind::Rope => Freedom::Rope(self.length_m.unwrap_or(self.points[0].distance(self.points[1]))),
            JointKind::Hinge => Freedom::Hinge,
            JointKind::Fixed | JointKind::Bars | JointKind::Fold => Freedom::Fixed,
        }
    }

    /// The frames of its ends, in the world.
    pub(crate) fn ends(&self) -> [Pose; 2] {
        self.points.map(|position| Pose { position, rotation: Quat::from_rotation_arc(Vec3::X, self.axis.normalize()) })
    }
}
