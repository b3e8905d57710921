//! What translated code and the Rust around it agree on.
//!
//! A region is a function of a key and the host address of the guest's SP. It returns the same two, for where it
//! stopped. The budget stays in Cranelift's pinned register. All other registers cross a region's edge through the
//! scratch space just below the *origin*, where guest address 0 lies.

use sd8516_isa::{ADDRESS_MASK, BURST_BYTES, Pair, PpuOp, Reg, Status, Width};

use crate::cpu::{RegisterFile, read_le, write_le};
use crate::interpreter::{Calculator, Key, count_equal, draw_slice, land_store, read_burst};
use crate::semantics::{Flag, FlagSource};
use crate::{Bus, Cpu, Memory, Watch};

/// Places in the scratch space. The register file's words, SP and flags come first.
pub(super) mod scratch {
    pub const BYTES: usize = 128;
    pub const REGISTERS_END: usize = super::RegisterFile::ZERO as usize;
    /// The values that flag recipes work on.
    pub const LEFT: usize = 40;
    pub const RIGHT: usize = 48;
    pub const RESULT: usize = 56;
    /// Host addresses.
    pub const WINDOW_START: usize = 64;
    pub const WINDOW_END: usize = 72;
    pub const HOST_STACK_FLOOR: usize = 80;
    pub const CALLER: usize = 88;
    pub const STACK_LIMIT: usize = 96;
    pub const FINAL_BUDGET: usize = 104;
    pub const FINAL_SP: usize = 112;
    /// A byte for the operation, and one for its instruction's own cycles.
    pub const PPU_OPERATION: usize = 120;

    pub const fn from_origin(place: usize) -> i32 {
        place as i32 - BYTES as i32
    }
}

type Scratch = [u8; scratch::BYTES];

/// The budget holds the cycles left above this many bits, and counts instructions down in them.
pub(super) const BUDGET_SHIFT: u32 = 20;
const INSTRUCTION_FIELD: i64 = (1 << BUDGET_SHIFT) - 1;
/// No instruction takes under two cycles, so the count cannot overflow in this many.
const LONGEST_BUDGET: u64 = 1 << BUDGET_SHIFT;

/// How much of the host's stack nested guest calls may use before they unwind.
const HOST_STACK_BYTES: usize = 128 * 1024;

/// Set in a returned key when the interpreter must run the instruction there.
pub(super) const REFUSED: u32 = 1 << 30;
/// Set as well when the reason is the stack window.
pub(super) const OUTSIDE_WINDOW: u32 = 1 << 29;

/// The host addresses that are built into translated code.
#[derive(Clone, Copy)]
pub(super) struct Addresses {
    pub origin: usize,
    pub cells: usize,
}

/// Calls a region from Rust, and then each region that it returns to: key, SP, budget and the region's code.
pub(super) type Trampoline = unsafe extern "C" fn(u32, usize, i64, usize) -> u32;

/// In the scratch space a flag's byte is 0, 1, or the code of a recipe for it.
pub(super) fn recipe_code<V>(source: &FlagSource<V>) -> Option<u8> {
    match *source {
        FlagSource::Result(width, _) => Some(8 + width as u8),
        FlagSource::Sum(width, ..) => Some(16 + width as u8),
        FlagSource::Difference(width, ..) => Some(24 + width as u8),
        FlagSource::Bit(_) | FlagSource::ShiftedOut(..) => None,
    }
}

fn settle_flags(space: &mut Scratch) {
    for flag in Flag::ALL {
        let at = RegisterFile::FLAGS as usize + flag as usize;
        let code = space[at] as usize;
        let width = Width::ALL[code % 8];
        let value = |place: usize| read_le(Width::Quad, &space[place..]) & width.mask();
        let source = match code / 8 {
            0 => continue,
            1 => FlagSource::Result(width, value(scratch::RESULT)),
            2 => FlagSource::Sum(width, value(scratch::LEFT), value(scratch::RIGHT)),
            _ => FlagSource::Difference(width, value(scratch::LEFT), value(scratch::RIGHT)),
        };
        space[at] = source.evaluate(&mut Calculator, flag) as u8;
    }
}

/// What the helpers reach the machine through.
pub(super) struct Caller<'a> {
    /// Its registers and cycles are out of date.
    cpu: &'a mut Cpu,
    memory: &'a mut Memory,
    bus: &'a mut dyn Bus,
    /// The cycle at which the budget runs out.
    last_cycle: u64,
}

impl Caller<'_> {
    /// The budget is negative once the PPU has passed the deadline.
    fn cycle_at(&self, budget: i64) -> u64 {
        self.last_cycle.wrapping_add_signed(-(budget >> BUDGET_SHIFT))
    }

    /// Makes a store that cannot end the run or change code. `budget` is what is left after its instruction.
    fn store(&mut self, address: u32, bytes: &[u8], budget: i64) -> bool {
        let address = address & ADDRESS_MASK;
        let guard = self.cpu.control.contains(Status::GUARD);
        match self.memory.check_store(address, bytes.len() as u32, guard) {
            Ok(watches) if Watch::OBSERVED.contains(watches) => {
                let end = self.cycle_at(budget);
                land_store(self.memory, self.bus, address, bytes, watches, end);
                true
            }
            _ => false,
        }
    }

    fn store_burst(&mut self, address: u32, bytes: &[u8], budget: i64) -> bool {
        bytes.is_empty()
            || self.memory.burst_if_open(address, bytes)
            || self.store(address, bytes, budget)
    }
}

/// A function that translated code calls: an address, a second value, a length, and the budget after the instruction.
/// Those that store return whether they did.
pub(super) type Helper = extern "C" fn(&mut Caller, u32, u64, u32, i64) -> u32;

pub(super) extern "C" fn store(
    caller: &mut Caller,
    target: u32,
    value: u64,
    length: u32,
    budget: i64,
) -> u32 {
    caller.store(target, &value.to_le_bytes()[..length as usize], budget).into()
}

pub(super) extern "C" fn copy(
    caller: &mut Caller,
    target: u32,
    source: u64,
    length: u32,
    budget: i64,
) -> u32 {
    let bytes = read_burst(caller.memory, source as u32);
    caller.store_burst(target, &bytes[..length as usize], budget).into()
}

pub(super) extern "C" fn fill(
    caller: &mut Caller,
    target: u32,
    byte: u64,
    length: u32,
    budget: i64,
) -> u32 {
    caller
        .store_burst(target, &[byte as u8; BURST_BYTES as usize][..length as usize], budget)
        .into()
}

pub(super) extern "C" fn compare(
    caller: &mut Caller,
    left: u32,
    right: u64,
    length: u32,
    _: i64,
) -> u32 {
    count_equal(caller.memory, left, right as u32, length)
}

pub(super) const PPU_ARGUMENTS: [Pair; 4] = [Pair::AB, Pair::CD, Pair::XY, Pair::IJ];

/// Gives one more than what to take off the budget. Gives 0 if the operation has paused: that slice is then
/// counted here, and the region is left as if the instruction had not begun.
pub(super) extern "C" fn draw(
    caller: &mut Caller,
    ab: u32,
    xy_and_ij: u64,
    cd: u32,
    budget: i64,
) -> u32 {
    let space: &Scratch = caller.memory.scratch();
    let op = PpuOp::ALL[usize::from(space[scratch::PPU_OPERATION])];
    let own_cycles = u64::from(space[scratch::PPU_OPERATION + 1]);
    let arguments = [ab.into(), cd.into(), xy_and_ij, xy_and_ij >> 32];
    PPU_ARGUMENTS.into_iter().zip(arguments).for_each(|(pair, value)| caller.cpu.set(pair, value));
    caller.cpu.cycles = caller.cycle_at(budget) - own_cycles;
    let drawn = draw_slice(op, caller.cpu, caller.memory, caller.bus);
    if !drawn.done {
        caller.last_cycle += own_cycles + u64::from(drawn.cycles);
        caller.cpu.instructions += 1;
        return 0;
    }
    // Taking away the rest of the budget makes the region stop before its next instruction.
    let left = (budget >> BUDGET_SHIFT) as u32;
    let forfeit = if caller.memory.has_news() { left.saturating_sub(drawn.cycles) } else { 0 };
    caller.last_cycle -= u64::from(forfeit);
    1 + drawn.cycles + forfeit
}

pub(super) extern "C" fn settle(caller: &mut Caller, _: u32, _: u64, _: u32, _: i64) -> u32 {
    settle_flags(caller.memory.scratch());
    0
}

/// Runs translated code from `cpu.ip`, and returns the reason bits of the key at which it stopped.
///
/// # Safety
/// `trampoline` and `code` must have been made for `memory`, and every region that its cells name must be mapped.
#[allow(unsafe_code)]
pub(super) unsafe fn enter(
    trampoline: Trampoline,
    code: usize,
    cpu: &mut Cpu,
    memory: &mut Memory,
    bus: &mut dyn Bus,
    deadline: u64,
) -> u32 {
    let cycles = (deadline - cpu.cycles).min(LONGEST_BUDGET);
    let window = memory.stack_window(cpu.sp());
    let (first_key, sp, last_cycle) = (Key::of(cpu), cpu.sp(), cpu.cycles + cycles);
    let mut caller = Caller { cpu, memory, bus, last_cycle };
    let caller_address = (&raw mut caller).expose_provenance();
    let base = caller.memory.origin();
    let (cpu, space): (&Cpu, &mut Scratch) = (caller.cpu, caller.memory.scratch());
    space[..scratch::REGISTERS_END].copy_from_slice(&cpu.registers.0[..scratch::REGISTERS_END]);
    for (place, value) in [
        (scratch::WINDOW_START, base + window.start.max(cpu.stack_limit) as usize),
        // SP must not wrap to 0 unseen.
        (scratch::WINDOW_END, base + window.end.min(ADDRESS_MASK) as usize),
        (scratch::HOST_STACK_FLOOR, caller_address.saturating_sub(HOST_STACK_BYTES)),
        (scratch::CALLER, caller_address),
        (scratch::STACK_LIMIT, cpu.stack_limit as usize),
    ] {
        write_le(Width::Quad, &mut space[place..], value as u64);
    }

    let budget = (cycles as i64) << BUDGET_SHIFT | INSTRUCTION_FIELD;
    // SAFETY: translated code reaches only the memory's one allocation: it masks every address to the bytes and
    // their mirror, or has tested it against the stack window, which lies inside them. `caller` outlives the call.
    let key =
        unsafe { trampoline(first_key.0, caller.memory.origin() + sp as usize, budget, code) };

    let (cpu, space): (&mut Cpu, &mut Scratch) = (caller.cpu, caller.memory.scratch());
    settle_flags(space);
    cpu.registers.0[..scratch::REGISTERS_END].copy_from_slice(&space[..scratch::REGISTERS_END]);
    let budget = read_le(Width::Quad, &space[scratch::FINAL_BUDGET..]) as i64;
    cpu.set(Reg::Sp, read_le(Width::Quad, &space[scratch::FINAL_SP..]) - base as u64);
    cpu.ip = key & ADDRESS_MASK;
    cpu.instructions += (!budget & INSTRUCTION_FIELD) as u64;
    caller.cpu.cycles = caller.cycle_at(budget);
    key & (REFUSED | OUTSIDE_WINDOW)
}
