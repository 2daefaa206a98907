//! Files as people save them, and output that has nowhere to go.

use crate::support::{Folder, Ran, spec};
use std::fs;

#[test]
fn a_model_gives_the_same_result_however_it_was_saved() {
    let clean = fs::read_to_string(spec("philosophers.pml")).unwrap();
    let windows = clean.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    let screen = |bytes: &[u8]| {
        let folder = Folder::new().with("m.pml", bytes);
        folder.run("m.pml").exits(1).screen() + &folder.run("replay m.pml").exits(0).screen()
    };
    let expected = screen(clean.as_bytes());
    for (how, bytes) in [
        ("CRLF", windows.clone().into_bytes()),
        ("CR alone", clean.replace('\n', "\r").into_bytes()),
        ("a byte-order mark", marked.clone().into_bytes()),
        (
            "UTF-16LE",
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ),
        (
            "UTF-16BE",
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ),
        ("Latin-1", [b"/* d\xeener */", clean.as_bytes()].concat()),
        ("no final newline", clean.trim_end().into()),
    ] {
        assert_eq!(screen(&bytes), expected, "{how}");
    }
}

#[test]
fn spaces_and_accents_in_a_path_work_and_are_quoted_for_the_shell() {
    let folder = Folder::new().with(
        "my models/dîner 1.pml",
        fs::read(spec("lock1.pml")).unwrap(),
    );
    let replay = "replay 'my models/dîner 1.pml' 'dîner 1.pml.safety.trail'";
    folder
        .run("'my models/dîner 1.pml'")
        .exits(1)
        .prints(replay);
    folder.run(replay).exits(0);
}

#[test]
fn a_quote_pasted_from_slides_is_named() {
    let folder = Folder::with_model("init { printf(\u{201c}hi\u{201d}) }");
    folder
        .run("m.pml")
        .exits(2)
        .logs("m.pml:1:15")
        .logs("U+201C");
}

#[test]
fn a_trail_that_cannot_be_written_costs_no_verdict() {
    let folder = Folder::with_spec("lock1.pml").with("taken", "a file, not a folder");
    let line = "lock1.pml --trail-dir taken --html taken/page.html";
    folder
        .run(line)
        .exits(1)
        .prints("deadlock")
        .logs("safety.trail")
        .logs("page.html");
    let json = folder.run(&format!("{line} --json")).exits(1).json();
    assert!(json["checks"][0]["violation"]["trail"].is_null());
}

#[test]
fn nothing_is_left_behind_but_the_trail_and_the_page() {
    let folder = Folder::with_spec("lock1.pml").with("page.html", "");
    folder.run("lock1.pml --no-trail").exits(1);
    assert_eq!(folder.names(), ["lock1.pml", "page.html"]);
    folder.run("lock1.pml --html page.html").exits(1);
    assert_eq!(
        folder.names(),
        ["lock1.pml", "lock1.pml.safety.trail", "page.html"]
    );
    assert!(folder.read("page.html").contains("</html>"));
}

#[test]
fn a_page_replaces_only_a_page_of_ours() {
    let theirs = "<!doctype html>\n<title>My notes on pml-check</title>";
    let folder = (Folder::with_spec("lock1.pml").with("lock0.pml", "init { skip }"))
        .with("notes.html", theirs)
        .with("out.N=2.html", theirs);
    folder.run("lock1.pml").exits(1);
    for line in [
        "--html lock0.pml lock1.pml",
        "lock1.pml --html notes.html",
        "lock1.pml --html out.html --sweep N=1,2",
        "replay lock1.pml --html notes.html",
    ] {
        let ran = folder.run(line).exits(2).logs("not a page of pml-check's");
        assert_eq!(ran.stdout, "");
    }
    assert_eq!(folder.read("lock0.pml"), "init { skip }");
    assert_eq!(folder.read("notes.html"), theirs);
    folder.run("lock0.pml --html page.html").exits(0);
    folder.run("lock1.pml --html page.html").exits(1);
    assert!(folder.read("page.html").contains("lock1.pml"));
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_mode_and_a_stream_is_written_in_place() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::with_spec("lock1.pml");
    let names = ["page.html", "lock1.pml.safety.trail"].map(|name| folder.path(name));
    folder.run("lock1.pml --html page.html").exits(1);
    for path in &names {
        fs::set_permissions(path, fs::Permissions::from_mode(0o600)).unwrap();
    }
    folder.run("lock1.pml --html page.html").exits(1);
    for path in &names {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    let ran = folder.run("lock1.pml --html /dev/stderr");
    ran.exits(1).logs("</html>");
    let log = fs::File::create(folder.path("log")).unwrap();
    let mut command = folder.command("lock1.pml --html /dev/stdout");
    assert_eq!(command.stdout(log).status().unwrap().code(), Some(1));
    let log = folder.read("log");
    assert!(log.starts_with("<!doctype") && log.contains("</html>\nsafety"));
}

#[test]
fn no_input_is_written_over() {
    let (model, header) = (
        "#include \"m.pml.safety.trail\"\ninit { assert(OK) }",
        "#define OK 0",
    );
    let folder = Folder::with_model(model).with("m.pml.safety.trail", header);
    folder
        .run("m.pml")
        .exits(1)
        .prints("violated")
        .logs("one of the inputs");
    folder.run("m.pml --html ./m.pml").exits(2).logs("an input");
    folder
        .run("m.pml --html m.pml.safety.trail")
        .exits(2)
        .logs("an input");
    folder.run("m.pml --trail-dir out").exits(1);
    folder
        .run("replay m.pml --trail-dir out --html m.pml")
        .exits(2)
        .logs("an input");
    assert_eq!(
        (&*folder.read("m.pml"), &*folder.read("m.pml.safety.trail")),
        (model, header)
    );
}

#[test]
fn a_closed_pipe_changes_no_status() {
    let folder =
        Folder::with_spec("lock1.pml").with("chatty.pml", r#"init { do :: printf("hi\n") od }"#);
    for (line, status) in [
        ("lock1.pml", 1),
        ("lock1.pml --json -DUNUSED", 1),
        ("replay lock1.pml", 0),
        ("simulate chatty.pml", 0),
        ("graph lock1.pml", 0),
        ("ltl p", 0),
        ("completions bash", 0),
        ("man", 0),
        ("--help", 0),
        ("absent.pml", 2),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = folder.command(line);
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status), "{line}");
    }
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let model = "init { printf(\"\x1b]0;title\x07%c\u{9b}\\n\", 27); assert(false) /* \x1b[2J */ }";
    let folder = Folder::with_model(model).with("bad.pml", "init { \x1b[2J \u{9b}2J }");
    for line in [
        "m.pml",
        "replay m.pml",
        "replay m.pml --print-only",
        "simulate m.pml --trace",
        "graph m.pml",
        "graph m.pml --states",
        "m.pml --sweep N=\x07,\u{9b} --no-trail",
        "m.pml --json -DN=\x07\u{9b} --no-trail",
        "replay m.pml --json",
        "bad.pml",
        "replay m.pml bad.pml",
        "\x1b[2J\x07.pml",
        "m.pml --\x1b[2J\x07",
    ] {
        // With colour on, nothing is stripped on the way out.
        let ran = Ran::from(
            folder
                .command(line)
                .env_remove("NO_COLOR")
                .env("CLICOLOR_FORCE", "1")
                .output()
                .unwrap(),
        );
        let shown = ran.stdout + &ran.stderr;
        let mut pieces = shown.split('\x1b');
        let mut unstyled = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit() || "[;".contains(c));
            unstyled += rest.strip_prefix('m').unwrap_or("\x1b");
        }
        assert!(
            !unstyled.contains(|c: char| c.is_control() && c != '\n'),
            "{line:?}: {shown:?}"
        );
    }
}

#[test]
fn colour_is_only_for_those_who_want_it() {
    let folder = Folder::with_spec("lock1.pml");
    let is_coloured = |variables: &[(&str, &str)]| {
        let mut command = folder.command("lock1.pml");
        command
            .env_remove("NO_COLOR")
            .envs(variables.iter().copied());
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}
