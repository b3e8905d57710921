//! The data path that builds Cranelift IR.

use std::convert::Infallible;

use cranelift_codegen::ir::types::{I8, I8X16, I16, I32, I64};
use cranelift_codegen::ir::{
    Block, BlockArg, Endianness, InstBuilder, MemFlagsData, SigRef, Type, Value,
};
use cranelift_frontend::FunctionBuilder;
use sd8516_isa::{ADDRESS_MASK, BURST_BYTES, PpuOp, Reg, Status, Width};

use super::abi::{self, BUDGET_SHIFT, Helper, scratch};
use super::alu::{Term, container};
use super::effects::is_near_stack;
use super::state::State;
use super::view::{View, flag_unit};
use crate::Fault;
use crate::memory::{BYTES_OFFSET, LINE_BYTES, MIRROR_BYTES, OVERHANG};
use crate::operands::Place;
use crate::semantics::{Alu, Attempt, Binary, DataPath, Flag, FlagSource};

/// The parts of host memory that translated code uses, which Cranelift may assume are apart.
#[derive(Clone, Copy)]
pub(super) struct Spaces {
    pub guest: MemFlagsData,
    pub scratch: MemFlagsData,
    pub tables: MemFlagsData,
}

impl Spaces {
    pub fn declare(function: &mut cranelift_codegen::ir::Function) -> Spaces {
        let [guest, scratch, tables] = [0, 1, 2].map(|user_id| {
            let region = cranelift_codegen::ir::AliasRegionData { user_id, description: "".into() };
            let flags = MemFlagsData::new().with_notrap().with_endianness(Endianness::Little);
            flags.with_alias_region(Some(function.dfg.alias_regions.insert(region)))
        });
        Spaces { guest, scratch, tables }
    }
}

pub(super) struct Emitter<'a> {
    pub code: FunctionBuilder<'a>,
    pub state: State,
    /// The host address of guest address 0.
    pub origin: i64,
    pub spaces: Spaces,
    pub helper_signature: SigRef,
    /// Where the current instruction goes if it cannot run here, once something has asked.
    pub refusal: Option<Block>,
    /// The current instruction often stores to a closed line, so a call is better than leaving the region.
    pub stores_slowly: bool,
    /// If not, its stores are known to need no test.
    pub may_refuse: bool,
    /// What it costs beyond `state.spent`. The budget is not charged until nothing can refuse it.
    pub computed_cost: Option<Value>,
}

/// A guest address as the host reaches it: the origin, an index if there is one, and an offset.
#[derive(Clone, Copy)]
struct Location {
    index: Option<Value>,
    offset: i32,
}

impl Emitter<'_> {
    pub fn load_scratch(&mut self, width: Width, place: usize) -> Term {
        let address =
            self.host_address(Location { index: None, offset: scratch::from_origin(place) });
        self.get(width, self.spaces.scratch, address)
    }

    pub fn store_scratch(&mut self, place: usize, value: Term) {
        let (address, offset) =
            self.host_address(Location { index: None, offset: scratch::from_origin(place) });
        let value = self.value(value);
        self.code.ins().store(self.spaces.scratch, value, address, offset);
    }

    fn get(&mut self, width: Width, space: MemFlagsData, (address, offset): (Value, i32)) -> Term {
        let value = match width {
            Width::Byte => self.code.ins().uload8(I32, space, address, offset),
            Width::Word => self.code.ins().uload16(I32, space, address, offset),
            _ => self.code.ins().load(container(width), space, address, offset),
        };
        self.resize(width.max(Width::Long), width, Term::Computed(value))
    }

    /// A block that is as hot as the current one.
    pub fn block(&mut self) -> Block {
        if self.state.cold { self.cold_block() } else { self.code.create_block() }
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.code.create_block();
        self.code.set_cold_block(block);
        block
    }

    /// Goes on in a new block if `condition` is not 0.
    pub fn require(&mut self, condition: Value, otherwise: Block, arguments: &[BlockArg]) {
        let next = self.block();
        self.code.ins().brif(condition, next, &[], otherwise, arguments);
        self.code.switch_to_block(next);
    }

    fn refuse_unless(&mut self, condition: Value) {
        let refusal = self.refusal.unwrap_or_else(|| self.cold_block());
        self.refusal = Some(refusal);
        self.require(condition, refusal, &[]);
    }

    /// Takes off the budget all that is spent but `left`. Gives the budget if that changed it.
    pub fn charge_down_to(&mut self, left: i64) -> Option<Value> {
        if self.state.spent != left {
            let budget = self.code.ins().get_pinned_reg(I64);
            let budget = self.offset(budget, left - self.state.spent);
            self.code.ins().set_pinned_reg(budget);
            self.state.spent = left;
            return Some(budget);
        }
        None
    }

    pub fn budget_after_computed_cost(&mut self) -> Value {
        let budget = self.code.ins().get_pinned_reg(I64);
        self.computed_cost.map_or(budget, |cost| self.code.ins().isub(budget, cost))
    }

    pub fn offset(&mut self, value: Value, by: i64) -> Value {
        if by == 0 { value } else { self.code.ins().iadd_imm_s(value, by) }
    }

    pub fn call_helper(
        &mut self,
        helper: Helper,
        address: Term,
        second: Term,
        length: Term,
    ) -> Value {
        let caller = self.load_scratch(Width::Quad, scratch::CALLER);
        let [caller, address, second, length] =
            [caller, address, second, length].map(|term| self.value(term));
        let budget = self.budget_after_computed_cost();
        let (budget, function) = (
            self.offset(budget, -self.state.spent),
            self.code.ins().iconst(I64, helper as usize as i64),
        );
        let arguments = [caller, address, second, length, budget];
        let call = self.code.ins().call_indirect(self.helper_signature, function, &arguments);
        self.code.inst_results(call)[0]
    }

    /// Masks only what has to be. The mirror lets a small offset be added after the mask, for free.
    fn locate(&mut self, base: Term, offset: i32, bytes: u32) -> Location {
        if let Term::Constant(_, base) = base {
            return Location {
                index: None,
                offset: ((base as u32).wrapping_add_signed(offset) & ADDRESS_MASK) as i32,
            };
        }
        let base = self.value(base);
        let (index, offset) =
            if offset >= 0 && self.ceiling(base, 4) + offset as u64 <= ADDRESS_MASK.into() {
                (base, offset)
            } else {
                let after_mask =
                    if (0..=(MIRROR_BYTES - bytes) as i32).contains(&offset) { offset } else { 0 };
                let address = self.offset(base, (offset - after_mask).into());
                (self.code.ins().band_imm_u(address, i64::from(ADDRESS_MASK)), after_mask)
            };
        Location { index: Some(self.convert(index, I64, false)), offset }
    }

    fn host_address(&mut self, Location { index, offset }: Location) -> (Value, i32) {
        // A burst's own offsets are still to be added.
        let low_origin = i32::try_from(self.origin + i64::from(offset) + i64::from(BURST_BYTES));
        match (index, low_origin) {
            (Some(index), Ok(_)) => (index, self.origin as i32 + offset),
            (Some(index), Err(_)) => (self.offset(index, self.origin), offset),
            (None, _) => (self.code.ins().iconst(I64, self.origin), offset),
        }
    }

    /// Refuses the instruction unless `bytes` bytes at `location` need nothing more. An earlier test may have said so.
    fn require_open(&mut self, base: Term, offset: i32, location: Location, bytes: u32) {
        let reach = 0..=(OVERHANG - bytes) as i32;
        let tested = Location {
            offset: if reach.contains(&location.offset) { 0 } else { location.offset },
            ..location
        };
        let Term::Computed(base) = base else {
            let open = self.line_is_open(location);
            return self.refuse_unless(open);
        };
        let line = Some((base, offset - location.offset + tested.offset));
        if !self.state.open_lines.contains(&line) {
            let open = self.line_is_open(tested);
            self.refuse_unless(open);
            self.state.open_lines = [line, self.state.open_lines[0]];
        }
    }

    fn on_stack(&self, base: Term, offset: i32) -> Option<(Value, i32)> {
        match base {
            Term::Sp(depth) if is_near_stack(offset) => Some((self.state.frame, depth + offset)),
            _ => None,
        }
    }

    /// Not 0 if a store at `location` needs nothing more.
    fn line_is_open(&mut self, location: Location) -> Value {
        let line = match location.index {
            None => Location { index: None, offset: location.offset / LINE_BYTES as i32 },
            Some(index) => {
                let address = self.offset(index, location.offset.into());
                Location {
                    index: Some(self.code.ins().ushr_imm_u(address, i64::from(LINE_BYTES.ilog2()))),
                    offset: 0,
                }
            }
        };
        let (address, offset) = self.host_address(line);
        self.code.ins().load(I8, self.spaces.tables, address, offset - BYTES_OFFSET as i32)
    }

    fn put(&mut self, width: Width, (address, offset): (Value, i32), value: Term) {
        let (flags, value) = (self.spaces.guest, self.value(value));
        if width == Width::Far {
            let bank = self.code.ins().ushr_imm_u(value, 16);
            self.code.ins().istore16(flags, value, address, offset);
            self.code.ins().istore8(flags, bank, address, offset + 2);
        } else {
            self.code.ins().store(flags, value, address, offset);
        }
    }

    /// For a burst of a known length: its host address, and the type and offsets of moves that cover it.
    fn known_burst(
        &mut self,
        target: Term,
        length: Term,
    ) -> Option<((Value, i32), Type, Vec<i32>)> {
        let (Term::Constant(_, length @ 1..), false) = (length, self.stores_slowly) else {
            return None;
        };
        let first = self.locate(target, 0, BURST_BYTES);
        let piece = [I8X16, I64, I32, I16, I8]
            .into_iter()
            .find(|piece| u64::from(piece.bytes()) <= length)?;
        let (length, size) = (length as i32, piece.bytes() as i32);
        self.require_open(target, 0, first, length as u32);
        let offsets =
            (0..length).step_by(size as usize).map(|offset| offset.min(length - size)).collect();
        Some((self.host_address(first), piece, offsets))
    }

    fn store_by_helper(
        &mut self,
        helper: Helper,
        target: Term,
        width: Width,
        second: Term,
        length: Term,
    ) {
        let second = self.resize(width, Width::Quad, second);
        let stored = self.call_helper(helper, target, second, length);
        self.refuse_unless(stored);
    }

    /// See [`abi::draw`].
    pub fn draw(&mut self, op: PpuOp, cycles: u8) {
        let operation = u16::from_le_bytes([op as u8, cycles]);
        self.store_scratch(scratch::PPU_OPERATION, Term::Constant(Width::Word, operation.into()));
        let [ab, cd, xy, ij] =
            abi::PPU_ARGUMENTS.map(|pair| self.read(Width::Long, Reg::Pair(pair).into()));
        let corners = self.join((Width::Long, xy), (Width::Long, ij), Width::Quad);
        let answer = self.call_helper(abi::draw, ab, corners, cd);
        self.refuse_unless(answer);
        let cost = self.with_constant(Binary::Sub, Width::Long, Term::Computed(answer), 1);
        self.spend(cost);
    }

    /// SP may change before a register that was given its value is read.
    fn lasting(&mut self, term: Term) -> Term {
        if let Term::Sp(_) = term { Term::Computed(self.value(term)) } else { term }
    }
}

/// The low and high parts of a 24-bit pointer, or of ABCD.
fn parts(width: Width, place: Place) -> [View; 2] {
    match width {
        Width::Far => [View::new(Width::Word, place.at), View::new(Width::Byte, place.bank)],
        _ => [0, 4].map(|at| View::new(Width::Long, at)),
    }
}

impl DataPath for Emitter<'_> {
    type Refusal = Infallible;

    fn read(&mut self, width: Width, place: Place) -> Term {
        match width {
            Width::Long if place == Place::SP => Term::Sp(self.state.depth),
            Width::Long if place == Place::ZERO => Term::Constant(width, 0),
            Width::Far | Width::Quad => {
                let [low, high] = parts(width, place).map(|part| (part.width(), self.view(part)));
                self.join(low, high, width)
            }
            _ => self.view(View::new(width, place.at)),
        }
    }

    fn write(&mut self, width: Width, place: Place, value: Term) {
        let value = self.lasting(value);
        if !matches!(width, Width::Far | Width::Quad) {
            return self.set_view(View::new(width, place.at), value);
        }
        let [low, high] = parts(width, place);
        for view in [low, high] {
            let part = self.part(width.on_stack(), value, low.width(), view == high);
            let part = self.resize(low.width(), view.width(), part);
            self.set_view(view, part);
        }
    }

    fn flag_source(&mut self, flag: Flag) -> FlagSource<Term> {
        self.flag(flag)
    }

    fn set_flags(&mut self, flags: Status, mut source: FlagSource<Term>) {
        if let FlagSource::Sum(_, _, right) | FlagSource::Difference(_, _, right) = &mut source {
            *right = self.lasting(*right);
        }
        for flag in Flag::ALL.into_iter().filter(|flag| flags.contains(flag.bit())) {
            self.state.flags[flag as usize] = Some(source);
            self.state.dirty |= flag_unit(flag);
        }
    }

    fn load(&mut self, width: Width, base: Term, offset: i32) -> Term {
        let address = self.on_stack(base, offset).unwrap_or_else(|| {
            let location = self.locate(base, offset, container(width).bytes());
            self.host_address(location)
        });
        self.get(width, self.spaces.guest, address)
    }

    fn store(&mut self, width: Width, base: Term, offset: i32, value: Term) -> Attempt<Self> {
        if let Some(address) = self.on_stack(base, offset) {
            self.put(width, address, value);
            return Ok(());
        }
        let location = self.locate(base, offset, width.bytes());
        let address = self.host_address(location);
        if !self.may_refuse || !self.stores_slowly {
            if self.may_refuse {
                self.require_open(base, offset, location, width.bytes());
            }
            self.put(width, address, value);
            return Ok(());
        }
        let (open, closed, done) = (self.line_is_open(location), self.block(), self.block());
        self.require(open, closed, &[]);
        self.put(width, address, value);
        self.code.ins().jump(done, &[]);
        self.code.switch_to_block(closed);
        let target = self.with_constant(Binary::Add, Width::Long, base, offset as u64);
        self.store_by_helper(
            abi::store,
            target,
            width,
            value,
            Term::Constant(Width::Long, width.bytes().into()),
        );
        self.code.ins().jump(done, &[]);
        self.code.switch_to_block(done);
        Ok(())
    }

    fn copy(&mut self, target: Term, source: Term, length: Term) -> Attempt<Self> {
        let Some(((target, start), piece, offsets)) = self.known_burst(target, length) else {
            self.store_by_helper(abi::copy, target, Width::Long, source, length);
            return Ok(());
        };
        let source = self.locate(source, 0, BURST_BYTES);
        let ((source, source_start), flags) = (self.host_address(source), self.spaces.guest);
        let pieces: Vec<_> = offsets
            .iter()
            .map(|at| self.code.ins().load(piece, flags, source, source_start + at))
            .collect();
        for (piece, at) in pieces.into_iter().zip(offsets) {
            self.code.ins().store(flags, piece, target, start + at);
        }
        Ok(())
    }

    fn fill(&mut self, target: Term, byte: Term, length: Term) -> Attempt<Self> {
        let Some(((target, start), piece, offsets)) = self.known_burst(target, length) else {
            self.store_by_helper(abi::fill, target, Width::Byte, byte, length);
            return Ok(());
        };
        let filling = match Width::ALL.into_iter().rfind(|&width| container(width) == piece) {
            Some(width) => {
                let wide = self.resize(Width::Byte, width, byte);
                let repeated = self.with_constant(Binary::Mul, width, wide, u64::MAX / 0xFF);
                self.value(repeated)
            }
            None => {
                let byte = self.value(byte);
                self.code.ins().splat(piece, byte)
            }
        };
        for at in offsets {
            self.code.ins().store(self.spaces.guest, filling, target, start + at);
        }
        Ok(())
    }

    fn count_equal(&mut self, left: Term, right: Term, length: Term) -> Term {
        let right = self.resize(Width::Long, Width::Quad, right);
        Term::Computed(self.call_helper(abi::compare, left, right, length))
    }

    /// The stack window starts no lower than the limit.
    fn check_stack_room(&mut self, _: u32) -> Attempt<Self> {
        Ok(())
    }

    fn move_stack(&mut self, bytes: i32) {
        self.state.depth += bytes;
    }

    fn set_stack(&mut self, address: Term) {
        let address = self.resize(Width::Far, Width::Quad, address);
        let address = self.value(address);
        self.state.frame = self.offset(address, self.origin);
        self.state.depth = 0;
    }

    fn stack_limit(&mut self) -> Term {
        self.load_scratch(Width::Long, scratch::STACK_LIMIT)
    }

    fn fault_if(&mut self, bit: Term, _: Fault) -> Attempt<Self> {
        if bit != Term::Constant(Width::Byte, 0) {
            let fine = self.not(bit);
            let fine = self.value(fine);
            self.refuse_unless(fine);
        }
        Ok(())
    }

    fn spend(&mut self, cycles: Term) {
        match self.resize(Width::Long, Width::Quad, cycles) {
            Term::Constant(_, cycles) => self.state.spent += (cycles as i64) << BUDGET_SHIFT,
            cycles => {
                let cycles = self.value(cycles);
                let cost = self.code.ins().ishl_imm_u(cycles, i64::from(BUDGET_SHIFT));
                self.computed_cost = Some(cost);
            }
        }
    }
}
