//! `pml-check lint`

use super::messages::Messages;
use super::model::Define;
use super::verify::Kinds;
use super::{Status, terminal};
use clap::ValueHint;
use pml_check::Error;
use pml_check::parse_define;
use pml_model::Input;

use pml_source::{Diagnostic, Severity, Sources};
use std::path::{Path, PathBuf};

const HELP: &str = "\
Example:
  pml-check lint *.pml --deny all --message-format short

Exit status: 0 no error, 1 a denied warning, 2 an error";

#[derive(clap::Args)]
#[command(after_help = HELP, mut_args(|arg| arg.hide_short_help(false)))]
pub struct Arguments {
    /// Promela files, or RML ones that end in .rml
    #[arg(value_name = "MODEL", required = true, value_hint = ValueHint::FilePath)]
    models: Vec<PathBuf>,

    /// Define a macro, even over the model's own #define
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = parse_define)]
    defines: Vec<Define>,

    /// Look for #include files in this folder too
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    include_dirs: Vec<PathBuf>,

    /// The ltl blocks of this file, in place of each model's
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    properties: Option<PathBuf>,

    #[command(flatten)]
    kinds: Kinds,

    #[command(flatten)]
    messages: Messages,
}

pub fn run(arguments: Arguments) -> Result<Status, Error> {
    let policy = arguments.kinds.policy();
    let (mut status, mut annotations) = (Status::Success, Vec::new());
    for path in &arguments.models {
        let (sources, diagnostics) = examine(&arguments, path);
        for diagnostic in diagnostics.iter().filter(|it| !policy.allows(it)) {
            status = status.max(match diagnostic.severity {
                Severity::Error => Status::BadInput,
                _ if policy.denies(diagnostic) => Status::Violated,
                _ => Status::Success,
            });
            if arguments.messages.are_for_programs() {
                annotations.push(policy.annotate(diagnostic, &sources, path));
            } else {
                terminal::warn(&policy.as_shown(diagnostic), &sources);
            }
        }
    }
    arguments.messages.emit(annotations, false)?;
    Ok(status)
}

fn examine(arguments: &Arguments, path: &Path) -> (Sources, Vec<Diagnostic>) {
    let examined = pml_editor::examine(&Input {
        path: path.to_owned(),
        defines: arguments.defines.clone(),
        include_dirs: arguments.include_dirs.clone(),
        properties_file: arguments.properties.clone(),
        ..Input::default()
    });
    (examined.sources, examined.diagnostics)
}
