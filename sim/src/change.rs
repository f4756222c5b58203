//! What kernels decide. They read the world and list changes; the runtime applies each list in order.

use glam::{Vec2, Vec3};
use rubble_rigid::{Motion, Pose};

use crate::pieces::ledger::Fate;
use crate::pieces::{Flight, FragmentDef};
use crate::{CellId, MemberId, PieceId, Place, ShapeKey, SupportKey};

/// One change to the world. One that names a piece which is gone, or is not in the state that it needs, does nothing.
#[derive(Debug)]
pub enum Change {
    /// Adds a loose piece whose mass is new to the world.
    Spawn(Box<NewPiece>),
    /// Adds a light piece whose mass is new to the world.
    SpawnLight(Box<NewPiece>),
    /// Adds a loose or a light piece that was part of something that broke.
    AddFragment(Box<NewPiece>, Inheritance),
    /// Adds to the motion of a loose or a light piece.
    Push(PieceId, Motion),
    /// Moves a loose or a light piece on, as it would move in so many seconds.
    Advance(PieceId, f32),
    /// Marks a piece as overlapping what gave way to it, or what it gave way to.
    Intrude(PieceId),
    /// Freezes a loose piece where it is.
    Freeze(PieceId, FreezeCause),
    /// Freezes a light piece where it has come to lie.
    Lay(PieceId, Landing),
    /// Has a light piece that stopped go on, knowing this of its surroundings.
    Relaunch(PieceId, Flight),
    /// Makes a piece light that is loose or has just thawed.
    Lighten(PieceId),
    /// Makes a piece loose that is light or has just thawed.
    AddBody(PieceId),
    /// Gives a frozen piece an actor.
    AddActor(PieceId),
    /// Takes away the actor of a frozen solid piece.
    DropActor(PieceId),
    /// Thaws a frozen piece at once.
    Thaw(PieceId),
    /// Thaws a frozen piece along with those that have lost their support, at the next flush.
    QueueThaw(PieceId),
    /// Takes a support from under the frozen pieces on it.
    Release(SupportKey),
    /// Crushes a solid piece to chips and dust.
    Crush(PieceId),
    /// Ends a piece, and with a section the members that are still in it.
    End(PieceId, Fate),
    /// Sets the share of its strength that a member has lost.
    SetDamage(MemberId, f32),
    /// Takes a member out of its building or section. Whoever lists this accounts for its mass.
    RemoveMember(MemberId),
    /// Enters a crater as it now is.
    Wound(Wound),
    /// Accounts for a break. What broke has been taken out, and its fragments follow.
    Fracture(Fracture),
    /// Joins a fragment of the last break to another, or to what its member was bonded to.
    Tie(Box<Seam>),
    /// Makes one piece of bonded members.
    Detach {
        /// Their building's index.
        building: u32,
        /// Their indices, ascending.
        members: Vec<u32>,
        /// The section that they were part of; none if they stood.
        from: Option<PieceId>,
    },
    /// Makes one piece of bonded members that have cracked away from the rest of a building or a section.
    Part {
        /// Their building's index.
        building: u32,
        /// Their indices, ascending.
        members: Vec<u32>,
        /// Where they are.
        place: Place,
    },
    /// Adds cracks to the building of this index.
    Crack(u32, Vec<Crack>),
    /// Takes from a section the ascending members that have been removed or detached.
    ShrinkSection(PieceId, Vec<u32>),
    /// Gives the members of a closed cell their collision shapes.
    OpenCell(CellId),
    /// Tells the game of something, and changes nothing.
    Notify(Notice),
}

/// A solid piece, and how it starts.
#[derive(Debug)]
pub struct NewPiece {
    /// What it is.
    pub def: FragmentDef,
    /// Where its centre is.
    pub pose: Pose,
    /// How it moves.
    pub motion: Motion,
}

/// What a fragment takes over from the break that made it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inheritance {
    /// Whether it may overlap what broke it.
    pub intruding: bool,
    /// Its `Rubble::thrown_step`.
    pub thrown_step: u64,
    /// Whether it is light.
    pub light: bool,
    /// The frame that its shape was given in, as seen from that of what broke.
    pub frame: Pose,
    /// Its `Rubble::whole_of`.
    pub whole_of: u32,
}

/// A face across which bars go on holding, after a member has yielded.
#[derive(Clone, Copy, Debug)]
pub struct Seam {
    /// The fragment on one side, by its place among those of its break.
    pub fragment: usize,
    /// What is on the other.
    pub across: Across,
    /// In the world. It runs along x, and z is out of it.
    pub pose: Pose,
    /// Along x and y.
    pub size: Vec2,
    /// The force at which its bars yield.
    pub strength_n: f32,
    /// Whether it is in metal.
    pub is_fold: bool,
}

/// What is on the far side of a seam.
#[derive(Clone, Copy, Debug)]
pub enum Across {
    /// Another fragment of the same break, by its place among those.
    Fragment(usize),
    /// A member or the ground, and the member and the bond that yielded.
    Bond(ShapeKey, MemberId, u32),
}

/// Where a light piece lies.
#[derive(Clone, Copy, Debug)]
pub struct Landing {
    /// Its pose.
    pub pose: Pose,
    /// The shapes that it lies on, each with a point of contact. There is at least one.
    pub rests: [Option<(ShapeKey, Vec3)>; 3],
}

/// Why a piece freezes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FreezeCause {
    /// It has been still for the tier's time.
    Still,
    /// It has lodged in a pile in a crowded place, or has rocked on the spot for long.
    Lodged,
    /// It is under the terrain of this index.
    UnderTerrain(u32),
}

/// A member or a piece that broke.
#[derive(Clone, Copy, Debug)]
pub struct Fracture {
    /// What broke.
    pub key: ShapeKey,
    /// Where it gave way.
    pub center: Vec3,
    /// How fast it moved.
    pub velocity: Vec3,
    /// Its material's index.
    pub material: u16,
    /// How many fragments it made.
    pub fragments: u32,
    /// The mass that is in none of them.
    pub dust_kg: f64,
}

/// Something that the game hears of.
#[derive(Clone, Copy, Debug)]
pub enum Notice {
    /// A projectile struck something.
    Chip(Chip),
    /// A projectile's flight ended.
    Shot {
        /// The projectile's own.
        tag: u64,
        /// Where it stopped, or came to the end of its reach.
        end: Vec3,
        /// How far that is from where it was fired.
        distance_m: f32,
        /// The speed that it had left.
        speed_m_s: f32,
    },
    /// A hit that was hard enough.
    Impact(Impact),
    /// A standing member has come near to failing.
    Creak {
        /// The member.
        member: MemberId,
        /// Where its centre is.
        center: Vec3,
        /// The share of its capacity in use.
        utilization: f32,
    },
    /// A standing member has failed, and is about to break.
    Overload {
        /// The member.
        member: MemberId,
        /// Whether it took a hit to fail it.
        struck: bool,
    },
}

/// A hit, as the game is told of it.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    /// The two shapes that met.
    pub keys: [ShapeKey; 2],
    /// The point of contact.
    pub point: Vec3,
    /// The force on the first that was really carried, over one step.
    pub force_n: Vec3,
    /// How fast they closed.
    pub speed_m_s: f32,
}

/// Where a projectile struck something.
#[derive(Clone, Copy, Debug)]
pub struct Chip {
    /// The projectile's own.
    pub tag: u64,
    /// What it struck.
    pub key: ShapeKey,
    /// Where it went in.
    pub point: Vec3,
    /// Out of the surface there.
    pub normal: Vec3,
    /// The index of that thing's material.
    pub material: u16,
    /// Whether it came out on the far side.
    pub pierced: bool,
}

/// A crater. It changes no shape and no mass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wound {
    /// The member or the solid piece that it is in.
    pub key: ShapeKey,
    /// Where its first projectile struck, in that thing's frame.
    pub at: Vec3,
    /// How much has been chipped out of it.
    pub volume_m3: f32,
}

/// Where masonry has cracked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crack {
    /// The member that it is in, or that owns its bond.
    pub member: u32,
    /// The bond that it is in, unless it is within the member.
    pub bond: Option<u32>,
    /// Its middle, in the building's frame.
    pub at: Vec3,
}
