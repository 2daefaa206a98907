//! The files that are open in an editor, and the models that they belong to.
//!
//! A file that has errors by itself may be a part of a model. If an open file includes it, or a
//! `.pml` file in its folder or the one above, it is analysed only as a part of those.

use crate::{Analysis, Input, Location, Position, Problem, Unsaved};
use pml_source::{FileSystem, Files, SOURCE_MEBIBYTES};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Its methods take the paths that [`Workspace::resolve`] gives.
#[derive(Default)]
pub struct Workspace {
    /// The macros and include folders of every model.
    options: Input,
    unsaved: Unsaved,
    /// For each open file that was found to be a part, the saved files that may include it.
    includers: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// Of each open file and each includer. `update` adds those that are missing.
    analyses: BTreeMap<PathBuf, Analysis>,
    has_changed: bool,
}

impl Workspace {
    pub fn new(defines: Vec<(String, String)>, include_dirs: Vec<PathBuf>) -> Self {
        let options = Input {
            defines,
            include_dirs,
            ..Input::default()
        };
        Self {
            options,
            ..Self::default()
        }
    }

    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.unsaved.resolve(path)
    }

    /// Opens or changes a file. Questions need an [`update`](Self::update) first.
    pub fn set_text(&mut self, path: &Path, text: &str) {
        self.has_changed = true;
        match self.unsaved.texts.insert(path.into(), text.into()) {
            Some(_) => self.analyses.retain(|_, analysis| !analysis.reads(path)),
            // It may be what an `#include` did not find.
            None => self.analyses.clear(),
        }
    }

    pub fn close(&mut self, path: &Path) {
        self.unsaved.texts.remove(path);
        self.reread_saved_files();
    }

    pub fn reread_saved_files(&mut self) {
        self.analyses.clear();
        self.includers.clear();
        self.has_changed = true;
    }

    /// Analyses what has changed, and says whether anything had.
    pub fn update(&mut self) -> bool {
        if !std::mem::take(&mut self.has_changed) {
            return false;
        }
        for path in Vec::from_iter(self.unsaved.texts.keys().cloned()) {
            self.analyse(&path);
            if self.analyses[&path].has_errors() && !self.includers.contains_key(&path) {
                (self.includers).insert(path.clone(), self.find_includers(&path));
            }
            for includer in self.includers.get(&path).cloned().unwrap_or_default() {
                self.analyse(&includer);
            }
        }
        true
    }

    fn analyse(&mut self, path: &Path) {
        if !self.analyses.contains_key(path) {
            let input = Input {
                path: path.into(),
                files: Files::new(self.unsaved.clone()),
                ..self.options.clone()
            };
            self.analyses.insert(path.into(), Analysis::new(input));
        }
    }

    fn find_includers(&self, part: &Path) -> Vec<PathBuf> {
        let name = part.file_name().unwrap_or_default().to_string_lossy();
        let mentions_part = |path: &PathBuf| {
            let text = (self.unsaved.saved.read_text(path, SOURCE_MEBIBYTES)).unwrap_or_default();
            (text.lines()).any(|line| line.contains("include") && line.contains(&*name))
        };
        let folders = part.ancestors().skip(1).take(2);
        let entries = folders.flat_map(std::fs::read_dir).flatten().flatten();
        let models = entries
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|it| it == "pml"))
            .filter_map(|path| self.unsaved.saved.identify(&path));
        models.filter(mentions_part).collect()
    }

    /// The analyses of whole models.
    pub fn models(&self) -> impl Iterator<Item = &Analysis> {
        let open = || self.unsaved.texts.keys();
        self.analyses.values().filter(move |it| {
            let includes_it = |other: &Analysis| other.reads(it.root()) && !it.reads(other.root());
            let is_part = it.has_errors() && self.analyses.values().any(includes_it);
            !is_part && open().any(|path| it.reads(path))
        })
    }

    /// The model that answers questions about a file.
    pub fn model_of(&self, path: &Path) -> Option<&Analysis> {
        let readers = self.models().filter(|it| it.reads(path));
        readers.min_by_key(|it| {
            (
                it.root() != path,
                !self.unsaved.texts.contains_key(it.root()),
            )
        })
    }

    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for model in self.models() {
            let mut more = model.problems();
            more.retain(|problem| !problems.contains(problem));
            problems.append(&mut more);
        }
        problems
    }

    /// As [`Analysis::references`], in every model that shares the definition.
    pub fn references(&self, path: &Path, position: Position) -> BTreeSet<(Location, bool)> {
        let each = self.sharing(path, position).into_iter();
        let each = each.flat_map(|(model, path, position)| model.references(&path, position));
        each.collect()
    }

    /// As [`Analysis::rename`], in every model that shares the definition.
    pub fn rename(
        &self,
        path: &Path,
        position: Position,
        name: &str,
    ) -> Result<BTreeSet<Location>, String> {
        let mut places = BTreeSet::new();
        for (model, path, position) in self.sharing(path, position) {
            places.extend(model.rename(&path, position, name)?);
        }
        Ok(places)
    }

    /// Each model that knows the name at `position`, with a place where it does.
    fn sharing(&self, path: &Path, position: Position) -> Vec<(&Analysis, PathBuf, Position)> {
        let Some(own) = self.model_of(path) else {
            return Vec::new();
        };
        let definitions = own.definitions(path, position).into_iter();
        let places = definitions.map(|it| (it.path, it.range.start));
        let places = Vec::from_iter([(path.into(), position)].into_iter().chain(places));
        let others = self.models().filter(|it| it.root() != own.root());
        let others = others.filter_map(|model| {
            let knows = |(path, at): &&(PathBuf, _)| !model.definitions(path, *at).is_empty();
            let (path, position) = places.iter().find(knows)?;
            Some((model, path.clone(), *position))
        });
        ([(own, path.into(), position)].into_iter().chain(others)).collect()
    }
}
