//! Fills an empty world from a scene.

use glam::{Quat, Vec3};
use rubble_physx::{Geometry, Part, Pose};
use rubble_sim::load::{LoadGraph, Surroundings};
use rubble_sim::structure::{Building, Member, Place};
use rubble_sim::{Material, MemberId, Purpose, Thing, random};

use super::{Done, Edit};
use crate::entities::{BuildingIndex, Fixture, GasLine, Name, Pour, Removal};
use crate::scene::{BuildingSpec, FixtureSpec};
use crate::{ObjectId, Scene};

impl Edit<'_> {
    pub(crate) fn load(&mut self, scene: &Scene) -> Done {
        let up = Pose { position: Vec3::ZERO, rotation: Quat::from_rotation_arc(Vec3::X, Vec3::Y) };
        let ground = Part {
            geometry: Geometry::HalfSpace,
            pose: up,
            friction: Material::CONCRETE.friction,
            tag: Thing::Ground.tag(),
        };
        self.physics.scene.add_fixed(Pose::default(), [ground])?;
        scene.buildings.iter().try_for_each(|building| self.raise(building))?;
        scene.fixtures.iter().try_for_each(|fixture| self.fix(fixture))?;
        for (name, member) in &scene.named_members {
            self.entities.world.spawn((Name(name.clone()), *member));
        }

        for (step, name, piece) in &scene.pieces {
            let entity = self.entities.plan_piece(*piece, name.as_deref(), *step);
            self.entities.listed_pieces.push(entity);
        }
        for (index, &heap) in (0..).zip(&scene.heaps) {
            self.entities
                .plan(Pour { heap, arrived: 0, random: random(self.config.seed, Purpose::Heap, index) }, heap.step);
        }
        // What is there from the start can be drawn before the first step.
        while let Some(entity) = self.entities.next_due(0) {
            self.act(entity)?;
        }
        scene.removals.iter().for_each(|&(step, target)| _ = self.entities.plan(Removal(target), step));
        scene.explosives.iter().for_each(|&(step, explosive)| _ = self.entities.plan(explosive, step));
        Ok(())
    }

    fn raise(&mut self, spec: &BuildingSpec) -> Done {
        let index = self.structure.buildings.len() as u32;
        let members = spec.members.iter().map(|member| Member::new(member.shape, member.material)).collect();
        let building = Building::new(spec.origin, members, spec.breakable, self.config.rules.bond_gap_m);
        for (at, member) in (0..).zip(&spec.members) {
            let id = MemberId { building: index, index: at };
            self.journal.books.mass.created += building.members[at as usize].kg;
            self.journal.news.added.push(ObjectId(Thing::Member(id)));
            if member.gas_share > 0.0
                && random(self.config.seed, Purpose::GasRoute, Thing::Member(id).tag()).f32() < member.gas_share
            {
                self.entities.gas_lines.insert(id, self.entities.world.spawn((GasLine(id),)));
            }
        }
        let groups = building.groups(Place::Standing, 0..building.members.len() as u32);
        self.supports.burdens.add_building(building.members.len());
        self.structure.buildings.push(building);
        self.entities.world.spawn((Name(spec.name.clone()), BuildingIndex(index)));
        self.erect(index)?;
        self.drop_unanchored(index, groups)?;

        let around = Surroundings {
            index,
            rubble: self.rubble,
            burdens: &self.supports.burdens,
            rules: &self.config.rules,
            step: self.config.step,
        };
        let building = &mut self.structure.buildings[index as usize];
        self.loads.graphs.push(LoadGraph::new(building, spec.design_utilization, &around, self.pool));
        Ok(())
    }

    fn fix(&mut self, spec: &FixtureSpec) -> Done {
        let (index, shape, material) = (self.entities.fixtures.len() as u32, spec.shape, spec.material);
        let thing = Thing::Fixture(index);
        let parts = [Part {
            geometry: Geometry::Box(shape.half),
            pose: Pose::default(),
            friction: material.friction,
            tag: thing.tag(),
        }];
        let scene = &mut self.physics.scene;
        let body = if spec.drive.is_some() {
            scene.add_driven(shape.pose, parts)
        } else {
            scene.add_fixed(shape.pose, parts)
        }?;
        let entity = self.entities.world.spawn((Fixture { index, shape, material, body, moved: false },));
        if let Some(drive) = &spec.drive {
            _ = self.entities.world.insert_one(entity, drive.clone());
        }
        self.entities.fixtures.push(entity);
        self.journal.news.added.push(ObjectId(thing));
        Ok(())
    }
}
