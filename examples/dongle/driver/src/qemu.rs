//! The firmware under QEMU, with its UART on a socket.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use anyhow::{Context, anyhow};
use defmt_decoder::Table;
use usot_std::stream::ActorIndex;

use crate::log::{self, Counters};

/// A dongle that is reading logs every second, so this long a silence is a hang.
const HANG: Duration = Duration::from_secs(30);

/// A running dongle. Dropping it ends QEMU.
#[derive(Debug)]
pub struct Dongle {
    _qemu: Qemu,
    log: Receiver<String>,
    uart: TcpStream,
    choice: Vec<ActorIndex>,
    reads_packed: bool,
    /// The refresh period of a packed output.
    pub(crate) packed_refresh: Option<u16>,
}

#[derive(Debug)]
struct Qemu(Child);

impl Drop for Qemu {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Dongle {
    /// Boots the ELF file `firmware` on QEMU's `board`, and waits until it listens to its UART.
    pub fn start(board: &str, firmware: &Path) -> anyhow::Result<Self> {
        let elf = std::fs::read(firmware).with_context(|| firmware.display().to_string())?;
        let table = Table::parse(&elf)?.context("the firmware has no defmt table")?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let child = Command::new("qemu-system-arm")
            .args(["-M", board, "-display", "none", "-monitor", "none"])
            .args(["-serial", &format!("tcp:{},nodelay=on", listener.local_addr()?)])
            .args(["-semihosting-config", "enable=on,target=native", "-kernel"])
            .arg(firmware)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn();
        let mut qemu = Qemu(child.context("cannot start qemu-system-arm")?);
        let log = log::follow(board.into(), table, qemu.0.stdout.take().context("no log")?);

        let setup =
            wait_for(&log, |line| Some(Counters(line)).filter(|it| it.get("refresh").is_ok()))?;
        let (reads_packed, refresh) =
            (setup.get("packed_input")? == 1, setup.get("refresh")?.try_into()?);
        let packed_refresh = (setup.get("packed_output")? == 1).then_some(refresh);
        let list = wait_for(&log, |line| Some(line.strip_prefix("following ")?.to_owned()))?;
        let indices = list.trim_matches(['[', ']']).split(", ");
        let choice =
            indices.map(|index| index.parse().map(ActorIndex)).collect::<Result<_, _>>()?;
        Ok(Self {
            _qemu: qemu,
            log,
            uart: listener.accept()?.0,
            choice,
            reads_packed,
            packed_refresh,
        })
    }

    /// A handle on the UART, for reading and writing. QEMU loses no byte: a write waits instead.
    pub fn uart(&self) -> std::io::Result<TcpStream> {
        self.uart.try_clone()
    }

    /// The indices that the firmware says it follows. The n-th comes back as index n.
    pub fn choice(&self) -> &[ActorIndex] {
        &self.choice
    }

    /// Whether it was built with `packed-input`.
    pub fn reads_packed(&self) -> bool {
        self.reads_packed
    }

    /// Waits until the dongle has read `bytes` bytes in all, and gives its counters then.
    pub fn counters_after(&self, bytes: u64) -> anyhow::Result<Counters> {
        wait_for(&self.log, |line| {
            Some(Counters(line)).filter(|counters| counters.get("bytes").is_ok_and(|n| n >= bytes))
        })
    }
}

fn wait_for<T>(log: &Receiver<String>, parse: impl Fn(String) -> Option<T>) -> anyhow::Result<T> {
    loop {
        let line = log.recv_timeout(HANG).map_err(|_| anyhow!("the dongle has stopped"))?;
        if let Some(found) = parse(line) {
            return Ok(found);
        }
    }
}
