//! What a finished recording comes to. The JSON file is this, and the report is made from it.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use sd8516_inspect::SourceLine;
use serde::Serialize;

use super::frames::{Frame, Stretch};
use super::recorder::Recorder;
use super::tree::{NodeId, Tree};

const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Summary<'a> {
    version: u32,
    pub cycles: u64,
    pub instructions: u64,
    pub waiting: u64,
    pub functions: Vec<Function<'a>>,
    pub lines: Vec<Line<'a>>,
    pub stacks: Vec<Stack<'a>>,
    pub frames: &'a [Frame],
    pub worst_frames: Vec<Worst<'a>>,
    pub stack: StackUse<'a>,
    pub heap: HeapUse,
}

#[derive(Clone, Copy, Serialize)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: u32,
}

#[derive(Serialize)]
pub struct Function<'a> {
    pub name: &'a str,
    #[serde(flatten)]
    pub place: Option<Place<'a>>,
    #[serde(rename = "self")]
    pub own: u64,
    pub total: u64,
    pub calls: u64,
    pub inlined: bool,
}

#[derive(Serialize)]
pub struct Line<'a> {
    #[serde(flatten)]
    pub place: Place<'a>,
    pub function: &'a str,
    pub cycles: u64,
}

#[derive(Serialize)]
pub struct Stack<'a> {
    pub stack: Vec<&'a str>,
    pub cycles: u64,
}

#[derive(Serialize)]
pub struct Worst<'a> {
    pub first: usize,
    pub last: usize,
    pub busy: u64,
    pub budget: u64,
    pub functions: Vec<Share<'a>>,
}

#[derive(Serialize)]
pub struct Share<'a> {
    pub name: &'a str,
    #[serde(rename = "self")]
    pub own: u64,
    pub total: u64,
}

#[derive(Serialize)]
pub struct StackUse<'a> {
    pub peak_bytes: u32,
    pub size: Option<u32>,
    pub deepest: Vec<&'a str>,
}

#[derive(Serialize)]
pub struct HeapUse {
    pub peak_bytes: u64,
    pub peak_blocks: usize,
    pub allocations: u64,
    pub final_bytes: u64,
    pub final_blocks: usize,
}

/// Each function that ran in `stacks`, by its index, the one with the most cycles of its own first.
fn shares(tree: &Tree, stacks: impl Iterator<Item = (NodeId, u64)>) -> Vec<(usize, Share<'_>)> {
    let names = tree.functions.iter().map(|function| function.name.as_str());
    let mut shares: Vec<_> =
        names.map(|name| Share { name, own: 0, total: 0 }).enumerate().collect();
    for (node, cycles) in stacks {
        tree.stack(node).take(1).for_each(|id| shares[id as usize].1.own += cycles);
        tree.running(node).for_each(|id| shares[id as usize].1.total += cycles);
    }
    shares.retain(|(_, share)| share.total > 0);
    shares.sort_by_key(|(_, share)| Reverse((share.own, share.total)));
    shares
}

impl<'a> Summary<'a> {
    pub fn new(recorder: &'a Recorder) -> Self {
        let Recorder { tree, frames, stack, heap, .. } = recorder;
        let stacks = || (0..).zip(frames.totals.iter().copied()).filter(|&(_, cycles)| cycles > 0);
        let functions =
            shares(tree, stacks()).into_iter().map(|(id, Share { name, own, total })| {
                let function = &tree.functions[id];
                let place = function.declared.map(|source| place(recorder, source));
                Function {
                    name,
                    place,
                    own,
                    total,
                    calls: function.calls,
                    inlined: function.is_inlined,
                }
            });
        let worst = |stretch: &Stretch| Worst {
            first: *stretch.frames.start(),
            last: *stretch.frames.end(),
            busy: stretch.busy,
            budget: stretch.budget,
            functions: shares(tree, stretch.stacks.iter().copied())
                .into_iter()
                .map(|row| row.1)
                .collect(),
        };
        Self {
            version: VERSION,
            cycles: frames.totals.iter().sum(),
            instructions: recorder.instructions,
            waiting: frames.all.iter().map(|frame| frame.waiting).sum(),
            functions: functions.collect(),
            lines: lines(recorder),
            stacks: stacks()
                .map(|(node, cycles)| Stack { stack: tree.names(node), cycles })
                .collect(),
            frames: &frames.all,
            worst_frames: frames.worst.iter().map(worst).collect(),
            stack: StackUse {
                peak_bytes: stack.peak,
                size: stack.size,
                deepest: tree.names(stack.deepest),
            },
            heap: HeapUse {
                peak_bytes: heap.peak_bytes,
                peak_blocks: heap.peak_blocks,
                allocations: heap.allocations,
                final_bytes: heap.bytes,
                final_blocks: heap.blocks.len(),
            },
        }
    }
}

fn place<'a>(recorder: &'a Recorder, source: SourceLine) -> Place<'a> {
    Place { file: recorder.inspector.file_name(source.file), line: source.line }
}

fn lines<'a>(recorder: &'a Recorder) -> Vec<Line<'a>> {
    let mut lines = FxHashMap::default();
    for site in &recorder.sites {
        let Some(row) = recorder.inspector.row_at(site.address) else { continue };
        let place = place(recorder, row.source);
        let line = lines.entry((place.file, place.line)).or_insert_with(|| {
            let function =
                recorder.inspector.calls_at(site.address).first().map_or("", |call| call.name);
            Line { place, function, cycles: 0 }
        });
        line.cycles += site.cycles;
    }
    let mut lines: Vec<_> = lines.into_values().filter(|line| line.cycles > 0).collect();
    lines.sort_by_key(|line| (Reverse(line.cycles), line.place.file, line.place.line));
    lines
}
