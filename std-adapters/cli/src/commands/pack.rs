use anyhow::ensure;
use usot_std::link::PackerOptions;
use usot_std::pose::{CopyOptions, Encoding, FollowOptions, Hub, HubError, Output};
use usot_std::stream::Tolerance;
use usot_std::transport::Endpoint;

use crate::input::{SourceArgs, of_the_bytes};
use crate::interrupt::Stop;
use crate::report::{Report, note};
use crate::serving::{HubOutputArgs, WireArgs, attach, serve};

/// A second at the editor's fastest.
const LIVE_REFRESH: u16 = 60;

#[derive(clap::Args)]
#[command(mut_arg("encoding", |arg| arg.help("The wire: link or beacon [default: beacon for udp://, else link]")))]
#[command(mut_arg("refresh", |arg| arg.help("Send every pose again within this many samples, or never if 0 [default: 0 if OUT is a file or -, else 60]")))]
#[command(mut_arg("limits", |arg| arg.hide(true)), mut_arg("framed", |arg| arg.hide(true)))]
pub(crate) struct PackArgs {
    #[command(flatten)]
    convert: UnpackArgs,
    #[command(flatten)]
    wire: WireArgs,
}

#[derive(clap::Args)]
pub(crate) struct UnpackArgs {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    output: HubOutputArgs,
}

pub(crate) fn pack(args: &PackArgs, report: &mut Report) -> anyhow::Result<()> {
    let (output, wire) = (&args.convert.output.output, &args.wire);
    let is_udp = matches!(output.endpoint, Endpoint::Udp(_));
    let encoding = output.encoding_or(wire.encoding.or((!is_udp).then_some(Encoding::Link)));
    ensure!(
        matches!(encoding, Encoding::Link | Encoding::Beacon),
        "pack writes the link or the beacon"
    );
    wire.check(std::slice::from_ref(output), Some(encoding))?;
    convert(&args.convert, report, |hub, output| {
        if encoding == Encoding::Beacon {
            return hub.relay(output, wire.options(encoding, &[]));
        }
        let refresh =
            wire.refresh.unwrap_or(if output.endpoint.is_live() { LIVE_REFRESH } else { 0 });
        let packing =
            PackerOptions::new().with_tolerance(wire.tolerance.unwrap_or(Tolerance::EDITOR));
        let mut options = CopyOptions::default();
        options.packing = Some(packing.with_refresh_packets(refresh));
        hub.copy(output, options)
    })
}

pub(crate) fn unpack(args: &UnpackArgs, report: &mut Report) -> anyhow::Result<()> {
    ensure!(args.output.output.encoding.is_none(), "unpack writes raw USOT, so it takes no ?as=");
    convert(args, report, |hub, output| hub.copy(output, CopyOptions::default()))
}

fn convert(
    UnpackArgs { source, output }: &UnpackArgs,
    report: &mut Report,
    add: impl FnOnce(&mut Hub, &Output) -> Result<Option<Endpoint>, HubError>,
) -> anyhow::Result<()> {
    if source.endpoint().is_live() && output.output.endpoint.is_live() {
        note(
            "warning: this keeps every packet, so a slow wire falls behind; `usot relay` keeps it fresh",
        );
    }
    let mut hub = Hub::new(source.open(FollowOptions::default())?);
    let (stop, mut target) = (Stop::of_conversion(source.endpoint()), output.output.clone());
    target.is_staged = !source.endpoint().is_live();
    attach(&target, output.force, Some(source.endpoint()), false, |output| add(&mut hub, output))?;
    serve(hub.start(), Some(source.endpoint()), stop, report, of_the_bytes).map(drop)
}
