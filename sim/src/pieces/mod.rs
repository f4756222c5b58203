//! The pieces, as a structure of arrays, and the ledgers that account for them.

mod crushing;
mod flight;
mod frozen;
mod heights;
pub mod ledger;
mod motion;
pub(crate) mod rest;
mod shape;
mod surroundings;

pub(crate) use crushing::{bearing_n, crushable, crushing_force_n};
pub use flight::Flight;
pub use heights::Heights;
pub use shape::{Collider, FragmentDef, Origin, Piece, PieceDef, Shape, Solid};
pub use surroundings::{Bedding, Detail, Floor};

use glam::{Mat3, Mat3A, Vec3, Vec3A};
use rubble_rigid::{BodyId, Motion, Pose};

use self::frozen::Frozen;
use self::heights::Footprint;
use self::rest::BEDDED_STEPS;
use crate::geometry::Leaf;
use crate::{MemberId, PieceId, ShapeKey};

/// No collision cell has fewer members, so a smaller section holds no closed cell.
pub(crate) const MIN_CELL_MEMBERS: usize = 16;
/// The row of a slot that has no piece.
const FREE: u32 = u32::MAX;

macro_rules! columns {
    ($($(#[$doc:meta])+ $name:ident: $kind:ty,)*) => {
        /// Every live piece, one to a row. The loose come first and then the light, so a step never walks the frozen.
        ///
        /// Rows move when pieces come, go, freeze or thaw: keep a [`PieceId`], and ask for its row.
        #[derive(Debug, Default)]
        pub struct Rubble {
            $($(#[$doc])+ pub $name: Vec<$kind>,)*
            /// Solid pieces that have begun to move, and wait among the light to be told whether they get bodies.
            pub unplaced: Vec<PieceId>,
            /// Light pieces that should have bodies if there is room.
            pub body_requests: Vec<PieceId>,
            /// Bodies that touched a frozen light piece in the last step.
            pub mingling: Vec<PieceId>,
            loose: usize,
            moving: usize,
            slots: Vec<Slot>,
            free: Vec<u32>,
            frozen: Frozen,
        }

        struct Row {
            $($name: $kind,)*
        }

        impl Rubble {
            fn push(&mut self, row: Row) {
                $(self.$name.push(row.$name);)*
            }

            /// Makes room for so many more pieces.
            pub fn reserve(&mut self, pieces: usize) {
                $(self.$name.reserve_exact(pieces);)*
                self.frozen.reserve(self.live() + pieces);
            }

            fn pop(&mut self) -> Option<Row> {
                Some(Row { $($name: self.$name.pop()?,)* })
            }

            fn swap(&mut self, a: usize, b: usize) {
                if a == b {
                    return self.slots[self.id[a].slot as usize].row = a as u32;
                }
                $(self.$name.swap(a, b);)*
                for row in [a, b] {
                    self.slots[self.id[row].slot as usize].row = row as u32;
                }
            }
        }
    };
}

columns! {
    /// The id of the piece in the row.
    id: PieceId,
    /// Its body in PhysX. A light piece has none, nor has a frozen one until something comes near it.
    body: BodyId,
    /// Where its frame is.
    pose: Pose,
    /// Where its frame was before PhysX's last step.
    last_pose: Pose,
    /// Where its centre of mass is.
    center: Vec3,
    /// How it moves.
    motion: Motion,
    /// How it moved before PhysX's last step.
    last_motion: Motion,
    /// Its upward speed, on its own so that it can be scanned a vector at a time.
    rise: f32,
    /// Whether something pushed it up in the last step.
    backed: bool,
    /// Whether something fixed pushed it up, or a solid piece that is itself grounded. One that is falling counts only
    /// under a section.
    grounded: bool,
    /// Whether only fixed things pushed it, or one of them from above.
    wedged: bool,
    /// How deep it is in anything fixed or frozen.
    sunk_m: f32,
    /// Whether it overlaps something because one of the two gave way. That overlap stands for crushed material, and
    /// is undone gently.
    intruding: bool,
    /// The step after the last in which a mover, a prop or a push threw it, directly or through other pieces; else zero.
    thrown_step: u64,
    /// For how many steps in a row it has gained speed.
    gaining_steps: u8,
    /// Whether our own kernel moves it, or laid it where it is frozen. Such a piece may overlap others.
    light: bool,
    /// What kind of joint holds it. With any, it keeps its body.
    held_by: HeldBy,
    /// Whether it has ever thawed.
    has_thawed: bool,
    /// While it is light, what is round it.
    flight: Flight,
    /// If it is a member that has yet to break into fragments, how many members its building has; else zero.
    whole_of: u32,
    /// How it lay when it was last weighed.
    bedding: Bedding,
    /// How finely it is simulated while it is loose.
    detail: Detail,
    /// For how many steps in a row it has been backed and has hardly moved.
    calm_steps: u8,
    /// How many steps it has moved since it was created or thawed.
    loose_steps: u32,
    /// While it is frozen, its entry in the tree of those.
    leaf: Leaf,
    /// While it is frozen, its entry in the heights of the piles.
    footprint: Footprint,
    /// Its mass, as the solver has it.
    mass_kg: f32,
    /// Its centre of mass, in its own frame.
    local_center: Vec3,
    /// Its inertia tensor about that centre, in its own frame.
    inertia: Mat3,
    /// No part of it is further than this from its centre of mass.
    radius_m: f32,
    /// Its least extent; for a section, that of its thinnest member.
    thickness_m: f32,
    /// The radius that it rolls on: zero unless it is round.
    rolling_radius_m: f32,
    /// How many members it has: zero unless it is a section.
    member_count: u32,
    /// How many pieces were created before it.
    serial: u64,
    /// Its shape and whatever else is seldom read.
    piece: Piece,
}

/// The joints on a piece. One that has both kinds counts as the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HeldBy {
    /// It has none.
    Nothing,
    /// Bars or folds. The solver lets a web of those creep, so it freezes as soon as it has lodged.
    Ties,
    /// One of the game's, on which it may swing. It freezes only when it is still.
    Joint,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    generation: u32,
    row: u32,
}

impl Rubble {
    /// How many pieces there are.
    pub fn live(&self) -> usize {
        self.id.len()
    }

    /// How many PhysX moves: they have the rows below this number.
    pub fn loose(&self) -> usize {
        self.loose
    }

    /// How many are loose or light. The light have the rows from [`Self::loose`] up to this, and the frozen the rest.
    pub fn moving(&self) -> usize {
        self.moving
    }

    /// One more than the highest slot that has been used.
    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    /// The row of a piece, unless it is gone.
    #[inline]
    pub fn row(&self, id: PieceId) -> Option<usize> {
        let slot = self.slots.get(id.slot as usize)?;
        (slot.generation == id.generation && slot.row != FREE).then_some(slot.row as usize)
    }

    /// The row of a piece, if it is loose.
    #[inline]
    pub fn loose_row(&self, id: PieceId) -> Option<usize> {
        self.row(id).filter(|&row| row < self.loose)
    }

    /// The row of a piece, if it is light and not frozen.
    #[inline]
    pub fn light_row(&self, id: PieceId) -> Option<usize> {
        self.row(id).filter(|row| (self.loose..self.moving).contains(row))
    }

    /// The row of a piece, if it is loose or light.
    #[inline]
    pub fn moving_row(&self, id: PieceId) -> Option<usize> {
        self.row(id).filter(|&row| row < self.moving)
    }

    /// The row of a piece, if it is frozen.
    #[inline]
    pub fn frozen_row(&self, id: PieceId) -> Option<usize> {
        self.row(id).filter(|&row| row >= self.moving)
    }

    /// The id that the next [`Self::add`] will give.
    pub fn next_id(&self) -> PieceId {
        match self.free.last() {
            Some(&slot) => PieceId { slot, generation: self.slots[slot as usize].generation },
            None => PieceId { slot: self.slots.len() as u32, generation: 0 },
        }
    }

    /// Adds a loose piece, or with no body a light one.
    pub fn add(&mut self, def: PieceDef, serial: u64, body: BodyId, pose: Pose, motion: Motion) -> PieceId {
        let PieceDef { piece, mass, radius_m, thickness_m, rolling_radius_m } = def;
        let (id, row) = (self.next_id(), self.live());
        if self.free.pop().is_none() {
            self.slots.push(Slot { generation: 0, row: 0 });
        }
        self.push(Row {
            id,
            body,
            pose,
            last_pose: pose,
            center: pose.to_outer(mass.center),
            motion,
            last_motion: motion,
            rise: motion.velocity.y,
            backed: false,
            grounded: false,
            wedged: false,
            sunk_m: 0.0,
            intruding: false,
            thrown_step: 0,
            gaining_steps: 0,
            light: body == BodyId::NONE,
            flight: Flight::default(),
            whole_of: 0,
            has_thawed: false,
            held_by: HeldBy::Nothing,
            bedding: Bedding::default(),
            detail: Detail::default(),
            calm_steps: 0,
            loose_steps: 0,
            leaf: Leaf::default(),
            footprint: Footprint::NONE,
            mass_kg: mass.kg,
            local_center: mass.center,
            inertia: mass.inertia,
            radius_m,
            thickness_m,
            rolling_radius_m,
            member_count: piece.members().len() as u32,
            serial,
            piece,
        });
        self.reserve_frozen(row);
        self.unplaced.reserve((row + 1).saturating_sub(self.unplaced.len()));
        let row = self.join_the_light(row);
        if body != BodyId::NONE {
            self.join_the_loose(row);
        }
        id
    }

    /// Gives the loose section in `row` what is left of it after it has lost members.
    pub fn redefine(
        &mut self,
        row: usize,
        PieceDef { piece, mass, radius_m, thickness_m, rolling_radius_m }: PieceDef,
    ) {
        (self.mass_kg[row], self.local_center[row], self.inertia[row]) = (mass.kg, mass.center, mass.inertia);
        (self.radius_m[row], self.thickness_m[row], self.rolling_radius_m[row]) =
            (radius_m, thickness_m, rolling_radius_m);
        (self.member_count[row], self.piece[row]) = (piece.members().len() as u32, piece);
    }

    /// Whether the piece in `row` is made of members that are still bonded.
    #[inline]
    pub fn is_section(&self, row: usize) -> bool {
        self.member_count[row] > 0
    }

    /// Takes out the piece in `row`.
    pub fn remove(&mut self, row: usize) -> Piece {
        let row = if row < self.moving {
            self.leave_the_moving(row)
        } else {
            self.unlist_frozen(row);
            row
        };
        self.swap(row, self.live() - 1);
        let Row { id, piece, .. } = self.pop().expect("the row exists");
        self.slots[id.slot as usize] = Slot { generation: id.generation.wrapping_add(1), row: FREE };
        self.free.push(id.slot);
        piece
    }

    /// Moves a loose or light piece among the frozen, at rest. Returns its new row.
    pub fn freeze(&mut self, row: usize) -> usize {
        self.intruding[row] = false;
        self.set_motion(row, Motion::default());
        (self.last_motion[row], self.last_pose[row]) = (Motion::default(), self.pose[row]);
        (self.backed[row], self.grounded[row]) = (true, true);
        self.list_frozen(row);
        self.leave_the_moving(row)
    }

    fn leave_the_moving(&mut self, row: usize) -> usize {
        let row = if row < self.loose { self.leave_the_loose(row) } else { row };
        self.moving -= 1;
        self.swap(row, self.moving);
        self.moving
    }

    fn join_the_light(&mut self, row: usize) -> usize {
        self.swap(row, self.moving);
        self.moving += 1;
        self.moving - 1
    }

    /// Moves a loose piece among the light. Returns its new row.
    pub fn leave_the_loose(&mut self, row: usize) -> usize {
        self.loose -= 1;
        self.swap(row, self.loose);
        self.loose
    }

    /// Moves a light piece among the loose. Returns its new row.
    pub fn join_the_loose(&mut self, row: usize) -> usize {
        self.swap(row, self.loose);
        self.loose += 1;
        self.loose - 1
    }

    /// Moves a frozen piece among the light. Returns its new row.
    pub fn thaw(&mut self, row: usize) -> usize {
        // It is as bedded in as when it froze, or it would slip before anything had moved it.
        (self.loose_steps[row], self.calm_steps[row], self.flight[row]) = (0, BEDDED_STEPS, Flight::default());
        self.has_thawed[row] = true;
        self.unlist_frozen(row);
        self.join_the_light(row)
    }

    /// The centre and the half extents of an unturned box round the piece in `row`.
    pub fn bounds(&self, row: usize) -> (Vec3, Vec3) {
        let Some(solid) = self.piece[row].solid().filter(|solid| !matches!(solid.collider, Collider::Capsule(..)))
        else {
            // A capsule's polytope is just inside it.
            return (self.center[row], Vec3::splat(self.radius_m[row]));
        };
        let axes = Mat3A::from_quat(self.pose[row].rotation);
        let corners = solid.polytope.vertices().iter().map(|&corner| axes * Vec3A::from(corner));
        let (low, high) = corners.fold((Vec3A::MAX, Vec3A::MIN), |(low, high), at| (low.min(at), high.max(at)));
        (self.center[row] + Vec3::from(low + high) / 2.0, Vec3::from(high - low) / 2.0)
    }

    /// One of the shapes of the piece in `row`: the piece itself, or else its members in turn.
    #[inline]
    pub fn key(&self, row: usize, part: usize) -> Option<ShapeKey> {
        match self.piece[row].shape {
            Shape::Solid(_) => (part == 0).then_some(ShapeKey::Piece(self.id[row])),
            Shape::Section { building, ref members } => {
                members.get(part).map(|&index| ShapeKey::Member(MemberId { building, index }))
            }
        }
    }

    /// All the shapes of the piece in `row`.
    pub fn keys(&self, row: usize) -> impl Iterator<Item = ShapeKey> {
        (0..).map_while(move |part| self.key(row, part))
    }

    /// The ids that [`Self::add`] will give before it takes new slots, the first first.
    pub fn spare_ids(&self) -> impl Iterator<Item = PieceId> {
        self.free.iter().rev().map(|&slot| PieceId { slot, generation: self.slots[slot as usize].generation })
    }

    /// No pieces, with these [`Self::spare_ids`]. None unless they use each slot up to their number once.
    pub fn with_spare_ids(ids: &[PieceId]) -> Option<Self> {
        let mut slots = vec![None; ids.len()];
        for &PieceId { slot, generation } in ids {
            *slots.get_mut(slot as usize)? = Some(Slot { generation, row: FREE });
        }
        let free = ids.iter().rev().map(|id| id.slot).collect();
        Some(Self { slots: slots.into_iter().collect::<Option<_>>()?, free, ..Self::default() })
    }

    /// Puts the loose piece in `row` somewhere else, at rest and touching nothing.
    pub fn put(&mut self, row: usize, pose: Pose) {
        (self.pose[row], self.last_pose[row], self.center[row]) = (pose, pose, pose.to_outer(self.local_center[row]));
        (self.loose_steps[row], self.calm_steps[row], self.backed[row], self.grounded[row]) = (0, 0, false, false);
        (self.last_motion[row], self.flight[row]) = (Motion::default(), Flight::default());
        self.set_motion(row, Motion::default());
    }
}
