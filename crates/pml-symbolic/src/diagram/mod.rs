//! Multi-valued decision diagrams, with a level for each slot. Level 0 is the top.
//!
//! A node is a sorted array of edges, and lists only the values that lead somewhere. So no domain
//! need be known in advance. There are three kinds of diagram, in one [`Forest`]:
//!
//! | Kind | Levels | Edges |
//! |---|---|---|
//! | set | all | a value |
//! | relation | only those that it touches | a value or [`ANY`] that is read, then a value or [`KEEP`] that is written |
//! | pattern | only those that it tests | a value, or [`ANY`] other |

mod cache;
mod collect;
mod patterns;
mod relations;
mod sets;

pub use cache::Operation;
pub use relations::Effect;

use bytemuck::{Pod, Zeroable};
use cache::Cache;
use pml_memory::{Array, Budget, OutOfMemory};

/// The place of its header in the forest. Its edges follow that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Node(u32);

pub const EMPTY: Node = Node(0);
/// The end of a path. As a relation it is the identity, and as a pattern it matches everything.
pub const FULL: Node = Node(1);
const TERMINALS: usize = 2;

pub const ANY: u32 = u32::MAX;
pub const KEEP: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Edge {
    pub value: u32,
    pub child: Node,
}

impl Edge {
    #[inline(always)]
    pub fn new(value: u32, child: Node) -> Self {
        Self { value, child }
    }
}

#[derive(Clone, Copy)]
pub enum Kind {
    Set,
    Read,
    Write,
    Pattern,
}

/// From the lowest bit: whether the node is saturated, its kind, and its level.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tag(u32);

impl Tag {
    const SATURATED: u32 = 1;
    const LEVEL_SHIFT: u32 = 3;
    const TERMINAL: Self = Self(u32::MAX);

    #[inline(always)]
    pub fn new(kind: Kind, level: usize) -> Self {
        Self((level as u32) << Self::LEVEL_SHIFT | (kind as u32) << 1)
    }
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Bucket {
    hash: u32,
    node: Node,
}

/// It leaves some numbers for the cache's operations.
const MOST_CELLS: usize = (u32::MAX - 64) as usize;
const FIRST_BUCKETS: usize = 1 << 8;

/// Invariant: no two nodes are equal, and a node comes after its children.
pub struct Forest {
    /// A header has the number of edges as its value, and the tag as its child.
    cells: Array<Edge>,
    end: usize,
    /// Open addressing, at most three quarters full.
    table: Array<Bucket>,
    nodes: usize,
    cache: Cache,
    budget: Budget,
    /// The edges of the nodes that are being built, innermost last.
    pub stack: Vec<Edge>,
    /// Roughly in proportion to the time spent.
    pub work: u64,
    /// The work past which the image at hand is given up.
    deadline: u64,
}

impl Forest {
    pub fn new(budget: &Budget) -> Result<Self, OutOfMemory> {
        let mut cells = Array::zeroed(budget, TERMINALS)?;
        cells.fill(Edge::new(0, Node(Tag::TERMINAL.0)));
        Ok(Self {
            cells,
            end: TERMINALS,
            table: Array::zeroed(budget, FIRST_BUCKETS)?,
            nodes: 0,
            cache: Cache::new(budget)?,
            budget: budget.clone(),
            stack: Vec::new(),
            work: 0,
            deadline: 0,
        })
    }

    /// Headers and edges, whether or not they are still needed.
    pub fn cells(&self) -> usize {
        self.end
    }

    #[inline(always)]
    fn header(&self, node: Node) -> Edge {
        self.cells[node.0 as usize]
    }

    #[inline(always)]
    fn tag(&self, node: Node) -> Tag {
        Tag(self.header(node).child.0 & !Tag::SATURATED)
    }

    /// That of a terminal is below all others.
    #[inline(always)]
    pub fn level(&self, node: Node) -> usize {
        (self.header(node).child.0 >> Tag::LEVEL_SHIFT) as usize
    }

    #[inline(always)]
    pub fn is_saturated(&self, node: Node) -> bool {
        self.header(node).child.0 & Tag::SATURATED != 0
    }

    #[inline(always)]
    pub fn mark_saturated(&mut self, node: Node) {
        self.cells[node.0 as usize].child.0 |= Tag::SATURATED;
    }

    /// Where its edges are, for [`Forest::edge`]. Unlike a slice, it lets the forest grow meanwhile.
    #[inline(always)]
    pub fn places(&self, node: Node) -> std::ops::Range<usize> {
        let start = node.0 as usize + 1;
        start..start + self.header(node).value as usize
    }

    #[inline(always)]
    pub fn edge(&self, place: usize) -> Edge {
        self.cells[place]
    }

    #[inline(always)]
    pub fn edges(&self, node: Node) -> &[Edge] {
        &self.cells[self.places(node)]
    }

    /// [`EMPTY`] if it has no such edge.
    #[inline(always)]
    pub fn child(&self, node: Node, value: u32) -> Node {
        let edges = self.edges(node);
        match edges.get(value as usize) {
            Some(edge) if edge.value == value => edge.child,
            _ => (edges.binary_search_by_key(&value, |edge| edge.value))
                .map_or(EMPTY, |found| edges[found].child),
        }
    }

    /// Where [`ANY`] leads.
    #[inline(always)]
    pub fn otherwise(&self, node: Node) -> Node {
        match self.edges(node).last() {
            Some(edge) if edge.value == ANY => edge.child,
            _ => EMPTY,
        }
    }

    /// Adds an edge to the node that is being built, unless it leads nowhere.
    #[inline(always)]
    pub fn push(&mut self, value: u32, child: Node) {
        if child != EMPTY {
            self.stack.push(Edge::new(value, child));
        }
    }

    fn single(&mut self, tag: Tag, value: u32, child: Node) -> Result<Node, OutOfMemory> {
        let base = self.stack.len();
        self.push(value, child);
        self.make(tag, base)
    }

    /// The node with the edges from `base` on, which are sorted. It takes them off the stack.
    #[inline]
    pub fn make(&mut self, tag: Tag, base: usize) -> Result<Node, OutOfMemory> {
        let edges = &self.stack[base..];
        if edges.is_empty() {
            return Ok(EMPTY);
        }
        self.work += edges.len() as u64;
        let (hash, mask) = (hash_of(tag, edges), self.table.len() - 1);
        let mut place = hash as usize & mask;
        let node = loop {
            let bucket = self.table[place];
            if bucket.node == EMPTY {
                break self.add(tag, base, hash, place)?;
            } else if bucket.hash == hash
                && self.tag(bucket.node) == tag
                && same(self.edges(bucket.node), edges)
            {
                break bucket.node;
            }
            place = (place + 1) & mask;
        };
        self.stack.truncate(base);
        Ok(node)
    }

    #[inline]
    fn add(&mut self, tag: Tag, base: usize, hash: u32, place: usize) -> Result<Node, OutOfMemory> {
        let edges = &self.stack[base..];
        let (start, end) = (self.end, self.end + 1 + edges.len());
        if end > MOST_CELLS {
            return Err(OutOfMemory);
        } else if end > self.cells.len() {
            self.cells.grow_past(end)?;
        }
        let node = Node(start as u32);
        self.cells[start] = Edge::new(edges.len() as u32, Node(tag.0));
        self.cells[start + 1..end].copy_from_slice(edges);
        self.table[place] = Bucket { hash, node };
        (self.end, self.nodes) = (end, self.nodes + 1);
        if 4 * self.nodes > 3 * self.table.len() {
            self.grow_table()?;
        }
        Ok(node)
    }

    #[cold]
    fn grow_table(&mut self) -> Result<(), OutOfMemory> {
        let mut table = Array::zeroed(&self.budget, 2 * self.table.len())?;
        for &bucket in self.table.iter().filter(|it| it.node != EMPTY) {
            enter(&mut table, bucket);
        }
        self.table = table;
        self.cache.grow_to(self.table.len());
        Ok(())
    }
}

/// Nodes are too short to repay a call of `memcmp`.
#[inline(always)]
fn same(a: &[Edge], b: &[Edge]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b)
}

fn enter(table: &mut [Bucket], bucket: Bucket) {
    let mask = table.len() - 1;
    let mut place = bucket.hash as usize & mask;
    while table[place].node != EMPTY {
        place = (place + 1) & mask;
    }
    table[place] = bucket;
}

/// The golden ratio, as in Fibonacci hashing.
const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

#[inline(always)]
fn hash_of(tag: Tag, edges: &[Edge]) -> u32 {
    let mix = |hash: u64, &edge: &Edge| {
        (hash.rotate_left(23) ^ bytemuck::cast::<Edge, u64>(edge)).wrapping_mul(MIXER)
    };
    let hash = edges.iter().fold(u64::from(tag.0), mix);
    ((hash ^ hash >> 32).wrapping_mul(MIXER) >> 32) as u32
}
