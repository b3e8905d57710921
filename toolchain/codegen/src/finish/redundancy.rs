//! Removes instructions whose effect is in place already: a comparison that the flags answer, a constant or copy that a
//! register holds, a reload or store of a spill slot that agrees with its register.
//!
//! Knowledge follows branches into blocks that have no other way in.

use sd8516_isa::{Op, Operand, Reg, Status};
use smallvec::SmallVec;

use super::code::{Code, Exit, FLAGS, Resources, SPILLS, Step, flags};

/// How many facts to remember.
const MOST_FACTS: usize = 8;

#[derive(Clone, Default)]
struct Knowledge {
    /// Z and N are those of this register.
    sign_of: Option<Reg>,
    /// Steps that would change nothing if they ran now.
    facts: SmallVec<[Step; 4]>,
}

/// What a fact is about. A reload's flags are left out, as they are seldom wanted.
fn subject(step: &Step) -> Resources {
    (step.reads | step.writes) & if step.op() == Op::Ld { !FLAGS } else { !0 }
}

/// Whether the two copy the same way between the same places, or opposite ways.
fn is_same_copy(a: &Step, b: &Step) -> bool {
    match (a.op(), b.op(), a.operands(), b.operands()) {
        (Op::Mov, Op::Mov, [a, b], [c, d]) if (a, b) == (d, c) => true,
        (Op::Ld, Op::St, first, second) | (Op::St, Op::Ld, first, second) => {
            first == second && b.is_spill_code()
        }
        _ => a.same_code(b) && a.is_spill_code() == b.is_spill_code(),
    }
}

impl Knowledge {
    fn update(&mut self, step: &Step) {
        self.sign_of.take_if(|reg| step.writes & (FLAGS | Resources::from(reg.units())) != 0);
        let place =
            |step: &Step| step.operands().get(1)?.address().map(|address| address.displacement);
        let is_other_slot = |fact: &Step| {
            step.op() == Op::St
                && place(step).zip(place(fact)).is_some_and(|(a, b)| a.abs_diff(b) >= 4)
        };
        self.facts.retain(|fact| {
            step.writes & subject(fact) == 0 || step.is_spill_code() && is_other_slot(fact)
        });
        if (step.is_pure() || step.is_spill_code()) && step.reads & step.writes & !SPILLS == 0 {
            if self.facts.len() == MOST_FACTS {
                self.facts.remove(0);
            }
            self.facts.push(step.clone());
        }
        if let (false, [Operand::Reg(result), ..]) =
            (matches!(step.op(), Op::Cmp | Op::Test | Op::Memcmp), step.operands())
            && step.instruction.flags_written().contains(Status::ZN)
        {
            self.sign_of = Some(*result);
        }
    }

    /// A copy that can stand in for a reload, from a register that agrees with the slot.
    fn copy_for(&self, step: &Step, live_after: Resources) -> Option<Step> {
        let (Op::Ld, &[target, slot], true) = (step.op(), step.operands(), step.is_spill_code())
        else {
            return None;
        };
        let agrees = |fact: &&Step| {
            fact.is_spill_code()
                && fact.operands()[1] == slot
                && fact.operands()[0].width() == target.width()
        };
        let holder =
            self.facts.iter().find(agrees).filter(|_| step.writes & live_after & FLAGS == 0)?;
        Some(Step {
            sight: step.sight,
            ..Step::new(Op::Mov, &[target, holder.operands()[0]], step.loc)
        })
    }

    fn makes_needless(&self, step: &Step, live_after: Resources) -> bool {
        match (step.op(), step.operands(), step.symbols[1]) {
            (Op::Cmp, &[Operand::Reg(reg), Operand::Imm(0)], None)
                if Some(reg) == self.sign_of && live_after & FLAGS & !flags(Status::ZN) == 0 =>
            {
                true
            }
            (Op::Ld, ..) if step.writes & live_after & FLAGS != 0 => false,
            _ => self.facts.iter().any(|fact| is_same_copy(fact, step)),
        }
    }
}

pub fn remove(code: &mut Code) {
    let (entries, live_in) = (code.entry_counts(), code.liveness());
    let mut on_entry: Vec<Option<Box<Knowledge>>> = vec![None; code.blocks.len()];
    let mut live_after = Vec::new();
    for (index, block) in
        code.blocks.iter_mut().enumerate().filter(|&(index, _)| entries[index] > 0)
    {
        let mut live = block.live_out(&live_in);
        for step in block.steps.iter().rev() {
            live_after.push(live);
            live = step.live_before(live);
        }
        // What is dropped is never learnt from, so later removals rely only on instructions that stay.
        let mut knowledge = on_entry[index].take().unwrap_or_default();
        block.steps.retain_mut(|step| {
            let live = live_after.pop().unwrap_or(FLAGS);
            let needless = knowledge.makes_needless(step, live);
            if !needless {
                knowledge.copy_for(step, live).into_iter().for_each(|copy| *step = copy);
                knowledge.update(step);
            }
            !needless
        });
        if !matches!(block.exit, Exit::Table(..)) {
            for target in block.exit.targets().into_iter().filter(|&target| entries[target] == 1) {
                on_entry[target] = Some(knowledge.clone());
            }
        }
    }
}
