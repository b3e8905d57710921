//! Lets a module whose `int` has 32 bits meet our C library, whose `int` has 16.
//!
//! Where every meaningful value fits in 16 bits, the `int`s are converted. Where a 32-bit `int` would
//! be misread and no signature would show it, the function is refused. Any other difference is found
//! when modules are linked.

use rustc_hash::FxHashMap;

use super::{Error, Result};
use crate::{Extension, Function, Inst, Module, Signature, Type, target};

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
    let mut converted = FxHashMap::default();
    for id in module.symbols.ids() {
        let symbol = &mut module[id];
        if is_foreign && symbol.is_declaration() && hides_an_int(&symbol.name) {
            let message = format!(
                "'{}' is not supported here: this module's int has 32 bits, and the C library's has 16",
                symbol.name
            );
            return Err(Error { line: symbol.loc.line, column: symbol.loc.column.into(), message });
        }
        if is_foreign && symbol.function().is_some_and(passes_wide_variadic_argument) {
            let message = format!(
                "'{}' passes a 64-bit value as a variable argument, which is not supported here: other targets align it, and our stack does not",
                symbol.name
            );
            return Err(Error { line: symbol.loc.line, column: symbol.loc.column.into(), message });
        }
        let Some((positions, _)) =
            CONVERTED.iter().find(|entry| entry.1.contains(&symbol.name.as_str()))
        else {
            continue;
        };
        let is_main = symbol.name == "main";
        if symbol.name == "bcmp" && symbol.is_declaration() && module.find("memcmp").is_none() {
            module[id].name = "memcmp".into();
        }
        let Some(function) =
            module[id].function_mut().filter(|function| is_main || function.is_declaration())
        else {
            continue;
        };
        let signature = narrowed(&function.signature, positions);
        if signature != function.signature {
            function.retype(signature.clone());
            converted.insert(id, signature);
        }
    }
    for id in module.symbols.ids().filter(|_| !converted.is_empty()) {
        let mut references = 0;
        module[id].for_each_reference(|symbol| {
            references +=
                usize::from(converted.contains_key(&symbol) && module[symbol].name != "main")
        });
        let (line, column) = (module[id].loc.line, module[id].loc.column.into());
        if let Some(function) = module[id].function_mut() {
            let retyped = |value| match function.inst(value) {
                Inst::Call(call) => {
                    Some((value, converted.get(&function.as_symbol(call.callee)?)?.clone()))
                }
                _ => None,
            };
            let calls: Vec<_> = function.insts().filter_map(retyped).collect();
            references = references.saturating_sub(calls.len());
            function.retype_calls(calls);
        }
        if references > 0 {
            let message = format!(
                "'{}' takes the address of a C library function whose int has 16 bits, not 32",
                module[id].name
            );
            return Err(Error { line, column, message });
        }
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
