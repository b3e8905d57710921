//! The functions of the run-time library that instrumented code calls.

use std::borrow::BorrowMut;

use rustc_hash::FxHashMap;
use sd8516_ir::{
    Attributes, Builder, Data, Definition, Function, Inst, Linkage, Module, Signature, Symbol,
    SymbolId, Type, Value, Variable,
};

const PREFIX: &str = "__check_";

/// Whether a function or variable belongs to the checker, and so in no report.
pub fn is_internal(name: &str) -> bool {
    name.starts_with(PREFIX)
}

macro_rules! routines {
    ($($(#[$doc:meta])* $routine:ident $name:literal ($($param:ident),*) $result:ident;)*) => {
        /// `runtime/check` defines them, and says more.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Routine { $($(#[$doc])* $routine,)* }

        impl Routine {
            const ALL: &[Self] = &[$(Self::$routine),*];

            fn name(self) -> &'static str {
                match self { $(Self::$routine => $name,)* }
            }

            fn signature(self) -> Signature {
                match self { $(Self::$routine => Signature::new(&[$(Type::$param),*], Type::$result),)* }
            }
        }
    };
}

routines! {
    Fail       "fail"        (Ptr, I32, I32)       Void;
    FailWide   "fail_wide"   (Ptr, I64, I64)       Void;
    Stray      "stray"       (Ptr, I32, Ptr, I16)  Void;
    Read       "read"        (Ptr, I16)            Void;
    ReadBits   "read_bits"   (Ptr, I16, I64)       Void;
    Take       "take"        (Ptr, I16)            I16;
    Write      "write"       (Ptr, I16, I16)       Void;
    WriteBits  "write_bits"  (Ptr, I16, I64)       Void;
    Copy       "copy"        (Ptr, Ptr, I32)       Void;
    Pass       "pass"        (Ptr, I32, I16)       Void;
    Receive    "receive"     (Ptr, I32, I16)       Void;
    Fill       "fill"        (Ptr, I32)            Void;
    BeforeIo   "before_io"   (I16)                 Void;
    AfterIo    "after_io"    (I16)                 Void;
    /// Gives a local object its name. The call never runs: it becomes part of a `Guard`.
    Name       "name"        (Ptr, Ptr)            Void;
    Guard      "guard"       (Ptr, I32, Ptr, I16)  Void;
    Unwind     "unwind"      (Ptr)                 Void;
}

/// Declares routines and strings in one module, each once.
#[derive(Default)]
pub struct Routines {
    symbols: FxHashMap<Routine, SymbolId>,
    texts: FxHashMap<String, SymbolId>,
    callers: Option<SymbolId>,
}

impl Routines {
    /// With the routines that `module` declares already.
    pub(crate) fn of(module: &Module) -> Self {
        let symbols = module.symbols.entries().filter_map(|(id, symbol)| {
            let name = symbol.name.strip_prefix(PREFIX)?;
            Some((*Routine::ALL.iter().find(|routine| routine.name() == name)?, id))
        });
        Self { symbols: symbols.collect(), ..Self::default() }
    }

    pub fn call<F: BorrowMut<Function>>(
        &mut self,
        module: &mut Module,
        builder: &mut Builder<F>,
        routine: Routine,
        arguments: &[Value],
    ) -> Value {
        let stops = matches!(routine, Routine::Fail | Routine::FailWide | Routine::Stray);
        let id = *self.symbols.entry(routine).or_insert_with(|| {
            let mut function = Function::new(routine.signature());
            function.attributes.set(Attributes::NO_RETURN | Attributes::COLD, stops);
            let definition = Definition::Function(Box::new(function));
            let name = format!("{PREFIX}{}", routine.name());
            module.add(Symbol::new(name, Linkage::External, definition))
        });
        let callee = builder.symbol(id);
        let result = builder.call(callee, arguments.to_vec(), routine.signature());
        if stops {
            builder.unreachable();
        }
        result
    }

    /// A string constant.
    pub fn text(&mut self, module: &mut Module, text: String) -> SymbolId {
        *self.texts.entry(text).or_insert_with_key(|text| {
            let data = Some(Data { bytes: text.as_bytes().to_vec(), relocations: Vec::new() });
            let variable = Variable { size: text.len() as u32 + 1, constant: true, data };
            let name = format!("{PREFIX}text.{}", module.symbols.len());
            let symbol = Symbol::new(name, Linkage::Private, Definition::Variable(variable));
            module.add(Symbol { unnamed_address: true, ..symbol })
        })
    }

    /// The variable that points to the innermost link of the chain of callers.
    pub(crate) fn callers(&mut self, module: &mut Module) -> SymbolId {
        *self.callers.get_or_insert_with(|| {
            let variable = Definition::Variable(Variable::default());
            module.add(Symbol::new(format!("{PREFIX}callers"), Linkage::External, variable))
        })
    }

    /// The routine that an instruction calls, and its arguments.
    pub(crate) fn called<'f>(
        &self,
        function: &'f Function,
        value: Value,
    ) -> Option<(Routine, &'f [Value])> {
        let Inst::Call(call) = function.inst(value) else { return None };
        let callee = function.as_symbol(call.callee)?;
        let (&routine, _) = self.symbols.iter().find(|&(_, &id)| id == callee)?;
        (call.signature == routine.signature()).then_some((routine, &call.args))
    }

    /// Tells the code generator that calls of `routine` are now off the usual path.
    pub(crate) fn mark_cold(&self, module: &mut Module, routine: Routine) {
        let declared = self.symbols.get(&routine).and_then(|&id| module[id].function_mut());
        declared.into_iter().for_each(|function| function.attributes |= Attributes::COLD);
    }
}
