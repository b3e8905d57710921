//! The data path that only notes what an instruction touches.

use std::convert::Infallible;

use sd8516_isa::{BURST_BYTES, PpuOp, Reg, Status, Width};

use super::abi::PPU_ARGUMENTS;
use super::view::{Units, flag_unit};
use crate::Fault;
use crate::cpu::RegisterFile;
use crate::interpreter::Step;
use crate::operands::Place;
use crate::semantics::{
    Alu, Attempt, Binary, Control, DataPath, Flag, FlagSource, Relation, Shift, TABLE_CYCLES,
    TAKEN_CYCLES, execute,
};

/// Whether an access or a move this far from SP is vouched for by the test of the stack window.
pub(super) const fn is_near_stack(offset: i32) -> bool {
    offset.unsigned_abs() <= 0xFFFF
}

#[derive(Clone, Copy, Default)]
pub(super) struct Effects {
    pub reads: Units,
    /// Each pair that is read as one value.
    pub reads_whole: Units,
    pub writes: Units,
    /// The instruction may have to leave the region before it runs.
    pub may_refuse: bool,
    /// The lowest and highest offsets from the first SP that the stack window must hold.
    pub stack_reach: Option<(i32, i32)>,
    pub stack_change: i32,
    pub sets_stack: bool,
    /// It can take any number of cycles beyond `most_cycles`, so the budget must be tested after it.
    pub draws: bool,
    pub most_cycles: u32,
    too_far: bool,
}

impl Effects {
    /// `None` if only the interpreter can run `step`.
    pub fn of(step: &Step) -> Option<Effects> {
        let mut effects = Effects { most_cycles: step.cycles.into(), ..Effects::default() };
        let Ok(control) = execute(&mut effects, step.op, step.shape, &step.operands);
        effects.most_cycles += match control {
            // A list of sprites changes registers, and is long enough to be worth leaving the region for.
            Control::System | Control::Draw(PpuOp::Sprites) => return None,
            Control::Draw(_) => {
                for pair in PPU_ARGUMENTS {
                    effects.read(Width::Long, Reg::Pair(pair).into());
                }
                (effects.draws, effects.may_refuse) = (true, true);
                0
            }
            Control::Branch(_) => TAKEN_CYCLES,
            Control::Table(_) => TABLE_CYCLES,
            Control::Next | Control::Jump(_) | Control::Repeat(_) => 0,
        };
        (!effects.too_far).then_some(effects)
    }

    fn reach(&mut self, offset: i32, bytes: u32) {
        let (start, end) = (self.stack_change + offset, self.stack_change + offset + bytes as i32);
        let (low, high) = self.stack_reach.unwrap_or((start, end));
        self.stack_reach = Some((low.min(start), high.max(end)));
    }

    fn access(&mut self, width: Width, base: Known, offset: i32) -> bool {
        let on_stack = base == Known::Sp && is_near_stack(offset);
        if on_stack {
            self.reach(offset, width.bytes());
        }
        on_stack
    }
}

fn units(width: Width, place: Place) -> Units {
    match width {
        _ if place.at >= RegisterFile::SP => 0,
        Width::Far => 0b11 << place.at | 1 << place.bank,
        _ => ((1 << width.bytes()) - 1) << place.at,
    }
}

/// What is known of a value. It follows the translator's own folding: SP stays SP only until it is computed with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Known {
    Nothing,
    Constant(u64),
    Sp,
}

impl Alu for Effects {
    type Value = Known;

    fn constant(&mut self, _: Width, value: u64) -> Known {
        Known::Constant(value)
    }

    fn binary(&mut self, _: Binary, _: Width, _: Known, _: Known) -> Known {
        Known::Nothing
    }

    fn shift(&mut self, _: Shift, _: Width, _: Known, _: Known) -> Known {
        Known::Nothing
    }

    fn resize(&mut self, from: Width, to: Width, value: Known) -> Known {
        if from == to { value } else { Known::Nothing }
    }

    fn resize_signed(&mut self, _: Width, _: Width, _: Known) -> Known {
        Known::Nothing
    }

    fn leading_zeros(&mut self, _: Width, _: Known) -> Known {
        Known::Nothing
    }

    fn compare(&mut self, relation: Relation, _: Width, left: Known, right: Known) -> Known {
        match (relation, left, right) {
            (Relation::Equal, Known::Constant(left), Known::Constant(right)) => {
                Known::Constant((left == right).into())
            }
            _ => Known::Nothing,
        }
    }

    fn not(&mut self, _: Known) -> Known {
        Known::Nothing
    }

    fn select(&mut self, _: Known, _: Known, _: Known) -> Known {
        Known::Nothing
    }
}

impl DataPath for Effects {
    type Refusal = Infallible;

    fn read(&mut self, width: Width, place: Place) -> Known {
        let read = units(width, place) & !self.writes;
        self.reads |= read;
        if width >= Width::Long {
            self.reads_whole |= read;
        }
        if place == Place::SP { Known::Sp } else { Known::Nothing }
    }

    fn write(&mut self, width: Width, place: Place, _: Known) {
        self.writes |= units(width, place);
    }

    fn flag_source(&mut self, flag: Flag) -> FlagSource<Known> {
        self.reads |= flag_unit(flag) & !self.writes;
        FlagSource::Bit(Known::Nothing)
    }

    fn set_flags(&mut self, flags: Status, _: FlagSource<Known>) {
        self.writes |= Units::from(flags.bits()) * flag_unit(Flag::Z);
    }

    fn load(&mut self, width: Width, base: Known, offset: i32) -> Known {
        self.access(width, base, offset);
        Known::Nothing
    }

    fn store(&mut self, width: Width, base: Known, offset: i32, _: Known) -> Attempt<Self> {
        self.may_refuse |= !self.access(width, base, offset);
        Ok(())
    }

    fn copy(&mut self, _: Known, _: Known, _: Known) -> Attempt<Self> {
        self.may_refuse = true;
        Ok(())
    }

    fn fill(&mut self, target: Known, byte: Known, length: Known) -> Attempt<Self> {
        self.copy(target, byte, length)
    }

    fn count_equal(&mut self, _: Known, _: Known, _: Known) -> Known {
        Known::Nothing
    }

    fn check_stack_room(&mut self, _: u32) -> Attempt<Self> {
        Ok(())
    }

    fn move_stack(&mut self, bytes: i32) {
        self.too_far |= !is_near_stack(bytes);
        self.reach(bytes, 0);
        self.stack_change += bytes;
    }

    fn set_stack(&mut self, _: Known) {
        self.sets_stack = true;
    }

    fn stack_limit(&mut self) -> Known {
        Known::Nothing
    }

    fn fault_if(&mut self, bit: Known, _: Fault) -> Attempt<Self> {
        self.may_refuse |= bit != Known::Constant(0);
        Ok(())
    }

    fn spend(&mut self, _: Known) {
        self.most_cycles += BURST_BYTES;
    }
}
