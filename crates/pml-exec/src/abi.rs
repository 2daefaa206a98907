//! What compiled code and Rust agree on.

/// The start of the context that every routine is given.
#[repr(C)]
pub struct Pointers {
    /// The record being built.
    pub target: *mut u8,
    /// The buffer's last record. Emitting stops advancing here, and the caller starts again with
    /// more room.
    pub last: *mut u8,
    pub scratch: *mut u8,
    pub host: HostEntry,
    /// The union of the labels that were emitted.
    pub emitted: u32,
    /// Set at a bad index or divisor, and after a panic. The call is then wound up, and panics.
    pub has_failed: bool,
}

/// Takes the context, the source state and the routine's own id.
pub type Entry = unsafe extern "C" fn(*mut Pointers, *const u8, u32) -> i32;

/// Takes the context, a pointer to a note, and the arguments with their number.
pub type HostEntry = unsafe extern "C" fn(*mut Pointers, *const (), *const i32, usize) -> i32;
