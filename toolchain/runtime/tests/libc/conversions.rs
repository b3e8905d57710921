//! `printf`, `scanf`, `strtod`, `strtoll` and `strftime` say what the host's C library says.

#![expect(unsafe_code, reason = "the host's C library is the reference")]

use std::ffi::{CStr, CString, c_char};

use fastrand::Rng;

use crate::guest::Guest;
use crate::inputs::{cases, floats, pattern};

/// A line for `tests/programs/convert.h`, and its right answer.
struct Case {
    request: String,
    answer: String,
}

fn assert_answers(cases: &[Case]) {
    let requests: String = cases.iter().map(|case| case.request.clone() + "\n").collect();
    let output = Guest::with_input(requests).output_of("#include \"convert.h\"\n");
    let output = String::from_utf8(output).unwrap();
    assert_eq!(output.lines().count(), cases.len());
    for (case, line) in cases.iter().zip(output.lines()) {
        assert_eq!(line, case.answer, "for {:?}", case.request);
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text).unwrap()
}

/// What `write` puts in a buffer of the size that it is told.
fn written(write: impl FnOnce(*mut c_char, usize)) -> String {
    let mut buffer = [0_u8; 2048];
    write(buffer.as_mut_ptr().cast(), buffer.len());
    CStr::from_bytes_until_nul(&buffer).unwrap().to_str().unwrap().into()
}

/// `%`, flags, width and precision.
fn directive(rng: &mut Rng, flags: &str, longest: u32) -> String {
    let flags: String = flags.chars().filter(|_| rng.u8(..4) == 0).collect();
    let width = if rng.bool() { rng.u32(1..30).to_string() } else { String::new() };
    let most = rng.choice([0, 3, 20, longest]).unwrap();
    let precision = if rng.u8(..4) == 0 { String::new() } else { format!(".{}", rng.u32(..=most)) };
    format!("%{flags}{width}{precision}")
}

fn pick(rng: &mut Rng, choices: &str) -> char {
    rng.choice(choices.as_bytes()).map(|&byte| byte.into()).unwrap()
}

#[test]
fn printf_of_integers() {
    let mut rng = Rng::with_seed(4);
    // The guest's length modifier, the host's for the same size, and the size of the argument.
    let lengths =
        [("hh", "hh", 2), ("h", "h", 2), ("", "h", 2), ("l", "", 4), ("z", "", 4), ("ll", "ll", 8)];
    let case = |_| {
        let conversion = pick(&mut rng, "diouxX");
        let start =
            directive(&mut rng, if "oxX".contains(conversion) { "-#0" } else { "-+ 0" }, 30);
        let (ours, theirs, size) = rng.choice(lengths).unwrap();
        let value = if rng.u8(..8) == 0 { 0 } else { pattern(&mut rng) };
        let format = c_string(&format!("[{start}{theirs}{conversion}]"));
        // SAFETY: the format takes one integer, which is passed at the width that it names.
        let answer = written(|to, room| unsafe {
            match size {
                8 => libc::snprintf(to, room, format.as_ptr(), value),
                _ => libc::snprintf(to, room, format.as_ptr(), value as u32),
            };
        });
        Case { request: format!("{size}{value:x}|[{start}{ours}{conversion}]"), answer }
    };
    assert_answers(&(0..cases(3000)).map(case).collect::<Vec<_>>());
}

#[test]
fn printf_of_floats_rounds_correctly() {
    let mut rng = Rng::with_seed(5);
    let mut values: Vec<f64> = floats::<f64>(1000).iter().map(|triple| triple[1]).collect();
    values.retain(|value| !value.is_nan());
    // Short decimals and binary fractions are at or beside the ties.
    values.extend(
        (0..cases(1000)).map(|_| f64::from(rng.i32(-99999..=99999)) / 10_f64.powi(rng.i32(0..9))),
    );
    values.extend((0..cases(1000)).map(|_| f64::from(rng.i32(0..4096)) / 64.0));
    values.extend(
        (0..400).map(|step| 10_f64.powi(step % 20 - 8) * (1.0 - 0.3_f64.powi(step / 20 + 1))),
    );
    let case = |value: f64| {
        let conversion =
            pick(&mut rng, if value.is_subnormal() { "efgEFG" } else { "efgefgaEFGA" });
        let format = format!("[{}{conversion}]", directive(&mut rng, "-+ #0", 1100));
        // SAFETY: the format takes one double.
        let answer = written(|to, room| unsafe {
            libc::snprintf(to, room, c_string(&format).as_ptr(), value);
        });
        Case { request: format!("f{:x}|{format}", value.to_bits()), answer }
    };
    let mut all: Vec<Case> = values.into_iter().map(case).collect();
    // glibc's %#g loses its zeros when rounding carries into a new power of ten.
    all.retain(|case| !(case.request.contains('#') && case.answer.to_lowercase().contains("1.e+")));
    assert_answers(&all);
}

/// Text that is a number, nearly one, or a number with something after it.
fn number_like(rng: &mut Rng) -> String {
    let pieces = [
        " ",
        "-",
        "+",
        "0",
        "0x",
        "1",
        "7",
        "99",
        ".",
        ".5",
        "e",
        "e-",
        "E3",
        "p",
        "p-2",
        "f",
        "inf",
        "INFINITY",
        "nan",
        "z",
        "e400",
        "e-400",
        "9223372036854775807",
        "18446744073709551616",
    ];
    (0..rng.usize(1..6)).map(|_| rng.choice(pieces).unwrap()).collect()
}

/// The exact decimal that lies halfway between a float and the next, and its neighbours.
fn beside_a_tie(rng: &mut Rng) -> String {
    let low = f32::from_bits(rng.u32(..f32::MAX.to_bits()));
    let text = format!("{:.120e}", f64::midpoint(low.into(), low.next_up().into()));
    let (digits, exponent) = text.split_once('e').unwrap();
    let tail = rng.choice(["", "1", &("0".repeat(800) + "1")]).unwrap().to_owned();
    format!("{}{tail}e{exponent}", &digits[..rng.choice([10, 25, digits.len()]).unwrap()])
}

#[test]
fn strtod_rounds_correctly() {
    let mut rng = Rng::with_seed(6);
    let mut texts: Vec<String> = (0..cases(1000)).map(|_| number_like(&mut rng)).collect();
    texts.extend((0..cases(300)).map(|_| beside_a_tie(&mut rng)));
    texts.extend(floats::<f64>(500).iter().map(|[_, b, _]| format!("{b:.*e}", rng.usize(..25))));
    // Halfway between two doubles: odd numbers of 54 bits, and half the smallest number.
    texts.extend(
        (0..200)
            .map(|shift| (u128::from(rng.u64(1 << 53..1 << 54) | 1) << (shift % 70)).to_string()),
    );
    texts.extend(
        [
            "2.4703282292062327e-324",
            "2.4703282292062328e-324",
            "0x1p-1075",
            "0x1.0000000000000801p0",
        ]
        .map(String::from),
    );
    texts.extend(
        ["1.797693134862315807e308", "1.797693134862315808e308", "1e99999999999", "0e99999"]
            .map(String::from),
    );
    let case = |text: String| {
        let (start, mut end) = (c_string(&text), std::ptr::null_mut());
        // SAFETY: `start` ends in 0, and `end` is left pointing into it.
        let (single, double) = unsafe {
            (libc::strtof(start.as_ptr(), &mut end), libc::strtod(start.as_ptr(), &mut end))
        };
        let length = end.addr() - start.as_ptr().addr();
        Case {
            request: format!("d|{text}"),
            answer: format!("{:x} {:x} {length}", double.to_bits(), single.to_bits()),
        }
    };
    assert_answers(&texts.into_iter().map(case).collect::<Vec<_>>());
}

#[test]
fn strtoll_in_every_base() {
    let mut rng = Rng::with_seed(7);
    let case = |_| {
        let (text, base) =
            (number_like(&mut rng), rng.choice([0, 0, 2, 8, 10, 10, 16, 36]).unwrap());
        let (start, mut end) = (c_string(&text), std::ptr::null_mut());
        // SAFETY: `start` ends in 0, and `end` is left pointing into it.
        let (signed, unsigned) = unsafe {
            (
                libc::strtoll(start.as_ptr(), &mut end, base),
                libc::strtoull(start.as_ptr(), &mut end, base),
            )
        };
        let length = end.addr() - start.as_ptr().addr();
        Case {
            request: format!("i{base:x}|{text}"),
            answer: format!("{signed} {unsigned} {length}"),
        }
    };
    assert_answers(&(0..cases(2000)).map(case).collect::<Vec<_>>());
}

/// Leaves out input such as `1e+` and `0x`, where glibc departs from the standard.
#[test]
fn sscanf_matches_and_stores() {
    let mut rng = Rng::with_seed(8);
    let directives = [
        "%lld", "%3lld", "%lli", "%llx", "%llo", "%hhu", "%hd", "%lf", "%4f", "%5s", "%c", " %c",
        "%3[0-9]", "%7[^,]", "%2[]a-]", ",%lld", "%*s%lln", "%%%hd", " ,%6s",
    ];
    let words = [
        "12", "-345", "077", "+9", "3.25", "-.5", "abc", "]-a", ",", ", ", " ", "\t ", "%", "99999",
    ];
    let case = |_| {
        let format: String = (0..3).map(|_| rng.choice(directives).unwrap()).collect();
        let text: String = (0..rng.usize(..6)).map(|_| rng.choice(words).unwrap()).collect();
        let mut stored = [0_u64; 3];
        let [a, b, c] = stored.each_mut().map(std::ptr::from_mut);
        // SAFETY: the format has three conversions, and none stores more than eight bytes.
        let count =
            unsafe { libc::sscanf(c_string(&text).as_ptr(), c_string(&format).as_ptr(), a, b, c) };
        let [a, b, c] = stored;
        // After a skipped field the standard says 0, and glibc says EOF.
        let is_disputed = count < 0 && format.starts_with("%*s");
        (!is_disputed).then(|| Case {
            request: format!("s|{format}|{text}"),
            answer: format!("{count} {a:x} {b:x} {c:x}"),
        })
    };
    assert_answers(&(0..cases(2000)).filter_map(case).collect::<Vec<_>>());
}

#[test]
fn calendar_and_strftime() {
    let mut rng = Rng::with_seed(9);
    let format = "%a %A %b %B %c %C %d %D %e %F %g %G %h %H %I %j %m %M %p %r %R %S %T %u %U %V %w %W %x %X %y %Y %z %% %Ey %Od";
    let new_years =
        (-68..68).map(|year| year * 31_556_952 + rng.i32(-400_000..400_000)).collect::<Vec<_>>();
    let moments =
        (0..cases(100)).map(|_| rng.i32(..)).chain(new_years).chain([i32::MIN, -1, 0, i32::MAX]);
    let case = |moment: i32| {
        // SAFETY: zeros are a valid `tm`, which `gmtime_r` fills in before `strftime` reads it.
        let answer = written(|to, room| unsafe {
            let mut date = std::mem::zeroed();
            libc::gmtime_r(&moment.into(), &mut date);
            libc::strftime(to, room, c_string(format).as_ptr(), &date);
        });
        Case { request: format!("t{moment:x}|{format}"), answer }
    };
    assert_answers(&moments.map(case).collect::<Vec<_>>());
}
