//! Each layer, over a toy model that needs no parser.

mod audit;
mod observers;
mod partial_order;
mod toy;
