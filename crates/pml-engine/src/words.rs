//! States are words to the search, and bytes to the layout.

#[inline]
pub fn bytes(words: &[u64]) -> &[u8] {
    bytemuck::cast_slice(words)
}

#[inline]
pub fn bytes_mut(words: &mut [u64]) -> &mut [u8] {
    bytemuck::cast_slice_mut(words)
}
