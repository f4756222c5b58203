use glam::{Quat, UVec2, Vec2, Vec3};
use rubble_sim::geometry::Cuboid;
use rubble_sim::statics::Equations;
use rubble_sim::structure::{Frame, Walls};
use serde::{Deserialize, Serialize};

use super::{Body, Import, Source};
use crate::limits::{self, BAY_M, Checked, DESIGN_UTILIZATION, POSITION_M, SHARE, STOREY_M, WALL_M, require};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FrameSpec {
    pub(crate) bays: UVec2,
    pub(crate) bay_m: Vec2,
    pub(crate) storeys: u32,
    pub(crate) storey_m: f32,
    pub(crate) panels: UVec2,
    /// Their material and height.
    pub(crate) walls: Option<(String, f32)>,
    pub(crate) gas_lines: f32,
}

impl FrameSpec {
    /// With walls of this material, if it has any.
    pub(crate) fn frame(&self, material: rubble_sim::Material) -> Frame {
        let Self { bays, bay_m, storeys, storey_m, panels, .. } = *self;
        let walls = self.walls.as_ref().map(|&(_, height_m)| Walls { height_m, material });
        Frame { bays, bay_m, storeys, storey_m, panels, walls }
    }

    fn member_count(&self) -> usize {
        self.frame(rubble_sim::Material::CONCRETE).member_count() as usize
    }

    pub(crate) fn check(&self) -> Checked {
        for (name, counts, most) in [
            ("bays", self.bays, limits::BAYS),
            ("storeys", UVec2::splat(self.storeys), limits::BAYS),
            ("slab_panels", self.panels, limits::PANELS),
        ] {
            counts.to_array().into_iter().try_for_each(|count| limits::check(name, count, &(1.0..=most.into())))?;
        }
        self.bay_m.to_array().into_iter().try_for_each(|bay_m| limits::check("bay_m", bay_m, &BAY_M))?;
        limits::check("storey_m", self.storey_m, &STOREY_M)?;
        limits::check("gas_lines", self.gas_lines, &SHARE)?;
        self.walls.iter().try_for_each(|walls| limits::check("wall_height_m", walls.1, &WALL_M))?;
        limits::check_count("members", self.member_count(), limits::MEMBERS)?;
        let far_corner = (self.bays.as_vec2() * self.bay_m).extend(self.storeys as f32 * self.storey_m);
        limits::check_vector("frame", far_corner, &POSITION_M).map_err(|cause| format!("the extent of a {cause}"))
    }
}

/// A building that is yet to be added: a generated frame or a glTF model, and any single members.
///
/// Members whose faces touch are bonded, and those that touch the ground or terrain are anchored. Its numbers are
/// checked when it is added, which it can be any number of times.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Building {
    pub(crate) name: Option<String>,
    pub(crate) origin: Vec3,
    pub(crate) rotation: Quat,
    pub(crate) design_utilization: Option<f32>,
    pub(crate) breakable: bool,
    pub(crate) material: Option<String>,
    pub(crate) frame: Option<FrameSpec>,
    /// A model's members as format 1 has them: one hull for each node, with its name.
    pub(crate) nodes: Vec<Body>,
    pub(crate) members: Vec<Body>,
    #[serde(default)]
    pub(crate) model: Option<Source>,
    /// How to cook the model, if it is not cooked yet.
    #[serde(default)]
    pub(crate) import: Import,
    /// Names of the model's materials, and of the world's that they stand for.
    #[serde(default)]
    pub(crate) materials: Vec<(String, String)>,
    #[serde(default)]
    pub(crate) reinforce: bool,
    /// Whether cooking is to let go of the artist's meshes.
    #[serde(default)]
    pub(crate) drops_meshes: bool,
}

impl Default for Building {
    fn default() -> Self {
        Self {
            name: None,
            origin: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            design_utilization: None,
            breakable: true,
            material: None,
            frame: None,
            nodes: Vec::new(),
            members: Vec::new(),
            model: None,
            import: Import::default(),
            materials: Vec::new(),
            reinforce: false,
            drops_meshes: false,
        }
    }
}

impl Building {
    /// A building with no members yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A concrete frame of columns, beams and slabs, with so many bays of these lengths along x and z.
    pub fn frame(bays: [u32; 2], bay_m: [f32; 2], storeys: u32, storey_m: f32) -> Self {
        let (bays, bay_m) = (bays.into(), bay_m.into());
        let frame = FrameSpec { bays, bay_m, storeys, storey_m, panels: UVec2::ONE, walls: None, gas_lines: 0.0 };
        Self { frame: Some(frame), ..Self::new() }
    }

    /// Adds a member.
    pub fn member(mut self, member: Body) -> Self {
        self.members.push(member);
        self
    }

    /// Places its origin. A frame's first column stands there.
    pub fn at(self, origin: impl Into<Vec3>) -> Self {
        Self { origin: origin.into(), ..self }
    }

    /// Turns it about its origin.
    pub fn rotated(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Gives it a name that nothing else in the world has. The names of a frame's and a model's members begin with it.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Sizes each member's capacity so that the intact building runs at this share of it.
    pub fn design_utilization(self, share: f32) -> Self {
        Self { design_utilization: Some(share), ..self }
    }

    /// With `false` its members never fail, though their loads are still found.
    pub fn breakable(self, breakable: bool) -> Self {
        Self { breakable, ..self }
    }

    /// Names the material of members that name none, and of a model's whose material the world does not know.
    pub fn material(self, name: impl Into<String>) -> Self {
        Self { material: Some(name.into()), ..self }
    }

    /// With `true`, strengthens the members that the intact building overloads, and ties the parts that touch nothing
    /// to their nearest. [`World::preparation`](crate::World::preparation) lists both.
    pub fn reinforce(self, reinforce: bool) -> Self {
        Self { reinforce, ..self }
    }

    /// Gives a frame walls round the outside, up to its beams.
    pub fn walls(mut self, material: impl Into<String>) -> Self {
        if let Some(frame) = &mut self.frame {
            frame.walls = Some((material.into(), *WALL_M.end() as f32));
        }
        self
    }

    /// Runs gas lines along this share of a frame's beams.
    pub fn gas_lines(mut self, share: f32) -> Self {
        self.frame.iter_mut().for_each(|frame| frame.gas_lines = share);
        self
    }

    /// Once it is checked. A model counts once it is cooked.
    pub(crate) fn member_count(&self) -> usize {
        self.frame.as_ref().map_or(0, FrameSpec::member_count)
            + self.cooked_members().count()
            + self.nodes.len()
            + self.members.len()
    }

    pub(crate) fn check(&self) -> Checked {
        self.name.iter().chain(&self.material).try_for_each(|name| limits::check_name(name))?;
        limits::check_vector("origin", self.origin, &POSITION_M)?;
        limits::check_rotation(self.rotation)?;
        self.design_utilization
            .into_iter()
            .try_for_each(|share| limits::check("design_utilization", share, &DESIGN_UTILIZATION))?;
        self.frame.iter().try_for_each(FrameSpec::check)?;
        self.check_model()?;
        require(self.member_count() > 0 || self.model.is_some(), || {
            "a building needs a `frame`, a `model` or a `member`".to_owned()
        })?;
        limits::check_count("members", self.member_count(), limits::MEMBERS)?;
        let mut bodies = self.nodes.iter().chain(&self.members).enumerate();
        bodies.try_for_each(|(index, body)| body.check().map_err(|cause| blame(index, body, &cause)))?;
        Equations::check_size(self.member_count(), || self.boxes())
    }

    /// The least and the greatest corner of each member, before the building is turned.
    fn boxes(&self) -> Vec<[Vec3; 2]> {
        let corners = |shape: Cuboid| [-1.0, 1.0].map(|side| shape.pose.position + side * shape.bounds());
        let round = |points: &[Vec3]| {
            points.iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], &at| [low.min(at), high.max(at)])
        };
        let frame = self.frame.iter().flat_map(|spec| spec.frame(rubble_sim::Material::CONCRETE).parts());
        let bodies = self.nodes.iter().chain(&self.members).map(|body| corners(body.outline()));
        let modelled =
            self.cooked_members().map(|(origin, member)| round(&member.vertices).map(|corner| corner + origin));
        frame.map(|part| corners(part.shape)).chain(modelled).chain(bodies).collect()
    }
}

pub(crate) fn blame(index: usize, body: &Body, cause: &str) -> String {
    let name = body.name.as_ref().filter(|name| name.len() <= limits::NAME_BYTES);
    name.map_or_else(|| format!("member {index}: {cause}"), |name| format!("member `{name}`: {cause}"))
}
