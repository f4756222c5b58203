//! The step graph. Its order follows from what each job declares:
//!
//! ```text
//! commands -+-> physx --------------------+-> read_back -> impacts -> fracture -> apply
//!           +-> debris -------------------+
//!           +-> scan -> buckets           |
//!           +-> weight -+-> loads --------+
//!                       +-> settle -------+
//! ```
//!
//! The jobs beside `physx` work on the columns of the step before.

mod commands;
mod fracture;
mod read_back;
mod upkeep;

use rubble_jobs::{Gathered, Graph};
use rubble_profiling::Recorder;
use rubble_rigid::{Contact, Manifold};
use rubble_sim::eruption::{Cause, mark_thrown};
use rubble_sim::impact::{ImpactContext, ram};
use rubble_sim::pieces::Rubble;
use rubble_sim::statics::{LoadContext, LocalModels};
use rubble_sim::structure::Structure;
use rubble_sim::support::{Footings, WeightContext};
use rubble_sim::{STEP_S, steps};

use self::commands::CommandsJob;
use self::read_back::read_back;
use crate::apply::Applier;
use crate::commands::recoil;
use crate::config::{Config, seconds};
use crate::entities::RecentExplosion;
use crate::physics::Physics;
use crate::state::State;
use crate::{Error, Eruptions, physics};

pub(crate) fn graph(state: &State, recorder: &Recorder) -> Result<Graph, Error> {
    let State { config, physics, rubble, contacts, structure, loads, supports, entities, schedule, .. } = state;
    let State { allowance, failures, caps, locals, scan, grid, settler, impacts, debris, .. } = state;
    let (mut commands, mut footings, mut readings) = (CommandsJob::default(), Footings::default(), Gathered::default());
    let scene = || (config.reads(), rubble.reads(), structure.reads(), allowance.reads());
    let graph = Graph::builder()
        .recorder(recorder)
        .job(
            "commands",
            (
                state.applying(),
                entities.writes(),
                schedule.writes(),
                allowance.writes(),
                (loads.writes(), locals.writes()),
            ),
            move |(refs, entities, schedule, allowance, (loads, locals)), pool| {
                let mut applier = Applier::new(refs);
                let outcome = commands.run(&mut applier, entities, schedule, allowance, pool);
                applier.journal.note(outcome);
                applier.connect_joints(loads);
                loads.wake_changed(applier.structure);
                loads.share(applier.structure, locals);
            },
        )
        .job(
            "physx",
            (scene(), locals.reads(), physics.writes(), caps.writes()),
            |((config, rubble, structure, _), locals, physics, caps), pool| {
                let (moving, context) =
                    (rubble.loose() > 0 || physics.driven, impact_context(config, rubble, structure, locals));
                caps.begin(config.step);
                let Physics { scene, joints, rams, rammed, .. } = physics;
                rammed.clear();
                physics::query(config, structure, rubble, |query| {
                    rams.iter().for_each(|&index| ram(index, query, caps, &context, rammed));
                });
                let modify = |mut manifold: Manifold<'_>| {
                    joints.clear(&mut manifold);
                    caps.modify(manifold, &context);
                };
                physics.stepped = moving.then(|| Ok(scene.step_modifying(STEP_S, pool, &modify)?));
            },
        )
        .job("debris", (scene(), debris.writes()), |((config, rubble, structure, _), debris), pool| {
            physics::query(config, structure, rubble, |query| debris.run(query, pool));
        })
        .job(
            "scan",
            (config.reads(), rubble.reads(), entities.reads(), scan.writes()),
            |(config, rubble, entities, scan), pool| {
                if scans(config) {
                    let mut recent = entities.world.query::<&RecentExplosion>();
                    let causes = recent.iter().map(|&RecentExplosion { center, reach_m, step }| Cause {
                        center,
                        reach_m,
                        age_s: seconds(config.step - step) as f32,
                    });
                    let since = (config.step + 1).saturating_sub(steps(config.rules.explained_s)).max(1);
                    let is_thrown = |row: usize| rubble.thrown_step[row] >= since;
                    scan.run(&rubble.rise[..rubble.loose()], &rubble.center, is_thrown, causes, &config.rules, pool);
                }
            },
        )
        .job("buckets", (config.reads(), scan.reads(), grid.writes()), |(config, scan, grid), pool| {
            if scans(config) {
                grid.run(scan, config.step, &config.rules, pool);
            }
        })
        .job(
            "weight",
            (scene(), contacts.writes(), supports.writes()),
            |((config, rubble, structure, allowance), contacts, supports), _| {
                if allowance.weighs(rubble, supports) {
                    contacts.sort_unstable_by_key(Contact::order);
                    let (rules, loads_structure, shallow) = (&config.rules, config.weight, !allowance.weighs_deep());
                    supports.weigh(&WeightContext { rubble, structure, contacts, rules, loads_structure, shallow });
                }
                supports.applied_loads.review();
            },
        )
        .job(
            "loads",
            (scene(), supports.reads(), loads.writes()),
            |((config, rubble, structure, _), supports, loads), pool| {
                let (applied_loads, rules) = (&supports.applied_loads, &config.rules);
                let around = LoadContext { index: 0, rubble, applied_loads, rules, step: config.step };
                loads.advance(structure, &around, pool);
            },
        )
        .job(
            "settle",
            (config.reads(), rubble.reads(), supports.reads(), allowance.reads(), settler.writes()),
            |(config, rubble, supports, allowance, settler), pool| {
                settler.run(rubble, supports, allowance.settle_search(), &config.rules, pool);
            },
        )
        .job(
            "read_back",
            (
                config.reads(),
                physics.writes(),
                structure.reads(),
                rubble.writes(),
                (contacts.writes(), debris.writes()),
            ),
            move |(config, physics, structure, rubble, (contacts, debris)), pool| {
                read_back(physics, rubble, contacts, &mut readings, pool);
                footings.mark(rubble, structure, contacts);
                mark_thrown(contacts, structure, rubble, config.step);
                debris.read_back(rubble, &config.rules, contacts);
            },
        )
        .job(
            "impacts",
            (scene(), (contacts.reads(), caps.reads()), supports.reads(), locals.reads(), impacts.writes()),
            |((config, rubble, structure, _), (contacts, caps), supports, locals, impacts), pool| {
                let (poses, motions) = (&rubble.last_pose, &rubble.last_motion);
                let context = ImpactContext { poses, motions, ..impact_context(config, rubble, structure, locals) };
                impacts.run(contacts, caps, supports, &context, pool);
            },
        )
        .job(
            "fracture",
            (
                state.applying(),
                impacts.reads(),
                allowance.reads(),
                (loads.writes(), locals.writes()),
                (failures.writes(), debris.writes()),
            ),
            |(refs, impacts, allowance, loads, (failures, debris)), pool| {
                failures.add_landings(&mut debris.cracked);
                let mut applier = Applier::new(refs);
                let outcome = fracture::run(&mut applier, &impacts.outcome, loads, allowance, failures, pool);
                applier.journal.note(outcome);
            },
        )
        .job(
            "apply",
            (
                state.applying(),
                (allowance.reads(), contacts.reads()),
                (settler.writes(), debris.reads(), loads.writes()),
                (entities.writes(), schedule.writes(), grid.writes()),
            ),
            |(refs, (allowance, contacts), (settler, debris, loads), (entities, schedule, grid)), _| {
                let mut applier = Applier::new(refs);
                recoil::report(&mut applier, entities, contacts);
                let outcome = upkeep::settle(&mut applier, settler, debris, allowance);
                let Applier { config, rubble, structure, journal, .. } = applier;
                journal.note(outcome);
                journal.totals.waits.load_steps += u64::from(loads.waited);
                loads.wake_changed(structure);
                entities.catch_up(journal, schedule, config);
                entities.update_histories(rubble);
                upkeep::report_eruptions(grid, entities, journal, config);
            },
        );
    Ok(graph.build()?)
}

/// For hits that have yet to be solved.
fn impact_context<'a>(
    config: &'a Config,
    rubble: &'a Rubble,
    structure: &'a Structure,
    locals: &'a LocalModels,
) -> ImpactContext<'a> {
    let (poses, motions, rules) = (&rubble.pose, &rubble.motion, &config.rules);
    ImpactContext {
        rubble,
        poses,
        motions,
        structure,
        locals,
        rules,
        loads_structure: config.weight,
        step: config.step,
    }
}

fn scans(config: &Config) -> bool {
    config.eruptions != Eruptions::Off && config.step.is_multiple_of(u64::from(config.rules.eruption_scan_steps))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_jobs_that_only_read_the_columns_overlap_physx() {
        let config = Config {
            step: 0,
            seed: 0,
            tier: Default::default(),
            live_pieces: 1,
            rules: Default::default(),
            weight: true,
            flat_ground: true,
            eruptions: Eruptions::On,
            focus: Default::default(),
        };
        let graph = graph(&State::new(config).unwrap(), &Recorder::new()).unwrap();
        for job in ["debris", "scan", "buckets", "weight", "loads", "settle"] {
            assert!(!graph.waits_for(job, "physx") && !graph.waits_for("physx", job), "{job}");
            assert!(graph.waits_for(job, "commands") && graph.waits_for("apply", job), "{job}");
        }
    }
}
