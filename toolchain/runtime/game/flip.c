/* Double buffering. It has a file to itself because its page takes 64,000 bytes. */
#include <sd8516.h>

static uint8_t second_page[320UL * 200];

void frame_flip(void) {
    frame_wait();
    void *drawn = (void *)VC3_PPU_TARGET;
    VC3_VIDEO_BASE = drawn;
    VC3_PPU_TARGET = drawn == second_page ? (void *)VC3_FRAME_BUFFER : (void *)second_page;
}
