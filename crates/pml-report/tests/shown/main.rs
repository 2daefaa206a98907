//! What the user is shown: a model's text goes in, and the output is compared.

mod explanations;
mod graphs;
mod replay;
mod session;
mod simulation;
mod support;
mod verdicts;
mod watches;
