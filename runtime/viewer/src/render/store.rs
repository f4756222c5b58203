//! Every object's triangles in one run of pages and its pose in a buffer, so that a draw call shows a whole page.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{Quat, Vec3};
use rubble::{BuildingId, ObjectId, RenderMesh};

use super::gpu::LARGEST_BUFFER_BYTES;
use super::textures::Textures;
use super::vertices::{Vertex, bytes, rod, vertices};
use super::{Cost, Gpu};
use crate::palette::Paint;

/// The vertices of as many whole triangles as a buffer holds. Only a large terrain needs a second page.
const PAGE_VERTICES: usize = LARGEST_BUFFER_BYTES / size_of::<[Vertex; 3]>() * 3;

/// What is drawn as one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shown {
    Object(ObjectId),
    /// The model of an untouched building.
    Original(BuildingId),
    /// One of the ropes and bars.
    Rod(usize),
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Placement {
    position: Vec3,
    /// Zero for an empty slot, whose triangles shrink to nothing. With full alpha it covers the artist's colours.
    color: u32,
    rotation: [f32; 4],
}

/// Changed placements are uploaded as one list, and a compute shader puts each in its slot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Move {
    placement: Placement,
    slot: [u32; 4],
}

struct Slot {
    /// A slot keeps its run of vertices for good, and is used again by a mesh with as many.
    vertices: std::ops::Range<usize>,
    placement: Placement,
    dirty: bool,
}

pub struct Store {
    pages: Vec<wgpu::Buffer>,
    pub(super) placements: wgpu::Buffer,
    pub(super) textures: Textures,
    moves: wgpu::Buffer,
    scatter: wgpu::ComputePipeline,
    slots: Vec<Slot>,
    slot_of: HashMap<Shown, u32>,
    /// By their numbers of vertices.
    free: HashMap<usize, Vec<u32>>,
    dirty: Vec<u32>,
    /// Runs of vertices that have yet to be uploaded, each with its start.
    new_meshes: Vec<(usize, Vec<Vertex>)>,
}

fn page_lengths(vertices: usize) -> impl Iterator<Item = usize> {
    (0..vertices).step_by(PAGE_VERTICES).map(move |first| PAGE_VERTICES.min(vertices - first))
}

impl Store {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let scatter = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &gpu.device.create_shader_module(wgpu::include_wgsl!("scatter.wgsl")),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Self {
            pages: Vec::new(),
            placements: gpu.growing(wgpu::BufferUsages::STORAGE),
            moves: gpu.growing(wgpu::BufferUsages::STORAGE),
            textures: Textures::new(gpu),
            scatter,
            slots: Vec::new(),
            slot_of: HashMap::new(),
            free: HashMap::new(),
            dirty: Vec::new(),
            new_meshes: Vec::new(),
        }
    }

    pub fn clear(&mut self) {
        self.textures.clear();
        self.slots.clear();
        self.slot_of.clear();
        self.free.clear();
        self.dirty.clear();
        self.new_meshes.clear();
    }

    /// Each buffer of vertices, and how many it holds.
    pub(super) fn pages(&self) -> impl Iterator<Item = (&wgpu::Buffer, u32)> {
        self.pages.iter().zip(page_lengths(self.vertex_count()).map(|length| length as u32))
    }

    fn vertex_count(&self) -> usize {
        self.slots.last().map_or(0, |slot| slot.vertices.end)
    }

    /// Shows something as it is now. `mesh` is asked for only the first time.
    pub fn place(&mut self, id: Shown, pose: (Vec3, Quat), paint: Paint, mesh: impl FnOnce() -> RenderMesh) {
        let slot = self.slot_of.get(&id).copied().unwrap_or_else(|| {
            let corners = vertices(&mesh(), &mut self.textures);
            self.add(id, corners)
        });
        let color = u32::from_le_bytes(bytes(paint.color.extend(if paint.covers { 1.0 } else { 0.5 })));
        self.set(slot, Placement { position: pose.0, color, rotation: pose.1.to_array() });
    }

    /// Shows a rod between two points, in place of any that had this index.
    pub fn place_rod(&mut self, index: usize, [from, to]: [Vec3; 2], radius_m: f32, color: Vec3) {
        let (way, length_m) = (to - from).normalize_and_length();
        self.remove(Shown::Rod(index));
        let (slot, rotation) =
            (self.add(Shown::Rod(index), rod(length_m, radius_m)), Quat::from_rotation_arc(Vec3::X, way));
        self.set(
            slot,
            Placement {
                position: from,
                color: u32::from_le_bytes(bytes(color.extend(1.0))),
                rotation: rotation.to_array(),
            },
        );
    }

    /// False if it was not shown.
    pub fn remove(&mut self, id: Shown) -> bool {
        let Some(slot) = self.slot_of.remove(&id) else { return false };
        self.set(slot, Placement::zeroed());
        self.free.entry(self.slots[slot as usize].vertices.len()).or_default().push(slot);
        true
    }

    fn add(&mut self, id: Shown, corners: Vec<Vertex>) -> u32 {
        let slot = self.free.get_mut(&corners.len()).and_then(Vec::pop).unwrap_or_else(|| {
            let start = self.vertex_count();
            self.slots.push(Slot {
                vertices: start..start + corners.len(),
                placement: Placement::zeroed(),
                dirty: false,
            });
            self.slots.len() as u32 - 1
        });
        let (start, vertices) =
            (self.slots[slot as usize].vertices.start, corners.into_iter().map(|corner| corner.in_slot(slot)));
        match self.new_meshes.last_mut() {
            Some((first, run)) if *first + run.len() == start => run.extend(vertices),
            _ => self.new_meshes.push((start, vertices.collect())),
        }
        self.slot_of.insert(id, slot);
        slot
    }

    fn set(&mut self, index: u32, placement: Placement) {
        let slot = &mut self.slots[index as usize];
        if std::mem::replace(&mut slot.placement, placement) != placement && !std::mem::replace(&mut slot.dirty, true) {
            self.dirty.push(index);
        }
    }

    /// Sends what changed.
    pub(super) fn upload(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, cost: &mut Cost) {
        self.textures.upload(gpu);
        self.pages.resize_with(self.vertex_count().div_ceil(PAGE_VERTICES), || gpu.growing(wgpu::BufferUsages::VERTEX));
        for (length, page) in page_lengths(self.vertex_count()).zip(&mut self.pages) {
            gpu.grow(page, length * size_of::<Vertex>());
        }
        gpu.grow(&mut self.placements, self.slots.len() * size_of::<Placement>());
        for (start, run) in self.new_meshes.drain(..) {
            let (first, rest) = run.split_at(run.len().min(PAGE_VERTICES - start % PAGE_VERTICES));
            let parts =
                [(start % PAGE_VERTICES, first)].into_iter().chain(rest.chunks(PAGE_VERTICES).map(|part| (0, part)));
            for ((at, part), page) in parts.zip(&self.pages[start / PAGE_VERTICES..]) {
                gpu.queue.write_buffer(page, (at * size_of::<Vertex>()) as u64, cast_slice(part));
            }
            cost.mesh_bytes += size_of_val(&run[..]);
        }
        let take = |index: u32| {
            let slot = &mut self.slots[index as usize];
            slot.dirty = false;
            Move { placement: slot.placement, slot: [index; 4] }
        };
        let moves: Vec<Move> = self.dirty.drain(..).map(take).collect();
        cost.pose_bytes = size_of_val(&moves[..]);
        let Some(size) = wgpu::BufferSize::new(cost.pose_bytes as u64) else { return };
        gpu.grow(&mut self.moves, cost.pose_bytes);
        gpu.queue.write_buffer(&self.moves, 0, cast_slice(&moves));
        let listed =
            wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.moves, offset: 0, size: Some(size) });
        let bound =
            gpu.bind(&self.scatter.get_bind_group_layout(0), &[(0, listed), (1, self.placements.as_entire_binding())]);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.scatter);
        pass.set_bind_group(0, &bound, &[]);
        pass.dispatch_workgroups(moves.len().div_ceil(64) as u32, 1, 1);
    }
}
