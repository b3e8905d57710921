//! Positions, and the segments of positions in which each value is live.

use smallvec::SmallVec;

use crate::mir::{Function, Role, Value};

/// Each instruction has four positions, one for each of the moments below.
pub type Position = u32;

/// Operands are read.
pub const READ: u32 = 0;
/// Fixed registers are filled.
pub const SETUP: u32 = 1;
/// A callee destroys registers.
pub const CLOBBER: u32 = 2;
/// Results are written.
pub const WRITE: u32 = 3;
const MOMENTS: u32 = 4;

pub fn position(inst: u32, moment: u32) -> Position {
    inst * MOMENTS + moment
}

pub fn inst_at(position: Position) -> u32 {
    position / MOMENTS
}

/// The moment at which a definition starts to need its register, or the last at which a use does.
pub fn moment(role: Role) -> u32 {
    match role {
        Role::Use
        | Role::Tied
        | Role::TiedRegister
        | Role::Commutes
        | Role::Fixed(_)
        | Role::EarlyDef => READ,
        Role::Target => SETUP,
        Role::LateUse | Role::Def | Role::FixedDef(_) | Role::ConstantDef => WRITE,
    }
}

/// The positions from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Segment {
    pub start: Position,
    pub end: Position,
}

pub type Segments = SmallVec<[Segment; 2]>;

/// Appends a segment, joining it to the last one if they touch.
pub fn extend(segments: &mut Segments, segment: Segment) {
    match segments.last_mut() {
        Some(last) if last.end >= segment.start => last.end = last.end.max(segment.end),
        _ => segments.push(segment),
    }
}

pub struct Liveness {
    /// Each value's segments, in order. The first starts at its definition. Empty for a constant with no definition.
    pub segments: Vec<Segments>,
    /// The values live on entry to each block, not counting its parameters.
    pub live_in: Vec<Vec<Value>>,
    block_of: Vec<u32>,
    block_spans: Vec<Segment>,
}

impl Liveness {
    pub fn new(function: &Function) -> Liveness {
        let mut liveness = Liveness {
            segments: vec![Segments::new(); function.values.len()],
            live_in: vec![Vec::new(); function.blocks.len()],
            block_of: Vec::with_capacity(function.insts.len()),
            block_spans: Vec::with_capacity(function.blocks.len()),
        };
        let mut distant_uses = Vec::new();
        for (index, block) in function.blocks.iter().enumerate() {
            let span = Segment {
                start: position(block.insts.start, READ),
                end: position(block.insts.end, READ),
            };
            liveness.block_spans.push(span);
            liveness.block_of.resize(block.insts.end as usize, index as u32);
            liveness.scan_block(function, index, &mut distant_uses);
        }
        distant_uses.sort_unstable();
        for uses in distant_uses.chunk_by(|a, b| a.0 == b.0) {
            liveness.walk_to_definition(function, uses);
        }
        liveness
    }

    pub fn block_at(&self, position: Position) -> usize {
        self.block_of[inst_at(position) as usize] as usize
    }

    pub fn span(&self, block: usize) -> Segment {
        self.block_spans[block]
    }

    /// Starts the segments of the block's own values, and lists its uses of other blocks' values.
    fn scan_block(
        &mut self,
        function: &Function,
        index: usize,
        distant_uses: &mut Vec<(Value, Position)>,
    ) {
        let (block, span) = (&function.blocks[index], self.span(index));
        let mut read = |segments: &mut [Segments], value: Value, at| match segments[value.index()]
            .first_mut()
        {
            Some(first) if first.start >= span.start => first.end = first.end.max(at + 1),
            Some(_) => distant_uses.push((value, at)),
            None => {
                debug_assert!(function.is_constant(value), "{value:?} is used before it is defined")
            }
        };
        for param in &block.params {
            self.segments[param.index()].push(Segment { start: span.start, end: span.start + 1 });
        }
        for inst in block.insts.clone() {
            for operand in function.operands_of(inst) {
                let at = position(inst, moment(operand.role));
                if operand.role.is_def() {
                    self.segments[operand.view.value.index()]
                        .push(Segment { start: at, end: position(inst + 1, READ) });
                } else {
                    read(&mut self.segments, operand.view.value, at);
                }
            }
        }
        for argument in block.arguments.iter().flatten() {
            read(&mut self.segments, argument.value, span.end - 1);
        }
    }

    /// Makes one value live on every path from its definition to the given uses.
    fn walk_to_definition(&mut self, function: &Function, uses: &[(Value, Position)]) {
        let value = uses[0].0;
        let definition = self.segments[value.index()][0];
        let home = self.block_at(definition.start);
        let mut found = vec![Segment { start: definition.start, end: self.span(home).end }];
        let mut pending = Vec::new();
        for &(_, at) in uses {
            let block = self.block_at(at);
            found.push(Segment { start: self.span(block).start, end: at + 1 });
            pending.push(block);
        }
        while let Some(block) = pending.pop() {
            if self.live_in[block].last() == Some(&value) {
                continue;
            }
            self.live_in[block].push(value);
            for predecessor in
                function.flow.predecessors(block).filter(|&predecessor| predecessor != home)
            {
                found.push(self.span(predecessor));
                pending.push(predecessor);
            }
        }
        found.sort_unstable();
        let segments = &mut self.segments[value.index()];
        segments.clear();
        for segment in found {
            extend(segments, segment);
        }
    }
}
