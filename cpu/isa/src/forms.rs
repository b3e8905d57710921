//! The encoding table: every form of every operation, with the bytes in its head.
//!
//! Each group gives short forms to what compiled C and published programs use most, then long forms that
//! take any register. A form's opcode follows from its place here, so after a release only append.

use crate::pattern::{Class, Extension, IndexPattern, Mode, Number, Pattern};
use crate::{Condition, Form, Op, PpuOp, Status, Width};

const LOW: Pattern = Pattern::Reg(Class::Low);
const BYTE: Pattern = Pattern::Reg(Class::Byte);
const WORD: Pattern = Pattern::Reg(Class::Word);
const PAIR: Pattern = Pattern::Reg(Class::Pair);
const FAR: Pattern = Pattern::Reg(Class::Far);
const SP: Pattern = Pattern::Reg(Class::Sp);
const PLAIN: Pattern = Pattern::Reg(Class::Plain);
const NARROW: Pattern = Pattern::Reg(Class::Narrow);
const ANY: Pattern = Pattern::Reg(Class::Any);
const SOURCE: Pattern = Pattern::Reg(Class::Source);
const POINTER: Pattern = Pattern::Reg(Class::Pointer);

const fn tail(bytes: u8, extension: Extension) -> Number {
    Number::Tail { bytes, extension }
}

const U8: Number = tail(1, Extension::Unsigned);
const U16: Number = tail(2, Extension::Unsigned);
const U24: Number = tail(3, Extension::Unsigned);
const U32: Number = tail(4, Extension::Unsigned);
const U64: Number = tail(8, Extension::Unsigned);
const S8: Number = tail(1, Extension::Signed);
const S16: Number = tail(2, Extension::Signed);
const REL8: Number = tail(1, Extension::Relative);
const REL16: Number = tail(2, Extension::Relative);
const ZERO: Number = small(0, 0, 1);

const fn small(bits: u8, first: i16, step: u8) -> Number {
    Number::Small { bits, first, step }
}

const fn imm(number: Number) -> Pattern {
    Pattern::Imm(number)
}

const fn absolute(displacement: Number) -> Mode {
    Mode { base: None, index: None, displacement, post_increment: false }
}

const fn based(base: Class, displacement: Number) -> Mode {
    Mode { base: Some(base), ..absolute(displacement) }
}

const fn stepping(base: Class) -> Mode {
    Mode { post_increment: true, ..based(base, ZERO) }
}

/// Adds an index of any scale, and of either sign where that matters.
fn indexed(mode: Mode, class: Class) -> Mode {
    let signed = (class == Class::Pair).then_some(false);
    Mode { index: Some(IndexPattern { class, signed, scale: None }), ..mode }
}

const fn mem(mode: Mode) -> Pattern {
    Pattern::Mem(None, mode)
}

struct List(Vec<Form>);

impl List {
    fn add(&mut self, ops: &[Op], head_bytes: u8, operands: &[Pattern]) {
        self.0.extend(ops.iter().map(|&op| Form::new(op, head_bytes, operands)));
    }

    /// Takes the shortest head that claims no more than 1/2^`opcode_bits` of all opcodes.
    fn fit(&mut self, ops: &[Op], opcode_bits: u32, operands: &[Pattern]) {
        let fields: u32 = operands.iter().map(|pattern| pattern.head_bits()).sum();
        self.add(ops, (fields + opcode_bits).div_ceil(8) as u8, operands);
    }
}

/// Shares of the opcode space for [`List::fit`].
const COMMON: u32 = 9;
const RARE: u32 = 11;

pub(crate) fn list() -> Vec<Form> {
    // Every process builds this, so it should not be copied as it grows.
    let mut list = List(Vec::with_capacity(2048));
    constants(&mut list);
    arithmetic(&mut list);
    shifts(&mut list);
    loads_and_stores(&mut list);
    addresses(&mut list);
    stack(&mut list);
    control(&mut list);
    blocks(&mut list);
    system(&mut list);
    list.0
}

fn constants(list: &mut List) {
    use Op::*;
    list.add(&[Mov], 1, &[WORD, imm(U16)]);
    list.add(&[Mov], 1, &[PAIR, imm(U16)]);
    list.add(&[Mov], 1, &[PAIR, imm(U24)]);
    for reg in [WORD, PAIR] {
        list.add(&[Mov, Ld, Cmp], 2, &[reg, imm(small(4, -1, 1))]);
        list.add(&[Add, Sub, And], 2, &[reg, imm(small(4, 1, 1))]);
        list.add(&[Or, Xor, Test, Mul], 2, &[reg, imm(small(2, 1, 1))]);
        list.add(&[Adc, Sbc], 2, &[reg, imm(ZERO)]);
    }
    list.add(&[Cmp], 2, &[LOW, imm(small(3, 0, 1))]);
    let up_to_32_bits = [Mul, Mulh, Mulhs, Div, Mod];
    let any_width = [Mov, Ld, Add, Adc, Sub, Sbc, Cmp, And, Or, Xor, Test];
    for (ops, widest) in [(&any_width[..], ANY), (&up_to_32_bits[..], NARROW)] {
        list.add(ops, 2, &[WORD, imm(S8)]);
        for number in [S8, S16, U24, U32] {
            list.add(ops, 2, &[PAIR, imm(number)]);
        }
        for number in [S8, U8, U16, U24, U32] {
            list.add(ops, 3, &[widest, imm(number)]);
        }
    }
    list.add(&any_width, 3, &[ANY, imm(U64)]);
    list.add(&any_width[1..], 2, &[WORD, imm(U16)]);
    list.add(&up_to_32_bits, 2, &[WORD, imm(U16)]);
    list.add(&[Ld, Cmp, And], 2, &[PAIR, imm(U16)]);
    list.add(&[Mov, Ld, Add, Sub, Cmp, And, Or, Xor, Test], 2, &[BYTE, imm(U8)]);
    list.add(&[Mov, Ld, Cmp, And], 2, &[WORD, imm(U8)]);
}

fn arithmetic(list: &mut List) {
    use Op::*;
    list.add(&[Mov, Add, Sub, Cmp, And, Or, Xor, Test, Mul, Div, Mod], 2, &[WORD, WORD]);
    list.add(
        &[Mov, Add, Adc, Sub, Sbc, Cmp, And, Or, Xor, Test, Mul, Mulh, Mulhs, Div, Mod],
        2,
        &[PAIR, PAIR],
    );
    list.add(&[Mov, Cmp], 2, &[LOW, LOW]);
    list.add(&[Add, Sub], 2, &[PAIR, WORD]);
    list.add(&[Movzx, Movsx], 2, &[WORD, LOW]);
    list.add(&[Movzx, Movsx], 2, &[PAIR, WORD]);
    list.add(&[Movzx, Movsx], 2, &[PAIR, LOW]);
    let any_width = [Mov, Movzx, Movsx, Add, Adc, Sub, Sbc, Cmp, And, Or, Xor, Test];
    for (ops, widest) in [(&any_width[..], ANY), (&[Mul, Mulh, Mulhs, Div, Mod][..], NARROW)] {
        list.add(ops, 3, &[PLAIN, PLAIN]);
        list.add(ops, 4, &[widest, SOURCE]);
    }
    for reg in [WORD, PAIR] {
        list.add(&[Inc, Dec, Neg, Not, Rcl, Rcr, Clz], 2, &[reg]);
    }
    list.add(&[Inc, Dec, Not], 2, &[BYTE]);
    list.add(&[Inc], 2, &[FAR]);
    list.add(&[Inc, Dec, Neg, Not, Rcl, Rcr, Clz], 3, &[ANY]);
    list.add(&Condition::ALL.map(SetIf), 2, &[WORD]);
    list.add(&Condition::ALL.map(SetIf), 3, &[PLAIN]);
    list.add(&Condition::ALL.map(MovIf), 3, &[PLAIN, PLAIN]);
}

fn shifts(list: &mut List) {
    use Op::*;
    let count = |bits| imm(small(bits, 0, 1));
    list.add(&[Shl, Shr, Sar], 2, &[WORD, count(4)]);
    list.add(&[Shl, Shr, Sar, Rol], 2, &[PAIR, count(5)]);
    list.add(&[Shl, Shr, Sar], 2, &[WORD, WORD]);
    list.add(&[Shl, Shr, Sar], 2, &[PAIR, WORD]);
    list.add(&[Shl, Shr], 2, &[BYTE, imm(small(0, 1, 1))]);
    list.add(&[Shl, Shr, Sar, Rol, Ror], 3, &[PLAIN, count(6)]);
    list.add(&[Shl, Shr, Sar, Rol, Ror], 3, &[PLAIN, PLAIN]);
    list.add(&[Shl, Shr, Sar], 4, &[ANY, count(6)]);
    list.add(&[Shl, Shr, Sar], 4, &[ANY, PLAIN]);
}

/// The modes that compiled C uses.
fn common_modes() -> impl Iterator<Item = Mode> {
    use Class::{Pair, Sp, Word};
    let plain = [
        based(Pair, ZERO),
        based(Pair, S8),
        based(Pair, S16),
        based(Pair, U24),
        based(Sp, U8),
        based(Sp, U16),
        absolute(U16),
        absolute(U24),
    ];
    let under_index = [
        based(Pair, ZERO),
        based(Pair, S8),
        based(Sp, U8),
        based(Sp, U16),
        absolute(U16),
        absolute(U24),
    ];
    plain
        .into_iter()
        .chain(under_index.into_iter().flat_map(|mode| [indexed(mode, Word), indexed(mode, Pair)]))
}

/// Modes that between them hold every address.
fn general_modes() -> [Mode; 8] {
    [
        based(Class::Base, ZERO),
        based(Class::Base, S8),
        based(Class::Base, U16),
        based(Class::Base, U32),
        absolute(U24),
        indexed(based(Class::Base, ZERO), Class::Plain),
        indexed(based(Class::Base, U32), Class::Plain),
        indexed(absolute(U32), Class::Plain),
    ]
}

fn loads_and_stores(list: &mut List) {
    use Op::*;
    let access = [Ld, St];
    for (reg, step) in [(LOW, 1), (WORD, 2), (PAIR, 2)] {
        let field_bits = if reg == LOW { 2 } else { 4 };
        list.add(&access, 2, &[reg, mem(based(Class::Pair, small(field_bits, 0, step)))]);
        list.add(&access, 2, &[reg, mem(stepping(Class::Pair))]);
        list.add(&access, 2, &[reg, mem(based(Class::Word, U16))]);
        for mode in common_modes().skip(1) {
            list.fit(&access, COMMON, &[reg, mem(mode)]);
        }
    }
    for (reg, scale) in [(WORD, 2), (PAIR, 4)] {
        list.add(&access, 2, &[reg, mem(based(Class::Sp, small(5, 0, 2)))]);
        let index =
            Some(IndexPattern { class: Class::Word, signed: Some(false), scale: Some(scale) });
        list.add(&access, 2, &[reg, mem(Mode { index, ..absolute(U16) })]);
    }
    for reg in [BYTE, WORD] {
        for mode in [
            based(Class::Far, ZERO),
            stepping(Class::Far),
            based(Class::Word, ZERO),
            stepping(Class::Word),
        ] {
            list.add(&access, 3, &[reg, mem(mode)]);
        }
    }
    let every_mode = || general_modes().into_iter().chain([stepping(Class::Pointer)]);
    for mode in every_mode() {
        list.fit(&access, RARE, &[ANY, mem(mode)]);
    }

    let extend = [Movzx, Movsx];
    let sized = |width, mode| Pattern::Mem(Some(width), mode);
    for (reg, width) in [(WORD, Width::Byte), (PAIR, Width::Byte), (PAIR, Width::Word)] {
        for mode in common_modes().chain([stepping(Class::Pair), based(Class::Word, U16)]) {
            list.fit(&extend, COMMON, &[reg, sized(width, mode)]);
        }
    }
    for width in [Width::Byte, Width::Word] {
        for mode in every_mode() {
            list.fit(&extend, RARE, &[PLAIN, sized(width, mode)]);
        }
    }

    for (width, numbers) in
        [(Width::Byte, &[U8][..]), (Width::Word, &[S8, U16]), (Width::Long, &[S8, U24, U32])]
    {
        for mode in common_modes().chain([stepping(Class::Pair), based(Class::Word, U16)]) {
            for &number in [ZERO].iter().chain(numbers) {
                list.fit(&[Poke], RARE + 1, &[sized(width, mode), imm(number)]);
            }
        }
        for mode in every_mode() {
            list.fit(&[Poke], RARE, &[sized(width, mode), imm(numbers[numbers.len() - 1])]);
        }
    }
}

fn addresses(list: &mut List) {
    let lea = [Op::Lea];
    list.add(&lea, 2, &[PAIR, mem(based(Class::Pair, small(3, 1, 1)))]);
    list.add(&lea, 2, &[PAIR, mem(based(Class::Sp, small(5, 0, 2)))]);
    list.add(&lea, 2, &[WORD, mem(based(Class::Word, small(0, 1, 1)))]);
    list.add(&lea, 2, &[WORD, mem(based(Class::Word, S8))]);
    list.add(&lea, 2, &[WORD, mem(based(Class::Word, U16))]);
    list.add(&lea, 2, &[PAIR, mem(based(Class::Word, U16))]);
    for mode in [based(Class::Word, ZERO), based(Class::Word, S8), absolute(ZERO), absolute(U16)] {
        list.fit(&lea, COMMON, &[WORD, mem(indexed(mode, Class::Word))]);
    }
    for mode in common_modes().filter(|mode| mode.base.is_some() || mode.index.is_some()).skip(1) {
        list.fit(&lea, COMMON, &[PAIR, mem(mode)]);
    }
    for class in [Class::Word, Class::Pair] {
        list.fit(&lea, COMMON, &[PAIR, mem(indexed(absolute(ZERO), class))]);
    }
    for mode in general_modes() {
        list.fit(&lea, RARE, &[POINTER, mem(mode)]);
    }
}

fn stack(list: &mut List) {
    use Op::*;
    list.add(&[Push, Pop], 1, &[PAIR]);
    list.add(&[Push, Pop], 2, &[WORD]);
    list.add(&[Push, Pop], 2, &[BYTE]);
    list.add(&[Push, Pop], 2, &[Pattern::Pairs]);
    list.add(&[Push, Pop], 3, &[ANY]);
    list.add(&[PushWord, PushLong], 1, &[imm(S8)]);
    list.add(&[PushWord, PushLong], 1, &[imm(U16)]);
    list.add(&[PushLong], 1, &[imm(U24)]);
    list.add(&[PushLong], 2, &[imm(U32)]);
    list.add(&[Add, Sub], 1, &[SP, imm(U8)]);
    list.add(&[Add, Sub], 2, &[SP, imm(S16)]);
    list.add(&[Add, Sub, Mov, Ld], 2, &[SP, imm(U24)]);
    list.add(&[Add, Sub], 2, &[SP, imm(U32)]);
    list.add(&[Add, Sub, Mov], 2, &[SP, PAIR]);
    list.add(&[Add, Sub, Mov], 3, &[SP, NARROW]);
    list.add(&[Mov], 2, &[PAIR, SP]);
    list.add(&[Lea], 2, &[SP, mem(based(Class::Pair, S8))]);
    list.add(&[Lea], 3, &[SP, mem(based(Class::Pointer, U32))]);
}

fn control(list: &mut List) {
    use Op::*;
    let branches = Condition::ALL.map(JmpIf);
    // The tests of V are too rare for a byte of their own.
    list.add(&branches[..12], 1, &[imm(REL8)]);
    list.add(&branches, 2, &[imm(REL16)]);
    list.add(&branches, 2, &[imm(U24)]);
    for target in [REL8, REL16, U24] {
        list.add(&[Jmp, Call], 1, &[imm(target)]);
    }
    list.add(&[Jmp, Call], 2, &[PAIR]);
    list.add(&[Jmp, Call], 3, &[POINTER]);
    for mode in general_modes() {
        list.fit(&[Jmp, Call], RARE, &[mem(mode)]);
    }
    list.add(&[Jtab], 2, &[WORD, imm(U8), imm(REL8)]);
    list.add(&[Jtab], 2, &[WORD, imm(U8), imm(U24)]);
    list.add(&[Jtab], 3, &[PLAIN, imm(U16), imm(U24)]);
    list.add(&[Ret], 1, &[]);
}

fn blocks(list: &mut List) {
    use Op::*;
    let one_burst = imm(small(6, 1, 1));
    for count in [PLAIN, one_burst] {
        list.add(&[Memcopy], 3, &[PAIR, PAIR, count]);
        list.add(&[Memfill], 3, &[PAIR, LOW, count]);
        list.add(&[Memcopy], 5, &[POINTER, POINTER, count]);
        list.add(&[Memfill], 4, &[POINTER, BYTE, count]);
    }
    list.add(&[Memcmp], 3, &[PAIR, PAIR, PLAIN]);
    list.add(&[Memcmp], 5, &[POINTER, POINTER, PLAIN]);
    list.add(&[Memcopy, Memcmp], 5, &[POINTER, POINTER, FAR]);
    list.add(&[Memfill], 5, &[POINTER, BYTE, FAR]);
}

fn system(list: &mut List) {
    use Op::*;
    list.add(&[Nop, Halt], 1, &[]);
    list.add(&[Int], 1, &[imm(U8)]);
    list.add(&[Rti, Yield, Pushf, Popf], 2, &[]);
    list.add(&[Setf, Clrf, Testf], 2, &[imm(small(4, 0, 1))]);
    for control_bit in [Status::FAST, Status::INTERRUPTS] {
        list.add(&[Setf, Clrf], 2, &[imm(small(0, control_bit.bits().cast_signed(), 1))]);
    }
    list.add(&[Setf, Clrf, Testf], 2, &[imm(U16)]);
    list.add(&[Setsl, Getsl], 2, &[PAIR]);
    list.add(&PpuOp::ALL.map(Ppu), 2, &[]);
}
