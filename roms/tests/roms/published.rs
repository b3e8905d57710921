//! Programs that use only what the machine's author has published, and how runs end.

use sd8516_isa::Word;
use sd8516_machine::{End, Fault};

use crate::bench::Bench;

fn output(source: &str, stdin: &str) -> String {
    let mut bench = Bench::with_source(source).with_stdin(stdin);
    assert_eq!(bench.finish(), End::Exit(0));
    bench.stdout().into()
}

#[test]
fn a_greeting_reaches_the_host_and_the_screen_from_each_usual_origin() {
    for origin in ["$000100", "$C000", "$030100"] {
        let mut bench = Bench::with_source(&format!(
            r#".address {origin}
                LDAH $10
                INT 0x10
                LDBLX @first
                LDAH $66
                INT 0x05
                LDELM @second
                LDAH $18
                INT $10
                RET
            first:  .bytes "Hello,", 13, 10, 0
            second: .bytes "world", 13, 10, 13, 10, "!", 0"#
        ));
        assert_eq!(bench.finish(), End::Exit(0));
        assert_eq!(bench.stdout(), "Hello,\nworld\n\n!");
        assert_eq!([0, 1, 2, 3].map(|row| bench.screen_row(row)), ["Hello,", "world", "", "!"]);
    }
}

#[test]
fn a_basic_line_names_the_entry() {
    let source = r#".address $000100
        .bytes $FB, $0A, $00, "SYS 288", $00, $00, $00
        .address 288
            LDELM @text
            LDAH $18
            INT $10
            RET
        text: .asciz "entered""#;
    assert_eq!(output(source, ""), "entered");
}

#[test]
fn keys_come_from_standard_input_and_a_lone_return_stays() {
    let echo = r#".address $C000
        again:
            LDAH $02
            INT $10
            JC @done
            STAL [@text]
            LDELM @text
            LDAH $18
            INT $10
            JMP @again
        done: HALT
        text: .bytes 0, 0"#;
    assert_eq!(output(echo, "a\r\nb\rc\r\r\n\r"), "a\nb\rc\r\n\r");
}

#[test]
fn waiting_for_a_key_sleeps_until_one_is_typed() {
    let mut bench = Bench::with_source(".address $C000\nLDAH $02\nINT $10\nHALT");
    assert!((0..10).all(|_| bench.frame(false).is_none()));
    assert!(bench.machine.cpu().instructions < 300);
    bench.type_text("q");
    assert_eq!((bench.finish(), bench.machine.cpu().get(Word::A)), (End::Exit(0), 0x0271));
}

#[test]
fn services_work_between_sef_and_clf() {
    let source = r#".address $C000
            SEF
            LDELM @number
            LDAH $62
            INT $05
            LDAL #'N'
            LDAH $11
            INT $05
            LDB #0
            LDAH $10
            INT $05
            CLF
            HALT
        number: .bytes "1985", 0"#;
    let mut bench = Bench::with_source(source);
    assert_eq!((bench.finish(), bench.machine.cpu().get(Word::B)), (End::Exit(0), 1985));
}

#[test]
fn a_program_at_the_reset_address_replaces_the_kernal() {
    let mut bench = Bench::with_source(".address $010100\nLDAL #'A'\nSTAL [$01F000]\nHALT");
    assert_eq!((bench.finish(), bench.machine.cpu().instructions), (End::Exit(0), 3));
    bench.frame(true);
    let pixels = &bench.machine.picture().pixels;
    assert_eq!(
        pixels[..8].iter().map(|&pixel| u8::from(pixel != 0)).collect::<Vec<_>>(),
        [0, 0, 1, 1, 0, 0, 0, 0]
    );
}

#[test]
fn the_frame_after_the_end_shows_all_that_was_plotted() {
    let mut bench = Bench::with_source(
        ".address $C000
            LDAL #3
            STAL [$01EF00]
            LDY #199
            LDC #15
        plot:
            LDX #319
            LDAH $01
            INT $18
            LDI #200
        delay:
            DEC I
            JNZ @delay
            DEC Y
            JNZ @plot
            RET",
    );
    assert_eq!(bench.finish(), End::Exit(0));
    let (cycles, frames) = (bench.machine.cpu().cycles, bench.machine.frames());
    bench.frame(true);
    assert_eq!((bench.machine.cpu().cycles, bench.machine.frames()), (cycles, frames));
    let lit = bench.machine.picture().pixels.iter().enumerate().filter(|(_, pixel)| **pixel != 0);
    assert!(lit.map(|(index, _)| index).eq((1..200).map(|y| y * 320 + 319)));
}

#[test]
fn each_way_to_end() {
    let end = |body: &str| {
        let mut bench =
            Bench::with_source(&format!(".include \"vc3.inc\"\n.address $C000\n{body}"));
        bench.machine.limit_cycles(100_000);
        (bench.finish(), bench.machine.cpu().cycles)
    };
    assert_eq!(end("POKE BYTE [SYSTEM_EXIT], #7").0, End::Exit(7));
    assert_eq!(end("POKE BYTE [SYSTEM_QUIT], #9").0, End::Quit(9));
    assert_eq!(end("DIV A, B").0, End::Fault(Fault::DivisionByZero));
    assert_eq!(end("again: YIELD\nJMP again"), (End::CycleLimit, 100_000));
}
