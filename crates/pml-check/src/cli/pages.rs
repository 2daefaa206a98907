//! `--html FILE`, which replaces nothing but an earlier page.

use super::files::{self, Inputs};
use pml_check::{Diagnostic, Error};
use std::io;
use std::path::Path;

/// Refuses a place that `save` would refuse, before any work is spent on the page.
pub fn check(path: &Path, inputs: &Inputs) -> Result<(), Error> {
    let what = if inputs.contains(path) {
        "an input"
    } else if !files::is_stream(path) && path.exists() && !is_page(path) {
        "which is not a page of pml-check's"
    } else {
        return Ok(());
    };
    let error = format!("--html would write over {}, {what}", path.display());
    let help = "name a new file, such as report.html";
    Err(Diagnostic::error(error).help(help).into())
}

pub fn save(path: &Path, inputs: &Inputs, html: &[u8]) -> io::Result<()> {
    files::save(path, inputs, is_page, |out| out.write_all(html))
}

/// An empty file, as `mktemp` makes, has nothing to lose.
fn is_page(path: &Path) -> bool {
    files::head(path).is_ok_and(|head| {
        let has_our_title = head.contains("<title>pml-check</title>");
        head.is_empty() || head.starts_with("<!doctype html>") && has_our_title
    })
}
