//! A world for the kernels' unit tests. It has no physics engine: a test says where pieces are and what they touch.

use glam::Vec3;
use rubble_rigid::{BodyId, Contact, Motion, Pose};

use crate::geometry::{Cuboid, Polytope};
use crate::pieces::{Collider, FragmentDef, Rubble};
use crate::structure::{Building, Member, Structure};
use crate::support::{Supports, WeightContext};
use crate::{Material, MemberId, PieceId, Rules, ShapeKey};

#[derive(Default)]
pub(crate) struct Bench {
    pub(crate) rubble: Rubble,
    pub(crate) structure: Structure,
    pub(crate) supports: Supports,
    pub(crate) rules: Rules,
    pub(crate) contacts: Vec<Contact>,
}

impl Bench {
    /// Adds a concrete box that has been loose for a step.
    pub(crate) fn block(&mut self, center: [f32; 3], size: [f32; 3], kg: f64, velocity: Vec3) -> PieceId {
        let shape = Polytope::cuboid(Vec3::from(size) / 2.0);
        let def = FragmentDef::new(shape, Collider::Box, Material::CONCRETE, kg, true).unwrap();
        let motion = Motion { velocity, spin: Vec3::ZERO };
        let id = self.rubble.add(def.into(), self.rubble.live() as u64, BodyId(0), Pose::at(center.into()), motion);
        let row = self.row(id);
        self.rubble.loose_steps[row] = 1;
        self.supports.admit(id);
        id
    }

    /// Adds the one building, of concrete boxes that are each a centre and a size.
    pub(crate) fn building<const N: usize>(&mut self, boxes: [([f32; 3], [f32; 3]); N]) -> [MemberId; N] {
        let members =
            boxes.map(|(center, size)| Member::new(Cuboid::upright(center.into(), size.into()), Material::CONCRETE));
        self.structure.add(0, Building::new(Vec3::ZERO, members.into(), true, 0.01));
        self.supports.applied_loads.add_building(0, N);
        std::array::from_fn(|index| MemberId { building: 0, index: index as u32 })
    }

    pub(crate) fn row(&self, id: PieceId) -> usize {
        self.rubble.row(id).unwrap()
    }

    /// Has `lower` push `upper` straight up at a point.
    pub(crate) fn touch(&mut self, upper: PieceId, lower: ShapeKey, point: [f32; 3], impulse_n_s: f32) {
        let (tags, point) = ([ShapeKey::Piece(upper).tag(), lower.tag()], Vec3::from(point));
        let (tags, normal) = if tags[0] < tags[1] { (tags, Vec3::Y) } else { ([tags[1], tags[0]], Vec3::NEG_Y) };
        self.contacts.push(Contact {
            tags,
            point,
            normal,
            impulse_n_s,
            depth_m: 0.0,
            low: point,
            high: point,
            is_tie: false,
        });
    }

    pub(crate) fn weigh(&mut self) {
        self.weigh_to(false);
    }

    pub(crate) fn weigh_to(&mut self, shallow: bool) {
        let Self { rubble, structure, supports, rules, contacts } = self;
        contacts.sort_unstable_by_key(Contact::order);
        supports.weigh(&WeightContext { rubble, structure, contacts, rules, loads_structure: true, shallow });
    }

    pub(crate) fn freeze(&mut self, id: PieceId) {
        self.supports.freeze(id, &self.structure, &self.rubble);
        self.rubble.freeze(self.row(id));
        self.contacts.clear();
    }

    pub(crate) fn thaw(&mut self, id: PieceId) {
        let row = self.row(id);
        self.supports.thaw(id, self.rubble.pose[row]);
        let row = self.rubble.thaw(row);
        self.rubble.join_the_loose(row);
        self.rubble.loose_steps.fill(1);
        self.contacts.clear();
    }
}

#[track_caller]
pub(crate) fn assert_near(got: f32, expected: f32, share: f32) {
    assert!((got - expected).abs() <= share * expected.abs(), "got {got}, expected {expected}");
}
