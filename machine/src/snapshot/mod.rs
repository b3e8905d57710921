//! Copies of the whole machine, from which it can go on exactly as it would have.
//!
//! Translated code stores to the stack and to variables without a test, so nothing knows which memory is
//! dirty. A snapshot compares each chunk with an earlier snapshot's instead, and shares those that are equal.

mod stored;

use std::ops::Range;
use std::sync::Arc;

use sd8516_cpu::{CHUNK_BYTES, Cpu};
use sd8516_map as map;
use sd8516_video::{Display, Screen};
use serde::{Deserialize, Serialize};
pub use stored::Damaged;

use crate::audio::Audio;
use crate::clock::Clock;
use crate::console::Console;
use crate::files::Files;
use crate::schedule::Schedule;
use crate::workload::Workload;
use crate::{Config, End, Machine};

pub(crate) const DEVICE_REGISTERS: Range<u32> = map::FONT + map::FONT_SIZE..map::TEXT_CHARACTERS;

/// A machine at an instruction boundary. Breakpoints, the engine and the cycle limit are no part of it.
#[derive(Clone)]
pub struct Snapshot {
    cpu: Cpu,
    end: Option<End>,
    devices: Devices,
    /// Each chunk that is not all zeros, in order of address.
    chunks: Vec<(u32, Arc<[u8]>)>,
}

/// The fields are the machine's. They and their order are part of the stored format.
#[derive(Clone, Serialize, Deserialize)]
struct Devices {
    clock_at_start: u32,
    ram: u32,
    clock: Clock,
    display: Display,
    raster: Option<u32>,
    raster_line: u16,
    screen: Option<Screen>,
    audio: Audio,
    schedule: Schedule,
    timer_reloads: [Option<u32>; 2],
    console: Console,
    files: Files,
    last_store: Option<Range<u32>>,
    workload: Workload,
    frames: u64,
}

impl Snapshot {
    pub fn cycles(&self) -> u64 {
        self.cpu.cycles
    }

    /// With the default engine.
    pub fn config(&self) -> Config {
        Config { clock: self.devices.clock_at_start, ram: self.devices.ram, ..Config::default() }
    }

    /// The host memory that it takes, leaving out what it shares with `other`.
    pub fn size_beyond(&self, other: Option<&Snapshot>) -> usize {
        let own = self.chunks.iter().filter(|(address, bytes)| {
            !other
                .and_then(|other| other.chunk(*address))
                .is_some_and(|theirs| Arc::ptr_eq(bytes, theirs))
        });
        let Devices { screen, audio, files, .. } = &self.devices;
        size_of::<Snapshot>()
            + size_of_val(&*self.chunks)
            + own.count() * CHUNK_BYTES as usize
            + screen.as_ref().map_or(0, |screen| size_of_val(&*screen.picture().pixels))
            + audio.sound.size_beyond(other.map(|other| &other.devices.audio.sound))
            + files.arguments.len()
    }

    fn chunk(&self, address: u32) -> Option<&Arc<[u8]>> {
        let index = self.chunks.binary_search_by_key(&address, |chunk| chunk.0).ok()?;
        Some(&self.chunks[index].1)
    }
}

impl Machine {
    /// Shares what memory it can with `similar`. It holds the picture only if one is partly drawn.
    pub fn snapshot(&self, similar: Option<&Snapshot>) -> Snapshot {
        // Naming every field makes a new one an error here, until it is saved or set aside.
        let Machine {
            config,
            cpu,
            memory,
            video,
            audio,
            schedule,
            console,
            files,
            raster_line,
            timer_reloads,
            last_store,
            workload,
            frames,
            end,
            engine: _,
            cycle_limit: _,
            watchpoints: _,
            block: _,
            waited_for_frame: _,
        } = self;
        let chunks = memory.chunks().map(|(address, bytes)| {
            let known = similar.and_then(|similar| similar.chunk(address));
            (
                address,
                known.filter(|known| ***known == *bytes).cloned().unwrap_or_else(|| bytes.into()),
            )
        });
        let devices = Devices {
            clock_at_start: config.clock,
            ram: config.ram,
            clock: video.clock.clone(),
            display: video.display.clone(),
            raster: video.raster,
            raster_line: *raster_line,
            screen: video.screen.has_begun().then(|| video.screen.clone()),
            audio: audio.clone(),
            schedule: schedule.clone(),
            timer_reloads: *timer_reloads,
            console: console.clone(),
            files: files.clone(),
            last_store: last_store.clone(),
            workload: workload.clone(),
            frames: *frames,
        };
        Snapshot { cpu: cpu.clone(), end: *end, devices, chunks: chunks.collect() }
    }

    /// Holds the picture between frames too, so that it can be shown before the machine runs again.
    pub fn snapshot_with_picture(&self) -> Snapshot {
        let mut snapshot = self.snapshot(None);
        snapshot.devices.screen.get_or_insert_with(|| self.video.screen.clone());
        snapshot
    }

    /// Keeps the breakpoints, the cycle limit and the translations of code that is the same. The host's side of
    /// [`Machine::open_files`] is for the caller to restore.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let devices = snapshot.devices.clone();
        if devices.ram != self.config.ram {
            let refitted = Machine::new(&Config { ram: devices.ram, ..self.config }, &[]);
            let old = std::mem::replace(self, refitted);
            (self.engine, self.cycle_limit) = (old.engine, old.cycle_limit);
            self.set_watchpoints(old.watchpoints);
        }
        let used = self.memory.chunks().map(|(address, _)| address);
        for address in used.filter(|&address| snapshot.chunk(address).is_none()).collect::<Vec<_>>()
        {
            self.restore_chunk(address, &[0; CHUNK_BYTES as usize]);
        }
        snapshot.chunks.iter().for_each(|(address, bytes)| self.restore_chunk(*address, bytes));
        self.memory.take_trapped_write();
        self.honour_breakpoint();

        (self.cpu, self.end) = (snapshot.cpu.clone(), snapshot.end);
        self.config.clock = devices.clock_at_start;
        self.video.clock = devices.clock;
        self.video.display = devices.display;
        self.video.raster = devices.raster;
        match devices.screen {
            Some(screen) => self.video.screen = screen,
            None => self.video.screen.start_over(),
        }
        self.video.update_watches(&mut self.memory);
        self.raster_line = devices.raster_line;
        self.audio = devices.audio;
        self.schedule = devices.schedule;
        self.timer_reloads = devices.timer_reloads;
        self.console = devices.console;
        self.files = devices.files;
        self.last_store = devices.last_store;
        self.workload = devices.workload;
        self.frames = devices.frames;
        self.schedule_beam_events();
    }

    /// Writes only the lines that differ, since code may share a chunk with variables.
    fn restore_chunk(&mut self, address: u32, bytes: &[u8]) {
        const LINE: usize = 64;
        if self.memory.bytes()[address as usize..].starts_with(bytes) {
            return;
        }
        for (address, line) in (address..).step_by(LINE).zip(bytes.chunks(LINE)) {
            self.memory.write(address, line);
        }
    }
}
