//! The debugger's expressions and `printf`, with compiled code as the oracle.

use crate::Folder;
use crate::debug::batch;

/// Each of `calls` is the arguments of a `printf` that prints one line.
fn prints_as_compiled(variables: &str, calls: &[String]) {
    let body: String = calls.iter().map(|call| format!("printf({call});\n")).collect();
    let script: String = calls.iter().map(|call| format!("printf {call}\n")).collect();
    let program = format!("#include <stdio.h>\n{variables}int main(void) {{\n{body}}}\n");
    let folder = Folder::with(&[("values.c", &program), ("script", &script)]);
    let compiled = folder.output("sd8516 run --headless -O0 -w -fwrapv values.c");
    let evaluated = folder.output("sd8516 debug --headless -w values.c < script");
    assert_eq!(evaluated.lines().count(), calls.len());
    for ((compiled, evaluated), call) in compiled.lines().zip(evaluated.lines()).zip(calls) {
        assert_eq!(compiled, evaluated, "{call}");
    }
}

#[test]
fn expressions_agree_with_compiled_code() {
    const TYPES: [&str; 9] = [
        "signed char",
        "unsigned char",
        "int",
        "unsigned",
        "long",
        "unsigned long",
        "long long",
        "unsigned long long",
        "_Bool",
    ];
    fn expression(random: &mut fastrand::Rng, depth: u32) -> String {
        let kind = if depth == 0 { random.u32(..2) } else { random.u32(..10) };
        let mut operand = || expression(random, depth - 1);
        let [left, right] = if kind < 2 { Default::default() } else { [operand(), operand()] };
        let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
        match kind {
            0 => format!("v{}", random.usize(..TYPES.len())),
            1 => pick(&[
                "7",
                "255",
                "32767",
                "32768",
                "0x8000",
                "40000u",
                "65536",
                "0xFFFFFFFF",
                "9L",
                "017",
            ])
            .into(),
            2 => format!("{}({left})", pick(&["-", "~", "!", "sizeof +"])),
            3 => format!("(({}){left})", pick(&TYPES)),
            4 => format!("({left} {} ({right} & 7))", pick(&["<<", ">>"])),
            5 => format!("({left} {} (({right} & 0x7FFF) | 1))", pick(&["/", "%"])),
            6 => format!("(v2 < v{} ? {left} : {right})", random.usize(..TYPES.len())),
            _ => format!(
                "({left} {} {right})",
                pick(&["+", "-", "*", "&", "|", "^", "<", ">=", "==", "&&", "||"])
            ),
        }
    }
    let mut random = fastrand::Rng::with_seed(8516);
    let expressions: Vec<_> = (0..300).map(|_| expression(&mut random, 3)).collect();
    let variables: String = (TYPES.iter().enumerate())
        .map(|(index, ty)| format!("{ty} v{index} = {};\n", random.i64(..)))
        .collect();
    let arguments = |it| format!(r#""%lld %d\n", (long long){it}, (int)sizeof(+{it})"#);
    prints_as_compiled(&variables, &Vec::from_iter(expressions.iter().map(arguments)));
}

#[test]
fn printf_agrees_with_the_library() {
    let reals = ["0.", "-1.5", "100000.", "999999.5", "1e20", "0.0001", "1.25e-7", "1e300 * 1e300"];
    let mut calls = Vec::new();
    for (letters, values) in
        [("duxXo", &["0", "255", "-8"][..]), ("feEgG", &reals), ("s", &["\"abcd\""])]
    {
        for letter in letters.chars() {
            for form in ["", "12", "-12", "012", "+.3", " 09.2", "#.3"] {
                calls
                    .extend(values.iter().map(|value| format!(r#""%{form}{letter}|\n", {value}"#)));
            }
        }
    }
    prints_as_compiled("", &calls);
}

#[test]
fn wide_bit_fields_wrap_as_in_the_program() {
    let source =
        "struct { unsigned long long w : 40; } b = {0xFEDCBA9876}; int main(void) { return b.w; }";
    let prints =
        "-ex 'p/x b.w << 8 >> 4' -ex 'p/x ~b.w' -ex 'p/x b.w * 16ULL' -ex 'p _Alignof(long)'";
    let expected = "$1 = 0xdcba98760\n$2 = 0x123456789\n$3 = 0xfedcba98760\n$4 = 1\n";
    assert_eq!(batch(source, ":", prints), expected);
}
