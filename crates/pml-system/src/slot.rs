//! A state is words to a search, and bytes that hold numbers to a model.

#[inline(always)]
pub fn bytes(words: &[u64]) -> &[u8] {
    bytemuck::cast_slice(words)
}

#[inline(always)]
pub fn bytes_mut(words: &mut [u64]) -> &mut [u8] {
    bytemuck::cast_slice_mut(words)
}

/// One number in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub offset: u32,
    pub width: Width,
}

impl Slot {
    #[inline]
    pub fn read(self, state: &[u64]) -> i32 {
        self.width.read(&bytes(state)[self.offset as usize..])
    }

    #[inline]
    pub fn write(self, state: &mut [u64], value: i32) {
        (self.width).write(&mut bytes_mut(state)[self.offset as usize..], value);
    }

    pub fn end(self) -> u32 {
        self.offset + self.width.bytes()
    }
}

/// How a number lies in memory: little-endian, at any alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    U8,
    U16,
    I16,
    I32,
}

impl Width {
    pub fn bytes(self) -> u32 {
        match self {
            Width::U8 => 1,
            Width::U16 | Width::I16 => 2,
            Width::I32 => 4,
        }
    }

    /// Reads the start of `bytes`.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> i32 {
        match self {
            Width::U8 => bytes[0].into(),
            Width::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Width::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Width::I32 => i32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    /// Writes the low bits of `value` to the start of `bytes`.
    #[inline]
    pub fn write(self, bytes: &mut [u8], value: i32) {
        match self {
            Width::U8 => bytes[0] = value as u8,
            Width::U16 | Width::I16 => bytes[..2].copy_from_slice(&(value as u16).to_le_bytes()),
            Width::I32 => bytes[..4].copy_from_slice(&value.to_le_bytes()),
        }
    }
}
