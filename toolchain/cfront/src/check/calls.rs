//! Function calls, with and without a prototype.

use super::conversions::Purpose;
use super::{Checker, Symbol};
use crate::ast;
use crate::context::Loc;
use crate::messages::{Warning, catalogue as msg};
use crate::names::Name;
use crate::tree::{Definition, Expr, ExprKind, Global, Origin};
use crate::types::{Kind, Signature, Type};
use sd8516_ir as ir;

/// A call that was made before the function's parameters were known.
pub struct UncheckedCall<'a> {
    function: &'a Global<'a>,
    /// What the call took the function to be.
    assumed: &'a Signature<'a>,
    arguments: &'a [&'a Expr<'a>],
    was_implicit: bool,
    loc: Loc,
}

/// Whether two types are passed and returned in the same way.
fn travel_alike(a: Type, b: Type) -> bool {
    (a.ir().as_int(), a.is_floating(), a.is_aggregate(), a.size())
        == (b.ir().as_int(), b.is_floating(), b.is_aggregate(), b.size())
}

impl<'a> Checker<'a> {
    pub(super) fn call(
        &mut self,
        callee: &ast::Expr<'a>,
        arguments: &[&'a ast::Expr<'a>],
        loc: Loc,
    ) -> &'a Expr<'a> {
        let callee = match callee.kind {
            ast::ExprKind::Name(name) if self.symbols.get(name).is_none() => {
                match self.builtin(name, arguments, loc) {
                    Some(result) => return result,
                    None => self.undeclared_function(name, callee.loc),
                }
            }
            ast::ExprKind::Name(name)
                if let Some(Symbol::Global(global)) = self.symbols.get(name)
                    && self.is_callable_nested(global) =>
            {
                self.global(global, callee.loc)
            }
            _ => self.expr(callee),
        };
        let pointer = self.rvalue(callee);
        let values: Vec<_> = arguments.iter().map(|argument| self.value(argument)).collect();
        let Some(declared) = pointer.ty.pointee().and_then(Type::signature) else {
            return if pointer.ty.is_error() {
                pointer
            } else {
                self.error(callee.loc, msg::not_callable(callee.ty))
            };
        };
        let function = pointer.addressed_global();
        // `int printf();` cannot be called rightly without knowing more, so the library is asked.
        let is_vague =
            |function: &&Global| !declared.has_prototype && self.may_be_library(function);
        let Some(library) =
            function.filter(is_vague).and_then(|function| self.library_function(function.name))
        else {
            return self.checked_call(pointer, declared, values, loc);
        };
        let Some(real) = library
            .ty()
            .signature()
            .filter(|real| real.variadic || real.parameters.len() == values.len())
        else {
            return self.checked_call(pointer, declared, values, loc);
        };
        let call = self.checked_call(
            self.node(pointer.kind, library.ty().pointer(self.cx), pointer.loc),
            real,
            values,
            loc,
        );
        if real.result.is_scalar() && declared.result.is_scalar() {
            self.convert(call, declared.result)
        } else {
            call
        }
    }

    /// What a nested function needs of its surroundings is known to itself, and to others once it has ended.
    fn is_callable_nested(&self, function: &Global) -> bool {
        let is_current = self.body.function.is_some_and(|current| current.id == function.id);
        function.is_nested_function()
            && (is_current || matches!(function.definition(), Definition::Function(_)))
    }

    /// Whether nothing so far shows that the function is the program's own.
    fn may_be_library(&self, function: &Global) -> bool {
        let state = function.state.borrow();
        !state.is_static
            && matches!(state.definition, Definition::Elsewhere)
            && self.cx.options.language.hosted
    }

    fn checked_call(
        &mut self,
        pointer: &'a Expr<'a>,
        signature: &'a Signature<'a>,
        mut values: Vec<&'a Expr<'a>>,
        loc: Loc,
    ) -> &'a Expr<'a> {
        let function = pointer.addressed_global();
        let parameters = if signature.has_prototype { signature.parameters } else { &[] };
        if signature.has_prototype
            && (values.len() < parameters.len()
                || (values.len() > parameters.len() && !signature.variadic))
        {
            let mut message = msg::argument_count(
                if values.len() < parameters.len() { "few" } else { "many" },
                parameters.len(),
                values.len(),
            );
            if let Some(function) = function {
                message =
                    message.note(function.state.borrow().loc, msg::declared_here(function.name));
            }
            return self
                .error(values.get(parameters.len()).map_or(loc, |extra| extra.loc), message);
        }
        if !signature.result.is_void() && signature.result.size().is_none() {
            return self.error(loc, msg::incomplete_result(signature.result));
        }
        let attributes = function.map(Global::attributes).unwrap_or_default();
        if let Some(handler) =
            function.filter(|_| attributes.function.contains(ir::Attributes::INTERRUPT))
        {
            return self.error(loc, msg::interrupt_handler_called(handler.name));
        }
        attributes.format.inspect(|&format| self.check_format(format, &values));
        for (index, value) in values.iter_mut().enumerate() {
            *value = match parameters.get(index) {
                _ if value.ty.size().is_none() && !matches!(value.kind, ExprKind::Builtin(..)) => {
                    self.error(value.loc, msg::bad_argument(value.ty))
                }
                Some(&ty) => self.assignable(value, ty, Purpose::Argument(index + 1)),
                None => self.convert(value, self.promote(value).ty.argument_promoted()),
            };
        }
        self.reachable &= !attributes.function.contains(ir::Attributes::NO_RETURN);
        let arguments = self.cx.slice(&values);
        if let Some(function) = function {
            let was_implicit = function.state.borrow().is_implicit;
            if was_implicit || !function.ty().signature().is_some_and(|own| own.has_prototype) {
                self.unchecked_calls.push(UncheckedCall {
                    function,
                    assumed: signature,
                    arguments,
                    was_implicit,
                    loc,
                });
            }
            if let Some(result) = self.library_shortcut(function, arguments, signature.result, loc)
            {
                return result;
            }
        }
        self.node(ExprKind::Call(pointer, arguments), signature.result, loc)
    }

    /// A function that is called with no declaration in scope, or through its `__builtin_` name.
    fn undeclared_function(&mut self, written: Name<'a>, loc: Loc) -> &'a Expr<'a> {
        let builtin = written.as_str().strip_prefix("__builtin_").map(|name| self.cx.name(name));
        let name = builtin.unwrap_or(written);
        let known = self.linked.get(name).filter(|known| known.ty().is_function());
        let is_trusted = |known: &Global| {
            builtin.is_none() || self.cx.region(known.state.borrow().loc).in_system_header
        };
        if let Some(known) = known.filter(|known| is_trusted(known)) {
            return self.global(known, loc);
        }
        if self.excused.get(written).is_some() {
            return self.invalid(loc);
        }
        let library = self
            .library_function(name)
            .filter(|_| builtin.is_some() || self.cx.options.language.hosted);
        if builtin.is_none() && self.cx.warns(Warning::ImplicitFunction, loc) {
            let mut message = msg::implicit_function(name);
            message = match self.header_that_defines(name) {
                Some(header) => message.note(Loc::default(), msg::include_header(header, name)),
                None if !self.cx.is_worth_hinting() => message,
                None => {
                    let functions =
                        self.symbols.visible().filter(|(_, symbol)| symbol.is_function());
                    message.suggest(name.as_str(), functions.map(|(name, _)| name.as_str()))
                }
            };
            self.report(loc, message);
        } else if builtin.is_some() && library.is_none() {
            return self.error(loc, msg::unknown_builtin(written));
        }
        let guess =
            Signature { result: Type::INT, parameters: &[], variadic: false, has_prototype: false };
        let ty = library.map_or_else(|| Kind::Function(self.cx.alloc(guess)).into(), Global::ty);
        let global = known.unwrap_or_else(|| {
            let global = self.new_global(name, Origin::Linked, ty, loc);
            let mut state = global.state.borrow_mut();
            state.is_implicit = true;
            state.attributes = library.map(Global::attributes).unwrap_or_default();
            global
        });
        if self.linked.get(name).is_none() {
            self.linked.set(name, Some(global));
        }
        self.node(self.global(global, loc).kind, ty, loc)
    }

    /// Compares each call that had no prototype with what the file has said of the function since.
    pub(super) fn check_unchecked_calls(&self) {
        for call in &self.unchecked_calls {
            let state = call.function.state.borrow();
            let real = match (state.definition, state.ty.signature()) {
                (Definition::Function(function), _) => function.signature,
                (_, Some(signature)) => signature,
                _ => continue,
            };
            let parameters_are_known =
                real.has_prototype || matches!(state.definition, Definition::Function(_));
            let count_suits = call.arguments.len() == real.parameters.len()
                || (real.variadic && call.arguments.len() > real.parameters.len());
            let arguments_suit = count_suits
                && real.variadic == call.assumed.variadic
                && call.arguments.iter().zip(real.parameters).all(|(argument, &ty)| {
                    travel_alike(argument.ty.argument_promoted(), ty)
                        || (ty.is_integer()
                            && travel_alike(
                                argument.ty.argument_promoted(),
                                ty.argument_promoted(),
                            ))
                });
            let result_suits = !call.was_implicit
                || real.result.is_void()
                || travel_alike(real.result, call.assumed.result);
            if (parameters_are_known && !arguments_suit) || !result_suits {
                let name = call.function.name;
                let message = if call.was_implicit {
                    msg::implicit_call_mismatch(name)
                } else {
                    msg::old_style_call_mismatch(name)
                };
                self.report(
                    call.loc,
                    message.note(state.loc, msg::real_type(name, Type::from(Kind::Function(real)))),
                );
            }
        }
    }
}
