//! The careful way to run one instruction: with devices, faults and the processor's modes.

use sd8516_isa::{
    ADDRESS_MASK, FIRST_LINE_VECTOR, GUARDED_BYTES, INTERRUPT_CYCLES, Op, PpuOp, Status,
    VECTOR_TABLE, Width,
};

use super::handlers::Outcome;
use super::steps::{Kind, Step};
use super::values::{SlowWay, Values};
use crate::semantics::{Control, execute, pop, push};
use crate::{Activity, Bus, Cpu, Drawn, Fault, Memory, Stop, Watch};

struct Devices<'a> {
    bus: &'a mut dyn Bus,
    /// The instruction's fixed cycles.
    cycles: u32,
    /// The first address and the length of what it stored to control registers.
    controlled: Option<(u32, u32)>,
    stored_slowly: bool,
}

impl SlowWay for Devices<'_> {
    type Refusal = Fault;

    fn store(
        &mut self,
        cpu: &Cpu,
        memory: &mut Memory,
        at: u32,
        bytes: &[u8],
        spent: u32,
    ) -> Result<(), Fault> {
        let length = bytes.len() as u32;
        let watches = memory.check_store(at, length, cpu.control.contains(Status::GUARD))?;
        if watches.contains(Watch::CONTROL) {
            // The stores of one instruction follow each other upwards.
            let first = self.controlled.map_or(at, |(first, _)| first);
            self.controlled = Some((first, (at.wrapping_sub(first) & ADDRESS_MASK) + length));
        }
        self.stored_slowly |= Watch::OBSERVED.contains(watches) && memory.is_written(at);
        land_store(
            memory,
            self.bus,
            at,
            bytes,
            watches,
            cpu.cycles + u64::from(self.cycles + spent),
        );
        Ok(())
    }

    fn fault(fault: Fault) -> Fault {
        fault
    }
}

/// `end` is the cycle count after the storing instruction.
#[inline]
pub(crate) fn land_store(
    memory: &mut Memory,
    bus: &mut dyn Bus,
    address: u32,
    bytes: &[u8],
    watch: Watch,
    end: u64,
) {
    if watch.contains(Watch::OBSERVED) {
        bus.observe(memory, address, bytes, end - 1);
    }
    memory.land(address, bytes, watch);
}

#[inline]
pub(crate) fn draw_slice(
    op: PpuOp,
    cpu: &mut Cpu,
    memory: &mut Memory,
    bus: &mut dyn Bus,
) -> Drawn {
    let drawn = bus.draw(op, cpu, memory);
    if drawn.done {
        cpu.progress = 0;
    }
    drawn
}

type Careful<'a> = Values<'a, Devices<'a>>;

impl<'a> Careful<'a> {
    fn new(
        cpu: &'a mut Cpu,
        memory: &'a mut Memory,
        bus: &'a mut dyn Bus,
        cycles: u32,
    ) -> Careful<'a> {
        Values {
            cpu,
            memory,
            slow_way: Devices { bus, cycles, controlled: None, stored_slowly: false },
            spent: 0,
        }
    }

    fn finish(self, next: u32, extra_cycles: u32) -> Result<(), Stop> {
        self.cpu.ip = next & ADDRESS_MASK;
        self.cpu.cycles += u64::from(self.slow_way.cycles + extra_cycles);
        self.slow_way
            .controlled
            .map_or(Ok(()), |(address, length)| Err(Stop::Control { address, length }))
    }

    /// Pushes SR, the PPU's progress and `return_to`, from the lowest address up. Gives the handler's address.
    fn enter_handler(&mut self, vector: u8, return_to: u32, cleared: Status) -> Result<u32, Fault> {
        let frame = u64::from(self.cpu.status().bits())
            | u64::from(self.cpu.progress) << 16
            | u64::from(return_to) << 32;
        push(self, Width::Quad, frame)?;
        self.cpu.progress = 0;
        self.cpu.control -= cleared;
        Ok(self.memory.load(Width::Far, VECTOR_TABLE + u32::from(vector) * Width::Far.bytes())
            as u32)
    }

    /// The instructions that only the interpreter runs. Gives the next address.
    fn system(&mut self, step: &Step) -> Result<u32, Fault> {
        let (status, mask) =
            (self.cpu.status(), Status::from_bits_truncate(step.operands.constant as u16));
        match step.op {
            Op::Setf => self.cpu.set_status(status | mask),
            Op::Clrf => self.cpu.set_status(status - mask),
            Op::Testf => self.cpu.set_status(if status.intersects(mask) {
                status - Status::Z
            } else {
                status | Status::Z
            }),
            Op::Pushf => push(self, Width::Word, status.bits().into())?,
            Op::Popf => {
                let bits = pop(self, Width::Word);
                self.cpu.set_status(Status::from_bits_truncate(bits as u16));
            }
            Op::Setsl => {
                self.cpu.stack_limit =
                    self.cpu.registers.read(Width::Long, step.operands.first) as u32 & ADDRESS_MASK
            }
            Op::Int => {
                return self.enter_handler(
                    step.operands.constant as u8,
                    step.operands.next,
                    Status::FAST,
                );
            }
            Op::Rti => {
                let frame = pop(self, Width::Quad);
                self.cpu.set_status(Status::from_bits_truncate(frame as u16));
                self.cpu.progress = (frame >> 16) as u16;
                return Ok((frame >> 32) as u32);
            }
            Op::Yield => self.cpu.activity = Activity::Waiting,
            Op::Halt => self.cpu.activity = Activity::Halted,
            op => unreachable!("{op} has its meaning in the semantics"),
        }
        Ok(step.operands.next)
    }
}

/// Tells whether the instruction stored to a line that stays closed, yet neither ended the run nor changed code.
pub(crate) fn run_carefully(
    cpu: &mut Cpu,
    memory: &mut Memory,
    bus: &mut dyn Bus,
    step: &Step,
) -> Result<bool, Stop> {
    if step.address() < GUARDED_BYTES && cpu.control.contains(Status::GUARD) {
        return Err(Stop::Fault(Fault::NullJump));
    }
    if step.kind == Kind::Illegal {
        return Err(Stop::Fault(Fault::IllegalOpcode));
    }
    let mut path = Careful::new(cpu, memory, bus, step.cycles.into());
    let (next, extra_cycles) =
        match execute(&mut path, step.op, step.shape, &step.operands).map_err(Stop::Fault)? {
            Control::System => (path.system(step).map_err(Stop::Fault)?, 0),
            Control::Draw(op) => {
                let drawn = draw_slice(op, path.cpu, path.memory, path.slow_way.bus);
                (if drawn.done { step.operands.next } else { step.address() }, drawn.cycles)
            }
            control => {
                let outcome = Outcome::of(control, &path, step.address(), &step.operands, step.op);
                outcome.transfer().unwrap_or((step.operands.next, 0))
            }
        };
    path.cpu.instructions += 1;
    let stored_slowly = path.slow_way.stored_slowly;
    path.finish(next, extra_cycles).map(|()| stored_slowly)
}

/// Enters the handler of the lowest raised line.
pub(crate) fn serve_interrupt(
    cpu: &mut Cpu,
    memory: &mut Memory,
    bus: &mut dyn Bus,
) -> Result<(), Stop> {
    let (line, return_to) = (cpu.pending.trailing_zeros() as u8, cpu.ip);
    let mut path = Careful::new(cpu, memory, bus, INTERRUPT_CYCLES);
    let cleared = Status::FAST | Status::INTERRUPTS;
    let handler =
        path.enter_handler(FIRST_LINE_VECTOR + line, return_to, cleared).map_err(Stop::Fault)?;
    path.cpu.pending &= !(1 << line);
    path.finish(handler, 0)
}
