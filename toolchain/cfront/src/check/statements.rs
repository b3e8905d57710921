//! Statements. `break` and `continue` become jumps to labels, and reachability is followed for the warnings.

use super::conversions::Purpose;
use super::{Checker, Symbol};
use crate::ast::{self, Identifier, StmtKind};
use crate::context::Loc;
use crate::messages::catalogue as msg;
use crate::names::Name;
use crate::tree::{AttributeFlags, Case, Cleanup, Expr, Global, Label, Local, Loop, Stmt, Storage};
use crate::types::{Qualifiers, Signature, Type};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::collections::BTreeMap;

/// What is known of the function being checked.
#[derive(Default)]
pub struct Body<'a> {
    pub function: Option<&'a Global<'a>>,
    pub signature: Option<&'a Signature<'a>>,
    pub cleanup: Option<&'a Cleanup<'a>>,
    pub computed_labels: Vec<&'a Label<'a>>,
    pub forwards_arguments: bool,
    /// Code further down may run before this: there is a loop round it, or a label above it.
    pub may_repeat: bool,
    labels: FxHashMap<Name<'a>, &'a Label<'a>>,
    /// Those declared by `__label__` in the open blocks.
    local_labels: FxHashMap<Name<'a>, Option<&'a Label<'a>>>,
    /// What the name of each meant before.
    hidden_labels: Vec<(Name<'a>, Option<&'a Label<'a>>)>,
    /// Each mention of a label, with the cleanup in force if it is a `goto`.
    mentions: Vec<(Identifier<'a>, &'a Label<'a>, Option<Option<&'a Cleanup<'a>>>)>,
    break_to: Option<&'a Label<'a>>,
    continue_to: Option<&'a Label<'a>>,
    pub switch: Option<Switch<'a>>,
    /// How many statement expressions have left a value of variable size on the stack.
    pub held_values: u32,
    /// Whether running on into a `case` from here would be a surprise.
    falls_through: bool,
}

pub struct Switch<'a> {
    ty: Type<'a>,
    /// By first value.
    cases: BTreeMap<i128, (Case<'a>, Loc)>,
    default: Option<&'a Label<'a>>,
    cleanup: Option<&'a Cleanup<'a>>,
    is_reached: bool,
}

impl<'a> Body<'a> {
    pub fn new(function: &'a Global<'a>, signature: &'a Signature<'a>) -> Self {
        Self { function: Some(function), signature: Some(signature), ..Self::default() }
    }
}

impl<'a> Checker<'a> {
    /// The statements that `check` emits.
    pub(super) fn collect(&mut self, check: impl FnOnce(&mut Self)) -> &'a [Stmt<'a>] {
        let mark = self.statements.len();
        check(self);
        let statements = self.cx.slice(&self.statements[mark..]);
        self.statements.truncate(mark);
        statements
    }

    /// Checks the statements of the current scope, then `last`, and then leaves the scope's cleanups.
    pub(super) fn scope_contents(&mut self, items: &[ast::Stmt<'a>], last: impl FnOnce(&mut Self)) {
        let (cleanup, hidden_labels) = (self.body.cleanup, self.body.hidden_labels.len());
        items.iter().for_each(|item| self.statement(item));
        last(self);
        self.statements.extend(
            Cleanup::between(self.body.cleanup, cleanup)
                .filter_map(|cleanup| cleanup.action)
                .map(Stmt::Expr),
        );
        self.body.cleanup = cleanup;
        self.body.local_labels.extend(self.body.hidden_labels.drain(hidden_labels..).rev());
        self.lint_unused_locals();
    }

    pub(super) fn block(&mut self, items: &[ast::Stmt<'a>], last: impl FnOnce(&mut Self)) {
        let mark = self.statements.len();
        self.open_scope();
        self.scope_contents(items, last);
        if let (locals @ [_, ..], statements @ [_, ..]) =
            (self.recorded_locals(), &self.statements[mark..])
        {
            let scope = Stmt::Scope(locals, self.cx.slice(statements));
            self.statements.splice(mark.., [scope]);
        }
        self.close_scope();
    }

    /// The variables of the innermost scope, if `-g` asks for them.
    pub(super) fn recorded_locals(&self) -> &'a [&'a Local<'a>] {
        let symbols = self.symbols.innermost().take_while(|_| self.cx.options.debug);
        let locals = symbols.filter_map(|(_, symbol)| match symbol {
            Symbol::Local(local) if !matches!(local.storage, Storage::Parameter { .. }) => {
                Some(local)
            }
            _ => None,
        });
        self.cx.slice(&locals.collect::<Vec<_>>())
    }

    fn statement(&mut self, statement: &ast::Stmt<'a>) {
        let loc = statement.loc;
        match statement.kind {
            StmtKind::Empty | StmtKind::Fallthrough => {}
            StmtKind::Declaration(ref declaration) => self.declaration(declaration),
            StmtKind::LocalLabels(names) => {
                for name in names {
                    let label = self.new_label();
                    let hidden = self.body.local_labels.insert(name.name, Some(label)).flatten();
                    self.body.hidden_labels.push((name.name, hidden));
                }
            }
            StmtKind::Expr(expr) => {
                let value = self.discarded(expr);
                self.statements.push(Stmt::Expr(value));
            }
            StmtKind::Block(items) => self.block(items, |_| ()),
            StmtKind::If(arms, otherwise) => self.if_statement(arms, otherwise),
            StmtKind::Loop(looping) => {
                self.block(looping.start.as_slice(), |checker| checker.loop_statement(looping))
            }
            StmtKind::Switch(value, body) => self.switch(value, body),
            StmtKind::Case(first, last) => self.case(Some((first, last)), loc),
            StmtKind::Default => self.case(None, loc),
            StmtKind::Label(name, attributes) => self.named_label(name, attributes),
            StmtKind::Goto(name) => {
                let label = self.mention_label(name, Some(self.body.cleanup));
                self.jump(label, loc);
            }
            StmtKind::ComputedGoto(target) => {
                let target = self.value(target);
                let target = self.assignable(
                    target,
                    Type::VOID.qualified(Qualifiers::CONST).pointer(self.cx),
                    Purpose::Jump,
                );
                self.leave(Stmt::ComputedGoto(target));
            }
            StmtKind::Break => match self.body.break_to {
                Some(label) => self.jump(label, loc),
                None => self.report(loc, msg::misplaced("break", "a loop or switch")),
            },
            StmtKind::Continue => match self.body.continue_to {
                Some(label) => self.jump(label, loc),
                None => self.report(loc, msg::misplaced("continue", "a loop")),
            },
            StmtKind::Return(value) => self.return_statement(value, loc),
            StmtKind::Asm(asm) => self.asm(asm, loc),
        }
        if !matches!(statement.kind, StmtKind::Block(_)) {
            self.body.falls_through = !matches!(
                statement.kind,
                StmtKind::Fallthrough | StmtKind::Case(..) | StmtKind::Default
            );
        }
    }

    /// Emits a statement that control never runs on from.
    fn leave(&mut self, statement: Stmt<'a>) {
        self.statements.push(statement);
        self.reachable = false;
    }

    fn jump(&mut self, label: &'a Label<'a>, loc: Loc) {
        label.is_reached.update(|reached| reached || self.reachable);
        self.leave(Stmt::Goto(label, self.body.cleanup, loc));
    }

    fn if_statement(
        &mut self,
        arms: &[(&'a ast::Expr<'a>, ast::Stmt<'a>)],
        otherwise: Option<&ast::Stmt<'a>>,
    ) {
        let mut any_end_reached = false;
        let mut checked = Vec::with_capacity(arms.len());
        for (condition, body) in arms {
            let condition = self.condition(condition);
            let is_tested = self.reachable;
            self.reachable &= condition.truth() != Some(false);
            checked.push((condition, self.collect(|checker| checker.statement(body))));
            any_end_reached |= self.reachable;
            self.reachable = is_tested && condition.truth() != Some(true);
        }
        let otherwise =
            self.collect(|checker| otherwise.into_iter().for_each(|body| checker.statement(body)));
        self.reachable |= any_end_reached;
        self.statements.push(Stmt::If(self.cx.slice(&checked), otherwise));
    }

    fn loop_statement(&mut self, looping: &ast::Loop<'a>) {
        let (next, exit) = (self.new_label(), self.new_label());
        let may_repeat = std::mem::replace(&mut self.body.may_repeat, true);
        let test = |checker: &mut Self| {
            let condition = looping.condition.map(|condition| checker.condition(condition));
            let truth = condition.map_or(Some(true), Expr::truth);
            exit.is_reached.update(|reached| reached || (checker.reachable && truth != Some(true)));
            checker.reachable &= truth != Some(false);
            condition
        };
        let mut condition = if looping.tests_first { test(self) } else { None };
        let outer = (self.body.break_to.replace(exit), self.body.continue_to.replace(next));
        let body = self.collect(|checker| checker.statement(&looping.body));
        (self.body.break_to, self.body.continue_to) = outer;
        self.reachable |= next.is_reached.get();
        let step = looping.step.map(|step| self.discarded(step));
        if !looping.tests_first {
            condition = test(self);
        }
        self.reachable = exit.is_reached.get();
        self.body.may_repeat = may_repeat || !self.body.labels.is_empty();
        self.statements.push(Stmt::Loop(self.cx.alloc(Loop {
            condition,
            step,
            body,
            tests_first: looping.tests_first,
            next,
            exit,
        })));
    }

    fn switch(&mut self, value: &ast::Expr<'a>, body: &ast::Stmt<'a>) {
        let mut written = self.value(value);
        if !written.ty.is_integer() && !written.ty.is_error() {
            written =
                self.error(written.loc, msg::needs_integer("the value of a switch", written.ty));
        }
        let (value, exit) = (self.promote(written), self.new_label());
        let is_reached = std::mem::take(&mut self.reachable);
        let switch = Switch {
            ty: value.ty,
            cases: BTreeMap::new(),
            default: None,
            cleanup: self.body.cleanup,
            is_reached,
        };
        let (outer, outer_exit) =
            (self.body.switch.replace(switch), self.body.break_to.replace(exit));
        let position = self.statements.len();
        self.statements.push(Stmt::Label(exit));
        self.statement(body);
        self.body.break_to = outer_exit;
        let Some(switch) = std::mem::replace(&mut self.body.switch, outer) else { return };
        let cases =
            &*self.cx.arena.alloc_slice_fill_iter(switch.cases.values().map(|&(case, _)| case));
        let is_exhaustive = switch.default.is_some() || self.covers_enum(written, cases);
        self.statements[position] = Stmt::Switch(value, cases, switch.default.unwrap_or(exit));
        self.statements.push(Stmt::Label(exit));
        self.reachable |= exit.is_reached.get() || (is_reached && !is_exhaustive);
    }

    /// `range` is `None` for `default`.
    fn case(&mut self, range: Option<(&ast::Expr<'a>, Option<&ast::Expr<'a>>)>, loc: Loc) {
        let Some(mut switch) = self.body.switch.take() else {
            return self.report(
                loc,
                msg::misplaced(if range.is_some() { "case" } else { "default" }, "a switch"),
            );
        };
        if self.body.falls_through {
            self.report_if_reachable(loc, msg::falls_through());
        }
        self.reachable |= switch.is_reached;
        self.check_entry(switch.cleanup, self.body.cleanup, loc);
        let label = self.new_label();
        label.defined_at.set(Some(loc));
        self.statements.push(Stmt::Label(label));
        match range {
            Some((first, last)) => drop(self.add_case(&mut switch, first, last, label)),
            None => {
                if let Some(earlier) =
                    switch.default.replace(label).and_then(|earlier| earlier.defined_at.get())
                {
                    self.report(
                        loc,
                        msg::duplicate_default().note(earlier, msg::previous_definition()),
                    );
                }
            }
        }
        self.body.switch = Some(switch);
    }

    fn add_case(
        &mut self,
        switch: &mut Switch<'a>,
        first: &ast::Expr<'a>,
        last: Option<&ast::Expr<'a>>,
        label: &'a Label<'a>,
    ) -> Option<()> {
        let loc = first.loc;
        let mut converted = |value: &ast::Expr<'a>| {
            let constant = self.constant_expression(value)?;
            self.assignable(constant, switch.ty, Purpose::Initialization).integer()
        };
        let first = converted(first)?;
        let last = last.map_or(Some(first), converted)?;
        match switch.cases.range(..=last).next_back() {
            _ if last < first => {}
            Some((_, &(earlier, at))) if earlier.last >= first => {
                self.report(
                    loc,
                    msg::duplicate_case(first.max(earlier.first))
                        .note(at, msg::previous_definition()),
                );
            }
            _ => drop(switch.cases.insert(first, (Case { first, last, label }, loc))),
        }
        Some(())
    }

    fn return_statement(&mut self, value: Option<&ast::Expr<'a>>, loc: Loc) {
        let (name, result) = (
            self.function_name(),
            self.body.signature.map_or(Type::ERROR, |signature| signature.result),
        );
        let value = match value.map(|value| self.value(value)) {
            Some(value) if result.is_void() => {
                if !value.ty.is_void() && !value.ty.is_error() {
                    self.report(value.loc, msg::return_value_in_void(name));
                }
                self.statements.push(Stmt::Expr(value));
                None
            }
            Some(value) => {
                self.lint_returned_address(value);
                Some(self.assignable(value, result, Purpose::Return))
            }
            None => {
                if !result.is_void() && !result.is_error() {
                    self.report(loc, msg::return_without_value(name, result));
                }
                None
            }
        };
        self.leave(Stmt::Return(value, self.body.cleanup, loc));
    }

    fn new_label(&mut self) -> &'a Label<'a> {
        let (id, cleanup) = (self.new_id(), Cell::new(self.body.cleanup));
        self.cx.alloc(Label {
            id,
            cleanup,
            defined_at: Cell::new(None),
            address: Cell::new(0),
            is_reached: Cell::new(false),
            is_used: Cell::new(false),
        })
    }

    fn find_label(&mut self, name: Name<'a>) -> &'a Label<'a> {
        let local = self.body.local_labels.get(&name).copied().flatten();
        local.or(self.body.labels.get(&name).copied()).unwrap_or_else(|| {
            let label = self.new_label();
            self.body.labels.insert(name, label);
            label
        })
    }

    fn mention_label(
        &mut self,
        name: Identifier<'a>,
        jump_from: Option<Option<&'a Cleanup<'a>>>,
    ) -> &'a Label<'a> {
        let label = self.find_label(name.name);
        label.is_used.set(true);
        self.body.mentions.push((name, label, jump_from));
        label
    }

    fn named_label(&mut self, name: Identifier<'a>, attributes: &[ast::Attribute<'a>]) {
        let label = self.find_label(name.name);
        if let Some(earlier) = label.defined_at.replace(Some(name.loc)) {
            self.report(
                name.loc,
                msg::redefinition(name.name).note(earlier, msg::previous_definition()),
            );
        }
        if self.attributes(attributes).flags.contains(AttributeFlags::MAYBE_UNUSED) {
            label.is_used.set(true);
        }
        label.cleanup.set(self.body.cleanup);
        self.body.mentions.push((name, label, None));
        self.statements.push(Stmt::Label(label));
        (self.reachable, self.body.may_repeat) = (true, true);
    }

    /// `&&label` is a small number, which `goto *` switches on.
    pub(super) fn label_address(&mut self, name: Identifier<'a>, loc: Loc) -> &'a Expr<'a> {
        if self.body.function.is_none() {
            return self.error(loc, msg::only_in_function("the address of a label"));
        }
        let label = self.mention_label(name, None);
        if label.address.get() == 0 {
            self.body.computed_labels.push(label);
            label.address.set(self.body.computed_labels.len() as u32);
        }
        self.integer(label.address.get().into(), Type::VOID.pointer(self.cx), loc)
    }

    /// Checks the jumps of a function, now that all its labels are known.
    pub(super) fn resolve_jumps(&self) {
        for &(Identifier { name, loc }, label, jump_from) in &self.body.mentions {
            if label.defined_at.get().is_none() && self.excused.get(name).is_none() {
                let defined =
                    self.body.labels.iter().filter(|(_, label)| label.defined_at.get().is_some());
                self.report(
                    loc,
                    msg::undefined_label(name)
                        .suggest(name.as_str(), defined.map(|(name, _)| name.as_str())),
                );
            } else if let Some(from) = jump_from {
                self.check_entry(from, label.cleanup.get(), loc);
            } else if !label.is_used.get() && !self.cx.has_errors() {
                self.report(loc, msg::unused_label(name));
            }
        }
    }

    fn check_entry(&self, from: Option<&'a Cleanup<'a>>, to: Option<&'a Cleanup<'a>>, loc: Loc) {
        if let Some(entered) =
            to.filter(|&to| Cleanup::between(from, None).all(|open| !std::ptr::eq(open, to)))
        {
            self.report(loc, msg::jump_into_scope().note(entered.loc, msg::scope_begins()));
        }
    }
}
