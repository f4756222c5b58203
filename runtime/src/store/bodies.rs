//! Saves and restores joints, and what a game has set on its bodies.

use rubble_rigid::Touch;
use rubble_sim::ShapeKey;
use rubble_sim::joint::Joint;

use super::{Stores, capture, restore, v2};
use crate::apply::{Applier, Done};
use crate::commands::bodies::{set_gait, set_layers, set_strength};
use crate::entities::{Entities, Mover};
use crate::joints::end_ids;
use crate::state::State;
use crate::{Error, Layers, ObjectId};

impl State {
    pub(super) fn bodies(&self) -> v2::Bodies {
        let (physics, journal) = (self.physics.read(), self.journal.read());
        let (entities, structure) = (self.entities.read(), self.structure.read());
        let joint = |(&id, &Joint { ref freedom, strength_n, strength_nm, force_n }): (&u64, &Joint)| {
            let [a, b] = end_ids(id)
                .map(|end| journal.heritage.attachments.get(&end).map(|own| (own.to, capture::pose(own.pose))));
            v2::Joint {
                id,
                freedom: Stores::store(freedom),
                strength_n,
                strength_nm,
                force_n,
                ends: a.zip(b).map(Into::into),
            }
        };
        let movers = structure.fixtures.iter().filter_map(|(index, fixture)| {
            let Mover { velocity, walker, is_crushed, .. } = *entities.fixture::<Mover>(index)?;
            let walker = walker.map(|(gait, own)| v2::Walker {
                gait: Stores::store(&gait),
                wish: own.wish,
                drift: own.drift,
                ground: own.ground.map(|(key, touch)| (ObjectId::of(key), [touch.point, touch.normal])),
            });
            let (id, strength_n) = (ObjectId::of(ShapeKey::Fixture(index)), fixture.ram.map(|ram| ram.strength_n));
            Some(v2::Mover { id, velocity, strength_n, is_crushed, walker })
        });
        v2::Bodies {
            joints: physics.joints.all.iter().map(joint).collect(),
            last_joint: physics.joints.last_id,
            movers: movers.collect(),
            layers: entities.layers.iter().map(|(&id, layers)| (id, layers.0)).collect(),
        }
    }
}

pub(super) fn restore(bodies: &v2::Bodies, applier: &mut Applier<'_>, entities: &mut Entities) -> Done {
    for &v2::Joint { id, ref freedom, strength_n, strength_nm, force_n, ends } in &bodies.joints {
        let joint = Joint { freedom: freedom.live(), strength_n, strength_nm, force_n };
        match ends {
            Some(ends) => applier.put_joint(id, joint, ends.map(|(on, at)| (on.key(), restore::pose(at)))),
            None => (_, applier.journal.heritage.ends_changed) = (applier.physics.joints.all.insert(id, joint), true),
        }
    }
    applier.physics.joints.last_id = bodies.last_joint;
    for saved in &bodies.movers {
        saved
            .strength_n
            .into_iter()
            .try_for_each(|strength_n| set_strength(saved.id, strength_n, applier, entities))?;
        saved.walker.iter().try_for_each(|walker| set_gait(saved.id, walker.gait.live(), applier, entities))?;
        let mover = if let ShapeKey::Fixture(index) = saved.id.key() { entities.mover_mut(index) } else { None };
        let mover = mover.ok_or_else(|| Error::Input(format!("{:?} is not a mover", saved.id)))?;
        (mover.velocity, mover.is_crushed) = (saved.velocity, saved.is_crushed);
        if let (Some((_, walker)), Some(saved)) = (&mut mover.walker, &saved.walker) {
            let ground = saved.ground.map(|(on, [point, normal])| (on.key(), Touch { distance_m: 0.0, point, normal }));
            (walker.wish, walker.drift, walker.ground) = (saved.wish, saved.drift, ground);
        }
    }
    bodies.layers.iter().try_for_each(|&(id, layers)| set_layers(id, Layers(layers), applier, entities))
}
