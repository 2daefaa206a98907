//! The syntax tree. Macros and inlines are expanded; no name is resolved.

use crate::{BinaryOp, ChannelQuery, Symbol, UnaryOp};
use pml_source::Span;

#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

/// What stands at the top level of a file.
#[derive(Debug)]
pub enum Item {
    Variables(Declaration),
    Mtype {
        name: Option<Name>,
        values: Vec<Name>,
    },
    Typedef {
        name: Name,
        fields: Vec<Declaration>,
        span: Span,
    },
    Process(Box<Process>),
    Ltl {
        name: Option<Name>,
        formula: Expr,
        span: Span,
    },
}

#[derive(Debug)]
pub struct Process {
    pub kind: ProcessKind,
    pub name: Option<Name>,
    /// It is a `D_proctype`.
    pub deterministic: bool,
    /// How many instances start. Plain `active` and `init` give a 1.
    pub active: Option<Expr>,
    pub parameters: Vec<Declaration>,
    pub priority: Option<Expr>,
    pub provided: Option<Expr>,
    pub body: Vec<Statement>,
    /// Up to the body.
    pub header: Span,
    pub closing_brace: Span,
    /// Its brackets do not pair, so its statements may not be nested as they were meant.
    pub is_misnested: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessKind {
    Proctype,
    Init,
    Never,
    Trace,
    Notrace,
}

#[derive(Debug)]
pub struct Declaration {
    pub hidden: bool,
    pub ty: TypeName,
    pub variables: Vec<Declarator>,
}

#[derive(Clone, Copy, Debug)]
pub struct TypeName {
    /// A keyword, or the name of a typedef.
    pub name: Name,
    /// As in `mtype:fruit`.
    pub subtype: Option<Name>,
}

#[derive(Debug)]
pub struct Declarator {
    pub name: Name,
    pub length: Option<Expr>,
    pub width: Option<Expr>,
    pub initialiser: Option<Initialiser>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Initialiser {
    Value(Expr),
    List(Vec<Expr>),
    Channel {
        capacity: Expr,
        fields: Vec<TypeName>,
    },
}

#[derive(Debug)]
pub struct Statement {
    pub labels: Vec<Name>,
    pub kind: StatementKind,
    /// `->` follows it, as one writes after a guard.
    pub before_arrow: bool,
    /// In a process or inline body, never in a macro's. Of a `for`, just the header.
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind {
    /// It has a syntax error, which the reader has recorded.
    Unreadable,
    Declaration(Declaration),
    /// `xr` or `xs`
    Exclusive(Vec<Reference>),
    /// Also `skip` and `run`.
    Condition(Expr),
    Else,
    Assign(Reference, Expr),
    /// `++` or `--`, as `Add` or `Subtract`.
    Step(Reference, BinaryOp),
    Assert(Expr),
    Print {
        format: String,
        arguments: Vec<Expr>,
    },
    SetPriority(Box<[Expr; 2]>),
    Send {
        channel: Reference,
        values: Vec<Expr>,
        sorted: bool,
    },
    Receive {
        receive: Receive,
        keep: bool,
    },
    Goto(Name),
    Break,
    Return(Expr),
    If(Vec<Vec<Statement>>),
    Do(Vec<Vec<Statement>>),
    Block(BlockKind, Vec<Statement>),
    /// The body of an inline, and where its `return` stores.
    Call {
        result: Option<Reference>,
        body: Vec<Statement>,
    },
    /// The main statement, then the escape.
    Unless(Box<[Statement; 2]>),
    ForRange(Box<Range>, Vec<Statement>),
    ForIn {
        variable: Reference,
        source: Reference,
        body: Vec<Statement>,
    },
    /// `literal` is the form that SPIN's lexer rewrites: bare digits, a variable of only letters
    /// and digits, and no inline around it.
    Select {
        range: Box<Range>,
        literal: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Plain,
    Atomic,
    DStep,
}

/// `variable : from .. to`
#[derive(Debug)]
pub struct Range {
    pub variable: Reference,
    pub from: Expr,
    pub to: Expr,
}

#[derive(Debug)]
pub struct Receive {
    pub channel: Reference,
    pub patterns: Vec<Pattern>,
    pub anywhere: bool,
}

#[derive(Debug)]
pub enum Pattern {
    /// A literal or `eval(...)`.
    Value(Expr),
    /// A variable, `_` or an mtype name.
    Name(Reference),
}

/// `name[index].field[index]...`
#[derive(Debug)]
pub struct Reference {
    /// Never empty.
    pub path: Vec<Selector>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Selector {
    pub name: Name,
    pub index: Option<Box<Expr>>,
}

impl Reference {
    /// The name, if it has no index and no field.
    pub fn bare(&self) -> Option<Symbol> {
        match &self.path[..] {
            [Selector { name, index: None }] => Some(name.symbol),
            _ => None,
        }
    }
}

/// An expression or a formula.
#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// Without the parentheses around it.
    pub bare_span: Span,
    pub(crate) height: u16,
    /// A formula's operator lies in it, under nothing but `!`, `&&`, `||` and quantifiers.
    pub is_formula: bool,
}

#[derive(Debug)]
pub enum ExprKind {
    Number(i32),
    Reference(Reference),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
    Channel(ChannelQuery, Box<Reference>),
    Poll(Box<Receive>),
    /// `P[pid]@label`
    At(Box<Selector>, Name),
    /// `P[pid]:variable`
    RemoteRead(Box<Selector>, Box<Reference>),
    Timeout,
    NoProgress,
    Enabled(Box<Expr>),
    PcValue(Box<Expr>),
    Priority(Box<Expr>),
    Run(Box<Run>),
    Temporal(TemporalOp, Box<Expr>),
    Connective(Connective, Box<[Expr; 2]>),
    Quantified(Box<Quantified>),
}

/// `forall (variable : from .. to) body`, or the same with `exists`.
#[derive(Debug)]
pub struct Quantified {
    pub is_universal: bool,
    pub variable: Name,
    pub bounds: [Expr; 2],
    pub body: Expr,
}

#[derive(Debug)]
pub struct Run {
    pub proctype: Name,
    pub arguments: Vec<Expr>,
    pub priority: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemporalOp {
    Always,
    Eventually,
    Next,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connective {
    Implies,
    Equivalent,
    Until,
    WeakUntil,
    Release,
}

impl Expr {
    pub(crate) fn new(kind: ExprKind, span: Span) -> Self {
        let any_formula = |operands: &[Expr; 2]| operands.iter().any(|operand| operand.is_formula);
        let is_formula = match &kind {
            ExprKind::Temporal(..) | ExprKind::Connective(..) => true,
            ExprKind::Unary(UnaryOp::Not, operand) => operand.is_formula,
            ExprKind::Quantified(quantified) => quantified.body.is_formula,
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, operands) => any_formula(operands),
            _ => false,
        };
        Self {
            height: kind.height_below() + 1,
            kind,
            span,
            bare_span: span,
            is_formula,
        }
    }
}

impl ExprKind {
    fn height_below(&self) -> u16 {
        let of_all = |all: &[Expr]| all.iter().map(|each| each.height).max().unwrap_or(0);
        let of_selector =
            |selector: &Selector| selector.index.as_ref().map_or(0, |index| index.height);
        let of_reference =
            |reference: &Reference| reference.path.iter().map(of_selector).max().unwrap_or(0);
        match self {
            Self::Number(_) | Self::Timeout | Self::NoProgress => 0,
            Self::Reference(reference) => of_reference(reference),
            Self::Channel(_, channel) => of_reference(channel),
            Self::Unary(_, operand)
            | Self::Temporal(_, operand)
            | Self::Enabled(operand)
            | Self::PcValue(operand)
            | Self::Priority(operand) => operand.height,
            Self::Binary(_, operands) | Self::Connective(_, operands) => of_all(&operands[..]),
            Self::Conditional(operands) => of_all(&operands[..]),
            Self::Quantified(quantified) => of_all(&quantified.bounds).max(quantified.body.height),
            Self::Poll(receive) => {
                let fields = receive.patterns.iter().map(|pattern| match pattern {
                    Pattern::Value(value) => value.height,
                    Pattern::Name(reference) => of_reference(reference),
                });
                fields.fold(of_reference(&receive.channel), u16::max)
            }
            Self::At(process, _) => of_selector(process),
            Self::RemoteRead(process, variable) => of_selector(process).max(of_reference(variable)),
            Self::Run(run) => of_all(&run.arguments).max(of_all(run.priority.as_slice())),
        }
    }
}
