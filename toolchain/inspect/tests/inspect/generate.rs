//! Random C programs with no undefined behaviour, which store to `stop` here and there.
//!
//! Each statement has a line of its own, and each variable is given a value where it is declared.

use fastrand::Rng;

const TYPES: [&str; 7] = [
    "unsigned",
    "unsigned",
    "int",
    "unsigned long",
    "unsigned char",
    "signed char",
    "unsigned long long",
];
const FUNCTIONS: usize = 5;
const PRELUDE: &str = "volatile int stop;
volatile unsigned input = 5;
unsigned data[16] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};
struct pair { unsigned a; unsigned long b; };
static void bump(unsigned *place) { *place += 3; }
__attribute__((noinline)) void twice(unsigned *place) { *place *= 2; }
__attribute__((noinline)) struct pair make(unsigned a) { return (struct pair){a, a + input}; }
";

struct Generator {
    random: Rng,
    text: String,
    /// The places in scope, each with whether it may be assigned to.
    places: Vec<(String, bool)>,
    names: usize,
    /// How many parameters each earlier function has.
    functions: Vec<usize>,
    loops: usize,
}

pub fn program(seed: u64) -> String {
    let mut it = Generator {
        random: Rng::with_seed(seed),
        text: PRELUDE.into(),
        places: Vec::new(),
        names: 0,
        functions: Vec::new(),
        loops: 0,
    };
    (0..FUNCTIONS).for_each(|_| it.function());
    it.line("int main(void) {");
    it.places.clear();
    for function in [FUNCTIONS - 1, FUNCTIONS - 2, FUNCTIONS - 1] {
        let call = it.call(function);
        it.line(&format!("data[{function}] += {call};"));
    }
    it.line("return data[0] * input == 12345;\n}");
    it.text
}

impl Generator {
    fn line(&mut self, line: &str) {
        self.text += line;
        self.text.push('\n');
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn function(&mut self) {
        self.places = (0..self.random.usize(1..7)).map(|_| (self.name(), true)).collect();
        let parameters: Vec<_> = self
            .places
            .clone()
            .iter()
            .map(|(name, _)| format!("{} {name}", self.pick(&TYPES)))
            .collect();
        let kind = self.pick(&[
            "static",
            "static inline",
            "__attribute__((noinline)) static",
            "__attribute__((noinline))",
        ]);
        self.line(&format!(
            "{kind} unsigned f{}({}) {{",
            self.functions.len(),
            parameters.join(", ")
        ));
        (0..self.random.usize(2..8)).for_each(|_| self.statement(0));
        let (a, b) = (self.expression(2), self.expression(1));
        self.line(&format!("stop = 1;\nreturn {a} + {b};\n}}"));
        self.functions.push(parameters.len());
    }

    fn call(&mut self, function: usize) -> String {
        let arguments: Vec<_> = (0..self.functions[function]).map(|_| self.expression(1)).collect();
        format!("f{function}({})", arguments.join(", "))
    }

    fn expression(&mut self, depth: u32) -> String {
        match self.random.u32(if depth == 0 { 0..6 } else { 0..14 }) {
            0 => format!("{}u", self.random.u32(..20)),
            1..6 if !self.places.is_empty() => {
                let place = self.places[self.random.usize(..self.places.len())].0.clone();
                format!("({place} + {})", self.pick(&["0u", "0u", "0ul"]))
            }
            1..7 => "input".into(),
            7 => format!("data[{} & 15]", self.expression(depth - 1)),
            8 => format!("({} >> {})", self.expression(depth - 1), self.random.u32(1..9)),
            9 => format!(
                "({} ? {} : {})",
                self.condition(),
                self.expression(depth - 1),
                self.expression(0)
            ),
            _ => format!(
                "({} {} {})",
                self.expression(depth - 1),
                self.pick(&["+", "+", "-", "*", "^", "&", "|"]),
                self.expression(depth - 1)
            ),
        }
    }

    fn condition(&mut self) -> String {
        format!(
            "({} & 7) {} {}",
            self.expression(0),
            self.pick(&["<", ">", "==", "!="]),
            self.random.u32(1..7)
        )
    }

    /// The rest of a block that `opening` starts, in which `counter` is in scope.
    fn block(&mut self, opening: &str, counter: Option<String>, depth: u32) {
        let outer = self.places.len();
        self.line(opening);
        self.places.extend(counter.map(|name| (name, false)));
        (0..self.random.usize(1..4)).for_each(|_| self.statement(depth + 1));
        self.places.truncate(outer);
        self.line("}");
    }

    fn looping(&mut self, depth: u32) {
        let (name, limit) = (
            self.name(),
            if self.random.bool() {
                self.random.u32(1..12).to_string()
            } else {
                format!("(int)({} & 7)", self.pick(&["input", "input * 3"]))
            },
        );
        let (opening, counter) = match self.random.u32(..4) {
            0 => (
                format!("for (unsigned *{name} = data; {name} != data + {limit}; {name}++) {{"),
                format!("*{name}"),
            ),
            1 => (format!("for (int {name} = {limit}; {name} > 0; {name}--) {{"), name),
            _ => (
                format!("for ({} {name} = 0; {name} < {limit}; {name}++) {{", self.pick(&TYPES)),
                name,
            ),
        };
        self.loops += 1;
        self.block(&opening, Some(counter), depth);
        self.loops -= 1;
    }

    fn declaration(&mut self) {
        let (name, a, b) = (self.name(), self.expression(2), self.expression(1));
        let mut pairs = self.places.iter().filter_map(|place| place.0.strip_suffix(".a"));
        let pair = pairs
            .next_back()
            .filter(|_| self.random.bool())
            .map_or(format!("make({a})"), String::from);
        let (line, places) = match self.random.u32(..8) {
            2 => (
                format!("struct pair {name} = {pair};"),
                vec![format!("{name}.a"), format!("{name}.b")],
            ),
            0 => (
                format!("struct pair {name} = {{{a}, {b}}};"),
                vec![format!("{name}.a"), format!("{name}.b")],
            ),
            1 => (
                format!("unsigned {name}[2] = {{{a}, {b}}};"),
                vec![format!("{name}[0]"), format!("{name}[{}]", self.pick(&["1", "input & 1"]))],
            ),
            _ => (format!("{} {name} = {a};", self.pick(&TYPES)), vec![name]),
        };
        self.line(&line);
        self.places.extend(places.into_iter().map(|place| (place, true)));
    }

    fn statement(&mut self, depth: u32) {
        let targets: Vec<_> =
            self.places.iter().filter(|place| place.1).map(|place| place.0.clone()).collect();
        let target = targets[self.random.usize(..targets.len())].clone();
        let (value, condition) = (self.expression(2), self.condition());
        match self.random.u32(if depth < 3 { 0..18 } else { 0..13 }) {
            0..3 => self.declaration(),
            3 => self.line(&format!("{target} = {value};")),
            4 | 5 => self.line(&format!("{target} ^= {value};")),
            6 => {
                let index = self.expression(0);
                self.line(&format!("data[{index} & 15] += {value};"));
            }
            7 if self.loops > 0 => {
                let jump = self.pick(&["break;", "continue;", "return 7;"]);
                self.line(&format!("if ({condition})\n{jump}"));
            }
            8 | 9 if !self.functions.is_empty() && self.loops < 2 => {
                let function = self.random.usize(..self.functions.len());
                let (call, name) = (self.call(function), self.name());
                self.line(&format!("unsigned {name} = {call};"));
                self.places.push((name, true));
            }
            10 if target.ends_with(".a") || target.ends_with(']') => {
                let function = self.pick(&["bump", "twice"]);
                self.line(&format!("{function}(&{target});"));
            }
            13 if self.random.bool() => {
                self.line(&format!("switch ({value} & 3) {{"));
                for case in ["case 0: {", "case 1: {", "case 3: {"] {
                    self.block(case, None, depth + 1);
                    let end = self.pick(&["break;", "break;", ";"]);
                    self.line(end);
                }
                self.line("}");
            }
            13 | 14 => {
                self.block(&format!("if ({condition}) {{"), None, depth);
                if self.random.bool() {
                    self.block("else {", None, depth);
                }
            }
            15.. if self.loops < 2 => self.looping(depth),
            _ => self.line("stop = 1;"),
        }
    }
}
