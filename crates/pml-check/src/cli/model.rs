//! The arguments that say which model to load.

use super::terminal;
use clap::ValueHint;
use pml_check::{Checker, Error, Request, parse_define};
use std::path::PathBuf;

pub type Define = (String, String);

#[derive(clap::Args)]
pub struct ModelArguments {
    /// The Promela file
    #[arg(value_name = "MODEL", value_hint = ValueHint::FilePath)]
    pub path: PathBuf,

    /// Define a macro, even over the model's own #define
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = parse_define)]
    pub defines: Vec<Define>,

    /// Look for #include files in this folder too
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    include_dirs: Vec<PathBuf>,

    /// Let #include read only the files in this folder, or none; repeatable
    #[arg(long, value_name = "DIR", num_args = 0..=1, require_equals = true)]
    #[arg(value_hint = ValueHint::DirPath, hide_short_help = true)]
    include_only: Option<Vec<PathBuf>>,
}

impl ModelArguments {
    pub fn request(&self) -> Request {
        let request = with_defines(Request::new(&self.path), &self.defines);
        let request = self.include_dirs.iter().fold(request, Request::include);
        self.include_only
            .iter()
            .fold(request, Request::include_only)
    }

    /// Loads it for the checks that `name_checks` adds, and shows the warnings.
    pub fn load(&self, name_checks: fn(Request) -> Request) -> Result<Checker, Error> {
        name_checks(self.request()).load().inspect(show_warnings)
    }
}

pub fn show_warnings(checker: &Checker) {
    for warning in checker.warnings() {
        terminal::warn(warning, &checker.model().sources);
    }
}

pub fn with_defines(request: Request, defines: &[Define]) -> Request {
    (defines.iter()).fold(request, |request, (name, value)| {
        request.define(name, value)
    })
}
