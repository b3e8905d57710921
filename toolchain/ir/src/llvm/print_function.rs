//! Prints a function's body as LLVM IR. Parameters are `%aN`, slots `%sN` and instructions `%vN`.

use rustc_hash::FxHashMap;

use super::print::{Printer, param_type, result_attributes};
use crate::{
    BinaryOp, Block, Call, Flags, Function, Inst, Intrinsic, Table, Terminator, Type, UnaryOp,
    Value, fold,
};

pub(super) fn body(printer: &mut Printer, function: &Function) {
    let mut numbers = Table::filled(function.values.len(), u32::MAX);
    let named = function.insts().filter(|&value| function.ty(value) != Type::Void);
    named.zip(0..).for_each(|(value, number)| numbers[value] = number);
    let mut edge_counts = FxHashMap::default();
    for (block, data) in function.blocks.entries() {
        data.terminator
            .successors()
            .for_each(|next| *edge_counts.entry((block, next)).or_insert(0) += 1);
    }
    let mut body = Body { printer, function, numbers, edge_counts };
    for (block, data) in function.blocks.entries() {
        body.printer.line(format_args!("b{}:", block.0));
        for (id, slot) in function.slots.entries().filter(|_| block == Block::ENTRY) {
            body.printer.line(format_args!(
                "  %s{} = alloca [{} x i8], align {}",
                id.0, slot.size, slot.align
            ));
        }
        for &value in &data.insts {
            let text = body.inst(value, block);
            match function.ty(value) {
                Type::Void => body.printer.line(format_args!("  {text}")),
                _ => body.printer.line(format_args!("  {} = {text}", body.name(value))),
            }
        }
        let text = body.terminator(&data.terminator);
        body.printer.line(format_args!("  {text}"));
    }
}

struct Body<'a, 'b> {
    printer: &'a mut Printer<'b>,
    function: &'a Function,
    numbers: Table<Value, u32>,
    /// LLVM wants a phi entry for each edge, not for each predecessor.
    edge_counts: FxHashMap<(Block, Block), usize>,
}

impl Body<'_, '_> {
    fn name(&self, value: Value) -> String {
        let ty = self.function.ty(value);
        match *self.function.inst(value) {
            Inst::Const(bits) => constant(ty, bits),
            Inst::Undef => "undef".into(),
            Inst::Symbol(symbol, offset) => self.printer.address(symbol, offset),
            Inst::Slot(slot) => format!("%s{}", slot.0),
            Inst::Param(index) => format!("%a{index}"),
            _ => format!("%v{}", self.numbers[value]),
        }
    }

    fn typed(&self, value: Value) -> String {
        format!("{} {}", self.function.ty(value), self.name(value))
    }

    fn inst(&mut self, value: Value, block: Block) -> String {
        let node = &self.function[value];
        let ty = node.ty;
        let flag =
            |flag: Flags, word: &'static str| if node.flags.contains(flag) { word } else { "" };
        let volatile = flag(Flags::VOLATILE, " volatile");
        match node.inst {
            Inst::Binary(op @ (BinaryOp::RotL | BinaryOp::RotR), a, b) => {
                self.intrinsic(ty, &format!("{}.{ty}", op.name()), &[a, a, b], None)
            }
            Inst::Binary(op @ (BinaryOp::UMulHigh | BinaryOp::SMulHigh), a, b) => {
                let (name, a, b, bits) =
                    (self.name(value), self.typed(a), self.typed(b), ty.bits());
                let (extend, wide) =
                    (if op == BinaryOp::UMulHigh { "zext" } else { "sext" }, 2 * bits);
                self.printer.line(format_args!(
                    "  {name}.a = {extend} {a} to i{wide}\n  {name}.b = {extend} {b} to i{wide}"
                ));
                self.printer.line(format_args!("  {name}.full = mul i{wide} {name}.a, {name}.b"));
                self.printer.line(format_args!("  {name}.high = lshr i{wide} {name}.full, {bits}"));
                format!("trunc i{wide} {name}.high to {ty}")
            }
            Inst::Binary(op, a, b) => {
                let flags = match op {
                    BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl => {
                        [flag(Flags::NUW, " nuw"), flag(Flags::NSW, " nsw")].concat()
                    }
                    BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::LShr | BinaryOp::AShr => {
                        flag(Flags::EXACT, " exact").into()
                    }
                    _ => String::new(),
                };
                format!("{}{flags} {}, {}", op.name(), self.typed(a), self.name(b))
            }
            Inst::Unary(UnaryOp::FNeg, a) => format!("fneg {}", self.typed(a)),
            Inst::Unary(op, a) => {
                let name =
                    format!("{}.{}{}", op.name(), if ty.is_float() { 'f' } else { 'i' }, ty.bits());
                self.intrinsic(
                    ty,
                    &name,
                    &[a],
                    matches!(op, UnaryOp::Ctlz | UnaryOp::Cttz).then_some(("i1", "false")),
                )
            }
            Inst::Cast(op, a) => format!(
                "{}{} {} to {ty}",
                op.name(),
                flag(Flags::NON_NEGATIVE, " nneg"),
                self.typed(a)
            ),
            Inst::Compare(predicate, a, b) => {
                format!("icmp {} {}, {}", predicate.name(), self.typed(a), self.name(b))
            }
            Inst::FloatCompare(predicate, a, b) => {
                format!("fcmp {} {}, {}", predicate.name(), self.typed(a), self.name(b))
            }
            Inst::Select(condition, a, b) => {
                format!("select {}, {}, {}", self.typed(condition), self.typed(a), self.typed(b))
            }
            Inst::PtrAdd(base, offset) => {
                format!(
                    "getelementptr{} i8, {}, {}",
                    flag(Flags::INBOUNDS, " inbounds"),
                    self.typed(base),
                    self.typed(offset)
                )
            }
            Inst::Load(address) => format!("load{volatile} {ty}, {}, align 1", self.typed(address)),
            Inst::Store { value, address } => {
                format!("store{volatile} {}, {}, align 1", self.typed(value), self.typed(address))
            }
            Inst::Phi(ref incoming) => {
                let entries = incoming.iter().flat_map(|&(source, value)| {
                    let count = self.edge_counts.get(&(source, block)).copied().unwrap_or(0);
                    std::iter::repeat_n(format!("[ {}, %b{} ]", self.name(value), source.0), count)
                });
                format!("phi {ty} {}", entries.collect::<Vec<_>>().join(", "))
            }
            Inst::Call(ref call) => format!("{}{}", flag(Flags::TAIL, "tail "), self.call(call)),
            Inst::Intrinsic(Intrinsic::Alloca, ref args) => {
                format!("alloca i8, {}, align 1", self.typed(args[0]))
            }
            Inst::Intrinsic(
                intrinsic @ (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd),
                ref args,
            ) => {
                let name = format!("void @llvm.{}.p0", intrinsic.name());
                self.printer.intrinsics.insert(format!("{name}(i64, ptr)"));
                format!("call {name}(i64 -1, {})", self.typed(args[0]))
            }
            Inst::Intrinsic(intrinsic, ref args) => {
                let is_volatile = Some(("i1", if volatile.is_empty() { "false" } else { "true" }));
                let (suffix, extra) = match intrinsic {
                    Intrinsic::MemCopy | Intrinsic::MemMove => (".p0.p0.i32", is_volatile),
                    Intrinsic::MemSet => (".p0.i32", is_volatile),
                    Intrinsic::FrameAddress => (".p0", Some(("i32", "0"))),
                    Intrinsic::ReturnAddress => ("", Some(("i32", "0"))),
                    Intrinsic::Trap | Intrinsic::Unlikely => ("", None),
                    _ => (".p0", None),
                };
                self.intrinsic(ty, &format!("{}{suffix}", intrinsic.name()), args, extra)
            }
            Inst::Asm(ref asm) => {
                let call = super::asm::print(asm, !volatile.is_empty(), |value| self.typed(value));
                if super::asm::outputs(asm).count() == 0 {
                    call
                } else {
                    format!("%asm{} = {call}", value.0)
                }
            }
            Inst::AsmOutput(source, index) => match self.function.inst(source) {
                Inst::Asm(asm) if super::asm::outputs(asm).count() > 1 => {
                    let position = super::asm::outputs(asm)
                        .take_while(|output| output.0 < index as usize)
                        .count();
                    format!(
                        "extractvalue {} %asm{}, {position}",
                        super::asm::result_type(asm),
                        source.0
                    )
                }
                _ => format!("freeze {ty} %asm{}", source.0),
            },
            _ => format!("freeze {}", self.typed(value)),
        }
    }

    fn call(&self, call: &Call) -> String {
        let signature = &call.signature;
        let args = call
            .args
            .iter()
            .zip(&signature.params)
            .map(|(&arg, param)| format!("{} {}", param_type(param), self.name(arg)));
        let extension = result_attributes(signature);
        let ty = if signature.variadic.is_some() {
            signature.to_string()
        } else {
            signature.result.to_string()
        };
        format!(
            "call {extension}{ty} {}({})",
            self.name(call.callee),
            args.collect::<Vec<_>>().join(", ")
        )
    }

    /// A call of `llvm.NAME`, with perhaps one more argument given as type and text.
    fn intrinsic(
        &mut self,
        result: Type,
        name: &str,
        args: &[Value],
        extra: Option<(&str, &str)>,
    ) -> String {
        let types = args
            .iter()
            .map(|&arg| self.function.ty(arg).to_string())
            .chain(extra.map(|extra| extra.0.into()));
        self.printer
            .intrinsics
            .insert(format!("{result} @llvm.{name}({})", types.collect::<Vec<_>>().join(", ")));
        let args = args
            .iter()
            .map(|&arg| self.typed(arg))
            .chain(extra.map(|(ty, text)| format!("{ty} {text}")));
        format!("call {result} @llvm.{name}({})", args.collect::<Vec<_>>().join(", "))
    }

    fn terminator(&self, terminator: &Terminator) -> String {
        match terminator {
            Terminator::Unreachable => "unreachable".into(),
            Terminator::Return(None) => "ret void".into(),
            Terminator::Return(Some(value)) => format!("ret {}", self.typed(*value)),
            Terminator::Jump(target) => format!("br label %b{}", target.0),
            Terminator::Branch(condition, a, b) => {
                format!("br {}, label %b{}, label %b{}", self.typed(*condition), a.0, b.0)
            }
            Terminator::Switch(switch) => {
                let ty = self.function.ty(switch.value);
                let case = |&(bits, target): &(u64, Block)| {
                    format!("    {ty} {}, label %b{}\n", constant(ty, bits), target.0)
                };
                let cases: String = switch.cases.iter().map(case).collect();
                format!(
                    "switch {}, label %b{} [\n{cases}  ]",
                    self.typed(switch.value),
                    switch.default.0
                )
            }
        }
    }
}

fn constant(ty: Type, bits: u64) -> String {
    match ty {
        Type::I1 => (bits != 0).to_string(),
        Type::Ptr if bits == 0 => "null".into(),
        Type::Ptr => format!("inttoptr (i32 {} to ptr)", ty.signed(bits)),
        // LLVM writes a float as the double of the same value. Converting a NaN could change its payload.
        Type::F32 if fold::to_float(ty, bits).is_nan() => {
            format!("0x{:016X}", (bits >> 31) << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29)
        }
        Type::F32 | Type::F64 => format!("0x{:016X}", fold::to_float(ty, bits).to_bits()),
        _ => ty.signed(bits).to_string(),
    }
}
