//! The display and the PPU.

section! { DISPLAY "Display"
    /// Write a `MODE_` number to switch mode. Other numbers are ignored. That the twelve bytes from here hold these six registers is published; their order, and switching by a write, are ours.
    Ours VIDEO_MODE: u32 = 0x01_EF00, Unsigned(1);
    /// Text cells across the picture.
    Ours VIDEO_COLUMNS: u32 = 0x01_EF01, Unsigned(1);
    /// Text cells down the picture.
    Ours VIDEO_ROWS: u32 = 0x01_EF02, Unsigned(1);
    /// A cell's width: 8.
    Ours VIDEO_CELL_WIDTH: u32 = 0x01_EF03, Unsigned(1);
    /// A cell's height: 8.
    Ours VIDEO_CELL_HEIGHT: u32 = 0x01_EF04, Unsigned(1);
    /// The frame clock. It goes up by one as each vertical blank begins.
    Ours VIDEO_FRAME: u32 = 0x01_EF05, Unsigned(4);
    /// Frames that the cursor is lit, and then dark; 0 for a steady one.
    Published CURSOR_BLINK: u32 = 0x01_EF0C, Unsigned(1);
    /// The cursor is shown when this is not 0.
    Published CURSOR_STATE: u32 = 0x01_EF0D, Unsigned(1);
    /// The cursor's column, where the console prints next.
    Published CURSOR_X: u32 = 0x01_EF0E, Unsigned(1);
    /// The cursor's row.
    Published CURSOR_Y: u32 = 0x01_EF0F, Unsigned(1);
    /// The frame buffer that is shown.
    Ours VIDEO_BASE: u32 = 0x01_E860, Pointer;
    /// The column shown at the left edge. The picture wraps round.
    Ours VIDEO_SCROLL_X: u32 = 0x01_E864, Signed(2);
    /// The row shown at the top edge. The picture wraps round.
    Ours VIDEO_SCROLL_Y: u32 = 0x01_E866, Signed(2);
    /// The line that fires `IRQ_RASTER`. None does from 262 up; $FFFF at power-on.
    Ours VIDEO_RASTER: u32 = 0x01_E868, Unsigned(2);
    /// The picture's width in pixels.
    Ours VIDEO_WIDTH: u32 = 0x01_E86A, Unsigned(2);
    /// The picture's height in pixels.
    Ours VIDEO_HEIGHT: u32 = 0x01_E86C, Unsigned(2);
    /// Write $IIRRGGBB to set colour II to RRGGBB.
    Ours PALETTE_ENTRY: u32 = 0x01_E870, Unsigned(4);
    /// Write a colour's number to copy that colour to `PALETTE_ENTRY`.
    Ours PALETTE_READ: u32 = 0x01_E874, Unsigned(1);
    /// 40x25 text.
    Published MODE_TEXT_40: u8 = 1, Value;
    /// 80x25 text.
    Published MODE_TEXT_80: u8 = 2, Value;
    /// 320x200 in 16 colours.
    Published MODE_320X200X16: u8 = 3, Value;
    /// 256x224 in 256 colours.
    Published MODE_256X224X256: u8 = 4, Value;
    /// 320x200 in 256 colours.
    Published MODE_320X200X256: u8 = 7, Value;
    /// 128x128 in 16 colours.
    Published MODE_128X128X16: u8 = 8, Value;
    /// Lines in a frame, with the vertical blank.
    Ours VIDEO_LINES: u32 = 262, Value;
}

section! { PPU "PPU"
    /// The frame buffer that the PPU draws in.
    Ours PPU_TARGET: u32 = 0x01_E880, Pointer;
    /// The first column that the PPU may draw in.
    Ours PPU_CLIP_LEFT: u32 = 0x01_E884, Signed(2);
    /// The first row.
    Ours PPU_CLIP_TOP: u32 = 0x01_E886, Signed(2);
    /// The column after the last; 32767 at power-on.
    Ours PPU_CLIP_RIGHT: u32 = 0x01_E888, Signed(2);
    /// The row after the last; 32767 at power-on.
    Ours PPU_CLIP_BOTTOM: u32 = 0x01_E88A, Signed(2);
    /// Sprite flag: mirror left to right.
    Ours DRAW_FLIP_X: u8 = 1, Value;
    /// Sprite flag: mirror top to bottom.
    Ours DRAW_FLIP_Y: u8 = 2, Value;
    /// Sprite and map flag: draw pixels of value 0 too, except from a 1-bit source.
    Ours DRAW_OPAQUE: u8 = 4, Value;
    /// Sprite and map flag: the source has two pixels a byte, low nibble first, rather than one.
    Ours DRAW_4_BIT: u8 = 8, Value;
    /// Sprite and map flag: the source has eight pixels a byte, like the font. Set bits take the colour.
    Ours DRAW_1_BIT: u8 = 16, Value;
    /// Map flag: the map repeats in both directions.
    Ours DRAW_WRAP: u8 = 32, Value;
    /// Map flag: a cell has 16 bits. Bit 14 mirrors its tile left to right, and bit 15 top to bottom.
    Ours DRAW_WIDE_CELLS: u8 = 64, Value;
    /// Sprite record, 2 bytes: the left column. PSPRITE takes it in X.
    Ours SPRITE_X: u32 = 0, Value;
    /// 2 bytes: the top row (Y).
    Ours SPRITE_Y: u32 = 2, Value;
    /// 2 bytes: the width (I).
    Ours SPRITE_WIDTH: u32 = 4, Value;
    /// 2 bytes: the height (J).
    Ours SPRITE_HEIGHT: u32 = 6, Value;
    /// 4 bytes: the address of the pixels (AB).
    Ours SPRITE_PIXELS: u32 = 8, Value;
    /// 1 byte: a colour added to each pixel (CL).
    Ours SPRITE_COLOUR: u32 = 12, Value;
    /// 1 byte: `DRAW_` flags (CH).
    Ours SPRITE_FLAGS: u32 = 13, Value;
    /// 2 bytes: bytes from one source row to the next, or 0 when there is no gap (D).
    Ours SPRITE_STRIDE: u32 = 14, Value;
    /// The size of a sprite record.
    Ours SPRITE_SIZE: u32 = 16, Value;
    /// Map record, 4 bytes: the address of the cells, which are tile numbers, row by row.
    Ours MAP_CELLS: u32 = 0, Value;
    /// 4 bytes: the address of the tiles' pixels, one tile after another.
    Ours MAP_TILES: u32 = 4, Value;
    /// 2 bytes: cells across.
    Ours MAP_COLUMNS: u32 = 8, Value;
    /// 2 bytes: cells down.
    Ours MAP_ROWS: u32 = 10, Value;
    /// 1 byte: a colour added to each pixel.
    Ours MAP_COLOUR: u32 = 12, Value;
    /// 1 byte: `DRAW_` flags.
    Ours MAP_FLAGS: u32 = 13, Value;
    /// 1 byte: a tile's width.
    Ours MAP_TILE_WIDTH: u32 = 14, Value;
    /// 1 byte: a tile's height.
    Ours MAP_TILE_HEIGHT: u32 = 15, Value;
    /// The size of a map record.
    Ours MAP_SIZE: u32 = 16, Value;
}

/// The first colours at power-on: in the order that PC text modes made familiar, but softer.
pub const NAMED_COLOURS: [u32; 16] = [
    0x000000, // black
    0x1F3A93, // blue
    0x1E8A3C, // green
    0x1B9AA6, // cyan
    0xB0282E, // red
    0x8C3AA8, // purple
    0xA8622A, // brown
    0xB4B8BE, // light grey
    0x50545C, // dark grey
    0x5B8CFF, // light blue
    0x6EE060, // light green
    0x74E8F0, // light cyan
    0xFF6458, // light red
    0xFF86D0, // pink
    0xFFE04A, // yellow
    0xFFFFFF, // white
];
