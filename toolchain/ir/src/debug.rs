//! What the IR keeps of the source beside its lines: scopes, and with `-g` variables and types.
//!
//! None of it is an instruction or a use, so it cannot change what the passes decide. Instead each [`crate::Loc`] names a
//! [`Point`], which says what every variable holds *there in the source*. An instruction takes that along wherever
//! it is moved, and the code generator shows a variable only where it can prove that the value is at hand.

use std::sync::Arc;

use sd8516_debuginfo::{Routine, SourceLine, TypeId, Types};

use crate::{Function, Inst, Loc, Table, Value};

/// A point keeps no more bindings than this, so that their cost stays in step with a function's size.
pub const MOST_BINDINGS: usize = 128;

/// Scopes are numbered from 1. Scope 0 is the function's outermost.
#[derive(Clone, Debug, PartialEq)]
pub struct Scope {
    pub parent: u32,
    /// The callee and the line of the call, if this is the body of an inlined function and not a block.
    pub call: Option<(Routine, SourceLine)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    pub name: Arc<str>,
    pub ty: TypeId,
    pub scope: u32,
    pub declared: SourceLine,
    pub is_parameter: bool,
    /// What is tracked is a pointer to it.
    pub is_indirect: bool,
    /// Its address, for as long as it lives in memory that is kept up to date.
    pub home: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The low bytes of a value. It may be dead.
    Value(Value),
    Constant(u64),
    /// What the slot at this address holds. Only while it is being promoted.
    Stored(Value),
}

/// What `size` bytes of a local are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    pub local: u32,
    pub offset: u32,
    pub size: u8,
    pub source: Source,
}

/// Points are numbered from 1. Point 0 is in scope 0, and binds nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Point {
    pub scope: u32,
    pub bindings: Vec<Binding>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FunctionDebug {
    /// `None` unless it came from C.
    pub routine: Option<Routine>,
    pub scopes: Vec<Scope>,
    pub points: Vec<Point>,
    pub locals: Vec<Local>,
}

/// A variable with static storage. It stays listed when its symbol is optimised away.
#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    pub name: Arc<str>,
    pub ty: TypeId,
    pub declared: SourceLine,
    pub is_external: bool,
    /// The function that declares it.
    pub function: Option<Arc<str>>,
    /// Its value, if that never changes and its symbol is gone.
    pub constant: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModuleDebug {
    /// The folder that the compiler ran in.
    pub directory: String,
    pub types: Types,
    /// [`crate::Symbol::global`] indexes these.
    pub globals: Vec<Global>,
}

impl Loc {
    /// Larger columns are cut to this, so that one value is left to mean [`Loc::moved`].
    pub const LAST_COLUMN: u16 = u16::MAX - 1;

    /// For an instruction that no longer runs when its line does. A debugger does not stop there, and memory may be
    /// ahead of the line or behind it.
    pub fn moved(self) -> Loc {
        if self.line == 0 { self } else { Loc { column: u16::MAX, ..self } }
    }

    pub fn is_moved(self) -> bool {
        self.column > Self::LAST_COLUMN
    }

    pub fn source_line(self) -> SourceLine {
        SourceLine { file: self.file.into(), line: self.line }
    }
}

impl FunctionDebug {
    /// The routine, made up from the function's symbol if need be.
    pub fn routine_or(&self, name: &str, loc: Loc) -> Routine {
        self.routine.clone().unwrap_or_else(|| Routine {
            name: name.into(),
            declared: loc.source_line(),
            result: None,
        })
    }

    /// Says that the result is not where the ABI has it, so that a debugger shows none.
    pub fn forget_result(&mut self) {
        let results = self.routine.iter_mut().filter_map(|routine| routine.result.as_mut());
        results.for_each(|result| *result = TypeId::VOID);
    }

    pub fn add_scope(&mut self, scope: Scope) -> u32 {
        self.scopes.push(scope);
        self.scopes.len() as u32
    }

    pub fn add_point(&mut self, point: Point) -> u32 {
        self.points.push(point);
        self.points.len() as u32
    }

    pub fn scope(&self, number: u32) -> Option<&Scope> {
        self.scopes.get((number as usize).wrapping_sub(1))
    }

    pub fn point(&self, number: u32) -> &Point {
        const FIRST: &Point = &Point { scope: 0, bindings: Vec::new() };
        self.points.get((number as usize).wrapping_sub(1)).unwrap_or(FIRST)
    }

    /// A scope and those round it, innermost first.
    pub fn enclosing(&self, scope: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(scope), |&inner| Some(self.scope(inner)?.parent))
    }

    /// A point like `number`, with each binding's source replaced or dropped. It is the same point if nothing changes.
    pub fn rebound(
        &mut self,
        number: u32,
        mut replace: impl FnMut(Source) -> Option<Source>,
    ) -> u32 {
        let Point { scope, bindings: old } = self.point(number);
        let bindings: Vec<_> = old
            .iter()
            .filter_map(|binding| Some(Binding { source: replace(binding.source)?, ..*binding }))
            .collect();
        if bindings == *old {
            return number;
        }
        let point = Point { scope: *scope, bindings };
        if self.points.last() == Some(&point) {
            self.points.len() as u32
        } else {
            self.add_point(point)
        }
    }

    /// Replaces values by their equals.
    pub fn map_values(&mut self, mut map: impl FnMut(Value) -> Value) {
        if self.locals.is_empty() {
            return;
        }
        self.locals.iter_mut().for_each(|local| local.home = local.home.map(&mut map));
        for binding in self.points.iter_mut().flat_map(|point| &mut point.bindings) {
            if let Source::Value(value) = &mut binding.source {
                *value = map(*value);
            }
        }
    }

    /// Drops the scopes that no point is in, with their locals. Inlining would otherwise copy them without end.
    fn drop_empty_scopes(&mut self) {
        let mut is_used = vec![false; self.scopes.len() + 1];
        is_used[0] = true;
        self.points.iter().for_each(|point| is_used[point.scope as usize] = true);
        for (index, scope) in self.scopes.iter().enumerate().rev() {
            is_used[scope.parent as usize] |= is_used[index + 1];
        }
        if !is_used.contains(&false) {
            return;
        }
        let scopes = ranks(is_used.iter().copied());
        let locals = ranks(self.locals.iter().map(|local| is_used[local.scope as usize]));
        let mut kept = is_used[1..].iter();
        self.scopes.retain(|_| kept.next() == Some(&true));
        self.locals.retain(|local| is_used[local.scope as usize]);
        self.scopes.iter_mut().for_each(|scope| scope.parent = scopes[scope.parent as usize]);
        self.locals.iter_mut().for_each(|local| local.scope = scopes[local.scope as usize]);
        for point in &mut self.points {
            point.scope = scopes[point.scope as usize];
            point
                .bindings
                .iter_mut()
                .for_each(|binding| binding.local = locals[binding.local as usize]);
        }
    }

    /// Gives files and types the numbers that they have in a larger module.
    pub(crate) fn renumber(&mut self, file: impl Fn(u32) -> u32, ty: impl Fn(TypeId) -> TypeId) {
        let calls = self.scopes.iter_mut().filter_map(|scope| scope.call.as_mut());
        let callees = calls.map(|(callee, site)| {
            site.file = file(site.file);
            callee
        });
        for routine in callees.chain(&mut self.routine) {
            (routine.declared.file, routine.result) =
                (file(routine.declared.file), routine.result.map(&ty));
        }
        for local in &mut self.locals {
            (local.declared.file, local.ty) = (file(local.declared.file), ty(local.ty));
        }
    }
}

/// For each item, how many that are kept come before it.
fn ranks(is_kept: impl Iterator<Item = bool>) -> Vec<u32> {
    is_kept
        .scan(0, |count, is_kept| Some(std::mem::replace(count, *count + u32::from(is_kept))))
        .collect()
}

impl Source {
    /// What this becomes when a function's `values` are given new names. `renamed` has none for those that are gone.
    pub fn carried(
        self,
        values: &Table<Value, crate::Node>,
        renamed: &Table<Value, Option<Value>>,
    ) -> Option<Source> {
        match self {
            Source::Value(value) => match values[value].inst {
                Inst::Const(bits) => Some(Source::Constant(bits)),
                _ => renamed[value].map(Source::Value),
            },
            Source::Constant(_) => Some(self),
            Source::Stored(_) => None,
        }
    }
}

impl Function {
    /// See [`Loc::moved`].
    pub fn mark_moved(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self[value].loc = self[value].loc.moved());
    }

    /// Follows a compaction, and drops the points that nothing is at.
    pub(crate) fn compact_debug(
        &mut self,
        old: &Table<Value, crate::Node>,
        renamed: &Table<Value, Option<Value>>,
    ) {
        if self.debug.points.is_empty() {
            return;
        }
        self.debug
            .locals
            .iter_mut()
            .for_each(|local| local.home = local.home.and_then(|home| renamed[home]));
        let (mut points, mut kept) = (std::mem::take(&mut self.debug.points), Vec::new());
        let mut numbers = vec![0; points.len()];
        self.for_each_loc(|loc| {
            let Some(index) = (loc.point as usize).checked_sub(1) else { return };
            if numbers[index] == 0 {
                let mut point = std::mem::take(&mut points[index]);
                point.bindings.retain_mut(|binding| {
                    binding
                        .source
                        .carried(old, renamed)
                        .map(|source| binding.source = source)
                        .is_some()
                });
                if kept.last() != Some(&point) {
                    kept.push(point);
                }
                numbers[index] = kept.len() as u32;
            }
            loc.point = numbers[index];
        });
        self.debug.points = kept;
        self.debug.drop_empty_scopes();
    }
}
