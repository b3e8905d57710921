//! Inline assembly's constraints, clobbers and mistakes.

use sd8516_codegen::{Goal, generate};

use crate::guest::{options, run_c, translate_c};

fn run(body: &str, n: u64) -> [u64; 3] {
    run_c(&format!("long global = 40;\nlong long test(long long n) {{ {body} }}"), n)
}

#[test]
fn registers_take_the_width_of_their_operands() {
    let body = r#"
        unsigned char byte = 200; unsigned word = 0x1234; long pair = 1;
        asm("ADD %0, #100\n ROL %1, #8\n SHL %2, #20\n ADD %3, %3" : "+r"(byte), "+r"(word), "+r"(pair), "+r"(n));
        return n + pair + word + byte;"#;
    assert_eq!(run(body, 1 << 40), [(1 << 41) + (1 << 20) + 0x3412 + 44; 3]);
}

#[test]
fn memory_and_immediate_operands() {
    let body = r#"
        long local = 2, sum, *address;
        asm("LD%0 %2\n ST%0 %1\n ADD %0, %3" : "=&r"(sum), "=m"(local) : "m"(global), "i"(-3));
        asm("MOV %0, %1" : "=r"(address) : "i"(&global));
        return sum + local + *address;"#;
    assert_eq!(run(body, 0), [37 + 40 + 40; 3]);
}

#[test]
fn named_registers_of_every_shape() {
    let body = r#"
        unsigned both; long loaded; unsigned char high; long *next;
        asm("MOV %0, A\n LDXY [ELM]\n INC ELM\n MOV BH, #9"
            : "=r"(both), "={XY}"(loaded), "={BH}"(high), "={ELM}"(next)
            : "{AH}"(0x12), "{AL}"((char)n), "{ELM}"(&global) : "memory");
        return (both * 256LL + loaded) * 256 + high + ((char *)next - (char *)&global) * 16;"#;
    assert_eq!(run(body, 0xF4), [0x12F4_2819; 3]);
}

#[test]
fn modifiers_name_parts_and_labels_are_unique() {
    let body = r#"
        #define PICK(result, from) asm("JMP over%=\n HALT\n over%=: MOV %0, %u1\n MOV %h0, %b1" : "=&r"(result) : "r"(from))
        unsigned first, second;
        PICK(first, (long)n);
        PICK(second, (long)(n >> 32));
        return first * 0x10000LL + second;"#;
    assert_eq!(run(body, 0x1122_3344_5566_7788), [0x8866_4422; 3]);
}

#[test]
fn values_avoid_clobbered_registers() {
    let body = r#"
        long a = n + 1, b = n * 3, c = n ^ 5, kept;
        asm volatile("MOV ABCD, #0\n MOV XY, #0\n MOV IJ, #0\n MOV KT, #0\n MOV EL, #0\n MOV %0, %1"
            : "=r"(kept) : "r"(a) : "ABCD", "XY", "i", "J", "KT", "EL", "cc");
        return a + b + c + kept;"#;
    assert_eq!(run(body, 2), [3 + 6 + 7 + 3; 3]);
}

#[test]
fn a_naked_function_is_only_its_assembly() {
    let source = r#"
        __attribute__((naked, noinline)) static int twice(int x) { asm("ADD A, A\n RET"); }
        long long test(long long n) { return twice(n) + twice(1); }"#;
    assert_eq!(run_c(source, 20), [42; 3]);
}

#[test]
fn mistakes_are_reported_at_their_line() {
    let nine_pairs = r#"asm("" : : "r"(p[0]), "r"(p[1]), "r"(p[2]), "r"(p[3]), "r"(p[4]), "r"(p[5]), "r"(p[6]), "r"(p[7]), "r"(p[8]));"#;
    for (statement, message) in [
        (r#"asm("" : : "i"(p));"#, r#"the operand for "i" is not a constant"#),
        (r#"asm("" : : "{SP}"(p));"#, "`SP` is not a register that an operand can be in"),
        (r#"asm("" : : "{AB}"(p), "{B}"(1));"#, "B overlaps another input's register"),
        (r#"asm("" : : : "eax");"#, "unknown register `eax` in the clobber list"),
        (r#"asm("%q0" : : "r"(p));"#, "unknown operand modifier `q`; use b, h, w, u or c"),
        (
            r#"asm("" : : : "M"); volatile char array[*p]; array[0] = 1;"#,
            "LM holds the frame in a function with alloca or a variable-length array, so assembly cannot have it",
        ),
        (nine_pairs, "inline assembly needs more registers than there are"),
    ] {
        let module = translate_c(&format!("void f(long *p)\n{{\n{statement}\n}}"), Goal::Speed);
        let error = generate(&module, &options(Goal::Speed)).unwrap_err();
        assert_eq!((error.message.as_str(), error.line), (message, 3));
    }
}
