//! `--message-format`.

use super::terminal;
use clap::ValueEnum;
use pml_check::Error;
use pml_report::{Annotation, MessageFormat};
use rustc_hash::FxHashSet;
use std::io::Write;
use std::path::Path;

#[derive(clap::Args)]
pub struct Messages {
    /// Print errors, warnings and violations for an editor or for CI, in place of the text
    #[arg(
        long,
        value_name = "FORMAT",
        default_value = "human",
        hide_short_help = true
    )]
    message_format: FormatName,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    Human,
    Short,
    Github,
    Sarif,
}

impl Messages {
    pub fn are_for_programs(&self) -> bool {
        self.format().is_some()
    }

    fn format(&self) -> Option<MessageFormat> {
        match self.message_format {
            FormatName::Human => None,
            FormatName::Short => Some(MessageFormat::Short),
            FormatName::Github => Some(MessageFormat::Github),
            FormatName::Sarif => Some(MessageFormat::Sarif),
        }
    }

    /// All of a command's at once, each only once. They leave standard output to `--json`.
    pub fn emit(&self, mut annotations: Vec<Annotation>, beside_json: bool) -> Result<(), Error> {
        let Some(format) = self.format() else {
            return Ok(());
        };
        let mut seen = FxHashSet::default();
        annotations.retain(|each| seen.insert(each.clone()));
        let write = |out: &mut dyn Write| pml_report::write_annotations(out, format, &annotations);
        match beside_json {
            true => terminal::written(write(&mut anstream::stderr())),
            false => terminal::emit_json(write),
        }
    }
}

pub fn of_error(error: &Error, model: &Path) -> Vec<Annotation> {
    let each = error.diagnostics.iter();
    each.map(|it| Annotation::of_diagnostic(it, &error.sources, model))
        .collect()
}
