//! Trails, explanations and reports for pml-check.
