//! What the optimiser gets to see of libraries.
//!
//! A member always keeps its variables and its finished code, so that a small program links in no time.
//! A program only borrows the bodies of those functions that gain from being compiled with their caller.

use rustc_hash::{FxHashMap, FxHashSet};
use sd8516_ir::{self as ir, Definition, Function, Linkage, SymbolId};
use sd8516_link::{Library, Module};
use sd8516_object::{Archive, Binding, Detail, Object, SymbolKind};
use sd8516_opt::Level;

use crate::{Build, Error, Result, Runtime, carried};

/// A function of more bytes than this is too large for inlining to pay.
const LARGEST_INLINED: u32 = 72;

pub(crate) fn built_in(runtime: Runtime) -> Result<Option<Library<'static>>> {
    if runtime.library.is_empty() {
        return Ok(None);
    }
    let archive = Archive::from_bytes(runtime.library).map_err(Error::new)?;
    Ok(Some(Library { name: "libc".to_owned(), archive }))
}

pub(crate) fn checked(runtime: Runtime) -> Result<Library<'static>> {
    let archive = Archive::from_bytes(runtime.checked_library).map_err(Error::new)?;
    Ok(Library { name: "libc".to_owned(), archive })
}

/// Adds to `program` the bodies that it should borrow from the library members among `modules`.
pub(crate) fn import(program: ir::Module, modules: &[Module], level: Level) -> ir::Module {
    let (own, members): (Vec<_>, Vec<_>) =
        modules.iter().partition(|module| module.taken.is_none());
    let replaced = own.iter().flat_map(|module| module.object.exports()).map(|symbol| &symbol.name);
    let defined =
        program.symbols.iter().filter(|symbol| !symbol.is_declaration()).map(|symbol| &symbol.name);
    let mut settled: FxHashSet<String> = replaced.chain(defined).cloned().collect();
    // What is borrowed may call more that is worth borrowing.
    let mut loans: Vec<ir::Module> = Vec::new();
    for done in 0.. {
        let Some(borrower) = std::iter::once(&program).chain(&loans).nth(done) else { break };
        let mut calls = library_calls(borrower);
        calls.retain(|name, _| settled.insert((*name).to_owned()));
        let more: Vec<_> =
            members.iter().filter_map(|member| loan(&member.object, &calls, level)).collect();
        loans.extend(more);
    }
    if loans.is_empty() {
        return program;
    }
    let copied = loans.iter().flat_map(|module| module.symbols.iter());
    let copied: FxHashSet<_> = copied
        .filter(|symbol| symbol.is_emitted() && symbol.linkage == Linkage::External)
        .map(|symbol| symbol.name.clone())
        .collect();
    // A program that declares a function in its own way just goes without.
    let Ok(mut joined) = ir::link(std::iter::once(program.clone()).chain(loans).collect()) else {
        return program;
    };
    joined.internalise(|name| !copied.contains(name));
    joined
}

/// What is worth borrowing from `member` for `calls`.
fn loan(member: &Object, calls: &FxHashMap<&str, bool>, level: Level) -> Option<ir::Module> {
    let functions = member
        .exports()
        .filter(|symbol| (symbol.binding, symbol.kind) == (Binding::Global, SymbolKind::Function));
    let wanted: FxHashMap<_, _> = functions
        .filter_map(|symbol| {
            let (name, &gets_a_callback) = calls.get_key_value(symbol.name.as_str())?;
            if gets_a_callback && level == Level::O2 {
                return Some((*name, Linkage::Private));
            }
            (symbol.size <= LARGEST_INLINED).then_some((*name, Linkage::AvailableExternally))
        })
        .collect();
    if wanted.is_empty() || carried::level([member])? == Level::O0 {
        return None;
    }
    lend(carried::read(member).ok()?, &wanted)
}

/// The functions that `program` calls directly but does not define, and whether one call passes a function.
fn library_calls(program: &ir::Module) -> FxHashMap<&str, bool> {
    let mut calls = FxHashMap::default();
    for (_, function) in program.bodies() {
        for (callee, call) in function.direct_calls().map(|(id, call)| (&program[id], call)) {
            if callee.is_declaration()
                && callee.linkage == Linkage::External
                && call.signature.variadic.is_none()
            {
                let mut symbols =
                    call.args.iter().filter_map(|&argument| function.as_symbol(argument));
                *calls.entry(callee.name.as_str()).or_default() |=
                    symbols.any(|id| program[id].function().is_some());
            }
        }
    }
    calls
}

/// Cuts a member down to the `wanted` functions and their private helpers. One that is to be `Private` is left
/// external for now, so that the program's calls find it.
fn lend(mut member: ir::Module, wanted: &FxHashMap<&str, Linkage>) -> Option<ir::Module> {
    let mut kept = FxHashSet::default();
    for (id, symbol) in member.symbols.entries() {
        if wanted.contains_key(symbol.name.as_str()) && symbol.linkage == Linkage::External {
            kept.extend(stateless_closure(&member, id).into_iter().flatten());
        }
    }
    if kept.is_empty() || !member.assembly.is_empty() {
        return None;
    }
    for id in member.symbols.ids() {
        let symbol = &mut member[id];
        // Whatever the member asks to have linked, it still asks for itself.
        symbol.used = false;
        if !kept.contains(&id) {
            declare_only(symbol);
        } else if wanted.get(symbol.name.as_str()) == Some(&Linkage::AvailableExternally) {
            symbol.linkage = Linkage::AvailableExternally;
        }
    }
    Some(member)
}

/// `root` and the private symbols that it reaches, unless a copy of them would not behave as the original.
fn stateless_closure(module: &ir::Module, root: SymbolId) -> Option<FxHashSet<SymbolId>> {
    let (mut reached, mut pending) = (FxHashSet::from_iter([root]), vec![root]);
    while let Some(id) = pending.pop() {
        let can_be_copied = match &module[id].definition {
            Definition::Function(function) => !function.runs_by_itself(),
            Definition::Variable(variable) => variable.constant,
            Definition::Alias(_) => false,
        };
        if !can_be_copied {
            return None;
        }
        module[id].for_each_reference(|other| {
            if module[other].linkage == Linkage::Private && reached.insert(other) {
                pending.push(other);
            }
        });
    }
    Some(reached)
}

fn declare_only(symbol: &mut ir::Symbol) {
    if symbol.is_declaration() {
        return;
    }
    if symbol.linkage == Linkage::Private {
        // No C name has a space, so this meets nothing in the program.
        symbol.name.insert_str(0, "private ");
    }
    symbol.linkage = Linkage::External;
    symbol.definition = match std::mem::replace(
        &mut symbol.definition,
        Definition::Variable(ir::Variable::default()),
    ) {
        Definition::Function(function) => {
            let mut declared = Function::new(function.signature);
            declared.attributes = function.attributes;
            Definition::Function(Box::new(declared))
        }
        Definition::Variable(variable) => {
            Definition::Variable(ir::Variable { data: None, ..variable })
        }
        Definition::Alias(_) => Definition::Variable(ir::Variable::default()),
    };
}

impl Build<'_> {
    /// Adapts or refuses each call to a library whose type differs from the definition's. Old C declares
    /// `malloc` for itself, and another compiler's IR may have a wider `int`. The program may have `replaced` a function.
    pub(crate) fn check_library_calls(
        &mut self,
        module: ir::Module,
        replaced: &FxHashSet<String>,
        libraries: &[Library],
    ) -> Result<ir::Module> {
        let mut wanted: Vec<&str> = library_calls(&module).into_keys().collect();
        wanted.retain(|name| !replaced.contains(*name));
        let (mut outlines, mut names) = (Vec::new(), FxHashSet::default());
        for library in libraries {
            let mut outline = ir::Module { name: library.name.clone(), ..ir::Module::default() };
            let mut members = FxHashMap::default();
            wanted.retain(|&name| {
                let Some(place) = library.archive.find(name) else { return true };
                let read = || {
                    let (_, object) = library.archive.member(place, Detail::Outline).ok()?;
                    carried::read_unverified(&object).ok()
                };
                let member = members.entry(place).or_insert_with(read).as_ref();
                if let Some(defined) =
                    member.and_then(|member| member[member.find(name)?].function())
                {
                    let mut stand_in = Function::new(defined.signature.clone());
                    stand_in.add_block();
                    let definition = Definition::Function(Box::new(stand_in));
                    outline.add(ir::Symbol::new(name, Linkage::AvailableExternally, definition));
                    names.insert(name.to_owned());
                }
                false
            });
            outlines.push(outline);
        }
        let mut joined = self.join(std::iter::once(module).chain(outlines).collect())?;
        joined
            .symbols
            .iter_mut()
            .filter(|symbol| names.contains(&symbol.name))
            .for_each(declare_only);
        Ok(joined)
    }
}
