#include <sd8516.h>

volatile int ticks;
int frames;

static void tick(void)
{
    ticks++;
}

static int twice(int n)
{
    return n + n;
}

int main(void)
{
    raster_at(1, tick);
    for (;;) {
        for (volatile int i = 0; i < 900; i++) {}
        frames = twice(frames) / 2 + 1;
        frame_wait();
    }
}
