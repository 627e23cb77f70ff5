//! A packet as one JSON object, from which the same bytes can be made again.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::Serialize;

use super::{
    ActorIndex, Clocks, Epoch, Flags, Header, MAX_ACTORS, Packet, PacketBuf, Pose, Record,
    Revision, SessionId,
};
use crate::json::{self, FromJson, Node};

const KEYS: &[&str] = &[
    "sequence",
    "sessionId",
    "catalogRevision",
    "reset",
    "otherFlags",
    "worldSeconds",
    "producerMonotonicMs",
    "actorsSampled",
    "actorsChanged",
    "producerReplacements",
    "samplingDurationMicros",
    "records",
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PacketJson {
    sequence: u64,
    session_id: String,
    catalog_revision: u64,
    reset: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    other_flags: Option<u16>,
    world_seconds: f64,
    producer_monotonic_ms: f64,
    actors_sampled: u32,
    actors_changed: u32,
    producer_replacements: u32,
    sampling_duration_micros: u32,
    records: Vec<RecordJson>,
}

#[derive(Serialize)]
struct RecordJson {
    index: u16,
    location: [f64; 3],
    /// Widened, so that a reader whose numbers are all 64-bit gets the exact value.
    rotation: [f64; 3],
}

/// The packet as one line of JSON. [`PacketBuf::from_json`] reads it back.
pub fn to_json(packet: &Packet<'_>) -> String {
    let header = packet.header();
    let record = |record: &Record| {
        let Pose { location, rotation } = record.pose();
        RecordJson { index: record.index().0, location, rotation: rotation.map(f64::from) }
    };
    json::write(&PacketJson {
        sequence: header.sequence,
        session_id: header.epoch.session.to_string(),
        catalog_revision: header.epoch.revision.0,
        reset: header.flags.is_reset(),
        other_flags: Some(header.flags.0 & !Flags::RESET.0).filter(|&flags| flags != 0),
        world_seconds: header.clocks.world_seconds,
        producer_monotonic_ms: header.clocks.monotonic_ms,
        actors_sampled: header.actors_sampled,
        actors_changed: header.actors_changed,
        producer_replacements: header.replacements,
        sampling_duration_micros: header.sampling_micros,
        records: packet.records().iter().map(record).collect(),
    })
}

impl PacketBuf {
    /// Reads what [`to_json`] writes. Angles are rounded to the nearest `f32`.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<Self, json::Error> {
        json::read(text.as_ref())
    }
}

impl FromJson for PacketBuf {
    fn from_node(node: Node<'_>) -> Result<Self, json::Error> {
        node.only(KEYS)?;
        let other_flags = node.optional::<u16>("otherFlags")?.unwrap_or(0);
        if Flags(other_flags).is_reset() {
            return Err(node
                .field("otherFlags")?
                .expected("an even number, as bit 0 is \"reset\""));
        }
        let header = Header {
            sequence: node.required("sequence")?,
            epoch: Epoch {
                session: node.required("sessionId")?,
                revision: Revision(node.required("catalogRevision")?),
            },
            flags: Flags(other_flags | u16::from(node.required::<bool>("reset")?)),
            clocks: Clocks {
                world_seconds: node.required("worldSeconds")?,
                monotonic_ms: node.required("producerMonotonicMs")?,
            },
            actors_sampled: node.required("actorsSampled")?,
            actors_changed: node.required("actorsChanged")?,
            replacements: node.required("producerReplacements")?,
            sampling_micros: node.required("samplingDurationMicros")?,
        };
        let records: Vec<Record> = node.required("records")?;
        Self::new(&header, &records).map_err(|error| node.error(error))
    }
}

impl FromJson for SessionId {
    fn from_node(node: Node<'_>) -> Result<Self, json::Error> {
        node.parse("a string of 32 hex digits", |text| text.parse().ok())
    }
}

impl FromJson for ActorIndex {
    fn from_node(node: Node<'_>) -> Result<Self, json::Error> {
        node.integer(0..=MAX_ACTORS as u16 - 1).map(Self)
    }
}

impl FromJson for Record {
    fn from_node(node: Node<'_>) -> Result<Self, json::Error> {
        node.only(&["index", "location", "rotation"])?;
        let pose =
            Pose { location: node.required("location")?, rotation: node.required("rotation")? };
        Ok(Self::new(node.required("index")?, pose))
    }
}
