//! One pass over all the code that an entry leads to, short of its callees.

use rustc_hash::FxHashSet;
use sd8516_isa::{Flow, Instruction, Op, Operand, decode};

use super::rule::RETURN_ADDRESS_BYTES;
use super::{Cell, FrameRule, FrameTable};
use crate::Program;

const INTERRUPT_FRAME_BYTES: i32 = 8;

/// How much is known of the way that an entry is entered.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    Called,
    /// It is called, or else it is a handler.
    Function,
    /// A label that nothing plainly leads to. Only the way that it leaves says what was on the stack.
    Orphan,
}

impl FrameTable {
    /// Follows the code from `start`, and returns whether it was new. What it calls is added to `called`.
    pub(super) fn enter(
        &mut self,
        program: &Program,
        start: u32,
        entry: Entry,
        called: &mut Vec<u32>,
    ) -> bool {
        if self.cell(start).is_none_or(|cell| cell.length != 0 || cell.is_data) {
            return false;
        }
        if let Err(Misguess { first, seen }) =
            Walk::new(self, program, start, entry, called).run(FrameRule::ENTRY)
        {
            for address in seen {
                self.cell_mut(address).into_iter().for_each(|cell| cell.length = 0);
            }
            _ = Walk::new(self, program, start, Entry::Called, called).run(first);
        }
        true
    }
}

/// The code shows that a walk should have begun with `first`.
struct Misguess {
    first: FrameRule,
    /// The instructions that it gave their first rule.
    seen: Vec<u32>,
}

struct Walk<'a> {
    table: &'a mut FrameTable,
    program: &'a Program,
    start: u32,
    entry: Entry,
    called: &'a mut Vec<u32>,
    /// The index of the first rule that this walk makes.
    own_rules: u32,
    seen: Vec<u32>,
    pending: Vec<(u32, FrameRule)>,
    /// Assembly does not say which calls never return, so what follows a call waits, and yields to any jump there.
    after_calls: Vec<(u32, FrameRule)>,
}

impl<'a> Walk<'a> {
    fn new(
        table: &'a mut FrameTable,
        program: &'a Program,
        start: u32,
        entry: Entry,
        called: &'a mut Vec<u32>,
    ) -> Self {
        let own_rules = table.rules.len() as u32;
        let (seen, pending, after_calls) = Default::default();
        Self { table, program, start, entry, called, own_rules, seen, pending, after_calls }
    }

    fn run(mut self, first: FrameRule) -> Result<(), Misguess> {
        self.pending.push((self.start, first));
        loop {
            let follows_call = self.pending.is_empty();
            let Some((address, rule)) = self.pending.pop().or_else(|| self.after_calls.pop())
            else {
                return Ok(());
            };
            if let Err(first) = self.follow(address, rule, follows_call) {
                return Err(Misguess { first, seen: self.seen });
            }
        }
    }

    /// Goes on from `address` for as long as the way is straight and there is something to learn.
    fn follow(
        &mut self,
        mut address: u32,
        mut rule: FrameRule,
        mut follows_call: bool,
    ) -> Result<(), FrameRule> {
        let Some((section, mut offset)) = self.table.locate(address) else { return Ok(()) };
        let mut bytes = self.program.bytes_at(address).unwrap_or_default();
        while let Some(&cell) = self.table.sections[section].1.get(offset) {
            if !self.has_news(address, cell, &mut rule, follows_call)? {
                return Ok(());
            }
            let decoded = if cell.is_data { None } else { decode(bytes, address) };
            // Bytes that are no instruction get a rule too, for the fault that they cause.
            let length = decoded.as_ref().map_or(1, |decoded| decoded.length());
            let noted = Cell { rule: self.rule_index(&rule), length: length as u8, ..cell };
            self.table.sections[section].1[offset] = noted;
            self.seen.extend((cell.length == 0).then_some(address));
            let Some(decoded) = &decoded else { return Ok(()) };
            let (instruction, next) = (&decoded.instruction, address + length as u32);
            rule.step(instruction);
            match (instruction.op, instruction.op.flow()) {
                (Op::Rti, _) => return self.confirm(&rule, Some(INTERRUPT_FRAME_BYTES), true),
                (Op::Ret, _) => return self.confirm(&rule, Some(RETURN_ADDRESS_BYTES), false),
                (Op::Halt, _) => return Ok(()),
                (_, Flow::Call) => {
                    self.called.extend(instruction.target().filter(|_| cell.length == 0));
                    self.after_calls.push((next, rule));
                    return Ok(());
                }
                (_, Flow::Jump) => {
                    self.jump(address, instruction, &rule);
                    return Ok(());
                }
                (_, Flow::Branch) => self.jump(address, instruction, &rule),
                _ => {}
            }
            (address, offset, bytes, follows_call) =
                (next, offset + length, &bytes[length..], false);
        }
        // The code may run on into the next section.
        self.pending.push((address, rule));
        Ok(())
    }

    /// Whether arriving at `address` with `rule` tells anything new. If so, `rule` becomes what holds there now.
    fn has_news(
        &mut self,
        address: u32,
        cell: Cell,
        rule: &mut FrameRule,
        follows_call: bool,
    ) -> Result<bool, FrameRule> {
        if cell.starts_function && address != self.start || follows_call && cell.follows_dead_end {
            return Ok(false);
        } else if cell.length == 0 {
            return Ok(true);
        }
        let (known, is_foreign) =
            (self.table.rules[cell.rule as usize], cell.rule < self.own_rules);
        if is_foreign && !follows_call {
            self.confirm(rule, known.depth, known.is_handler)?;
        }
        let is_misfit = known.depth.zip(rule.depth).is_some_and(|(known, new)| known != new);
        *rule = known.meet(rule);
        Ok(*rule != known && !(is_misfit && (follows_call || is_foreign)))
    }

    fn rule_index(&mut self, rule: &FrameRule) -> u32 {
        let rules = &mut self.table.rules;
        if rules[self.own_rules as usize..].last() != Some(rule) {
            rules.push(*rule);
        }
        rules.len() as u32 - 1
    }

    /// Notes where the jump or branch at `address` may go.
    fn jump(&mut self, address: u32, instruction: &Instruction, rule: &FrameRule) {
        let leaves = |target| {
            target != self.start && self.table.cell(target).is_some_and(|cell| cell.starts_function)
        };
        let target = instruction.target();
        if target.map_or(instruction.op.flow() == Flow::Jump, leaves) {
            self.table.exits.push(address);
        }
        self.pending.extend(target.map(|target| (target, *rule)));
        if let (Op::Jtab, &[_, Operand::Imm(count), Operand::Imm(table)]) =
            (instruction.op, instruction.operands())
        {
            let (entries, _) = self.program.bytes_at(table as u32).unwrap_or_default().as_chunks();
            let targets = entries
                .iter()
                .take(count as usize)
                .map(|&[low, high, bank]| u32::from_le_bytes([low, high, bank, 0]));
            let mut listed = FxHashSet::default();
            self.pending.extend(
                targets.filter(|&target| listed.insert(target)).map(|target| (target, *rule)),
            );
        }
    }

    /// Checks the first guess against a place where the depth must be `wanted`.
    fn confirm(
        &mut self,
        rule: &FrameRule,
        wanted: Option<i32>,
        is_handler: bool,
    ) -> Result<(), FrameRule> {
        let depth = match std::mem::replace(&mut self.entry, Entry::Called) {
            Entry::Function if is_handler => INTERRUPT_FRAME_BYTES,
            Entry::Orphan if let (Some(found), Some(wanted)) = (rule.depth, wanted) => {
                RETURN_ADDRESS_BYTES
                    .saturating_add(wanted)
                    .saturating_sub(found)
                    .max(RETURN_ADDRESS_BYTES)
            }
            Entry::Orphan if is_handler => INTERRUPT_FRAME_BYTES,
            _ => return Ok(()),
        };
        let first = FrameRule { depth: Some(depth), is_handler, ..FrameRule::ENTRY };
        if first == FrameRule::ENTRY { Ok(()) } else { Err(first) }
    }
}
