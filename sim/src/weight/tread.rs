//! The weight of movers, which enters the support graph from outside.

use glam::{Vec3, Vec3Swizzles};

use super::rest::{Rest, Sent};
use super::{KeptRest, Supports};
use crate::Thing;
use crate::rubble::Rubble;
use crate::structure::{Holder, Structure};

/// A foot or a wheel, pressing straight down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tread {
    /// What it is on.
    pub on: Thing,
    /// Where.
    pub at: Vec3,
    /// How hard.
    pub force_n: f32,
}

impl Supports {
    /// Replaces all treads. Standing members feel them only if `loads_structure`.
    pub fn tread(&mut self, treads: &[Tread], structure: &Structure, rubble: &Rubble, loads_structure: bool) {
        let unchanged = self.treads.iter().map(|tread| &tread.0).eq(treads);
        if unchanged && self.treads.iter().all(|tread| tread.1.stands(structure, rubble)) {
            return;
        }
        while let Some((_, mut rest)) = self.treads.pop() {
            self.unsend(&mut rest);
        }
        for &tread in treads {
            let Tread { on, at, force_n } = tread;
            let Some(holder) = structure.holder(on, rubble) else { continue };
            let on_member = on.member().filter(|_| loads_structure || holder != Holder::Fixed).map(|member| {
                self.burdens.prepare(member, structure.member(member));
                structure.placed(member, holder, &rubble.pose).nearest(at)
            });
            let plan = [at.xz(); 2];
            let kept = KeptRest { on, own: None, point: at, plan, upward: 1.0, impulse_n_s: 0.0, lift_n_s: 0.0 };
            let sent = Sent { force_n, at: at.xz(), on_member, own_member: None };
            let rest = Rest { sent: Some(sent), ..kept.rest(holder) };
            self.deliver(&rest, &sent, 1.0);
            self.treads.push((tread, rest));
        }
    }
}
