//! A snapshot as bytes. Whatever they hold, one that is accepted cannot panic or hang the machine.

use std::fmt;

use sd8516_cpu::{Activity, CHUNK_BYTES, Cpu};
use sd8516_isa::{ADDRESS_MASK, Reg, Status, Word};
use sd8516_map as map;
use sd8516_video::beam::FRAME_TICKS;
use serde::{Deserialize, Serialize};

use super::{DEVICE_REGISTERS, Devices, Snapshot};
use crate::fields::overlap;
use crate::schedule::Event;
use crate::{Config, End};

/// The part of a stored snapshot that no machine could have written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Damaged(&'static str);

impl fmt::Display for Damaged {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "the machine's {} cannot be as it says", self.0)
    }
}

impl std::error::Error for Damaged {}

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    processor: Processor,
    devices: Devices,
    addresses: Vec<u32>,
    /// A chunk for each address.
    memory: &'a [u8],
}

#[derive(Serialize, Deserialize)]
struct Processor {
    words: [u16; Word::ALL.len()],
    sp: u32,
    ip: u32,
    status: u16,
    stack_limit: u32,
    progress: u16,
    pending: u32,
    doing: Doing,
    cycles: u64,
    instructions: u64,
}

/// A fault is stored as the moment before it, so it comes again. An end that the host caused is left out.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Doing {
    Running,
    Waiting,
    Halted,
    Exited(u8),
    Quit(u8),
    Aborted,
}

impl Processor {
    fn of(cpu: &Cpu, end: Option<End>) -> Processor {
        let doing = match (cpu.activity, end) {
            (Activity::Halted, _) => Doing::Halted,
            (_, Some(End::Exit(status))) => Doing::Exited(status),
            (_, Some(End::Quit(status))) => Doing::Quit(status),
            (_, Some(End::Abort)) => Doing::Aborted,
            (Activity::Waiting, _) => Doing::Waiting,
            (Activity::Running, _) => Doing::Running,
        };
        Processor {
            words: Word::ALL.map(|word| cpu.get(word) as u16),
            sp: cpu.sp(),
            ip: cpu.ip,
            status: cpu.status().bits(),
            stack_limit: cpu.stack_limit,
            progress: cpu.progress,
            pending: cpu.pending,
            doing,
            cycles: cpu.cycles,
            instructions: cpu.instructions,
        }
    }

    fn revive(&self) -> (Cpu, Option<End>) {
        let mut cpu = Cpu::new(self.ip & ADDRESS_MASK);
        Word::ALL.into_iter().zip(self.words).for_each(|(word, value)| cpu.set(word, value.into()));
        cpu.set(Reg::Sp, self.sp.into());
        cpu.set_status(Status::from_bits_truncate(self.status));
        cpu.stack_limit = self.stack_limit & ADDRESS_MASK;
        (cpu.progress, cpu.pending) = (self.progress, self.pending);
        (cpu.cycles, cpu.instructions) = (self.cycles, self.instructions);
        let end;
        (cpu.activity, end) = match self.doing {
            Doing::Running => (Activity::Running, None),
            Doing::Waiting => (Activity::Waiting, None),
            Doing::Halted => (Activity::Halted, None),
            Doing::Exited(status) => (Activity::Running, Some(End::Exit(status))),
            Doing::Quit(status) => (Activity::Running, Some(End::Quit(status))),
            Doing::Aborted => (Activity::Running, Some(End::Abort)),
        };
        (cpu, end)
    }
}

impl Snapshot {
    /// They have no version or checksum of their own.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Snapshot { cpu, end, devices, chunks } = self.clone();
        let (addresses, chunks): (_, Vec<_>) = chunks.into_iter().unzip();
        let processor = Processor::of(&cpu, end);
        postcard::to_stdvec(&Stored { processor, devices, addresses, memory: &chunks.concat() })
            .expect("every sequence knows its length")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Snapshot, Damaged> {
        let Stored { processor, devices, addresses, memory } =
            postcard::from_bytes(bytes).map_err(|_| Damaged("description"))?;
        let (cpu, end) = processor.revive();
        devices.check(&cpu)?;
        let is_chunk =
            |address: &u32| address.is_multiple_of(CHUNK_BYTES) && *address < devices.ram;
        let is_whole = addresses.is_sorted_by(|low, high| low < high)
            && addresses.iter().all(is_chunk)
            && memory.len() == addresses.len() * CHUNK_BYTES as usize;
        require(is_whole, "memory")?;
        let chunks = addresses.into_iter().zip(memory.chunks(CHUNK_BYTES as usize).map(Into::into));
        Ok(Snapshot { cpu, end, devices, chunks: chunks.collect() })
    }
}

impl Devices {
    fn check(&self, cpu: &Cpu) -> Result<(), Damaged> {
        let is_fitted = (map::STOCK_RAM..=map::ADDRESS_SPACE).contains(&self.ram);
        require(is_fitted && self.ram.is_multiple_of(CHUNK_BYTES), "RAM")?;
        let is_speed = (Config::SLOWEST_CLOCK..=map::CLOCK_MOST).contains(&self.clock_at_start);
        require(is_speed && self.clock.is_possible(cpu.cycles), "clock")?;
        require(cpu.instructions.max(self.frames).max(self.display.frame) < 1 << 62, "counts")?;

        let is_in_frame = self.raster.is_none_or(|tick| tick <= FRAME_TICKS);
        require(is_in_frame && self.screen.iter().all(|screen| screen.is_possible()), "display")?;
        let start = self.clock.frame_start();
        require(self.audio.sound.is_possible(start..start + u64::from(FRAME_TICKS)), "sound")?;
        let mut timers = [Event::Timer0, Event::Timer1].into_iter().zip(self.timer_reloads);
        let stands_still =
            |(event, reload)| reload == Some(0) && self.schedule.get(event).is_some();
        require(!timers.any(stands_still), "timers")?;
        require(self.console.is_possible(), "console")?;
        require(self.files.is_possible(), "files")?;
        let is_store = self.last_store.iter().all(|store| {
            (1..=CHUNK_BYTES as usize).contains(&store.len()) && overlap(store, &DEVICE_REGISTERS)
        });
        require(is_store, "last store")
    }
}

fn require(is_possible: bool, part: &'static str) -> Result<(), Damaged> {
    if is_possible { Ok(()) } else { Err(Damaged(part)) }
}
