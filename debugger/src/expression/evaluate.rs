//! Walks an expression.

use sd8516_isa::ADDRESS_MASK;

use super::arithmetic::{Scalar, common_type};
use super::lexer::Literal;
use super::{Evaluator, Expression, Value};
use crate::types::{DEEPEST_TYPE, Shape, Ty};
use crate::{Error, Result, fail};

impl Evaluator<'_> {
    pub fn evaluate(&mut self, expression: &Expression) -> Result<Value> {
        match expression {
            Expression::Literal(literal) => Ok(literal_value(literal)),
            Expression::Name(name) => self.named(name),
            Expression::Scoped(scope, name) => self.scoped(scope, name),
            Expression::Dollar(name) => self.dollar(name),
            Expression::BuiltIn(name, arguments) => self.built_in(name, arguments),
            Expression::Unary(operator, operand) => {
                let operand = self.evaluate(operand)?;
                match (*operator, operand.address()) {
                    ("*", _) => self.dereference(&operand),
                    ("&", Some(address)) => {
                        Ok(Scalar::Pointer { address, target: self.derivable(operand.ty)? }.into())
                    }
                    ("&", None) => fail!("Attempt to take address of value not located in memory."),
                    _ => self.unary(operator, &operand),
                }
            }
            Expression::Binary(operator, operands) => self.infix(operator, operands),
            Expression::Assign { operator, gives_old, operands } => {
                self.assignment(*operator, *gives_old, operands)
            }
            Expression::Conditional(operands) => self.conditional(operands),
            Expression::Member(record, name) => {
                let record = self.evaluate(record)?;
                self.named_member(record, name)
            }
            Expression::Index(operands) => self.index(operands),
            Expression::Cast(name, operand) => {
                let (ty, operand) = (self.named_type(name)?, self.evaluate(operand)?);
                self.convert(&operand, &ty)
            }
            Expression::SizeOf(operand) => {
                let ty = self.type_of(operand)?;
                Ok(Value::of_bits(Ty::SIZE, self.size_of(&ty)?.into()))
            }
            // The ABI aligns no type, and what an attribute asks for is not recorded.
            Expression::AlignOf(operand) => {
                self.type_of(operand).map(|_| Value::of_bits(Ty::SIZE, 1))
            }
            Expression::Type(_) => fail!("Attempt to use a type name as an expression"),
        }
    }

    pub fn type_of(&mut self, expression: &Expression) -> Result<Ty> {
        match expression {
            Expression::Type(name) => self.named_type(name),
            _ => self.unevaluated(|evaluator| Ok(evaluator.evaluate(expression)?.ty)),
        }
    }

    fn unevaluated<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.is_unevaluated, true);
        let result = work(self);
        self.is_unevaluated = before;
        result
    }

    /// A script could otherwise pile pointers and arrays on a remembered value for ever.
    fn derivable(&self, ty: Ty) -> Result<Ty> {
        let layers = std::iter::successors(Some(&ty), |ty| match ty {
            Ty::Pointer(inner) | Ty::Array(inner, _) => Some(inner),
            _ => None,
        });
        if layers.count() > DEEPEST_TYPE {
            fail!("A type has at most {DEEPEST_TYPE} levels.");
        }
        Ok(ty)
    }

    fn built_in(&mut self, name: &str, arguments: &[Expression]) -> Result<Value> {
        let texts =
            arguments.iter().map(|it| self.evaluate(it).and_then(|value| self.text(&value, None)));
        match (name, &texts.collect::<Result<Vec<_>>>()?[..]) {
            ("_streq", [one, other]) => Ok(Value::of_bits(Ty::INT, (one == other).into())),
            ("_strlen", [text]) => Ok(Value::of_bits(Ty::SIZE, text.len() as u64)),
            _ => fail!("The built-in functions are $_streq(a, b) and $_strlen(a)."),
        }
    }

    fn infix(&mut self, operator: &str, [left, right]: &[Expression; 2]) -> Result<Value> {
        let left = self.evaluate(left)?;
        if let "&&" | "||" = operator {
            let mut truth = self.is_true(&left)?;
            if truth == (operator == "&&") || self.is_unevaluated {
                let right = self.evaluate(right)?;
                truth = self.is_true(&right)?;
            }
            return Ok(Value::of_bits(Ty::INT, truth.into()));
        }
        let right = self.evaluate(right)?;
        match (operator, left.address()) {
            (",", _) => Ok(right),
            ("@", None) => fail!("Only values in memory can be extended with '@'."),
            ("@", Some(address)) => match u32::try_from(self.integer(&right)?) {
                Ok(count @ ..=ADDRESS_MASK) => {
                    Ok(Value::at(self.derivable(left.ty)?.array(count), address))
                }
                _ => fail!("Invalid number of repetitions."),
            },
            _ => self.binary(operator, &left, &right),
        }
    }

    fn assignment(
        &mut self,
        operator: Option<&str>,
        gives_old: bool,
        [left, right]: &[Expression; 2],
    ) -> Result<Value> {
        let (target, right) = (self.evaluate(left)?, self.evaluate(right)?);
        let Some(operator) = operator else { return self.assign(&target, &right) };
        let old = self.fixed(target.clone())?;
        let result = self.binary(operator, &old, &right)?;
        let new = self.assign(&target, &result)?;
        Ok(if gives_old { old } else { new })
    }

    fn conditional(&mut self, [test, yes, no]: &[Expression; 3]) -> Result<Value> {
        let test = self.evaluate(test)?;
        let (taken, other) = if self.is_true(&test)? { (yes, no) } else { (no, yes) };
        let taken = self.evaluate(taken)?;
        let other = self.unevaluated(|it| it.evaluate(other).map(|value| it.scalar(&value)))?;
        match (self.scalar(&taken), other) {
            (Ok(own @ (Scalar::Integer { .. } | Scalar::Float { .. })), Ok(other)) => {
                self.convert(&taken, &Value::from(common_type(&own, &other)).ty)
            }
            _ => Ok(taken),
        }
    }

    pub fn dereference(&mut self, pointer: &Value) -> Result<Value> {
        match (pointer.ty.shape(self.types()), self.scalar(pointer)) {
            (Shape::Array(element, _), _) => Ok(self.element(pointer, &element, 0)),
            (_, Ok(Scalar::Pointer { address, target })) => match target.shape(self.types()) {
                Shape::Void => fail!("Attempt to take contents of a pointer to void."),
                _ => Ok(Value::at(target, address)),
            },
            (_, Ok(Scalar::Integer { value, .. })) => Ok(Value::at(Ty::INT, value as u32)),
            (_, Ok(Scalar::Float { .. })) => {
                fail!("Attempt to take contents of a non-pointer value.")
            }
            (_, Err(error)) => Err(error),
        }
    }

    fn named_member(&mut self, mut record: Value, name: &str) -> Result<Value> {
        if let Shape::Pointer(_) | Shape::Array(..) = record.ty.shape(self.types()) {
            record = self.dereference(&record)?;
        }
        let member = self.members(&record).into_iter().find(|(found, _)| found == name);
        member.map(|(_, value)| value).ok_or_else(|| {
            Error(format!("The type {} has no member named {name}.", record.ty.name(self.types())))
        })
    }

    fn index(&mut self, [array, index]: &[Expression; 2]) -> Result<Value> {
        let (array, index) = (self.evaluate(array)?, self.evaluate(index)?);
        if let (Shape::Array(element, count), Some(_)) =
            (array.ty.shape(self.types()), &array.bytes)
        {
            match u32::try_from(self.integer(&index)?) {
                Ok(index) if Some(index) < count => {
                    return Ok(self.element(&array, &element, index));
                }
                _ if array.address().is_none() => fail!("The array has no such element."),
                _ => {}
            }
        }
        let pointer = self.binary("+", &array, &index)?;
        match pointer.ty {
            Ty::Pointer(_) => self.dereference(&pointer),
            _ => fail!("Cannot subscript a value of type {}.", array.ty.name(self.types())),
        }
    }
}

fn literal_value(literal: &Literal) -> Value {
    match *literal {
        Literal::Integer { value, size, signed } => {
            Value::of_bits(Ty::integer(size, signed), value)
        }
        Literal::Float { value, size } => Scalar::Float { value, size }.into(),
        Literal::Character(byte) => Value::of_bits(Ty::CHAR, byte.into()),
        Literal::String(ref bytes) => Value::of_bytes(
            Ty::CHAR.array(bytes.len() as u32 + 1),
            bytes.iter().copied().chain([0]).map(Some),
        ),
    }
}
