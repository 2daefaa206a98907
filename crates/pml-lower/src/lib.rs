//! Promela's meaning: state layout, static analyses and lowering to pml-ir.
//!
//! A [`Survey`] holds what is true of a model however it is run. A [`Plan`] says which processes
//! can exist. With a [`Setup`], which says what is being observed, they give a [`Blueprint`]: the
//! [`Layout`] of a state and the reductions that are safe. [`Code`] lowers a blueprint to routines.

mod analysis;
mod blueprint;
mod code;
mod layout;
mod plan;
mod problem;
pub mod protocol;

pub use analysis::{Survey, is_certain};
pub use blueprint::{Blueprint, Reduction, Setup, Urgency};
pub use code::{Code, Coverage, Style};
pub use layout::{CLAIM, ChannelLayout, Field, InstanceLayout, Layout, Slot, width_of};
pub use plan::Plan;
pub use problem::Problem;

pub type Pid = u8;
