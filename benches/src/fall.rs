//! How fast buildings fall, at each tier and with no budget. It times nothing.

use std::path::Path;

use glam::Vec3;
use plotters::prelude::*;
use rubble::{Building, Cause, Event, Kind, ObjectId, STEP_S, Scene, Tier, World};
use rubble_sim::GRAVITY_M_S2;

use crate::Outcome;

/// A fall is sampled once in this many steps.
const SAMPLE_STEPS: u64 = 6;
/// A fall is over once the centre of mass has made no more than this share of it in a second.
const OVER_SHARE: f32 = 0.01;
/// The members whose centres are this close to the highest are the roof.
const ROOF_M: f32 = 0.5;
const LONGEST_S: f64 = 40.0;
const COLORS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(0, 158, 115), RGBColor(213, 94, 0), RGBColor(204, 121, 167)];

#[derive(Clone, Copy)]
struct Sample {
    /// Since the first charge.
    time_s: f32,
    center_m: f32,
    /// The mean height of the roof's members, until the last has broken.
    roof_m: Option<f32>,
}

/// The heights of all that is in a world, from its first charge on.
#[derive(Default)]
pub struct Fall {
    first_charge: Option<u64>,
    samples: Vec<Sample>,
    roof: Vec<ObjectId>,
}

impl Fall {
    /// Call it after each step.
    pub fn note(&mut self, world: &World) {
        let is_charge = |event: &Event| matches!(event, Event::Explosion(blast) if blast.cause == Cause::Charge);
        self.first_charge = self.first_charge.or(world.events().iter().any(is_charge).then(|| world.steps()));
        let Some(steps) = self.first_charge.map(|first| world.steps() - first) else { return };
        if steps.is_multiple_of(SAMPLE_STEPS) {
            let objects = world.objects();
            if self.samples.is_empty() {
                let members = || objects.iter().filter(|object| object.kind == Kind::Member);
                let top_m = members().map(|member| member.position.y).fold(0.0, f32::max);
                self.roof.extend(members().filter(|member| member.position.y > top_m - ROOF_M).map(|member| member.id));
            }
            self.roof.retain(|&id| world.object(id).is_ok());
            let roof_m: f32 = self.roof.iter().flat_map(|&id| world.object(id)).map(|member| member.position.y).sum();
            let moment: f32 = objects.iter().map(|object| object.position.y * object.mass_kg).sum();
            self.samples.push(Sample {
                time_s: (steps + 1) as f32 * STEP_S,
                center_m: moment / objects.iter().map(|object| object.mass_kg).sum::<f32>(),
                roof_m: (!self.roof.is_empty()).then(|| roof_m / self.roof.len() as f32),
            });
        }
    }

    /// The index of the step in which the first charge went off.
    pub fn first_step(&self) -> usize {
        self.first_charge.map_or(0, |steps| steps as usize - 1)
    }

    /// When the centre of mass had made nine tenths of its fall, and how long free fall takes over that distance.
    pub fn nine_tenths_s(&self) -> [f32; 2] {
        let [first, .., last] = self.samples[..] else { return [f32::NAN; 2] };
        let drop_m = 0.9 * (first.center_m - last.center_m);
        let passed = self.samples.iter().find(|sample| sample.center_m <= first.center_m - drop_m);
        [passed.map_or(f32::NAN, |sample| sample.time_s), (2.0 * drop_m / GRAVITY_M_S2).sqrt()]
    }

    fn is_over(&self) -> bool {
        let second = (STEP_S * SAMPLE_STEPS as f32).recip().round() as usize;
        let height_m = |back: usize| self.samples.iter().rev().nth(back).map(|sample| sample.center_m);
        let (Some(now_m), Some(before_m)) = (height_m(0), height_m(second)) else { return false };
        before_m - now_m < OVER_SHARE * (self.samples[0].center_m - now_m)
    }
}

/// Runs a world until its fall is over, and prints how that went.
fn watch(name: &str, tier: &str, mut world: World) -> Outcome<Fall> {
    let mut fall = Fall::default();
    while !fall.is_over() && world.seconds() < LONGEST_S {
        world.step()?;
        fall.note(&world);
    }
    let ([fall_s, free_fall_s], report) = (fall.nine_tenths_s(), world.report());
    let (pieces, kept) = (report.ledger.live, 100.0 * report.mass_kg.live / report.mass_kg.created);
    println!("  {name:<16}{tier:<10}{fall_s:>10.1} s{free_fall_s:>10.1} s{pieces:>9}{kept:>9.0}%");
    Ok(fall)
}

/// Frames like the built-in office, side by side, each with its columns cut row by row.
fn offices(count: u8, world: &mut World) -> Outcome<()> {
    for at in (0..count).map(|plot| Vec3::new(f32::from(plot % 3), 0.0, f32::from(plot / 3)) * 50.0) {
        world.add_building(&Building::frame([6, 4], [6.0; 2], 12, 3.5).design_utilization(0.35).at(at))?;
        for [row, column] in (0..35_u8).map(|foot| [foot / 5, foot % 5].map(f32::from)) {
            world.charge(at + Vec3::new(6.0 * row, 1.5, 6.0 * column), 1.0, 20.0, 0.1 * row)?;
        }
    }
    Ok(())
}

pub fn run(tiers: &[Tier], threads: usize, folder: &Path) -> Outcome<()> {
    println!("\nfall: when the centre of mass had made nine tenths of its fall, after the first charge");
    println!("  {:<16}{:<10}{:>12}{:>12}{:>9}{:>10}", "scene", "tier", "nine tenths", "free fall", "pieces", "of mass");
    let builder = |tier: Tier| World::builder().threads(threads).tier(tier);
    for &tier in tiers {
        for (name, count) in [("one frame", 1), ("six frames", 6)] {
            let mut world = builder(tier).empty()?;
            offices(count, &mut world)?;
            watch(name, tier.name, world)?;
        }
    }
    let mut unbudgeted = Tier::HIGH;
    (unbudgeted.name, unbudgeted.awake_pieces, unbudgeted.live_pieces) = ("no budget", 1_000_000, 1_000_000);
    for name in ["office-collapse", "tower-80"] {
        let (scene, mut falls) = (Scene::find(name)?, Vec::new());
        for &tier in tiers.iter().chain([&unbudgeted]) {
            falls.push((tier.name, watch(name, tier.name, builder(tier).build(&scene)?)?));
            let path = folder.join(format!("{name}-roof.svg"));
            std::fs::write(&path, plot(name, &falls)?)
                .map_err(|error| format!("could not write {}: {error}", path.display()))?;
        }
    }
    println!("wrote the plots of the roofs in {}", folder.display());
    Ok(())
}

/// Draws the height of the roof against time, beside free fall and half of g.
fn plot(name: &str, falls: &[(&str, Fall)]) -> Outcome<String> {
    let samples = || falls.iter().flat_map(|(_, fall)| &fall.samples);
    let start_m = samples().find_map(|sample| sample.roof_m).unwrap_or(1.0);
    let end_s = samples().map(|sample| sample.time_s).fold(1.0, f32::max);
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (720, 420)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(format!("The roof of {name}"), ("sans-serif", 20))
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(56)
            .build_cartesian_2d(0.0..end_s, 0.0..1.05 * start_m)?;
        let whole = |value: &f32| format!("{value:.0}");
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).x_label_formatter(&whole).y_label_formatter(&whole).label_style(("sans-serif", 15));
        mesh.x_desc("Seconds after the first charge").y_desc("Height, m").draw()?;
        let falling = |share: f32| {
            let times_s = (0..).map(|step| step as f32 * STEP_S * SAMPLE_STEPS as f32);
            let points = times_s.map(|time_s| (time_s, start_m - 0.5 * share * GRAVITY_M_S2 * time_s * time_s));
            points.take_while(|&(time_s, height_m)| height_m >= 0.0 && time_s <= end_s).collect::<Vec<_>>()
        };
        let references =
            [("free fall", falling(1.0), BLACK.stroke_width(1)), ("half of g", falling(0.5), BLACK.mix(0.4).into())];
        let runs = falls.iter().zip(COLORS).map(|((tier, fall), color)| {
            (
                *tier,
                fall.samples.iter().filter_map(|sample| Some((sample.time_s, sample.roof_m?))).collect(),
                color.stroke_width(2),
            )
        });
        for (label, points, style) in references.into_iter().chain(runs) {
            let series = chart.draw_series(LineSeries::new(points, style))?;
            series.label(label).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
        let mut legend = chart.configure_series_labels();
        legend
            .position(SeriesLabelPosition::UpperRight)
            .label_font(("sans-serif", 15))
            .background_style(WHITE)
            .draw()?;
        area.present()?;
    }
    Ok(svg)
}
