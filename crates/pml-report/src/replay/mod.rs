//! A counterexample, re-executed: its diagnosis, and its steps on demand.

mod cursor;
mod explanation;
mod folding;
pub(crate) mod steps_json;

pub(crate) use cursor::Cursor;
pub use explanation::Explanation;
pub(crate) use explanation::{kind_of, summary};
pub(crate) use folding::Folding;
pub use steps_json::write_steps_json;

use pml_source::printable;
use std::io::{self, Write};

/// Only what the model prints.
pub fn write_printed(out: &mut dyn Write, explanation: &Explanation) -> io::Result<()> {
    let mut cursor = explanation.cursor();
    while let Some(effects) = cursor.advance() {
        for text in effects.iter().flat_map(|effects| &effects.printed) {
            out.write_all(printable(text).as_bytes())?;
        }
    }
    Ok(())
}
