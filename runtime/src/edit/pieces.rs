//! The life of a piece: its making, freezing, thawing and end.

use glam::Mat3;
use rubble_physx::{BodyId, Geometry, Hull, Mass, Motion, Part, Pose};
use rubble_sim::geometry::Polytope;
use rubble_sim::ledger::Fate;
use rubble_sim::rubble::{Piece, Shape, Solid};
use rubble_sim::structure::Place;
use rubble_sim::weight::Support;
use rubble_sim::{Material, MemberId, PieceId, Thing};

use super::{Done, Edit};
use crate::entities::Trail;
use crate::{Error, Event, ObjectId};

/// A convex piece that is ready to be added. Making one needs nothing of the world, so many can be made at once.
pub(super) struct Blank {
    pub(super) solid: Solid,
    /// Where its centre is in the frame that its shape was given in.
    pub(super) center: glam::Vec3,
    /// For a unit mass.
    inertia: Mat3,
    /// None for a box.
    hull: Option<Hull>,
    pub(super) kg: f64,
}

impl Blank {
    pub(super) fn cuboid(half: glam::Vec3, material: Material, kg: f64) -> Self {
        let (solid, center, inertia) = Solid::new(Polytope::cuboid(half), material);
        Self { solid, center, inertia, hull: None, kg }
    }

    pub(super) fn convex(polytope: Polytope, material: Material, kg: f64) -> Result<Self, Error> {
        let (solid, center, inertia) = Solid::new(polytope, material);
        let hull = Some(Hull::new(solid.polytope.vertices())?);
        Ok(Self { solid, center, inertia, hull, kg })
    }
}

impl Edit<'_> {
    /// Adds a loose piece with its centre at `pose`.
    pub(super) fn add_solid(
        &mut self,
        blank: Blank,
        pose: Pose,
        motion: Motion,
        breakable: bool,
    ) -> Result<PieceId, Error> {
        let Blank { solid, inertia, hull, kg, .. } = blank;
        let thing = Thing::Piece(self.rubble.next_id());
        let geometry = hull.as_ref().map_or(Geometry::Box(solid.polytope.size() / 2.0), Geometry::Hull);
        let part = Part { geometry, pose: Pose::default(), friction: solid.material.friction, tag: thing.tag() };
        let mass = Mass { kg: kg as f32, center: glam::Vec3::ZERO, inertia: inertia * kg as f32 };
        let body = self.physics.scene.add_moving(pose, [part], &mass)?;
        let (radius_m, thickness_m) = (solid.polytope.radius(), solid.size.min_element());
        self.journal.news.added.push(ObjectId(thing));
        Ok(self.enter(
            Piece { shape: Shape::Solid(solid), kg, mass, radius_m, thickness_m, breakable, serial: 0 },
            body,
            pose,
            motion,
        ))
    }

    /// Enters a piece that has its body in the columns and the books.
    pub(super) fn enter(&mut self, piece: Piece, body: BodyId, pose: Pose, motion: Motion) -> PieceId {
        self.physics.scene.set_motion(body, motion);
        let id = self.rubble.add(Piece { serial: self.journal.books.pieces.created, ..piece }, body, pose, motion);
        self.journal.books.pieces.created += 1;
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
        if let Shape::Section { building, .. } = self.rubble.piece[row].shape {
            // At rest it must carry itself without yielding, which takes a wave to find out.
            self.structure.buildings[building as usize].revision += 1;
        }
        self.rubble.freeze(row);
        self.journal.news.frozen.push(id);
        Ok(())
    }

    /// Thaws a piece, if it is frozen.
    pub(super) fn thaw(&mut self, id: PieceId) -> Done {
        if let Some(row) = self.rubble.frozen_row(id) {
            self.physics.scene.thaw(self.rubble.body[row], &self.rubble.piece[row].mass)?;
            self.supports.thaw(id, self.rubble.pose[row]);
            self.rubble.thaw(row);
            self.journal.thawed += 1;
        }
        Ok(())
    }

    /// Takes a support from under the frozen pieces on it.
    pub(super) fn release(&mut self, support: Support) {
        self.supports.release(support, &mut self.backlog.unsupported);
    }

    /// Ends a piece, unless it has already ended.
    pub(super) fn end(&mut self, id: PieceId, fate: Fate) {
        let Some(row) = self.rubble.row(id) else { return };
        if let Some(entity) = self.entities.trails.remove(&id)
            && let Ok(mut trail) = self.entities.world.get::<&mut Trail>(entity)
        {
            trail.fate = Some(fate);
            trail.center = Some(self.rubble.center[row]).filter(|center| center.is_finite()).unwrap_or(trail.center);
        }
        match &self.rubble.piece[row].shape {
            Shape::Solid(_) => self.journal.news.removed.push(ObjectId(Thing::Piece(id))),
            Shape::Section { building, members } => {
                let (building, members) = (*building, members.clone());
                for member in members.into_iter().map(|index| MemberId { building, index }) {
                    if self.structure.member(member).place == Place::Section(id) {
                        self.move_member(member, Place::Gone);
                    }
                }
            }
        }
        self.release(Support::Piece(id));
        if row >= self.rubble.loose() {
            self.supports.thaw(id, self.rubble.pose[row]);
        }
        self.supports.forget(id);
        self.physics.scene.remove(self.rubble.body[row]);
        let piece = self.rubble.remove(row);
        self.journal.books.close(fate, piece.kg);
    }

    /// Crushes a fragment to chips and dust.
    pub(super) fn crush(&mut self, id: PieceId) {
        let Some(row) = self.rubble.row(id) else { return };
        if let Some(solid) = self.rubble.piece[row].solid() {
            self.journal.news.events.push(Event::Dust {
                center: self.rubble.center[row],
                velocity: self.rubble.motion[row].velocity,
                mass_kg: self.rubble.piece[row].mass.kg,
                material: solid.material.index.into(),
            });
            self.end(id, Fate::Chipped);
        }
    }
}
