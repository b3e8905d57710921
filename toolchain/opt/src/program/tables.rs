//! Turns a switch that only chooses constants into a table of them.

use sd8516_ir::{
    BinaryOp, Block, Data, Definition, Flags, Function, Inst, Module, Predicate, Relocation,
    Terminator, Type, Value, target,
};

use crate::Options;
use crate::manager::Untidy;

const MIN_CASES: usize = 4;
/// A table may have this many entries for each case.
const MAX_SPARSENESS: u64 = 3;
const MAX_COLUMNS: usize = 3;

pub fn run(module: &mut Module, _: &Options, untidy: &mut Untidy) -> bool {
    let mut changed = false;
    for id in module.symbols.ids() {
        let Some(function) = module[id].function() else { continue };
        let plans: Vec<Plan> =
            function.blocks.ids().filter_map(|block| Plan::new(function, block)).collect();
        if !plans.is_empty() {
            let mut function = module[id].function_mut().map(std::mem::take).unwrap_or_default();
            plans.into_iter().for_each(|plan| plan.apply(module, &mut function));
            function.remove_unreachable_blocks();
            module[id].definition = Definition::Function(function.into());
            untidy.mark(&module[id].name);
            changed = true;
        }
    }
    changed
}

struct Plan {
    block: Block,
    value: Value,
    default: Block,
    first: u64,
    /// Where the cases meet. `None` if each returns.
    join: Option<Block>,
    /// For each entry, the values of the join's phis, or the result.
    rows: Vec<Vec<Value>>,
}

/// Where the edge from a switch to `target` leads, and the values that it brings there.
fn outcome(
    function: &Function,
    entries: &Entries,
    switch: Block,
    target: Block,
) -> Option<(Option<Block>, Vec<Value>)> {
    let (source, join) = match function[target].terminator {
        Terminator::Return(result) if function[target].insts.is_empty() => {
            return Some((None, vec![result?]));
        }
        Terminator::Jump(join) if function[target].insts.is_empty() => (target, join),
        _ => (switch, target),
    };
    let phis = Some(function.phis(join)).filter(|phis| phis.len() <= MAX_COLUMNS)?;
    Some((
        Some(join),
        phis.iter().map(|&phi| entries.get(function, phi, source)).collect::<Option<_>>()?,
    ))
}

/// Phi entries by source, since a large switch would otherwise search them once for each case.
#[derive(Default)]
struct Entries(
    std::cell::RefCell<rustc_hash::FxHashMap<Value, rustc_hash::FxHashMap<Block, Value>>>,
);

impl Entries {
    fn get(&self, function: &Function, phi: Value, source: Block) -> Option<Value> {
        let Inst::Phi(incoming) = function.inst(phi) else { return None };
        self.0
            .borrow_mut()
            .entry(phi)
            .or_insert_with(|| incoming.iter().copied().collect())
            .get(&source)
            .copied()
    }
}

impl Plan {
    fn new(function: &Function, block: Block) -> Option<Plan> {
        let Terminator::Switch(switch) = &function[block].terminator else { return None };
        let (ty, entries) = (function.ty(switch.value), Entries::default());
        let numbers = || switch.cases.iter().map(|case| ty.signed(case.0));
        let (first, extent) = (numbers().min()?, numbers().max()?.abs_diff(numbers().min()?));
        (switch.cases.len() >= MIN_CASES
            && extent < (MAX_SPARSENESS * switch.cases.len() as u64).min(ty.mask()).min(0x4000))
        .then_some(())?;
        let (join, _) = outcome(function, &entries, block, switch.cases[0].1)?;
        let row = |target| {
            outcome(function, &entries, block, target)
                .filter(|outcome| outcome.0 == join)
                .map(|outcome| outcome.1)
        };
        let mut rows = vec![row(switch.default); extent as usize + 1];
        for &(bits, target) in &switch.cases {
            rows[ty.signed(bits).abs_diff(first) as usize] = Some(row(target)?);
        }
        let rows: Vec<Vec<Value>> = rows.into_iter().collect::<Option<_>>()?;
        let suits = |column: usize| {
            rows.iter().all(|row| row[column] == rows[0][column])
                || rows.iter().all(|row| {
                    matches!(
                        function.inst(row[column]),
                        Inst::Const(_) | Inst::Symbol(..) | Inst::Undef
                    )
                })
        };
        (!rows[0].is_empty() && (0..rows[0].len()).all(suits)).then_some(Plan {
            block,
            value: switch.value,
            default: switch.default,
            first: first as u64,
            join,
            rows,
        })
    }

    fn apply(self, module: &mut Module, function: &mut Function) {
        let mut builder = function.append_to(self.block, function[self.block].loc);
        let index = builder.binary_const(BinaryOp::Sub, self.value, self.first);
        let (count, lookup) =
            (builder.constant(builder.ty(index), self.rows.len() as u64), builder.new_block());
        let is_inside = builder.compare(Predicate::Ult, index, count);
        builder.terminate(Terminator::Branch(is_inside, lookup, self.default));
        builder.switch_to(lookup);
        let index = builder.resize(index, target::SIZE, false);
        let mut results = Vec::new();
        for column in 0..self.rows[0].len() {
            let values: Vec<Value> = self.rows.iter().map(|row| row[column]).collect();
            if values.iter().all(|&value| value == values[0]) {
                results.push(values[0]);
                continue;
            }
            let ty = builder.ty(values[0]);
            let fits = |stored: &Type| {
                values.iter().all(|&value| builder.function.as_const(value) <= Some(stored.mask()))
            };
            let stored = [Type::I8, Type::I16]
                .into_iter()
                .find(|stored| ty.is_int() && fits(stored))
                .unwrap_or(ty);
            let data = contents(builder.function, &values, stored);
            let table =
                builder.symbol(super::add_constant(module, "table", data.bytes.len() as u32, data));
            let offset = builder.binary_const(BinaryOp::Mul, index, stored.bytes().into());
            let address = builder.ptr_add(table, offset, Flags::INBOUNDS);
            let loaded = builder.load(stored, address, Flags::empty());
            results.push(builder.resize(loaded, ty, false));
        }
        let Some(join) = self.join else { return builder.ret(results.pop()) };
        builder.jump(join);
        let mut results = results.into_iter();
        function.edit_phis(join, |incoming| {
            incoming.extend(results.next().map(|result| (lookup, result)))
        });
    }
}

fn contents(function: &Function, values: &[Value], stored: Type) -> Data {
    let mut data = Data::default();
    for &value in values {
        if let Inst::Symbol(symbol, addend) = *function.inst(value) {
            data.relocations.push(Relocation { offset: data.bytes.len() as u32, symbol, addend });
        }
        data.bytes.extend(
            &function.as_const(value).unwrap_or(0).to_le_bytes()[..stored.bytes() as usize],
        );
    }
    data
}
