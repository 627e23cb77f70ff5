//! A simulated editor. `model.rs` is its behaviour, and the other files put that on real sockets.

mod frames;
mod http;
#[doc(hidden)]
pub mod model;
mod options;
#[doc(hidden)]
pub mod remote_control;
mod server;
mod town;
mod writer;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;
use std::{fmt, io};

use parking_lot::{Condvar, Mutex};

use model::Model;
pub use options::{Quirk, SimulatorOptions};

use super::{Catalog, EditorStatus};
use crate::system::Clock;
use crate::system::random::fresh_number;
use crate::transport::tcp::Port;
use usot_alloc::stream::MAX_ACTORS;

struct Shared {
    model: Mutex<Model>,
    changed: Condvar,
    /// Held during a write to the pipe.
    writing: Mutex<()>,
    is_done: AtomicBool,
    clock: Clock,
}

impl Shared {
    fn is_done(&self) -> bool {
        self.is_done.load(Ordering::Relaxed)
    }

    fn update<T>(&self, change: impl FnOnce(&mut Model) -> T) -> T {
        let mut model = self.model.lock();
        model.advance(self.clock.now());
        self.changed.notify_all();
        change(&mut model)
    }

    fn tick(&self) {
        const IDLE: Duration = Duration::from_millis(15);
        while !self.is_done() {
            let due = self.model.lock().advance(self.clock.now());
            self.changed.notify_all();
            // Even when it is late, it leaves the others a turn at the lock.
            let wait = due.map_or(IDLE, |due| due.duration_since(self.clock.now()));
            std::thread::sleep(wait.clamp(Duration::from_millis(1), IDLE));
        }
    }
}

/// An editor to test against: the real HTTP route and the real pipe, with a level that moves.
///
/// Its actors are `Statue0`, `Walker1`, `Walker2`, `Drone3`, `Statue4` and so on. Statues never
/// move, so only a catalog has their poses. Starting or ending play changes every path and index.
/// Dropping it is like killing the editor.
///
/// ```
/// use usot_std::editor::{Quirk, Simulator, SimulatorOptions};
///
/// let simulator = Simulator::start(SimulatorOptions::default())?;
/// simulator.set_quirk(Quirk::LostResets, true);
/// assert!(simulator.url().starts_with("http://127.0.0.1:"));
/// assert!(simulator.catalog().find("Drone3").is_ok());
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Simulator {
    url: String,
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

impl Simulator {
    /// Starts to serve.
    pub fn start(options: SimulatorOptions) -> io::Result<Self> {
        if options.actors > MAX_ACTORS {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "a level has at most 16384 actors",
            ));
        }
        let listener = Port::listen(&options.listen)?;
        let (url, name) =
            (format!("http://{}", listener.address), format!("usot-sim-{:016x}", fresh_number()));
        let pipe_name = if cfg!(windows) {
            format!(r"\\.\pipe\{name}")
        } else {
            std::env::temp_dir().join(name).display().to_string()
        };
        let shared = Arc::new(Shared {
            model: Mutex::new(Model::new(&options, pipe_name, fresh_number())),
            changed: Condvar::new(),
            writing: Mutex::new(()),
            is_done: AtomicBool::new(false),
            clock: Clock::start(),
        });
        let [for_server, for_clock, for_writer] = [(); 3].map(|()| Arc::clone(&shared));
        let threads = vec![
            std::thread::spawn(move || server::serve(&listener, &for_server)),
            std::thread::spawn(move || for_clock.tick()),
        ];
        // It is never joined: on Windows its write has no time-out.
        std::thread::spawn(move || writer::run(&for_writer));
        Ok(Self { url, shared, threads })
    }

    /// The URL of its Remote Control.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Turns a quirk on or off.
    pub fn set_quirk(&self, quirk: Quirk, is_on: bool) {
        self.shared.update(|model| {
            if is_on { model.quirks.insert(quirk) } else { model.quirks.remove(&quirk) }
        });
    }

    /// Stops or resumes all motion, so that a table can be compared with [`catalog`](Self::catalog).
    pub fn set_moving(&self, is_moving: bool) {
        self.shared.update(|model| model.is_moving = is_moving);
    }

    /// Rebuilds the catalog and gives every actor another index, as when one is added or deleted.
    pub fn rebuild(&self) {
        self.shared.update(Model::rebuild);
    }

    /// Takes no call and no sample for this long, as when the editor compiles or shows a dialog.
    pub fn stall(&self, duration: Duration) {
        self.shared.update(|model| model.stall(duration));
    }

    /// The actors, where they truly are now.
    pub fn catalog(&self) -> Catalog {
        self.shared.update(|model| model.catalog())
    }

    /// What its observation is doing.
    pub fn status(&self) -> EditorStatus {
        self.shared.update(|model| model.status())
    }

    /// The path of the actor that was focused last.
    pub fn focused(&self) -> Option<String> {
        self.shared.update(|model| model.focused.clone())
    }
}

impl Drop for Simulator {
    fn drop(&mut self) {
        self.shared.is_done.store(true, Ordering::Relaxed);
        self.shared.changed.notify_all();
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl fmt::Debug for Simulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Simulator").field(&self.url).finish()
    }
}
