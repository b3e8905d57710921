//! The block instructions. Each handles one burst, leaves its place in its registers and repeats.

use sd8516_isa::{BURST_BYTES, Status, Width};

use super::{Attempt, Binary, Control, DataPath, Execution, FlagSource, Relation, Shift};
use crate::operands::{Indexing, Source};

const LONG: Width = Width::Long;

impl<P: DataPath> Execution<'_, P> {
    pub(super) fn copy_block(&mut self) -> Attempt<P, Control<P::Value>> {
        let (target, source) = (self.target(), self.second());
        let (count, burst) = self.count_and_burst();
        self.pay_for(burst, 2);
        if self.shape.source == Source::Constant {
            return self.path.copy(target, source, burst).map(|()| Control::Next);
        }
        // A target that starts inside the source is copied from the end, and the pointers stay.
        let path = &mut *self.path;
        let distance = path.binary(Binary::Sub, LONG, target, source);
        let distance = path.resize(LONG, Width::Far, distance);
        let distance = path.resize(Width::Far, LONG, distance);
        let from_end = path.compare(Relation::Below, LONG, distance, count);
        let (zero, left) = (path.constant(LONG, 0), path.binary(Binary::Sub, LONG, count, burst));
        let (offset, step) =
            (path.select(from_end, left, zero), path.select(from_end, zero, burst));
        let target = path.binary(Binary::Add, LONG, target, offset);
        let source = path.binary(Binary::Add, LONG, source, offset);
        path.copy(target, source, burst)?;
        self.advance_both(step);
        Ok(Control::Repeat(self.count_down(count, burst)))
    }

    pub(super) fn fill_block(&mut self) -> Attempt<P, Control<P::Value>> {
        let (target, byte) = (self.target(), self.path.read(Width::Byte, self.operands.index));
        let (count, burst) = self.count_and_burst();
        self.pay_for(burst, 1);
        self.path.fill(target, byte, burst)?;
        if self.shape.source == Source::Constant {
            return Ok(Control::Next);
        }
        self.advance(self.shape.base, self.operands.base, burst);
        Ok(Control::Repeat(self.count_down(count, burst)))
    }

    pub(super) fn compare_blocks(&mut self) -> Control<P::Value> {
        let (left, right) = (self.target(), self.second());
        let (count, burst) = self.count_and_burst();
        let path = &mut *self.path;
        let equal = path.count_equal(left, right, burst);
        let differ = path.compare(Relation::Below, LONG, equal, burst);
        let zero = path.constant(Width::Byte, 0);
        let [left, right] = [left, right].map(|start| {
            let address = path.binary(Binary::Add, LONG, start, equal);
            let byte = path.load(Width::Byte, address, 0);
            path.select(differ, byte, zero)
        });
        path.set_flags(Status::ZNCV, FlagSource::Difference(Width::Byte, left, right));
        let differing = path.resize(Width::Byte, LONG, differ);
        let read = path.binary(Binary::Add, LONG, equal, differing);
        self.pay_for(read, 2);
        self.advance_both(equal);
        let (more, same) = (self.count_down(count, equal), self.path.not(differ));
        Control::Repeat(self.path.binary(Binary::And, Width::Byte, more, same))
    }

    fn target(&mut self) -> P::Value {
        self.read_long(self.shape.base, self.operands.base)
    }

    fn second_width(&self) -> Width {
        if let Indexing::Unsigned(width) = self.shape.indexing { width } else { LONG }
    }

    fn second(&mut self) -> P::Value {
        self.read_long(self.second_width(), self.operands.index)
    }

    fn advance_both(&mut self, step: P::Value) {
        self.advance(self.shape.base, self.operands.base, step);
        self.advance(self.second_width(), self.operands.index, step);
    }

    fn count_and_burst(&mut self) -> (P::Value, P::Value) {
        let count = self.source(LONG);
        if self.shape.source == Source::Constant {
            return (count, count);
        }
        let most = self.path.constant(LONG, BURST_BYTES.into());
        let is_last = self.path.compare(Relation::Below, LONG, count, most);
        (count, self.path.select(is_last, count, most))
    }

    /// Charges for `passes` trips of `bytes` bytes over the 16-bit bus.
    fn pay_for(&mut self, bytes: P::Value, passes: u64) {
        let rounded_up = self.path.with_constant(Binary::Add, LONG, bytes, 1);
        let words = self.path.shift_by(Shift::Right, LONG, rounded_up, 1);
        let transfers = self.path.with_constant(Binary::Mul, LONG, words, passes);
        self.path.spend(transfers);
    }

    /// Takes `done` off the count's register, and tells whether anything is left.
    fn count_down(&mut self, count: P::Value, done: P::Value) -> P::Value {
        let left = self.path.binary(Binary::Sub, LONG, count, done);
        if let Source::Register(width) = self.shape.source {
            let left = self.path.resize(LONG, width, left);
            self.path.write(width, self.operands.last, left);
        }
        let finished = self.path.is_zero(LONG, left);
        self.path.not(finished)
    }
}
