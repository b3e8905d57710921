//! Checks that a module is well formed: indexes are in range, types agree, phis match their edges, and each
//! definition dominates its uses. It trusts nothing, since the module may come from a file.

mod ranges;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::{
    AsmRole, Block, CastOp, Cfg, Data, Definition, Dominators, Function, Id, Inst, Module, Symbol,
    Table, Terminator, Type, UnaryOp, Value, target,
};

pub fn verify(module: &Module) -> Result<(), String> {
    let mut names = FxHashSet::default();
    for symbol in module.symbols.iter() {
        let checked = match names.insert(&symbol.name) {
            true => verify_symbol(symbol, module),
            false => Err("two symbols have this name".into()),
        };
        checked.map_err(|problem| format!("invalid IR in '{}': {problem}", symbol.name))?;
    }
    Ok(())
}

fn verify_symbol(symbol: &Symbol, module: &Module) -> Result<(), String> {
    ranges::of_symbol(symbol, module)?;
    match &symbol.definition {
        Definition::Function(function) => verify_function(function),
        Definition::Variable(variable) if let Some(data) = &variable.data => {
            Ok(verify_data(data, variable.size)?)
        }
        Definition::Variable(_) | Definition::Alias(_) => Ok(()),
    }
}

fn verify_data(data: &Data, size: u32) -> Result<(), &'static str> {
    let mut end = 0;
    for relocation in &data.relocations {
        if relocation.offset < end {
            return Err("relocations overlap or are out of order");
        }
        end = relocation.offset.saturating_add(target::POINTER_BYTES);
    }
    if data.bytes.len().max(end as usize) > size as usize {
        return Err("the contents are larger than the variable");
    }
    Ok(())
}

pub fn verify_function(function: &Function) -> Result<(), String> {
    ranges::of_function(function)?;
    if function.is_declaration() {
        return Ok(());
    }
    let mut places = Table::filled(function.values.len(), None);
    for (block, data) in function.blocks.entries() {
        for (index, &value) in (0..).zip(&data.insts) {
            if function[value].inst.is_leaf() || places[value].replace((block, index)).is_some() {
                return Err(format!("{:?} is a leaf, or is listed twice", function[value].inst));
            }
        }
    }
    let cfg = Cfg::new(function);
    let checker = Checker { function, dominators: Dominators::new(&cfg), cfg, places };
    checker.cfg.order.iter().try_for_each(|&block| checker.block(block))
}

/// A position after every instruction of a block.
const AT_END: u32 = u32::MAX;

struct Checker<'a> {
    function: &'a Function,
    cfg: Cfg,
    dominators: Dominators,
    places: Table<Value, Option<(Block, u32)>>,
}

impl Checker<'_> {
    fn block(&self, block: Block) -> Result<(), String> {
        let data = &self.function[block];
        let phi_count = self.function.phis(block).len() as u32;
        for (index, &value) in (0..).zip(&data.insts) {
            let node = &self.function[value];
            let fail = |problem| {
                Err(format!(
                    "{problem}: {:?} of type {:?} in block {}",
                    node.inst, node.ty, block.0
                ))
            };
            let mut available = true;
            if let Inst::Phi(incoming) = &node.inst {
                let is_misplaced = index >= phi_count || block == Block::ENTRY;
                if is_misplaced || !self.has_each_predecessor_once(incoming, block) {
                    return fail("a phi is misplaced, or does not match its block's predecessors");
                }
                let mut live = incoming.iter().filter(|entry| self.cfg.is_reachable(entry.0));
                available = live.all(|&(source, value)| self.is_available(value, source, AT_END));
            } else {
                node.inst.for_each_operand(|operand| {
                    available &= self.is_available(operand, block, index)
                });
            }
            if !available {
                return fail("an operand does not dominate its use");
            }
            if !self.is_well_typed(&node.inst, node.ty) {
                return fail("types do not agree");
            }
        }
        let operand = data.terminator.operand();
        let ty = operand.map_or(Type::Void, |value| self.function.ty(value));
        let well_formed = match &data.terminator {
            Terminator::Unreachable | Terminator::Jump(_) => true,
            Terminator::Return(_) => ty == self.function.signature.result,
            Terminator::Branch(..) => ty == Type::I1,
            Terminator::Switch(switch) => {
                let mut seen = FxHashSet::default();
                ty.is_int()
                    && switch.cases.iter().all(|case| case.0 <= ty.mask() && seen.insert(case.0))
            }
        };
        if !well_formed || operand.is_some_and(|value| !self.is_available(value, block, AT_END)) {
            return Err(format!("bad terminator in block {}: {:?}", block.0, data.terminator));
        }
        Ok(())
    }

    fn has_each_predecessor_once(&self, incoming: &[(Block, Value)], block: Block) -> bool {
        let mut sources: SmallVec<[Block; 8]> = incoming.iter().map(|entry| entry.0).collect();
        if sources.iter().any(|source| source.index() >= self.cfg.block_count()) {
            return false;
        }
        sources.retain(|source| self.cfg.is_reachable(*source));
        sources.sort_unstable_by_key(|&source| self.cfg.position(source));
        *sources == *self.cfg.predecessors(block)
    }

    #[inline]
    fn is_available(&self, value: Value, block: Block, index: u32) -> bool {
        let node = &self.function[value];
        match (&node.inst, self.places[value]) {
            (Inst::Param(number), _) => self
                .function
                .signature
                .params
                .get(*number as usize)
                .is_some_and(|param| param.ty == node.ty),
            (inst, None) => inst.is_leaf(),
            (_, Some((home, position))) if home == block => position < index,
            (_, Some((home, _))) => self.dominators.dominates(home, block),
        }
    }

    fn is_well_typed(&self, inst: &Inst, ty: Type) -> bool {
        use crate::BinaryOp::{And, Or, SMulHigh, UMulHigh, Xor};
        let of = |value| self.function.ty(value);
        let in_memory = |ty| !matches!(ty, Type::Void | Type::I1);
        match *inst {
            Inst::Binary(op, a, b) => {
                let suits = match op {
                    And | Or | Xor => ty.is_int(),
                    UMulHigh | SMulHigh => matches!(ty, Type::I8 | Type::I16 | Type::I32),
                    _ if op.is_float() => ty.is_float(),
                    _ => ty.is_int() && ty != Type::I1,
                };
                suits && of(a) == ty && of(b) == ty
            }
            Inst::Unary(UnaryOp::FNeg | UnaryOp::FAbs, a) => of(a) == ty && ty.is_float(),
            Inst::Unary(_, a) => of(a) == ty && ty.is_int() && ty != Type::I1,
            Inst::Cast(op, a) => is_valid_cast(op, of(a), ty),
            Inst::Compare(_, a, b) => {
                ty == Type::I1 && of(a) == of(b) && of(a) != Type::Void && !of(a).is_float()
            }
            Inst::FloatCompare(_, a, b) => ty == Type::I1 && of(a) == of(b) && of(a).is_float(),
            Inst::Select(condition, a, b) => {
                of(condition) == Type::I1 && of(a) == ty && of(b) == ty
            }
            Inst::PtrAdd(base, offset) => {
                ty == Type::Ptr && of(base) == ty && of(offset) == target::SIZE
            }
            Inst::Load(address) => of(address) == Type::Ptr && in_memory(ty),
            Inst::Store { value, address } => of(address) == Type::Ptr && in_memory(of(value)),
            Inst::Phi(ref incoming) => {
                ty != Type::Void && incoming.iter().all(|entry| of(entry.1) == ty)
            }
            Inst::Call(ref call) => {
                let params = &call.signature.params;
                of(call.callee) == Type::Ptr
                    && call.signature.result == ty
                    && call.args.iter().map(|&arg| of(arg)).eq(params.iter().map(|param| param.ty))
            }
            Inst::Intrinsic(intrinsic, ref args) => {
                let (params, result) = intrinsic.signature();
                result == ty && args.iter().map(|&arg| of(arg)).eq(params.iter().copied())
            }
            Inst::AsmOutput(asm, index) => matches!(self.function.inst(asm), Inst::Asm(asm)
                if asm.operands.get(index as usize).is_some_and(|operand| operand.role == AsmRole::Output(ty))),
            _ => ty == Type::Void,
        }
    }
}

pub(crate) fn is_valid_cast(op: CastOp, from: Type, to: Type) -> bool {
    match op {
        CastOp::Trunc => from.is_int() && to.is_int() && from.bits() > to.bits(),
        CastOp::ZExt | CastOp::SExt => from.is_int() && to.is_int() && from.bits() < to.bits(),
        CastOp::FpTrunc => (from, to) == (Type::F64, Type::F32),
        CastOp::FpExt => (from, to) == (Type::F32, Type::F64),
        CastOp::FpToUi | CastOp::FpToSi => from.is_float() && to.is_int(),
        CastOp::UiToFp | CastOp::SiToFp => from.is_int() && to.is_float(),
        CastOp::PtrToInt => (from, to) == (Type::Ptr, target::SIZE),
        CastOp::IntToPtr => (from, to) == (target::SIZE, Type::Ptr),
        CastOp::Bitcast => {
            (from.is_float() && from.as_int() == to) || (to.is_float() && to.as_int() == from)
        }
    }
}
