//! Improvements that depend on which registers values got.

use sd8516_isa::{Address, Condition, Op, Operand, Reg, Width, Word};
use smallvec::SmallVec;

use super::code::{Block, Code, Exit, FLAGS, Resources, Sight, Step};
use crate::registers::Units;

/// How many instructions back to look for a partner.
const WINDOW: usize = 32;

pub fn improve(code: &mut Code) {
    let live_in = code.liveness();
    for block in &mut code.blocks {
        let live_out = block.live_out(&live_in);
        combine(block, live_out);
        test_borrow(block);
    }
    flatten_branches(code);
}

/// Drops dead instructions and joins pairs of others, going backwards to know what is live.
fn combine(block: &mut Block, mut live: Resources) {
    let mut done = Vec::with_capacity(block.steps.len());
    while let Some(mut step) = block.steps.pop() {
        if step.is_dead(live) {
            continue;
        }
        if step.writes & live & FLAGS == 0 {
            if post_increment(&mut block.steps, &step) {
                continue;
            }
            if let Some(joined) =
                block.steps.last().and_then(|previous| three_address(previous, &step))
            {
                let copy = block.steps.pop().filter(|copy| copy.loc == step.loc);
                step =
                    Step { sight: copy.map_or_else(Sight::default, |copy| copy.sight), ..joined };
            }
        }
        live = step.live_before(live);
        done.push(step);
    }
    done.reverse();
    block.steps = done;
}

/// A counter has reached -1 exactly when taking 1 from it borrowed.
fn test_borrow(block: &mut Block) {
    let ([.., step, test], Exit::Branch(condition, ..)) = (&block.steps[..], &mut block.exit)
    else {
        return;
    };
    if let (Op::Sub, &[counter, Operand::Imm(1)]) = (step.op(), step.operands())
        && let (Op::Cmp, &[tested, Operand::Imm(limit)]) = (test.op(), test.operands())
        && (tested, test.instruction.width().signed(limit as u64)) == (counter, -1)
        && step.symbols[1].or(test.symbols[1]).is_none()
        && matches!(condition, Condition::Equal | Condition::NotEqual)
    {
        *condition =
            if *condition == Condition::Equal { Condition::Below } else { Condition::AboveOrEqual };
        block.steps.pop();
    }
}

/// The width and displacement of a step's access through `pointer`, if that is all it does with it.
fn access_through(step: &Step, pointer: Reg) -> Option<(i64, i64)> {
    let is_access = matches!(step.op(), Op::Ld | Op::St | Op::Movzx | Op::Movsx | Op::Poke);
    let is_pointer = |operand: &Operand| matches!(operand, Operand::Reg(reg) if reg.units() & pointer.units() != 0);
    let (operand, symbol) = step
        .operands()
        .iter()
        .zip(step.symbols)
        .find(|(operand, _)| operand.address().is_some())?;
    let address = *operand.address()?;
    let is_plain = address == Address::based(pointer, address.displacement) && symbol.is_none();
    let width = operand.width().unwrap_or(step.instruction.width());
    (is_access && is_plain && !step.operands().iter().any(is_pointer))
        .then_some((width.bytes().into(), address.displacement.into()))
}

/// Folds `ADD p, #size` into the accesses before it, if they step through exactly those bytes.
fn post_increment(earlier: &mut [Step], add: &Step) -> bool {
    let (
        Op::Add,
        &[Operand::Reg(pointer @ Reg::Pair(_)), Operand::Imm(mut end)],
        [None, None, None],
    ) = (add.op(), add.operands(), add.symbols)
    else {
        return false;
    };
    let units = Resources::from(pointer.units());
    let mut accesses = SmallVec::<[&mut Step; 4]>::new();
    for step in
        earlier.iter_mut().rev().take(WINDOW).filter(|step| (step.reads | step.writes) & units != 0)
    {
        match access_through(step, pointer) {
            Some((width, start)) if start + width == end && start >= 0 => end = start,
            _ => break,
        }
        accesses.push(step);
    }
    if end != 0 {
        return false;
    }
    let count = accesses.len();
    for access in accesses {
        for operand in access.instruction.operands_mut() {
            if let Operand::Mem(address) | Operand::Sized(_, address) = operand {
                *address = Address::post_increment(pointer);
            }
        }
        access.writes |= units;
    }
    // From the first access on, the pointer is ahead of the source's.
    let mut later = count;
    for step in earlier.iter_mut().rev() {
        later -= usize::from(later > 0 && step.writes & units != 0);
        if later == 0 {
            break;
        }
        step.sight.spoiled |= pointer.units();
    }
    true
}

/// `MOV d, a` then `ADD`, `SUB` or a small `SHL` of `d`, as one `LEA`; or a shift down to the top byte, as one extension.
fn three_address(copy: &Step, step: &Step) -> Option<Step> {
    let (Op::Mov, &[Operand::Reg(result), Operand::Reg(a)]) = (copy.op(), copy.operands()) else {
        return None;
    };
    let &[Operand::Reg(target), source] = step.operands() else { return None };
    if target != result || result == Reg::Sp {
        return None;
    }
    if let (Op::Shr | Op::Sar, true) =
        (step.op(), source == Operand::Imm(i64::from(a.width().bits()) - 8))
    {
        let top = Reg::High(Word::from_unit(a.units().checked_ilog2()? as usize));
        return Some(Step::new(
            if step.op() == Op::Shr { Op::Movzx } else { Op::Movsx },
            &[result.into(), top.into()],
            step.loc,
        ));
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

fn is_copy(step: &Step) -> bool {
    matches!((step.op(), step.operands()), (Op::Mov, [_, Operand::Reg(_)]))
}

fn past_empty(code: &Code, block: usize) -> usize {
    match &code.blocks[block] {
        Block { steps, exit: Exit::Jump(next), .. } if steps.is_empty() => *next,
        _ => block,
    }
}

/// Takes the moves out of small blocks that hang off a branch, when they can run before it or be made conditional.
fn flatten_branches(code: &mut Code) {
    let (mut live_in, entries) = (code.liveness(), code.entry_counts());
    for index in 0..code.blocks.len() {
        let Exit::Branch(condition, then, otherwise) = code.blocks[index].exit else { continue };
        let probability = code.blocks[index].probability;
        let mut sides = [
            (then, otherwise, condition, probability),
            (otherwise, then, condition.inverse(), 1.0 - probability),
        ];
        // A copy can still be made conditional afterwards, which a constant cannot.
        sides.sort_by_key(|&(side, ..)| code.blocks[side].steps.first().is_some_and(is_copy));
        for (side, other, holds, likelihood) in sides {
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
            if written & live_in[other] == 0
                && (steps.len() == 1 && likelihood > 0.3 || likelihood > 0.7)
            {
                let mut steps = std::mem::take(&mut code.blocks[side].steps);
                steps.iter_mut().for_each(|step| step.sight = Sight::default());
                code.blocks[index].steps.append(&mut steps);
                code.blocks[index].sight.spoiled |= written as Units;
                live_in[side] = live_in[next];
            } else if next == past_empty(code, other) && steps.len() == 1 && is_copy(&steps[0]) {
                let conditional = Step::new(Op::MovIf(holds), steps[0].operands(), steps[0].loc);
                code.blocks[index].steps.push(conditional);
                (code.blocks[index].exit, code.blocks[index].sight) =
                    (Exit::Jump(next), Sight::default());
                break;
            }
        }
    }
}
