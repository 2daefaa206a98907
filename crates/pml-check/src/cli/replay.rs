//! `pml-check replay`

use super::files::Inputs;
use super::shell::for_shell;
use super::trails::TrailFolder;
use super::{Status, pages, session, terminal};
use clap::ValueHint;
use pml_check::{Error, Replay};
use pml_report::{Explanation, Length, Verdicts};
use pml_source::Diagnostic;
use std::io;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// The Promela file
    #[arg(value_hint = ValueHint::FilePath)]
    model: PathBuf,

    /// It carries its own macros, property and fairness [default: the model's newest]
    #[arg(value_hint = ValueHint::FilePath)]
    trail: Option<PathBuf>,

    /// Where to look for the newest trail [default: here, and beside the model]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with = "trail")]
    trail_dir: Option<PathBuf>,

    /// Print the steps and their values as JSON
    #[arg(long, group = "view")]
    json: bool,

    /// Print just what the model prints
    #[arg(long, group = "view")]
    print_only: bool,

    /// Show an atomic sequence as one entry, as a verification does
    #[arg(long, group = "view")]
    brief: bool,

    /// Step forwards and backwards, or leave the trail
    #[arg(long, group = "view")]
    interactive: bool,

    /// Show this value after each step; repeatable
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    watch: Vec<String>,

    /// Also write a page with a sequence diagram
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    html: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<Status, Error> {
    let trail = match &arguments.trail {
        Some(trail) => trail.clone(),
        None => newest_trail(&arguments.model, arguments.trail_dir.as_deref())?,
    };
    let mut replay = Replay::open(&arguments.model, &trail)?;
    for text in &arguments.watch {
        replay.checker.watch(text)?;
    }
    let inputs = Inputs::new(replay.checker.inputs().chain([&*trail]));
    if let Some(page) = &arguments.html {
        pages::check(page, &inputs)?;
    }
    let explanation = replay.explain();
    if arguments.json {
        terminal::emit_json(|out| pml_report::write_steps_json(out, &explanation))?;
    } else if arguments.print_only {
        terminal::emit(|out| pml_report::write_printed(out, &explanation))?;
    } else if let Some(Ok(mut session)) = arguments.interactive.then(|| replay.session()) {
        let folder = trail.parent().unwrap_or(Path::new(""));
        session::interact(&mut session, &replay.checker, folder)?;
    } else {
        let length = if arguments.brief {
            Length::Brief
        } else {
            Length::Whole
        };
        terminal::show(|out| pml_report::write_explanation(out, &explanation, length))?;
    }
    if let Some(page) = &arguments.html {
        save_page(page, &inputs, &replay, explanation)
            .map_err(|why| Error::new(format!("cannot write {}: {why}", page.display())))?;
    }
    Ok(Status::Success)
}

fn save_page(page: &Path, inputs: &Inputs, replay: &Replay, shown: Explanation) -> io::Result<()> {
    let title = replay.checker.setup().input.path.to_string_lossy();
    let verdicts = Verdicts {
        model: replay.checker.model(),
        results: &[],
        fairness: replay.counterexample.fairness,
        ignored: &[],
        warnings: Vec::new(),
        timed_out: false,
    };
    let mut html = Vec::new();
    pml_report::write_html(&mut html, &title, verdicts, &[shown])?;
    pages::save(page, inputs, &html)
}

fn newest_trail(model: &Path, trail_dir: Option<&Path>) -> Result<PathBuf, Error> {
    if model
        .extension()
        .is_some_and(|extension| extension == "trail")
    {
        let error = Diagnostic::error("the model comes before the trail");
        return Err(error.help("write `pml-check replay MODEL TRAIL`").into());
    }
    let file_name = model.file_name().unwrap_or_default().to_string_lossy();
    let here = Path::new("");
    let folders = match trail_dir {
        Some(folder) => vec![folder],
        None => vec![model.parent().unwrap_or(here), here],
    };
    let newest_in = |folder| TrailFolder::new(folder, model).newest(&file_name);
    let trails = folders.into_iter().filter_map(newest_in);
    let Some((_, newest)) = trails.max() else {
        let error = Diagnostic::error(format!("found no trail of {}", model.display()));
        let verify = format!("`pml-check {}`", for_shell(model));
        return Err(error
            .help(format!("{verify} writes one for each violation"))
            .into());
    };
    terminal::note(&format!("replaying {}", newest.display()));
    Ok(newest)
}
