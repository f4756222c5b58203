//! Draws charts as SVG, such as that of a run's step times and piece counts.

use std::time::Duration;

use plotters::coord::Shift;
use plotters::prelude::*;
use rubble::{STEP_S, World};

const SIZE: (u32, u32) = (960, 600);
/// A longer run is drawn by the worst of each few steps.
const MOST_POINTS: usize = 4000;
const COLORS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(120, 120, 120)];

/// A name, and evenly spaced values.
pub type Line<'a> = (&'a str, &'a [f32]);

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
        let frame_ms = vec![STEP_S * 1e3; self.step_ms.len()];
        let times = [("step", &self.step_ms[..]), ("a frame at 60 Hz", &frame_ms)];
        let counts = [("frozen", &self.frozen[..]), ("loose", &self.loose)];
        svg(title, ("simulated seconds", STEP_S), [("ms", &times), ("pieces", &counts)])
    }
}

/// Two panels, each a unit and its lines. They share an axis, which is a name and the distance between values.
pub fn svg(title: &str, axis: (&str, f32), panels: [(&str, &[Line<'_>]); 2]) -> Result<String, String> {
    let mut svg = String::new();
    let draw = |area: DrawingArea<SVGBackend<'_>, Shift>| {
        area.fill(&WHITE)?;
        let (upper, lower) = area.titled(title, ("sans-serif", 22))?.split_vertically(SIZE.1 / 2 - 15);
        panel(&upper, axis, panels[0]).and(panel(&lower, axis, panels[1])).and(area.present())
    };
    draw(SVGBackend::with_string(&mut svg, SIZE).into_drawing_area()).map_err(|error| error.to_string())?;
    Ok(svg)
}

fn panel(
    area: &DrawingArea<SVGBackend<'_>, Shift>,
    (axis, spacing): (&str, f32),
    (unit, lines): (&str, &[Line<'_>]),
) -> Drawn {
    let most = |values: &[f32]| values.iter().copied().fold(0.0, f32::max);
    let (count, top) = (lines[0].1.len().max(1), lines.iter().map(|line| most(line.1)).fold(1.0, f32::max));
    let mut chart = ChartBuilder::on(area)
        .margin(12)
        .x_label_area_size(36)
        .y_label_area_size(60)
        .build_cartesian_2d(0.0..count as f32 * spacing, 0.0..top * 1.05)?;
    chart.configure_mesh().max_light_lines(0).x_desc(axis).y_desc(unit).draw()?;
    let stride = count.div_ceil(MOST_POINTS);
    for (&(name, values), color) in lines.iter().zip(COLORS) {
        let points = values.chunks(stride).enumerate().map(|(at, run)| ((at * stride) as f32 * spacing, most(run)));
        chart
            .draw_series(LineSeries::new(points, color))?
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], color.stroke_width(2)));
    }
    chart.configure_series_labels().position(SeriesLabelPosition::UpperRight).background_style(WHITE.mix(0.8)).draw()
}
