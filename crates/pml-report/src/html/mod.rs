//! One self-contained page. The model's text reaches it only as JSON, and its script only ever
//! makes text nodes of that.

mod arrows;
mod trace;

use crate::json::Message;
use crate::replay::Explanation;
use crate::text::Verdicts;
use serde_json::json;
use std::io::{self, Write};
use trace::Trace;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = concat!(
    include_str!("palette.css"),
    include_str!("page.css"),
    include_str!("layout.css")
);
/// Each comes after those that it imports. They become one module, so no two may declare one name.
const MODULES: &[&str] = &[
    include_str!("script/dom.js"),
    include_str!("script/data.js"),
    include_str!("script/run.js"),
    include_str!("script/fitting.js"),
    include_str!("script/panels.js"),
    include_str!("script/chart.js"),
    include_str!("script/diagram.js"),
    include_str!("script/listing.js"),
    include_str!("script/link.js"),
    include_str!("script/player.js"),
    include_str!("script/paper.js"),
    include_str!("script/header.js"),
    include_str!("script/main.js"),
];

/// A replay has no results in its `verdicts`, only an explanation.
pub fn write_html(
    out: &mut dyn Write,
    title: &str,
    verdicts: Verdicts,
    explanations: &[Explanation],
) -> io::Result<()> {
    let mut files = Vec::new();
    let traces: Vec<_> = explanations
        .iter()
        .map(|each| Trace::new(each, verdicts.results, &mut files))
        .collect();
    let sources = &verdicts.model.sources;
    let files = files
        .iter()
        .map(|&file| json!({ "name": sources.name(file), "text": sources.text(file) }));
    let warnings = (verdicts.warnings.iter()).map(|it| Message::new(it.diagnostic, it.sources));
    let data = format!(
        r#"{{"title":{},"verdicts":{},"warnings":{},"files":{},"traces":{}}}"#,
        json!(title),
        json!(verdicts.views()),
        json!(Vec::from_iter(warnings)),
        files.collect::<serde_json::Value>(),
        serde_json::to_string(&traces)?,
    );
    // Without `<`, nothing in the data can end its element or open a comment. The data goes in
    // last, so that it is never searched for a placeholder.
    let page = PAGE
        .replace("/* style */", STYLE)
        .replace("/* script */", &script());
    out.write_all(
        page.replace("/* data */", &data.replace('<', "\\u003c"))
            .as_bytes(),
    )
}

fn script() -> String {
    let lines = MODULES
        .iter()
        .flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}
