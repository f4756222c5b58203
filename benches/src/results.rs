//! What the benchmarks found: printed as it comes, and written as JSON and a chart at the end.

use std::collections::BTreeMap;
use std::path::Path;

use rubble::STEP_S;
use serde::Serialize;

use crate::Outcome;

/// The version of the JSON's format.
const FORMAT: u32 = 1;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

/// One figure.
#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub threads: usize,
    pub value: f64,
    pub unit: &'static str,
    pub target: Option<Target>,
    pub met: Option<bool>,
    /// The times behind a ratio, and what was simulated in them.
    pub detail: String,
}

impl Row {
    pub fn new(name: impl Into<String>, value: f64, unit: &'static str) -> Self {
        Self { name: name.into(), threads: 0, value, unit, target: None, met: None, detail: String::new() }
    }

    pub fn at_most(self, limit: impl Into<Option<f64>>) -> Self {
        let limit = limit.into();
        Self { target: limit.map(Target::AtMost), met: limit.map(|limit| self.value <= limit), ..self }
    }

    pub fn at_least(self, limit: impl Into<Option<f64>>) -> Self {
        let limit = limit.into();
        Self { target: limit.map(Target::AtLeast), met: limit.map(|limit| self.value >= limit), ..self }
    }

    pub fn detail(self, detail: String) -> Self {
        Self { detail, ..self }
    }

    /// The figure, with about three digits, and its unit.
    pub fn figure(&self) -> String {
        let whole = self.value.fract() == 0.0;
        let decimals = if whole { 0 } else { (2.0 - self.value.abs().log10().floor()).clamp(0.0, 4.0) as usize };
        format!("{:.decimals$} {}", self.value, self.unit)
    }
}

/// How one collapse went.
#[derive(Serialize)]
pub struct Collapse {
    pub scene: &'static str,
    pub tier: &'static str,
    pub threads: usize,
    pub p95_ms: f64,
    pub total_s: f64,
}

#[derive(Serialize)]
pub struct Results {
    format: u32,
    pub machine: String,
    /// By threads.
    unit_ms: BTreeMap<usize, f64>,
    pub rows: Vec<Row>,
    /// From the cheapest tier.
    pub collapses: Vec<Collapse>,
    /// By threads, the dearest tier at which every collapse's 95th percentile fits in a step, if any does.
    tier_at_60_hz: BTreeMap<usize, Option<&'static str>>,
}

impl Results {
    pub fn new(machine: String) -> Self {
        println!("{machine}");
        let (unit_ms, tier_at_60_hz) = Default::default();
        Self { format: FORMAT, machine, unit_ms, rows: Vec::new(), collapses: Vec::new(), tier_at_60_hz }
    }

    pub fn begin(&mut self, threads: usize, unit_ms: f64) {
        println!("\nthreads {threads}: R = {unit_ms:.2} ms, stock PhysX's median step on 2,000 pieces that are awake");
        self.unit_ms.insert(threads, unit_ms);
    }

    pub fn add(&mut self, threads: usize, row: Row) {
        let target = match row.target {
            Some(Target::AtMost(limit)) => format!("<= {limit}"),
            Some(Target::AtLeast(limit)) => format!(">= {limit}"),
            None => String::new(),
        };
        let verdict = row.met.map_or("", |met| if met { "met" } else { "MISSED" });
        println!("  {:<44}{:>13}  {target:<9}{verdict:<7} {}", row.name, row.figure(), row.detail);
        self.rows.push(Row { threads, ..row });
    }

    fn tier_held(&self, threads: usize) -> Option<&'static str> {
        let fits = |tier: &&str| {
            let mut runs = self.collapses.iter().filter(|run| (run.tier, run.threads) == (tier, threads)).peekable();
            runs.peek().is_some() && runs.all(|run| run.p95_ms <= f64::from(STEP_S) * 1e3)
        };
        rubble::Tier::ALL.into_iter().rev().map(|tier| tier.name).find(fits)
    }

    pub fn conclude(mut self, folder: &Path) -> Outcome<()> {
        let count = |met: bool| self.rows.iter().filter(|row| row.met == Some(met)).count();
        println!("\n{} targets met, {} missed", count(true), count(false));
        self.tier_at_60_hz = self.collapses.iter().map(|run| (run.threads, self.tier_held(run.threads))).collect();
        for (threads, tier) in &self.tier_at_60_hz {
            let held = tier.map_or("no tier that was run".to_owned(), |tier| format!("the {tier} tier"));
            println!("threads {threads}: this machine holds {held} at 60 Hz, in 19 of 20 steps of each collapse");
        }
        for (name, text) in
            [("results.json", serde_json::to_string_pretty(&self)?), ("results.svg", crate::chart::svg(&self)?)]
        {
            let path = folder.join(name);
            std::fs::write(&path, text).map_err(|error| format!("could not write {}: {error}", path.display()))?;
            println!("wrote {}", path.display());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tier_held_is_the_dearest_at_which_every_collapse_fits_a_frame() {
        let mut results = Results::new(String::new());
        for (scene, tier, threads, p95_ms) in [
            ("a", "low", 1, 17.0),
            ("a", "low", 2, 5.0),
            ("a", "medium", 2, 9.0),
            ("a", "high", 2, 12.0),
            ("b", "medium", 2, 16.0),
            ("b", "high", 2, 17.0),
        ] {
            results.collapses.push(Collapse { scene, tier, threads, p95_ms, total_s: 1.0 });
        }
        assert_eq!([1, 2, 3].map(|threads| results.tier_held(threads)), [None, Some("medium"), None]);
    }

    #[test]
    fn a_figure_that_is_not_a_number_meets_no_target() {
        let row = || Row::new("", f64::NAN, "");
        assert_eq!([row().at_most(1.0).met, row().at_least(1.0).met], [Some(false); 2]);
    }
}
