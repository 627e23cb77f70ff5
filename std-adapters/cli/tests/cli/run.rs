use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, Command, Stdio};

use serde_json::Value;

pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn text(&self) -> &str {
        std::str::from_utf8(&self.stdout).unwrap()
    }

    pub(crate) fn lines(&self) -> Vec<Value> {
        self.text().lines().map(parse).collect()
    }

    pub(crate) fn json(&self) -> Value {
        self.lines().pop().unwrap_or_else(|| panic!("no output; stderr: {}", self.stderr))
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32, complaint: &str) -> Self {
        assert_eq!(self.status, status, "{}", self.stderr);
        assert!(self.stderr.contains(complaint), "{}", self.stderr);
        self
    }
}

/// JSON in which `1` and `1.0` are equal.
pub(crate) fn parse(text: &str) -> Value {
    fn whole(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(whole),
            Value::Object(entries) => entries.values_mut().for_each(whole),
            Value::Number(n) if n.is_f64() && n.as_f64().unwrap().fract() == 0.0 => {
                *value = (n.as_f64().unwrap() as i64).into();
            }
            _ => {}
        }
    }
    let mut value = serde_json::from_str(text).unwrap();
    whole(&mut value);
    value
}

pub(crate) fn read_json(path: impl AsRef<Path>) -> Value {
    parse(&std::fs::read_to_string(path).unwrap())
}

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name)
}

pub(crate) fn arg(path: &Path) -> &str {
    path.to_str().unwrap()
}

pub(crate) fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_usot"));
    command.args(args).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub(crate) fn usot(args: &[&str], stdin: &[u8]) -> Run {
    let mut command = assert_cmd::Command::from_std(command(args));
    let output =
        command.write_stdin(stdin).timeout(std::time::Duration::from_secs(120)).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    Run { status: output.status.code().unwrap(), stdout: output.stdout, stderr }
}

/// Waits for `holds`, so long that only a failure runs out of time.
#[track_caller]
pub(crate) fn eventually(mut holds: impl FnMut() -> bool) {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(10));
    assert!((0..6000).inspect(|_| pause()).any(|_| holds()));
}

/// A command that runs beside the test, and is killed if the test fails.
pub(crate) struct Background {
    pub(crate) child: Child,
    stderr: BufReader<ChildStderr>,
}

impl Background {
    pub(crate) fn start(args: &[&str]) -> Self {
        Self::of(&mut command(args))
    }

    pub(crate) fn of(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        Self { stderr: BufReader::new(child.stderr.take().unwrap()), child }
    }

    /// What follows `words` on the next line of standard error that has them.
    pub(crate) fn says(&mut self, words: &str) -> String {
        let mut lines = self.stderr.by_ref().lines().map(Result::unwrap);
        lines.find_map(|line| Some(line.split_once(words)?.1.to_owned())).expect(words)
    }

    /// All that is left of standard error, once the command has ended.
    pub(crate) fn rest_of_stderr(&mut self) -> String {
        std::io::read_to_string(&mut self.stderr).unwrap()
    }

    #[cfg(unix)]
    pub(crate) fn interrupt(&self) {
        self.signal("INT");
    }

    #[cfg(unix)]
    pub(crate) fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub(crate) fn wait(mut self) -> Run {
        let (mut stdout, mut stderr) = (Vec::new(), String::new());
        if let Some(mut pipe) = self.child.stdout.take() {
            pipe.read_to_end(&mut stdout).unwrap();
        }
        self.stderr.read_to_string(&mut stderr).unwrap();
        Run { status: self.child.wait().unwrap().code().unwrap(), stdout, stderr }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
