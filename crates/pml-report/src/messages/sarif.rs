//! The Static Analysis Results Interchange Format, version 2.1.0.

use super::Annotation;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{MAIN_SEPARATOR, Path};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub(super) fn write(out: &mut dyn Write, annotations: &[Annotation]) -> io::Result<()> {
    let rules = BTreeSet::from_iter(annotations.iter().map(|each| &each.rule));
    let driver = json!({
        "name": "pml-check",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": Value::from_iter(rules.iter().map(|id| json!({ "id": id }))),
    });
    let run = json!({
        "tool": { "driver": driver },
        "columnKind": "unicodeCodePoints",
        "results": Value::from_iter(annotations.iter().map(result)),
    });
    let log = json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] });
    serde_json::to_writer_pretty(&mut *out, &log)?;
    writeln!(out)
}

fn result(annotation: &Annotation) -> Value {
    // Braces mark placeholders, and `[text](target)` is a link.
    let text = (annotation.message.replace('{', "{{").replace('}', "}}")).replace("](", "] (");
    json!({
        "ruleId": annotation.rule,
        "level": annotation.level(),
        "message": { "text": text },
        "locations": [{ "physicalLocation": {
            "artifactLocation": { "uri": uri(&annotation.file) },
            "region": { "startLine": annotation.line, "startColumn": annotation.column },
        }}],
    })
}

fn uri(file: &str) -> String {
    let slashed = file.replace(MAIN_SEPARATOR, "/");
    let path = utf8_percent_encode(slashed.trim_start_matches('/'), ESCAPED_IN_PATH);
    match Path::new(file).has_root() {
        true => format!("file:///{path}"),
        false => path.to_string(),
    }
}
