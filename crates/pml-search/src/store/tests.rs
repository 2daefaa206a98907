use super::*;

#[test]
fn equal_hashes_do_not_make_states_equal() {
    let mut store = Store::new(&Budget::new(1 << 20), &[0, 0]).unwrap();
    let mut batch = Batch::new(2);
    store.add(&mut batch, &[u64::MAX, u64::MAX]).unwrap();
    batch.clear();
    for i in 0..100 {
        batch.extend(&[1 << (i % 10 * 7), 1 << (i / 10 * 7)]);
    }
    for new_states in [100, 0] {
        assert!(store.admit(&mut batch));
        let new = store.insert_hashed(&mut batch, |_| u64::MAX);
        assert_eq!(new.len(), new_states);
        assert!(batch.ids().iter().copied().eq(IdRange::new(2..102)));
    }
}
