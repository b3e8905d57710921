//! Prints the map for C, for assembly and for the manual.

use crate::{Entry, Kind, Origin, SECTIONS, Section};

/// `<vc3.h>`. Each name has the prefix `VC3_`: a register is an lvalue, an area a pointer to bytes.
pub fn c_header() -> String {
    let body = print(
        |section| format!("\n/* {} */\n", section.title),
        |entry| {
            format!("/* {} */\n#define VC3_{} {}\n", entry.doc, entry.name, c_expression(entry))
        },
    );
    format!(
        "/* The VC-3 memory map. Generated. */\n#ifndef _VC3_H\n#define _VC3_H\n{body}\n#endif\n"
    )
}

/// `vc3.inc`: an `.equ` for each name, without a prefix.
pub fn assembly_constants() -> String {
    let body = print(
        |section| format!("\n; {}\n", section.title),
        |entry| format!(".equ {} {} ; {}\n", entry.name, number(entry), entry.doc),
    );
    format!("; The VC-3 memory map. Generated.\n{body}")
}

/// The manual's page, in Markdown.
pub fn manual() -> String {
    let body = print(
        |section| {
            format!(
                "\n## {}\n\n| name | address or value | bytes | | meaning |\n|---|---|---|---|---|\n",
                section.title
            )
        },
        |entry| {
            let size = if entry.kind == Kind::Value {
                String::new()
            } else {
                entry.kind.size().to_string()
            };
            let origin = if entry.origin == Origin::Published { "P" } else { "" };
            format!(
                "| `{}` | {} | {size} | {origin} | {} |\n",
                entry.name,
                number(entry),
                entry.doc
            )
        },
    );
    format!("{MANUAL_INTRODUCTION}{body}")
}

const MANUAL_INTRODUCTION: &str = "\
# Memory map

This page is generated from `machine/map` by `SD8516_ACCEPT=1 cargo test -p sd8516-roms`.
**P** marks what the machine's author has published; the rest is ours.

Assembly gets these names from `.include \"vc3.inc\"`. C gets them from `<vc3.h>` with the prefix `VC3_`, where a register
is a variable and an area is a pointer to bytes. Numbers are little-endian.

Reading never has a side effect. A register that makes something happen does so when its last byte is written.
[Devices](devices.md), [Video](video.md) and [KERNAL](kernal.md) explain how the registers work together.
";

fn print(heading: impl Fn(&Section) -> String, line: impl Fn(&Entry) -> String) -> String {
    SECTIONS
        .iter()
        .map(|section| heading(section) + &section.entries.iter().map(&line).collect::<String>())
        .collect()
}

fn number(entry: &Entry) -> String {
    if entry.value > 0xFFFF || entry.kind != Kind::Value {
        format!("${:06X}", entry.value)
    } else {
        entry.value.to_string()
    }
}

fn c_expression(entry: &Entry) -> String {
    let address = format!("0x{:06X}UL", entry.value);
    let integer = |size| match size {
        1 => "char",
        2 => "short",
        4 => "long",
        _ => "long long",
    };
    match entry.kind {
        Kind::Area(_) => format!("((volatile unsigned char *){address})"),
        Kind::Unsigned(size) => format!("(*(volatile unsigned {} *){address})", integer(size)),
        Kind::Signed(size) => format!("(*(volatile signed {} *){address})", integer(size)),
        Kind::Pointer => format!("(*(const volatile void *volatile *){address})"),
        Kind::Value if entry.value < 0 => format!("({})", entry.value),
        Kind::Value => entry.value.to_string(),
    }
}
