//! Runs the stages with room to recurse, and the files of one build side by side.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;
use sd8516_ir::bottom_up::{STACK_BYTES, pool};

use crate::input::Input;
use crate::{Build, Error, Result};

/// The result of `job` for each item, in order.
pub(crate) fn side_by_side<I: Sync, T: Send>(items: &[I], job: impl Fn(&I) -> T + Sync) -> Vec<T> {
    match (items.len() > 1).then(pool).flatten() {
        Some(pool) => pool.install(|| items.par_iter().with_max_len(1).map(&job).collect()),
        None => items.iter().map(job).collect(),
    }
}

impl Build<'_> {
    /// Changing stacks costs a small build much less than starting a thread.
    pub(crate) fn on_big_stack<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        catch_unwind(AssertUnwindSafe(|| stacker::grow(STACK_BYTES, || work(self)))).unwrap_or_else(
            |_| Err(Error::new("the compiler has a fault; please report it, with this input")),
        )
    }

    /// Does `job` for each input, and hands the results to `accept` in order, each with the index of the first
    /// dependency that it added. It goes on after a job fails, so that one run reports the mistakes of all files.
    pub(crate) fn for_each_input<T: Send>(
        &mut self,
        inputs: &[Input],
        job: impl Fn(&mut Self, &Input) -> Result<T> + Sync,
        mut accept: impl FnMut(&mut Self, &Input, usize, T) -> Result<()>,
    ) -> Result<()> {
        let (options, runtime) = (self.options, self.runtime);
        let results = side_by_side(inputs, |input| {
            let mut build = Build::new(options, runtime);
            (job(&mut build, input), build)
        });
        let mut has_failed = false;
        for (input, (result, build)) in inputs.iter().zip(results) {
            let first_dependency = self.dependencies.len();
            self.map.append(build.map);
            self.messages.append(build.messages);
            self.listing += &build.listing;
            self.dependencies.extend(build.dependencies);
            match result {
                Ok(result) => accept(self, input, first_dependency, result)?,
                Err(error) => {
                    self.messages.append(error.0);
                    has_failed = true;
                }
            }
        }
        if has_failed { Err(Error(std::mem::take(&mut self.messages))) } else { Ok(()) }
    }
}
