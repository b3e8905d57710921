//! A number that is put together from neighbouring bytes is one load, since the machine reads any address.
//! Portable code reads files and hashes this way: `p[0] | p[1] << 8`, or the same with the high byte first.

use sd8516_ir::{BinaryOp, CastOp, Flags, Function, Inst, Table, Type, UnaryOp, Value};
use smallvec::SmallVec;

use crate::analysis::alias::{Aliases, Extent};
use crate::edit::Replacements;
use crate::manager::Context;

const MAX_DEPTH: u32 = 12;

/// A load of a byte, and which byte of the whole it becomes.
type Parts = SmallVec<[(Value, u32); 8]>;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let (mut aliases, mut found) = (None, Vec::new());
    // Each instruction has the number of its run of instructions without effects.
    let (mut runs, mut run): (Table<Value, u32>, u32) =
        (Table::filled(function.values.len(), 0), 0);
    for block in function.blocks.iter() {
        run += 1;
        for &value in &block.insts {
            run += u32::from(function.has_effect(value));
            runs[value] = run;
            let mut parts = Parts::new();
            if matches!(function.inst(value), Inst::Binary(BinaryOp::Or | BinaryOp::Add, ..))
                && gather(function, value, 0, 0, &mut parts).is_some()
                && parts.iter().all(|part| runs[part.0] == run)
            {
                let aliases = aliases.get_or_insert_with(|| Aliases::new(function, context));
                found.extend(as_one_load(function, aliases, &mut parts).map(|load| (value, load)));
            }
        }
    }
    let mut replacements = Replacements::default();
    found.reverse();
    for block in function.blocks.ids().filter(|_| aliases.is_some()) {
        for value in std::mem::take(&mut function[block].insts) {
            let Some((_, (address, ty, is_reversed))) = found.pop_if(|next| next.0 == value) else {
                function[block].insts.push(value);
                continue;
            };
            let mut builder = function.append_to(block, function[value].loc);
            let loaded = builder.load(ty, address, Flags::empty());
            let ordered = if is_reversed { builder.unary(UnaryOp::Bswap, loaded) } else { loaded };
            replacements.set(value, builder.resize(ordered, builder.ty(value), false));
        }
    }
    replacements.apply(function)
}

fn gather(
    function: &Function,
    value: Value,
    position: u32,
    depth: u32,
    parts: &mut Parts,
) -> Option<()> {
    (depth < MAX_DEPTH && parts.len() < 8).then_some(())?;
    let first = parts.len();
    match *function.inst(value) {
        Inst::Binary(BinaryOp::Or | BinaryOp::Add, a, b) => [a, b]
            .into_iter()
            .try_for_each(|half| gather(function, half, position, depth + 1, parts))?,
        Inst::Binary(BinaryOp::Shl, a, count) => {
            let count = function.as_const(count).filter(|count| count % 8 == 0 && *count < 64)?;
            gather(function, a, position + count as u32 / 8, depth + 1, parts)?;
        }
        Inst::Cast(CastOp::ZExt, a) => gather(function, a, position, depth + 1, parts)?,
        Inst::Load(_) if function.ty(value) == Type::I8 && !function.has_effect(value) => {
            parts.push((value, position))
        }
        _ => return None,
    }
    // No byte may be shifted out of this value on its way.
    parts[first..].iter().all(|part| part.1 - position < function.ty(value).bytes()).then_some(())
}

/// The address and type of the load, and whether its bytes are in reverse.
fn as_one_load(
    function: &Function,
    aliases: &Aliases,
    parts: &mut Parts,
) -> Option<(Value, Type, bool)> {
    parts.sort_unstable_by_key(|part| part.1);
    let ty = Type::int(8 * parts.len() as u32)
        .filter(|_| parts.iter().zip(0..).all(|(part, position)| part.1 == position))?;
    let location = |load| {
        if let Extent::Only(location) = aliases.reads(function, load) {
            Some(location)
        } else {
            None
        }
    };
    let distances: SmallVec<[i64; 8]> = parts
        .iter()
        .map(|part| location(part.0)?.distance_from(&location(parts[0].0)?))
        .collect::<Option<_>>()?;
    let step = [1, -1].into_iter().find(|step| {
        distances.iter().zip(0..).all(|(&distance, position)| distance == position * step)
    })?;
    let Inst::Load(address) = *function.inst(parts[if step == 1 { 0 } else { parts.len() - 1 }].0)
    else {
        return None;
    };
    Some((address, ty, step == -1))
}
