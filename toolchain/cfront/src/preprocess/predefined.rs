//! The macros that exist before the first line is read.

use super::definitions::Macro;
use super::{Preprocessor, quote};
use crate::check;
use crate::messages::catalogue as msg;
use crate::names::Name;
use crate::options::{MacroOption, Options};
use crate::token::{Token, TokenKind};
use crate::types::{Floating, Integer};
use sd8516_ir::target;
use std::fmt::{Display, Write};
use std::time::{Duration, SystemTime};

/// A macro whose value is worked out at each use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dynamic {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Defined,
    Pragma,
    HasInclude,
    HasIncludeNext,
    HasEmbed,
    HasAttribute,
    HasStandardAttribute,
    HasBuiltin,
}

impl<'a> Preprocessor<'a> {
    pub(super) fn define_dynamic_macros(&mut self) {
        for (name, dynamic) in [
            ("__FILE__", Dynamic::File),
            ("__FILE_NAME__", Dynamic::FileName),
            ("__BASE_FILE__", Dynamic::BaseFile),
            ("__LINE__", Dynamic::Line),
            ("__COUNTER__", Dynamic::Counter),
            ("__INCLUDE_LEVEL__", Dynamic::IncludeLevel),
            ("__DATE__", Dynamic::Date),
            ("__TIME__", Dynamic::Time),
            ("defined", Dynamic::Defined),
            ("_Pragma", Dynamic::Pragma),
            ("__has_include", Dynamic::HasInclude),
            ("__has_include_next", Dynamic::HasIncludeNext),
            ("__has_embed", Dynamic::HasEmbed),
            ("__has_attribute", Dynamic::HasAttribute),
            ("__has_c_attribute", Dynamic::HasStandardAttribute),
            ("__has_builtin", Dynamic::HasBuiltin),
        ] {
            self.macros.set(self.cx.name(name), Some(self.cx.alloc(Macro::dynamic(dynamic))));
        }
    }

    pub fn is_defined(&self, name: Name) -> bool {
        self.macros.get(name).is_some_and(|definition| definition.dynamic != Some(Dynamic::Defined))
    }

    pub(super) fn expand_dynamic(&mut self, name: Token<'a>, dynamic: Dynamic) -> bool {
        let number = |value: i64| (TokenKind::Number, value.to_string().into_bytes());
        let string = |text: &[u8]| (TokenKind::String, quote(text));
        let here = self.cx.outermost(name.loc);
        let (kind, text) = match dynamic {
            Dynamic::File => string(self.presumed(here).0.bytes()),
            Dynamic::FileName => string(
                self.presumed(here)
                    .0
                    .bytes()
                    .rsplit(|&byte| byte == b'/')
                    .next()
                    .unwrap_or_default(),
            ),
            Dynamic::BaseFile => {
                let sources = self.cx.sources.borrow();
                string(self.main_file.map_or("", |file| sources.file(file).name()).as_bytes())
            }
            Dynamic::Line => number(self.presumed(here).1),
            Dynamic::Counter => {
                self.counter += 1;
                number((self.counter - 1).into())
            }
            Dynamic::IncludeLevel => number(self.files.len() as i64 - 1),
            Dynamic::Date => {
                let now = now();
                string(
                    format!(
                        "{} {:>2} {}",
                        &now[8..11],
                        now[5..7].trim_start_matches('0'),
                        &now[12..16]
                    )
                    .as_bytes(),
                )
            }
            Dynamic::Time => string(&now().as_bytes()[17..25]),
            Dynamic::Defined if !self.in_condition => return false,
            Dynamic::Pragma if self.nesting > 0 => return false,
            Dynamic::Pragma => {
                if let Some(operand) = self.operand(name, false) {
                    let operand = self.expand_all(&operand);
                    self.pragma_operator(name.loc, &operand);
                }
                self.owed_spacing = (name.starts_line, true);
                return true;
            }
            _ => number(self.query(name, dynamic).unwrap_or(0).into()),
        };
        self.pending.push(Token { kind, text: self.cx.intern(&text), ..name });
        true
    }

    /// The unexpanded tokens in the parentheses after `name`.
    fn operand(&mut self, name: Token<'a>, may_be_bare: bool) -> Option<Vec<Token<'a>>> {
        let (mut tokens, mut depth) = (Vec::new(), 0);
        loop {
            let token = self.next_unexpanded();
            match token.kind {
                TokenKind::Identifier if depth == 0 && may_be_bare => return Some(vec![token]),
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen if depth == 1 => return Some(tokens.split_off(1)),
                TokenKind::RightParen if depth > 1 => depth -= 1,
                kind if kind == TokenKind::End || depth == 0 => {
                    self.pending.push(token);
                    return self.fail(name.loc, msg::needs_parentheses(name.text));
                }
                _ => {}
            }
            tokens.push(token);
        }
    }

    fn query(&mut self, name: Token<'a>, query: Dynamic) -> Option<u32> {
        let operand = self.operand(name, query == Dynamic::Defined)?;
        if matches!(query, Dynamic::HasInclude | Dynamic::HasIncludeNext | Dynamic::HasEmbed) {
            let request = self.request(name.loc, &operand)?;
            return Some(match query {
                Dynamic::HasEmbed => self.has_embed(&request),
                _ => self.find(&request, query == Dynamic::HasIncludeNext).is_some().into(),
            });
        }
        let Some(word) =
            operand.last().filter(|last| last.kind == TokenKind::Identifier).map(|last| last.text)
        else {
            return self.fail(name.loc, msg::expected("a name"));
        };
        Some(match query {
            Dynamic::Defined => self.is_defined(word).into(),
            Dynamic::HasBuiltin => check::has_builtin(word).into(),
            Dynamic::HasStandardAttribute if operand.len() == 1 => {
                let standard = [
                    "deprecated",
                    "fallthrough",
                    "maybe_unused",
                    "nodiscard",
                    "noreturn",
                    "reproducible",
                    "unsequenced",
                ];
                if standard.contains(&word.bare()) { 202311 } else { 0 }
            }
            _ => check::has_attribute(word.bare()).into(),
        })
    }
}

/// The time of the build, like `Sun, 06 Nov 1994 08:49:37 GMT`.
fn now() -> String {
    let fixed =
        std::env::var("SOURCE_DATE_EPOCH").ok().and_then(|seconds| seconds.parse::<u32>().ok());
    httpdate::fmt_http_date(fixed.map_or_else(SystemTime::now, |seconds| {
        SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.into())
    }))
}

const FIXED: &str = r#"
#define __SD8516__ 1
#define __ELF__ 1
#define __STDC__ 1
#define __STDC_NO_ATOMICS__ 1
#define __STDC_NO_COMPLEX__ 1
#define __STDC_NO_THREADS__ 1
#define __STDC_UTF_16__ 1
#define __STDC_UTF_32__ 1
#define __STDC_EMBED_NOT_FOUND__ 0
#define __STDC_EMBED_FOUND__ 1
#define __STDC_EMBED_EMPTY__ 2
#define __GNUC__ 4
#define __GNUC_MINOR__ 2
#define __GNUC_PATCHLEVEL__ 1
#define __USER_LABEL_PREFIX__
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __ORDER_PDP_ENDIAN__ 3412
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __FLOAT_WORD_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __CHAR_BIT__ 8
#define __WCHAR_MIN__ (-__WCHAR_MAX__ - 1)
#define __WINT_MIN__ (-__WINT_MAX__ - 1)
#define __SIG_ATOMIC_MIN__ (-__SIG_ATOMIC_MAX__ - 1)
#define __FLT_RADIX__ 2
#define __FLT_EVAL_METHOD__ 0
#define __FINITE_MATH_ONLY__ 0
#define __DECIMAL_DIG__ __LDBL_DECIMAL_DIG__
"#;

struct Definitions(String);

impl Definitions {
    fn define(&mut self, stem: &str, ending: &str, body: impl Display) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.0, "#define __{stem}{ending} {body}");
    }

    fn limits(&mut self, stem: &str, kind: Integer) {
        self.define(stem, "_MAX__", format_args!("{}{}", kind.max(), kind.suffix()));
        if kind.is_signed() || stem == "SIZE" {
            self.define(stem, "_WIDTH__", kind.bits());
        }
    }

    fn typedef(&mut self, stem: &str, kind: Integer) {
        self.define(stem, "_TYPE__", kind.name());
        self.limits(stem, kind);
    }

    /// A signed type of `<stdint.h>` and its unsigned partner.
    fn typedef_pair(&mut self, stem: &str, signed: Integer, has_constants: bool) {
        for (stem, kind) in [(stem, signed), (&format!("U{stem}"), signed.unsigned())] {
            self.typedef(stem, kind);
            if has_constants {
                let paste = if kind.suffix().is_empty() { "" } else { " ## " };
                self.define(stem, "_C(c)", format_args!("c{paste}{}", kind.suffix()));
            }
        }
    }

    fn floating(&mut self, stem: &str, kind: Floating, suffix: &str) {
        macro_rules! facts {
            ($float:ident, $decimal_digits:literal) => {{
                let whole =
                    [$float::MANTISSA_DIGITS as i32, $float::DIGITS as i32, $decimal_digits];
                let exponents =
                    [$float::MIN_EXP, $float::MIN_10_EXP, $float::MAX_EXP, $float::MAX_10_EXP];
                (
                    whole,
                    exponents,
                    [$float::MAX, $float::MIN_POSITIVE, $float::EPSILON, $float::from_bits(1)]
                        .map(f64::from),
                )
            }};
        }
        let (whole, exponents, values) =
            if kind.ir().bits() == 32 { facts!(f32, 9) } else { facts!(f64, 17) };
        for (ending, value) in ["_MANT_DIG__", "_DIG__", "_DECIMAL_DIG__"].into_iter().zip(whole) {
            self.define(stem, ending, value);
        }
        for (ending, value) in ["_MIN_EXP__", "_MIN_10_EXP__", "_MAX_EXP__", "_MAX_10_EXP__"]
            .into_iter()
            .zip(exponents)
        {
            self.define(stem, ending, format_args!("({value})"));
        }
        for (ending, value) in
            ["_MAX__", "_MIN__", "_EPSILON__", "_DENORM_MIN__"].into_iter().zip(values)
        {
            self.define(stem, ending, format_args!("{value:e}{suffix}"));
        }
        for ending in ["_HAS_DENORM__", "_HAS_INFINITY__", "_HAS_QUIET_NAN__"] {
            self.define(stem, ending, 1);
        }
    }
}

/// The predefined macros, under GCC's names.
pub fn text(options: &Options) -> String {
    use Integer::{Int, Long, LongLong, Short, SignedChar};
    let language = options.language;
    let mut out = Definitions(FIXED.into());
    out.define("VERSION", "__", concat!("\"sd8516 ", env!("CARGO_PKG_VERSION"), "\""));
    out.define("STDC_HOSTED", "__", u8::from(language.hosted));
    let month = [(1999, "01"), (2011, "12"), (2017, "10"), (2023, "11")]
        .into_iter()
        .find(|&(year, _)| year == language.year);
    if let Some((year, month)) = month {
        out.define("STDC_VERSION", "__", format_args!("{year}{month}L"));
    }
    for (stem, is_set) in [
        ("STRICT_ANSI", language.strict),
        ("CHAR_UNSIGNED", language.unsigned_char),
        ("GNUC_GNU_INLINE", language.gnu89_inline),
        ("GNUC_STDC_INLINE", !language.gnu89_inline),
        ("OPTIMIZE", options.optimize),
        ("OPTIMIZE_SIZE", options.optimize_size),
        ("ASSEMBLER", options.assembler),
    ] {
        if is_set {
            out.define(stem, "__", 1);
        }
    }
    out.define("BIGGEST_ALIGNMENT", "__", target::MAX_ALIGN);
    for (stem, kind) in [
        ("SCHAR", SignedChar),
        ("SHRT", Short),
        ("INT", Int),
        ("LONG", Long),
        ("LONG_LONG", LongLong),
    ] {
        out.limits(stem, kind);
    }
    for (stem, bits) in [
        ("SHORT", Short.bits()),
        ("INT", Int.bits()),
        ("LONG", Long.bits()),
        ("LONG_LONG", LongLong.bits()),
        ("FLOAT", target::FLOAT.bits()),
        ("DOUBLE", target::DOUBLE.bits()),
        ("LONG_DOUBLE", target::LONG_DOUBLE.bits()),
        ("POINTER", target::POINTER_BYTES * 8),
        ("SIZE_T", Integer::SIZE.bits()),
        ("PTRDIFF_T", Integer::PTRDIFF.bits()),
        ("WCHAR_T", Integer::WCHAR.bits()),
        ("WINT_T", Integer::WCHAR.bits()),
    ] {
        out.define("SIZEOF_", &format!("{stem}__"), bits / 8);
    }
    for (stem, kind) in [
        ("SIZE", Integer::SIZE),
        ("PTRDIFF", Integer::PTRDIFF),
        ("WCHAR", Integer::WCHAR),
        ("WINT", Integer::WCHAR),
        ("CHAR16", Integer::CHAR16),
        ("CHAR32", Integer::CHAR32),
        ("SIG_ATOMIC", Int),
    ] {
        out.typedef(stem, kind);
    }
    out.typedef_pair("INTPTR", Integer::PTRDIFF, false);
    out.typedef_pair("INTMAX", LongLong, true);
    // Portable programs take `int16_t` to be `short`, as it is on larger machines.
    for kind in [SignedChar, Short, Long, LongLong] {
        out.typedef_pair(&format!("INT{}", kind.bits()), kind, true);
        out.typedef_pair(&format!("INT_LEAST{}", kind.bits()), kind, false);
        out.typedef_pair(&format!("INT_FAST{}", kind.bits()), kind.promoted(), false);
    }
    out.floating("FLT", Floating::Float, "F");
    out.floating("DBL", Floating::Double, "");
    out.floating("LDBL", Floating::LongDouble, "L");
    out.0
}

/// `-D`, `-U` and `-include` as directives.
pub fn command_line(options: &Options) -> String {
    let macros = options.macros.iter().map(|option| match option {
        MacroOption::Define(text) => {
            let (name, body) = text.split_once('=').unwrap_or((text, "1"));
            format!("#define {name} {body}")
        }
        MacroOption::Undefine(name) => format!("#undef {name}"),
    });
    let includes =
        options.forced_includes.iter().map(|path| format!("#include \"{}\"", path.display()));
    // The blank line keeps a final backslash from joining two of them.
    macros.chain(includes).map(|line| line.replace(['\n', '\r'], " ") + "\n\n").collect()
}
