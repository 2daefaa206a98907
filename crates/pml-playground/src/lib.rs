//! The playground's checker: JSON in, JSON out. `web/protocol.ts` declares the same shapes.
//!
//! Each request carries the whole project, and nothing is kept between two. So the page can end a
//! worker at any moment, which is the only way to stop one, and start another.

mod check;
mod editing;
mod play;
mod project;
// Clippy links nothing, so it can read this on any system.
#[cfg(any(target_family = "wasm", clippy))]
mod wasm;

use pml_check::{Clock, Error};
use project::Project;
use serde::Deserialize;
use serde_json::{Value, json};

/// What the browser supplies.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub clock: &'static dyn Clock,
    pub send: &'a (dyn Fn(Value) + Sync),
}

#[derive(Deserialize)]
struct Request {
    project: Project,
    question: Question,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Question {
    Analyse { file: String },
    Hover { file: String, at: editing::Point },
    Complete { file: String, at: editing::Point },
    Check { megabytes: usize },
    Play { moves: Vec<usize> },
}

/// Sends any number of `progress` messages, and then an `answer` or a `refusal`.
pub fn serve(request: &[u8], host: Host) {
    (host.send)(match answer(request, host) {
        Ok(answer) => json!({ "answer": answer }),
        Err(error) => json!({ "refusal": error.to_string() }),
    });
}

fn answer(request: &[u8], host: Host) -> Result<Value, Error> {
    let Request { project, question } = serde_json::from_slice(request)
        .map_err(|why| Error::new(format!("the request is malformed: {why}")))?;
    match question {
        Question::Analyse { file } => editing::analyse(&project, &file),
        Question::Hover { file, at } => editing::hover(&project, &file, at),
        Question::Complete { file, at } => editing::complete(&project, &file, at),
        Question::Check { megabytes } => check::check(&project, megabytes, host),
        Question::Play { moves } => play::play(&project, &moves),
    }
}
