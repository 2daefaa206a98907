//! Zeroed pages from the system, which never need room for two copies of themselves to grow.
//!
//! Each kind of `Mapping` has `new(length)`, `start()` and `resize(used, length)`, which keeps the
//! first `used` bytes and changes nothing if it is refused. `--cfg portable` builds on Linux what other systems use.

std::cfg_select! {
    all(any(unix, windows), any(portable, not(target_os = "linux"))) => {
        mod pages;
        mod reserved;
        pub use reserved::Mapping;
    }
    _ => {
        mod remapped;
        pub use remapped::Mapping;
    }
}
