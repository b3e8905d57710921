//! Makes a loop's counter as cheap as can be: a word, and counting down to zero.

use sd8516_ir::{
    BinaryOp, CastOp, Flags, Function, Inst, Predicate, Terminator, Type, Value, target,
};

use super::trips::Exit;
use super::{Nest, Shape};
use crate::Level;
use crate::manager::Context;

/// Adds a phi that goes from `start` by `step`, and returns it with its next value, not yet in a block.
fn add_counter(
    function: &mut Function,
    shape: Shape,
    start: Value,
    step: i64,
    flags: Flags,
) -> (Value, Value) {
    let (ty, loc) = (function.ty(start), function[shape.latch].loc);
    let (phi, step) = (
        function.add_inst(Inst::Phi(Vec::new()), ty, Flags::empty(), loc),
        function.constant(ty, step as u64),
    );
    let next = function.add_inst(Inst::Binary(BinaryOp::Add, phi, step), ty, flags, loc);
    function[phi].inst = Inst::Phi(vec![(shape.preheader, start), (shape.latch, next)]);
    function[shape.header].insts.insert(0, phi);
    (phi, next)
}

/// A counter whose values fit in a word becomes one: a `long` takes two registers, and a `char` must be
/// extended for each use.
pub fn resize(function: &mut Function, _: &Context) -> bool {
    let Some(nest) = Nest::prepare(function) else { return false };
    let mut changed = false;
    for shape in nest.shapes() {
        let Some(exit) = Exit::of(function, &nest, shape) else { continue };
        let (old, ty) = (exit.counter, function.ty(exit.counter.phi));
        let Some((_, least, greatest)) = exit
            .trips(function)
            .and_then(|trips| trips.span)
            .filter(|_| ty.is_int() && ty != target::INT)
        else {
            continue;
        };
        let is_signed = least >= i16::MIN.into() && greatest <= i16::MAX.into();
        if !is_signed && (least < 0 || greatest > u16::MAX.into())
            || i16::try_from(exit.step).is_err()
        {
            continue;
        }
        let (first, last) = if exit.step > 0 { (least, greatest) } else { (greatest, least) };
        let start = function.constant(target::INT, first as u64);
        let unsigned_rise = if least >= 0 && exit.step > 0 { Flags::NUW } else { Flags::empty() };
        let (phi, next) = add_counter(
            function,
            shape,
            start,
            exit.step,
            if is_signed { Flags::NSW | unsigned_rise } else { unsigned_rise },
        );
        let op = if ty < target::INT {
            CastOp::Trunc
        } else if is_signed {
            CastOp::SExt
        } else {
            CastOp::ZExt
        };
        for (old, new) in [(old.phi, phi), (old.next, next)] {
            (function[old].inst, function[old].flags) = (Inst::Cast(op, new), Flags::empty());
        }
        // The old phi is now a conversion, so it moves below the phis.
        function[shape.header].insts.retain(|&value| value != old.phi);
        let phi_count = function.phis(shape.header).len();
        function[shape.header].insts.insert(phi_count, old.phi);
        let insts = &mut function[nest.homes[old.next]].insts;
        insts.insert(insts.iter().position(|&value| value == old.next).unwrap_or(0), next);
        let toward = match (exit.step > 0, is_signed) {
            (true, true) => Predicate::Slt,
            (true, false) => Predicate::Ult,
            (false, true) => Predicate::Sgt,
            (false, false) => Predicate::Ugt,
        };
        retest(function, shape, &exit, toward, next, last as u64);
        changed = true;
    }
    changed
}

/// Makes the latch go round while `value PREDICATE bound`.
fn retest(
    function: &mut Function,
    shape: Shape,
    exit: &Exit,
    predicate: Predicate,
    value: Value,
    bound: u64,
) {
    let mut builder = function.append_to(shape.latch, function[shape.latch].loc);
    let bound = builder.constant(builder.ty(value), bound);
    let goes_on = builder.compare(predicate, value, bound);
    builder.terminate(Terminator::Branch(goes_on, shape.header, exit.target));
}

/// A counter that only counts runs down to zero instead: decrementing sets the flag that ends the loop.
pub fn count_down(function: &mut Function, context: &Context) -> bool {
    let Some(nest) = Nest::prepare(function) else { return false };
    let uses = function.use_counts();
    let only_counts = |shape: Shape| {
        let exit = Exit::of(function, &nest, shape).filter(|exit| exit.is_countable(function))?;
        let trips = exit.trips(function).map(|trips| trips.count);
        let is_private =
            uses[exit.counter.phi] + uses[exit.counter.next] == 3 && uses[exit.condition] == 1;
        (is_private
            && !exit.extends_counter()
            && !exit.counts_down(function)
            && (trips.is_some() || context.level != Level::Os))
            .then_some((shape, exit, trips))
    };
    let chosen: Vec<_> = nest.shapes().into_iter().filter_map(only_counts).collect();
    for (shape, exit, trips) in &chosen {
        let mut builder = function.append_to(shape.preheader, function[shape.latch].loc);
        let mut repeats = exit.emit_repeats(&mut builder);
        if trips.is_some_and(|trips| trips <= 1 << 16) || builder.ty(repeats) == Type::I8 {
            repeats = builder.resize(repeats, target::INT, false);
        }
        let start = builder.binary_const(BinaryOp::Add, repeats, 1);
        let (_, next) = add_counter(function, *shape, start, -1, Flags::empty());
        function[shape.latch].insts.push(next);
        retest(function, *shape, exit, Predicate::Ne, next, 0);
    }
    !chosen.is_empty()
}
