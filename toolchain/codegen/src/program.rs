//! What is decided across a module's functions: the order to compile them in, their conventions, the registers that
//! they destroy, and which variables go in bank 0.

use sd8516_ir::{
    Attributes, Function, Id, Linkage, Loc, Module, Passing, Signature, Symbol, SymbolId, Table,
};

use crate::abi::Convention;
use crate::registers::{CALLER_SAVED, Units};
use crate::{Error, Goal, Options};

/// How much of bank 0 variables may claim. Code, the heap and assembly at fixed addresses want it too.
const NEAR_BYTES: u32 = 24 * 1024;
/// A function of more values than this is taken to write every scratch register, so its callers need not wait for it.
const MOST_VALUES_TO_SPARE_REGISTERS: usize = 400;

#[derive(Clone, Default)]
struct Facts {
    /// Something other than a direct call with the right arguments refers to it.
    escapes: bool,
    references: u32,
    near: bool,
    callees: Vec<SymbolId>,
    /// Those of them that may spare registers.
    awaited: Vec<SymbolId>,
}

/// What is known before any function is compiled.
pub struct Survey<'m> {
    module: &'m Module,
    goal: Goal,
    facts: Table<SymbolId, Facts>,
}

/// The module, as one function sees it.
pub struct Program<'m> {
    pub module: &'m Module,
    pub goal: Goal,
    facts: &'m Table<SymbolId, Facts>,
    /// What a function writes, if it is compiled already.
    written: &'m dyn Fn(SymbolId) -> Option<Units>,
    /// The helpers that this function calls. They are numbered after the module's symbols.
    pub helpers: Vec<&'static str>,
    asm_statements: usize,
}

/// Whether a call puts its arguments where the definition looks for them under any convention.
fn agree(call: &Signature, definition: &Signature) -> bool {
    let shape = |signature: &Signature| -> Vec<_> {
        signature
            .params
            .iter()
            .map(|param| (param.ty.bits(), matches!(param.passing, Passing::ByVal { .. })))
            .collect()
    };
    (call.variadic, definition.variadic) == (None, None)
        && call.result == definition.result
        && shape(call) == shape(definition)
}

/// Whether callers should learn which registers it really writes. Only a private function is sure not to be replaced
/// by the linker, and a naked one's assembly does not say.
fn may_spare_registers(symbol: &Symbol) -> bool {
    symbol.linkage == Linkage::Private
        && symbol.function().is_some_and(|function| {
            !function.attributes.contains(Attributes::NAKED)
                && function.values.len() <= MOST_VALUES_TO_SPARE_REGISTERS
        })
}

impl<'m> Survey<'m> {
    pub fn new(module: &'m Module, options: &Options) -> Survey<'m> {
        let facts = Table::filled(module.symbols.len(), Facts::default());
        let mut survey = Survey { module, goal: options.goal, facts };
        survey.find_references();
        if options.whole_program {
            survey.choose_near_variables();
        }
        survey
    }

    pub fn program(&'m self, written: &'m dyn Fn(SymbolId) -> Option<Units>) -> Program<'m> {
        let Survey { module, goal, ref facts } = *self;
        Program { module, goal, facts, written, helpers: Vec::new(), asm_statements: 0 }
    }

    /// The callees that must be compiled before a function.
    pub fn awaited(&self, function: SymbolId) -> &[SymbolId] {
        &self.facts[function].awaited
    }

    fn find_references(&mut self) {
        let module = self.module;
        // Each direct call takes back the one reference that it makes.
        let mut other_references: Table<SymbolId, i64> = Table::filled(module.symbols.len(), 0);
        for (id, symbol) in module.symbols.entries() {
            let is_code = symbol.function().is_some();
            symbol.for_each_reference(|target| {
                other_references[target] += 1;
                self.facts[target].references += u32::from(is_code);
            });
            for (callee, call) in symbol.function().into_iter().flat_map(Function::direct_calls) {
                self.facts[id].callees.push(callee);
                self.facts[id]
                    .awaited
                    .extend(may_spare_registers(&module[callee]).then_some(callee));
                let defined = module[callee].function();
                let agrees =
                    defined.is_some_and(|defined| agree(&call.signature, &defined.signature));
                other_references[callee] -= i64::from(agrees);
            }
        }
        let in_assembly = module.assembly_words();
        for (id, symbol) in module.symbols.entries() {
            let is_special = symbol.function().is_none_or(|function| {
                function.attributes.intersects(
                    Attributes::INTERRUPT | Attributes::NAKED | Attributes::RETURNS_TWICE,
                )
            });
            // Calls of helpers appear only during legalisation.
            let may_be_helper = symbol.name.starts_with("__");
            self.facts[id].escapes = symbol.linkage != Linkage::Private
                || symbol.used
                || is_special
                || may_be_helper
                || other_references[id] > 0
                || in_assembly.contains(symbol.name.as_str());
        }
    }

    /// The variables with the most references for their size get 16-bit addresses.
    fn choose_near_variables(&mut self) {
        let movable = self.module.symbols.entries().filter(|(_, symbol)| {
            symbol.is_emitted() && symbol.is_final() && symbol.section.is_none()
        });
        let mut sizes: Vec<_> = movable
            .filter_map(|(id, symbol)| {
                Some((id, symbol.variable()?.size.saturating_add(symbol.align)))
            })
            .collect();
        sizes.retain(|&(id, _)| self.facts[id].references > 0);
        sizes.sort_by_key(|&(id, size)| size / self.facts[id].references);
        let mut room = NEAR_BYTES;
        for (id, size) in sizes {
            if let Some(rest) = room.checked_sub(size) {
                (room, self.facts[id].near) = (rest, true);
            }
        }
    }

    /// The functions to emit, each after its callees unless they call it back.
    pub fn callees_first(&self) -> Vec<SymbolId> {
        let is_wanted =
            |id: SymbolId| self.module[id].is_emitted() && self.module[id].function().is_some();
        let mut seen = Table::<SymbolId, bool>::filled(self.facts.len(), false);
        let mut pending: Vec<_> = self.facts.ids().rev().map(|id| (id, false)).collect();
        let mut order = Vec::new();
        while let Some((id, callees_done)) = pending.pop() {
            if callees_done {
                order.push(id);
            } else if is_wanted(id) && !std::mem::replace(&mut seen[id], true) {
                pending.push((id, true));
                pending.extend(self.facts[id].callees.iter().rev().map(|&callee| (callee, false)));
            }
        }
        order
    }
}

impl Program<'_> {
    pub fn convention(&self, function: SymbolId) -> Convention {
        match self.facts.get(function.index()) {
            Some(facts) if !facts.escapes && self.goal != Goal::Debug => Convention::Private,
            _ => Convention::Standard,
        }
    }

    /// What a call destroys. The callee is `None` if it is not known.
    pub fn clobbers(&self, callee: Option<SymbolId>) -> Units {
        let is_known =
            |id: &SymbolId| self.module.symbols.get(id.index()).is_some_and(may_spare_registers);
        callee
            .filter(is_known)
            .and_then(self.written)
            .map_or(CALLER_SAVED, |units| units & CALLER_SAVED)
    }

    pub fn is_near(&self, symbol: SymbolId) -> bool {
        self.facts.get(symbol.index()).is_some_and(|facts| facts.near)
    }

    pub fn helper(&mut self, name: &'static str) -> SymbolId {
        let number = self.helpers.iter().position(|&known| known == name).unwrap_or_else(|| {
            self.helpers.push(name);
            self.helpers.len() - 1
        });
        SymbolId::new(self.module.symbols.len() + number)
    }

    pub fn name(&self, symbol: SymbolId) -> &str {
        match symbol.index().checked_sub(self.module.symbols.len()) {
            Some(helper) => self.helpers[helper],
            None => &self.module[symbol].name,
        }
    }

    /// For `%=` in the inline assembly of `function`.
    pub fn unique_number(&mut self, function: SymbolId) -> usize {
        self.asm_statements += 1;
        self.asm_statements * self.facts.len() + function.index()
    }

    pub fn error(&self, loc: Loc, message: impl Into<String>) -> Error {
        let file =
            self.module.files.get(usize::from(loc.file)).unwrap_or(&self.module.name).clone();
        Error { message: message.into(), file, line: loc.line, column: loc.column.into() }
    }
}
