//! Copies what a weighing found into the pieces' columns, where hits are judged against it while the next one runs.

use glam::Vec2;

use super::Supports;
use super::contact::SupportContact;
use crate::pieces::{Bedding, Floor, Rubble};
use crate::structure::Structure;
use crate::{Material, ShapeKey};

fn friction(key: ShapeKey, structure: &Structure, rubble: &Rubble) -> f32 {
    let material = match key {
        ShapeKey::Ground => None,
        ShapeKey::Fixture(index) => structure.fixtures.get(index).map(|fixture| &fixture.material),
        ShapeKey::Member(id) => structure.find(id).map(|member| &member.material),
        ShapeKey::Piece(id) => rubble.row(id).and_then(|row| rubble.piece[row].solid()).map(|solid| &solid.material),
    };
    material.unwrap_or(&Material::CONCRETE).friction
}

impl Supports {
    /// Sets the `bedding` of each piece that was weighed since the last call.
    pub fn publish(&mut self, structure: &Structure, rubble: &mut Rubble) {
        if !std::mem::take(&mut self.is_unpublished) {
            return;
        }
        // Each piece comes after all that it rests on.
        for &id in &self.order.held {
            let Some(row) = rubble.row(id) else { continue };
            let node = self.node(id);
            let bearing = || node.contacts.iter().filter(|contact| contact.share > 0.0);
            let floor = |contact: &SupportContact| match contact.on.member() {
                Some(member) => Some(Floor { member, point: contact.at, share: contact.share }),
                None => {
                    let floor = rubble.bedding[rubble.row(contact.on_piece?)?].floor?;
                    Some(Floor { share: floor.share * contact.share, ..floor })
                }
            };
            let floors = || bearing().filter(|_| node.over_member).filter_map(floor);
            let floor = floors().max_by(|a, b| a.share.total_cmp(&b.share)).map(|main| Floor {
                share: floors().filter(|floor| floor.member == main.member).map(|floor| floor.share).sum(),
                ..main
            });
            let plan = node
                .contacts
                .iter()
                .fold([Vec2::MAX, Vec2::MIN], |[low, high], at| [low.min(at.low), high.max(at.high)]);
            let friction = bearing().max_by(|a, b| a.share.total_cmp(&b.share)).map_or(0.0, |main| {
                let own = main.own.map_or(ShapeKey::Piece(id), ShapeKey::Member);
                (friction(own, structure, rubble) + friction(main.on, structure, rubble)) / 2.0
            });
            if !node.contacts.is_empty() {
                rubble.bedding[row] = Bedding { load_n: node.load_n, plan, friction, floor };
            }
        }
    }
}
