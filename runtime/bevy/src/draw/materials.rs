//! What each face is drawn with: the artist's material, or that of what it is made of.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use bevy::asset::{LoadState, RecursiveDependencyLoadState, RenderAssetUsages};
use bevy::ecs::system::SystemParam;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use rubble::{BuildingId, Look, ObjectId, Submesh};

use super::part::Material;
use crate::destructible::{AwaitingMaterials, Preparing};
use crate::{Destructible, Model, Simulation};

/// The grain of a plain surface repeats after so many texels, and so many metres.
const GRAIN_TEXELS: u32 = 64;
const GRAIN_M: f32 = 2.0;
const GLASS_ALPHA: f32 = 0.4;

/// The materials of the faces that no artist made. Those that are not set are grainy, in the colour of what they are made of.
#[derive(Resource, Default)]
pub struct Surfaces(HashMap<String, [Material; 2]>);

impl Surfaces {
    /// Sets how one of the [simulation's materials](rubble::World::materials) looks from now on: `outer` on a generated
    /// building or a poured piece, and `inner` where it has broken. The UVs of both are in metres.
    pub fn set(&mut self, material: &str, outer: Handle<StandardMaterial>, inner: Handle<StandardMaterial>) {
        self.0.insert(material.to_lowercase(), [outer, inner]);
    }
}

/// A building's own materials, by their slots. They last for as long as it or any of its fragments does.
#[derive(Default)]
pub(super) struct Looks {
    slots: Mutex<HashMap<usize, Material>>,
    _gltf: Option<Handle<Gltf>>,
}

#[derive(Component)]
pub(super) struct OwnLooks(Arc<Looks>);

/// Has Bevy load the materials of each building that has begun to be prepared.
pub(super) fn request(
    begun: Query<(Entity, &Destructible), Added<Preparing>>,
    (models, assets): (Res<Assets<Model>>, Res<AssetServer>),
    mut commands: Commands,
) {
    for (entity, building) in &begun {
        let own = || Some(assets.load(models.get(&building.model)?.gltf.clone()?));
        commands.entity(entity).remove::<OwnLooks>();
        if let Some(gltf) = building.materials.clone().or_else(own) {
            commands.entity(entity).insert(AwaitingMaterials(gltf));
        }
    }
}

pub(super) fn receive(
    waiting: Query<(Entity, &AwaitingMaterials)>,
    (gltfs, assets): (Res<Assets<Gltf>>, Res<AssetServer>),
    mut commands: Commands,
) {
    for (entity, AwaitingMaterials(handle)) in &waiting {
        let mut entity = commands.entity(entity);
        match (assets.get_load_states(handle), gltfs.get(handle).zip(handle.path())) {
            (Some((.., RecursiveDependencyLoadState::Loaded)), Some((gltf, path))) => {
                let load = |slot| (slot, assets.load(path.clone().with_label(format!("Material{slot}/std"))));
                let slots = Mutex::new((0..gltf.materials.len()).map(load).collect());
                entity.insert(OwnLooks(Arc::new(Looks { slots, _gltf: Some(handle.clone()) })));
            }
            (None | Some((LoadState::Failed(_), ..) | (.., RecursiveDependencyLoadState::Failed(_))), _) => {
                warn!("entity {}: Bevy could not load its materials, so it is drawn in their colours", entity.id());
            }
            _ => continue,
        }
        entity.remove::<AwaitingMaterials>();
    }
}

#[derive(SystemParam)]
pub(super) struct Materials<'w, 's> {
    surfaces: Res<'w, Surfaces>,
    own: Query<'w, 's, &'static OwnLooks>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
    images: ResMut<'w, Assets<Image>>,
    looks: Local<'s, HashMap<BuildingId, Weak<Looks>>>,
    /// The outer and the inner surface of each of the simulation's materials that has been drawn.
    plain: Local<'s, HashMap<usize, [Material; 2]>>,
    grain: Local<'s, Option<Handle<Image>>>,
}

impl Materials<'_, '_> {
    /// Call it in each frame. A loaded world may number its materials differently.
    pub(super) fn refresh(&mut self, is_loaded: bool) {
        if is_loaded || self.surfaces.is_changed() {
            self.plain.clear();
        }
    }

    /// The artist's materials for an object that has any.
    pub(super) fn looks(&mut self, id: ObjectId, simulation: &Simulation) -> Option<Arc<Looks>> {
        let building = simulation.lineage(id).ok()?.building?;
        let own = simulation.buildings.get(&building).and_then(|&entity| Some(self.own.get(entity).ok()?.0.clone()));
        let looks = own.or_else(|| self.looks.get(&building)?.upgrade()).unwrap_or_default();
        if self.looks.insert(building, Arc::downgrade(&looks)).is_none() {
            self.looks.retain(|_, looks| looks.strong_count() > 0);
        }
        Some(looks)
    }

    pub(super) fn of(&mut self, submesh: &Submesh, looks: Option<&Looks>, simulation: &Simulation) -> Material {
        if let Some((look, looks)) = submesh.look.as_ref().zip(looks) {
            let mut slots = looks.slots.lock().unwrap_or_else(PoisonError::into_inner);
            return slots.entry(look.slot()).or_insert_with(|| self.materials.add(colored(look))).clone();
        }
        let surfaces = self.plain.entry(submesh.material).or_insert_with(|| {
            let name = simulation.materials()[submesh.material].to_lowercase();
            self.surfaces.0.get(&name).cloned().unwrap_or_else(|| {
                let grain = self.grain.get_or_insert_with(|| self.images.add(grain())).clone();
                let both = self.materials.add(plain(&name, simulation.material_colors()[submesh.material], grain));
                [both.clone(), both]
            })
        });
        surfaces[usize::from(submesh.is_cut)].clone()
    }
}

/// What the runtime knows of an artist's material.
fn colored(look: &Look) -> StandardMaterial {
    let color = Color::from(LinearRgba::from_f32_array(look.color()));
    let mut material = StandardMaterial { perceptual_roughness: 0.9, ..color.into() };
    material.alpha_mode = look.alpha_cutoff().map_or(material.alpha_mode, AlphaMode::Mask);
    if look.is_double_sided() {
        (material.double_sided, material.cull_mode) = (true, None);
    }
    material
}

fn plain(name: &str, [red, green, blue]: [f32; 3], grain: Handle<Image>) -> StandardMaterial {
    if name == "glass" {
        return StandardMaterial {
            perceptual_roughness: 0.1,
            ..Color::linear_rgba(red, green, blue, GLASS_ALPHA).into()
        };
    }
    StandardMaterial {
        base_color_texture: Some(grain),
        uv_transform: bevy::math::Affine2::from_scale(Vec2::splat(GRAIN_M.recip())),
        perceptual_roughness: 0.9,
        ..Color::linear_rgb(red, green, blue).into()
    }
}

/// Grey noise, which fades toward its mean in each smaller mip level.
fn grain() -> Image {
    let size = Extent3d { width: GRAIN_TEXELS, height: GRAIN_TEXELS, depth_or_array_layers: 1 };
    let mut image =
        Image::new_uninit(size, TextureDimension::D2, TextureFormat::Rgba8Unorm, RenderAssetUsages::RENDER_WORLD);
    let (mut random, levels) = (fastrand::Rng::with_seed(0), GRAIN_TEXELS.ilog2() + 1);
    let texels = (0..levels).flat_map(|level| std::iter::repeat_n(level, (GRAIN_TEXELS >> level).pow(2) as usize));
    let grey = |level: u32| (215 + random.i32(-40..=40) / (1 << level)) as u8;
    image.data = Some(texels.map(grey).flat_map(|grey| [grey, grey, grey, u8::MAX]).collect());
    image.texture_descriptor.mip_level_count = levels;
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}
