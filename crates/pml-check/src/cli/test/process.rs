//! Verifies one case in a process of its own.

use super::models::Case;
use super::schedule::Limits;
use serde_json::Value;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A process holds itself to its time limit. One that takes twice that, and this, is killed.
const GRACE: Duration = Duration::from_secs(5);
/// A bitstate search fills all that it is given.
const BITSTATE_MEMORY: u64 = 144 << 20;
const JSON_BYTES: u64 = 64 << 20;
const LOG_BYTES: u64 = 32 << 10;

pub struct Answer {
    /// What `--json` printed.
    pub json: Value,
    /// The errors and warnings, as a terminal shows them.
    pub log: String,
}

/// The error says why there is no answer.
pub fn verify(case: &Case, limits: Limits, stop: &AtomicBool) -> Result<Answer, String> {
    match &case.obstacle {
        Some(obstacle) => Err(obstacle.clone()),
        None if stop.load(Ordering::Relaxed) => Err("interrupted".into()),
        None => run(case, limits, stop).map_err(|why| why.to_string()),
    }
}

fn run(case: &Case, limits: Limits, stop: &AtomicBool) -> io::Result<Answer> {
    let search = &case.entry.arguments.search;
    let mut command = Command::new(std::env::current_exe()?);
    command.args(&case.entry.words);
    if search.max_time.is_none() {
        command.arg(format!("--max-time={}", limits.time.as_secs_f64()));
    }
    if search.max_memory.is_none() {
        let most = if search.bitstate {
            BITSTATE_MEMORY
        } else {
            u64::MAX
        };
        command.arg(format!("--max-memory={}", limits.memory.min(most)));
    }
    if search.threads.is_none() && limits.threads == 1 {
        command.arg("--threads=1");
    }
    // Files, unlike pipes, never fill up while nobody reads them.
    let (json, log) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let child = (command.arg("--").arg(&case.model))
        .current_dir(Path::new(".").join(case.folder))
        .env_remove("CLICOLOR_FORCE")
        .stdin(Stdio::null())
        .stdout(json.try_clone()?)
        .stderr(log.try_clone()?)
        .spawn()?;
    let time = search.max_time.unwrap_or(limits.time);
    let status = wait(child, time.saturating_mul(2).saturating_add(GRACE), stop)?;
    let log = read(log, LOG_BYTES)?;
    match serde_json::from_str(&read(json, JSON_BYTES)?) {
        Ok(json) if matches!(status.code(), Some(0..=3)) => Ok(Answer { json, log }),
        _ => Err(io::Error::other(format!("no verdict ({status})\n{log}"))),
    }
}

fn wait(mut child: Child, limit: Duration, stop: &AtomicBool) -> io::Result<ExitStatus> {
    let started = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        let (waited, is_stopped) = (started.elapsed(), stop.load(Ordering::Relaxed));
        if is_stopped || waited > limit {
            child.kill()?;
            child.wait()?;
            let why = if is_stopped {
                "interrupted"
            } else {
                "out of time"
            };
            return Err(io::Error::other(why));
        }
        let period = (waited / 16).clamp(Duration::from_micros(500), Duration::from_millis(50));
        std::thread::sleep(period);
    }
}

fn read(mut file: File, most: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(most).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
