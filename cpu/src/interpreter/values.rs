//! The data path that computes values.

use sd8516_isa::{ADDRESS_MASK, BURST_BYTES, Status, Width};

use crate::operands::Place;
use crate::semantics::{Alu, Attempt, Binary, DataPath, Flag, FlagSource, Relation, Shift};
use crate::{Cpu, Fault, Memory};

/// Arithmetic on values that are kept extended with zeros.
pub(crate) trait Computes {}

/// An [`Alu`] with no processor around it.
pub(crate) struct Calculator;

impl Computes for Calculator {}
impl<S> Computes for Values<'_, S> {}

impl<T: Computes> Alu for T {
    type Value = u64;

    #[inline(always)]
    fn constant(&mut self, width: Width, value: u64) -> u64 {
        value & width.mask()
    }

    #[inline(always)]
    fn binary(&mut self, op: Binary, width: Width, left: u64, right: u64) -> u64 {
        let result = match op {
            Binary::Add => left.wrapping_add(right),
            Binary::Sub => left.wrapping_sub(right),
            Binary::Mul => left.wrapping_mul(right),
            Binary::Div => (left as u32 / right as u32).into(),
            Binary::Mod => (left as u32 % right as u32).into(),
            Binary::And => left & right,
            Binary::Or => left | right,
            Binary::Xor => left ^ right,
        };
        result & width.mask()
    }

    #[inline(always)]
    fn shift(&mut self, op: Shift, width: Width, value: u64, count: u64) -> u64 {
        let (count, bits) = (count as u32, width.bits());
        let result = match op {
            Shift::Left => value.wrapping_shl(count),
            Shift::Right => value.wrapping_shr(count),
            Shift::Arithmetic => width.signed(value).wrapping_shr(count) as u64,
            Shift::RotateLeft => value << (count % bits) | value.wrapping_shr(bits - count % bits),
            Shift::RotateRight => value >> (count % bits) | value.wrapping_shl(bits - count % bits),
        };
        result & width.mask()
    }

    #[inline(always)]
    fn resize(&mut self, _: Width, to: Width, value: u64) -> u64 {
        value & to.mask()
    }

    #[inline(always)]
    fn resize_signed(&mut self, from: Width, to: Width, value: u64) -> u64 {
        from.signed(value) as u64 & to.mask()
    }

    #[inline(always)]
    fn leading_zeros(&mut self, width: Width, value: u64) -> u64 {
        (value.leading_zeros() + width.bits() - 64).into()
    }

    #[inline(always)]
    fn compare(&mut self, relation: Relation, width: Width, left: u64, right: u64) -> u64 {
        u64::from(match relation {
            Relation::Equal => left == right,
            Relation::Below => left < right,
            Relation::Less => match width {
                Width::Word => (left as i16) < right as i16,
                Width::Long => (left as i32) < right as i32,
                _ => width.signed(left) < width.signed(right),
            },
        })
    }

    #[inline(always)]
    fn not(&mut self, bit: u64) -> u64 {
        bit ^ 1
    }

    #[inline(always)]
    fn select(&mut self, bit: u64, if_set: u64, if_clear: u64) -> u64 {
        std::hint::select_unpredictable(bit != 0, if_set, if_clear)
    }
}

/// What becomes of a store whose line is closed, and of a fault.
pub(crate) trait SlowWay {
    type Refusal;

    /// `spent` is what the instruction has cost beyond its fixed cycles.
    fn store(
        &mut self,
        cpu: &Cpu,
        memory: &mut Memory,
        at: u32,
        bytes: &[u8],
        spent: u32,
    ) -> Result<(), Self::Refusal>;
    fn fault(fault: Fault) -> Self::Refusal;
}

pub(crate) struct Values<'a, S> {
    pub cpu: &'a mut Cpu,
    pub memory: &'a mut Memory,
    pub slow_way: S,
    pub spent: u32,
}

impl<S: SlowWay> Values<'_, S> {
    #[inline]
    fn store_burst(&mut self, target: u64, bytes: &[u8]) -> Attempt<Self> {
        if bytes.is_empty() || self.memory.burst_if_open(target as u32, bytes) {
            return Ok(());
        }
        self.slow_way.store(self.cpu, self.memory, target as u32 & ADDRESS_MASK, bytes, self.spent)
    }
}

/// A burst of bytes, apart from the memory that they may be written back to.
#[inline]
pub(crate) fn read_burst(memory: &Memory, address: u32) -> [u8; BURST_BYTES as usize] {
    *memory.bytes_from(address).first_chunk().expect("the mirror is longer than a burst")
}

#[inline]
pub(crate) fn count_equal(memory: &Memory, left: u32, right: u32, length: u32) -> u32 {
    let pairs = memory.bytes_from(left).iter().zip(memory.bytes_from(right));
    pairs.take(length as usize).take_while(|(left, right)| left == right).count() as u32
}

impl<S: SlowWay> DataPath for Values<'_, S> {
    type Refusal = S::Refusal;

    #[inline(always)]
    fn read(&mut self, width: Width, place: Place) -> u64 {
        self.cpu.registers.read(width, place)
    }

    #[inline(always)]
    fn write(&mut self, width: Width, place: Place, value: u64) {
        self.cpu.registers.write(width, place, value);
    }

    #[inline(always)]
    fn flag_source(&mut self, flag: Flag) -> FlagSource<u64> {
        FlagSource::Bit(self.cpu.registers.flag(flag).into())
    }

    #[inline(always)]
    fn set_flags(&mut self, flags: Status, source: FlagSource<u64>) {
        // Unrolled by hand, so that each flag's formula is chosen at compile time at every optimisation level.
        macro_rules! set {
            ($($flag:expr),*) => {$(
                if flags.bits() & $flag.bit().bits() != 0 {
                    self.cpu.registers.set_flag($flag, source.evaluate(&mut Calculator, $flag) as u8);
                }
            )*};
        }
        set!(Flag::Z, Flag::N, Flag::C, Flag::V);
    }

    #[inline(always)]
    fn load(&mut self, width: Width, base: u64, offset: i32) -> u64 {
        self.memory.load(width, (base as u32).wrapping_add_signed(offset))
    }

    #[inline(always)]
    fn store(&mut self, width: Width, base: u64, offset: i32, value: u64) -> Attempt<Self> {
        let address = (base as u32).wrapping_add_signed(offset) & ADDRESS_MASK;
        if self.memory.store_if_open(width, address, value) {
            return Ok(());
        }
        let bytes = &value.to_le_bytes()[..width.bytes() as usize];
        self.slow_way.store(self.cpu, self.memory, address, bytes, self.spent)
    }

    fn copy(&mut self, target: u64, source: u64, length: u64) -> Attempt<Self> {
        self.store_burst(target, &read_burst(self.memory, source as u32)[..length as usize])
    }

    fn fill(&mut self, target: u64, byte: u64, length: u64) -> Attempt<Self> {
        self.store_burst(target, &[byte as u8; BURST_BYTES as usize][..length as usize])
    }

    fn count_equal(&mut self, left: u64, right: u64, length: u64) -> u64 {
        count_equal(self.memory, left as u32, right as u32, length as u32).into()
    }

    #[inline(always)]
    fn check_stack_room(&mut self, bytes: u32) -> Attempt<Self> {
        self.fault_if(
            (bytes != 0 && self.cpu.sp() < self.cpu.stack_limit + bytes).into(),
            Fault::StackOverflow,
        )
    }

    #[inline(always)]
    fn move_stack(&mut self, bytes: i32) {
        self.set_stack((self.cpu.sp().wrapping_add_signed(bytes) & ADDRESS_MASK).into());
    }

    #[inline(always)]
    fn set_stack(&mut self, address: u64) {
        self.cpu.registers.write(Width::Long, Place::SP, address);
    }

    #[inline(always)]
    fn stack_limit(&mut self) -> u64 {
        self.cpu.stack_limit.into()
    }

    #[inline(always)]
    fn fault_if(&mut self, bit: u64, fault: Fault) -> Attempt<Self> {
        if bit != 0 { Err(S::fault(fault)) } else { Ok(()) }
    }

    #[inline(always)]
    fn spend(&mut self, cycles: u64) {
        self.spent += cycles as u32;
    }
}
