//! Every public function of `space`, with any arguments. It is linked and never run.

#![no_std]
#![no_main]

use usot_codec::space::*;
use usot_probes::{any, exit, keep};

#[cortex_m_rt::entry]
fn main() -> ! {
    let (vector, quat, transform) = (any::<Vec3>, any::<Quat>, any::<Transform>);
    keep((vector().dot(any()), vector().length(), vector().cross(any())));
    keep((vector().lerp(any(), any()), vector().is_finite(), any::<Color>().lerp(any(), any())));
    keep((
        Quat::normalize(any()),
        Quat::from_axis_angle(any(), any()),
        Quat::try_from(any::<[f32; 4]>()),
    ));
    keep((quat().inverse(), quat().angle_to(any()), quat().slerp(any(), any())));
    keep((quat() * quat(), quat() * vector()));
    keep((transform().lerp(any(), any()), transform() * transform(), transform() * vector()));
    keep((Ray::new(any(), any()), any::<Ray>().at(any())));

    let frame = any::<&UnrealFrame>();
    keep((frame.transform(any()), frame.pose(any()), frame.position(any())));
    keep((UnrealFrame::rotation(any()), UnrealFrame::rotator(any())));
    exit()
}
