//! The instruction trace: a line for all that the processor does.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, BufWriter, Write};

use rustc_hash::FxHashMap;
use sd8516_cpu::{Act, Cpu, Memory};
use sd8516_inspect::Inspector;
use sd8516_isa::{Word, decode};

use crate::messages::one_line;

pub struct Trace<'a> {
    inspector: &'a Inspector,
    writer: BufWriter<File>,
    /// The first cycle that is wanted.
    from: u64,
    before: Cpu,
    places: FxHashMap<u32, String>,
    failure: io::Result<()>,
}

impl<'a> Trace<'a> {
    pub fn new(inspector: &'a Inspector, file: File, from: u64, cpu: &Cpu) -> Self {
        let (writer, before) = (BufWriter::with_capacity(1 << 16, file), cpu.clone());
        Self { inspector, writer, from, before, places: FxHashMap::default(), failure: Ok(()) }
    }

    pub fn observe(&mut self, act: Act, cycles: u64, cpu: &Cpu, memory: &Memory) {
        if cpu.cycles > self.from && self.failure.is_ok() {
            self.failure = self.write(act, cycles, cpu, memory);
        }
        self.before = cpu.clone();
    }

    /// Gives the first error, once all so far is written.
    pub fn flush(&mut self) -> io::Result<()> {
        std::mem::replace(&mut self.failure, Ok(()))?;
        self.writer.flush()
    }

    fn write(&mut self, act: Act, cycles: u64, cpu: &Cpu, memory: &Memory) -> io::Result<()> {
        write!(self.writer, "{:>10} {cycles:>5}  ", cpu.cycles - cycles)?;
        let address = match act {
            Act::Instruction { address, .. } => address,
            Act::Interrupt { line } => return writeln!(self.writer, "(interrupt {line})"),
            Act::Wait => return writeln!(self.writer, "(waiting)"),
            Act::Stall => return writeln!(self.writer, "(held by a device)"),
        };
        let decoded = decode(memory.bytes_from(address), address);
        let text = decoded.map_or("?".to_owned(), |decoded| decoded.instruction.to_string());
        let mut changes = String::new();
        for word in Word::ALL.into_iter().filter(|&word| cpu.get(word) != self.before.get(word)) {
            _ = write!(changes, "{word:?}=${:04X} ", cpu.get(word));
        }
        if cpu.sp() != self.before.sp() {
            _ = write!(changes, "SP=${:06X} ", cpu.sp());
        }
        if cpu.status() != self.before.status() {
            _ = write!(changes, "SR=${:04X} ", cpu.status().bits());
        }
        let place = self.places.entry(address).or_insert_with(|| place(self.inspector, address));
        writeln!(self.writer, "${address:06X}  {text:<28} {changes:<26}; {place}")
    }
}

fn place(inspector: &Inspector, address: u32) -> String {
    let calls = inspector.calls_at(address);
    let Some(call) = calls.first() else { return "?".to_owned() };
    let line = call.source.map(|at| format!(", {}:{}", inspector.file_name(at.file), at.line));
    one_line(&format!("{}{}", call.name, line.unwrap_or_default()))
}
