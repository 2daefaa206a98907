//! FORCE (Aloul, Markov and Sakallah 2003): moves each slot to the middle of its steps, again and again.

const ROUNDS: usize = 40;

/// The order of these slots, of all on the way, in which the steps span the fewest levels.
pub fn force(start: &[usize], steps: &[Vec<usize>]) -> Vec<usize> {
    let slots = start.iter().max().map_or(0, |last| last + 1);
    let mut is_placed = vec![false; slots];
    start.iter().for_each(|&slot| is_placed[slot] = true);
    let placed = |step: &Vec<usize>| {
        let slots = step.iter().copied();
        (slots.filter(|&it| is_placed.get(it) == Some(&true))).collect::<Vec<_>>()
    };
    let steps: Vec<_> = steps.iter().map(placed).filter(|it| it.len() > 1).collect();

    let (mut order, mut levels) = (start.to_vec(), vec![0; slots]);
    let mut best = (usize::MAX, Vec::new());
    for _ in 0..ROUNDS {
        (order.iter().enumerate()).for_each(|(level, &slot)| levels[slot] = level);
        // For each slot, the weighted sum of its steps' middles, and the sum of the weights.
        let (mut pulls, mut spans) = (vec![(0.0, 0.0); slots], 0);
        for step in &steps {
            let (own, size) = (step.iter().map(|&slot| levels[slot]), step.len() as f64);
            spans += own.clone().max().unwrap_or(0) - own.clone().min().unwrap_or(0);
            let middle = own.sum::<usize>() as f64 / size;
            for &slot in step {
                pulls[slot] = (pulls[slot].0 + middle / size, pulls[slot].1 + 1.0 / size);
            }
        }
        if spans < best.0 {
            best = (spans, order.clone());
        }
        let aim = |slot: usize| match pulls[slot] {
            (_, 0.0) => levels[slot] as f64,
            (sum, weight) => sum / weight,
        };
        order.sort_by(|&a, &b| aim(a).total_cmp(&aim(b)));
    }
    best.1
}
