//! A world and all that is shown of it, whether in a window or a file.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use rubble::{
    BuildingId, Error, Event, Explosion, Object, ObjectId, Scene, SceneOptions, State, Tier, World, WorldBuilder,
};

use crate::camera::{Camera, corners};
use crate::effects::Effects;
use crate::palette::{Paint, Palette, View};
use crate::render::{Frame, Shown, Store};
use crate::rods::Rods;

/// The puff that a bullet knocks out of a surface.
const CHIP_M_S: f32 = 2.0;
const CHIP_KG: f32 = 0.2;

/// A save has no length of its own, and is shown for this long.
const SAVE_S: f32 = 10.0;

/// What a world is built from.
#[derive(Clone)]
pub struct Setup {
    pub scene: PathBuf,
    /// If `scene` is this, it is a save.
    pub save: Option<PathBuf>,
    /// The scene that the command line named, and how it is to be taken.
    pub options: (PathBuf, SceneOptions),
    pub tier: Tier,
    pub builder: WorldBuilder,
}

pub struct Show {
    pub setup: Setup,
    pub world: World,
    /// The scene's own length.
    pub seconds: f32,
    /// Times are counted from here.
    first_step: u64,
    pub camera: Camera,
    pub view: View,
    pub effects: Effects,
    pub selected: Option<ObjectId>,
    /// Explosions that have yet to be heard.
    pub unheard: Vec<Explosion>,
    pub members_down: u64,
    palette: Palette,
    rods: Rods,
    /// What changed since the last frame; none for what is gone.
    changed: HashMap<ObjectId, Option<Object>>,
    /// The members that are drawn by their buildings' own models.
    in_originals: HashSet<ObjectId>,
    /// The buildings that have lost members since the last frame.
    touched: HashSet<BuildingId>,
    /// The view and the selection that the store's colours are for; none if it has nothing of this world.
    painted: Option<(View, Option<ObjectId>)>,
}

/// The height of the flat ground or, with none, one just below everything. A plain is drawn there.
fn floor_m(world: &World) -> f32 {
    if world.has_flat_ground() {
        return 0.0;
    }
    let heights = world.objects().into_iter().flat_map(|object| corners(world, object)).map(|corner| corner.y);
    heights.reduce(f32::min).map_or(0.0, |lowest| lowest - 0.5)
}

impl Show {
    pub fn new(setup: Setup, view: View, effects: bool) -> Result<Self, Error> {
        let builder = setup.builder.clone().tier(setup.tier);
        let (world, seconds) = if setup.save.as_ref() == Some(&setup.scene) {
            (builder.load(&setup.scene)?, SAVE_S)
        } else {
            let options =
                Some(&setup.options).filter(|(named, _)| *named == setup.scene).map(|(_, options)| options.clone());
            let scene = Scene::find_with(&setup.scene, &options.unwrap_or_default())?;
            (builder.build(&scene)?, scene.seconds() as f32)
        };
        let (mut camera, first_step) = (Camera::default(), world.steps());
        camera.frame(&world);
        let (palette, floor_m) = (Palette::new(&world), floor_m(&world));
        let members_down = world.report().members.detached;
        Ok(Self {
            setup,
            world,
            seconds,
            first_step,
            camera,
            view,
            effects: Effects::new(effects, floor_m),
            selected: None,
            unheard: Vec::new(),
            members_down,
            palette,
            rods: Rods::default(),
            changed: HashMap::new(),
            in_originals: HashSet::new(),
            touched: HashSet::new(),
            painted: None,
        })
    }

    /// Starts again from `setup`. If that fails, the show goes on as it was.
    pub fn restart(&mut self, setup: Setup) -> Result<(), Error> {
        let mut fresh = Self::new(setup, self.view, self.effects.enabled)?;
        if fresh.setup.scene == self.setup.scene {
            fresh.camera = self.camera;
        }
        *self = fresh;
        Ok(())
    }

    pub fn step(&mut self) -> Result<(), Error> {
        self.world.step()?;
        self.changed.extend(self.world.added().chain(self.world.moved()).map(|object| (object.id, Some(object))));
        self.changed.extend(self.world.removed().iter().map(|&id| (id, None)));
        self.touched.extend(self.world.removed().iter().filter_map(|id| id.building()));
        for event in self.world.events() {
            match *event {
                Event::Explosion(explosion) => {
                    self.effects.explode(&explosion);
                    self.unheard.push(explosion);
                }
                Event::Dust { center, velocity, mass_kg, material, .. } => {
                    self.effects.crumble(center, velocity, mass_kg, self.palette.material(material));
                }
                Event::Chip { point, normal, material, .. } => {
                    self.effects.crumble(point, normal * CHIP_M_S, CHIP_KG, self.palette.material(material));
                }
                Event::Detach { member, .. } => {
                    self.members_down += 1;
                    self.touched.extend(member.building());
                }
                _ => {}
            }
        }
        self.effects.step();
        Ok(())
    }

    pub fn run_to(&mut self, seconds: f32) -> Result<(), Error> {
        while self.world.steps() - self.first_step < (f64::from(seconds) * 60.0).round() as u64 {
            self.step()?;
        }
        Ok(())
    }

    /// Brings `store` up to date, and gives what is to be drawn with it.
    pub fn frame(&mut self, store: &mut Store) -> Frame {
        self.update(store);
        Frame {
            camera: self.camera,
            sprites: self.effects.sprites(self.camera.eye()),
            square_m: if self.view == View::Grid { rubble::Rules::default().eruption_square_m } else { 0.0 },
            floor_m: self.effects.floor_m,
            flash: self.effects.light(),
        }
    }

    fn update(&mut self, store: &mut Store) {
        let painted = self.painted.replace((self.view, self.selected));
        if painted.is_none() {
            store.clear();
        }
        self.rods.update(&self.world, store);
        if painted != self.painted {
            self.touched.extend(self.world.buildings().into_iter().map(|(id, _)| id));
        }
        std::mem::take(&mut self.touched).into_iter().for_each(|id| self.update_original(id, store));
        // A member's utilization changes without its moving. The store uploads only what differs.
        if painted != self.painted || self.view == View::Utilization {
            let repaint = |object: &Object| painted != self.painted || object.state != State::Loose;
            self.changed
                .extend(self.world.objects().into_iter().filter(repaint).map(|object| (object.id, Some(object))));
        }
        let mut changed: Vec<_> = self.changed.drain().collect();
        changed.sort_unstable_by_key(|&(id, object)| (object.is_some(), id));
        for (id, object) in changed {
            match object.filter(|_| !self.in_originals.contains(&id)) {
                Some(object) => {
                    let paint = self.palette.paint(&object, self.view, self.selected, &self.world);
                    let mesh = || self.world.render_mesh(id).unwrap_or_default();
                    store.place(Shown::Object(id), (object.position, object.rotation), paint, mesh);
                }
                None => _ = store.remove(Shown::Object(id)),
            }
        }
    }

    /// Draws a building with its own model while that is untouched, and else by its members.
    fn update_original(&mut self, id: BuildingId, store: &mut Store) {
        let is_plain = self.view.shows_materials() && self.selected.and_then(ObjectId::building) != Some(id);
        let Some(original) = self.world.original(id).ok().flatten().filter(|_| is_plain) else {
            if store.remove(Shown::Original(id)) {
                let members = self.in_originals.extract_if(|member| member.building() == Some(id));
                self.changed.extend(members.map(|member| (member, self.world.object(member).ok())));
            }
            return;
        };
        let members = &self.world.members(id).unwrap_or_default()[original.members];
        let material = self.world.object(members[0]).map_or(0, |member| member.material);
        let paint = Paint { color: self.palette.material(material), covers: false };
        let mesh = || original.job.run().unwrap_or_default();
        store.place(Shown::Original(id), (original.position, original.rotation), paint, mesh);
        self.in_originals.extend(members);
    }
}
