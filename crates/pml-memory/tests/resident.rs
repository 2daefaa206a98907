//! What the system says the process holds. It is a binary of its own, so that no other test adds to that.
#![cfg(target_os = "linux")]

use pml_memory::{Array, Budget};

const MEBIBYTE: usize = 1 << 20;

fn status(field: &str) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field));
    let kibibytes = line.unwrap().split_whitespace().next().unwrap();
    kibibytes.parse::<usize>().unwrap() << 10
}

#[test]
fn a_growing_array_is_never_held_twice_and_is_given_back() {
    let (budget, before) = (Budget::new(usize::MAX), status("VmRSS:"));
    let mut array = Array::<u8>::new(&budget);
    // From 64 to 66 it outgrows the addresses that were reserved at 8.
    let ends = [8, 40, 64, 66].map(|size| size * MEBIBYTE + size % 4);
    for (end, mark) in ends.into_iter().zip(1..) {
        let start = array.len();
        array.grow_to(end).unwrap();
        assert_eq!([array[start], array[end - 1]], [0, 0]);
        array[start..].fill(mark);
    }
    assert_eq!(ends.map(|end| array[end - 1]), [1, 2, 3, 4]);
    assert!(array.iter().step_by(4099).is_sorted() && array[0] == 1);
    assert!(status("VmHWM:") - before < 80 * MEBIBYTE);
    drop(array);
    assert!(status("VmRSS:") < before + 4 * MEBIBYTE);
}
