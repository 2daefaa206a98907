//! A node's record in the graph, in 32-bit words. Each batch takes the shortest form that holds it.
//!
//! | Form | Header | Each edge |
//! |---|---|---|
//! | short | one word: a set bit, the number of processes, those enabled, the degree | one word: acceptance, the movers, the target |
//! | long | the form, the degree, the units of the enabled set | acceptance and the target, in one word or two; the units of the movers; the renaming, if fairness needs one |
//!
//! Tasks make sets wide. In a *numbered* long form, an edge has only the number of its movers.

use super::fairness::unit;
use crate::id::StateId;
use pml_system::{Flags, Label, Renaming};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const SHORT_PROCESSES: u32 = 15;
const ENABLED_SHIFT: u32 = 5;
const DEGREE_SHIFT: u32 = ENABLED_SHIFT + SHORT_PROCESSES;
/// The words of a node that has no edges, which are zeros.
pub const EMPTY_WORDS: usize = 2;

#[derive(Clone, Copy)]
pub enum Form {
    Short {
        processes: u32,
    },
    Long {
        units: usize,
        is_far: bool,
        renames: bool,
        is_numbered: bool,
    },
}

impl Form {
    /// For nodes with at most so many processes and edges, and targets whose bits are below `bound`.
    pub fn shortest(
        processes: u32,
        edges: usize,
        bound: u64,
        renames: bool,
        has_tasks: bool,
    ) -> Form {
        let fits = |beside: u32| bound <= 1 << (31 - beside);
        if !renames
            && processes <= SHORT_PROCESSES
            && edges < 1 << (32 - DEGREE_SHIFT)
            && fits(processes)
        {
            return Form::Short { processes };
        }
        Form::Long {
            units: processes.div_ceil(32) as usize,
            is_far: !fits(0),
            renames,
            is_numbered: has_tasks && processes > u32::BITS,
        }
    }

    #[inline(always)]
    fn mover_words(self) -> usize {
        match self {
            Form::Short { .. } => 0,
            Form::Long {
                is_numbered: true, ..
            } => 1,
            Form::Long { units, .. } => units,
        }
    }

    #[inline(always)]
    pub fn header_words(self) -> usize {
        match self {
            Form::Short { .. } => 1,
            Form::Long { units, .. } => 2 + units,
        }
    }

    #[inline(always)]
    pub fn edge_words(self) -> usize {
        match self {
            Form::Short { .. } => 1,
            Form::Long {
                is_far, renames, ..
            } => 1 + usize::from(is_far) + self.mover_words() + usize::from(renames),
        }
    }

    #[inline(always)]
    pub fn write_header(self, words: &[AtomicU32], degree: u32, enabled: &[u64]) {
        match self {
            Form::Short { processes } => {
                let enabled = first_few(enabled, processes) << ENABLED_SHIFT;
                words[0].store(
                    1 | processes << 1 | enabled | degree << DEGREE_SHIFT,
                    Relaxed,
                );
            }
            Form::Long {
                units,
                is_far,
                renames,
                is_numbered,
            } => {
                let form = u32::from(is_far) << 1
                    | u32::from(renames) << 2
                    | u32::from(is_numbered) << 3
                    | (units as u32) << 4;
                words[0].store(form, Relaxed);
                words[1].store(degree, Relaxed);
                write_set(&words[2..2 + units], enabled);
            }
        }
    }

    /// In a numbered form, `movers` is one word that holds their number.
    #[inline(always)]
    pub fn write_edge(self, words: &[AtomicU32], target: StateId, label: Label, movers: &[u64]) {
        let (target, accepting) = (target.to_bits(), u32::from(label.has(Flags::ACCEPTING)));
        match self {
            Form::Short { processes } => {
                let rest = (target as u32) << processes | first_few(movers, processes);
                words[0].store(rest << 1 | accepting, Relaxed);
            }
            Form::Long {
                is_far, renames, ..
            } => {
                words[0].store((target as u32) << 1 | accepting, Relaxed);
                if is_far {
                    words[1].store((target >> 31) as u32, Relaxed);
                }
                write_set(
                    &words[1 + usize::from(is_far)..][..self.mover_words()],
                    movers,
                );
                if renames {
                    words[self.edge_words() - 1].store(label.renaming().0, Relaxed);
                }
            }
        }
    }
}

#[inline(always)]
fn first_few(set: &[u64], processes: u32) -> u32 {
    set.first().map_or(0, |&word| word as u32) & ((1 << processes) - 1)
}

#[inline(always)]
fn write_set(words: &[AtomicU32], set: &[u64]) {
    for (i, word) in words.iter().enumerate() {
        word.store(unit(set, i), Relaxed);
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    words: &'a [AtomicU32],
    header: u32,
    pub degree: u32,
    /// The units of 32 processes in each of its sets.
    pub units: usize,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub index: u32,
    pub target: StateId,
    pub accepting: bool,
    pub renaming: Renaming,
    /// The movers in the short form, and where they are in the long one.
    movers: usize,
}

impl<'a> Node<'a> {
    /// The node whose record starts these words.
    #[inline(always)]
    pub fn read(words: &'a [AtomicU32]) -> Node<'a> {
        let header = words[0].load(Relaxed);
        let (degree, units) = match header & 1 {
            1 => (header >> DEGREE_SHIFT, 1),
            _ => (words[1].load(Relaxed), header as usize >> 4),
        };
        Node {
            words,
            header,
            degree,
            units,
        }
    }

    #[inline(always)]
    fn form(self) -> Form {
        match self.header & 1 {
            1 => Form::Short {
                processes: self.header >> 1 & SHORT_PROCESSES,
            },
            _ => Form::Long {
                units: self.units,
                is_far: self.header & 2 != 0,
                renames: self.header & 4 != 0,
                is_numbered: self.header & 8 != 0,
            },
        }
    }

    #[inline(always)]
    fn enabled_unit(self, unit: usize) -> u32 {
        match self.form() {
            Form::Short { .. } => self.header >> ENABLED_SHIFT & ((1 << SHORT_PROCESSES) - 1),
            Form::Long { .. } => self.words[2 + unit].load(Relaxed),
        }
    }

    #[inline(always)]
    fn movers_unit(self, edge: Edge, unit: usize) -> u32 {
        match self.form() {
            Form::Short { .. } => edge.movers as u32,
            Form::Long { .. } => self.words[edge.movers + unit].load(Relaxed),
        }
    }

    #[inline(always)]
    fn read_set(self, set: &mut [u64], unit: impl Fn(usize) -> u32) {
        let unit = |i| {
            if i < self.units {
                u64::from(unit(i))
            } else {
                0
            }
        };
        for (i, word) in set.iter_mut().enumerate() {
            *word = unit(2 * i) | unit(2 * i + 1) << 32;
        }
    }

    #[inline(always)]
    pub fn read_enabled(self, set: &mut [u64]) {
        self.read_set(set, |unit| self.enabled_unit(unit));
    }

    /// `numbered` has the sets that edges name by number.
    #[inline(always)]
    pub fn read_movers(self, edge: Edge, numbered: &[Arc<[u64]>], set: &mut [u64]) {
        match self.form() {
            Form::Long {
                is_numbered: true, ..
            } => set.copy_from_slice(&numbered[self.movers_unit(edge, 0) as usize]),
            _ => self.read_set(set, |unit| self.movers_unit(edge, unit)),
        }
    }

    #[inline(always)]
    pub fn edge(self, index: u32) -> Edge {
        let form = self.form();
        let at = form.header_words() + index as usize * form.edge_words();
        let word = self.words[at].load(Relaxed);
        let rest = u64::from(word >> 1);
        let (target, movers) = match form {
            Form::Short { processes } => (rest >> processes, rest as usize % (1 << processes)),
            Form::Long { is_far: false, .. } => (rest, at + 1),
            Form::Long { is_far: true, .. } => (
                rest | u64::from(self.words[at + 1].load(Relaxed)) << 31,
                at + 2,
            ),
        };
        Edge {
            index,
            target: StateId::from_bits(target),
            accepting: word & 1 != 0,
            renaming: match form {
                Form::Long { renames: true, .. } => {
                    Renaming(self.words[movers + form.mover_words()].load(Relaxed))
                }
                _ => Renaming::default(),
            },
            movers,
        }
    }

    #[inline(always)]
    pub fn edges(self) -> impl Iterator<Item = Edge> {
        (0..self.degree).map(move |index| self.edge(index))
    }

    /// One unit of the processes that are enabled and do not move on `edge`, if there are no tasks.
    #[inline(always)]
    pub fn passed_over(self, edge: Edge, unit: usize) -> u32 {
        self.enabled_unit(unit) & !self.movers_unit(edge, unit)
    }
}
