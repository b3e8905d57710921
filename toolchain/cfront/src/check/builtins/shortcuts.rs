//! The library functions that are cheaper done in place.

use crate::ast::BinaryOp as Op;
use crate::check::Checker;
use crate::context::Loc;
use crate::tree::{Definition, Expr, Global};
use crate::types::{Integer, Type};
use sd8516_ir::{Intrinsic, UnaryOp};

impl<'a> Checker<'a> {
    /// What a call of a library function comes to, if that is better than the call.
    pub(in crate::check) fn library_shortcut(
        &mut self,
        function: &Global<'a>,
        arguments: &[&'a Expr<'a>],
        result: Type<'a>,
        loc: Loc,
    ) -> Option<&'a Expr<'a>> {
        let state = function.state.borrow();
        let is_defined_here = !matches!(state.definition, Definition::Elsewhere)
            || self.body.function.is_some_and(|own| own.id == function.id);
        if is_defined_here
            || state.is_static
            || state.attributes.label.is_some()
            || !(self.cx.options.language.builtins || state.is_implicit)
        {
            return None;
        }
        drop(state);
        match (function.name.bytes(), arguments) {
            (b"abs" | b"labs" | b"llabs", &[value])
                if value.ty.is_signed() && value.ty.matches(result) =>
            {
                let (save, saved) = self.save(value);
                Some(self.select(
                    self.with_constant(Op::Less, save, 0),
                    self.negate(saved),
                    saved,
                    loc,
                ))
            }
            (b"fabs" | b"fabsf" | b"fabsl", &[value])
                if value.ty.is_floating() && value.ty.matches(result) =>
            {
                Some(self.bit_operation(UnaryOp::FAbs, value))
            }
            (b"alloca", &[size]) if size.ty.is_integer() && result.is_pointer() => Some(
                self.intrinsic(Intrinsic::Alloca, &[self.convert(size, Type::SIZE)], result, loc),
            ),
            (b"strlen", &[text]) if result.is_integer() => {
                Some(self.integer(self.constant_string(text)?.len() as i128, result, loc))
            }
            (name @ (b"memcpy" | b"memmove" | b"memset"), &[target, source, size])
                if target.ty.is_pointer() && size.ty.is_integer() =>
            {
                let (intrinsic, source) = match name {
                    b"memset" if source.ty.is_integer() => {
                        (Intrinsic::MemSet, self.convert(source, Integer::UnsignedChar.into()))
                    }
                    b"memcpy" if source.ty.is_pointer() => (Intrinsic::MemCopy, source),
                    b"memmove" if source.ty.is_pointer() => (Intrinsic::MemMove, source),
                    _ => return None,
                };
                (result.is_pointer() || result.is_void()).then(|| {
                    self.intrinsic(
                        intrinsic,
                        &[target, source, self.convert(size, Type::SIZE)],
                        result,
                        loc,
                    )
                })
            }
            _ => None,
        }
    }
}
