/* Waits for each frame by reading the frame counter. */
#include <vc3.h>

int main(void)
{
    for (;;) {
        unsigned long frame = VC3_VIDEO_FRAME;
        while (VC3_VIDEO_FRAME == frame)
            continue;
    }
}
