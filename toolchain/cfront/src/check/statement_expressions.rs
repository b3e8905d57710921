//! GNU C's `({ … })`, whose value must outlast its block.

use super::Checker;
use crate::ast::{self, StmtKind};
use crate::context::Loc;
use crate::messages::catalogue as msg;
use crate::tree::{Builtin, Cleanup, Expr, ExprKind, Stmt};
use crate::types::Type;
use sd8516_ir::Intrinsic;

impl<'a> Checker<'a> {
    pub(super) fn statement_expression(
        &mut self,
        items: &[ast::Stmt<'a>],
        loc: Loc,
    ) -> &'a Expr<'a> {
        if self.body.function.is_none() {
            return self.error(loc, msg::only_in_function("a statement expression"));
        }
        let (items, last) = match items {
            [items @ .., ast::Stmt { kind: StmtKind::Expr(last), .. }] => (items, Some(last)),
            _ => (items, None),
        };
        let (cleanup, switch, mut result) = (self.body.cleanup, self.body.switch.take(), None);
        let in_static_initializer = std::mem::take(&mut self.in_static_initializer);
        // As a scope that must be left in good order, it cannot be jumped into.
        let own = self.cx.alloc(Cleanup { outer: cleanup, action: None, loc });
        self.body.cleanup = Some(own);
        let first_id = self.last_id;
        let statements = self.collect(|checker| {
            checker.block(items, |checker| {
                result = last.and_then(|last| checker.last_value(last, own, first_id));
            });
        });
        (self.body.cleanup, self.body.switch, self.in_static_initializer) =
            (cleanup, switch, in_static_initializer);
        match result {
            Some(value) if statements.is_empty() && value.is_constant() => value,
            _ => {
                let ty = result.map_or(Type::VOID, |value| value.ty);
                self.node(ExprKind::Statements(statements, result), ty, loc)
            }
        }
    }

    /// What gives the value once the block has ended. Variables with an id past `first_id` are the block's own.
    fn last_value(
        &mut self,
        last: &ast::Expr<'a>,
        own: &'a Cleanup<'a>,
        first_id: u32,
    ) -> Option<&'a Expr<'a>> {
        let value = self.value(last);
        if value.ty.has_variable_size() {
            return Some(self.hold_on_stack(value, own));
        }
        // A struct's value is its address, and the rest of the expression may change what is there.
        let may_change = match value.kind {
            ExprKind::Load(&Expr { kind: ExprKind::Local(local), .. }) if local.id > first_id => {
                false
            }
            ExprKind::Call(..) | ExprKind::Statements(..) => false,
            _ => value.ty.is_aggregate(),
        };
        if !may_change && Cleanup::between(self.body.cleanup, Some(own)).next().is_none() {
            return Some(value);
        }
        if value.ty.is_void() {
            self.statements.push(Stmt::Expr(value));
            return None;
        }
        let (save, saved) = self.save(value);
        self.statements.push(Stmt::Expr(save));
        Some(saved)
    }

    /// Copies a value of variable size, and ends the block without giving back its stack.
    fn hold_on_stack(&mut self, value: &'a Expr<'a>, own: &'a Cleanup<'a>) -> &'a Expr<'a> {
        let (ty, loc) = (value.ty, value.loc);
        let copy = self.cx.alloc(self.new_local(None, ty, loc));
        let place = self.node(ExprKind::Local(copy), ty, loc);
        let assign = self.node(ExprKind::Assign(place, value), ty, loc);
        self.statements
            .extend([Stmt::Allocate(copy, Expr::size_of(ty, self.cx, loc)), Stmt::Expr(assign)]);
        let gives_back = |action: &Expr| {
            matches!(action.kind, ExprKind::Builtin(Builtin::Intrinsic(Intrinsic::StackRestore), _))
        };
        let cleanups = Cleanup::between(self.body.cleanup.replace(own), Some(own));
        let actions = cleanups.filter_map(|cleanup| cleanup.action);
        self.statements.extend(actions.filter(|action| !gives_back(action)).map(Stmt::Expr));
        self.body.held_values += 1;
        self.node(ExprKind::Load(place), ty, loc)
    }

    /// Gives back the stack that is held for the operands of `value`, which is a number or `void`. `held` is the count from
    /// before them.
    pub(super) fn releasing(&mut self, held: u32, value: &'a Expr<'a>) -> &'a Expr<'a> {
        self.body.held_values = held;
        let (save_stack, restore) = self.save_stack(value.loc);
        if value.ty.is_void() {
            return self.after(save_stack, self.after(value, restore));
        }
        let (save, saved) = self.save(value);
        self.after(save_stack, self.after(save, self.after(restore, saved)))
    }
}
