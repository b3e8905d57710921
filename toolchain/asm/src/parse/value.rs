//! Expressions, with C's operators and precedence.

use sd8516_diagnostics::{Diagnostic, Span};
use sd8516_isa::Reg;
use sd8516_object::Part;

use super::lexer::{Cursor, Token};
use super::registers::can_be_hidden;
use super::symbols::Name;
use super::{Parser, Result};
use crate::Label;
use crate::expression::{Operator, Term, Value, evaluate};
use crate::unit::{Definition, Item, Sum};

const DEEPEST_EXPRESSION: usize = 200;

impl Parser<'_> {
    /// An expression whose value may depend on labels.
    pub(super) fn value(&mut self, line: &mut Cursor<'_>) -> Result<Sum> {
        let start = line.here();
        let mut terms = Vec::new();
        self.expression(line, &mut terms)?;
        self.sum(terms, start.to(line.last))
    }

    /// An expression whose value is needed now.
    pub(super) fn constant(&mut self, line: &mut Cursor<'_>) -> Result<i64> {
        let start = line.here();
        match self.value(line)? {
            Sum { label: None, number } => Ok(number),
            _ => Err(Diagnostic::error(
                start.to(line.last),
                "this must be a number, or made of constants that are defined above it",
            )),
        }
    }

    pub(super) fn constant_in(
        &mut self,
        line: &mut Cursor<'_>,
        least: i64,
        most: i64,
    ) -> Result<i64> {
        let start = line.here();
        let number = self.constant(line)?;
        if (least..=most).contains(&number) {
            return Ok(number);
        }
        Err(Diagnostic::error(
            start.to(line.last),
            format!("{number} is not between {least} and {most}"),
        ))
    }

    pub(super) fn definition(&mut self, line: &mut Cursor<'_>) -> Result<Definition> {
        Ok(match self.value(line)? {
            Sum { label: None, number } => Definition::Constant(number),
            Sum { label: Some(label), .. } => Definition::Expression(vec![Term::Label(label)]),
        })
    }

    /// A number if `terms` has no labels, and otherwise a label that stands for it.
    pub(super) fn sum(&mut self, terms: Vec<Term>, span: Span) -> Result<Sum> {
        if let [Term::Label(label)] = terms[..] {
            return Ok(Sum { label: Some(label), number: 0 });
        }
        if !terms.iter().any(|term| matches!(term, Term::Label(_))) {
            let value = evaluate(&terms, |_| Value::number(0))
                .map_err(|reason| Diagnostic::error(span, reason))?;
            return Ok(Sum { label: None, number: value.number });
        }
        let label = self.unit.temporary();
        let entry = self.unit.entry_mut(label);
        (entry.definition, entry.span) = (Definition::Expression(terms), span);
        Ok(Sum { label: Some(label), number: 0 })
    }

    pub(super) fn expression(
        &mut self,
        line: &mut Cursor<'_>,
        terms: &mut Vec<Term>,
    ) -> Result<()> {
        self.binary(line, terms, 0, 0)
    }

    fn binary(
        &mut self,
        line: &mut Cursor<'_>,
        terms: &mut Vec<Term>,
        weakest: u8,
        depth: usize,
    ) -> Result<()> {
        self.unary(line, terms, depth)?;
        loop {
            let mut ahead = *line;
            let Ok(Token::Mark(mark)) = ahead.next() else { return Ok(()) };
            let Some(&(operator, _, precedence)) = Operator::ALL.iter().find(|row| row.1 == mark)
            else {
                return Ok(());
            };
            // In `[table + X]` the register is no part of the expression.
            let before_register = operator == Operator::Add && self.index_register(ahead).is_some();
            if precedence < weakest || before_register {
                return Ok(());
            }
            *line = ahead;
            self.binary(line, terms, precedence + 1, depth + 1)?;
            terms.push(Term::Operator(operator));
        }
    }

    fn unary(&mut self, line: &mut Cursor<'_>, terms: &mut Vec<Term>, depth: usize) -> Result<()> {
        if depth > DEEPEST_EXPRESSION {
            return Err(
                line.error(format!("this expression nests more than {DEEPEST_EXPRESSION} deep"))
            );
        }
        let part = |part: Part| {
            let (shift, mask) = part.shift_and_mask();
            vec![(shift, Operator::ShiftRight), (mask, Operator::And)]
        };
        let before = *line;
        let steps = match line.next()? {
            Token::Mark("#" | "+") => Vec::new(),
            Token::Mark("-") => vec![(-1, Operator::Multiply)],
            Token::Mark("~") => vec![(-1, Operator::Xor)],
            Token::Mark("!") => vec![(0, Operator::Equal)],
            Token::Mark("<") => part(Part::LowByte),
            Token::Mark(">") => part(Part::HighByte),
            Token::Mark("^") => part(Part::Bank),
            Token::Mark("(") => {
                self.binary(line, terms, 0, depth + 1)?;
                return line.expect(")");
            }
            token => {
                terms.push(self.primary(token, before, line)?);
                return Ok(());
            }
        };
        self.unary(line, terms, depth + 1)?;
        terms.extend(
            steps
                .into_iter()
                .flat_map(|(number, operator)| [Term::Number(number), Term::Operator(operator)]),
        );
        Ok(())
    }

    fn primary<'a>(
        &mut self,
        token: Token<'a>,
        before: Cursor<'a>,
        line: &mut Cursor<'a>,
    ) -> Result<Term> {
        let label = match token {
            Token::Number(number) => return Ok(Term::Number(number)),
            Token::Mark("%") => {
                return line.binary().and_then(|token| self.primary(token, before, line));
            }
            Token::Mark("*" | "$") | Token::Name(".") => self.current_address(line.last),
            Token::Numbered { number, forward } => {
                self.numbered_label(number, forward, line.last)?
            }
            Token::Name(name) if Reg::parse(name).is_some() && !can_be_hidden(name) => {
                return Err(line.error(format!(
                    "{name} is a register; write '@{name}' for a symbol of that name"
                )));
            }
            Token::Name(_) | Token::Mark("@") => {
                *line = before;
                self.symbol(&Name::read(line)?)
            }
            _ => return Err(before.expected("a number or a symbol")),
        };
        Ok(match self.unit.entry(label).definition {
            Definition::Constant(number) => Term::Number(number),
            _ => Term::Label(label),
        })
    }

    fn current_address(&mut self, span: Span) -> Label {
        let label = self.unit.temporary();
        self.unit.entry_mut(label).definition = Definition::Here;
        self.push(Item::Label(label), span);
        label
    }
}
