//! Calls from one module to another whose type differs from the definition's.
//!
//! A difference that cannot change the outcome is removed; any other is an error.

use super::{LinkError, Origins};
use crate::{
    Call, CastOp, Definition, Extension, Flags, Function, Inst, Module, Param, Passing, Signature,
    Terminator, Type, Value, target,
};

pub(super) fn check_and_adapt(program: &mut Module, origins: &Origins) -> Result<(), LinkError> {
    for caller in program.symbols.ids() {
        let Some(function) = program[caller].function() else { continue };
        let mut adapted = Vec::new();
        let mut use_counts = None;
        for value in function.insts() {
            let Inst::Call(call) = function.inst(value) else { continue };
            let Some(callee) = function.as_symbol(call.callee) else { continue };
            let symbol = &program[callee];
            if origins.modules[callee] == origins.modules[caller] || symbol.is_declaration() {
                continue;
            }
            let refuse = |called: String, defined: String| {
                let (name, there) = (&symbol.name, origins.place(program, callee, symbol.loc));
                let message =
                    format!("'{name}' is called {called}, but {there} defines it {defined}");
                Err(origins.error(program, (caller, function[value].loc), name, message))
            };
            let defined = match &symbol.definition {
                Definition::Function(defined) => &defined.signature,
                Definition::Variable(_) => {
                    return refuse("as a function".into(), "as a variable".into());
                }
                Definition::Alias(_) => continue,
            };
            if call.signature.suits(defined) {
                continue;
            }
            let result_matters = symbol.name != "main"
                && use_counts.get_or_insert_with(|| function.use_counts())[value] > 0;
            match adapted_signature(&call.signature, defined, result_matters) {
                Ok(signature) => adapted.push((value, signature)),
                Err([called, defined]) => return refuse(called, defined),
            }
        }
        if let Some(function) = program[caller].function_mut().filter(|_| !adapted.is_empty()) {
            function.retype_calls(adapted);
        }
    }
    Ok(())
}

/// The signature that the call should have, if its values convert without loss. Otherwise, how the two differ.
fn adapted_signature(
    called: &Signature,
    defined: &Signature,
    result_matters: bool,
) -> Result<Signature, [String; 2]> {
    let is_word = |ty: Type| ty.is_int() && ty.bits() <= target::INT.bits();
    let converts = |a: Type, b: Type| {
        a == b
            || (is_word(a) && is_word(b))
            || (a.as_int() == b.as_int() && !a.is_float() && !b.is_float())
    };
    let size = |param: &Param| {
        if let Passing::ByVal { size, .. } = param.passing { Some(size) } else { None }
    };
    let named = defined.named_params();
    let sizes = (result_size(called), result_size(defined));
    let results_differ = match sizes {
        (Some(called), Some(defined)) => called != defined,
        _ => result_matters && !converts(defined.result, called.result),
    };
    let mut pairs = called.params.iter().zip(named);
    let misfit = pairs.position(|(a, b)| !converts(a.ty, b.ty) || size(a) != size(b));
    let misfit = misfit.or((called.params.len() < named.len()).then_some(called.params.len()));
    // The hidden pointer for a struct result is no argument in C.
    let hidden = usize::from(sizes.1.is_some());
    if results_differ || misfit.is_some() && sizes.0.is_some() != sizes.1.is_some() {
        let returning =
            |one: &Signature| format!("as returning {}", describe(one.result, result_size(one)));
        return Err([called, defined].map(returning));
    } else if misfit == Some(called.params.len()) {
        return Err([called.params.len(), named.len()].map(|count| match count - hidden {
            1 => "with 1 argument".into(),
            count => format!("with {count} arguments"),
        }));
    } else if let Some(index) = misfit {
        let [called, defined] =
            [called.params[index], named[index]].map(|one| describe(one.ty, size(&one)));
        return Err([
            format!("with {called} as argument {}", index + 1 - hidden),
            format!("with {defined}"),
        ]);
    }
    let unnamed = if defined.variadic.is_some() { &called.params[named.len()..] } else { &[] };
    Ok(Signature { params: [named, unnamed].concat(), ..defined.clone() })
}

/// The size of a result that is a struct.
fn result_size(signature: &Signature) -> Option<u32> {
    let Passing::StructReturn { size } = signature.params.first()?.passing else { return None };
    Some(size)
}

/// A value as a C programmer would name it.
fn describe(ty: Type, struct_size: Option<u32>) -> String {
    match (struct_size, ty) {
        (Some(size), _) => format!("a struct of {size} bytes"),
        (_, Type::Void) => "nothing".into(),
        (_, Type::Ptr) => "a pointer".into(),
        (_, Type::F32 | Type::F64) => format!("a {ty}"),
        _ => format!("an integer of {} bits", ty.bits()),
    }
}

impl Function {
    /// Gives each call a new signature, converting its integer and pointer arguments and result.
    /// Surplus arguments are dropped, and a result that is no longer there becomes zero.
    pub(crate) fn retype_calls(&mut self, mut calls: Vec<(Value, Signature)>) {
        calls.sort_unstable_by_key(|call| call.0);
        let mut results = rustc_hash::FxHashMap::default();
        for block in self.blocks.ids() {
            let mut insts = Vec::new();
            for value in std::mem::take(&mut self[block].insts) {
                let (Ok(index), Inst::Call(call)) =
                    (calls.binary_search_by_key(&value, |call| call.0), self.inst(value))
                else {
                    insts.push(value);
                    continue;
                };
                let (old, signature) = (call.clone(), calls[index].1.clone());
                let params = old.args.iter().zip(&old.signature.params).zip(&signature.params);
                let args = params
                    .map(|((&arg, from), to)| self.convert(arg, to.ty, from.extension, &mut insts))
                    .collect();
                let (ty, extension) = (signature.result, signature.result_extension);
                let call = Inst::Call(Box::new(Call { callee: old.callee, args, signature }));
                let call = self.add_inst(call, ty, Flags::empty(), self[value].loc);
                insts.push(call);
                results
                    .insert(value, self.convert(call, old.signature.result, extension, &mut insts));
            }
            self[block].insts = insts;
        }
        self.map_uses(|value| results.get(&value).copied().unwrap_or(value));
    }

    /// Gives a definition integer parameters and a result of other widths, converting by sign.
    pub(crate) fn retype(&mut self, signature: Signature) {
        let old: Vec<Value> =
            (0..self.signature.params.len()).map(|index| self.param(index)).collect();
        self.signature = signature;
        let (mut entry, mut new) = (Vec::new(), Vec::new());
        for (index, &param) in old.iter().enumerate() {
            let incoming = self.param(index);
            new.push(self.convert(incoming, self.ty(param), Extension::Sign, &mut entry));
        }
        self.map_uses(|value| {
            old.iter().position(|&param| param == value).map_or(value, |index| new[index])
        });
        for block in self.blocks.ids() {
            let mut insts = std::mem::take(&mut entry);
            insts.append(&mut self[block].insts);
            if let Terminator::Return(Some(result)) = self[block].terminator {
                let result =
                    self.convert(result, self.signature.result, Extension::Sign, &mut insts);
                self[block].terminator = Terminator::Return(Some(result));
            }
            self[block].insts = insts;
        }
    }

    fn convert(
        &mut self,
        value: Value,
        to: Type,
        extension: Extension,
        insts: &mut Vec<Value>,
    ) -> Value {
        let from = self.ty(value);
        let op = match (from, to) {
            _ if from == to || to == Type::Void => return value,
            (Type::Ptr, target::SIZE) => CastOp::PtrToInt,
            (target::SIZE, Type::Ptr) => CastOp::IntToPtr,
            _ if !from.is_int() || !to.is_int() => return self.constant(to, 0),
            _ if from.bits() > to.bits() => CastOp::Trunc,
            _ if extension == Extension::Zero || from == Type::I1 => CastOp::ZExt,
            _ => CastOp::SExt,
        };
        let converted = self.add_inst(Inst::Cast(op, value), to, Flags::empty(), self[value].loc);
        insts.push(converted);
        converted
    }
}
