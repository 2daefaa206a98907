//! Remembers the results of operations, and forgets one where another falls on it.

use super::{Forest, MIXER, Node};
use bytemuck::{Pod, Zeroable};
use pml_memory::{Array, Budget, OutOfMemory};

const FIRST_ENTRIES: usize = 1 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Union = 1,
    Minus,
    Image,
    OutsideDomain,
    Include,
    Exclude,
    Filter,
    Product,
    Saturate,
    SaturatedImage,
    Swept,
    Stuck,
    Unblocked,
    Successors,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    operands: [Node; 2],
    /// 0 in an empty entry.
    operation: u32,
    result: Node,
}

pub struct Cache {
    /// A power of two.
    entries: Array<Entry>,
}

impl Cache {
    pub fn new(budget: &Budget) -> Result<Self, OutOfMemory> {
        Array::zeroed(budget, FIRST_ENTRIES).map(|entries| Self { entries })
    }

    #[inline(always)]
    fn place(&self, operation: u32, operands: [Node; 2]) -> usize {
        let key = bytemuck::cast::<_, u64>(operands).wrapping_add(u64::from(operation) << 27);
        let hash = key.wrapping_mul(MIXER);
        ((hash ^ hash >> 32).wrapping_mul(MIXER) >> 32) as usize & (self.entries.len() - 1)
    }

    /// If there is no memory, it only forgets more.
    pub fn grow_to(&mut self, entries: usize) {
        let old = self.entries.len();
        if entries > old && self.entries.grow_to(entries).is_ok() {
            for place in 0..old {
                let entry = self.entries[place];
                let new = self.place(entry.operation, entry.operands);
                self.entries[new] = if entry.operation == 0 {
                    self.entries[new]
                } else {
                    entry
                };
            }
        }
    }

    pub fn clear(&mut self) {
        self.entries.fill(Entry::zeroed());
    }
}

impl Forest {
    #[inline(always)]
    pub fn recall(&mut self, operation: Operation, a: Node, b: Node) -> Option<Node> {
        self.work += 4;
        let entry = self.cache.entries[self.cache.place(operation as u32, [a, b])];
        (entry.operands == [a, b] && entry.operation == operation as u32).then_some(entry.result)
    }

    /// Gives the result.
    #[inline(always)]
    pub fn remember(&mut self, operation: Operation, a: Node, b: Node, result: Node) -> Node {
        let (operation, operands) = (operation as u32, [a, b]);
        let place = self.cache.place(operation, operands);
        self.cache.entries[place] = Entry {
            operands,
            operation,
            result,
        };
        result
    }

    /// For results that depend on more than their operands, once that has changed.
    pub fn forget_results(&mut self) {
        self.cache.clear();
    }
}
