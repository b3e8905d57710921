//! Both sides of a call: arguments, parameters and results.

use sd8516_ir::{self as ir, Attributes, Extension, Inst, Passing, Signature, Type};

use super::{Legaliser, Parts};
use crate::Goal;
use crate::abi::{self, Convention, Place};
use crate::lir::{Exit, Id, Known, Op, Placed};
use crate::mir::Role;
use crate::registers::Class;
use crate::template::{Base, Constant};

/// What the receiver of a value may assume of its register.
fn known_on_arrival(ty: Type, extension: Extension, convention: Convention) -> Known {
    match (ty, extension, convention) {
        (Type::I1, ..) => Known::within(Class::Half, 1),
        (Type::I8, Extension::Sign | Extension::Zero, Convention::Standard) => {
            Known::extended(Class::Half, 8, extension == Extension::Sign)
        }
        _ => Known::nothing(Class::holding(ty.bits())),
    }
}

impl Legaliser<'_, '_> {
    fn ready_to_send(
        &mut self,
        parts: Parts,
        ty: Type,
        extension: Extension,
        convention: Convention,
    ) -> Parts {
        if ty == Type::I8 && convention == Convention::Standard {
            [self.promote(parts[0], extension); 2]
        } else {
            parts
        }
    }

    fn arrived(&mut self, ids: &[Id], known: Known) -> Parts {
        self.build.function.nodes[ids[0].index()].known = known;
        [ids[0], ids[ids.len() - 1]]
    }

    pub(super) fn receive_arguments(&mut self) {
        let (signature, convention) =
            (&self.source.signature, self.program.convention(self.symbol));
        let abi::Arguments { places, stack_bytes } = abi::arguments(signature, convention);
        self.named_stack_bytes = stack_bytes;
        let (mut placed, mut classes) = (Placed::default(), Vec::new());
        for (param, place) in signature.params.iter().zip(&places) {
            if let Place::Registers(units) = place {
                placed.results.extend(units.iter().map(|&unit| Role::FixedDef(unit)));
                classes.extend(abi::classes(param.ty));
            }
        }
        let entry = self.build.push_with_results(Op::Entry(placed.into()), &[], &classes);
        let mut in_registers = (0..classes.len()).map(|number| entry.result(number));
        for (param, place) in signature.params.iter().zip(places) {
            let ids: Vec<_> = match (place, param.passing) {
                (Place::Registers(units), _) => in_registers.by_ref().take(units.len()).collect(),
                (Place::Stack(offset), Passing::ByVal { .. }) => {
                    vec![
                        self.build
                            .address(Constant { base: Base::Incoming, offset: offset as i32 }),
                    ]
                }
                (Place::Stack(offset), _) => {
                    (abi::classes(param.ty).iter().zip([offset, offset + 4]))
                        .map(|(&class, offset)| {
                            self.build.push(Op::StackParameter(offset as i32), class, &[])
                        })
                        .collect()
                }
            };
            let parts = self.arrived(&ids, known_on_arrival(param.ty, param.extension, convention));
            self.parameters.push(parts);
        }
    }

    pub(super) fn source_call(&mut self, call: &ir::Call) -> Option<Parts> {
        if let Some(callee) = self
            .source
            .as_symbol(call.callee)
            .and_then(|symbol| self.program.module[symbol].function())
        {
            self.build.function.blocks[self.build.block].cold |=
                callee.attributes.contains(Attributes::COLD);
        }
        let args: Vec<_> = call.args.iter().map(|&arg| self.parts(arg)).collect();
        let callee = self.low(call.callee);
        self.call(callee, &call.signature, &args)
    }

    pub(super) fn helper(
        &mut self,
        name: &'static str,
        args: &[(Type, Parts)],
        result: Type,
    ) -> Parts {
        let (types, args): (Vec<_>, Vec<_>) = args.iter().copied().unzip();
        let callee = self
            .build
            .address(Constant { base: Base::Symbol(self.program.helper(name)), offset: 0 });
        self.call(callee, &Signature::new(&types, result), &args).unwrap_or_default()
    }

    fn call(&mut self, callee: Id, signature: &Signature, args: &[Parts]) -> Option<Parts> {
        let symbol = match self.build.function.constant(callee) {
            Some(Constant { base: Base::Symbol(symbol), offset: 0 }) => Some(symbol),
            _ => None,
        };
        let convention =
            symbol.map_or(Convention::Standard, |symbol| self.program.convention(symbol));
        let abi::Arguments { places, stack_bytes } = abi::arguments(signature, convention);
        let outgoing = &mut self.build.function.stack.outgoing;
        *outgoing = stack_bytes.max(*outgoing);
        let mut placed = Placed { clobbers: self.program.clobbers(symbol), ..Placed::default() };
        let mut operands = Vec::new();
        for ((param, place), &parts) in signature.params.iter().zip(places).zip(args) {
            let parts = self.ready_to_send(parts, param.ty, param.extension, convention);
            match place {
                Place::Registers(units) => {
                    placed.arguments.extend(units.iter().map(|&unit| Role::Fixed(unit)));
                    operands.extend(&parts[..units.len()]);
                }
                Place::Stack(offset) => {
                    let address = self
                        .build
                        .address(Constant { base: Base::Outgoing, offset: offset as i32 });
                    if let Passing::ByVal { size, .. } = param.passing {
                        let size = self.build.number(Class::Pair, size);
                        self.copy(address, parts[0], size);
                    } else {
                        self.store(
                            address,
                            if param.ty.bits() < 16 { Type::I16 } else { param.ty },
                            parts,
                            false,
                        );
                    }
                }
            }
        }
        operands.push(callee);
        let classes = abi::classes(signature.result);
        placed
            .results
            .extend(abi::RESULT[..classes.len()].iter().map(|&unit| Role::FixedDef(unit)));
        placed.uses_stack = stack_bytes > 0;
        let call = self.build.push_with_results(Op::Call(placed.into()), &operands, classes);
        let results: Vec<_> = (0..classes.len()).map(|number| call.result(number)).collect();
        let known = known_on_arrival(signature.result, signature.result_extension, convention);
        (!results.is_empty()).then(|| self.arrived(&results, known))
    }

    /// Ends the current block with a return, or with a jump to the callee whose result it returns.
    pub(super) fn return_from(&mut self, block: ir::Block, value: Option<ir::Value>) {
        let (signature, convention) =
            (&self.source.signature, self.program.convention(self.symbol));
        let mut results = smallvec::SmallVec::new();
        if let Some(value) = value.filter(|&value| *self.source.inst(value) != Inst::Undef) {
            let parts = self.parts(value);
            let parts =
                self.ready_to_send(parts, signature.result, signature.result_extension, convention);
            results.extend(
                parts.into_iter().zip(abi::RESULT).take(abi::classes(signature.result).len()),
            );
        }
        let is_result = |call: Id, number, id| {
            id == call.result(number) && matches!(self.build.function[id].op, Op::Result)
        };
        let exit = match self.last_call(block) {
            Some(call)
                if results
                    .iter()
                    .enumerate()
                    .all(|(number, &(id, _))| is_result(call, number, id)) =>
            {
                Exit::TailCall(call)
            }
            _ => Exit::Return(results),
        };
        self.build.finish(exit, Vec::new());
    }

    /// The call that ends the current block, if the frame can go before it.
    fn last_call(&self, block: ir::Block) -> Option<Id> {
        let (function, source) = (&self.build.function, self.source);
        let nodes = &function.blocks[self.build.block].nodes;
        let call = *nodes.iter().rev().find(|&&id| !matches!(function[id].op, Op::Result))?;
        let Op::Call(placed) = &function[call].op else { return None };
        let is_marked = source[block]
            .insts
            .iter()
            .rev()
            .find(|&&value| matches!(source.inst(value), Inst::Call(_)));
        let is_marked =
            is_marked.is_some_and(|&value| source[value].flags.contains(ir::Flags::TAIL));
        let is_direct =
            function.constant(*function[call].args.last()?).is_some_and(Constant::is_immediate);
        // An indirect call needs a scratch pair for its target.
        let leaves_a_pair = placed.arguments.len() < 4;
        let keeps_frame = self.goal == Goal::Debug
            || function.returns_twice
            || source.attributes.contains(Attributes::INTERRUPT);
        let allowed = !keeps_frame && (is_marked || self.frame_is_private);
        (allowed && !placed.uses_stack && (is_direct || leaves_a_pair)).then_some(call)
    }

    /// Finds out who may see the frame, and when.
    pub(super) fn survey_frame(&mut self) {
        use ir::Intrinsic::{Alloca, FrameAddress, StackRestore, VaStart};
        let source = self.source;
        self.frame_is_private = !source.signature.copies_structs();
        source.for_each_use(|value| {
            self.frame_is_private &= !matches!(source.inst(value), Inst::Slot(_))
        });
        for value in source.insts() {
            if let Inst::Intrinsic(kind @ (Alloca | StackRestore | FrameAddress | VaStart), _) =
                source.inst(value)
            {
                self.frame_is_private = false;
                self.build.function.stack.dynamic |= matches!(kind, Alloca | StackRestore);
            }
        }
        self.build.function.returns_twice = source.calls_setjmp(self.program.module);
    }

    /// A zero byte is an illegal opcode.
    pub(super) fn trap(&mut self) {
        let pieces = vec![crate::template::AsmPiece::Text(".byte 0".into())];
        self.build.push_with_results(Op::Asm(Box::default(), pieces), &[], &[]);
    }
}
