//! Function definitions.

use super::declarations::Declared;
use super::statements::Body;
use super::{Checker, Symbol};
use crate::ast::{self, Declaration, Declarator, Derivation, Identifier, Parameters};
use crate::messages::catalogue as msg;
use crate::token::TokenKind;
use crate::tree::{Definition, Function, Global, Local, Origin, Storage};
use crate::types::{Kind, Signature, Type};
use rustc_hash::FxHashSet;
use sd8516_ir as ir;

impl<'a> Checker<'a> {
    pub(super) fn function_definition(&mut self, function: &ast::Function<'a>) {
        let (specifiers, declarator) = (&function.specifiers, &function.declarator);
        let (Some(name), [outer @ .., Derivation::Function(parameters)]) =
            (declarator.name, declarator.derivations)
        else {
            return;
        };
        if specifiers
            .storage
            .is_some_and(|storage| !matches!(storage, TokenKind::Static | TokenKind::Extern))
        {
            self.report(specifiers.loc, msg::storage_class_not_allowed("a function"));
        }
        let mark = self.pending_sizes.len();
        let (base, attributes) =
            (self.base_type(specifiers), self.attributes(specifiers.attributes));
        let (mut result, attributes) =
            self.declared(base, attributes, &Declarator { derivations: outer, ..*declarator });
        if !result.is_void()
            && !result.is_function()
            && result.element().is_none()
            && !result.is_complete()
        {
            result = self.error_type(name.loc, msg::incomplete_result(result));
        }

        self.emit_sizes(mark);
        let first_own_id = if self.at_file_scope() { 0 } else { self.new_id() };

        // The function's name belongs outside the scope of its parameters, but needs their types first.
        self.open_scope();
        let (mut signature, mut locals) = self.signature(result, *parameters, name.loc);
        if let Parameters::Names(names) = parameters {
            locals = self.old_style_parameters(names, function.parameter_types);
            signature = self.old_style_signature(signature, name, &locals);
        }
        let (symbols, tags): (Vec<_>, Vec<_>) =
            (self.symbols.innermost().collect(), self.tags.innermost().collect());
        self.close_scope();
        let signature = self.cx.alloc(signature);
        let global = self.declare_defined_function(&Declared {
            name,
            ty: Kind::Function(signature).into(),
            attributes,
            specifiers,
        });
        self.open_scope();
        symbols.into_iter().for_each(|(name, symbol)| self.symbols.declare(name, symbol));
        tags.into_iter().for_each(|(name, ty)| self.tags.declare(name, ty));

        for local in locals.iter().filter(|local| local.ty.get().size().is_none()) {
            self.report(local.loc, msg::incomplete_parameter(local.ty.replace(Type::ERROR)));
        }
        let outer = (
            std::mem::replace(&mut self.body, Body::new(global, signature)),
            std::mem::replace(&mut self.reachable, true),
        );
        self.body.may_repeat = first_own_id != 0;
        let body = self.collect(|checker| {
            checker.emit_sizes(mark);
            checker.scope_contents(function.body, |_| ());
        });
        self.resolve_jumps();
        self.check_end_of_function(global, signature, function);
        let outermost = self.recorded_locals();
        self.close_scope();

        let Body { computed_labels, forwards_arguments, .. } =
            std::mem::replace(&mut self.body, outer.0);
        let (parameters, computed_labels) =
            (self.cx.slice(&locals), self.cx.slice(&computed_labels));
        let definition = Function {
            signature,
            parameters,
            locals: outermost,
            body,
            computed_labels,
            forwards_arguments,
            first_own_id,
            end: function.end,
        };
        global.state.borrow_mut().definition = Definition::Function(self.cx.alloc(definition));
        self.reachable = outer.1;
    }

    fn declare_defined_function(&mut self, declared: &Declared<'_, 'a>) -> &'a Global<'a> {
        let Identifier { name, loc } = declared.name;
        if !self.at_file_scope() {
            let global =
                self.new_global(name, Origin::Function(self.function_name()), declared.ty, loc);
            global.state.borrow_mut().attributes = declared.attributes;
            self.declare(name, Symbol::Global(global));
            return global;
        }
        let earlier = self.linked.get(name).map(|global| {
            let state = global.state.borrow();
            // GNU C's `extern inline` gives a body that a real definition may replace.
            let is_replaceable =
                state.has_gnu_inline(self.cx) && !state.is_exported && !state.is_static;
            (matches!(state.definition, Definition::Function(_)) && !is_replaceable, state.loc)
        });
        let global = self.declare_linked(declared);
        let mut state = global.state.borrow_mut();
        match earlier {
            Some((true, at)) => {
                self.report(loc, msg::redefinition(name).note(at, msg::previous_definition()))
            }
            None if !state.is_static && !name.is("main") => {
                self.report(loc, msg::missing_prototype(name))
            }
            _ => {}
        }
        if state.ty.signature().is_some_and(|signature| !signature.has_prototype) {
            state.ty = declared.ty;
        }
        state.is_exported |= !declared.specifiers.is_inline;
        state.loc = loc;
        let takes_or_gives = declared.ty.signature().is_some_and(|signature| {
            !signature.result.is_void() || !signature.parameters.is_empty()
        });
        if state.attributes.function.contains(ir::Attributes::INTERRUPT) && takes_or_gives {
            self.report(loc, msg::bad_interrupt_handler());
        }
        global
    }

    fn old_style_parameters(
        &mut self,
        names: &[Identifier<'a>],
        declarations: &[Declaration<'a>],
    ) -> Vec<&'a Local<'a>> {
        let mut unseen: FxHashSet<_> = names.iter().map(|listed| listed.name).collect();
        for declaration in declarations {
            let Declaration::Objects(specifiers, objects) = declaration else { continue };
            let base = self.base_type(specifiers);
            for (declarator, initializer) in *objects {
                let local = self.parameter(base, specifiers, declarator);
                match local.name {
                    Some(name) if !unseen.contains(&name) => {
                        self.report(local.loc, msg::not_a_parameter(name))
                    }
                    Some(name) if initializer.is_some() => {
                        self.report(local.loc, msg::cannot_be_initialized(name))
                    }
                    _ => {}
                }
            }
        }
        let mut locals: Vec<&Local> = Vec::new();
        for &Identifier { name, loc } in names {
            let is_first_mention = unseen.remove(&name);
            locals.push(match self.symbols.get_innermost(name) {
                Some(Symbol::Local(local)) if is_first_mention => local,
                _ => {
                    self.report(loc, msg::implicit_int());
                    let local = Local {
                        storage: Storage::Parameter { was_array: false },
                        ..self.new_local(Some(name), Type::INT, loc)
                    };
                    let local = self.cx.alloc(local);
                    self.declare(name, Symbol::Local(local));
                    local
                }
            });
        }
        locals
    }

    /// Arguments arrive promoted, unless an earlier prototype says how they are passed.
    fn old_style_signature(
        &self,
        own: Signature<'a>,
        name: Identifier<'a>,
        locals: &[&'a Local<'a>],
    ) -> Signature<'a> {
        let promoted = self.cx.arena.alloc_slice_fill_iter(
            locals.iter().map(|local| local.ty.get().unqualified().argument_promoted()),
        );
        let earlier =
            self.linked.get(name.name).filter(|global| !global.state.borrow().is_implicit);
        let Some(prototype) = earlier
            .and_then(|global| global.ty().signature())
            .filter(|signature| signature.has_prototype)
        else {
            return Signature { parameters: promoted, ..own };
        };
        let agrees = prototype.parameters.len() == locals.len()
            && prototype
                .parameters
                .iter()
                .zip(&*promoted)
                .all(|(declared, promoted)| declared.argument_promoted().matches(*promoted));
        if agrees {
            Signature { result: own.result, ..*prototype }
        } else {
            Signature { parameters: promoted, has_prototype: true, ..own }
        }
    }

    fn check_end_of_function(
        &self,
        global: &Global<'a>,
        signature: &Signature,
        function: &ast::Function,
    ) {
        let attributes = global.attributes().function;
        if !self.reachable || self.cx.has_errors() || attributes.contains(ir::Attributes::NAKED) {
            return;
        }
        if attributes.contains(ir::Attributes::NO_RETURN) {
            self.report(function.end, msg::noreturn_returns(global.name));
        } else if !signature.result.is_void() && !global.name.is("main") {
            self.report(function.end, msg::missing_return(global.name, signature.result));
        }
    }
}
