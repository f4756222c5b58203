//! Draws a run's step times and piece counts, as SVG.

use std::time::Duration;

use plotters::coord::Shift;
use plotters::prelude::*;
use rubble::{STEP_S, World};

const SIZE: (u32, u32) = (960, 600);
/// A longer run is drawn by the worst of each few steps.
const MOST_POINTS: usize = 4000;
const BLUE: RGBColor = RGBColor(0, 114, 178);
const ORANGE: RGBColor = RGBColor(213, 94, 0);
const GREY: RGBColor = RGBColor(120, 120, 120);

type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// What each step took and left.
#[derive(Default)]
pub struct History {
    step_ms: Vec<f32>,
    loose: Vec<f32>,
    frozen: Vec<f32>,
}

impl History {
    pub fn note(&mut self, world: &World, took: Duration) {
        self.step_ms.push(took.as_secs_f32() * 1e3);
        self.loose.push(world.loose_pieces() as f32);
        self.frozen.push((world.ledger().live - world.loose_pieces()) as f32);
    }

    pub fn svg(&self, title: &str) -> Result<String, String> {
        let mut svg = String::new();
        self.draw(&SVGBackend::with_string(&mut svg, SIZE).into_drawing_area(), title)
            .map_err(|error| error.to_string())?;
        Ok(svg)
    }

    fn draw(&self, area: &DrawingArea<SVGBackend<'_>, Shift>, title: &str) -> Drawn {
        area.fill(&WHITE)?;
        let (upper, lower) = area.titled(title, ("sans-serif", 22))?.split_vertically(SIZE.1 / 2 - 15);
        let frame_ms = vec![STEP_S * 1e3; self.step_ms.len()];
        panel(&upper, "ms", [("step", &self.step_ms, BLUE), ("a frame at 60 Hz", &frame_ms, GREY)])?;
        panel(&lower, "pieces", [("loose", &self.loose, ORANGE), ("frozen", &self.frozen, BLUE)])?;
        area.present()
    }
}

fn panel(area: &DrawingArea<SVGBackend<'_>, Shift>, unit: &str, lines: [(&str, &[f32], RGBColor); 2]) -> Drawn {
    let most = |values: &[f32]| values.iter().copied().fold(0.0, f32::max);
    let (steps, top) = (lines[0].1.len().max(1), most(&lines.map(|line| most(line.1))).max(1.0));
    let mut chart = ChartBuilder::on(area)
        .margin(12)
        .x_label_area_size(36)
        .y_label_area_size(60)
        .build_cartesian_2d(0.0..steps as f32 * STEP_S, 0.0..top * 1.05)?;
    chart.configure_mesh().max_light_lines(0).x_desc("simulated seconds").y_desc(unit).draw()?;
    let stride = steps.div_ceil(MOST_POINTS);
    for (name, values, color) in lines {
        let points = values.chunks(stride).enumerate().map(|(at, run)| ((at * stride) as f32 * STEP_S, most(run)));
        chart
            .draw_series(LineSeries::new(points, color))?
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], color.stroke_width(2)));
    }
    chart.configure_series_labels().position(SeriesLabelPosition::UpperRight).background_style(WHITE.mix(0.8)).draw()
}
