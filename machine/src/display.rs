//! The display's registers, and the events that the beam sets off.

use sd8516_cpu::Memory;
use sd8516_map as map;
use sd8516_video::beam::{FRAME_TICKS, line_start};
use sd8516_video::{Display, Mode, font};

use crate::Machine;
use crate::fields::Fields;
use crate::schedule::Event;
use crate::terminal::POWER_ON_COLOUR;

impl Machine {
    pub(crate) fn power_on_display(&mut self) {
        let memory = &mut self.memory;
        memory.write(map::FONT, font::glyphs().as_flattened());
        memory.write(map::VIDEO_BASE, &map::FRAME_BUFFER.to_le_bytes());
        memory.write(map::VIDEO_RASTER, &u16::MAX.to_le_bytes());
        memory.write(map::PPU_TARGET, &map::FRAME_BUFFER.to_le_bytes());
        memory.write(map::PPU_CLIP_RIGHT, &i16::MAX.to_le_bytes());
        memory.write(map::PPU_CLIP_BOTTOM, &i16::MAX.to_le_bytes());
        memory.write(map::CURSOR_BLINK, &[(map::FRAME_RATE / 2) as u8]);
        memory.write(map::CONSOLE_COLOUR, &[POWER_ON_COLOUR]);
        self.describe_mode();
        self.clear_screen();
    }

    /// Comes before any change that the picture could show.
    pub(crate) fn catch_up_beam(&mut self) {
        self.video.catch_up(self.now(), &self.memory);
    }

    pub(crate) fn change_display(&mut self, change: impl FnOnce(&mut Display, &Memory)) {
        self.catch_up_beam();
        change(&mut self.video.display, &self.memory);
    }

    /// For a change in which memory is shown.
    pub(crate) fn move_picture(&mut self, change: impl FnOnce(&mut Display, &Memory)) {
        self.change_display(change);
        self.video.update_watches(&mut self.memory);
    }

    pub(crate) fn set_mode(&mut self) {
        if let Some(mode) = Mode::numbered(self.memory.byte(map::VIDEO_MODE)) {
            self.move_picture(|display, _| display.mode = mode);
            self.set_raster();
        }
        self.describe_mode();
    }

    fn describe_mode(&mut self) {
        let mode = self.video.display.mode;
        let cells = [mode.columns(), mode.rows(), Mode::CELL, Mode::CELL].map(|size| size as u8);
        self.memory.write(map::VIDEO_MODE, &[mode.number]);
        self.memory.write(map::VIDEO_COLUMNS, &cells);
        self.memory.write(map::VIDEO_WIDTH, &(mode.width as u16).to_le_bytes());
        self.memory.write(map::VIDEO_HEIGHT, &(mode.height as u16).to_le_bytes());
    }

    pub(crate) fn write_palette(&mut self) {
        self.change_display(|display, memory| {
            let entry = memory.long(map::PALETTE_ENTRY);
            display.palette[(entry >> 24) as usize] = entry & 0xFF_FFFF;
        });
    }

    pub(crate) fn read_palette(&mut self) {
        let index = self.memory.byte(map::PALETTE_READ);
        let entry = u32::from(index) << 24 | self.video.display.palette[usize::from(index)];
        self.memory.write(map::PALETTE_ENTRY, &entry.to_le_bytes());
    }

    /// A line that has begun already fires in the next frame.
    pub(crate) fn set_raster(&mut self) {
        self.raster_line = self.memory.word(map::VIDEO_RASTER);
        let now = self.now();
        self.video.raster =
            self.raster_tick().filter(|&tick| self.video.clock.cycle_at(tick) > now);
        self.schedule_beam_events();
    }

    /// The blank's first line begins as a frame ends, and counts with that frame.
    pub(crate) fn raster_tick(&self) -> Option<u32> {
        let line = Some(self.raster_line.into()).filter(|&line| line < map::VIDEO_LINES)?;
        Some(line_start(line, self.video.display.mode))
            .map(|tick| if tick == 0 { FRAME_TICKS } else { tick })
    }

    /// Finds the cycles of the events that keep time in ticks. Those of later frames can wait.
    pub(crate) fn schedule_beam_events(&mut self) {
        let clock = &self.video.clock;
        let sound = self.audio.next_event().map(|tick| tick.saturating_sub(clock.frame_start()));
        let sound = sound.filter(|&tick| tick <= FRAME_TICKS.into());
        self.schedule.set(Event::Sound, sound.map(|tick| clock.cycle_at(tick as u32)));
        self.schedule.set(Event::Raster, self.video.raster.map(|tick| clock.cycle_at(tick)));
        self.schedule.set(Event::FrameEnd, Some(clock.cycle_at(FRAME_TICKS)));
    }
}
