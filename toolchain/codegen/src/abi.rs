//! Where arguments and results travel. docs/abi.md is the prose form.

use sd8516_ir::{Passing, Signature, Type};
use smallvec::{SmallVec, smallvec};

use crate::registers::{A, B, C, Class, D, I, J, Unit, Units, X, Y};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    Standard,
    /// For a function whose every call is in this module: all scratch registers carry arguments,
    /// and bytes are not extended.
    Private,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// One register, or two pairs with the low part first.
    Registers(SmallVec<[Unit; 2]>),
    /// This many bytes above the return address.
    Stack(u32),
}

pub struct Arguments {
    pub places: Vec<Place>,
    pub stack_bytes: u32,
}

/// The class of each register that a value of this type needs.
pub fn classes(ty: Type) -> &'static [Class] {
    match ty.bits() {
        0 => &[],
        1..=16 => &[Class::Half],
        17..=32 => &[Class::Pair],
        _ => &[Class::Pair, Class::Pair],
    }
}

/// `CALL` pushes this many bytes, just below the arguments.
pub const RETURN_ADDRESS_BYTES: u32 = 4;

/// A result is in A, AB or ABCD.
pub const RESULT: [Unit; 2] = [A, C];

pub fn arguments(signature: &Signature, convention: Convention) -> Arguments {
    let halves: &[Unit] = match convention {
        Convention::Standard => &[A, B, X, Y],
        Convention::Private => &[A, B, X, Y, I, J, C, D],
    };
    let (mut taken, mut stack_bytes): (Units, u32) = (0, 0);
    let mut places = Vec::with_capacity(signature.params.len());
    for (index, param) in signature.params.iter().enumerate() {
        let classes = classes(param.ty);
        let mut units: SmallVec<[Unit; 2]> = smallvec![];
        let size = match param.passing {
            Passing::ByVal { size, .. } => size,
            _ => {
                let class = Class::holding(param.ty.bits());
                let list = if class == Class::Half { halves } else { &[A, C, X, I] };
                units.extend(
                    list.iter()
                        .copied()
                        .filter(|&unit| class.at(unit) & taken == 0)
                        .take(classes.len()),
                );
                classes.iter().map(|class| class.bytes()).sum()
            }
        };
        if units.len() == classes.len() && index < signature.named_params().len() {
            taken |= units.iter().zip(classes).fold(0, |all, (&unit, class)| all | class.at(unit));
            places.push(Place::Registers(units));
        } else {
            places.push(Place::Stack(stack_bytes));
            stack_bytes = stack_bytes.saturating_add(size);
        }
    }
    Arguments { places, stack_bytes }
}
