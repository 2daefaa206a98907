//! Writing trails and pages: whole or not at all, and never over an input.

use super::interrupt;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

/// Enough to tell a page or a trail of ours, with the longest path in it.
const HEAD_BYTES: u64 = 8 << 10;

/// The files that a command read.
pub struct Inputs(Vec<PathBuf>);

impl Inputs {
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Self {
        let real = paths
            .into_iter()
            .filter_map(|path| path.canonicalize().ok());
        Self(real.collect())
    }

    pub fn contains(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| self.0.contains(&real))
    }
}

/// A file that is there already keeps its mode. Unless `may_replace` it, the error is of the kind
/// `AlreadyExists`, even if another process wrote it a moment ago.
pub fn save(
    path: &Path,
    inputs: &Inputs,
    may_replace: impl Fn(&Path) -> bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    if inputs.contains(path) {
        return Err(io::Error::other("it is one of the inputs"));
    }
    let fill = |file: &mut dyn Write| {
        let mut out = BufWriter::new(file);
        write(&mut out).and_then(|()| out.flush())
    };
    // If it was sent to a file, a second handle would write over what the first does.
    if ["/dev/stdout", "/dev/fd/1"]
        .iter()
        .any(|name| path == *name)
    {
        return fill(&mut io::stdout());
    }
    if is_stream(path) {
        return fill(&mut File::options().append(true).open(path)?);
    }
    let path = resolve(path);
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder).map_err(io::Error::other)?;
    interrupt::defer(|| {
        // Made by `create_new`, it gets a new file's usual permissions and a plain error.
        let mut draft =
            tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        if let Ok(earlier) = fs::metadata(&path) {
            draft.as_file().set_permissions(earlier.permissions())?;
        }
        fill(draft.as_file_mut())?;
        match draft.persist_noclobber(&path) {
            Ok(_) => Ok(()),
            Err(_) if path.exists() && !may_replace(&path) => Err(io::Error::new(
                ErrorKind::AlreadyExists,
                "another file has that name",
            )),
            Err(taken) => Ok(taken.file.persist(&path).map(drop)?),
        }
    })
}

/// A pipe, a device or an open descriptor, which is written to and not replaced.
pub fn is_stream(path: &Path) -> bool {
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    descriptors.iter().any(|name| path.starts_with(name))
        || fs::metadata(path).is_ok_and(|existing| !existing.is_file() && !existing.is_dir())
}

/// How a regular file starts.
pub fn head(path: &Path) -> io::Result<String> {
    if is_stream(path) {
        return Err(ErrorKind::NotSeekable.into());
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(HEAD_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Absolute and free of links, as far as it exists.
pub fn resolve(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let real = |start: &Path| {
        let rest = path.strip_prefix(start).ok()?.components();
        Some(
            start
                .canonicalize()
                .ok()?
                .components()
                .chain(rest)
                .collect(),
        )
    };
    path.ancestors().find_map(real).unwrap_or(path)
}
