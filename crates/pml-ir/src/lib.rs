//! The low-level code that a model's steps are lowered to, and its interpreter.
