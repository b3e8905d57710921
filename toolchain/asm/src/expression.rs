//! Expressions, in postfix order, and their values.

use sd8516_object::Part;

use crate::Label;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Number(i64),
    Label(Label),
    Operator(Operator),
}

/// All operators are binary: the parser writes `-x` as `x * -1`, and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Xor,
    Or,
    Both,
    Either,
}

impl Operator {
    /// With their spellings and C's precedence.
    pub const ALL: [(Self, &str, u8); 18] = [
        (Self::Multiply, "*", 10),
        (Self::Divide, "/", 10),
        (Self::Remainder, "%", 10),
        (Self::Add, "+", 9),
        (Self::Subtract, "-", 9),
        (Self::ShiftLeft, "<<", 8),
        (Self::ShiftRight, ">>", 8),
        (Self::Less, "<", 7),
        (Self::LessOrEqual, "<=", 7),
        (Self::Greater, ">", 7),
        (Self::GreaterOrEqual, ">=", 7),
        (Self::Equal, "==", 6),
        (Self::NotEqual, "!=", 6),
        (Self::And, "&", 5),
        (Self::Xor, "^", 4),
        (Self::Or, "|", 3),
        (Self::Both, "&&", 2),
        (Self::Either, "||", 1),
    ];

    pub fn spelling(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    fn apply(self, left: i64, right: i64) -> Result<i64, &'static str> {
        let count = || u32::try_from(right).map_err(|_| "the shift count is out of range");
        Ok(match self {
            Self::Divide | Self::Remainder if right == 0 => return Err("division by zero"),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.wrapping_div(right),
            Self::Remainder => left.wrapping_rem(right),
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::ShiftLeft => left.unbounded_shl(count()?),
            Self::ShiftRight => left.unbounded_shr(count()?),
            Self::Less => (left < right).into(),
            Self::LessOrEqual => (left <= right).into(),
            Self::Greater => (left > right).into(),
            Self::GreaterOrEqual => (left >= right).into(),
            Self::Equal => (left == right).into(),
            Self::NotEqual => (left != right).into(),
            Self::And => left & right,
            Self::Xor => left ^ right,
            Self::Or => left | right,
            Self::Both => (left != 0 && right != 0).into(),
            Self::Either => (left != 0 || right != 0).into(),
        })
    }
}

pub(crate) const NOT_RELOCATABLE: &str = "only the linker knows this address, and all it can do is add a constant \
    and take a byte, the low 16 bits or the bank";

/// A number, or `(anchor + number) >> shift & mask` where only the linker will know the anchor's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Value {
    pub anchor: Option<Anchor>,
    pub number: i64,
    shift: i64,
    mask: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Anchor {
    pub label: Label,
    /// Its section and offset, if it is defined here and cannot be replaced.
    pub place: Option<(u32, u32)>,
}

impl Value {
    pub const fn number(number: i64) -> Self {
        Self { anchor: None, number, shift: 0, mask: -1 }
    }

    pub const fn at(anchor: Anchor) -> Self {
        Self { anchor: Some(anchor), ..Self::number(0) }
    }

    /// What a relocation would have to take of the address.
    pub fn part(&self) -> Option<Part> {
        let taken = match (self.shift, self.mask) {
            // An address has nothing above its bank.
            (16, -1 | 0xFF) => return Some(Part::Bank),
            taken => taken,
        };
        Part::ALL.into_iter().find(|part| part.shift_and_mask() == taken)
    }

    /// The section and offset that it stands for.
    pub fn place(&self) -> Option<(u32, i64)> {
        let (section, offset) = self.anchor?.place.filter(|_| self.is_whole())?;
        Some((section, self.number.wrapping_add(offset.into())))
    }

    fn is_whole(&self) -> bool {
        (self.shift, self.mask) == (0, -1)
    }

    pub fn combine(self, operator: Operator, right: Self) -> Result<Self, &'static str> {
        use Operator::*;
        let distance = self.place().zip(right.place()).filter(|(from, to)| from.0 == to.0);
        match (self.anchor, operator, right.anchor, distance) {
            (None, _, None, _) => operator.apply(self.number, right.number).map(Self::number),
            (
                _,
                Subtract | Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual,
                _,
                Some((from, to)),
            ) => operator.apply(from.1, to.1).map(Self::number),
            (None, Add | And, Some(_), _) => right.combine(operator, self),
            (_, Add | Subtract, None, _) if self.is_whole() || right.number == 0 => {
                Ok(Self { number: operator.apply(self.number, right.number)?, ..self })
            }
            (_, ShiftRight, None, _) if self.is_whole() => Ok(Self { shift: right.number, ..self }),
            (_, And, None, _) => Ok(Self { mask: self.mask & right.number, ..self }),
            _ => Err(NOT_RELOCATABLE),
        }
    }
}

pub(crate) fn evaluate(
    terms: &[Term],
    value_of: impl Fn(Label) -> Value,
) -> Result<Value, &'static str> {
    let mut stack: Vec<Value> = Vec::with_capacity(4);
    for term in terms {
        let value = match *term {
            Term::Number(number) => Value::number(number),
            Term::Label(label) => value_of(label),
            Term::Operator(operator) => {
                let right = stack.pop().expect("an operator follows its operands");
                stack.pop().expect("an operator follows its operands").combine(operator, right)?
            }
        };
        stack.push(value);
    }
    Ok(stack[0])
}
