//! Compiles pml-ir routines to machine code.
