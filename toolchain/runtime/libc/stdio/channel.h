/* The machine's channel to the console and the disk. */
#ifndef CHANNEL_H
#define CHANNEL_H

#include <vc3.h>

/* Carries out one VC3_IO_ command, and returns its result or a negative VC3_IO_ERROR_ code. */
static inline long channel_command(char command, char handle, const void *address, long length)
{
    VC3_IO_ADDRESS = (void *)address;
    VC3_IO_LENGTH = length;
    VC3_IO_HANDLE = handle;
    __asm__ volatile("" ::: "memory"); /* the device reads and writes memory behind the compiler's back */
    VC3_IO_COMMAND = command;
    __asm__ volatile("" ::: "memory");
    return VC3_IO_RESULT;
}

#endif
