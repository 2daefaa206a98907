//! Several files, saved and not.

use pml_editor::{Position, Workspace};
use std::fs;

/// Such as `a.pml:0`, for each problem.
fn problems(workspace: &mut Workspace) -> Vec<String> {
    workspace.update();
    let each = workspace.problems().into_iter().map(|it| {
        let name = it.location.path.file_name().unwrap().display();
        format!("{name}:{}", it.location.range.start.line)
    });
    each.collect()
}

#[test]
fn an_unsaved_include_is_read_and_its_errors_reach_the_includer() {
    let folder = tempfile::tempdir().unwrap();
    let mut workspace = Workspace::default();
    let [model, header] = ["a.pml", "b.h"].map(|it| workspace.resolve(&folder.path().join(it)));
    workspace.set_text(&model, "\r\n#include \"./b.h\"\r\ninit { x++ }");
    assert_eq!(problems(&mut workspace), ["a.pml:1"]);
    workspace.set_text(&header, "byte x");
    assert_eq!(problems(&mut workspace), [""; 0]);
    workspace.set_text(&header, "byte x = y");
    assert_eq!(problems(&mut workspace), ["b.h:0", "a.pml:1"]);
    fs::write(&header, "byte y").unwrap();
    workspace.close(&header);
    assert_eq!(problems(&mut workspace), ["a.pml:2"]);
    workspace.close(&model);
    assert_eq!(problems(&mut workspace), [""; 0]);
}

#[test]
fn a_part_is_analysed_and_renamed_in_the_saved_models_that_include_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut workspace = Workspace::default();
    let [a, b, part] =
        ["a.pml", "b.pml", "part.pml"].map(|it| workspace.resolve(&folder.path().join(it)));
    for model in [&a, &b] {
        fs::write(model, "byte x\n#include \"part.pml\"\ninit { step() }").unwrap();
    }
    workspace.set_text(&part, "inline step() { x++ }");
    assert_eq!(problems(&mut workspace), [""; 0]);
    let places = workspace.rename(&part, Position { line: 0, column: 8 }, "go");
    let paths = places.unwrap().into_iter().map(|it| it.path);
    assert_eq!(Vec::from_iter(paths), [a, b, part]);
}
