//! The structures in which C describes things.

use rubble::{Body, Building, Error, Quat, Vec3};

use crate::boundary::{Done, RubbleText, slice};

/// No list from C that is longer is looked at. The runtime's own limits are lower.
pub(crate) const MOST_ITEMS: usize = 1 << 24;

/// A point or a vector, in SI units, with y up.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RubbleVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A rotation. All zeros are taken for none.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct RubbleQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

impl From<RubbleVec3> for Vec3 {
    fn from(RubbleVec3 { x, y, z }: RubbleVec3) -> Self {
        Self::new(x, y, z)
    }
}

impl From<Vec3> for RubbleVec3 {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

impl From<RubbleQuat> for Quat {
    fn from(own: RubbleQuat) -> Self {
        if own == RubbleQuat::default() { Self::IDENTITY } else { Self::from_xyzw(own.x, own.y, own.z, own.w) }
    }
}

impl From<Quat> for RubbleQuat {
    fn from(rotation: Quat) -> Self {
        let [x, y, z, w] = rotation.to_array();
        Self { x, y, z, w }
    }
}

/// A box of the full extents `size`.
pub const RUBBLE_SHAPE_BOX: u32 = 0;
/// An upright capsule, `size.x` across and `size.y` from tip to tip.
pub const RUBBLE_SHAPE_CAPSULE: u32 = 1;
/// The convex hull of `points`.
pub const RUBBLE_SHAPE_HULL: u32 = 2;

/// A prop that can break.
pub const RUBBLE_BREAKABLE: u32 = 1;
/// A piece or a building that cannot.
pub const RUBBLE_UNBREAKABLE: u32 = 2;
/// A member that has a gas line.
pub const RUBBLE_GAS_LINE: u32 = 4;

/// A convex shape somewhere. What does not apply where it is used is ignored.
#[repr(C)]
pub struct RubbleBody {
    /// One of `RUBBLE_SHAPE_`.
    pub shape: u32,
    /// Any of `RUBBLE_BREAKABLE`, `RUBBLE_UNBREAKABLE` and `RUBBLE_GAS_LINE`.
    pub flags: u32,
    pub size: RubbleVec3,
    pub position: RubbleVec3,
    pub rotation: RubbleQuat,
    pub velocity: RubbleVec3,
    /// In place of the material's. For a mover, the weight that it puts on floors.
    pub mass_kg: f32,
    pub points: *const RubbleVec3,
    pub point_count: usize,
    pub material: RubbleText,
    pub name: RubbleText,
    pub reserved: [u64; 6],
}

/// A frame if `storeys` is above zero, or else the model `gltf` if there is one; and any `members`.
#[repr(C)]
pub struct RubbleBuilding {
    pub name: RubbleText,
    pub origin: RubbleVec3,
    pub rotation: RubbleQuat,
    /// Sizes each member so that the intact building runs at this share of its capacity.
    pub design_utilization: f32,
    /// Zero, or `RUBBLE_UNBREAKABLE`.
    pub flags: u32,
    pub storeys: u32,
    pub storey_m: f32,
    /// Along x and z.
    pub bays: [u32; 2],
    pub bay_m: [f32; 2],
    /// The share of a frame's beams that have one.
    pub gas_lines: f32,
    /// The material of a frame's walls, if it is to have any.
    pub walls: RubbleText,
    /// The path of a `.gltf`, `.glb` or cooked file.
    pub gltf: RubbleText,
    /// The material of members that name none, and of a model's whose material is not known.
    pub material: RubbleText,
    pub members: *const RubbleBody,
    pub member_count: usize,
    pub reserved: [u64; 6],
}

pub(crate) fn check_room(flags: u32, known: u32, reserved: &[u64]) -> Done {
    if flags & !known == 0 && reserved.iter().all(|&word| word == 0) {
        return Ok(());
    }
    Err(Error::Input(
        "`flags` has an unknown bit, or `reserved` is not zero: start the structure from zeros".to_owned(),
    ))
}

pub(crate) fn given(value: f32) -> Option<f32> {
    (value != 0.0).then_some(value)
}

impl RubbleBody {
    pub(crate) fn body(&self) -> Done<Body> {
        check_room(self.flags, RUBBLE_BREAKABLE | RUBBLE_UNBREAKABLE | RUBBLE_GAS_LINE, &self.reserved)?;
        let mut body = match self.shape {
            RUBBLE_SHAPE_BOX => Body::cuboid(self.size),
            RUBBLE_SHAPE_CAPSULE => Body::capsule(self.size.x / 2.0, self.size.y),
            RUBBLE_SHAPE_HULL => {
                // SAFETY: only C makes one of these, under the header's contract.
                let points = unsafe { slice("points", self.points, self.point_count, MOST_ITEMS) }?;
                Body::hull(points.iter().copied())
            }
            other => return Err(Error::Input(format!("`shape` must be one of RUBBLE_SHAPE_, not {other}"))),
        };
        body = body.at(self.position).rotated(self.rotation.into()).velocity(self.velocity);
        body = given(self.mass_kg).into_iter().fold(body, Body::mass_kg);
        body = self.material.get("material")?.into_iter().fold(body, Body::material);
        body = self.name.get("name")?.into_iter().fold(body, Body::named);
        if self.flags & (RUBBLE_BREAKABLE | RUBBLE_UNBREAKABLE) != 0 {
            body = body.breakable(self.flags & RUBBLE_UNBREAKABLE == 0);
        }
        Ok(if self.flags & RUBBLE_GAS_LINE == 0 { body } else { body.gas_line() })
    }
}

impl RubbleBuilding {
    pub(crate) fn building(&self) -> Done<Building> {
        self.building_of(None)
    }

    /// With a `model` that was read from memory, if there is one.
    pub(crate) fn building_of(&self, model: Option<Building>) -> Done<Building> {
        check_room(self.flags, RUBBLE_UNBREAKABLE, &self.reserved)?;
        let mut building = match (self.storeys, self.gltf.get("gltf")?) {
            (0, None) => model.unwrap_or_default(),
            _ if model.is_some() => {
                return Err(Error::Input("a building with `bytes` has no `storeys` or `gltf`".to_owned()));
            }
            (0, Some(path)) => Building::from_gltf(path)?,
            (_, None) => Building::frame(self.bays, self.bay_m, self.storeys, self.storey_m).gas_lines(self.gas_lines),
            (_, Some(_)) => return Err(Error::Input("a building has `storeys` or `gltf`, not both".to_owned())),
        };
        building = building.at(self.origin).rotated(self.rotation.into());
        if self.flags & RUBBLE_UNBREAKABLE != 0 {
            building = building.breakable(false);
        }
        building = given(self.design_utilization).into_iter().fold(building, Building::design_utilization);
        building = self.name.get("name")?.into_iter().fold(building, Building::named);
        building = self.walls.get("walls")?.into_iter().fold(building, Building::walls);
        building = self.material.get("material")?.into_iter().fold(building, Building::material);
        // SAFETY: only C makes one of these, under the header's contract.
        let members = unsafe { slice("members", self.members, self.member_count, 500_000) }?;
        members.iter().try_fold(building, |building, member| Ok(building.member(member.body()?)))
    }
}
