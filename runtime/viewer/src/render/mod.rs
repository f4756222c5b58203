//! Draws a frame: the sun's shadow map, then the ground, every object and every particle, each in one call.

mod gpu;
mod pipelines;
mod store;
mod textures;
mod vertices;

pub use gpu::Gpu;
pub use store::{Shown, Store};

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::camera::rh::{proj::directx, view::look_at_mat4};
use glam::{Mat4, Vec2, Vec3, Vec4};
use wgpu::{BindingResource, TextureUsages};

use self::pipelines::{DEPTH, Pipelines, SAMPLES};
use crate::camera::Camera;

const SHADOW_TEXELS: u32 = 2048;
const SKY: Vec3 = Vec3::new(0.76, 0.83, 0.91);
const TO_SUN: Vec3 = Vec3::new(-0.42, 0.74, 0.52);

/// A particle, as it is drawn.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sprite {
    pub center: Vec3,
    pub radius_m: f32,
    /// Red, green and blue, premultiplied by the alpha that follows.
    pub color: [f32; 4],
    /// A seed for its outline, and one if that is hard.
    pub shape: [f32; 2],
}

/// All that a picture has besides the objects in the store.
pub struct Frame {
    pub camera: Camera,
    /// The particles, from the furthest.
    pub sprites: Vec<Sprite>,
    /// The side of the squares that are ruled on the ground; zero for none.
    pub square_m: f32,
    /// The height at which the ground is drawn.
    pub floor_m: f32,
    /// The position and the brightness of an explosion's light.
    pub flash: Vec4,
}

/// What a frame asked of the graphics card, leaving out egui and a few hundred bytes of constants.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub draw_calls: u32,
    pub pose_bytes: usize,
    pub mesh_bytes: usize,
    pub sprite_bytes: usize,
}

/// As in `scene.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Globals {
    camera: Mat4,
    sun_camera: Mat4,
    eye: Vec4,
    to_sun: Vec4,
    right: Vec4,
    up: Vec4,
    flash: Vec4,
    sky: Vec4,
}

impl Globals {
    fn new(frame: &Frame, size: Vec2) -> Self {
        let (camera, to_sun) = (&frame.camera, TO_SUN.normalize());
        // The shadow map covers what is in view, and takes in whatever stands between that and the sun.
        let (half_m, depth_m) = (camera.distance_m() * 0.6, camera.distance_m() * 2.0 + camera.radius_m * 4.0);
        let lens = directx::orthographic(-half_m, half_m, -half_m, half_m, depth_m, -depth_m);
        let [right, up] = camera.axes();

        Self {
            camera: camera.matrix(size),
            sun_camera: lens * look_at_mat4(camera.target + to_sun, camera.target, Vec3::Y),
            eye: camera.eye().extend(5.0 * camera.distance_m().max(camera.radius_m)),
            to_sun: to_sun.extend(2.0 * half_m / SHADOW_TEXELS as f32),
            right: right.extend(frame.square_m),
            up: up.extend(frame.floor_m),
            flash: frame.flash,
            sky: SKY.extend(1.0),
        }
    }
}

pub struct Renderer {
    pub gpu: Gpu,
    pipelines: Pipelines,
    pub store: Store,
    globals: wgpu::Buffer,
    sprites: wgpu::Buffer,
    shadow_map: wgpu::TextureView,
    shadow_test: wgpu::Sampler,
    /// Multisampled colour and depth, of the size of the last target.
    attachments: Option<[wgpu::TextureView; 2]>,
    egui: egui_wgpu::Renderer,
}

/// Depth is reversed, so it is cleared to zero.
fn depth(view: &wgpu::TextureView) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store });
    Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None })
}

fn color<'a>(
    view: &'a wgpu::TextureView,
    resolve_target: Option<&'a wgpu::TextureView>,
    load: wgpu::LoadOp<wgpu::Color>,
) -> [Option<wgpu::RenderPassColorAttachment<'a>>; 1] {
    [Some(wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target,
        ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
    })]
}

impl Renderer {
    pub fn new(gpu: Gpu, format: wgpu::TextureFormat) -> Self {
        let shadow_test = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        Self {
            pipelines: Pipelines::new(&gpu, format),
            store: Store::new(&gpu),
            globals: gpu.buffer(size_of::<Globals>() as u64, wgpu::BufferUsages::UNIFORM),
            sprites: gpu.growing(wgpu::BufferUsages::VERTEX),
            shadow_map: gpu
                .texture([SHADOW_TEXELS; 2], DEPTH, 1, TextureUsages::TEXTURE_BINDING)
                .create_view(&Default::default()),
            shadow_test,
            attachments: None,
            egui: egui_wgpu::Renderer::new(&gpu.device, format, Default::default()),
            gpu,
        }
    }

    /// Draws the store and `frame` on `target`, and egui's `output` over it.
    pub fn draw(
        &mut self,
        frame: &Frame,
        target: &wgpu::Texture,
        context: &egui::Context,
        output: egui::FullOutput,
    ) -> Cost {
        let (mut cost, mut encoder) = (Cost::default(), self.gpu.device.create_command_encoder(&Default::default()));
        let size = [target.width(), target.height()];

        self.store.upload(&self.gpu, &mut encoder, &mut cost);
        let sprites = &frame.sprites;
        cost.sprite_bytes = size_of_val(&sprites[..]);
        self.gpu.grow(&mut self.sprites, cost.sprite_bytes);
        self.gpu.queue.write_buffer(&self.sprites, 0, cast_slice(sprites));
        self.gpu.queue.write_buffer(
            &self.globals,
            0,
            cast_slice(&[Globals::new(frame, size.map(|side| side as f32).into())]),
        );

        let view = target.create_view(&Default::default());
        cost.draw_calls = self.draw_scene(&mut encoder, &view, sprites.len() as u32);
        let prepared = self.draw_egui(&mut encoder, &view, context, output);
        self.gpu.queue.submit(prepared.into_iter().chain([encoder.finish()]));
        cost
    }

    /// Returns the number of draw calls.
    fn draw_scene(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView, sprites: u32) -> u32 {
        let Self { gpu, pipelines, store, .. } = self;
        let texture = target.texture();
        self.attachments.take_if(|views| views[0].texture().size() != texture.size());
        let [samples, depths] = &*self.attachments.get_or_insert_with(|| {
            let attachment =
                |format| gpu.texture([texture.width(), texture.height()], format, SAMPLES, TextureUsages::empty());
            [texture.format(), DEPTH].map(|format| attachment(format).create_view(&Default::default()))
        });
        let textures = store.textures.view();
        let resources = [
            (0, self.globals.as_entire_binding()),
            (1, store.placements.as_entire_binding()),
            (2, BindingResource::TextureView(&self.shadow_map)),
            (3, BindingResource::Sampler(&self.shadow_test)),
            (4, BindingResource::TextureView(&textures)),
            (5, BindingResource::Sampler(&store.textures.sampler)),
        ];
        let mut calls = 0;
        let mut draw =
            |pass: &mut wgpu::RenderPass<'_>, pipeline, buffer: &wgpu::Buffer, vertices: u32, instances: u32| {
                if vertices > 0 && instances > 0 {
                    pass.set_pipeline(pipeline);
                    pass.set_vertex_buffer(0, buffer.slice(..));
                    pass.draw(0..vertices, 0..instances);
                    calls += 1;
                }
            };

        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: depth(&self.shadow_map),
            ..Default::default()
        });
        pass.set_bind_group(0, &gpu.bind(&pipelines.layouts[0], &resources[..2]), &[]);
        store.pages().for_each(|(page, corners)| draw(&mut pass, &pipelines.shadows, page, corners, 1));
        drop(pass);

        let sky = wgpu::Color { r: SKY.x.into(), g: SKY.y.into(), b: SKY.z.into(), a: 1.0 };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &color(samples, Some(target), wgpu::LoadOp::Clear(sky)),
            depth_stencil_attachment: depth(depths),
            ..Default::default()
        });
        pass.set_bind_group(0, &gpu.bind(&pipelines.layouts[1], &resources), &[]);
        store.pages().for_each(|(page, corners)| draw(&mut pass, &pipelines.objects, page, corners, 1));
        draw(&mut pass, &pipelines.ground, &self.sprites, 6, 1);
        draw(&mut pass, &pipelines.sprites, &self.sprites, 6, sprites);
        calls
    }

    fn draw_egui(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        context: &egui::Context,
        mut output: egui::FullOutput,
    ) -> Vec<wgpu::CommandBuffer> {
        let Gpu { device, queue, .. } = &self.gpu;
        let size_in_pixels = [target.texture().width(), target.texture().height()];
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point: output.pixels_per_point };
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.egui.update_texture(device, queue, id, delta));
        }
        // Only the font atlas is a texture, and it lives as long as the context.
        output.textures_delta.clear();
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let prepared = self.egui.update_buffers(device, queue, encoder, &shapes, &screen);
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &color(target, None, wgpu::LoadOp::Load),
            ..Default::default()
        });
        self.egui.render(&mut pass.forget_lifetime(), &shapes, &screen);
        prepared
    }
}
