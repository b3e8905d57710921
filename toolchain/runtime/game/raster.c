/* Raster handlers as ordinary C functions. */
#include <sd8516.h>

static void (*volatile current_handler)(void);

__attribute__((interrupt)) static void on_raster(void) { current_handler(); }

void raster_at(int line, void (*handler)(void)) {
    if (!handler) {
        VC3_IRQ_ENABLE &= ~VC3_IRQ_RASTER;
        return;
    }
    current_handler = handler;
    VC3_VIDEO_RASTER = line;
    if (!(VC3_IRQ_ENABLE & VC3_IRQ_RASTER)) {
        uint32_t entry = (uint32_t)on_raster;
        volatile uint8_t *vector = (volatile uint8_t *)VC3_VECTOR_RASTER;
        vector[0] = entry;
        vector[1] = entry >> 8;
        vector[2] = entry >> 16;
        VC3_IRQ_ENABLE |= VC3_IRQ_RASTER;
    }
}
