//! Running the binary in a folder of its own.

use serde_json::Value;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_pml-check");

/// A file of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

pub fn spec(name: &str) -> PathBuf {
    repository("specs").join(name)
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with_spec(name: &str) -> Self {
        Self::new().with(name, fs::read(spec(name)).unwrap())
    }

    /// With `text` as `m.pml`.
    pub fn with_model(text: &str) -> Self {
        Self::new().with("m.pml", text)
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Replaces the first `old`, which must be there.
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no `{old}`:\n{text}");
        self.write(name, text.replacen(old, new, 1));
    }

    /// Sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.collect();
        names.sort();
        names
    }

    /// `line` is split at spaces, but for those in single quotes.
    pub fn command(&self, line: &str) -> Command {
        let words = line
            .split('\'')
            .enumerate()
            .flat_map(|(index, part)| match index % 2 {
                0 => part.split_whitespace().collect(),
                _ => vec![part],
            });
        let mut command = self.program(PROGRAM);
        command.args(words);
        command
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env_remove("CLICOLOR_FORCE");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    pub fn run_with_input(&self, line: &str, input: &str) -> Ran {
        let mut child = self.command(line).spawn().unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
        child.wait_with_output().unwrap().into()
    }

    /// Each check's name and verdict, such as `safety holds, served violated`.
    pub fn verdicts(&self, line: &str) -> String {
        verdicts(&self.run(&format!("{line} --json --no-trail")).json())
    }
}

/// Of one verification, or of one run of a sweep.
pub fn verdicts(json: &Value) -> String {
    let checks = json["checks"]
        .as_array()
        .unwrap_or_else(|| panic!("no checks in {json:#}"));
    let each = checks
        .iter()
        .map(|check| format!("{} {}", text(&check["name"]), text(&check["verdict"])));
    each.collect::<Vec<_>>().join(", ")
}

pub fn text(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is no string"))
}

/// A finished process.
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stderr, self.stdout);
        self
    }

    #[track_caller]
    pub fn prints(self, part: &str) -> Self {
        assert!(
            self.stdout.contains(part),
            "no `{part}` in:\n{}",
            self.stdout
        );
        self
    }

    #[track_caller]
    pub fn logs(self, part: &str) -> Self {
        assert!(
            self.stderr.contains(part),
            "no `{part}` in:\n{}",
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn logs_nothing(self) -> Self {
        assert_eq!(self.stderr, "");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|why| panic!("{why}:\n{}{}", self.stderr, self.stdout))
    }

    /// What a terminal shows, but for the times.
    pub fn screen(&self) -> String {
        untimed(&format!("{}{}", self.stderr, self.stdout))
    }
}

/// Without the times, which alone differ from run to run.
pub fn untimed(screen: &str) -> String {
    let lines = screen.lines().map(|line| {
        let timed = line
            .strip_suffix(" s")
            .and_then(|rest| rest.rsplit_once(", "));
        match timed.filter(|(_, seconds)| seconds.parse::<f64>().is_ok()) {
            Some((before, _)) => format!("{before}, [time]\n"),
            None => format!("{line}\n"),
        }
    });
    lines.collect()
}
