//! Calls, and how arguments and results are passed.

use super::Job;
use super::statements::Body;
use crate::tree::{Builtin, Definition, Expr, ExprKind};
use crate::types::{Signature, Type};
use sd8516_ir::{self as ir, Extension, Param, Passing, Value};

/// Past this many symbols no more copies of forwarding functions are made, so that recursion in one ends.
const MOST_SYMBOLS_WITH_COPIES: usize = 1 << 16;
const MOST_FORWARDED: usize = 127;

fn extension(ty: Type) -> Extension {
    match ty.ir() {
        ir::Type::I8 if ty.is_signed() => Extension::Sign,
        ir::Type::I8 => Extension::Zero,
        _ => Extension::None,
    }
}

fn param(ty: Type) -> Param {
    let passing = if ty.is_aggregate() {
        Passing::ByVal { size: ty.size().unwrap_or(0) as u32, align: ty.align() }
    } else {
        Passing::Direct
    };
    Param { ty: ty.ir(), extension: extension(ty), passing, no_alias: false }
}

fn result_pointer(result: Type) -> Option<Param> {
    result.is_aggregate().then(|| Param {
        passing: Passing::StructReturn { size: result.size().unwrap_or(0) as u32 },
        ..ir::Type::Ptr.into()
    })
}

pub fn signature(signature: &Signature, is_nested: bool) -> ir::Signature {
    let result = signature.result;
    let params: Vec<_> = result_pointer(result)
        .into_iter()
        .chain(is_nested.then_some(ir::Type::Ptr.into()))
        .chain(signature.parameters.iter().copied().map(param))
        .collect();
    ir::Signature {
        variadic: signature.variadic.then_some(params.len() as u32),
        params,
        result: if result.is_aggregate() { ir::Type::Void } else { result.ir() },
        result_extension: extension(result),
    }
}

impl<'a> Body<'_, 'a> {
    /// A struct result goes to `destination`, or else to a temporary.
    pub fn call(
        &mut self,
        call: &Expr<'a>,
        callee: &Expr<'a>,
        arguments: &[&Expr<'a>],
        destination: Option<Value>,
    ) -> Value {
        let Some(mut assumed) = callee.ty.pointee().and_then(Type::signature) else {
            return self.nothing();
        };
        let global = callee.addressed_global();
        let defined = global.and_then(|global| match global.definition() {
            Definition::Function(function) => Some(function),
            _ => None,
        });
        // A call without a prototype is fitted to the definition, where this file has that.
        let real = defined.map(|function| function.signature).filter(|real| {
            !assumed.has_prototype && real.result.is_aggregate() == assumed.result.is_aggregate()
        });
        assumed = real.unwrap_or(assumed);

        let mut target = self.value(callee);
        let destination = result_pointer(call.ty)
            .map(|param| (destination.unwrap_or_else(|| self.temporary(call.ty)), param));
        let mut passed: Vec<(Value, Param)> = destination.into_iter().collect();
        let nested = global.filter(|global| global.is_nested_function());
        passed.extend(nested.map(|nested| (self.captures_for(nested), ir::Type::Ptr.into())));
        for (index, argument) in arguments.iter().enumerate() {
            if let ExprKind::Builtin(Builtin::ArgumentPack, _) = argument.kind {
                passed.extend(&self.forwarded);
                continue;
            }
            let value = self.value(argument);
            match real.map(|real| real.parameters.get(index)) {
                Some(Some(&ty)) if ty.is_scalar() && argument.ty.is_scalar() => {
                    passed.push((self.fit(value, argument.ty, ty), param(ty)))
                }
                Some(None) if !assumed.variadic => {}
                _ => passed.push((value, param(argument.ty))),
            }
        }
        for &missing in
            real.and_then(|real| real.parameters.get(arguments.len()..)).unwrap_or_default()
        {
            let value = if missing.is_aggregate() {
                self.temporary(missing)
            } else {
                self.builder.constant(missing.ir(), 0)
            };
            passed.push((value, param(missing)));
        }

        let (values, params): (Vec<_>, Vec<_>) = passed.into_iter().unzip();
        let mut signature = ir::Signature { params, ..signature(assumed, nested.is_some()) };
        if let (Some(global), Some(named), None) = (global, signature.variadic, nested)
            && defined.is_some_and(|function| function.forwards_arguments)
            && self.unit.jobs.len() < MOST_SYMBOLS_WITH_COPIES
            && let Some(forwarded) = signature
                .params
                .get(named as usize..)
                .filter(|forwarded| forwarded.len() <= MOST_FORWARDED)
        {
            let name = self.unit.private_name(format!("{}.forwarding", global.name));
            target = self.builder.symbol(
                self.unit.declare(name, Job { global, forwarded: Some(forwarded.to_vec()) }),
            );
            signature.variadic = None;
        }
        self.describe_unprototyped(target, &signature);
        self.locate(call.loc);
        let result = self.builder.call(target, values, signature);
        if global
            .is_some_and(|global| global.attributes().function.contains(ir::Attributes::NO_RETURN))
        {
            self.builder.unreachable();
            if call.ty.is_scalar() {
                return self.builder.undef(call.ty.ir());
            }
        }
        match destination {
            Some((address, _)) => address,
            None if call.ty.is_void() => self.nothing(),
            None if assumed.result.is_void() => self.builder.undef(call.ty.ir()),
            None => self.fit(result, assumed.result, call.ty),
        }
    }

    fn fit(&mut self, value: Value, from: Type<'a>, to: Type<'a>) -> Value {
        let has_conversion =
            !(from.is_floating() && to.is_pointer() || from.is_pointer() && to.is_floating());
        if has_conversion { self.convert(value, from, to) } else { self.builder.undef(to.ir()) }
    }

    /// The first call of a function without a prototype is the best guess at its parameters.
    fn describe_unprototyped(&mut self, target: Value, signature: &ir::Signature) {
        if let Some(id) = self.builder.function.as_symbol(target)
            && let Some(function) = self.unit.module[id].function_mut()
            && function.attributes.contains(ir::Attributes::NO_PROTOTYPE)
            && function.signature.params.is_empty()
        {
            function.signature =
                ir::Signature { params: signature.named_params().to_vec(), ..*signature };
        }
    }
}
