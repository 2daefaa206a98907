//! Works out whom a byte belongs to, or whom a value names, from how the swaps move it.

use super::Symmetry;
use rustc_hash::FxHashMap;

/// In place of a member's number.
pub const NOBODY: u8 = u8::MAX;

#[derive(Clone, Copy)]
pub struct Orbit {
    /// The same for all points that swaps can move to each other.
    pub representative: i32,
    /// The members that this point goes along with.
    pub members: [u8; 2],
}

impl Orbit {
    pub fn fixed(point: i32) -> Self {
        Self {
            representative: point,
            members: [NOBODY; 2],
        }
    }
}

/// Of each point that moves. `exchanges` gives the number of a swap, and two points that it exchanges.
pub fn orbits(
    symmetry: &Symmetry,
    exchanges: impl Iterator<Item = (usize, i32, i32)>,
) -> FxHashMap<i32, Orbit> {
    let mut moves: FxHashMap<i32, Vec<(usize, i32)>> = FxHashMap::default();
    for (swap, a, b) in exchanges {
        moves.entry(a).or_default().push((swap, b));
        moves.entry(b).or_default().push((swap, a));
    }
    // A point that the fewest swaps move has its members at the ends of their groups.
    let mut points: Vec<_> = moves.keys().copied().collect();
    points.sort_unstable_by_key(|point| (moves[point].len(), *point));
    let mut orbits = FxHashMap::default();
    for representative in points {
        if orbits.contains_key(&representative) {
            continue;
        }
        let members = outsiders(symmetry, &moves[&representative]);
        let mut pending = vec![(representative, members)];
        while let Some((point, members)) = pending.pop() {
            orbits.insert(
                point,
                Orbit {
                    representative,
                    members,
                },
            );
            for &(swap, image) in moves[&point]
                .iter()
                .filter(|it| !orbits.contains_key(&it.1))
            {
                let first = symmetry.firsts[swap] as u8;
                let swapped = |it: u8| {
                    if it == first || it == first + 1 {
                        it ^ first ^ (first + 1)
                    } else {
                        it
                    }
                };
                pending.push((image, members.map(swapped)));
            }
        }
    }
    orbits
}

/// The swaps that move a point cut each group into runs. Those outside the longest are its members.
fn outsiders(symmetry: &Symmetry, moves: &[(usize, i32)]) -> [u8; 2] {
    let is_cut = |first: usize| moves.iter().any(|it| symmetry.firsts[it.0] == first);
    let mut outsiders = symmetry.groups.iter().flat_map(|group| {
        let members: Vec<_> = group.clone().collect();
        let runs = members.chunk_by(|&a, _| !is_cut(a));
        let longest = runs.max_by_key(|it| it.len()).unwrap_or_default().to_vec();
        group.clone().filter(move |it| !longest.contains(it))
    });
    std::array::from_fn(|_| outsiders.next().map_or(NOBODY, |it| it as u8))
}
