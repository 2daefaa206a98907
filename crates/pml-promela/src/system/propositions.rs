//! Evaluates what a check asks of each state.

use super::{Promela, lock};
use crate::host::Host;
use pml_exec::Processor;
use pml_lower::Code;
use pml_system::{Evaluator, Propositions, Records, System, Valuation};

impl Propositions for Promela<'_> {
    fn evaluator(&self) -> impl Evaluator {
        let words = self.encoding.setup.propositions.len().div_ceil(32);
        Valuer {
            model: self,
            processor: Processor::new(self.program.clone()),
            host: Host::new(self.conditions.subject, self.conditions.stop),
            no_records: Records::new(self.shape()),
            valuation: vec![Valuation::default(); words],
            ever_true: vec![0; words],
        }
    }
}

struct Valuer<'s, 'a> {
    model: &'s Promela<'a>,
    processor: Processor<Code<'a>>,
    host: Host<'a>,
    no_records: Records,
    valuation: Vec<Valuation>,
    ever_true: Vec<u32>,
}

impl Evaluator for Valuer<'_, '_> {
    #[inline(always)]
    fn evaluate(&mut self, state: &[u64]) -> &[Valuation] {
        if !self.valuation.is_empty() {
            let processor = &mut self.processor;
            processor.call(
                Code::PROPOSITIONS,
                state,
                &mut self.no_records,
                &mut self.host,
            );
            for (word, (valuation, ever_true)) in self
                .valuation
                .iter_mut()
                .zip(&mut self.ever_true)
                .enumerate()
            {
                *valuation = processor.library().valuation(processor.scratch(), word);
                *ever_true |= valuation.truths;
            }
        }
        &self.valuation
    }
}

impl Drop for Valuer<'_, '_> {
    fn drop(&mut self) {
        lock(&self.model.observations).note_true(&self.ever_true);
    }
}
