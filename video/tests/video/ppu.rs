use fastrand::Rng;
use sd8516_isa::PpuOp;
use sd8516_map as map;
use sd8516_video::ppu::{Arguments, Job, Observer};
use sd8516_video::{Layout, Mode};

const TARGET: usize = 0x2_0000;
const RECORD: usize = 0x100;

type Shape<'a> = &'a dyn Fn(i32, i32) -> bool;

struct Memory(Vec<u8>);

impl Memory {
    fn new(random: &mut Rng) -> Memory {
        let mut memory = Memory(crate::random_memory(random));
        memory.put_words(map::PPU_CLIP_LEFT as usize, &[0, 0, 32767, 32767]);
        memory
    }

    fn put_words(&mut self, address: usize, words: &[i16]) {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        self.0[address..][..bytes.len()].copy_from_slice(&bytes);
    }

    /// Runs an operation to its end, and gives its cost.
    fn draw(&mut self, op: PpuOp, arguments: Arguments, mode: Mode, budget: u32) -> u32 {
        let (mut job, mut cycles) = (Job { op, arguments, progress: 0 }, 0);
        loop {
            let mut before = self.0[TARGET..][..mode.buffer_size() as usize].to_vec();
            let slice =
                job.work(self.0.first_chunk_mut().unwrap(), mode, TARGET as u32, budget, None);
            let (first, end) = (slice.changed.start as usize, slice.changed.end as usize);
            before[first - TARGET..end - TARGET].copy_from_slice(&self.0[first..end]);
            assert!(self.0[TARGET..].starts_with(&before), "{op:?} changed more than it said");
            cycles += slice.cycles;
            if slice.done {
                assert_eq!(job.progress, 0);
                return cycles;
            }
        }
    }

    fn pixels(&self, mode: Mode) -> Vec<u8> {
        let bytes = &self.0[TARGET..][..mode.buffer_size() as usize];
        match mode.layout {
            Layout::Nibbles => bytes.iter().flat_map(|byte| [byte & 15, byte >> 4]).collect(),
            _ => bytes.to_vec(),
        }
    }

    /// The colour that a source pixel draws, if any.
    fn source(&self, row: i32, x: i32, colour_and_flags: u16) -> Option<u8> {
        let [colour, flags] = colour_and_flags.to_le_bytes();
        let byte = |offset: i32| self.0[(row + offset) as usize];
        if flags & map::DRAW_1_BIT != 0 {
            return (byte(x / 8) << (x % 8) >= 0x80).then_some(colour);
        }
        let value =
            if flags & map::DRAW_4_BIT == 0 { byte(x) } else { byte(x / 2) >> (x % 2 * 4) & 15 };
        (value != 0 || flags & map::DRAW_OPAQUE != 0).then_some(value.wrapping_add(colour))
    }

    /// Holds an operation, paused at random, to `model`, which gives the colour drawn at a point.
    fn check(
        &mut self,
        op: PpuOp,
        arguments: Arguments,
        random: &mut Rng,
        model: impl Fn(&Memory, i32, i32) -> Option<u8>,
    ) {
        let mode = Mode::ALL[random.usize(2..6)];
        let clip =
            [random.i16(-9..30), random.i16(-9..30), random.i16(90..400), random.i16(90..400)];
        self.put_words(map::PPU_CLIP_LEFT as usize, &clip);
        let mut expected = self.pixels(mode);
        for (pixel, index) in expected.iter_mut().zip(0..) {
            let (x, y) = ((index % mode.width) as i16, (index / mode.width) as i16);
            if (clip[0]..clip[2]).contains(&x)
                && (clip[1]..clip[3]).contains(&y)
                && let Some(colour) = model(self, x.into(), y.into())
            {
                *pixel = if mode.layout == Layout::Nibbles { colour & 15 } else { colour };
            }
        }
        let cycles = self.draw(op, arguments, mode, random.u32(..50));
        assert!(self.pixels(mode) == expected, "{op:?} {arguments:?} in {mode:?}, clip {clip:?}");
        assert_eq!(
            cycles,
            self.draw(op, arguments, mode, u32::MAX),
            "pauses change the cost of {op:?}"
        );
    }
}

fn random_arguments(random: &mut Rng) -> (Arguments, [i32; 4]) {
    let [x, y, i, j] = [-30..140, -30..140, -2..140, -2..70].map(|range| random.i16(range));
    // Colour 0 and a byte a pixel have quicker ways of their own.
    let plain = !(0xFF | u16::from(map::DRAW_1_BIT | map::DRAW_4_BIT) << 8);
    let c = random.u16(..) & if random.bool() { plain } else { u16::MAX };
    let arguments = Arguments { x, y, i, j, ab: 0x1000, c, d: random.u16(..2) * 80 };
    (arguments, [x, y, i, j].map(i32::from))
}

fn row_size(width: i32, flags: u8) -> i32 {
    match flags {
        _ if flags & map::DRAW_1_BIT != 0 => (width + 7) / 8,
        _ if flags & map::DRAW_4_BIT != 0 => (width + 1) / 2,
        _ => width,
    }
}

#[test]
fn shapes_cover_the_pixels_of_their_definitions() {
    let mut random = Rng::with_seed(2);
    let mut memory = Memory::new(&mut random);
    for _ in 0..30 {
        let (mut arguments, [left, top, i, j]) = random_arguments(&mut random);
        let rectangle =
            |x: i32, y: i32| (left..left + i).contains(&x) && (top..top + j).contains(&y);
        let disc = |x: i32, y: i32| i >= 0 && (x - left).pow(2) + (y - top).pow(2) <= i * i + i;
        let edge = |inside: Shape, x, y| {
            inside(x, y)
                && !(inside(x - 1, y) && inside(x + 1, y) && inside(x, y - 1) && inside(x, y + 1))
        };
        let steps = (i - left).abs().max((j - top).abs());
        let nearest = |from, to, step| {
            from + (f64::from((to - from) * step) / f64::from(steps.max(1)) + 0.5).floor() as i32
        };
        let line: Vec<_> =
            (0..=steps).map(|step| (nearest(left, i, step), nearest(top, j, step))).collect();
        let shapes: [(PpuOp, Shape); 7] = [
            (PpuOp::Pixel, &|x, y| (x, y) == (left, top)),
            (PpuOp::Line, &|x, y| x < 140 && y < 140 && line.contains(&(x, y))),
            (PpuOp::Rect, &rectangle),
            (PpuOp::Box, &|x, y| edge(&rectangle, x, y)),
            (PpuOp::Disc, &disc),
            (PpuOp::Circle, &|x, y| edge(&disc, x, y)),
            (PpuOp::Clear, &|_, _| true),
        ];
        for (op, covers) in shapes {
            arguments.c = arguments.c.wrapping_add(1);
            memory.check(op, arguments, &mut random, |_, x, y| {
                covers(x, y).then_some(arguments.c as u8)
            });
        }
    }
}

#[test]
fn sprites_flip_clip_and_show_through_in_every_format() {
    let mut random = Rng::with_seed(3);
    let mut memory = Memory::new(&mut random);
    memory.0[0x1000..0x4000].iter_mut().step_by(3).for_each(|byte| *byte = 0);
    for _ in 0..150 {
        let (sprite, [left, top, width, height]) = random_arguments(&mut random);
        let flags = (sprite.c >> 8) as u8;
        let stride = if sprite.d == 0 { row_size(width, flags) } else { sprite.d.into() };
        let model = |memory: &Memory, x: i32, y: i32| {
            let along = |offset: i32, size: i32, flip: u8| {
                (0..size).contains(&offset).then_some(if flags & flip == 0 {
                    offset
                } else {
                    size - 1 - offset
                })
            };
            let (x, y) = (
                along(x - left, width, map::DRAW_FLIP_X)?,
                along(y - top, height, map::DRAW_FLIP_Y)?,
            );
            memory.source(0x1000 + y * stride, x, sprite.c)
        };
        if random.bool() {
            memory.check(PpuOp::Sprite, sprite, &mut random, model);
        } else {
            let Arguments { x, y, i, j, c, d, .. } = sprite;
            memory.put_words(RECORD, &[0; 8]);
            memory.put_words(RECORD + 16, &[x - 5, y + 7, i, j, 0x1000, 0, c as i16, d as i16]);
            let list = Arguments { x: 5, y: -7, ab: RECORD as u32, c: 2, ..Arguments::default() };
            memory.check(PpuOp::Sprites, list, &mut random, model);
        }
    }
}

#[test]
fn maps_scroll_wrap_and_flip_their_tiles() {
    let mut random = Rng::with_seed(4);
    let mut memory = Memory::new(&mut random);
    memory.0[0x1001..0x2000].iter_mut().step_by(2).for_each(|byte| *byte &= 0xC0);
    for _ in 0..80 {
        let [columns, rows, width, height] =
            [0..30, 0..30, 1..24, 1..10].map(|range| random.i32(range));
        let (style, scroll) = (random.u16(..), [random.i16(-99..99), random.i16(-99..99)]);
        let flags = (style >> 8) as u8;
        let record = [0x1000, 0, 0x2000, 0, columns, rows, style.into(), height << 8 | width];
        memory.put_words(RECORD, &record.map(|word| word as i16));
        let arguments =
            Arguments { x: scroll[0], y: scroll[1], ab: RECORD as u32, ..Arguments::default() };
        memory.check(PpuOp::Map, arguments, &mut random, |memory, x, y| {
            let along = |place: i32, size: i32| match flags & map::DRAW_WRAP {
                0 => (0..size).contains(&place).then_some(place),
                _ => place.checked_rem_euclid(size),
            };
            let x = along(x + i32::from(scroll[0]), columns * width)?;
            let y = along(y + i32::from(scroll[1]), rows * height)?;
            let index = (y / height * columns + x / width) as usize;
            let [tile, flips] = match flags & map::DRAW_WIDE_CELLS {
                0 => [memory.0[0x1000 + index], 0],
                _ => [memory.0[0x1000 + 2 * index], memory.0[0x1001 + 2 * index]],
            };
            let x = if flips & 0x40 == 0 { x % width } else { width - 1 - x % width };
            let y = if flips & 0x80 == 0 { y % height } else { height - 1 - y % height };
            memory.source(
                0x2000 + (i32::from(tile) * height + y) * row_size(width, flags),
                x,
                style,
            )
        });
    }
}

#[test]
fn being_watched_changes_nothing_though_the_source_is_drawn_over() {
    let mut random = Rng::with_seed(7);
    let mut both = [(); 2].map(|()| Memory::new(&mut Rng::with_seed(8)));
    for op in [PpuOp::Map, PpuOp::Sprite].into_iter().cycle().take(200) {
        let [cells, tiles] = [(); 2].map(|()| [random.i16(0..9000), random.i16(0..2) * 2]);
        let size = random.i16(1..20) << 8 | random.i16(1..20);
        let record = [cells, tiles, [9, 9], [random.i16(..), size]].concat();
        let ab = if op == PpuOp::Map { RECORD as u32 } else { TARGET as u32 + random.u32(..9000) };
        let arguments = Arguments { ab, ..random_arguments(&mut random).0 };
        let (mode, budget) = (Mode::ALL[random.usize(2..6)], random.u32(..4000));
        let [unwatched, watched] = [0, 1].map(|index| {
            both[index].put_words(RECORD, &record);
            let (mut job, mut look) = (Job { op, arguments, progress: 0 }, |_: &[u8], _| {});
            let observer = (index == 1).then_some(&mut look as Observer);
            let memory = both[index].0.first_chunk_mut().unwrap();
            (job.work(memory, mode, TARGET as u32, budget, observer), job.progress)
        });
        assert_eq!(unwatched, watched);
        assert!(both[0].pixels(mode) == both[1].pixels(mode), "{op:?} {arguments:?} {record:?}");
    }
}

#[test]
fn costs_by_hand() {
    let mut memory = Memory::new(&mut Rng::with_seed(5));
    let mut cost = |op, [x, y, i, j]: [i16; 4], mode: usize| {
        memory.draw(op, Arguments { x, y, i, j, ..Arguments::default() }, Mode::ALL[mode], u32::MAX)
    };
    assert_eq!(cost(PpuOp::Pixel, [-1, 0, 0, 0], 2), 1);
    assert_eq!(cost(PpuOp::Line, [0, 0, 99, 10], 2), 100);
    assert_eq!(cost(PpuOp::Clear, [0; 4], 2), 200 * 41);
    assert_eq!(cost(PpuOp::Sprite, [9, 9, 16, 16], 4), 16 * 3);
    assert_eq!(cost(PpuOp::Rect, [-8, -8, 16, 16], 4), 8 * 2);
}

#[test]
fn extreme_arguments_end_and_stay_in_the_frame_buffer() {
    let mut random = Rng::with_seed(6);
    let mut memory = Memory::new(&mut random);
    let before = memory.0.clone();
    for op in PpuOp::ALL.into_iter().cycle().take(400) {
        let mut extreme = || [i16::MIN, i16::MAX, -1, 0, random.i16(..)][random.usize(..5)];
        let [x, y, i, j, low, high, d] = [(); 7].map(|()| extreme());
        let ab = u32::from(high as u16) << 16 | u32::from(low as u16);
        let c = if op == PpuOp::Sprites { 9 } else { random.u16(..) };
        memory.draw(op, Arguments { x, y, i, j, ab, c, d: d as u16 }, Mode::ALL[4], 5000);
    }
    assert!(
        memory.0[..TARGET] == before[..TARGET]
            && memory.0[TARGET + 64000..] == before[TARGET + 64000..]
    );
}
