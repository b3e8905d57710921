//! Lets a module whose `int` has 32 bits meet our C library, whose `int` has 16.
//!
//! Where every meaningful value fits in 16 bits, the `int`s are converted. Where a 32-bit `int` would
//! be misread and no signature would show it, the function is refused. Any other difference is found
//! when modules are linked.

use rustc_hash::FxHashMap;

use super::{Error, Result};
use crate::{Extension, Function, Inst, Module, Signature, Symbol, SymbolId, Type, target};

/// Functions that are safe to convert, each with the positions of its `int`s; the result is `r`.
const CONVERTED: &[(&str, &[&str])] = &[
    ("0r", &["main", "putchar", "putc", "fputc", "ungetc", "raise", "toupper", "tolower"]),
    (
        "0r",
        &[
            "isalnum", "isalpha", "isblank", "iscntrl", "isdigit", "isgraph", "islower", "isprint",
            "ispunct", "isspace", "isupper", "isxdigit",
        ],
    ),
    (
        "r",
        &[
            "puts", "fputs", "getchar", "getc", "fgetc", "fflush", "fclose", "feof", "ferror",
            "remove", "rename", "atexit",
        ],
    ),
    ("r", &["memcmp", "bcmp", "strcmp", "strncmp", "strcoll"]),
    ("0", &["exit", "_Exit"]),
    ("1", &["memset", "memchr", "strchr", "strrchr"]),
    ("2", &["strtol", "strtoul", "strtoll", "strtoull"]),
    ("2r", &["fseek"]),
];

/// Functions that take an `int` through a pointer, a callback or a format.
fn hides_an_int(name: &str) -> bool {
    let formatted = name.strip_suffix("printf").or(name.strip_suffix("scanf"));
    formatted
        .is_some_and(|prefix| ["", "f", "s", "sn", "as"].contains(&prefix.trim_start_matches('v')))
        || [
            "qsort",
            "bsearch",
            "frexp",
            "frexpf",
            "remquo",
            "remquof",
            "gmtime",
            "localtime",
            "mktime",
            "strftime",
            "div",
            "errno",
        ]
        .contains(&name)
}

/// LLVM's own passes assume a 32-bit `int` too, so conversions apply under our data layout as well.
pub(super) fn adapt(module: &mut Module, is_foreign: bool) -> Result<()> {
    if is_foreign {
        module.symbols.iter().try_for_each(refuse_what_cannot_convert)?;
    }
    let converted = convert_signatures(module);
    if converted.is_empty() {
        return Ok(());
    }
    module.symbols.ids().try_for_each(|id| convert_calls(module, id, &converted))
}

fn error_at(symbol: &Symbol, problem: &str) -> Error {
    let message = format!("'{}' {problem}", symbol.name);
    Error { line: symbol.loc.line, column: symbol.loc.column.into(), message }
}

fn refuse_what_cannot_convert(symbol: &Symbol) -> Result<()> {
    let problem = if symbol.is_declaration() && hides_an_int(&symbol.name) {
        "is not supported here: this module's int has 32 bits, and the C library's has 16"
    } else if symbol.function().is_some_and(passes_wide_variadic_argument) {
        "passes a 64-bit value as a variable argument, which is not supported here: other targets align it, and our stack does not"
    } else {
        return Ok(());
    };
    Err(error_at(symbol, problem))
}

/// Returns the functions that changed, with their new signatures.
fn convert_signatures(module: &mut Module) -> FxHashMap<SymbolId, Signature> {
    let (mut converted, has_memcmp) = (FxHashMap::default(), module.find("memcmp").is_some());
    for id in module.symbols.ids() {
        let symbol = &mut module[id];
        let known = CONVERTED.iter().find(|entry| entry.1.contains(&symbol.name.as_str()));
        let Some((positions, _)) =
            known.filter(|_| symbol.name == "main" || symbol.is_declaration())
        else {
            continue;
        };
        if symbol.name == "bcmp" && !has_memcmp {
            symbol.name = "memcmp".into();
        }
        let Some(function) = symbol.function_mut() else { continue };
        let signature = narrowed(&function.signature, positions);
        if signature != function.signature {
            function.retype(signature.clone());
            converted.insert(id, signature);
        }
    }
    converted
}

/// Any other use of a converted function is an error, since a call through a pointer cannot be found.
fn convert_calls(
    module: &mut Module,
    user: SymbolId,
    converted: &FxHashMap<SymbolId, Signature>,
) -> Result<()> {
    let mut references = 0;
    module[user].for_each_reference(|id| {
        references += usize::from(converted.contains_key(&id) && module[id].name != "main")
    });
    if let Some(function) = module[user].function_mut() {
        let retyped = |value| {
            let Inst::Call(call) = function.inst(value) else { return None };
            Some((value, converted.get(&function.as_symbol(call.callee)?)?.clone()))
        };
        let calls: Vec<_> = function.insts().filter_map(retyped).collect();
        references = references.saturating_sub(calls.len());
        function.retype_calls(calls);
    }
    if references > 0 {
        let problem = "takes the address of a C library function whose int has 16 bits, not 32";
        return Err(error_at(&module[user], problem));
    }
    Ok(())
}

fn passes_wide_variadic_argument(function: &Function) -> bool {
    function.insts().any(|value| {
        let Inst::Call(call) = function.inst(value) else { return false };
        let unnamed = &call.signature.params[call.signature.named_params().len()..];
        unnamed.iter().any(|param| param.ty.bits() == 64)
    })
}

fn narrowed(signature: &Signature, positions: &str) -> Signature {
    let mut signature = signature.clone();
    let narrow = |position: char, ty: &mut Type, extension: &mut Extension| {
        if *ty == Type::I32 && positions.contains(position) {
            (*ty, *extension) = (target::INT, Extension::None);
        }
    };
    narrow('r', &mut signature.result, &mut signature.result_extension);
    ('0'..='9')
        .zip(&mut signature.params)
        .for_each(|(position, param)| narrow(position, &mut param.ty, &mut param.extension));
    signature
}
