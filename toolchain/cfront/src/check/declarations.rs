//! Declarations of objects, typedefs and functions.

use super::{Checker, Symbol};
use crate::ast::{
    self, BaseType, Declaration, Declarator, Identifier, Initializer, Specifiers, StaticAssert,
};
use crate::context::Loc;
use crate::limits;
use crate::messages::catalogue as msg;
use crate::names::Name;
use crate::token::TokenKind;
use crate::tree::{
    AttributeFlags, Attributes, Builtin, Cleanup, Definition, Entry, Expr, ExprKind, Global, Local,
    Origin, Stmt, Storage,
};
use crate::types::{Qualifiers, Type};
use sd8516_ir::Intrinsic;

/// One declarator of a declaration, with its type worked out.
#[derive(Clone, Copy)]
pub struct Declared<'s, 'a> {
    pub name: Identifier<'a>,
    pub ty: Type<'a>,
    pub attributes: Attributes<'a>,
    pub specifiers: &'s Specifiers<'a>,
}

impl<'a> Checker<'a> {
    pub(super) fn declaration(&mut self, declaration: &Declaration<'a>) {
        match *declaration {
            Declaration::Objects(specifiers, objects) => self.objects(specifiers, objects),
            Declaration::Function(function) => self.function_definition(function),
            Declaration::StaticAssert(assertion) => self.static_assert(assertion),
            Declaration::Assembly(text) => self.unit.assembly.push(text),
        }
    }

    pub(super) fn static_assert(&mut self, assertion: &StaticAssert<'a>) {
        if self.integer_constant(assertion.condition) == Some(0) {
            let message =
                assertion.message.map_or_else(msg::assertion_failed, msg::assertion_failed_with);
            self.report(assertion.condition.loc, message);
        }
    }

    fn objects(
        &mut self,
        specifiers: &Specifiers<'a>,
        objects: &[(Declarator<'a>, Option<Initializer<'a>>)],
    ) {
        let mark = self.pending_sizes.len();
        let is_inferred = matches!(specifiers.base, BaseType::Missing) && specifiers.is_auto;
        let attributes = self.attributes(specifiers.attributes);
        let mut inferred_from = None;
        let base = match objects {
            [] if matches!(specifiers.base, BaseType::Missing) => return,
            [(Declarator { derivations: [], .. }, Some(Initializer::Expr(value)))]
                if is_inferred =>
            {
                let is_static = self.at_file_scope()
                    || specifiers.storage == Some(TokenKind::Static)
                    || specifiers.is_constexpr;
                let outer = std::mem::replace(&mut self.in_static_initializer, is_static);
                let value = *inferred_from.insert(self.expr(value));
                self.in_static_initializer = outer;
                self.decayed(value.ty).qualified(specifiers.qualifiers)
            }
            _ => self.base_type(specifiers),
        };
        if objects.is_empty()
            && !matches!(specifiers.base, BaseType::Record(_) | BaseType::Enum(..))
            && !self.cx.has_errors()
        {
            self.report(specifiers.loc, msg::declares_nothing());
        }
        self.emit_sizes(mark);
        for (declarator, initializer) in objects {
            let (ty, attributes) = self.declared(base, attributes, declarator);
            self.emit_sizes(mark);
            if let Some(name) = declarator.name {
                self.checked_initializer = inferred_from;
                self.object(Declared { name, ty, attributes, specifiers }, initializer.as_ref());
                self.checked_initializer = None;
            }
        }
    }

    /// Works out the variable lengths that have been met since `mark`.
    pub(super) fn emit_sizes(&mut self, mark: usize) {
        self.statements.extend(self.pending_sizes.drain(mark..).map(Stmt::Expr));
    }

    fn object(&mut self, mut declared: Declared<'_, 'a>, initializer: Option<&Initializer<'a>>) {
        let Declared { name: Identifier { name, loc }, ty, specifiers, .. } = declared;
        let (storage, at_file_scope) = (specifiers.storage, self.at_file_scope());
        let is_linked = at_file_scope || ty.is_function() || storage == Some(TokenKind::Extern);
        if let Some(initializer) = initializer
            && (storage == Some(TokenKind::Typedef)
                || ty.is_function()
                || (is_linked && !at_file_scope))
        {
            self.report(initializer.loc(), msg::cannot_be_initialized(name));
            return self.object(declared, None);
        }
        // Typedefs can build what no one declarator may.
        let mut levels = std::iter::successors(Some(ty), |ty| ty.pointee().or(ty.element()));
        if levels.nth(limits::NESTING as usize + 1).is_some() {
            return self.report(loc, msg::nested_too_deeply(limits::NESTING));
        }
        if specifiers.is_constexpr {
            declared.ty = ty.qualified(Qualifiers::CONST);
            if initializer.is_none() {
                self.report(loc, msg::constexpr_needs_value(name));
            }
        }
        if at_file_scope
            && (storage == Some(TokenKind::Register)
                || (specifiers.is_auto && initializer.is_none()))
        {
            self.report(
                specifiers.loc,
                msg::storage_class_not_allowed("a name outside any function"),
            );
        }
        if storage == Some(TokenKind::Typedef) {
            self.typedef(&declared);
        } else if is_linked {
            let global = self.declare_linked(&declared);
            if !ty.is_function() && (initializer.is_some() || storage != Some(TokenKind::Extern)) {
                self.define_object(global, initializer, loc);
            }
        } else if let (Some(function), true) =
            (self.body.function, storage == Some(TokenKind::Static) || specifiers.is_constexpr)
        {
            let global = self.new_global(name, Origin::Function(function.name), declared.ty, loc);
            global.state.borrow_mut().attributes = declared.attributes;
            self.declare(name, Symbol::Global(global));
            if initializer.is_none() && !self.require_object(name, ty, loc) {
                global.state.borrow_mut().ty = Type::ERROR;
            }
            self.define_object(global, initializer, loc);
        } else {
            self.local(&declared, initializer);
        }
    }

    fn typedef(&mut self, declared: &Declared<'_, 'a>) {
        let Declared { name: Identifier { name, loc }, ty, attributes, .. } = *declared;
        let alignment = if attributes.alignment != 0 { attributes.alignment } else { ty.alignment };
        self.unit.named_types.push(Type { alias: Some(name), ..ty.unqualified() });
        match self.symbols.get_innermost(name) {
            Some(Symbol::Typedef(earlier, _)) if earlier.is_compatible(ty) => {}
            Some(Symbol::Typedef(earlier, at)) => {
                let earlier = Type { alias: None, ..earlier };
                let note = if earlier.to_string() == ty.to_string() {
                    msg::same_looking_type()
                } else {
                    msg::previous_type(earlier)
                };
                self.report(loc, msg::conflicting_types(name, ty).note(at, note));
            }
            _ => self
                .declare(name, Symbol::Typedef(Type { alias: Some(name), alignment, ..ty }, loc)),
        }
        if ty.is_variably_modified() {
            self.begin_cleanup(None, loc);
        }
    }

    fn define_object(
        &mut self,
        global: &'a Global<'a>,
        initializer: Option<&Initializer<'a>>,
        loc: Loc,
    ) {
        let is_defined = matches!(global.definition(), Definition::Data(_));
        if !is_defined {
            global.state.borrow_mut().definition = Definition::Tentative;
        }
        let Some(initializer) = initializer else { return };
        if is_defined {
            let earlier = global.state.borrow().loc;
            self.report(
                loc,
                msg::redefinition(global.name).note(earlier, msg::previous_definition()),
            );
        }
        global.state.borrow_mut().loc = loc;
        if global.ty().is_unsized_array() || self.require_object(global.name, global.ty(), loc) {
            self.initialize_static(global, initializer);
        } else {
            global.state.borrow_mut().ty = Type::ERROR;
        }
    }

    /// Whether an object of this type can be made, with a size known now.
    pub(super) fn require_object(
        &self,
        name: impl std::fmt::Display,
        ty: Type<'a>,
        loc: Loc,
    ) -> bool {
        let message = match ty.size() {
            Some(size) if size > limits::OBJECT_BYTES => msg::object_too_large(name, size),
            Some(_) => return true,
            None if ty.has_variable_size() => msg::static_variable_array(name),
            None => msg::incomplete_object(name, ty),
        };
        self.report(loc, message);
        false
    }

    fn local(&mut self, declared: &Declared<'_, 'a>, initializer: Option<&Initializer<'a>>) {
        let Declared { name: Identifier { name, loc }, mut ty, attributes, specifiers } = *declared;
        let is_sized_later =
            ty.has_variable_size() || (ty.is_unsized_array() && initializer.is_some());
        if !is_sized_later && !self.require_object(name, ty, loc) {
            ty = Type::ERROR;
        }
        let local = self.cx.alloc(Local {
            alignment: ty.align().max(attributes.alignment),
            storage: if specifiers.storage == Some(TokenKind::Register) {
                Storage::Register(attributes.label)
            } else {
                Storage::Automatic
            },
            ..self.new_local(Some(name), ty, loc)
        });
        local.is_used.set(
            attributes.flags.contains(AttributeFlags::MAYBE_UNUSED) || attributes.cleanup.is_some(),
        );
        local.may_be_set.set(initializer.is_some() || !ty.is_scalar() || ty.is_volatile());
        self.declare(name, Symbol::Local(local));

        if ty.has_variable_size() {
            self.allocate(local, initializer);
        } else if let Some(initializer) = initializer {
            let entries = self.initialize_automatic(local, initializer);
            if let [Entry { value: Some(value), .. }] = entries
                && value.is_constant()
                && ty.is_scalar()
                && ty.is_const()
                && !ty.is_volatile()
            {
                local.constant.set(Some(value));
            }
            self.statements.push(Stmt::Initialize(local, entries));
        }
        if let Some(function) = attributes.cleanup {
            let node = |kind| self.cx.alloc(ast::Expr { kind, loc });
            let address = node(ast::ExprKind::Unary(
                ast::UnaryOp::AddressOf,
                node(ast::ExprKind::Name(name)),
            ));
            let call = self.call(function, &[address], loc);
            self.begin_cleanup(Some(call), loc);
        } else if ty.is_variably_modified() && !ty.has_variable_size() {
            self.begin_cleanup(None, loc);
        }
    }

    /// Takes stack for an object of variable size, until its scope is left.
    fn allocate(&mut self, local: &'a Local<'a>, initializer: Option<&Initializer<'a>>) {
        let loc = local.loc;
        let (save, restore) = self.save_stack(loc);
        let size = Expr::size_of(local.ty.get(), self.cx, loc);
        self.statements.extend([Stmt::Expr(save), Stmt::Allocate(local, size)]);
        self.begin_cleanup(Some(restore), loc);
        match initializer {
            None => {}
            Some(Initializer::List([], _)) => self.statements.push(Stmt::Initialize(local, &[])),
            Some(other) => self.report(other.loc(), msg::variable_array_initialized()),
        }
    }

    /// An expression that remembers the top of the stack, and one that gives back all that has been taken since.
    pub(super) fn save_stack(&mut self, loc: Loc) -> (&'a Expr<'a>, &'a Expr<'a>) {
        let top = self.intrinsic(Intrinsic::StackSave, &[], Type::VOID.pointer(self.cx), loc);
        let (save, saved) = self.save(top);
        (save, self.intrinsic(Intrinsic::StackRestore, &[saved], Type::VOID, loc))
    }

    pub(super) fn intrinsic(
        &self,
        intrinsic: Intrinsic,
        arguments: &[&'a Expr<'a>],
        ty: Type<'a>,
        loc: Loc,
    ) -> &'a Expr<'a> {
        self.node(
            ExprKind::Builtin(Builtin::Intrinsic(intrinsic), self.cx.slice(arguments)),
            ty,
            loc,
        )
    }

    fn begin_cleanup(&mut self, action: Option<&'a Expr<'a>>, loc: Loc) {
        if Cleanup::between(self.body.cleanup, None).nth(limits::CLEANUPS - 1).is_some() {
            return self.report(loc, msg::too_many_cleanups(limits::CLEANUPS));
        }
        self.body.cleanup = Some(self.cx.alloc(Cleanup { outer: self.body.cleanup, action, loc }));
    }

    /// The name of the function being checked.
    pub(super) fn function_name(&self) -> Name<'a> {
        self.body.function.map_or_else(|| self.cx.name(""), |function| function.name)
    }
}
