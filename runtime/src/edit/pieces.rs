//! The life of a piece: its making, freezing, thawing and end.

use glam::{Mat3, Vec3};
use rubble_physx::{BodyId, Geometry, Hull, Mass, Motion, Part, Pose};
use rubble_sim::geometry::Polytope;
use rubble_sim::ledger::Fate;
use rubble_sim::rubble::{Collider, Piece, Shape, Solid};
use rubble_sim::structure::Place;
use rubble_sim::weight::Support;
use rubble_sim::{Material, PieceId, Thing};

use super::{Done, Edit};
use crate::{Error, Event, ObjectId};

/// A convex piece that is ready to be added. Making one needs nothing of the world, so many can be made at once.
pub(super) struct Blank {
    pub(super) solid: Solid,
    /// Where its centre is in the frame that its shape was given in.
    pub(super) center: Vec3,
    /// For a unit mass.
    pub(super) inertia: Mat3,
    pub(super) hull: Option<Hull>,
    pub(super) kg: f64,
    pub(super) breakable: bool,
    pub(super) prop: bool,
}

impl Blank {
    /// Breakable, and no prop.
    pub(super) fn new(polytope: Polytope, collider: Collider, material: Material, kg: f64) -> Result<Self, Error> {
        let (solid, center, inertia) = Solid::new(polytope, material, collider);
        let hull = (collider == Collider::Hull).then(|| Hull::new(solid.polytope.vertices())).transpose()?;
        Ok(Self { solid, center, inertia, hull, kg, breakable: true, prop: false })
    }

    /// Its one part, for the piece `id`.
    pub(super) fn part(&self, id: PieceId) -> Part<'_> {
        let geometry = match (&self.hull, self.solid.collider) {
            (Some(hull), _) => Geometry::Hull(hull),
            (_, Collider::Capsule(radius_m, half_m)) => Geometry::Capsule { radius_m, half_m },
            _ => Geometry::Box(self.solid.polytope.size() / 2.0),
        };
        Part { geometry, pose: Pose::default(), friction: self.solid.material.friction, tag: Thing::Piece(id).tag() }
    }

    pub(super) fn mass(&self) -> Mass {
        Mass { kg: self.kg as f32, center: Vec3::ZERO, inertia: self.inertia * self.kg as f32 }
    }

    pub(super) fn into_piece(self) -> Piece {
        let (mass, Self { solid, kg, breakable, prop, .. }) = (self.mass(), self);
        let (radius_m, thickness_m) = (solid.polytope.radius(), solid.size.min_element());
        Piece { shape: Shape::Solid(solid), kg, mass, radius_m, thickness_m, breakable, prop, serial: 0 }
    }
}

impl Edit<'_> {
    /// Adds a loose piece with its centre at `pose`.
    pub(super) fn add_solid(&mut self, blank: Blank, pose: Pose, motion: Motion) -> Result<PieceId, Error> {
        let id = self.rubble.next_id();
        let body = self.physics.scene.add_moving(pose, [blank.part(id)], &blank.mass())?;
        self.journal.news.added.push(ObjectId::piece(id));
        Ok(self.enter(blank.into_piece(), body, pose, motion))
    }

    /// Enters a piece that has its body in the columns and the books.
    pub(super) fn enter(&mut self, piece: Piece, body: BodyId, pose: Pose, motion: Motion) -> PieceId {
        self.physics.scene.set_motion(body, motion);
        let id =
            self.rubble.add(Piece { serial: self.journal.totals.books.pieces.created, ..piece }, body, pose, motion);
        self.journal.totals.books.pieces.created += 1;
        self.supports.admit(id);
        id
    }

    /// Adds to the motion of a piece, if it is loose.
    pub(super) fn push(&mut self, id: PieceId, change: Motion) {
        if let Some(row) = self.rubble.loose_row(id).filter(|_| change != Motion::default()) {
            let Motion { velocity, spin } = self.rubble.motion[row];
            let motion = Motion { velocity: velocity + change.velocity, spin: spin + change.spin };
            self.rubble.set_motion(row, motion);
            self.rubble.calm_steps[row] = 0;
            self.physics.scene.set_motion(self.rubble.body[row], motion);
        }
    }

    pub(super) fn freeze(&mut self, row: usize) -> Done {
        let id = self.rubble.id[row];
        self.physics.scene.freeze(self.rubble.body[row])?;
        self.supports.freeze(id, self.structure, self.rubble);
        if let Some(building) = self.rubble.piece[row].building() {
            // At rest it must carry itself without yielding, which takes a wave to find out.
            self.structure.touch(building);
        }
        self.tell_of(row, |object| Event::Freeze { object });
        self.rubble.freeze(row);
        self.journal.news.shifted.push(Thing::Piece(id));
        Ok(())
    }

    /// Thaws a piece, if it is frozen.
    pub(super) fn thaw(&mut self, id: PieceId) -> Done {
        if let Some(row) = self.rubble.frozen_row(id) {
            self.physics.scene.thaw(self.rubble.body[row], &self.rubble.piece[row].mass)?;
            self.supports.thaw(id, self.rubble.pose[row]);
            self.tell_of(row, |object| Event::Thaw { object });
            self.rubble.thaw(row);
            self.journal.totals.thawed += 1;
        }
        Ok(())
    }

    /// Has an event for each object of the piece in `row`.
    fn tell_of(&mut self, row: usize, event: impl Fn(ObjectId) -> Event) {
        self.rubble.things(row).for_each(|thing| self.journal.tell(event(ObjectId::of(thing))));
    }

    /// Takes a support from under the frozen pieces on it.
    pub(super) fn release(&mut self, support: Support) {
        self.supports.release(support, &mut self.backlog.unsupported);
    }

    /// Ends a piece, unless it has already ended.
    pub(super) fn end(&mut self, id: PieceId, fate: Fate) {
        let Some(row) = self.rubble.row(id) else { return };
        if let Some(trail) = self.entities.trail(id) {
            trail.fate = Some(fate);
            trail.center = Some(self.rubble.center[row]).filter(|center| center.is_finite()).unwrap_or(trail.center);
        }
        match fate {
            Fate::Retired => self.tell_of(row, |object| Event::Retire { object }),
            Fate::Lost => self.tell_of(row, |object| Event::Lost { object }),
            Fate::Chipped | Fate::Broken | Fate::Removed => {}
        }
        let mut part = 0;
        while let Some(thing) = self.rubble.thing(row, part) {
            match thing.member() {
                None => self.journal.news.removed.push(ObjectId::of(thing)),
                Some(member) if self.structure.member(member).place == Place::Section(id) => {
                    self.move_member(member, Place::Gone);
                }
                Some(_) => {}
            }
            part += 1;
        }
        self.release(Support::Piece(id));
        if row >= self.rubble.loose() {
            self.supports.thaw(id, self.rubble.pose[row]);
        }
        self.supports.forget(id);
        self.physics.scene.remove(self.rubble.body[row]);
        let piece = self.rubble.remove(row);
        self.journal.totals.books.close(fate, piece.kg);
    }

    /// Crushes a fragment to chips and dust.
    pub(super) fn crush(&mut self, id: PieceId) {
        let Some(row) = self.rubble.row(id) else { return };
        if let Some(solid) = self.rubble.piece[row].solid() {
            let center = self.rubble.center[row];
            self.journal.tell(Event::Crush { object: ObjectId::piece(id), center });
            self.journal.tell(Event::Dust {
                center,
                velocity: self.rubble.motion[row].velocity,
                mass_kg: self.rubble.piece[row].mass.kg,
                material: solid.material.index.into(),
            });
            self.end(id, Fate::Chipped);
        }
    }
}
