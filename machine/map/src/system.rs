//! Ending a run, the clock, timers and interrupts.

section! { SYSTEM "System and time"
    /// Write a status to end the program. A window stays open until a key is pressed.
    Ours SYSTEM_EXIT: u32 = 0x01_E800, Unsigned(1);
    /// As `SYSTEM_EXIT`, but a window closes at once.
    Ours SYSTEM_QUIT: u32 = 0x01_E801, Unsigned(1);
    /// Write anything to stop with a fault, as C's `abort` does.
    Ours SYSTEM_ABORT: u32 = 0x01_E802, Unsigned(1);
    /// Write anything to fill in the `LATCH_` registers.
    Ours LATCH: u32 = 0x01_E803, Unsigned(1);
    /// The CPU's clock in Hz. A program can set it between the power-on clock and `CLOCK_MOST`.
    Ours CLOCK_HZ: u32 = 0x01_E804, Unsigned(4);
    /// Bytes of RAM fitted.
    Ours SYSTEM_RAM: u32 = 0x01_E808, Unsigned(4);
    /// The entry of the loaded program, which the KERNAL calls; $FFFFFFFF when there is none.
    Ours SYSTEM_ENTRY: u32 = 0x01_E80C, Pointer;
    /// Cycles since power-on, at the end of the instruction that wrote `LATCH`.
    Ours LATCH_CYCLES: u32 = 0x01_E810, Unsigned(8);
    /// Emulated microseconds since power-on.
    Ours LATCH_MICROSECONDS: u32 = 0x01_E818, Unsigned(8);
    /// The next pixel that the beam will draw in its line; negative in the horizontal blank.
    Ours LATCH_BEAM_X: u32 = 0x01_E820, Signed(2);
    /// The beam's line, 0 to 261. The picture starts at 0, and the vertical blank follows it.
    Ours LATCH_BEAM_LINE: u32 = 0x01_E822, Unsigned(2);
    /// Cycles until timer 0 fires; 0 when it is stopped.
    Ours LATCH_TIMER0: u32 = 0x01_E824, Unsigned(4);
    /// Cycles until timer 1 fires; 0 when it is stopped.
    Ours LATCH_TIMER1: u32 = 0x01_E828, Unsigned(4);
    /// Timer 0's period in cycles, taken when the timer is started.
    Ours TIMER0_PERIOD: u32 = 0x01_E830, Unsigned(4);
    /// Write `TIMER_ONCE` or `TIMER_REPEAT` to start timer 0 afresh, or `TIMER_STOP`.
    Ours TIMER0_CONTROL: u32 = 0x01_E834, Unsigned(1);
    /// As `TIMER0_PERIOD`, for timer 1.
    Ours TIMER1_PERIOD: u32 = 0x01_E835, Unsigned(4);
    /// As `TIMER0_CONTROL`, for timer 1.
    Ours TIMER1_CONTROL: u32 = 0x01_E839, Unsigned(1);
    /// The timer is stopped.
    Ours TIMER_STOP: u8 = 0, Value;
    /// The timer fires once, and stops.
    Ours TIMER_ONCE: u8 = 1, Value;
    /// The timer fires every period.
    Ours TIMER_REPEAT: u8 = 2, Value;
    /// The standard clock in Hz.
    Published CLOCK_STANDARD: u32 = 4_000_000, Value;
    /// The fastest clock that a program can ask for.
    Ours CLOCK_MOST: u32 = 1_000_000_000, Value;
    /// Frames a second, whatever the clock.
    Published FRAME_RATE: u32 = 60, Value;
    /// Beam ticks a second, whatever the clock. Video and sound keep time in them.
    Ours TICK_RATE: u64 = 25_152_000, Value;
}

section! { INTERRUPTS "Interrupts"
    /// The sources that may interrupt, as `IRQ_` bits. None at power-on. Clearing a bit drops its waiting interrupt.
    Ours IRQ_ENABLE: u32 = 0x01_E82C, Unsigned(1);
    /// A source sets its bit here when it fires, enabled or not. Only the program clears it.
    Ours IRQ_STATUS: u32 = 0x01_E82D, Unsigned(1);
    /// The picture has ended and the vertical blank begins.
    Ours IRQ_VBLANK: u8 = 1, Value;
    /// The beam has reached the horizontal blank before line `VIDEO_RASTER`.
    Ours IRQ_RASTER: u8 = 2, Value;
    /// Timer 0 has fired.
    Ours IRQ_TIMER0: u8 = 4, Value;
    /// Timer 1 has fired.
    Ours IRQ_TIMER1: u8 = 8, Value;
    /// A character has joined the keyboard's queue.
    Ours IRQ_KEY: u8 = 16, Value;
    /// The address of vector $20. Bit n of the sources uses vector $20 + n.
    Ours VECTOR_VBLANK: u32 = crate::VECTORS + 3 * 0x20, Value;
    /// The address of vector $21.
    Ours VECTOR_RASTER: u32 = VECTOR_VBLANK + 3, Value;
    /// The address of vector $22.
    Ours VECTOR_TIMER0: u32 = VECTOR_VBLANK + 6, Value;
    /// The address of vector $23.
    Ours VECTOR_TIMER1: u32 = VECTOR_VBLANK + 9, Value;
    /// The address of vector $24.
    Ours VECTOR_KEY: u32 = VECTOR_VBLANK + 12, Value;
}
