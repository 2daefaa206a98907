//! `--sweep`: one verification for each value of some macros.

mod axis;
mod schedule;
mod table;
mod warnings;

pub use axis::{Axis, combinations};
pub use schedule::verify_all;
pub use table::write as write_table;
pub use warnings::merged as merged_warnings;
