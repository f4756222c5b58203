//! What happened in a step, as one message for each kind of [`rubble::Event`]. That describes their fields.
//!
//! Read them with a `MessageReader`, in any schedule. An object that one names may be gone by then.

// The writers are named after their messages.
#![allow(non_snake_case)]

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use rubble::{AttachmentId, Cause, Error, Event, JointId, ObjectId};

use crate::{ObjectRef, Simulation, ToBevy};

/// The simulation refused an entity or a change to one, or has itself failed and stopped. It is logged too.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// None if the simulation has stopped.
    pub entity: Option<Entity>,
    /// The cause.
    pub error: Error,
}

impl Failure {
    pub(crate) fn logged(entity: Option<Entity>, error: Error) -> Self {
        error!("{}: {error}", entity.map_or("Rubble has stopped".to_owned(), |entity| format!("entity {entity}")));
        Self { entity, error }
    }
}

/// A field of an event, as its message has it.
trait Field<T> {
    fn field(self, simulation: &Simulation) -> T;
}

impl<T> Field<T> for T {
    fn field(self, _: &Simulation) -> T {
        self
    }
}

impl Field<Vec3> for rubble::Vec3 {
    fn field(self, _: &Simulation) -> Vec3 {
        self.to_bevy()
    }
}

impl Field<ObjectRef> for ObjectId {
    fn field(self, simulation: &Simulation) -> ObjectRef {
        simulation.identify(self)
    }
}

impl Field<Option<ObjectRef>> for Option<ObjectId> {
    fn field(self, simulation: &Simulation) -> Option<ObjectRef> {
        self.map(|id| simulation.identify(id))
    }
}

macro_rules! pattern {
    (Explosion $($field:ident)*) => { Event::Explosion(rubble::Explosion { $($field,)* .. }) };
    ($name:ident $($field:ident)*) => { Event::$name { $($field,)* .. } };
}

macro_rules! messages {
    ($(#[$doc:meta] $name:ident { $($field:ident: $kind:ty),* })*) => {
        $(
            #[$doc]
            #[doc = concat!("See [`rubble::Event::", stringify!($name), "`].")]
            #[derive(Message, Clone, Copy, Debug, PartialEq)]
            #[non_exhaustive]
            #[allow(missing_docs)]
            pub struct $name {
                $(pub $field: $kind,)*
            }
        )*

        #[derive(SystemParam)]

        pub(crate) struct Writers<'w> {
            $($name: MessageWriter<'w, $name>,)*
        }

        pub(crate) fn plugin(app: &mut App) {
            app.add_message::<Failure>()$(.add_message::<$name>())*;
        }

        pub(crate) fn write(simulation: Res<Simulation>, mut writers: Writers) {
            for &event in simulation.events() {
                match event {
                    $(pattern!($name $($field)*) => _ = writers.$name.write($name { $($field: $field.field(&simulation),)* }),)*
                    _ => {}
                }
            }
        }
    };
}

messages! {
    /// A member stopped standing.
    Detach { member: ObjectRef, center: Vec3 }
    /// A member or a piece broke.
    Fracture { object: ObjectRef, center: Vec3, fragments: u32, material: usize }
    /// Two things met hard.
    Impact {
        object: ObjectRef, other: Option<ObjectRef>, point: Vec3, force_n: Vec3, speed_m_s: f32, material: usize,
        other_material: usize
    }
    /// A fragment was crushed under a far heavier body.
    Crush { object: ObjectRef, center: Vec3 }
    /// There are chips and dust to draw.
    Dust { center: Vec3, velocity: Vec3, mass_kg: f32, material: usize }
    /// An object came to rest.
    Freeze { object: ObjectRef }
    /// A frozen object came loose.
    Thaw { object: ObjectRef }
    /// An object was taken away, past the safety limit.
    Retire { object: ObjectRef }
    /// A charge, a blast, a gas line or an eruption went off.
    Explosion { cause: Cause, center: Vec3, reach_m: f32, pieces: Option<u32> }
    /// A standing member came near to failing.
    Creak { member: ObjectRef, center: Vec3, utilization: f32 }
    /// A load was too much for a standing member.
    Overload { member: ObjectRef, struck: bool, outside_load_n: f32 }
    /// An object left the world.
    Lost { object: ObjectRef }
    /// A projectile struck something.
    Chip { tag: u64, object: Option<ObjectRef>, point: Vec3, normal: Vec3, material: usize, pierced: bool }
    /// A projectile's flight ended.
    Shot { tag: u64, end: Vec3, distance_m: f32, speed_m_s: f32 }
    /// A member fell alone and unbroken, and so became a piece.
    Separate { member: ObjectRef, piece: ObjectRef }
    /// The object that an attachment was on has gone.
    Reattach { attachment: AttachmentId, object: Option<ObjectRef> }
    /// A member yielded, and left bars across a break, or a fold.
    Yield { joint: JointId }
    /// A joint broke.
    JointBreak { joint: JointId }
    /// A mover that has a strength lost or gained momentum.
    Recoil { mover: ObjectRef, impulse_n_s: Vec3, twist_nm_s: Vec3 }
    /// What landed or lies on a mover has passed its strength.
    MoverCrush { mover: ObjectRef, force_n: f32 }
}
