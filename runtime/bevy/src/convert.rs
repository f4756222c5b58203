//! Bevy and the runtime have different versions of glam.

use bevy::prelude::*;

/// Turns one of the runtime's values into Bevy's.
pub trait ToBevy {
    /// Bevy's type for it.
    type Bevy;

    /// The same value.
    fn to_bevy(self) -> Self::Bevy;
}

/// Turns one of Bevy's values into the runtime's.
pub trait ToRubble {
    /// The runtime's type for it.
    type Rubble;

    /// The same value.
    fn to_rubble(self) -> Self::Rubble;
}

macro_rules! twins {
    ($($name:ident),*) => {$(
        impl ToBevy for rubble::$name {
            type Bevy = $name;

            #[inline]
            fn to_bevy(self) -> $name {
                $name::from_array(self.to_array())
            }
        }

        impl ToRubble for $name {
            type Rubble = rubble::$name;

            #[inline]
            fn to_rubble(self) -> rubble::$name {
                rubble::$name::from_array(self.to_array())
            }
        }
    )*};
}

twins!(Vec3, Quat);

/// A position and a rotation, as [`rubble::Object::interpolated`] gives them.
impl ToBevy for (rubble::Vec3, rubble::Quat) {
    type Bevy = Isometry3d;

    #[inline]
    fn to_bevy(self) -> Isometry3d {
        Isometry3d::new(self.0.to_bevy(), self.1.to_bevy())
    }
}

pub(crate) fn pose_of(object: &rubble::Object) -> Isometry3d {
    (object.position, object.rotation).to_bevy()
}

pub(crate) fn placed(body: &rubble::Body, pose: Isometry3d) -> rubble::Body {
    body.clone().at(pose.translation.to_array()).rotated(pose.rotation.to_rubble())
}
