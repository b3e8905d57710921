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
    /// Slots that become phis, and what the end of a block must store to one.
    temporaries: Temporaries,
    stores: Vec<(Block, Value, Value)>,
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
        temporaries: Temporaries::default(),
        stores: Vec::new(),
    };
    let list = |insts: &[Value]| {
        insts.iter().filter_map(|&value| forwarder.access(function, value)).collect()
    };
    forwarder.accesses = function.blocks.iter().map(|block| list(&block.insts)).collect();
    for block in forwarder.cfg.order.clone() {
        forwarder.visit(function, block);
    }
    let Forwarder { replacements, temporaries, stores, .. } = forwarder;
    for &(block, held, slot) in &stores {
        function.append_to(block, function[block].loc).store(held, slot, Flags::empty());
    }
    let changed = replacements.apply(function);
    if !stores.is_empty() {
        temporaries.restore(function);
    }
    changed
}

impl Forwarder<'_> {
    fn visit(&mut self, function: &mut Function, block: Block) {
        let mut position = 0;
        for value in std::mem::take(&mut function[block].insts) {
            function.values[value].inst.map_operands(|operand| self.replacements.get(operand));
            if let Some(access) = self.access(function, value) {
                self.accesses[block][position] = access;
                position += 1;
                if let Some(replacement) = self.replacement(function, value, block, position - 1) {
                    self.homes.resize(function.values.len(), block);
                    self.replacements.set(value, replacement);
                    continue;
                }
            }
            function[block].insts.push(value);
        }
    }

    /// What can stand for `value`, which is access `position` of `block`. Any new instructions are appended there.
    fn replacement(
        &mut self,
        function: &mut Function,
        value: Value,
        block: Block,
        position: usize,
    ) -> Option<Value> {
        let access = self.accesses[block][position];
        let (Extent::Only(location), Contents::Value(own, _)) = (access.extent, access.contents)
        else {
            return None;
        };
        let sources = self.search(function, value, &location, block, position)?;
        let (ty, loc) = (function.ty(own), function[value].loc);
        let agreed =
            Some(sources[0].1).filter(|first| sources.iter().all(|source| source.1 == *first));
        match agreed {
            _ if access.writes => {
                (agreed == Some(access.contents)).then(|| function.undef(Type::Void))
            }
            Some(Contents::Filled(byte)) => Some(function.constant(ty, repeated(byte))),
            Some(Contents::Value(held, offset)) => {
                Some(extract(&mut function.append_to(block, loc), held, offset, ty))
            }
            _ => {
                let whole = |&(source, contents): &(Block, Contents)| match contents {
                    Contents::Value(held, 0) if function.ty(held) == ty => Some((source, held)),
                    _ => None,
                };
                let held: SmallVec<[_; 2]> = sources.iter().map(whole).collect::<Option<_>>()?;
                let slot = self.temporaries.add(function, ty);
                self.stores.extend(held.into_iter().map(|(source, held)| (source, held, slot)));
                Some(function.append_to(block, loc).load(ty, slot, Flags::empty()))
            }
        }
    }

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
        let needs_register = |source: &(Block, Contents)| match source.1 {
            Contents::Value(held, _) => !function.inst(held).is_leaf(),
            _ => false,
        };
        let is_costly = passed_call && (sources.len() > 1 || sources.iter().any(needs_register));
        (!sources.is_empty() && !is_costly).then_some(sources)
    }
}
