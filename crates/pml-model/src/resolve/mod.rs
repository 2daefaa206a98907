//! Gives each name its meaning, in the order written.
//!
//! A function that meets a mistake records it and gives None. Its caller goes on with the next
//! statement or declaration, so one run reports several mistakes and none that follows from another.
//! So it also runs on what the parser could save of a text with syntax errors.

mod action;
mod body;
mod capture;
mod declare;
mod expression;
mod formula;
mod guards;
mod index;
mod labels;
mod link;
mod loops;
mod names;
mod process;
mod property;
mod quantifiers;
mod reference;
mod types;
mod watch;

pub(crate) use formula::free_formula;
pub(crate) use property::{Asked, block_names};

use crate::flow::ControlFlowGraph;
use crate::{FairTo, Loaded, Model, Mtype, ProctypeId, lints};
use pml_source::{Diagnostic, FileId, Span};
use pml_syntax::ast::{Item, Name};
use pml_syntax::{Reader, Symbol};
use rustc_hash::FxHashMap;

struct Resolver<'a> {
    reader: &'a Reader,
    model: Model,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    names: names::Names,
    records: Vec<types::Record>,
    /// All of them, since `run` and `@` may name a later one.
    proctypes: FxHashMap<Symbol, (ProctypeId, Option<Name>)>,
    /// The locals of each proctype, for `P:variable`.
    locals: FxHashMap<(ProctypeId, Symbol), (names::Binding, Span)>,
    /// The proctype whose body is being resolved.
    current: Option<ProctypeId>,
    cfg: ControlFlowGraph,
    body: body::State,
    links: link::Links,
    quantifiers: quantifiers::State,
    totals: declare::Totals,
    /// Where a process first reads `_nr_pr`.
    counts_processes: Option<Span>,
}

pub(crate) fn model(
    reader: &Reader,
    file: FileId,
    items: Vec<Item>,
    asked: &[Asked],
    fair_to: &[FairTo],
) -> Result<Loaded, Vec<Diagnostic>> {
    let mut resolver = Resolver {
        reader,
        model: Model {
            mtypes: vec![Mtype::default()],
            fair_to: fair_to.to_vec(),
            ..Model::default()
        },
        errors: Vec::new(),
        warnings: Vec::new(),
        names: names::Names::default(),
        records: Vec::new(),
        proctypes: FxHashMap::default(),
        locals: FxHashMap::default(),
        current: None,
        cfg: ControlFlowGraph::new(),
        body: body::State::default(),
        links: link::Links::default(),
        quantifiers: quantifiers::State::default(),
        totals: declare::Totals::default(),
        counts_processes: None,
    };
    resolver.announce_proctypes(&items);
    let (mut cfgs, mut blocks) = (Vec::new(), Vec::new());
    for item in items {
        match item {
            Item::Variables(declaration) => resolver.declare(&declaration, declare::Time::AtStart),
            Item::Mtype { name, values } => resolver.declare_mtype(name, &values),
            Item::Typedef { name, fields, span } => resolver.declare_record(name, &fields, span),
            Item::Process(process) => {
                cfgs.push(resolver.process(ProctypeId(cfgs.len() as u32), &process))
            }
            // Formulas see the whole model, wherever they stand.
            Item::Ltl { .. } => blocks.push(item),
        }
    }
    resolver.find_awaited_locals();
    resolver.refuse_hiding_macros(&cfgs);
    let queries = resolver.properties(&blocks, asked);
    resolver.check_links(&cfgs);
    resolver.check_whole(file);
    resolver.check_fair_labels(&cfgs);
    if resolver.has_errors() {
        let Resolver {
            model,
            errors,
            warnings,
            ..
        } = resolver;
        let lints = (model.properties.iter()).flat_map(|property| lints::about(&model, property));
        return Err(errors.into_iter().chain(warnings).chain(lints).collect());
    }
    resolver.link(cfgs);
    Ok(Loaded {
        model: resolver.model,
        warnings: resolver.warnings,
        queries,
        uncheckable: Vec::new(),
        uncheckable_claims: Vec::new(),
    })
}

impl<'a> Resolver<'a> {
    fn text(&self, name: Name) -> &'a str {
        &self.reader.symbols()[name.symbol]
    }

    /// More errors would not be shown, and each suggestion takes time.
    fn has_given_up(&self) -> bool {
        self.errors.len() >= pml_syntax::limits::ERRORS_SOUGHT
    }

    fn has_errors(&self) -> bool {
        !self.errors.is_empty() || self.reader.has_errors()
    }

    fn refuse<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.errors.push(error);
        None
    }

    fn refuse_at<T>(&mut self, span: Span, message: impl Into<String>) -> Option<T> {
        self.refuse(Diagnostic::error(message).at(span))
    }

    /// Resolves every item, even after a mistake in one.
    fn each<T, U>(
        &mut self,
        items: &[T],
        mut resolve: impl FnMut(&mut Self, &T) -> Option<U>,
    ) -> Option<Vec<U>> {
        let mut resolved = Vec::with_capacity(items.len());
        resolved.extend(items.iter().filter_map(|item| resolve(self, item)));
        (resolved.len() == items.len()).then_some(resolved)
    }
}
