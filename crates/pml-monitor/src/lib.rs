//! Monitors for RML, the Runtime Monitoring Language.
