use super::*;
use pml_system::{Flags, Goal, Goals, Label, Origin, Pid, Status};
use std::collections::{HashMap, HashSet};

/// Three counters of a word each, which count up to these values.
#[derive(Clone, Copy)]
struct Counters([u64; 3]);

impl System for Counters {
    fn shape(&self) -> Shape {
        Shape {
            state_words: 3,
            process_words: 1,
        }
    }

    fn initial(&self) -> &[u64] {
        &[1, 1, 1]
    }

    fn validate(&self, state: &[u64]) -> Result<(), InvalidState> {
        match state[0] + state[1] {
            4 => Err(InvalidState("four".into())),
            _ => Ok(()),
        }
    }

    fn expander(&self) -> impl Expander {
        *self
    }
}

impl Expander for Counters {
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        out.clear();
        for i in (0..3).filter(|&i| source[i] < self.0[i]) {
            let mut label = Label::new(Flags::CYCLIC.when(i == 1), Pid(i as u8), Pid(0));
            let origin = source.get(3).map(|&word| Label::from_word(word).origin());
            label.set_origin(origin.unwrap_or_default());
            let mut record = [source[0], source[1], source[2], label.word(), 1 << i];
            record[i] += 1;
            out.successors.extend(&record);
            out.enabled.insert(Pid(i as u8));
            out.seen |= label.flags();
        }
        out.here = Goals::when(Goal::new(0), source[0] == 2);
        out.next = Goals::when(Goal::new(1), source[1] == 2);
        if out.successors.is_empty() {
            out.status = Status::Ended;
        }
        Ok(())
    }
}

/// Each counter is a part.
fn collapse(ends: [u64; 3], budget: &Budget) -> Collapse<Counters> {
    let plan = Plan::from_sample(&[0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1], 3);
    assert_eq!(plan.parts, [0..1, 1..2, 2..3]);
    Collapse::new(Counters(ends), &plan, budget).unwrap()
}

fn expand(system: &impl System, source: &[u64]) -> Result<Expansion, Halt> {
    let mut expansion = Expansion::new(system.shape());
    system.expander().expand(source, &mut expansion)?;
    Ok(expansion)
}

/// Walks both graphs side by side, and gives the numbers of each state.
fn walk(layer: &Collapse<Counters>) -> HashMap<Vec<u64>, Vec<u64>> {
    let (mut expander, mut ours) = (layer.expander(), Expansion::new(layer.shape()));
    let mut pending = vec![(layer.below.initial().to_vec(), layer.initial().to_vec())];
    let mut seen = HashMap::new();
    while let Some((state, numbers)) = pending.pop() {
        if let Some(earlier) = seen.insert(state.clone(), numbers.clone()) {
            assert_eq!(earlier, numbers);
            continue;
        }
        expander.expand(&numbers, &mut ours).unwrap();
        let theirs = expand(&layer.below, &state).unwrap();
        let facts = |it: &Expansion| {
            (
                it.successors.len(),
                it.enabled,
                it.here,
                it.next,
                it.seen,
                it.status,
            )
        };
        assert_eq!(facts(&ours), facts(&theirs));
        for (ours, theirs) in ours.successors.iter().zip(theirs.successors.iter()) {
            assert_eq!(ours[2..], theirs[3..]);
            pending.push((theirs[..3].to_vec(), ours[..2].to_vec()));
        }
    }
    seen
}

#[test]
fn every_thread_sees_one_graph_that_is_isomorphic_to_the_one_below() {
    let layer = collapse([300, 4, 5], &Budget::new(1 << 20));
    let [first, second] = std::thread::scope(|scope| {
        let walkers = [(); 2].map(|()| scope.spawn(|| walk(&layer)));
        walkers.map(|walker| walker.join().unwrap())
    });
    assert_eq!(first, second);
    assert_eq!(first.values().collect::<HashSet<_>>().len(), 300 * 4 * 5);
}

#[test]
fn a_record_passes_its_origin_down() {
    let layer = collapse([2, 2, 2], &Budget::new(1 << 20));
    let mut label = Label::default();
    label.set_origin(Origin(9));
    let (mut expander, mut out) = (layer.expander(), Expansion::new(layer.shape()));
    for (source, origin) in [(&[0, 0, label.word(), 0][..], 9), (&[0, 0], 0)] {
        expander.expand(source, &mut out).unwrap();
        assert_eq!(out.successors.label_at(0).origin(), Origin(origin));
    }
}

#[test]
fn a_valid_state_has_known_numbers_and_is_valid_below() {
    let layer = collapse([2, 2, 2], &Budget::new(1 << 20));
    assert!(layer.validate(&[1, 0]).is_err());
    walk(&layer);
    assert_eq!(layer.validate(&[1, 0]), Ok(()));
    assert_eq!(
        layer.validate(&[1 | 1 << 32, 0]),
        Err(InvalidState("four".into()))
    );
    for numbers in [&[][..], &[0, 0, 0], &[2, 0], &[0, 1 << 32], &[u64::MAX, 0]] {
        assert!(layer.validate(numbers).is_err(), "{numbers:?}");
    }
}

#[test]
fn it_halts_and_says_why_when_the_budget_is_spent() {
    let layer = collapse([u64::MAX, 1, 1], &Budget::new(20_000));
    let mut state = layer.initial().to_vec();
    while let Ok(expansion) = expand(&layer, &state) {
        assert!(!layer.ran_out_of_memory());
        state = expansion.successors.get(0)[..2].to_vec();
    }
    assert!(layer.ran_out_of_memory());
}

#[test]
fn words_that_vary_together_share_a_part() {
    let state = |i: u64| [i % 16, i % 16 * 3, 7, i / 16, i];
    let sample: Vec<_> = (0..256).flat_map(state).collect();
    let plan = Plan::from_sample(&sample, 5);
    assert_eq!(plan.parts, [0..3, 3..4, 4..5]);
    assert_eq!(plan.bytes_per_state(), 2 + 2 + 32);
}
