//! The files in the editor, and the options above it.

use pml_check::{Error, Fairness, FileSystem, Files, Request, Settings, parse_define};
use pml_report::Word;
use serde::Deserialize;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

#[derive(Deserialize)]
pub struct Project {
    files: Tabs,
    /// Such as `N=3 ORDERED`.
    macros: String,
    check: Choice,
    /// The name, formula, expression or file that `check` is about.
    subject: String,
    fairness: String,
    deadlocks: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Choice {
    All,
    Safety,
    Accept,
    Progress,
    Claim,
    Ltl,
    Invariant,
    Reach,
    Monitor,
}

/// The first is the model.
#[derive(Clone, Deserialize)]
struct Tabs(Vec<Tab>);

#[derive(Clone, Deserialize)]
struct Tab {
    name: String,
    text: String,
}

impl Project {
    pub fn model(&self) -> Result<&str, Error> {
        let first = self.files.0.first().map(|it| it.name.as_str());
        first.ok_or_else(|| Error::new("there is no model"))
    }

    pub fn files(&self) -> Files {
        Files::new(self.files.clone())
    }

    /// Each may be written with `-D`, as the specs' comments have it, and with blanks around its `=`.
    pub fn defines(&self) -> Result<Vec<(String, String)>, Error> {
        let joined = Vec::from_iter(self.macros.split('=').map(str::trim)).join("=");
        let words = joined.split_whitespace();
        let words = words.map(|word| word.trim_start_matches("-D").trim_end_matches(','));
        let defines = words.filter(|word| !word.is_empty()).map(parse_define);
        (defines.collect::<Result<_, _>>())
            .map_err(|why| Error::new(format!("in the macros: {why}")))
    }

    /// With no check named.
    pub fn request(&self) -> Result<Request, Error> {
        let request = Request::new(self.model()?).files(self.files());
        let define =
            |request: Request, (name, value): (String, String)| request.define(&name, value);
        Ok(self.defines()?.into_iter().fold(request, define))
    }

    pub fn request_with_check(&self) -> Result<Request, Error> {
        let (request, subject) = (self.request()?, &self.subject);
        Ok(match self.check {
            Choice::All => request,
            Choice::Safety => request.safety(),
            Choice::Accept => request.accept(),
            Choice::Progress => request.progress(),
            Choice::Claim => request.claim(subject),
            Choice::Ltl => request.ltl(subject),
            Choice::Invariant => request.invariant(subject),
            Choice::Reach => request.reach(subject),
            Choice::Monitor => request.monitor(subject),
        })
    }

    /// The settings that decide what a verdict means.
    pub fn assumptions(&self) -> Result<Settings, Error> {
        let unknown = || Error::new(format!("no fairness is called `{}`", self.fairness));
        Ok(Settings {
            fairness: Fairness::from_word(&self.fairness).ok_or_else(unknown)?,
            deadlocks: self.deadlocks,
            ..Settings::default()
        })
    }
}

impl Tabs {
    /// There are no folders, so only the last part of a path counts.
    fn find(&self, path: &Path) -> Option<&Tab> {
        let name = path.file_name()?;
        (self.0.iter()).find(|tab| Path::new(&tab.name).file_name() == Some(name))
    }
}

impl FileSystem for Tabs {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        let missing = || io::Error::new(io::ErrorKind::NotFound, "no tab has this name");
        Ok(Box::new(
            self.find(path).ok_or_else(missing)?.text.as_bytes(),
        ))
    }

    fn identify(&self, path: &Path) -> Option<PathBuf> {
        self.find(path).map(|tab| PathBuf::from(&tab.name))
    }
}
