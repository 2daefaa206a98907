//! A hash of all that a state says of each member, which no swap changes.
//!
//! A state is read as facts, each about a few members. A bad hash would only cost states.

use super::orbits::{NOBODY, Orbit, orbits};
use super::{Exchange, Sort, Symmetry};
use pml_system::{Slot, bytes};

/// Larger values are taken to name nobody.
const LARGEST_NAME: i32 = 1 << 12;

/// A number for each member, and a spare one for [`NOBODY`].
pub type PerMember = [u64; 256];

#[inline(always)]
pub fn mix(word: u64) -> u64 {
    let product = u128::from(word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

/// The share of a fact's hash that goes to the member in this place of it.
#[inline(always)]
fn share(hash: u64, place: usize) -> u64 {
    mix(hash.wrapping_add(place as u64))
}

/// What each unit of a byte adds to the keys of its members.
#[derive(Clone, Copy)]
struct Weight {
    members: [u8; 2],
    shares: [u64; 2],
}

/// The orbit of each value of a sort, or of each bit.
struct Names {
    orbits: Vec<Orbit>,
    /// If it is a set, the bits that name members.
    mask: Option<i32>,
}

pub struct Keys {
    /// For each byte. The sum is linear, so that only bytes that change need be read.
    weights: Vec<Weight>,
    /// For each word, the bytes that have a member and name none.
    masks: Vec<u64>,
    /// Those of them that have two.
    shared: Vec<usize>,
    /// For each reference, the hash of its orbit, and its members.
    references: Vec<(u64, [u8; 2])>,
    names: Vec<Names>,
    /// Whether some fact can be about two members.
    pub has_links: bool,
}

impl Keys {
    pub fn new(symmetry: &Symmetry, state_words: usize) -> Self {
        let swaps = || symmetry.swaps.iter().enumerate();
        let exchanges = swaps().flat_map(|(number, swap)| {
            let pair = move |&(a, b): &(Slot, Slot)| {
                (0..a.width.bytes())
                    .map(move |it| (number, (a.offset + it) as i32, (b.offset + it) as i32))
            };
            swap.slots.iter().flat_map(pair)
        });
        let mut places = orbits(symmetry, exchanges);
        let references: Vec<_> = (symmetry.references.iter())
            .map(|it| {
                let offset = it.slot.offset as i32;
                let orbit = places.remove(&offset).unwrap_or(Orbit::fixed(offset));
                (offset..it.slot.end() as i32).for_each(|byte| _ = places.remove(&byte));
                (mix(orbit.representative as u64), orbit.members)
            })
            .collect();
        let nothing = Weight {
            members: [NOBODY; 2],
            shares: [0; 2],
        };
        let (mut weights, mut masks) = (vec![nothing; 8 * state_words], vec![0; state_words]);
        for (&byte, orbit) in &places {
            let (byte, hash) = (byte as usize, mix(orbit.representative as u64));
            masks[byte / 8] |= 0xff << (byte % 8 * 8);
            weights[byte] = Weight {
                members: orbit.members,
                shares: [0, 1].map(|it| share(hash, it)),
            };
        }
        let shared: Vec<_> = (0..weights.len())
            .filter(|&it| weights[it].members[1] != NOBODY)
            .collect();
        let sorts = symmetry.swaps.first().map_or(0, |it| it.values.len());
        let names: Vec<_> = (0..sorts).map(|it| Names::new(symmetry, it)).collect();
        Self {
            has_links: !shared.is_empty()
                || references.iter().any(|it| it.1[0] != NOBODY)
                || names
                    .iter()
                    .flat_map(|it| &it.orbits)
                    .any(|it| it.members[1] != NOBODY),
            weights,
            masks,
            shared,
            references,
            names,
        }
    }

    /// Changes what the plain bytes of `old` add to the keys into what those of `new` do.
    #[inline(always)]
    pub fn update(&self, old: &[u64], new: &[u64], keys: &mut PerMember) {
        let words = old.iter().zip(new).zip(&self.masks);
        for (((&old, &new), mask), weights) in words.zip(self.weights.as_chunks::<8>().0) {
            let (old, new) = (u64::from_le(old), u64::from_le(new));
            let mut changed = (old ^ new) & mask;
            while changed != 0 {
                let shift = changed.trailing_zeros() & 56;
                let gain = (new >> shift & 0xff).wrapping_sub(old >> shift & 0xff);
                let Weight { members, shares } = weights[shift as usize / 8];
                for (member, share) in members.into_iter().zip(shares) {
                    let key = &mut keys[usize::from(member)];
                    *key = key.wrapping_add(gain.wrapping_mul(share));
                }
                changed &= !(0xff << shift);
            }
        }
    }

    #[inline(always)]
    pub fn add_references(&self, symmetry: &Symmetry, state: &[u64], keys: &mut PerMember) {
        self.each_reference(symmetry, state, |hash, members| {
            let hash = hash ^ u64::from(members[0] == members[2]) << 8;
            for (place, member) in members.into_iter().enumerate().filter(|it| it.1 != NOBODY) {
                let key = &mut keys[usize::from(member)];
                *key = key.wrapping_add(share(hash, place));
            }
        });
    }

    /// Meets each fact about two members.
    #[inline]
    pub fn each_link(
        &self,
        symmetry: &Symmetry,
        state: &[u64],
        mut meet: impl FnMut(u64, [u8; 2]),
    ) {
        for &byte in &self.shared {
            let (value, weight) = (bytes(state)[byte], &self.weights[byte]);
            if value != 0 {
                meet(weight.shares[0].wrapping_mul(value.into()), weight.members);
            }
        }
        self.each_reference(symmetry, state, |hash, members| {
            let mut last = NOBODY;
            for (place, member) in members.into_iter().enumerate().filter(|it| it.1 != NOBODY) {
                if last != NOBODY {
                    meet(share(hash, place), [last, member]);
                }
                last = member;
            }
        });
    }

    /// Meets a hash of each slot and value, with the members that have the slot and that the value names.
    #[inline(always)]
    fn each_reference(
        &self,
        symmetry: &Symmetry,
        state: &[u64],
        mut meet: impl FnMut(u64, [u8; 4]),
    ) {
        for (reference, &(hash, [a, b])) in symmetry.references.iter().zip(&self.references) {
            let mut fact = |salt: u64,
                            Orbit {
                                representative,
                                members: [c, d],
                            }| {
                meet(
                    hash ^ (representative as u64) << 16 ^ salt << 9,
                    [a, b, c, d],
                )
            };
            let value = reference.slot.read(state);
            match reference.sort(state).map(|Sort(it)| &self.names[it]) {
                None => fact(0, Orbit::fixed(value)),
                Some(Names { orbits, mask: None }) => fact(
                    0,
                    *orbits.get(value as usize).unwrap_or(&Orbit::fixed(value)),
                ),
                Some(Names {
                    orbits,
                    mask: Some(mask),
                }) => {
                    fact(0, Orbit::fixed(value & !mask));
                    let named = orbits
                        .iter()
                        .zip(0..)
                        .filter(|it| (value & mask) >> it.1 & 1 != 0);
                    named.for_each(|(&orbit, _)| fact(1, orbit));
                }
            }
        }
    }
}

impl Names {
    fn new(symmetry: &Symmetry, sort: usize) -> Self {
        let all = || symmetry.swaps.iter().map(|it| &it.values[sort]).enumerate();
        let is_set = all().any(|it| matches!(it.1, Exchange::Bits(..)));
        let exchanges = all().flat_map(|(swap, exchange)| match *exchange {
            Exchange::Bits(a, b) => vec![(swap, a.into(), b.into())],
            Exchange::Values(_) if is_set => Vec::new(),
            Exchange::Values(ref pairs) => pairs.iter().map(|&(a, b)| (swap, a, b)).collect(),
        });
        let named = orbits(symmetry, exchanges);
        let largest = named.keys().max().map_or(0, |&it| it.min(LARGEST_NAME));
        Self {
            orbits: (0..=largest)
                .map(|it| *named.get(&it).unwrap_or(&Orbit::fixed(it)))
                .collect(),
            mask: is_set.then(|| named.keys().map(|bit| 1 << bit).sum()),
        }
    }
}
