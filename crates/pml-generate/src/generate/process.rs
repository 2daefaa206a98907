//! Proctypes, and who creates them.

use super::{Feature::*, Generator, statement::Context};

impl Generator {
    pub(super) fn processes(&mut self) {
        for proctype in 0..self.proctypes {
            let is_spawned = self.has(Spawn) && proctype > 0 && (proctype == 1 || self.chance(75));
            let is_doubled = proctype == 1 && self.proctypes == 2 && self.chance(25);
            self.actives.push(if is_spawned {
                0
            } else {
                1 + usize::from(is_doubled)
            });
        }
        for proctype in 0..self.proctypes {
            self.current = proctype;
            let head = self.head();
            self.block(head, "}", Self::body);
        }
    }

    fn head(&mut self) -> String {
        let number = self.current;
        let mut head = match self.actives[number] {
            0 if self.channels.is_empty() => format!("proctype P{number}(byte k)"),
            0 => format!("proctype P{number}(byte k; chan input, output)"),
            count => format!("active [{count}] proctype P{number}()"),
        };
        if self.is_full() && self.uses(Faults, 40) {
            head = head.replace("proctype", "D_proctype");
        }
        if self.uses(Priorities, 50) {
            head += &format!(" priority {}", self.random.u8(1..4));
        }
        if self.uses(Scheduling, 40) {
            head += &format!(" provided (g0 != {})", self.random.u8(1..3));
        }
        head + " {"
    }

    fn body(&mut self) {
        let first = self.pick(&["0", "0", "0", "1", "_pid % 3", "g0"]);
        let ty = if self.has(Data) {
            self.pick(&["byte", "short", "int"])
        } else {
            "byte"
        };
        self.line(format!("{ty} a = {first}, b, i, pair[2];"));
        if self.has(Data) {
            self.line("Record record;");
        }
        if self.actives[self.current] > 0 {
            self.line("byte k = _pid % 2;");
        }
        if self.has(Mobile) {
            let capacity = self.capacity();
            self.line(format!("chan mine = {};", self.channel_type(capacity)));
            self.line("chan link;");
            if !self.uses(Faults, 50) {
                self.line("link = c0;");
            }
        }
        if self.current == 0 && self.has(Spawn) {
            if self.chance(50) {
                self.block("atomic {", "};", Self::spawn_all);
            } else {
                self.spawn_all();
            }
        }

        if self.has(Waiter) && self.current + 1 == self.proctypes {
            return self.wait();
        }
        let style = self.random.u8(..if self.has(Loops) { 7 } else { 10 });
        let length = if style < 4 {
            2
        } else {
            self.random.usize(2..5)
        };
        for position in 0..length {
            if position < 2 {
                self.mark(format!("L{position}"));
            }
            if style < 4 && position == 1 {
                if self.chance(60) {
                    self.label += "end: ";
                }
                self.selection(true, Context::default());
            } else {
                self.statement(Context::default());
            }
        }
        if (4..7).contains(&style) {
            let label = self.pick(&["L0", "L1"]);
            self.line(format!("goto {label};"));
        }
    }

    fn wait(&mut self) {
        let guard = if self.uses(Timeout, 60) {
            "timeout".into()
        } else {
            self.guard()
        };
        self.mark("L0".into());
        self.line(guard + ";");
        self.line("served = true;");
        if self.chance(40) {
            self.line("served = false;");
            self.line("goto L0;");
        }
    }

    /// Labels the next statement.
    pub(super) fn mark(&mut self, label: String) {
        self.label += &format!("{label}: ");
        self.landmarks.push((self.current, label));
    }

    fn spawn_all(&mut self) {
        for proctype in 1..self.proctypes {
            if self.actives[proctype] == 0 {
                let run = self.run(proctype);
                self.line(run);
            }
            if self.chance(35) {
                self.simple(Context::default());
            }
        }
    }

    /// A `run` that may come up again and again, and so has a limit.
    pub(super) fn spawn_again(&mut self) {
        let spawned = (1..self.proctypes).filter(|&it| self.actives[it] == 0);
        let proctype = self.pick(&spawned.collect::<Vec<_>>());
        let limit = if self.uses(ProcessCount, 70) {
            "_nr_pr < 3;"
        } else {
            "runs < 1; runs++;"
        };
        let run = self.run(proctype);
        self.line(format!("atomic {{ {limit} {run} }};"));
    }

    fn run(&mut self, proctype: usize) -> String {
        let mut arguments = self.pick(&["0", "1", "a", "g0"]).to_owned();
        if !self.channels.is_empty() {
            for sends in [false, true] {
                let channel = match self.end_of(proctype, sends) {
                    _ if self.uses(Mobile, 50) => self.pick(&["mine", "mine", "link"]).into(),
                    Some(channel) => channel.name,
                    None => format!("ring[{}]", self.pick(&["0", "1", "g0 % 2"])),
                };
                arguments += &format!(", {channel}");
            }
        }
        let result = if self.chance(15) { "unread = " } else { "" };
        let priority = if self.uses(Priorities, 40) {
            " priority 2"
        } else {
            ""
        };
        format!("{result}run P{proctype}({arguments}){priority};")
    }
}
