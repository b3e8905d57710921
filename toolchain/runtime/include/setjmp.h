/* Jumps out of nested calls. */
#ifndef _SETJMP_H
#define _SETJMP_H

/* The four callee-saved register pairs, the stack pointer and the return address. */
typedef unsigned long jmp_buf[6];

__attribute__((__returns_twice__)) int setjmp(jmp_buf);
_Noreturn void longjmp(jmp_buf, int value);
#define setjmp setjmp

#endif
