//! A check in a process of its own. It reads one line of JSON, and writes a line for each event.

use pml_editor::{Analysis, Check, Unsaved};
use pml_source::Files;
use serde::{Deserialize, Serialize};
use std::io::{self, BufRead, BufReader, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::process::{self, Child, Command, Stdio};
use std::thread;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fairness {
    #[default]
    None,
    Weak,
    Strong,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub model: PathBuf,
    pub defines: Vec<(String, String)>,
    pub include_dirs: Vec<PathBuf>,
    pub check: Check,
    pub fairness: Fairness,
    /// Every file of the model, as the editor shows it.
    texts: Vec<(PathBuf, String)>,
}

impl Job {
    pub(crate) fn new(model: &Analysis, check: Check, fairness: Fairness) -> Self {
        let texts = model.texts().map(|(path, text)| (path.into(), text.into()));
        Self {
            model: model.root().into(),
            defines: model.input().defines.clone(),
            include_dirs: model.input().include_dirs.clone(),
            check,
            fairness,
            texts: texts.collect(),
        }
    }

    pub(crate) fn is_about(&self, model: &Analysis) -> bool {
        let texts = self.texts.iter();
        (texts.map(|(path, text)| (&**path, &**text))).eq(model.texts())
    }

    /// Where the model must be read from.
    pub fn files(&self) -> Files {
        let texts = (self.texts.iter()).map(|(path, text)| (path.clone(), text.as_str().into()));
        Files::new(Unsaved {
            texts: texts.collect(),
            ..Unsaved::default()
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// `holds`, `violated` or `incomplete`.
    pub verdict: String,
    /// A few words more, such as "deadlock after 2 steps".
    pub summary: String,
    /// All that the command line would print.
    pub text: String,
    /// The HTML page, if there is a trace.
    pub page: Option<String>,
    pub marks: Vec<Mark>,
}

/// A violation, or a warning that the search found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mark {
    /// The file's name in the model's sources, and the bytes in it.
    pub place: Option<(PathBuf, Range<usize>)>,
    /// The kind of a warning.
    pub warning: Option<String>,
    pub message: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Event {
    Progress(String),
    /// With the report, or why there is none.
    End(Result<Report, String>),
}

/// Is a worker. `check` may call its second argument with words on how far it has come.
pub fn work(
    check: impl FnOnce(&Job, &(dyn Fn(String) + Sync)) -> Result<Report, String>,
) -> io::Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let job = serde_json::from_str(&line)?;
    // The input ends when the server does, however that dies.
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(1)
    });
    let send = |event: Event| write_line(io::stdout().lock(), &event);
    send(Event::End(check(&job, &|words| {
        drop(send(Event::Progress(words)))
    })))
}

fn write_line(mut out: impl Write, value: &impl Serialize) -> io::Result<()> {
    writeln!(out, "{}", serde_json::to_string(value)?)?;
    out.flush()
}

/// The server's hold on a worker. Dropping it ends the process.
pub(crate) struct Worker(Child);

impl Worker {
    /// `hear` is called on another thread, and last with an `End`.
    pub fn start(
        mut command: Command,
        job: Job,
        hear: impl Fn(Event) + Send + 'static,
    ) -> io::Result<Self> {
        let mut child = (command.stdin(Stdio::piped()).stdout(Stdio::piped())).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (mut input, output) = pipes.expect("both are piped");
        let worker = Self(child);
        thread::Builder::new().spawn(move || {
            // A worker that cannot take its job gives no report either.
            let _ = write_line(&mut input, &job);
            let lines = BufReader::new(output).lines().map_while(Result::ok);
            for event in lines.map_while(|line| serde_json::from_str(&line).ok()) {
                if matches!(event, Event::End(_)) {
                    return hear(event);
                }
                hear(event);
            }
            let why = "the check ended with no verdict, perhaps for lack of memory";
            hear(Event::End(Err(why.into())));
        })?;
        Ok(worker)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
