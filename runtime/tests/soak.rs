//! Seeded, random play, validated at every step.
//!
//! `RUBBLE_SOAK_SEED` picks the first seed, and `RUBBLE_SOAK_THREADS` the threads.
//! The long run is ignored unless it is asked for.

use std::collections::HashSet;

use fastrand::Rng;
use rubble::{Body, Building, Error, Kind, ObjectId, Quat, State, Terrain, Tier, Vec3, World, WorldBuilder};

/// The side of the square in which things happen.
const YARD_M: f32 = 70.0;

struct Game {
    world: World,
    random: Rng,
    live_pieces: u32,
    /// What a renderer that follows the feed would have.
    shown: HashSet<ObjectId>,
    movers: Vec<(ObjectId, Vec3)>,
    actions: u64,
    loads: u64,
    /// How often a frozen light piece was found to touch something.
    light_checks: u64,
}

fn builder() -> WorldBuilder {
    World::builder().threads(setting("RUBBLE_SOAK_THREADS", 2) as usize)
}

impl Game {
    fn new(seed: u64, live_pieces: u32) -> Self {
        let mut tier = Tier::LOW;
        tier.live_pieces = live_pieces;
        let mut world = builder().tier(tier).seed(seed).empty().unwrap();
        let hill = |at: usize| 2.5 - Vec3::new((at % 9) as f32 - 4.0, 0.0, (at / 9) as f32 - 4.0).length();
        world.add_terrain(&Terrain::heightfield(9, (0..81).map(hill).collect::<Vec<_>>(), [4.0; 2])).unwrap();
        Self {
            world,
            random: Rng::with_seed(seed),
            live_pieces,
            shown: HashSet::new(),
            movers: Vec::new(),
            actions: 0,
            loads: 0,
            light_checks: 0,
        }
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + self.random.f32() * (high - low)
    }

    fn vector(&mut self, most: f32) -> Vec3 {
        [(); 3].map(|()| self.between(-most, most)).into()
    }

    fn somewhere(&mut self, y: f32) -> Vec3 {
        self.vector(YARD_M / 2.0).with_y(y)
    }

    fn body(&mut self) -> Body {
        let body = match self.random.u8(..3) {
            0 => Body::cuboid(self.vector(1.5).abs() + 0.15),
            1 => Body::capsule(self.between(0.15, 0.5), self.between(1.0, 2.0)),
            _ => Body::hull([(); 12].map(|()| self.vector(1.0))),
        };
        let material = self.random.choice(["concrete", "steel", "brick", "timber", "glass"]).unwrap();
        body.material(material).rotated(Quat::from_scaled_axis(self.vector(2.0)))
    }

    fn building(&mut self) -> Building {
        let (bays, storeys) =
            if self.random.u8(..8) == 0 { ([2, 2], 8) } else { ([self.random.u32(1..3), 1], self.random.u32(1..4)) };
        let frame = Building::frame(bays, [self.between(4.0, 7.0), 5.0], storeys, 3.2).gas_lines(0.1);
        let frame = if self.random.bool() { frame.walls("brick") } else { frame };
        let frame = frame.material(self.random.choice(["concrete", "concrete", "steel"]).unwrap());
        let turn = Quat::from_rotation_y(self.between(0.0, 6.3));
        frame.design_utilization(self.between(0.3, 0.9)).rotated(turn).at(self.somewhere(0.0))
    }

    /// A few of these are refused, such as a push on a standing member.
    fn act(&mut self) -> Result<(), Error> {
        let objects = self.world.objects();
        let of = |kind: Kind| {
            objects.iter().filter(move |object| object.kind == kind).map(|object| object.id).collect::<Vec<_>>()
        };
        let (target, members) = (*self.random.choice(&objects).unwrap(), of(Kind::Member));
        let member = self.random.choice(&members).and_then(|&id| self.world.object(id).ok()).unwrap_or(target);
        let near = |at: Vec3| at.clamp(Vec3::splat(-500.0), Vec3::splat(500.0));
        let (body, offset, reach_m, speed_m_s) =
            (self.body(), self.vector(1.0), self.between(1.0, 6.0), self.between(2.0, 25.0));
        let (above, low) = (self.somewhere(12.0), self.somewhere(1.0));
        let mover = self.random.choice(&self.movers).map_or(target.id, |mover| mover.0);
        match self.random.u8(..56) {
            48..=51 => {
                let ends = [self.random.choice([None, Some(member.id), Some(mover)]).unwrap(), Some(target.id)];
                let from = ends[0].map_or(Ok(near(target.position) + Vec3::Y * 3.0), |id| {
                    self.world.object(id).map(|own| own.position)
                })?;
                let joint = match self.random.u8(..4) {
                    0 => rubble::Joint::hinge(ends, target.position, offset),
                    1 => rubble::Joint::fixed(ends, target.position),
                    _ => rubble::Joint::rope(ends, from, target.position),
                };
                self.world.add_joint(&joint.strength_n(1e3 * reach_m.powi(4))).map(drop)
            }
            52 => self.random.choice(self.world.joints()).map_or(Ok(()), |joint| self.world.remove_joint(joint.id)),
            53 => self.world.set_strength(mover, 1e3 * reach_m.powi(4)),
            54 => self.world.set_gait(mover, rubble::Gait::default()).and(self.world.walk(mover, offset * 3.0)),
            55 => self.world.set_motion(target.id, offset * 5.0, offset),
            42..=44 => self.world.charge(near(member.position) + offset, reach_m / 6.0, speed_m_s, 0.0),
            45..=47 => {
                let shell = rubble::Projectile::new(
                    near(member.position) + offset * 20.0 + Vec3::Y,
                    (offset * 20.0 + Vec3::Y).normalize_or(Vec3::Y) * -900.0,
                );
                self.world.fire(&shell.mass_kg(0.01 * reach_m.powi(4)).caliber_m(0.01 * reach_m))
            }
            0..=3 => self.world.blast(near(target.position) + offset, reach_m, speed_m_s),
            4..=7 => self.world.charge(near(member.position), reach_m, speed_m_s, self.random.f32() * 2.0),
            8..=9 => self.world.damage(near(target.position), reach_m / 3.0, self.random.choice([0.4, 1.0]).unwrap()),
            10..=15 => {
                self.world.add_piece(&body.at(near(member.position) + Vec3::Y * 6.0).velocity(offset * 9.0)).map(drop)
            }
            16 => self.world.add_piece(&Body::cuboid([2.0; 3]).mass_kg(60_000.0).at(above).breakable(false)).map(drop),
            17..=18 if of(Kind::Prop).len() < 20 => self.world.add_prop(&body.at(above)).map(drop),
            17..=18 => self.world.remove(self.random.choice(of(Kind::Prop)).unwrap()),
            19 if of(Kind::Obstacle).len() < 5 => self.world.add_obstacle(&body.at(low)).map(drop),
            19 => self.world.remove(self.random.choice(of(Kind::Obstacle)).unwrap()),
            20..=21 if self.movers.len() < 4 => {
                let id = self.world.add_mover(&body.at(low).mass_kg(self.random.f32() * 9_000.0 + 50.0))?;
                self.movers.push((id, offset.with_y(0.0) * 0.1));
                Ok(())
            }
            20..=21 => self.world.remove(self.movers.remove(0).0),
            22..=25 if target.kind != Kind::Terrain => self.world.remove(target.id),
            26 => self.world.remove(if members.is_empty() { ObjectId::from_bits(0) } else { member.id }),
            27..=28 => self.world.push(target.id, offset * target.mass_kg * 5.0, target.position + offset),
            29 => self.world.teleport(target.id, above, Quat::IDENTITY),
            30..=31 => {
                let mut tier = self.random.choice(Tier::ALL).unwrap();
                tier.live_pieces = self.live_pieces;
                // With so small a budget, most rubble is light.
                tier.awake_pieces /= self.random.choice([1, 10]).unwrap();
                self.world.set_tier(tier)
            }
            32 => {
                let loaded = builder().load_bytes(&self.world.save_bytes().unwrap()).unwrap();
                assert_eq!((loaded.state_hash(), loaded.ledger()), (self.world.state_hash(), self.world.ledger()));
                (self.world, self.loads) = (loaded, self.loads + 1);
                self.shown.clear();
                Ok(())
            }
            40..=41 => self.world.set_focus(&[low, near(target.position)][..self.random.usize(..3)]),
            33..=34 => self.world.sweep(&body.at(above), target.position - above, 200.0, |_| true).map(drop),
            _ => match self.world.buildings()[..] {
                [(oldest, _), _, _, _, ..] => self.world.remove_building(oldest),
                _ => {
                    let building = self.building();
                    self.world.add_building(&building).map(drop)
                }
            },
        }
    }

    fn step(&mut self) {
        if self.random.u8(..20) == 0 {
            assert!(self.act().err().is_none_or(|error| error.is_bad_input()), "{:?}", self.world.step());
            self.actions += 1;
        }
        for (id, stride) in &mut self.movers {
            let Ok(mover) = self.world.object(*id) else { continue };
            if (mover.position + *stride).with_y(0.0).abs().max_element() > YARD_M / 2.0 {
                *stride = -mover.position.with_y(0.0).normalize() * stride.length();
            }
            self.world.drive(*id, mover.position + *stride, Quat::from_rotation_y(0.01) * mover.rotation).unwrap();
        }
        self.world
            .step()
            .and_then(|()| self.world.validate())
            .unwrap_or_else(|error| panic!("step {}: {error}", self.world.steps()));
        assert!(self.world.added().all(|object| self.shown.insert(object.id)));
        assert!(self.world.removed().iter().all(|id| self.shown.remove(id)));
        assert_eq!(self.world.ledger().lost, 0);
    }

    /// By geometry alone, which `validate` does not look at: each frozen piece touches something.
    fn assert_nothing_floats(&mut self) {
        let objects = self.world.objects();
        assert_eq!(objects.len(), self.shown.len());
        for piece in objects.iter().filter(|object| object.state == State::Frozen && object.kind != Kind::Member) {
            self.light_checks += u64::from(piece.light);
            let corners = self.world.mesh(piece.id).unwrap().concat().into_iter().map(|corner| piece.rotation * corner);
            let corners: Vec<Vec3> = corners.collect();
            let swollen = corners
                .iter()
                .flat_map(|&corner| (0..6).map(move |way| corner + Vec3::AXES[way / 2] * [0.15, -0.15][way % 2]));
            let on_the_ground = corners.iter().any(|corner| piece.position.y + corner.y < 0.15);
            let is_buried = || {
                self.world
                    .raycast(piece.position, Vec3::Y, 9.0, |object| object.kind == Kind::Terrain)
                    .unwrap()
                    .is_some()
            };
            assert!(
                on_the_ground
                    || self.world.overlap(&Body::hull(swollen).at(piece.position)).unwrap().len() > 1
                    || is_buried()
                    || self.world.joints().iter().any(|joint| joint.objects.contains(&Some(piece.id))),
                "step {}: {piece:?} floats",
                self.world.steps()
            );
        }
    }

    fn play(&mut self, seconds: u32) {
        for second in 1..=seconds {
            (0..60).for_each(|_| self.step());
            if second % 5 == 0 {
                self.assert_nothing_floats();
            }
        }
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn seed() -> u64 {
    setting("RUBBLE_SOAK_SEED", 1)
}

#[test]
fn a_short_soak() {
    for seed in seed()..seed() + 2 {
        let mut game = Game::new(seed, 300);
        game.play(75);
        assert!(
            game.world.ledger().retired > 0 && game.loads > 0 && game.light_checks > 100,
            "{:?}",
            game.world.ledger()
        );
    }
}

#[test]
#[ignore = "an hour of simulated time"]
fn an_hours_soak() {
    let (mut game, mut sizes_mb) = (Game::new(seed(), 3_000), Vec::new());
    for minute in 1..=60 {
        for _ in 0..12 {
            game.play(5);
            sizes_mb.push(memory_stats::memory_stats().unwrap().physical_mem as f64 / 1e6);
        }
        let (ledger, size_mb) = (game.world.ledger(), sizes_mb.last().unwrap());
        println!(
            "minute {minute}: {size_mb:.0} MB, {} actions, {} loads, {} loose, {ledger:?}",
            game.actions,
            game.loads,
            game.world.loose_pieces()
        );
        assert!(minute < 15 || ledger.retired > 0, "the safety limit has not been reached");
    }
    // Growth is judged by medians, since a peak shows only that a reading came just after a crowded step.
    let mut medians_mb = Vec::new();
    for quarter in sizes_mb.chunks_mut(15 * 12) {
        quarter.sort_by(f64::total_cmp);
        let (median, most) = (quarter[quarter.len() / 2], quarter[quarter.len() - 1]);
        println!("a quarter of an hour: {median:.0} MB in the median, and at most {most:.0} MB");
        medians_mb.push(median);
    }
    assert!(medians_mb[3] < 1.1 * medians_mb[1]);
}
