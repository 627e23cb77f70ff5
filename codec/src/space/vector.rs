use core::ops::{Add, Mul, Neg, Sub};

use super::{lerp, norm};

macro_rules! vector {
    ($(#[$doc:meta])* $name:ident[$len:literal] { $($axis:ident: $meaning:literal),+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct $name {
            $(#[doc = $meaning] pub $axis: f32),+
        }

        impl $name {
            /// All zeros.
            pub const ZERO: Self = Self { $($axis: 0.0),+ };
            /// All ones, which is the scale that changes nothing.
            pub const ONE: Self = Self { $($axis: 1.0),+ };

            /// The vector with these components.
            pub const fn new($($axis: f32),+) -> Self {
                Self { $($axis),+ }
            }

            /// The dot product.
            pub fn dot(self, other: Self) -> f32 {
                <[f32; $len]>::from(self * other).iter().sum()
            }

            /// The Euclidean length.
            pub fn length(self) -> f32 {
                norm([$(self.$axis.into()),+]) as f32
            }

            /// The point `t` of the way to `other`.
            #[must_use]
            pub fn lerp(self, other: Self, t: f32) -> Self {
                Self { $($axis: lerp(self.$axis, other.$axis, t)),+ }
            }

            /// Whether no component is infinite or not a number.
            pub const fn is_finite(self) -> bool {
                $(self.$axis.is_finite())&&+
            }
        }

        impl Add for $name {
            type Output = Self;

            fn add(self, other: Self) -> Self {
                Self { $($axis: self.$axis + other.$axis),+ }
            }
        }

        impl Sub for $name {
            type Output = Self;

            fn sub(self, other: Self) -> Self {
                Self { $($axis: self.$axis - other.$axis),+ }
            }
        }

        impl Neg for $name {
            type Output = Self;

            fn neg(self) -> Self {
                self * -1.0
            }
        }

        /// Component by component.
        impl Mul for $name {
            type Output = Self;

            fn mul(self, other: Self) -> Self {
                Self { $($axis: self.$axis * other.$axis),+ }
            }
        }

        impl Mul<f32> for $name {
            type Output = Self;

            fn mul(self, factor: f32) -> Self {
                Self { $($axis: self.$axis * factor),+ }
            }
        }

        impl From<[f32; $len]> for $name {
            fn from([$($axis),+]: [f32; $len]) -> Self {
                Self { $($axis),+ }
            }
        }

        impl From<$name> for [f32; $len] {
            fn from(vector: $name) -> Self {
                [$(vector.$axis),+]
            }
        }
    };
}

vector! {
    /// A point or a direction in a plane.
    Vec2[2] { x: "The first axis.", y: "The second axis." }
}

vector! {
    /// A point, a direction or a scale in space.
    Vec3[3] { x: "Right.", y: "Up.", z: "Backward." }
}

impl Vec3 {
    /// +X.
    pub const RIGHT: Self = Self::new(1.0, 0.0, 0.0);
    /// +Y.
    pub const UP: Self = Self::new(0.0, 1.0, 0.0);
    /// −Z.
    pub const FORWARD: Self = Self::new(0.0, 0.0, -1.0);

    /// The cross product.
    #[must_use]
    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self, other);
        Self::new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
    }
}
