//! Removes loads of what was just stored or loaded, and stores of what is already there.
//!
//! Each load searches backwards along every path, within a budget. If the paths bring different
//! values, they meet in a phi. A value is not carried past a call: loading it again costs less than
//! saving a register.

use sd8516_ir::{Block, Cfg, Flags, Function, Inst, Intrinsic, Table, Type, Value};
use smallvec::SmallVec;

use crate::analysis::alias::{Aliases, Extent, Location};
use crate::analysis::cost;
use crate::edit::ssa::Temporaries;
use crate::edit::{Replacements, extract, repeated};
use crate::manager::Context;

/// How many accesses and blocks one search may look at.
const BUDGET: usize = 96;

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Unknown,
    /// The location holds this value, from this byte of it on.
    Value(Value, u32),
    Filled(u64),
}

#[derive(Clone, Copy)]
struct Access {
    extent: Extent,
    writes: bool,
    contents: Contents,
    is_call: bool,
}

struct Forwarder<'a> {
    aliases: Aliases<'a>,
    cfg: Cfg,
    homes: Table<Value, Block>,
    accesses: Table<Block, Vec<Access>>,
    replacements: Replacements,
    /// For each block, the last instruction whose search came through it, and what it looked for.
    seen: Table<Block, Option<(Value, Location)>>,
}

pub fn run(function: &mut Function, context: &Context) -> bool {
    let count = function.blocks.len();
    let mut forwarder = Forwarder {
        aliases: Aliases::new(function, context),
        cfg: Cfg::new(function),
        homes: function.defining_blocks(),
        accesses: Table::default(),
        replacements: Replacements::default(),
        seen: Table::filled(count, None),
    };
    let list = |insts: &[Value]| {
        insts.iter().filter_map(|&value| forwarder.access(function, value)).collect()
    };
    forwarder.accesses = function.blocks.iter().map(|block| list(&block.insts)).collect();
    let (mut temporaries, mut stores) = (Temporaries::default(), Vec::new());
    for block in forwarder.cfg.order.clone() {
        let mut position = 0;
        for value in std::mem::take(&mut function[block].insts) {
            function.values[value].inst.map_operands(|operand| forwarder.replacements.get(operand));
            if let Some(access) = forwarder.access(function, value) {
                forwarder.accesses[block][position] = access;
                position += 1;
                if let (Extent::Only(location), Contents::Value(own, _)) =
                    (access.extent, access.contents)
                    && let Some(sources) =
                        forwarder.search(function, value, &location, block, position - 1)
                {
                    let (ty, loc) = (function.ty(own), function[value].loc);
                    let is_whole = |source: &(Block, Contents)| matches!(source.1, Contents::Value(held, 0) if function.ty(held) == ty);
                    let agreed = Some(sources[0].1)
                        .filter(|first| sources.iter().all(|source| source.1 == *first));
                    let replacement = match agreed {
                        _ if access.writes => {
                            (agreed == Some(access.contents)).then(|| function.undef(Type::Void))
                        }
                        Some(Contents::Filled(byte)) => Some(function.constant(ty, repeated(byte))),
                        Some(Contents::Value(held, offset)) => {
                            Some(extract(&mut function.append_to(block, loc), held, offset, ty))
                        }
                        _ if sources.iter().all(is_whole) => {
                            let slot = temporaries.add(function, ty);
                            stores.extend(
                                sources.iter().map(|&(source, contents)| (source, contents, slot)),
                            );
                            Some(function.append_to(block, loc).load(ty, slot, Flags::empty()))
                        }
                        _ => None,
                    };
                    if let Some(replacement) = replacement {
                        forwarder.homes.resize(function.values.len(), block);
                        forwarder.replacements.set(value, replacement);
                        continue;
                    }
                }
            }
            function[block].insts.push(value);
        }
    }
    for &(block, contents, slot) in &stores {
        if let Contents::Value(held, _) = contents {
            function.append_to(block, function[block].loc).store(held, slot, Flags::empty());
        }
    }
    let changed = forwarder.replacements.apply(function);
    if !stores.is_empty() {
        temporaries.restore(function);
    }
    changed
}

impl Forwarder<'_> {
    fn access(&self, function: &Function, value: Value) -> Option<Access> {
        let is_volatile = function[value].flags.contains(Flags::VOLATILE);
        let contents = match *function.inst(value) {
            Inst::Load(_) if !is_volatile => {
                return Some(Access {
                    extent: self.aliases.reads(function, value),
                    writes: false,
                    contents: Contents::Value(value, 0),
                    is_call: false,
                });
            }
            Inst::Store { value, .. } if !is_volatile => Contents::Value(value, 0),
            Inst::Intrinsic(Intrinsic::MemSet, ref args) if !is_volatile => {
                function.as_const(args[1]).map_or(Contents::Unknown, Contents::Filled)
            }
            Inst::Store { .. } | Inst::Intrinsic(..) | Inst::Call(_) | Inst::Asm(_) => {
                Contents::Unknown
            }
            _ => return None,
        };
        Some(Access {
            extent: self.aliases.writes(function, value),
            writes: true,
            contents,
            is_call: cost::is_call(function, value),
        })
    }

    /// What `location` holds before access `position` of `start`, as left by the last access on each
    /// path there, with that access's block.
    fn search(
        &mut self,
        function: &Function,
        asker: Value,
        location: &Location,
        start: Block,
        position: usize,
    ) -> Option<SmallVec<[(Block, Contents); 2]>> {
        let (mut sources, mut pending) = (
            SmallVec::<[(Block, Contents); 2]>::new(),
            SmallVec::<[(Block, usize, Location); 4]>::new(),
        );
        let (mut budget, mut passed_call) = (BUDGET, false);
        pending.push((start, position, *location));
        'paths: while let Some((block, end, location)) = pending.pop() {
            for access in self.accesses[block][..end].iter().rev() {
                budget = budget.checked_sub(1)?;
                if let Extent::Only(known) = access.extent
                    && access.contents != Contents::Unknown
                    && let Some(offset) = known.position_of(&location)
                {
                    match access.contents {
                        // Round a loop and back to the same load, with nothing changed.
                        Contents::Value(held, _) if held == asker && !access.writes => {}
                        Contents::Value(held, _) => sources
                            .push((block, Contents::Value(self.replacements.get(held), offset))),
                        filled => sources.push((block, filled)),
                    }
                    continue 'paths;
                }
                if access.writes && access.extent.may_touch(&location) {
                    return None;
                }
                passed_call |= access.is_call;
            }
            let sources =
                Some(self.cfg.predecessors(block)).filter(|sources| !sources.is_empty())?;
            budget = budget.checked_sub(sources.len())?;
            // Above where the address is computed, its name means another address. But a phi says which.
            let defines =
                |input: &Value| self.homes.get(input.0 as usize).is_none_or(|&home| home == block);
            let defined = location.inputs().find(defines);
            for &source in sources {
                let location = match defined {
                    None => location,
                    Some(_) if self.cfg.position(source) >= self.cfg.position(block) => {
                        return None;
                    }
                    Some(phi) => self.aliases.rebased(
                        function,
                        &location,
                        phi,
                        self.replacements.get(function.incoming(phi, source)?),
                    )?,
                };
                match self.seen[source].replace((asker, location)).filter(|seen| seen.0 == asker) {
                    None => pending.push((source, self.accesses[source].len(), location)),
                    Some((_, earlier)) => (earlier == location).then_some(())?,
                }
            }
        }
        let needs_register = |source: &(Block, Contents)| matches!(source.1, Contents::Value(held, _) if !function.inst(held).is_leaf());
        let is_costly = passed_call && (sources.len() > 1 || sources.iter().any(needs_register));
        (!sources.is_empty() && !is_costly).then_some(sources)
    }
}
