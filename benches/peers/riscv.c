/* What picolibc needs from a system, for qemu-riscv32 or, with -DON_VIRT_BOARD, for QEMU's "virt" board. */
#include <picolibc.h>
#include <picotls.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv);

#ifdef ON_VIRT_BOARD
static void emit(const char *bytes, size_t count)
{
    while (count--)
        *(volatile char *)0x10000000 = *bytes++;
}

/* Under -icount shift=0 this counter advances by one for each instruction. */
static uint64_t instructions(void)
{
    uint32_t high, low, again;
    do
        __asm__ volatile(".option push\n.option arch, +zicsr\ncsrr %0, minstreth\ncsrr %1, minstret\n"
                         "csrr %2, minstreth\n.option pop"
                         : "=r"(high), "=r"(low), "=r"(again));
    while (high != again);
    return (uint64_t)high << 32 | low;
}

static uint64_t instructions_at_start;

/* The output's last 16 characters are the count of instructions, in hexadecimal. */
static void stop(int status)
{
    uint64_t count = instructions() - instructions_at_start;
    for (int shift = 60; shift >= 0; shift -= 4)
        emit(&"0123456789abcdef"[count >> shift & 15], 1);
    *(volatile uint32_t *)0x100000 = status ? (uint32_t)status << 16 | 0x3333 : 0x5555;
}
#else
static void system_call(long number, long first, const void *second, long third)
{
    register long a0 __asm__("a0") = first, a2 __asm__("a2") = third, a7 __asm__("a7") = number;
    register const void *a1 __asm__("a1") = second;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
}

static void emit(const char *bytes, size_t count) { system_call(64, 1, bytes, count); }
static void stop(int status) { system_call(93, status, NULL, 0); }
#endif

static char pending[4096];
static size_t pending_count;

static int flush(FILE *stream)
{
    (void)stream;
    emit(pending, pending_count);
    pending_count = 0;
    return 0;
}

static int put(char c, FILE *stream)
{
    if (pending_count == sizeof pending)
        flush(stream);
    pending[pending_count++] = c;
    return (unsigned char)c;
}

static int get(FILE *stream) { return (void)stream, _FDEV_EOF; }
static int discard(char c, FILE *stream) { return (void)stream, (unsigned char)c; }

static FILE console = FDEV_SETUP_STREAM(put, get, flush, _FDEV_SETUP_RW);
static FILE errors = FDEV_SETUP_STREAM(discard, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdin = &console, *const stdout = &console, *const stderr = &errors;

void _exit(int status)
{
    flush(stdout);
    for (;;)
        stop(status);
}

void __libc_init_array(void);
extern char __tls_base[];

__attribute__((used)) static void start(void)
{
    static char *arguments[] = {"program", NULL};
#ifdef ON_VIRT_BOARD
    instructions_at_start = instructions();
#endif
    _set_tls(__tls_base);
    __libc_init_array();
    exit(main(1, arguments));
}

__asm__(".pushsection .text.start, \"ax\"\n.global _start\n_start:\n"
        ".option push\n.option norelax\nla gp, __global_pointer$\n.option pop\n"
        "la sp, __stack\nj start\n.popsection");
