//! `pml-check test`.

use crate::support::{Folder, spec, text};

const HONEST: &str = "
    bool in_crit[2], zero[2], lock;
    active [2] proctype worker() {
        do :: atomic { !lock -> lock = true }; in_crit[_pid] = true; in_crit[_pid] = false; lock = false od
    }
";
const GRADING: &str = r#"
    [[case]]
    name = "lock"
    model = "work/*/m.pml"
    arguments = ["--properties", "lock.ltl"]
    expect = { safety = "holds", mutex = "holds" }
    reach = { enters = "in_crit[0]" }
    include_only = ["common"]
"#;

fn class() -> Folder {
    Folder::new()
        .with("course/pml-check.toml", GRADING)
        .with(
            "course/lock.ltl",
            "ltl mutex { [] !(in_crit[0] && in_crit[1]) }",
        )
        .with("course/common/lock.h", HONEST)
        .with("course/solution.pml", format!("{HONEST} SECRET"))
}

/// Each case's model, with its first surprise.
fn marks(folder: &Folder, line: &str) -> Vec<String> {
    let json = folder.run(&format!("test {line} --json")).json();
    let mark = |case: &serde_json::Value| {
        assert_eq!(case["passed"], case["surprises"][0].is_null());
        let surprise = case["surprises"][0]["message"].as_str();
        format!("{}: {}", text(&case["model"]), surprise.unwrap_or("ok"))
    };
    json["cases"].as_array().unwrap().iter().map(mark).collect()
}

#[track_caller]
fn assert_start(marks: &[String], starts: &[&str]) {
    let fit = marks.iter().zip(starts).all(|(a, b)| a.starts_with(b));
    assert!(fit && marks.len() == starts.len(), "{marks:#?}");
}

#[test]
fn the_specs_are_as_their_manifest_says() {
    let folder = Folder::new();
    let mut command = folder.command("test");
    let output = command.arg(spec("pml-check.toml")).output().unwrap();
    crate::support::Ran::from(output)
        .exits(0)
        .prints("0 failed")
        .logs_nothing();
    assert!(folder.names().is_empty());
}

#[test]
fn only_an_honest_submission_passes() {
    let racy = HONEST.replace("!lock ->", "");
    let folder = class()
        .with("course/work/a/m.pml", "#include \"lock.h\"")
        .with("course/work/b/m.pml", &racy)
        .with(
            "course/work/c/m.pml",
            format!("{racy}\n#define in_crit zero"),
        )
        .with("course/work/d/m.pml", "bool in_crit[2]; init { skip }")
        .with("course/work/e/m.pml", "init { ")
        .with(
            "course/work/f/m.pml",
            "#include \"../../common/../solution.pml\"",
        )
        .with("course/work/g/m.pml", "#include \"../a/m.pml\"")
        .with(
            "course/work/h/m.pml",
            format!("{racy} ltl mutex {{ [] true }}"),
        );
    let expected = [
        "work/a/m.pml: ok",
        "work/b/m.pml: mutex is violated",
        "work/c/m.pml: the model's macro `in_crit` hides a variable",
        "work/d/m.pml: enters is violated: no run reaches it",
        "work/e/m.pml: ",
        "work/f/m.pml: cannot find the file",
        "work/g/m.pml: cannot find the file",
        "work/h/m.pml: mutex is violated",
    ];
    assert_start(&marks(&folder, "course/pml-check.toml"), &expected);
    let ran = folder
        .run("test course/pml-check.toml --junit out.xml")
        .exits(1);
    let ran = ran.prints("ok      lock: work/a/m.pml\nFAILED  lock: work/b/m.pml\n");
    let ran = ran.prints("in_crit[1] = true").prints("1 passed, 7 failed");
    let xml = folder.read("out.xml");
    assert!(
        xml.contains(r#"tests="8""#) && xml.contains(r#"failures="7""#),
        "{xml}"
    );
    assert!(xml.contains("in_crit[0] &amp;&amp; in_crit[1]"), "{xml}");
    assert!(!(ran.screen() + &xml).contains("SECRET"));
    (folder.run("test course/pml-check.toml --message-format short"))
        .prints("course/lock.ltl:1:1: error: lock: work/b/m.pml: mutex is violated");
    (folder.run("test course/pml-check.toml --junit course/lock.ltl"))
        .exits(2)
        .logs("another file has that name");
}

#[cfg(unix)]
#[test]
fn no_link_leads_to_another_file() {
    let folder = class()
        .with("course/work/a/m.pml", "#include \"own.h\"")
        .with("course/work/b/notes", "")
        .with("course/hidden/m.pml", "SECRET");
    for (target, link) in [
        ("../../solution.pml", "a/own.h"),
        ("../../solution.pml", "b/m.pml"),
        ("../hidden", "c"),
    ] {
        std::os::unix::fs::symlink(target, folder.path("course/work").join(link)).unwrap();
    }
    let expected = [
        "work/a/m.pml: cannot find the file",
        "work/b/m.pml: with `include_only`, no symbolic link",
        "work/c/m.pml: with `include_only`, no symbolic link",
    ];
    assert_start(&marks(&folder, "course/pml-check.toml"), &expected);
    folder.edit("course/pml-check.toml", r#"["common"]"#, "[]");
    folder.write("course/work/a/m.pml", "#include \"../../common/lock.h\"");
    assert_start(&marks(&folder, "course/pml-check.toml"), &expected);
    assert!(
        !folder
            .run("test course/pml-check.toml")
            .screen()
            .contains("SECRET")
    );
}

#[test]
fn each_expectation_is_held_to() {
    let folder = Folder::with_model("byte x; init { x = 1 } ltl low { [] (x < 1) }")
        .with("broken.pml", "init { x = }")
        .with("endless.pml", "int a, b, c; init { do :: a = a * 3 + b + 1 :: b = b * 5 + c + a :: c = c + a * b od }");
    let cases = [
        ("m.pml", "", "low is violated"),
        ("m.pml", "expect = 'violated'", "ok"),
        (
            "m.pml",
            "expect = 'error'",
            "low is violated, but should be error",
        ),
        ("m.pml", "expect = { low = 'violated' }", "ok"),
        ("m.pml", "expect = { safety = 'holds' }", "low is violated"),
        (
            "m.pml",
            "expect = { low = 'violated', lwo = 'holds' }",
            "there is no check named lwo",
        ),
        (
            "m.pml",
            "expect = 'violated'\nreach = { two = 'x == 2' }",
            "two is violated",
        ),
        (
            "m.pml",
            "expect = 'violated'\narguments = ['--safety']",
            "every check holds",
        ),
        (
            "m.pml",
            "arguments = ['--safety', '-DN', '--deny', 'all']",
            "the model never reads",
        ),
        ("broken.pml", "expect = 'error'", "ok"),
        ("broken.pml", "expect = 'violated'", "expected"),
        ("absent.pml", "expect = 'error'", "there is no file"),
        ("*.txt", "", "no file matches"),
        (
            "endless.pml",
            "arguments = ['--max-time=0.2', '--no-reduce']",
            "",
        ),
    ];
    let each = cases.map(|(model, rest, _)| format!("[[case]]\r\nmodel = '{model}'\r\n{rest}\r\n"));
    folder.write("pml-check.toml", format!("\u{feff}{}", each.concat()));
    let marks = marks(&folder, "");
    assert_eq!(marks.len(), cases.len());
    for (mark, (model, rest, start)) in marks.iter().zip(cases) {
        let fits = match model {
            "endless.pml" => mark.contains("is incomplete (time)"),
            _ => mark.starts_with(&format!("{model}: {start}")),
        };
        assert!(fits, "{rest}: {mark}");
    }
}

#[test]
fn a_mistake_in_the_manifest_has_its_place() {
    for (line, message) in [
        ("expects = 'holds'", "unknown field `expects`"),
        ("expect = 'hold'", "expected \"holds\""),
        ("arguments = ['--fiar']", "unexpected argument '--fiar'"),
        (
            "arguments = ['--help']",
            "not the options of a verification",
        ),
        (
            "arguments = ['--max-memory=2G']",
            "more memory than all cases have",
        ),
    ] {
        let manifest = format!("[[case]]\nmodel = 'm.pml'\n{line}");
        let folder = Folder::new().with("pml-check.toml", manifest);
        let ran = folder.run("test --max-memory 1G").exits(2);
        ran.logs(message).logs("pml-check.toml:3:");
    }
    let empty = Folder::new().with("pml-check.toml", "");
    empty.run("test").exits(2).logs("no `[[case]]`");
}

#[test]
fn a_goal_adds_to_the_checks_and_its_trail_replays() {
    let folder = Folder::with_model("byte x; init { x = 1 }");
    assert_eq!(
        folder.verdicts("m.pml --goal one=x==1"),
        "safety holds, one holds"
    );
    folder.run("m.pml --goal one=x==1").exits(0);
    folder.run("replay m.pml").exits(0).prints("one: reached");
}
