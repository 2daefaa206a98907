//! A fast Promela model checker that explains its counterexamples.
