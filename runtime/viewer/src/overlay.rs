//! What is written over the picture: legends, and the counts of the grid.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, pos2, vec2};
use glam::{Vec2, Vec3};

use crate::palette::{self, Color, View};
use crate::show::Show;

const BACKING: Color32 = Color32::from_black_alpha(150);

fn color(color: Color) -> Color32 {
    let [r, g, b] = (color * 255.0).to_array().map(|channel| channel as u8);
    Color32::from_rgb(r, g, b)
}

fn write(painter: &Painter, at: Pos2, align: Align2, text: &str) {
    painter.text(at, align, text, FontId::proportional(14.0), Color32::WHITE);
}

/// Draws over a picture that fills `screen`.
pub fn draw(painter: &Painter, screen: Rect, show: &Show) {
    let corner = screen.right_bottom() - vec2(240.0, 62.0);
    let backing = || painter.rect_filled(Rect::from_min_size(corner, vec2(232.0, 54.0)), 4.0, BACKING);
    match show.view {
        View::Materials => {}
        View::Utilization => {
            backing();
            write(painter, corner + vec2(116.0, 3.0), Align2::CENTER_TOP, "Utilization");
            for slice in 0..50 {
                let bar = Rect::from_min_size(corner + vec2(16.0 + 4.0 * slice as f32, 21.0), vec2(4.5, 12.0));
                painter.rect_filled(bar, 0.0, color(palette::heat(slice as f32 / 49.0)));
            }
            for (x, align, text) in
                [(16.0, Align2::LEFT_TOP, "0"), (116.0, Align2::CENTER_TOP, "50%"), (216.0, Align2::RIGHT_TOP, "100%")]
            {
                write(painter, corner + vec2(x, 35.0), align, text);
            }
        }
        View::State => {
            backing();
            for (x, swatch, text) in [
                (44.0, palette::STANDING, "standing"),
                (120.0, palette::LOOSE, "loose"),
                (190.0, palette::FROZEN, "frozen"),
            ] {
                painter.rect_filled(
                    Rect::from_center_size(corner + vec2(x, 17.0), vec2(40.0, 14.0)),
                    2.0,
                    color(swatch),
                );
                write(painter, corner + vec2(x, 30.0), Align2::CENTER_TOP, text);
            }
        }
        View::Grid => {
            counts(painter, screen, show);
            backing();
            write(
                painter,
                corner + vec2(116.0, 27.0),
                Align2::CENTER_CENTER,
                "Pieces rising with no cause,\nin each square of the grid",
            );
        }
    }
}

fn counts(painter: &Painter, screen: Rect, show: &Show) {
    let project =
        |point: Vec3| show.camera.project(point, Vec2::new(screen.width(), screen.height())).map(|at| pos2(at.x, at.y));
    for square in show.world.rising_squares() {
        let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
            .map(|(x, z)| square.center + Vec3::new(x, 0.0, z) * square.side_m);
        let (Some(corners), Some(middle)) = (corners.into_iter().map(project).collect(), project(square.center)) else {
            continue;
        };
        let tint = color(palette::heat(square.pieces as f32 / rubble::Rules::default().eruption_pieces as f32));
        painter.add(egui::Shape::convex_polygon(corners, tint.gamma_multiply(0.3), Stroke::new(1.5, tint)));
        painter.circle_filled(middle, 14.0, BACKING);
        write(painter, middle, Align2::CENTER_CENTER, &square.pieces.to_string());
    }
}

/// Labels one picture of a sheet.
pub fn caption(painter: &Painter, show: &Show) {
    let (loose, live) = (show.world.loose_pieces(), show.world.ledger().live);
    let text = format!(
        "{:.2} s    {} members down    {loose} loose    {} frozen",
        show.world.seconds(),
        show.members_down,
        live - loose
    );
    let text = painter.layout_no_wrap(text, FontId::proportional(14.0), Color32::WHITE);
    painter.rect_filled(Rect::from_min_size(Pos2::ZERO, text.size() + vec2(12.0, 8.0)), 0.0, BACKING);
    painter.galley(pos2(6.0, 4.0), text, Color32::WHITE);
}
