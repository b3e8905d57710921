//! Calls of the C library whose meaning is known: block operations become intrinsics, the length of a
//! literal is a constant, and `printf` of plain text becomes `puts` or `putchar`.

use sd8516_ir::{
    Call, Data, Definition, Flags, Function, Inst, Intrinsic, Linkage, Module, Signature, Symbol,
    SymbolId, Type, Value, target,
};

use crate::Options;
use crate::edit::Replacements;
use crate::manager::Untidy;

enum Rewrite {
    Block(Intrinsic),
    Length(usize),
    PutCharacter(Result<Value, u8>),
    PutLine(Result<Value, Vec<u8>>),
}

pub fn run(module: &mut Module, _: &Options, untidy: &mut Untidy) -> bool {
    let can_declare = |name, signature: Signature| {
        let is_library = |id| {
            !module[id].is_emitted()
                && module[id].function().is_some_and(|function| function.signature == signature)
        };
        module.find(name).is_none_or(is_library)
    };
    let may_print =
        can_declare("puts", printer(Type::Ptr)) && can_declare("putchar", printer(target::INT));
    let (mut changed, mut printers) = (false, None);
    for id in module.symbols.ids() {
        let Some(function) = module[id].function() else { continue };
        let mut uses = None;
        let mut rewrite = |value| {
            let Inst::Call(call) = function.inst(value) else { return None };
            let callee = Some(&module[function.as_symbol(call.callee)?])
                .filter(|callee| !callee.is_emitted())?;
            match callee.name.as_str() {
                "printf"
                    if may_print
                        && uses.get_or_insert_with(|| function.use_counts())[value] == 0 =>
                {
                    plain_printf(module, function, call)
                }
                name => memory_function(module, function, name, call),
            }
        };
        let mut rewrites: Vec<(Value, Rewrite)> =
            function.insts().filter_map(|value| Some((value, rewrite(value)?))).collect();
        if rewrites.is_empty() {
            continue;
        }
        let printers = *printers.get_or_insert_with(|| {
            may_print.then(|| {
                [declare(module, "puts", Type::Ptr), declare(module, "putchar", target::INT)]
            })
        });
        let mut function = module[id].function_mut().map(std::mem::take).unwrap_or_default();
        let mut replacements = Replacements::default();
        rewrites.reverse();
        for block in function.blocks.ids() {
            for value in std::mem::take(&mut function[block].insts) {
                match rewrites.pop_if(|next| next.0 == value) {
                    Some((_, rewrite)) => replacements.set(
                        value,
                        apply(
                            module,
                            &mut function.append_to(block, function[value].loc),
                            value,
                            rewrite,
                            printers.unwrap_or_default(),
                        ),
                    ),
                    None => function[block].insts.push(value),
                }
            }
        }
        changed |= replacements.apply(&mut function);
        module[id].definition = Definition::Function(function.into());
        untidy.mark(&module[id].name);
    }
    changed
}

fn printer(argument: Type) -> Signature {
    Signature::new(&[argument], target::INT)
}

fn declare(module: &mut Module, name: &str, argument: Type) -> SymbolId {
    let declaration = Definition::Function(Function::new(printer(argument)).into());
    module
        .find(name)
        .unwrap_or_else(|| module.add(Symbol::new(name, Linkage::External, declaration)))
}

/// The string that a constant pointer points to.
fn literal<'a>(module: &'a Module, function: &Function, pointer: Value) -> Option<&'a [u8]> {
    let Inst::Symbol(id, offset @ 0..) = *function.inst(pointer) else { return None };
    let variable =
        module[id].variable().filter(|variable| variable.constant && module[id].is_final())?;
    let rest = variable
        .data
        .as_ref()
        .filter(|data| data.relocations.is_empty())?
        .bytes
        .get(offset as usize..)?;
    let len = rest.iter().position(|&byte| byte == 0).unwrap_or(rest.len());
    (offset as usize + len < variable.size as usize).then(|| &rest[..len])
}

fn memory_function(
    module: &Module,
    function: &Function,
    name: &str,
    call: &Call,
) -> Option<Rewrite> {
    let has_type = |params: &[Type], result| call.signature.suits(&Signature::new(params, result));
    match name {
        "memcpy" | "memmove" if has_type(&[Type::Ptr, Type::Ptr, target::SIZE], Type::Ptr) => {
            Intrinsic::from_name(name).map(Rewrite::Block)
        }
        "memset" if has_type(&[Type::Ptr, target::INT, target::SIZE], Type::Ptr) => {
            Some(Rewrite::Block(Intrinsic::MemSet))
        }
        "strlen" if has_type(&[Type::Ptr], target::SIZE) => {
            Some(Rewrite::Length(literal(module, function, call.args[0])?.len()))
        }
        _ => None,
    }
}

fn plain_printf(module: &Module, function: &Function, call: &Call) -> Option<Rewrite> {
    let (&format, args) = call.args.split_first()?;
    match (literal(module, function, format)?, args) {
        (b"%s\n", &[text]) if function.ty(text) == Type::Ptr => Some(Rewrite::PutLine(Ok(text))),
        (b"%c", &[character]) if function.ty(character) == target::INT => {
            Some(Rewrite::PutCharacter(Ok(character)))
        }
        (text, _) if text.contains(&b'%') => None,
        (&[character], _) => Some(Rewrite::PutCharacter(Err(character))),
        ([line @ .., b'\n'], _) => Some(Rewrite::PutLine(Err(line.to_vec()))),
        _ => None,
    }
}

/// Appends what replaces a call, and returns the call's result.
fn apply(
    module: &mut Module,
    builder: &mut crate::edit::Appender,
    call: Value,
    rewrite: Rewrite,
    [puts, putchar]: [SymbolId; 2],
) -> Value {
    let args = if let Inst::Call(call) = builder.function.inst(call) {
        call.args.clone()
    } else {
        Vec::new()
    };
    let (callee, argument) = match rewrite {
        Rewrite::Length(len) => return builder.constant(target::SIZE, len as u64),
        Rewrite::Block(op) => {
            let source = if op == Intrinsic::MemSet {
                builder.resize(args[1], Type::I8, false)
            } else {
                args[1]
            };
            builder.intrinsic(op, &[args[0], source, args[2]], Flags::empty());
            return args[0];
        }
        Rewrite::PutCharacter(character) => {
            (putchar, character.unwrap_or_else(|byte| builder.constant(target::INT, byte.into())))
        }
        Rewrite::PutLine(text) => (
            puts,
            text.unwrap_or_else(|bytes| {
                let size = bytes.len() as u32 + 1;
                builder.symbol(super::add_constant(
                    module,
                    "line",
                    size,
                    Data { bytes, relocations: Vec::new() },
                ))
            }),
        ),
    };
    let callee = builder.symbol(callee);
    builder.call(callee, vec![argument], printer(builder.ty(argument)))
}
