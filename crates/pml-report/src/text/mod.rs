//! Text for a terminal. It carries ANSI styles, which the caller strips where they are not wanted.

mod explanation;
mod profile;
mod prompt;
mod prose;
mod qualifiers;
mod style;
mod symmetry;
mod table;
mod verdicts;

pub use explanation::{Length, write_explanation};
pub use profile::write_profiles;
pub use prompt::{SaveTrail, interact};
pub(crate) use prose::write_notes;
pub use qualifiers::write_qualifiers;
pub(crate) use table::Table;
pub use verdicts::{Verdicts, write_unread, write_verdicts};

/// The columns that output tries to fit.
const WIDTH: usize = 100;
