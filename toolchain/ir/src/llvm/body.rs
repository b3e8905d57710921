//! Reads the blocks and instructions of one function.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::Result;
use super::calls::Argument;
use super::constants::{ElementWalk, Scalar, Step};
use super::lexer::{Kind, Token};
use super::reader::{Reader, loc_of};
use super::types::Ty;
use crate::{
    BinaryOp, Block, Builder, CastOp, Data, Flags, FloatPredicate, Function, Inst, Intrinsic,
    Predicate, Signature, Type, UnaryOp, Value, target,
};

/// The scalars of one LLVM value.
pub(super) type Parts = SmallVec<[Value; 2]>;

/// A local name. Until it is defined, it has stand-ins, and the place of its first use.
struct Named<'a, T> {
    meaning: T,
    pending_use: Option<Token<'a>>,
}

pub(super) struct Body<'a, 'r> {
    pub reader: &'r mut Reader<'a>,
    pub builder: Builder,
    result: Ty,
    values: FxHashMap<String, Named<'a, Parts>>,
    blocks: FxHashMap<String, Named<'a, Block>>,
    /// The blocks in the order of the text.
    order: Vec<Block>,
    /// What each stand-in turned out to be.
    resolved: FxHashMap<Value, Value>,
    /// The name of the next value or block that has none.
    next_number: u32,
}

impl<'a, 'r> Body<'a, 'r> {
    pub fn read(
        reader: &'r mut Reader<'a>,
        signature: Signature,
        result: Ty,
        params: &[(Argument, Option<Token<'a>>)],
    ) -> Result<Function> {
        let mut index = usize::from(reader.scalar_types(&result)?.len() > 1);
        let (values, blocks, order, resolved) = Default::default();
        let mut body = Body {
            reader,
            builder: Builder::new(signature),
            result,
            values,
            blocks,
            order,
            resolved,
            next_number: 0,
        };
        for (argument, name) in params {
            let count = body.reader.scalar_types(&argument.ty)?.len();
            let parts = (index..index + count).map(|index| body.builder.param(index)).collect();
            body.define(*name, parts)?;
            index += count;
        }
        body.reader.tokens.expect("{")?;
        body.start_block()?;
        loop {
            body.statement()?;
            if body.builder.is_terminated() {
                if body.reader.tokens.eat("}") {
                    return body.finish();
                }
                body.start_block()?;
            }
        }
    }

    fn finish(mut self) -> Result<Function> {
        let pending = self
            .values
            .values()
            .map(|named| named.pending_use)
            .chain(self.blocks.values().map(|named| named.pending_use));
        if let Some(token) = pending.flatten().min_by_key(|token| (token.line, token.column)) {
            return Err(token.error(format!("%{} is not defined", token.text)));
        }
        self.builder.function.map_uses(|mut value| {
            // Only unreachable code can define a value as itself; the bound ends such a cycle.
            for _ in 0..=self.resolved.len() {
                let Some(&next) = self.resolved.get(&value) else { break };
                value = next;
            }
            value
        });
        self.builder.function.reorder_blocks(&self.order);
        let mut function = self.builder.finish();
        let listed: FxHashSet<_> = function.insts().collect();
        let mut lost = None;
        function.for_each_use(|value| {
            let is_there = function.inst(value).is_leaf() || listed.contains(&value);
            lost = lost.or((!is_there).then_some(function[value].loc));
        });
        if let Some(loc) = lost {
            let message =
                "this is used where it cannot have been computed: its block is never reached"
                    .into();
            return Err(super::Error { line: loc.line, column: loc.column.into(), message });
        }
        function.compact();
        Ok(function)
    }

    fn name(&mut self, token: Option<Token>) -> String {
        let name = token.map_or_else(|| self.next_number.to_string(), |token| token.string());
        if let Ok(number) = name.parse::<u32>() {
            self.next_number = number.saturating_add(1);
        }
        name
    }

    fn start_block(&mut self) -> Result<()> {
        let at = self.reader.tokens.peek();
        let label = (at.kind == Kind::Label).then(|| self.reader.tokens.take());
        let name = self.name(label);
        let block = match self.blocks.get(&name) {
            None if self.blocks.is_empty() => Block::ENTRY,
            None => self.builder.new_block(),
            Some(Named { meaning, pending_use: Some(_) }) => *meaning,
            Some(_) => return Err(at.error(format!("%{name} is defined twice"))),
        };
        self.blocks.insert(name, Named { meaning: block, pending_use: None });
        self.builder.switch_to(block);
        self.order.push(block);
        Ok(())
    }

    fn block(&mut self) -> Result<Block> {
        let token = self.reader.tokens.expect_kind(Kind::Local, "a label")?;
        let fresh = || Named { meaning: self.builder.new_block(), pending_use: Some(token) };
        Ok(self.blocks.entry(token.string()).or_insert_with(fresh).meaning)
    }

    fn label(&mut self) -> Result<Block> {
        self.reader.tokens.expect("label")?;
        self.block()
    }

    fn define(&mut self, token: Option<Token<'a>>, parts: Parts) -> Result<()> {
        let (name, at) = (self.name(token), token.unwrap_or(self.reader.tokens.peek()));
        if let Some(earlier) =
            self.values.insert(name.clone(), Named { meaning: parts.clone(), pending_use: None })
        {
            let first_use =
                earlier.pending_use.ok_or_else(|| at.error(format!("%{name} is defined twice")))?;
            let types: Vec<Type> = parts.iter().map(|&part| self.builder.ty(part)).collect();
            self.check_types(&earlier.meaning, &types, first_use)?;
            self.resolved.extend(earlier.meaning.into_iter().zip(parts));
        }
        Ok(())
    }

    fn check_types(&self, parts: &[Value], types: &[Type], at: Token) -> Result<()> {
        let agree = parts.iter().map(|&part| self.builder.ty(part)).eq(types.iter().copied());
        if agree {
            Ok(())
        } else {
            Err(at.error(format!("'{}' does not have the type that is written here", at.text)))
        }
    }

    pub fn operand(&mut self, ty: &Ty) -> Result<Parts> {
        let token = self.reader.tokens.peek();
        let scalars = self.reader.layout.scalars(ty, token)?;
        let types: Vec<Type> = scalars.iter().map(|scalar| scalar.1.held_in()).collect();
        if token.kind == Kind::Local {
            self.reader.tokens.take();
            let stand_in = |&ty: &Type| {
                self.builder.function.add_inst(Inst::Undef, ty, Flags::empty(), loc_of(token))
            };
            let fresh = || Named {
                meaning: types.iter().map(stand_in).collect(),
                pending_use: Some(token),
            };
            let parts = self.values.entry(token.string()).or_insert_with(fresh).meaning.clone();
            return self.check_types(&parts, &types, token).map(|()| parts);
        }
        if self.reader.tokens.eat("undef") || self.reader.tokens.eat("poison") {
            // The upper bits of an odd width must be zero, even here.
            let part = |(_, ty): &(u32, Ty)| match ty.bits() == ty.held_in().bits() {
                true => self.builder.undef(ty.held_in()),
                false => self.builder.constant(ty.held_in(), 0),
            };
            return Ok(scalars.iter().map(part).collect());
        }
        if !matches!(ty, Ty::Aggregate(_) | Ty::Void) {
            let scalar = self.reader.scalar_constant(ty)?;
            return Ok(smallvec![self.constant(scalar, ty)]);
        }
        let mut data = Data::default();
        self.reader.constant_into(ty, &mut data, 0)?;
        Ok(scalars
            .iter()
            .map(|(offset, ty)| self.constant(data.scalar_at(*offset, ty), ty))
            .collect())
    }

    fn constant(&mut self, scalar: Scalar, ty: &Ty) -> Value {
        let Some(symbol) = scalar.symbol else {
            return self.builder.constant(ty.held_in(), scalar.bits);
        };
        let address = self.builder.function.symbol(symbol, scalar.bits as i32);
        // A phi's operand needs its conversion in a block that dominates the edge.
        let here = self.builder.current_block();
        self.builder.switch_to(Block::ENTRY);
        let value = self.resize(address, &Ty::Ptr, ty, false);
        self.builder.switch_to(here);
        value
    }

    pub fn scalar(&mut self, ty: &Ty) -> Result<Value> {
        let at = self.reader.tokens.peek();
        match self.operand(ty)?[..] {
            [value] if !matches!(ty, Ty::Aggregate(_)) => Ok(value),
            _ => Err(at.error("expected a scalar")),
        }
    }

    fn typed(&mut self) -> Result<(Ty, Parts)> {
        let ty = self.reader.ty()?;
        Ok((ty.clone(), self.operand(&ty)?))
    }

    fn typed_scalar(&mut self) -> Result<(Ty, Value)> {
        let ty = self.reader.ty()?;
        Ok((ty.clone(), self.scalar(&ty)?))
    }

    fn pointer(&mut self) -> Result<Value> {
        self.reader.tokens.expect("ptr")?;
        self.scalar(&Ty::Ptr)
    }

    /// `TYPE A, B`
    fn pair(&mut self) -> Result<(Ty, Value, Value)> {
        let (ty, a) = self.typed_scalar()?;
        self.comma()?;
        Ok((ty.clone(), a, self.scalar(&ty)?))
    }

    fn comma(&mut self) -> Result<()> {
        self.reader.tokens.expect(",")
    }

    /// Takes a comma, unless it starts the alignment or metadata that ends an instruction.
    fn more(&mut self) -> bool {
        let next = self.reader.tokens.ahead(1);
        next.kind != Kind::Metadata && !next.is("align") && self.reader.tokens.eat(",")
    }

    /// Reads the end of an instruction, and returns the alignment stated there.
    fn trailer(&mut self) -> Result<Option<u32>> {
        let (tokens, mut align) = (&mut self.reader.tokens, None);
        while tokens.eat(",") {
            if !tokens.skip_attachment() {
                tokens.expect("align")?;
                align = Some(tokens.alignment()?);
            }
        }
        Ok(align)
    }

    pub fn flags(&mut self) -> Flags {
        let mut flags = Flags::empty();
        loop {
            let token = self.reader.tokens.peek();
            flags |= match if token.kind == Kind::Word { token.text } else { "" } {
                "nsw" => Flags::NSW,
                "nuw" => Flags::NUW,
                "exact" => Flags::EXACT,
                "nneg" => Flags::NON_NEGATIVE,
                // With one processor, an atomic access need only happen, and in order.
                "volatile" | "atomic" => Flags::VOLATILE,
                "disjoint" | "samesign" | "fast" | "nnan" | "ninf" | "nsz" | "arcp"
                | "contract" | "afn" | "reassoc" | "unordered" | "monotonic" | "acquire"
                | "release" | "acq_rel" | "seq_cst" => Flags::empty(),
                _ => return flags,
            };
            self.reader.tokens.take();
        }
    }

    fn statement(&mut self) -> Result<()> {
        let tokens = &mut self.reader.tokens;
        if tokens.peek().kind == Kind::Hash {
            tokens.skip_line();
            return Ok(());
        }
        let name = (tokens.peek().kind == Kind::Local).then(|| tokens.take());
        name.map_or(Ok(()), |_| tokens.expect("="))?;
        let _ = tokens.eat("tail") || tokens.eat("musttail") || tokens.eat("notail");
        if tokens.peek().is("}") {
            return Err(tokens.expected("an instruction that ends the block"));
        }
        let opcode = tokens.expect_kind(Kind::Word, "an instruction")?;
        self.builder.loc = loc_of(opcode);
        let (ty, parts) = self.instruction(opcode)?;
        self.trailer()?;
        self.check_types(&parts, &self.reader.scalar_types(&ty)?, opcode)?;
        if ty == Ty::Void { Ok(()) } else { self.define(name, parts) }
    }

    fn instruction(&mut self, opcode: Token<'a>) -> Result<(Ty, Parts)> {
        let flags = self.flags();
        let invalid = || opcode.error(format!("'{}' does not suit these operands", opcode.text));
        let (ty, value) = match opcode.text {
            "call" => return self.call(opcode),
            "phi" => return self.phi(),
            "freeze" => return self.typed(),
            "extractvalue" | "insertvalue" => return self.member(opcode),
            "select" => return self.select(),
            "load" => {
                let ty = self.reader.ty()?;
                self.comma()?;
                let address = self.pointer()?;
                self.flags();
                return Ok((ty.clone(), self.load(&ty, address, flags)?));
            }
            "va_arg" => {
                let list = self.pointer()?;
                self.comma()?;
                let ty = self.reader.ty()?;
                let argument = self.builder.load(Type::Ptr, list, flags);
                let next = self
                    .builder
                    .field(argument, self.reader.layout.size(&ty).max(target::INT.bytes()));
                self.builder.store(next, list, flags);
                return Ok((ty.clone(), self.load(&ty, argument, flags)?));
            }
            "getelementptr" => (Ty::Ptr, self.element()?),
            "alloca" => (Ty::Ptr, self.alloca(opcode)?),
            "fneg" => {
                let (ty, a) = self.typed_scalar()?;
                (ty, self.builder.unary(UnaryOp::FNeg, a))
            }
            "frem" => {
                let (ty, a, b) = self.pair()?;
                (ty, self.math_call("fmod", &[a, b]))
            }
            "icmp" | "fcmp" => {
                let predicate = self.reader.tokens.take().text;
                let (ty, a, b) = self.pair()?;
                let value = match opcode.text {
                    "icmp" => self.compare(
                        Predicate::from_name(predicate).ok_or_else(invalid)?,
                        &ty,
                        a,
                        b,
                    ),
                    _ => self.builder.float_compare(
                        FloatPredicate::from_name(predicate).ok_or_else(invalid)?,
                        a,
                        b,
                    ),
                };
                (Ty::Int(1), value)
            }
            name => match (BinaryOp::from_name(name), CastOp::from_name(name)) {
                (Some(op), _) => {
                    let (ty, a, b) = self.pair()?;
                    (ty.clone(), self.binary(op, &ty, a, b, flags))
                }
                (_, Some(op)) => {
                    let (from, value) = self.typed_scalar()?;
                    self.reader.tokens.expect("to")?;
                    let to = self.reader.ty()?;
                    self.reader.scalar_types(&to)?;
                    (to.clone(), self.cast(op, value, &from, &to, flags).ok_or_else(invalid)?)
                }
                _ => return self.effect(opcode, flags).map(|()| (Ty::Void, Parts::new())),
            },
        };
        Ok((ty, smallvec![value]))
    }

    /// An instruction without a result.
    fn effect(&mut self, opcode: Token, flags: Flags) -> Result<()> {
        match opcode.text {
            "store" => {
                let (ty, parts) = self.typed()?;
                self.comma()?;
                let address = self.pointer()?;
                self.flags();
                self.store(&ty, &parts, address, flags)?;
            }
            "ret" => {
                let parts =
                    if self.reader.tokens.eat("void") { Parts::new() } else { self.typed()?.1 };
                self.check_types(&parts, &self.reader.scalar_types(&self.result)?, opcode)?;
                if parts.len() > 1 {
                    let hidden = self.builder.param(0);
                    self.store(&self.result.clone(), &parts, hidden, flags)?;
                }
                self.builder.ret(parts.first().copied().filter(|_| parts.len() == 1));
            }
            "br" if self.reader.tokens.peek().is("label") => {
                let target = self.label()?;
                self.builder.jump(target);
            }
            "br" => {
                let (_, condition) = self.typed_scalar()?;
                self.comma()?;
                let then = self.label()?;
                self.comma()?;
                let otherwise = self.label()?;
                self.builder.branch(condition, then, otherwise);
            }
            "switch" => {
                let (ty, value) = self.typed_scalar()?;
                self.comma()?;
                let (default, mut cases) = (self.label()?, Vec::new());
                self.reader.tokens.expect("[")?;
                while !self.reader.tokens.eat("]") {
                    self.reader.ty()?;
                    let bits = self.reader.scalar_constant(&ty)?.bits;
                    self.comma()?;
                    cases.push((bits, self.label()?));
                }
                let value = self.widen(value, &ty, false);
                self.builder.switch(value, default, cases);
            }
            "unreachable" => self.builder.unreachable(),
            "invoke" | "landingpad" | "resume" => {
                return Err(opcode.error(format!(
                    "'{}' is not supported: build without exceptions",
                    opcode.text
                )));
            }
            other => return Err(opcode.unsupported(format_args!("the instruction '{other}'"))),
        }
        Ok(())
    }

    fn select(&mut self) -> Result<(Ty, Parts)> {
        let (_, condition) = self.typed_scalar()?;
        self.comma()?;
        let (ty, then) = self.typed()?;
        self.comma()?;
        self.reader.ty()?;
        let otherwise = self.operand(&ty)?;
        Ok((
            ty,
            then.into_iter()
                .zip(otherwise)
                .map(|(a, b)| self.builder.select(condition, a, b))
                .collect(),
        ))
    }

    fn phi(&mut self) -> Result<(Ty, Parts)> {
        let ty = self.reader.ty()?;
        let types = self.reader.scalar_types(&ty)?;
        let (mut incoming, mut seen) = (vec![Vec::new(); types.len()], FxHashSet::default());
        while seen.is_empty() || self.more() {
            self.reader.tokens.expect("[")?;
            let parts = self.operand(&ty)?;
            self.comma()?;
            let source = self.block()?;
            self.reader.tokens.expect("]")?;
            if seen.insert(source) {
                incoming
                    .iter_mut()
                    .zip(parts)
                    .for_each(|(entries, part)| entries.push((source, part)));
            }
        }
        Ok((
            ty,
            types
                .into_iter()
                .zip(incoming)
                .map(|(ty, entries)| self.builder.phi(ty, entries))
                .collect(),
        ))
    }

    /// `extractvalue` and `insertvalue` only pick among the scalars.
    fn member(&mut self, opcode: Token) -> Result<(Ty, Parts)> {
        let (ty, mut parts) = self.typed()?;
        let inserted = if opcode.is("insertvalue") {
            Some(self.comma().and_then(|()| self.typed())?.1)
        } else {
            None
        };
        let (mut offset, mut member) = (0, ty.clone());
        while self.more() {
            let index = self.reader.tokens.number()?;
            let (start, inner) = self
                .reader
                .layout
                .member(&member, index)
                .ok_or_else(|| opcode.error("there is no such member"))?;
            (offset, member) = (offset + start, inner);
        }
        let first =
            self.reader.layout.scalars(&ty, opcode)?.partition_point(|scalar| scalar.0 < offset);
        let types = self.reader.scalar_types(&member)?;
        let chosen = &mut parts[first..first + types.len()];
        let Some(inserted) = inserted else { return Ok((member, Parts::from_slice(chosen))) };
        self.check_types(&inserted, &types, opcode)?;
        chosen.copy_from_slice(&inserted);
        Ok((ty, parts))
    }

    fn element(&mut self) -> Result<Value> {
        let inbounds = self.reader.element_flags();
        let (flags, no_wrap) =
            if inbounds { (Flags::INBOUNDS, Flags::NSW) } else { Default::default() };
        let mut walk = ElementWalk::new(self.reader.ty()?);
        self.comma()?;
        let mut address = self.pointer()?;
        while self.more() {
            let at = self.reader.tokens.peek();
            let (ty, index) = self.typed_scalar()?;
            let offset = match walk.step(self.reader, self.builder.function.as_const(index), at)? {
                Step::Field(offset) => self.builder.constant(target::SIZE, offset.into()),
                Step::Scale(size) => {
                    let index = self.resize(index, &ty, &Ty::Int(target::SIZE.bits()), true);
                    let scale = self.builder.constant(target::SIZE, size.into());
                    if size == 1 {
                        index
                    } else {
                        self.builder.binary_with(BinaryOp::Mul, index, scale, no_wrap)
                    }
                }
            };
            address = self.builder.ptr_add(address, offset, flags);
        }
        Ok(address)
    }

    fn alloca(&mut self, at: Token) -> Result<Value> {
        let ty = self.reader.ty()?;
        let mut size = self.builder.constant(target::SIZE, self.reader.layout.size(&ty).into());
        if self.more() {
            let (count_type, count) = self.typed_scalar()?;
            let count = self.resize(count, &count_type, &Ty::Int(target::SIZE.bits()), false);
            size = if ty == Ty::Int(8) {
                count
            } else {
                self.builder.binary(BinaryOp::Mul, count, size)
            };
        }
        let align = self.trailer()?.unwrap_or(self.reader.layout.align(&ty));
        match self
            .builder
            .function
            .as_const(size)
            .filter(|_| self.builder.current_block() == Block::ENTRY)
        {
            Some(size) if size > target::MAX_OBJECT_BYTES.into() => {
                Err(at.error("this is larger than the machine's memory"))
            }
            Some(size) => Ok(self.builder.slot(size as u32, align)),
            None if align == 1 => {
                Ok(self.builder.intrinsic(Intrinsic::Alloca, &[size], Flags::empty()))
            }
            None => {
                let spare = u64::from(align - 1);
                let size = self.builder.binary_const(BinaryOp::Add, size, spare);
                let start = self.builder.intrinsic(Intrinsic::Alloca, &[size], Flags::empty());
                let end_of_padding = self.builder.field(start, align - 1);
                let mask = self.builder.constant(target::SIZE, !spare);
                Ok(self.mask_pointer(end_of_padding, mask))
            }
        }
    }
}
