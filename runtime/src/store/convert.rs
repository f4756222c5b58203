//! Turns the live types into the stored ones, and back.
//!
//! Every field and variant is listed, so a live type that gains one does not compile until it is given a place in the
//! newest format, and a value for the files that lack it.

use std::sync::Arc;

use glam::{Quat, UVec2, Vec2, Vec3};
use rubble_sim::fracture::Projectile;
use rubble_sim::joint::Freedom;

use rubble_import::render::{Look, Palette, Primitive, Texture};
use rubble_import::{Cooked, CookedMember, CookedNode};

use super::models::{ModelTables, find};
use super::replay::Start;
use super::v1::{self, inputs};
use super::v2;
use crate::entities::RecentExplosion;
use crate::limits::Checked;
use crate::spec::{
    Body, Building, Command, Course, Explosive, Figure, FixtureSpec, FrameSpec, Heap, Import, Input, Material, Numbers,
    Relief, Setup, Source, Terrain, TierSpec,
};
use crate::{AttachmentId, BuildingId, Gait, Joint, JointId, JointKind, Layers, ObjectId};

/// The form in which a live type `T` is stored.
pub(crate) trait Stores<T> {
    fn store(live: &T) -> Self;

    fn live(&self) -> T;
}

macro_rules! stored_as_they_are {
    ($($kind:ty),*) => {$(
        impl Stores<$kind> for $kind {
            fn store(live: &Self) -> Self {
                live.clone()
            }

            fn live(&self) -> Self {
                self.clone()
            }
        }
    )*};
}

stored_as_they_are!(bool, u8, u32, u64, usize, f32, f64, String, [u32; 3], (String, f32), (String, String));
stored_as_they_are!(UVec2, Vec2, Vec3, Quat, ObjectId, BuildingId);
stored_as_they_are!([f32; 4], [[f32; 2]; 3], [Vec<Vec2>; 2], (String, Vec<u8>));
stored_as_they_are!([Option<ObjectId>; 2], [Option<String>; 2], [Vec3; 2]);

impl<T, S: Stores<T>> Stores<Option<T>> for Option<S> {
    fn store(live: &Option<T>) -> Self {
        live.as_ref().map(S::store)
    }

    fn live(&self) -> Option<T> {
        self.as_ref().map(S::live)
    }
}

impl<T, S: Stores<T>> Stores<Vec<T>> for Vec<S> {
    fn store(live: &Vec<T>) -> Self {
        live.iter().map(S::store).collect()
    }

    fn live(&self) -> Vec<T> {
        self.iter().map(S::live).collect()
    }
}

impl<T, S: Stores<T>> Stores<Box<T>> for Box<S> {
    fn store(live: &Box<T>) -> Self {
        Box::new(S::store(live))
    }

    fn live(&self) -> Box<T> {
        Box::new(S::live(self))
    }
}

impl Stores<Arc<Relief>> for inputs::Relief {
    fn store(live: &Arc<Relief>) -> Self {
        Stores::<Relief>::store(live)
    }

    fn live(&self) -> Arc<Relief> {
        Arc::new(self.live())
    }
}

impl Stores<Numbers> for inputs::Numbers {
    fn store(Numbers(numbers): &Numbers) -> Self {
        numbers.clone()
    }

    fn live(&self) -> Numbers {
        Numbers(self.clone())
    }
}

impl Stores<TierSpec> for inputs::Tier {
    fn store(TierSpec(name, numbers): &TierSpec) -> Self {
        (name.clone(), Stores::store(numbers))
    }

    fn live(&self) -> TierSpec {
        TierSpec(self.0.clone(), self.1.live())
    }
}

macro_rules! same_fields {
    ($live:ident, $stored:ty { $($field:ident),* }) => {
        impl Stores<$live> for $stored {
            fn store($live { $($field),* }: &$live) -> Self {
                Self { $($field: Stores::store($field)),* }
            }

            fn live(&self) -> $live {
                $live { $($field: self.$field.live()),* }
            }
        }
    };
}

macro_rules! same_variants {
    ($live:ident, $stored:ty { $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* } $(but $newer:pat)?) => {
        impl Stores<$live> for $stored {
            fn store(live: &$live) -> Self {
                match live {$(
                    $live::$variant $(($($item),*))? $({ $($field),* })? =>
                        Self::$variant $(($(Stores::store($item)),*))? $({ $($field: Stores::store($field)),* })?,
                )*
                $($newer => unreachable!("a later format stores this variant itself"),)?}
            }

            fn live(&self) -> $live {
                match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? =>
                        $live::$variant $(($($item.live()),*))? $({ $($field: $field.live()),* })?,
                )*}
            }
        }
    };
}

same_fields!(Setup, inputs::Setup { seed, tier, rules, weight, flat_ground });
same_fields!(Material, inputs::Material { density_kg_m3, young_pa, compressive_pa, tensile_pa, shear_pa, friction });
same_fields!(Body, inputs::Body { figure, position, rotation, material, mass_kg, velocity, breakable, name, gas_line });
same_fields!(FrameSpec, inputs::Frame { bays, bay_m, storeys, storey_m, panels, walls, gas_lines });
same_fields!(Primitive, v2::Primitive { material, positions, normals, tangents, uvs, colors, triangles });
same_fields!(Palette, v2::Palette { looks, textures, images });
same_fields!(Look, v2::Look { name, color, texture, uv_set, uv_transform, alpha_cutoff, double_sided, json });
same_fields!(Texture, v2::Texture { image, sampler_json });
same_fields!(CookedNode, v2::CookedNode { name, members, unbreakable, gas_line, shape_error_m, volume_m3, overlap_m3 });
same_fields!(CookedMember, v2::CookedMember { vertices, faces, material, fill, mass_kg });
same_fields!(Terrain, inputs::Terrain { relief, position, material, name });
same_fields!(Course, inputs::Course { from, until });
same_fields!(Explosive, inputs::Explosive { center, reach_m, speed_m_s });
same_fields!(
    Heap,
    inputs::Heap { index, count, piece_m, center, size, over_s, material, breakable, overlap, steps, arrived, random }
);
same_fields!(RecentExplosion, v1::save::Recent { center, reach_m, step });
same_variants!(Figure, inputs::Figure { Cuboid(size), Capsule { radius_m, height_m }, Hull(points) });
same_variants!(Relief, inputs::Relief { Heights { columns, heights, cell_m }, Mesh { vertices, triangles } });
same_variants!(FixtureSpec, inputs::Fixture { Terrain(terrain), Obstacle(body), Mover(body, course) });
same_variants!(Start, v1::replay::Start { Empty(setup), Saved(bytes) });
same_variants!(Command, inputs::Deed {
    Piece(body), Pour(heap), Charge(explosive), Blast(explosive), Damage { center, reach_m, share }, Ignite(member),
    Remove(name)
} but Command::Fire(_));
same_fields!(Projectile, v2::Projectile { origin, velocity, mass_kg, caliber_m, reach_m, tag });
same_variants!(Input, inputs::Input {
    Material(name, material), Building(building), Fixture(fixture), Piece(body), Prop(body), Plan(step, command),
    Watch(name), Remove(id), RemoveBuilding(id), Drive(id, position, rotation), Pace(steps),
    Teleport(id, position, rotation), Push(id, impulse_n_s, point), Tier(tier)
} but Input::Focus(_) | Input::UserData(..) | Input::Attach(..) | Input::RemoveAttachment(_) | Input::Joint(_)
    | Input::RemoveJoint(_) | Input::Strength(..) | Input::Gait(..) | Input::Walk(..) | Input::Motion(..) | Input::Layers(..));
same_fields!(Gait, v2::Gait { step_m, slope_deg, layers });
same_fields!(Joint, v2::NewJoint { kind, objects, names, points, axis, length_m, strength_n, strength_nm });
same_variants!(JointKind, v2::JointKind { Rope, Hinge, Fixed, Bars, Fold });
same_variants!(Freedom, v2::Freedom { Rope(length_m), Hinge, Fixed, Bars(size), Fold(size) });

impl Stores<Layers> for u32 {
    fn store(live: &Layers) -> Self {
        live.0
    }

    fn live(&self) -> Layers {
        Layers(*self)
    }
}

impl Stores<Building> for inputs::Building {
    fn store(live: &Building) -> Self {
        let &Building { origin, rotation, design_utilization, breakable, .. } = live;
        Self {
            name: live.name.clone(),
            origin,
            rotation,
            design_utilization,
            breakable,
            material: live.material.clone(),
            frame: Stores::store(&live.frame),
            nodes: Stores::store(&live.nodes),
            members: Stores::store(&live.members),
        }
    }

    fn live(&self) -> Building {
        Building {
            name: self.name.live(),
            origin: self.origin,
            rotation: self.rotation,
            design_utilization: self.design_utilization,
            breakable: self.breakable,
            material: self.material.live(),
            frame: self.frame.live(),
            nodes: self.nodes.live(),
            members: self.members.live(),
            model: None,
            import: Import::default(),
            materials: Vec::new(),
            reinforce: false,
            drops_meshes: false,
        }
    }
}

impl v2::Building {
    /// A model is cooked before its building is recorded, which leaves nothing to say of how to cook it.
    pub(super) fn store(live: &Building, models: &mut ModelTables) -> Self {
        let model = live.cooked_model().map(|cooked| models.index(cooked));
        Self { base: Stores::store(live), model, materials: live.materials.clone(), reinforce: live.reinforce }
    }

    pub(super) fn live(&self, models: &[Arc<Cooked>]) -> Checked<Building> {
        let model = self.model.map(|index| find(models, index, "model")).transpose()?.map(Source::Cooked);
        Ok(Building { model, materials: self.materials.clone(), reinforce: self.reinforce, ..self.base.live() })
    }
}

impl v2::Input {
    pub(super) fn store(live: &Input, models: &mut ModelTables) -> Self {
        match live {
            Input::Building(building) => Self::Building(Box::new(v2::Building::store(building, models))),
            Input::Focus(points) => Self::Focus(points.clone()),
            Input::Plan(step, Command::Fire(projectile)) => Self::Fire(*step, Stores::store(projectile)),
            &Input::UserData(id, data) => Self::UserData(id, data),
            &Input::Attach(id, position, rotation) => Self::Attach(id, position, rotation),
            Input::RemoveAttachment(id) => Self::RemoveAttachment(id.to_bits()),
            Input::Joint(joint) => Self::Joint(Stores::store(joint)),
            Input::RemoveJoint(id) => Self::RemoveJoint(id.to_bits()),
            &Input::Strength(id, strength_n) => Self::Strength(id, strength_n),
            Input::Gait(id, gait) => Self::Gait(*id, Stores::store(gait)),
            &Input::Walk(id, velocity) => Self::Walk(id, velocity),
            &Input::Motion(id, velocity, spin) => Self::Motion(id, velocity, spin),
            &Input::Layers(id, layers) => Self::Layers(id, layers.0),
            _ => Self::Base(Stores::store(live)),
        }
    }

    pub(super) fn live(&self, models: &[Arc<Cooked>]) -> Checked<Input> {
        Ok(match self {
            Self::Base(input) => input.live(),
            Self::Joint(joint) => Input::Joint(joint.live()),
            &Self::RemoveJoint(id) => Input::RemoveJoint(JointId::from_bits(id)),
            &Self::Strength(id, strength_n) => Input::Strength(id, strength_n),
            Self::Gait(id, gait) => Input::Gait(*id, gait.live()),
            &Self::Walk(id, velocity) => Input::Walk(id, velocity),
            &Self::Motion(id, velocity, spin) => Input::Motion(id, velocity, spin),
            &Self::Layers(id, layers) => Input::Layers(id, Layers(layers)),
            &Self::UserData(id, data) => Input::UserData(id, data),
            &Self::Attach(id, position, rotation) => Input::Attach(id, position, rotation),
            &Self::RemoveAttachment(id) => Input::RemoveAttachment(AttachmentId::from_bits(id)),
            Self::Fire(step, projectile) => Input::Plan(*step, Command::Fire(projectile.live())),
            Self::Focus(points) => Input::Focus(points.clone()),
            Self::Building(building) => Input::Building(Box::new(building.live(models)?)),
        })
    }
}
