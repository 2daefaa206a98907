//! Frees the nodes that no root leads to, by sliding the others down.

use super::{Bucket, Forest, Node, TERMINALS, enter, hash_of};

/// A bit for each cell, so that a node's new place is the number of bits before its old one.
struct Live {
    bits: Vec<u64>,
    before: Vec<u32>,
}

impl Live {
    fn contains(&self, cell: usize) -> bool {
        self.bits[cell / 64] >> (cell % 64) & 1 != 0
    }

    fn insert(&mut self, cell: usize) {
        self.bits[cell / 64] |= 1 << (cell % 64);
    }

    fn moved(&self, node: Node) -> Node {
        let word = node.0 as usize / 64;
        Node(self.before[word] + (self.bits[word] & ((1 << (node.0 % 64)) - 1)).count_ones())
    }
}

impl Forest {
    /// Every node but these roots, which it updates, is void afterwards.
    pub fn collect(&mut self, mut roots: Vec<&mut Node>) {
        let mut live = Live {
            bits: vec![0; self.end.div_ceil(64)],
            before: Vec::new(),
        };
        (0..TERMINALS).for_each(|cell| live.insert(cell));
        let mut pending: Vec<Node> = roots.iter().map(|root| **root).collect();
        while let Some(node) = pending.pop() {
            if !live.contains(node.0 as usize) {
                (node.0 as usize..self.places(node).end).for_each(|cell| live.insert(cell));
                pending.extend(self.edges(node).iter().map(|edge| edge.child));
            }
        }
        let mut count = 0;
        for word in &live.bits {
            live.before.push(count);
            count += word.count_ones();
        }

        self.table.fill(Bucket::default());
        let (mut old, mut new) = (TERMINALS, TERMINALS);
        self.nodes = 0;
        while old < self.end {
            let end = self.places(Node(old as u32)).end;
            if live.contains(old) {
                self.cells.copy_within(old..end, new);
                let node = Node(new as u32);
                for place in self.places(node) {
                    self.cells[place].child = live.moved(self.cells[place].child);
                }
                let hash = hash_of(self.tag(node), self.edges(node));
                enter(&mut self.table, Bucket { hash, node });
                (new, self.nodes) = (new + end - old, self.nodes + 1);
            }
            old = end;
        }
        self.end = new;
        roots.iter_mut().for_each(|it| **it = live.moved(**it));
        self.stack.clear();
        self.cache.clear();
    }
}
