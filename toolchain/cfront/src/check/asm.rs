//! GNU inline assembly. Register names and the instructions themselves are left to the code generator.

use super::Checker;
use crate::ast;
use crate::context::Loc;
use crate::messages::catalogue as msg;
use crate::tree::{Asm, AsmOperand, AsmRole, ExprKind, Stmt, Storage};

impl<'a> Checker<'a> {
    pub(super) fn asm(&mut self, asm: &ast::Asm<'a>, loc: Loc) {
        let outputs = asm.outputs.iter().map(|operand| (operand, true));
        let written: Vec<_> =
            outputs.chain(asm.inputs.iter().map(|operand| (operand, false))).collect();
        let operands: Vec<_> = written
            .iter()
            .map(|&(operand, is_output)| self.asm_operand(operand, is_output))
            .collect();
        let mut template = asm.template.as_str().to_owned();
        if asm.is_basic {
            template = template.replace('%', "%%");
        }
        for (index, name) in written
            .iter()
            .enumerate()
            .filter_map(|(index, (operand, _))| Some((index, operand.name?)))
        {
            template = number_operand(&template, &format!("[{name}]"), index);
        }
        self.statements.push(Stmt::Asm(self.cx.alloc(Asm {
            template: self.cx.arena.alloc_str(&template),
            is_volatile: asm.is_volatile || asm.outputs.is_empty(),
            operands: self.cx.slice(&operands),
            clobbers: asm.clobbers,
            loc,
        })));
    }

    fn asm_operand(&mut self, operand: &ast::AsmOperand<'a>, is_output: bool) -> AsmOperand<'a> {
        let written = operand.constraint.as_str();
        let mut constraint = written.trim_start_matches(['=', '+']);
        let mut value = self.expr(operand.value);
        if is_output != (constraint.len() < written.len()) {
            self.report(
                value.loc,
                if is_output {
                    msg::asm_output_constraint(written)
                } else {
                    msg::asm_input_constraint(written)
                },
            );
        }
        if let ExprKind::Local(local) = value.kind
            && let (Storage::Register(Some(register)), "r") = (local.storage, constraint)
        {
            constraint = self.cx.arena.alloc_str(&format!("{{{register}}}"));
        }
        let is_memory = !constraint.contains('{')
            && constraint.contains('m')
            && (!constraint.contains('r') || value.ty.is_aggregate());
        let role = match (is_memory, is_output) {
            (true, _) => AsmRole::Memory,
            (false, true) if written.starts_with('+') => AsmRole::InputAndOutput,
            (false, true) => AsmRole::Output,
            (false, false) => AsmRole::Input,
        };
        if role == AsmRole::Input {
            value = self.rvalue(value);
        } else if is_memory && (!value.is_place() || value.bit_field().is_some()) {
            value = self.error(value.loc, msg::not_addressable("this operand"));
        } else if !is_memory && !self.require_modifiable(value) {
            value = self.invalid(value.loc);
        }
        self.note_may_be_set(value);
        if !is_memory && !value.ty.is_scalar() && !value.ty.is_error() {
            self.report(value.loc, msg::needs_scalar("a register operand", value.ty));
        }
        AsmOperand { constraint: if is_memory { "m" } else { constraint }, role, value }
    }
}

/// Replaces `%[name]` and `%x[name]`, but no other bracket: those mean memory.
fn number_operand(template: &str, name: &str, index: usize) -> String {
    let mut parts = template.split(name);
    let mut numbered = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_operand =
            matches!(numbered.as_bytes(), [.., b'%'] | [.., b'%', b'a'..=b'z' | b'A'..=b'Z']);
        numbered += &if is_operand { format!("{index}{part}") } else { format!("{name}{part}") };
    }
    numbered
}
