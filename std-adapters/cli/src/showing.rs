//! Showing a hub's level while it runs.

use std::time::{Duration, Instant};

use usot_std::pose::Running;

use crate::interrupt::{PATIENCE, Stop};
use crate::report::Report;
use crate::table::Table;
use crate::{screen, tui};

const STATUS_PERIOD: Duration = Duration::from_secs(1);

/// Shows the view on a terminal, and elsewhere a status line every second, until the source ends or
/// it is time to stop.
pub(crate) fn show(
    hub: &Running,
    stop: Stop,
    as_json: bool,
    report: &mut Report,
) -> anyhow::Result<()> {
    if !as_json && screen::is_possible() {
        return tui::run(hub, stop, None, report);
    }
    let mut shown = Instant::now();
    while !hub.has_ended() && !stop.is_due() {
        hub.notice(PATIENCE / 4).into_iter().for_each(|notice| report.notice(notice));
        if shown.elapsed() >= STATUS_PERIOD {
            shown = Instant::now();
            let view = hub.view();
            let table = Table::of_counts(&view.level, view.discarded_bytes);
            table.aged(view.level.age(view.now)).print_status(&view.peers, as_json)?;
        }
    }
    Ok(())
}
