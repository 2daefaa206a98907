//! Makes a case of each model that an entry of the manifest names.

use super::manifest::{Entry, Manifest};
use crate::cli::files::resolve;
use glob::Pattern;
use std::path::{Path, PathBuf};

const WILDCARDS: [char; 3] = ['*', '?', '['];

pub struct Case<'a> {
    pub name: String,
    pub entry: &'a Entry,
    /// The manifest's, where `model` and the entry's other paths start.
    pub folder: &'a Path,
    pub model: PathBuf,
    /// Why it fails without being run.
    pub obstacle: Option<String>,
}

pub fn cases(manifest: &Manifest) -> Vec<Case<'_>> {
    let each = manifest.entries.iter();
    each.flat_map(|entry| cases_of(entry, &manifest.folder))
        .collect()
}

fn cases_of<'a>(entry: &'a Entry, folder: &'a Path) -> Vec<Case<'a>> {
    let (root, written) = (resolve(folder), Path::new(&entry.model));
    let is_glob = entry.model.contains(WILDCARDS) && !root.join(written).exists();
    // Whoever wrote the manifest answers for the folders that it spells out before a wildcard.
    let is_spelt_out = |path: &&Path| !path.to_string_lossy().contains(WILDCARDS);
    let trusted = (written.ancestors().skip(1).find(is_spelt_out))
        .filter(|_| is_glob || written.has_root())
        .unwrap_or(Path::new(""));
    let case = |model: PathBuf, obstacle: Option<String>| Case {
        name: match &entry.name {
            Some(name) if is_glob => format!("{name}: {}", model.display()),
            Some(name) => name.clone(),
            None => model.display().to_string(),
        },
        obstacle: obstacle.or_else(|| {
            let depth = root.join(trusted).components().count();
            let path = root.join(&model);
            let mut below = path
                .ancestors()
                .filter(|it| it.components().count() > depth);
            let is_link = entry.is_confined && below.any(Path::is_symlink);
            is_link.then(|| "with `include_only`, no symbolic link may lead to the model".into())
        }),
        entry,
        folder,
        model,
    };
    if !is_glob {
        let is_missing = root.join(written).symlink_metadata().is_err();
        let obstacle = is_missing.then(|| format!("there is no file `{}`", entry.model));
        return vec![case(written.into(), obstacle)];
    }

    let pattern = Path::new(&Pattern::escape(&root.to_string_lossy())).join(written);
    let relative = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_owned();
    // Such as the `._lock.pml` that macOS puts in an archive.
    let is_hidden = |path: &Path| {
        (path.file_name()).is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let matches = glob::glob(&pattern.to_string_lossy()).into_iter().flatten();
    let mut cases = Vec::from_iter(matches.filter_map(|found| match found {
        Ok(path) if is_hidden(&path) && !is_hidden(written) => None,
        Ok(path) => Some(case(relative(&path), None)),
        Err(why) => Some(case(relative(why.path()), Some(why.error().to_string()))),
    }));
    if cases.is_empty() {
        let obstacle = format!("no file matches `{}`", entry.model);
        cases.push(case(written.into(), Some(obstacle)));
    }
    cases
}
