//! The pieces, as a structure of arrays.

use glam::{Mat3, Vec3};
use rubble_physx::{BodyId, Mass, Motion, Pose};

use crate::geometry::{Beam, Leaf, Polytope, Tree};
use crate::structure::LEAST_CELL_MEMBERS;
use crate::{Material, MemberId, PieceId, Thing};

/// Fewer slow steps than this may be the top of a bounce, or a stop against something that then broke.
const CALM_STEPS: u8 = 3;
const LARGE_MEMBERS: usize = 24;
/// The row of a slot that has no piece.
const FREE: u32 = u32::MAX;

/// What PhysX takes a solid for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Collider {
    /// The box that its polytope is.
    Box,
    /// The hull of its polytope.
    Hull,
    /// The capsule along y that its polytope nearly fills, with this radius and half this length between its caps.
    Capsule(f32, f32),
}

/// One convex lump of one material, with its centre of mass at the origin.
#[derive(Clone, Debug)]
pub struct Solid {
    /// Its surface.
    pub polytope: Polytope,
    /// The extents of a box of its proportions and its volume.
    pub size: Vec3,
    /// What it is made of.
    pub material: Material,
    /// What PhysX takes it for.
    pub collider: Collider,
}

impl Solid {
    /// Centres `polytope`. Also returns where its centre was, and its inertia for a unit mass.
    pub fn new(polytope: Polytope, material: Material, collider: Collider) -> (Self, Vec3, Mat3) {
        let (bulk, bounds) = (polytope.bulk(), polytope.size());
        // A broken plate keeps its thickness, so it is the other two sides that the missing corners shorten.
        let mut size = bounds * (bulk.volume / bounds.element_product()).sqrt();
        size[bounds.min_position()] = bounds.min_element();
        let polytope = polytope.map(|point| point - bulk.center);
        (Self { polytope, size, material, collider }, bulk.center, bulk.inertia)
    }

    /// Its volume.
    pub fn volume(&self) -> f32 {
        self.size.element_product()
    }
}

/// What a piece is.
#[derive(Clone, Debug)]
pub enum Shape {
    /// A fragment, a member that fell whole, or something spawned.
    Solid(Solid),
    /// Members that fell still bonded. The piece's frame is their building's.
    Section {
        /// The building's index.
        building: u32,
        /// The members' indices, ascending.
        members: Vec<u32>,
    },
}

/// What changes about a piece only when it breaks.
#[derive(Clone, Debug)]
pub struct Piece {
    /// What it is.
    pub shape: Shape,
    /// Its mass, as the ledger has it.
    pub kg: f64,
    /// Its mass, as the solver has it.
    pub mass: Mass,
    /// No part of it is further than this from its centre of mass.
    pub radius_m: f32,
    /// Its least extent; for a section, that of its thinnest member.
    pub thickness_m: f32,
    /// Whether it can be broken or crushed.
    pub breakable: bool,
    /// Whether it is the game's own, and so is never retired.
    pub prop: bool,
    /// How many pieces were created before it.
    pub serial: u64,
}

impl Piece {
    /// Whether it is a section of so many members that it is a part of a building rather than rubble.
    pub fn is_large(&self) -> bool {
        matches!(&self.shape, Shape::Section { members, .. } if members.len() > LARGE_MEMBERS)
    }

    /// The index of its building, if it is a section.
    #[inline]
    pub fn building(&self) -> Option<u32> {
        if let Shape::Section { building, .. } = self.shape { Some(building) } else { None }
    }

    /// Its shape, unless it is a section.
    pub fn solid(&self) -> Option<&Solid> {
        if let Shape::Solid(solid) = &self.shape { Some(solid) } else { None }
    }
}

macro_rules! columns {
    ($($(#[$doc:meta])+ $name:ident: $kind:ty,)*) => {
        /// Every live piece, one to a row. The loose come first, so a step never walks the frozen.
        ///
        /// Rows move when pieces come, go, freeze or thaw: keep a [`PieceId`], and ask for its row.
        #[derive(Debug, Default)]
        pub struct Rubble {
            $($(#[$doc])+ pub $name: Vec<$kind>,)*
            loose: usize,
            slots: Vec<Slot>,
            free: Vec<u32>,
            /// The frozen pieces, those that may hide members in the second.
            frozen: [Tree; 2],
            /// No more than this many pieces may.
            hiding: usize,
        }

        struct Row {
            $($name: $kind,)*
        }

        impl Rubble {
            fn push(&mut self, row: Row) {
                $(self.$name.push(row.$name);)*
            }

            fn pop(&mut self) -> Option<Row> {
                Some(Row { $($name: self.$name.pop()?,)* })
            }

            fn swap(&mut self, a: usize, b: usize) {
                $(self.$name.swap(a, b);)*
                for row in [a, b] {
                    self.slots[self.id[row].slot as usize].row = row as u32;
                }
            }
        }
    };
}

columns! {
    /// Whose row it is.
    id: PieceId,
    /// Its body in PhysX.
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
    /// Whether that was something fixed, or a solid piece that is itself grounded.
    grounded: bool,
    /// Whether only fixed things pushed it, or one of them from above.
    wedged: bool,
    /// How deep it is in anything fixed or frozen.
    sunk_m: f32,
    /// For how many steps in a row it has been backed and has hardly moved.
    calm_steps: u8,
    /// How many steps PhysX has moved it since it was created or thawed.
    loose_steps: u32,
    /// While it is frozen, its entry in the tree of those.
    leaf: Leaf,
    /// The rest.
    piece: Piece,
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

    /// How many are loose: they have the rows below this number.
    pub fn loose(&self) -> usize {
        self.loose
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

    /// The row of a piece, if it is frozen.
    #[inline]
    pub fn frozen_row(&self, id: PieceId) -> Option<usize> {
        self.row(id).filter(|&row| row >= self.loose)
    }

    /// The id that the next [`Self::add`] will give.
    pub fn next_id(&self) -> PieceId {
        match self.free.last() {
            Some(&slot) => PieceId { slot, generation: self.slots[slot as usize].generation },
            None => PieceId { slot: self.slots.len() as u32, generation: 0 },
        }
    }

    /// Adds a loose piece.
    pub fn add(&mut self, piece: Piece, body: BodyId, pose: Pose, motion: Motion) -> PieceId {
        let (id, row) = (self.next_id(), self.live());
        if self.free.pop().is_none() {
            self.slots.push(Slot { generation: 0, row: 0 });
        }
        self.push(Row {
            id,
            body,
            pose,
            last_pose: pose,
            center: pose.to_outer(piece.mass.center),
            motion,
            last_motion: motion,
            rise: motion.velocity.y,
            backed: false,
            grounded: false,
            wedged: false,
            sunk_m: 0.0,
            calm_steps: 0,
            loose_steps: 0,
            leaf: Leaf::default(),
            piece,
        });
        self.hiding = (self.hiding + self.tree_of(row)).min(row + 1);
        self.frozen[0].reserve(row + 1);
        self.frozen[1].reserve(self.hiding);
        self.swap(row, self.loose);
        self.loose += 1;
        id
    }

    /// Takes out the piece in `row`.
    pub fn remove(&mut self, row: usize) -> Piece {
        let row = if row < self.loose {
            self.leave_the_loose(row)
        } else {
            self.frozen[self.tree_of(row)].remove(self.leaf[row]);
            row
        };
        self.swap(row, self.live() - 1);
        let Row { id, piece, .. } = self.pop().expect("the row exists");
        self.slots[id.slot as usize] = Slot { generation: id.generation.wrapping_add(1), row: FREE };
        self.free.push(id.slot);
        piece
    }

    /// Moves a loose piece among the frozen, at rest. Returns its new row.
    pub fn freeze(&mut self, row: usize) -> usize {
        self.set_motion(row, Motion::default());
        (self.last_motion[row], self.last_pose[row]) = (Motion::default(), self.pose[row]);
        (self.backed[row], self.grounded[row]) = (true, true);
        let (reach, tag) = (Vec3::splat(self.piece[row].radius_m), Thing::Piece(self.id[row]).tag());
        self.leaf[row] = self.frozen[self.tree_of(row)].insert(self.center[row], reach, tag);
        self.leave_the_loose(row)
    }

    fn leave_the_loose(&mut self, row: usize) -> usize {
        self.loose -= 1;
        self.swap(row, self.loose);
        self.loose
    }

    /// Moves a frozen piece among the loose. Returns its new row.
    pub fn thaw(&mut self, row: usize) -> usize {
        // It is as bedded in as when it froze, or it would slip before anything had moved it.
        (self.loose_steps[row], self.calm_steps[row]) = (0, crate::settle::GRIPPING_STEPS);
        self.frozen[self.tree_of(row)].remove(self.leaf[row]);
        self.swap(row, self.loose);
        self.loose += 1;
        self.loose - 1
    }

    /// Visits the rows of the frozen pieces that `beam` may meet.
    pub fn frozen_near(&self, beam: &Beam, visit: &mut dyn FnMut(usize)) {
        self.frozen.iter().for_each(|tree| self.search(tree, beam, visit));
    }

    /// The same for only the sections that are large enough to hold a closed cell.
    pub fn frozen_hiding_near(&self, beam: &Beam, visit: &mut dyn FnMut(usize)) {
        self.search(&self.frozen[1], beam, visit);
    }

    fn tree_of(&self, row: usize) -> usize {
        matches!(&self.piece[row].shape, Shape::Section { members, .. } if members.len() >= LEAST_CELL_MEMBERS).into()
    }

    fn search(&self, tree: &Tree, beam: &Beam, visit: &mut dyn FnMut(usize)) {
        tree.search(beam, &mut |tag| {
            if let Thing::Piece(id) = Thing::from_tag(tag) {
                visit(self.slots[id.slot as usize].row as usize);
            }
        });
    }

    /// One of the things in `row`: the piece itself, or else its members by turns.
    #[inline]
    pub fn thing(&self, row: usize, part: usize) -> Option<Thing> {
        match self.piece[row].shape {
            Shape::Solid(_) => (part == 0).then_some(Thing::Piece(self.id[row])),
            Shape::Section { building, ref members } => {
                members.get(part).map(|&index| Thing::Member(MemberId { building, index }))
            }
        }
    }

    /// All of them.
    pub fn things(&self, row: usize) -> impl Iterator<Item = Thing> {
        (0..).map_while(move |part| self.thing(row, part))
    }

    /// How an impulse and a twist about its centre of mass would change the motion of the piece in `row`.
    pub fn response(&self, row: usize, impulse_n_s: Vec3, twist: Vec3) -> Motion {
        let (mass, rotation) = (&self.piece[row].mass, self.pose[row].rotation);
        // By unit mass, so that a tower's determinant stays within a float's range.
        let spin = rotation * ((mass.inertia / mass.kg).inverse() * (rotation.conjugate() * twist)) / mass.kg;
        Motion { velocity: impulse_n_s / mass.kg, spin: if spin.is_finite() { spin } else { Vec3::ZERO } }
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
        (self.pose[row], self.last_pose[row], self.center[row]) =
            (pose, pose, pose.to_outer(self.piece[row].mass.center));
        (self.loose_steps[row], self.calm_steps[row], self.backed[row], self.grounded[row]) = (0, 0, false, false);
        self.last_motion[row] = Motion::default();
        self.set_motion(row, Motion::default());
    }

    /// Changes how the piece in `row` moves.
    #[inline]
    pub fn set_motion(&mut self, row: usize, motion: Motion) {
        (self.motion[row], self.rise[row]) = (motion, motion.velocity.y);
    }

    /// How a body would move that was part of the piece in `row`, with its centre at `point`.
    #[inline]
    pub fn motion_at(&self, row: usize, point: Vec3) -> Motion {
        let Motion { velocity, spin } = self.motion[row];
        Motion { velocity: velocity + spin.cross(point - self.center[row]), spin }
    }

    /// The most that any point of the piece in `row` moves in a second.
    #[inline]
    pub fn top_speed(&self, row: usize) -> f32 {
        self.motion[row].velocity.length() + self.motion[row].spin.length() * self.piece[row].radius_m
    }

    /// The speed at which the piece in `row` would have the energy of `motion` without spinning.
    #[inline]
    pub fn pace(&self, row: usize, motion: Motion) -> f32 {
        let (mass, spin) = (&self.piece[row].mass, self.pose[row].rotation.conjugate() * motion.spin);
        (motion.velocity.length_squared() + spin.dot(mass.inertia * spin) / mass.kg).sqrt()
    }

    /// Whether the place and the motion of the piece in `row` are finite.
    #[inline]
    pub fn is_finite(&self, row: usize) -> bool {
        (self.center[row] + self.motion[row].velocity + self.motion[row].spin).is_finite()
    }

    /// Whether the piece in `row` is at rest, or was until this step. Its velocity is then only the solver's residue,
    /// which deep in a pile is many times its true speed.
    #[inline]
    pub fn is_calm(&self, row: usize) -> bool {
        self.calm_steps[row] >= CALM_STEPS
    }
}
