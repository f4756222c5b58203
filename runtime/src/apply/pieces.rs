//! The life of a piece: its making, freezing, thawing and end.

use glam::{Quat, Vec3};
use rubble_rigid::{BodyId, Motion, Pose};
use rubble_sim::change::{FreezeCause, NewPiece};

use rubble_sim::pieces::ledger::Fate;
use rubble_sim::pieces::{Origin, PieceDef, Shape};
use rubble_sim::{PieceId, Place, ShapeKey, SupportKey};

use super::{Applier, Done};
use crate::heritage::{Ancestor, Legacy};
use crate::physics::parts;
use crate::{Error, Event, ObjectId, Tier};

/// Past this many pieces, room is made for all that the safety limit allows. Growing the columns later would copy them in
/// the middle of a collapse, and room that is not used takes no memory.
const FEW_PIECES: usize = 1_024;

impl Applier<'_> {
    pub(super) fn spawn(&mut self, new: NewPiece, light: bool) -> Done {
        self.journal.totals.ledgers.mass.created += new.def.kg;
        self.add_solid(new, light).map(drop)
    }

    pub(super) fn add_solid(
        &mut self,
        NewPiece { def, pose, motion }: NewPiece,
        light: bool,
    ) -> Result<PieceId, Error> {
        let id = self.rubble.next_id();
        let body = if light {
            BodyId::NONE
        } else {
            self.physics.scene.add_moving(pose, [parts::fragment(&def.solid, id)], &def.mass())?
        };
        self.journal.feed.added.push(ObjectId::piece(id));
        Ok(self.add_row(def.into(), body, pose, motion))
    }

    /// Enters a piece that has its body, or is light, in the columns, the ledger and the support graph.
    pub(super) fn add_row(&mut self, def: PieceDef, body: BodyId, pose: Pose, motion: Motion) -> PieceId {
        if body != BodyId::NONE {
            self.physics.scene.set_motion(body, motion);
        }
        if self.rubble.live() == FEW_PIECES {
            let more = self.config.live_pieces.min(Tier::HIGH.live_pieces) as usize;
            self.rubble.reserve(more);
            self.supports.reserve(more);
            self.journal.heritage.reserve(more);
        }
        let id = self.rubble.add(def, self.journal.totals.ledgers.pieces.created, body, pose, motion);
        self.journal.totals.ledgers.pieces.created += 1;
        self.supports.admit(id);
        self.journal.heritage.admit(id, None);
        id
    }

    /// Records that a new piece was at `pose` in the frame of its parent, and was scaled by `shrink`.
    pub(super) fn inherit(&mut self, id: PieceId, legacy: Legacy, pose: Pose, shrink: Vec3) {
        let Legacy { parent, descent, ancestor } = legacy;
        self.journal.heritage.admit(id, Some((descent.passed_on(parent, pose, shrink), ancestor)));
        let distance_m = |point: Vec3| {
            let solid = self.rubble.row(id).and_then(|row| self.rubble.piece[row].solid());
            solid.map_or(f32::MAX, |solid| solid.half_spaces.height(point))
        };
        self.journal.heritage.offer(parent, (ObjectId::piece(id), pose), distance_m);
    }

    /// Notes for navmeshes that the piece in `row` has begun or ceased to lie frozen.
    pub(crate) fn mark_region(&mut self, row: usize) {
        self.journal.feed.regions.add(self.rubble.center[row], Vec3::splat(self.rubble.radius_m[row]));
    }

    pub(super) fn push(&mut self, id: PieceId, change: Motion) {
        if let Some(row) = self.rubble.moving_row(id).filter(|_| change != Motion::default()) {
            let Motion { velocity, spin } = self.rubble.motion[row];
            let motion = Motion { velocity: velocity + change.velocity, spin: spin + change.spin };
            self.rubble.set_motion(row, motion);
            (self.rubble.calm_steps[row], self.rubble.flight[row].steps_left) = (0, 0);
            if row < self.rubble.loose() {
                self.physics.scene.set_motion(self.rubble.body[row], motion);
            }
        }
    }

    pub(super) fn advance(&mut self, id: PieceId, seconds: f32) {
        let Some(row) = self.rubble.moving_row(id) else { return };
        let rubble = &mut *self.rubble;
        let Motion { velocity, spin } = rubble.motion[row].scaled(seconds);
        let rotation = (Quat::from_scaled_axis(spin) * rubble.pose[row].rotation).normalize();
        rubble.center[row] += velocity;
        rubble.pose[row] = Pose { position: rubble.center[row] - rotation * rubble.local_center[row], rotation };
        if row < rubble.loose() {
            self.physics.scene.teleport(rubble.body[row], rubble.pose[row]);
        }
    }

    pub(super) fn freeze(&mut self, id: PieceId, cause: FreezeCause) -> Done {
        let Some(row) = self.rubble.moving_row(id) else { return Ok(()) };
        if let FreezeCause::UnderTerrain(terrain) = cause {
            self.supports.bed(id, ShapeKey::Fixture(terrain), self.rubble.center[row], self.rubble.radius_m[row]);
        }
        if row < self.rubble.loose() {
            self.physics.scene.freeze(self.rubble.body[row])?;
        }
        self.supports.freeze(id, self.structure, self.rubble);
        if cause == FreezeCause::Lodged {
            self.supports.jam(id);
        }
        if let Some(building) = self.rubble.piece[row].building() {
            // At rest it must carry itself without yielding, which takes a wave to find out.
            self.structure.touch(building);
        }
        self.freeze_row(row);
        Ok(())
    }

    /// Moves a piece that has its supports among the frozen, and tells the game.
    pub(super) fn freeze_row(&mut self, row: usize) {
        self.tell_of(row, |object| Event::Freeze { object });
        self.journal.feed.shifted.push(ShapeKey::Piece(self.rubble.id[row]));
        self.mark_region(row);
        self.rubble.freeze(row);
    }

    pub(super) fn thaw(&mut self, id: PieceId) -> Done {
        if let Some(row) = self.rubble.frozen_row(id) {
            self.supports.thaw(id, self.rubble.pose[row]);
            self.tell_of(row, |object| Event::Thaw { object });
            self.mark_region(row);
            let row = self.rubble.thaw(row);
            self.journal.totals.thawed += 1;
            if self.rubble.is_section(row)
                || (self.rubble.piece[row].origin != Origin::Debris && !self.rubble.light[row])
            {
                return self.add_body(id);
            }
            self.rubble.unplaced.push(id);
        }
        Ok(())
    }

    /// Sends an event for each object of the piece in `row`.
    fn tell_of(&mut self, row: usize, event: impl Fn(ObjectId) -> Event) {
        self.rubble.keys(row).for_each(|key| self.journal.tell(event(ObjectId::of(key))));
    }

    pub(super) fn end(&mut self, id: PieceId, fate: Fate) {
        let Some(row) = self.rubble.row(id) else { return };
        self.journal.ended.push((id, fate, self.rubble.center[row]));
        match fate {
            Fate::Retired => self.tell_of(row, |object| Event::Retire { object }),
            Fate::Lost => self.tell_of(row, |object| Event::Lost { object }),
            Fate::Chipped | Fate::Broken | Fate::Removed => {}
        }
        let mut part = 0;
        while let Some(key) = self.rubble.key(row, part) {
            match key.member() {
                None => self.journal.feed.removed.push(ObjectId::of(key)),
                Some(member) if self.structure.member(member).place == Place::Section(id) => {
                    self.move_member(member, Place::Gone);
                }
                Some(_) => {}
            }
            part += 1;
        }
        self.supports.release(SupportKey::Piece(id));
        if row >= self.rubble.moving() {
            self.mark_region(row);
            self.supports.thaw(id, self.rubble.pose[row]);
        }
        self.supports.forget(id);
        if self.rubble.body[row] != BodyId::NONE {
            self.physics.scene.remove(self.rubble.body[row]);
        }
        let piece = self.rubble.remove(row);
        self.journal.totals.ledgers.close(fate, piece.kg);
        let ancestor = &mut self.journal.heritage.ancestors[id.slot as usize];
        *ancestor = match piece.shape {
            Shape::Solid(solid) if fate == Fate::Broken => {
                ancestor.take().or_else(|| Some(Ancestor::piece(solid.polytope)))
            }
            _ => None,
        };
    }

    pub(super) fn crush(&mut self, id: PieceId) {
        let Some(row) = self.rubble.row(id) else { return };
        if let Some(solid) = self.rubble.piece[row].solid() {
            let center = self.rubble.center[row];
            self.journal.tell(Event::Crush { object: ObjectId::piece(id), center });
            self.journal.tell(Event::Dust {
                center,
                velocity: self.rubble.motion[row].velocity,
                mass_kg: self.rubble.mass_kg[row],
                material: solid.material.index.into(),
            });
            self.end(id, Fate::Chipped);
        }
    }
}
