use sd8516_video::beam::FRAME_TICKS;
use sd8516_video::{Display, Layout, Mode, Screen};

fn model_pixel(display: &Display, memory: &[u8], x: usize, y: usize) -> u32 {
    let (width, height) = (display.mode.width as usize, display.mode.height as usize);
    let x = (x as isize + display.scroll_x as isize).rem_euclid(width as isize) as usize;
    let y = (y as isize + display.scroll_y as isize).rem_euclid(height as isize) as usize;
    let index = match display.mode.layout {
        Layout::Bytes => memory[0x2_0000 + y * width + x],
        Layout::Nibbles => memory[0x2_0000 + (y * width + x) / 2] >> (x % 2 * 4) & 15,
        Layout::Text => {
            let cell = y / 8 * (width / 8) + x / 8;
            let row = memory[0x1_E000 + 8 * usize::from(memory[0x1_F000 + cell]) + y % 8];
            let under_cursor = [x / 8, y / 8] == [3, 2];
            let is_ink = (row << (x % 8) >= 0x80) != under_cursor;
            if is_ink { memory[0x1_F800 + cell] & 15 } else { memory[0x1_F800 + cell] >> 4 }
        }
    };
    display.palette[usize::from(index)]
}

#[test]
fn each_pixel_shows_the_state_when_the_beam_began_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut memory = crate::random_memory(&mut random);
    memory[0x1_EF0C..0x1_EF10].copy_from_slice(&[0, 1, 3, 2]);
    let mut screen = Screen::default();
    for mode in Mode::ALL {
        let (width, height) = (mode.width as usize, mode.height as usize);
        let mut display = Display { mode, ..Display::default() };
        let mut next_change = 0;
        let mut expected = Vec::new();
        for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
            let begins = (262 - height + y) * 1600 + 320 + x * (1280 / width);
            while next_change <= begins as u32 {
                screen.catch_up(next_change, &display, &memory);
                (display.scroll_x, display.scroll_y) = (random.i16(..), random.i16(-1..2));
                display.palette[random.usize(..16)] = random.u32(..1 << 24);
                next_change += if random.bool() { random.u32(..20) } else { random.u32(..5000) };
            }
            expected.push(model_pixel(&display, &memory, x, y));
        }
        screen.finish_frame(&display, &memory);
        assert!(screen.picture().pixels == expected, "mode {}", mode.number);
    }
}

#[test]
fn a_new_size_in_mid_frame_leaves_black_above_the_beam() {
    let memory = vec![0xFF; 1 << 24];
    let mut screen = Screen::default();
    screen.catch_up(FRAME_TICKS - 1600, &Display::default(), &memory);
    screen.finish_frame(&Display { mode: Mode::ALL[5], ..Display::default() }, &memory);
    let (above, last_line) = screen.picture().pixels.split_at(127 * 128);
    assert!(above.iter().all(|&pixel| pixel == 0));
    assert_eq!(last_line, [0xFF_FFFF; 128]);
}

#[test]
fn the_first_sixteen_colours_differ_and_start_with_black() {
    let mut colours = Display::default().palette[..16].to_vec();
    assert_eq!(colours[0], 0);
    colours.sort_unstable();
    colours.dedup();
    assert_eq!(colours.len(), 16);
}
