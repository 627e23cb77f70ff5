//! The rule: the first actor is a vehicle, and must keep its distance from all the others.

use usot_codec::scene::{RecordId, Scene, SceneStorage};

const VEHICLE: RecordId = RecordId::new(1);
const METRES: f64 = 2.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    /// With no scene or no vehicle, a real one stops too.
    Unknown,
    Clear,
    TooNear(RecordId),
}

pub fn judge(scene: &Scene<impl SceneStorage>) -> Verdict {
    let Some(vehicle) = scene.position_of(VEHICLE) else { return Verdict::Unknown };
    let is_near = |other: [f64; 3]| {
        vehicle.iter().zip(other).map(|(a, b)| (a - b) * (a - b)).sum::<f64>() < METRES * METRES
    };
    let mut others = scene.iter().map(|(_, record)| record.id).filter(|&id| id != VEHICLE);
    others
        .find(|&id| scene.position_of(id).is_some_and(is_near))
        .map_or(Verdict::Clear, Verdict::TooNear)
}
