//! The large areas of the address space.

section! { LAYOUT "Layout"
    /// Programs; the usual origins are $000100 and $00C000.
    Published LOW_MEMORY: u32 = 0x00_0000, Area(0x1_0000);
    /// The KERNAL's variables.
    Published KERNAL_VARIABLES: u32 = 0x01_0000, Area(0x100);
    /// The KERNAL's code, and room to grow. That the CPU starts here is ours.
    Published KERNAL_CODE: u32 = 0x01_0100, Area(0xDB00);
    /// The KERNAL's stack, growing down.
    Published KERNAL_STACK: u32 = 0x01_DC00, Area(0x400);
    /// 256 glyphs of 8 bytes, top row first. Bit 7 is the left pixel.
    Published FONT: u32 = 0x01_E000, Area(FONT_SIZE);
    /// 256 interrupt vectors of 3 bytes.
    Published VECTORS: u32 = 0x01_E900, Area(0x300);
    /// The KERNAL's scratch space, input line and BASIC variables.
    Published KERNAL_SCRATCH: u32 = 0x01_EC00, Area(0x300);
    /// The text screen: a glyph number for each cell, row by row.
    Ours TEXT_CHARACTERS: u32 = 0x01_F000, Area(TEXT_CELLS);
    /// Each cell's colours: foreground in the low nibble, background in the high one.
    Ours TEXT_COLOURS: u32 = 0x01_F800, Area(TEXT_CELLS);
    /// The frame buffer at power-on.
    Published FRAME_BUFFER: u32 = 0x02_0000, Area(0x1_0000);
    /// Programs, up to the end of fitted RAM; the usual origin is $030100.
    Published HIGH_MEMORY: u32 = 0x03_0000, Area(ADDRESS_SPACE - HIGH_MEMORY);
    /// SP at reset.
    Ours KERNAL_STACK_TOP: u32 = 0x01_E000, Value;
    /// The font's size in bytes.
    Published FONT_SIZE: u32 = 2048, Value;
    /// Cells on the largest text screen.
    Published TEXT_CELLS: u32 = 2000, Value;
    /// The stock machine's RAM, which is the least that can be fitted.
    Published STOCK_RAM: u32 = 0x04_0000, Value;
    /// The size of the address space, and the RAM fitted by default.
    Published ADDRESS_SPACE: u32 = 0x100_0000, Value;
}
