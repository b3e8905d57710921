//! Random loops over overlapping arrays must print the same at every level of optimisation.
//! csmith's loops seldom have the shapes that the loop passes look for; these have little else.

use std::fmt::Write;

use fastrand::Rng;

use crate::Folder;

const SEEDS: u64 = 3;
const FUNCTIONS: usize = 40;

/// Counters stay between -8 and 48, so every index below is within an array's first 500 elements,
/// and the pointers start within its first 20.
const PRELUDE: &str = r#"
#include <stdio.h>
#include <string.h>
typedef struct { unsigned x; unsigned char k; unsigned long y; unsigned char pad[3]; } Item;
static unsigned char bytes[520], other[520], grid[60][60];
static unsigned words[520], count;
unsigned long longs[520], total;
static Item items[520];
static volatile int opaque, port;
__attribute__((noinline)) static void poke(unsigned v) { words[v % 64] += count++; }
static Item shift(Item item, int by) { item.k += by; return item; }
static unsigned long hash(unsigned long h, const void *data, unsigned size) {
    for (const unsigned char *p = data; size--; p++) h = h * 33 + *p;
    return h;
}
static void reset(void) {
    for (int i = 0; i < 520; i++) {
        bytes[i] = i * 7; other[i] = i ^ 85; words[i] = i * 1001u; longs[i] = i * 100003ul;
        items[i].x = i; items[i].k = i * 3; items[i].y = -i;
    }
}
static void report(unsigned long h) {
    h = hash(hash(hash(h, bytes, sizeof bytes), other, sizeof other), words, sizeof words);
    h = hash(hash(hash(h, longs, sizeof longs), items, sizeof items), grid, sizeof grid);
    printf("%lx %lx %x\n", h, total, count);
}
"#;

struct Generator {
    rng: Rng,
    /// The counters of the loops around the code being written.
    counters: Vec<String>,
}

impl Generator {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        self.rng.choice(choices).unwrap()
    }

    fn counter(&mut self) -> String {
        let innermost = self.counters.last().filter(|_| self.rng.u8(..4) > 0);
        innermost.or(self.rng.choice(&self.counters)).map_or("n".into(), String::clone)
    }

    fn place(&mut self) -> String {
        let (i, j) = (self.counter(), self.counter());
        let index = match self.rng.u8(..12) {
            0 => format!("{i} * {} + 40", self.rng.u8(2..6)),
            1 => format!("60 - {i}"),
            2 => format!("{i} + n + 8"),
            3 => format!("{j} * 8 + {i} + 72"),
            4 => self.pick(&["n", "9", "10"]).into(),
            _ => format!("{i} + {}", self.rng.u8(8..11)),
        };
        let places = [
            "bytes[#]",
            "other[#]",
            "p[#]",
            "q[#]",
            "p[#]",
            "q[#]",
            "words[#]",
            "w[#]",
            "longs[#]",
            "items[#].x",
            "items[#].y",
            "t[#].k",
            "*w",
            "count",
            "total",
            "sum",
            "local[@ & 7]",
            "grid[$ + 8][@ + 8]",
        ];
        self.pick(&places).replace('#', &index).replace('@', &i).replace('$', &j)
    }

    /// Everything is unsigned, so nothing overflows.
    fn value(&mut self, depth: u32) -> String {
        match self.rng.u8(if depth == 0 { 0..7 } else { 0..11 }) {
            0 => self.pick(&["0u", "0xffffu", "0x0101u", "7u"]).into(),
            1 => format!("({}){}", self.pick(&["unsigned", "unsigned long"]), self.counter()),
            2 => {
                let bytes = [
                    "(unsigned)n",
                    "(p[@ + 8] | (unsigned)p[@ + 9] << 8)",
                    "(q[@ + 9] + q[@ + 8] * 256u)",
                    "(shift(t[@ + 8], n).k + 0u)",
                ];
                self.pick(&bytes).replace('@', &self.counter())
            }
            3..=6 => format!("({} + 0u)", self.place()),
            7 => format!(
                "({} {} ({} | 1))",
                self.value(depth - 1),
                self.pick(&["/", "%"]),
                self.value(0)
            ),
            _ => format!(
                "({} {} {})",
                self.value(depth - 1),
                self.pick(&["+", "-", "*", "^"]),
                self.value(depth - 1)
            ),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.rng.u8(if depth == 0 { 0..13 } else { 0..19 }) {
            0..=4 => format!("{} = {};", self.place(), self.value(0)),
            5..=8 => {
                format!("{} {} {};", self.place(), self.pick(&["=", "+=", "^="]), self.value(2))
            }
            9 => {
                let copies = [
                    "items[@ + 8] = t[$ + 9];",
                    "{ Item old = t[@ + 8]; t[$ + 8].x++; items[$ + 9] = shift(old, 1); }",
                ];
                self.pick(&copies).replace('@', &self.counter()).replace('$', &self.counter())
            }
            10 => format!("{}({});", self.pick(&["poke", "port = "]), self.value(0)),
            11 => format!(
                "if ({} % 16 == 3) {};",
                self.value(1),
                self.pick(&["break", "continue", "return sum", "flag = 1"])
            ),
            12 => format!(
                "switch ({}) {{ case 1: flag = 0; break; case 2: case 4: flag = 300; break; case 3: flag = -1; break; default: flag = 7; }}",
                self.counter()
            ),
            13 => format!(
                "if (flag) {{ {} }} else flag = {} > 99;",
                self.statement(depth - 1),
                self.value(0)
            ),
            14 => format!(
                "if ({0} >= 3 && {0} < {1}) {{ {2} }}",
                self.counter(),
                self.rng.u8(4..30),
                self.statement(depth - 1)
            ),
            15 => format!(
                "if ({} < {}) {{ {} }} else {{ {} }}",
                self.value(0),
                self.value(0),
                self.statement(depth - 1),
                self.statement(0)
            ),
            _ => self.repetition(depth - 1),
        }
    }

    fn repetition(&mut self, depth: u32) -> String {
        let i = format!("i{}", self.counters.len());
        let ty = self.pick(&[
            "int",
            "int",
            "unsigned",
            "signed char",
            "unsigned char",
            "long",
            "unsigned long",
            "long long",
        ]);
        let (low, high) = (
            self.pick(&["0", "0", "1", "4", "m"]),
            self.pick(&["n", "n", "3", "4", "16", "39", "40"]),
        );
        let step = self.pick(&["1", "1", "1", "1", "2", "3", "4"]);
        self.counters.push(i.clone());
        let body: String =
            (0..self.rng.choice([1, 1, 1, 2, 3]).unwrap()).map(|_| self.statement(depth)).collect();
        self.counters.pop();
        let text = match self.rng.u8(..10) {
            0 => format!("for ({i} = {low}; {i} <= {high}; {i} += {step}) {{ {body} }}"),
            1 => format!("for ({i} = 0; {i} != {high}; {i}++) {{ {body} }}"),
            2 => format!("for ({i} = {high}; {i}--;) {{ {body} }}"),
            3 => format!("for ({i} = {high} + 4; {i} > {low} + 3; {i} -= {step}) {{ {body} }}"),
            4 if !ty.starts_with('u') => {
                format!("for ({i} = {high}; {i} >= -{low}; {i} -= {step}) {{ {body} }}")
            }
            5 => format!("{i} = {low}; do {{ {body} }} while (++{i} < {high});"),
            6 => {
                let (test, source) =
                    (self.pick(&["<", "!="]), self.pick(&["*from++", "0", "n", "*from++ + 1"]));
                format!(
                    "unsigned char *to = p, *from = q; while (to {test} p + {high}) *to++ = {source}; {i} = from - q;"
                )
            }
            _ => format!("for ({i} = {low}; {i} < {high}; {i} += {step}) {{ {body} }}"),
        };
        let after = if self.rng.u8(..3) == 0 { format!("sum += {i};") } else { String::new() };
        format!("{{ {ty} {i}; {text} {after} }}\n")
    }
}

fn program(seed: u64) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), counters: Vec::new() };
    let (mut text, mut calls) = (PRELUDE.to_owned(), String::new());
    for number in 0..FUNCTIONS {
        let (count, depth) = (generator.rng.u8(1..3), generator.rng.u32(..3));
        let body: String = (0..count).map(|_| generator.repetition(depth)).collect();
        let kind = generator.pick(&["static", "__attribute__((noinline))"]);
        writeln!(text, "{kind} unsigned long f{number}(int n, int m, unsigned char *p, unsigned char *q, unsigned *w, Item *t) {{").unwrap();
        writeln!(text, "unsigned long sum = 1; unsigned local[8] = {{0}}; int flag = 0;\n{body}return sum + flag + local[n & 7];\n}}").unwrap();
        for _ in 0..generator.rng.u8(1..4) {
            let [n, m, p, q] = [41, 5, 12, 12].map(|limit| {
                format!("{} + {}", generator.rng.u8(..limit), generator.pick(&["0", "opaque"]))
            });
            let (array, word) =
                (generator.pick(&["bytes", "other"]), generator.pick(&["words", "words + 2"]));
            writeln!(calls, "sum = sum * 3 + f{number}({n}, {m}, bytes + {p}, {array} + {q}, {word}, items + 1);").unwrap();
        }
        calls += "report(sum); reset();\n";
    }
    text + &format!("int main(void) {{\nunsigned long sum = 0;\nreset();\n{calls}}}\n")
}

#[test]
fn random_loops_print_the_same_at_every_level() {
    for seed in 0..std::env::var("SD8516_SEEDS").map_or(SEEDS, |count| count.parse().unwrap()) {
        let source = program(seed);
        let folder = Folder::with(&[("loops.c", &source)]);
        let run = |flags: &str| {
            folder.output(&format!("sd8516 run --headless --engine interp --max-cycles 2000000000 -w -fverify {flags} loops.c"))
        };
        let expected = run("-O0");
        assert_eq!(expected.lines().count(), FUNCTIONS);
        for flags in ["-O1", "-O2", "-O2 -fno-lto", "-Os"] {
            let first_wrong = run(flags)
                .lines()
                .zip(expected.lines())
                .position(|(actual, expected)| actual != expected);
            assert!(
                first_wrong.is_none(),
                "seed {seed}, {flags}: f{} differs\n{source}",
                first_wrong.unwrap_or(0)
            );
        }
    }
}
