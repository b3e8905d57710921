//! Declarations, declarators and function definitions.

use super::Parser;
use super::specifiers::qualifier;
use crate::ast::{
    ArrayLength, Attribute, BaseType, Declaration, Declarator, Derivation, Expr, ExprKind,
    Function, Identifier, Initializer, Parameters, Specifiers, StaticAssert, TypeName,
};
use crate::limits;
use crate::messages::catalogue as msg;
use crate::token::TokenKind as T;
use crate::types::Qualifiers;
use smallvec::SmallVec;

/// A declarator while it is being read.
#[derive(Default)]
struct Parts<'a> {
    name: Option<Identifier<'a>>,
    /// Last first.
    derivations: SmallVec<[Derivation<'a>; 4]>,
    attributes: Vec<Attribute<'a>>,
}

impl<'a> Parser<'a> {
    pub(super) fn external_declaration(&mut self) -> Option<Declaration<'a>> {
        if self.eat(T::Asm) {
            let text = self.parenthesized(Self::text)?;
            self.semicolon("'asm'")?;
            return Some(Declaration::Assembly(text));
        }
        let may_start = matches!(
            self.token.kind,
            T::Identifier | T::Star | T::LeftParen | T::LeftBracket | T::StaticAssert
        );
        if !may_start && !self.starts_specifiers(self.token) {
            return self.expected("a declaration");
        }
        self.nested_function = None;
        self.declaration(&[], true)
    }

    /// `attributes` have been read from before it.
    pub(super) fn declaration(
        &mut self,
        attributes: &[Attribute<'a>],
        may_define: bool,
    ) -> Option<Declaration<'a>> {
        if self.at(T::StaticAssert) {
            return Some(Declaration::StaticAssert(self.static_assert()?));
        }
        let mut specifiers = self.specifiers()?;
        if !attributes.is_empty() {
            specifiers.attributes = self.cx.slice(&[attributes, specifiers.attributes].concat());
        }
        let mut objects = Vec::new();
        let lacks_semicolon = matches!(specifiers.base, BaseType::Record(_) | BaseType::Enum(..))
            && self.token.starts_line
            && self.starts_specifiers(self.token)
            && (!self.at(T::Identifier) || self.peek(1).kind != T::Semicolon);
        while !objects.is_empty() || !(self.at(T::Semicolon) || lacks_semicolon) {
            let Some(declarator) = self.declarator(true) else {
                self.skipped_names.extend(
                    objects
                        .iter()
                        .filter_map(|(earlier, _): &(Declarator, _)| Some(earlier.name?.name)),
                );
                return None;
            };
            if let Some(name) = declarator.name {
                self.names.declare(name.name, specifiers.storage == Some(T::Typedef));
            }
            if let (Some(&Derivation::Function(parameters)), []) =
                (declarator.derivations.last(), &objects[..])
            {
                let is_old_style = matches!(parameters, Parameters::Names([_, ..]))
                    && self.starts_specifiers(self.token);
                if self.at(T::LeftBrace) || is_old_style {
                    if !may_define {
                        self.skipped_names.extend(declarator.name.map(|name| name.name));
                        return self.fail(declarator.loc, msg::function_among_parameters());
                    }
                    if self.names.depth() > 0 {
                        self.nested_function = self.nested_function.or(declarator.name);
                    }
                    return self
                        .scoped(|parser| parser.function(specifiers, declarator, parameters));
                }
            }
            let initializer =
                if self.eat(T::Equal) { Some(self.initializer_or_error()) } else { None };
            objects.push((declarator, initializer));
            if !self.eat(T::Comma) {
                break;
            }
        }
        // What has been read is kept, so that its names are known.
        let is_broken = matches!(
            objects.last(),
            Some((_, Some(Initializer::Expr(Expr { kind: ExprKind::Error, .. }))))
        );
        if !is_broken && self.recovering(|parser| parser.semicolon("declaration")).is_none() {
            // A name that runs into something else was most likely not meant to be declared.
            let doubtful = objects.pop_if(|(_, initializer)| initializer.is_none());
            self.skipped_names
                .extend(doubtful.and_then(|(declarator, _)| declarator.name).map(|name| name.name));
        }
        Some(Declaration::Objects(self.cx.alloc(specifiers), self.cx.slice(&objects)))
    }

    /// After an error, skips to the end of the declaration.
    fn initializer_or_error(&mut self) -> Initializer<'a> {
        let loc = self.token.loc;
        self.recovering(Self::initializer).unwrap_or_else(|| {
            Initializer::Expr(self.cx.alloc(Expr { kind: ExprKind::Error, loc }))
        })
    }

    fn function(
        &mut self,
        specifiers: Specifiers<'a>,
        declarator: Declarator<'a>,
        parameters: Parameters<'a>,
    ) -> Option<Declaration<'a>> {
        match parameters {
            Parameters::Prototype { list, .. } => {
                list.iter()
                    .filter_map(|parameter| parameter.declarator.name)
                    .for_each(|name| self.names.declare(name.name, false));
            }
            Parameters::Names(names) => {
                names.iter().for_each(|name| self.names.declare(name.name, false))
            }
        }
        let mut parameter_types = Vec::new();
        while self.starts_specifiers(self.token) {
            parameter_types.push(self.declaration(&[], false)?);
        }
        let body = self.block()?;
        let parameter_types = self.cx.slice(&parameter_types);
        Some(Declaration::Function(self.cx.alloc(Function {
            specifiers,
            declarator,
            parameter_types,
            body,
            end: self.previous,
        })))
    }

    pub(super) fn static_assert(&mut self) -> Option<&'a StaticAssert<'a>> {
        self.advance();
        let assertion = self.parenthesized(|parser| {
            let condition = parser.conditional_expression()?;
            Some(StaticAssert {
                condition,
                message: if parser.eat(T::Comma) { Some(parser.text()?) } else { None },
            })
        })?;
        self.semicolon("the assertion")?;
        Some(self.cx.alloc(assertion))
    }

    pub(super) fn type_name(&mut self) -> Option<&'a TypeName<'a>> {
        if !self.starts_specifiers(self.token) && !self.at(T::Identifier) {
            return self.expected("a type");
        }
        let type_name = self.parameter()?;
        if let Some(name) = type_name.declarator.name {
            return self.fail(name.loc, msg::name_in_type_name(name.name));
        }
        Some(self.cx.alloc(type_name))
    }

    fn parameter(&mut self) -> Option<TypeName<'a>> {
        let first = self.token;
        let mut specifiers = self.specifiers()?;
        if self.token.loc == first.loc && self.token.text == first.text {
            specifiers.base = BaseType::Named(if self.at(T::Identifier) {
                self.identifier()?
            } else {
                self.expected("a parameter")?
            });
        }
        Some(TypeName { specifiers, declarator: self.declarator(false)? })
    }

    pub(super) fn declarator(&mut self, needs_name: bool) -> Option<Declarator<'a>> {
        let (start, mut parts) = (self.previous, Parts::default());
        if self.declarator_parts(needs_name, &mut parts).is_none() {
            self.skipped_names.extend(parts.name.map(|name| name.name));
            return None;
        }
        let label = if self.eat(T::Asm) { Some(self.parenthesized(Self::text)?) } else { None };
        self.attributes(&mut parts.attributes)?;
        if parts.derivations.len() > limits::NESTING as usize {
            return self.fail(start, msg::nested_too_deeply(limits::NESTING));
        }
        parts.derivations.reverse();
        let (derivations, attributes) =
            (self.cx.slice(&parts.derivations), self.cx.slice(&parts.attributes));
        Some(Declarator {
            name: parts.name,
            derivations,
            attributes,
            label,
            loc: parts.name.map_or(start, |name| name.loc),
        })
    }

    fn qualifiers(&mut self, attributes: &mut Vec<Attribute<'a>>) -> Option<Qualifiers> {
        let mut qualifiers = Qualifiers::empty();
        loop {
            self.attributes(attributes)?;
            let Some(more) = qualifier(self.token.kind) else { return Some(qualifiers) };
            qualifiers |= more;
            self.advance();
        }
    }

    fn declarator_parts(&mut self, needs_name: bool, parts: &mut Parts<'a>) -> Option<()> {
        self.attributes(&mut parts.attributes)?;
        let mut pointers = SmallVec::<[Qualifiers; 8]>::new();
        while self.eat(T::Star) {
            pointers.push(self.qualifiers(&mut parts.attributes)?);
        }
        if self.at(T::Identifier) {
            parts.name = self.identifier();
        } else if self.at(T::LeftParen) && (needs_name || !self.at_parameters()) {
            self.parenthesized(|parser| parser.declarator_parts(needs_name, parts))?;
        } else if needs_name {
            return self.expected("a name");
        }
        loop {
            if self.at(T::LeftBracket) && self.at_attribute() {
                self.attributes(&mut parts.attributes)?;
            } else if self.at(T::LeftBracket) {
                parts.derivations.push(self.nested(Self::array_suffix)?);
            } else if self.at(T::LeftParen) {
                parts.derivations.push(Derivation::Function(
                    self.parenthesized(|parser| parser.scoped(Self::parameters))?,
                ));
            } else {
                parts.derivations.extend(pointers.into_iter().rev().map(Derivation::Pointer));
                return Some(());
            }
        }
    }

    /// Whether the `(` in an abstract declarator opens a parameter list rather than a group.
    fn at_parameters(&mut self) -> bool {
        let next = self.peek(1);
        matches!(next.kind, T::RightParen | T::Ellipsis)
            || (self.starts_specifiers(next) && next.kind != T::Attribute)
    }

    fn array_suffix(&mut self) -> Option<Derivation<'a>> {
        let open = self.advance();
        self.eat(T::Static);
        let qualifiers = self.qualifiers(&mut Vec::new())?;
        self.eat(T::Static);
        let length = if self.at(T::RightBracket) {
            ArrayLength::Missing
        } else if self.at(T::Star) && self.peek(1).kind == T::RightBracket {
            self.advance();
            ArrayLength::Star
        } else {
            ArrayLength::Given(self.assignment_expression()?)
        };
        self.expect_closing(T::RightBracket, open)?;
        Some(Derivation::Array(length, qualifiers))
    }

    fn parameters(&mut self) -> Option<Parameters<'a>> {
        if self.at(T::RightParen) {
            let is_prototype = self.cx.options.language.year >= 2023;
            return Some(if is_prototype {
                Parameters::Prototype { list: &[], variadic: false }
            } else {
                Parameters::Names(&[])
            });
        }
        if self.at(T::Identifier)
            && !self.is_typedef(self.token)
            && matches!(self.peek(1).kind, T::Comma | T::RightParen)
        {
            return Some(Parameters::Names(self.list(Self::identifier)?));
        }
        let mut list = Vec::new();
        loop {
            let variadic = self.eat(T::Ellipsis);
            if !variadic {
                let parameter = self.parameter()?;
                parameter.declarator.name.inspect(|name| self.names.declare(name.name, false));
                list.push(parameter);
            }
            if variadic || !self.eat(T::Comma) {
                return Some(Parameters::Prototype { list: self.cx.slice(&list), variadic });
            }
        }
    }
}
