//! The manual's instruction reference, made from the tables.

use std::fmt::Write;

use crate::pattern::{Class, Extension, Mode, Number, Pattern};
use crate::{Condition, Form, Op, Status, all_forms, forms};

const OPERATIONS: &str = "\
# Instructions

This page is generated from the instruction table. [The processor](cpu.md) explains operands and cycles.

`a`, `b` and `c` are the operands in order; the register in the name of `LD` and `ST` is `a`. *cc* is a condition.

| instruction | meaning | flags read | flags set | bytes |
|---|---|---|---|---|
";

const CONDITIONS: &str = "
## Conditions

| *cc* | after `CMP a, b` | flags read |
|---|---|---|
";

const ENCODINGS: &str = "
## Encodings

An instruction is a head and a tail. The head is the opcode below, with the operands' small fields in its last bits, in
operand order. The tail holds their whole-byte numbers, little-endian: `u` unsigned, `s` signed, `rel` counted from the
next instruction. A range such as `0..30/2` is a small field of even numbers. An index takes its register, then a sign
bit and two bits of scale `n`. A pair, or an index of fixed scale, has no sign bit.

| register field | bits | holds |
|---|---|---|
| `low`, `word` | 4 | the register's number |
| `byte` | 5 | a low byte, or 16 + a high byte |
| `pair` | 3 | AB, CD, XY, IJ, KT, EF, GZ, LM |
| `far` | 8 | the bank's register, then the offset's |
| `plain` | 6 | a byte, 32 + a word, or 48 + a pair |
| `any` | 9 | a `plain`, 56 for ABCD, or 256 + a `far` |
| `narrow`, `pointer` | 9 | an `any` of up to 32 bits, or of 16 to 32 |
| `source`, `base` | 9 | an `any` or a `pointer`, or 57 for SP |

| operands | bytes | opcodes, in hexadecimal |
|---|---|---|
";

/// The text of `docs/instructions.md`.
pub fn manual() -> String {
    let mut page = String::from(OPERATIONS);
    for op in Op::all()
        .into_iter()
        .filter(|op| op.condition().is_none_or(|first| first == Condition::ALL[0]))
    {
        let (name, reads) = match op.condition() {
            Some(_) => (format!("`{}`*cc*", op.stem()), "*cc*".into()),
            None => (format!("`{op}`"), flags(op.flags_read())),
        };
        let (shortest, longest) = (forms(op)[0].length(), forms(op)[forms(op).len() - 1].length());
        let bytes = if shortest == longest {
            shortest.to_string()
        } else {
            format!("{shortest}-{longest}")
        };
        let _ = writeln!(
            page,
            "| {name} | {} | {reads} | {} | {bytes} |",
            op.summary(),
            flags(op.flags_written())
        );
    }
    page += CONDITIONS;
    for condition in Condition::ALL {
        let names = condition.suffixes().join("`, `");
        let _ = writeln!(
            page,
            "| `{names}` | {} | {} |",
            meaning(condition),
            flags(condition.flags_read())
        );
    }
    page += ENCODINGS;
    let mut rows: Vec<(String, &Form)> =
        all_forms().iter().map(|form| (operands(form), form)).collect();
    rows.sort_by_key(|(operands, form)| (operands.clone(), form.length(), form.op));
    for row in rows.chunk_by(|a, b| a.0 == b.0 && a.1.length() == b.1.length()) {
        let opcodes: Vec<String> =
            row.iter().map(|(_, form)| format!("{} {}", form.op, opcode(form))).collect();
        let _ = writeln!(page, "| {} | {} | {} |", row[0].0, row[0].1.length(), opcodes.join(", "));
    }
    page
}

fn flags(status: Status) -> String {
    status.iter_names().map(|(name, _)| name).collect()
}

fn meaning(condition: Condition) -> &'static str {
    use Condition::*;
    match condition {
        Equal => "a = b",
        NotEqual => "a ≠ b",
        AboveOrEqual => "a ≥ b, unsigned",
        Below => "a < b, unsigned",
        Above => "a > b, unsigned",
        BelowOrEqual => "a ≤ b, unsigned",
        GreaterOrEqual => "a ≥ b, signed",
        Less => "a < b, signed",
        Greater => "a > b, signed",
        LessOrEqual => "a ≤ b, signed",
        Negative => "the top bit of a - b is set",
        NotNegative => "it is clear",
        Overflow => "a - b overflows, signed",
        NoOverflow => "it does not",
    }
}

fn opcode(form: &Form) -> String {
    let tail: u32 = form.patterns().iter().map(|pattern| pattern.tail_bytes()).sum();
    form.with_fields(0, 0)[..form.length() - tail as usize]
        .iter()
        .map(|byte| format!("{byte:02X}"))
        .collect()
}

fn operands(form: &Form) -> String {
    let each = form.patterns().iter().map(|pattern| match *pattern {
        Pattern::Reg(registers) => class(registers),
        Pattern::Imm(constant) => format!("#{}", number(constant)),
        Pattern::Mem(None, mode) => address(mode),
        Pattern::Mem(Some(width), mode) => format!("{} {}", width.keyword(), address(mode)),
        Pattern::Pairs => "{pairs}".into(),
    });
    if form.patterns().is_empty() {
        "none".into()
    } else {
        format!("`{}`", each.collect::<Vec<_>>().join(", "))
    }
}

fn class(class: Class) -> String {
    if class == Class::Sp { "SP".into() } else { format!("{class:?}").to_lowercase() }
}

fn number(number: Number) -> String {
    match number {
        Number::Small { bits: 0, first, .. } => first.to_string(),
        Number::Small { bits, first, step: 1 } => format!("{first}..{}", first + (1 << bits) - 1),
        Number::Small { bits, first, step } => {
            format!("{first}..{}/{step}", first + ((1 << bits) - 1) * i16::from(step))
        }
        Number::Tail { bytes, extension: Extension::Unsigned } => format!("u{}", 8 * bytes),
        Number::Tail { bytes, extension: Extension::Signed } => format!("s{}", 8 * bytes),
        Number::Tail { bytes, extension: Extension::Relative } => format!("rel{}", 8 * bytes),
    }
}

fn address(mode: Mode) -> String {
    let index = mode.index.map(|index| {
        format!("{}*{}", class(index.class), index.scale.map_or("n".into(), |n| n.to_string()))
    });
    let displacement = Some(number(mode.displacement)).filter(|text| text != "0");
    let terms: Vec<String> =
        [mode.base.map(class), index, displacement].into_iter().flatten().collect();
    format!("[{}{}]", terms.join(" + "), if mode.post_increment { "+" } else { "" })
}
