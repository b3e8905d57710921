//! Inline assembly, to and from LLVM's notation: outputs first, `$0` for `%0`, clobbers as `~{A}`.

use super::print::quoted;
use crate::{AsmOperand, AsmRole, InlineAsm, Type, Value};

/// The index and type of each output operand.
pub(super) fn outputs(asm: &InlineAsm) -> impl Iterator<Item = (usize, Type)> {
    let output = |(index, operand): (usize, &AsmOperand)| match operand.role {
        AsmRole::Output(ty) => Some((index, ty)),
        _ => None,
    };
    asm.operands.iter().enumerate().filter_map(output)
}

pub(super) fn result_type(asm: &InlineAsm) -> String {
    match &outputs(asm).map(|output| output.1.to_string()).collect::<Vec<_>>()[..] {
        [] => "void".into(),
        [only] => only.clone(),
        several => format!("{{ {} }}", several.join(", ")),
    }
}

pub(super) fn print(asm: &InlineAsm, volatile: bool, typed: impl Fn(Value) -> String) -> String {
    let mut order: Vec<usize> = (0..asm.operands.len()).collect();
    order.sort_by_key(|&index| !matches!(asm.operands[index].role, AsmRole::Output(_)));
    let renumber = |digits: &str| order.iter().position(|&index| digits.parse() == Ok(index));
    let (mut constraints, mut args) = (Vec::new(), Vec::new());
    let mut clobbers: Vec<&str> = asm.clobbers.iter().map(String::as_str).collect();
    for AsmOperand { constraint, role } in order.iter().map(|&index| &asm.operands[index]) {
        match *role {
            AsmRole::Output(_) => constraints.push(format!("={constraint}")),
            AsmRole::Input(value) => {
                constraints
                    .push(renumber(constraint).map_or(constraint.clone(), |tied| tied.to_string()));
                args.push(typed(value));
            }
            AsmRole::Memory(address) => {
                constraints.push(format!("*{constraint}"));
                args.push(typed(address).replacen("ptr", "ptr elementtype(i8)", 1));
                clobbers.extend((!clobbers.contains(&"memory")).then_some("memory"));
            }
        }
    }
    constraints.extend(clobbers.iter().map(|clobber| format!("~{{{clobber}}}")));

    let (mut template, escaped) = (String::new(), asm.template.replace('$', "$$"));
    let mut rest = escaped.as_str();
    while let Some((before, after)) = rest.split_once('%') {
        let (modifier, numbered) =
            after.split_at(after.starts_with(|c: char| c.is_ascii_alphabetic()).into());
        let (digits, tail) = split_digits(numbered);
        let replacement;
        (replacement, rest) = match (renumber(digits), after.strip_prefix('=')) {
            (Some(index), _) if modifier.is_empty() => (format!("${{{index}}}"), tail),
            (Some(index), _) => (format!("${{{index}:{modifier}}}"), tail),
            (None, Some(tail)) => ("${:uid}".into(), tail),
            (None, None) => ("%".into(), after.strip_prefix('%').unwrap_or(after)),
        };
        template.extend([before, &replacement]);
    }
    let (template, constraints) =
        (quoted((template + rest).as_bytes()), quoted(constraints.join(",").as_bytes()));
    let effect = if volatile { " sideeffect" } else { "" };
    format!("call {} asm{effect} {template}, {constraints}({})", result_type(asm), args.join(", "))
}

/// `None` if the constraints do not match the results and arguments.
pub(super) fn read(
    template: &str,
    constraints: &str,
    results: &[Type],
    args: &[Value],
) -> Option<InlineAsm> {
    let mut asm = InlineAsm { template: String::new(), operands: Vec::new(), clobbers: Vec::new() };
    let (mut results, mut args) = (results.iter().copied(), args.iter().copied());
    for constraint in constraints.split_terminator(',') {
        let role = match constraint.as_bytes() {
            [b'~', ..] => {
                asm.clobbers.push(constraint.trim_matches(['~', '{', '}']).into());
                continue;
            }
            [b'=', b'*', ..] | [b'*', ..] => AsmRole::Memory(args.next()?),
            [b'=', ..] => AsmRole::Output(results.next()?),
            _ => AsmRole::Input(args.next()?),
        };
        asm.operands.push(AsmOperand {
            constraint: constraint.trim_start_matches(['=', '*']).into(),
            role,
        });
    }
    let escaped = template.replace('%', "%%");
    let mut rest = escaped.as_str();
    while let Some((before, after)) = rest.split_once('$') {
        let replacement;
        (replacement, rest) = if let Some(tail) = after.strip_prefix('$') {
            ("$".into(), tail)
        } else {
            let (operand, tail) = after
                .strip_prefix('{')
                .map_or(Some(split_digits(after)), |braced| braced.split_once('}'))?;
            let (number, modifier) = operand.split_once(':').unwrap_or((operand, ""));
            (if modifier == "uid" { "%=".into() } else { format!("%{modifier}{number}") }, tail)
        };
        asm.template.extend([before, &replacement]);
    }
    asm.template += rest;
    (results.next().is_none() && args.next().is_none()).then_some(asm)
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
