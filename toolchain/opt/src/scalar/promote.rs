//! Scalar replacement: puts locals, and the members of local structs and arrays, in SSA values.
//!
//! A slot qualifies if every use is an access at a constant offset. Block copies and fills of such a
//! slot are first cut into scalar accesses. The slot is then cut into cells, each a run of bytes that
//! overlapping accesses cover, and each cell becomes a variable.

use sd8516_ir::{BinaryOp, Flags, Function, Id, Inst, Intrinsic, SlotId, Table, Type, Value};
use smallvec::SmallVec;

use crate::edit::{Appender, Replacements, bindings, extract, repeated, ssa, to_bits};
use crate::manager::Context;

/// Slots up to this size have their block operations cut up; the cuts are the bits of a `u64`.
pub const MAX_BLOCK_BYTES: u32 = 63;
/// Above this size, that pays only if at least half of the bytes are used as scalars.
const SMALL_BLOCK_BYTES: u32 = 8;
/// Or, up to this size, if the other bytes are constants, as in a compound literal.
const BUILT_BLOCK_BYTES: u32 = 24;

pub fn run(function: &mut Function, _: &Context) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let mut survey = Survey::new(function);
    let expanded = survey.expand_blocks(function);
    if expanded {
        survey = Survey::new(function);
    }
    survey.split(function) | expanded
}

#[derive(Clone, Default)]
struct Uses {
    address: Option<Value>,
    escapes: bool,
    has_blocks: bool,
    is_copied_to: bool,
    is_read: bool,
    /// The offset and type of each scalar access.
    scalars: SmallVec<[(u32, Type); 2]>,
    /// A bit for each offset at which a scalar starts or ends.
    cuts: u64,
}

struct Survey {
    /// The slot and offset that each value points to.
    places: Table<Value, Option<(SlotId, i64)>>,
    slots: Table<SlotId, Uses>,
    /// The block operations of constant length on slots.
    blocks: Vec<Value>,
}

#[derive(Clone, Copy)]
struct Cell {
    start: u32,
    ty: Type,
    address: Value,
}

impl Survey {
    fn new(function: &Function) -> Self {
        let mut survey = Survey {
            places: Table::filled(function.values.len(), None),
            slots: Table::filled(function.slots.len(), Uses::default()),
            blocks: Vec::new(),
        };
        for (value, node) in function.values.entries() {
            if let Inst::Slot(slot) = node.inst {
                (survey.places[value], survey.slots[slot].address) = (Some((slot, 0)), Some(value));
            }
        }
        for &block in &sd8516_ir::Cfg::new(function).order {
            function[block].insts.iter().for_each(|&value| survey.record(function, value));
            function[block]
                .terminator
                .operand()
                .into_iter()
                .for_each(|operand| survey.escape(operand));
        }
        // A phi may come before the address that it carries round a loop.
        for block in function.blocks.ids() {
            function.phis(block).iter().for_each(|&phi| {
                function.inst(phi).for_each_operand(|operand| survey.escape(operand))
            });
        }
        survey
    }

    fn place(&self, address: Value) -> Option<(SlotId, u32)> {
        let (slot, offset) = (*self.places.get(address.index())?)?;
        (!self.slots[slot].escapes).then_some((slot, offset as u32))
    }

    fn escape(&mut self, value: Value) {
        if let Some((slot, _)) = self.places[value] {
            self.slots[slot].escapes = true;
        }
    }

    /// The uses of the slot that an access is to, and the access's offset.
    fn access(
        &mut self,
        function: &Function,
        address: Value,
        size: u64,
        reads: bool,
    ) -> Option<(&mut Uses, u32)> {
        let (slot, offset) = self.places[address]?;
        let uses = &mut self.slots[slot];
        uses.escapes |= offset < 0 || offset as u64 + size > function.slots[slot].size.into();
        uses.is_read |= reads;
        let bit = |offset: u64| 1u64.checked_shl(offset as u32).unwrap_or(0);
        uses.cuts |= bit(offset as u64) | bit((offset as u64).wrapping_add(size));
        Some((uses, offset as u32))
    }

    fn scalar(&mut self, function: &Function, address: Value, ty: Type, reads: bool) {
        if let Some((uses, offset)) = self.access(function, address, ty.bytes().into(), reads)
            && uses.scalars.last() != Some(&(offset, ty))
        {
            uses.scalars.push((offset, ty));
        }
    }

    fn record(&mut self, function: &Function, value: Value) {
        let node = &function[value];
        match node.inst {
            ref inst if node.flags.contains(Flags::VOLATILE) => {
                inst.for_each_operand(|operand| self.escape(operand))
            }
            Inst::Load(address) => self.scalar(function, address, node.ty, true),
            Inst::Store { value, address } => {
                self.escape(value);
                self.scalar(function, address, function.ty(value), false);
            }
            Inst::PtrAdd(base, offset) if let Some(bytes) = function.as_signed(offset) => {
                self.places[value] = self.places[base].map(|(slot, start)| (slot, start + bytes));
            }
            Inst::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) => {}
            Inst::Intrinsic(
                Intrinsic::MemCopy | Intrinsic::MemMove | Intrinsic::MemSet,
                ref args,
            ) if let Some(len) = function.as_const(args[2]) => {
                let is_variable_fill =
                    function.ty(args[1]) == Type::I8 && function.as_const(args[1]).is_none();
                for (address, reads) in [(args[0], false), (args[1], true)] {
                    if let Some((uses, _)) = self.access(function, address, len, reads) {
                        (uses.has_blocks, uses.escapes) = (true, uses.escapes || is_variable_fill);
                        uses.is_copied_to |= !reads && function.ty(args[1]) == Type::Ptr;
                        self.blocks.extend((self.blocks.last() != Some(&value)).then_some(value));
                    }
                }
            }
            ref inst => inst.for_each_operand(|operand| self.escape(operand)),
        }
    }

    /// A block operation's length, and the places in slots that it touches.
    fn block_places(
        &self,
        function: &Function,
        value: Value,
    ) -> (u32, SmallVec<[(SlotId, u32); 2]>) {
        let Inst::Intrinsic(_, args) = function.inst(value) else { return Default::default() };
        let is_small = |place: &(SlotId, u32)| function.slots[place.0].size <= MAX_BLOCK_BYTES;
        (
            function.as_const(args[2]).unwrap_or(0) as u32,
            args[..2].iter().filter_map(|&address| self.place(address)).filter(is_small).collect(),
        )
    }

    fn expand_blocks(&mut self, function: &mut Function) -> bool {
        // Slots that are copied to each other share their cuts. Copies can run either way in the code.
        for &value in self.blocks.iter().chain(self.blocks.iter().rev()) {
            if let (len, places) = self.block_places(function, value)
                && let [(a, a_start), (b, b_start)] = places[..]
            {
                let cuts = (self.slots[a].cuts >> a_start | self.slots[b].cuts >> b_start)
                    & ((1 << len) - 1);
                self.slots[a].cuts |= cuts << a_start;
                self.slots[b].cuts |= cuts << b_start;
            }
        }
        let is_worthwhile = |slot: SlotId| {
            let (size, cuts) = (function.slots[slot].size, self.slots[slot].cuts);
            let scalar_bytes: u32 = pieces(cuts, size)
                .filter(|&(start, ty)| {
                    cuts >> start & 1 != 0 && cuts >> (start + ty.bytes()) & 1 != 0
                })
                .map(|piece| piece.1.bytes())
                .sum();
            size <= SMALL_BLOCK_BYTES
                || 2 * scalar_bytes >= size
                || (size <= BUILT_BLOCK_BYTES && !self.slots[slot].is_copied_to)
        };
        let mut chosen = self.blocks.clone();
        chosen.retain(|&value| {
            self.block_places(function, value).1.iter().any(|place| is_worthwhile(place.0))
        });
        chosen.sort_unstable();
        for block in function.blocks.ids().filter(|_| !chosen.is_empty()) {
            for value in std::mem::take(&mut function[block].insts) {
                match chosen.binary_search(&value) {
                    Ok(_) => {
                        self.expand(&mut function.append_to(block, function[value].loc), value)
                    }
                    Err(_) => function[block].insts.push(value),
                }
            }
        }
        !chosen.is_empty()
    }

    fn expand(&self, builder: &mut Appender, value: Value) {
        let (len, places) = self.block_places(builder.function, value);
        let Inst::Intrinsic(op, args) = builder.function.inst(value).clone() else { return };
        let cuts =
            places.iter().fold(0, |cuts, &(slot, start)| cuts | self.slots[slot].cuts >> start);
        let type_in_use = |offset: u32, ty: Type| {
            let mut scalars = places.iter().flat_map(|&(slot, start)| {
                self.slots[slot]
                    .scalars
                    .iter()
                    .take(64)
                    .filter(move |scalar| scalar.0 == start + offset)
            });
            scalars.find(|scalar| scalar.1.bytes() == ty.bytes()).map_or(ty, |scalar| scalar.1)
        };
        // Every load comes before any store, since the two ranges may overlap.
        let mut loaded = Vec::new();
        for (offset, ty) in pieces(cuts, len) {
            let ty = type_in_use(offset, ty);
            let piece = match builder.function.as_const(args[1]).filter(|_| op == Intrinsic::MemSet)
            {
                Some(byte) => builder.constant(ty, repeated(byte)),
                None => {
                    let source = builder.field(args[1], offset);
                    builder.load(ty, source, Flags::empty())
                }
            };
            loaded.push((offset, piece));
        }
        for (offset, piece) in loaded {
            let address = builder.field(args[0], offset);
            builder.store(piece, address, Flags::empty());
        }
    }

    fn split(mut self, function: &mut Function) -> bool {
        let mut cells: Table<SlotId, SmallVec<[Cell; 1]>> =
            Table::filled(self.slots.len(), SmallVec::new());
        let (mut variables, mut any) = (Vec::new(), false);
        for (slot, uses) in self.slots.ids().zip(self.slots.iter_mut()) {
            let layout = Some(&mut uses.scalars)
                .filter(|_| !uses.escapes && (!uses.has_blocks || !uses.is_read))
                .and_then(|scalars| lay_out(scalars));
            let (Some(layout), Some(original)) = (layout, uses.address) else {
                uses.escapes = true;
                continue;
            };
            any |= !layout.is_empty() || uses.has_blocks;
            for &(start, ty) in &layout {
                let address = if layout.len() == 1 && start == 0 {
                    original
                } else {
                    function.add_slot(ty.bytes(), 1)
                };
                cells[slot].push(Cell { start, ty, address });
                variables.push((address, ty));
            }
        }
        // A block that is written to a slot which is never read is dropped, so the cells would miss it.
        bindings::bind_cells(function, |home| {
            let (slot, _) = self.place(home)?;
            let listed = if self.slots[slot].has_blocks { &[] } else { &cells[slot][..] };
            Some(listed.iter().map(|cell| (cell.start, cell.ty, cell.address)))
        });
        let mut replacements = Replacements::default();
        for block in function.blocks.ids() {
            let insts = std::mem::take(&mut function[block].insts);
            function[block].insts.reserve(insts.len());
            for value in insts {
                let (address, stored) = match *function.inst(value) {
                    Inst::Load(address) => (address, None),
                    Inst::Store { value, address } => (address, Some(value)),
                    // Nothing is carried into a new life, round a loop for instance.
                    Inst::Intrinsic(Intrinsic::LifetimeStart, ref args)
                        if let Some((slot, _)) = self.place(args[0]) =>
                    {
                        let mut builder = function.append_to(block, function[value].loc);
                        for cell in &cells[slot] {
                            let nothing = builder.undef(cell.ty);
                            builder.store(nothing, cell.address, Flags::empty());
                        }
                        any = true;
                        continue;
                    }
                    // The end of a life, and block writes to a slot that is never read.
                    Inst::Intrinsic(_, ref args)
                        if args.first().is_some_and(|&address| self.place(address).is_some()) =>
                    {
                        any = true;
                        continue;
                    }
                    _ => (value, None),
                };
                let cell =
                    self.place(address).filter(|_| address != value).and_then(|(slot, offset)| {
                        Some((
                            *cells[slot].get(
                                cells[slot]
                                    .partition_point(|cell| cell.start <= offset)
                                    .checked_sub(1)?,
                            )?,
                            offset,
                        ))
                    });
                match cell {
                    Some((cell, offset))
                        if cell.address != address
                            || cell.ty != function.ty(stored.unwrap_or(value)) =>
                    {
                        let (ty, mut builder) =
                            (function.ty(value), function.append_to(block, function[value].loc));
                        match stored {
                            Some(stored) => cell.write(&mut builder, offset - cell.start, stored),
                            None => replacements
                                .set(value, cell.read(&mut builder, offset - cell.start, ty)),
                        }
                    }
                    _ => function[block].insts.push(value),
                }
            }
        }
        replacements.apply(function);
        ssa::promote(function, &variables);
        any
    }
}

/// Cuts `len` bytes into integers: at each of `cuts`, and wherever else is needed.
pub fn pieces(cuts: u64, len: u32) -> impl Iterator<Item = (u32, Type)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let room = len
            .checked_sub(start)
            .filter(|&left| left > 0)?
            .min((cuts >> start >> 1).trailing_zeros() + 1);
        let ty = Type::int(if room == 8 { 64 } else { 8 << room.ilog2().min(2) })?;
        start += ty.bytes();
        Some((start - ty.bytes(), ty))
    })
}

/// The start and type of each cell. `None` if accesses overlap in a run that no register type fits.
fn lay_out(scalars: &mut [(u32, Type)]) -> Option<SmallVec<[(u32, Type); 1]>> {
    scalars.sort_unstable();
    let mut cells: SmallVec<[(u32, Type); 1]> = SmallVec::new();
    for &mut (offset, ty) in scalars {
        match cells.last_mut().filter(|cell| offset < cell.0 + cell.1.bytes()) {
            None => cells.push((offset, ty)),
            // At one offset, pointers and floats sort after the integers of their size.
            Some(cell) if cell.0 == offset && ty.bytes() >= cell.1.bytes() => cell.1 = ty,
            Some(cell) if offset + ty.bytes() <= cell.0 + cell.1.bytes() => {}
            Some(cell) => cell.1 = Type::int(8 * (offset + ty.bytes() - cell.0))?,
        }
    }
    Some(cells)
}

impl Cell {
    fn read(self, builder: &mut Appender, offset: u32, ty: Type) -> Value {
        let whole = builder.load(self.ty, self.address, Flags::empty());
        extract(builder, whole, offset, ty)
    }

    fn write(self, builder: &mut Appender, offset: u32, mut value: Value) {
        let (ty, bits_type, shift) = (builder.ty(value), self.ty.as_int(), u64::from(offset) * 8);
        if ty.bytes() < self.ty.bytes() {
            let old = self.read(builder, 0, bits_type);
            let kept = builder.binary_const(BinaryOp::And, old, !(ty.mask() << shift));
            let wide = to_bits(builder, value, bits_type);
            let placed = builder.binary_const(BinaryOp::Shl, wide, shift);
            value = builder.binary(BinaryOp::Or, kept, placed);
        }
        let value = extract(builder, value, 0, self.ty);
        builder.store(value, self.address, Flags::empty());
    }
}
