//! Finds, from a step's contacts, which loose pieces have something under them.

use rubble_rigid::{Contact, slope};

use super::constants::{INTRUDING_M, PRESSING_RATIO};
use crate::ShapeKey;
use crate::pieces::Rubble;
use crate::pieces::rest::FALLING_M_S;
use crate::structure::{BodyRef, Structure};

/// Keeps the columns `backed`, `grounded`, `wedged`, `sunk_m` and `intruding`.
#[derive(Debug, Default)]
pub struct Footings {
    /// The rows of solid pieces, each after the row of one that it pushes up. Both are loose.
    stacked: Vec<(u32, u32)>,
    /// The rows of pieces that something fixed presses down.
    pressed: Vec<usize>,
    /// The rows of pieces that go on intruding.
    intruding: Vec<usize>,
}

impl Footings {
    /// Marks the loose pieces anew.
    pub fn mark(&mut self, rubble: &mut Rubble, structure: &Structure, contacts: &[Contact]) {
        let loose = rubble.loose();
        rubble.backed[..loose].fill(false);
        rubble.grounded[..loose].fill(false);
        rubble.wedged[..loose].fill(true);
        rubble.sunk_m[..loose].fill(0.0);
        self.stacked.clear();
        self.pressed.clear();
        for contact in contacts.iter().filter(|contact| contact.impulse_n_s > 0.0) {
            let side = usize::from(contact.normal.y < 0.0);
            let keys = [side, 1 - side].map(|side| ShapeKey::from_tag(contact.tags[side]));
            let rows =
                keys.map(|key| structure.body_ref(key, rubble).and_then(BodyRef::row).filter(|&row| row < loose));
            if contact.depth_m > INTRUDING_M {
                // The solver cannot keep a far heavier body out of a piece, so that overlap too stands for crushing.
                let is_pressed = |row: usize| {
                    rows.into_iter().flatten().any(|other| rubble.mass_kg[other] > PRESSING_RATIO * rubble.mass_kg[row])
                };
                self.intruding
                    .extend(rows.into_iter().flatten().filter(|&row| rubble.intruding[row] || is_pressed(row)));
            }
            match rows {
                [Some(a), Some(b)] => (rubble.wedged[a], rubble.wedged[b]) = (false, false),
                [Some(row), None] | [None, Some(row)] => rubble.sunk_m[row] = rubble.sunk_m[row].max(contact.depth_m),
                [None, None] => {}
            }
            match rows {
                _ if contact.normal.y.abs() <= slope::BACKING => {}
                [None, lower] => self.pressed.extend(lower),
                [Some(upper), lower] if rubble.rise[upper] > -FALLING_M_S => {
                    rubble.backed[upper] = true;
                    rubble.grounded[upper] |= lower.is_none();
                    // A piece that lies in a section may be under that same section too, so sections ground nothing.
                    let solid = lower.filter(|_| keys[1].member().is_none());
                    self.stacked.extend(solid.map(|lower| (upper as u32, lower as u32)));
                }
                _ => {}
            }
        }
        rubble.intruding[..loose].fill(false);
        self.intruding.drain(..).for_each(|row| rubble.intruding[row] = true);
        self.pressed.iter().for_each(|&row| rubble.wedged[row] = true);
        loop {
            let before = self.stacked.len();
            self.stacked.retain(|&(upper, lower)| {
                rubble.grounded[upper as usize] |= rubble.grounded[lower as usize];
                !rubble.grounded[upper as usize]
            });
            if self.stacked.len() == before {
                return;
            }
        }
    }
}
