//! The step graph. Its order follows from what each job declares:
//!
//! ```text
//! commands -+-> physx --------------------+-> read_back -> impacts -> fracture -> apply
//!           +-> scan -> buckets           |
//!           +-> weight -+-> loads --------+
//!                       +-> settle -------+
//! ```
//!
//! The jobs beside `physx` work on the columns of the step before.

use std::sync::atomic::{AtomicBool, Ordering};

use rubble_jobs::{Gathered, Graph, Pool};
use rubble_physx::{Contact, Motion, Pose};
use rubble_profiling::Recorder;
use rubble_sim::eruption::Cause;
use rubble_sim::footing::Footings;
use rubble_sim::impact::Arena;
use rubble_sim::load::Surroundings;
use rubble_sim::rubble::Rubble;
use rubble_sim::settle::Round;
use rubble_sim::structure::Structure;
use rubble_sim::weight::{Supports, Weighing};
use rubble_sim::{STEP_S, steps};

use crate::edit::Edit;
use crate::entities::Recent;
use crate::state::{Config, Loads, Physics, State, seconds};
use crate::{Error, Eruptions};

/// Weight changes slowly, so it is passed down every this many steps.
const WEIGH_STEPS: u64 = 4;
/// Through more than a few frozen pieces that load no member, it is passed less often, and not in a crowded world.
const DEEP_STEPS: u64 = 8 * WEIGH_STEPS;
const FEW_FROZEN: usize = 300;
/// Pieces freeze in batches, straight after a weighing: each freeze disturbs its neighbours' contacts.
const FREEZE_STEPS: u64 = 3 * WEIGH_STEPS;

const ROWS_PER_CHUNK: usize = 128;

/// The most speed that a body borne by far lighter ones may gain in a step: a little more than gravity gives it.
const UPHELD_GAIN_M_S: f32 = 0.25;

pub(crate) fn graph(state: &State, recorder: &Recorder) -> Result<Graph, Error> {
    let State {
        backlog,
        config,
        physics,
        rubble,
        contacts,
        structure,
        loads,
        supports,
        entities,
        scan,
        grid,
        settler,
        impacts,
        ..
    } = state;
    let (mut footings, mut readings) = (Footings::default(), Gathered::default());
    let scene = || (config.reads(), rubble.reads(), structure.reads());
    let graph = Graph::builder()
        .recorder(recorder)
        .job("commands", state.editing(), |refs, pool| Edit::run(refs, pool, Edit::prepare))
        .job("physx", (physics.writes(), rubble.reads()), |(physics, rubble), pool| {
            let moving = rubble.loose() > 0 || physics.driven;
            physics.stepped = moving.then(|| Ok(physics.scene.step(STEP_S, pool)?));
        })
        .job(
            "scan",
            (config.reads(), rubble.reads(), entities.reads(), scan.writes()),
            |(config, rubble, entities, scan), pool| {
                if scans(config) {
                    let mut recent = entities.world.query::<&Recent>();
                    let causes = recent.iter().map(|&Recent { center, reach_m, step }| Cause {
                        center,
                        reach_m,
                        age_s: seconds(config.step - step) as f32,
                    });
                    scan.run(&rubble.rise[..rubble.loose()], &rubble.center, causes, &config.rules, pool);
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
            (scene(), contacts.reads(), backlog.reads(), supports.writes()),
            |((config, rubble, structure), contacts, backlog, supports), _| {
                let deep = rubble.live() - rubble.loose() < FEW_FROZEN
                    || rubble.loose() == 0
                    || (config.step % DEEP_STEPS == 0 && !backlog.allowance.is_crowded());
                if config.step % WEIGH_STEPS == 0 && (rubble.loose() > 0 || supports.is_stale()) {
                    supports.weigh(&Weighing {
                        rubble,
                        structure,
                        contacts,
                        rules: &config.rules,
                        loads_structure: config.weight,
                        shallow: !deep,
                    });
                }
                supports.burdens.review();
            },
        )
        .job(
            "loads",
            (scene(), supports.reads(), backlog.reads(), loads.writes()),
            |((config, rubble, structure), supports, backlog, loads), pool| {
                run_waves(backlog.allowance.load_work, config, rubble, structure, supports, loads, pool);
            },
        )
        .job(
            "settle",
            (config.reads(), rubble.reads(), supports.reads(), backlog.reads(), settler.writes()),
            |(config, rubble, supports, backlog, settler), pool| {
                let crowded = backlog.allowance.is_crowded() && config.step % WEIGH_STEPS == 0;
                let ripe_steps = (config.step % FREEZE_STEPS == 0).then(|| steps(config.tier.freeze_after_s));
                settler.run(rubble, supports, Round { step: config.step, ripe_steps, crowded }, &config.rules, pool);
            },
        )
        .job(
            "read_back",
            (physics.writes(), structure.reads(), rubble.writes(), contacts.writes()),
            move |(physics, structure, rubble, contacts), pool| {
                read_back(physics, rubble, contacts, &mut readings, pool);
                footings.mark(rubble, structure, contacts);
            },
        )
        .job(
            "impacts",
            (scene(), contacts.reads(), supports.reads(), loads.reads(), backlog.reads(), impacts.writes()),
            |((config, rubble, structure), contacts, supports, loads, backlog, impacts), pool| {
                let arena = Arena {
                    rubble,
                    structure,
                    graphs: &loads.graphs,
                    supports,
                    rules: &config.rules,
                    loads_structure: config.weight,
                    shortest_breaking_m: config.tier.fragment_m / backlog.allowance.fineness,
                    frozen_yield: backlog.allowance.thaws > 0,
                    step: config.step,
                };
                impacts.run(contacts, &arena, pool);
            },
        )
        .job("fracture", (state.editing(), impacts.reads()), |(refs, impacts), pool| {
            Edit::run(refs, pool, |edit| edit.give_way(&impacts.outcome));
        })
        .job("apply", (state.editing(), settler.writes(), grid.writes()), |(refs, settler, grid), pool| {
            Edit::run(refs, pool, |edit| edit.conclude(settler, grid));
        });
    Ok(graph.build()?)
}

fn scans(config: &Config) -> bool {
    config.eruptions != Eruptions::Off && config.step.is_multiple_of(u64::from(config.rules.eruption_scan_steps))
}

/// Shares `work` evenly among the buildings that have a wave to run.
fn run_waves(
    work: u32,
    config: &Config,
    rubble: &Rubble,
    structure: &Structure,
    supports: &Supports,
    loads: &mut Loads,
    pool: &Pool,
) {
    let around = |index: u32| Surroundings {
        index,
        rubble,
        burdens: &supports.burdens,
        rules: &config.rules,
        step: config.step,
    };
    let all = (0..).zip(&structure.buildings).zip(&loads.graphs);
    let busy =
        all.filter(|&((index, building), graph)| graph.is_busy(building, supports.burdens.revision(index))).count();
    let waited = AtomicBool::new(false);
    if busy > 0 {
        let budget = i64::from(work) / busy as i64 + 1;
        pool.for_each(
            (0..structure.buildings.len() as u32).zip(&structure.buildings).zip(&mut loads.graphs),
            |((index, building), graph)| {
                waited.fetch_or(graph.advance(building, &around(index), budget, pool), Ordering::Relaxed);
            },
        );
    }
    loads.waited = waited.into_inner();
    loads.spent = if busy > 0 { loads.graphs.iter().map(|graph| graph.spent).sum::<i64>() as u32 } else { 0 };
}

/// Copies what PhysX moved into the columns.
fn read_back(
    physics: &mut Physics,
    rubble: &mut Rubble,
    contacts: &mut Vec<Contact>,
    readings: &mut Gathered<(Pose, Motion)>,
    pool: &Pool,
) {
    if physics.stepped.is_none() {
        return contacts.clear();
    }
    physics.scene.contacts(contacts);
    pool.gather(rubble.loose(), ROWS_PER_CHUNK, readings, |rows, readings| {
        readings.extend(rubble.body[rows].iter().map(|&body| (physics.scene.pose(body), physics.scene.motion(body))));
    });
    for (row, &(pose, motion)) in readings.iter().enumerate() {
        (rubble.last_pose[row], rubble.last_motion[row]) = (rubble.pose[row], rubble.motion[row]);
        (rubble.pose[row], rubble.center[row]) = (pose, pose.to_outer(rubble.piece[row].mass.center));
        rubble.set_motion(row, motion);
        if physics.scene.was_upheld(rubble.body[row]) {
            let most_m_s = rubble.pace(row, rubble.last_motion[row]) + UPHELD_GAIN_M_S;
            let passive = motion.scaled((most_m_s / rubble.pace(row, motion)).min(1.0));
            rubble.set_motion(row, passive);
            physics.scene.set_motion(rubble.body[row], passive);
        }
        rubble.loose_steps[row] = rubble.loose_steps[row].saturating_add(1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_four_jobs_overlap_physx() {
        let config = Config {
            step: 0,
            seed: 0,
            tier: Default::default(),
            live_pieces: 1,
            rules: Default::default(),
            weight: true,
            eruptions: Eruptions::On,
        };
        let graph = graph(&State::new(config).unwrap(), &Recorder::new()).unwrap();
        for job in ["scan", "buckets", "weight", "loads", "settle"] {
            assert!(!graph.waits_for(job, "physx") && !graph.waits_for("physx", job), "{job}");
            assert!(graph.waits_for(job, "commands") && graph.waits_for("apply", job), "{job}");
        }
    }
}
