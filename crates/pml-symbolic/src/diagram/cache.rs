//! Remembers the results of operations, and forgets one where another falls on it.

use super::{Forest, MIXER, Node};
use bytemuck::{Pod, Zeroable};
use pml_memory::{Array, Budget, OutOfMemory};

const FIRST_ENTRIES: usize = 1 << 10;
/// It doubles after this much work for each entry, while it has less than this part of the memory.
const WORK_OF_ENTRY: u64 = 64;
const MEMORY_PART: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Union,
    Minus,
    ImageAddedTo(Node),
    OutsideDomain,
    Include,
    Exclude,
    Filter,
    Product,
    Saturate,
    Swept,
    Stuck,
    Unblocked,
    Successors,
}

impl Operation {
    /// No forest has so many cells that two codes are equal.
    #[inline(always)]
    fn code(self) -> u32 {
        match self {
            Operation::Union => 1,
            Operation::Minus => 2,
            Operation::OutsideDomain => 3,
            Operation::Include => 4,
            Operation::Exclude => 5,
            Operation::Filter => 6,
            Operation::Product => 7,
            Operation::Saturate => 8,
            Operation::Swept => 9,
            Operation::Stuck => 10,
            Operation::Unblocked => 11,
            Operation::Successors => 12,
            Operation::ImageAddedTo(old) => u32::MAX - old.0,
        }
    }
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
    /// The forest's work when it last tried to grow.
    grown_at: u64,
}

impl Cache {
    pub fn new(budget: &Budget) -> Result<Self, OutOfMemory> {
        Array::zeroed(budget, FIRST_ENTRIES).map(|entries| Self {
            entries,
            grown_at: 0,
        })
    }

    #[inline(always)]
    fn place(&self, operation: u32, operands: [Node; 2]) -> usize {
        let key =
            bytemuck::cast::<_, u64>(operands).wrapping_add(MIXER.wrapping_mul(operation.into()));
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
        let entry = self.cache.entries[self.cache.place(operation.code(), [a, b])];
        (entry.operands == [a, b] && entry.operation == operation.code()).then_some(entry.result)
    }

    /// Gives the result.
    #[inline(always)]
    pub fn remember(&mut self, operation: Operation, a: Node, b: Node, result: Node) -> Node {
        let (operation, operands) = (operation.code(), [a, b]);
        let place = self.cache.place(operation, operands);
        self.cache.entries[place] = Entry {
            operands,
            operation,
            result,
        };
        result
    }

    /// Few nodes can have many combinations, and a cache that is too small for those loses much time.
    pub fn tend_cache(&mut self) {
        let cache = &mut self.cache;
        if self.work - cache.grown_at > WORK_OF_ENTRY * cache.entries.len() as u64
            && cache.entries.bytes() < self.budget.available() / MEMORY_PART
        {
            cache.grown_at = self.work;
            cache.grow_to(2 * cache.entries.len());
        }
    }

    /// For results that depend on more than their operands, once that has changed.
    pub fn forget_results(&mut self) {
        self.cache.clear();
    }
}
