use alloc::collections::BTreeMap;
use alloc::{string::String, vec::Vec};

use super::bounds::Protocol;
use crate::json::object::object;
use crate::json::{self, Reading};

object! {
    /// What a `.flyfeed` recording says of itself.
    ///
    /// ```
    /// use usot_alloc::feed::Manifest;
    ///
    /// let manifest = Manifest::from_json(r#"{"protocol":1,"snapshotCount":90,"hz":30}"#)?;
    /// assert_eq!((manifest.snapshot_count, manifest.hz), (90, Some(30.0)));
    /// # Ok::<(), usot_alloc::json::Error>(())
    /// ```
    Manifest {
        /// Its title.
        pub name: Option<String> = optional("name"),
        protocol: Protocol = required("protocol"),
        /// When it was made, in ISO 8601.
        pub recorded_at: Option<String> = optional("recordedAt"),
        /// What was recorded.
        pub source: Option<String> = optional("source"),
        /// How many snapshots it holds.
        pub snapshot_count: u64 = required("snapshotCount"),
        /// The time from the first to the last.
        pub duration_ms: Option<i64> = optional("durationMs"),
        /// Snapshots in a second.
        pub hz: Option<f64> = optional("hz"),
        /// Which payloads were kept, by the name of their kind.
        pub attachment_policy: Option<BTreeMap<String, Retention>> = optional("attachmentPolicy"),
        /// Remarks.
        pub notes: Option<Vec<String>> = optional("notes"),
    }
}

impl Manifest {
    /// Reads a manifest, and ignores unknown keys.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<Self, json::Error> {
        json::read_as(text.as_ref(), Reading::Lenient)
    }

    /// The manifest as one line.
    pub fn to_json(&self) -> String {
        json::write(self)
    }
}

object! {
    /// Which payloads of one kind a recording keeps.
    Retention {
        /// One in this many, or none if it is 0.
        pub stride: u64 = required("stride"),
        /// Only for this long from the start.
        pub seconds: Option<f64> = optional("seconds"),
    }
}

impl Retention {
    /// One payload in `stride`, for the first `seconds` or throughout.
    pub const fn new(stride: u64, seconds: Option<f64>) -> Self {
        Self { stride, seconds }
    }
}
