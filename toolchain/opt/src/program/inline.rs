//! Replaces calls by their callees' bodies, which are already optimised.
//!
//! A private function with one caller is always inlined. Another is inlined if it is no larger than
//! its call, or at `-O2` if it is small, where small is larger in a loop and with constant arguments.

use rustc_hash::FxHashMap;
use sd8516_ir::{
    Attributes, Block, Call, Cfg, Dominators, Flags, Function, Inst, Intrinsic, Loc, Loops,
    Passing, Symbol, SymbolId, Table, Terminator, Value, target,
};

use crate::Level;
use crate::analysis::cost;
use crate::edit::{Replacements, bindings};
use crate::manager::Context;

/// Sizes, in instructions beyond the call's own, that `-O2` inlines.
const SMALL: usize = 12;
const SMALL_IF_DECLARED_INLINE: usize = 40;
const SMALL_IN_LOOP: usize = 80;
const FOR_EACH_CONSTANT: usize = 8;
/// What all the copies of one function may add, where nothing says that they are hot.
const MOST_GROWTH_OUTSIDE_LOOPS: usize = 150;
/// A caller stops growing by choice at this many values.
const LARGE_CALLER: usize = 6000;
/// Nested `always_inline` calls can double a function at each level, so even they stop here.
const LARGEST_CALLER: usize = 200_000;
const LARGEST_FORCED: usize = 10_000;
/// A long chain of functions with one caller each would be copied again at every link, so it is cut where its values
/// have been copied this often, beyond some to spare.
const COPIES_OF_A_VALUE: usize = 8;
const SPARE_COPIES: usize = 10_000;
/// A recursive function takes on no more stack than this from one callee.
const MAX_RECURSIVE_FRAME: u32 = 32;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let mut chosen = choose(function, context);
    if chosen.is_empty() {
        return false;
    }
    let (original_blocks, mut replacements) = (function.blocks.ids(), Replacements::default());
    // The block that now ends as each original block did.
    let mut ends: Table<Block, Block> = Table::default();
    for block in original_blocks {
        let (data, mut current) = (std::mem::take(&mut function[block]), block);
        for value in data.insts {
            match chosen.remove(&value).and_then(|id| Some((id, context.function(id)?))) {
                Some((id, callee)) => {
                    let result;
                    (current, result) =
                        expand(function, current, value, callee, &context.module[id]);
                    replacements.set(value, result);
                }
                None => function[current].insts.push(value),
            }
        }
        (function[current].terminator, function[current].loc) = (data.terminator, data.loc);
        ends.push(current);
    }
    for block in ends.ids() {
        function.edit_phis(block, |incoming| {
            incoming.iter_mut().for_each(|entry| entry.0 = ends[entry.0])
        });
    }
    replacements.apply(function);
    function.remove_unreachable_blocks();
    true
}

struct Summary {
    size: usize,
    frame: u32,
    can_copy: bool,
}

/// `None` if the function needs a frame of its own.
fn summarise(callee: &Function, context: &Context) -> Option<Summary> {
    let is_forced = callee.attributes.contains(Attributes::ALWAYS_INLINE);
    let needs_frame = |value| match callee.inst(value) {
        Inst::Intrinsic(Intrinsic::VaStart, _) => true,
        Inst::Intrinsic(
            Intrinsic::Alloca | Intrinsic::FrameAddress | Intrinsic::ReturnAddress,
            _,
        ) => !is_forced,
        _ => false,
    };
    let barred = Attributes::NO_INLINE
        | Attributes::NAKED
        | Attributes::INTERRUPT
        | Attributes::RETURNS_TWICE;
    (!callee.attributes.intersects(barred)
        && !callee.insts().any(needs_frame)
        && !callee.calls_setjmp(context.module))
    .then(|| Summary {
        size: cost::of_blocks(callee, callee.blocks.ids()) + callee.blocks.len() / 3,
        frame: callee.slots.iter().fold(0, |bytes, slot| slot.size.saturating_add(bytes)),
        can_copy: callee.blocks.ids().all(|block| cost::can_copy(callee, block)),
    })
}

fn choose(function: &Function, context: &Context) -> FxHashMap<Value, SymbolId> {
    let (mut chosen, mut summaries, mut loops) = (FxHashMap::default(), FxHashMap::default(), None);
    let graph = &context.facts.calls;
    let mut size = function.values.len();
    for (block, data) in
        function.blocks.entries().filter(|_| !function.attributes.contains(Attributes::NAKED))
    {
        for &value in &data.insts {
            let Inst::Call(call) = function.inst(value) else { continue };
            let Some((id, callee)) =
                function.as_symbol(call.callee).and_then(|id| Some((id, context.function(id)?)))
            else {
                continue;
            };
            let (symbol, is_forced) =
                (&context.module[id], callee.attributes.contains(Attributes::ALWAYS_INLINE));
            if !symbol.is_final()
                || !call.signature.suits(&callee.signature)
                || (context.level == Level::O0 && !is_forced)
            {
                continue;
            }
            let is_only_call = graph.call_sites[id] == 1 && !graph.is_exposed[id];
            let largest = if is_forced { LARGEST_FORCED } else { 8 * SMALL_IN_LOOP };
            if !is_only_call && callee.values.len() > largest {
                continue;
            }
            let Some(summary) = summaries.entry(id).or_insert_with(|| summarise(callee, context))
            else {
                continue;
            };
            let mut is_small = || {
                let is_cold = data.terminator == Terminator::Unreachable
                    || callee.attributes.intersects(Attributes::COLD | Attributes::NO_RETURN);
                let saved = cost::of_inst(function, value);
                match context.level {
                    Level::O2 if !is_cold && size < LARGE_CALLER && summary.size >= saved => {
                        let loops = loops.get_or_insert_with(|| {
                            let cfg = Cfg::new(function);
                            Loops::new(&cfg, &Dominators::new(&cfg))
                        });
                        let (growth, depth) = (summary.size - saved, loops.depth(block));
                        let everywhere = growth * graph.call_sites[id] as usize;
                        growth <= allowance(function, call, callee, depth)
                            && (depth > 0
                                || everywhere <= MOST_GROWTH_OUTSIDE_LOOPS
                                || callee.attributes.contains(Attributes::INLINE_HINT))
                    }
                    // The last copy replaces the function, with its entry and its return.
                    _ if !graph.is_exposed[id] => {
                        summary.size * graph.call_sites[id] as usize
                            <= summary.size + 1 + saved * graph.call_sites[id] as usize
                    }
                    _ => summary.size < saved,
                }
            };
            let fits = symbol.section.is_none()
                && (summary.frame <= MAX_RECURSIVE_FRAME || !graph.is_recursive[context.id]);
            let is_wanted = is_forced
                || (fits
                    && (is_only_call
                        || (summary.can_copy && !graph.is_recursive[id] && is_small())));
            let inherited = if is_only_call { context.values_copied_into(id) } else { 0 };
            let copied = context.values_copied.get() + inherited + callee.values.len();
            let is_affordable =
                copied <= SPARE_COPIES + COPIES_OF_A_VALUE * (size + callee.values.len());
            if is_wanted && if is_forced { size < LARGEST_CALLER } else { is_affordable } {
                context.values_copied.set(copied);
                size += callee.values.len();
                chosen.insert(value, id);
            }
        }
    }
    chosen
}

fn allowance(function: &Function, call: &Call, callee: &Function, loop_depth: u32) -> usize {
    let constants = call
        .args
        .iter()
        .filter(|&&arg| {
            matches!(function.inst(arg), Inst::Const(_) | Inst::Symbol(..) | Inst::Slot(_))
        })
        .count();
    let base = match loop_depth {
        0 if callee.attributes.contains(Attributes::INLINE_HINT) => SMALL_IF_DECLARED_INLINE,
        0 => SMALL,
        _ => SMALL_IN_LOOP,
    };
    base + FOR_EACH_CONSTANT * constants
}

/// Appends a copy of `callee` to `block`. Returns the block where the caller goes on, and the result.
fn expand(
    function: &mut Function,
    block: Block,
    call: Value,
    callee: &Function,
    symbol: &Symbol,
) -> (Block, Value) {
    let (loc, none) = (function[call].loc, Flags::empty());
    let mut args =
        if let Inst::Call(call) = function.inst(call) { call.args.clone() } else { Vec::new() };
    let mut builder = function.append_to(block, loc);
    let slots: Table<_, Value> =
        callee.slots.iter().map(|slot| builder.slot(slot.size, slot.align)).collect();
    let (mut is_marked, mut grows_stack) = (Table::filled(slots.len(), false), false);
    for value in callee.insts() {
        match callee.inst(value) {
            Inst::Intrinsic(Intrinsic::LifetimeStart, args)
                if let Inst::Slot(slot) = *callee.inst(args[0]) =>
            {
                is_marked[slot] = true
            }
            inst => grows_stack |= matches!(inst, Inst::Intrinsic(Intrinsic::Alloca, _)),
        }
    }
    // Marking where the callee's slots live lets them share stack with other calls'.
    let mut scoped: Vec<Value> =
        slots.entries().filter(|entry| !is_marked[entry.0]).map(|entry| *entry.1).collect();
    scoped.iter().for_each(|&slot| _ = builder.intrinsic(Intrinsic::LifetimeStart, &[slot], none));
    for (arg, param) in args.iter_mut().zip(&callee.signature.params) {
        if let Passing::ByVal { size, align } = param.passing {
            let (copy, len) =
                (builder.slot(size, align), builder.constant(target::SIZE, size.into()));
            builder.intrinsic(Intrinsic::LifetimeStart, &[copy], none);
            builder.intrinsic(Intrinsic::MemCopy, &[copy, std::mem::replace(arg, copy), len], none);
            scoped.push(copy);
        }
    }
    let stack = grows_stack.then(|| builder.intrinsic(Intrinsic::StackSave, &[], none));
    let first_block = builder.function.blocks.len() as u32;
    let (new_block, after) =
        (|old: Block| Block(first_block + old.0), Block(first_block + callee.blocks.len() as u32));
    builder.jump(new_block(Block::ENTRY));

    let mut copies = Table::filled(callee.values.len(), None);
    for value in callee.insts() {
        let node = &callee[value];
        copies[value] =
            Some(function.add_inst(node.inst.clone(), node.ty, node.flags - Flags::TAIL, node.loc));
    }
    callee.for_each_use(|value| match *callee.inst(value) {
        Inst::Param(index) => copies[value] = Some(args[index as usize]),
        Inst::Slot(slot) => copies[value] = Some(slots[slot]),
        ref leaf if leaf.is_leaf() => {
            copies[value] = Some(function.leaf(leaf.clone(), callee.ty(value)))
        }
        _ => {}
    });
    let points = bindings::inline(function, (symbol, callee), loc, &copies);
    let new_loc = |loc: Loc| Loc { point: points[loc.point as usize], ..loc };
    let values: Table<Value, Value> = copies.iter().map(|copy| copy.unwrap_or(call)).collect();
    let mut results = Vec::new();
    for (old, data) in callee.blocks.entries() {
        let mut data = data.clone();
        for value in &mut data.insts {
            *value = values[*value];
            function[*value].loc = new_loc(function[*value].loc);
            match &mut function[*value].inst {
                Inst::Phi(incoming) => incoming
                    .iter_mut()
                    .for_each(|entry| *entry = (new_block(entry.0), values[entry.1])),
                inst => inst.map_operands(|operand| values[operand]),
            }
        }
        data.terminator.map_successors(new_block);
        data.terminator.operand_mut().into_iter().for_each(|operand| *operand = values[*operand]);
        if let Terminator::Return(result) = data.terminator {
            results.extend(result.map(|result| (new_block(old), result)));
            data.terminator = Terminator::Jump(after);
        }
        data.loc = new_loc(data.loc);
        function.blocks.push(data);
    }
    function.add_block();
    let mut builder = function.append_to(after, loc);
    let result = match results[..] {
        [] => builder.undef(callee.signature.result),
        [(_, only)] => only,
        _ => builder.phi(callee.signature.result, results),
    };
    scoped.iter().for_each(|&slot| _ = builder.intrinsic(Intrinsic::LifetimeEnd, &[slot], none));
    stack
        .into_iter()
        .for_each(|stack| _ = builder.intrinsic(Intrinsic::StackRestore, &[stack], none));
    (after, result)
}
