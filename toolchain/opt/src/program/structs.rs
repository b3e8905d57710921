//! Passes small structs in registers, to and from the functions whose every call can be seen.
//!
//! A struct is cut where the function reads or writes its members. An argument becomes a parameter for each piece, and a
//! result one integer of all its pieces. Both ends still copy to and from a slot, which `promote` then removes.

use sd8516_ir::{
    BinaryOp, Block, Flags, Function, Inst, Intrinsic, Module, Passing, Signature, SymbolId, Table,
    Terminator, Type, Value,
};

use super::arguments::may_change_signature;
use crate::Options;
use crate::analysis::calls::CallGraph;
use crate::edit::{Appender, extract, to_bits};
use crate::manager::Untidy;
use crate::scalar::promote::pieces;

/// What the four pairs that carry arguments hold, and the two that carry a result.
const ARGUMENT_BYTES: u32 = 16;
const RESULT_BYTES: u32 = 8;

/// The offset and type of each piece, which together cover the struct.
type Pieces = Vec<(u32, Type)>;

#[derive(Clone)]
struct Plan {
    /// For each old parameter, its pieces if it is a struct to be cut.
    params: Vec<Option<Pieces>>,
    signature: Signature,
}

pub fn run(module: &mut Module, _: &Options, untidy: &mut Untidy) -> bool {
    let is_struct = |param: &sd8516_ir::Param| param.passing != Passing::Direct;
    if !module.bodies().any(|(_, function)| function.signature.params.iter().any(is_struct)) {
        return false;
    }
    let graph = CallGraph::new(module);
    let mut plans: Table<SymbolId, Option<Plan>> = Table::filled(module.symbols.len(), None);
    for (id, function) in module.bodies().filter(|&(id, _)| !graph.is_exposed[id]) {
        plans[id] = may_change_signature(function).then(|| Plan::new(function)).flatten();
    }
    for (callee, call) in module.bodies().flat_map(|(_, function)| function.direct_calls()) {
        let defined = module[callee].function();
        plans[callee].take_if(|_| !defined.is_some_and(|it| call.signature.suits(&it.signature)));
    }
    for id in module.symbols.ids() {
        let Some(function) = module[id].function_mut() else { continue };
        let has_calls = function.direct_calls().any(|(callee, _)| plans[callee].is_some());
        if has_calls {
            change_calls(function, &plans);
        }
        if plans[id].as_ref().inspect(|plan| plan.change_definition(function)).is_some()
            || has_calls
        {
            untidy.mark(&module[id].name);
        }
    }
    plans.iter().any(Option::is_some)
}

/// `None` if the function needs the struct in memory anyway.
fn cut(function: &Function, param: usize, size: u32) -> Option<Pieces> {
    let offset_in = |address: Value| match *function.inst(address) {
        Inst::Param(index) => (index as usize == param).then_some(0),
        Inst::PtrAdd(base, offset) if *function.inst(base) == Inst::Param(param as u32) => function
            .as_const(offset)
            .filter(|&offset| offset < size.into())
            .map(|offset| offset as u32),
        _ => None,
    };
    let (mut members, mut understood) = (Vec::new(), 0);
    for value in function.insts().filter(|&value| !function[value].flags.contains(Flags::VOLATILE))
    {
        let count = |addresses: &mut dyn Iterator<Item = &Value>| {
            addresses.filter_map(|&it| offset_in(it)).count()
        };
        match *function.inst(value) {
            Inst::Load(address) => members.extend(offset_in(address).zip(Some(function.ty(value)))),
            Inst::Store { value, address } => {
                members.extend(offset_in(address).zip(Some(function.ty(value))))
            }
            Inst::PtrAdd(..) => understood += usize::from(offset_in(value).is_some()),
            Inst::Intrinsic(
                Intrinsic::MemCopy | Intrinsic::MemMove | Intrinsic::MemSet,
                ref args,
            ) => {
                understood += count(&mut args.iter());
            }
            Inst::Call(ref call) => {
                let args = call.args.iter().zip(&call.signature.params);
                understood += count(
                    &mut args.filter(|arg| arg.1.passing != Passing::Direct).map(|arg| arg.0),
                );
            }
            _ => {}
        }
    }
    let mut uses = 0;
    function.for_each_use(|value| uses += usize::from(offset_in(value).is_some()));
    let cuts =
        members.iter().fold(0, |cuts, &(start, ty)| cuts | 1 << start | 1 << (start + ty.bytes()));
    let as_used = |(start, ty): (u32, Type)| {
        let same =
            members.iter().find(|member| (member.0, member.1.bytes()) == (start, ty.bytes()));
        *same.unwrap_or(&(start, ty))
    };
    (uses == understood + members.len()).then(|| pieces(cuts, size).map(as_used).collect())
}

impl Plan {
    fn new(function: &Function) -> Option<Plan> {
        let old = &function.signature;
        let mut plan =
            Plan { params: Vec::new(), signature: Signature { params: Vec::new(), ..*old } };
        for (index, &param) in old.params.iter().enumerate() {
            let pieces = match param.passing {
                Passing::ByVal { size: size @ 1..=ARGUMENT_BYTES, .. } => {
                    cut(function, index, size)
                }
                Passing::StructReturn { size: size @ 1..=RESULT_BYTES }
                    if old.result == Type::Void =>
                {
                    cut(function, index, size)
                }
                _ => None,
            };
            match (&pieces, param.passing) {
                (None, _) => plan.signature.params.push(param),
                (Some(_), Passing::StructReturn { size }) => {
                    plan.signature.result = Type::int(8 * size.next_power_of_two())?
                }
                (Some(pieces), _) => plan
                    .signature
                    .params
                    .extend(pieces.iter().map(|piece| sd8516_ir::Param::from(piece.1))),
            }
            plan.params.push(pieces);
        }
        plan.params.iter().any(Option::is_some).then_some(plan)
    }

    fn change_definition(&self, function: &mut Function) {
        let old: Vec<_> = (0..self.params.len())
            .map(|index| (function.param(index), function.signature.params[index].passing))
            .collect();
        function.signature = self.signature.clone();
        let mut renamed: Table<Value, Value> = function.values.ids().collect();
        let (mut next, mut arriving, mut result) = (0.., Vec::new(), None);
        for ((param, passing), pieces) in old.into_iter().zip(&self.params) {
            renamed[param] = match (pieces, passing) {
                (Some(pieces), Passing::ByVal { size, align }) => {
                    let slot = function.add_slot(size, align);
                    arriving.extend(
                        pieces.iter().zip(&mut next).map(|(piece, index)| (slot, piece.0, index)),
                    );
                    slot
                }
                (Some(pieces), Passing::StructReturn { size }) => {
                    result.insert((function.add_slot(size, 1), pieces)).0
                }
                _ => function.param(next.next().expect("the range is endless")),
            };
        }
        function.map_uses(|value| renamed[value]);

        let body = std::mem::take(&mut function[Block::ENTRY].insts);
        let loc = body.first().map_or(function[Block::ENTRY].loc, |&first| function[first].loc);
        let mut builder = function.append_to(Block::ENTRY, loc);
        for (slot, offset, index) in arriving {
            let (piece, address) = (builder.param(index), builder.field(slot, offset));
            builder.store(piece, address, Flags::empty());
        }
        function[Block::ENTRY].insts.extend(body);

        let Some((slot, pieces)) = result else { return };
        function.debug.forget_result();
        for block in function.blocks.ids() {
            if let Terminator::Return(_) = function[block].terminator {
                let mut builder = function.append_to(block, function[block].loc);
                let packed = pack(&mut builder, slot, pieces, self.signature.result);
                function[block].terminator = Terminator::Return(Some(packed));
            }
        }
    }
}

fn load(builder: &mut Appender, base: Value, (offset, ty): (u32, Type)) -> Value {
    let address = builder.field(base, offset);
    builder.load(ty, address, Flags::empty())
}

fn pack(builder: &mut Appender, slot: Value, pieces: &Pieces, whole: Type) -> Value {
    pieces.iter().fold(builder.constant(whole, 0), |packed, &piece| {
        let value = load(builder, slot, piece);
        let bits = to_bits(builder, value, whole);
        let placed = builder.binary_const(BinaryOp::Shl, bits, u64::from(piece.0) * 8);
        builder.binary(BinaryOp::Or, packed, placed)
    })
}

fn change_calls(function: &mut Function, plans: &Table<SymbolId, Option<Plan>>) {
    for block in function.blocks.ids() {
        for value in std::mem::take(&mut function[block].insts) {
            let planned = match function.inst(value) {
                Inst::Call(call) => function
                    .as_symbol(call.callee)
                    .and_then(|id| Some((call.clone(), plans[id].as_ref()?))),
                _ => None,
            };
            let Some((mut call, plan)) = planned else {
                function[block].insts.push(value);
                continue;
            };
            let mut builder = function.append_to(block, function[value].loc);
            let mut result = None;
            let old = std::mem::replace(&mut call.signature, plan.signature.clone()).params;
            for ((arg, param), pieces) in
                std::mem::take(&mut call.args).into_iter().zip(old).zip(&plan.params)
            {
                match (pieces, param.passing) {
                    (None, _) => call.args.push(arg),
                    (Some(pieces), Passing::StructReturn { .. }) => result = Some((arg, pieces)),
                    (Some(pieces), _) => {
                        call.args.extend(pieces.iter().map(|&piece| load(&mut builder, arg, piece)))
                    }
                }
            }
            (function[value].inst, function[value].ty) = (Inst::Call(call), plan.signature.result);
            function[block].insts.push(value);
            let Some((target, pieces)) = result else { continue };
            let mut builder = function.append_to(block, function[value].loc);
            for &(offset, ty) in pieces {
                let (piece, address) =
                    (extract(&mut builder, value, offset, ty), builder.field(target, offset));
                builder.store(piece, address, Flags::empty());
            }
        }
    }
}
