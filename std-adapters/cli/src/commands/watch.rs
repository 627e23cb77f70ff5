use std::time::{Duration, Instant};

use crate::interrupt::{Stop, parse_seconds};
use crate::live::{Live, LiveArgs};
use crate::report::Report;
use crate::table::Table;
use crate::tui;

const STATUS_PERIOD: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    live: LiveArgs,
    /// Stop after this long
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
    /// Print JSON lines. The last is what `state --json` prints
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args, report: &mut Report) -> anyhow::Result<()> {
    let mut live = args.live.open()?;
    show(&mut live, Stop::after(args.seconds), args.json, report)?;
    live.finish()?;
    Ok(table(&live).print(args.json)?)
}

pub(super) fn table(live: &Live) -> Table {
    Table::of_level(live.level(), live.discarded_bytes())
}

/// Shows the view on a terminal, and elsewhere a status line every second, until
/// the input ends or it is time to stop.
pub(super) fn show(
    live: &mut Live,
    stop: Stop,
    as_json: bool,
    report: &mut Report,
) -> anyhow::Result<()> {
    if !as_json && tui::is_possible() {
        return tui::run(live, stop, report);
    }
    let mut shown = Instant::now();
    while live.advance(report, &mut |_| Ok(()))? && !stop.is_due() {
        if shown.elapsed() >= STATUS_PERIOD {
            shown = Instant::now();
            Table::new(live.level().tracker(), live.discarded_bytes()).print_status(as_json)?;
        }
    }
    Ok(())
}
