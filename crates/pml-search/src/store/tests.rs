use super::*;

#[test]
fn equal_hashes_do_not_make_states_equal() {
    let mut store = Store::new(&Budget::new(1 << 20), &[0, 0]).unwrap();
    let mut batch = Batch::default();
    store.add(&mut batch, &[u64::MAX, u64::MAX], 2).unwrap();
    let states: Vec<u64> = (0..100)
        .flat_map(|i| [1 << (i % 10 * 7), 1 << (i / 10 * 7)])
        .collect();
    for new_states in [100, 0] {
        batch.clear();
        store.stage::<ANY>(&mut batch, &states, 2);
        batch.hashes.fill(u64::MAX);
        assert!(store.admit(&mut batch));
        assert_eq!(store.insert::<ANY>(&mut batch).len(), new_states);
        assert!(batch.ids().iter().copied().eq(2..102));
    }
}
