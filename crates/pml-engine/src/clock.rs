//! The time, from whoever has it: a browser has no `Instant`.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub trait Clock: Sync + std::fmt::Debug {
    /// Since any fixed moment. It never goes back.
    fn now(&self) -> Duration;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }
}
