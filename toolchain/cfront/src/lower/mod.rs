//! The typed tree to IR.
//!
//! Lowering starts from what other files can see, and takes in whatever that refers to. So an unused `static` or
//! `inline` function, as headers are full of, costs nothing here. Every variable gets a stack slot, which the
//! optimiser promotes.

mod builtins;
mod calls;
mod checks;
mod debug;
mod expressions;
mod initializers;
mod places;
mod statements;

use crate::context::{Context, Loc};
use crate::names::Name;
use crate::tree::{AttributeFlags, Data, Definition, Global, Local, Origin, Unit};
use rustc_hash::{FxHashMap, FxHashSet};
use sd8516_diagnostics::Presumed;
use sd8516_ir::{self as ir, Linkage, Module, SymbolId};

struct Lowering<'a> {
    cx: &'a Context<'a>,
    module: Module,
    /// By the id of a global, or the name of one with linkage: `asm("name")` can make two globals one.
    symbols: FxHashMap<(u32, Option<Name<'a>>), SymbolId>,
    definers: FxHashMap<Name<'a>, &'a Global<'a>>,
    private_names: FxHashSet<String>,
    /// For each symbol, what is to be lowered for it once it is known to be wanted.
    jobs: Vec<Option<Job<'a>>>,
    /// Symbols that lowered code refers to.
    wanted: Vec<SymbolId>,
    types: debug::TypeTable<'a>,
    /// The outer variables that each nested function uses, by its id.
    captures: FxHashMap<u32, Vec<&'a Local<'a>>>,
    files: FxHashMap<Name<'a>, u16>,
    routines: sd8516_check::Routines,
}

struct Job<'a> {
    global: &'a Global<'a>,
    /// For a copy of a function that forwards its unnamed arguments, how those arrive.
    forwarded: Option<Vec<ir::Param>>,
}

pub fn lower<'a>(cx: &'a Context<'a>, unit: &Unit<'a>, name: String) -> Module {
    let assembly = unit.assembly.iter().map(Name::to_string).collect();
    let defined = || {
        unit.globals
            .iter()
            .copied()
            .filter(|global| !matches!(global.definition(), Definition::Elsewhere))
    };
    let mut lowering = Lowering {
        cx,
        module: Module { name, assembly, ..Module::default() },
        symbols: FxHashMap::default(),
        definers: defined().filter_map(|global| Some((link_name(global)?, global))).collect(),
        private_names: FxHashSet::default(),
        jobs: Vec::new(),
        wanted: Vec::new(),
        types: debug::TypeTable::default(),
        captures: FxHashMap::default(),
        files: FxHashMap::default(),
        routines: Default::default(),
    };
    let mut wanted: Vec<_> = defined().filter(|global| is_root(global)).collect();
    loop {
        lowering.define_all(&wanted);
        // Assembly can name a `static` too.
        let words = lowering.module.assembly_words();
        let is_pending = |name| {
            lowering
                .symbols
                .get(&(0, Some(name)))
                .is_none_or(|id| lowering.jobs[id.0 as usize].is_some())
        };
        wanted = defined()
            .filter(|global| {
                link_name(global)
                    .is_some_and(|name| words.contains(name.as_str()) && is_pending(name))
            })
            .collect();
        if wanted.is_empty() {
            break;
        }
    }
    for &ty in unit.named_types.iter().take_while(|_| cx.options.debug) {
        lowering.types.id(ty);
    }
    lowering.module.debug.types = lowering.types.finish();
    lowering.module
}

fn link_name<'a>(global: &Global<'a>) -> Option<Name<'a>> {
    (global.origin == Origin::Linked).then(|| global.attributes().label.unwrap_or(global.name))
}

fn is_root(global: &Global) -> bool {
    let state = global.state.borrow();
    let is_inline_only =
        state.attributes.function.contains(ir::Attributes::INLINE_HINT) && !state.is_exported;
    (!state.is_static && !is_inline_only)
        || state.attributes.flags.contains(AttributeFlags::USED)
        || state.attributes.constructor.or(state.attributes.destructor).is_some()
}

impl<'a> Lowering<'a> {
    fn define_all(&mut self, globals: &[&'a Global<'a>]) {
        self.wanted = globals.iter().map(|global| self.symbol(global)).collect();
        while let Some(id) = self.wanted.pop() {
            self.define(id);
        }
    }

    /// The symbol is a declaration until its job is done.
    fn symbol(&mut self, global: &'a Global<'a>) -> SymbolId {
        let name = link_name(global);
        let key = (if name.is_some() { 0 } else { global.id }, name);
        if let Some(&id) = self.symbols.get(&key) {
            return id;
        }
        let global = name.and_then(|name| self.definers.get(&name).copied()).unwrap_or(global);
        let name = match (name, global.origin) {
            (Some(name), _) => name.to_string(),
            (_, Origin::Function(function)) => {
                self.private_name(format!("{function}.{}", global.name))
            }
            (_, Origin::String) => self.private_name(".str".into()),
            _ => self.private_name(format!(".{}", global.name)),
        };
        let id = self.declare(name, Job { global, forwarded: None });
        self.symbols.insert(key, id);
        id
    }

    fn private_name(&mut self, stem: String) -> String {
        if self.private_names.insert(stem.clone()) {
            stem
        } else {
            format!("{stem}.{}", self.jobs.len())
        }
    }

    fn declare(&mut self, name: String, job: Job<'a>) -> SymbolId {
        let state = job.global.state.borrow();
        let definition = match state.ty.signature() {
            Some(signature) => {
                let mut function =
                    ir::Function::new(calls::signature(signature, job.global.is_nested_function()));
                function.attributes = function_attributes(job.global);
                function.attributes.set(ir::Attributes::NO_PROTOTYPE, !signature.has_prototype);
                ir::Definition::Function(Box::new(function))
            }
            None => {
                let size = state.ty.size().unwrap_or(0) as u32;
                let constant = job.global.origin == Origin::String
                    || (state.ty.is_const() && !state.ty.is_volatile());
                ir::Definition::Variable(ir::Variable { size, constant, data: None })
            }
        };
        let linkage = if state.attributes.flags.contains(AttributeFlags::WEAK) {
            Linkage::Weak
        } else {
            Linkage::External
        };
        let mut symbol = ir::Symbol::new(name, linkage, definition);
        symbol.align = state.ty.align().max(state.attributes.alignment);
        symbol.loc = self.location(state.loc);
        drop(state);
        symbol.global = self.describe_global(job.global, symbol.loc);
        self.jobs.push(Some(job));
        self.module.add(symbol)
    }

    fn define(&mut self, id: SymbolId) {
        let Some(job) = self.jobs[id.0 as usize].take() else { return };
        let global = job.global;
        let (attributes, is_copy) = (global.attributes(), job.forwarded.is_some());
        match global.definition() {
            Definition::Elsewhere => return,
            Definition::Tentative => {
                self.set_data(id, &Data { bytes: &[], size: 0, pointers: &[] })
            }
            Definition::Data(data) => self.set_data(id, data),
            Definition::Alias(target) => {
                self.module[id].definition = ir::Definition::Alias(self.symbol(target))
            }
            Definition::Function(function) => {
                let mut lowered = statements::function(self, global, function, job.forwarded);
                lowered.attributes = function_attributes(global);
                (lowered.constructor, lowered.destructor) =
                    (attributes.constructor, attributes.destructor);
                self.module[id].definition = ir::Definition::Function(Box::new(lowered));
            }
        }
        let (state, language) = (global.state.borrow(), self.cx.options.language);
        let symbol = &mut self.module[id];
        symbol.for_each_reference(|other| self.wanted.push(other));
        symbol.section = attributes.section.map(|section| section.to_string());
        symbol.used = attributes.flags.contains(AttributeFlags::USED);
        symbol.unnamed_address = global.origin == Origin::String
            || (global.origin == Origin::CompoundLiteral && state.ty.is_const());
        symbol.linkage = match state.definition {
            _ if state.is_static || is_copy => Linkage::Private,
            // An `inline` function with no external definition would fail to link wherever it is not inlined.
            // Emitting it as a weak one spares the user that.
            Definition::Function(_) if !state.is_exported => {
                if state.has_gnu_inline(self.cx) {
                    Linkage::AvailableExternally
                } else {
                    Linkage::LinkOnce
                }
            }
            Definition::Tentative if language.common && symbol.linkage == Linkage::External => {
                Linkage::Common
            }
            _ => symbol.linkage,
        };
    }

    fn set_data(&mut self, id: SymbolId, data: &Data<'a>) {
        let mut bytes = data.bytes.to_vec();
        let mut relocations = Vec::with_capacity(data.pointers.len());
        for &(offset, address) in data.pointers {
            match address.base {
                Some(base) => relocations.push(ir::Relocation {
                    offset,
                    symbol: self.symbol(base),
                    addend: address.offset as i32,
                }),
                None => bytes[offset as usize..][..4]
                    .copy_from_slice(&(address.offset as u32).to_le_bytes()),
            }
        }
        if let ir::Definition::Variable(variable) = &mut self.module[id].definition {
            variable.size = variable.size.max(data.size);
            variable.data = Some(ir::Data { bytes, relocations });
        }
    }

    fn location(&mut self, loc: Loc) -> ir::Loc {
        let sources = self.cx.sources.borrow();
        let Some(Presumed { name, line, column }) = sources.presumed(self.cx.outermost(loc)) else {
            return ir::Loc::default();
        };
        let file = *self.files.entry(self.cx.name(name)).or_insert_with(|| {
            self.module.files.push(name.into());
            (self.module.files.len() - 1) as u16
        });
        let column = column.try_into().unwrap_or(u16::MAX).min(ir::Loc::LAST_COLUMN);
        ir::Loc { line, column, file, point: 0 }
    }
}

fn function_attributes(global: &Global) -> ir::Attributes {
    let mut attributes = global.attributes().function;
    // Programs declare these for themselves, without the attribute.
    if matches!(global.name.bytes(), b"setjmp" | b"_setjmp" | b"sigsetjmp") {
        attributes |= ir::Attributes::RETURNS_TWICE;
    }
    // A struct result is written through a pointer.
    if global.ty().signature().is_some_and(|signature| {
        signature.result.is_aggregate() || signature.parameters.iter().any(|ty| ty.is_aggregate())
    }) {
        attributes -= ir::Attributes::NO_WRITES | ir::Attributes::NO_READS;
    }
    attributes
}
