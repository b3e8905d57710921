//! Improvements that depend on which registers values got.

use sd8516_isa::{Address, Op, Operand, Reg, Status, Width};

use super::code::{Block, Code, Exit, FLAGS, Resources, Step, flags};

/// How many instructions back to look for a partner.
const WINDOW: usize = 12;

pub fn improve(code: &mut Code) {
    let live_in = code.liveness();
    for block in &mut code.blocks {
        let live_out = block.live_out(&live_in);
        combine(block, live_out);
    }
    flatten_branches(code);
    remove_comparisons(code);
}

/// Drops dead instructions and joins pairs of others, going backwards to know what is live.
fn combine(block: &mut Block, mut live: Resources) {
    let mut done = Vec::with_capacity(block.steps.len());
    while let Some(mut step) = block.steps.pop() {
        if step.is_pure() && step.writes & live == 0 {
            continue;
        }
        if step.writes & live & FLAGS == 0 {
            if post_increment(&mut block.steps, &step) {
                continue;
            }
            if let Some(joined) =
                block.steps.last().and_then(|previous| three_address(previous, &step))
            {
                block.steps.pop();
                step = joined;
            }
        }
        live = live & !step.writes | step.reads;
        done.push(step);
    }
    done.reverse();
    block.steps = done;
}

/// Folds `ADD p, #size` into the last access through `[p]`.
fn post_increment(earlier: &mut [Step], add: &Step) -> bool {
    let (Op::Add, &[Operand::Reg(pointer @ Reg::Pair(_)), Operand::Imm(size)], [None, None, None]) =
        (add.op(), add.operands(), add.symbols)
    else {
        return false;
    };
    let units = Resources::from(pointer.units());
    let Some(access) =
        earlier.iter_mut().rev().take(WINDOW).find(|step| (step.reads | step.writes) & units != 0)
    else {
        return false;
    };
    let mut operands: smallvec::SmallVec<[Operand; 3]> = access.operands().into();
    let is_access = matches!(access.op(), Op::Ld | Op::St | Op::Movzx | Op::Movsx | Op::Poke);
    if !is_access
        || operands.iter().any(
            |operand| matches!(operand, Operand::Reg(reg) if reg.units() & pointer.units() != 0),
        )
    {
        return false;
    }
    let own_width = access.instruction.width();
    for (operand, symbol) in operands.iter_mut().zip(access.symbols) {
        let width = operand.width().unwrap_or(own_width);
        if let Operand::Mem(address) | Operand::Sized(_, address) = operand
            && (*address, symbol, i64::from(width.bytes()))
                == (Address::based(pointer, 0), None, size)
        {
            address.post_increment = true;
            *access =
                Step { symbols: access.symbols, ..Step::new(access.op(), &operands, access.loc) };
            return true;
        }
    }
    false
}

/// `MOV d, a` then `ADD`, `SUB` or a small `SHL` of `d`, as one `LEA`.
fn three_address(copy: &Step, step: &Step) -> Option<Step> {
    let (Op::Mov, &[Operand::Reg(result), Operand::Reg(a)]) = (copy.op(), copy.operands()) else {
        return None;
    };
    let &[Operand::Reg(target), source] = step.operands() else { return None };
    if target != result || result == Reg::Sp {
        return None;
    }
    let signed = |number: i64| result.width().signed(number as u64) as i32;
    let address = match (step.op(), source) {
        (Op::Add, Operand::Imm(number)) => Address::based(a, signed(number)),
        (Op::Sub, Operand::Imm(number)) if step.symbols[1].is_none() => {
            Address::based(a, signed(number.wrapping_neg()))
        }
        (Op::Add, Operand::Reg(b))
            if b.width() != Width::Byte && b.units() & result.units() == 0 =>
        {
            Address::based(a, 0).indexed(b, false, 1)
        }
        (Op::Shl, Operand::Imm(count @ 1..=3)) => Address::default().indexed(a, false, 1 << count),
        _ => return None,
    };
    let joined = Step {
        symbols: step.symbols,
        ..Step::new(Op::Lea, &[result.into(), address.into()], step.loc)
    };
    (joined.length() <= copy.length() + step.length()).then_some(joined)
}

/// Takes the moves out of small blocks that hang off a branch, when they can run before it or be made conditional.
fn flatten_branches(code: &mut Code) {
    let (mut live_in, entries) = (code.liveness(), code.entry_counts());
    for index in 0..code.blocks.len() {
        let Exit::Branch(condition, then, otherwise) = code.blocks[index].exit else { continue };
        let probability = code.blocks[index].probability;
        for (side, other, holds, likelihood) in [
            (then, otherwise, condition, probability),
            (otherwise, then, condition.inverse(), 1.0 - probability),
        ] {
            let Block { ref steps, exit: Exit::Jump(next), .. } = code.blocks[side] else {
                continue;
            };
            let written = steps.iter().fold(0, |all, step| all | step.writes);
            if entries[side] != 1
                || steps.is_empty()
                || !steps.iter().all(Step::is_pure)
                || written & FLAGS != 0
            {
                continue;
            }
            let is_copy = |step: &Step| {
                matches!((step.op(), step.operands()), (Op::Mov, [_, Operand::Reg(_)]))
            };
            if written & live_in[other] == 0
                && (steps.len() == 1 && likelihood > 0.3 || likelihood > 0.7)
            {
                let mut steps = std::mem::take(&mut code.blocks[side].steps);
                code.blocks[index].steps.append(&mut steps);
                live_in[side] = live_in[next];
            } else if next == other && steps.len() == 1 && is_copy(&steps[0]) {
                let conditional = Step::new(Op::MovIf(holds), steps[0].operands(), steps[0].loc);
                code.blocks[index].steps.push(conditional);
                code.blocks[index].exit = Exit::Jump(next);
                break;
            }
        }
    }
}

/// What the flags are known to say.
#[derive(Clone, Default)]
struct Meaning {
    /// Z and N are those of this register.
    sign_of: Option<Reg>,
    /// All are as this comparison left them.
    comparison: Option<Step>,
}

impl Meaning {
    fn update(&mut self, step: &Step) {
        self.sign_of.take_if(|reg| step.writes & (FLAGS | Resources::from(reg.units())) != 0);
        self.comparison.take_if(|comparison| step.writes & (FLAGS | comparison.reads) != 0);
        let sets_sign =
            step.text.is_none() && step.instruction.flags_written().contains(Status::ZN);
        match (step.op(), step.operands()) {
            (Op::Cmp | Op::Test, _) => self.comparison = Some(step.clone()),
            (Op::Memcmp, _) => {}
            (_, &[Operand::Reg(result), ..]) if sets_sign => self.sign_of = Some(result),
            _ => {}
        }
    }

    fn makes_needless(&self, step: &Step, live_after: Resources) -> bool {
        let tests_sign = matches!((step.op(), step.operands()), (Op::Cmp, &[Operand::Reg(reg), Operand::Imm(0)]) if Some(reg) == self.sign_of);
        tests_sign && step.symbols[1].is_none() && live_after & FLAGS & !flags(Status::ZN) == 0
            || self.comparison.as_ref().is_some_and(|comparison| comparison.same_code(step))
    }
}

/// Removes comparisons whose answer is in the flags already, following branches into blocks that have no other way in.
fn remove_comparisons(code: &mut Code) {
    let entries = code.entry_counts();
    let mut on_entry = vec![Meaning::default(); code.blocks.len()];
    for (index, block) in
        code.blocks.iter_mut().enumerate().filter(|&(index, _)| entries[index] > 0)
    {
        // Until now no flag has been live between blocks, and a comparison dropped for its sign alone is never relied on.
        let mut live = block.exit.reads();
        let mut live_after = vec![0; block.steps.len()];
        for (after, step) in live_after.iter_mut().zip(&block.steps).rev() {
            *after = live;
            live = live & !step.writes | step.reads;
        }
        let mut meaning = std::mem::take(&mut on_entry[index]);
        let mut live_after = live_after.into_iter();
        block.steps.retain(|step| {
            let needless = meaning.makes_needless(step, live_after.next().unwrap_or(FLAGS));
            if !needless {
                meaning.update(step);
            }
            !needless
        });
        if !matches!(block.exit, Exit::Table(..)) {
            for target in block.exit.targets().into_iter().filter(|&target| entries[target] == 1) {
                on_entry[target] = meaning.clone();
            }
        }
    }
}
