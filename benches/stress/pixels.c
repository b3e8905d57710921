/* Writes every byte of the frame buffer, over and over. Time it with the picture being drawn. */
#include <vc3.h>

int main(void)
{
    VC3_VIDEO_MODE = 7;
    for (unsigned char shade = 0;; shade++)
        for (unsigned at = 0; at < 64000u; at++)
            ((volatile unsigned char *)0x20000)[at] = shade + at;
}
