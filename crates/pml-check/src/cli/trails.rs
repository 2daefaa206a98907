//! The trails in a folder: which model each belongs to, where a new one goes, and which are stale.
//!
//! A name starts with the model's file name alone, so `alice/m.pml` and `bob/m.pml` may want the
//! same one. A trail says whose it is, and the second model's names gain its folder.

use super::files::{self, Inputs};
use super::spellings::Spellings;
use pml_check::{Check, Checker, Counterexample};
use pml_report::Trail;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

/// A folder, as it holds the trails of one model.
pub struct TrailFolder {
    folder: PathBuf,
    /// The way from the folder to the model.
    model: PathBuf,
    /// The files that it held when it was first listed.
    names: OnceLock<Vec<String>>,
    /// Of their stems, and of those that were given out since.
    spellings: Mutex<Option<Spellings>>,
}

/// The names that the trails of one check may have, less their number and `.trail`.
pub struct Stems {
    both: [String; 2],
    current: usize,
}

impl TrailFolder {
    pub fn new(folder: &Path, model: &Path) -> Self {
        let model = files::resolve(model);
        Self {
            folder: folder.to_owned(),
            model: pathdiff::diff_paths(&model, files::resolve(folder)).unwrap_or(model),
            names: OnceLock::new(),
            spellings: Mutex::default(),
        }
    }

    /// `first` is the check's first counterexample.
    pub fn stems(&self, checker: &Checker, check: Check, first: Option<&Counterexample>) -> Stems {
        self.stems_from(pml_report::trail_name(
            checker.setup(),
            checker.model(),
            check,
            first,
        ))
    }

    /// Of a simulated or steered run, which must not replace a verification's shorter one.
    pub fn stems_of_run(&self, checker: &Checker, run: &Counterexample) -> Stems {
        let name = pml_report::trail_name(checker.setup(), checker.model(), run.check, Some(run));
        self.stems_from(name + ".run")
    }

    pub fn way_to_model(&self) -> &Path {
        &self.model
    }

    fn stems_from(&self, plain: String) -> Stems {
        let home = self.model.parent().unwrap_or(&self.model);
        let home = pml_report::file_name_part(&[format!("in-{}", home.display())]);
        let qualified = format!("{plain}.{}", home.trim_end_matches('-'));
        Stems {
            both: [plain, qualified].map(|stem| self.claim(&stem)),
            current: 0,
        }
    }

    fn claim(&self, stem: &str) -> String {
        let mut spellings = self.spellings.lock().expect("no panic holds this lock");
        let spellings = spellings.get_or_insert_with(|| {
            let mut found = Spellings::default();
            for name in self.names() {
                let stems = [name.strip_suffix(".trail"), numbered_stem(name)];
                stems
                    .into_iter()
                    .flatten()
                    .for_each(|stem| drop(found.claim(stem)));
            }
            found
        });
        spellings.claim(stem)
    }

    /// Gives the path that was chosen, even if it could not be written. `write` gets the way to
    /// the model.
    pub fn save(
        &self,
        stems: &mut Stems,
        number: Option<usize>,
        inputs: &Inputs,
        write: impl Fn(&mut dyn Write, &Path) -> io::Result<()>,
    ) -> (PathBuf, io::Result<()>) {
        let number = number.map_or(String::new(), |number| format!(".{number}"));
        loop {
            let stem = &stems.both[stems.current];
            let path = self.folder.join(format!("{stem}{number}.trail"));
            let may_replace = |path: &Path| self.other_owner(path).is_none();
            match files::save(&path, inputs, may_replace, |out| write(out, &self.model)) {
                Err(why) if why.kind() == ErrorKind::AlreadyExists && stems.current == 0 => {
                    stems.current = 1;
                }
                saved => return (path, saved),
            }
        }
    }

    /// Removes the numbered trails of an earlier check, which `kept` replace.
    pub fn remove_stale(&self, stems: &Stems, kept: &[PathBuf]) {
        let kept: rustc_hash::FxHashSet<_> = kept.iter().collect();
        for name in self.names() {
            let is_ours = |stem| stems.both.iter().any(|ours| ours == stem);
            let path = self.folder.join(name);
            if numbered_stem(name).is_some_and(is_ours)
                && !kept.contains(&path)
                && files::head(&path).is_ok_and(|head| Trail::is_trail(&head))
                && self.other_owner(&path).is_none()
            {
                // One that stays does no harm to the new ones.
                let _ = fs::remove_file(path);
            }
        }
    }

    /// The model's newest trail, and when it was written. One that was moved away from its model
    /// counts, if its name fits.
    pub fn newest(&self, file_name: &str) -> Option<(SystemTime, PathBuf)> {
        let prefix = format!("{file_name}.");
        // SPIN's own trail, `MODEL.trail`, has nothing between the two.
        let fits = |name: &&String| {
            (name.strip_prefix(&prefix)).is_some_and(|rest| rest.ends_with(".trail"))
        };
        let is_ours = |path: &PathBuf| self.other_owner(path).is_none_or(|model| !model.exists());
        let paths = (self.names().iter().filter(fits)).map(|name| self.folder.join(name));
        let dated = |path: PathBuf| Some((path.metadata().ok()?.modified().ok()?, path));
        let (written, newest) = paths.filter(is_ours).filter_map(dated).max()?;
        // Of a numbered list, the first is the one that was shown.
        let name = newest.file_name()?.to_string_lossy();
        let first = numbered_stem(&name).map(|stem| self.folder.join(format!("{stem}.1.trail")));
        let first = first.filter(|first| first.exists() && is_ours(first));
        Some((written, first.unwrap_or(newest)))
    }

    /// The model that the trail at `path` is of, if that is not ours.
    fn other_owner(&self, path: &Path) -> Option<PathBuf> {
        let owner = Trail::model_of(&files::head(path).ok()?)?;
        (owner != self.model.to_string_lossy()).then(|| self.folder.join(owner))
    }

    fn names(&self) -> &[String] {
        self.names.get_or_init(|| {
            let entries = fs::read_dir(Path::new(".").join(&self.folder));
            let entries = entries.into_iter().flatten().flatten();
            (entries.filter_map(|entry| entry.file_name().into_string().ok())).collect()
        })
    }
}

fn numbered_stem(name: &str) -> Option<&str> {
    let (stem, number) = name.strip_suffix(".trail")?.rsplit_once('.')?;
    number.parse::<u32>().is_ok().then_some(stem)
}
