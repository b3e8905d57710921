//! The VC-3: a CPU, memory and devices, run a frame at a time.
//!
//! The CPU runs undisturbed up to the next event in the `schedule`, or until it stores to a register
//! that does something. Nothing ticks, and pictures and sound are made only when they are wanted.
//! There is no host I/O and no wall clock here: a run is a pure function of the program, the
//! [`Config`], the [`Input`] between frames and what the [`Host`] answers.

#![forbid(unsafe_code)]

mod audio;
mod bus;
mod clock;
mod console;
mod display;
mod fields;
mod files;
mod host;
mod input;
mod inspect;
mod loader;
mod memory_disk;
mod registers;
mod run;
mod schedule;
mod snapshot;
mod terminal;
mod timers;
mod workload;

use std::hash::{Hash, Hasher};
use std::ops::Range;

use sd8516_cpu::{Cpu, Engine, Memory, Watch};
use sd8516_isa::Reg;
use sd8516_map as map;

pub use host::{Access, BufferHost, Digest, Disk, Host, OpenFile, Stdin, Stream};
pub use input::Input;
pub use memory_disk::MemoryDisk;
pub use run::Pause;
pub use sd8516_cpu::{Act, EngineKind, Fault, Observer};
pub use sd8516_video::{Mode, Picture};
pub use snapshot::{Damaged, Snapshot};

/// How a machine is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// In Hz, at least [`Config::SLOWEST_CLOCK`].
    pub clock: u32,
    /// In bytes: whole banks of 64 KiB, from `STOCK_RAM` to `ADDRESS_SPACE`.
    pub ram: u32,
    pub engine: EngineKind,
}

impl Config {
    pub const SLOWEST_CLOCK: u32 = 1000;
}

impl Default for Config {
    fn default() -> Config {
        Config {
            clock: map::CLOCK_STANDARD,
            ram: map::ADDRESS_SPACE,
            engine: EngineKind::default(),
        }
    }
}

/// Why the CPU has stopped for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The program ended with this status. `HALT` and its last `RET` give 0.
    Exit(u8),
    /// As `Exit`, and the program wants its window closed.
    Quit(u8),
    /// The program wrote `SYSTEM_ABORT`, in the instruction before the CPU's `ip`.
    Abort,
    /// The instruction at the CPU's `ip` could not run.
    Fault(Fault),
    /// See [`Machine::limit_cycles`].
    CycleLimit,
    /// [`Host::write`] failed.
    OutputFailed(std::io::ErrorKind),
}

/// The whole computer.
pub struct Machine {
    config: Config,
    engine: Engine,
    cpu: Cpu,
    memory: Memory,
    video: bus::Video,
    audio: audio::Audio,
    schedule: schedule::Schedule,
    console: console::Console,
    files: files::Files,
    /// `VIDEO_RASTER` as it was last written whole.
    raster_line: u16,
    /// The period of each timer that repeats.
    timer_reloads: [Option<u32>; 2],
    /// A store to device registers that has landed, and is still to be acted on.
    last_store: Option<Range<u32>>,
    workload: workload::Workload,
    frames: u64,
    waited_for_frame: bool,
    cycle_limit: u64,
    watchpoints: Vec<Range<u32>>,
    end: Option<End>,
    /// Room for a copy of what is being printed.
    block: Vec<u8>,
}

impl Machine {
    /// Powers on, with `kernal` at the reset address. A `config` outside its limits is brought within them.
    pub fn new(config: &Config, kernal: &[u8]) -> Machine {
        let mut memory = Memory::new(config.ram.max(map::STOCK_RAM));
        let clock = config.clock.max(Config::SLOWEST_CLOCK);
        let config = Config { clock, ram: memory.fitted(), ..*config };
        memory.write(map::KERNAL_CODE, kernal);
        memory.write(map::CLOCK_HZ, &clock.to_le_bytes());
        memory.write(map::SYSTEM_RAM, &config.ram.to_le_bytes());
        memory.write(map::SYSTEM_ENTRY, &u32::MAX.to_le_bytes());
        let triggers = registers::TRIGGERS.iter().map(|&address| address..address + 1);
        triggers.chain([audio::REGISTERS]).for_each(|range| memory.watch(range, Watch::CONTROL));
        let mut cpu = Cpu::new(map::KERNAL_CODE);
        cpu.set(Reg::Sp, map::KERNAL_STACK_TOP.into());
        let mut machine = Machine {
            config,
            engine: Engine::new(config.engine),
            cpu,
            audio: audio::Audio::new(&mut memory),
            memory,
            video: bus::Video::new(clock),
            schedule: schedule::Schedule::new(),
            console: console::Console::default(),
            files: files::Files::default(),
            raster_line: u16::MAX,
            timer_reloads: [None; 2],
            last_store: None,
            workload: workload::Workload::default(),
            frames: 0,
            waited_for_frame: false,
            cycle_limit: u64::MAX,
            watchpoints: Vec::new(),
            end: None,
            block: Vec::new(),
        };
        machine.power_on_display();
        machine.schedule_beam_events();
        machine
    }

    /// Ends the run with the first instruction that reaches this cycle count.
    pub fn limit_cycles(&mut self, limit: u64) {
        self.cycle_limit = limit;
    }

    /// How many times faster than its clock the processor runs: more than 1 for a program built with `--check`.
    pub fn boost(&self) -> u64 {
        self.video.clock.boost()
    }

    pub fn cpu(&self) -> &Cpu {
        &self.cpu
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    pub fn mode(&self) -> Mode {
        self.video.display.mode
    }

    /// The frames that ended before the program did.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// The last frame that [`Machine::run_frame`] drew. It is empty before the first.
    pub fn picture(&self) -> &Picture {
        self.video.screen.picture()
    }

    /// A digest of all that the guest could observe. The engine and the outputs do not change it.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        let video = (&self.video.clock, &self.video.display, self.video.raster, self.raster_line);
        let timing =
            (&self.schedule, self.timer_reloads, &self.last_store, &self.workload, self.frames);
        (&self.cpu, video, timing, self.audio.state(), &self.console, &self.files.open)
            .hash(&mut hasher);
        self.memory.chunks().for_each(|chunk| chunk.hash(&mut hasher));
        hasher.finish()
    }
}
