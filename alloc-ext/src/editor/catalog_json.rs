//! A catalog as JSON. Unknown keys pass, since newer editors add some.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::Serialize;

use super::{Actor, ActorId, Bounds, Catalog, WorldKind};
use crate::json::{self, FromJson, Node, Reading};
use crate::stream::{Epoch, MAX_ACTORS, Pose};

impl Catalog {
    /// Reads `sessionId`, `catalogRevision` and `catalog`, as a start reply has them.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<(Epoch, Self), json::Error> {
        let document = json::Document::parse(text.as_ref())?;
        let (root, awaited) = (document.root(), document.root().optional("awaited")?);
        Ok((
            root.read()?,
            Self { awaited: awaited.unwrap_or_default(), ..root.required("catalog")? },
        ))
    }

    /// Writes what [`from_json`](Self::from_json) reads.
    pub fn to_json(&self, epoch: Epoch) -> String {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Installed<'a, T> {
            session_id: String,
            catalog_revision: String,
            catalog: T,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            awaited: &'a [String],
        }
        let (session_id, catalog_revision) =
            (epoch.session.to_string(), epoch.revision.to_string());
        let (catalog, awaited) = (self.as_json(None), &self.awaited[..]);
        json::write(&Installed { session_id, catalog_revision, catalog, awaited })
    }

    /// A snapshot has a sequence number, and its actors have no indices.
    pub(super) fn as_json(&self, sequence: Option<u64>) -> impl Serialize {
        let actors = self.actors.iter().enumerate();
        CatalogJson {
            actors: actors
                .map(|(index, actor)| {
                    ActorJson::new(sequence.is_none().then_some(index), actor, &self.map_path)
                })
                .collect(),
            captured_at: &self.captured_at,
            map_path: &self.map_path,
            world_kind: self.world_kind,
            world_seconds: self.world_seconds,
            sequence,
        }
    }

    pub(super) fn from_snapshot(node: Node<'_>) -> Result<Self, json::Error> {
        let actors = node.field("actors")?;
        if actors.items()?.nth(MAX_ACTORS).is_some() {
            return Err(actors.expected(format_args!("at most {MAX_ACTORS} actors")));
        }
        let actors = actors.read()?;
        let catalog = Self::new(node.required("mapPath")?, node.required("worldKind")?, actors);
        Ok(Self {
            world_seconds: node.required("worldSeconds")?,
            captured_at: node.required("capturedAt")?,
            ..catalog
        })
    }
}

impl FromJson for Catalog {
    fn from_node(node: Node<'_>) -> Result<Self, json::Error> {
        let mut catalog = Self::from_snapshot(node)?;
        let (mut indices, mut is_taken) = (Vec::new(), alloc::vec![false; catalog.actors.len()]);
        for actor in node.field("actors")?.items()? {
            let node = actor.field("streamIndex")?;
            let index = node.integer(0..=is_taken.len() - 1)?;
            if core::mem::replace(&mut is_taken[index], true) {
                return Err(node.expected("an index that no other actor has"));
            }
            indices.push(index);
        }
        for at in 0..indices.len() {
            while indices[at] != at {
                let home = indices[at];
                catalog.actors.swap(at, home);
                indices.swap(at, home);
            }
        }
        Ok(catalog)
    }
}

#[derive(Serialize)]
struct Xyz<T = f64> {
    x: T,
    y: T,
    z: T,
}

impl<T> From<[T; 3]> for Xyz<T> {
    fn from([x, y, z]: [T; 3]) -> Self {
        Self { x, y, z }
    }
}

fn xyz<T: FromJson + From<f32>>(field: json::Field<'_, '_>) -> Result<[T; 3], json::Error> {
    let coordinate = |field: json::Field<'_, '_>| {
        let node = field.node()?;
        let is_gap =
            || node.reading() == Reading::Gapped && (node.is_null() || node.as_f64().is_some());
        node.read().or_else(|error| if is_gap() { Ok(f32::NAN.into()) } else { Err(error) })
    };
    let [x, y, z] = field.node()?.fields(["x", "y", "z"])?;
    Ok([coordinate(x)?, coordinate(y)?, coordinate(z)?])
}

impl FromJson for Actor {
    fn from_node(node: Node<'_>) -> Result<Self, json::Error> {
        let [
            id,
            path,
            display_name,
            class_name,
            location,
            rotation,
            bounds,
            guid,
            class_path,
            folder_path,
            level_package,
            tags,
            tags_truncated,
        ] = node.fields([
            "id",
            "path",
            "displayName",
            "className",
            "location",
            "rotation",
            "bounds",
            "actorGuid",
            "classPath",
            "folderPath",
            "levelPackage",
            "tags",
            "tagsTruncated",
        ])?;
        let [center, extent] = bounds.node()?.fields(["center", "extent"])?;
        Ok(Self {
            id: id.node()?.parse("a string", |id| Some(ActorId::from_path(id)))?,
            path: path.required()?,
            display_name: display_name.required()?,
            class_name: class_name.required()?,
            pose: Pose { location: xyz(location)?, rotation: xyz(rotation)? },
            bounds: Bounds { center: xyz(center)?, extent: xyz(extent)? },
            guid: guid.unless_null()?,
            class_path: class_path.unless_null()?,
            folder_path: folder_path.unless_null()?,
            level_package: level_package.unless_null()?,
            tags: tags.unless_null()?.unwrap_or_default(),
            tags_truncated: tags_truncated.unless_null()?.unwrap_or_default(),
        })
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CatalogJson<'a> {
    actors: Vec<ActorJson<'a>>,
    captured_at: &'a str,
    map_path: &'a str,
    world_kind: WorldKind,
    world_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    sequence: Option<u64>,
}

#[derive(Serialize)]
struct BoundsJson {
    center: Xyz,
    extent: Xyz,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ActorJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_index: Option<usize>,
    id: &'a str,
    path: &'a str,
    display_name: &'a str,
    class_name: &'a str,
    location: Xyz,
    rotation: Xyz,
    bounds: BoundsJson,
    #[serde(skip_serializing_if = "Option::is_none")]
    actor_guid: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    class_path: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    folder_path: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    level_package: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    tags: &'a [String],
    #[serde(skip_serializing_if = "core::ops::Not::not")]
    tags_truncated: bool,
}

impl<'a> ActorJson<'a> {
    fn new(stream_index: Option<usize>, actor: &'a Actor, map_path: &str) -> Self {
        Self {
            stream_index,
            id: if ActorId::in_map(&actor.path, map_path) == actor.id {
                &actor.path
            } else {
                actor.id.as_str()
            },
            path: &actor.path,
            display_name: &actor.display_name,
            class_name: &actor.class_name,
            location: actor.pose.location.into(),
            rotation: actor.pose.rotation.map(f64::from).into(),
            bounds: BoundsJson {
                center: actor.bounds.center.into(),
                extent: actor.bounds.extent.into(),
            },
            actor_guid: actor.guid.as_deref(),
            class_path: actor.class_path.as_deref(),
            folder_path: actor.folder_path.as_deref(),
            level_package: actor.level_package.as_deref(),
            tags: &actor.tags,
            tags_truncated: actor.tags_truncated,
        }
    }
}
