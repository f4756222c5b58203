//! Draws how near each standing member is to failing.

use bevy::color::palettes::css::{LIME, RED, YELLOW};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use rubble::{ObjectId, State};

use crate::convert::pose_of;
use crate::{Simulation, ToBevy};

/// Two triangles whose normals' cosine is above this are one face.
const FLAT: f32 = 0.999;

/// Outlines each standing member by its utilization: green at none, yellow at a half, and red where it fails.
pub struct RubbleDebugPlugin;

/// The gizmos of [`RubbleDebugPlugin`]. Turn them off and on in Bevy's `GizmoConfigStore`.
#[derive(GizmoConfigGroup, Reflect, Default)]
#[non_exhaustive]
pub struct RubbleGizmos {
    /// Members that use less of their capacity than this are left out.
    pub least_utilization: f32,
}

impl Plugin for RubbleDebugPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<bevy::gizmos::GizmoPlugin>() {
            return warn!("`RubbleDebugPlugin` draws nothing: add it after `DefaultPlugins`");
        }
        // The lines lie on the surfaces, and would flicker without a bias.
        app.insert_gizmo_config(RubbleGizmos::default(), GizmoConfig { depth_bias: -0.002, ..default() })
            .add_systems(PostUpdate, outline.run_if(resource_exists::<Simulation>));
    }
}

/// The edges between the faces of a convex mesh.
fn edges(triangles: &[[rubble::Vec3; 3]]) -> Vec<[Vec3; 2]> {
    let (mut open, mut edges) = (HashMap::new(), Vec::new());
    for [a, b, c] in triangles.iter().map(|corners| corners.map(ToBevy::to_bevy)) {
        let normal = (b - a).cross(c - a).normalize_or_zero();
        for edge in [[a, b], [b, c], [c, a]] {
            let [from, to] = edge.map(|corner| corner.to_array().map(f32::to_bits));
            let other: Option<Vec3> = open.insert([from.min(to), from.max(to)], normal);
            edges.extend(other.filter(|other| other.dot(normal) < FLAT).map(|_| edge));
        }
    }
    edges
}

fn color(utilization: f32) -> Srgba {
    let share = 2.0 * utilization.clamp(0.0, 1.0);
    if share < 1.0 { LIME.mix(&YELLOW, share) } else { YELLOW.mix(&RED, share - 1.0) }
}

fn outline(
    simulation: Res<Simulation>,
    mut gizmos: Gizmos<RubbleGizmos>,
    mut known: Local<HashMap<ObjectId, Vec<[Vec3; 2]>>>,
) {
    let mut before = std::mem::take(&mut *known);
    if !gizmos.config.enabled || simulation.is_fresh {
        return;
    }
    for id in simulation.buildings().into_iter().filter_map(|(id, _)| simulation.members(id).ok()).flatten() {
        let Some(member) = simulation.object(id).ok().filter(|own| own.state == State::Standing) else { continue };
        let utilization = simulation.member_loads(id).map_or(0.0, |loads| loads.utilization);
        if utilization >= gizmos.config_ext.least_utilization {
            let own = before.remove(&id).unwrap_or_else(|| edges(&simulation.mesh(id).unwrap_or_default()));
            own.iter().for_each(|&[a, b]| gizmos.line(pose_of(&member) * a, pose_of(&member) * b, color(utilization)));
            known.insert(id, own);
        }
    }
}
