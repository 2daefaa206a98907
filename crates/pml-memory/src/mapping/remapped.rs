//! Linux moves a mapping without copying it, and backs it with huge pages.

use crate::HUGE_PAGE;
use memmap2::MmapMut;

pub struct Mapping(MmapMut);

impl Mapping {
    pub fn new(length: usize) -> Option<Self> {
        let mapping = MmapMut::map_anon(whole_pages(length)?).ok()?;
        #[cfg(target_os = "linux")]
        if length >= HUGE_PAGE {
            // Without huge pages the search is only slower.
            let _ = mapping.advise(memmap2::Advice::HugePage);
        }
        Some(Self(mapping))
    }

    pub fn start(&mut self) -> *mut u8 {
        self.0.as_mut_ptr()
    }

    pub fn resize(&mut self, used: usize, length: usize) -> Option<()> {
        #[cfg(target_os = "linux")]
        if used >= HUGE_PAGE.min(length) {
            let options = memmap2::RemapOptions::new().may_move(true);
            // SAFETY: the mapping is anonymous, so it cannot outgrow a file.
            return unsafe { self.0.remap(whole_pages(length)?, options) }.ok();
        }
        // A small one is replaced, so that it is aligned for huge pages.
        let (mut larger, kept) = (Self::new(length)?, used.min(length));
        larger.0[..kept].copy_from_slice(&self.0[..kept]);
        *self = larger;
        Some(())
    }
}

fn whole_pages(length: usize) -> Option<usize> {
    length.checked_next_multiple_of(if length >= HUGE_PAGE { HUGE_PAGE } else { 1 })
}
