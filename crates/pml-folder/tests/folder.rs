use pml_folder::*;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::TempDir;

fn identity() -> Identity {
    Identity {
        version: "1".into(),
        model: Fingerprint::of(&"model"),
        options: Fingerprint::of(&"options"),
    }
}

fn open(path: &Path) -> Result<Folder, Error> {
    Folder::open(path, &identity(), Duration::MAX)
}

fn files(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(path).unwrap().map(|it| it.unwrap().path());
    (paths.map(|path| (path.clone(), fs::read(path).unwrap()))).collect()
}

/// A checkpoint of `[1, 2, 3]`, and a volume that came after it, as a crash leaves them.
fn crashed() -> TempDir {
    let scratch = TempDir::new().unwrap();
    let folder = open(scratch.path()).unwrap();
    let shelf = folder.shelf(Fingerprint::of(&0));
    assert_eq!(shelf.load::<Extent>(), Ok(None));
    let extent = shelf.append(&[1, 2, 3]).unwrap();
    shelf.commit(&extent, [&extent]).unwrap();
    shelf.close_volume();
    let later = shelf.append(&[4]).unwrap();
    shelf.tidy([&later]).unwrap();
    std::mem::forget(shelf);
    scratch
}

fn resume(path: &Path) -> Result<Option<Vec<u64>>, Error> {
    let (folder, mut words) = (open(path)?, Vec::new());
    let shelf = folder.shelf(Fingerprint::of(&0));
    let extent = shelf.load::<Extent>()?;
    (extent.map(|extent| shelf.read(&extent, &mut words).map(|()| words))).transpose()
}

#[test]
fn a_checkpoint_keeps_what_it_needs_and_the_rest_is_deleted() {
    let scratch = crashed();
    assert_eq!(files(scratch.path()).len(), 5);
    assert_eq!(resume(scratch.path()), Ok(Some(vec![1, 2, 3])));
    assert_eq!(files(scratch.path()).len(), 4);
}

#[test]
fn damage_to_any_byte_is_refused() {
    let scratch = crashed();
    resume(scratch.path()).unwrap();
    for (path, bytes) in files(scratch.path()) {
        for at in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped, &bytes[..at]] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(resume(scratch.path()), Err(Error::Damaged(path.clone())));
            }
        }
        fs::write(&path, bytes).unwrap();
    }
}

#[test]
fn other_work_is_refused_and_left_untouched() {
    let (scratch, other) = (crashed(), Fingerprint::of(&"other"));
    let before = files(scratch.path());
    let refusal = |change: &dyn Fn(&mut Identity)| {
        let mut identity = identity();
        change(&mut identity);
        match Folder::open(scratch.path(), &identity, Duration::MAX) {
            Err(Error::Foreign(_, difference)) => difference,
            opened => panic!("{opened:?}"),
        }
    };
    assert_eq!(refusal(&|it| it.model = other), Difference::Model);
    assert_eq!(refusal(&|it| it.options = other), Difference::Options);
    assert_eq!(
        refusal(&|it| it.version = "2".into()).to_string(),
        "pml-check 1, and this is 2"
    );
    assert_eq!(files(scratch.path()), before);
}

#[test]
fn a_folder_has_one_user_who_deletes_only_its_own_files() {
    let scratch = crashed();
    let theirs = ["notes", "pml-check-1.0.states", "pml-check.toml"];
    for name in theirs {
        fs::write(scratch.path().join(name), "theirs").unwrap();
    }
    let folder = open(scratch.path()).unwrap();
    assert!(matches!(open(scratch.path()), Err(Error::InUse(_))));
    folder.clear().unwrap();
    drop(folder);
    let mut left = Vec::from_iter(files(scratch.path()).into_keys());
    left.retain(|path| !path.ends_with("pml-check.lock"));
    assert_eq!(left, theirs.map(|name| scratch.path().join(name)));
}
