//! The report, for people.

use std::fmt::{Display, Formatter, Result};

use rubble::{Cause, Report};

/// The summary lists this many eruptions, and only counts the others.
const ERUPTIONS_LISTED: usize = 5;

pub struct Summary<'a>(pub &'a Report);

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Report { tier, threads, steps, state_hash, members, pieces, ledger, mass_kg, step_ms, .. } = self.0;
        let tier = crate::terminal::plain(tier);
        let (simulated_s, wall_s) = (*steps as f64 / 60.0, step_ms.total / 1e3);
        writeln!(
            f,
            "run         to {simulated_s:.1} s, in {wall_s:.1} s; {tier} tier, threads {threads}, hash {state_hash}"
        )?;
        write!(f, "members     {} of {} down", members.detached, members.total)?;
        if let (Some(first), Some(last)) = (members.first_detach_s, members.last_detach_s) {
            write!(f, ", from {first:.2} s to {last:.2} s")?;
        }
        writeln!(
            f,
            "\npieces      {} frozen, {} loose; at most {} awake, {} thaws",
            pieces.frozen, pieces.loose, pieces.peak_awake, pieces.thawed
        )?;
        writeln!(
            f,
            "ledger      {} created = {} live + {} chipped + {} consumed + {} retired + {} lost",
            ledger.created, ledger.live, ledger.chipped, ledger.consumed, ledger.retired, ledger.lost
        )?;
        let m = mass_kg;
        let parts = [
            (m.standing, "standing"),
            (m.live, "live"),
            (m.chipped, "chipped"),
            (m.dust, "dust"),
            (m.removed, "removed"),
            (m.retired, "retired"),
            (m.lost, "lost"),
        ];
        writeln!(
            f,
            "tonnes      {:.1} created = {}",
            m.created / 1e3,
            parts.map(|(kg, name)| format!("{:.1} {name}", kg / 1e3)).join(" + ")
        )?;
        self.explosions(f)?;
        self.waited(f)?;

        writeln!(f, "\n{:<12}{:>9}{:>9}{:>9}{:>10}", "ms", "p50", "p95", "max", "total")?;
        let mut jobs: Vec<_> = self.0.jobs_ms.iter().map(|(name, timing)| (format!("  {name}"), timing)).collect();
        jobs.sort_by(|a, b| b.1.total.total_cmp(&a.1.total));
        for (name, timing) in [("step".to_owned(), step_ms)].into_iter().chain(jobs) {
            writeln!(f, "{name:<12}{:>9.3}{:>9.3}{:>9.2}{:>10.0}", timing.p50, timing.p95, timing.max, timing.total)?;
        }
        Ok(())
    }
}

impl Summary<'_> {
    fn waited(&self, f: &mut Formatter<'_>) -> Result {
        let w = self.0.waited;
        writeln!(f, "waited      {} freezes; a verdict at most {} steps", w.freezes, w.longest_verdict_steps)?;
        writeln!(
            f,
            "coarser     {} breaks, {} early freezes, {} crowded steps",
            w.coarser_breaks, w.early_freezes, w.crowded_steps
        )
    }

    fn explosions(&self, f: &mut Formatter<'_>) -> Result {
        let of = |cause: Cause| self.0.explosions.iter().filter(move |explosion| explosion.cause == cause);
        let [charges, blasts, gas_lines, eruptions] =
            [Cause::Charge, Cause::Blast, Cause::GasLine, Cause::Eruption].map(|cause| of(cause).count());
        writeln!(f, "explosions  {charges} charges, {blasts} blasts, {gas_lines} gas lines\neruptions   {eruptions}")?;
        for eruption in of(Cause::Eruption).take(ERUPTIONS_LISTED) {
            writeln!(
                f,
                "            {:.2} s: {} pieces at {:.1}",
                eruption.time_s,
                eruption.pieces.unwrap_or(0),
                eruption.center
            )?;
        }
        match eruptions.saturating_sub(ERUPTIONS_LISTED) {
            0 => Ok(()),
            more => writeln!(f, "            and {more} more; ERUPTIONS=log lists them all"),
        }
    }
}
