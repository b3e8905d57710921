//! The checker: turns the syntax tree into the typed tree, and reports whatever breaks C's rules.
//!
//! An expression with an error gets [`Type::ERROR`], which every rule accepts, so one mistake gives one message.

mod asm;
mod attributes;
mod builtins;
mod calls;
mod constants;
mod conversions;
mod declarations;
mod declarators;
mod expressions;
mod format;
mod functions;
mod initializers;
mod layout;
mod library;
mod linkage;
mod lints;
mod operators;
mod statement_expressions;
mod statements;
mod tagged;

pub use attributes::has_attribute;
pub use builtins::has_builtin;
pub use library::Header;

use crate::arithmetic::wrap;
use crate::context::{Context, Loc};
use crate::messages::{Message, catalogue as msg};
use crate::names::{Name, NameTable, Scopes};
use crate::parse::Parser;
use crate::tree::{
    Attributes, Definition, Expr, ExprKind, Global, GlobalState, Local, Origin, Stmt, Storage, Unit,
};
use crate::types::{Integer, Kind, Type};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};

/// The depth of file scope. Outside it lie the predeclared names, which a program may take for itself.
const FILE_SCOPE: u32 = 1;

#[derive(Clone, Copy)]
enum Symbol<'a> {
    Local(&'a Local<'a>),
    Global(&'a Global<'a>),
    Typedef(Type<'a>, Loc),
    Constant(&'a Expr<'a>),
}

impl Symbol<'_> {
    fn is_function(self) -> bool {
        matches!(self, Self::Global(global) if global.ty().is_function())
    }

    fn loc(self) -> Loc {
        match self {
            Self::Local(local) => local.loc,
            Self::Global(global) => global.state.borrow().loc,
            Self::Typedef(_, loc) => loc,
            Self::Constant(value) => value.loc,
        }
    }
}

pub struct Checker<'a> {
    cx: &'a Context<'a>,
    unit: Unit<'a>,
    symbols: Scopes<'a, Symbol<'a>>,
    tags: Scopes<'a, Type<'a>>,
    /// Every name with linkage, in scope or not.
    linked: NameTable<&'a Global<'a>>,
    strings: FxHashMap<(Name<'a>, Integer), &'a Global<'a>>,
    /// Each complex or vector type, after the type of its parts.
    compound_numbers: Vec<(Type<'a>, Type<'a>)>,
    /// Names that an earlier error may have lost, or that have been reported as unknown.
    excused: NameTable<()>,
    library: library::Library<'a>,
    unchecked_calls: Vec<calls::UncheckedCall<'a>>,
    /// Expressions that work out the lengths of variable-length arrays, waiting for a place in the tree.
    pending_sizes: Vec<&'a Expr<'a>>,
    body: statements::Body<'a>,
    /// The statements of the blocks that are being checked.
    statements: Vec<Stmt<'a>>,
    /// False in code that cannot run, where warnings about values would be noise.
    reachable: bool,
    /// Inside the initialiser of an object with static storage.
    in_static_initializer: bool,
    /// The initialiser of the `auto` object that is being declared. It was checked to find the type.
    checked_initializer: Option<&'a Expr<'a>>,
    /// Inside an integer constant expression.
    needs_constant: bool,
    /// The latest constant that a shift wrapped at 16 bits without a warning, and its exact value.
    wrapped_shift: Option<(&'a Expr<'a>, i128)>,
    /// What counts towards the limits on initialisers.
    data_bytes: Cell<u64>,
    repeated_values: u64,
    last_id: u32,
}

/// The typedefs that exist before any is declared.
pub fn predeclared_types<'a>(cx: &Context<'a>) -> [(Name<'a>, Type<'a>); 2] {
    let va_list = Type::from(Integer::plain_char(cx.options.language.unsigned_char)).pointer(cx);
    [(cx.name("bool"), Type::BOOL), (cx.name("__builtin_va_list"), va_list)]
}

impl<'a> Checker<'a> {
    pub fn new(cx: &'a Context<'a>) -> Self {
        let mut checker = Self {
            cx,
            unit: Unit::default(),
            symbols: Scopes::default(),
            tags: Scopes::default(),
            linked: NameTable::default(),
            strings: FxHashMap::default(),
            compound_numbers: Vec::new(),
            excused: NameTable::default(),
            library: library::Library::default(),
            unchecked_calls: Vec::new(),
            pending_sizes: Vec::new(),
            body: statements::Body::default(),
            statements: Vec::new(),
            reachable: true,
            in_static_initializer: false,
            checked_initializer: None,
            needs_constant: false,
            wrapped_shift: None,
            data_bytes: Cell::new(0),
            repeated_values: 0,
            last_id: 0,
        };
        for (name, ty) in predeclared_types(cx) {
            checker.symbols.declare(name, Symbol::Typedef(ty, Loc::default()));
        }
        for (name, value, ty) in [
            ("false", 0, Type::BOOL),
            ("true", 1, Type::BOOL),
            ("nullptr", 0, Kind::NullPointer.into()),
        ] {
            checker.symbols.declare(
                cx.name(name),
                Symbol::Constant(checker.integer(value, ty, Loc::default())),
            );
        }
        checker.open_scope();
        checker
    }

    pub fn check(mut self, parser: &mut Parser<'a>) -> Unit<'a> {
        loop {
            let earlier = self.cx.diagnostics.borrow().len();
            let Some(declaration) = parser.next_declaration() else { break };
            for name in parser.skipped_names.drain(..) {
                self.excused.set(name, Some(()));
            }
            self.declaration(&declaration);
            self.cx.sort_messages(earlier);
        }
        if !self.cx.has_errors() {
            self.finish_globals();
            self.lint_unused_globals();
            self.check_unchecked_calls();
        }
        self.unit
    }

    fn report(&self, loc: Loc, message: Message) {
        self.cx.report(loc, message);
    }

    /// Reports a warning that matters only if the code can run.
    fn report_if_reachable(&self, loc: Loc, message: Message) {
        if self.reachable {
            self.report(loc, message);
        }
    }

    fn error(&self, loc: Loc, message: Message) -> &'a Expr<'a> {
        self.report(loc, message);
        self.invalid(loc)
    }

    fn error_type(&self, loc: Loc, message: Message) -> Type<'a> {
        self.report(loc, message);
        Type::ERROR
    }

    /// Stands for an expression whose error has been reported.
    fn invalid(&self, loc: Loc) -> &'a Expr<'a> {
        self.node(ExprKind::Error, Type::ERROR, loc)
    }

    fn node(&self, kind: ExprKind<'a>, ty: Type<'a>, loc: Loc) -> &'a Expr<'a> {
        self.cx.alloc(Expr { kind, ty, loc })
    }

    /// A constant, wrapped to its type.
    fn integer(&self, value: i128, ty: Type<'a>, loc: Loc) -> &'a Expr<'a> {
        self.node(ExprKind::Integer(wrap(value, ty.bits(), ty.is_signed()) as i64), ty, loc)
    }

    fn new_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    fn new_local(&mut self, name: Option<Name<'a>>, ty: Type<'a>, loc: Loc) -> Local<'a> {
        Local {
            id: self.new_id(),
            name,
            ty: Cell::new(ty),
            alignment: ty.align(),
            loc,
            storage: Storage::Automatic,
            is_used: Cell::new(false),
            may_be_set: Cell::new(true),
            constant: Cell::new(None),
        }
    }

    /// An expression that saves `value` and yields it, and one that yields it again.
    fn save(&mut self, value: &'a Expr<'a>) -> (&'a Expr<'a>, &'a Expr<'a>) {
        if value.is_constant() || value.ty.is_error() {
            return (value, value);
        }
        let (ty, loc) = (value.ty, value.loc);
        let temporary = self.new_local(None, ty, loc);
        let place = self.node(ExprKind::Local(self.cx.alloc(temporary)), ty, loc);
        (
            self.node(ExprKind::Assign(place, value), ty, loc),
            self.node(ExprKind::Load(place), ty, loc),
        )
    }

    /// `first, value`, where a constant `first` is left out.
    fn after(&self, first: &'a Expr<'a>, value: &'a Expr<'a>) -> &'a Expr<'a> {
        if first.is_constant() {
            value
        } else {
            self.node(ExprKind::Comma(first, value), value.ty, value.loc)
        }
    }

    fn new_global(
        &mut self,
        name: Name<'a>,
        origin: Origin<'a>,
        ty: Type<'a>,
        loc: Loc,
    ) -> &'a Global<'a> {
        let state = GlobalState {
            ty,
            loc,
            is_static: origin != Origin::Linked,
            definition: Definition::Elsewhere,
            attributes: Attributes::default(),
            is_used: false,
            is_implicit: false,
            is_exported: false,
        };
        let global = self.cx.alloc(Global {
            id: self.unit.globals.len() as u32,
            name,
            origin,
            state: RefCell::new(state),
        });
        self.unit.globals.push(global);
        global
    }

    fn at_file_scope(&self) -> bool {
        self.symbols.depth() == FILE_SCOPE
    }

    fn open_scope(&mut self) {
        self.symbols.open();
        self.tags.open();
    }

    fn close_scope(&mut self) {
        self.symbols.close();
        self.tags.close();
    }

    /// Gives a name a meaning that it may not have twice in one scope.
    fn declare(&mut self, name: Name<'a>, symbol: Symbol<'a>) {
        if let Some(earlier) = self.symbols.get_innermost(name) {
            self.report(
                symbol.loc(),
                msg::redefinition(name).note(earlier.loc(), msg::previous_definition()),
            );
        } else if let (Symbol::Local(local), Some(outer)) = (symbol, self.symbols.get(name))
            && !outer.is_function()
        {
            self.report(
                local.loc,
                msg::shadows(name).note(outer.loc(), msg::previous_declaration()),
            );
        }
        self.symbols.declare(name, symbol);
    }

    /// Reports an unknown name once, with the nearest of the known ones that `fits`.
    fn report_unknown(
        &mut self,
        name: Name<'a>,
        loc: Loc,
        message: Message,
        fits: fn(Symbol) -> bool,
    ) {
        if self.excused.set(name, Some(())).is_some() {
            return;
        }
        if !self.cx.is_worth_hinting() {
            return self.report(loc, message);
        }
        if let Some(header) = self.header_that_defines(name) {
            return self
                .report(loc, message.note(Loc::default(), msg::include_header(header, name)));
        }
        let known = self
            .symbols
            .visible()
            .filter(|&(_, symbol)| fits(symbol))
            .map(|(name, _)| name.as_str());
        let keywords = [
            "return", "while", "break", "continue", "unsigned", "struct", "static", "const",
            "void", "char", "int", "long", "float", "double",
        ];
        self.report(loc, message.suggest(name.as_str(), known.chain(keywords)));
    }
}
