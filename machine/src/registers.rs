//! What a store to each device register does.

use std::ops::Range;

use sd8516_map as map;

use crate::fields::{Fields, overlap};
use crate::timers::TIMERS;
use crate::{End, Host, Machine, Stream, audio, input};

macro_rules! actions {
    (|$machine:ident, $host:ident| $($register:ident + $size:literal => $action:expr,)*) => {
        /// The last byte of each register that does something.
        pub(crate) const TRIGGERS: &[u32] = &[$(map::$register + $size - 1),*];

        fn act($machine: &mut Machine, address: u32, $host: &mut dyn Host) {
            match address {
                $(_ if address == map::$register + $size - 1 => $action,)*
                _ => {}
            }
        }
    };
}

// Each register is followed by its size.
actions! { |machine, host|
    SYSTEM_EXIT + 1 => machine.finish(End::Exit(machine.memory.byte(map::SYSTEM_EXIT)), host),
    SYSTEM_QUIT + 1 => machine.finish(End::Quit(machine.memory.byte(map::SYSTEM_QUIT)), host),
    SYSTEM_ABORT + 1 => machine.finish(End::Abort, host),
    LATCH + 1 => machine.latch(),
    CLOCK_HZ + 4 => machine.set_clock(),
    IRQ_ENABLE + 1 => machine.cpu.pending &= u32::from(machine.memory.byte(map::IRQ_ENABLE)),
    TIMER0_CONTROL + 1 => machine.control_timer(&TIMERS[0]),
    TIMER1_CONTROL + 1 => machine.control_timer(&TIMERS[1]),
    CONSOLE_OUT + 1 => machine.print(Stream::Output, &[machine.memory.byte(map::CONSOLE_OUT)], host),
    CONSOLE_ERROR + 1 => machine.print(Stream::Error, &[machine.memory.byte(map::CONSOLE_ERROR)], host),
    CONSOLE_TEXT + 1 => machine.print_text(machine.memory.byte(map::CONSOLE_TEXT), host),
    CONSOLE_PRINT + 4 => {
        let address = machine.memory.pointer(map::CONSOLE_PRINT);
        let length = machine.memory.string(address).len() as u32;
        machine.print_block(Stream::Output, address, length, host);
    },
    CONSOLE_CLEAR + 1 => machine.clear_screen(),
    IO_COMMAND + 1 => machine.io_command(host),
    VIDEO_BASE + 4 => machine.move_picture(|display, memory| display.base = memory.pointer(map::VIDEO_BASE)),
    VIDEO_SCROLL_X + 2 => machine.change_display(|display, memory| display.scroll_x = memory.word(map::VIDEO_SCROLL_X) as i16),
    VIDEO_SCROLL_Y + 2 => machine.change_display(|display, memory| display.scroll_y = memory.word(map::VIDEO_SCROLL_Y) as i16),
    VIDEO_RASTER + 2 => machine.set_raster(),
    PALETTE_ENTRY + 4 => machine.write_palette(),
    PALETTE_READ + 1 => machine.read_palette(),
    VIDEO_MODE + 1 => machine.set_mode(),
    KEY_NEXT + 1 => _ = input::take_typed(&mut machine.memory),
}

impl Machine {
    /// Acts on a store that has landed, register by register from the lowest.
    pub(crate) fn stored(&mut self, addresses: Range<u32>, host: &mut dyn Host) {
        for address in addresses.clone() {
            act(self, address, host);
        }
        if overlap(&addresses, &audio::REGISTERS) {
            self.store_to_sound(addresses);
        }
    }

    fn set_clock(&mut self) {
        let hz = self.memory.long(map::CLOCK_HZ).min(map::CLOCK_MOST).max(self.config.clock);
        self.memory.write(map::CLOCK_HZ, &hz.to_le_bytes());
        self.video.clock.set_hz(hz, self.now());
        self.schedule_beam_events();
    }
}
