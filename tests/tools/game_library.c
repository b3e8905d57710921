/* Checks <sd8516.h> from inside. The input comes from game.rs. */
#include <assert.h>
#include <sd8516.h>

static void shapes(int mode) {
    screen_mode(mode);
    draw_camera(-10, -20);
    fill_rect(1, 1, 3, 2, 5);
    draw_line(10, 0, 14, 4, 6);
    draw_circle(30, 10, 4, 7);
    fill_circle(50, 10, 4, 8);
    draw_rect(60, 0, 5, 5, 9);
    draw_camera(0, 0);
    assert(read_pixel(11, 21) == 5 && read_pixel(13, 22) == 5 && read_pixel(14, 22) == 0);
    assert(read_pixel(22, 22) == 6 && read_pixel(44, 30) == 7 && read_pixel(40, 30) == 0);
    assert(read_pixel(60, 30) == 8 && read_pixel(74, 24) == 9 && read_pixel(72, 22) == 0);
    assert(read_pixel(-1, 0) == -1 && read_pixel(0, screen_height()) == -1);

    draw_clip(2, 2, 2, 2);
    draw_clear(3);
    draw_unclip();
    assert(read_pixel(3, 3) == 3 && read_pixel(4, 3) == 0);

    Image layer = image_layer(4);
    draw_into(&layer);
    draw_pixel(7, 3, 12);
    draw_pixel(7, 4, 12);
    draw_unclip();
    assert(VC3_PPU_CLIP_BOTTOM == 4 && read_pixel(7, 3) == 12 && read_pixel(7, 4) == -1);
    draw_into(NULL);
    draw_image(&layer, 0, 0, 100, 0);
    assert(read_pixel(7, 103) == 12 && read_pixel(7, 104) == 0 && read_pixel(7, 3) == 0);
}

static void images(void) {
    screen_mode(MODE_320X200X256);
    Image image = image_from_art(2, 2, "1." "34" "5z" "78");
    draw_clear(99);
    draw_image(&image, 0, 0, 0, DRAW_FLIP_X);
    assert(read_pixel(0, 0) == 99 && read_pixel(1, 0) == 1 && read_pixel(0, 1) == 4);
    draw_image(&image, 1, 10, 0, 0);
    draw_image_part(&image, 1, 1, 1, 2, 20, 0, 0);
    assert(read_pixel(11, 0) == 35 && read_pixel(20, 0) == 4 && read_pixel(20, 1) == 35);

    static const uint8_t cells[] = {1, 0, 0, 1};
    TileMap map = {cells, image.pixels, 2, 2, .tile_width = 2, .tile_height = 2};
    Sprite sprites[] = {{130, 0, 2, 2, image.pixels, 100}, {140, 0, 2, 2, image.pixels}};
    draw_camera(100, 0);
    draw_map(&map, 150, 10);
    draw_sprites(sprites, 2);
    draw_camera(0, 0);
    assert(read_pixel(30, 0) == 101 && read_pixel(41, 1) == 4);
    assert(read_pixel(50, 10) == 5 && read_pixel(52, 11) == 3 && read_pixel(53, 13) == 8);
}

static void text(void) {
    draw_clear(0);
    draw_text(0, 0, "x\n007", 1);
    draw_number(0, 16, 7, 3, 1);
    draw_printf(0, 24, 1, "%03d", 7);
    draw_large_text(0, 32, "007", 1, 2);
    int lit = 0;
    for (int y = 0; y < 8; y++)
        for (int x = 0; x < 24; x++) {
            int pixel = read_pixel(x, 8 + y);
            lit += pixel;
            assert(read_pixel(x, 16 + y) == pixel && read_pixel(x, 24 + y) == pixel);
            assert(read_pixel(2 * x + 1, 33 + 2 * y) == pixel);
        }
    assert(lit > 30);
}

/* Is the screen's corner as `art` shows it? Clears the screen for the next check. */
static bool shows(int width, const char *art) {
    bool same = true;
    for (int i = 0; art[i]; i++)
        same &= read_pixel(i % width, i / width) == (art[i] == '.' ? 0 : art[i] - '0');
    draw_clear(0);
    return same;
}

static void rows(void) {
    draw_clear(0);
    fill_oval(0, 0, 7, 4, 1);
    assert(shows(8, ".11111.." "1111111." "1111111." ".11111.." "........"));
    draw_oval(0, 0, 7, 5, 1);
    assert(shows(8, ".11111.." "1.....1." "1.....1." "1.....1." ".11111.." "........"));
    fill_oval(0, 0, 1, 3, 1);
    fill_oval(1, 0, 0, 3, 1);
    assert(shows(2, "1." "1." "1." ".."));
    draw_round_rect(0, 0, 4, 3, 0, 1);
    assert(shows(5, "1111." "1..1." "1111." "....."));
    fill_round_rect(0, 0, 6, 4, 99, 1);
    assert(shows(7, ".1111.." "111111." "111111." ".1111.." "......."));
    fill_triangle(4, 2, 2, 0, 0, 2, 1);
    assert(shows(6, "..1..." ".111.." "11111." "......"));
    fill_triangle(1, 0, 0, 0, 3, 0, 1);
    assert(shows(5, "1111." "....."));
    fill_pattern(1, 1, 5, 5, 0x8421, 1);
    assert(shows(7, "......." ".1...1." "..1...." "...1..." "....1.." ".1...1." "......."));
}

static void pixels(void) {
    Image image = image_from_art(2, 2, "12" "3.");
    draw_image_scaled(&image, 0, -1, 0, 6, 4, DRAW_FLIP_X);
    assert(shows(6, "22111." "22111." "..333." "..333." "......"));
    Image swapped = image_recoloured(&image, 1, (uint8_t[]){9, 0, 5, 6});
    assert(image_pixel(&swapped, 0, 1, 1) == 9 && image_pixel(&swapped, 0, 2, 0) == 0);

    Font font = {3, 1, 'a', 2, (uint8_t[]){0x80, 0xC0}, (uint8_t[]){2, 3}};
    draw_font(&font);
    draw_text(0, 0, "ab?a\nb", 1);
    assert(text_width("b\nab?") == 8 && shows(9, "1.11....1" "11......."));
    draw_font(NULL);
    font_install(&font);
    draw_text(0, 0, "b", 1);
    assert(text_width("ab") == 16 && shows(3, "11." "..."));
}

static void numbers(void) {
    assert(sine(0, 100) == 0 && sine(32, 100) == 71 && sine(64, 32767) == 32767);
    assert(sine(-64, 5) == -5 && sine(192, -5) == 5 && cosine(128, 9) == -9);
    for (int angle = 0; angle < 256; angle++)
        assert(angle_of(cosine(angle, 10000), sine(angle, 10000)) == angle);
    assert(square_root(99) == 9 && square_root(100) == 10 && square_root(UINT32_MAX) == 65535);
    assert(fixed_mul(FIXED(-1.5), FIXED(300)) == FIXED(-450));
    assert(fixed_div(FIXED(1), FIXED(-4)) == FIXED(-0.25) && fixed_to_int(FIXED(-0.25)) == -1);
    assert(rgb_mix(0xFF0040, 0x00FF80, 128) == 0x7F7F60 && rgb_mix(0, 0xFFFFFF, 256) == 0xFFFFFF);
    assert(rects_overlap(0, 0, 2, 2, 1, 1, 5, 5) && !rects_overlap(0, 0, 2, 2, 2, 0, 5, 5));
    palette_fade((uint32_t[]){0x204060}, 1, 0, 128);
    assert(palette_get(0) == 0x102030);
    palette_set(200, 0x123456);
    assert(palette_get(200) == 0x123456);

    int seen[5] = {0};
    for (int i = 0; i < 1000; i++)
        seen[random_between(-2, 2) + 2]++;
    for (int i = 0; i < 5; i++)
        assert(seen[i] > 150 && seen[i] < 250);
}

static void sound(void) {
    static const int16_t samples[800] = {0};
    assert(music_play("CD?", false) == 3 && !music_playing());
    assert(music_play("T120 C16", false) == 0 && music_playing());
    sample_play(1, samples, 800, 8000, 255, false);
    assert(sample_playing(1) && !sample_playing(0));
    for (int i = 0; i < 9; i++)
        frame_wait();
    assert(!music_playing() && !sample_playing(1));
    voice_on(2, WAVE_SINE, 440, 9);
    assert(*(volatile uint32_t *)0x01EFA0 == 0x04000000 + 7382);
}

static void saving(void) {
    long saved = 123456, loaded = 0;
    assert(!save_read("score", 1, &loaded, sizeof loaded));
    assert(save_write("score", 1, &saved, sizeof saved));
    assert(!save_read("score", 2, &loaded, sizeof loaded) && !save_read("score", 1, &loaded, 2));
    assert(loaded == 0 && save_read("score", 1, &loaded, sizeof loaded) && loaded == saved);
}

static volatile int raster_calls, raster_line;

static void on_raster(void) {
    VC3_LATCH = 1;
    raster_line = VC3_LATCH_BEAM_LINE;
    raster_calls++;
}

static void frames(void) {
    frame_flip();
    draw_pixel(0, 0, 77);
    raster_at(50, on_raster);
    uint32_t start = frame_count();
    frame_flip();
    assert(read_pixel(0, 0) != 77);
    frame_flip();
    raster_at(0, NULL);
    assert(read_pixel(0, 0) == 77 && frame_count() == start + 2);
    frame_wait();
    assert(raster_calls == 2 && raster_line == 50);
}

static void input(void) {
    while (!button_held(1, PAD_A | PAD_B))
        frame_wait();
    assert(button_pressed(1, PAD_B) && !button_held(0, PAD_B) && key_pressed('q'));
    assert(mouse_pressed(MOUSE_RIGHT) && mouse_x() == 12 && mouse_y() == 34);
    frame_wait();
    assert(button_held(1, PAD_B) && key_held('q') && mouse_held(MOUSE_RIGHT));
    assert(!button_pressed(1, PAD_B) && !key_pressed('q') && !mouse_pressed(MOUSE_RIGHT));
    assert(key_typed() == 'h' && key_typed() == 'i' && key_typed() == 0);
    for (int frame = 1; frame <= 20; frame++, frame_wait())
        assert(button_repeated(1, PAD_B) == (frame == 15 || frame == 19));
}

int main(void) {
    input();
    shapes(MODE_128X128X16);
    shapes(MODE_256X224X256);
    images();
    text();
    rows();
    pixels();
    numbers();
    sound();
    saving();
    frames();
    game_quit();
}
