//! Ctrl-C, and the signals by which CI, a job scheduler or a closed terminal ask for the same.

use signal_hook::consts::signal::*;
use signal_hook::low_level;
use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

#[cfg(unix)]
const SIGNALS: [c_int; 4] = [SIGHUP, SIGXCPU, SIGTERM, SIGINT];
#[cfg(not(unix))]
const SIGNALS: [c_int; 2] = [SIGTERM, SIGINT];

/// `timeout` and some terminals deliver one signal twice, within this many milliseconds.
const ECHO: u64 = 200;
const NEVER: u64 = u64::MAX;

static STOP: AtomicBool = AtomicBool::new(false);
static CAUGHT_SINCE: OnceLock<Instant> = OnceLock::new();
/// When the first signal came, in milliseconds after `CAUGHT_SINCE`.
static FIRST: AtomicU64 = AtomicU64::new(NEVER);
/// A second signal, which is to end the process.
static FATAL: AtomicI32 = AtomicI32::new(0);
static DEFERRING: AtomicBool = AtomicBool::new(false);

/// From now on a signal sets the flag that this gives, and a later Ctrl-C or SIGTERM ends the process.
pub fn catch() -> &'static AtomicBool {
    CAUGHT_SINCE.get_or_init(|| {
        // A signal that can have no handler keeps its usual meaning.
        for signal in SIGNALS.into_iter().filter(|&signal| !is_ignored(signal)) {
            // SAFETY: the handler only reads the clock, uses atomics and calls `_exit`.
            let _ = unsafe { low_level::register(signal, move || handle(signal)) };
        }
        // A file that passes `ulimit -f` is then an error of that write alone.
        #[cfg(unix)]
        // SAFETY: the handler does nothing.
        let _ = unsafe { low_level::register(SIGXFSZ, || ()) };
        Instant::now()
    });
    &STOP
}

/// How long ago the first signal came.
pub fn elapsed() -> Option<Duration> {
    let first = FIRST.load(SeqCst);
    (first != NEVER).then(|| Duration::from_millis(now().saturating_sub(first)))
}

/// No signal ends the process in the middle of `work`.
pub fn defer<T>(work: impl FnOnce() -> T) -> T {
    catch();
    DEFERRING.store(true, SeqCst);
    let result = work();
    DEFERRING.store(false, SeqCst);
    exit_if_asked();
    result
}

fn handle(signal: c_int) {
    STOP.store(true, SeqCst);
    let now = now();
    let first = FIRST.fetch_min(now, SeqCst);
    // The system repeats the other signals by itself.
    if now.saturating_sub(first) > ECHO && matches!(signal, SIGINT | SIGTERM) {
        FATAL.store(signal, SeqCst);
        exit_if_asked();
    }
}

fn exit_if_asked() {
    let signal = FATAL.load(SeqCst);
    if signal != 0 && !DEFERRING.load(SeqCst) {
        // What shells report for a process that the signal ended.
        low_level::exit(128 + signal);
    }
}

fn now() -> u64 {
    (CAUGHT_SINCE.get()).map_or(0, |since| since.elapsed().as_millis() as u64)
}

/// `nohup`, and a shell that starts a job in the background, pass on an "ignore".
#[cfg(unix)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills in the old.
    unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut old) == 0
            && old.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn is_ignored(_: c_int) -> bool {
    false
}
