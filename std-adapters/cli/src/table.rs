//! A table of poses, for people and as JSON.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::time::Duration;

use serde::Serialize;
use usot_std::pose::{self, Level, PeerView};
use usot_std::stream::{ActorIndex, Pose, Record, Status};

use crate::output::{print_json, print_line, stdout};
use crate::peers::described;
use crate::text::escaped;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Table {
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    catalog_revision: Option<u64>,
    packets: u64,
    records: u64,
    resets: u64,
    rejected: u64,
    sequence_gaps: u64,
    missed_packets: u64,
    discarded_bytes: u64,
    #[serde(skip)]
    len: usize,
    actors: Vec<Row>,
}

#[derive(Serialize)]
pub(crate) struct Row {
    index: u16,
    location: [f64; 3],
    rotation: [f64; 3],
    #[serde(flatten)]
    names: Option<Names>,
    /// The last sample does not say that it is still there.
    #[serde(rename = "inDoubt", skip_serializing_if = "std::ops::Not::not")]
    is_in_doubt: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Names {
    id: String,
    display_name: String,
}

impl From<Record> for Row {
    fn from(record: Record) -> Self {
        let Pose { location, rotation } = record.pose();
        Self {
            index: record.index().0,
            location,
            rotation: rotation.map(f64::from),
            names: None,
            is_in_doubt: false,
        }
    }
}

const HEADINGS: &str = "index         x cm         y cm         z cm    roll°   pitch°     yaw°";

impl Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut column = |width: usize, n: f64| {
            if n.abs() < 1e12 { write!(f, " {n:>width$.2}") } else { write!(f, " {n:>width$.2e}") }
        };
        self.location.into_iter().try_for_each(|n| column(12, n))?;
        self.rotation.into_iter().try_for_each(|n| column(8, n))
    }
}

impl Row {
    pub(crate) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let name = self.names.as_ref().map(|names| format!("  {}", escaped(&names.display_name)));
        let doubt = if self.is_in_doubt { "  (in doubt)" } else { "" };
        writeln!(out, "{:>5}{self}{}{doubt}", self.index, name.unwrap_or_default())
    }
}

fn present(level: &Level) -> impl Iterator<Item = (ActorIndex, Pose, pose::Row<'_>)> {
    level.rows().filter(|(.., row)| !row.is_withdrawn())
}

impl Table {
    /// With no rows.
    pub(crate) fn of_counts(level: &Level, discarded_bytes: u64) -> Self {
        let stats = level.stats();
        Self {
            status: level.status(),
            session_id: level.epoch().map(|epoch| epoch.session.to_string()),
            catalog_revision: level.epoch().map(|epoch| epoch.revision.0),
            packets: stats.packets,
            records: stats.records,
            resets: stats.resets,
            rejected: stats.rejected,
            sequence_gaps: stats.sequence_gaps,
            missed_packets: stats.missed_packets,
            discarded_bytes,
            len: present(level).count(),
            actors: Vec::new(),
        }
    }

    pub(crate) fn of_level(level: &Level, discarded_bytes: u64) -> Self {
        // Among actors that have names, one with none goes by its index.
        let has_names = level.rows().any(|(.., row)| row.name().is_some());
        let rows = present(level).map(|(index, pose, row)| Row {
            names: has_names.then(|| Names {
                id: row.key().map_or_else(|| index.to_string(), String::from),
                display_name: row.name().unwrap_or_default().into(),
            }),
            is_in_doubt: level.status() == Status::Live && !row.is_current(),
            ..Record::new(index, pose).into()
        });
        Self { actors: rows.collect(), ..Self::of_counts(level, discarded_bytes) }
    }

    /// A table whose last sample is older than an editor's heartbeat allows is not live.
    pub(crate) fn aged(mut self, age: Duration) -> Self {
        if self.status == Status::Live && age > Duration::from_secs(2) {
            self.status = Status::Stale;
        }
        self
    }

    /// Prints the counters without the actors on one line, and how the peers are doing.
    pub(crate) fn print_status(self, peers: &[PeerView], as_json: bool) -> io::Result<()> {
        let mut peers = peers.iter().map(|peer| &peer.health);
        if !as_json {
            print_line(self.summary())?;
            return peers
                .try_for_each(|it| print_line(format!("  {:>8}  {}", it.state, described(it))));
        }
        let mut status = serde_json::to_value(&self)?;
        status.as_object_mut().map(|keys| keys.remove("actors"));
        status["peers"] = serde_json::to_value(Vec::from_iter(peers))?;
        print_json(&status)
    }

    pub(crate) fn summary(&self) -> String {
        let Self { status, packets, records, rejected, sequence_gaps, discarded_bytes, .. } = self;
        format!(
            "{status}: {} actors; {packets} packets, {records} records, {rejected} rejected, \
             {sequence_gaps} gaps, {discarded_bytes} bytes discarded",
            self.len
        )
    }

    pub(crate) fn print(&self, as_json: bool) -> io::Result<()> {
        if as_json {
            return print_json(self);
        }
        let mut out = stdout();
        if !self.actors.is_empty() {
            writeln!(out, "{HEADINGS}")?;
        }
        self.actors.iter().try_for_each(|row| row.write(&mut out))?;
        writeln!(out, "{}", self.summary())?;
        out.flush()
    }
}
