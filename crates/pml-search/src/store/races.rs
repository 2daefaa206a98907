//! Two threads insert at once, under loom.

use super::*;
use std::sync::Arc;

/// What a thread's batch became: the id of each state, and the ids that were new.
fn insert(store: &Store, states: &[u64], hash: u64) -> (Vec<StateId>, IdRange) {
    let mut batch = Batch::new(2);
    // Both units of the key say which state it is, so that a torn key would be another's.
    states
        .iter()
        .for_each(|&state| batch.extend(&[state, state]));
    assert!(store.admit(&mut batch));
    let new = store.insert_hashed(&mut batch, |_| hash);
    (batch.ids().to_vec(), new)
}

/// All states have this hash, and so many of them are stored before the threads start.
fn race(hash: u64, earlier: u64, ours: &'static [u64], theirs: &'static [u64]) {
    let mut model = loom::model::Builder::new();
    (model.preemption_bound, model.max_branches) = (Some(3), 10_000);
    model.check(move || {
        let mut store = Store::new(&Budget::new(1 << 20), &[0, 0]).unwrap();
        let strays = vec![u32::MAX.into(); 2];
        store.make_room(&Shortage { ids: 0, strays }, 0.0).unwrap();
        insert(&store, &Vec::from_iter(100..100 + earlier), hash);
        store.contended = true;
        let store = Arc::new(store);

        let insert_and_read = move |store: &Store, states: &[u64]| {
            let (ids, new) = insert(store, states, hash);
            for (&id, &expected) in ids.iter().zip(states) {
                let mut state = [0; 2];
                store.read(id, &mut state);
                assert_eq!(state, [expected; 2]);
            }
            (ids, new.len())
        };
        let shared = Arc::clone(&store);
        let other = loom::thread::spawn(move || insert_and_read(&shared, theirs));
        let (our_ids, our_new) = insert_and_read(&store, ours);
        let (their_ids, their_new) = other.join().unwrap();

        let mut all = [ours, theirs].concat();
        let (ids, new) = insert(&store, &all, hash);
        assert_eq!((ids, new.len()), ([our_ids, their_ids].concat(), 0));
        all.sort();
        all.dedup();
        assert_eq!(our_new + their_new, all.len());
    });
}

/// The tag of the first is that of an empty slot. The second starts in the last bucket.
const HASHES: [u64; 2] = [0, u64::MAX];

#[test]
fn equal_states_get_one_id_and_are_new_to_one_thread() {
    for hash in HASHES {
        race(hash, 0, &[1], &[1]);
    }
}

#[test]
fn states_with_equal_hashes_get_different_ids() {
    for hash in HASHES {
        race(hash, 0, &[1], &[2]);
    }
}

#[test]
fn an_id_that_lost_a_race_serves_the_next_state() {
    race(u64::MAX, 0, &[1, 2], &[1]);
}

#[test]
fn opposite_orders_agree_across_the_end_of_a_bucket() {
    race(u64::MAX, 15, &[1, 2], &[2, 1]);
}
