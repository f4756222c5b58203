//! Gives solid pieces their bodies and actors, takes those away, and lays light pieces down.

use glam::Vec3Swizzles;
use rubble_rigid::BodyId;
use rubble_sim::change::Landing;
use rubble_sim::pieces::{Bedding, Flight, Shape};
use rubble_sim::{GRAVITY_M_S2, PieceId, SupportKey};

use super::{Applier, Done};
use crate::physics::parts;

impl Applier<'_> {
    pub(super) fn add_body(&mut self, id: PieceId) -> Done {
        let Self { physics, rubble, .. } = self;
        let Some(row) = rubble.light_row(id) else { return Ok(()) };
        match rubble.piece[row].solid().filter(|_| rubble.body[row] == BodyId::NONE) {
            Some(solid) => {
                rubble.body[row] =
                    physics.scene.add_moving(rubble.pose[row], [parts::fragment(solid, id)], &rubble.mass(row))?;
            }
            None => physics.scene.thaw(rubble.body[row], &rubble.mass(row))?,
        }
        physics.scene.set_motion(rubble.body[row], rubble.motion[row]);
        // It may overlap whatever it has passed or lain among as a light piece.
        let has_flown = rubble.loose_steps[row] > 0 || rubble.calm_steps[row] > 0;
        rubble.intruding[row] |= std::mem::take(&mut rubble.light[row]) && has_flown;
        (rubble.loose_steps[row], rubble.whole_of[row]) = (0, 0);
        rubble.join_the_loose(row);
        Ok(())
    }

    pub(super) fn lighten(&mut self, id: PieceId) {
        let Some(row) = self.rubble.moving_row(id) else { return };
        let rubble = &mut *self.rubble;
        let row = if row < rubble.loose() { rubble.leave_the_loose(row) } else { row };
        let body = std::mem::replace(&mut rubble.body[row], BodyId::NONE);
        if body != BodyId::NONE {
            self.physics.scene.remove(body);
        }
        (rubble.light[row], rubble.calm_steps[row], rubble.flight[row]) = (true, 0, Flight::default());
        self.supports.release(SupportKey::Piece(id));
        self.supports.lift(id);
    }

    pub(super) fn add_actor(&mut self, id: PieceId) -> Done {
        let row = self.rubble.frozen_row(id).filter(|&row| self.rubble.body[row] == BodyId::NONE);
        let Some((row, solid)) = row.and_then(|row| Some((row, self.rubble.piece[row].solid()?))) else {
            return Ok(());
        };
        let body = self.physics.scene.add_fixed(self.rubble.pose[row], [parts::fragment(solid, id)])?;
        self.rubble.set_actor(row, body);
        Ok(())
    }

    pub(super) fn drop_actor(&mut self, id: PieceId) {
        let Some(row) = self.rubble.frozen_row(id).filter(|&row| self.rubble.has_actor(row)) else { return };
        if let Shape::Solid(solid) = &mut self.rubble.piece[row].shape {
            self.physics.scene.remove(self.rubble.body[row]);
            solid.drop_hull();
            self.rubble.set_actor(row, BodyId::NONE);
        }
    }

    pub(super) fn lay(&mut self, id: PieceId, landing: &Landing) {
        let Some(row) = self.rubble.light_row(id) else { return };
        if !self.supports.lay(id, landing, self.structure, self.rubble) {
            return self.rubble.flight[row].steps_left = 0;
        }
        let (rubble, center) = (&mut *self.rubble, landing.pose.position);
        (rubble.pose[row], rubble.center[row]) = (landing.pose, center);
        // Until it is weighed.
        rubble.bedding[row] = Bedding {
            load_n: rubble.mass_kg[row] * GRAVITY_M_S2,
            plan: [-1.0, 1.0].map(|side| center.xz() + side * rubble.radius_m[row]),
            friction: rubble.flight[row].friction,
            floor: None,
        };
        self.freeze_row(row);
    }
}
