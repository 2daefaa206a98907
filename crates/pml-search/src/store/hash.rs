//! The hash of a key.

/// Zero words at the end do not change the hash, so it survives widening.
#[inline(always)]
pub fn hash(words: impl Iterator<Item = u64>) -> u64 {
    let mut factor = 0x9e37_79b9_7f4a_7c15_u64;
    let sum = words.fold(0_u64, |sum, word| {
        factor = factor.wrapping_add(0xd1b5_4a32_d192_ed02);
        sum.wrapping_add(mix(word, factor))
    });
    mix(sum, 0xa076_1d64_78bd_642f)
}

#[inline(always)]
pub fn mix(word: u64, factor: u64) -> u64 {
    let product = u128::from(word) * u128::from(factor);
    product as u64 ^ (product >> 64) as u64
}
