//! Checks that a module is well formed: types agree, phis match their edges, and each definition
//! dominates its uses.

use rustc_hash::FxHashSet;

use crate::{
    AsmRole, Block, CastOp, Cfg, Definition, Dominators, Function, Id, Inst, Module, Passing,
    Table, Terminator, Type, UnaryOp, Value, target,
};

pub fn verify(module: &Module) -> Result<(), String> {
    let mut names = FxHashSet::default();
    for symbol in module.symbols.iter() {
        let fail = |problem: &str| format!("invalid IR in '{}': {problem}", symbol.name);
        if !names.insert(&symbol.name) {
            return Err(fail("two symbols have this name"));
        }
        match &symbol.definition {
            Definition::Function(function) => {
                verify_function(function).map_err(|problem| fail(&problem))?
            }
            Definition::Variable(variable) => {
                let Some(data) = &variable.data else { continue };
                let mut end = 0;
                for relocation in &data.relocations {
                    if relocation.offset < end {
                        return Err(fail("relocations overlap or are out of order"));
                    }
                    end = relocation.offset.saturating_add(target::POINTER_BYTES);
                }
                if data.bytes.len().max(end as usize) > variable.size as usize {
                    return Err(fail("the contents are larger than the variable"));
                }
            }
            Definition::Alias(_) => {}
        }
        let mut in_range = true;
        symbol.for_each_reference(|id| in_range &= id.index() < module.symbols.len());
        if !in_range {
            return Err(fail("it refers to a symbol that does not exist"));
        }
    }
    Ok(())
}

pub fn verify_function(function: &Function) -> Result<(), String> {
    if function.is_declaration() {
        return Ok(());
    }
    let mut places = Table::filled(function.values.len(), None);
    for (block, data) in function.blocks.entries() {
        if data
            .terminator
            .successors()
            .any(|next| next == Block::ENTRY || next.index() >= function.blocks.len())
        {
            return Err(format!("block {} jumps to the entry or to no block", block.0));
        }
        for (index, &value) in data.insts.iter().enumerate() {
            if function[value].inst.is_leaf() || places[value].replace((block, index)).is_some() {
                return Err(format!("{:?} is a leaf, or is listed twice", function[value].inst));
            }
        }
    }
    let cfg = Cfg::new(function);
    let checker = Checker { function, dominators: Dominators::new(&cfg), cfg, places };
    checker.cfg.order.iter().try_for_each(|&block| checker.block(block))
}

struct Checker<'a> {
    function: &'a Function,
    cfg: Cfg,
    dominators: Dominators,
    places: Table<Value, Option<(Block, usize)>>,
}

impl Checker<'_> {
    fn block(&self, block: Block) -> Result<(), String> {
        let data = &self.function[block];
        let phi_count = self.function.phis(block).len();
        for (index, &value) in data.insts.iter().enumerate() {
            let node = &self.function[value];
            let fail = |problem| {
                Err(format!(
                    "{problem}: {:?} of type {:?} in block {}",
                    node.inst, node.ty, block.0
                ))
            };
            let mut available = true;
            if let Inst::Phi(incoming) = &node.inst {
                let mut sources: Vec<Block> = incoming.iter().map(|entry| entry.0).collect();
                sources.retain(|&source| {
                    source.index() >= self.cfg.block_count() || self.cfg.is_reachable(source)
                });
                sources.sort_unstable();
                let mut predecessors = self.cfg.predecessors(block).to_vec();
                predecessors.sort_unstable();
                if index >= phi_count || sources != predecessors {
                    return fail("a phi is misplaced, or does not match its block's predecessors");
                }
                let mut live = incoming.iter().filter(|entry| self.cfg.is_reachable(entry.0));
                available =
                    live.all(|&(source, value)| self.is_available(value, source, usize::MAX));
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
        if !well_formed || operand.is_some_and(|value| !self.is_available(value, block, usize::MAX))
        {
            return Err(format!("bad terminator in block {}: {:?}", block.0, data.terminator));
        }
        Ok(())
    }

    fn is_available(&self, value: Value, block: Block, index: usize) -> bool {
        let node = &self.function[value];
        match (&node.inst, self.places[value]) {
            (Inst::Param(number), _) => self
                .function
                .signature
                .params
                .get(*number as usize)
                .is_some_and(|param| param.ty == node.ty),
            (Inst::Slot(slot), _) => slot.index() < self.function.slots.len(),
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
                    && params
                        .iter()
                        .all(|param| param.passing == Passing::Direct || param.ty == Type::Ptr)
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
