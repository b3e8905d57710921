//! Which variables are in scope, and what they hold.

use sd8516_isa::ADDRESS_MASK;

use crate::stack::read;
use crate::{
    Call, Frame, Inspector, Location, Owner, Piece, Place, ScopeKind, TypeId, Variable, holding,
};

/// Only small variables are taken apart, so a file that says otherwise is damaged.
const MOST_LOOSE_BYTES: u32 = 1 << 16;
const POINTER_BYTES: u32 = 4;

/// A variable at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// It lies at this address.
    Memory(u32),
    /// It has no address, but these bytes. `None` is a byte that is optimised out.
    Bytes(Vec<Option<u8>>),
    OptimisedOut,
}

impl Value {
    /// Its first four bytes as a number.
    fn long(&self, memory: &[u8]) -> Option<u32> {
        let bytes = match self {
            Value::Memory(address) => read(memory, *address)?,
            Value::Bytes(bytes) => {
                let &[a, b, c, d] = bytes.first_chunk()?;
                [a?, b?, c?, d?]
            }
            Value::OptimisedOut => return None,
        };
        Some(u32::from_le_bytes(bytes))
    }
}

impl Inspector {
    fn owned_by(&self, owner: Owner) -> impl Iterator<Item = &Variable> {
        self.owned.get(&owner).into_iter().flatten().map(|&index| &self.info.variables[index])
    }

    /// The variables that are declared outside functions, `static` ones too.
    pub fn globals(&self) -> impl Iterator<Item = &Variable> {
        self.owned_by(Owner::Program).chain(self.owned_by(Owner::File))
    }

    /// The parameters, locals and static locals in scope. The innermost block's come first, so the first of a name is the one meant.
    pub fn locals(&self, call: &Call) -> Vec<&Variable> {
        self.in_scope(call).filter(|variable| !variable.is_artificial()).collect()
    }

    fn in_scope(&self, call: &Call) -> impl Iterator<Item = &Variable> {
        let outermost = call.scope;
        let blocks = std::iter::successors(call.block, move |&scope| {
            self.info.scopes[scope].parent.filter(|_| Some(scope) != outermost)
        });
        let routine = outermost.and_then(|scope| match self.info.scopes[scope].kind {
            ScopeKind::Function(routine) | ScopeKind::Inlined(routine, _) => Some(routine),
            ScopeKind::Block => None,
        });
        blocks
            .map(Owner::Scope)
            .chain(routine.map(Owner::Routine))
            .flat_map(|owner| self.owned_by(owner))
    }

    /// What a name means in a call: a local, else a `static` of its file, else any global.
    pub fn variable(&self, name: &str, call: Option<&Call>) -> Option<&Variable> {
        let is_named = |variable: &&Variable| &*variable.name == name;
        let file = call.and_then(|call| call.routine).map(|routine| routine.declared.file);
        let local = call.and_then(|call| self.in_scope(call).find(is_named));
        local.or_else(|| {
            self.globals().filter(is_named).min_by_key(|variable| {
                (Some(variable.declared.file) != file, variable.owner != Owner::Program)
            })
        })
    }

    /// A global needs no frame, and may be given the default one.
    pub fn value(&self, variable: &Variable, frame: &Frame, memory: &[u8]) -> Value {
        let size = if variable.is_indirect {
            Some(POINTER_BYTES)
        } else {
            self.types().size(variable.ty, |_| None)
        };
        let value = match &variable.location {
            &Location::Fixed(place) => gather(&[Piece { size: 0, place }], size, frame, memory),
            Location::Varying(list) => holding(list, frame.address, |(range, _)| range)
                .map_or(Value::OptimisedOut, |(_, pieces)| gather(pieces, size, frame, memory)),
        };
        match variable.is_indirect {
            true => value
                .long(memory)
                .map_or(Value::OptimisedOut, |address| Value::Memory(address & ADDRESS_MASK)),
            false => value,
        }
    }

    /// The value of a [`crate::Count::Variable`].
    pub fn array_length(
        &self,
        name: &str,
        call: &Call,
        frame: &Frame,
        memory: &[u8],
    ) -> Option<u32> {
        let variable = self.in_scope(call).find(|variable| &*variable.name == name)?;
        self.value(variable, frame, memory).long(memory)
    }

    /// `sizeof`, for variable-length arrays too.
    pub fn size_of(&self, ty: TypeId, call: &Call, frame: &Frame, memory: &[u8]) -> Option<u32> {
        self.types().size(ty, |name| self.array_length(name, call, frame, memory))
    }
}

fn address_of(place: Place, frame: &Frame) -> Option<u32> {
    match place {
        Place::Frame { offset, align } => {
            Some(frame.base?.wrapping_add_signed(offset) & align.wrapping_neg() & ADDRESS_MASK)
        }
        Place::Static(address) => Some(address),
        _ => None,
    }
}

fn gather(pieces: &[Piece], size: Option<u32>, frame: &Frame, memory: &[u8]) -> Value {
    if let &[Piece { size: 0, place }] = pieces
        && let Some(address) = address_of(place, frame)
    {
        return Value::Memory(address);
    }
    let Some(size) = size.filter(|&size| size <= MOST_LOOSE_BYTES) else {
        return Value::OptimisedOut;
    };
    let all = pieces.iter().flat_map(|piece| {
        let bits = match piece.place {
            Place::Register(unit) => {
                frame.registers.words.get(usize::from(unit)).copied().flatten().map(u64::from)
            }
            Place::Constant(bits) => Some(bits),
            Place::FrameAddress(offset) => {
                frame.base.map(|base| base.wrapping_add_signed(offset).into())
            }
            Place::StaticAddress(address, offset) => {
                Some(address.wrapping_add_signed(offset).into())
            }
            Place::Unknown | Place::Frame { .. } | Place::Static(_) => None,
        };
        (0..if piece.size == 0 { size } else { piece.size }).map(move |index| {
            match address_of(piece.place, frame) {
                Some(address) => memory.get(address as usize + index as usize).copied(),
                None => bits?.to_le_bytes().get(index as usize).copied(),
            }
        })
    });
    let bytes: Vec<_> = all.chain(std::iter::repeat(None)).take(size as usize).collect();
    if bytes.iter().any(Option::is_some) { Value::Bytes(bytes) } else { Value::OptimisedOut }
}
