//! The processor's state.

use sd8516_isa::{ADDRESS_MASK, Reg, Status, Width};

use crate::operands::Place;
use crate::semantics::Flag;

/// The registers as bytes, so that every view but a 24-bit pointer is one run of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RegisterFile(pub [u8; RegisterFile::BYTES]);

impl RegisterFile {
    /// Any 8-bit offset has room for the widest view, which spares a bounds check. All from `ZERO` on stays 0.
    const BYTES: usize = 256 + 8;
    /// After the sixteen words, in the order of [`sd8516_isa::Word::unit`].
    pub const SP: u8 = 32;
    /// A byte each for Z, N, C and V.
    pub const FLAGS: u8 = 36;
    /// Always 0: the base of an address that has none.
    pub const ZERO: u8 = 40;

    #[inline(always)]
    pub fn read(&self, width: Width, place: Place) -> u64 {
        let at = place.at as usize;
        match width {
            Width::Far => {
                read_le(Width::Word, &self.0[at..]) | u64::from(self.0[place.bank as usize]) << 16
            }
            _ => read_le(width, &self.0[at..]),
        }
    }

    #[inline(always)]
    pub fn write(&mut self, width: Width, place: Place, value: u64) {
        let at = place.at as usize;
        if width == Width::Far {
            write_le(Width::Word, &mut self.0[at..], value);
            self.0[place.bank as usize] = (value >> 16) as u8;
        } else {
            write_le(width, &mut self.0[at..], value);
        }
    }

    #[inline(always)]
    pub fn flag(&self, flag: Flag) -> u8 {
        self.0[Self::FLAGS as usize + flag as usize]
    }

    #[inline(always)]
    pub fn set_flag(&mut self, flag: Flag, value: u8) {
        self.0[Self::FLAGS as usize + flag as usize] = value;
    }
}

/// Each width is its own fixed-size copy, so that none becomes a call to `memcpy`.
#[inline(always)]
pub(crate) fn read_le(width: Width, bytes: &[u8]) -> u64 {
    #[inline(always)]
    fn read<const N: usize>(bytes: &[u8]) -> u64 {
        let mut value = [0; 8];
        value[..N].copy_from_slice(&bytes[..N]);
        u64::from_le_bytes(value)
    }
    match width {
        Width::Byte => read::<1>(bytes),
        Width::Word => read::<2>(bytes),
        Width::Far => read::<3>(bytes),
        Width::Long => read::<4>(bytes),
        Width::Quad => read::<8>(bytes),
    }
}

#[inline(always)]
pub(crate) fn write_le(width: Width, bytes: &mut [u8], value: u64) {
    let value = value.to_le_bytes();
    match width {
        Width::Byte => bytes[0] = value[0],
        Width::Word => bytes[..2].copy_from_slice(&value[..2]),
        Width::Far => bytes[..3].copy_from_slice(&value[..3]),
        Width::Long => bytes[..4].copy_from_slice(&value[..4]),
        Width::Quad => bytes[..8].copy_from_slice(&value),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Activity {
    Running,
    /// In `YIELD`.
    Waiting,
    Halted,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cpu {
    pub(crate) registers: RegisterFile,
    /// SR without Z, N, C and V.
    pub(crate) control: Status,
    pub ip: u32,
    /// SP may not go down to below this.
    pub stack_limit: u32,
    /// How far the current PPU operation has come. Interrupts save and clear it.
    pub progress: u16,
    /// A bit for each interrupt line that is raised and not yet served. The lowest goes first.
    pub pending: u32,
    pub activity: Activity,
    pub cycles: u64,
    pub instructions: u64,
}

impl Cpu {
    /// A processor about to run the instruction at `ip`, with every register 0.
    pub fn new(ip: u32) -> Cpu {
        Cpu {
            registers: RegisterFile([0; _]),
            control: Status::empty(),
            ip,
            stack_limit: 0,
            progress: 0,
            pending: 0,
            activity: Activity::Running,
            cycles: 0,
            instructions: 0,
        }
    }

    #[inline]
    pub fn get(&self, reg: impl Into<Reg>) -> u64 {
        let reg = reg.into();
        self.registers.read(reg.width(), reg.into())
    }

    /// Cuts `value` to the register's width.
    #[inline]
    pub fn set(&mut self, reg: impl Into<Reg>, value: u64) {
        let reg = reg.into();
        let value = if reg == Reg::Sp { value & u64::from(ADDRESS_MASK) } else { value };
        self.registers.write(reg.width(), reg.into(), value);
    }

    #[inline]
    pub fn sp(&self) -> u32 {
        self.get(Reg::Sp) as u32
    }

    pub fn status(&self) -> Status {
        let set = Flag::ALL.into_iter().filter(|&flag| self.registers.flag(flag) != 0);
        set.fold(self.control, |status, flag| status | flag.bit())
    }

    pub fn set_status(&mut self, status: Status) {
        self.control = status - Status::ZNCV;
        for flag in Flag::ALL {
            self.registers.set_flag(flag, status.contains(flag.bit()).into());
        }
    }

    /// Latches interrupt line `line` (below 32) until it is served, and ends a `YIELD`.
    pub fn raise(&mut self, line: u8) {
        self.pending |= 1 << line;
        self.wake();
    }

    /// Ends a `YIELD`.
    #[inline]
    pub fn wake(&mut self) {
        if self.activity == Activity::Waiting {
            self.activity = Activity::Running;
        }
    }

    #[inline]
    pub(crate) fn interrupt_is_due(&self) -> bool {
        self.pending != 0 && self.control.contains(Status::INTERRUPTS)
    }
}
