//! Reads the report of a checked program that has stopped, and puts it into words.

use sd8516_object::{CHECK_SYMBOL, Program, SymbolKind};

use crate::is_internal;
use crate::layout::*;

const LONGEST_TEXT: usize = 400;

/// What a check has found. Its texts come from the program, and may hold anything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub cause: String,
    /// Where the address lies, if the fault is one of memory.
    pub place: Option<String>,
    pub history: Vec<History>,
}

/// Something that happened to a heap block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct History {
    /// "allocated" or "freed".
    pub event: &'static str,
    /// An address within each call that led to it, innermost first.
    pub calls: Vec<u32>,
}

struct Object {
    start: u32,
    size: u32,
    area: &'static str,
    /// What follows "a 10-byte".
    title: String,
    is_freed: bool,
    history: Vec<History>,
}

impl Object {
    fn new(start: u32, size: u32, area: &'static str, title: String) -> Self {
        Self { start, size, area, title, is_freed: false, history: Vec::new() }
    }

    fn end(&self) -> i64 {
        i64::from(self.start) + i64::from(self.size)
    }

    fn is_overrun_by(&self, start: u32, size: u32) -> bool {
        start.wrapping_sub(self.start) < self.size
            && i64::from(start) + i64::from(size) > self.end()
    }

    /// Programs run over the end of an object more often than back from its start.
    fn remoteness(&self, address: u32) -> i64 {
        let address = i64::from(address);
        (3 * (i64::from(self.start) - address)).max(address + 1 - self.end()).max(0)
    }

    fn locate(&self, address: u32) -> String {
        // A far index can wrap round below address 0.
        let offset = i64::from(address.wrapping_sub(self.start) as i32);
        let position = match offset - i64::from(self.size) {
            _ if offset < 0 => format!("{} before the start of", bytes(-offset)),
            0 => "just past the end of".to_owned(),
            past @ 1.. => format!("{} past the end of", bytes(past)),
            _ if offset == 0 => "the start of".to_owned(),
            _ => format!("{} into", bytes(offset)),
        };
        let Self { start, size, title, .. } = self;
        format!("${address:06X} is {position} the {size}-byte {title} at ${start:06X}")
    }
}

fn bytes(count: i64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

/// The stopped machine. Its records may be damaged, so no number in them is trusted.
struct Guest<'a> {
    program: &'a Program,
    memory: &'a [u8],
}

impl Finding {
    /// `None` unless a check has stopped the program. `memory` is the whole address space.
    pub fn read(program: &Program, memory: &[u8]) -> Option<Self> {
        let guest = Guest { program, memory };
        // As `struct report` in the run-time library.
        let report = program.address_of(CHECK_SYMBOL)?;
        let [kind, text, start, size, address, base] =
            [0, 1, 2, 3, 4, 5].map(|index| guest.field(report, index));
        let kind = u8::try_from(kind).ok().filter(|&kind| kind != 0)?;
        if kind == REPORT_TEXT {
            let mut cause = guest.text(text);
            for index in [6, 8] {
                let [low, high] = [index, index + 1].map(|at| u64::from(guest.field(report, at)));
                cause = cause.replacen("{}", &((high << 32 | low) as i64).to_string(), 1);
            }
            return Some(Self { cause, place: None, history: Vec::new() });
        }
        let verb = if kind == REPORT_WRITE { "write" } else { "read" };
        let access = format!("{verb} of {} at ${start:06X}", bytes(size.into()));
        let is_null = base < NULL_PAGE && kind != REPORT_FREE;
        let object = guest.object_near(base).filter(|_| !is_null);
        let address = match &object {
            Some(object) if object.is_overrun_by(start, size) => object.end() as u32,
            _ => address,
        };
        let cause = match (kind, &object) {
            (REPORT_FREE, Some(block)) if block.is_freed && block.start == address => {
                format!("double free of ${address:06X}")
            }
            (REPORT_FREE, _) => {
                format!("invalid free of ${address:06X}, which is not the start of a heap block")
            }
            (REPORT_UNINITIALISED, _) => format!("use of uninitialised heap memory: {access}"),
            _ if is_null && kind == REPORT_WRITE => {
                format!("store through a null pointer: {access}")
            }
            _ if is_null => format!("load through a null pointer: {access}"),
            (_, Some(block)) if block.is_freed => format!("use after free: {access}"),
            (_, Some(object)) => format!("out-of-bounds {} {access}", object.area),
            (_, None) => format!("out-of-bounds {access}, which belongs to no object"),
        };
        let mut place = object.as_ref().map(|object| object.locate(address));
        if kind == REPORT_UNINITIALISED && object.as_ref().is_some_and(|o| o.history.is_empty()) {
            place = place.map(|place| place + ", and was copied there from the heap");
        }
        Some(Self {
            cause,
            place,
            history: object.map(|object| object.history).unwrap_or_default(),
        })
    }
}

impl Guest<'_> {
    /// One of the 32-bit fields of the record at `record`.
    fn field(&self, record: u32, index: u32) -> u32 {
        let rest = self.memory.get(record as usize + 4 * index as usize..);
        rest.and_then(<[u8]>::first_chunk).map_or(0, |&bytes| u32::from_le_bytes(bytes))
    }

    fn text(&self, address: u32) -> String {
        let rest = self.memory.get(address as usize..).unwrap_or_default();
        let length = rest.iter().take(LONGEST_TEXT).take_while(|&&byte| byte != 0).count();
        String::from_utf8_lossy(&rest[..length]).into_owned()
    }

    fn object_near(&self, address: u32) -> Option<Object> {
        let (below, above) =
            self.memory.get(SHADOW as usize..)?.split_at_checked(address as usize + 1)?;
        let is_mark = |&code: &u8| code == BLOCK_MARK || code == LOCAL_MARK;
        // An empty local only provides a margin, so look one further each way.
        let down = below.iter().zip(0..address + 1).rev().filter(|(code, _)| is_mark(code)).take(2);
        let up = above.iter().zip(address + 1..).filter(|(code, _)| is_mark(code)).take(2);
        let marked = down.chain(up).filter_map(|(&code, mark)| {
            if code == BLOCK_MARK { Some(self.block(mark)) } else { self.local(mark) }
        });
        let nearest = marked.chain(self.global(address)).min_by_key(|o| o.remoteness(address));
        nearest.filter(|object| object.remoteness(address) < 1 << 16)
    }

    /// As `struct record` in the library's heap.
    fn block(&self, record: u32) -> Object {
        let [size, allocated, freed] = [1, 2, 3].map(|index| self.field(record, index));
        let events = [("freed", freed), ("allocated", allocated)].into_iter();
        let history = events.filter(|&(_, trace)| trace != 0).map(|(event, trace)| {
            let returns = (0..TRACE_CALLS).map(|index| self.field(trace, index));
            History { event, calls: returns.map_while(|next| next.checked_sub(1)).collect() }
        });
        let title = if freed == 0 { "heap block" } else { "freed heap block" }.to_owned();
        let object = Object::new(record + BLOCK_RECORD_BYTES, size, "heap", title);
        Object { is_freed: freed != 0, history: history.collect(), ..object }
    }

    /// As `struct margin` in the library's stack.
    fn local(&self, margin: u32) -> Option<Object> {
        let [size, name] = [1, 2].map(|index| self.field(margin, index));
        let title = match name {
            0 if size == 0 => return None,
            0 => "stack object".to_owned(),
            _ => format!("local variable '{}'", self.text(name)),
        };
        Some(Object::new(margin.checked_sub(size)?, size, "stack", title))
    }

    fn global(&self, address: u32) -> Option<Object> {
        let variables = self.program.image.symbols.iter().filter(|symbol| {
            symbol.kind == SymbolKind::Data && symbol.size > 0 && !is_internal(&symbol.name)
        });
        let objects = variables.filter_map(|symbol| {
            // A function's static variable is called `function.name`.
            let title = match symbol.name.split('.').collect::<Vec<_>>()[..] {
                ["", "str", ..] => "string literal".to_owned(),
                ["", ..] => "compound literal".to_owned(),
                [_, name, ..] if name.parse::<u32>().is_err() => {
                    format!("static variable '{name}'")
                }
                [name, ..] => format!("global variable '{name}'"),
                [] => return None,
            };
            Some(Object::new(self.program.address(symbol)?, symbol.size, "global", title))
        });
        objects.min_by_key(|object| object.remoteness(address))
    }
}
