//! The count of bytes in use.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The budget or the operating system refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("out of memory")]
pub struct OutOfMemory;

/// A limit in bytes, which its clones and accounts share, on any thread.
#[derive(Clone, Debug)]
pub struct Budget {
    limit: usize,
    used: Arc<AtomicUsize>,
    /// The budget that this is an account of.
    parent: Option<Arc<Budget>>,
}

impl Budget {
    pub fn new(limit: usize) -> Budget {
        Budget {
            limit,
            used: Arc::default(),
            parent: None,
        }
    }

    /// Draws on this budget, but counts as [`used`](Self::used) only what is charged through it.
    pub fn account(&self) -> Budget {
        Budget {
            parent: Some(Arc::new(self.clone())),
            ..Budget::new(self.limit)
        }
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    /// What nobody who shares the limit uses.
    pub fn available(&self) -> usize {
        match &self.parent {
            Some(parent) => parent.available(),
            None => self.limit - self.used(),
        }
    }

    fn charge(&self, bytes: usize) -> Result<(), OutOfMemory> {
        if let Some(parent) = &self.parent {
            parent.charge(bytes)?;
            self.used.fetch_add(bytes, Relaxed);
            return Ok(());
        }
        let add = |used: usize| used.checked_add(bytes).filter(|&sum| sum <= self.limit);
        let added = self.used.fetch_update(Relaxed, Relaxed, add);
        added.map(drop).map_err(|_| OutOfMemory)
    }

    fn refund(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Relaxed);
        if let Some(parent) = &self.parent {
            parent.refund(bytes);
        }
    }
}

/// Bytes that count against a budget until this is dropped.
#[derive(Debug)]
pub struct Charge {
    budget: Budget,
    bytes: usize,
}

impl Charge {
    /// Of no bytes.
    pub fn new(budget: &Budget) -> Charge {
        let budget = budget.clone();
        Charge { budget, bytes: 0 }
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Becomes a charge of `bytes` in all. Only growth can be refused, which changes nothing.
    pub fn resize(&mut self, bytes: usize) -> Result<(), OutOfMemory> {
        if bytes > self.bytes {
            self.budget.charge(bytes - self.bytes)?;
        } else if bytes < self.bytes {
            self.budget.refund(self.bytes - bytes);
        }
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.budget.refund(self.bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_charge_grows_to_the_limit_and_is_refunded() {
        let budget = Budget::new(100);
        let mut charge = Charge::new(&budget);
        assert_eq!(charge.resize(100), Ok(()));
        assert_eq!(charge.resize(101), Err(OutOfMemory));
        assert_eq!((budget.used(), budget.available()), (100, 0));
        assert_eq!(charge.resize(30), Ok(()));
        assert_eq!((budget.used(), budget.available()), (30, 70));
        drop(charge);
        assert_eq!(budget.used(), 0);
    }

    #[test]
    fn an_account_shares_the_limit_and_counts_its_own_use() {
        let budget = Budget::new(100);
        let account = budget.account();
        let (mut theirs, mut ours) = (Charge::new(&budget), Charge::new(&account));
        theirs.resize(60).unwrap();
        ours.resize(30).unwrap();
        assert_eq!(ours.resize(41), Err(OutOfMemory));
        assert_eq!((account.used(), account.available()), (30, 10));
        assert_eq!((budget.used(), account.limit()), (90, 100));
        drop(ours);
        assert_eq!((budget.used(), account.used()), (60, 0));
    }
}
