//! Expressions other than operators and calls: names, literals, members, `sizeof` and their kin.

use super::layout::VECTOR_ELEMENTS;
use super::tagged::{find_field, member_names};
use super::{Checker, Symbol};
use crate::ast::{
    self, Designator, ExprKind as Syntax, Identifier, Initializer, TypeName, TypeOrExpr,
};
use crate::context::Loc;
use crate::literal::{self, Number};
use crate::messages::catalogue as msg;
use crate::names::Name;
use crate::token::{Token, TokenKind};
use crate::tree::{AttributeFlags, Builtin, Data, Definition, Expr, ExprKind, Global, Origin};
use crate::types::{Integer, Kind, Length, Qualifiers, Type};

impl<'a> Checker<'a> {
    /// The result may be a place, an array or a function.
    pub(super) fn expr(&mut self, expr: &ast::Expr<'a>) -> &'a Expr<'a> {
        let loc = expr.loc;
        match expr.kind {
            Syntax::Error => self.invalid(loc),
            Syntax::Name(name) => self.name(name, loc),
            Syntax::Constant(ref token) => self.constant(token),
            Syntax::String(tokens) => {
                let (bytes, unit) = literal::string(self.cx, tokens);
                self.string(&bytes, unit, loc)
            }
            Syntax::Parenthesized(inner) => self.expr(inner),
            Syntax::Unary(op, operand) => self.unary(op, operand, loc),
            Syntax::Binary(op, left, right, operator) => {
                self.binary(op, left, right, operator, loc)
            }
            Syntax::Assign(op, target, value, operator) => {
                self.assign(op, target, value, operator, loc)
            }
            Syntax::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise, loc)
            }
            Syntax::Comma(first, second) => {
                let (first, second) = (self.discarded(first), self.value(second));
                self.node(self.after(first, second).kind, second.ty, loc)
            }
            Syntax::Cast(ty, operand) => self.with_sizes(|checker| checker.cast(ty, operand, loc)),
            Syntax::Call(callee, arguments) => self.call(callee, arguments, loc),
            Syntax::Index(base, index) => {
                let (base, index) = (self.expr(base), self.value(index));
                self.index(base, index, loc)
            }
            Syntax::Member { base, name, arrow } => self.member_access(base, name, arrow, loc),
            Syntax::Sizeof(operand) => self.size_of(operand, loc),
            Syntax::Alignof(operand) => self.align_of(operand, loc),
            Syntax::CompoundLiteral { ty, initializer, is_static } => {
                self.with_sizes(|checker| checker.compound_literal(ty, initializer, is_static, loc))
            }
            Syntax::Generic(control, associations) => self.generic(control, associations, loc),
            Syntax::Statements(items) => self.statement_expression(items, loc),
            Syntax::LabelAddress(name) => self.label_address(name, loc),
            Syntax::VaArg(list, ty) => self.with_sizes(|checker| checker.va_arg(list, ty, loc)),
            Syntax::Offsetof(ty, path) => {
                self.with_sizes(|checker| checker.offset_of(ty, path, loc))
            }
            Syntax::TypesCompatible(a, b) => {
                let (a, b) = (self.type_name(a), self.type_name(b));
                self.integer(a.matches(b).into(), Type::INT, loc)
            }
        }
    }

    pub(super) fn value(&mut self, expr: &ast::Expr<'a>) -> &'a Expr<'a> {
        let held = self.body.held_values;
        let expr = self.expr(expr);
        let value = self.rvalue(expr);
        let is_done_with =
            self.body.held_values > held && value.ty.is_arithmetic() && !value.is_constant();
        if is_done_with { self.releasing(held, value) } else { value }
    }

    /// An expression that is there only for its effects.
    pub(super) fn discarded(&mut self, expr: &ast::Expr<'a>) -> &'a Expr<'a> {
        let held = self.body.held_values;
        let value = self.value(expr);
        self.lint_discarded(expr, value);
        if self.body.held_values > held && !value.ty.is_error() {
            return self.releasing(held, self.convert(value, Type::VOID));
        }
        value
    }

    pub(super) fn unevaluated(&mut self, expr: &ast::Expr<'a>) -> &'a Expr<'a> {
        let outer =
            (std::mem::take(&mut self.reachable), std::mem::take(&mut self.in_static_initializer));
        let expr = self.expr(expr);
        (self.reachable, self.in_static_initializer) = outer;
        expr
    }

    /// A scalar that is tested against zero.
    pub(super) fn condition(&mut self, expr: &ast::Expr<'a>) -> &'a Expr<'a> {
        if let Syntax::Assign(None, _, _, operator) = expr.kind {
            self.report(
                operator,
                msg::assignment_as_condition().note(Loc::default(), msg::compare_or_parenthesize()),
            );
        }
        self.scalar(expr, "a condition")
    }

    pub(super) fn scalar(&mut self, expr: &ast::Expr<'a>, role: &str) -> &'a Expr<'a> {
        let value = self.value(expr);
        if value.ty.is_scalar() || value.ty.is_error() {
            value
        } else {
            self.error(expr.loc, msg::needs_scalar(role, value.ty))
        }
    }

    /// An integer constant expression. `None` once an error has been reported.
    pub(super) fn constant_expression(&mut self, expr: &ast::Expr<'a>) -> Option<&'a Expr<'a>> {
        let outer = std::mem::replace(&mut self.needs_constant, true);
        let value = self.value(expr);
        self.needs_constant = outer;
        let is_constant = value.ty.is_integer() && value.is_constant();
        if !is_constant && !value.ty.is_error() {
            self.report(expr.loc, msg::not_integer_constant());
        }
        is_constant.then_some(value)
    }

    pub(super) fn integer_constant(&mut self, expr: &ast::Expr<'a>) -> Option<i128> {
        self.constant_expression(expr)?.integer()
    }

    fn name(&mut self, name: Name<'a>, loc: Loc) -> &'a Expr<'a> {
        match self.symbols.get(name) {
            Some(Symbol::Local(local)) => {
                local.is_used.set(true);
                self.node(ExprKind::Local(local), local.ty.get(), loc)
            }
            Some(Symbol::Global(global)) if global.is_nested_function() => {
                self.error(loc, msg::nested_function_misused(name))
            }
            Some(Symbol::Global(global)) => {
                if global.has(AttributeFlags::DEPRECATED) {
                    self.report(
                        loc,
                        msg::deprecated(name)
                            .note(global.state.borrow().loc, msg::declared_here(name)),
                    );
                }
                self.global(global, loc)
            }
            Some(Symbol::Constant(value)) => self.node(value.kind, value.ty, loc),
            Some(Symbol::Typedef(..)) => self.error(loc, msg::type_as_value(name)),
            None if matches!(
                name.bytes(),
                b"__func__" | b"__FUNCTION__" | b"__PRETTY_FUNCTION__"
            ) =>
            {
                let unit = Integer::plain_char(self.cx.options.language.unsigned_char);
                let text = self.string(&[self.function_name().bytes(), b"\0"].concat(), unit, loc);
                self.node(text.kind, text.ty.qualified(Qualifiers::CONST), loc)
            }
            None => {
                self.report_unknown(name, loc, msg::undeclared(name), |symbol| {
                    !matches!(symbol, Symbol::Typedef(..))
                });
                self.invalid(loc)
            }
        }
    }

    pub(super) fn global(&self, global: &'a Global<'a>, loc: Loc) -> &'a Expr<'a> {
        global.state.borrow_mut().is_used = true;
        self.node(ExprKind::Global(global), global.ty(), loc)
    }

    fn constant(&self, token: &Token<'a>) -> &'a Expr<'a> {
        if token.kind == TokenKind::Character {
            let (value, kind) = literal::character(self.cx, token);
            return self.integer(value, kind.into(), token.loc);
        }
        match literal::number(self.cx, token) {
            Some(Number::Integer { value, kind, .. }) => {
                self.integer(value.into(), kind.into(), token.loc)
            }
            Some(Number::Float(value, kind)) => {
                self.node(ExprKind::Float(value), kind.into(), token.loc)
            }
            None => self.invalid(token.loc),
        }
    }

    /// A constant array. Equal ones are one object.
    pub(super) fn string(&mut self, bytes: &[u8], unit: Integer, loc: Loc) -> &'a Expr<'a> {
        let text = self.cx.intern(bytes);
        let global = self.strings.get(&(text, unit)).copied().unwrap_or_else(|| {
            let ty = Type::from(unit)
                .array(self.cx, Length::Fixed(bytes.len() as u64 / u64::from(unit.ir().bytes())));
            let global = self.new_global(text, Origin::String, ty, loc);
            let data = Data { bytes: text.bytes(), size: bytes.len() as u32, pointers: &[] };
            global.state.borrow_mut().definition = Definition::Data(self.cx.alloc(data));
            self.strings.insert((text, unit), global);
            global
        });
        self.global(global, loc)
    }

    fn index(&mut self, base: &'a Expr<'a>, index: &'a Expr<'a>, loc: Loc) -> &'a Expr<'a> {
        let base = match base.ty.layout().map(|layout| layout.fields) {
            Some([field])
                if let Some(name) = field.name.filter(|name| name.is(VECTOR_ELEMENTS)) =>
            {
                self.member(base, Identifier { name, loc }, base.loc)
            }
            _ => base,
        };
        self.lint_array_bounds(base, index);
        let base = self.rvalue(base);
        let (pointer, index) =
            if index.ty.pointee().is_some() { (index, base) } else { (base, index) };
        match pointer.ty.pointee() {
            _ if pointer.ty.is_error() || index.ty.is_error() => self.invalid(loc),
            None => self.error(base.loc, msg::not_indexable(pointer.ty)),
            Some(_) if !index.ty.is_integer() => {
                self.error(index.loc, msg::needs_integer("an index", index.ty))
            }
            Some(element) => {
                let address = self.offset(
                    pointer,
                    self.scaled(ast::BinaryOp::Add, index, pointer.ty, loc),
                    loc,
                );
                self.node(ExprKind::Dereference(address), element, loc)
            }
        }
    }

    fn member_access(
        &mut self,
        base: &ast::Expr<'a>,
        name: Identifier<'a>,
        arrow: bool,
        loc: Loc,
    ) -> &'a Expr<'a> {
        let base = self.expr(base);
        let pointee = base.ty.pointee().or(base.ty.element().filter(|_| arrow));
        let record = match pointee {
            Some(pointee) => self.node(ExprKind::Dereference(self.rvalue(base)), pointee, base.loc),
            None => base,
        };
        if matches!(record.ty.kind, Kind::Record(_)) && arrow != pointee.is_some() {
            self.report(
                name.loc,
                if arrow { msg::arrow_on_struct(base.ty) } else { msg::dot_on_pointer(base.ty) },
            );
        }
        self.member(record, name, loc)
    }

    fn member(&self, mut base: &'a Expr<'a>, name: Identifier<'a>, loc: Loc) -> &'a Expr<'a> {
        while let Some((_, field)) = find_field(base.ty, name.name) {
            base = self.node(
                ExprKind::Member(base, field),
                field.ty.qualified(base.ty.qualifiers),
                loc,
            );
            if field.name.is_some() {
                return base;
            }
        }
        self.report_missing_member(base.ty, name);
        self.invalid(loc)
    }

    pub(super) fn report_missing_member(
        &self,
        ty: Type<'a>,
        Identifier { name, loc }: Identifier<'a>,
    ) {
        let message = match ty.kind {
            Kind::Error => return,
            Kind::Record(_) if self.excused.get(name).is_some() => return,
            Kind::Record(_) if !ty.is_complete() => msg::incomplete_type(ty),
            Kind::Record(_) => msg::no_member(name, ty)
                .suggest(name.as_str(), member_names(ty).into_iter().map(Name::as_str)),
            _ => msg::not_a_struct(name, ty),
        };
        self.report(loc, message);
    }

    fn size_of(&mut self, operand: TypeOrExpr<'a>, loc: Loc) -> &'a Expr<'a> {
        let mark = self.pending_sizes.len();
        let size = self.with_sizes(|checker| {
            let ty = match operand {
                TypeOrExpr::Type(name) => checker.type_name(name),
                TypeOrExpr::Expr(expr) => {
                    let expr = checker.unevaluated(expr);
                    checker.lint_sizeof(expr);
                    if expr.is_place() && expr.bit_field().is_some() {
                        return checker.error(loc, msg::size_of_bit_field());
                    }
                    checker.pending_sizes.push(expr);
                    expr.ty
                }
            };
            if !ty.has_variable_size() {
                checker.pending_sizes.truncate(mark);
            }
            match ty.kind {
                Kind::Error => checker.invalid(loc),
                _ if ty.is_complete() || ty.is_void() || ty.is_function() => {
                    Expr::size_of(ty, checker.cx, loc)
                }
                _ => checker.error(loc, msg::incomplete_type(ty)),
            }
        });
        self.node(size.kind, size.ty, loc)
    }

    fn align_of(&mut self, operand: TypeOrExpr<'a>, loc: Loc) -> &'a Expr<'a> {
        let mark = self.pending_sizes.len();
        let alignment = match operand {
            TypeOrExpr::Type(name) => self.type_name(name).align(),
            TypeOrExpr::Expr(expr) => match *self.unevaluated(expr) {
                Expr { kind: ExprKind::Local(local), .. } => local.alignment,
                Expr { kind: ExprKind::Global(global), ty, .. } => {
                    global.attributes().alignment.max(ty.align())
                }
                Expr { kind: ExprKind::Member(_, field), .. } => field.alignment,
                Expr { ty, .. } => ty.align(),
            },
        };
        self.pending_sizes.truncate(mark);
        self.integer(alignment.into(), Type::SIZE, loc)
    }

    fn offset_of(&mut self, ty: &TypeName<'a>, path: &[Designator<'a>], loc: Loc) -> &'a Expr<'a> {
        let ty = self.type_name(ty);
        let mut place = self.node(
            ExprKind::Dereference(self.integer(0, Type::VOID.pointer(self.cx), loc)),
            ty,
            loc,
        );
        for step in path {
            place = match *step {
                Designator::Member(name) => self.member(place, name, loc),
                Designator::Index(index, _) => {
                    let index = self.value(index);
                    self.index(self.rvalue(place), index, loc)
                }
            };
        }
        self.convert(self.take_address(place, loc), Type::SIZE)
    }

    fn compound_literal(
        &mut self,
        ty: &TypeName<'a>,
        initializer: &Initializer<'a>,
        is_static: bool,
        loc: Loc,
    ) -> &'a Expr<'a> {
        let ty = self.type_name(ty);
        if ty.is_error()
            || !(ty.is_unsized_array() || self.require_object("compound literal", ty, loc))
        {
            return self.invalid(loc);
        }
        if is_static || self.in_static_initializer || self.body.function.is_none() {
            let global = self.new_global(self.cx.name("literal"), Origin::CompoundLiteral, ty, loc);
            self.initialize_static(global, initializer);
            return self.global(global, loc);
        }
        let local = self.cx.alloc(self.new_local(None, ty, loc));
        let entries = self.initialize_automatic(local, initializer);
        self.node(ExprKind::CompoundLiteral(local, entries), local.ty.get(), loc)
    }

    fn generic(
        &mut self,
        control: TypeOrExpr<'a>,
        associations: &[(Option<&'a TypeName<'a>>, &'a ast::Expr<'a>)],
        loc: Loc,
    ) -> &'a Expr<'a> {
        let control = match control {
            TypeOrExpr::Type(name) => self.type_name(name),
            TypeOrExpr::Expr(expr) => {
                let ty = self.unevaluated(expr).ty;
                self.decayed(ty)
            }
        };
        let types: Vec<_> =
            associations.iter().map(|(ty, _)| ty.map(|ty| self.type_name(ty))).collect();
        if control.is_error() || types.iter().flatten().any(|ty| ty.is_error()) {
            return self.invalid(loc);
        }
        let mut matching = types
            .iter()
            .enumerate()
            .filter(|(_, ty)| ty.is_some_and(|ty| ty.is_compatible(control)));
        let Some(chosen) =
            matching.next().map(|(index, _)| index).or(types.iter().position(Option::is_none))
        else {
            return self.error(loc, msg::no_generic_match(control));
        };
        if matching.next().is_some() || types.iter().filter(|ty| ty.is_none()).count() > 1 {
            self.report(loc, msg::several_generic_matches(control));
        }
        for (_, (_, other)) in associations.iter().enumerate().filter(|&(index, _)| index != chosen)
        {
            self.unevaluated(other);
        }
        self.expr(associations[chosen].1)
    }

    fn va_arg(&mut self, list: &ast::Expr<'a>, ty: &TypeName<'a>, loc: Loc) -> &'a Expr<'a> {
        let (list, ty) = (self.va_list(list), self.type_name(ty));
        if !ty.is_complete() {
            return self.error(loc, msg::incomplete_type(ty));
        }
        // Asking for a type that arguments never have is a slip whose meaning is plain.
        let passed = ty.unqualified().argument_promoted();
        let operands = self.cx.slice(&[list, Expr::size_of(passed, self.cx, loc)]);
        let address =
            self.node(ExprKind::Builtin(Builtin::VaArg, operands), passed.pointer(self.cx), loc);
        self.convert(
            self.rvalue(self.node(ExprKind::Dereference(address), passed, loc)),
            ty.unqualified(),
        )
    }

    /// A place that holds a `va_list`.
    pub(super) fn va_list(&mut self, list: &ast::Expr<'a>) -> &'a Expr<'a> {
        let list = self.expr(list);
        self.note_may_be_set(list);
        let holds_bytes = list.ty.pointee().is_some_and(|pointee| pointee.size() == Some(1));
        if list.ty.is_error() || (holds_bytes && list.is_lvalue()) {
            list
        } else {
            self.error(list.loc, msg::not_va_list(list.ty))
        }
    }
}
