//! Text for a terminal. It carries ANSI styles, which the caller strips where they are not wanted.

mod explanation;
mod profile;
mod prose;
mod qualifiers;
mod style;
mod symmetry;
mod table;
mod verdicts;

pub(crate) use explanation::write_heading;
pub use explanation::{Length, write_explanation};
pub use profile::write_profiles;
pub(crate) use prose::{ask, write_notes, write_state};
pub use qualifiers::write_qualifiers;
pub(crate) use table::Table;
pub use verdicts::{Verdicts, write_unread, write_verdicts};

/// The columns that output tries to fit.
const WIDTH: usize = 100;
