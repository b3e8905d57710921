//! Reads signatures and calls. An aggregate argument becomes its scalars, and an aggregate result of
//! several scalars goes through a hidden pointer.

use super::body::{Body, Parts};
use super::lexer::{Kind, Token};
use super::reader::Reader;
use super::types::Ty;
use super::{Result, asm};
use crate::{Extension, Flags, Param, Passing, Signature, Type, Value};

/// A parameter or a result: its type, and what its attributes say.
#[derive(Clone)]
pub(super) struct Argument {
    pub ty: Ty,
    param: Param,
}

/// Attributes that promise something, or that name a convention: they change no code here.
const IGNORED: &[&str] = &[
    "allocalign",
    "allocptr",
    "alignstack",
    "captures",
    "dead_on_return",
    "dead_on_unwind",
    "dereferenceable",
    "dereferenceable_or_null",
    "elementtype",
    "immarg",
    "initializes",
    "inreg",
    "nest",
    "nocapture",
    "nofpclass",
    "nofree",
    "nonnull",
    "noundef",
    "range",
    "readnone",
    "readonly",
    "returned",
    "writable",
    "writeonly",
    "ccc",
    "fastcc",
    "coldcc",
    "arm_aapcscc",
    "arm_aapcs_vfpcc",
];

impl Reader<'_> {
    fn attributes(&mut self) -> Result<Param> {
        let (mut param, mut stated_align) = (Param::default(), 1);
        loop {
            let token = self.tokens.take();
            match token.text {
                _ if token.kind != Kind::Word => break,
                "signext" => param.extension = Extension::Sign,
                "zeroext" => param.extension = Extension::Zero,
                "noalias" => param.no_alias = true,
                "align" => stated_align = self.tokens.alignment()?,
                "byval" | "sret" => {
                    self.tokens.expect("(")?;
                    let ty = self.ty()?;
                    self.tokens.expect(")")?;
                    let size = self.layout.size(&ty);
                    param.passing = if token.is("sret") {
                        Passing::StructReturn { size }
                    } else {
                        Passing::ByVal { size, align: 1 }
                    };
                }
                word if IGNORED.contains(&word) => self.tokens.skip_group("(", ")"),
                _ => break,
            }
        }
        self.tokens.position -= 1;
        if let Passing::ByVal { align, .. } = &mut param.passing {
            *align = stated_align;
        }
        Ok(param)
    }

    pub fn result(&mut self) -> Result<Argument> {
        let param = self.attributes()?;
        Ok(Argument { ty: self.ty()?, param })
    }

    pub fn argument(&mut self) -> Result<Argument> {
        let ty = self.ty()?;
        Ok(Argument { ty, param: self.attributes()? })
    }

    /// `named` counts the named arguments of a variadic function.
    pub fn signature(
        &self,
        result: &Argument,
        arguments: &[Argument],
        named: Option<usize>,
    ) -> Result<Signature> {
        let mut signature = Signature::default();
        match self.scalar_types(&result.ty)?[..] {
            [] => {}
            [ty] => (signature.result, signature.result_extension) = (ty, result.param.extension),
            _ => {
                let passing = Passing::StructReturn { size: self.layout.size(&result.ty) };
                signature.params.push(Param { passing, ..Type::Ptr.into() });
            }
        }
        let mut named_scalars = signature.params.len();
        for (index, argument) in arguments.iter().enumerate() {
            signature.params.extend(
                self.scalar_types(&argument.ty)?
                    .into_iter()
                    .map(|ty| Param { ty, ..argument.param }),
            );
            if Some(index) < named {
                named_scalars = signature.params.len();
            }
        }
        signature.variadic = named.map(|_| named_scalars as u32);
        Ok(signature)
    }
}

enum Callee<'a> {
    Value(Value),
    Intrinsic(Token<'a>),
    Asm { template: String, constraints: String, flags: Flags },
}

impl<'a> Body<'a, '_> {
    pub fn call(&mut self, at: Token) -> Result<(Ty, Parts)> {
        self.flags();
        let result = self.reader.result()?;
        let named = self.named_count()?;
        let callee = self.callee()?;
        if let Callee::Intrinsic(name) = callee
            && super::intrinsics::is_ignored(name.text)
        {
            self.reader.tokens.skip_group("(", ")");
            self.skip_call_attributes();
            let nothing = self
                .reader
                .scalar_types(&result.ty)?
                .into_iter()
                .map(|ty| self.builder.undef(ty))
                .collect();
            return Ok((result.ty, nothing));
        }
        self.reader.tokens.expect("(")?;
        let (mut arguments, mut args) = (Vec::new(), Vec::new());
        while self.reader.tokens.list_continues(arguments.is_empty(), ")")? {
            let argument = self.reader.argument()?;
            args.extend(self.operand(&argument.ty)?);
            arguments.push(argument);
        }
        self.skip_call_attributes();
        let result_types = self.reader.scalar_types(&result.ty)?;
        let parts = match callee {
            Callee::Intrinsic(name) => {
                let first = arguments.first().map_or(Ty::Void, |argument| argument.ty.clone());
                let parts = self.intrinsic(name.text, &first, &args, &result.ty);
                parts
                    .ok_or_else(|| name.unsupported(format_args!("the intrinsic {}", name.text)))?
            }
            Callee::Asm { template, constraints, flags } => {
                let asm = asm::read(&template, &constraints, &result_types, &args);
                self.builder
                    .inline_asm(
                        asm.ok_or_else(|| at.error("the constraints do not match the operands"))?,
                        flags,
                    )
                    .into()
            }
            Callee::Value(callee) => {
                let signature = self.reader.signature(&result, &arguments, named)?;
                if result_types.len() > 1 {
                    let hidden = self.builder.slot(self.reader.layout.size(&result.ty), 1);
                    args.insert(0, hidden);
                    self.builder.call(callee, args, signature);
                    self.load(&result.ty, hidden, Flags::empty())?
                } else {
                    std::iter::repeat_n(
                        self.builder.call(callee, args, signature),
                        result_types.len(),
                    )
                    .collect()
                }
            }
        };
        Ok((result.ty, parts))
    }

    /// Reads the parameter types that a variadic call has before its callee, and counts them.
    fn named_count(&mut self) -> Result<Option<usize>> {
        let (mut count, mut variadic) = (0, false);
        if self.reader.tokens.eat("(") {
            while self.reader.tokens.list_continues(count == 0 && !variadic, ")")? {
                variadic = self.reader.tokens.eat("...");
                if !variadic {
                    self.reader.ty()?;
                    count += 1;
                }
            }
        }
        Ok(variadic.then_some(count))
    }

    fn callee(&mut self) -> Result<Callee<'a>> {
        let tokens = &mut self.reader.tokens;
        if tokens.peek().kind == Kind::Global && tokens.peek().text.starts_with("llvm.") {
            return Ok(Callee::Intrinsic(tokens.take()));
        }
        if !tokens.eat("asm") {
            return Ok(Callee::Value(self.scalar(&Ty::Ptr)?));
        }
        let flags = if tokens.eat("sideeffect") { Flags::VOLATILE } else { Flags::empty() };
        tokens.eat("alignstack");
        let template = tokens.expect_kind(Kind::String, "assembly text")?.string();
        tokens.expect(",")?;
        Ok(Callee::Asm {
            template,
            constraints: tokens.expect_kind(Kind::String, "constraints")?.string(),
            flags,
        })
    }

    fn skip_call_attributes(&mut self) {
        let tokens = &mut self.reader.tokens;
        while tokens.peek().kind == Kind::Hash && !tokens.peek().text.starts_with("dbg")
            || ["nounwind", "noreturn", "nobuiltin", "cold"]
                .iter()
                .any(|word| tokens.peek().is(word))
        {
            tokens.take();
        }
        tokens.skip_group("[", "]");
    }
}
