//! What the names in an expression stand for: variables, labels, registers, remembered values and types.

use sd8516_cpu::Cpu;
use sd8516_diagnostics::did_you_mean;
use sd8516_inspect::{self as inspect, Encoding, Owner, Variable};
use sd8516_isa::{ADDRESS_MASK, Reg, Status, Word};
use sd8516_map::Kind;

use super::parser::{Derivation, TAGS, TypeName};
use super::value::Home;
use super::{Change, Evaluator, Expression, Value};
use crate::types::Ty;
use crate::{Activation, Error, Result, fail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    General(Reg),
    Ip,
    Status,
}

impl Register {
    pub fn parse(name: &str) -> Option<Register> {
        match name.to_ascii_lowercase().as_str() {
            "pc" | "ip" => Some(Register::Ip),
            "sr" => Some(Register::Status),
            _ => Reg::parse(name).map(Register::General),
        }
    }

    fn get(self, cpu: &Cpu) -> u64 {
        match self {
            Register::General(reg) => cpu.get(reg),
            Register::Ip => cpu.ip.into(),
            Register::Status => cpu.status().bits().into(),
        }
    }

    pub(crate) fn set(self, cpu: &mut Cpu, value: u64) {
        match self {
            Register::General(reg) => cpu.set(reg, value),
            Register::Ip => cpu.ip = value as u32 & ADDRESS_MASK,
            Register::Status => cpu.set_status(Status::from_bits_truncate(value as u16)),
        }
    }

    fn ty(self) -> Ty {
        match self {
            Register::Ip => Ty::Function([Ty::VOID].into()).pointer(),
            Register::General(Reg::Sp) => Ty::VOID.pointer(),
            Register::General(reg) => Ty::integer(reg.width().bytes().next_power_of_two(), false),
            Register::Status => Ty::integer(2, false),
        }
    }
}

/// The types of <stdint.h> and <stddef.h>, which assembly programs can cast to as well.
fn standard_type(name: &str) -> Option<Ty> {
    let bits = name
        .strip_prefix('u')
        .unwrap_or(name)
        .strip_prefix("int")
        .and_then(|it| it.strip_suffix("_t"));
    match (name, bits) {
        ("size_t", _) => Some(Ty::SIZE),
        (_, Some(bits @ ("8" | "16" | "32" | "64"))) => {
            Some(Ty::integer(bits.parse::<u32>().ok()? / 8, !name.starts_with('u')))
        }
        _ => None,
    }
}

/// A device register, area or constant of the memory map, with or without the C header's prefix.
fn mapped(name: &str) -> Option<Value> {
    let name = name.strip_prefix("VC3_").unwrap_or(name);
    let entry = sd8516_map::entries().find(|entry| entry.name == name)?;
    let ty = match entry.kind {
        Kind::Value => return Some(constant(entry.value)),
        Kind::Area(size) => Ty::BYTE.array(size),
        Kind::Unsigned(size) => Ty::integer(size, false),
        Kind::Signed(size) => Ty::integer(size, true),
        Kind::Pointer => Ty::VOID.pointer(),
    };
    Some(Value::at(ty, entry.value as u32))
}

fn constant(value: i64) -> Value {
    Value::of_bits(if i16::try_from(value).is_ok() { Ty::INT } else { Ty::LONG }, value as u64)
}

impl Evaluator<'_> {
    pub(super) fn is_typedef(&self, name: &str) -> bool {
        (self.types().typedef(name).is_some() || standard_type(name).is_some())
            && self.symbols.inspector.variable(name, self.call.as_ref()).is_none()
    }

    pub fn variable(&mut self, variable: &Variable) -> Value {
        self.read_locals |= matches!(variable.owner, Owner::Scope(_));
        self.variable_in(variable, self.activation)
    }

    fn variable_in(&self, variable: &Variable, activation: Activation) -> Value {
        let (inspector, memory) = (&self.symbols.inspector, self.machine.memory().bytes());
        let length = |name: &str| {
            inspector.array_length(name, &activation.call(self.symbols)?, &activation.frame, memory)
        };
        let ty = Ty::with_lengths(variable.ty, self.types(), &length);
        match inspector.value(variable, &activation.frame, memory) {
            inspect::Value::Memory(address) => Value::at(ty, address),
            inspect::Value::Bytes(bytes) => Value::of_bytes(ty, bytes),
            inspect::Value::OptimisedOut => Value::of_bytes(ty, []),
        }
    }

    /// The parameters and locals in scope, innermost first, each with whether it is a parameter.
    pub fn locals(&mut self) -> Vec<(String, Value, bool)> {
        let symbols = self.symbols;
        let variables = self.call.map(|call| symbols.inspector.locals(&call)).unwrap_or_default();
        variables
            .into_iter()
            .map(|it| (it.name.to_string(), self.variable(it), it.is_parameter))
            .collect()
    }

    pub(super) fn named(&mut self, name: &str) -> Result<Value> {
        let symbols = self.symbols;
        if let Some(variable) = symbols.inspector.variable(name, self.call.as_ref()) {
            return Ok(self.variable(variable));
        }
        let enumerator = self.types().enumerator(name);
        let enumerator =
            enumerator.map(|(ty, value)| Value::of_bits(Ty::Declared(ty), value as u64));
        let standard = || match name {
            "NULL" | "nullptr" => Some(Value::of_bits(Ty::VOID.pointer(), 0)),
            "true" | "false" => {
                Some(Value::of_bits(Ty::Basic(Encoding::Bool, 1), (name == "true").into()))
            }
            _ => None,
        };
        enumerator
            .or_else(|| self.function(name))
            .or_else(|| self.label(name))
            .or_else(|| mapped(name))
            .or_else(|| symbols.constant(name).map(|value| constant(value.cast_signed().into())))
            .or_else(standard)
            .ok_or_else(|| self.unknown(name))
    }

    fn unknown(&self, name: &str) -> Error {
        let inspector = &self.symbols.inspector;
        let locals = self.call.map(|call| inspector.locals(&call)).unwrap_or_default();
        let names = locals.into_iter().chain(inspector.globals()).map(|variable| &*variable.name);
        let hint = match did_you_mean(name, names) {
            Some(near) => format!(" Did you mean \"{near}\"?"),
            None if Register::parse(name).is_some() => format!(" The register is ${name}."),
            None => String::new(),
        };
        Error(format!("No symbol \"{name}\" in current context.{hint}"))
    }

    fn function(&self, name: &str) -> Option<Value> {
        let inspector = &self.symbols.inspector;
        let function =
            inspector.functions().iter().find(|it| &*it.name == name && it.scope.is_some())?;
        let call = inspector.calls_at(function.body).pop()?;
        let result = Ty::Declared(call.routine?.result?);
        let parameters = inspector.locals(&call).into_iter().filter(|it| it.is_parameter);
        let parts = [result].into_iter().chain(parameters.map(|it| Ty::Declared(it.ty)));
        Some(Value::at(Ty::Function(parts.collect()), function.range.start))
    }

    /// A label has no type, so its size chooses one.
    fn label(&self, name: &str) -> Option<Value> {
        let label = self.symbols.label(name)?;
        let ty = match label.size {
            _ if label.is_code => Ty::Function([Ty::VOID].into()),
            1 | 2 | 4 => Ty::integer(label.size, false),
            size => Ty::BYTE.array(size),
        };
        Some(Value::at(ty, label.address))
    }

    /// A local of a function on the stack, or a `static` of a function or file.
    pub(super) fn scoped(&mut self, scope: &str, name: &str) -> Result<Value> {
        let inspector = &self.symbols.inspector;
        let active = Activation::stack(self.symbols, self.machine, 0).find_map(|activation| {
            let call = activation.call(self.symbols).filter(|call| call.name == scope)?;
            Some((inspector.locals(&call).into_iter().find(|it| &*it.name == name)?, activation))
        });
        let is_meant = |variable: &&Variable| {
            &*variable.name == name
                && match variable.owner {
                    Owner::Routine(routine) => &*inspector.info().routines[routine].name == scope,
                    Owner::File | Owner::Program => {
                        inspector.file_path(variable.declared.file).ends_with(scope)
                    }
                    Owner::Scope(_) => false,
                }
        };
        let lasting = || Some((inspector.info().variables.iter().find(is_meant)?, self.activation));
        match active.or_else(lasting) {
            Some((variable, activation)) => Ok(self.variable_in(variable, activation)),
            None => fail!("No symbol \"{name}\" in \"{scope}\"."),
        }
    }

    pub(super) fn dollar(&mut self, name: &str) -> Result<Value> {
        if let Some(register) = Register::parse(name) {
            self.read_processor = true;
            return Ok(self.register(register));
        }
        let (machine, history) = (self.machine, &self.remembered.history);
        let counter = match name {
            "cycle" => Some((Ty::integer(8, true), machine.cpu().cycles)),
            "frame" => Some((Ty::LONG, machine.frames())),
            "beam_x" => Some((Ty::INT, machine.beam().x as u64)),
            "beam_y" => Some((Ty::INT, machine.beam().line().into())),
            _ => None,
        };
        if let Some((ty, count)) = counter {
            self.read_processor |= name != "frame";
            return Ok(Value::of_bits(ty, count));
        }
        let number = match name {
            "" => history.len(),
            "$" => history.len().saturating_sub(1),
            _ if let Ok(number) = name.parse() => number,
            _ => return Ok(self.convenience_variable(name)),
        };
        match history.get(number.wrapping_sub(1)) {
            Some(value) => Ok(value.clone()),
            None => fail!("History has not yet reached ${}.", number.max(1)),
        }
    }

    fn convenience_variable(&self, name: &str) -> Value {
        let changed = self.changes.iter().rev().find_map(|change| match change {
            Change::Variable(changed, value) if changed == name => Some(value),
            _ => None,
        });
        let value = changed.or(self.remembered.variables.get(name)).cloned();
        let value = value.unwrap_or_else(|| Value::of_bytes(Ty::VOID, []));
        // One that was too large to copy stays where it is.
        if value.bytes.is_some() {
            Value { home: Home::Variable(name.into()), ..value }
        } else {
            value
        }
    }

    /// An outer frame has only the registers that were saved for it, and they cannot be changed.
    fn register(&self, register: Register) -> Value {
        let mut cpu = self.machine.cpu().clone();
        if self.activation.depth == 0 {
            for change in &self.changes {
                if let &Change::Register(changed, value) = change {
                    changed.set(&mut cpu, value);
                }
            }
            return Value {
                home: Home::Register(register),
                ..Value::of_bits(register.ty(), register.get(&cpu))
            };
        }
        let saved = self.activation.frame.registers;
        cpu.ip = saved.ip;
        cpu.set(Reg::Sp, saved.sp.into());
        let mut lost = 0;
        for (unit, word) in saved.words.into_iter().enumerate() {
            cpu.set(Word::from_unit(unit), word.unwrap_or(0).into());
            lost |= u16::from(word.is_none()) << unit;
        }
        match register {
            Register::General(reg) if reg.units() & lost != 0 => Value::of_bytes(register.ty(), []),
            Register::Status => Value::of_bytes(register.ty(), []),
            _ => Value::of_bits(register.ty(), register.get(&cpu)),
        }
    }

    pub(super) fn named_type(&self, name: &TypeName) -> Result<Ty> {
        let words: Vec<_> = name.words.iter().map(String::as_str).collect();
        let count = |wanted| words.iter().filter(|&&word| word == wanted).count() as u32;
        let base = match words[..] {
            [keyword, tag] if TAGS.contains(&keyword) => match self.types().tag(tag) {
                Some(id) => Ty::Declared(id),
                None => fail!("No {keyword} type named {tag}."),
            },
            [word] if let Some(id) = self.types().typedef(word) => Ty::Declared(id),
            [word] if let Some(ty) = standard_type(word) => ty,
            ["void"] => Ty::VOID,
            ["char"] => Ty::CHAR,
            ["_Bool" | "bool"] => Ty::Basic(Encoding::Bool, 1),
            ["float"] => Ty::Basic(Encoding::Float, 4),
            ["double"] | ["long", "double"] => Ty::Basic(Encoding::Float, 8),
            _ if ["signed", "unsigned", "char", "short", "int", "long"]
                .map(count)
                .iter()
                .sum::<u32>()
                < words.len() as u32 =>
            {
                fail!("\"{}\" is not a type.", words.join(" "))
            }
            _ => {
                let size = if count("char") > 0 { 1 } else { (4 * count("long")).clamp(2, 8) };
                Ty::integer(size, count("unsigned") == 0)
            }
        };
        Ok(name.derivations.iter().fold(base, |ty, derivation| match *derivation {
            Derivation::Pointer => ty.pointer(),
            Derivation::Array(count) => ty.array(count),
        }))
    }

    /// Looks up every name in an expression that will only be evaluated later.
    pub fn check(&mut self, expression: &Expression) -> Result<()> {
        let operands: &[Expression] = match expression {
            Expression::Name(name) => return self.named(name).map(drop),
            Expression::Unary(_, operand)
            | Expression::Member(operand, _)
            | Expression::Cast(_, operand)
            | Expression::SizeOf(operand) => std::slice::from_ref(operand),
            Expression::Binary(_, operands)
            | Expression::Index(operands)
            | Expression::Assign { operands, .. } => &operands[..],
            Expression::Conditional(operands) => &operands[..],
            Expression::BuiltIn(_, arguments) => arguments,
            _ => &[],
        };
        operands.iter().try_for_each(|operand| self.check(operand))
    }
}
