//! The four ways of drawing.

use wgpu::{ShaderStages, vertex_attr_array};

use super::vertices::Vertex;
use super::{Gpu, Sprite};

pub(super) const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub(super) const SAMPLES: u32 = 4;

pub(super) struct Pipelines {
    /// The shadow pass binds only the first two of the main pass's resources.
    pub(super) layouts: [wgpu::BindGroupLayout; 2],
    pub(super) shadows: wgpu::RenderPipeline,
    pub(super) ground: wgpu::RenderPipeline,
    pub(super) objects: wgpu::RenderPipeline,
    pub(super) sprites: wgpu::RenderPipeline,
}

impl Pipelines {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let buffer = |ty| wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let depth_map = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let layers = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let bindings = [
            (0, ShaderStages::VERTEX_FRAGMENT, buffer(wgpu::BufferBindingType::Uniform)),
            (1, ShaderStages::VERTEX, buffer(wgpu::BufferBindingType::Storage { read_only: true })),
            (2, ShaderStages::FRAGMENT, depth_map),
            (3, ShaderStages::FRAGMENT, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison)),
            (4, ShaderStages::FRAGMENT, layers),
            (5, ShaderStages::FRAGMENT, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)),
        ];
        let entries = bindings.map(|(binding, visibility, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty,
            count: None,
        });
        let layouts = [&entries[..2], &entries].map(|entries| {
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        });

        let module = gpu.device.create_shader_module(wgpu::include_wgsl!("scene.wgsl"));
        let pipeline = |name: &str, buffer: Option<wgpu::VertexBufferLayout<'_>>, blend: Option<wgpu::BlendState>| {
            let (vertex, fragment, lit) = (format!("{name}_vertex"), format!("{name}_fragment"), name != "shadow");
            let bind_group_layouts = &[Some(&layouts[usize::from(lit)])];
            let targets = &[Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL })];
            gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(name),
                layout: Some(&gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    bind_group_layouts,
                    ..Default::default()
                })),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some(&vertex),
                    compilation_options: Default::default(),
                    buffers: &[buffer],
                },
                fragment: lit.then(|| wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(&fragment),
                    compilation_options: Default::default(),
                    targets,
                }),
                primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(blend.is_none()),
                    depth_compare: Some(wgpu::CompareFunction::Greater),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: if lit { SAMPLES } else { 1 }, ..Default::default() },
                multiview_mask: None,
                cache: None,
            })
        };
        let corners = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &vertex_attr_array![0 => Float32x3, 1 => Uint32, 2 => Float32x2, 3 => Snorm8x4, 4 => Unorm8x4, 5 => Uint32],
        };
        let sprites = wgpu::VertexBufferLayout {
            array_stride: size_of::<Sprite>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x2],
        };
        Self {
            shadows: pipeline("shadow", Some(corners.clone()), None),
            ground: pipeline("ground", None, None),
            objects: pipeline("object", Some(corners), None),
            sprites: pipeline("sprite", Some(sprites), Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
            layouts,
        }
    }
}
