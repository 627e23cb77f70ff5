//! Math, identifiers, queues, budgets and the error.

use std::f32::consts::{FRAC_PI_2, PI};
use std::rc::Rc;
use std::time::Duration;

use proptest::prelude::*;
use usot_codec::error::{Error, Limit, Rate, Retry};
use usot_codec::flow::*;
use usot_codec::id::*;
use usot_codec::space::*;
use usot_codec::stream::Pose;
use usot_codec::time::Instant;

#[track_caller]
fn assert_near(a: Vec3, b: Vec3) {
    assert!((a - b).length() < 1e-5, "{a:?} is not {b:?}");
}

fn about_up(radians: f32) -> Quat {
    Quat::from_axis_angle(Vec3::UP * 3.0, radians).unwrap()
}

#[test]
fn a_transform_scales_then_rotates_then_translates() {
    let parent = Transform {
        translation: Vec3::UP,
        rotation: about_up(FRAC_PI_2),
        scale: Vec3::new(2.0, 1.0, 1.0),
    };
    assert_near(parent * Vec3::RIGHT, Vec3::new(0.0, 1.0, -2.0));

    let tilt = Quat::from_axis_angle(Vec3::RIGHT, 0.7).unwrap();
    let (even, point) = (Transform { scale: Vec3::ONE * 2.0, ..parent }, Vec3::new(0.3, -0.2, 0.9));
    let child = Transform { rotation: tilt, ..parent };
    assert_near((even * child) * point, even * (child * point));
}

#[test]
fn interpolation_takes_the_short_way_at_a_steady_rate() {
    let (from, to) = (about_up(PI - 0.2), about_up(0.2 - PI));
    for (t, angle) in [(0.0, PI - 0.2), (0.25, PI - 0.1), (0.5, PI), (1.0, PI + 0.2)] {
        assert!(from.slerp(to, t).angle_to(about_up(angle)) < 1e-5, "{t}");
    }
    assert_eq!(from.slerp(from, 0.5), from);
    let halfway = Transform::IDENTITY.lerp(Transform::from_translation(Vec3::UP), 0.5);
    assert_eq!(halfway, Transform::from_translation(Vec3::UP * 0.5));
    assert_eq!(Color::WHITE.lerp([0.0, 1.0, 0.5, 0.0].into(), 0.5), [0.5, 1.0, 0.75, 0.5].into());
    assert_eq!(Vec2::new(3.0, 4.0).length(), 5.0);
}

#[test]
fn what_is_no_ray_and_no_rotation_is_refused() {
    assert_eq!(Ray::new(Vec3::ONE, -Vec3::ZERO), Err(SpaceError::Zero));
    assert_eq!(Ray::new(Vec3::ONE * f32::NAN, Vec3::UP), Err(SpaceError::NotFinite));
    assert_eq!(Ray::new(Vec3::ZERO, Vec3::UP * 1e-40).unwrap().at(0.0), Vec3::ZERO);
    assert_eq!(Quat::normalize([0.0; 4]), Err(SpaceError::Zero));
    assert_eq!(Quat::normalize([0.0, 0.0, 0.0, f32::MAX]), Ok(Quat::IDENTITY));
    assert_eq!(Quat::try_from([0.0, 0.0, 0.0, 1.01]), Err(SpaceError::NotUnit));
    assert_eq!(Quat::try_from([f32::NAN; 4]), Err(SpaceError::NotUnit));
    assert_eq!(UnrealFrame::rotation([f32::INFINITY, 0.0, 0.0]), Err(SpaceError::NotFinite));
    let beyond = Pose { location: [1e300, 0.0, 0.0], ..Pose::default() };
    assert_eq!(UnrealFrame::default().transform(&beyond), Err(SpaceError::NotFinite));
}

#[test]
fn unreal_angles_turn_right_lift_the_nose_and_lower_the_right_side() {
    let turned = |rotator, axis| UnrealFrame::rotation(rotator).unwrap() * axis;
    assert_near(turned([0.0, 0.0, 90.0], Vec3::FORWARD), Vec3::RIGHT);
    assert_near(turned([0.0, 90.0, 0.0], Vec3::FORWARD), Vec3::UP);
    assert_near(turned([90.0, 0.0, 0.0], Vec3::RIGHT), -Vec3::UP);
    assert_eq!(UnrealFrame::rotator(UnrealFrame::rotation([0.0, 0.0, -180.0]).unwrap())[2], 180.0);
    assert_eq!(UnrealFrame::direction([1.0, 2.0, 3.0]), Vec3::new(2.0, 3.0, -1.0));
    assert_eq!(UnrealFrame::unreal_scale(UnrealFrame::scale([1.0, 2.0, 3.0])), [1.0, 2.0, 3.0]);
}

#[test]
fn an_origin_keeps_a_far_actor_exact() {
    let pose = Pose { location: [9e9 + 12.5, -4e9 - 25.0, 50.0], ..Pose::default() };
    let frame = UnrealFrame { origin: [9e9, -4e9, 0.0] };
    let transform = frame.transform(&pose).unwrap();
    assert_eq!(
        (transform.translation, frame.pose(&transform)),
        (Vec3::new(-0.25, 0.5, -0.125), pose)
    );
}

proptest! {
    #![proptest_config(usot_testing::seeded(500))]

    #[test]
    fn a_rotator_comes_back_as_the_same_rotation(
        [roll, yaw] in prop::array::uniform2(-720f32..720.0),
        pitch in prop_oneof![-180f32..180.0, 89.9f32..90.1, Just(-90.0)],
    ) {
        let rotation = UnrealFrame::rotation([roll, pitch, yaw]).unwrap();
        let rotator = UnrealFrame::rotator(rotation);
        let allowed = if rotator[1].abs() == 90.0 { 0.082f32.to_radians() } else { 1e-5 };
        prop_assert!(UnrealFrame::rotation(rotator).unwrap().angle_to(rotation) < allowed);
        prop_assert!(rotator.iter().all(|&angle| -180.0 < angle && angle <= 180.0));
    }
}

#[cfg(feature = "mint")]
#[test]
fn mint_gets_the_components_in_its_own_order() {
    let quat = mint::Quaternion::from(Quat::try_from([0.6, 0.0, 0.0, 0.8]).unwrap());
    assert_eq!((quat.v.x, quat.s), (0.6, 0.8));
    assert_eq!(Quat::try_from(mint::Quaternion { s: 2.0, ..quat }), Err(SpaceError::NotUnit));
    assert_eq!(Vec3::from(mint::Point3 { x: 0.0, y: 0.0, z: -1.0 }), Vec3::FORWARD);
}

#[test]
fn ids_have_little_endian_words_and_read_back_from_text() {
    let document = DocumentId(std::array::from_fn(|n| n as u8));
    let words = [
        0x0706_0504_0302_0100,
        0x0F0E_0D0C_0B0A_0908,
        0x1716_1514_1312_1110,
        0x1F1E_1D1C_1B1A_1918,
    ];
    assert_eq!((document.to_words(), DocumentId::from_words(words)), (words, document));
    let prim = PrimRef { document, prim: PrimId::from_words([1, 2]) };
    assert!(prim.to_string().ends_with("1e1f/01000000000000000200000000000000"));
    assert_eq!(prim.to_string().parse(), Ok(prim));
    assert!(prim.to_string().replace('/', ":").parse::<PrimRef>().is_err());
}

#[test]
fn a_did_follows_the_w3c_syntax() {
    let did = Did::new("did:web:example.org%3A80::u_1").unwrap();
    assert_eq!((did.method(), did.id()), ("web", "example.org%3A80::u_1"));
    for text in [
        "",
        "did:key",
        "did::a",
        "did:Key:a",
        "DID:key:a",
        "did:key:",
        "did:key:a:",
        "did:key:%4",
        "did:key:%4g",
        "did:key:a#b",
        "did:key:é",
    ] {
        assert!(Did::new(text).is_err(), "{text}");
    }
}

#[test]
fn a_subscription_drains_in_order_and_never_forgets_its_losses() {
    let mut queue = Subscription::<u32, 300>::new();
    (0..310).for_each(|item| queue.push(item));
    assert_eq!(queue.drain(0).count(), 0);
    assert!(queue.drain(2).eq([10, 11]));
    assert!(queue.drain(usize::MAX).eq(12..268));
    assert_eq!((queue.drain(100).count(), queue.dropped()), (42, 10));
}

#[test]
fn dropping_either_half_of_a_promise_tells_the_other() {
    let (pending, resolver) = Promise::<u8>::split(Rc::new(Promise::new()));
    assert!(!resolver.is_cancelled());
    drop(pending);
    assert!(resolver.is_cancelled());

    let (pending, resolver) = Promise::<u8>::split(Rc::new(Promise::new()));
    drop(resolver);
    assert!(matches!(
        [pending.poll(), pending.poll()],
        [Some(Err(Error::Internal(_))), Some(Err(Error::Internal(_)))]
    ));
}

#[test]
fn a_budget_refills_steadily_up_to_its_capacity() {
    let mut budget = RateBudget::new(Rate::Portal, 4, Duration::from_secs(2));
    let mut spend = |amount, millis| {
        budget.spend(amount, Instant::from_millis(millis)).map_err(|error| error.retry())
    };
    assert_eq!([spend(5, 0), spend(4, 0)], [Err(Retry::No), Ok(())]);
    assert_eq!(
        [spend(1, 1999), spend(2, 3000), spend(1, 3000), spend(1, 4000)],
        [Err(Retry::AfterRefill), Err(Retry::AfterRefill), Ok(()), Ok(())]
    );
    assert_eq!([spend(4, 99_000), spend(1, 99_000)], [Ok(()), Err(Retry::AfterRefill)]);

    let mut limit = HeldLimit::new(Limit::Memory, u64::MAX);
    assert_eq!(
        [u64::MAX, 1].map(|amount| limit.acquire(amount).map_err(|error| error.retry())),
        [Ok(()), Err(Retry::AfterRelease)]
    );
}
