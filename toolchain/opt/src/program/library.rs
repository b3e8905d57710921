//! Calls of the C library whose meaning is known. Block operations become intrinsics, the length of a
//! literal is a constant, a `float` is rounded as a `float`, and plain text is printed without `printf`.

use rustc_hash::FxHashMap;
use sd8516_ir::{
    Call, CastOp, Data, Definition, Flags, Function, Inst, Intrinsic, Linkage, Module, Signature,
    Symbol, SymbolId, Type, Value, target,
};

use crate::Options;
use crate::edit::{Appender, Replacements};
use crate::manager::Untidy;

enum Argument {
    Given(Value),
    Character(u8),
    Text(Vec<u8>),
}

enum Rewrite {
    Block(Intrinsic),
    Number(u64),
    /// A call of another function. A `float` result is widened to the `double` that was expected.
    Call(String, Vec<Argument>, Type),
}

pub fn run(module: &mut Module, _: &Options, untidy: &mut Untidy) -> bool {
    let (mut changed, mut declared) = (false, FxHashMap::default());
    for id in module.symbols.ids() {
        let Some(function) = module[id].function() else { continue };
        let mut finder = Finder { module, function, uses: None };
        let mut rewrites: Vec<(Value, Rewrite)> =
            function.insts().filter_map(|value| Some((value, finder.find(value)?))).collect();
        if rewrites.is_empty() {
            continue;
        }
        let mut function = module[id].function_mut().map(std::mem::take).unwrap_or_default();
        let mut replacements = Replacements::default();
        rewrites.reverse();
        for block in function.blocks.ids() {
            for value in std::mem::take(&mut function[block].insts) {
                let mut builder = function.append_to(block, function[value].loc);
                match rewrites.pop_if(|next| next.0 == value).and_then(|(_, rewrite)| {
                    apply(module, &mut declared, &mut builder, value, rewrite)
                }) {
                    Some(result) => replacements.set(value, result),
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

/// Whether a name means what the standard says. A weak definition only stands in for the library's.
fn is_standard(symbol: &Symbol) -> bool {
    !symbol.is_emitted() || symbol.linkage == Linkage::Weak || symbol.name.starts_with("__")
}

struct Finder<'a> {
    module: &'a Module,
    function: &'a Function,
    uses: Option<sd8516_ir::Table<Value, u32>>,
}

impl<'a> Finder<'a> {
    fn find(&mut self, value: Value) -> Option<Rewrite> {
        let function = self.function;
        let Inst::Call(call) = function.inst(value) else { return None };
        let name = Some(&self.module[function.as_symbol(call.callee)?])
            .filter(|callee| is_standard(callee))?
            .name
            .as_str();
        let has_type =
            |params: &[Type], result| call.signature.suits(&Signature::new(params, result));
        match name {
            "memcpy" | "memmove" if has_type(&[Type::Ptr, Type::Ptr, target::SIZE], Type::Ptr) => {
                Intrinsic::from_name(name).map(Rewrite::Block)
            }
            "memset" if has_type(&[Type::Ptr, target::INT, target::SIZE], Type::Ptr) => {
                Some(Rewrite::Block(Intrinsic::MemSet))
            }
            "strlen" if has_type(&[Type::Ptr], target::SIZE) => {
                Some(Rewrite::Number(self.literal(call.args[0])?.len() as u64))
            }
            "floor" | "ceil" | "trunc" | "round" | "rint" | "nearbyint"
                if has_type(&[Type::F64], Type::F64) =>
            {
                let Inst::Cast(CastOp::FpExt, narrow) = *function.inst(call.args[0]) else {
                    return None;
                };
                Some(Rewrite::Call(format!("{name}f"), vec![Argument::Given(narrow)], Type::F32))
            }
            _ => self
                .plain_output(name, call)
                .filter(|_| self.uses.get_or_insert_with(|| function.use_counts())[value] == 0),
        }
    }

    /// The string that a constant pointer points to.
    fn literal(&self, pointer: Value) -> Option<&'a [u8]> {
        let Inst::Symbol(id, offset @ 0..) = *self.function.inst(pointer) else { return None };
        let variable = self.module[id]
            .variable()
            .filter(|variable| variable.constant && self.module[id].is_final())?;
        let rest = variable
            .data
            .as_ref()
            .filter(|data| data.relocations.is_empty())?
            .bytes
            .get(offset as usize..)?;
        let len = rest.iter().position(|&byte| byte == 0).unwrap_or(rest.len());
        (offset as usize + len < variable.size as usize).then(|| &rest[..len])
    }

    /// `printf`, `fprintf`, their `v` forms, and GCC's checking forms such as `__printf_chk`, which have a
    /// flag before the format.
    fn plain_output(&self, name: &str, call: &Call) -> Option<Rewrite> {
        use Argument::*;
        let unchecked = name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk"));
        let kind = unchecked
            .unwrap_or(name)
            .strip_suffix("printf")
            .filter(|kind| ["", "f", "v", "vf"].contains(kind))?;
        let (stream, rest) = call.args.split_at_checked(kind.ends_with('f').into())?;
        let (&format, args) = rest.get(usize::from(unchecked.is_some())..)?.split_first()?;
        let of_type = |value, ty| self.function.ty(value) == ty && !kind.starts_with('v');
        let put = |to_console: &str, to_stream: &str, argument| {
            let arguments =
                std::iter::once(argument).chain(stream.iter().copied().map(Given)).collect();
            Some(if stream.is_empty() { to_console } else { to_stream })
                .filter(|name| !name.is_empty())
                .map(|name| Rewrite::Call(name.into(), arguments, target::INT))
        };
        let pointer = match (self.literal(format)?, args) {
            (b"%s\n", &[text]) if of_type(text, Type::Ptr) => return put("puts", "", Given(text)),
            (b"%c", &[character]) if of_type(character, target::INT) => {
                return put("putchar", "fputc", Given(character));
            }
            (b"%s", &[text]) if of_type(text, Type::Ptr) => text,
            (text, _) if text.contains(&b'%') => return None,
            _ => format,
        };
        match self.literal(pointer) {
            Some([]) => Some(Rewrite::Number(0)),
            Some(&[character]) => put("putchar", "fputc", Character(character)),
            Some([line @ .., b'\n']) if stream.is_empty() => put("puts", "", Text(line.to_vec())),
            _ => put("", "fputs", Given(pointer)),
        }
    }
}

/// Appends what replaces a call, and returns the call's result. `None` if the program has taken the name
/// of the function that is needed.
fn apply(
    module: &mut Module,
    declared: &mut FxHashMap<String, Option<SymbolId>>,
    builder: &mut Appender,
    call: Value,
    rewrite: Rewrite,
) -> Option<Value> {
    let (name, arguments, result) = match rewrite {
        Rewrite::Number(number) => return Some(builder.constant(builder.ty(call), number)),
        Rewrite::Block(op) => {
            let Inst::Call(call) = builder.function.inst(call).clone() else { return None };
            let source = if op == Intrinsic::MemSet {
                builder.resize(call.args[1], Type::I8, false)
            } else {
                call.args[1]
            };
            builder.intrinsic(op, &[call.args[0], source, call.args[2]], Flags::empty());
            return Some(call.args[0]);
        }
        Rewrite::Call(name, arguments, result) => (name, arguments, result),
    };
    let type_of = |argument: &Argument| match *argument {
        Argument::Given(value) => builder.ty(value),
        Argument::Character(_) => target::INT,
        Argument::Text(_) => Type::Ptr,
    };
    let signature = Signature::new(&arguments.iter().map(type_of).collect::<Vec<_>>(), result);
    let callee =
        (*declared.entry(name).or_insert_with_key(|name| declare(module, name, &signature)))?;
    let pass = |argument| match argument {
        Argument::Given(value) => value,
        Argument::Character(byte) => builder.constant(target::INT, byte.into()),
        Argument::Text(bytes) => builder.symbol(super::add_constant(
            module,
            "line",
            bytes.len() as u32 + 1,
            Data { bytes, relocations: Vec::new() },
        )),
    };
    let (args, callee) = (arguments.into_iter().map(pass).collect(), builder.symbol(callee));
    let value = builder.call(callee, args, signature);
    Some(if result == Type::F32 { builder.cast(CastOp::FpExt, value, Type::F64) } else { value })
}

fn declare(module: &mut Module, name: &str, signature: &Signature) -> Option<SymbolId> {
    let declaration = || {
        Symbol::new(
            name,
            Linkage::External,
            Definition::Function(Function::new(signature.clone()).into()),
        )
    };
    let id = module.find(name).unwrap_or_else(|| module.add(declaration()));
    (is_standard(&module[id])
        && module[id].function().is_some_and(|function| signature.suits(&function.signature)))
    .then_some(id)
}
