//! What `-g` records: types, variables and the scopes of blocks.

use rustc_hash::{FxHashMap, FxHashSet};
use sd8516_debuginfo::{self as info, Count, Encoding, Member, Qualifier, TypeId, Types};
use sd8516_ir::debug::{self, Point, Scope};
use sd8516_ir::{self as ir, Flags, Value};

use super::Lowering;
use super::statements::Body;
use crate::tree::{ExprKind, Global, Local, Origin, Stmt, Storage};
use crate::types::{Integer, Kind, Layout, Length, Qualifiers, Type};

/// Turns the checker's types into the recorded ones.
#[derive(Default)]
pub struct TypeTable<'a> {
    types: Types,
    interned: FxHashMap<info::Type, TypeId>,
    /// By where the checker's description lies. Types share their parts, so each must be visited once.
    visited: FxHashMap<(std::mem::Discriminant<Kind<'a>>, usize), TypeId>,
    /// Records whose members are still to be listed. A chain of them can be too long to recurse along.
    unfinished: Vec<(TypeId, &'a Layout<'a>)>,
    /// The ids of the hidden variables that hold the lengths of arrays.
    lengths: FxHashSet<u32>,
}

fn length_name(id: u32) -> String {
    format!(".length{id}")
}

impl<'a> TypeTable<'a> {
    fn intern(&mut self, ty: info::Type) -> TypeId {
        *self.interned.entry(ty).or_insert_with_key(|ty| self.types.add(ty.clone()))
    }

    pub fn id(&mut self, ty: Type<'a>) -> TypeId {
        let mut id = self.unqualified(ty.kind);
        // An array's qualifiers are its elements'.
        let is_array = ty.element().is_some();
        if let Some(alias) = ty.alias {
            id = self.intern(info::Type::Typedef { name: alias.to_string(), target: id });
        }
        for (bit, qualifier) in [
            (Qualifiers::RESTRICT, Qualifier::Restrict),
            (Qualifiers::VOLATILE, Qualifier::Volatile),
            (Qualifiers::CONST, Qualifier::Const),
        ] {
            if ty.qualifiers.contains(bit) && !is_array {
                id = self.intern(info::Type::Qualified(qualifier, id));
            }
        }
        id
    }

    fn unqualified(&mut self, kind: Kind<'a>) -> TypeId {
        let place = match kind {
            Kind::Pointer(pointee) => std::ptr::from_ref(pointee).addr(),
            Kind::Array(array) => std::ptr::from_ref(array).addr(),
            Kind::Function(signature) => std::ptr::from_ref(signature).addr(),
            Kind::Record(record) => std::ptr::from_ref(record).addr(),
            Kind::Enum(enumeration) => std::ptr::from_ref(enumeration).addr(),
            Kind::Integer(integer) => integer as usize,
            Kind::Floating(floating) => floating as usize,
            Kind::NullPointer => 0,
            Kind::Error | Kind::Void => return TypeId::VOID,
        };
        let key = (std::mem::discriminant(&kind), place);
        if let Some(&id) = self.visited.get(&key) {
            return id;
        }
        let id = match (self.describe(kind.into()), Type::from(kind).layout()) {
            (record, Some(layout)) => {
                let id = self.types.add(record);
                self.unfinished.push((id, layout));
                id
            }
            (other, None) => self.intern(other),
        };
        self.visited.insert(key, id);
        id
    }

    fn describe(&mut self, ty: Type<'a>) -> info::Type {
        let size = ty.size().unwrap_or(0) as u32;
        let tag =
            |tag: Option<crate::names::Name>| tag.map(|name| name.to_string()).unwrap_or_default();
        match ty.kind {
            Kind::Error | Kind::Void => info::Type::Void,
            Kind::Integer(integer) => {
                let encoding = match (size, integer.is_signed()) {
                    _ if integer == Integer::Bool => Encoding::Bool,
                    (1, true) => Encoding::SignedChar,
                    (1, false) => Encoding::UnsignedChar,
                    (_, true) => Encoding::Signed,
                    (_, false) => Encoding::Unsigned,
                };
                info::Type::Base { name: integer.name().into(), encoding, size }
            }
            Kind::Floating(floating) => {
                info::Type::Base { name: floating.name().into(), encoding: Encoding::Float, size }
            }
            Kind::NullPointer => info::Type::Pointer(TypeId::VOID),
            Kind::Pointer(pointee) => info::Type::Pointer(self.id(*pointee)),
            Kind::Array(array) => {
                let count = match array.length {
                    Length::Fixed(count) => Count::Fixed(count as u32),
                    Length::Variable(count)
                        if let ExprKind::Load(place) = count.kind
                            && let ExprKind::Local(hidden) = place.kind =>
                    {
                        self.lengths.insert(hidden.id);
                        Count::Variable(length_name(hidden.id))
                    }
                    _ => Count::Unknown,
                };
                info::Type::Array { element: self.id(array.element), count }
            }
            Kind::Function(signature) => info::Type::Function {
                result: self.id(signature.result),
                parameters: signature
                    .parameters
                    .iter()
                    .map(|&parameter| self.id(parameter))
                    .collect(),
                variadic: signature.variadic,
            },
            Kind::Record(record) => info::Type::Record {
                name: tag(record.tag),
                is_union: record.is_union,
                size: ty.layout().map(|layout| layout.size as u32),
                members: Vec::new(),
            },
            Kind::Enum(enumeration) => info::Type::Enum {
                name: tag(enumeration.tag),
                underlying: self.id(ty.integer().unwrap_or(Integer::Int).into()),
                enumerators: enumeration
                    .constants
                    .get()
                    .iter()
                    .map(|&(name, value)| (name.to_string(), value as i64))
                    .collect(),
            },
        }
    }

    pub fn finish(mut self) -> Types {
        while let Some((id, layout)) = self.unfinished.pop() {
            // A member after one of variable size has no offset to give.
            let fields = layout.fields.iter().filter(|field| field.variable_offset.is_none());
            let listed = fields
                .map(|field| Member {
                    name: field.name.map(|name| name.to_string()).unwrap_or_default(),
                    ty: self.id(field.ty),
                    offset: field.offset,
                    bits: field
                        .bits
                        .map(|bits| info::Bits { start: bits.start, width: bits.width }),
                })
                .collect();
            if let info::Type::Record { members, .. } = &mut self.types[id] {
                *members = listed;
            }
        }
        self.types
    }
}

impl<'a> Lowering<'a> {
    /// Lists a variable of the source that has static storage, and returns its number.
    pub(super) fn describe_global(&mut self, global: &Global<'a>, loc: ir::Loc) -> Option<u32> {
        (self.cx.options.debug && !global.ty().is_function()).then_some(())?;
        let function = match global.origin {
            Origin::Linked => None,
            Origin::Function(function) => Some(function.as_str().into()),
            Origin::String | Origin::CompoundLiteral => return None,
        };
        self.module.debug.globals.push(debug::Global {
            name: global.name.as_str().into(),
            ty: self.types.id(global.ty()),
            declared: loc.source_line(),
            is_external: !global.state.borrow().is_static,
            function,
            constant: None,
        });
        Some(self.module.debug.globals.len() as u32 - 1)
    }
}

/// A function's variables, which are listed once it is known which have slots.
#[derive(Default)]
pub struct Variables<'a> {
    declared: Vec<(u32, &'a Local<'a>)>,
    /// By id: the slot that points to a variable-length array.
    pointers: FxHashMap<u32, Value>,
}

impl<'a> Body<'_, 'a> {
    /// Starts the outermost scope. The builder must be at the function's name.
    pub(super) fn begin_routine(&mut self, global: &Global<'a>) {
        let is_detailed = self.unit.cx.options.debug;
        let result = is_detailed.then(|| self.unit.types.id(self.function.signature.result));
        let routine = info::Routine {
            name: global.name.as_str().into(),
            declared: self.builder.loc.source_line(),
            result,
        };
        self.builder.function.debug.routine = Some(routine);
        if is_detailed {
            self.enter_scope(0, self.function.parameters);
            self.variables.declared.extend(self.function.locals.iter().map(|&local| (0, local)));
        }
    }

    fn enter_scope(&mut self, scope: u32, locals: &[&'a Local<'a>]) {
        self.builder.loc.point =
            self.builder.function.debug.add_point(Point { scope, bindings: Vec::new() });
        self.variables.declared.extend(locals.iter().map(|&local| (scope, local)));
    }

    pub(super) fn scope(&mut self, locals: &[&'a Local<'a>], statements: &[Stmt<'a>]) {
        let (outer, debug) = (self.builder.loc.point, &mut self.builder.function.debug);
        let scope = debug.add_scope(Scope { parent: debug.point(outer).scope, call: None });
        self.enter_scope(scope, locals);
        self.statements(statements);
        self.builder.loc.point = outer;
    }

    /// Keeps the address of a variable-length array where a debugger can find it. This is done without `-g` too, so that
    /// the optimiser starts from the same code.
    pub(super) fn keep_address(&mut self, local: &Local, address: Value) {
        let slot = self.builder.slot(ir::Type::Ptr.bytes(), 1);
        self.builder.store(address, slot, Flags::empty());
        self.variables.pointers.insert(local.id, slot);
    }

    /// Gives a jump's line an instruction to stop at, when the code is for a debugger.
    pub(super) fn keep_line(&mut self) {
        let options = self.unit.cx.options;
        if options.debug && !options.optimize && !options.same_code {
            let nothing = ir::InlineAsm {
                template: "NOP".into(),
                operands: Vec::new(),
                clobbers: Vec::new(),
            };
            self.builder.inline_asm(nothing, Flags::VOLATILE);
        }
    }

    pub(super) fn list_variables(&mut self) {
        let mut locals = Vec::new();
        for &(scope, local) in &self.variables.declared {
            let (Some(name), pointer) = (local.name, self.variables.pointers.get(&local.id)) else {
                continue;
            };
            locals.push(debug::Local {
                name: name.as_str().into(),
                ty: self.unit.types.id(local.ty.get()),
                scope,
                declared: self.unit.location(local.loc).source_line(),
                is_parameter: matches!(local.storage, Storage::Parameter { .. }),
                is_indirect: pointer.is_some(),
                home: pointer.or(self.locals.get(&local.id)).copied(),
            });
        }
        let lengths = self.locals.iter().take_while(|_| !self.unit.types.lengths.is_empty());
        let mut lengths: Vec<_> =
            lengths.filter(|(id, _)| self.unit.types.lengths.contains(id)).collect();
        lengths.sort_unstable();
        locals.extend(lengths.into_iter().map(|(&id, &slot)| debug::Local {
            name: length_name(id).into(),
            ty: self.unit.types.id(Type::SIZE),
            scope: 0,
            declared: info::SourceLine::default(),
            is_parameter: false,
            is_indirect: false,
            home: Some(slot),
        }));
        self.builder.function.debug.locals = locals;
    }
}
