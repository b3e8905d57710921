//! Links the float conversions of `printf` and `scanf` only into programs that can reach them.
//!
//! libc refers to those parts weakly, which fetches nothing from the library. A module that may
//! need one is given an ordinary reference to it.

use sd8516_ir::{Call, Definition, Function, Inst, Linkage, Module, Symbol, SymbolId, Type, Value};
use sd8516_object::{self as object, Binding, Object, Place};

const PRINT_FLOAT: &str = "__format_float";
const SCAN_FLOAT: &str = "__read_float";

/// The part that a caller of `function` needs when nothing is known of its calls, as in assembly.
fn part_for(function: &str) -> Option<&'static str> {
    let family = function.trim_start_matches(['v', 'f', 'w']);
    match family {
        "printf" | "sprintf" | "snprintf" | "swprintf" => Some(PRINT_FLOAT),
        "scanf" | "sscanf" | "swscanf" => Some(SCAN_FLOAT),
        _ => None,
    }
}

/// Adds the references. It looks at calls as they were written, so it comes before optimisation.
pub fn request_parts(module: &mut Module) {
    let wanted = [(PRINT_FLOAT, passes_a_float(module)), (SCAN_FLOAT, may_scan_a_float(module))];
    for (name, _) in wanted.into_iter().filter(|&(_, is_wanted)| is_wanted) {
        if module.find(name).is_none() {
            let declaration = Definition::Function(Box::default());
            module.add(Symbol { used: true, ..Symbol::new(name, Linkage::External, declaration) });
        }
    }
}

/// The same for assembly.
pub fn with_parts(mut object: Object) -> Object {
    let undefined = object.symbols.iter().filter(|symbol| symbol.place == Place::Undefined);
    let parts: Vec<_> = undefined.filter_map(|symbol| part_for(&symbol.name)).collect();
    for name in parts {
        if object.symbols.iter().all(|symbol| symbol.name != name) {
            object.symbols.push(object::Symbol {
                name: name.into(),
                binding: Binding::Global,
                ..Default::default()
            });
        }
    }
    object
}

fn calls(function: &Function) -> impl Iterator<Item = &Call> {
    function.insts().filter_map(|value| match function.inst(value) {
        Inst::Call(call) => Some(&**call),
        _ => None,
    })
}

/// Whatever the format, and through however many wrappers, a float starts as an unnamed argument.
fn passes_a_float(module: &Module) -> bool {
    module.bodies().flat_map(|(_, function)| calls(function)).any(|call| {
        let unnamed = &call.signature.params[call.signature.named_params().len()..];
        unnamed.iter().any(|param| param.ty == Type::F64)
    })
}

/// `scanf` takes only pointers, so here the format must tell. Any other use of it counts too.
fn may_scan_a_float(module: &Module) -> bool {
    // The library's own definitions only hand their callers' formats on.
    let is_scanner = |symbol: SymbolId| {
        module[symbol].is_declaration() && part_for(&module[symbol].name) == Some(SCAN_FLOAT)
    };
    if !module.symbols.entries().any(|(symbol, _)| is_scanner(symbol)) {
        return false;
    }
    let in_data = module.symbols.entries().any(|(_, symbol)| {
        let data = symbol.variable().and_then(|variable| variable.data.as_ref());
        data.is_some_and(|data| data.relocations.iter().any(|to| is_scanner(to.symbol)))
    });
    in_data
        || module.bodies().any(|(_, function)| {
            let names_scanner = |value: Value| function.as_symbol(value).is_some_and(is_scanner);
            let mut uses = 0;
            function.for_each_use(|value| uses += usize::from(names_scanner(value)));
            let harmless = calls(function)
                .filter(|call| names_scanner(call.callee))
                .filter_map(|call| constant_format(module, function, call))
                .filter(|format| !has_float_conversion(format));
            harmless.count() < uses
        })
}

/// The format is the last named argument, or the one before a `va_list`.
fn constant_format<'a>(module: &'a Module, function: &Function, call: &Call) -> Option<&'a [u8]> {
    let from_end = if call.signature.variadic.is_some() { 1 } else { 2 };
    let format = *call.args.get(call.signature.named_params().len().checked_sub(from_end)?)?;
    let &Inst::Symbol(symbol, 0) = function.inst(format) else { return None };
    let variable = module[symbol].variable().filter(|variable| variable.constant)?;
    variable.data.as_ref().filter(|_| module[symbol].is_final()).map(|data| &data.bytes[..])
}

/// Passing over zero bytes lets this read wide formats too.
fn has_float_conversion(format: &[u8]) -> bool {
    format.split(|&byte| byte == b'%').skip(1).any(|directive| {
        let conversion = directive.iter().find(|byte| !b"\0*0123456789hljztL".contains(byte));
        conversion.is_some_and(|letter| b"aefgAEFG".contains(letter))
    })
}
