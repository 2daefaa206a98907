//! What the README and docs/ show must be what the program does.
//!
//! In a `console` block, each `$ pml-check` line is run and must print the lines below it, apart
//! from times; a line of `...` stands for any number of lines. `$ cat FILE` creates that file. A
//! page's commands share a folder, which starts with a copy of specs/.

use crate::support::{Folder, repository, untimed};
use std::fs;
use std::path::PathBuf;

fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(repository(folder)).unwrap();
    entries.map(|entry| entry.unwrap().path())
}

/// Each page's file name and text.
fn pages() -> impl Iterator<Item = (String, String)> {
    let docs = files_in("docs").filter(|path| path.extension().is_some_and(|it| it == "md"));
    docs.chain([repository("README.md")]).map(|path| {
        let name = path.file_name().unwrap().display().to_string();
        let text = fs::read_to_string(path).unwrap();
        (name, text.replace("\r\n", "\n"))
    })
}

/// Each command in a `console` block, with the text shown below it.
fn transcripts(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let blocks = page.split("```console").skip(1);
    blocks
        .flat_map(|rest| rest.split("\n```").next().unwrap().split("\n$ ").skip(1))
        .map(|entry| entry.split_once('\n').unwrap_or((entry, "")))
}

fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().collect()
}

#[test]
fn only_an_ellipsis_excuses_a_difference() {
    let printed = ["a", "b", "c"];
    assert!(fits(&["a", "...", "c"], &printed));
    assert!(!fits(&["a", "c"], &printed));
    assert!(!fits(&["...", "b"], &printed));
    assert!(!fits(&["...", "c", "...", "a", "..."], &printed));
}

#[test]
fn commands_print_what_is_shown() {
    let (mut commands, mut stale) = (0, String::new());
    for (name, page) in pages() {
        let folder = Folder::new();
        for spec in files_in("specs") {
            let copy = format!("specs/{}", spec.file_name().unwrap().display());
            folder.write(&copy, fs::read(spec).unwrap());
        }
        for (command, shown) in transcripts(&page) {
            match command.split_once(' ') {
                Some(("cat", file)) => folder.write(file, shown),
                Some(("pml-check", arguments)) => {
                    commands += 1;
                    let printed = folder.run(arguments).screen();
                    if !fits(&lines(&untimed(shown)), &lines(&printed)) {
                        stale += &format!("\n{name}: $ {command}\n{printed}");
                    }
                }
                _ => panic!("{name}: cannot run `{command}`"),
            }
        }
    }
    assert!(commands > 0);
    assert!(stale.is_empty(), "these now print otherwise:\n{stale}");
}

/// For the commands that are shown with no output, on a line of their own or between backticks.
#[test]
fn every_option_in_a_command_exists() {
    let folder = Folder::new();
    let overview = folder.run("--help-all").stdout;
    let mut options = 0;
    for (name, page) in pages() {
        let pieces = page.split(['\n', '`', '|', '#']).map(str::trim);
        for arguments in pieces.filter_map(|piece| piece.strip_prefix("pml-check ")) {
            let first = arguments.split(' ').next().unwrap();
            let help = if overview.contains(&format!("\n  {first} ")) {
                &folder.run(&format!("{first} --help")).stdout
            } else {
                &overview
            };
            for option in long_options(arguments) {
                options += 1;
                assert!(
                    long_options(help).any(|known| known == option),
                    "{name}: `pml-check {arguments}` has an unknown option, {option}"
                );
            }
        }
    }
    assert!(options > 0);
}

fn long_options(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| it != '-' && !it.is_alphanumeric());
    words.filter(|word| word.starts_with("--"))
}
