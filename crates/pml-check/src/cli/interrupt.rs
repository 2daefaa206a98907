//! Ctrl-C.

use super::watchdog::{self, Overrun};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// What shells report for a process that Ctrl-C ended.
const KILLED: i32 = 130;
/// For the command to end in good order, such that it is gone within a second in any case.
const GRACE: Duration = Duration::from_millis(700);

/// From now on the first Ctrl-C sets the flag that this gives, and a second ends the process.
pub fn catch() -> &'static AtomicBool {
    static STOP: AtomicBool = AtomicBool::new(false);
    // If there can be no handler, Ctrl-C keeps its usual meaning.
    let _ = ctrlc::set_handler({
        let mut first = None;
        move || {
            STOP.store(true, Ordering::Relaxed);
            watchdog::limit_time(GRACE, Overrun::Interrupt);
            // `timeout` and some terminals deliver one interrupt twice.
            if first.get_or_insert_with(Instant::now).elapsed().as_millis() > 200 {
                std::process::exit(KILLED);
            }
        }
    });
    &STOP
}
