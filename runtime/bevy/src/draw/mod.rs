//! Keeps Bevy's meshes in step with the members and the pieces.
//!
//! An object on the move has entities of its own. One that stands or lies frozen is in a batch of its region.

mod loners;
mod materials;
mod part;
mod regions;
mod scenery;

use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, ComputeTaskPool, ParallelSlice, Task};
use rubble::{Event, Kind, MeshJob, ObjectId, State, Submesh};
use smallvec::SmallVec;

use self::materials::Materials;
pub use self::materials::Surfaces;
use self::part::Part;
use self::scenery::{Scenery, Shape};
use crate::convert::pose_of;
use crate::{Focus, RubbleSystems, Simulation, ToBevy, destructible, simulation};

/// Marks the entities that draw buildings and rubble. They come and go, so change them from an observer of `Add`.
#[derive(Component, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RubbleMesh;

/// Fewer meshes than this are cut on one thread.
const CUTS_A_TASK: usize = 16;

/// One for each material.
type Entities = SmallVec<[Entity; 2]>;

/// An object's mesh, which has yet to get its materials.
type Cut = (ObjectId, Vec<(Submesh, Part)>);

/// What the steps since the last frame have changed.
#[derive(Resource, Default)]
struct Changes {
    added: Vec<ObjectId>,
    removed: Vec<ObjectId>,
    frozen: Vec<ObjectId>,
    is_loaded: bool,
}

pub(crate) fn plugin(app: &mut App) {
    // It fails only if a camera has been spawned already, or the game has asked for the same.
    _ = app.try_register_required_components::<Camera3d, Focus>();
    let is_drawn = || resource_exists::<Assets<StandardMaterial>>;
    app.init_resource::<Surfaces>()
        .init_resource::<Changes>()
        .add_systems(
            FixedPostUpdate,
            (
                (materials::request, materials::receive)
                    .chain()
                    .run_if(resource_exists::<Assets<Gltf>>)
                    .after(destructible::prepare)
                    .before(destructible::add)
                    .in_set(RubbleSystems::Prepare),
                gather.before(simulation::despawn_gone).in_set(RubbleSystems::Writeback),
            )
                .run_if(is_drawn()),
        )
        .add_systems(RunFixedMainLoop, draw.run_if(is_drawn()).in_set(RubbleSystems::Draw));
}

fn is_ours(object: &rubble::Object) -> bool {
    matches!(object.kind, Kind::Member | Kind::Piece)
}

fn gather(simulation: Res<Simulation>, mut changes: ResMut<Changes>) {
    if simulation.is_fresh {
        *changes = Changes { is_loaded: true, ..default() };
    }
    changes.added.extend(rubble::World::added(&simulation).filter(is_ours).map(|object| object.id));
    changes.removed.extend(simulation.removed());
    let frozen = |event: &Event| if let Event::Freeze { object, .. } = *event { Some(object) } else { None };
    changes.frozen.extend(simulation.events().iter().filter_map(frozen));
}

/// Maps on Bevy's threads, in chunks of at least `least`.
fn in_parallel<T: Sync, R: Send + 'static>(items: &[T], least: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() <= least {
        return items.iter().map(work).collect();
    }
    let pool = ComputeTaskPool::get();
    let size = items.len().div_ceil(4 * (pool.thread_num() + 1)).max(least);
    items
        .par_chunk_map(pool, size, |_, chunk| chunk.iter().map(&work).collect::<Vec<_>>())
        .into_iter()
        .flatten()
        .collect()
}

fn cut((id, job): &(ObjectId, MeshJob)) -> Cut {
    let mesh = job.run().inspect_err(|error| error!("{id:?} cannot be drawn: {error}")).unwrap_or_default();
    let submeshes = mesh.submeshes.iter().filter(|submesh| !submesh.indices.is_empty());
    (*id, submeshes.map(|submesh| (submesh.clone(), Part::of(&mesh, submesh))).collect())
}

/// Cuts the meshes of new objects. A new building's are cut in the background. All others take the place of something that
/// was drawn, or are on the move, and cannot wait.
fn cut_new(added: &[ObjectId], simulation: &Simulation, background: &mut Vec<Task<Vec<Cut>>>) -> Vec<Cut> {
    let is_built =
        |id: ObjectId| id.building().is_some() && simulation.lineage(id).is_ok_and(|own| own.parent.is_none());
    let jobs = added.iter().filter_map(|&id| Some((id, simulation.mesh_job(id).ok()?)));
    let (later, now): (Vec<_>, Vec<_>) = jobs.partition(|&(id, _)| is_built(id));
    let mut cuts = in_parallel(&now, CUTS_A_TASK, cut);
    if !later.is_empty() {
        background.push(AsyncComputeTaskPool::get().spawn(async move { later.iter().map(cut).collect() }));
    }
    background.retain_mut(|task| check_ready(task).map(|done| cuts.extend(done)).is_none());
    cuts
}

fn draw(
    (simulation, clock): (Res<Simulation>, Res<Time<Fixed>>),
    mut changes: ResMut<Changes>,
    mut background: Local<Vec<Task<Vec<Cut>>>>,
    mut materials: Materials,
    mut scenery: Scenery,
) {
    // Until its first step, a loaded world's ids are not those that are drawn.
    if simulation.is_fresh {
        return;
    }
    let Changes { added, mut removed, frozen, is_loaded } = std::mem::take(&mut *changes);
    materials.refresh(is_loaded);
    if is_loaded {
        background.clear();
        removed = scenery.ids().collect();
    }
    // These keep a building's materials alive until its fragments have them.
    let _gone: Vec<_> = removed.into_iter().filter_map(|id| scenery.remove(id)).collect();
    for object in frozen.into_iter().filter_map(|id| simulation.object(id).ok()) {
        scenery.move_to(object.id, pose_of(&object), true);
    }
    for (id, parts) in cut_new(&added, &simulation, &mut background) {
        let Ok(object) = simulation.object(id) else { continue };
        let has_looks = parts.iter().any(|(submesh, _)| submesh.look.is_some());
        let looks = has_looks.then(|| materials.looks(id, &simulation)).flatten();
        let parts = parts.into_iter().map(|(own, part)| (materials.of(&own, looks.as_deref(), &simulation), part));
        let shape = Shape { parts: parts.collect(), _looks: looks };
        scenery.add(id, shape, (object.state != State::Loose).then(|| pose_of(&object)));
    }
    let share = simulation.between_steps(&clock);
    for object in simulation.moved().filter(|object| object.state == State::Loose) {
        scenery.move_to(object.id, object.interpolated(share).to_bevy(), false);
    }
    scenery.show();
}
