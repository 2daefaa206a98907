//! Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};

/// What shells report for a process that Ctrl-C ended.
const KILLED: i32 = 130;

/// From now on the first Ctrl-C sets the flag that this gives, and a second ends the process.
pub fn catch() -> &'static AtomicBool {
    static STOP: AtomicBool = AtomicBool::new(false);
    // If there can be no handler, Ctrl-C keeps its usual meaning.
    let _ = ctrlc::set_handler({
        let mut first = None;
        move || {
            STOP.store(true, Ordering::Relaxed);
            // `timeout` and some terminals deliver one interrupt twice.
            if first
                .get_or_insert_with(std::time::Instant::now)
                .elapsed()
                .as_millis()
                > 200
            {
                std::process::exit(KILLED);
            }
        }
    });
    &STOP
}
