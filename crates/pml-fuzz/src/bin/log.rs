//! An event log, held to each of the project's specifications and to one that looks deep into events.
#![no_main]

use pml_fuzz::{assert_printable, show_diagnostics, show_report};
use pml_monitor::{LogError, Specification};
use std::sync::LazyLock;

const TEXTS: [&str; 4] = [
    include_str!("../../../../specs/exclusive.rml"),
    include_str!("../../../../specs/non-exclusive1.rml"),
    include_str!("../../../../specs/non-exclusive2.rml"),
    "put(k, v) matches {put: k, value: v};
     got(k, v) matches {got: [k, {value: v}]};
     big(n) matches {size: n} with n * 2 > 10 / n;
     Main = {let k, v; put(k, v) (got(k, v) | Main)} \\/ {let n; big(n) Main} \\/ empty;",
];

static SPECIFICATIONS: LazyLock<[Specification; 4]> = LazyLock::new(|| {
    TEXTS.map(|text| Specification::from_text("spec.rml", text).expect("it is valid"))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for specification in &*SPECIFICATIONS {
        match specification.check_log(bytes) {
            Ok(report) => show_report(&report),
            Err(LogError::BadLine(line)) => assert_printable(&line.render("events.jsonl")),
            Err(LogError::Undefined(error)) => show_diagnostics(&[error], specification.sources()),
            Err(LogError::Unreadable(error)) => panic!("memory is readable: {error}"),
        }
    }
});
