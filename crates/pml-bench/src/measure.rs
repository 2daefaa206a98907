//! What one process costs.

use crate::Fallible;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

pub struct Measured {
    pub seconds: f64,
    pub megabytes: f64,
    pub status: Option<i32>,
    pub stdout: String,
    stderr: String,
}

impl Measured {
    pub fn failure(&self, what: &str) -> Box<dyn std::error::Error> {
        format!("{what}:\n{}{}", self.stdout, self.stderr).into()
    }
}

/// GNU time gives the peak memory. Its own clock is too coarse for the small models.
pub fn measure(command: &Command, folder: &Path) -> Fallible<Measured> {
    let mut timed = Command::new("time");
    timed
        .args(["--format=\\n%M", "--"])
        .arg(command.get_program())
        .args(command.get_args())
        .current_dir(folder);
    let start = Instant::now();
    let output = timed
        .output()
        .map_err(|error| format!("cannot run GNU time: {error}"))?;
    let seconds = start.elapsed().as_secs_f64();

    let stderr = String::from_utf8_lossy(&output.stderr);
    let (stderr, kilobytes) = (stderr.trim_end().rsplit_once('\n'))
        .ok_or_else(|| format!("`time` is not GNU time: {stderr}"))?;
    Ok(Measured {
        seconds,
        megabytes: kilobytes.parse::<f64>()? / 1024.0,
        status: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: stderr.to_owned(),
    })
}
