use glam::Vec3;
use serde::{Serialize, Serializer};

use crate::{AttachmentId, JointId, ObjectId};

/// Something that happened in a step. A step's events come in the order of these kinds.
///
/// An object that an event names may be gone by the time that the game sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A member stopped standing: it broke, was holed, lost its path to the ground, or was removed on its own.
    #[non_exhaustive]
    Detach {
        /// The member that stopped standing.
        member: ObjectId,
        /// Where its centre was.
        center: Vec3,
    },
    /// A member or a piece broke. Its fragments are among the added objects, as are the members that a hole left of it.
    #[non_exhaustive]
    Fracture {
        /// The member or piece that broke.
        object: ObjectId,
        /// Where it gave way.
        center: Vec3,
        /// How many pieces it made.
        fragments: u32,
        /// Its index in [`World::materials`](crate::World::materials).
        material: usize,
    },
    /// Two things met with at least [`Rules::impact_event_n`](crate::Rules::impact_event_n).
    #[non_exhaustive]
    Impact {
        /// One of the two objects that met.
        object: ObjectId,
        /// The other; none for the flat ground.
        other: Option<ObjectId>,
        /// The point of contact.
        point: Vec3,
        /// The force on `object`, over one step. What broke passed on only what it could carry.
        force_n: Vec3,
        /// How fast they closed.
        speed_m_s: f32,
        /// The index of `object`'s material in [`World::materials`](crate::World::materials).
        material: usize,
        /// That of `other`'s. The flat ground is concrete.
        other_material: usize,
    },
    /// A fragment was crushed under a far heavier body.
    #[non_exhaustive]
    Crush {
        /// The fragment that was crushed.
        object: ObjectId,
        /// Where it was.
        center: Vec3,
    },
    /// A break or a crushing left matter too small to simulate, for the game to draw as chips and dust.
    #[non_exhaustive]
    Dust {
        /// Where the dust appears.
        center: Vec3,
        /// How the matter was moving.
        velocity: Vec3,
        /// The mass of the chips and dust.
        mass_kg: f32,
        /// Its index in [`World::materials`](crate::World::materials).
        material: usize,
    },
    /// An object came to rest. Each member of a section has an event of its own, as for a thaw.
    #[non_exhaustive]
    Freeze {
        /// The object that froze.
        object: ObjectId,
    },
    /// A frozen object came loose.
    #[non_exhaustive]
    Thaw {
        /// The object that thawed.
        object: ObjectId,
    },
    /// An object was taken away, because the world was past its safety limit.
    #[non_exhaustive]
    Retire {
        /// The object that was retired.
        object: ObjectId,
    },
    /// An explosion, real or only seen and heard.
    Explosion(Explosion),
    /// A standing member came near to failing: see [`Rules::creak_utilization`](crate::Rules::creak_utilization).
    #[non_exhaustive]
    Creak {
        /// The member that is near to failing.
        member: ObjectId,
        /// Where its centre is.
        center: Vec3,
        /// The share of its capacity in use.
        utilization: f32,
    },
    /// A load was too much for a standing member. It detaches in this step.
    #[non_exhaustive]
    Overload {
        /// The member that was overloaded.
        member: ObjectId,
        /// Whether it took an impact, and not resting loads alone.
        struck: bool,
        /// The weight of the rubble that lay on it.
        outside_load_n: f32,
    },
    /// An object left the world or became non-finite, and was taken away.
    #[non_exhaustive]
    Lost {
        /// The object that was lost.
        object: ObjectId,
    },
    /// A projectile struck something. One projectile's come in the order of its flight.
    #[non_exhaustive]
    Chip {
        /// The projectile's [tag](crate::Projectile::tag).
        tag: u64,
        /// What it struck; none for the flat ground.
        object: Option<ObjectId>,
        /// Where it went in.
        point: Vec3,
        /// Out of the surface there.
        normal: Vec3,
        /// That thing's index in [`World::materials`](crate::World::materials).
        material: usize,
        /// Whether it came out on the far side.
        pierced: bool,
    },
    /// A projectile's flight ended.
    #[non_exhaustive]
    Shot {
        /// The projectile's [tag](crate::Projectile::tag).
        tag: u64,
        /// Where it stopped, or came to the end of its reach.
        end: Vec3,
        /// How far that is from where it was fired.
        distance_m: f32,
        /// The speed that it had left: zero if something stopped it.
        speed_m_s: f32,
    },
    /// A member fell alone and unbroken, and so became a piece.
    #[non_exhaustive]
    Separate {
        /// The member, which is among the removed objects.
        member: ObjectId,
        /// The piece, which is among the added ones.
        piece: ObjectId,
    },
    /// The object that an attachment was on has gone.
    #[non_exhaustive]
    Reattach {
        /// The attachment.
        attachment: AttachmentId,
        /// The fragment that it is on now. With none it is gone too: its place became dust, or nothing was left.
        object: Option<ObjectId>,
    },
    /// A member yielded, and left bars across a break, or a fold. [`World::joint`](crate::World::joint) says where to draw them.
    #[non_exhaustive]
    Yield {
        /// The bars.
        joint: JointId,
    },
    /// A joint broke, or lost what one of its ends was on.
    #[non_exhaustive]
    JointBreak {
        /// The joint, which is gone.
        joint: JointId,
    },
    /// A mover that has a strength lost or gained momentum in this step, through all that it touched or pulled.
    #[non_exhaustive]
    Recoil {
        /// The mover.
        mover: ObjectId,
        /// The impulse on it.
        impulse_n_s: Vec3,
        /// The moment of that about its position.
        twist_nm_s: Vec3,
    },
    /// What landed or lies on a mover has passed its strength. It comes again only after the load has been less.
    #[non_exhaustive]
    MoverCrush {
        /// The mover, which stays until the game removes it.
        mover: ObjectId,
        /// The downward force on it.
        force_n: f32,
    },
}

impl Event {
    pub(crate) const KINDS: usize = 20;

    /// The place of its kind in a step's events.
    pub(crate) fn rank(&self) -> usize {
        match self {
            Self::Detach { .. } => 0,
            Self::Fracture { .. } => 1,
            Self::Impact { .. } => 2,
            Self::Crush { .. } => 3,
            Self::Dust { .. } => 4,
            Self::Freeze { .. } => 5,
            Self::Thaw { .. } => 6,
            Self::Retire { .. } => 7,
            Self::Explosion(_) => 8,
            Self::Creak { .. } => 9,
            Self::Overload { .. } => 10,
            Self::Lost { .. } => 11,
            Self::Chip { .. } => 12,
            Self::Shot { .. } => 13,
            Self::Separate { .. } => 14,
            Self::Reattach { .. } => 15,
            Self::Yield { .. } => 16,
            Self::JointBreak { .. } => 17,
            Self::Recoil { .. } => 18,
            Self::MoverCrush { .. } => 19,
        }
    }
}

/// What set off an explosion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// A charge, which destroys the members in its reach.
    Charge,
    /// A blast, which damages them.
    Blast,
    /// A gas line whose member detached: a small blast.
    GasLine,
    /// A pile threw pieces up by itself. Show it as a gas line; it pushes nothing.
    Eruption,
}

/// A charge, a blast, a gas line or an eruption that went off.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explosion {
    /// When, since the world began.
    pub time_s: f64,
    /// What set it off.
    pub cause: Cause,
    /// Where it went off.
    #[serde(serialize_with = "as_array")]
    pub center: Vec3,
    /// How far it reaches. An eruption has a gas line's reach, to be drawn at that size.
    pub reach_m: f32,
    /// For an eruption, how many pieces rose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pieces: Option<u32>,
}

fn as_array<S: Serializer>(vector: &Vec3, serializer: S) -> Result<S::Ok, S::Error> {
    vector.to_array().serialize(serializer)
}
