//! Files as people save them.

use super::{loaded, statements};
use pml_model::{Input, load};
use pml_source::{FileSystem, Files};
use std::io;
use std::path::{Path, PathBuf};

fn file(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> Input {
    let path = folder.join(name);
    std::fs::write(&path, bytes).unwrap();
    Input {
        path,
        ..Input::default()
    }
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let clean = "#define TWO \\\n  2 // café\nbyte x\ninit {\n  x = TWO\n  x++\n}\n";
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}")
            .encode_utf16()
            .flat_map(order)
            .collect()
    };
    let forms: [Vec<u8>; 7] = [
        clean.trim_end().into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        format!("\u{feff}{clean}").into(),
        clean.chars().map(|c| c as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in forms {
        let model = loaded(&file(folder.path(), "mon modèle.pml", bytes)).model;
        assert_eq!(statements(&model), ["x = TWO", "x++"]);
    }
}

#[test]
fn a_file_that_includes_itself_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = load(&file(folder.path(), "self.pml", "#include \"self.pml\"")).unwrap_err();
    assert_eq!(
        refusal.diagnostics[0].message,
        "`#include` is nested too deeply"
    );
}

#[test]
fn a_properties_file_replaces_the_blocks_and_sees_the_macros() {
    let folder = tempfile::tempdir().unwrap();
    let mut input = file(
        folder.path(),
        "m.pml",
        "#define low (x < 2)\nbyte x; init { x++ } ltl own { <> x }",
    );
    input.properties_file = Some(
        file(
            folder.path(),
            "p.ltl",
            "ltl given { [] low } ltl { <> low }",
        )
        .path,
    );
    let names: Vec<_> = loaded(&input)
        .model
        .properties
        .into_iter()
        .map(|property| property.name)
        .collect();
    assert_eq!(names, ["given", "ltl_0"]);
    input.properties_file = Some(file(folder.path(), "bad.ltl", "byte y; ltl { <> y }").path);
    assert!(
        load(&input)
            .unwrap_err()
            .to_string()
            .contains("must hold `ltl` blocks")
    );
}

/// Files that are on no disk, as an editor has them.
struct Buffers(&'static [(&'static str, &'static str)]);

impl FileSystem for Buffers {
    fn open(&self, path: &Path) -> io::Result<Box<dyn io::Read + '_>> {
        let found = self.0.iter().find(|(name, _)| path == *name);
        Ok(Box::new(found.ok_or(io::ErrorKind::NotFound)?.1.as_bytes()))
    }

    fn identify(&self, path: &Path) -> Option<PathBuf> {
        self.open(path).ok().map(|_| path.to_owned())
    }
}

#[test]
fn every_file_comes_from_the_given_file_system() {
    let files = Files::new(Buffers(&[
        (
            "a/m.pml",
            "#include \"x.h\"\n#include \"x.h\"\ninit { x++ }",
        ),
        ("lib/x.h", "#pragma once\nbyte x;"),
        ("p.ltl", "ltl small { [] (x < 2) }"),
        ("disk.pml", "#include \"Cargo.toml\""),
    ]));
    let mut input = Input {
        path: "a/m.pml".into(),
        include_dirs: vec!["lib".into()],
        properties_file: Some("p.ltl".into()),
        files,
        ..Input::default()
    };
    assert_eq!(load(&input).unwrap().model.properties[0].name, "small");
    input.path = "disk.pml".into();
    let refusal = load(&input).unwrap_err().to_string();
    assert!(refusal.contains("cannot find the file `Cargo.toml`"));
}
