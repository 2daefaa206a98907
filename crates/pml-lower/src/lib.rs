//! Promela's meaning: state layout, static analyses and lowering to pml-ir.
