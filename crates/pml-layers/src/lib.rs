//! Layers, each of which wraps one system as another.

pub mod collapse;
