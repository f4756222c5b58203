//! Sums a world up: its hash, its ledgers, its timings and its report.

use std::collections::BTreeMap;
use std::time::Duration;

use glam::{DVec3, Vec3};
use rubble_profiling::Zone;
use rubble_sim::ledger::Fate;
use rubble_sim::structure::Place;
use rubble_sim::{GRAVITY_M_S2, MemberId, Thing};
use xxhash_rust::xxh3::Xxh3;

use super::{ObjectId, World};
use crate::entities::{BuildingIndex, Name, Trail};
use crate::report::{Building, Ledger, MassLedger, Members, Named, NamedState, Pieces, Report, Timing};
use crate::state::seconds;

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
    /// A digest of every piece's pose, motion and state, and every member's and bond's state.
    ///
    /// The same build on the same kind of processor reaches the same hash at every step, on any number of threads.
    pub fn state_hash(&self) -> u64 {
        let (rubble, mut hash) = (self.state.rubble.read(), Xxh3::new());
        hash.update(&(rubble.loose() as u64).to_le_bytes());
        for ((&id, pose), motion) in rubble.id.iter().zip(&rubble.pose).zip(&rubble.motion) {
            hash.update(&Thing::Piece(id).tag().to_le_bytes());
            let vectors =
                [pose.position, motion.velocity, motion.spin].into_iter().flat_map(|vector| vector.to_array());
            vectors.chain(pose.rotation.to_array()).for_each(|value| hash.update(&value.to_le_bytes()));
        }
        for building in &self.state.structure.read().buildings {
            for member in &building.members {
                let place = match member.place {
                    Place::Standing => 0,
                    Place::Gone => 1,
                    Place::Section(piece) => Thing::Piece(piece).tag(),
                };
                hash.update(&place.to_le_bytes());
                hash.update(&member.damage.to_le_bytes());
            }
            building.bonds.iter().for_each(|bond| hash.update(&[building.holds(bond).into()]));
        }
        hash.digest()
    }

    /// Where every piece went.
    pub fn ledger(&self) -> Ledger {
        let mut ledger = self.state.journal.read().books.pieces;
        ledger.live = self.state.rubble.read().live() as u64;
        ledger
    }

    /// How many pieces PhysX moves. The rest of the ledger's live pieces are frozen.
    pub fn loose_pieces(&self) -> u64 {
        self.state.rubble.read().loose() as u64
    }

    pub(super) fn mass_ledger(&self) -> MassLedger {
        let (mut ledger, structure) = (self.state.journal.read().books.mass, self.state.structure.read());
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
        let (config, journal) = (self.state.config.read(), self.state.journal.read());
        let structure = self.state.structure.read();
        Report {
            format: FORMAT,
            tier: config.tier.name,
            tier_changes: journal.tier_changes.clone(),
            threads: self.pool.threads(),
            steps: config.step,
            state_hash: format!("{:016x}", self.state_hash()),
            ledger: self.ledger(),
            mass_kg: self.mass_ledger(),
            pieces: self.pieces(),
            members: Members {
                total: structure.members().count() as u64,
                standing: structure.members().filter(|(_, member)| member.place == Place::Standing).count() as u64,
                detached: journal.detached,
                first_detach_s: journal.detach_steps.map(|(first, _)| seconds(first)),
                last_detach_s: journal.detach_steps.map(|(_, last)| seconds(last)),
            },
            explosions: journal.explosions.clone(),
            waited: journal.waits,
            step_ms: timing(&self.whole_step),
            jobs_ms: self.jobs.zones().iter().map(|zone| (zone.name(), timing(zone))).collect(),
            buildings: self.buildings(),
            named: self.named(),
        }
    }

    fn pieces(&self) -> Pieces {
        let (rubble, journal) = (self.state.rubble.read(), self.state.journal.read());
        let kg: f64 = rubble.piece.iter().map(|piece| piece.kg).sum();
        let moment: DVec3 =
            rubble.piece.iter().zip(&rubble.center).map(|(piece, center)| center.as_dvec3() * piece.kg).sum();
        Pieces {
            loose: rubble.loose() as u64,
            frozen: (rubble.live() - rubble.loose()) as u64,
            peak_awake: journal.peak_awake,
            awake_steps: journal.awake_steps,
            thawed: journal.thawed,
            top_m: rubble.center.iter().map(|center| center.y).reduce(f32::max).unwrap_or(0.0),
            center_of_mass: if kg > 0.0 { (moment / kg).as_vec3() } else { Vec3::ZERO }.to_array(),
        }
    }

    fn buildings(&self) -> BTreeMap<String, Building> {
        let (structure, entities) = (self.state.structure.read(), self.state.entities.read());
        let sum_up = |building: u32| {
            let mut sum = Building::default();
            let members = (0..).zip(&structure.buildings[building as usize].members);
            for (index, member) in members.filter(|(_, member)| member.place == Place::Standing) {
                let loads =
                    self.member_loads(ObjectId(Thing::Member(MemberId { building, index }))).unwrap_or_default();
                sum.weight_n += member.kg * f64::from(GRAVITY_M_S2);
                sum.outside_load_n += f64::from(loads.outside_load_n);
                sum.ground_reaction_n += f64::from(loads.ground_reaction_n);
                sum.max_utilization = sum.max_utilization.max(loads.utilization);
            }
            sum
        };
        entities
            .world
            .query::<(&Name, &BuildingIndex)>()
            .iter()
            .map(|(name, index)| (name.0.clone(), sum_up(index.0)))
            .collect()
    }

    fn named(&self) -> BTreeMap<String, Named> {
        let (structure, rubble, entities) =
            (self.state.structure.read(), self.state.rubble.read(), self.state.entities.read());
        let mut named = BTreeMap::new();
        for (name, &id) in &mut entities.world.query::<(&Name, &MemberId)>() {
            let state =
                if structure.member(id).place == Place::Standing { NamedState::Standing } else { NamedState::Detached };
            let (center, loads) =
                (structure.center(id, &rubble).to_array(), self.member_loads(ObjectId(Thing::Member(id))));
            named.insert(name.0.clone(), Named { state, center, loads, peak_speed_m_s: None });
        }
        for (name, trail) in &mut entities.world.query::<(&Name, &Trail)>() {
            let state = match trail.fate {
                None if rubble.loose_row(trail.id).is_some() => NamedState::Loose,
                None => NamedState::Frozen,
                Some(Fate::Chipped) => NamedState::Chipped,
                Some(Fate::Broken | Fate::Removed) => NamedState::Consumed,
                Some(Fate::Retired) => NamedState::Retired,
                Some(Fate::Lost) => NamedState::Lost,
            };
            named.insert(
                name.0.clone(),
                Named {
                    state,
                    center: trail.center.to_array(),
                    loads: None,
                    peak_speed_m_s: Some(trail.peak_speed_m_s),
                },
            );
        }
        named
    }
}
