//! Parses C expressions, with GDB's `@` and `::`.

use super::lexer::{Literal, Token, tokens};
use crate::{Error, Result, fail};

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Literal(Literal),
    Name(String),
    /// `function::name` or `'file.c'::name`.
    Scoped(String, String),
    Dollar(String),
    /// `$_streq(a, b)` or `$_strlen(a)`.
    BuiltIn(String, Vec<Expression>),
    /// One of `+ - ~ ! * &`.
    Unary(&'static str, Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
    /// With the operator of a compound assignment. `x++` gives the old value.
    Assign {
        operator: Option<&'static str>,
        gives_old: bool,
        operands: Box<[Expression; 2]>,
    },
    Conditional(Box<[Expression; 3]>),
    /// Serves for both `.` and `->`, as in GDB.
    Member(Box<Expression>, String),
    Index(Box<[Expression; 2]>),
    Cast(TypeName, Box<Expression>),
    SizeOf(Box<Expression>),
    AlignOf(Box<Expression>),
    /// Only `sizeof`, `_Alignof`, `whatis` and `ptype` take one.
    Type(TypeName),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypeName {
    /// Such as `["unsigned", "long"]`, `["struct", "node"]` or `["uint8_t"]`.
    pub words: Vec<String>,
    /// From the base type outwards.
    pub derivations: Vec<Derivation>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Derivation {
    Pointer,
    Array(u32),
}

pub const TAGS: [&str; 3] = ["struct", "union", "enum"];
const QUALIFIERS: [&str; 3] = ["const", "volatile", "restrict"];
const BASIC_WORDS: [&str; 11] = [
    "void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool",
    "bool",
];

/// From the loosest to the tightest.
const LEVELS: [&[&str]; 11] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["@"],
    &["+", "-"],
    &["*", "/", "%"],
];
const ASSIGNMENTS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

/// `is_typedef` tells the names of types from those of values.
pub fn parse(text: &str, is_typedef: &dyn Fn(&str) -> bool) -> Result<Expression> {
    let mut parser = Parser { tokens: tokens(text)?, next: 0, is_typedef };
    let expression = if parser.starts_type(0) {
        Expression::Type(parser.type_name()?)
    } else {
        parser.comma()?
    };
    parser.eat(&[";"]);
    if parser.peek(0).is_some() { Err(parser.syntax_error()) } else { Ok(expression) }
}

impl Expression {
    /// The operands of the outermost commas.
    pub fn into_list(self) -> Vec<Expression> {
        let Expression::Binary(",", operands) = self else { return vec![self] };
        let [left, right] = *operands;
        let mut list = left.into_list();
        list.push(right);
        list
    }
}

struct Parser<'a> {
    tokens: Vec<(Token, &'a str)>,
    next: usize,
    is_typedef: &'a dyn Fn(&str) -> bool,
}

impl Parser<'_> {
    fn peek(&self, ahead: usize) -> Option<&Token> {
        self.tokens.get(self.next + ahead).map(|(token, _)| token)
    }

    fn syntax_error(&self) -> Error {
        let rest = self.tokens.get(self.next).map_or("", |(_, rest)| rest);
        Error(format!("A syntax error in expression, near `{rest}'."))
    }

    fn eat(&mut self, marks: &[&str]) -> Option<&'static str> {
        let &Token::Punctuation(mark) = self.peek(0)? else { return None };
        marks.contains(&mark).then(|| {
            self.next += 1;
            mark
        })
    }

    fn expect(&mut self, mark: &str) -> Result<()> {
        self.eat(&[mark]).map(drop).ok_or_else(|| self.syntax_error())
    }

    fn eat_word(&mut self, words: &[&str]) -> Option<String> {
        let is_wanted =
            matches!(self.peek(0)?, Token::Name(name) if words.contains(&name.as_str()));
        is_wanted.then(|| self.name().ok())?
    }

    fn name(&mut self) -> Result<String> {
        let Some(Token::Name(name)) = self.peek(0).cloned() else {
            return Err(self.syntax_error());
        };
        self.next += 1;
        Ok(name)
    }

    fn comma(&mut self) -> Result<Expression> {
        let mut left = self.assignment()?;
        while let Some(comma) = self.eat(&[","]) {
            left = Expression::Binary(comma, Box::new([left, self.assignment()?]));
        }
        Ok(left)
    }

    fn assignment(&mut self) -> Result<Expression> {
        let left = self.binary(0)?;
        if self.eat(&["?"]).is_some() {
            let chosen = self.comma()?;
            self.expect(":")?;
            return Ok(Expression::Conditional(Box::new([left, chosen, self.assignment()?])));
        }
        let Some(mark) = self.eat(&ASSIGNMENTS) else { return Ok(left) };
        let operator = mark.strip_suffix('=').filter(|operator| !operator.is_empty());
        let operands = Box::new([left, self.assignment()?]);
        Ok(Expression::Assign { operator, gives_old: false, operands })
    }

    fn binary(&mut self, loosest: usize) -> Result<Expression> {
        let mut left = self.unary()?;
        while let Some((level, operator)) =
            (loosest..LEVELS.len()).find_map(|level| Some((level, self.eat(LEVELS[level])?)))
        {
            left = Expression::Binary(operator, Box::new([left, self.binary(level + 1)?]));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expression> {
        if let Some(operator) = self.eat(&["+", "-", "~", "!", "*", "&"]) {
            Ok(Expression::Unary(operator, Box::new(self.unary()?)))
        } else if let Some(mark) = self.eat(&["++", "--"]) {
            Ok(increment(mark, self.unary()?, false))
        } else if let Some(word) = self.eat_word(&["sizeof", "_Alignof", "alignof", "__alignof__"])
        {
            let operand = match self.bracketed_type()? {
                Some(name) => Expression::Type(name),
                None => self.unary()?,
            };
            let measure = if word == "sizeof" { Expression::SizeOf } else { Expression::AlignOf };
            Ok(measure(Box::new(operand)))
        } else if let Some(name) = self.bracketed_type()? {
            Ok(Expression::Cast(name, Box::new(self.unary()?)))
        } else {
            self.postfix()
        }
    }

    fn postfix(&mut self) -> Result<Expression> {
        let mut operand = self.primary()?;
        while let Some(mark) = self.eat(&["[", ".", "->", "++", "--", "("]) {
            operand = match mark {
                "[" => {
                    let index = self.comma()?;
                    self.expect("]")?;
                    Expression::Index(Box::new([operand, index]))
                }
                "." | "->" => Expression::Member(Box::new(operand), self.name()?),
                "(" => {
                    let Expression::Dollar(name) = operand else {
                        fail!("An expression cannot call the program's functions.")
                    };
                    let arguments = self.comma()?.into_list();
                    self.expect(")")?;
                    Expression::BuiltIn(name, arguments)
                }
                _ => increment(mark, operand, true),
            };
        }
        Ok(operand)
    }

    fn primary(&mut self) -> Result<Expression> {
        let expression = match self.peek(0).cloned() {
            Some(Token::Literal(literal)) => Expression::Literal(literal),
            Some(Token::Dollar(name)) => Expression::Dollar(name),
            Some(Token::Name(name)) if self.peek(1) == Some(&Token::Punctuation("::")) => {
                self.next += 2;
                return Ok(Expression::Scoped(name, self.name()?));
            }
            Some(Token::Name(name)) => Expression::Name(name),
            _ => {
                self.expect("(")?;
                let inner = self.comma()?;
                return self.expect(")").map(|()| inner);
            }
        };
        self.next += 1;
        Ok(expression)
    }

    fn starts_type(&self, ahead: usize) -> bool {
        let Some(Token::Name(name)) = self.peek(ahead) else { return false };
        [&TAGS[..], &QUALIFIERS, &BASIC_WORDS].iter().any(|words| words.contains(&name.as_str()))
            || (self.is_typedef)(name)
    }

    fn bracketed_type(&mut self) -> Result<Option<TypeName>> {
        if !self.starts_type(1) || self.eat(&["("]).is_none() {
            return Ok(None);
        }
        let name = self.type_name()?;
        self.expect(")").map(|()| Some(name))
    }

    fn skip_qualifiers(&mut self) {
        while self.eat_word(&QUALIFIERS).is_some() {}
    }

    fn type_name(&mut self) -> Result<TypeName> {
        let mut words = Vec::new();
        self.skip_qualifiers();
        while let Some(word) = self.eat_word(&BASIC_WORDS) {
            words.push(word);
            self.skip_qualifiers();
        }
        if words.is_empty() {
            words.extend(self.eat_word(&TAGS));
            words.push(self.name()?);
            self.skip_qualifiers();
        }
        Ok(TypeName { words, derivations: self.declarator()? })
    }

    fn declarator(&mut self) -> Result<Vec<Derivation>> {
        let mut derivations = Vec::new();
        while self.eat(&["*"]).is_some() {
            derivations.push(Derivation::Pointer);
            self.skip_qualifiers();
        }
        let mut inner = Vec::new();
        if self.eat(&["("]).is_some() {
            inner = self.declarator()?;
            self.expect(")")?;
        }
        let first_array = derivations.len();
        while self.eat(&["["]).is_some() {
            let Some(&Token::Literal(Literal::Integer { value, .. })) = self.peek(0) else {
                return Err(self.syntax_error());
            };
            derivations
                .insert(first_array, Derivation::Array(value.try_into().unwrap_or(u32::MAX)));
            self.next += 1;
            self.expect("]")?;
        }
        derivations.extend(inner);
        Ok(derivations)
    }
}

fn increment(mark: &'static str, operand: Expression, gives_old: bool) -> Expression {
    let one = Expression::Literal(Literal::Integer { value: 1, size: 2, signed: true });
    Expression::Assign { operator: Some(&mark[1..]), gives_old, operands: Box::new([operand, one]) }
}
