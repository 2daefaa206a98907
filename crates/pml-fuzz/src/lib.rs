//! What the fuzz targets share. Each one in `bin` reads arbitrary text and then shows the outcome,
//! since a wrong span only panics once it is rendered.

use pml_monitor::Report;
use pml_source::{Diagnostic, Sources, printable};

/// Splits an input that holds two texts at its first line of `%%`.
pub fn two_texts(bytes: &[u8]) -> (String, &[u8]) {
    const MARK: &[u8] = b"\n%%\n";
    let (first, second) = match bytes.windows(MARK.len()).position(|each| each == MARK) {
        Some(at) => (&bytes[..at], &bytes[at + MARK.len()..]),
        None => (bytes, &[][..]),
    };
    (String::from_utf8_lossy(first).into_owned(), second)
}

pub fn assert_printable(text: &str) {
    assert_eq!(printable(text), text, "this could steer a terminal");
}

pub fn show_diagnostics(diagnostics: &[Diagnostic], sources: &Sources) {
    for diagnostic in diagnostics {
        assert_printable(&diagnostic.render(sources, false));
    }
}

pub fn show_refusal(diagnostics: &[Diagnostic], sources: &Sources) {
    assert!(!diagnostics.is_empty(), "refused without a reason");
    show_diagnostics(diagnostics, sources);
}

pub fn show_report(report: &Report) {
    assert!(!report.headline().is_empty());
    std::hint::black_box(report.lines());
}
