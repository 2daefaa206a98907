//! A model, then optionally `%%` and a formula about it.
#![no_main]

use pml_fuzz::{show_diagnostics, show_refusal, two_texts};
use pml_model::{Input, Query, TransitionId};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, formula) = two_texts(bytes);
    let formula = (!formula.is_empty()).then(|| String::from_utf8_lossy(formula).into_owned());
    let input = Input {
        path: "model.pml".into(),
        text: Some(text),
        queries: formula.map(Query::Ltl).into_iter().collect(),
        ..Input::default()
    };
    match pml_model::load(&input) {
        Ok(loaded) => {
            let model = &loaded.model;
            show_diagnostics(&loaded.warnings, &model.sources);
            for transition in 0..model.transitions.len() {
                model.statement_text(TransitionId(transition as u32));
            }
        }
        Err(refusal) => show_refusal(&refusal.diagnostics, &refusal.sources),
    }
});
