//! One run of a model in the interpreter, with no reduction: for replay and simulation.
#![allow(unused)]

use crate::{Check, Counterexample, Fault, Misfit, Move, Pid, Step, Subject};
use pml_model::{ChannelType, Expr, LocationId, ProctypeId, VariableId};
use std::sync::atomic::AtomicBool;

pub struct Run<'a>(Subject<'a>);

/// A moment of a run. Equal snapshots are the same state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Snapshot(Vec<u8>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process {
    pub pid: Pid,
    pub proctype: ProctypeId,
    pub location: LocationId,
}

/// One element of a global, or of one process's local.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell {
    pub pid: Option<Pid>,
    pub variable: VariableId,
    pub element: u32,
}

/// The value of a `chan` variable.
pub type ChannelId = u8;

#[derive(Clone, Debug)]
pub struct Channel<'a> {
    /// The declaration that made it.
    pub declared: Cell,
    pub ty: &'a ChannelType,
    pub messages: Vec<Vec<i32>>,
}

/// What one move did.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// Each store in order, with the value stored, whether or not that changed anything.
    pub writes: Vec<Write>,
    /// A rendezvous has a send and a receive.
    pub messages: Vec<Message>,
    /// One for each `printf`.
    pub printed: Vec<String>,
    pub created: Vec<Pid>,
    pub faults: Vec<Fault>,
}

#[derive(Clone, Copy, Debug)]
pub struct Write {
    pub cell: Cell,
    pub old: i32,
    pub new: i32,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub pid: Pid,
    pub channel: ChannelId,
    pub sent: bool,
    /// Where in the queue it was put, or taken from.
    pub position: u32,
    pub fields: Vec<i32>,
}

impl<'a> Run<'a> {
    /// `check` says whether a never claim or the monitor runs too. `stop` ends a long `d_step`.
    pub fn start(subject: Subject<'a>, check: Check, stop: &'a AtomicBool) -> Result<Self, Fault> {
        unimplemented!()
    }

    /// What can happen next: only the moves of the process in an atomic sequence, if it has any.
    /// None at the end of a run.
    pub fn moves(&mut self) -> Vec<Move> {
        unimplemented!()
    }

    /// None if it is not one of [`Run::moves`]. After a fatal fault the run is over, and its
    /// state is as it was when the faulty statement began.
    pub fn take(&mut self, chosen: Move) -> Option<Effects> {
        unimplemented!()
    }

    /// Whether the last move began an atomic sequence, or went on with one, and it is not blocked.
    pub fn is_inside_atomic(&mut self) -> bool {
        unimplemented!()
    }

    /// Takes a whole step, giving the effects of each move, or else why it cannot be taken.
    pub fn take_step(&mut self, step: &Step) -> Result<Vec<Effects>, String> {
        unimplemented!()
    }

    /// Every whole step from here, with the state that it ends in, or None after a fatal fault.
    pub fn steps(&mut self) -> Vec<(Step, Option<Snapshot>)> {
        unimplemented!()
    }

    /// The state just before the first assertion that fails in `chosen`, even inside a `d_step`.
    pub fn before_failure(&mut self, chosen: Move) -> Option<Snapshot> {
        unimplemented!()
    }

    pub fn snapshot(&self) -> Snapshot {
        unimplemented!()
    }

    /// Goes back, or forward, to a snapshot of this same run.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        unimplemented!()
    }

    /// The live processes, in order of pid.
    pub fn processes(&self) -> Vec<Process> {
        unimplemented!()
    }

    /// The processes that fairness regards as enabled. A waiting rendezvous receiver is not.
    pub fn enabled(&mut self) -> Vec<Pid> {
        unimplemented!()
    }

    pub fn read(&self, cell: Cell) -> i32 {
        unimplemented!()
    }

    /// The value of any expression or part of one, as process `pid` sees it.
    pub fn evaluate(&mut self, expression: &Expr, pid: Option<Pid>) -> Result<i32, Fault> {
        unimplemented!()
    }

    /// The live channels have the ids from 1 to some number.
    pub fn channel(&self, id: ChannelId) -> Option<Channel<'a>> {
        unimplemented!()
    }
}

/// Re-executes a counterexample, and checks that it shows what it says.
pub fn confirm(subject: Subject, counterexample: &Counterexample) -> Result<(), Misfit> {
    unimplemented!()
}
