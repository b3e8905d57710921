//! Instructions and their operands.

use sd8516_diagnostics::Diagnostic;
use sd8516_isa::{Address, Index, Instruction, Mnemonic, Operand, PairSet, Reg, Width, mnemonics};

use super::lexer::{Cursor, Token};
use super::{Parser, Result, suggestion};
use crate::Label;
use crate::expression::{Operator, Term};
use crate::select::set_number;
use crate::unit::{Item, Use};

impl Parser<'_> {
    pub(super) fn instruction(&mut self, word: &str, line: &mut Cursor<'_>) -> Result<()> {
        let start = line.last;
        let sized = word
            .split_once('.')
            .and_then(|(name, length)| Some((name, Some(length.parse().ok()?))));
        let (name, length) = sized.unwrap_or((word, None));
        let mnemonic = Mnemonic::parse(name).ok_or_else(|| self.unknown_instruction(word, line))?;
        let mut operands = Vec::from_iter(mnemonic.implied.map(|operand| (operand, None)));
        let implied = operands.len();
        while !line.at_end() && (operands.len() == implied || line.eat(",")) {
            operands.push(self.operand(line)?);
        }
        if !line.at_end() {
            return Err(line.expected("',' or the end of the line"));
        }
        let (span, wanted) = (start.to(line.last), mnemonic.op.roles().len());
        if operands.len() != wanted && !(mnemonic.op.is_shift() && operands.len() == 1) {
            let count =
                ["no operands", "one operand", "two operands", "three operands"][wanted - implied];
            return Err(Diagnostic::error(
                span,
                format!("{} takes {count}", name.to_ascii_uppercase()),
            ));
        }
        let labels = std::array::from_fn(|place| operands.get(place).and_then(|operand| operand.1));
        let instruction = Instruction::new(
            mnemonic.op,
            &operands.iter().map(|operand| operand.0).collect::<Vec<_>>(),
        );
        let instruction = self.unit.intern(instruction);
        self.push(Item::Instruction(Use { instruction, labels, length }), span);
        Ok(())
    }

    fn unknown_instruction(&self, word: &str, line: &Cursor<'_>) -> Diagnostic {
        let known = mnemonics().map(|(name, _)| name).chain(self.macros.keys().map(String::as_str));
        let mut hint = suggestion(word, known);
        if hint.is_empty() && line.at_end() {
            hint = "; a label ends with ':'".to_owned();
        }
        line.error(format!("unknown instruction '{word}'{hint}"))
    }

    fn operand(&mut self, line: &mut Cursor<'_>) -> Result<(Operand, Option<Label>)> {
        let mut ahead = *line;
        match ahead.next()? {
            Token::Mark("[") => {
                *line = ahead;
                return self.address(line, Operand::Mem);
            }
            Token::Mark("{") => {
                *line = ahead;
                return Ok((pair_set(line)?.into(), None));
            }
            Token::Name(name) => {
                if let Some(reg) = self.registers.read(name, ahead.last) {
                    *line = ahead;
                    return Ok((reg.into(), None));
                }
                let width =
                    Width::ALL.into_iter().find(|width| width.keyword().eq_ignore_ascii_case(name));
                if let Some(width) = width.filter(|_| ahead.eat("[")) {
                    *line = ahead;
                    return self.address(line, |address| Operand::Sized(width, address));
                }
            }
            _ => {}
        }
        let value = self.value(line)?;
        Ok((Operand::Imm(value.number), value.label))
    }

    /// The register of an address that the line goes on with, if it does.
    pub(super) fn index_register(&mut self, mut line: Cursor<'_>) -> Option<(Reg, bool)> {
        let Ok(Token::Name(name)) = line.next() else { return None };
        self.registers.read_index(name, line.last)
    }

    /// What follows `[`: registers and expressions joined by `+`, then `]` or `+]`.
    fn address(
        &mut self,
        line: &mut Cursor<'_>,
        wrap: impl Fn(Address) -> Operand,
    ) -> Result<(Operand, Option<Label>)> {
        let start = line.last;
        let (mut address, mut terms) = (Address::default(), Vec::new());
        loop {
            if let Some((reg, signed)) = self.index_register(*line) {
                line.next()?;
                let scale = if line.eat("*") { Some(scale(line)?) } else { None };
                add_register(&mut address, reg, signed, scale)
                    .map_err(|reason| line.error(reason))?;
            } else {
                let joined = !terms.is_empty();
                self.expression(line, &mut terms)?;
                terms.extend(joined.then_some(Term::Operator(Operator::Add)));
            }
            if line.eat("+") {
                address.post_increment = line.peek() == Some(Token::Mark("]"));
                if address.post_increment {
                    break;
                }
            } else if line.peek() != Some(Token::Mark("-")) && !line.eat(",") {
                break;
            }
        }
        line.expect("]")?;
        let (span, mut operand) = (start.to(line.last), wrap(address));
        if terms.is_empty() {
            return Ok((operand, None));
        }
        let sum = self.sum(terms, span)?;
        set_number(&mut operand, sum.number)
            .ok_or_else(|| Diagnostic::error(span, "this address is out of range"))?;
        Ok((operand, sum.label))
    }
}

fn scale(line: &mut Cursor<'_>) -> Result<u8> {
    match line.next()? {
        Token::Number(scale @ (1 | 2 | 4 | 8)) => Ok(scale as u8),
        _ => Err(line.error("an index is scaled by 1, 2, 4 or 8")),
    }
}

/// The first plain pointer is the base, unless a later register can be nothing else.
fn add_register(
    address: &mut Address,
    reg: Reg,
    signed: bool,
    scale: Option<u8>,
) -> std::result::Result<(), &'static str> {
    let mut index = Index { reg, signed, scale: scale.unwrap_or(1) };
    if !signed && scale.is_none() && reg.width() != Width::Byte {
        match address.base {
            None => {
                address.base = Some(reg);
                return Ok(());
            }
            Some(first) if matches!(reg, Reg::Sp | Reg::Far { .. }) => {
                (address.base, index.reg) = (Some(reg), first)
            }
            Some(_) => {}
        }
    }
    match address.index.replace(index) {
        None => Ok(()),
        Some(_) => Err("an address has at most a base and one index"),
    }
}

/// What follows `{`.
fn pair_set(line: &mut Cursor<'_>) -> Result<PairSet> {
    let mut pairs = Vec::new();
    while pairs.is_empty() || line.eat(",") {
        let name = if let Token::Name(name) = line.next()? { name } else { "" };
        let Some(Reg::Pair(pair)) = Reg::parse(name) else {
            return Err(line.error("expected a pair, such as AB"));
        };
        pairs.push(pair);
    }
    line.expect("}")?;
    Ok(pairs.into_iter().collect())
}
