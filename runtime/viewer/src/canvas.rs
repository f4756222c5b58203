//! Draws into memory, with no window.

use crate::render::{Cost, Gpu, Renderer};
use crate::show::Show;
use crate::{Outcome, overlay};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub struct Canvas {
    renderer: Renderer,
    target: wgpu::Texture,
    context: egui::Context,
}

impl Canvas {
    pub fn new(size: [u32; 2]) -> Outcome<Self> {
        let gpu = Gpu::new(&Gpu::instance(), None)?;
        let target = gpu.texture(size, FORMAT, 1, wgpu::TextureUsages::COPY_SRC);
        Ok(Self { renderer: Renderer::new(gpu, FORMAT), target, context: egui::Context::default() })
    }

    pub fn draw(&mut self, show: &mut Show, captioned: bool) -> Cost {
        let screen = egui::Rect::from_min_size(
            egui::Pos2::ZERO,
            egui::vec2(self.target.width() as f32, self.target.height() as f32),
        );
        let output = self.context.run_ui(egui::RawInput { screen_rect: Some(screen), ..Default::default() }, |ui| {
            overlay::draw(ui.painter(), screen, show);
            if captioned {
                overlay::caption(ui.painter(), show);
            }
        });
        let frame = show.frame(&mut self.renderer.store);
        self.renderer.draw(&frame, &self.target, &self.context, output)
    }

    /// What was last drawn, as rows of red, green, blue and alpha from the top.
    pub fn pixels(&self) -> Outcome<Vec<u8>> {
        let (gpu, line) = (&self.renderer.gpu, self.target.width() * 4);
        let padded = line.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.buffer(u64::from(padded * self.target.height()), wgpu::BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(padded), rows_per_image: None };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            self.target.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            self.target.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        // If the mapping fails, asking for the mapped range says so.
        buffer.map_async(wgpu::MapMode::Read, .., |_| ());
        gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        let mapped = buffer.get_mapped_range(..)?;
        Ok(mapped.chunks(padded as usize).flat_map(|row| &row[..line as usize]).copied().collect())
    }
}
