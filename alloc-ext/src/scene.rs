//! Scenes: all of [`usot_codec::scene`], and their JSON form.
//!
//! On a host, give a scene the format's own limits. The heap takes memory only as it fills.
//!
//! ```
//! use usot_alloc::scene::*;
//! use usot_alloc::storage::Heap;
//!
//! let mut scene = Scene::new_in(Heap, Limits::MAX)?;
//! let well = scene.intern("town:well".try_into()?)?;
//! scene.put(Tile::new(0, 0, 0), Record::new(RecordId::new(1), Role::Prop, well))?;
//!
//! let mut replica = Replica::new_in(Heap, Limits::MAX, frame::MAX_LEN)?;
//! replica.decode(&mut &to_bundle(&scene)[..]).unwrap()?;
//! assert!(to_json(replica.scene().unwrap()).contains(r#""resource":"town:well""#));
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```

use alloc::string::{String, ToString};
use alloc::{vec, vec::Vec};

use serde::Serialize;
pub use usot_codec::scene::*;

use crate::json;

/// The scene as a bundle.
pub fn to_bundle<S: SceneStorage>(scene: &Scene<S>) -> Vec<u8> {
    let mut buffer = vec![0; transaction_bytes(scene.usage())];
    scene.encode_bundle(&mut buffer).expect("the buffer has room for any such scene").to_vec()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SceneJson {
    instance: String,
    generation: u32,
    tile_size: f32,
    tiles: Vec<TileJson>,
}

#[derive(Serialize)]
struct TileJson {
    x: i32,
    y: i32,
    level: i8,
    surfaces: Vec<SurfaceJson>,
    records: Vec<RecordJson>,
}

#[derive(Serialize)]
struct SurfaceJson {
    id: u8,
    elevation: f32,
    light: [f32; 4],
}

#[derive(Serialize)]
struct RecordJson {
    id: String,
    generation: u32,
    role: &'static str,
    resource: Option<String>,
    #[serde(flatten)]
    support: SupportJson,
    translation: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<PartJson>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum SupportJson {
    Surface(u8),
    Elevation(f32),
}

#[derive(Serialize)]
struct PartJson {
    object: String,
    index: u8,
    count: u8,
}

/// The scene as one line of JSON, in the form of `docs/scene-format.md`. It does not depend on the
/// edits or the transactions that led to the scene.
pub fn to_json<S: SceneStorage>(scene: &Scene<S>) -> String {
    let surface = |surface: Surface| SurfaceJson {
        id: surface.id.0,
        elevation: surface.elevation,
        light: surface.light.into(),
    };
    let record = |record: Record| RecordJson {
        id: record.id.value.to_string(),
        generation: record.id.generation,
        role: record.role.name(),
        resource: scene.resource(record.resource).map(|resource| resource.to_string()),
        support: match record.support {
            Support::Surface(id) => SupportJson::Surface(id.0),
            Support::Free(elevation) => SupportJson::Elevation(elevation),
        },
        translation: record.transform.translation.into(),
        rotation: record.transform.rotation.into(),
        scale: record.transform.scale.into(),
        part: record.part.map(|Part { object, index, count }| PartJson {
            object: object.to_string(),
            index,
            count,
        }),
    };
    let tile = |tile: Tile| TileJson {
        x: tile.x,
        y: tile.y,
        level: tile.level,
        surfaces: scene.surfaces(tile).map(surface).collect(),
        records: scene.records(tile).map(record).collect(),
    };
    let mut tiles: Vec<_> = scene.tiles().collect();
    tiles.sort_unstable();
    let Instance { id, generation, tile_size } = scene.instance();
    json::write(&SceneJson {
        instance: id.to_string(),
        generation,
        tile_size,
        tiles: tiles.into_iter().map(tile).collect(),
    })
}
