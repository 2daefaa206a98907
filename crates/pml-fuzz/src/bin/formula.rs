//! A formula about no model, as `pml-check ltl` takes it.
#![no_main]

use pml_fuzz::{show_diagnostics, show_refusal};
use pml_source::Sources;
use std::sync::atomic::AtomicBool;

/// Longer formulas may rightly take seconds to translate, which would starve the parser of inputs.
const TRANSLATED_BYTES: usize = 60;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (formula, propositions, warnings) = match pml_model::parse_formula(&text) {
        Ok(parsed) => parsed,
        Err(refusal) => return show_refusal(&refusal.diagnostics, &refusal.sources),
    };
    let mut sources = Sources::default();
    sources.add("formula", &*text);
    show_diagnostics(&warnings, &sources);
    let stop = AtomicBool::new(text.len() > TRANSLATED_BYTES);
    if let Ok(automaton) = pml_ltl::translate(&formula, &stop) {
        automaton.to_hoa(&propositions, &text);
        automaton.to_never(&propositions, &text);
        automaton.to_dot(&propositions, &text);
    }
});
