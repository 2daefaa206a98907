//! What each level of a depth-first stack must keep: a byte, or three when cycles are sought.

use crate::context::Fallible;
use pml_memory::{Budget, Stack};
use rustc_hash::FxHashMap;

pub struct Frames {
    /// The number of successors tried, up to 255. The rare rest is in `overflow`, by depth.
    tried: Stack<u8>,
    overflow: FxHashMap<usize, usize>,
    notes: Option<Stack<[u8; 2]>>,
}

impl Frames {
    pub fn bytes_per_level(notes: bool) -> usize {
        1 + 2 * usize::from(notes)
    }

    pub fn new(budget: &Budget, levels: usize, notes: bool) -> Fallible<Frames> {
        Ok(Frames {
            tried: Stack::with_capacity(budget, levels)?,
            overflow: FxHashMap::default(),
            notes: notes
                .then(|| Stack::with_capacity(budget, levels))
                .transpose()?,
        })
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.tried.len()
    }

    #[inline(always)]
    pub fn push(&mut self, note: u16) -> Fallible<()> {
        if let Some(notes) = &mut self.notes {
            notes.push(note.to_le_bytes())?;
        }
        Ok(self.tried.push(0)?)
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        if self.tried.pop() == Some(u8::MAX) {
            self.overflow.remove(&self.tried.len());
        }
        if let Some(notes) = &mut self.notes {
            notes.pop();
        }
    }

    #[inline(always)]
    pub fn top_note(&self) -> u16 {
        let note = self.notes.as_ref().and_then(|notes| notes.last());
        note.map_or(0, |&note| u16::from_le_bytes(note))
    }

    #[inline(always)]
    pub fn tried(&self, depth: usize) -> usize {
        match self.tried[depth] {
            u8::MAX => self.overflow[&depth],
            tried => tried.into(),
        }
    }

    #[inline(always)]
    pub fn set_tried(&mut self, depth: usize, tried: usize) {
        self.tried[depth] = tried.min(255) as u8;
        if tried >= 255 {
            self.overflow.insert(depth, tried);
        }
    }

    /// Becomes the first `levels` of `other`.
    pub fn copy_from(&mut self, other: &Frames, levels: usize) -> Fallible<()> {
        self.tried.copy_from(&other.tried[..levels])?;
        self.overflow.clone_from(&other.overflow);
        if let (Some(notes), Some(others)) = (&mut self.notes, &other.notes) {
            notes.copy_from(&others[..levels])?;
        }
        Ok(())
    }
}
