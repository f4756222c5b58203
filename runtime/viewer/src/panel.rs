//! The window's controls and figures.

use std::path::PathBuf;

use clap::ValueEnum;
use egui::{ComboBox, Grid, Ui};
use rubble::{Scene, Tier};

use crate::palette::View;
use crate::show::{Setup, Show};

/// What a click on the scene does.
#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Blast,
    Gun,
    Block,
    Inspect,
}

/// What the user has asked for.
pub struct Controls {
    pub paused: bool,
    /// Steps to take while paused.
    pub nudges: u32,
    /// Simulated time over real time.
    pub speed: f32,
    pub tool: Tool,
    pub reach_m: f32,
    pub block_kg: f32,
    pub restart: Option<Setup>,
    pub trouble: Option<String>,
    /// The file that the viewer was opened with, which stays in the scene picker.
    file: Option<PathBuf>,
    /// Smoothed, so that they can be read.
    timings_ms: Vec<f32>,
}

impl Controls {
    pub fn new(setup: &Setup) -> Self {
        Self {
            paused: false,
            nudges: 0,
            speed: 1.0,
            tool: Tool::Blast,
            reach_m: 4.0,
            block_kg: 5_000.0,
            restart: None,
            trouble: None,
            file: Some(setup.scene.clone()).filter(|scene| scene.is_file()),
            timings_ms: Vec::new(),
        }
    }

    pub fn nudge(&mut self) {
        (self.paused, self.nudges) = (true, self.nudges + 1);
    }

    pub fn draw(&mut self, ui: &mut Ui, show: &mut Show) {
        egui::Panel::left("panel").exact_size(270.0).resizable(false).show(ui, |ui| {
            egui::ScrollArea::vertical().show(ui, |ui| {
                ui.add_space(6.0);
                self.pickers(ui, show);
                self.playback(ui, show);
                ui.separator();
                self.tools(ui, show);
                if let Some(trouble) = &self.trouble {
                    ui.colored_label(egui::Color32::LIGHT_RED, trouble);
                }
                selection(ui, show);
                ui.separator();
                counts(ui, show);
                ui.separator();
                self.timings(ui, show);
            });
        });
    }

    fn pickers(&mut self, ui: &mut Ui, show: &Show) {
        let mut setup = show.setup.clone();
        let label = |scene: &PathBuf| scene.file_name().unwrap_or_default().to_string_lossy().into_owned();
        ui.horizontal(|ui| {
            ComboBox::from_id_salt("scene").width(140.0).selected_text(label(&setup.scene)).show_ui(ui, |ui| {
                for scene in self.file.iter().cloned().chain(Scene::builtins().map(|(name, _)| name.into())) {
                    ui.selectable_value(&mut setup.scene, scene.clone(), label(&scene));
                }
            });
            ComboBox::from_id_salt("tier").width(70.0).selected_text(setup.tier.name).show_ui(ui, |ui| {
                Tier::ALL.into_iter().for_each(|tier| _ = ui.selectable_value(&mut setup.tier, tier, tier.name));
            });
        });
        if setup.scene != show.setup.scene || setup.tier != show.setup.tier {
            self.restart = Some(setup);
        }
    }

    fn playback(&mut self, ui: &mut Ui, show: &Show) {
        ui.horizontal(|ui| {
            ui.toggle_value(&mut self.paused, "Pause").on_hover_text("Space");
            if ui.button("Step").on_hover_text("Full stop").clicked() {
                self.nudge();
            }
            if ui.button("Restart").on_hover_text("R").clicked() {
                self.restart = Some(show.setup.clone());
            }
            ui.label(format!("{:.2} s", show.world.seconds()));
        });
        ui.add(egui::Slider::new(&mut self.speed, 0.02..=1.0).logarithmic(true).text("speed"));
    }

    fn tools(&mut self, ui: &mut Ui, show: &mut Show) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            View::value_variants()
                .iter()
                .for_each(|&view| _ = ui.selectable_value(&mut show.view, view, format!("{view:?}")));
        });
        ui.horizontal(|ui| {
            ui.label("Click:");
            for (tool, name) in
                [(Tool::Blast, "Blast"), (Tool::Gun, "Gun"), (Tool::Block, "Drop block"), (Tool::Inspect, "Inspect")]
            {
                ui.selectable_value(&mut self.tool, tool, name);
            }
        });
        match self.tool {
            Tool::Blast => ui.add(egui::Slider::new(&mut self.reach_m, 0.3..=20.0).logarithmic(true).text("reach, m")),
            Tool::Gun => ui.label("Each click fires a burst of rifle bullets."),
            Tool::Block => {
                ui.add(egui::Slider::new(&mut self.block_kg, 100.0..=200_000.0).logarithmic(true).text("kg"))
            }
            Tool::Inspect => ui.label("Click a member to see its loads."),
        };
    }

    fn timings(&mut self, ui: &mut Ui, show: &Show) {
        let timings = show.world.last_timings();
        self.timings_ms.resize(timings.len(), 0.0);
        let rows = timings.into_iter().zip(&mut self.timings_ms).map(|((name, time), smooth)| {
            *smooth += (time.as_secs_f32() * 1e3 - *smooth) * 0.2;
            (name, format!("{smooth:.3} ms"))
        });
        table(ui, "timings", rows);
    }
}

fn table(ui: &mut Ui, id: &str, rows: impl IntoIterator<Item = (&'static str, String)>) {
    Grid::new(id).min_col_width(110.0).min_row_height(14.0).spacing([8.0, 1.0]).show(ui, |ui| {
        for (name, value) in rows {
            ui.label(name);
            ui.monospace(value);
            ui.end_row();
        }
    });
}

fn counts(ui: &mut Ui, show: &Show) {
    let (ledger, loose) = (show.world.ledger(), show.world.loose_pieces());
    let rows = [
        ("members down", show.members_down),
        ("awake", loose),
        ("frozen", ledger.live - loose),
        ("created", ledger.created),
        ("= live", ledger.live),
        ("+ chipped", ledger.chipped),
        ("+ consumed", ledger.consumed),
        ("+ retired", ledger.retired),
        ("+ lost", ledger.lost),
    ];
    table(ui, "counts", rows.map(|(name, count)| (name, count.to_string())));
}

fn selection(ui: &mut Ui, show: &Show) {
    let Some(object) = show.selected.and_then(|id| show.world.object(id).ok()) else { return };
    ui.separator();
    let mut rows = vec![("selected", format!("{:?}", object.state)), ("mass", format!("{:.0} kg", object.mass_kg))];
    if let Ok(loads) = show.world.member_loads(object.id) {
        rows.push(("utilization", format!("{:.0}%", loads.utilization * 100.0)));
        let forces = [
            ("rubble on it", loads.outside_load_n, "kN"),
            ("peak load", loads.peak_outside_load_n, "kN"),
            ("axial force", loads.axial_n, "kN"),
            ("shear", loads.shear_n, "kN"),
            ("bending", loads.moment_nm, "kN m"),
            ("ground reaction", loads.ground_reaction_n, "kN"),
        ];
        rows.extend(forces.map(|(name, value, unit)| (name, format!("{:.1} {unit}", value / 1e3))));
    }
    table(ui, "selection", rows);
}
