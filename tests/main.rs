//! The whole product, as its users meet it: through the command line and through the library.

mod claim_files;
mod commands;
mod corpus;
mod engines;
mod fairness;
mod files;
mod hosts;
mod large;
mod lectures;
mod library;
mod limits;
mod manifests;
mod manual;
mod messages;
mod monitor;
mod options;
mod quantifiers;
mod reduction;
mod shown;
mod simulation;
mod state_dir;
mod support;
mod sweeps;
mod symmetry;
mod trails;
mod warnings;
