//! The findings of `rubble bench`, for people.

use std::fmt::{Display, Formatter, Result};

use super::findings::{Findings, Heat, Round, Trial, mean, verdict};
use crate::{plot, terminal};

const CHART_ROWS: usize = 20;
const LONGEST_BAR: usize = 40;

impl Display for Heat {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}{}", self.thermal, if self.low_power { ", Low Power Mode" } else { "" })
    }
}

impl Display for Findings {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Some(last) = self.rounds.last() else { return Ok(()) };
        let pace = if self.sustained {
            format!("the last of {} rounds, flat out", self.rounds.len())
        } else {
            "paced at 60 Hz".to_owned()
        };
        writeln!(f, "{}, threads {}, {pace}\n", terminal::plain(&self.scene), self.threads)?;
        table(f, &last.tiers)?;
        if self.sustained {
            self.chart(f)?;
        }
        writeln!(
            f,
            "\nthermal state   {}",
            last.heat.as_ref().map_or("not known on this system".to_owned(), Heat::to_string)
        )?;
        if self.sustained {
            let first = self.held_at_first.unwrap_or("no tier");
            writeln!(
                f,
                "throttling      the same work takes {:.2} times as long as at first, when {first} held",
                self.slowdown
            )?;
        }
        match self.holds {
            Some(tier) => writeln!(
                f,
                "verdict         {tier} holds 60 Hz: 99% of its busy steps take {:.1} ms or less",
                self.budget_ms
            ),
            None => writeln!(f, "verdict         no tier holds 60 Hz with {:.1} ms for a step", self.budget_ms),
        }
    }
}

fn table(f: &mut Formatter<'_>, trials: &[Trial]) -> Result {
    let mut row = |name: &str, cell: &dyn Fn(&Trial) -> String| {
        writeln!(
            f,
            "{}",
            trials.iter().fold(format!("{name:<26}"), |line, trial| format!("{line}{:>16}", cell(trial))).trim_end()
        )
    };
    row("", &|trial| format!("{}{}", trial.tier, if trial.finished { "" } else { ", given up" }))?;
    row("members down", &|trial| format!("{} of {}", trial.members_down, trial.members))?;
    row("the last of them at, s", &|trial| {
        trial.last_detach_s.map_or("-".to_owned(), |seconds| format!("{seconds:.1}"))
    })?;
    row("pieces", &|trial| trial.pieces.to_string())?;
    row("busy steps that were late", &|trial| format!("{} of {}", trial.late_steps, trial.busy_steps))?;
    row("busy step, ms: p50", &|trial| format!("{:.2}", trial.p50_ms))?;
    row("  p95", &|trial| format!("{:.2}", trial.p95_ms))?;
    row("  p99", &|trial| format!("{:.2}", trial.p99_ms))?;
    row("  longest", &|trial| format!("{:.2}", trial.max_ms))?;
    row("each job, ms: p95, longest", &|_| String::new())?;
    let mut jobs: Vec<_> = trials.last().into_iter().flat_map(|trial| &trial.jobs_ms).collect();
    jobs.sort_by(|a, b| b.1.total.total_cmp(&a.1.total));
    jobs.into_iter().try_for_each(|(job, _)| {
        row(&format!("  {job}"), &|trial| format!("{:.2} {:>6.2}", trial.jobs_ms[job].p95, trial.jobs_ms[job].max))
    })
}

impl Findings {
    fn chart(&self, f: &mut Formatter<'_>) -> Result {
        let rows = || self.rounds.chunks(self.rounds.len().div_ceil(CHART_ROWS));
        let times_ms: Vec<f64> = rows().map(|rounds| mean(rounds, Round::total_ms)).collect();
        let longest_ms = times_ms.iter().copied().fold(0.0, f64::max);
        writeln!(f, "\n after  {:<1$} holds", "time for the same work", LONGEST_BAR + 6)?;
        for (rounds, time_ms) in rows().zip(&times_ms) {
            let Round { ended_s, heat, .. } = &rounds[rounds.len() - 1];
            let (bar, seconds) =
                ("#".repeat((LONGEST_BAR as f64 * time_ms / longest_ms).round() as usize), *ended_s as u64);
            let (holds, heat) =
                (verdict(rounds).unwrap_or("none"), heat.as_ref().map(Heat::to_string).unwrap_or_default());
            let line = format!(
                "{:>3}:{:02}  {:>5.2} {bar:<LONGEST_BAR$} {holds:<7} {heat}",
                seconds / 60,
                seconds % 60,
                time_ms / times_ms[0]
            );
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }

    /// Each round's time and 99th percentiles, at whole seconds of the run.
    pub fn svg(&self) -> std::result::Result<String, String> {
        let seconds = self.rounds.last().map_or(0.0, |last| last.ended_s).ceil() as usize;
        let over_time = |measure: &dyn Fn(&Round) -> f64| -> Vec<f32> {
            let during = |second: usize| self.rounds.partition_point(|round| round.ended_s < second as f64);
            (0..seconds).map(|second| measure(&self.rounds[during(second)]) as f32).collect()
        };
        let (first, budget_ms) = (&self.rounds[0], over_time(&|_| self.budget_ms));
        let p99_ms: Vec<_> =
            (0..first.tiers.len()).map(|level| over_time(&|round| round.tiers[level].p99_ms)).collect();
        let tiers = first.tiers.iter().zip(&p99_ms).map(|(trial, values)| (trial.tier, &values[..]));
        let steps: Vec<plot::Line<'_>> = tiers.chain([("the budget", &budget_ms[..])]).collect();
        let slowdown = over_time(&|round| round.total_ms() / first.total_ms());
        let title = terminal::plain(&format!("{}, sustained, threads {}", self.scene, self.threads));
        plot::svg(
            &title,
            ("seconds", 1.0),
            [("against the first round", &[("time for the same work", &slowdown)]), ("p99 of busy steps, ms", &steps)],
        )
    }
}
