//! Does a job for each function of a module, callees first, on several threads.
//!
//! The functions are ranked once. A job sees the result of every function that ranks before its own, waiting for it
//! if need be, and of no other. So the results are those of one thread, however many there are.

use std::cmp::Reverse;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};
use std::thread;

use crate::{Id, Module, SymbolId, Table};

/// Passes recurse over expressions and control flow, as deep as the front end's limits allow.
pub const STACK_BYTES: usize = 512 << 20;

/// A thread earns its start with about this many values to work on.
const VALUES_FOR_A_THREAD: usize = 1000;
const MOST_THREADS: usize = 8;

pub fn most_threads() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    MOST_THREADS.min(*CORES)
}

/// The results that one job may see.
pub struct Earlier<'a, T> {
    own_rank: usize,
    ranks: &'a Table<SymbolId, usize>,
    /// `None` from a job that panicked.
    results: &'a [OnceLock<Option<T>>],
}

impl<'a, T> Earlier<'a, T> {
    pub fn get(&self, function: SymbolId) -> Option<&'a T> {
        let rank = *self.ranks.get(function.index()).filter(|&&rank| rank < self.own_rank)?;
        self.results[rank].wait().as_ref()
    }
}

/// Releases those who wait for a job, even if it panics.
struct Release<'a, T>(&'a OnceLock<Option<T>>);

impl<T> Drop for Release<'_, T> {
    fn drop(&mut self) {
        _ = self.0.set(None);
    }
}

/// Gives each function's result, in the same order as `functions`. That order has callees before their callers, as
/// far as recursion allows.
pub fn map<'c, T: Send + Sync>(
    module: &Module,
    functions: &[SymbolId],
    callees: impl Fn(SymbolId) -> &'c [SymbolId],
    job: impl Fn(SymbolId, Earlier<T>) -> T + Sync,
) -> Vec<T> {
    let size = |id: SymbolId| module[id].function().map_or(0, |function| function.values.len());
    // A job starts in the order of the work that hangs on it, which puts callees first and keeps all threads busy.
    let mut work_above = Table::filled(module.symbols.len(), 0);
    let mut heaviest_caller = Table::filled(module.symbols.len(), 0);
    for &id in functions.iter().rev() {
        let work = heaviest_caller[id] + size(id) + 1;
        work_above[id] = work;
        for &callee in callees(id) {
            heaviest_caller[callee] = work.max(heaviest_caller[callee]);
        }
    }
    let mut ranked = functions.to_vec();
    ranked.sort_by_key(|&id| Reverse(work_above[id]));
    let mut ranks = Table::filled(module.symbols.len(), usize::MAX);
    ranked.iter().enumerate().for_each(|(rank, &id)| ranks[id] = rank);

    let mut results: Vec<_> = ranked.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        loop {
            let own_rank = next.fetch_add(1, Ordering::Relaxed);
            let Some(&id) = ranked.get(own_rank) else { return };
            let release = Release(&results[own_rank]);
            _ = release
                .0
                .set(Some(job(id, Earlier { own_rank, ranks: &ranks, results: &results })));
        }
    };
    let worthwhile = functions.iter().map(|&id| size(id)).sum::<usize>() / VALUES_FOR_A_THREAD;
    let threads = match worthwhile.min(functions.len()) {
        0 | 1 => 1,
        most => most.min(most_threads()),
    };
    thread::scope(|scope| {
        let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let others: Vec<_> = (1..threads).flat_map(start).collect();
        work();
        others
            .into_iter()
            .for_each(|other| other.join().unwrap_or_else(|cause| resume_unwind(cause)));
    });
    let take = |&id| results[ranks[id]].take().flatten().expect("every job has ended well");
    functions.iter().map(take).collect()
}
