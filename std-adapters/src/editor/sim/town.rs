//! The simulator's level: walkers, drones and statues around a square.

use usot_alloc::stream::Pose;

use crate::editor::{Actor, Bounds, Catalog, WorldKind};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Statue,
    Walker,
    Drone,
    Projectile,
}

/// Which world is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum World {
    Edited,
    Played,
    PlayedInCells,
}

/// The path of the pawn that play may spawn.
pub const PAWN: &str = "/Game/Maps/UEDPIE_0_Town.Town:PersistentLevel.Player_0";

/// One actor. Its pose is a function of the time, so two runs with one seed agree.
#[derive(Clone, Copy)]
pub(super) struct Body {
    pub(super) number: usize,
    kind: Kind,
    centre: [f64; 2],
    radius: f64,
    /// In radians a second, and either way round.
    speed: f64,
    phase: f64,
    /// In place of that of its kind and number.
    pub(super) label: Option<&'static str>,
    pub(super) scale: f64,
}

impl Body {
    /// Every fourth is a statue, if there are to be any.
    pub(super) fn new(number: usize, seed: u64, has_statues: bool) -> Self {
        let mut rng =
            fastrand::Rng::with_seed(seed ^ (number as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let kind = match number % 4 {
            0 if has_statues => Kind::Statue,
            3 => Kind::Drone,
            _ => Kind::Walker,
        };
        let reach = 500.0 * (number as f64 + 4.0).sqrt();
        let radius = 250.0 + 650.0 * rng.f64();
        let cm_a_second = if kind == Kind::Drone { 500.0 } else { 140.0 };
        Self {
            number,
            kind,
            centre: [(); 2].map(|()| (rng.f64() * 2.0 - 1.0) * reach),
            radius,
            speed: cm_a_second / radius * if rng.bool() { 1.0 } else { -1.0 },
            phase: rng.f64() * std::f64::consts::TAU,
            label: None,
            scale: 1.0,
        }
    }

    pub(super) fn projectile(number: usize, seed: u64) -> Self {
        Self { kind: Kind::Projectile, ..Self::new(number, seed, false) }
    }

    pub(super) fn is_projectile(&self) -> bool {
        self.kind == Kind::Projectile
    }

    pub(super) fn pose(&self, seconds: f64) -> Pose {
        let angle = self.phase + if self.kind == Kind::Statue { 0.0 } else { self.speed * seconds };
        let ((sin, cos), [x, y]) = (angle.sin_cos(), self.centre);
        // A walker goes round a circle, and a drone flies a figure of eight.
        let ([across, heading], height, roll) = match self.kind {
            Kind::Drone => ([sin * cos, cos * cos - sin * sin], 600.0 + 150.0 * sin, 20.0 * cos),
            _ => ([sin, cos], 90.0, 0.0),
        };
        let yaw = (heading * self.speed).atan2(-sin * self.speed).to_degrees();
        Pose {
            location: [x + self.radius * cos, y + self.radius * across, height],
            rotation: [roll as f32, 0.0, yaw as f32],
        }
    }

    fn actor(&self, map: &str, world: World, seconds: f64) -> Actor {
        let (label, class, extent) = match self.kind {
            Kind::Statue => ("Statue", "StaticMeshActor", [60.0, 60.0, 90.0]),
            Kind::Walker => ("Walker", "Character", [30.0, 30.0, 90.0]),
            Kind::Drone => ("Drone", "Pawn", [45.0, 45.0, 12.0]),
            Kind::Projectile => ("Projectile", "Actor", [5.0; 3]),
        };
        let cell = || format!("/Memory/UEDPIE_0_Town_MainGrid_L0_X{}_Y0", self.number % 3);
        let map = &if world == World::PlayedInCells { cell() } else { map.into() };
        let path = format!("{map}.Town:PersistentLevel.{class}_{}", self.number);
        let name = self.label.map_or_else(|| format!("{label}{}", self.number), String::from);
        let mut actor = Actor::new(path, name, class.into(), self.pose(seconds));
        actor.bounds = Bounds { extent: extent.map(|it| it * self.scale), ..actor.bounds };
        actor.guid = Some(format!("{:032X}", self.phase.to_bits()));
        actor.class_path = Some(format!("/Script/Engine.{class}"));
        actor.folder_path = Some(format!("{label}s"));
        actor.level_package = Some(map.into());
        actor
    }
}

pub(super) fn catalog(bodies: &[Body], world: World, seconds: f64) -> Catalog {
    let (map, kind) = if world != World::Edited {
        ("/Game/Maps/UEDPIE_0_Town", WorldKind::Play)
    } else {
        ("/Game/Maps/Town", WorldKind::Editor)
    };
    let mut catalog = Catalog::new(
        map.into(),
        kind,
        bodies.iter().map(|body| body.actor(map, world, seconds)).collect(),
    );
    catalog.world_seconds = seconds;
    catalog.captured_at = "1970-01-01T00:00:00.000Z".into();
    catalog
}
