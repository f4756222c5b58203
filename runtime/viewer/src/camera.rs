//! A camera that orbits the scene.

use glam::camera::rh::{proj::directx, view::look_at_mat4};
use glam::{Mat4, Vec2, Vec3};
use rubble::{Object, State, World};

const FIELD_OF_VIEW: f32 = 0.62;
/// This share of the objects may lie outside the frame on each side: a few strays do not shrink the rest.
const STRAYS: f32 = 0.01;
/// Leaves room for the strays, and for rubble to spread.
const MARGIN: f32 = 1.12;

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub target: Vec3,
    /// The radius of the sphere that it frames.
    pub radius_m: f32,
    /// The share of the picture's width, on its left, that a panel hides. The target is centred in the rest.
    pub covered: f32,
    yaw: f32,
    pitch: f32,
    zoom: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { target: Vec3::ZERO, radius_m: 10.0, covered: 0.0, yaw: 0.56, pitch: 0.31, zoom: 1.0 }
    }
}

/// The corners of an object's triangles, in the world.
pub fn corners(world: &World, object: Object) -> impl Iterator<Item = Vec3> + use<> {
    world.mesh(object.id).into_iter().flatten().flatten().map(move |corner| object.position + object.rotation * corner)
}

impl Camera {
    pub fn aim(&mut self, yaw_deg: f32, pitch_deg: f32, zoom: f32) {
        (self.yaw, self.pitch, self.zoom) = (yaw_deg.to_radians(), pitch_deg.to_radians(), zoom);
    }

    /// Looks at all that is in the world, down to the ground.
    pub fn frame(&mut self, world: &World) {
        let mut objects = world.objects();
        if objects.iter().any(|object| object.state != State::Fixture) {
            objects.retain(|object| object.state != State::Fixture);
        }
        let mut corners: Vec<Vec3> = objects.into_iter().flat_map(|object| corners(world, object)).collect();
        if corners.is_empty() {
            return;
        }
        let (skip, mut low, mut high) = ((corners.len() as f32 * STRAYS) as usize, Vec3::ZERO, Vec3::ZERO);
        for axis in 0..3 {
            let last = corners.len() - 1;
            let mut nth =
                |place: usize| corners.select_nth_unstable_by(place, |a, b| a[axis].total_cmp(&b[axis])).1[axis];
            (low[axis], high[axis]) = (nth(skip), nth(last - skip));
        }
        low.y = if world.has_flat_ground() { 0.0 } else { low.y };
        (self.target, self.radius_m) = ((low + high) / 2.0, (MARGIN * low.distance(high) / 2.0).max(2.0));
    }

    pub fn orbit(&mut self, radians: Vec2) {
        (self.yaw, self.pitch) = (self.yaw - radians.x, (self.pitch + radians.y).clamp(0.0, 1.55));
    }

    /// Slides the target by a share of the picture's height.
    pub fn pan(&mut self, share: Vec2) {
        let [right, up] = self.axes();
        self.target += (up * share.y - right * share.x) * self.distance_m() * FIELD_OF_VIEW;
    }

    pub fn magnify(&mut self, factor: f32) {
        self.zoom = (self.zoom * factor).clamp(0.01, 100.0);
    }

    pub fn distance_m(&self) -> f32 {
        self.radius_m / (FIELD_OF_VIEW / 2.0).sin() / self.zoom
    }

    fn backward(&self) -> Vec3 {
        Vec3::new(self.yaw.sin() * self.pitch.cos(), self.pitch.sin(), self.yaw.cos() * self.pitch.cos())
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.backward() * self.distance_m()
    }

    /// Right and up in the picture.
    pub fn axes(&self) -> [Vec3; 2] {
        let right = Vec3::Y.cross(self.backward()).normalize();
        [right, self.backward().cross(right)]
    }

    /// From the world to clip space, with depth reversed so that it stays fine far away.
    pub fn matrix(&self, size: Vec2) -> Mat4 {
        let near_m = self.distance_m() / 200.0;
        Mat4::from_translation(Vec3::X * self.covered)
            * directx::perspective_infinite_reverse(FIELD_OF_VIEW, size.x / size.y, near_m)
            * look_at_mat4(self.eye(), self.target, Vec3::Y)
    }

    /// The direction from the eye through a point of a picture of this size.
    pub fn ray(&self, point: Vec2, size: Vec2) -> Vec3 {
        let ([right, up], offset) = (
            self.axes(),
            (2.0 * point - size - Vec2::X * self.covered * size.x) / size.y * (FIELD_OF_VIEW / 2.0).tan(),
        );
        (right * offset.x - up * offset.y - self.backward()).normalize()
    }

    /// Where a point of the world is in a picture of this size, unless it is behind the eye.
    pub fn project(&self, point: Vec3, size: Vec2) -> Option<Vec2> {
        let clip = self.matrix(size) * point.extend(1.0);
        (clip.w > 0.0).then(|| (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) * size / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_click_aims_at_what_is_drawn_there() {
        let (camera, size, point) =
            (Camera { covered: 0.3, ..Camera::default() }, Vec2::new(800.0, 500.0), Vec3::new(4.0, 1.0, -3.0));
        let ray = camera.ray(camera.project(point, size).unwrap(), size);
        assert!(ray.abs_diff_eq((point - camera.eye()).normalize(), 1e-4));
    }
}
