use glam::{Quat, Vec3};
use rubble_rigid::Pose;
use rubble_sim::geometry::{CollisionShape, Convex, Cuboid, Polytope};
use rubble_sim::structure::Member;
use serde::{Deserialize, Serialize};

use crate::limits::{self, Checked, MASS_KG, POSITION_M, SIZE_M, VELOCITY_M_S, require};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Figure {
    Cuboid(Vec3),
    Capsule { radius_m: f32, height_m: f32 },
    Hull(Vec<Vec3>),
}

/// A convex shape somewhere: a member, a piece, a prop, an obstacle or a mover that is yet to be added, or what a query
/// asks about.
///
/// Its numbers are checked where it is used, and what does not apply there is ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Body {
    pub(crate) figure: Figure,
    pub(crate) position: Vec3,
    pub(crate) rotation: Quat,
    pub(crate) material: Option<String>,
    pub(crate) mass_kg: Option<f64>,
    pub(crate) velocity: Vec3,
    pub(crate) breakable: Option<bool>,
    pub(crate) name: Option<String>,
    pub(crate) gas_line: bool,
}

impl Body {
    fn new(figure: Figure) -> Self {
        Self {
            figure,
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            material: None,
            mass_kg: None,
            velocity: Vec3::ZERO,
            breakable: None,
            name: None,
            gas_line: false,
        }
    }

    /// A box of these full extents.
    pub fn cuboid(size: impl Into<Vec3>) -> Self {
        Self::new(Figure::Cuboid(size.into()))
    }

    /// An upright capsule. `height_m` is from tip to tip, so twice the radius makes a sphere.
    pub fn capsule(radius_m: f32, height_m: f32) -> Self {
        Self::new(Figure::Capsule { radius_m, height_m })
    }

    /// The convex hull of points in its own frame, simplified to about 64 corners if it has more.
    pub fn hull(points: impl IntoIterator<Item = impl Into<Vec3>>) -> Self {
        // One too many is enough to refuse it.
        Self::new(Figure::Hull(points.into_iter().take(limits::HULL_POINTS + 1).map(Into::into).collect()))
    }

    /// Places its centre, or the origin of a hull's points. For a member, this is from its building's origin.
    pub fn at(self, position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Turns it about that place.
    pub fn rotated(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Names its material, in any case. The default is `concrete`.
    pub fn material(self, name: impl Into<String>) -> Self {
        Self { material: Some(name.into()), ..self }
    }

    /// Gives a piece or a prop this mass in place of its material's, or has a mover put this weight on what is under
    /// it.
    pub fn mass_kg(self, mass_kg: f32) -> Self {
        Self { mass_kg: Some(mass_kg.into()), ..self }
    }

    /// Sets how a piece or a prop starts to move. A mover keeps this velocity until it is driven or teleported.
    pub fn velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// Sets whether it can be broken or crushed. By default a piece can and a prop cannot.
    pub fn breakable(self, breakable: bool) -> Self {
        Self { breakable: Some(breakable), ..self }
    }

    /// Gives it a name that nothing else in the world has. The report follows each named member, piece and prop.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Runs a gas line along a member.
    pub fn gas_line(self) -> Self {
        Self { gas_line: true, ..self }
    }

    /// Checks its numbers. Whether a hull encloses anything is found when it is made.
    pub(crate) fn check(&self) -> Checked {
        match self.figure {
            Figure::Cuboid(size) => limits::check_vector("size", size, &SIZE_M)?,
            Figure::Capsule { radius_m, height_m } => {
                limits::check("radius_m", radius_m, &(SIZE_M.start() / 2.0..=SIZE_M.end() / 2.0))?;
                limits::check("height_m", height_m, &SIZE_M)?;
                require(height_m >= 2.0 * radius_m, || {
                    format!("a capsule's `height_m` must be at least twice its radius of {radius_m}, not {height_m}")
                })?;
            }
            Figure::Hull(ref points) => {
                limits::check_count("points in a hull", points.len(), limits::HULL_POINTS)?;
                points.iter().try_for_each(|&point| limits::check_vector("points", point, &POSITION_M))?;
            }
        }
        limits::check_vector("position", self.position, &POSITION_M)?;
        limits::check_rotation(self.rotation)?;
        limits::check_vector("velocity", self.velocity, &VELOCITY_M_S)?;
        self.mass_kg.into_iter().try_for_each(|kg| limits::check("mass_kg", kg, &MASS_KG))?;
        self.name.iter().chain(&self.material).try_for_each(|name| limits::check_name(name))
    }

    pub(crate) fn pose(&self) -> Pose {
        Pose { position: self.position, rotation: unit(self.rotation) }
    }

    /// A box that holds it.
    pub(crate) fn outline(&self) -> Cuboid {
        let (low, high) = match self.figure {
            Figure::Cuboid(size) => (size / -2.0, size / 2.0),
            Figure::Capsule { radius_m, height_m } => {
                [-1.0, 1.0].map(|side| Vec3::new(radius_m, height_m / 2.0, radius_m) * side).into()
            }
            Figure::Hull(ref points) => {
                points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &at| (low.min(at), high.max(at)))
            }
        };
        Cuboid::upright(low.midpoint(high), high - low).within(self.pose())
    }

    /// Its shape, once it is checked.
    pub(crate) fn form(&self) -> Checked<CollisionShape> {
        Ok(match self.figure {
            Figure::Cuboid(size) => CollisionShape::Box(size / 2.0),
            Figure::Capsule { radius_m, height_m } => CollisionShape::Capsule(radius_m, height_m / 2.0 - radius_m),
            Figure::Hull(ref points) => CollisionShape::Convex(Box::new(Convex::new(hull(points)?)?)),
        })
    }

    /// The member that it is in a building that is turned by `turn`.
    pub(crate) fn member(&self, turn: Pose, material: rubble_sim::Material) -> Checked<Member> {
        let pose = turn * self.pose();
        let polytope = match self.figure {
            Figure::Cuboid(size) => {
                return Ok(Member { detailed: true, ..Member::new(Cuboid { pose, half: size / 2.0 }, material) });
            }
            Figure::Capsule { radius_m, height_m } => Polytope::capsule(radius_m, height_m / 2.0 - radius_m),
            Figure::Hull(ref points) => hull(points)?,
        };
        // Fitted about its own origin, where floats are finest.
        let member = Member::convex(&polytope.map(|point| pose.rotation * point), material)?;
        Ok(Member { shape: member.shape.within(Pose::at(pose.position)), detailed: true, ..member })
    }
}

/// A rotation that passed its check, as PhysX needs it. One that is already so keeps its bits.
pub(crate) fn unit(rotation: Quat) -> Quat {
    if (rotation.length_squared() - 1.0).abs() < 1e-5 { rotation } else { rotation.normalize() }
}

fn hull(points: &[Vec3]) -> Checked<Polytope> {
    let polytope = Polytope::hull(points).map_err(|cause| format!("the hull {cause}"))?;
    limits::check("the hull's size", polytope.size().max_element(), &SIZE_M).map(|()| polytope)
}
