//! The module's one export, and its imports from `web/worker.ts`.

use crate::Host;
use pml_check::Clock;
use serde_json::{Value, json};
use std::sync::LazyLock;
use std::time::Duration;
use web_time::Instant;

#[link(wasm_import_module = "host")]
unsafe extern "C" {

    /// Writes the whole request at `start`.
    fn read_request(start: *mut u8);
    fn write_message(start: *const u8, length: usize);
}

#[derive(Debug)]
struct HostClock;

impl Clock for HostClock {
    fn now(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }
}

fn send(message: Value) {
    let text = message.to_string();
    // SAFETY: the host only reads these bytes, and only during the call.
    unsafe { write_message(text.as_ptr(), text.len()) }
}

#[unsafe(no_mangle)]
extern "C" fn serve(length: usize) {
    // A panic and a refused allocation both end in a trap. Only the panic says so first.
    std::panic::set_hook(Box::new(|why| send(json!({ "panic": why.to_string() }))));
    let mut request = vec![0; length];
    // SAFETY: `length` is that of the request.
    unsafe { read_request(request.as_mut_ptr()) };
    let (clock, send) = (&HostClock, &send);
    crate::serve(&request, Host { clock, send });
}
