//! Conditions on a few levels. Unlike a set, a pattern may match values that nobody has seen yet.

use super::{ANY, EMPTY, Edge, FULL, Forest, Kind, Node, Operation, Tag};
use pml_memory::OutOfMemory;

impl Forest {
    /// Matches these values at these levels, which go from the top down.
    pub fn cube(&mut self, tests: &[(usize, u32)]) -> Result<Node, OutOfMemory> {
        tests.iter().rev().try_fold(FULL, |below, &(level, value)| {
            self.single(Tag::new(Kind::Pattern, level), value, below)
        })
    }

    /// What is left of a pattern that tests nothing above `level`, where that has this value.
    #[inline(always)]
    pub fn given(&self, pattern: Node, level: usize, value: u32) -> Node {
        if self.level(pattern) != level {
            return pattern;
        }
        let edges = self.edges(pattern);
        (edges.binary_search_by_key(&value, |edge| edge.value))
            .map_or_else(|_| self.otherwise(pattern), |found| edges[found].child)
    }

    /// What is left of it where the top levels have these values.
    pub fn given_all(&self, mut pattern: Node, values: &[u32]) -> Node {
        while let Some(&value) = values.get(self.level(pattern)) {
            pattern = self.given(pattern, self.level(pattern), value);
        }
        pattern
    }

    pub fn include(&mut self, pattern: Node, other: Node) -> Result<Node, OutOfMemory> {
        self.overwrite(pattern, other, FULL)
    }

    pub fn exclude(&mut self, pattern: Node, other: Node) -> Result<Node, OutOfMemory> {
        self.overwrite(pattern, other, EMPTY)
    }

    /// The pattern that is `with` wherever `region` matches.
    fn overwrite(&mut self, pattern: Node, region: Node, with: Node) -> Result<Node, OutOfMemory> {
        let operation = match with {
            FULL => Operation::Include,
            _ => Operation::Exclude,
        };
        if region == EMPTY {
            return Ok(pattern);
        } else if region == FULL || pattern == with {
            return Ok(with);
        } else if let Some(known) = self.recall(operation, pattern, region) {
            return Ok(known);
        }
        let (base, level) = (
            self.stack.len(),
            self.level(pattern).min(self.level(region)),
        );
        let [(mut left, left_rest), (mut right, right_rest)] = [pattern, region].map(|node| {
            let listed = if self.level(node) == level {
                node
            } else {
                EMPTY
            };
            (self.places(listed), self.given(node, level, ANY))
        });
        let otherwise = self.overwrite(left_rest, right_rest, with)?;
        loop {
            let [a, b] = [&left, &right].map(|rest| rest.clone().next().map(|it| self.edge(it)));
            let value = [a, b].iter().flatten().map(|edge| edge.value).min();
            let Some(value) = value.filter(|&value| value != ANY) else {
                break;
            };
            let [a, b] = [a, b].map(|edge| edge.filter(|it| it.value == value).map(|it| it.child));
            left.start += usize::from(a.is_some());
            right.start += usize::from(b.is_some());
            let child = self.overwrite(a.unwrap_or(left_rest), b.unwrap_or(right_rest), with)?;
            if child != otherwise {
                self.stack.push(Edge::new(value, child));
            }
        }
        let result = if self.stack.len() == base {
            otherwise
        } else {
            self.push(ANY, otherwise);
            self.make(Tag::new(Kind::Pattern, level), base)?
        };
        Ok(self.remember(operation, pattern, region, result))
    }

    /// Of two patterns, or two relations, that have no level in common.
    pub fn product(&mut self, a: Node, b: Node) -> Result<Node, OutOfMemory> {
        let (upper, lower) = if self.level(a) < self.level(b) {
            (a, b)
        } else {
            (b, a)
        };
        if upper == EMPTY || lower == EMPTY {
            return Ok(EMPTY);
        } else if lower == FULL {
            return Ok(upper);
        } else if let Some(known) = self.recall(Operation::Product, upper, lower) {
            return Ok(known);
        }
        let (base, tag) = (self.stack.len(), self.tag(upper));
        for place in self.places(upper) {
            let edge = self.edge(place);
            let child = self.product(edge.child, lower)?;
            self.stack.push(Edge::new(edge.value, child));
        }
        let product = self.make(tag, base)?;
        Ok(self.remember(Operation::Product, upper, lower, product))
    }

    /// The members of the set that match.
    pub fn filter(&mut self, set: Node, pattern: Node) -> Result<Node, OutOfMemory> {
        if pattern == EMPTY || set == EMPTY {
            return Ok(EMPTY);
        } else if pattern == FULL {
            return Ok(set);
        } else if let Some(known) = self.recall(Operation::Filter, set, pattern) {
            return Ok(known);
        }
        let level = self.level(set);
        let kept = self.map(set, |it, edge| {
            it.filter(edge.child, it.given(pattern, level, edge.value))
        })?;
        Ok(self.remember(Operation::Filter, set, pattern, kept))
    }
}
