use super::{Color, Quat, SpaceError, Vec2, Vec3};

macro_rules! through_array {
    ($len:literal: $ours:ty, $($theirs:ty),+) => {$(
        impl From<$theirs> for $ours {
            fn from(theirs: $theirs) -> Self {
                Into::<[f32; $len]>::into(theirs).into()
            }
        }

        impl From<$ours> for $theirs {
            fn from(ours: $ours) -> Self {
                <[f32; $len]>::from(ours).into()
            }
        }
    )+};
}

through_array!(2: Vec2, mint::Vector2<f32>, mint::Point2<f32>);
through_array!(3: Vec3, mint::Vector3<f32>, mint::Point3<f32>);
through_array!(4: Color, mint::Vector4<f32>);

impl From<Quat> for mint::Quaternion<f32> {
    fn from(quat: Quat) -> Self {
        <[f32; 4]>::from(quat).into()
    }
}

impl TryFrom<mint::Quaternion<f32>> for Quat {
    type Error = SpaceError;

    fn try_from(quat: mint::Quaternion<f32>) -> Result<Self, SpaceError> {
        Into::<[f32; 4]>::into(quat).try_into()
    }
}
