//! microlp reads the time from `web-time`, which reaches a browser's clock through wasm-bindgen. The
//! playground has no other use for that tool, so this reads the clock that its worker supplies.

#[cfg(target_family = "wasm")]
pub use browser::Instant;
#[cfg(not(target_family = "wasm"))]
pub use std::time::Instant;

#[cfg(target_family = "wasm")]
mod browser {
    use std::time::Duration;

    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        safe fn milliseconds() -> f64;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Instant(Duration);

    impl Instant {
        pub fn now() -> Self {
            Self(Duration::from_secs_f64(milliseconds() / 1000.0))
        }

        pub fn elapsed(&self) -> Duration {
            Self::now().0.saturating_sub(self.0)
        }

        pub fn checked_add(&self, later: Duration) -> Option<Self> {
            self.0.checked_add(later).map(Self)
        }
    }
}
