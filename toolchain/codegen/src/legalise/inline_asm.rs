//! Inline assembly: constraints become operand roles, and the template becomes pieces for the registers to fill.

use sd8516_ir::{AsmOperand, AsmRole, InlineAsm, Type};
use sd8516_isa::{Op as MachineOp, Reg, Width};

use super::{Legaliser, Parts, is_wide, width_of};
use crate::lir::{Id, Op, Placed};
use crate::mir::Role;
use crate::registers::{A, Class, FRAME_POINTER, Unit, Units, X, register, register_name};
use crate::template::{AsmPiece, Base, Constant};

const MOST_OPERANDS: usize = 60;

/// How an operand appears in the text.
#[derive(Clone, Copy)]
enum Shown {
    Named(Reg),
    /// The allocator picks the register of the input or the output with this number.
    Input(usize, Type),
    Output(usize, Type),
    Immediate(Constant),
    MemoryAt(Constant),
    MemoryThrough(usize),
}

#[derive(Default)]
struct Statement {
    placed: Placed,
    inputs: Vec<Id>,
    outputs: Vec<Class>,
    /// Units that named operands and clobbers have taken.
    taken: Units,
    /// ABCD is kept for a 64-bit operand.
    has_wide_operand: bool,
}

fn named_register(constraint: &str) -> Result<Option<Reg>, String> {
    let Some(name) = constraint
        .trim_start_matches('&')
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'))
    else {
        return Ok(None);
    };
    let reg = Reg::parse(name).filter(|&reg| reg != Reg::Sp);
    reg.map(Some).ok_or_else(|| format!("`{name}` is not a register that an operand can be in"))
}

/// The allocator's registers that a named register lies in, the least significant first.
fn pieces_of(reg: Reg) -> Vec<(Unit, Class)> {
    let first = reg.units().trailing_zeros() as Unit;
    match reg {
        Reg::Far { bank, offset } => {
            vec![(offset.unit() as Unit, Class::Half), (bank.unit() as Unit, Class::Half)]
        }
        Reg::Quad => vec![(first, Class::Pair), (first + 2, Class::Pair)],
        _ => vec![(first, Class::holding(reg.width().bits()))],
    }
}

fn type_of(reg: Reg) -> Type {
    Type::int(reg.width().bits()).unwrap_or(Type::I32)
}

impl Statement {
    /// Picks a register here and now, for an operand that the allocator could not place by itself.
    fn reserve(&mut self, ty: Type) -> Result<Reg, String> {
        let class = Class::holding(ty.bits());
        let first = if self.has_wide_operand { X } else { A };
        let mut candidates = class
            .registers()
            .filter(|unit| (first..FRAME_POINTER).contains(unit))
            .map(|unit| match is_wide(ty) {
                true => Reg::Quad,
                false => register(unit, width_of(ty)),
            });
        let reg =
            candidates.find(|reg| reg.units() & self.taken == 0).ok_or(crate::OUT_OF_REGISTERS)?;
        self.taken |= reg.units();
        Ok(reg)
    }

    fn add_output(&mut self, role: Role, class: Class) -> usize {
        self.placed.results.push(role);
        self.outputs.push(class);
        self.outputs.len() - 1
    }

    fn add_input(&mut self, role: Role, value: Id) -> usize {
        self.placed.arguments.push(role);
        self.inputs.push(value);
        self.inputs.len() - 1
    }
}

impl Legaliser<'_, '_> {
    pub(super) fn inline_asm(&mut self, asm: &InlineAsm) -> Result<(), String> {
        if asm.operands.len() > MOST_OPERANDS {
            return Err(format!("inline assembly may have at most {MOST_OPERANDS} operands"));
        }
        let mut statement = Statement::default();
        for clobber in asm.clobbers.iter().filter(|name| !matches!(name.as_str(), "cc" | "memory"))
        {
            let reg = Reg::parse(clobber)
                .ok_or_else(|| format!("unknown register `{clobber}` in the clobber list"))?;
            statement.placed.clobbers |= reg.units();
        }
        statement.taken = statement.placed.clobbers;
        for operand in &asm.operands {
            statement.taken |= named_register(&operand.constraint)?.map_or(0, Reg::units);
            statement.has_wide_operand |= match operand.role {
                AsmRole::Output(ty) => is_wide(ty),
                AsmRole::Input(value) => is_wide(self.source.ty(value)),
                AsmRole::Memory(_) => false,
            };
        }
        if self.build.function.stack.dynamic && statement.taken & Class::Pair.at(FRAME_POINTER) != 0
        {
            return Err("LM holds the frame in a function with alloca or a variable-length array, so assembly cannot have it".into());
        }
        let mut shown = Vec::new();
        for (index, operand) in asm.operands.iter().enumerate() {
            let is_tied = asm.operands.iter().any(|other| other.constraint.parse() == Ok(index));
            let next = self.place_operand(&mut statement, operand, is_tied, &shown)?;
            shown.push(next);
        }
        if statement.taken != 0 {
            // Chosen registers must stay clear of the named ones throughout.
            let Placed { arguments, results, .. } = &mut statement.placed;
            arguments
                .iter_mut()
                .filter(|role| **role == Role::Use)
                .for_each(|role| *role = Role::LateUse);
            results
                .iter_mut()
                .filter(|role| **role == Role::Def)
                .for_each(|role| *role = Role::EarlyDef);
        }
        let pieces = self.fill_template(&asm.template, &shown, statement.outputs.len())?;
        let Statement { placed, inputs, outputs, .. } = statement;
        let roles = placed.results.clone();
        let node = self.build.push_with_results(Op::Asm(placed.into(), pieces), &inputs, &outputs);
        let result_in = |unit| {
            node.result(roles.iter().position(|&role| role == Role::FixedDef(unit)).unwrap_or(0))
        };
        self.asm_outputs.clear();
        for (operand, &shown) in asm.operands.iter().zip(&shown) {
            let output = match (operand.role, shown) {
                (AsmRole::Output(ty), Shown::Named(reg)) => {
                    let pieces: Vec<_> =
                        pieces_of(reg).into_iter().map(|(unit, _)| result_in(unit)).collect();
                    let parts = self.read_named(reg, &pieces);
                    Some(self.resize(parts, type_of(reg), ty, false))
                }
                (AsmRole::Output(_), Shown::Output(number, _)) => Some([node.result(number); 2]),
                _ => None,
            };
            self.asm_outputs.push(output);
        }
        Ok(())
    }

    fn place_operand(
        &mut self,
        statement: &mut Statement,
        operand: &AsmOperand,
        is_tied: bool,
        earlier: &[Shown],
    ) -> Result<Shown, String> {
        let constraint = operand.constraint.as_str();
        let allows = |letters: &str| constraint.contains(|letter| letters.contains(letter));
        let mut named = named_register(constraint)?;
        if let Ok(index) = constraint.parse::<usize>() {
            let Some(&Shown::Named(reg)) = earlier.get(index) else {
                return Err(format!(
                    "the constraint \"{constraint}\" does not name an output in a register"
                ));
            };
            named = Some(reg);
        }
        let (ty, parts) = match operand.role {
            AsmRole::Memory(address) => {
                let address = self.low(address);
                return Ok(
                    match self
                        .build
                        .function
                        .constant(address)
                        .filter(|constant| constant.is_immediate())
                    {
                        Some(constant) => Shown::MemoryAt(constant.as_address()),
                        None => Shown::MemoryThrough(statement.add_input(Role::LateUse, address)),
                    },
                );
            }
            AsmRole::Output(ty) => (ty, None),
            AsmRole::Input(value) => (self.source.ty(value), Some(self.parts(value))),
        };
        if named.is_none() {
            let constant = parts.and_then(|parts| self.build.function.constant(parts[0]));
            match constant.filter(|constant| constant.is_immediate() && !is_wide(ty)) {
                Some(Constant { base: Base::Zero, offset }) if allows("ingX") => {
                    return Ok(Shown::Immediate(Constant::number(ty.signed(offset as u64) as u32)));
                }
                Some(constant) if allows("isgX") => return Ok(Shown::Immediate(constant)),
                _ if allows("rgXp") => {}
                _ if allows("ins") => {
                    return Err(format!("the operand for \"{constraint}\" is not a constant"));
                }
                _ => {
                    return Err(format!(
                        "unknown constraint \"{constraint}\"; use r, m, i or a register such as {{A}}"
                    ));
                }
            }
            if is_tied || is_wide(ty) {
                named = Some(statement.reserve(ty)?);
            }
        }
        let class = Class::holding(ty.bits());
        Ok(match (named, parts) {
            (None, Some([value, _])) => Shown::Input(statement.add_input(Role::Use, value), ty),
            (None, None) => Shown::Output(
                statement.add_output(if allows("&") { Role::EarlyDef } else { Role::Def }, class),
                ty,
            ),
            (Some(reg), Some(parts)) => {
                let parts = self.resize(parts, ty, type_of(reg), false);
                self.fill_named(statement, reg, parts)?;
                Shown::Named(reg)
            }
            (Some(reg), None) => {
                for (unit, class) in pieces_of(reg) {
                    match overlapping(
                        &statement.placed.results,
                        statement.outputs.iter().copied(),
                        class.at(unit),
                    ) {
                        None => _ = statement.add_output(Role::FixedDef(unit), class),
                        Some(other) if statement.outputs[other] == class => {}
                        Some(_) => return Err(format!("{reg} overlaps another output's register")),
                    }
                }
                Shown::Named(reg)
            }
        })
    }

    /// Adds the inputs that put a value in a named register. `AL` and `AH` may be given apart.
    fn fill_named(
        &mut self,
        statement: &mut Statement,
        reg: Reg,
        [low, high]: Parts,
    ) -> Result<(), String> {
        let values = match reg {
            Reg::High(_) => vec![self.build.with_number(MachineOp::Shl, low, 8)],
            Reg::Low(_) => vec![self.build.extend(low, Width::Byte, false, Class::Half)],
            Reg::Far { .. } => vec![self.build.half(low, false), self.build.half(low, true)],
            _ => vec![low, high],
        };
        for ((unit, class), value) in pieces_of(reg).into_iter().zip(values) {
            let classes = statement.inputs.iter().map(|&input| self.build.class(input));
            let Some(other) = overlapping(&statement.placed.arguments, classes, class.at(unit))
            else {
                statement.add_input(Role::Fixed(unit), value);
                continue;
            };
            let present = statement.inputs[other];
            if self.build.class(present) != class
                || self.build.known(present).ones & self.build.known(value).ones != 0
            {
                return Err(format!("{reg} overlaps another input's register"));
            }
            statement.inputs[other] = self.build.binary(MachineOp::Or, present, value);
        }
        Ok(())
    }

    fn read_named(&mut self, reg: Reg, pieces: &[Id]) -> Parts {
        match reg {
            Reg::High(_) => [self.build.with_number(MachineOp::Shr, pieces[0], 8); 2],
            Reg::Far { .. } => {
                let offset = self.build.extend(pieces[0], Width::Word, false, Class::Pair);
                let bank = self.build.extend(pieces[1], Width::Byte, false, Class::Pair);
                let bank = self.build.with_number(MachineOp::Shl, bank, 16);
                [self.build.binary(MachineOp::Or, bank, offset); 2]
            }
            _ => [pieces[0], pieces[pieces.len() - 1]],
        }
    }

    /// In the instruction, the outputs come before the inputs.
    fn fill_template(
        &mut self,
        template: &str,
        shown: &[Shown],
        outputs: usize,
    ) -> Result<Vec<AsmPiece>, String> {
        let text = |text: &str| AsmPiece::Text(text.into());
        let unique = self.program.unique_number(self.symbol);
        let mut pieces = Vec::new();
        let mut rest = template;
        while let Some((before, after)) = rest.split_once('%') {
            pieces.push(text(before));
            if let Some(after) = after.strip_prefix(['%', '=']) {
                let is_percent = rest[before.len() + 1..].starts_with('%');
                pieces.push(if is_percent { text("%") } else { text(&unique.to_string()) });
                rest = after;
                continue;
            }
            let modifier = after.chars().next().filter(char::is_ascii_alphabetic);
            let digits = &after[usize::from(modifier.is_some())..];
            rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
            let number = digits[..digits.len() - rest.len()].parse::<usize>().ok();
            let operand = number.and_then(|number| shown.get(number)).ok_or_else(|| {
                format!(
                    "`%{}` is not an operand; write `%%` for a percent sign",
                    &after[..after.len() - rest.len()]
                )
            })?;
            if let Some(letter) = modifier.filter(|&letter| !"bhwuc".contains(letter)) {
                return Err(format!("unknown operand modifier `{letter}`; use b, h, w, u or c"));
            }
            let chosen = |operand: usize, ty: Type| AsmPiece::Register {
                operand: operand as u8,
                modifier: modifier.unwrap_or(if ty.bits() <= 8 { 'b' } else { ' ' }),
            };
            match *operand {
                Shown::Named(reg) => {
                    pieces.push(text(&register_name(reg, modifier.unwrap_or(' '))))
                }
                Shown::Input(number, ty) => pieces.push(chosen(outputs + number, ty)),
                Shown::Output(number, ty) => pieces.push(chosen(number, ty)),
                Shown::Immediate(constant) => pieces.push(AsmPiece::Symbol(constant)),
                Shown::MemoryAt(constant) => {
                    pieces.extend([text("["), AsmPiece::Symbol(constant), text("]")])
                }
                Shown::MemoryThrough(number) => {
                    pieces.extend([text("["), chosen(outputs + number, Type::Ptr), text("]")])
                }
            }
        }
        pieces.push(text(rest));
        Ok(pieces)
    }
}

/// The operand with a fixed register that shares one of `units`.
fn overlapping(
    roles: &[Role],
    classes: impl Iterator<Item = Class>,
    units: Units,
) -> Option<usize> {
    roles.iter().zip(classes).position(|(role, class)| match *role {
        Role::Fixed(unit) | Role::FixedDef(unit) => class.at(unit) & units != 0,
        _ => false,
    })
}
