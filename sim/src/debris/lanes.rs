//! Eight numbers, or eight vectors, worked on at once. The compiler turns each operation into AVX2 or NEON. None is
//! fused or approximate, so every instruction set gives the same bits.

use std::ops::{Add, Div, Mul, Sub};

use glam::Vec3;

pub(super) const LANES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Floats(pub(super) [f32; LANES]);

impl Floats {
    #[inline(always)]
    pub(super) fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub(super) fn new(value: impl Fn(usize) -> f32) -> Self {
        let mut all = [0.0; LANES];
        for (lane, own) in all.iter_mut().enumerate() {
            *own = value(lane);
        }
        Self(all)
    }

    #[inline(always)]
    fn zip(self, other: Self, work: impl Fn(f32, f32) -> f32) -> Self {
        Self::new(|lane| work(self.0[lane], other.0[lane]))
    }

    #[inline(always)]
    pub(super) fn min(self, other: Self) -> Self {
        self.zip(other, |a, b| if a < b { a } else { b })
    }

    #[inline(always)]
    pub(super) fn max(self, other: Self) -> Self {
        self.zip(other, |a, b| if a > b { a } else { b })
    }

    /// One where this is less than `other`, and zero elsewhere.
    #[inline(always)]
    pub(super) fn below(self, other: Self) -> Self {
        self.zip(other, |a, b| if a < b { 1.0 } else { 0.0 })
    }

    #[inline(always)]
    pub(super) fn abs(self) -> Self {
        self.zip(self, |a, _| a.abs())
    }

    #[inline(always)]
    pub(super) fn sqrt(self) -> Self {
        self.zip(self, |a, _| a.sqrt())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Vectors {
    pub(super) x: Floats,
    pub(super) y: Floats,
    pub(super) z: Floats,
}

impl Vectors {
    #[inline(always)]
    pub(super) fn new(value: impl Fn(usize) -> Vec3) -> Self {
        let (x, y) = (Floats::new(|lane| value(lane).x), Floats::new(|lane| value(lane).y));
        Self { x, y, z: Floats::new(|lane| value(lane).z) }
    }

    #[inline(always)]
    pub(super) fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x.0[lane], self.y.0[lane], self.z.0[lane])
    }

    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> Floats {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub(super) fn cross(self, Self { x, y, z }: Self) -> Self {
        Self { x: self.y * z - self.z * y, y: self.z * x - self.x * z, z: self.x * y - self.y * x }
    }

    #[inline(always)]
    pub(super) fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }
    }

    #[inline(always)]
    pub(super) fn length(self) -> Floats {
        self.dot(self).sqrt()
    }

    /// These, turned by the unit quaternions of the parts `axis` and `w`.
    #[inline(always)]
    pub(super) fn turned(self, axis: Self, w: Floats) -> Self {
        let twice = axis.cross(self) * Floats::splat(2.0);
        self + twice * w + axis.cross(twice)
    }
}

macro_rules! operators {
    ($kind:ty, $other:ty, |$a:ident, $b:ident| { $($name:ident $method:ident $result:expr;)* }) => {$(
        impl $name<$other> for $kind {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $b: $other) -> Self {
                let $a = self;
                $result
            }
        }
    )*};
}

operators!(Floats, Floats, |a, b| {
    Add add a.zip(b, f32::add);
    Sub sub a.zip(b, f32::sub);
    Mul mul a.zip(b, f32::mul);
    Div div a.zip(b, f32::div);
});
operators!(Vectors, Vectors, |a, b| {
    Add add Self { x: a.x + b.x, y: a.y + b.y, z: a.z + b.z };
    Sub sub Self { x: a.x - b.x, y: a.y - b.y, z: a.z - b.z };
});
operators!(Vectors, Floats, |a, b| {
    Mul mul Self { x: a.x * b, y: a.y * b, z: a.z * b };
});
