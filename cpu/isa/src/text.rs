//! Instructions as assembly text, and the mnemonics that name them.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use crate::{Address, Index, Instruction, Op, Operand, PairSet, Reg, Status, Width};

/// What a mnemonic stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mnemonic {
    pub op: Op,
    /// A first operand that the name carries: the register of `LDA`, the mask of `SEF`.
    pub implied: Option<Operand>,
}

/// Names for an operation with one particular operand.
const SHORTHANDS: [(&str, Op, Operand); 6] = [
    ("PUSHA", Op::Push, Operand::Pairs(PairSet(0xFF))),
    ("POPA", Op::Pop, Operand::Pairs(PairSet(0xFF))),
    ("SEF", Op::Setf, Operand::Imm(Status::FAST.bits() as i64)),
    ("CLF", Op::Clrf, Operand::Imm(Status::FAST.bits() as i64)),
    ("EI", Op::Setf, Operand::Imm(Status::INTERRUPTS.bits() as i64)),
    ("DI", Op::Clrf, Operand::Imm(Status::INTERRUPTS.bits() as i64)),
];

static MNEMONICS: LazyLock<HashMap<String, Mnemonic>> = LazyLock::new(|| {
    let mut names = HashMap::new();
    let mut add = |name: String, op, implied| names.insert(name, Mnemonic { op, implied });
    for op in Op::all() {
        add(op.to_string(), op, None);
        for suffix in op.condition().map_or(&[][..], |condition| condition.suffixes()) {
            add(format!("{}{suffix}", op.stem()), op, None);
            if let Op::JmpIf(_) = op {
                add(format!("B{suffix}"), op, None);
            }
        }
    }
    add("BRA".into(), Op::Jmp, None);
    for (name, op, operand) in SHORTHANDS {
        add(name.into(), op, Some(operand));
    }
    names
});

/// Every mnemonic that carries no register, in no particular order.
pub fn mnemonics() -> impl Iterator<Item = (&'static str, Mnemonic)> {
    MNEMONICS.iter().map(|(name, mnemonic)| (name.as_str(), *mnemonic))
}

impl Mnemonic {
    /// Reads a mnemonic, in either case.
    pub fn parse(name: &str) -> Option<Mnemonic> {
        let name = name.to_ascii_uppercase();
        MNEMONICS.get(&name).copied().or_else(|| {
            [Op::Ld, Op::St].into_iter().find_map(|op| {
                let reg = Reg::parse(name.strip_prefix(op.stem())?)?;
                Some(Mnemonic { op, implied: Some(reg.into()) })
            })
        })
    }
}

impl Width {
    /// The word before the brackets of a [`Operand::Sized`].
    pub const fn keyword(self) -> &'static str {
        ["BYTE", "WORD", "FAR", "LONG", "QUAD"][self as usize]
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = match self {
            Op::Ppu(op) => op.suffix(),
            _ => self.condition().map_or("", |condition| condition.suffixes()[0]),
        };
        write!(f, "{}{suffix}", self.stem())
    }
}

impl fmt::Display for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.reg, if self.signed { ".S" } else { "" })?;
        if self.scale != 1 {
            write!(f, "*{}", self.scale)?;
        }
        Ok(())
    }
}

/// Decimal when it is small, else hexadecimal.
fn number(value: i64) -> String {
    if value.unsigned_abs() < 256 {
        value.to_string()
    } else {
        format!("{}${:04X}", sign(value), value.unsigned_abs())
    }
}

fn sign(value: i64) -> &'static str {
    if value < 0 { "-" } else { "" }
}

fn write_address(f: &mut dyn fmt::Write, address: &Address, symbol: Option<String>) -> fmt::Result {
    let mut terms: Vec<String> = address.base.iter().map(Reg::to_string).collect();
    if let Some(index) = address.index {
        // Without its scale, a lone index would read back as a base.
        let reads_as_base = address.base.is_none() && index.scale == 1;
        terms.push(format!("{index}{}", if reads_as_base { "*1" } else { "" }));
    }
    if symbol.is_some() || address.displacement != 0 || terms.is_empty() {
        terms.push(symbol.unwrap_or_else(|| number(address.displacement.into())));
    }
    f.write_char('[')?;
    for (place, term) in terms.iter().enumerate() {
        match term.strip_prefix('-') {
            _ if place == 0 => f.write_str(term)?,
            Some(magnitude) => write!(f, " - {magnitude}")?,
            None => write!(f, " + {term}")?,
        }
    }
    f.write_str(if address.post_increment { "+]" } else { "]" })
}

impl Instruction {
    /// Writes the instruction. `symbol` may give, by operand, text to stand for its constant or displacement.
    pub fn write(
        &self,
        f: &mut dyn fmt::Write,
        symbol: &dyn Fn(usize) -> Option<String>,
    ) -> fmt::Result {
        if let Some((name, ..)) =
            SHORTHANDS.iter().find(|&&(_, op, operand)| *self == Instruction::new(op, &[operand]))
        {
            return f.write_str(name);
        }
        write!(f, "{}", self.op)?;
        let mut operands = self.operands().iter().enumerate();
        if let (Op::Ld | Op::St, Some(Operand::Reg(reg))) = (self.op, self.operands().first()) {
            write!(f, "{reg}")?;
            operands.next();
        }
        for (written, (place, operand)) in operands.enumerate() {
            f.write_str(if written == 0 { " " } else { ", " })?;
            match operand {
                Operand::Reg(reg) => write!(f, "{reg}")?,
                Operand::Imm(value) => {
                    f.write_str(&symbol(place).unwrap_or_else(|| self.constant(place, *value)))?
                }
                Operand::Mem(address) => write_address(f, address, symbol(place))?,
                Operand::Sized(width, address) => {
                    write!(f, "{} ", width.keyword())?;
                    write_address(f, address, symbol(place))?;
                }
                Operand::Pairs(pairs) => {
                    let names: Vec<String> = pairs.iter().map(|pair| format!("{pair:?}")).collect();
                    write!(f, "{{{}}}", names.join(", "))?;
                }
            }
        }
        Ok(())
    }

    fn constant(&self, place: usize, value: i64) -> String {
        let signed = self.width().signed(value as u64);
        match self.op {
            Op::Int => format!("${value:02X}"),
            _ if self.target().is_some() || (self.op, place) == (Op::Jtab, 2) => {
                format!("${value:06X}")
            }
            _ if self.width() != Width::Byte && (-128..0).contains(&signed) => format!("#{signed}"),
            _ => format!("#{}", number(value)),
        }
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &|_| None)
    }
}
