//! `lint`, `--message-format`, and the place of a violation.

use crate::support::{Folder, text};

const FAILS: &str =
    "byte x;\ninit {\n  d_step {\n    x = 3;\n    assert(x % 2 == 0);\n    x = 4\n  }\n}\n";

#[test]
fn a_violation_has_a_message_and_a_place() {
    for (model, options, line, column, part) in [
        (FAILS, "", 5, 5, "init fails `assert(x % 2 == 0)`"),
        (
            "bit a;\ninit { a = 1;\n a == 0 }",
            "",
            3,
            2,
            "init waits at line 3",
        ),
        (
            "byte a[1], i;\ninit { i = 1;\n  a[i] = 1 }",
            "",
            3,
            3,
            "a run-time error",
        ),
        (
            "bit a; init { skip }\n ltl f { <> a }",
            "--ltl f",
            2,
            2,
            "<> a",
        ),
        (
            "bit a; init { do\n:: a = !a od }",
            "--progress",
            2,
            4,
            "non-progress",
        ),
        (
            "bit a; init { skip }",
            "--reach a",
            1,
            1,
            "no run reaches it",
        ),
    ] {
        let folder = Folder::with_model(model);
        let json = folder
            .run(&format!("m.pml --json {options}"))
            .exits(1)
            .json();
        let violation = &json["checks"][0]["violation"];
        assert!(text(&violation["message"]).contains(part), "{violation}");
        assert_eq!(
            [&violation["line"], &violation["column"]],
            [line, column],
            "{violation}"
        );
    }
}

#[test]
fn each_format_keeps_users_text_as_text() {
    let name = "a,b:c%\n d.pml";
    let folder = Folder::new().with("m.pml", FAILS);
    let run = |name, format| {
        folder
            .run(&format!("'{name}' --no-trail --message-format {format}"))
            .exits(1)
    };
    let message = "safety is violated: an assertion fails in step 1: init fails `assert(x % 2 == 0)` at line 5";
    assert_eq!(
        run("m.pml", "short").screen(),
        format!("m.pml:5:5: error: {message}\n")
    );
    if cfg!(unix) {
        folder.write(name, FAILS);
        let data = message.replace('%', "%25");
        let command =
            format!("::error file=a%2Cb%3Ac%25%0A d.pml,line=5,col=5,title=assertion::{data}\n");
        assert_eq!(run(name, "github").screen(), command);
        let sarif = run(name, "sarif").json();
        let result = &sarif["runs"][0]["results"][0];
        let location = &result["locations"][0]["physicalLocation"];
        assert_eq!(
            location["artifactLocation"]["uri"],
            "a%2Cb%3Ac%25%0A%20d.pml"
        );
        assert_eq!(location["region"]["startLine"], 5);
        assert_eq!(result["message"]["text"], message);
    }
}

#[test]
fn errors_and_warnings_take_the_format_too() {
    let folder = Folder::with_model("byte x;\ninit { x = 1 < x < 2 }");
    let short = |line| {
        folder
            .run(&format!("m.pml --message-format short {line}"))
            .logs_nothing()
    };
    short("")
        .exits(0)
        .prints("m.pml:2:18: warning: comparisons do not chain");
    short("--deny all").exits(1).prints("m.pml:2:18: error: ");
    assert_eq!(short("--allow all").exits(0).stdout, "");
    short("--reach nothing")
        .exits(2)
        .prints("m.pml:1:1: error: cannot find")
        .prints("(in --reach)");
    short("--bitstate --max-memory 40M")
        .exits(3)
        .prints("warning: safety is incomplete");
    let both = folder
        .run("m.pml --json --message-format short")
        .logs("m.pml:2:18: warning");
    assert_eq!(both.json()["checks"][0]["verdict"], "holds");
}

#[test]
fn lint_reads_every_file_and_searches_none() {
    let folder = Folder::with_model(FAILS)
        .with("doubtful.pml", "byte x; init { x = 1 < x < 2 }")
        .with(
            "wrong.pml",
            "init { skip }\nltl a { <> timeout }\nltl b { [] timeout }",
        )
        .with("wrong.rml", "Main = ;");
    assert_eq!(folder.run("lint m.pml").exits(0).screen(), "");
    folder
        .run("lint doubtful.pml")
        .exits(0)
        .logs("warning[chained-comparison]");
    folder.run("lint doubtful.pml --deny all").exits(1);
    folder
        .run("lint wrong.pml --allow all")
        .exits(2)
        .logs("`timeout`");
    let ran = folder.run("lint wrong.pml absent.pml wrong.rml doubtful.pml --message-format short");
    let ran = ran
        .exits(2)
        .prints("wrong.pml:2:12: error")
        .prints("wrong.pml:3:12: error");
    let ran = ran
        .prints("absent.pml:1:1: error: cannot read")
        .prints("wrong.rml:1:8: error");
    ran.prints("doubtful.pml:1:26: warning");
}
