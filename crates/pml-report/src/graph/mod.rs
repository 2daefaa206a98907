//! Graphviz pictures of a model.

mod control_flow;
mod states;

pub use control_flow::control_flow_graph;
pub use states::{GraphRefusal, state_graph};

use crate::view::shorten;
use pml_source::printable;

const LINE_WIDTH: usize = 48;
const FONTS: &str = "  graph [fontname=\"Helvetica\"]
  node [fontname=\"Helvetica\", fontsize=11]
  edge [fontname=\"Courier\", fontsize=11]";

/// A quoted label with these lines, in which every character stands for itself.
fn label(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let escape = |line: &str| {
        let line = printable(&shorten(line, LINE_WIDTH)).into_owned();
        line.replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
    };
    let lines: Vec<_> = lines
        .into_iter()
        .map(|line| escape(line.as_ref()))
        .collect();
    format!("\"{}\"", lines.join("\\n"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn labels_keep_their_text() {
        let shown = super::label([r#"printf("\N&lt;")"#, "\u{1b}"]);
        assert_eq!(shown, r#""printf(\"\\N&amp;lt;\")\n\\u{1b}""#);
    }
}
