//! Sorts the members of each group by their keys.
//!
//! Members with equal keys are told apart by whom they are linked to (Weisfeiler and Leman 1968). If
//! that fails, one is singled out and the rest are tried again. They are then nearly always
//! interchangeable, so no other choice is tried.

use super::Symmetry;
use super::keys::{Keys, PerMember, mix};
use pml_system::{Pid, Processes};

pub struct Sorter<'s> {
    symmetry: &'s Symmetry,
    keys: &'s Keys,
    /// A state, and what its plain bytes add to the keys. Most successors differ from it in a few.
    source: Vec<u64>,
    of_source: PerMember,
    coarse: PerMember,
    fine: PerMember,
    finer: PerMember,
    links: Vec<(u64, [u8; 2])>,
    /// For each place, the number of the member that went there.
    pub order: Vec<u8>,
    pub swaps: Vec<u8>,
}

impl<'s> Sorter<'s> {
    pub fn new(symmetry: &'s Symmetry, keys: &'s Keys, state_words: usize) -> Self {
        Self {
            symmetry,
            keys,
            source: vec![0; state_words],
            of_source: [0; _],
            coarse: [0; _],
            fine: [0; _],
            finer: [0; _],
            links: Vec::new(),
            order: vec![0; symmetry.members.len()],
            swaps: Vec::new(),
        }
    }

    #[inline]
    pub fn leave(&mut self, source: &[u64]) {
        self.keys.update(&self.source, source, &mut self.of_source);
        self.source.copy_from_slice(source);
    }

    /// Sorts a successor of the state that was left last. `order` is set unless `swaps` is empty.
    #[inline]
    pub fn sort(&mut self, state: &mut [u64]) {
        let (symmetry, members) = (self.symmetry, self.order.len());
        self.swaps.clear();
        let difference = (state.iter().zip(&self.source)).fold(0, |all, (a, b)| all | a ^ b);
        if difference == 0 || !symmetry.applies_to(state) {
            return;
        }
        symmetry.bring_back(state);
        self.coarse[..members].copy_from_slice(&self.of_source[..members]);
        self.keys.update(&self.source, state, &mut self.coarse);
        self.keys.add_references(symmetry, state, &mut self.coarse);
        self.sort_by_keys();
        if self.keys.has_links && self.refine(state) {
            symmetry.swaps_for(&self.order, &mut self.swaps);
        }
        symmetry.apply(&self.swaps, state);
        symmetry.remove_finished(state);
    }

    #[inline(always)]
    fn sort_by_keys(&mut self) {
        for (group, places) in self.symmetry.groups.iter().enumerate() {
            for member in places.clone() {
                let (key, mut place) = (self.coarse[member % 256], member);
                while place > places.start && key < self.coarse[usize::from(self.order[place - 1])]
                {
                    self.order[place] = self.order[place - 1];
                    place -= 1;
                    self.swaps.push((place - group) as u8);
                }
                self.order[place] = member as u8;
            }
        }
    }

    /// The neighbours in `order` that have the same number in `keys`.
    #[inline(always)]
    fn ties(&self, keys: &PerMember) -> impl Iterator<Item = [u8; 2]> {
        let pairs = self.order.array_windows().copied();
        pairs.filter(|&[a, b]| keys[usize::from(a)] == keys[usize::from(b)])
    }

    /// Whether it may have changed the order.
    fn refine(&mut self, state: &[u64]) -> bool {
        let tied: Processes = self.ties(&self.coarse).flatten().map(Pid).collect();
        if tied.is_empty() {
            return false;
        }
        let (members, mut linked) = (self.order.len(), Processes::default());
        self.links.clear();
        self.keys.each_link(self.symmetry, state, |hash, ends| {
            if ends.iter().any(|&it| tied.contains(Pid(it))) {
                ends.into_iter().for_each(|it| linked.insert(Pid(it)));
                match self.links.last_mut() {
                    Some((sum, last)) if *last == ends => *sum = sum.wrapping_add(hash),
                    _ => self.links.push((hash, ends)),
                }
            }
        });
        if self.links.is_empty() {
            return false;
        }
        self.fine[..members].copy_from_slice(&self.coarse[..members]);
        let linked_ties = |it: &Self| {
            let mut ties = it.ties(&it.fine).filter(|tie| linked.contains(Pid(tie[0])));
            ties.next().map(|[first, _]| (first, 1 + ties.count()))
        };
        let mut before = linked_ties(self).map_or(0, |it| it.1);
        for _ in 0..2 * members {
            self.hash_neighbours();
            self.sort_ties();
            match linked_ties(self) {
                None => break,
                Some((_, count)) if count < before => before = count,
                Some((first, count)) => {
                    self.fine[usize::from(first)] ^= 1;
                    before = count - 1;
                }
            }
        }
        true
    }

    fn hash_neighbours(&mut self) {
        let members = self.order.len();
        (self.finer.iter_mut().zip(&self.fine[..members])).for_each(|(new, &old)| *new = mix(old));
        for &(hash, [a, b]) in &self.links {
            let (a, b) = (usize::from(a), usize::from(b));
            self.finer[a] = self.finer[a].wrapping_add(mix(hash ^ self.fine[b]));
            self.finer[b] = self.finer[b].wrapping_add(mix(!hash ^ self.fine[a]));
        }
        self.fine[..members].copy_from_slice(&self.finer[..members]);
    }

    fn sort_ties(&mut self) {
        let key = |&it: &u8| (self.coarse[usize::from(it)], self.fine[usize::from(it)]);
        (self.symmetry.groups.iter()).for_each(|it| self.order[it.clone()].sort_by_key(key));
    }
}
