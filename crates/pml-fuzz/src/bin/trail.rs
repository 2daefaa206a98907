//! A trail, replayed on the one of the project's models that its first line names.
#![no_main]

use pml_check::Replay;
use pml_fuzz::show_refusal;
use pml_report::Length;
use std::path::Path;

const SPECS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../specs");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    let (Some(Ok(model)), Some(trail)) = (parts.next().map(str::from_utf8), parts.next()) else {
        return;
    };
    let file = format!("input-{}.trail", std::process::id());
    std::fs::write(&file, trail).expect("the current folder is writable");
    match Replay::open(Path::new(SPECS).join(model), &file) {
        Ok(replay) => {
            let (explanation, mut shown) = (replay.explain(), Vec::new());
            pml_report::write_explanation(&mut shown, &explanation, Length::Whole).unwrap();
            pml_report::write_steps_json(&mut shown, &explanation).unwrap();
        }
        Err(error) => show_refusal(&error.diagnostics, &error.sources),
    }
});
