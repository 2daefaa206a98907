//! An RML specification, then optionally `%%` and a trace written as event types.
#![no_main]

use pml_fuzz::{show_diagnostics, show_refusal, show_report, two_texts};
use pml_monitor::{Specification, WrittenTrace};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, trace) = two_texts(bytes);
    let shown = if trace.is_empty() {
        Specification::from_text("spec.rml", &text).map(|specification| {
            show_diagnostics(specification.warnings(), specification.sources())
        })
    } else {
        WrittenTrace::from_text("spec.rml", &text, &String::from_utf8_lossy(trace)).map(|trace| {
            match trace.check() {
                Ok(report) => show_report(&report),
                Err(error) => show_diagnostics(&[error], trace.specification().sources()),
            }
        })
    };
    if let Err(refusal) = shown {
        show_refusal(&refusal.diagnostics, &refusal.sources);
    }
});
