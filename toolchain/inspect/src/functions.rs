//! Functions, and the calls that were inlined into them.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sd8516_object::{FrameTable, Program, SectionKind};

use crate::{Inspector, Routine, ScopeKind, SourceLine, holding};

/// A function's code. In assembly, one runs from a label that is called or never reached to the next such label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    pub name: Arc<str>,
    pub range: Range<u32>,
    /// The first instruction after the prologue.
    pub body: u32,
    /// `None` for assembly.
    pub scope: Option<usize>,
}

/// One line of a backtrace: a function as the source sees it, and where in it the program is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call<'a> {
    pub name: &'a str,
    pub source: Option<SourceLine>,
    /// `None` for assembly, like the scopes.
    pub routine: Option<&'a Routine>,
    /// The scope of this copy of the function.
    pub scope: Option<usize>,
    /// The innermost block of it that the program is in.
    pub block: Option<usize>,
    pub is_inlined: bool,
}

impl Inspector {
    pub(crate) fn add_functions(
        &mut self,
        program: &Program,
        first_scope: usize,
        frames: &FrameTable,
    ) {
        let mut compiled = FxHashMap::default();
        for (index, scope) in self.info.scopes.iter().enumerate().skip(first_scope) {
            if let (ScopeKind::Function(routine), [range, ..]) = (scope.kind, &scope.ranges[..]) {
                let rows =
                    &self.rows[self.rows.partition_point(|row| row.range.start < range.start)..];
                let body = rows
                    .iter()
                    .take_while(|row| row.range.start < range.end)
                    .find(|row| row.ends_prologue);
                let function = Function {
                    name: self.info.routines[routine].name.clone(),
                    range: range.clone(),
                    body: body.map_or(range.start, |row| row.range.start),
                    scope: Some(index),
                };
                compiled.insert(range.start, function);
            }
        }
        let named = program.image.symbols.iter().filter(|symbol| symbol.is_named());
        let labels: FxHashMap<_, _> = named
            .rev()
            .filter_map(|symbol| Some((program.address(symbol)?, symbol.name.as_str())))
            .collect();
        let mut starts: Vec<u32> =
            frames.entries().iter().chain(compiled.keys()).copied().collect();
        starts.sort_unstable();
        starts.dedup();
        let mut end = 0;
        for (index, &start) in starts.iter().enumerate() {
            let Some(section) = program
                .section_at(start)
                .filter(|section| section.kind == SectionKind::Code && start >= end)
            else {
                continue;
            };
            let function = compiled.remove(&start).unwrap_or_else(|| {
                let limit = section.address.unwrap_or(0) + section.size;
                Function {
                    name: labels
                        .get(&start)
                        .map_or_else(|| format!("${start:06X}").into(), |&name| name.into()),
                    range: start..starts.get(index + 1).map_or(limit, |&next| next.min(limit)),
                    body: start,
                    scope: None,
                }
            });
            end = function.range.end;
            self.functions.push(function);
        }
        self.functions.sort_by_key(|function| function.range.start);
    }

    /// In order of address.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    pub fn function_at(&self, address: u32) -> Option<&Function> {
        holding(&self.functions, address, |function| &function.range)
    }

    /// Where to stop for a function: after the prologue of each with this name, and where each inlined copy is entered.
    pub fn addresses_of_function(&self, name: &str) -> Vec<u32> {
        let whole = self.functions.iter().filter(|function| &*function.name == name);
        let inlined = self.info.scopes.iter().filter(|scope| {
            matches!(scope.kind, ScopeKind::Inlined(routine, _) if &*self.info.routines[routine].name == name)
        });
        let mut starts: Vec<_> =
            inlined.filter_map(|scope| Some(scope.ranges.first()?.start)).collect();
        starts.sort_unstable();
        let by_function = starts.chunk_by(|&a, &b| self.function_at(a) == self.function_at(b));
        let starts = by_function.flat_map(|starts| {
            let entrances = self.function_at(starts[0]).map(|function| {
                self.entrances(function, |call| call.is_inlined && call.name == name)
            });
            entrances.filter(|found| !found.is_empty()).unwrap_or_else(|| starts.to_vec())
        });
        whole.map(|function| function.body).chain(starts).collect()
    }

    /// The functions that the instruction at `address` is in: those that were inlined, innermost first, and last the real one.
    pub fn calls_at(&self, address: u32) -> Vec<Call<'_>> {
        let Some(function) = self.function_at(address) else { return Vec::new() };
        let mut source = self.row_at(address).map(|row| row.source);
        if function.scope.is_none() {
            let name = &function.name;
            return vec![Call {
                name,
                source,
                routine: None,
                scope: None,
                block: None,
                is_inlined: false,
            }];
        }
        let inner = |&scope: &usize| Some(holding(&self.children[scope], address, |it| &it.0)?.1);
        let nest: Vec<_> = std::iter::successors(function.scope, inner).collect();
        let (mut calls, mut block) = (Vec::new(), None);
        for &scope in nest.iter().rev() {
            block.get_or_insert(scope);
            let (routine, site) = match self.info.scopes[scope].kind {
                ScopeKind::Function(routine) => (&self.info.routines[routine], None),
                ScopeKind::Inlined(routine, site) => (&self.info.routines[routine], Some(site)),
                ScopeKind::Block => continue,
            };
            calls.push(Call {
                name: &routine.name,
                source: std::mem::replace(&mut source, site.filter(|site| site.line != 0)),
                routine: Some(routine),
                scope: Some(scope),
                block: block.take(),
                is_inlined: site.is_some(),
            });
        }
        calls
    }
}
