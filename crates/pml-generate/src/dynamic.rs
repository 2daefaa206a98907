//! A random program whose processes come and go, with one statement to a line.
//!
//! Most of it cannot tell in which order processes start, or when they are removed, so that the
//! reductions for such programs act. Each program also gets a few of the things that could tell.

use fastrand::Rng;

/// What a program may do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trait {
    Pids,
    ProcessCount,
    ChannelNumbers,
    Comparisons,
    Remote,
    /// So many channels to a process that three of them reach the limit of 255.
    ManyChannels,
    /// A caller does not wait for its answer.
    Forgets,
    /// The channel for the answer goes in a message: down from the caller, or through a server.
    Mails,
    Server,
    /// A callee hands its own channel to its caller, or to everybody.
    Leaks,
    /// Two callees share a channel.
    Shares,
    Senses,
    Rendezvous,
    Timeout,
    Loops,
    Labels,
    Atomic,
    Prints,
    SecondRoot,
    Bystander,
}

use Trait::*;

#[rustfmt::skip]
const CHANCES: [(Trait, u8); 20] = [
    (Pids, 8), (ProcessCount, 6), (ChannelNumbers, 6), (Comparisons, 8), (Remote, 8), (ManyChannels, 10),
    (Forgets, 35), (Mails, 30), (Server, 25), (Leaks, 15), (Shares, 30), (Senses, 30), (Rendezvous, 30),
    (Timeout, 15), (Loops, 30), (Labels, 20), (Atomic, 25), (Prints, 25), (SecondRoot, 30), (Bystander, 25),
];

const FORMULAS: [&str; 5] = [
    "[] (g != 2)",
    "<> (g == 1)",
    "[] <> (g == 0)",
    "<> [] (g != 1)",
    "[] (g == 1 -> <> (g == 2))",
];

struct Program {
    random: Rng,
    traits: Vec<Trait>,
    functions: usize,
    text: String,
}

/// The same seed always gives the same text.
pub fn generate_dynamic(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let traits = CHANCES
        .iter()
        .filter(|it| random.u8(..100) < it.1)
        .map(|it| it.0)
        .collect();
    let mut program = Program {
        functions: random.usize(1..=3),
        random,
        traits,
        text: String::new(),
    };
    program.line(format!("// Dynamic seed {seed}\nbyte g, seen, cells[2];\nchan shared;\nchan post = [1] of {{ chan }};"));
    program.line("typedef Pair { chan answer; byte number };");
    if program.has(Server) {
        program.line("active proctype server() {\n  chan reply;\n  end: do\n  :: post?reply;");
        program.statement(0, program.functions);
        program.line("  reply!1;\n  od\n}");
    }
    (0..program.functions).for_each(|number| program.function(number));
    for root in ["init", "active proctype other()"]
        .into_iter()
        .take(1 + usize::from(program.has(SecondRoot)))
    {
        program.line(format!("{root} {{"));
        program.body(0, root == "init");
        program.line("}");
    }
    // A process that never stops, so that fairness can matter.
    if program.has(Bystander) {
        program.line("active proctype bystander() {\n  do\n  :: cells[1] = 1 - cells[1];\n  od\n}");
    }
    let formula = program.pick(&FORMULAS);
    program.line(format!("ltl f {{ {formula} }}"));
    program.text
}

impl Program {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    fn uses(&mut self, wanted: Trait, percent: u8) -> bool {
        self.has(wanted) && self.random.u8(..100) < percent
    }

    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.random.usize(..options.len())]
    }

    /// It answers on the channel in its record, or else on one that it is sent.
    fn function(&mut self, number: usize) {
        self.line(format!("proctype f{number}(Pair given; chan mail) {{"));
        self.body(number + 1, false);
        self.line("  chan reply;\n  if\n  :: mail == 0; reply = given.answer;\n  :: else; mail?reply;\n  fi;");
        if self.uses(Leaks, 50) {
            let leak = self.pick(&["  shared = own;", "  post!own;"]);
            self.line(leak);
        }
        let answer = self.pick(&["reply!1", "reply!1", "reply!given.number", "reply!g"]);
        self.line(format!("  last: {answer};"));
        if self.random.u8(..4) == 0 {
            self.statement(0, self.functions);
        }
        self.line("}");
    }

    /// It may call the functions from `first` on.
    fn body(&mut self, first: usize, must_call: bool) {
        let capacity = u8::from(!self.uses(Rendezvous, 50));
        self.line(format!(
            "  chan own = [{capacity}] of {{ byte }};\n  chan letter = [1] of {{ chan }};"
        ));
        if self.uses(ManyChannels, 80) {
            self.line("  chan many[80] = [0] of { bit };");
        }
        self.line("  Pair pair;\n  byte x, i;\n  chan none, found;\n  pair.answer = own;");
        if must_call {
            self.call(first);
        }
        (0..self.random.usize(..3)).for_each(|_| self.statement(1, first));
    }

    fn statement(&mut self, depth: u8, first: usize) {
        let can_call = first < self.functions;
        if depth > 0 && self.uses(Labels, 30) {
            let label = self.pick(&["accept", "progress", "end"]);
            self.line(format!("  {label}{}: skip;", self.text.len()));
        }
        if depth > 0 && can_call && self.uses(Loops, 40) {
            self.line("  for (i : 1 .. 2) {");
            self.call(first);
            self.line("  };");
        } else if depth > 0 && self.uses(Atomic, 30) {
            self.line("  atomic {");
            self.simple();
            self.statement(u8::from(can_call), first);
            self.line("  };");
        } else if depth > 0 && can_call && self.random.bool() {
            let is_optional = self.random.u8(..3) == 0;
            self.line(if is_optional {
                "  if\n  :: skip;\n  ::"
            } else {
                ""
            });
            self.call(first);
            self.line(if is_optional { "  fi;" } else { "" });
        } else if depth > 0 && self.uses(Server, 50) {
            self.line("  post!own;");
            self.wait();
        } else if depth > 0 && self.uses(Leaks, 40) {
            let taken = self.pick(&["post?found", "shared != 0; found = shared"]);
            let used = self.pick(&["found!1", "x = len(found)", "skip"]);
            self.line(format!("  end{}: {taken};\n  {used};", self.text.len()));
        } else if depth > 0 && self.uses(Comparisons, 50) {
            self.line("  seen = (shared == own);\n  assert(!seen || g != 1);");
        } else if depth > 0 && self.uses(ChannelNumbers, 50) {
            self.line("  x = own;\n  assert(x % 3 != 0 || g == 0);");
        } else if depth > 0 && self.uses(Loops, 15) {
            self.line("  do\n  :: g = (g + 1) % 3;\n  :: g == 2; break;\n  od;");
        } else {
            self.simple();
        }
    }

    fn call(&mut self, first: usize) {
        for _ in 0..1 + u8::from(self.uses(Shares, 35)) {
            let callee = self.random.usize(first..self.functions);
            let result = if self.uses(Pids, 40) { "seen = " } else { "" };
            match self.uses(Mails, 60) {
                true => self.line(format!(
                    "  {result}run f{callee}(pair, letter);\n  letter!own;"
                )),
                false => self.line(format!("  {result}run f{callee}(pair, none);")),
            }
        }
        if self.random.u8(..4) == 0 {
            self.simple();
        }
        self.wait();
    }

    fn wait(&mut self) {
        let other = if self.uses(Senses, 40) {
            self.pick(&["else", "empty(own)", "g == 1"])
        } else if self.uses(Timeout, 50) {
            "timeout"
        } else if self.uses(Forgets, 40) {
            return;
        } else {
            let receive = self.pick(&["  own?_;", "  own?x;", "  own?g;"]);
            return self.line(receive);
        };
        self.line(format!("  if\n  :: own?_;\n  :: {other}; g = 2;\n  fi;"));
    }

    fn simple(&mut self) {
        let statement = if self.uses(Pids, 50) {
            self.pick(&["assert(_pid != 3)", "g = _pid % 3", "assert(seen != 2)"])
        } else if self.uses(ProcessCount, 50) {
            self.pick(&["_nr_pr < 3", "assert(_nr_pr < 4)"])
        } else if self.uses(Remote, 50) {
            self.pick(&["g = f0@last", "assert(!f0[2]@last)", "g = f0:x % 3"])
        } else if self.uses(Prints, 50) {
            self.pick(&[
                r#"printf("%d %d", g, _pid)"#,
                r#"printf("%d", cells[g])"#,
                r#"printf("%d", 2 / (2 - g))"#,
            ])
        } else {
            self.pick(&[
                "g = 1",
                "g = 0",
                "g = (g + 1) % 3",
                "assert(g != 2)",
                "skip",
                "cells[0] = 1",
            ])
        };
        self.line(format!("  {statement};"));
    }
}
