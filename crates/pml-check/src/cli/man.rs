//! `pml-check man`: one page for the program and all of its commands.

use super::{Status, grammar, help, terminal};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use pml_check::Error;
use std::io::{self, Write};

pub fn run() -> Result<Status, Error> {
    terminal::emit(write_page)?;
    Ok(Status::Success)
}

fn write_page(out: &mut dyn Write) -> io::Result<()> {
    let mut program = grammar().mut_args(|option| option.hide_short_help(false));
    program.build();
    let page = Man::new(program.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    write_section(out, help::EXAMPLES)?;
    page.render_options_section(out)?;
    for command in program.get_subcommands() {
        let mut heading = Roff::new();
        heading.control(
            "SH",
            [&*format!("PML-CHECK {}", command.get_name().to_uppercase())],
        );
        heading.text([roman(command.get_about().unwrap_or_default().to_string())]);
        heading.to_writer(out)?;
        let mut options = Vec::new();
        Man::new(command.clone()).render_options_section(&mut options)?;
        let options = String::from_utf8_lossy(&options).replace(".SH OPTIONS\n", "");
        out.write_all(options.as_bytes())?;
    }
    write_section(out, help::STATUSES)
}

/// `text` is a heading, a colon and a body, whose lines are kept.
fn write_section(out: &mut dyn Write, text: &str) -> io::Result<()> {
    let (heading, body) = text.split_once(':').unwrap_or_default();
    let mut section = Roff::new();
    section
        .control("SH", [&*heading.to_uppercase()])
        .control("nf", []);
    for line in body.trim().lines() {
        section.text([roman(line.trim_start())]);
    }
    section.control("fi", []).to_writer(out)
}
