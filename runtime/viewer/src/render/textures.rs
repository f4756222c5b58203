//! The models' images as the layers of one texture, so that one draw call shows them all.

use std::collections::HashMap;

use image::RgbaImage;
use image::imageops::{FilterType, resize};
use rubble::Look;

use super::Gpu;

/// Every image is resized to so many texels each way.
const SIDE: u32 = 1024;
const LEVELS: u32 = SIDE.ilog2() + 1;
/// Any further image is left out. These take 1.4 GB.
const MOST_LAYERS: u32 = 256;

pub(super) struct Textures {
    texture: wgpu::Texture,
    pub(super) sampler: wgpu::Sampler,
    /// None for a material that has no image which can be shown.
    of_looks: HashMap<Look, Option<u32>>,
    /// By the address of an image's file, which `of_looks` keeps alive.
    of_images: HashMap<usize, Option<u32>>,
    layers: u32,
    /// The last layers, if they have yet to be uploaded.
    new_images: Vec<RgbaImage>,
}

fn texture(gpu: &Gpu, layers: u32) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: layers },
        mip_level_count: LEVELS,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}

impl Textures {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let (of_looks, of_images) = Default::default();
        Self { texture: texture(gpu, 1), sampler, of_looks, of_images, layers: 0, new_images: Vec::new() }
    }

    pub(super) fn clear(&mut self) {
        (self.of_looks, self.of_images, self.layers, self.new_images) = Default::default();
    }

    /// The layer that has a material's image.
    pub(super) fn layer(&mut self, look: &Look) -> Option<u32> {
        let Self { of_looks, of_images, layers, new_images, .. } = self;
        *of_looks.entry(look.clone()).or_insert_with(|| {
            let file = look.image().filter(|_| *layers < MOST_LAYERS)?;
            *of_images.entry(file.as_ptr().addr()).or_insert_with(|| {
                let image = image::load_from_memory(file)
                    .map_err(|error| eprintln!("note: the texture of {:?} is not shown: {error}", look.name()));
                new_images.push(resize(&image.ok()?.into_rgba8(), SIDE, SIDE, FilterType::Triangle));
                *layers += 1;
                Some(*layers - 1)
            })
        })
    }

    pub(super) fn upload(&mut self, gpu: &Gpu) {
        if self.layers > self.texture.depth_or_array_layers() {
            let larger = texture(gpu, self.layers.next_power_of_two());
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            for mip_level in 0..LEVELS {
                let [from, to] =
                    [&self.texture, &larger].map(|own| wgpu::TexelCopyTextureInfo { mip_level, ..own.as_image_copy() });
                let size = self.texture.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
                encoder.copy_texture_to_texture(from, to, size);
            }
            gpu.queue.submit([encoder.finish()]);
            self.texture = larger;
        }
        for (z, mut image) in (self.layers - self.new_images.len() as u32..).zip(self.new_images.drain(..)) {
            for (mip_level, side) in (0..LEVELS).map(|level| (level, SIDE >> level)) {
                image = resize(&image, side, side, FilterType::Triangle);
                let origin = wgpu::Origin3d { x: 0, y: 0, z };
                gpu.queue.write_texture(
                    wgpu::TexelCopyTextureInfo { mip_level, origin, ..self.texture.as_image_copy() },
                    &image,
                    wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * side), ..Default::default() },
                    wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 1 },
                );
            }
        }
    }

    pub(super) fn view(&self) -> wgpu::TextureView {
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        self.texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
    }
}
