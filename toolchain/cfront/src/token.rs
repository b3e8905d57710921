//! Tokens, and the interned spellings that they point to.

use crate::context::Loc;
use std::fmt;

macro_rules! token_kinds {
    ($($kind:ident $($spelling:literal)+,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum TokenKind {
            /// Any word while preprocessing. The parser tells keywords apart.
            Identifier,
            Number,
            Character,
            String,
            /// A byte that starts no token, or a quote that is never closed.
            Stray,
            /// The bulk of a large `#embed`, standing for its bytes with commas between.
            Bytes,
            /// A whole `#pragma` line on its way to `-E` output.
            Pragma,
            /// Marks where the macro that it names may be expanded again.
            EndOfMacro,
            End,
            $($kind,)*
        }

        /// Every keyword and punctuator. The usual spelling comes first.
        pub const FIXED_SPELLINGS: &[(&str, TokenKind)] = &[$($(($spelling, TokenKind::$kind),)+)*];
    };
}

token_kinds! {
    LeftParen "(", RightParen ")", LeftBracket "[" "<:", RightBracket "]" ":>", LeftBrace "{" "<%", RightBrace "}" "%>",
    Dot ".", Arrow "->", Ellipsis "...", Comma ",", Colon ":", Semicolon ";", Question "?", Hash "#" "%:",
    HashHash "##" "%:%:", Plus "+", Minus "-", Star "*", Slash "/", Percent "%", Amp "&", Pipe "|", Caret "^",
    Tilde "~", Bang "!", ShiftLeft "<<", ShiftRight ">>", PlusPlus "++", MinusMinus "--", AmpAmp "&&", PipePipe "||",
    Less "<", Greater ">", LessEqual "<=", GreaterEqual ">=", EqualEqual "==", BangEqual "!=", Equal "=",
    PlusEqual "+=", MinusEqual "-=", StarEqual "*=", SlashEqual "/=", PercentEqual "%=", AmpEqual "&=",
    PipeEqual "|=", CaretEqual "^=", ShiftLeftEqual "<<=", ShiftRightEqual ">>=",

    Break "break", Case "case", Continue "continue", Default "default", Do "do", Else "else", For "for", Goto "goto",
    If "if", Return "return", Switch "switch", While "while", Asm "asm" "__asm" "__asm__", LocalLabel "__label__",

    Typedef "typedef", Extern "extern", Static "static", Auto "auto" "__auto_type", Register "register",
    Constexpr "constexpr", ThreadLocal "_Thread_local" "__thread", Inline "inline" "__inline" "__inline__",
    Noreturn "_Noreturn", Alignas "_Alignas" "alignas", Const "const" "__const" "__const__",
    Volatile "volatile" "__volatile" "__volatile__", Restrict "restrict" "__restrict" "__restrict__", Atomic "_Atomic",
    Void "void", Bool "_Bool", Char "char", Short "short", Int "int", Long "long", Float "float", Double "double",
    Signed "signed" "__signed" "__signed__", Unsigned "unsigned",
    Complex "_Complex" "__complex" "__complex__" "_Imaginary", Struct "struct", Union "union", Enum "enum",
    Typeof "typeof" "__typeof" "__typeof__", TypeofUnqual "typeof_unqual" "__typeof_unqual__",
    Attribute "__attribute__" "__attribute", Extension "__extension__", StaticAssert "_Static_assert" "static_assert",

    Sizeof "sizeof", Alignof "_Alignof" "alignof" "__alignof" "__alignof__", Generic "_Generic",
    Real "__real" "__real__", Imaginary "__imag" "__imag__",
    VaArg "__builtin_va_arg", Offsetof "__builtin_offsetof", TypesCompatible "__builtin_types_compatible_p",
}

impl TokenKind {
    /// How a keyword or punctuator is usually written.
    pub fn spelling(self) -> &'static str {
        FIXED_SPELLINGS.iter().find(|&&(_, kind)| kind == self).map_or("", |(spelling, _)| spelling)
    }
}

#[derive(Debug)]
pub struct Spelling<'a> {
    pub bytes: &'a [u8],
    pub index: u32,
    /// The keyword or punctuator spelt this way, else `Identifier`.
    pub kind: TokenKind,
}

/// An interned spelling: equal text means equal address.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a>(pub &'a Spelling<'a>);

impl<'a> Name<'a> {
    pub fn bytes(self) -> &'a [u8] {
        self.0.bytes
    }

    /// The text of an identifier or number, which the lexer has checked to be UTF-8.
    pub fn as_str(self) -> &'a str {
        std::str::from_utf8(self.0.bytes).unwrap_or_default()
    }

    /// The text without the underscores that may surround an attribute's name.
    pub fn bare(self) -> &'a str {
        let text = self.as_str();
        text.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(text)
    }

    pub fn is(self, text: &str) -> bool {
        self.0.bytes == text.as_bytes()
    }
}

impl PartialEq for Name<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name<'_> {}

impl std::hash::Hash for Name<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u32(self.0.index);
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        String::from_utf8_lossy(self.0.bytes).fmt(f)
    }
}

/// A value for each name, found without hashing.
pub struct NameTable<T>(Vec<Option<T>>);

impl<T> Default for NameTable<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> NameTable<T> {
    pub fn get(&self, name: Name) -> Option<T> {
        self.0.get(name.0.index as usize).copied().flatten()
    }

    /// Returns the value that was there.
    pub fn set(&mut self, name: Name, value: Option<T>) -> Option<T> {
        let index = name.0.index as usize;
        if index >= self.0.len() {
            self.0.resize(index + 1, None);
        }
        std::mem::replace(&mut self.0[index], value)
    }
}

/// Names in nested scopes, where an inner meaning hides an outer one until its scope closes.
pub struct Scopes<'a, T> {
    current: NameTable<(T, u32)>,
    hidden: Vec<(Name<'a>, Option<(T, u32)>)>,
    starts: Vec<usize>,
}

impl<T> Default for Scopes<'_, T> {
    fn default() -> Self {
        Self { current: NameTable::default(), hidden: Vec::new(), starts: Vec::new() }
    }
}

impl<'a, T: Copy> Scopes<'a, T> {
    pub fn depth(&self) -> u32 {
        self.starts.len() as u32
    }

    pub fn open(&mut self) {
        self.starts.push(self.hidden.len());
    }

    pub fn close(&mut self) {
        let start = self.starts.pop().unwrap_or(0);
        for (name, outer) in self.hidden.drain(start..).rev() {
            self.current.set(name, outer);
        }
    }

    pub fn declare(&mut self, name: Name<'a>, meaning: T) {
        let outer = self.current.set(name, Some((meaning, self.depth())));
        self.hidden.push((name, outer));
    }

    pub fn get(&self, name: Name) -> Option<T> {
        self.current.get(name).map(|(meaning, _)| meaning)
    }

    /// The meaning, if the innermost scope gave it.
    pub fn get_innermost(&self, name: Name) -> Option<T> {
        self.current
            .get(name)
            .filter(|&(_, depth)| depth == self.depth())
            .map(|(meaning, _)| meaning)
    }

    /// All that the innermost scope declares.
    pub fn innermost(&self) -> impl Iterator<Item = (Name<'a>, T)> {
        self.declared_since(self.starts.last().copied().unwrap_or(0))
    }

    pub fn visible(&self) -> impl Iterator<Item = (Name<'a>, T)> {
        self.declared_since(0)
    }

    fn declared_since(&self, start: usize) -> impl Iterator<Item = (Name<'a>, T)> {
        self.hidden[start..].iter().filter_map(|&(name, _)| Some((name, self.get(name)?)))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: Name<'a>,
    pub loc: Loc,
    pub starts_line: bool,
    pub follows_space: bool,
    /// Found inside the macro that it names, and so never to be expanded.
    pub painted: bool,
}

impl<'a> Token<'a> {
    pub fn new(kind: TokenKind, text: Name<'a>, loc: Loc) -> Self {
        Self { kind, text, loc, starts_line: false, follows_space: false, painted: false }
    }
}

/// The tokens as they were written, with one space wherever there was any.
pub fn spell(tokens: &[Token]) -> Vec<u8> {
    let mut text = Vec::new();
    for token in tokens {
        if token.follows_space && !text.is_empty() {
            text.push(b' ');
        }
        text.extend_from_slice(token.text.bytes());
    }
    text
}
