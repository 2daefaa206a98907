//! Standard output and standard error. Colour follows the terminal and `NO_COLOR`.

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use pml_check::Error;
use pml_source::{Diagnostic, Sources, printable};
use std::borrow::Cow;
use std::io::{self, BufWriter, ErrorKind, Write};

const NOTE: Style = AnsiColor::Cyan.on_default().bold();

/// Writes styled text for people to standard output.
pub fn show(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let buffered: Box<dyn Write> = Box::new(BufWriter::new(io::stdout()));
    let mut out = AutoStream::new(buffered, AutoStream::choice(&io::stdout()));
    written(write(&mut out).and_then(|()| out.flush()))
}

/// Writes data for programs to standard output, as it is.
pub fn emit(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let mut out = BufWriter::new(io::stdout().lock());
    written(write(&mut out).and_then(|()| out.flush()))
}

/// Writes JSON to standard output.
pub fn emit_json(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    emit(|out| write(&mut JsonEscaper(out)))
}

/// Escapes the characters that JSON allows in a string, but that could steer a terminal.
struct JsonEscaper<'a>(&'a mut dyn Write);

impl Write for JsonEscaper<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().all(|&byte| byte <= b'~') {
            return self.0.write(bytes);
        }
        // Formatters and serialisers write whole characters.
        for c in String::from_utf8_lossy(bytes).chars() {
            match printable(c.encode_utf8(&mut [0; 4])) {
                Cow::Borrowed(text) => self.0.write_all(text.as_bytes())?,
                Cow::Owned(_) => write!(self.0, "\\u{:04x}", c as u32)?,
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A reader that closes the pipe has seen all it wants, which is no error.
pub fn written(result: io::Result<()>) -> Result<(), Error> {
    match result {
        Err(why) if why.kind() != ErrorKind::BrokenPipe => Err(unwritable(why)),
        _ => Ok(()),
    }
}

pub fn unwritable(why: io::Error) -> Error {
    Error::new(format!("cannot write the output: {why}"))
}

/// Writes a line of styled text to standard error, where a failure has nobody to be told to.
pub fn log(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

pub fn note(text: &str) {
    log(&format!("{NOTE}note{NOTE:#}: {}", printable(text)));
}

pub fn warn(diagnostic: &Diagnostic, sources: &Sources) {
    log(&(diagnostic.render(sources, true) + "\n"));
}
