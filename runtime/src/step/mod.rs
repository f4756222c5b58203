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

mod read_back;
mod waves;

use rubble_jobs::{Gathered, Graph};
use rubble_physx::Contact;
use rubble_profiling::Recorder;
use rubble_sim::eruption::Cause;
use rubble_sim::footing::Footings;
use rubble_sim::impact::Arena;
use rubble_sim::settle::Round;
use rubble_sim::weight::Weighing;
use rubble_sim::{STEP_S, steps};

use self::read_back::read_back;
use self::waves::run_waves;
use crate::edit::Edit;
use crate::entities::Recent;
use crate::state::{Config, State, seconds};
use crate::{Error, Eruptions};

/// Weight changes slowly, so it is passed down every this many steps.
pub(crate) const WEIGH_STEPS: u64 = 4;
/// Through more than a few frozen pieces that load no member, it is passed less often, and not in a crowded world.
const DEEP_STEPS: u64 = 8 * WEIGH_STEPS;
const FEW_FROZEN: usize = 300;
/// Pieces freeze in batches, straight after a weighing: each freeze disturbs its neighbours' contacts.
const FREEZE_STEPS: u64 = 3 * WEIGH_STEPS;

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
            (scene(), contacts.writes(), backlog.reads(), supports.writes()),
            |((config, rubble, structure), contacts, backlog, supports), _| {
                let deep = rubble.live() - rubble.loose() < FEW_FROZEN
                    || rubble.loose() == 0
                    || (config.step % DEEP_STEPS == 0 && !backlog.allowance.is_crowded());
                if config.step % WEIGH_STEPS == 0 && (rubble.loose() > 0 || supports.is_stale()) {
                    contacts.sort_unstable_by_key(Contact::order);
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
                run_waves(backlog.allowance.fallen_load_work, config, rubble, structure, supports, loads, pool);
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
            flat_ground: true,
            eruptions: Eruptions::On,
        };
        let graph = graph(&State::new(config).unwrap(), &Recorder::new()).unwrap();
        for job in ["scan", "buckets", "weight", "loads", "settle"] {
            assert!(!graph.waits_for(job, "physx") && !graph.waits_for("physx", job), "{job}");
            assert!(graph.waits_for(job, "commands") && graph.waits_for("apply", job), "{job}");
        }
    }
}
