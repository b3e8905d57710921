//! Argument passing, on generated signatures. C calls C, C calls assembly and assembly calls C.
//!
//! Where each argument belongs is worked out here from docs/abi.md, with nothing taken from the compiler.

use std::fmt::Write;

use fastrand::Rng;

use crate::guest::{GOALS, Guest, assemble, compile_c};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Scalar(&'static str, usize),
    Struct(usize),
}

const WIDTHS: [Kind; 5] = [
    Kind::Scalar("signed char", 1),
    Kind::Scalar("int", 2),
    Kind::Scalar("long", 4),
    Kind::Scalar("long long", 8),
    Kind::Struct(3),
];
const OTHERS: [Kind; 8] = [
    Kind::Scalar("unsigned char", 1),
    Kind::Scalar("pointer", 4),
    Kind::Scalar("float", 4),
    Kind::Scalar("double", 8),
    Kind::Struct(1),
    Kind::Struct(4),
    Kind::Struct(11),
    Kind::Struct(70),
];

/// Each argument's bytes start this far after the last one's, in the arrays `sent` and `received`.
const STRIDE: usize = 80;
const MOST_ARGUMENTS: usize = 10;
const RESULT_AT: usize = MOST_ARGUMENTS * STRIDE;
const BYTES: usize = RESULT_AT + STRIDE;

impl Kind {
    fn size(self) -> usize {
        let (Kind::Scalar(_, size) | Kind::Struct(size)) = self;
        size
    }

    fn name(self) -> String {
        match self {
            Kind::Scalar(name, _) => name.into(),
            Kind::Struct(size) => format!("struct s{size}"),
        }
    }

    fn at(self, array: &str, offset: usize) -> String {
        format!("*({} *)({array} + {offset})", self.name())
    }
}

#[derive(Clone, Debug)]
struct Case {
    params: Vec<Kind>,
    /// How many come before `...`, if there is one.
    named: Option<usize>,
    result: Kind,
}

enum Place {
    Registers(Vec<&'static str>),
    Stack(usize),
}

impl Case {
    fn returns_struct(&self) -> bool {
        matches!(self.result, Kind::Struct(_))
    }

    /// Each argument's place, and the bytes of stack that they take.
    fn places(&self) -> (Vec<Place>, usize) {
        let mut taken = String::from(if self.returns_struct() { "AB" } else { "" });
        let mut stack = 0;
        let place = |(index, kind): (usize, &Kind)| {
            let list =
                if kind.size() <= 2 { ["A", "B", "X", "Y"] } else { ["AB", "CD", "XY", "IJ"] };
            let wanted = kind.size().div_ceil(4);
            let free: Vec<_> = list
                .into_iter()
                .filter(|name| !name.contains(|letter| taken.contains(letter)))
                .take(wanted)
                .collect();
            let is_scalar = matches!(kind, Kind::Scalar(..));
            if is_scalar && free.len() == wanted && self.named.is_none_or(|named| index < named) {
                taken.extend(free.iter().copied());
                return Place::Registers(free);
            }
            let offset = stack;
            stack += if is_scalar { kind.size().max(2) } else { kind.size() };
            Place::Stack(offset)
        };
        (self.params.iter().enumerate().map(place).collect(), stack)
    }

    fn prototype(&self, name: &str) -> String {
        let named = &self.params[..self.named.unwrap_or(self.params.len())];
        let params: Vec<_> = named
            .iter()
            .enumerate()
            .map(|(index, kind)| format!("{} p{index}", kind.name()))
            .collect();
        format!(
            "{} {name}({}{})",
            self.result.name(),
            params.join(", "),
            if self.named.is_some() { ", ..." } else { "" }
        )
    }

    fn c_callee(&self, name: &str) -> String {
        let mut text = format!("{} {{\n", self.prototype(name));
        for (index, kind) in self.params.iter().enumerate() {
            if self.named == Some(index) {
                writeln!(text, "__builtin_va_list rest; __builtin_va_start(rest, p{});", index - 1)
                    .unwrap();
            }
            let value = match self.named.is_some_and(|named| index >= named) {
                true => format!(
                    "__builtin_va_arg(rest, {})",
                    if matches!(kind, Kind::Scalar(_, 1)) { "int".into() } else { kind.name() }
                ),
                false => format!("p{index}"),
            };
            writeln!(text, "{} = {value};", kind.at("received", index * STRIDE)).unwrap();
        }
        text + &format!("return {};\n}}\n", self.result.at("sent", RESULT_AT))
    }

    fn c_caller(&self, name: &str, callee: &str) -> String {
        let args: Vec<_> = self
            .params
            .iter()
            .enumerate()
            .map(|(index, kind)| kind.at("sent", index * STRIDE))
            .collect();
        format!(
            "void {name}(void) {{ {} = {callee}({}); }}\n",
            self.result.at("received", RESULT_AT),
            args.join(", ")
        )
    }

    fn result_registers(&self) -> &'static [&'static str] {
        match self.result {
            Kind::Struct(_) => &[],
            Kind::Scalar(_, 1 | 2) => &["A"],
            Kind::Scalar(_, 4) => &["AB"],
            Kind::Scalar(..) => &["AB", "CD"],
        }
    }

    fn assembly_callee(&self, name: &str) -> String {
        let (mut text, mut from_stack) = (format!(".global {name}\n{name}:\n"), String::new());
        for (index, (place, kind)) in self.places().0.iter().zip(&self.params).enumerate() {
            match place {
                Place::Registers(names) => text += &store(*kind, names, index * STRIDE),
                Place::Stack(offset) => {
                    from_stack += &copy(
                        &format!("@received + {}", index * STRIDE),
                        &format!("SP + {}", offset + 4),
                        kind.size(),
                    );
                }
            }
        }
        text += &from_stack;
        if self.returns_struct() {
            text += &copy("AB", &format!("@sent + {RESULT_AT}"), self.result.size());
        }
        text + "MOV CD, #-1\nMOV XY, #-1\nMOV IJ, #-1\n"
            + &load(self.result, self.result_registers(), RESULT_AT)
            + "RET\n"
    }

    fn assembly_caller(&self, name: &str, callee: &str) -> String {
        let (places, stack) = self.places();
        let (mut text, mut to_registers) =
            (format!(".global {name}\n{name}:\nSUB SP, #{stack}\n"), String::new());
        for (index, (place, &kind)) in places.iter().zip(&self.params).enumerate() {
            match place {
                Place::Registers(names) => to_registers += &load(kind, names, index * STRIDE),
                Place::Stack(offset) if matches!(kind, Kind::Scalar(_, 1)) => {
                    writeln!(text, "{}STA [SP + {offset}]", load(kind, &["A"], index * STRIDE))
                        .unwrap();
                }
                Place::Stack(offset) => {
                    text += &copy(
                        &format!("SP + {offset}"),
                        &format!("@sent + {}", index * STRIDE),
                        kind.size(),
                    )
                }
            }
        }
        if self.returns_struct() {
            writeln!(text, "MOV AB, @received + {RESULT_AT}").unwrap();
        }
        let result = store(self.result, self.result_registers(), RESULT_AT);
        text + &format!("{to_registers}CALL @{callee}\n{result}ADD SP, #{stack}\nRET\n")
    }
}

fn copy(to: &str, from: &str, size: usize) -> String {
    format!("LEA CD, [{to}]\nLEA XY, [{from}]\nMOV I, #{size}\nMEMCOPY CD, XY, I\n")
}

fn extension(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Scalar(name, 1) => Some(if name.starts_with("signed") { "MOVSX" } else { "MOVZX" }),
        _ => None,
    }
}

fn load(kind: Kind, registers: &[&str], offset: usize) -> String {
    let line = |(part, name)| match extension(kind) {
        Some(extend) => format!("{extend} {name}, BYTE [@sent + {offset}]\n"),
        None => format!("LD{name} [@sent + {}]\n", offset + 4 * part),
    };
    registers.iter().enumerate().map(line).collect()
}

/// A byte that was not extended is not stored.
fn store(kind: Kind, registers: &[&str], offset: usize) -> String {
    let line = |(part, name)| match extension(kind) {
        Some(extend) => format!(
            "PUSH KT\n{extend} K, {name}L\nCMP K, {name}\nSETNZ K\nADD K, {name}\nSTKL [@received + {offset}]\nPOP KT\n"
        ),
        None => format!("ST{name} [@received + {}]\n", offset + 4 * part),
    };
    registers.iter().enumerate().map(line).collect()
}

fn check(cases: &[Case]) {
    let mut header = String::from("typedef char *pointer;\nextern char sent[], received[];\n");
    for kind in WIDTHS.into_iter().chain(OTHERS).filter(|kind| matches!(kind, Kind::Struct(_))) {
        writeln!(header, "{} {{ char bytes[{}]; }};", kind.name(), kind.size()).unwrap();
    }
    let (mut callers, mut callees) =
        (header.clone(), header + &format!("char sent[{BYTES}], received[{BYTES}];\n"));
    let mut assembly = String::new();
    for (number, case) in cases.iter().enumerate() {
        let [c, private, asm] =
            ["c", "private", "asm"].map(|language| format!("{language}{number}"));
        callees += &case.c_callee(&c);
        writeln!(callers, "{};\n{};", case.prototype(&c), case.prototype(&asm)).unwrap();
        writeln!(callers, "static __attribute__((noinline)) {}", case.c_callee(&private)).unwrap();
        for callee in [&c, &private, &asm] {
            callers += &case.c_caller(&format!("c_calls_{callee}"), callee);
        }
        assembly +=
            &(case.assembly_callee(&asm) + &case.assembly_caller(&format!("asm_calls_{c}"), &c));
    }
    let mut rng = Rng::with_seed(1);
    for goal in GOALS {
        let mut guest = Guest::link(vec![
            compile_c(&callers, goal),
            compile_c(&callees, goal),
            assemble(&assembly),
        ]);
        let (sent_at, received_at) = (guest.address_of("sent"), guest.address_of("received"));
        for (number, case) in cases.iter().enumerate() {
            for caller in ["c_calls_c", "c_calls_private", "c_calls_asm", "asm_calls_c"] {
                let (mut sent, mut expected) = ([0; BYTES], [0; BYTES]);
                rng.fill(&mut sent);
                for (offset, kind) in
                    (0..).step_by(STRIDE).zip(&case.params).chain([(RESULT_AT, &case.result)])
                {
                    expected[offset..][..kind.size()]
                        .copy_from_slice(&sent[offset..][..kind.size()]);
                }
                guest.memory.write(sent_at, &sent);
                guest.memory.write(received_at, &[0; BYTES]);
                let outcome =
                    guest.call(&format!("{caller}{number}"), rng.u64(..), rng.u64(..)).map(drop);
                let arrived = guest.memory.bytes_from(received_at)[..BYTES] == expected;
                assert_eq!((outcome, arrived), (Ok(()), true), "{caller} at {goal:?}: {case:?}");
            }
        }
    }
}

#[test]
fn every_order_of_four_widths() {
    let case = |number: usize| Case {
        params: (0..4)
            .map(|position| WIDTHS[number / WIDTHS.len().pow(position) % WIDTHS.len()])
            .collect(),
        named: None,
        result: WIDTHS[number % 7 % WIDTHS.len()],
    };
    check(&(0..WIDTHS.len().pow(4)).map(case).collect::<Vec<_>>());
}

#[test]
fn long_and_variadic_signatures() {
    let (mut rng, kinds) = (Rng::with_seed(2), [&WIDTHS[..], &OTHERS].concat());
    let case = |_| {
        let count = rng.usize(2..=MOST_ARGUMENTS);
        let named = rng.bool().then(|| rng.usize(1..count));
        // An unnamed float would be widened, by the run-time library.
        let is_allowed = |kind: &&Kind| named.is_none() || kind.name() != "float";
        let allowed: Vec<_> = kinds.iter().filter(is_allowed).copied().collect();
        let mut pick = || *rng.choice(&allowed).unwrap();
        Case { params: (0..count).map(|_| pick()).collect(), named, result: pick() }
    };
    check(&(0..200).map(case).collect::<Vec<_>>());
}
