//! A random model, with one statement to a line.
//!
//! Values stay below 3, so that models are small. Most variables and channel ends belong to one
//! process, since that is where reductions act, and where one stray use must stop them.

mod channel;
mod expression;
mod process;
mod profile;
mod property;
mod statement;

use channel::Channel;
use fastrand::Rng;
use profile::{Feature, Profile};

pub use property::{GOAL, MONITOR};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Full,
    /// Leaves out what SPIN refuses, or is known to get wrong.
    Spin,
}

/// The same seed always gives the same text.
pub fn generate(seed: u64, dialect: Dialect) -> String {
    let mut random = Rng::with_seed(seed);
    let mut generator = Generator {
        profile: Profile::draw(&mut random, dialect),
        dialect,
        proctypes: 2 + usize::from(random.bool()) + usize::from(random.u8(..8) == 0),
        fields: 1 + usize::from(random.u8(..4) == 0),
        sharing: [5, 15, 35][random.usize(..3)],
        random,
        text: String::new(),
        indent: 0,
        label: String::new(),
        channels: Vec::new(),
        actives: Vec::new(),
        current: 0,
        landmarks: Vec::new(),
    };
    generator.line(format!("// Seed {seed}: {}", generator.profile.name));
    generator.globals();
    generator.processes();
    generator.properties();
    generator.text
}

struct Generator {
    random: Rng,
    profile: Profile,
    dialect: Dialect,
    proctypes: usize,
    /// Of every message.
    fields: usize,
    /// The percentage of accesses that go to variables which all processes use.
    sharing: u8,
    text: String,
    indent: usize,
    /// Goes in front of the next line.
    label: String,
    channels: Vec<Channel>,
    /// For each proctype, how many instances exist at the start.
    actives: Vec<usize>,
    /// The proctype that is being written.
    current: usize,
    /// The labels so far, each with its proctype.
    landmarks: Vec<(usize, String)>,
}

impl Generator {
    fn globals(&mut self) {
        let first = self.value();
        self.line(format!("byte g0 = {first}, g1, fixed = 1, own[9];"));
        (0..self.proctypes).for_each(|owner| self.line(format!("byte m{owner};")));
        self.line("byte scratch, unread, runs, locked, served;");
        if self.has(Feature::Data) {
            self.line("typedef Record { bit flag; short cells[2] = 1; unsigned narrow : 2 };");
            self.line("Record table[2];");
        }
        if self.has(Feature::Hidden) {
            self.line("hidden byte secret;");
        }
        self.declare_channels();
    }

    fn line(&mut self, line: impl AsRef<str>) {
        let (indent, label) = ("  ".repeat(self.indent), std::mem::take(&mut self.label));
        self.text.extend([&indent, &label, line.as_ref(), "\n"]);
    }

    fn block(&mut self, open: impl AsRef<str>, close: &str, body: impl FnOnce(&mut Self)) {
        self.line(open);
        self.indented(body);
        self.line(close);
    }

    fn indented(&mut self, body: impl FnOnce(&mut Self)) {
        self.indent += 1;
        body(self);
        self.indent -= 1;
    }

    fn has(&self, feature: Feature) -> bool {
        self.profile.has(feature)
    }

    fn is_full(&self) -> bool {
        self.dialect == Dialect::Full
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    /// Never true in a model without the feature.
    fn uses(&mut self, feature: Feature, percent: u8) -> bool {
        self.has(feature) && self.chance(percent)
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    fn value(&mut self) -> u8 {
        self.pick(&[0, 0, 1, 1, 2])
    }
}
