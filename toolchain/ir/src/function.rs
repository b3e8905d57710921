//! Functions: their values, blocks and stack slots.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use crate::debug::FunctionDebug;
use crate::{
    Block, Call, Flags, Inst, Intrinsic, Module, Signature, SlotId, SymbolId, Table, Terminator,
    Type, Value,
};

/// A place in the source. Line 0 means that there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Loc {
    pub line: u32,
    pub column: u16,
    /// An index into [`crate::Module::files`].
    pub file: u16,
    /// The number of a [`crate::debug::Point`] of its function.
    pub point: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub inst: Inst,
    pub ty: Type,
    pub flags: Flags,
    pub loc: Loc,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BlockData {
    pub insts: Vec<Value>,
    pub terminator: Terminator,
    /// The terminator's place.
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub size: u32,
    pub align: u32,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Attributes: u16 {
        const NO_INLINE = 1;
        const ALWAYS_INLINE = 2;
        /// C's `inline`.
        const INLINE_HINT = 4;
        const NO_RETURN = 8;
        /// Like `setjmp`.
        const RETURNS_TWICE = 16;
        const INTERRUPT = 32;
        /// No prologue or epilogue: the body is inline assembly.
        const NAKED = 64;
        const COLD = 128;
        /// Writes no memory that its caller can see, and always returns: GNU `pure`.
        const NO_WRITES = 256;
        /// Reads none either. With `NO_WRITES`, GNU `const`.
        const NO_READS = 512;
        /// Declared as `f()` or implicitly, so the signature's parameters are a guess.
        const NO_PROTOTYPE = 1024;
    }
}

/// A function's definition or, with no blocks, its declaration.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    pub signature: Signature,
    pub attributes: Attributes,
    /// The priority, if it runs before `main`. Lower runs first; the default is 65535.
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    /// Instructions that no block lists are dead, and mean nothing.
    pub values: Table<Value, Node>,
    pub blocks: Table<Block, BlockData>,
    pub slots: Table<SlotId, Slot>,
    pub debug: FunctionDebug,
    /// Each leaf exists once, so equal constants are equal `Value`s.
    pub(crate) leaves: FxHashMap<(u8, Type, u64), Value>,
}

impl Function {
    pub fn new(signature: Signature) -> Self {
        Function { signature, ..Function::default() }
    }

    pub fn is_declaration(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Whether it is a constructor or a destructor.
    pub fn runs_by_itself(&self) -> bool {
        self.constructor.or(self.destructor).is_some()
    }

    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// Makes a stack object, and returns its address.
    pub fn add_slot(&mut self, size: u32, align: u32) -> Value {
        let slot = self.slots.push(Slot { size, align });
        self.leaf(Inst::Slot(slot), Type::Ptr)
    }

    /// Makes an instruction, which the caller then lists in a block.
    #[inline]
    pub fn add_inst(&mut self, inst: Inst, ty: Type, flags: Flags, loc: Loc) -> Value {
        self.values.push(Node { inst, ty, flags, loc })
    }

    /// Finds or makes a leaf.
    pub fn leaf(&mut self, inst: Inst, ty: Type) -> Value {
        debug_assert!(inst.is_leaf());
        let node = Node { inst, ty, flags: Flags::empty(), loc: Loc::default() };
        *self.leaves.entry(leaf_key(&node)).or_insert_with(|| self.values.push(node))
    }

    /// Rebuilds the index of leaves, after `values` was replaced.
    pub(crate) fn index_leaves(&mut self) {
        self.leaves.clear();
        let leaves = self.values.entries().filter(|(_, node)| node.inst.is_leaf());
        self.leaves.extend(leaves.map(|(value, node)| (leaf_key(node), value)));
    }

    /// Drops dead instructions and unused leaves and slots, and renumbers the rest.
    pub fn compact(&mut self) {
        let mut old = std::mem::take(&mut self.values);
        let old_slots = std::mem::take(&mut self.slots);
        self.leaves.clear();
        self.values.reserve(old.len());
        let mut renamed: Table<Value, Option<Value>> = Table::filled(old.len(), None);
        for value in self.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            let node = &mut old[*value];
            let new = self
                .values
                .push(Node { inst: std::mem::replace(&mut node.inst, Inst::Undef), ..*node });
            renamed[std::mem::replace(value, new)] = Some(new);
        }
        let inst_count = self.values.len();
        let mut map = |function: &mut Function, value: Value| {
            *renamed[value].get_or_insert_with(|| match old[value].inst {
                Inst::Slot(slot) => function.add_slot(old_slots[slot].size, old_slots[slot].align),
                ref leaf => function.leaf(leaf.clone(), old[value].ty),
            })
        };
        for value in self.values.ids().take(inst_count) {
            let mut inst = std::mem::replace(&mut self[value].inst, Inst::Undef);
            inst.map_operands(|operand| map(self, operand));
            self[value].inst = inst;
        }
        for block in self.blocks.ids() {
            if let Some(operand) = self[block].terminator.operand() {
                let operand = map(self, operand);
                self[block].terminator.operand_mut().into_iter().for_each(|slot| *slot = operand);
            }
        }
        self.compact_debug(&old, &renamed);
    }

    /// `rename` is also asked about symbols that are no longer in use.
    pub fn rename_symbols(&mut self, mut rename: impl FnMut(SymbolId) -> SymbolId) {
        self.leaves.retain(|key, _| key.0 != SYMBOL_KEY);
        let mut has_duplicates = false;
        for value in self.values.ids() {
            if let Inst::Symbol(symbol, _) = &mut self.values[value].inst {
                *symbol = rename(*symbol);
                has_duplicates |=
                    self.leaves.insert(leaf_key(&self.values[value]), value).is_some();
            }
        }
        if has_duplicates {
            self.compact();
        }
    }

    /// Visits each source location.
    pub fn for_each_loc(&mut self, mut visit: impl FnMut(&mut Loc)) {
        self.values.iter_mut().for_each(|node| visit(&mut node.loc));
        self.blocks.iter_mut().for_each(|block| visit(&mut block.loc));
    }

    /// A constant of any type; `bits` are cut to its width.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.leaf(Inst::Const(bits & ty.mask()), ty)
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.leaf(Inst::Undef, ty)
    }

    pub fn symbol(&mut self, symbol: SymbolId, offset: i32) -> Value {
        self.leaf(Inst::Symbol(symbol, offset), Type::Ptr)
    }

    pub fn param(&mut self, index: usize) -> Value {
        self.leaf(Inst::Param(index as u32), self.signature.params[index].ty)
    }

    #[inline]
    pub fn inst(&self, value: Value) -> &Inst {
        &self.values[value].inst
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    #[inline]
    pub fn as_const(&self, value: Value) -> Option<u64> {
        if let Inst::Const(bits) = self[value].inst { Some(bits) } else { None }
    }

    #[inline]
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        self.as_const(value).map(|bits| self.ty(value).signed(bits))
    }

    /// The symbol that `value` is the address of.
    #[inline]
    pub fn as_symbol(&self, value: Value) -> Option<SymbolId> {
        if let Inst::Symbol(symbol, 0) = self[value].inst { Some(symbol) } else { None }
    }

    /// The phis at the start of a block.
    pub fn phis(&self, block: Block) -> &[Value] {
        let insts = &self[block].insts;
        &insts[..insts.iter().take_while(|&&value| self[value].inst.is_phi()).count()]
    }

    /// What `phi` is when its block is entered from `predecessor`.
    pub fn incoming(&self, phi: Value, predecessor: Block) -> Option<Value> {
        let Inst::Phi(incoming) = self.inst(phi) else { return None };
        incoming.iter().find(|entry| entry.0 == predecessor).map(|entry| entry.1)
    }

    /// Every instruction that a block lists.
    pub fn insts(&self) -> impl Iterator<Item = Value> + '_ {
        self.blocks.iter().flat_map(|block| block.insts.iter().copied())
    }

    /// Each call of a symbol.
    pub fn direct_calls(&self) -> impl Iterator<Item = (SymbolId, &Call)> {
        self.insts().filter_map(|value| match self.inst(value) {
            Inst::Call(call) => Some((self.as_symbol(call.callee)?, &**call)),
            _ => None,
        })
    }

    /// Whether it calls something that may return twice.
    pub fn calls_setjmp(&self, module: &Module) -> bool {
        let mut callees = self.direct_calls().filter_map(|(id, _)| module[id].function());
        callees.any(|callee| callee.attributes.contains(Attributes::RETURNS_TWICE))
    }

    /// Visits each operand of each instruction and terminator.
    pub fn for_each_use(&self, mut visit: impl FnMut(Value)) {
        for block in self.blocks.iter() {
            block.insts.iter().for_each(|&value| self[value].inst.for_each_operand(&mut visit));
            block.terminator.operand().map(&mut visit);
        }
    }

    /// Replaces each operand of each instruction and terminator. Variables follow, so the new values must equal the old.
    pub fn map_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        for block in self.blocks.iter_mut() {
            block.insts.iter().for_each(|&value| self.values[value].inst.map_operands(&mut map));
            if let Some(operand) = block.terminator.operand_mut() {
                *operand = map(*operand);
            }
        }
        self.debug.map_values(map);
    }

    pub fn use_counts(&self) -> Table<Value, u32> {
        let mut counts = Table::filled(self.values.len(), 0);
        self.for_each_use(|value| counts[value] += 1);
        counts
    }

    /// The block of each instruction. Leaves count as the entry's.
    pub fn defining_blocks(&self) -> Table<Value, Block> {
        let mut blocks = Table::filled(self.values.len(), Block::ENTRY);
        for (block, data) in self.blocks.entries() {
            data.insts.iter().for_each(|&value| blocks[value] = block);
        }
        blocks
    }

    pub fn may_access_memory(&self, value: Value) -> bool {
        self.has_effect(value) || matches!(self.inst(value), Inst::Load(_))
    }

    /// Whether an instruction must run even if nothing uses its result.
    pub fn has_effect(&self, value: Value) -> bool {
        let node = &self[value];
        match node.inst {
            Inst::Load(_) => node.flags.contains(Flags::VOLATILE),
            Inst::Intrinsic(intrinsic, _) => {
                intrinsic.signature().1 == Type::Void || intrinsic == Intrinsic::Alloca
            }
            Inst::Store { .. } | Inst::Call(_) | Inst::Asm(_) => true,
            _ => false,
        }
    }
}

const SYMBOL_KEY: u8 = 1;

fn leaf_key(node: &Node) -> (u8, Type, u64) {
    let (kind, payload) = match node.inst {
        Inst::Const(bits) => (0, bits),
        Inst::Symbol(symbol, offset) => {
            (SYMBOL_KEY, u64::from(symbol.0) << 32 | u64::from(offset as u32))
        }
        Inst::Slot(slot) => (2, slot.0.into()),
        Inst::Param(index) => (3, index.into()),
        _ => (4, 0),
    };
    (kind, node.ty, payload)
}

impl Index<Value> for Function {
    type Output = Node;
    #[inline]
    fn index(&self, value: Value) -> &Node {
        &self.values[value]
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.values[value]
    }
}

impl Index<Block> for Function {
    type Output = BlockData;
    #[inline]
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for Function {
    #[inline]
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}
