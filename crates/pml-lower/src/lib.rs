//! Promela's meaning: state layout, static analyses and lowering to pml-ir.
//!
//! [`Facts`] are what is true of a model however it is run. A [`Plan`] says which processes can exist.
//! With a [`Setup`], which says what is being observed, they give an [`Encoding`]: the [`Layout`] of a
//! state and the reductions that are safe. [`Code`] lowers an encoding to routines.

mod analysis;
mod code;
mod encoding;
mod holders;
mod identity;
mod layout;
mod plan;
mod problem;
pub mod protocol;

pub use analysis::{Facts, Followed, TaskTable, is_certain};
pub use code::{Code, Coverage, Style};
pub use encoding::{Ample, Encoding, Reduction, Setup};
pub use layout::{
    CLAIM, ChannelLayout, Contents, InstanceLayout, Layout, Part, Pool, ProcessLayout, View,
    width_of,
};
pub use plan::{Plan, Stable};
pub use problem::Problem;

use pml_system::{Pid, Slot};
