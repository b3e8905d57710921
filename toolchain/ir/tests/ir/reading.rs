//! What other compilers write: odd widths, aggregates, intrinsics and another data layout.

use sd8516_ir::{Block, llvm};

use crate::{expect, parse};

const RISCV: &str = "target datalayout = \"e-m:e-p:32:32-i64:64-n32-S128\"\n";

/// The value of `%r`, which the reader works out as it goes, since every operand is a constant.
fn value_of(ty: &str, code: &str) -> u64 {
    let module = parse("a.ll", &format!("define {ty} @f() {{\n{code}\nret {ty} %r\n}}"));
    let function = module.bodies().next().unwrap().1;
    function.as_const(function[Block::ENTRY].terminator.operand().unwrap()).expect(code)
}

#[test]
fn integers_of_every_width_compute_as_llvm_says() {
    for bits in [1u32, 3, 8, 12, 16, 24, 32, 33, 48, 64] {
        let (ty, mask) = (format!("i{bits}"), (1i128 << bits) - 1);
        let (least, greatest) = (-(mask + 1) / 2, mask / 2);
        let numbers = [least, (-3).max(least), -1, 0, 1.min(greatest), greatest / 3, greatest];
        for (a, b) in numbers.into_iter().flat_map(|a| numbers.map(|b| (a, b))) {
            let (ua, ub, count) = (a & mask, b & mask, (b & mask) % i128::from(bits));
            let call = |name: &str, more: &str| {
                format!("%r = call {ty} @llvm.{name}.{ty}({ty} {a}{more})")
            };
            let second = format!(", {ty} {b}");
            let mut cases = vec![
                (format!("%r = sub {ty} {a}, {b}"), a - b),
                (format!("%r = mul {ty} {a}, {b}"), a * b),
                (format!("%r = ashr {ty} {a}, {count}"), a >> count),
                (call("smin", &second), a.min(b)),
                (call("umax", &second), ua.max(ub)),
                (call("abs", ", i1 false"), a.abs()),
                (call("sadd.sat", &second), (a + b).clamp(least, greatest)),
                (call("ssub.sat", &second), (a - b).clamp(least, greatest)),
                (call("usub.sat", &second), (ua - ub).max(0)),
                (call("ctlz", ", i1 false"), (ua.leading_zeros() + bits - 128).into()),
                (call("cttz", ", i1 false"), ua.trailing_zeros().min(bits).into()),
                (call("bitreverse", ""), ua.reverse_bits() >> (128 - bits)),
            ];
            if bits > 1 {
                cases.push((
                    call("fshl", &format!("{second}, {ty} {count}")),
                    ua << count | ub >> (i128::from(bits) - count),
                ));
            }
            if b > 0 {
                cases.push((format!("%r = srem {ty} {a}, {b}"), a % b));
            }
            for (code, expected) in cases {
                assert_eq!(i128::from(value_of(&ty, &code)), expected & mask, "{code}");
            }
            for (name, exact) in [
                ("sadd", a + b),
                ("smul", a * b),
                ("usub", ua - ub),
                ("umul", ua.saturating_mul(ub)),
            ] {
                let pair = format!("{{ {ty}, i1 }}");
                let code = format!(
                    "%p = call {pair} @llvm.{name}.with.overflow.{ty}({ty} {a}{second})\n%r = extractvalue {pair} %p, 1"
                );
                let allowed = if name.starts_with('s') { least..=greatest } else { 0..=mask };
                assert_eq!(value_of("i1", &code) == 0, allowed.contains(&exact), "{code}");
            }
        }
    }
}

#[test]
fn float_classes_are_told_apart() {
    let classes = [
        "0x7FF4000000000000",
        "0x7FF8000000000000",
        "0xFFF0000000000000",
        "-1.0",
        "-4.9e-324",
        "-0.0",
        "0.0",
        "4.9e-324",
        "1.0",
        "0x7FF0000000000000",
    ];
    for (class, number) in classes.iter().enumerate() {
        for asked in 0..classes.len() {
            let code =
                format!("%r = call i1 @llvm.is.fpclass.f64(double {number}, i32 {})", 1 << asked);
            assert_eq!(value_of("i1", &code) == 1, class == asked, "{code}");
        }
    }
}

#[test]
fn a_module_keeps_its_own_layout_and_meets_our_int() {
    let text = r#"
        %outer = type { i8, %inner }
        %inner = type { i16, i64 }
        declare i32 @putchar(i32)

        ; CHECK: define void @pair(ptr sret([8 x i8]) align 1 %a0, i32 %a1, i32 %a2)
        define [2 x i32] @pair([2 x i32] %both) {
          ret [2 x i32] %both
        }

        ; CHECK: define i16 @main(i16 %a0, ptr %a1)
        ; CHECK: getelementptr inbounds i8, ptr %a1, i32 8
        ; CHECK-NEXT: getelementptr inbounds i8, ptr {{.*}}, i32 8
        ; CHECK-NEXT: load i16
        ; CHECK: load i8
        ; CHECK: call i16 @putchar(i16
        define i32 @main(i32 %count, ptr %p) {
          %at = getelementptr inbounds %outer, ptr %p, i32 0, i32 1, i32 1
          %three = load i24, ptr %at, align 8, !tbaa !0
          %wide = sext i24 %three to i32
          %r = tail call i32 @putchar(i32 noundef %wide) #0
          ret i32 %r
        }
        attributes #0 = { nounwind }
        !0 = !{!"anything"}
    "#;
    let module = parse("a.ll", &format!("{RISCV}{text}"));
    expect(text, &module);
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let in_function = |code: &str| format!("define void @f(ptr %p) {{\n{code}\nret void\n}}");
    let cases = [
        (in_function("%v = load <4 x i8>, ptr %p"), "2:11: a vector type is not supported"),
        (in_function("%v = load i128, ptr %p"), "a value of type i128 is not supported"),
        (in_function("%v = load fp128, ptr %p"), "the type fp128 is not supported"),
        (
            in_function("%v = atomicrmw add ptr %p, i8 1 seq_cst"),
            "the instruction 'atomicrmw' is not supported",
        ),
        (
            in_function("call void @llvm.eh.sjlj.longjmp(ptr %p)"),
            "the intrinsic llvm.eh.sjlj.longjmp is not supported",
        ),
        (in_function("store i8 %missing, ptr %p"), "2:10: %missing is not defined"),
        (in_function("first:\n%v = phi ptr [ %p, %first ]"), "a phi is misplaced"),
        (in_function("store i8 %p, ptr %p"), "'p' does not have the type"),
        (
            in_function("%a = add i8 %b, 1\n%b = add i8 %a, 1"),
            "an operand does not dominate its use",
        ),
        (
            in_function(
                "br label %b\na:\n%v = load i8, ptr %p\nbr label %b\nb:\nstore i8 %v, ptr %p",
            ),
            "its block is never reached",
        ),
        (
            ["a", "b", "c"]
                .map(|name| {
                    format!(
                        "@{name} = global {{[16000000 x i8], i8}} {{[16000000 x i8] undef, i8 1}}\n"
                    )
                })
                .concat(),
            "3:1: the initialised globals come to more than 32 MiB",
        ),
        (in_function("call void @g()"), "@g is not declared"),
        (
            format!("{RISCV}declare i32 @printf(ptr, ...)"),
            "'printf' is not supported here: this module's int has 32 bits",
        ),
        ("target datalayout = \"e-m:e-i64:64\"".into(), "pointers do not have 32 bits"),
        ("target datalayout = \"E-p:32:32\"".into(), "big-endian"),
        (
            format!("@x = global {} zeroinitializer", "[1 x ".repeat(100_000)),
            "nests more than 100 deep",
        ),
        ("%t = type { %t }\n@x = global %t zeroinitializer".into(), "nests more than 100 deep"),
        (
            "@x = global [4000000000 x i64] zeroinitializer".into(),
            "larger than the machine's memory",
        ),
    ];
    for (text, expected) in cases {
        let message = llvm::parse("a.ll", &text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
