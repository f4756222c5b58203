//! The window: its events, its clock and its frames.

use std::sync::Arc;
use std::time::Instant;

use egui::{Key, PointerButton, Sense, Ui};
use glam::{Vec2, Vec3};
use rubble::{Body, STEP_S};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use crate::palette::View;
use crate::panel::{Controls, Tool};
use crate::render::{Gpu, Renderer};
use crate::show::Show;
use crate::sound::Sound;
use crate::{Outcome, overlay};

/// A slow machine falls behind real time rather than ever further behind on its frames.
const MOST_STEPS_A_FRAME: f32 = 3.0;
const BLAST_M_S: f32 = 25.0;
const BULLET_M_S: f32 = 840.0;
const BURST: usize = 20;
const DROP_M: f32 = 8.0;
const CONCRETE_KG_M3: f32 = 2400.0;

pub fn run(show: Show, size: [u32; 2]) -> Outcome<()> {
    let events =
        EventLoop::new().map_err(|error| format!("cannot open a window; --png and --gif need none ({error})"))?;
    let controls = Controls::new(&show.setup);
    let mut app = App {
        show,
        controls,
        size,
        screen: None,
        sound: Sound::default(),
        last_frame: Instant::now(),
        owed_s: 0.0,
        outcome: Ok(()),
    };
    events.run_app(&mut app)?;
    app.outcome
}

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    renderer: Renderer,
    input: egui_winit::State,
}

impl Screen {
    fn open(events: &ActiveEventLoop, [width, height]: [u32; 2]) -> Outcome<Self> {
        let attributes = Window::default_attributes()
            .with_title("Rubble")
            .with_inner_size(winit::dpi::LogicalSize::new(width, height));
        let window = Arc::new(events.create_window(attributes)?);
        let instance = Gpu::instance();
        let surface = instance.create_surface(window.clone()).map_err(|error| Gpu::missing(&error))?;
        let gpu = Gpu::new(&instance, Some(&surface))?;
        let mut config = surface
            .get_default_config(&gpu.adapter, width, height)
            .ok_or_else(|| Gpu::missing(&"it cannot draw to this window"))?;
        // The shaders and egui both write sRGB values themselves.
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        config.format = formats.into_iter().find(|format| plain.contains(format)).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let renderer = Renderer::new(gpu, config.format);
        let input = egui_winit::State::new(
            egui::Context::default(),
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            None,
        );
        let mut screen = Self { window, surface, config, renderer, input };
        screen.fit();
        Ok(screen)
    }

    fn fit(&mut self) {
        let size = self.window.inner_size();
        (self.config.width, self.config.height) = (size.width.max(1), size.height.max(1));
        self.surface.configure(&self.renderer.gpu.device, &self.config);
    }
}

struct App {
    show: Show,
    controls: Controls,
    size: [u32; 2],
    screen: Option<Screen>,
    sound: Sound,
    last_frame: Instant,
    /// Simulated time that is due and has not been stepped.
    owed_s: f32,
    outcome: Outcome<()>,
}

impl App {
    fn simulate(&mut self) -> Result<(), rubble::Error> {
        let elapsed_s = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32();
        if let Some(setup) = self.controls.restart.take() {
            self.controls.trouble = None;
            return self.show.restart(setup);
        }
        if !self.controls.paused {
            self.owed_s = (self.owed_s + elapsed_s * self.controls.speed).min(MOST_STEPS_A_FRAME * STEP_S + 1e-6);
        }
        let due = (self.owed_s / STEP_S) as u32;
        self.owed_s -= due as f32 * STEP_S;
        (0..due + std::mem::take(&mut self.controls.nudges)).try_for_each(|_| self.show.step())?;
        self.show.unheard.drain(..).for_each(|explosion| self.sound.play(&explosion, self.show.camera.eye()));
        Ok(())
    }

    fn frame(&mut self) {
        if let Err(error) = self.simulate() {
            (self.controls.trouble, self.controls.paused) = (Some(error.to_string()), true);
        }
        let Self { screen: Some(screen), show, controls, .. } = self else { return };
        let target = match screen.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(target) | wgpu::CurrentSurfaceTexture::Suboptimal(target) => target,
            wgpu::CurrentSurfaceTexture::Outdated | wgpu::CurrentSurfaceTexture::Lost => return screen.fit(),
            _ => return std::thread::sleep(std::time::Duration::from_secs_f32(STEP_S)),
        };
        let context = screen.input.egui_ctx().clone();
        let mut output = context.run_ui(screen.input.take_egui_input(&screen.window), |ui| {
            let whole = ui.max_rect();
            controls.draw(ui, show);
            show.camera.covered = ui.available_rect_before_wrap().left() / whole.width();
            overlay::draw(&ui.painter().with_clip_rect(ui.available_rect_before_wrap()), whole, show);
            steer(ui, Vec2::new(whole.width(), whole.height()), controls, show);
        });
        screen.input.handle_platform_output(&screen.window, std::mem::take(&mut output.platform_output));
        let frame = show.frame(&mut screen.renderer.store);
        screen.renderer.draw(&frame, &target.texture, &context, output);
        screen.renderer.gpu.queue.present(target);
    }
}

/// Takes the mouse and the keys that the panel left.
fn steer(ui: &mut Ui, size: Vec2, controls: &mut Controls, show: &mut Show) {
    let response = ui.allocate_rect(ui.available_rect_before_wrap(), Sense::click_and_drag());
    let drag = Vec2::new(response.drag_delta().x, response.drag_delta().y) / size.y;
    if response.dragged_by(PointerButton::Primary) {
        show.camera.orbit(drag * 3.0);
    } else {
        show.camera.pan(drag);
    }
    if response.hovered() {
        show.camera.magnify(ui.input(|input| (input.smooth_scroll_delta.y / 300.0).exp() * input.zoom_delta()));
    }
    if let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked()) {
        let ray = show.camera.ray(Vec2::new(at.x, at.y), size);
        controls.trouble = click(ray, controls, show).err().map(|error| error.to_string());
    }

    let typing = ui.ctx().text_edit_focused();
    let pressed = |key: Key| !typing && ui.input(|input| input.key_pressed(key));
    controls.paused ^= pressed(Key::Space);
    if pressed(Key::Period) {
        controls.nudge();
    }
    if pressed(Key::R) {
        controls.restart = Some(show.setup.clone());
    }
    if pressed(Key::F) {
        show.camera.frame(&show.world);
    }
    let views = [
        (Key::Num1, View::Materials),
        (Key::Num2, View::Utilization),
        (Key::Num3, View::State),
        (Key::Num4, View::Grid),
    ];
    show.view = views.into_iter().find(|&(key, _)| pressed(key)).map_or(show.view, |(_, view)| view);
    let tools = [(Key::B, Tool::Blast), (Key::G, Tool::Gun), (Key::D, Tool::Block), (Key::I, Tool::Inspect)];
    controls.tool = tools.into_iter().find(|&(key, _)| pressed(key)).map_or(controls.tool, |(_, tool)| tool);
}

fn click(ray: Vec3, controls: &Controls, show: &mut Show) -> Result<(), rubble::Error> {
    let hit = show.world.raycast(show.camera.eye(), ray, f32::INFINITY, |_| true)?;
    match (controls.tool, hit) {
        (Tool::Inspect, _) => show.selected = hit.and_then(|hit| hit.object),
        (Tool::Blast, Some(hit)) => show.world.blast(hit.point - ray * 0.2, controls.reach_m, BLAST_M_S)?,
        (Tool::Gun, _) => {
            let bullet = rubble::Projectile::new(show.camera.eye(), ray.normalize() * BULLET_M_S).reach_m(5_000.0);
            (0..BURST).try_for_each(|_| show.world.fire(&bullet))?;
        }
        (Tool::Block, Some(hit)) => {
            // From above whatever is highest there, so that it does not appear inside a building.
            let top = show.world.raycast(hit.point.with_y(4_000.0), Vec3::NEG_Y, f32::INFINITY, |_| true)?;
            let side_m = (controls.block_kg / CONCRETE_KG_M3).cbrt();
            let block = Body::cuboid([side_m; 3]).at(top.unwrap_or(hit).point + Vec3::Y * (DROP_M + side_m));
            show.world.add_prop(&block.mass_kg(controls.block_kg))?;
        }
        (_, None) => {}
    }
    Ok(())
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match Screen::open(events, self.size) {
            Ok(screen) => self.screen = Some(screen),
            Err(error) => {
                self.outcome = Err(error);
                events.exit();
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        _ = screen.input.on_window_event(&screen.window, &event);
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(_) => screen.fit(),
            WindowEvent::RedrawRequested => self.frame(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, _: &ActiveEventLoop) {
        self.screen.iter().for_each(|screen| screen.window.request_redraw());
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the display that it belongs to.
        self.screen = None;
    }
}
