//! The library, as an editor or a browser embeds it: with no disk, and a clock of its own.

use pml_check::{Clock, FileSystem, Files, Kind, Replay, Request, Settings, Shortfall, Verdict};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

struct Buffers(Vec<(&'static str, Vec<u8>)>);

impl FileSystem for Buffers {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        let found = self.0.iter().find(|(name, _)| path == *name);
        Ok(Box::new(&found.ok_or(io::ErrorKind::NotFound)?.1[..]))
    }

    fn identify(&self, path: &Path) -> Option<PathBuf> {
        self.open(path).ok().map(|_| path.to_owned())
    }
}

#[test]
fn every_file_comes_from_the_supplied_file_system() {
    let files = |trail: &[u8]| {
        let model = "#include \"n.h\"\ninit { printf(\"{\\\"n\\\":%d}\\n\", N) }";
        Files::new(Buffers(vec![
            ("m.pml", model.into()),
            ("lib/n.h", "#define N 2".into()),
            ("p.ltl", "ltl p { [] true }".into()),
            ("one.rml", "one matches {n: 1}; Main = one;".into()),
            ("trail", trail.into()),
        ]))
    };
    let request = Request::new("m.pml").files(files(&[])).include("lib");
    let checker = (request.properties("p.ltl").monitor("one.rml").load()).unwrap();
    let outcome = checker.verify(&Settings::default());
    let mut trail = Vec::new();
    let found = &outcome.check("monitor").unwrap().counterexamples[0];
    checker.write_trail(&mut trail, found, true).unwrap();
    let replay = Replay::open_in(files(&trail), "m.pml", "trail").unwrap();
    assert_eq!(replay.counterexample.kind, Kind::Monitor);
}

/// An hour passes each time that it is read.
#[derive(Debug)]
struct Racing(AtomicU64);

impl Clock for Racing {
    fn now(&self) -> Duration {
        Duration::from_secs(3600 * self.0.fetch_add(1, Ordering::Relaxed))
    }
}

#[test]
fn the_time_limit_follows_the_supplied_clock() {
    static CLOCK: Racing = Racing(AtomicU64::new(0));
    let model = "int a, b; init { do :: a++ :: b = b + a od }";
    let checker = Request::from_text("m.pml", model).load().unwrap();
    let outcome = checker.verify(&Settings {
        clock: &CLOCK,
        max_time: Some(Duration::from_secs(5 * 3600)),
        max_memory: Some(256 << 20),
        ..Settings::default()
    });
    assert!(outcome.timed_out);
    let stopped = Verdict::Incomplete(Shortfall::Stopped);
    assert_eq!(outcome.results[0].verdict, stopped);
}
