/* The game library: a thin layer over the VC-3's hardware. A whole program:
 *
 *     #include <sd8516.h>
 *
 *     int main(void) {
 *         int x = 160;
 *         screen_mode(MODE_320X200X256);
 *         for (;;) {
 *             if (button_held(0, PAD_LEFT)) x--;
 *             if (button_held(0, PAD_RIGHT)) x++;
 *             if (button_pressed(0, PAD_A)) effect_play(3, "T240 {C>C}8");
 *             draw_clear(0);
 *             fill_circle(x, 100, 10, 14);
 *             frame_flip();
 *         }
 *     }
 *
 * A program pays only for the functions that it calls. The registers are all in <vc3.h>.
 * The files in a project's assets folder are declared in "assets.h", with the types here.
 */
#ifndef _SD8516_H
#define _SD8516_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vc3.h>

/* A number with 16 bits on each side of the point. Add and compare them as they are. */
typedef int32_t Fixed;
#define FIXED(number) ((Fixed)((number) * 65536L))

/* ---- Screen and frames ---- */

enum {
    MODE_TEXT_40 = VC3_MODE_TEXT_40,
    MODE_TEXT_80 = VC3_MODE_TEXT_80,
    MODE_320X200X16 = VC3_MODE_320X200X16,
    MODE_256X224X256 = VC3_MODE_256X224X256,
    MODE_320X200X256 = VC3_MODE_320X200X256,
    MODE_128X128X16 = VC3_MODE_128X128X16,
};

/* Switches to an empty screen, with no cursor, camera or clipping. */
void screen_mode(int mode);
int screen_width(void);
int screen_height(void);
/* Shows the picture from this column and row on, wrapping round. */
void screen_scroll(int x, int y);

/* Sleeps until the next frame begins. There are 60 a second. */
void frame_wait(void);
/* Waits likewise, then shows what has been drawn and turns drawing to a second, hidden page.
 * A game that redraws everything and then calls this never flickers. */
void frame_flip(void);
/* Frames since power-on. */
uint32_t frame_count(void);
/* CPU cycles since power-on. A frame has 66,666 at 4 MHz. */
uint64_t cycle_count(void);
/* Raises the CPU's clock. Frames and pitch stay as they are. */
void clock_set(uint32_t hertz);
/* Ends the program and closes its window at once, as `exit` does not. */
_Noreturn void game_quit(void);

/* Calls `handler` just before the beam draws `line`, in every frame; NULL stops that.
 * A handler may call raster_at again, to be called further down:
 *
 *     void sea(void);
 *     void sky(void) { palette_set(0, 0x4080FF); raster_at(120, sea); }
 *     void sea(void) { palette_set(0, 0x002060); raster_at(0, sky); }
 */
void raster_at(int line, void (*handler)(void));

/* ---- Colours are numbers into a palette of 0xRRGGBB values ---- */

void palette_set(int colour, uint32_t rgb);
uint32_t palette_get(int colour);
void palette_load(int first, const uint32_t *rgb, int count);
/* `from` when `amount` is 0, `to` when it is 256. */
uint32_t rgb_mix(uint32_t from, uint32_t to, int amount);
/* Loads the colours from 0, each mixed with `to`:
 *
 *     palette_fade(assets_palette, ASSETS_COLOURS, 0x000000, frames_dead * 8);
 */
void palette_fade(const uint32_t *rgb, int count, uint32_t to, int amount);

/* ---- Shapes. All drawing is clipped, and needs a bitmap mode ---- */

/* Draws the point x, y of the world at the screen's top left from now on. */
void draw_camera(int x, int y);
/* Confines drawing to a rectangle of the screen. */
void draw_clip(int x, int y, int width, int height);
void draw_unclip(void);

void draw_clear(int colour);
void draw_pixel(int x, int y, int colour);
/* The colour drawn at x, y, or -1 off the screen. */
int read_pixel(int x, int y);
void draw_line(int x0, int y0, int x1, int y1, int colour);
void draw_rect(int x, int y, int width, int height, int colour);
void fill_rect(int x, int y, int width, int height, int colour);
void draw_circle(int x, int y, int radius, int colour);
void fill_circle(int x, int y, int radius, int colour);
/* These take an instruction or two for each row. An oval fills its rectangle. */
void draw_oval(int x, int y, int width, int height, int colour);
void fill_oval(int x, int y, int width, int height, int colour);
void draw_round_rect(int x, int y, int width, int height, int radius, int colour);
void fill_round_rect(int x, int y, int width, int height, int radius, int colour);
void fill_triangle(int x0, int y0, int x1, int y1, int x2, int y2, int colour);
/* Fills only where a 4x4 pattern has a bit set. Its top row is the first hexadecimal digit, so
 * 0xA5A5 is a chequerboard. The pattern is fixed to the screen. */
void fill_pattern(int x, int y, int width, int height, unsigned pattern, int colour);

/* ---- Images. Pixels of value 0 are transparent ---- */

enum {
    DRAW_FLIP_X = VC3_DRAW_FLIP_X,
    DRAW_FLIP_Y = VC3_DRAW_FLIP_Y,
    DRAW_OPAQUE = VC3_DRAW_OPAQUE,         /* draw 0 too */
    DRAW_4_BIT = VC3_DRAW_4_BIT,           /* two pixels a byte, rather than one */
    DRAW_1_BIT = VC3_DRAW_1_BIT,           /* eight, like the font */
    DRAW_WRAP = VC3_DRAW_WRAP,             /* a map repeats */
    DRAW_WIDE_CELLS = VC3_DRAW_WIDE_CELLS, /* a map's cells have 16 bits */
};

/* A picture, or the frames of an animation one below another. The asset hero.16x16.png is one:
 *
 *     draw_image(&hero_png, frame_count() / 8 % HERO_PNG_FRAMES, x, y, left ? DRAW_FLIP_X : 0);
 */
typedef struct {
    int width, height; /* of one frame */
    const void *pixels;
    uint8_t colour; /* added to each pixel, to recolour the image */
    uint8_t flags;  /* DRAW_ flags that always apply */
} Image;

/* Makes an image on the heap from a character a pixel: 0-9 and a-z are colours 0 to 35, and all
 * else is transparent. Rows past `height` make further frames.
 *
 *     Image ball = image_from_art(4, 3, ".77."
 *                                       "7f77"
 *                                       ".77.");
 */
Image image_from_art(int width, int height, const char *art);
/* Makes an empty image on the heap, as wide as the screen and at most as high, to draw into. */
Image image_layer(int height);
/* The page that is being drawn, to copy from. */
Image image_of_screen(void);
/* Turns drawing to a layer, or with NULL back to the screen. Either ends any clipping. */
void draw_into(const Image *layer);

void draw_image(const Image *image, int frame, int x, int y, int flags);
/* Draws the rectangle of `image` whose top left is at `left`, `top`. */
void draw_image_part(const Image *image, int left, int top, int width, int height, int x, int y,
                     int flags);
/* Stretches a frame to `width` and `height`. The CPU does this, and it is some 70 times slower. */
void draw_image_scaled(const Image *image, int frame, int x, int y, int width, int height,
                       int flags);
/* The value of a pixel, or 0 outside the frame. */
int image_pixel(const Image *image, int frame, int x, int y);
/* Copies `frames` frames to the heap, with each pixel's value v changed to table[v]. */
Image image_recoloured(const Image *image, int frames, const uint8_t table[]);

/* For hundreds of sprites, keep an array of these and draw it with one call. */
typedef struct {
    int x, y;
    int width, height;
    const void *pixels;
    uint8_t colour, flags;
    unsigned stride; /* bytes from one row to the next; 0 when there is no gap */
} Sprite;

void draw_sprites(const Sprite *sprites, int count);

/* A grid of tile numbers.
 *
 *     TileMap level = {cells, tiles.pixels, .columns = 100, .rows = 25,
 *                      .tile_width = 8, .tile_height = 8};
 *     draw_camera(hero.x - 160, 0);
 *     draw_map(&level, 0, 0);
 */
typedef struct {
    const void *cells; /* row by row */
    const void *tiles; /* their pixels, one tile after another */
    unsigned columns, rows;
    uint8_t colour, flags;
    uint8_t tile_width, tile_height;
} TileMap;

/* Draws the map with its top left corner at x, y. */
void draw_map(const TileMap *map, int x, int y);
/* Draws `length` pixels to the right of x, y, taken from the map's pixel u, v onwards in steps of
 * du, dv. The map repeats. Rows of these make a floor in perspective. */
void draw_map_row(const TileMap *map, int x, int y, int length, Fixed u, Fixed v, Fixed du,
                  Fixed dv);

/* The tile in a cell, without its flips; 0 outside the map. */
unsigned map_get(const TileMap *map, int column, int row);
/* Gives `copy` cells of its own on the heap, for map_set. It must be zeroed, or an earlier copy. */
void map_copy(TileMap *copy, const TileMap *map);
void map_set(TileMap *map, int column, int row, unsigned tile);

/* ---- Levels, from Tiled. The asset cave.tmx is one, and its layer Ground is a TileMap:
 *
 *     bool is_solid(int x, int y) {
 *         return cave_tmx.tile_flags[map_get(&cave_tmx_ground, x >> 4, y >> 4)] & TILE_SOLID;
 *     }
 *
 *     for (int i = 0; i < cave_tmx.object_count; i++) {
 *         const MapObject *object = &cave_tmx.objects[i];
 *         if (object->kind == OBJECT_BAT)
 *             add_bat(object->x, object->y, property_number(object->properties, "speed", 1));
 *     }
 */

/* A list of these ends with one that has no name. An empty list is NULL. */
typedef struct {
    const char *name, *text;
    int32_t number; /* rounded; a bool is 0 or 1, and a colour 0xRRGGBB */
    Fixed fixed;
} Property;

int32_t property_number(const Property *list, const char *name, int32_t otherwise);
Fixed property_fixed(const Property *list, const char *name, Fixed otherwise);
const char *property_text(const Property *list, const char *name, const char *otherwise);

typedef struct {
    int x, y;
} Point;

typedef struct {
    int kind; /* OBJECT_ and its class, or 0; less than OBJECT_KINDS */
    const char *name;
    int32_t id;
    int x, y; /* the top left corner, before any rotation */
    int width, height, degrees;
    unsigned tile;       /* 0 unless it shows one */
    uint8_t flags;       /* the tile's DRAW_FLIP_ flags */
    const Point *points; /* of a polygon or a line, counted from x, y */
    int point_count;
    const Property *properties;
} MapObject;

typedef struct {
    const TileMap *map; /* a layer has a map or an image, and the other is NULL */
    const Image *image;
    const char *name;
    int x, y;
    int parallax_x, parallax_y; /* how far it moves with the camera, in 256ths */
    int origin_x, origin_y;     /* with this at the screen's middle, parallax moves nothing */
    bool visible, repeats_x, repeats_y;
    const Property *properties;
} Layer;

typedef struct {
    uint8_t *tile;
    const uint8_t *frames;
    const uint16_t *times; /* in milliseconds */
    uint32_t length;
} TileAnimation;

typedef struct {
    unsigned columns, rows;
    int tile_width, tile_height;
    const Layer *layers; /* from the back */
    int layer_count;
    const MapObject *objects;
    int object_count;
    /* These three are indexed by a tile's number. */
    Image tiles;
    const uint32_t *tile_flags; /* TILE_ and the name of its class, or of a true property */
    const Property *const *tile_properties;
    const TileAnimation *animations;
    int animation_count;
    const Property *properties;
} Level;

/* Animates the tiles by the frame count, and draws the visible layers. */
void draw_level(const Level *level);
void draw_layer(const Layer *layer);
/* Makes the animated tiles look as they do at this time. */
void level_animate(const Level *level, uint32_t milliseconds);

/* ---- Text. '\n' starts a new line ---- */

/* The asset small.font.4x6.png is one. */
typedef struct {
    int width, height;
    int first, count;        /* which characters it has */
    const uint8_t *glyphs;   /* a bit a pixel, with each row starting on a byte */
    const uint8_t *advances; /* how wide each glyph is; NULL if all are alike */
} Font;

/* Chooses the font of the functions below. NULL, as at first, is the machine's 8x8 one. */
void draw_font(const Font *font);
/* Copies a font of up to 8x8 over the machine's, which the text modes show. */
void font_install(const Font *font);
/* Of the longest line, in pixels. */
int text_width(const char *text);

void draw_text(int x, int y, const char *text, int colour);
/* Each of the font's pixels becomes a square of side `scale`. */
void draw_large_text(int x, int y, const char *text, int colour, int scale);
/* With zeros in front, up to `digits`. Much quicker than draw_printf. */
void draw_number(int x, int y, uint32_t number, int digits, int colour);
/* Draws at most 127 characters. */
__attribute__((format(printf, 4, 5))) void draw_printf(int x, int y, int colour,
                                                       const char *format, ...);

/* ---- Input. "Pressed" means since the last frame_wait or frame_flip began ---- */

enum {
    PAD_UP = VC3_PAD_UP,
    PAD_DOWN = VC3_PAD_DOWN,
    PAD_LEFT = VC3_PAD_LEFT,
    PAD_RIGHT = VC3_PAD_RIGHT,
    PAD_A = VC3_PAD_A,
    PAD_B = VC3_PAD_B,
    PAD_X = VC3_PAD_X,
    PAD_Y = VC3_PAD_Y,
    PAD_L = VC3_PAD_L,
    PAD_R = VC3_PAD_R,
    PAD_SELECT = VC3_PAD_SELECT,
    PAD_START = VC3_PAD_START,
    MOUSE_LEFT = VC3_MOUSE_LEFT,
    MOUSE_RIGHT = VC3_MOUSE_RIGHT,
    MOUSE_MIDDLE = VC3_MOUSE_MIDDLE,
};

/* Is any of `buttons` down on pad 0 or 1? The window also works the pads from the keyboard. */
bool button_held(int pad, unsigned buttons);
bool button_pressed(int pad, unsigned buttons);
/* Pressed, or held for a quarter of a second and then every fourth frame, as menus want. */
bool button_repeated(int pad, unsigned buttons);
/* `key` is an unshifted character, such as 'a', or a code such as VC3_KEY_ESCAPE. */
bool key_held(int key);
bool key_pressed(int key);
/* Takes the next typed character; 0 when there is none. */
int key_typed(void);
int mouse_x(void);
int mouse_y(void);
bool mouse_held(unsigned buttons);
bool mouse_pressed(unsigned buttons);

/* ---- Sound. Four voices and three sample channels play at no cost to the CPU ---- */

enum {
    WAVE_SQUARE = VC3_WAVE_SQUARE,
    WAVE_TRIANGLE = VC3_WAVE_TRIANGLE,
    WAVE_SAWTOOTH = VC3_WAVE_SAWTOOTH,
    WAVE_SINE = VC3_WAVE_SINE,
    WAVE_PULSE = VC3_WAVE_PULSE,
    WAVE_NOISE = VC3_WAVE_NOISE,
};

/* Plays MML, a part for each voice from 0, in place of any other music.
 * Returns 0, or the place of a mistake in the text, counting from 1.
 *
 *     music_play("T140 L8 CEGE FA>C<A; @2 O2 L2 C F", true);
 */
unsigned music_play(const char *mml, bool loop);
void music_stop(void);
bool music_playing(void);
/* Plays MML once on `voice`, whose music keeps time and comes back afterwards. */
unsigned effect_play(int voice, const char *mml);

/* Starts a note by hand. `volume` is 0 to 255. */
void voice_on(int voice, int wave, unsigned hertz, int volume);
void voice_off(int voice);
/* The times are in hundredths of a second; `sustain` is a level, 0 to 255. */
void voice_envelope(int voice, int attack, int decay, int sustain, int release);

/* The channel reads `samples` as it plays, so they must stay in place. */
void sample_play(int channel, const int16_t *samples, uint32_t count, unsigned rate, int volume,
                 bool loop);

/* The asset jump.wav is one: sound_play(0, &jump_wav, 200, false); */
typedef struct {
    const int16_t *samples;
    uint32_t count;
    unsigned rate;
} Sound;

void sound_play(int channel, const Sound *sound, int volume, bool loop);
void sample_stop(int channel);
bool sample_playing(int channel);

/* ---- Numbers. A full turn is 256, clockwise on the screen from the right ---- */

/* `radius` times the sine or cosine: x = cx + cosine(angle, 40); y = cy + sine(angle, 40); */
int sine(int angle, int radius);
int cosine(int angle, int radius);
/* The direction of dx, dy, from 0 to 255. */
int angle_of(int dx, int dy);
unsigned square_root(uint32_t number);

/* Rounds down. */
int fixed_to_int(Fixed number);
Fixed fixed_mul(Fixed a, Fixed b);
Fixed fixed_div(Fixed a, Fixed b);

/* Do two rectangles share a pixel? */
bool rects_overlap(int x0, int y0, int width0, int height0, int x1, int y1, int width1,
                   int height1);

/* Every run draws the same numbers unless it is seeded, say with frame_count() at a key press. */
void random_seed(uint32_t seed);
/* From 0 to limit - 1. */
unsigned random_below(unsigned limit);
/* From low to high, with both. */
int random_between(int low, int high);

/* ---- Saved data. Change `version` when the layout of your data changes ----
 *
 *     save_read("scores", 1, &best, sizeof best);
 *     if (score > best) save_write("scores", 1, &score, sizeof score);
 */

/* Replaces the file whole or not at all. `name` has at most 59 characters. */
bool save_write(const char *name, unsigned version, const void *data, size_t size);
/* Leaves `data` alone and returns false unless the file is there, with this version and size. */
bool save_read(const char *name, unsigned version, void *data, size_t size);

#endif
