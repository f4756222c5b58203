//! Finds, from a step's contacts, which loose pieces have something under them.

use rubble_rigid::{Contact, slope};

use super::constants::{INTRUDING_M, PRESSING_RATIO};
use crate::ShapeKey;
use crate::pieces::Rubble;
use crate::pieces::rest::FALLING_M_S;
use crate::structure::{BodyRef, Structure};

/// Keeps the columns `backed`, `grounded`, `wedged`, `sunk_m` and `intruding`, and the list `mingling`.
#[derive(Debug, Default)]
pub struct Footings {
    /// The rows of loose pieces, each with that of a loose solid piece that pushes it up, or none for a fixed thing.
    stacked: Vec<(usize, Option<usize>)>,
    /// By row, whether such pushes lead down from it to something fixed.
    chained: Vec<bool>,
    /// The rows of pieces that a section presses down.
    rammed: Vec<usize>,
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
        rubble.mingling.clear();
        for contact in contacts.iter().filter(|contact| contact.impulse_n_s > 0.0) {
            let side = usize::from(contact.normal.y < 0.0);
            let keys = [side, 1 - side].map(|side| ShapeKey::from_tag(contact.tags[side]));
            let all = keys.map(|key| structure.body_ref(key, rubble).and_then(BodyRef::row));
            let rows = all.map(|row| row.filter(|&row| row < loose));
            if all.into_iter().flatten().any(|row| rubble.light[row]) {
                rubble.mingling.extend(rows.into_iter().flatten().map(|row| rubble.id[row]));
            }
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
                [Some(upper), lower] => {
                    rubble.backed[upper] |= rubble.rise[upper] > -FALLING_M_S;
                    self.rammed.extend(lower.filter(|_| rubble.is_section(upper)));
                    // A piece that lies in a section may be under that same section too, so sections ground nothing.
                    if lower.is_none() || keys[1].member().is_none() {
                        self.stacked.push((upper, lower));
                    }
                }
            }
        }
        rubble.intruding[..loose].fill(false);
        self.intruding.drain(..).for_each(|row| rubble.intruding[row] = true);
        self.pressed.iter().for_each(|&row| rubble.wedged[row] = true);

        ground(&mut self.stacked, &mut rubble.grounded, |row| rubble.backed[row]);
        self.chained.clear();
        self.chained.extend(&rubble.grounded[..loose]);
        // The solver lets a deep stack give way under a section like a damper, with too little force to break anything.
        // So what a section drives into a pile bears it as firm ground does, however fast it is being pushed down.
        ground(&mut self.stacked, &mut self.chained, |_| true);
        self.rammed.drain(..).for_each(|row| rubble.grounded[row] = self.chained[row]);
    }
}

/// Marks the rows that `may_rest` and that `stacked` leads down from to something fixed, and takes those out of it.
fn ground(stacked: &mut Vec<(usize, Option<usize>)>, grounded: &mut [bool], may_rest: impl Fn(usize) -> bool) {
    loop {
        let before = stacked.len();
        stacked.retain(|&(upper, lower)| {
            grounded[upper] |= may_rest(upper) && lower.is_none_or(|lower| grounded[lower]);
            !grounded[upper]
        });
        if stacked.len() == before {
            return;
        }
    }
}
