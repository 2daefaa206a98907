//! Statements, simple and compound.

use super::{Feature::*, Generator};

const DEEPEST: u8 = 3;

/// What surrounds a statement.
#[derive(Clone, Copy, Default)]
pub struct Context {
    depth: u8,
    atomic: bool,
    d_step: bool,
    /// A `break` has somewhere to go.
    looping: bool,
    /// The statement opens an option or a block, so it shares its location with others.
    first: bool,
}

impl Context {
    fn inner(self) -> Self {
        Self {
            depth: self.depth + 1,
            first: true,
            ..self
        }
    }

    fn later(self) -> Self {
        Self {
            first: false,
            ..self
        }
    }
}

impl Generator {
    pub(super) fn statement(&mut self, context: Context) {
        self.maybe_label(context);
        let compound = [50, 30, 15, 0][usize::from(context.depth.min(DEEPEST))];
        if !self.chance(compound) || self.uses(Terse, 60) {
            return self.simple(context);
        }
        let inner = context.inner();
        // SPIN refuses a label on an `unless`, and a jump to a `d_step`.
        let is_unlabelled = self.is_full() || self.label.is_empty();
        if context.d_step {
            self.selection(false, context);
        } else if context.depth < 2 && self.uses(Lock, 50) {
            self.line("atomic { !locked; locked = true };");
            self.simple(inner.later());
            self.line("locked = false;");
        } else if self.is_full() && self.has(Buffered) && self.has(Atomic) && self.uses(DStep, 20) {
            self.talk_after_d_step(inner);
        } else if self.is_full() && !self.channels.is_empty() && self.uses(Endless, 40) {
            let way_out = self.guard();
            self.line(format!(
                "atomic {{ do :: a = (a + 1) % 2 :: {way_out} -> break od }};"
            ));
        } else if self.uses(Atomic, 30) {
            self.block("atomic {", "};", |it| {
                it.sequence(
                    2,
                    Context {
                        atomic: true,
                        ..inner
                    },
                )
            });
        } else if is_unlabelled && self.uses(DStep, 25) {
            let inner = Context {
                d_step: true,
                looping: false,
                ..inner
            };
            self.block("d_step {", "};", |it| it.sequence(2, inner));
        } else if is_unlabelled && self.uses(Unless, 30) {
            self.unless(inner);
        } else if self.uses(Scratch, 30) {
            self.borrow_scratch(inner);
        } else if self.uses(Spawn, 20) {
            self.spawn_again();
        } else if self.uses(Endless, 60) {
            self.block("atomic {", "};", |it| {
                it.selection(
                    true,
                    Context {
                        atomic: true,
                        ..inner
                    },
                )
            });
        } else if self.chance(10) && !context.first {
            self.block("for (i : 0 .. 1) {", "};", |it| it.simple(inner));
        } else {
            let repeats = (!context.atomic || self.has(Endless)) && self.chance(25);
            self.selection(repeats, context);
        }
    }

    fn maybe_label(&mut self, context: Context) {
        // A label that a check observes may not open a block.
        let opens_block = self.text.ends_with("{\n");
        if context.d_step || opens_block || (!self.is_full() && (context.first || context.atomic)) {
            return;
        }
        if self.uses(Labels, 18) {
            let kind = self.pick(&["accept", "progress"]);
            self.label += &format!("{kind}{}: ", self.text.len());
        } else if !context.first && self.chance(20) {
            self.mark(format!("end{}", self.text.len()));
        }
    }

    fn sequence(&mut self, least: usize, context: Context) {
        for position in 0..self.random.usize(least..least + 2) {
            self.statement(if position == 0 {
                context
            } else {
                context.later()
            });
        }
    }

    pub(super) fn simple(&mut self, context: Context) {
        let may_block = !context.d_step || context.first || self.uses(Faults, 30);
        let talks = may_block && !self.channels.is_empty() && self.chance(45);
        let statement = match talks.then(|| self.communication(context.d_step)).flatten() {
            Some(communication) => communication,
            None if may_block && self.has(Waiter) && self.uses(Timeout, 35) => "timeout".into(),
            None if may_block && self.chance(if context.first { 30 } else { 8 }) => {
                self.condition()
            }
            None => self.action(context),
        };
        self.line(statement + ";");
    }

    /// A statement that may block.
    pub(super) fn guard(&mut self) -> String {
        let talks = !self.channels.is_empty() && self.chance(60);
        let communication = talks.then(|| self.communication(false)).flatten();
        communication.unwrap_or_else(|| self.condition())
    }

    /// Whole, in pieces, left for the step's end to finish, or two at once.
    fn event(&mut self) -> String {
        let print = self.pick(&[
            r#"printf("{\"value\": %d}\n", VALUE)"#,
            r#"printf("{\"value\": %d}\n", VALUE)"#,
            r#"printf("{\"value\": %d}", VALUE); printf("\n")"#,
            r#"atomic { printf("{\"value\": "); printf("%d}\n", VALUE) }"#,
            r#"printf("{\"value\": 1}\n{\"value\": %d}\n", VALUE)"#,
        ]);
        print.replace("VALUE", &self.expression())
    }

    /// A statement that never blocks.
    fn action(&mut self, context: Context) -> String {
        let variable = self.variable();
        if self.uses(Assertions, 15) {
            format!("assert({variable} != 2 || {})", self.comparison())
        } else if self.uses(Events, 30) {
            self.event()
        } else if self.uses(Scratch, 15) {
            format!("unread = {}", self.pick(&[&variable, "1", "255 + a"]))
        } else if self.uses(Priorities, 12) {
            format!("set_priority(_pid, {})", self.random.u8(1..4))
        } else if !context.d_step && !context.first && self.chance(6) {
            format!("select(b : 0 .. {})", self.pick(&["1", "2", "a"]))
        } else if self.label.is_empty() && self.uses(Data, 10) {
            let name = format!("late{}", self.text.len());
            format!(
                "short {name} = {} - 1; {variable} = {name} + 1",
                self.expression()
            )
        } else if self.chance(6) {
            "skip".into()
        } else if self.chance(25) {
            format!("{variable} = ({variable} + 1) % 3")
        } else {
            format!("{variable} = {}", self.expression())
        }
    }

    pub(super) fn selection(&mut self, repeats: bool, context: Context) {
        let (open, close) = if repeats {
            ("do", "od;")
        } else {
            ("if", "fi;")
        };
        let inner = Context {
            looping: context.looping || repeats,
            ..context.inner()
        };
        // Two at one location are refused.
        let has_else = !context.first && (context.d_step || self.uses(Else, 45));
        self.line(open);
        for _ in
            0..self.random.usize(1..3) + usize::from(!has_else && !repeats && self.random.bool())
        {
            self.line("::");
            self.indented(|it| {
                if context.d_step && !it.is_full() {
                    let guard = it.comparison();
                    it.line(guard + ";");
                    it.simple(inner.later());
                } else {
                    it.sequence(1, inner);
                }
                it.maybe_jump(inner);
            });
        }
        if has_else {
            self.line(":: else;");
            self.indented(|it| {
                it.simple(inner.later());
                it.maybe_jump(inner);
            });
        }
        self.line(close);
    }

    fn maybe_jump(&mut self, context: Context) {
        // SPIN refuses a jump to a `d_step`, which may follow any loop.
        if context.d_step || (!self.is_full() && self.has(DStep)) {
            return;
        }
        if context.looping
            && self.chance(if self.has(Loops) && context.depth == 1 {
                0
            } else {
                25
            })
        {
            self.line("break;");
        } else if self.uses(Goto, 20) {
            let label = self.pick(&["L0", "L1"]);
            self.line(format!("goto {label};"));
        }
    }

    /// Whether the process gets as far as the channel depends on the order of the `d_step`'s options.
    fn talk_after_d_step(&mut self, inner: Context) {
        let (guard, label) = (self.comparison(), self.pick(&["L0", "L1"]));
        self.block("atomic {", "};", |it| {
            it.line(format!(
                "d_step {{ if :: {guard} -> goto {label} :: skip fi }};"
            ));
            let guard = it.guard();
            it.line(guard + ";");
            it.simple(Context {
                atomic: true,
                ..inner.later()
            });
        });
    }

    fn unless(&mut self, inner: Context) {
        self.block("{", "} unless {", |it| it.sequence(1, inner));
        self.indented(|it| {
            let guard = it.guard();
            it.line(guard + ";");
            if it.chance(60) {
                it.simple(inner.later());
            }
        });
        self.line("};");
    }

    /// The value is safe from other processes unless the statement in the middle lets them in.
    fn borrow_scratch(&mut self, inner: Context) {
        let name = if self.uses(Hidden, 50) {
            "secret"
        } else {
            "scratch"
        };
        self.block("atomic {", "};", |it| {
            let (value, variable) = (it.expression(), it.variable());
            it.line(format!("{name} = {value};"));
            it.statement(Context {
                atomic: true,
                ..inner.later()
            });
            it.line(format!("{variable} = {name};"));
        });
    }
}
