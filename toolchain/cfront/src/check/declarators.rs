//! Specifiers and declarators to types.

use super::attributes::with_mode;
use super::layout::VECTOR_ELEMENTS;
use super::{Checker, Symbol};
use crate::ast::{
    self, ArrayLength, BaseType, Declarator, Derivation, Parameters, Specifiers, TypeName,
    TypeOrExpr,
};
use crate::context::Loc;
use crate::limits;
use crate::messages::catalogue as msg;
use crate::token::TokenKind;
use crate::tree::{AttributeFlags, Attributes, Expr, ExprKind, Local, Storage};
use crate::types::{Kind, Length, Qualifiers, Signature, Type};

impl<'a> Checker<'a> {
    pub(super) fn base_type(&mut self, specifiers: &Specifiers<'a>) -> Type<'a> {
        let ty = match specifiers.base {
            BaseType::Missing => {
                self.report(specifiers.loc, msg::implicit_int());
                Type::INT
            }
            BaseType::Basic(ty) => ty,
            BaseType::Complex(part) => self.compound_number(
                "_Complex",
                &[TokenKind::Real, TokenKind::Imaginary].map(TokenKind::spelling),
                part,
            ),
            BaseType::Named(ast::Identifier { name, loc }) => {
                match (self.symbols.get(name), self.tags.get(name)) {
                    (Some(Symbol::Typedef(ty, _)), _) => ty,
                    (_, Some(tagged)) => self.error_type(loc, msg::tag_needs_keyword(name, tagged)),
                    _ => {
                        self.report_unknown(name, loc, msg::unknown_type(name), |symbol| {
                            matches!(symbol, Symbol::Typedef(..))
                        });
                        Type::ERROR
                    }
                }
            }
            BaseType::Record(record) => self.record(record),
            BaseType::Enum(enumeration, underlying) => self.enumeration(enumeration, underlying),
            BaseType::Typeof { of, unqualified } => {
                let ty = self.type_of(of);
                if unqualified { ty.unqualified() } else { ty }
            }
        };
        ty.qualified(specifiers.qualifiers)
    }

    /// The type of an operand that is evaluated only if its type is variably modified.
    pub(super) fn type_of(&mut self, operand: TypeOrExpr<'a>) -> Type<'a> {
        match operand {
            TypeOrExpr::Type(name) => self.type_name(name),
            TypeOrExpr::Expr(expr) => {
                let expr = self.unevaluated(expr);
                if expr.ty.is_variably_modified() {
                    self.pending_sizes.push(expr);
                }
                expr.ty
            }
        }
    }

    pub(super) fn type_name(&mut self, name: &TypeName<'a>) -> Type<'a> {
        let (base, attributes) =
            (self.base_type(&name.specifiers), self.attributes(name.specifiers.attributes));
        self.declared(base, attributes, &name.declarator).0
    }

    /// Makes an expression whose types may have variable sizes, which are then worked out before it.
    pub(super) fn with_sizes(
        &mut self,
        make: impl FnOnce(&mut Self) -> &'a Expr<'a>,
    ) -> &'a Expr<'a> {
        let mark = self.pending_sizes.len();
        let value = make(self);
        let sizes = self.pending_sizes.split_off(mark);
        if sizes.is_empty() {
            return value;
        }
        let inner = if value.is_lvalue() {
            self.address_of(value, value.ty.pointer(self.cx))
        } else {
            value
        };
        let inner = sizes.iter().rev().fold(inner, |value, size| self.after(size, value));
        if value.is_lvalue() {
            self.node(ExprKind::Dereference(inner), value.ty, value.loc)
        } else {
            inner
        }
    }

    /// The type and all the attributes of what a declarator declares.
    pub(super) fn declared(
        &mut self,
        base: Type<'a>,
        mut attributes: Attributes<'a>,
        declarator: &Declarator<'a>,
    ) -> (Type<'a>, Attributes<'a>) {
        if !declarator.attributes.is_empty() {
            attributes.merge(self.attributes(declarator.attributes));
        }
        attributes.label = declarator.label;
        let mut base = with_mode(base, &attributes);
        if let (Some(bytes), Some(size @ 1..)) = (attributes.vector_size, base.size()) {
            let elements = self.array_of(
                base.unqualified(),
                Some(Length::Fixed(bytes / size)),
                declarator.loc,
            );
            base = self
                .compound_number("vector", &[VECTOR_ELEMENTS], elements)
                .qualified(base.qualifiers);
        }
        let derivations = declarator.derivations.iter();
        let ty =
            derivations.fold(base, |ty, derivation| self.derive(ty, derivation, declarator.loc));
        (ty, attributes)
    }

    fn derive(&mut self, ty: Type<'a>, derivation: &Derivation<'a>, loc: Loc) -> Type<'a> {
        match *derivation {
            Derivation::Pointer(qualifiers) => ty.pointer(self.cx).qualified(qualifiers),
            Derivation::Array(length, _) => {
                let length = self.array_length(length, loc);
                self.array_of(ty, length, loc)
            }
            Derivation::Function(parameters) => {
                let mark = self.pending_sizes.len();
                self.open_scope();
                let (signature, _) = self.signature(ty, parameters, loc);
                self.close_scope();
                self.pending_sizes.truncate(mark);
                if let Parameters::Names([first, ..]) = parameters {
                    self.report_unknown(
                        first.name,
                        first.loc,
                        msg::unknown_type(first.name),
                        |symbol| matches!(symbol, Symbol::Typedef(..)),
                    );
                }
                Kind::Function(self.cx.alloc(signature)).into()
            }
        }
    }

    pub(super) fn array_of(
        &self,
        element: Type<'a>,
        length: Option<Length<'a>>,
        loc: Loc,
    ) -> Type<'a> {
        let Some(length) = length.filter(|_| !element.is_error()) else { return Type::ERROR };
        if !element.is_complete() {
            return self.error_type(loc, msg::bad_element_type(element));
        }
        let ty = element.array(self.cx, length);
        if ty.size().is_some_and(|size| size > limits::TYPE_BYTES) {
            self.error_type(loc, msg::type_too_large(ty))
        } else {
            ty
        }
    }

    fn array_length(&mut self, length: ArrayLength<'a>, loc: Loc) -> Option<Length<'a>> {
        let length = match length {
            ArrayLength::Missing => return Some(Length::Unknown),
            ArrayLength::Star => return Some(Length::Variable(self.integer(0, Type::SIZE, loc))),
            ArrayLength::Given(length) => self.value(length),
        };
        let message = match length.integer() {
            _ if length.ty.is_error() => return None,
            _ if !length.ty.is_integer() => msg::needs_integer("an array's length", length.ty),
            Some(..0) => msg::negative_array_length(),
            Some(length) => return Some(Length::Fixed(length as u64)),
            None if self.at_file_scope() => msg::variable_array_outside_function(),
            None => {
                self.report(length.loc, msg::variable_length_array());
                let (save, count) = self.save(self.convert(length, Type::SIZE));
                self.pending_sizes.push(save);
                return Some(Length::Variable(count));
            }
        };
        self.report(length.loc, message);
        None
    }

    /// Declares the parameters in the current scope.
    pub(super) fn signature(
        &mut self,
        mut result: Type<'a>,
        parameters: Parameters<'a>,
        loc: Loc,
    ) -> (Signature<'a>, Vec<&'a Local<'a>>) {
        if result.is_function() || result.element().is_some() {
            result = self.error_type(loc, msg::bad_result_type(result));
        }
        let result = result.unqualified();
        let Parameters::Prototype { list, variadic } = parameters else {
            self.report(loc, msg::not_a_prototype());
            return (
                Signature { result, parameters: &[], variadic: false, has_prototype: false },
                Vec::new(),
            );
        };
        let mut locals = Vec::with_capacity(list.len());
        for TypeName { specifiers, declarator } in list {
            let base = self.base_type(specifiers);
            if !(base.is_void()
                && list.len() == 1
                && declarator.name.is_none()
                && declarator.derivations.is_empty())
            {
                locals.push(self.parameter(base, specifiers, declarator));
            }
        }
        let parameters = self
            .cx
            .arena
            .alloc_slice_fill_iter(locals.iter().map(|local| local.ty.get().unqualified()));
        (Signature { result, parameters, variadic, has_prototype: true }, locals)
    }

    pub(super) fn parameter(
        &mut self,
        base: Type<'a>,
        specifiers: &Specifiers<'a>,
        declarator: &Declarator<'a>,
    ) -> &'a Local<'a> {
        let loc = declarator.name.map_or(specifiers.loc, |name| name.loc);
        if specifiers.storage.is_some_and(|storage| storage != TokenKind::Register) {
            self.report(specifiers.loc, msg::storage_class_not_allowed("a parameter"));
        }
        let attributes = self.attributes(specifiers.attributes);
        let (written, attributes) = self.declared(base, attributes, declarator);
        let ty = match (written.element(), declarator.derivations.last()) {
            (Some(element), Some(&Derivation::Array(_, qualifiers))) => {
                element.pointer(self.cx).qualified(qualifiers)
            }
            (Some(element), _) => element.pointer(self.cx),
            _ if written.is_function() => {
                Type { qualifiers: Qualifiers::empty(), ..written }.pointer(self.cx)
            }
            _ if written.is_void() => self.error_type(loc, msg::void_parameter()),
            _ => written,
        };
        let name = declarator.name.map(|name| name.name);
        let local = Local {
            storage: Storage::Parameter { was_array: written.element().is_some() },
            ..self.new_local(name, ty, loc)
        };
        local.is_used.set(attributes.flags.contains(AttributeFlags::MAYBE_UNUSED));
        let local = self.cx.alloc(local);
        if let Some(name) = name {
            // A prototype's names hide nothing that matters.
            match self.symbols.get_innermost(name) {
                Some(_) => self.declare(name, Symbol::Local(local)),
                None => self.symbols.declare(name, Symbol::Local(local)),
            }
        }
        local
    }
}
