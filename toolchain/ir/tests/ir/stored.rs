//! A module survives its text form and its binary form, and damage to either is refused.

use sd8516_ir::{binary, link, llvm, verify};

use crate::{expect, parse};

const EVERYTHING: &str = include_str!("everything.ll");

#[test]
fn printing_and_reading_changes_nothing() {
    let module = parse("a.ll", EVERYTHING);
    let expected = r#"
        ; CHECK: module asm "start: RET"
        ; CHECK: @bytes = internal unnamed_addr constant [6 x i8] c"a\22\5C\00\FFz", align 1
        ; CHECK: @"odd name" = weak global {{.*}} c"\FE\FF", ptr getelementptr (i8, ptr @bytes, i32 3), [9 x i8] zeroinitializer }>, section ".mine", align 4
        ; CHECK: @llvm.global_ctors {{.*}} { i32 101, ptr @early, ptr null }
        ; CHECK: fcmp ord float {{.*}}, 0x7FF4000020000000
        ; CHECK: asm sideeffect "LD${0} $$FF ; 100% ${2:l} ${:uid}", "=&r,={AB},0,*m,~{memory}"
    "#;
    expect(expected, &module);
    let again = parse("a.ll", &llvm::print(&module));
    for symbol in module.symbols.iter() {
        let twin = &again[again.find(&symbol.name).unwrap()];
        // The numbers of assembly statements are not kept.
        let text = |module, symbol| {
            llvm::print_symbol(module, symbol)
                .lines()
                .filter(|line| !line.contains("%asm"))
                .collect::<String>()
        };
        assert_eq!((text(&module, symbol), symbol.used), (text(&again, twin), twin.used));
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_do_not_matter() {
    let saved_on_windows = format!("\u{feff}{}", EVERYTHING.trim_end().replace('\n', "\r\n"));
    for text in [saved_on_windows, EVERYTHING.replace('\n', "\r")] {
        assert_eq!(parse("a.ll", &text), parse("a.ll", EVERYTHING));
    }
}

#[test]
fn no_damaged_text_panics() {
    let words: Vec<&str> = EVERYTHING.split_inclusive([' ', '\n', '(', ',']).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for _ in 0..std::env::var("SD8516_SEEDS").map_or(3000, |count| count.parse().unwrap()) {
        let (mut damaged, place) = (words.clone(), rng.usize(..words.len()));
        match rng.u8(..8) {
            0 => damaged.truncate(place),
            1 => damaged[place] = "",
            _ => damaged[place] = rng.choice(&words).unwrap(),
        }
        refused += usize::from(
            llvm::parse("a.ll", &damaged.concat()).map(|module| llvm::print(&module)).is_err(),
        );
    }
    assert!(refused > 0);
}

#[test]
fn the_binary_form_keeps_everything() {
    let module = parse("a.ll", EVERYTHING);
    assert_eq!(binary::read(&binary::write(&module)), Ok(module));
}

#[test]
fn a_malformed_binary_with_a_good_checksum_is_refused_or_usable() {
    let bytes = binary::write(&parse("a.ll", EVERYTHING));
    let body = &bytes[binary::seal(&[]).len()..];
    let mut refused = 0;
    for (place, byte) in (0..body.len()).flat_map(|place| [0, 1, 7, 100].map(|byte| (place, byte)))
    {
        let changed = [&body[..place], &[byte], &body[place + 1..]].concat();
        let Ok(module) = binary::read(&binary::seal(&changed)) else { continue };
        if verify(&module).is_err() {
            refused += 1;
        } else if let Ok(mut linked) = link(vec![module]) {
            linked
                .symbols
                .iter_mut()
                .filter_map(|it| it.function_mut())
                .for_each(|it| it.compact());
            llvm::print(&linked);
        }
    }
    assert!(refused > 500, "{refused}");
}

#[test]
fn a_damaged_binary_is_refused() {
    let bytes = binary::write(&parse("a.ll", EVERYTHING));
    for place in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[place] ^= 4;
        assert!(binary::read(&damaged).is_err() && binary::read(&bytes[..place]).is_err());
    }
    let newer = [&bytes[..4], &[200], &bytes[5..]].concat();
    assert!(binary::read(&newer).unwrap_err().starts_with("the IR has version 200"));
}
