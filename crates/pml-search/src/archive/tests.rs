use super::*;
use crate::context::Context;
use crate::testing::{settings, toys::*};
use fastrand::Rng;
use pml_memory::Array;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicU32;

/// A key's units, the most significant first and without zeros there, so that it sorts by length.
type Number = (usize, Vec<u32>);

fn number(units: &[u32]) -> Number {
    let digits = Vec::from_iter(units.iter().rev().copied().skip_while(|&unit| unit == 0));
    (digits.len(), digits)
}

fn units_of(key: &[u64]) -> Vec<u32> {
    Vec::from_iter(
        key.iter()
            .flat_map(|&word| [word as u32, (word >> 32) as u32]),
    )
}

/// Some keys differ in a few places, so that codes are short, and some anywhere.
fn random_key(random: &mut Rng, width: usize, spread: u32) -> Vec<u32> {
    let mut key = vec![0; width];
    for _ in 0..random.usize(..4) {
        key[random.usize(..width)] ^= random.u32(..) >> (32 - spread) << random.u32(..=32 - spread);
    }
    key
}

#[test]
fn merges_agree_with_a_map_as_keys_widen() {
    for seed in 0..24 {
        let mut random = Rng::with_seed(seed);
        let budget = Budget::new([2 << 20, 64 << 20][seed as usize % 2]);
        let context = Context {
            system: &interleave(Philosophers(2)),
            uncollapsed: None,
            settings: settings(&budget),
        };
        let (mut archive, mut expected) = (Archive::new(&budget), BTreeMap::new());
        let (spread, depth_bits, mut width) = (random.u32(2..=32), random.u32(..32), 0);
        for round in 0..4 {
            width += random.usize(usize::from(round == 0)..[2, 3, 9][seed as usize % 3]);
            let mut new = BTreeMap::from([(vec![0; width], 0)]);
            for _ in 0..[0, 10, 4000][random.usize(..3)] {
                let key = random_key(&mut random, width, spread);
                new.insert(key, random.u32(..) % (1 << depth_bits));
            }
            let (stride, key_words) = (width + 1, width.div_ceil(2));
            let units = Array::<AtomicU32>::zeroed(&budget, new.len() * stride).unwrap();
            let (mut units, len) = (units.into_shrinking(), new.len());
            for (record, (key, &depth)) in units.units().chunks_mut(stride).zip(&new) {
                record[..width].copy_from_slice(key);
                record[width] = depth | 1 << 31;
                expected.entry(number(key)).or_insert(depth);
            }
            let (records, mut visited) = (Unsorted { units, stride, len }, Vec::new());
            let visit = |key: &[u32], _| {
                visited.push(number(key));
                Ok(())
            };
            (archive.merge(
                context,
                1 + round,
                records,
                (key_words, u32::MAX >> 1),
                visit,
            ))
            .unwrap();
            assert!(visited.len() == len && visited.is_sorted());
            assert_eq!(
                (archive.len(), budget.used()),
                (expected.len(), archive.run.bytes())
            );

            let (mut reader, mut lookup) = (Reader::default(), Lookup::default());
            for (rank, (expected, &depth)) in expected.iter().enumerate() {
                let read = reader.read(&archive, rank);
                assert_eq!((&number(&units_of(read.0)), read.1), (expected, depth));
                lookup.keys.extend(read.0);
                lookup.keys.extend(read.0);
                *lookup
                    .keys
                    .iter_mut()
                    .nth_back(random.usize(..key_words))
                    .unwrap() ^= 1 << random.u32(..64);
            }
            archive.look_up(&mut lookup);
            let sorted = Vec::from_iter(expected.keys().cloned());
            let rank = |key| sorted.binary_search(&number(&units_of(key))).ok();
            assert!(lookup.keys.chunks(key_words).map(rank).eq(lookup.ranks));
        }
    }
}
