//! Draws how far each figure is from its target.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::Outcome;
use crate::results::{Results, Row, Target};

const ROW_PX: u32 = 15;
/// Bars end at this many times better or worse than the target.
const MOST: f64 = 8.0;
const MET: RGBColor = RGBColor(0, 114, 178);
const MISSED: RGBColor = RGBColor(213, 94, 0);

/// How many times better than its target a figure is, as a power of two.
fn margin(row: &Row) -> Option<f64> {
    let ratio = match row.target? {
        Target::AtMost(limit) => limit / row.value,
        Target::AtLeast(limit) => row.value / limit,
    };
    Some(if ratio.is_nan() { 0.0 } else { ratio.clamp(1.0 / MOST, MOST).log2() })
}

pub fn svg(results: &Results) -> Outcome<String> {
    let bars: Vec<(&Row, f64)> = results.rows.iter().filter_map(|row| Some((row, margin(row)?))).collect();
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (960, 100 + ROW_PX * bars.len() as u32)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(&results.machine, ("sans-serif", 20))
            .margin(12)
            .margin_left(480)
            .x_label_area_size(40)
            .build_cartesian_2d(-MOST.log2()..MOST.log2(), bars.len().max(1) as f64..0.0)?;
        chart
            .configure_mesh()
            .disable_y_mesh()
            .max_light_lines(0)
            .x_labels(7)
            .x_label_formatter(&|power| {
                if *power == 0.0 { "target".to_owned() } else { format!("{}x", power.abs().exp2()) }
            })
            .x_desc("worse  |  better")
            .draw()?;
        let label = TextStyle::from(("sans-serif", 14)).pos(Pos::new(HPos::Right, VPos::Center));
        for (at, &(row, margin)) in bars.iter().enumerate() {
            let (top, color) = (at as f64, if row.met == Some(true) { MET } else { MISSED });
            chart.draw_series([Rectangle::new([(0.0, top + 0.15), (margin, top + 0.85)], color.filled())])?;
            let (x, y) = chart.backend_coord(&(-MOST.log2(), top + 0.5));
            area.draw_text(&format!("{}, threads {}: {}", row.name, row.threads, row.figure()), &label, (x - 8, y))?;
        }
        area.present()?;
    }
    Ok(svg)
}
