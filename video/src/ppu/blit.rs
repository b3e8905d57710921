//! Draws runs of source pixels, eight at a time as the bytes of a `u64`, or sixteen as a vector.

use sd8516_isa::ADDRESS_MASK;
use sd8516_map as map;

use super::{Space, read, read_u16};

const GROUP: i32 = 8;
const WIDE: usize = 16;
/// Up to this many pixels, it does not pay to find out whether source and target are apart.
const SHORT_RUN: i32 = 64;
const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
const HIGH_BITS: u64 = 0x80 * EACH_BYTE;

/// Entry `n` has its first `n` bytes set.
static FIRST_BYTES: [[u8; WIDE]; WIDE + 1] = {
    let (mut masks, mut count) = ([[0xFF; WIDE]; WIDE + 1], 0);
    while count < WIDE {
        masks[count] = ((1_u128 << (8 * count)) - 1).to_le_bytes();
        count += 1;
    }
    masks
};

/// A colour and `DRAW_` flags, which say how source pixels are read and drawn.
#[derive(Clone, Copy)]
pub(super) struct Style {
    colour: u8,
    flags: u8,
}

impl Style {
    pub fn new(colour_and_flags: u16) -> Style {
        let [colour, flags] = colour_and_flags.to_le_bytes();
        Style { colour, flags }
    }

    pub fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// The bits in a source pixel.
    pub fn bits(self) -> u32 {
        match self {
            _ if self.has(map::DRAW_1_BIT) => 1,
            _ if self.has(map::DRAW_4_BIT) => 4,
            _ => 8,
        }
    }

    /// Bytes in a row of `width` source pixels.
    pub fn row_size(self, width: u32) -> u32 {
        (width * self.bits()).div_ceil(8)
    }
}

/// Calls a method that is generic over the bits in a source pixel and in a target pixel.
macro_rules! in_formats {
    ($style:expr, $canvas:ident.$method:ident($($argument:expr),*)) => {
        match ($style.bits(), $canvas.is_packed()) {
            (1, true) => $canvas.$method::<1, 4>($($argument),*),
            (1, false) => $canvas.$method::<1, 8>($($argument),*),
            (4, true) => $canvas.$method::<4, 4>($($argument),*),
            (4, false) => $canvas.$method::<4, 8>($($argument),*),
            (_, true) => $canvas.$method::<8, 4>($($argument),*),
            (_, false) => $canvas.$method::<8, 8>($($argument),*),
        }
    };
}
pub(super) use in_formats;

/// Which pixels of a source row go where in a target row.
#[derive(Clone, Copy)]
pub(super) struct Run {
    /// The first target column, and how many there are.
    pub x: i32,
    pub count: i32,
    /// The source row's width, and how many of its pixels are left out on the left, as it is drawn.
    pub width: i32,
    pub skipped: i32,
    pub mirrored: bool,
}

/// The addresses of rows that are equally far apart. The step wraps, so they may go upwards.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub first: u32,
    pub step: u32,
}

impl Rows {
    /// The rows of a picture at `address`, from the one that is drawn `skipped` rows below its top.
    #[inline(always)]
    pub fn of_picture(address: u32, stride: u32, height: u32, skipped: u32, flipped: bool) -> Rows {
        let (row, step) =
            if flipped { (height - 1 - skipped, stride.wrapping_neg()) } else { (skipped, stride) };
        Rows { first: address.wrapping_add(row * stride), step }
    }

    #[inline(always)]
    fn nth(self, row: u32) -> u32 {
        self.first.wrapping_add(row.wrapping_mul(self.step))
    }
}

/// A [`Style`] for `SOURCE` bits a pixel, drawn to `TARGET` bits a pixel.
#[derive(Clone, Copy)]
pub(super) struct Brush<const SOURCE: u32, const TARGET: u32> {
    /// In each byte.
    added: u64,
    /// All ones if pixels of value 0 are drawn.
    opaque: u64,
}

impl<const SOURCE: u32, const TARGET: u32> Brush<SOURCE, TARGET> {
    pub fn new(style: Style) -> Self {
        let opaque = if style.has(map::DRAW_OPAQUE) { u64::MAX } else { 0 };
        Brush { added: u64::from(style.colour) * EACH_BYTE, opaque }
    }

    /// Draws `run` in each of `height` rows. Bytes just beside it are rewritten unchanged.
    #[inline(always)]
    pub fn draw(self, memory: &mut Space, run: Run, source: Rows, target: Rows, height: u32) {
        let is_one_group = SOURCE == 8 && TARGET == 8 && run.count <= WIDE as i32;
        if is_one_group && !run.mirrored {
            // Tiles and most sprites get a loop of a few instructions.
            for row in 0..height {
                self.draw_group(memory, run, 0, source.nth(row), target.nth(row));
            }
        } else if height == 1 {
            // Under the beam, setting up a loop for each row would cost more than the row.
            self.draw_row(memory, run, source.first, target.first);
        } else {
            for row in 0..height {
                self.draw_row(memory, run, source.nth(row), target.nth(row));
            }
        }
    }

    #[inline(always)]
    fn draw_row(self, memory: &mut Space, run: Run, source: u32, target: u32) {
        if SOURCE == 8 && TARGET == 8 && (run.count <= SHORT_RUN || run.mirrored) {
            for group in 0..(run.count as u32).div_ceil(WIDE as u32) {
                self.draw_group(memory, run, group as i32 * WIDE as i32, source, target);
            }
            return;
        }
        // A group starts on a byte, and so perhaps a pixel early.
        let early = if TARGET == 4 { run.x & 1 } else { 0 };
        let mut address = target + run.x as u32 * TARGET / 8;
        let (mut left, mut inside) = (run.count + early, u64::MAX << (8 * early));
        let first = run.skipped - early;
        let (mut pixel, step) =
            if run.mirrored { (run.width - GROUP - first, -GROUP) } else { (first, GROUP) };
        while left > 0 {
            if SOURCE == 8 && !run.mirrored && inside == u64::MAX && left >= WIDE as i32 {
                let count = left - left % WIDE as i32;
                let (from, size) =
                    (source.wrapping_add_signed(pixel) & ADDRESS_MASK, count as u32 * TARGET / 8);
                let rows = [(from, count as u32), (address, size)]
                    .map(|(at, size)| at as usize..(at + size) as usize);
                if let Ok([pixels, bytes]) = memory.get_disjoint_mut(rows) {
                    self.draw_wide(pixels, bytes);
                    (address, pixel, left) = (address + size, pixel + count, left - count);
                    continue;
                }
            }
            let pixels = Self::fetch(memory, source, pixel);
            let pixels = if run.mirrored { pixels.swap_bytes() } else { pixels };
            if left < GROUP {
                inside &= (1 << (8 * left)) - 1;
            }
            self.store(memory, address, pixels, inside);
            (address, pixel, left, inside) =
                (address + TARGET, pixel + step, left - GROUP, u64::MAX);
        }
    }

    /// Up to sixteen pixels after the first `done`, with a byte a pixel on both sides.
    #[inline(always)]
    fn draw_group(self, memory: &mut Space, run: Run, done: i32, source: u32, target: u32) {
        let first = run.skipped + done;
        let pixels = if run.mirrored {
            let last_group = source.wrapping_add_signed(run.width - WIDE as i32 - first);
            u128::from_le_bytes(read(memory, last_group)).to_be_bytes()
        } else {
            read(memory, source.wrapping_add_signed(first))
        };
        let address = target.wrapping_add_signed(run.x + done);
        let mut bytes: [u8; WIDE] = read(memory, address);
        self.blend(pixels, FIRST_BYTES[((run.count - done) as usize).min(WIDE)], &mut bytes);
        memory[(address & ADDRESS_MASK) as usize..][..WIDE].copy_from_slice(&bytes);
    }

    /// Whole groups, from a source with a byte a pixel.
    #[inline(always)]
    fn draw_wide(self, source: &[u8], target: &mut [u8]) {
        match (TARGET, self.added, self.opaque) {
            (8, 0, 0) => {
                for (byte, &pixel) in target.iter_mut().zip(source) {
                    *byte = *byte & if pixel == 0 { 0xFF } else { 0 } | pixel;
                }
            }
            (8, 0, _) => target.copy_from_slice(source),
            _ => {
                let targets = target.chunks_exact_mut(WIDE * TARGET as usize / 8);
                for (&pixels, bytes) in source.as_chunks().0.iter().zip(targets) {
                    self.blend(pixels, FIRST_BYTES[WIDE], bytes);
                }
            }
        }
    }

    /// In a form that compiles to vector instructions.
    #[inline(always)]
    fn blend(self, pixels: [u8; WIDE], inside: [u8; WIDE], bytes: &mut [u8]) {
        let (added, opaque) = (self.added as u8, self.opaque as u8);
        let (mut colours, mut drawn) = ([0; WIDE], [0; WIDE]);
        for index in 0..WIDE {
            colours[index] = pixels[index].wrapping_add(added);
            drawn[index] = inside[index] & if pixels[index] == 0 { opaque } else { 0xFF };
        }
        for (index, byte) in bytes.iter_mut().enumerate() {
            let packed = |pixels: &[u8; WIDE]| match TARGET {
                4 => pixels[2 * index] & 15 | pixels[2 * index + 1] << 4,
                _ => pixels[index],
            };
            *byte = *byte & !packed(&drawn) | packed(&colours) & packed(&drawn);
        }
    }

    /// Eight source pixels from `first`, which may lie outside the row. A set bit becomes $FF.
    #[inline(always)]
    fn fetch(memory: &Space, row: u32, first: i32) -> u64 {
        let bit = first * SOURCE as i32;
        let (address, shift) = (row.wrapping_add_signed(bit >> 3), bit & 7);
        match SOURCE {
            1 => {
                let bits = (read_u16(memory, address).swap_bytes() << shift) >> 8;
                non_zero((u64::from(bits) * EACH_BYTE) & 0x0102_0408_1020_4080)
            }
            4 => spread((u64::from_le_bytes(read(memory, address)) >> shift) as u32),
            _ => u64::from_le_bytes(read(memory, address)),
        }
    }

    #[inline(always)]
    fn store(self, memory: &mut Space, address: u32, pixels: u64, inside: u64) {
        let (colours, drawn) = if SOURCE == 1 {
            (self.added, pixels & inside)
        } else {
            (add_bytes(pixels, self.added), (non_zero(pixels) | self.opaque) & inside)
        };
        let (colours, drawn) =
            if TARGET == 4 { (pack(colours), pack(drawn)) } else { (colours, drawn) };
        // Eight pixels take as many bytes as one takes bits.
        let bytes = &mut memory[(address & ADDRESS_MASK) as usize..][..TARGET as usize];
        let mut old = [0; 8];
        old[..bytes.len()].copy_from_slice(bytes);
        let new = u64::from_le_bytes(old) & !drawn | colours & drawn;
        bytes.copy_from_slice(&new.to_le_bytes()[..TARGET as usize]);
    }
}

/// $FF in each byte that is not 0.
#[inline(always)]
fn non_zero(bytes: u64) -> u64 {
    let high_bits = (((bytes & !HIGH_BITS) + !HIGH_BITS) | bytes) & HIGH_BITS;
    (high_bits >> 7) * 0xFF
}

/// Adds each byte, with no carry into the next.
#[inline(always)]
fn add_bytes(left: u64, right: u64) -> u64 {
    ((left & !HIGH_BITS) + (right & !HIGH_BITS)) ^ ((left ^ right) & HIGH_BITS)
}

/// Gives each nibble a byte.
#[inline(always)]
fn spread(nibbles: u32) -> u64 {
    let halves = (u64::from(nibbles) | u64::from(nibbles) << 16) & 0x0000_FFFF_0000_FFFF;
    let quarters = (halves | halves << 8) & 0x00FF_00FF_00FF_00FF;
    (quarters | quarters << 4) & (15 * EACH_BYTE)
}

/// Keeps each byte's low nibble, in the low half of the result.
#[inline(always)]
fn pack(bytes: u64) -> u64 {
    let nibbles = bytes & (15 * EACH_BYTE);
    let quarters = (nibbles | nibbles >> 4) & 0x00FF_00FF_00FF_00FF;
    let halves = (quarters | quarters >> 8) & 0x0000_FFFF_0000_FFFF;
    halves | halves >> 16
}
