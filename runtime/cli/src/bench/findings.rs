//! What `rubble bench` measured, and its verdict. These are also the keys of its JSON.

use std::collections::BTreeMap;

use rubble::report::Timing;
use rubble::{Conditions, Report};
use serde::Serialize;

/// The version of the JSON's format.
const FORMAT: u32 = 1;
/// A tier holds if no more than this share of its busy steps are over the budget.
const MOST_LATE_SHARE: f64 = 0.01;
/// A sustained run is judged by its last fifth, and compared with its first.
const PARTS: usize = 5;

/// The thermal state, where the system tells it.
#[derive(Clone, Serialize)]
pub struct Heat {
    pub thermal: String,
    pub low_power: bool,
}

impl Heat {
    pub fn now() -> Option<Self> {
        let Conditions { thermal, low_power, .. } = cfg!(target_os = "macos").then(Conditions::current)?;
        Some(Self { thermal: format!("{thermal:?}").to_lowercase(), low_power })
    }
}

/// One run of the scene at one tier. A step is busy if any piece is loose after it.
#[derive(Clone, Default, Serialize)]
pub struct Trial {
    pub tier: &'static str,
    #[serde(skip)]
    pub threads: usize,
    /// False if it was so slow that it was given up.
    pub finished: bool,
    pub busy_steps: usize,
    pub late_steps: usize,
    pub p50_ms: f64,
    pub p95_ms: f64,
    pub p99_ms: f64,
    pub max_ms: f64,
    pub total_ms: f64,
    pub members_down: u64,
    pub members: u64,
    pub last_detach_s: Option<f64>,
    pub pieces: u64,
    pub jobs_ms: BTreeMap<&'static str, Timing>,
}

impl Trial {
    pub fn new(report: Report, mut busy_ms: Vec<f64>, budget_ms: f64, finished: bool) -> Self {
        busy_ms.sort_by(f64::total_cmp);
        let at =
            |share: f64| ((busy_ms.len() as f64 * share).ceil() as usize).checked_sub(1).map_or(0.0, |at| busy_ms[at]);
        Self {
            tier: report.tier,
            threads: report.threads,
            finished,
            busy_steps: busy_ms.len(),
            late_steps: busy_ms.iter().filter(|&&ms| ms > budget_ms).count(),
            p50_ms: at(0.5),
            p95_ms: at(0.95),
            p99_ms: at(0.99),
            max_ms: at(1.0),
            total_ms: report.step_ms.total,
            members_down: report.members.detached,
            members: report.members.total,
            last_detach_s: report.members.last_detach_s,
            pieces: report.ledger.live,
            jobs_ms: report.jobs_ms,
        }
    }
}

/// A trial of each tier, from the cheapest. Every round does the same work.
#[derive(Serialize)]
pub struct Round {
    pub ended_s: f64,
    pub heat: Option<Heat>,
    pub tiers: Vec<Trial>,
}

/// The mean of some measure of each round.
pub fn mean(rounds: &[Round], measure: impl Fn(&Round) -> f64) -> f64 {
    rounds.iter().map(measure).sum::<f64>() / rounds.len() as f64
}

impl Round {
    pub fn total_ms(&self) -> f64 {
        self.tiers.iter().map(|trial| trial.total_ms).sum()
    }
}

/// The dearest tier that holds over these rounds.
pub fn verdict(rounds: &[Round]) -> Option<&'static str> {
    let holds = |&level: &usize| {
        let (late, busy) =
            (|own: &Round| own.tiers[level].late_steps as f64, |own: &Round| own.tiers[level].busy_steps as f64);
        rounds.iter().all(|own| own.tiers[level].finished) && mean(rounds, late) <= MOST_LATE_SHARE * mean(rounds, busy)
    };
    (0..rounds[0].tiers.len()).rev().find(holds).map(|level| rounds[0].tiers[level].tier)
}

#[derive(Serialize)]
pub struct Findings {
    format: u32,
    pub scene: String,
    pub threads: usize,
    pub sustained: bool,
    pub budget_ms: f64,
    /// The dearest tier that holds at the end.
    pub holds: Option<&'static str>,
    pub held_at_first: Option<&'static str>,
    /// How many times as long the same work took at the end as at first.
    pub slowdown: f64,
    pub rounds: Vec<Round>,
}

impl Findings {
    /// There is at least one round.
    pub fn new(scene: String, sustained: bool, budget_ms: f64, rounds: Vec<Round>) -> Self {
        let part = rounds.len().div_ceil(PARTS);
        let (first, last) = (&rounds[..part], &rounds[rounds.len() - part..]);
        let slowdown = mean(last, Round::total_ms) / mean(first, Round::total_ms);
        let (threads, holds, held_at_first) = (rounds[0].tiers[0].threads, verdict(last), verdict(first));
        Self { format: FORMAT, scene, threads, sustained, budget_ms, holds, held_at_first, slowdown, rounds }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round(minute: u32, total_ms: f64, late: [usize; 3], thermal: &str) -> Round {
        let trial = |(tier, late_steps)| Trial {
            tier,
            late_steps,
            busy_steps: 500,
            finished: true,
            total_ms,
            ..Trial::default()
        };
        let heat = Some(Heat { thermal: thermal.to_owned(), low_power: false });
        Round {
            ended_s: f64::from(minute) * 60.0,
            heat,
            tiers: ["low", "medium", "high"].into_iter().zip(late).map(trial).collect(),
        }
    }

    #[test]
    fn a_machine_that_throttles_is_judged_by_how_it_ends() {
        let cool = (1..=6).map(|minute| round(minute, 1000.0, [0, 1, 5], "nominal"));
        let hot = (7..=10).map(|minute| round(minute, 1600.0, [2, 5, 6], "serious"));
        let findings = Findings::new("scene".to_owned(), true, 16.7, cool.chain(hot).collect());
        assert_eq!((findings.held_at_first, findings.holds, findings.slowdown), (Some("high"), Some("medium"), 1.6));
        let text = findings.to_string();
        let row = |time: &str| text.lines().find(|line| line.trim_start().starts_with(time)).unwrap();
        assert!(row("1:00").contains("1.00") && row("1:00").ends_with("nominal"), "{text}");
        assert!(row("10:00").contains("1.60") && row("10:00").ends_with("serious"), "{text}");
        assert_eq!([row("1:00"), row("10:00")].map(|row| row.matches('#').count()), [25, 40]);
    }

    #[test]
    fn a_tier_that_was_given_up_does_not_hold() {
        let mut rounds = [round(1, 1.0, [6, 6, 0], "fair")];
        rounds[0].tiers[2].finished = false;
        assert_eq!(verdict(&rounds), None);
    }
}
