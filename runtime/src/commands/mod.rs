//! Carries out what a game asks for: `inputs` between steps, and scheduled commands at the start of one.

pub(crate) mod bodies;
pub(crate) mod buildings;
pub(crate) mod fixtures;
pub(crate) mod inputs;
pub(crate) mod movers;
pub(crate) mod recoil;
mod spawn;

use rubble_jobs::Pool;
use rubble_sim::budget::Allowance;
use rubble_sim::change::Change;
use rubble_sim::fracture::{self, Broken, Explosive, FractureContext, FractureRequest};
use rubble_sim::pieces::ledger::Fate;
use rubble_sim::{Place, ShapeKey};

use crate::apply::{Applier, Done};
use crate::config::seconds;
use crate::entities::{Entities, RecentExplosion};
use crate::names::NameOwner;
use crate::schedule::Schedule;
use crate::spec::Command;
use crate::{Cause, Explosion};

pub(crate) fn execute(
    command: Command,
    applier: &mut Applier<'_>,
    entities: &mut Entities,
    schedule: &mut Schedule,
    allowance: &Allowance,
    pool: &Pool,
) -> Done {
    match command {
        Command::Piece(body) => spawn::piece(&body, false, applier, entities).map(drop),
        Command::Pour(heap) => spawn::pour(heap, applier, entities, schedule, pool),
        Command::Charge(explosive) => explode(explosive, Cause::Charge, applier, entities, allowance, pool),
        Command::Blast(explosive) => explode(explosive, Cause::Blast, applier, entities, allowance, pool),
        Command::Damage { center, reach_m, share } => {
            let requests = applier.query(|query, changes| fracture::damage(center, reach_m, share, query, changes));
            break_all(&requests, applier, allowance, pool)
        }
        Command::Fire(projectile) => {
            let dislodge_m_s = applier.config.rules.dislodge_m_s;
            let requests = applier.query(|query, changes| projectile.fire(query, dislodge_m_s, changes));
            break_all(&requests, applier, allowance, pool)
        }
        Command::Ignite(member) => {
            let Some(id) = member.key().member().filter(|&id| applier.structure.find(id).is_some()) else {
                return Ok(());
            };
            let (center, rules) = (applier.structure.center(id, applier.rubble), &applier.config.rules);
            let explosive = Explosive { center, reach_m: rules.gas_reach_m, speed_m_s: rules.gas_speed_m_s };
            explode(explosive, Cause::GasLine, applier, entities, allowance, pool)
        }
        Command::Remove(name) => match entities.names.owner(&name) {
            Some(NameOwner::Shape(ShapeKey::Fixture(index))) if applier.structure.building_on(index).is_some() => {
                Ok(())
            }
            Some(NameOwner::Shape(key)) => remove_namesakes(key, applier, entities),
            _ => Ok(()),
        },
    }
}

/// Applies the listed changes, then breaks what `requests` ask for, and detaches what that cuts off.
pub(crate) fn break_all(
    requests: &[FractureRequest],
    applier: &mut Applier<'_>,
    allowance: &Allowance,
    pool: &Pool,
) -> Done {
    applier.apply_listed()?;
    if requests.is_empty() {
        return Ok(());
    }
    let Applier { config, structure, rubble, journal, changes, .. } = applier;
    let context = FractureContext {
        structure,
        rubble,
        rules: &config.rules,
        limits: &|point, batch| allowance.fracture_limits(point, batch),
        seed: config.seed,
    };
    let Broken { coarse, remains } = context.fracture(requests, pool, changes);
    journal.totals.waits.coarser_breaks += coarse;
    remains.into_iter().try_for_each(|(id, remains)| applier.add_remains(id, remains))?;
    applier.apply_listed()?;
    applier.structure.regroup(applier.rubble, applier.changes);
    allowance.split_splinters(applier.rubble, applier.changes);
    applier.apply_listed()
}

fn explode(
    explosive: Explosive,
    cause: Cause,
    applier: &mut Applier<'_>,
    entities: &mut Entities,
    allowance: &Allowance,
    pool: &Pool,
) -> Done {
    let (Explosive { center, reach_m, .. }, step) = (explosive, applier.config.step);
    applier.journal.explode(Explosion { time_s: seconds(step), cause, center, reach_m, pieces: None });
    entities.world.spawn((RecentExplosion { center, reach_m, step },));
    let is_charge = cause == Cause::Charge;
    let mut requests = applier.query(|query, changes| explosive.damage_members(is_charge, query, changes));
    requests.extend(applier.query(|query, _| explosive.broken_pieces(is_charge, query)));
    // What comes out of a hole goes through the wall, and not outward from the centre into the rim.
    let (holes, breaks): (Vec<_>, Vec<_>) = requests.into_iter().partition(|request| request.hole.is_some());
    break_all(&breaks, applier, allowance, pool)?;
    applier.query(|query, changes| explosive.throw_pieces(is_charge, query, changes));
    break_all(&holes, applier, allowance, pool)
}

/// Quietly takes away all that an object's name stands for. For a member that fell alone, that is the piece it became.
fn remove_namesakes(key: ShapeKey, applier: &mut Applier<'_>, entities: &mut Entities) -> Done {
    for key in entities.names.namesakes(key, applier.structure) {
        match key {
            ShapeKey::Member(id) => {
                let member = applier.structure.member(id);
                if member.place != Place::Gone {
                    applier.journal.totals.ledgers.mass.removed += member.kg;
                    // Its gas line goes with it, and does not go off.
                    entities.cut_gas_line(id);
                    applier.apply(Change::RemoveMember(id))?;
                } else if let Some(heir) = member.heir {
                    applier.apply(Change::End(heir, Fate::Removed))?;
                }
            }
            ShapeKey::Piece(id) => applier.apply(Change::End(id, Fate::Removed))?,
            ShapeKey::Fixture(index) => fixtures::remove(index, applier, entities),
            ShapeKey::Ground => {}
        }
    }
    Ok(())
}
