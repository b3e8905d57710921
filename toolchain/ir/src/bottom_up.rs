//! Does a job for each function of a module, callees first, on several threads.
//!
//! The functions are ranked once. A job sees the result of every function that ranks before its own, waiting for it
//! if need be, and of no other. So the results are those of one thread, however many there are.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Condvar, LazyLock, Mutex, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Id, Module, SymbolId, Table};

/// Passes recurse over expressions and control flow, as deep as the front end's limits allow.
pub const STACK_BYTES: usize = 512 << 20;

/// Each further thread earns its start with about this many values to work on.
const VALUES_FOR_A_THREAD: usize = 800;
const MOST_THREADS: usize = 8;

/// The threads that every stage shares, started at their first use. `None` with one core, or if they cannot start.
pub fn pool() -> Option<&'static ThreadPool> {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        let cores = std::thread::available_parallelism().ok().filter(|cores| cores.get() > 1)?;
        let threads = cores.get().min(MOST_THREADS);
        ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().ok()
    });
    POOL.as_ref()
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

/// Gives each function's result, in the same order as `functions`. That order has callees before their callers, as
/// far as recursion allows.
pub fn map<'c, T: Send + Sync>(
    module: &Module,
    functions: &[SymbolId],
    callees: impl Fn(SymbolId) -> &'c [SymbolId],
    job: impl Fn(SymbolId, Earlier<T>) -> T + Sync,
) -> Vec<T> {
    let size = |id: SymbolId| module[id].function().map_or(0, |function| function.values.len());
    // The more work hangs on a job, the earlier it ranks. That puts callees first, and starts long chains in time.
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

    let schedule =
        Schedule::new(ranked.iter().map(|&id| callees(id).iter().map(|&callee| ranks[callee])));
    let mut results: Vec<_> = ranked.iter().map(|_| OnceLock::new()).collect();
    let work = || {
        while let Some(own_rank) = schedule.next() {
            let turn = Turn { rank: own_rank, schedule: &schedule, result: &results[own_rank] };
            let earlier = Earlier { own_rank, ranks: &ranks, results: &results };
            _ = turn.result.set(Some(job(ranked[own_rank], earlier)));
        }
    };
    // The longest chain of calls is one thread's work, however many there are.
    let all_work: usize = functions.iter().map(|&id| size(id) + 1).sum();
    let shared_work = all_work - ranked.first().map_or(0, |&id| work_above[id]);
    let worthwhile = 1 + shared_work / VALUES_FOR_A_THREAD;
    match worthwhile.min(functions.len()) {
        threads @ 2.. if let Some(pool) = pool() => pool.in_place_scope(|scope| {
            (1..threads.min(pool.current_num_threads())).for_each(|_| scope.spawn(|_| work()));
            work();
        }),
        _ => work(),
    }
    let take = |&id| results[ranks[id]].take().flatten().expect("every job has ended well");
    functions.iter().map(take).collect()
}

/// Hands out the earliest job whose callees are done, so that no thread waits on a large callee while there is other work.
///
/// A job may still wait for one that is not its callee. But the earliest unfinished job never waits, and it is either
/// running or the next to be handed out.
struct Schedule {
    /// By rank: the later jobs that call it.
    callers: Vec<Vec<usize>>,
    queue: Mutex<Queue>,
    has_news: Condvar,
}

struct Queue {
    ready: BinaryHeap<Reverse<usize>>,
    /// By rank: how many of its calls are of jobs that are not done.
    awaited: Vec<usize>,
    not_ready: usize,
    idle_threads: usize,
}

const UNPOISONED: &str = "no job runs under the lock";

impl Schedule {
    /// Takes the ranks of each job's callees.
    fn new(jobs: impl ExactSizeIterator<Item = impl Iterator<Item = usize>>) -> Self {
        let (mut callers, mut awaited) = (vec![Vec::new(); jobs.len()], vec![0; jobs.len()]);
        for (rank, callees) in jobs.enumerate() {
            for callee in callees.filter(|&callee| callee < rank) {
                callers[callee].push(rank);
                awaited[rank] += 1;
            }
        }
        let ready: BinaryHeap<_> =
            (0..awaited.len()).filter(|&rank| awaited[rank] == 0).map(Reverse).collect();
        let queue =
            Queue { not_ready: awaited.len() - ready.len(), ready, awaited, idle_threads: 0 };
        Schedule { callers, queue: Mutex::new(queue), has_news: Condvar::new() }
    }

    fn next(&self) -> Option<usize> {
        let mut queue = self.queue.lock().expect(UNPOISONED);
        queue.idle_threads += 1;
        let must_wait = |queue: &mut Queue| queue.ready.is_empty() && queue.not_ready > 0;
        queue = self.has_news.wait_while(queue, must_wait).expect(UNPOISONED);
        queue.idle_threads -= 1;
        queue.ready.pop().map(|Reverse(rank)| rank)
    }

    fn finish(&self, rank: usize) {
        let mut queue = self.queue.lock().expect(UNPOISONED);
        for &caller in &self.callers[rank] {
            queue.awaited[caller] -= 1;
            if queue.awaited[caller] == 0 {
                queue.not_ready -= 1;
                queue.ready.push(Reverse(caller));
            }
        }
        // Each notice is a system call.
        if queue.idle_threads > 0 {
            self.has_news.notify_all();
        }
    }
}

/// Releases those who wait for a job, even if it panics.
struct Turn<'a, T> {
    rank: usize,
    schedule: &'a Schedule,
    result: &'a OnceLock<Option<T>>,
}

impl<T> Drop for Turn<'_, T> {
    fn drop(&mut self) {
        _ = self.result.set(None);
        self.schedule.finish(self.rank);
    }
}
