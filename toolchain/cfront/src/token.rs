//! Preprocessing tokens, which are also the parser's.

use crate::context::Loc;
use crate::names::Name;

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
