//! Lets masonry crack, and finds the forces with which it goes on bearing.
//!
//! The stiffness stays as it is. Each round opens every crack by what it cannot bear, and the solver then finds the forces
//! again. If a line of thrust fits in the masonry, the openings settle, and with momentum they do so in tens of rounds.
//! If none does, they grow without end, and those that grow are the hinges of a mechanism.

use super::case::LoadCase;
use super::constants::{
    CRACK_ROUNDS, HINGE_SHARE, MOVING_CRACK_ROUNDS, SETTLED_THRUST_SHARE, SETTLED_WEIGHT_SHARE, STALLED_ROUNDS,
    STALLED_SHARE,
};
use super::forces::Forces;
use super::mechanism::Mechanism;
use super::model::Model;
use super::seat::{Local, Seat};
use crate::GRAVITY_M_S2;
use crate::change::Crack;
use crate::structure::Building;

/// The work of looking at a whole seat, and of opening a cracked one.
const SEAT_WORK: i64 = 25;
const CRACK_WORK: i64 = 150;
/// A saved crack is that of the seat which is this close.
const SAME_SEAT_M: f32 = 0.002;

#[derive(Debug)]
struct Opening {
    seat: u32,
    stiffnesses: Local,
    /// What the last round found.
    found: Local,
    /// That, carried on by momentum, which is what the solver has.
    given: Local,
    /// How far the last round moved it.
    moved_m: f64,
    /// What it then had beyond what it can bear, unless that was next to nothing.
    excess_n: f64,
}

/// What a round comes to.
pub(super) enum Round {
    /// The forces stand.
    Settled,
    /// They are to be found again.
    Opened,
    /// Parts of the building turn or slide on each other.
    Loose(Mechanism),
}

#[derive(Debug, Default)]
pub(super) struct Cracks {
    /// By seat.
    is_cracked: Vec<bool>,
    openings: Vec<Opening>,
    /// For each round of this pass, the energy of what the cracks could not bear.
    residuals: Vec<f64>,
    rounds: usize,
    /// How often in this pass they have stalled and shown no mechanism. Each time, a smaller one is looked for.
    stalls: i32,

    /// The rounds for which momentum has built up.
    run: f64,
    /// The cracks that its building has yet to be told of.
    pub(super) new: Vec<Crack>,
}

impl Cracks {
    /// With those that the building has.
    pub(super) fn new(building: &Building, model: &Model) -> Self {
        let (mut cracks, mut known) = (Self::default(), building.cracks.clone());
        known.sort_by_key(|crack| crack.member);
        cracks.is_cracked.resize(model.seats.len(), false);
        for (index, seat) in model.seats.iter().enumerate() {
            let own = known[known.partition_point(|crack| crack.member < seat.members[0])..].iter();
            let mut own = own.take_while(|crack| crack.member == seat.members[0]);
            if own.any(|crack| crack.at.distance(seat.center) < SAME_SEAT_M) {
                cracks.crack(model, index);
            }
        }
        cracks
    }

    fn crack(&mut self, model: &Model, index: usize) {
        let (seat, shut) = (&model.seats[index], Local::zeros());
        let stiffnesses = seat.stiffnesses(&model.links[seat.link as usize]);
        self.is_cracked[index] = true;
        self.openings.push(Opening {
            seat: index as u32,
            stiffnesses,
            found: shut,
            given: shut,
            moved_m: 0.0,
            excess_n: 0.0,
        });
    }

    pub(super) fn begin_pass(&mut self) {
        (self.rounds, self.stalls, self.run) = (0, 0, 0.0);
        self.residuals.clear();
    }

    /// Cracks the seats that `forces` are too much for.
    pub(super) fn spread(
        &mut self,
        (building, model, case): (&Building, &Model, &LoadCase),
        forces: &Forces,
        budget: &mut i64,
    ) {
        self.is_cracked.resize(model.seats.len(), false);
        for (index, seat) in model.seats.iter().enumerate() {
            let link = seat.link as usize;
            if !self.is_cracked[index]
                && forces.holds[link]
                && seat.cracking(&forces.wrenches[link]) > building.members[seat.members[0] as usize].capacity()
                && building.is_breakable(seat.members[0])
                && case.may_crack(seat.members[0])
            {
                self.crack(model, index);
                self.new.push(Crack { member: seat.members[0], bond: model.links[link].tag, at: seat.center });
            }
        }
        *budget -= SEAT_WORK * model.seats.len() as i64;
    }

    /// Takes `forces` that are in balance, and opens the cracks by what they cannot bear of those.
    pub(super) fn round(
        &mut self,
        (building, model, case): (&Building, &Model, &LoadCase),
        forces: &mut Forces,
        budget: &mut i64,
    ) -> Round {
        self.spread((building, model, case), forces, budget);
        self.openings.retain(|opening| forces.holds[model.seats[opening.seat as usize].link as usize]);
        *budget -= CRACK_WORK * self.openings.len() as i64;
        let (mut residual, mut uphill, mut is_settled, mut is_at_rest) = (0.0, 0.0, true, false);
        let found: Vec<Local> = (self.openings.iter_mut())
            .map(|Opening { seat, stiffnesses, found, given, excess_n, .. }| {
                let seat = &model.seats[*seat as usize];
                let (owner, wrench) = (seat.members[0], seat.local(&forces.wrenches[seat.link as usize]));
                if !case.may_crack(owner) {
                    *excess_n = 0.0;
                    return *found;
                }
                let trial = wrench + stiffnesses.component_mul(given);
                let borne = seat.borne(&trial, stiffnesses, building.members[owner as usize].capacity());
                let (excess, next) = (wrench - borne, (trial - borne).component_div(stiffnesses));
                let cell_kg = |member: u32| {
                    building.members[member as usize].kg / model.limbs[member as usize].nodes.len() as f64
                };
                let weight_n = cell_kg(owner).min(cell_kg(seat.members[1])) * f64::from(GRAVITY_M_S2);
                let least_n = SETTLED_THRUST_SHARE * Seat::thrust_n(&borne) + SETTLED_WEIGHT_SHARE * weight_n;
                *excess_n = Some(seat.size_n(&excess)).filter(|&own_n| own_n > least_n).unwrap_or(0.0);
                if *excess_n > 0.0 {
                    is_settled = false;
                    is_at_rest |= case.island(owner).is_some_and(|(_, island)| !island.is_moving);
                }
                residual += excess.dot(&(next - *given));
                uphill -= excess.dot(&(next - *found));
                next
            })
            .collect();
        if is_settled {
            return Round::Settled;
        }
        self.rounds += 1;
        self.residuals.push(residual);
        let earlier = self.residuals.len().checked_sub(STALLED_ROUNDS + 1).map(|at| self.residuals[at]);
        let is_over = self.rounds > if is_at_rest { CRACK_ROUNDS } else { MOVING_CRACK_ROUNDS };
        if is_over || earlier.is_some_and(|earlier| residual > STALLED_SHARE * earlier) {
            if let Some(mechanism) = self.mechanism((building, model, case), forces, budget) {
                self.shut(model, forces);
                return Round::Loose(mechanism);
            }
            self.residuals.clear();
            self.stalls += 1;
        }
        if is_over {
            return Round::Settled;
        }
        // Nesterov's momentum, which starts again whenever it has carried the openings too far.
        self.run = if uphill > 0.0 { 0.0 } else { self.run + 1.0 };
        let momentum = (self.run - 1.0).max(0.0) / (self.run + 2.0);
        for (opening, found) in self.openings.iter_mut().zip(found) {
            let (seat, moved) = (&model.seats[opening.seat as usize], found - opening.found);
            (opening.found, opening.given, opening.moved_m) = (found, found + moved * momentum, seat.size_m(&moved));
            forces.open(model, seat.link as usize, seat.global(&opening.given));
        }
        Round::Opened
    }

    /// What comes apart if the cracks that are still opening hold nothing.
    fn mechanism(
        &self,
        (building, model, case): (&Building, &Model, &LoadCase),
        forces: &Forces,
        budget: &mut i64,
    ) -> Option<Mechanism> {
        let island = |opening: &Opening| case.island(model.seats[opening.seat as usize].members[0]).map(|own| own.0);
        let [mut most_m, mut excess_n] = [(); 2].map(|()| vec![0.0_f64; case.islands.len()]);
        for (opening, island) in self.openings.iter().filter_map(|opening| Some((opening, island(opening)?))) {
            most_m[island] = most_m[island].max(opening.moved_m * f64::from(opening.excess_n > 0.0));
            excess_n[island] += opening.excess_n * 0.25_f64.powi(self.stalls);
        }
        let is_hinge = |opening: &&Opening| {
            island(opening).is_some_and(|island| most_m[island] > 0.0 && opening.moved_m > HINGE_SHARE * most_m[island])
        };
        let mut hinges: Vec<&Opening> = self.openings.iter().filter(is_hinge).collect();
        hinges.sort_by(|a, b| a.moved_m.total_cmp(&b.moved_m));
        let hinges: Vec<&Seat> = hinges.into_iter().map(|own| &model.seats[own.seat as usize]).collect();
        *budget -= SEAT_WORK * model.links.len() as i64;
        Mechanism::find((building, model, case), &forces.holds, &hinges, &excess_n)
    }

    /// Takes back all openings. The cracks stay.
    fn shut(&mut self, model: &Model, forces: &mut Forces) {
        for opening in &mut self.openings {
            (opening.found, opening.given) = (Local::zeros(), Local::zeros());
            forces.open(model, model.seats[opening.seat as usize].link as usize, Local::zeros());
        }
    }
}
