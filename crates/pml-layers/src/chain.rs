//! Where to stop along a chain of steps whose states are not kept.

use pml_system::Shape;
use std::hash::BuildHasher;

/// A chain is watched for cycles from this length on.
const SHORT: u32 = 8;
/// A longer chain stops at one state in this many, chosen by hash, so that different chains stop at
/// the same states.
const LONG: u32 = 256;

/// Finds a chain's cycle (Brent 1980), and ends the chain at the cycle's least state, so that the
/// whole cycle is one kept state. Where it ends depends on nothing but the states.
#[derive(Default)]
pub struct Chain {
    length: u32,
    checkpoint: Vec<u64>,
    least: Vec<u64>,
}

impl Chain {
    #[inline]
    pub fn restart(&mut self) {
        self.length = 0;
    }

    /// Counts the step to `record`. If the chain ends, `record` may become an earlier one of it.
    #[inline]
    pub fn ends_at(&mut self, record: &mut Vec<u64>, shape: Shape) -> bool {
        self.length += 1;
        self.length >= SHORT && self.watch(record, shape)
    }

    fn watch(&mut self, record: &mut Vec<u64>, shape: Shape) -> bool {
        if self.length > SHORT {
            if shape.state(record) < shape.state(&self.least) {
                self.least.clone_from(record);
            }
            if shape.state(record) == shape.state(&self.checkpoint) {
                record.clone_from(&self.least);
                return true;
            }
        }
        if self.length.is_power_of_two() {
            self.checkpoint.clone_from(record);
            self.least.clone_from(record);
        }
        let hash = || rustc_hash::FxBuildHasher.hash_one(shape.state(record)) as u32;
        self.length > LONG && hash().is_multiple_of(LONG)
    }
}
