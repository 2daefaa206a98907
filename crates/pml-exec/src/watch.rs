//! What some calls really did with a state: which bytes they touched, which way they went, and which
//! bytes met in a computation.

use pml_ir::{Access, Space};

/// A longer route is not worth remembering.
const LONGEST_ROUTE: usize = 512;

/// A byte of the state or, numbered after those, of the scratch space.
pub(crate) type Cell = u32;

/// It does not tell the source from the successors, which start as copies of it. So a byte that is
/// written and then read counts as both.
///
/// Invariant: each number of the route, and each value that was stored, is a function of the numbers
/// before it and the bytes of one [class](Watch::class).
pub struct Watch {
    /// Where the scratch space holds a state.
    staging: usize,
    /// For each byte: whether it is in `read`, and in `written`.
    is_listed: Vec<[bool; 2]>,
    /// In the order of their first use.
    read: Vec<u32>,
    written: Vec<u32>,
    route: Vec<i32>,
    /// A forest of the classes, and the cells that are no roots of it.
    parents: Vec<Cell>,
    joined: Vec<Cell>,
    /// Whether all bytes count as one class, with no route.
    is_tangled: bool,
}

impl Watch {
    pub fn new(state_bytes: usize, scratch_bytes: usize, staging: usize) -> Self {
        Self {
            staging,
            is_listed: vec![[false; 2]; state_bytes],
            read: Vec::new(),
            written: Vec::new(),
            route: Vec::new(),
            parents: (0..(state_bytes + scratch_bytes) as Cell).collect(),
            joined: Vec::new(),
            is_tangled: false,
        }
    }

    pub fn read(&self) -> &[u32] {
        &self.read
    }

    pub fn written(&self) -> &[u32] {
        &self.written
    }

    pub fn is_written(&self, byte: u32) -> bool {
        self.is_listed[byte as usize][1]
    }

    /// Each branch, computed address, call, result and label, in turn.
    pub fn route(&self) -> &[i32] {
        if self.is_tangled { &[] } else { &self.route }
    }

    /// The same for bytes whose values met.
    pub fn class(&self, mut byte: u32) -> u32 {
        while self.parents[byte as usize] != byte {
            byte = self.parents[byte as usize];
        }
        if self.is_tangled { 0 } else { byte }
    }

    pub fn clear(&mut self) {
        for byte in self.read.drain(..).chain(self.written.drain(..)) {
            self.is_listed[byte as usize] = [false; 2];
        }
        (self.joined.drain(..)).for_each(|cell| self.parents[cell as usize] = cell);
        self.route.clear();
        self.is_tangled = false;
    }

    /// What happens next depends on this value, which depends on one class.
    #[inline]
    pub fn pin(&mut self, value: i32) {
        match self.route.len() < LONGEST_ROUTE {
            true => self.route.push(value),
            false => self.tangle(),
        }
    }

    /// What happens next may depend on all that is touched.
    pub fn tangle(&mut self) {
        self.is_tangled = true;
    }

    /// None stands for a value that depends on no cell.
    #[inline]
    pub(crate) fn join(&mut self, a: Option<Cell>, b: Option<Cell>) -> Option<Cell> {
        let Some((a, b)) = a.zip(b) else {
            return a.or(b);
        };
        let (a, b) = (self.class(a), self.class(b));
        if a != b {
            self.parents[a.max(b) as usize] = a.min(b);
            self.joined.push(a.max(b));
        }
        Some(a.min(b))
    }

    #[inline]
    fn cell(&self, space: Space, byte: usize) -> usize {
        let state_bytes = self.is_listed.len();
        match (space, byte.checked_sub(self.staging)) {
            (Space::Source | Space::Target, _) => byte,
            (Space::Scratch, Some(staged)) if staged < state_bytes => staged,
            (Space::Scratch, _) => state_bytes + byte,
        }
    }

    /// Gives the cells.
    #[inline]
    pub fn note(&mut self, access: Access) -> std::ops::Range<u32> {
        let start = self.cell(access.space, access.bytes.start);
        let cells = start as Cell..(start + access.bytes.len()) as Cell;
        let list = match access.writes {
            true => &mut self.written,
            false => &mut self.read,
        };
        for byte in cells.clone() {
            if let Some(is_listed) = self.is_listed.get_mut(byte as usize)
                && !std::mem::replace(&mut is_listed[usize::from(access.writes)], true)
            {
                list.push(byte);
            }
        }
        cells
    }

    /// The bytes hold one number, which depends on `with`.
    #[inline]
    pub(crate) fn note_number(&mut self, access: Access, with: Option<Cell>) -> Option<Cell> {
        (self.note(access)).fold(with, |all, cell| self.join(all, Some(cell)))
    }

    /// The copy of a whole state touches nothing.
    pub(crate) fn note_copy(&mut self, from: Access, to: Access) {
        let is_whole = from.bytes.len() == self.is_listed.len()
            && [&from, &to].map(|it| self.cell(it.space, it.bytes.start)) == [0; 2];
        if !is_whole {
            for (from, to) in self.note(from).zip(self.note(to)) {
                self.join(Some(from), Some(to));
            }
        }
    }
}
