//! Sums a world up: its ledgers, its timings and its report.

use std::collections::BTreeMap;
use std::time::Duration;

use glam::{DVec3, Vec3};
use rubble_profiling::Zone;
use rubble_sim::pieces::ledger::Fate;
use rubble_sim::{GRAVITY_M_S2, MemberId, Place, ShapeKey};

use super::World;
use crate::config::seconds;
use crate::entities::{BuildingIndex, PieceHistory, PieceRef, Watched};
use crate::names::NameOwner;
use crate::report::{Building, Ledger, MassLedger, Members, Named, NamedState, Pieces, Report, Timing};

/// The version of the report's format.
const FORMAT: u32 = 1;

fn timing(zone: &Zone) -> Timing {
    let (timing, ms) = (zone.timing(), |time: Duration| time.as_secs_f64() * 1e3);
    Timing {
        p50: ms(timing.p50),
        p95: ms(timing.p95),
        p99: ms(timing.p99),
        max: ms(timing.max),
        total: ms(timing.total),
    }
}

impl World {
    /// Where every piece went.
    pub fn ledger(&self) -> Ledger {
        let mut ledger = self.state.journal.read().totals.ledgers.pieces;
        ledger.live = self.state.rubble.read().live() as u64;
        ledger
    }

    /// How many pieces are on the move, light ones included. The rest of the ledger's live pieces are frozen.
    pub fn loose_pieces(&self) -> u64 {
        self.state.rubble.read().moving() as u64
    }

    pub(super) fn mass_ledger(&self) -> MassLedger {
        let (mut ledger, structure) = (self.state.journal.read().totals.ledgers.mass, self.state.structure.read());
        ledger.standing = structure
            .members()
            .filter(|(_, member)| member.place == Place::Standing)
            .fold(0.0, |sum, (_, member)| sum + member.kg);
        ledger.live = self.state.rubble.read().piece.iter().fold(0.0, |sum, piece| sum + piece.kg);
        ledger
    }

    /// The wall time of the last step, under the name `step`, and then of each of its jobs.
    pub fn last_timings(&self) -> Vec<(&'static str, Duration)> {
        [self.whole_step.clone()].iter().chain(&self.jobs.zones()).map(|zone| (zone.name(), zone.last())).collect()
    }

    /// Sums the world up. It walks every piece and member, so it is not for every frame.
    pub fn report(&self) -> Report {
        let (config, totals) = (self.state.config.read(), &self.state.journal.read().totals);
        let structure = self.state.structure.read();
        let total = structure.member_count as u64;
        let standing = structure.members().filter(|(_, member)| member.place == Place::Standing).count() as u64;
        Report {
            format: FORMAT,
            tier: config.tier.name,
            tier_changes: totals.tier_changes.clone().into(),
            threads: self.pool.threads(),
            steps: config.step,
            state_hash: format!("{:016x}", self.state_hash()),
            ledger: self.ledger(),
            mass_kg: self.mass_ledger(),
            pieces: self.pieces(),
            members: Members {
                total,
                standing,
                detached: total - standing,
                first_detach_s: totals.detach_steps.map(|(first, _)| seconds(first)),
                last_detach_s: totals.detach_steps.map(|(_, last)| seconds(last)),
            },
            explosions: totals.explosions.clone().into(),
            waited: totals.waits,
            step_ms: timing(&self.whole_step),
            jobs_ms: self.jobs.zones().iter().map(|zone| (zone.name(), timing(zone))).collect(),
            contact_reading_ms: timing(self.state.physics.read().scene.contact_reading()),
            buildings: self.buildings().into_iter().map(|(id, name)| (name, self.sum_up(id.0))).collect(),
            named: self.named(),
        }
    }

    fn pieces(&self) -> Pieces {
        let (rubble, totals) = (self.state.rubble.read(), &self.state.journal.read().totals);
        let kg: f64 = rubble.piece.iter().map(|piece| piece.kg).sum();
        let moment: DVec3 =
            rubble.piece.iter().zip(&rubble.center).map(|(piece, center)| center.as_dvec3() * piece.kg).sum();
        Pieces {
            loose: rubble.moving() as u64,
            light: (rubble.moving() - rubble.loose()) as u64,
            frozen: (rubble.live() - rubble.moving()) as u64,
            peak_awake: totals.peak_awake,
            awake_steps: totals.awake_steps,
            thawed: totals.thawed,
            top_m: rubble.center.iter().map(|center| center.y).reduce(f32::max).unwrap_or(0.0),
            center_of_mass: if kg > 0.0 { (moment / kg).as_vec3() } else { Vec3::ZERO }.to_array(),
        }
    }

    fn sum_up(&self, building: u32) -> Building {
        let (structure, mut sum) = (self.state.structure.read(), Building::default());
        let members = (0..).zip(&structure.buildings[building].members);
        for (index, member) in members.filter(|(_, member)| member.place == Place::Standing) {
            let loads = self.loads_on(MemberId { building, index });
            sum.weight_n += member.kg * f64::from(GRAVITY_M_S2);
            sum.outside_load_n += f64::from(loads.outside_load_n);
            sum.ground_reaction_n += f64::from(loads.ground_reaction_n);
            sum.max_utilization = sum.max_utilization.max(loads.utilization);
        }
        sum
    }

    fn named(&self) -> BTreeMap<String, Named> {
        let (structure, rubble, entities) =
            (self.state.structure.read(), self.state.rubble.read(), self.state.entities.read());
        let mut named = BTreeMap::new();
        let mut buildings = entities.world.query::<(&BuildingIndex, &Watched)>();
        let watched = buildings.iter().flat_map(|(&BuildingIndex(building), Watched(members))| {
            members.iter().map(move |&index| MemberId { building, index })
        });
        for id in watched {
            let Some(name) = entities.names.of(NameOwner::Shape(ShapeKey::Member(id))) else { continue };
            let state =
                if structure.member(id).place == Place::Standing { NamedState::Standing } else { NamedState::Detached };
            let (center, loads) = (structure.center(id, &rubble).to_array(), Some(self.loads_on(id)));
            named.insert(name.into_owned(), Named { state, center, loads, peak_speed_m_s: None });
        }
        for (&PieceRef(id), history) in &mut entities.world.query::<(&PieceRef, &PieceHistory)>() {
            let state = match history.fate {
                None if rubble.moving_row(id).is_some() => NamedState::Loose,
                None => NamedState::Frozen,
                Some(Fate::Chipped) => NamedState::Chipped,
                Some(Fate::Broken | Fate::Removed) => NamedState::Consumed,
                Some(Fate::Retired) => NamedState::Retired,
                Some(Fate::Lost) => NamedState::Lost,
            };
            named.insert(
                history.name.clone(),
                Named {
                    state,
                    center: history.center.to_array(),
                    loads: None,
                    peak_speed_m_s: Some(history.peak_speed_m_s),
                },
            );
        }
        named
    }
}
