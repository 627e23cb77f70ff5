//! The outputs of a hub, and waiting for it.

use std::path::Path;

use anyhow::{anyhow, bail};
use usot_std::pose::{
    Encoding, HubError, HubSummary, Notice, Outcome, Output, RelayOptions, Running, SceneRoom,
    SenderError,
};
use usot_std::stream::Tolerance;
use usot_std::transport::Endpoint;

use crate::interrupt::{PATIENCE, Stop};
use crate::output::{check_distinct, check_not_terminal, open_failure, write_failure};
use crate::progress::Progress;
use crate::report::{Report, note};

pub(crate) const OUTPUT_HELP: &str = "A file, -, tcp://HOST:PORT, tcp-listen://[HOST]:PORT, \
    udp://HOST:PORT, pipe:NAME, serial:PORT, or foxglove://[HOST]:PORT for 3D viewers. A live one takes ?as=WIRE, ?mtu=BYTES, ?baud=N and \
    ?key=FILE, a multicast group ?interface=ADDRESS, MAVLink ?system=ID, and viewers ?origin=URL";

#[derive(clap::Args)]
pub(crate) struct HubOutputArgs {
    #[arg(short, long, value_name = "OUT", help = OUTPUT_HELP)]
    pub(crate) output: Output,
    /// Overwrite the file if it exists
    #[arg(long)]
    pub(crate) force: bool,
}

#[derive(clap::Args)]
pub(crate) struct WireArgs {
    /// The wire: usot, link, beacon, scene, freed or mavlink [default: usot for a file or -, else beacon]
    #[arg(long = "as", value_name = "WIRE")]
    pub(crate) encoding: Option<Encoding>,
    /// On the link or the beacon, how far a coordinate and an angle may be off [default: 0.01,0.01, or the
    /// finest that --mtu has room for]
    #[arg(long, value_name = "CM,DEG", value_parser = parse_tolerance, allow_hyphen_values = true)]
    pub(crate) tolerance: Option<Tolerance>,
    /// Send every pose again within this many samples, or never if 0 [default: 0 for a file, and for
    /// raw USOT on TCP or a pipe with no ?baud=; otherwise 60]
    #[arg(long, value_name = "PACKETS")]
    pub(crate) refresh: Option<u16>,
    /// The most bytes in a frame or a datagram of the beacon, all framing included [default: 250]
    #[arg(long, value_name = "BYTES")]
    pub(crate) mtu: Option<usize>,
    /// The room of the device's replica, which a scene is made to fit: the five numbers of its type
    /// [default: 64,8,8,2,512]
    #[arg(long, value_name = "RECORDS,TILES,SURFACES,RESOURCES,MESSAGE")]
    limits: Option<SceneRoom>,
    /// Put a scene in checked frames, for a wire that may damage bytes
    #[arg(long)]
    framed: bool,
}

fn parse_tolerance(text: &str) -> Result<Tolerance, &'static str> {
    let size = |text: &str| text.trim().parse().ok().filter(|n: &f64| n.is_finite() && *n >= 0.0);
    match text.split_once(',').map(|(length, angle)| (size(length), size(angle))) {
        Some((Some(centimetres), Some(degrees))) => Ok(Tolerance { centimetres, degrees }),
        _ => Err("expected centimetres and degrees, neither below 0, such as 0.1,0.05"),
    }
}

impl WireArgs {
    pub(crate) fn options(&self, encoding: Encoding, actors: &[String]) -> RelayOptions {
        let mut options = RelayOptions::new(encoding).with_actors(actors);
        (options.refresh, options.mtu) = (self.refresh, self.mtu);
        (options.scene_room, options.frames_scene) = (self.limits.unwrap_or_default(), self.framed);
        options.tolerance = self.tolerance.filter(|_| encoding != Encoding::Usot);
        options
    }

    /// Refuses a flag that none of these outputs has a use for.
    pub(crate) fn check(
        &self,
        outputs: &[Output],
        general: Option<Encoding>,
    ) -> anyhow::Result<()> {
        let streams = outputs.iter().filter(|it| !matches!(it.endpoint, Endpoint::Foxglove(_)));
        let wires = streams.map(|output| output.encoding_or(general));
        if general.is_some() && !outputs.is_empty() && wires.clone().next().is_none() {
            bail!("foxglove:// has a wire of its own, and no use for --as");
        } else if self.tolerance.is_some()
            && wires.clone().all(|wire| !matches!(wire, Encoding::Link | Encoding::Beacon))
        {
            bail!("--tolerance needs --packed, --as link or --as beacon");
        } else if self.mtu.is_some() && wires.clone().all(|wire| wire != Encoding::Beacon) {
            bail!("--mtu needs --as beacon");
        } else if (self.limits.is_some() || self.framed)
            && wires.clone().all(|wire| wire != Encoding::Scene)
        {
            bail!("--limits and --framed need --as scene");
        }
        Ok(())
    }
}

/// Opens an output with `add`, after the checks that spare a user's files and terminal.
pub(crate) fn attach(
    output: &Output,
    force: bool,
    input: Option<&Endpoint>,
    is_recording: bool,
    add: impl FnOnce(&Output) -> Result<Option<Endpoint>, HubError>,
) -> anyhow::Result<()> {
    check_not_terminal(&output.endpoint, force)?;
    check_distinct(input, &output.endpoint)?;
    if let Endpoint::File(path) = &output.endpoint {
        warn_of_name(path, is_recording);
    }
    let mut output = output.clone();
    output.overwrites = force;
    output.is_staged |= input.is_some_and(Endpoint::is_on_disk);
    match add(&output) {
        Ok(address) => address.into_iter().for_each(|it| note(format_args!("serving on {it}"))),
        Err(HubError::Open(failure)) => return Err(open_failure(failure)),
        Err(HubError::Options(error @ SenderError::ForeignKey)) => {
            bail!("{output}: {error}; give the others theirs with ?key=FILE")
        }
        Err(HubError::Options(error @ SenderError::ForeignActors)) => {
            bail!("{output}: {error}, each with --actor")
        }
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

fn warn_of_name(path: &Path, is_recording: bool) {
    let (name, ending) =
        (path.to_string_lossy(), path.extension().unwrap_or_default().to_ascii_lowercase());
    let is_com =
        name.to_ascii_uppercase().strip_prefix("COM").is_some_and(|it| it.parse::<u8>().is_ok());
    let content = if is_recording { "an MCAP recording" } else { "a stream" };
    let advice = match ending.to_str() {
        _ if is_com || name.starts_with("/dev/tty") => {
            format!("for a serial port, write serial:{name}")
        }
        Some("csv" | "svg") => "for that kind of file, use `usot export`".into(),
        Some("mcap") if !is_recording => "for a recording, use `usot record`".into(),
        Some("usot" | "link" | "beacon") if is_recording => "for a stream, use `usot relay`".into(),
        _ => return,
    };
    note(format_args!("warning: {name} will be a file that holds {content}; {advice}"));
}

/// Reports the notices that pass `matters`, until the hub ends or it is time to stop.
pub(crate) fn wait(
    hub: &Running,
    source: Option<&Endpoint>,
    stop: Option<Stop>,
    report: &mut Report,
    matters: fn(&Notice) -> bool,
) {
    let progress = source.map(Progress::of);
    while !hub.has_ended() && !stop.is_some_and(Stop::is_due) {
        hub.notice(PATIENCE / 4).filter(matters).into_iter().for_each(|it| report.notice(it));
        progress.iter().for_each(|progress| progress.advance_to(hub.position()));
    }
}

/// Stops the hub, and fails if its source or any output did.
pub(crate) fn finish(
    hub: Running,
    report: &mut Report,
    matters: fn(&Notice) -> bool,
) -> anyhow::Result<HubSummary> {
    hub.stop();
    let mut summary = hub
        .finish(|notice| Some(notice).filter(matters).into_iter().for_each(|it| report.notice(it)));
    if let Some(error) = summary.error.take() {
        return Err(anyhow!("{error}"));
    }
    for Outcome { endpoint, .. } in summary.outputs.iter().filter(|it| it.is_empty) {
        if matches!(endpoint, Endpoint::File(_)) {
            report.fault(format_args!("nothing was written to {endpoint}"));
        }
    }
    let failure = |Outcome { endpoint, error, .. }: &mut Outcome| {
        Some(write_failure(endpoint, error.take()?))
    };
    summary.outputs.iter_mut().find_map(failure).map_or(Ok(summary), Err)
}

/// [`wait`] and [`finish`].
pub(crate) fn serve(
    hub: Running,
    source: Option<&Endpoint>,
    stop: Option<Stop>,
    report: &mut Report,
    matters: fn(&Notice) -> bool,
) -> anyhow::Result<HubSummary> {
    wait(&hub, source, stop, report, matters);
    finish(hub, report, matters)
}
