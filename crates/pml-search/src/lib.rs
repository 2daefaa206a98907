//! State stores and searches over any transition system.
