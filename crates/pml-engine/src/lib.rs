//! Runs a Promela model: step by step, or through every state.
