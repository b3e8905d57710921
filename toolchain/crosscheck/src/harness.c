/* Wraps a csmith program, so that both machines print its checksum the same way. */
#define NOT_PRINT_CHECKSUM
#define main csmith_main
#include PROGRAM
#undef main

#ifdef __AVR__
#include <avr/io.h>
static void put(char c)
{
    UCSR0B = 1 << TXEN0;
    while (!(UCSR0A & 1 << UDRE0)) {}
    UDR0 = c;
}
#else
#define put putchar
#endif

int main(void)
{
    int shift;
    csmith_main();
    put('=');
    for (shift = 28; shift >= 0; shift -= 4)
        put("0123456789abcdef"[(crc32_context >> shift) & 15]);
    put('\n');
#ifdef __AVR__
    __asm__ volatile("cli\n\tsleep");
#endif
    return 0;
}
