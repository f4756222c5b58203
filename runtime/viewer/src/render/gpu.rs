//! Finds a graphics adapter.

use crate::Outcome;

/// What every adapter allows.
pub(super) const LARGEST_BUFFER_BYTES: usize = 256 << 20;

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub fn instance() -> wgpu::Instance {
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
    }

    pub fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Outcome<Self> {
        let wanted = wgpu::RequestAdapterOptions { compatible_surface: surface, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&wanted)).map_err(|error| Self::missing(&error))?;
        let required_limits = wgpu::Limits { max_buffer_size: LARGEST_BUFFER_BYTES as u64, ..adapter.limits() };
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| Self::missing(&error))?;
        device.on_uncaptured_error(std::sync::Arc::new(|error| {
            eprintln!("error: the graphics card could not draw this: {error}");
            std::process::exit(1);
        }));
        Ok(Self { adapter, device, queue })
    }

    /// Says what to install.
    pub fn missing(cause: &dyn std::fmt::Display) -> String {
        format!(
            "no usable graphics adapter. Install your graphics card's Vulkan driver or, for a software one, the package \
             mesa-vulkan-drivers (Debian, Ubuntu, Fedora) or vulkan-swrast (Arch). macOS needs Metal, and Windows \
             Direct3D 12.\ncause: {cause}"
        )
    }

    pub fn buffer(&self, bytes: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Makes a buffer at least `bytes` long, keeping what it holds. That is at most [`LARGEST_BUFFER_BYTES`].
    pub fn grow(&self, buffer: &mut wgpu::Buffer, bytes: usize) {
        if buffer.size() < bytes as u64 {
            let larger = self.buffer((bytes as u64).next_power_of_two(), buffer.usage());
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(buffer, 0, &larger, 0, buffer.size());
            self.queue.submit([encoder.finish()]);
            *buffer = larger;
        }
    }

    /// A buffer for [`Self::grow`].
    pub fn growing(&self, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.buffer(4096, usage | wgpu::BufferUsages::COPY_SRC)
    }

    pub fn texture(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        samples: u32,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        })
    }

    /// Binds resources at the given binding numbers.
    pub fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: &[(u32, wgpu::BindingResource<'_>)],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            resources.iter().cloned().map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}
