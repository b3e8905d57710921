//! How the declarations of a name with linkage add up, and what only the end of the file settles about it.

use super::declarations::Declared;
use super::{Checker, Symbol};
use crate::ast::Identifier;
use crate::messages::catalogue as msg;
use crate::names::Name;
use crate::token::TokenKind;
use crate::tree::{Definition, Global, Origin};
use crate::types::Length;
use sd8516_ir as ir;

/// Aliases of aliases that go on longer than this are taken to go round in a circle.
const LONGEST_ALIAS_CHAIN: usize = 100;

impl<'a> Checker<'a> {
    /// Declares a name with linkage, or adds to what is known of it.
    pub(super) fn declare_linked(&mut self, declared: &Declared<'_, 'a>) -> &'a Global<'a> {
        let Declared { name: Identifier { name, loc }, ty, mut attributes, specifiers } = *declared;
        let is_static = specifiers.storage == Some(TokenKind::Static) || specifiers.is_constexpr;
        let is_extern = specifiers.storage == Some(TokenKind::Extern);
        let earlier = self.linked.get(name);
        let global = earlier.unwrap_or_else(|| self.new_global(name, Origin::Linked, ty, loc));
        self.linked.set(name, Some(global));
        match self.symbols.get_innermost(name) {
            Some(Symbol::Global(known)) if std::ptr::eq(known, global) => {}
            Some(other) => {
                self.report(
                    loc,
                    msg::redefinition(name).note(other.loc(), msg::previous_definition()),
                );
                self.symbols.declare(name, Symbol::Global(global));
            }
            None => self.symbols.declare(name, Symbol::Global(global)),
        }

        let mut state = global.state.borrow_mut();
        if earlier.is_none() || (state.is_implicit && ty.is_function()) {
            // The calls so far are compared with the final type at the end of the file.
            if ty.signature().is_none_or(|signature| signature.has_prototype)
                || !state.is_implicit
                || !ty.is_compatible(state.ty)
            {
                state.ty = ty;
            }
            (state.loc, state.is_static, state.is_implicit) = (loc, is_static, false);
        } else if !state.ty.is_compatible(ty) {
            self.report(
                loc,
                msg::conflicting_types(name, ty).note(state.loc, msg::previous_type(state.ty)),
            );
        } else {
            state.ty = state.ty.composite(ty, self.cx);
            let was_replaceable = state.attributes.function.contains(ir::Attributes::INLINE_HINT)
                && !state.is_exported;
            if is_static != state.is_static
                && (is_static || !(is_extern || ty.is_function()))
                && !was_replaceable
            {
                self.report(
                    loc,
                    msg::linkage_conflict(name).note(state.loc, msg::previous_declaration()),
                );
            }
            state.is_static |= is_static;
        }
        if specifiers.is_inline {
            attributes.function |= ir::Attributes::INLINE_HINT;
        }
        state.attributes.merge(attributes);
        // C99 and old GNU C give `extern inline` opposite meanings.
        state.is_exported |= if state.has_gnu_inline(self.cx) {
            specifiers.is_inline && !is_extern
        } else {
            self.at_file_scope() && (is_extern || !specifiers.is_inline)
        };
        global
    }

    pub(super) fn finish_globals(&self) {
        for global in self.unit.globals.iter().filter(|global| global.is_named()) {
            let (name, loc) = (global.name, global.state.borrow().loc);
            if let Some(alias) = global.attributes().alias {
                match self.alias_target(alias) {
                    Some(target) => {
                        target.state.borrow_mut().is_used = true;
                        global.state.borrow_mut().definition = Definition::Alias(target);
                    }
                    None => self.report(loc, msg::alias_undefined(alias)),
                }
            }
            let mut state = global.state.borrow_mut();
            match state.definition {
                Definition::Tentative => {
                    if let Some(element) =
                        state.ty.element().filter(|_| state.ty.is_unsized_array())
                    {
                        state.ty = element.array(self.cx, Length::Fixed(1));
                    }
                    self.require_object(name, state.ty, loc);
                }
                Definition::Elsewhere if state.is_static && state.is_used => {
                    self.report(loc, msg::static_never_defined(name))
                }
                _ => {}
            }
        }
    }

    /// The definition that a name leads to, through any aliases.
    fn alias_target(&self, name: Name<'a>) -> Option<&'a Global<'a>> {
        let next = |global: &&Global<'a>| self.linked.get(global.attributes().alias?);
        let mut chain =
            std::iter::successors(self.linked.get(name), next).take(LONGEST_ALIAS_CHAIN);
        let end = chain.find(|global| global.attributes().alias.is_none());
        end.filter(|target| !matches!(target.definition(), Definition::Elsewhere))
    }
}
