//! Places as DWARF expressions.

use gimli::write::{Address, Expression};
use gimli::{EndianSlice, LittleEndian, Operation, Register};
use sd8516_debuginfo::{Piece, Place};

use super::ENCODING;

pub fn write(pieces: &[Piece], is_indirect: bool) -> Expression {
    let mut expression = Expression::new();
    if is_indirect {
        write_pointer(pieces, &mut expression);
        return expression;
    }
    for piece in pieces {
        if write_place(piece.place, &mut expression) {
            expression.op(gimli::DW_OP_stack_value);
        }
        if piece.size != 0 {
            expression.op_piece(piece.size.into());
        }
    }
    expression
}

/// Returns whether the result is the value itself.
fn write_place(place: Place, expression: &mut Expression) -> bool {
    match place {
        Place::Unknown => {}
        Place::Frame { offset, align } => {
            expression.op_fbreg(offset.into());
            if align > 1 {
                expression.op_consts(-i64::from(align));
                expression.op(gimli::DW_OP_and);
            }
        }
        Place::Static(address) => expression.op_addr(Address::Constant(address.into())),
        Place::Register(unit) => expression.op_reg(Register(unit.into())),
        Place::Constant(bits) => expression.op_constu(bits),
        Place::FrameAddress(offset) => expression.op_fbreg(offset.into()),
        Place::StaticAddress(address, offset) => {
            expression.op_addr(Address::Constant(address.into()));
            expression.op_consts(offset.into());
            expression.op(gimli::DW_OP_plus);
        }
    }
    matches!(place, Place::Constant(_) | Place::FrameAddress(_) | Place::StaticAddress(..))
}

/// The address in a pointer, which is in the frame or in the two halves of a pair.
fn write_pointer(pieces: &[Piece], expression: &mut Expression) {
    match *pieces {
        [Piece { place: place @ Place::Frame { .. }, size: 0 }] => {
            write_place(place, expression);
            expression.op_deref();
        }
        [Piece { place: Place::Register(low), .. }, Piece { place: Place::Register(high), .. }] => {
            expression.op_breg(Register(high.into()), 0);
            expression.op_constu(16);
            expression.op(gimli::DW_OP_shl);
            expression.op_breg(Register(low.into()), 0);
            expression.op(gimli::DW_OP_or);
        }
        _ => {}
    }
}

/// The pieces, and whether they are those of a pointer to the variable.
pub fn read(
    expression: gimli::Expression<EndianSlice<'_, LittleEndian>>,
) -> gimli::Result<(Vec<Piece>, bool)> {
    use Operation as Op;
    let (mut operations, mut reader) = (Vec::new(), expression.operations(ENCODING));
    while let Some(operation) = reader.next()? {
        operations.push(operation);
    }
    let unit = |register: Register| Place::Register(register.0 as u8);
    let place = |operations: &[Operation<_>]| match *operations {
        [Op::FrameOffset { offset }] => Place::Frame { offset: offset as i32, align: 1 },
        [Op::FrameOffset { offset }, Op::SignedConstant { value }, Op::And] => {
            Place::Frame { offset: offset as i32, align: value.wrapping_neg() as u32 }
        }
        [Op::Address { address }] => Place::Static(address as u32),
        [Op::Register { register }] => unit(register),
        [Op::UnsignedConstant { value }, Op::StackValue] => Place::Constant(value),
        [Op::FrameOffset { offset }, Op::StackValue] => Place::FrameAddress(offset as i32),
        [Op::Address { address }, Op::SignedConstant { value }, Op::Plus, Op::StackValue] => {
            Place::StaticAddress(address as u32, value as i32)
        }
        _ => Place::Unknown,
    };
    Ok(match operations[..] {
        [ref pointer @ .., Op::Deref { .. }] => {
            (vec![Piece { size: 0, place: place(pointer) }], true)
        }
        [
            Op::RegisterOffset { register: high, .. },
            _,
            Op::Shl,
            Op::RegisterOffset { register: low, .. },
            Op::Or,
        ] => ([low, high].map(|half| Piece { size: 2, place: unit(half) }).into(), true),
        _ => {
            let pieces =
                operations.split_inclusive(|operation| matches!(operation, Op::Piece { .. }));
            let piece = |operations: &[Operation<_>]| match *operations {
                [ref rest @ .., Op::Piece { size_in_bits, .. }] => {
                    Piece { size: (size_in_bits / 8) as u32, place: place(rest) }
                }
                _ => Piece { size: 0, place: place(operations) },
            };
            (pieces.map(piece).collect(), false)
        }
    })
}
