//! Frames that are out of the ordinary.

use sd8516_codegen::{Goal, generate};
use sd8516_isa::{Pair, VECTOR_TABLE};

use crate::guest::{GOALS, Guest, assemble, compile_c, options, parse, run_c};

#[test]
fn a_frame_over_64_kib() {
    let source = "
        __attribute__((noinline)) void fill(char *p, long n, char c) { while (n--) *p++ = c; }
        __attribute__((noinline)) long sum(long a, long b, long c, long d, long on_stack) {
            char first[70000], second[80000];
            fill(first, sizeof first, 1);
            fill(second, sizeof second, 2);
            return first[69999] + second[a] + second[79999] + b + c + d + on_stack;
        }
        long long test(long long n) { return sum(n, 10, 100, 1000, 10000); }";
    assert_eq!(run_c(source, 70_000), [11_115; 3]);
}

#[test]
fn a_frame_larger_than_memory_is_refused() {
    let module = parse(
        "declare void @use(ptr, ptr)
        define void @f() {
            %a = alloca [9000000 x i8]
            %b = alloca [9000000 x i8]
            call void @use(ptr %a, ptr %b)
            ret void
        }",
    );
    let error = generate(&module, &options(Goal::Speed)).unwrap_err();
    assert_eq!(error.message, "the local variables of `f` need more than the machine's 16 MiB");
}

#[test]
fn variable_length_arrays_leave_room_for_stack_arguments() {
    let source = "
        __attribute__((noinline)) long last(int n, ...) {
            __builtin_va_list rest;
            __builtin_va_start(rest, n);
            long value = 0;
            while (n--) value = __builtin_va_arg(rest, long);
            return value;
        }
        long long test(long long n) {
            long total = 0;
            for (int round = 0; round < 1000; round++) {
                volatile long numbers[n + round % 3];
                numbers[0] = 5;
                total += last(3, 1L, 2L, numbers[0]);
                total += numbers[0];
            }
            return total;
        }";
    // Without each round's array being given back, the stack would run over the program.
    assert_eq!(run_c(source, 1000), [10_000; 3]);
}

#[test]
fn aligned_locals_are_aligned() {
    let source = "
        long long test(long long n) {
            _Alignas(256) char page[3];
            char *volatile address = page;
            return (long)address % 256 + n;
        }";
    assert_eq!(run_c(source, 7), [7; 3]);
}

#[test]
fn an_interrupt_handler_changes_no_register() {
    let source = "
        long product = 3;
        void spoil(void);
        __attribute__((interrupt)) void handler(void) { long kept = product; spoil(); product = kept * 5; }";
    let assembly = "
        .global spoil, test
        spoil: MOV AB, #0
            MOV CD, #0
            MOV XY, #0
            MOV IJ, #0
            RET
        test: INT $40
            RET";
    for goal in GOALS {
        let mut guest = Guest::link(vec![compile_c(source, goal), assemble(assembly)]);
        guest
            .memory
            .write(VECTOR_TABLE + 3 * 0x40, &guest.address_of("handler").to_le_bytes()[..3]);
        assert_eq!(
            guest.call("test", 0x1111_2222_3333_4444, 0x5555_6666_7777_8888),
            Ok(0x1111_2222_3333_4444)
        );
        assert_eq!(
            [Pair::XY, Pair::IJ].map(|pair| guest.cpu.get(pair)),
            [0x7777_8888, 0x5555_6666]
        );
        assert_eq!(guest.memory.bytes_from(guest.address_of("product"))[0], 15);
    }
}

#[test]
fn values_from_before_setjmp_survive_longjmp() {
    // The later values would take over the slots of the earlier ones, which look dead by then.
    let source = "
        __attribute__((returns_twice)) int save(void);
        _Noreturn void restore(void);
        volatile long source, sink;
        void opaque(void);
        #define SIX(each) each(a) each(b) each(c) each(d) each(e) each(f)
        #define DEFINE(x) long x = ++source;
        #define ADD(x) + x
        long long test(long long n) {
            SIX(DEFINE)
            if (save()) return n SIX(ADD);
            { SIX(DEFINE) opaque(); sink = 0 SIX(ADD); }
            restore();
        }";
    let assembly = "
        .global save, restore, opaque
        save: PUSH {KT, EF, GZ, LM}
            MOV AB, @state
            MOV CD, SP
            MEMCOPY AB, CD, #20
            STCD [@state + 20]
            ADD SP, #16
            MOV A, #0
        opaque: RET
        restore: LDAB [@state + 20]
            MOV SP, AB
            MOV CD, @state
            MEMCOPY AB, CD, #20
            POP {KT, EF, GZ, LM}
            MOV A, #1
            RET
        .section .bss
        state: .zero 24";
    for goal in GOALS {
        let mut guest = Guest::link(vec![compile_c(source, goal), assemble(assembly)]);
        assert_eq!(guest.call("test", 100, 0), Ok(121), "{goal:?}");
    }
}
