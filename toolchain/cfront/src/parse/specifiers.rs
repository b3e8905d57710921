//! What a declaration starts with: storage classes, qualifiers, attributes and the base type.

use super::Parser;
use crate::ast::{
    Attribute, BaseType, Enumerator, Expr, ExprKind, Identifier, Member, Specifiers, Tagged,
};
use crate::check;
use crate::messages::catalogue as msg;
use crate::token::{Token, TokenKind as T};
use crate::types::{Floating, Integer, Qualifiers, Type};

pub fn qualifier(kind: T) -> Option<Qualifiers> {
    match kind {
        T::Const => Some(Qualifiers::CONST),
        T::Volatile => Some(Qualifiers::VOLATILE),
        T::Restrict => Some(Qualifiers::RESTRICT),
        _ => None,
    }
}

/// The keywords that together name a basic type, in the order in which [`Parser::basic_type`] expects them.
const BASIC: [T; 11] = [
    T::Complex,
    T::Signed,
    T::Unsigned,
    T::Short,
    T::Long,
    T::Int,
    T::Char,
    T::Float,
    T::Double,
    T::Void,
    T::Bool,
];

fn is_type_keyword(kind: T) -> bool {
    BASIC.contains(&kind)
        || matches!(kind, T::Struct | T::Union | T::Enum | T::Typeof | T::TypeofUnqual)
}

impl<'a> Parser<'a> {
    pub(super) fn is_typedef(&self, token: Token) -> bool {
        token.kind == T::Identifier && self.names.get(token.text) == Some(true)
    }

    pub(super) fn starts_specifiers(&self, token: Token) -> bool {
        let is_storage = matches!(
            token.kind,
            T::Typedef | T::Extern | T::Static | T::Auto | T::Register | T::Constexpr
        );
        let is_other = matches!(
            token.kind,
            T::ThreadLocal | T::Inline | T::Noreturn | T::Alignas | T::Atomic | T::Attribute
        );
        self.is_typedef(token)
            || is_storage
            || is_other
            || is_type_keyword(token.kind)
            || qualifier(token.kind).is_some()
    }

    /// Whether an unknown name stands where only a type makes sense: before another name, or before `* name =`.
    pub(super) fn at_unknown_type(&mut self, any_pointer: bool) -> bool {
        if !self.at(T::Identifier) || self.names.get(self.token.text).is_some() {
            return false;
        }
        let next = self.peek(1);
        match next.kind {
            T::Identifier | T::Const => any_pointer || !next.starts_line,
            T::Star if any_pointer => true,
            T::Star => {
                self.peek(2).kind == T::Identifier
                    && matches!(self.peek(3).kind, T::Equal | T::Semicolon | T::Comma)
            }
            _ => false,
        }
    }

    pub(super) fn specifiers(&mut self) -> Option<Specifiers<'a>> {
        let start = self.token.loc;
        let mut result = Specifiers {
            storage: None,
            is_auto: false,
            is_constexpr: false,
            is_inline: false,
            qualifiers: Qualifiers::empty(),
            base: BaseType::Missing,
            attributes: &[],
            loc: start,
        };
        let mut attributes = Vec::new();
        let mut keywords = smallvec::SmallVec::<[T; 4]>::new();
        loop {
            self.attributes(&mut attributes)?;
            let token = self.token;
            let has_base = !matches!(result.base, BaseType::Missing);
            let has_type = has_base || !keywords.is_empty();
            if is_type_keyword(token.kind) && (has_base || has_type && !BASIC.contains(&token.kind))
            {
                // Most often a definition above lacks its semicolon.
                if token.starts_line {
                    break;
                }
                return self.fail(token.loc, msg::two_types());
            }
            match token.kind {
                T::Typedef | T::Extern | T::Static | T::Register => {
                    if result
                        .storage
                        .replace(token.kind)
                        .is_some_and(|earlier| earlier != token.kind)
                    {
                        self.cx.report(token.loc, msg::two_storage_classes());
                    }
                }
                T::Auto => result.is_auto = true,
                T::Constexpr => result.is_constexpr = true,
                T::Inline => result.is_inline = true,
                // There is only ever one thread.
                T::ThreadLocal => {}
                T::Noreturn => attributes.push(self.keyword_attribute("noreturn", token, &[])),
                T::Atomic => return self.fail(token.loc, msg::unsupported("atomic types")),
                T::Alignas => {
                    self.advance();
                    let operand = self.parenthesized(Self::type_or_expression)?;
                    let alignment = match operand {
                        crate::ast::TypeOrExpr::Expr(value) => value,
                        _ => {
                            self.cx.alloc(Expr { kind: ExprKind::Alignof(operand), loc: token.loc })
                        }
                    };
                    attributes.push(self.keyword_attribute("aligned", token, &[alignment]));
                    continue;
                }
                T::Struct | T::Union | T::Enum | T::Typeof | T::TypeofUnqual => {
                    result.base = self.nested(Self::compound_specifier)?;
                    continue;
                }
                T::Identifier
                    if !has_type && (self.is_typedef(token) || self.at_unknown_type(true)) =>
                {
                    result.base = BaseType::Named(Identifier { name: token.text, loc: token.loc });
                }
                kind if BASIC.contains(&kind) => keywords.push(kind),
                kind if let Some(qualifier) = qualifier(kind) => result.qualifiers |= qualifier,
                _ => break,
            }
            self.advance();
        }
        result.loc = start.to(self.previous);
        if !keywords.is_empty() {
            result.base = self.basic_type(&mut keywords).unwrap_or_else(|| {
                self.cx.report(result.loc, msg::bad_type_keywords());
                BaseType::Basic(Type::ERROR)
            });
        }
        result.attributes = self.cx.slice(&attributes);
        Some(result)
    }

    fn keyword_attribute(
        &self,
        name: &str,
        keyword: Token,
        arguments: &[&'a Expr<'a>],
    ) -> Attribute<'a> {
        Attribute {
            name: Identifier { name: self.cx.name(name), loc: keyword.loc },
            arguments: self.cx.slice(arguments),
        }
    }

    fn basic_type(&self, keywords: &mut [T]) -> Option<BaseType<'a>> {
        keywords.sort_by_key(|keyword| BASIC.iter().position(|basic| basic == keyword));
        let real = keywords.strip_prefix(&[T::Complex]).unwrap_or(keywords);
        let size =
            real.strip_prefix(&[T::Signed]).or(real.strip_prefix(&[T::Unsigned])).unwrap_or(real);
        let integer =
            |signed: Integer| Type::from(signed.with_sign(real.first() != Some(&T::Unsigned)));
        let ty = match (real, size) {
            ([T::Void], _) => Type::VOID,
            ([T::Bool], _) => Type::BOOL,
            ([T::Char], _) => Integer::plain_char(self.cx.options.language.unsigned_char).into(),
            ([T::Float], _) => Floating::Float.into(),
            ([T::Double] | [], _) => Type::DOUBLE,
            ([T::Long, T::Double], _) => Floating::LongDouble.into(),
            (_, [T::Char]) => integer(Integer::SignedChar),
            (_, [T::Short] | [T::Short, T::Int]) => integer(Integer::Short),
            (_, [] | [T::Int]) => integer(Integer::Int),
            (_, [T::Long] | [T::Long, T::Int]) => integer(Integer::Long),
            (_, [T::Long, T::Long] | [T::Long, T::Long, T::Int]) => integer(Integer::LongLong),
            _ => return None,
        };
        Some(if real.len() < keywords.len() { BaseType::Complex(ty) } else { BaseType::Basic(ty) })
    }

    fn compound_specifier(&mut self) -> Option<BaseType<'a>> {
        let keyword = self.advance();
        if matches!(keyword.kind, T::Typeof | T::TypeofUnqual) {
            let of = self.parenthesized(Self::type_or_expression)?;
            return Some(BaseType::Typeof { of, unqualified: keyword.kind == T::TypeofUnqual });
        }
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        let tag = if self.at(T::Identifier) { self.identifier() } else { None };
        if keyword.kind != T::Enum {
            return Some(BaseType::Record(self.tagged(keyword, tag, attributes, Self::members)?));
        }
        let mut underlying = None;
        if self.at(T::Colon) {
            let next = self.peek(1);
            if self.starts_specifiers(next) {
                self.advance();
                underlying = Some(self.type_name()?);
            }
        }
        let enumeration =
            self.tagged(keyword, tag, attributes, |parser| parser.braced_list(Self::enumerator))?;
        Some(BaseType::Enum(enumeration, underlying))
    }

    fn tagged<Item>(
        &mut self,
        keyword: Token<'a>,
        tag: Option<Identifier<'a>>,
        mut attributes: Vec<Attribute<'a>>,
        body: fn(&mut Self) -> Option<&'a [Item]>,
    ) -> Option<&'a Tagged<'a, Item>> {
        let mut items = None;
        if self.at(T::LeftBrace) {
            self.skipped_names.extend(tag.map(|tag| tag.name));
            let mark = self.skipped_names.len();
            items = Some(body(self)?);
            if tag.is_some() && self.skipped_names.len() == mark {
                self.skipped_names.pop();
            }
            self.attributes(&mut attributes)?;
        } else if tag.is_none() {
            return self.expected("a tag or '{'");
        }
        let (attributes, loc) =
            (self.cx.slice(&attributes), tag.map_or(keyword.loc, |tag| tag.loc));
        Some(self.cx.alloc(Tagged {
            keyword: keyword.kind,
            tag,
            items,
            attributes,
            stands_alone: self.at(T::Semicolon),
            loc,
        }))
    }

    fn members(&mut self) -> Option<&'a [Member<'a>]> {
        let open = self.advance();
        let mut members = Vec::new();
        while !self.at(T::RightBrace) && !self.at(T::End) {
            if !self.eat(T::Semicolon) {
                members.extend(self.recovering(Self::member));
            }
        }
        self.expect_closing(T::RightBrace, open)?;
        Some(self.cx.slice(&members))
    }

    fn member(&mut self) -> Option<Member<'a>> {
        if self.at(T::StaticAssert) {
            return Some(Member::StaticAssert(self.static_assert()?));
        }
        let specifiers = self.specifiers()?;
        let mut fields: &[_] = &[];
        if !self.at(T::Semicolon) && !self.at(T::RightBrace) {
            fields = self.list(|parser| {
                let mut declarator = parser.declarator(!parser.at(T::Colon))?;
                let width = if parser.eat(T::Colon) {
                    Some(parser.conditional_expression()?)
                } else {
                    None
                };
                let mut attributes = declarator.attributes.to_vec();
                parser.attributes(&mut attributes)?;
                declarator.attributes = parser.cx.slice(&attributes);
                Some((declarator, width))
            })?;
        }
        if !self.at(T::RightBrace) {
            self.semicolon("member")?;
        }
        Some(Member::Fields(specifiers, fields))
    }

    fn enumerator(&mut self) -> Option<Enumerator<'a>> {
        let name = self.identifier()?;
        self.attributes(&mut Vec::new())?;
        let value = if self.eat(T::Equal) { Some(self.conditional_expression()?) } else { None };
        self.names.declare(name.name, false);
        Some(Enumerator { name, value })
    }

    pub(super) fn at_attribute(&mut self) -> bool {
        self.at(T::Attribute) || self.at(T::LeftBracket) && self.peek(1).kind == T::LeftBracket
    }

    /// Any number of `__attribute__((…))` and `[[…]]`.
    pub(super) fn attributes(&mut self, attributes: &mut Vec<Attribute<'a>>) -> Option<()> {
        while self.at_attribute() {
            let (open, close) = if self.eat(T::Attribute) {
                (T::LeftParen, T::RightParen)
            } else {
                (T::LeftBracket, T::RightBracket)
            };
            self.expect(open)?;
            self.expect(open)?;
            while !self.eat(close) {
                if !self.eat(T::Comma) {
                    attributes.push(self.attribute()?);
                }
            }
            self.expect(close)?;
        }
        Some(())
    }

    fn attribute(&mut self) -> Option<Attribute<'a>> {
        // Keywords are names too: `const` is an attribute.
        if !self.token.text.as_str().starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return self.expected("an attribute");
        }
        let token = self.advance();
        if self.eat(T::Colon) {
            self.expect(T::Colon)?;
            return self.nested(Self::attribute);
        }
        let mut arguments: &[_] = &[];
        if self.at(T::LeftParen) && check::has_attribute(token.text.bare()) {
            arguments = self.arguments()?;
        } else if self.at(T::LeftParen) {
            let parens = self.open_parens;
            self.advance();
            while self.open_parens > parens && !self.at(T::End) {
                self.advance();
            }
        }
        Some(Attribute { name: Identifier { name: token.text, loc: token.loc }, arguments })
    }
}
