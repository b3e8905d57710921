//! Messages, and which warnings the user wants.

pub mod catalogue;

use crate::context::Loc;
use sd8516_diagnostics::Severity;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Warning(Warning),
    Error,
    /// An error after which nothing more is read.
    Fatal,
}

pub struct Message {
    pub level: Level,
    pub text: String,
    pub notes: Vec<(Loc, String)>,
}

impl Message {
    pub fn note(mut self, loc: Loc, text: String) -> Self {
        self.notes.push((loc, text));
        self
    }

    /// Adds "did you mean", if one of the candidates is near to `name`.
    pub fn suggest<'a>(
        mut self,
        name: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        if let Some(near) = sd8516_diagnostics::did_you_mean(name, candidates) {
            self.text += &catalogue::did_you_mean(near);
        }
        self
    }
}

/// What turns a warning on, other than its own name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    Default,
    All,
    Extra,
    OnRequest,
}

macro_rules! warnings {
    ($($group:ident { $($warning:ident $($name:literal)+,)* })*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Warning {
            $($($warning,)*)*
        }

        /// Each warning's group and names: its own, then those that other compilers know it by.
        const WARNINGS: &[(Group, &[&str])] = &[$($((Group::$group, &[$($name),+]),)*)*];
    };
}

warnings! {
    Default {
        ArrayBounds "array-bounds",
        Attributes "attributes" "unknown-attributes" "ignored-attributes",
        ConstantConversion "constant-conversion" "overflow",
        Cpp "cpp" "#warnings",
        Deprecated "deprecated-declarations" "deprecated",
        DiscardedQualifiers "discarded-qualifiers",
        DivisionByZero "division-by-zero" "div-by-zero",
        EmptyBody "empty-body",
        ExcessInitializers "excess-initializers",
        ExtraTokens "extra-tokens" "endif-labels",
        Format "format",
        ImplicitFunction "implicit-function-declaration" "implicit",
        ImplicitInt "implicit-int" "implicit",
        IncompatiblePointers "incompatible-pointer-types",
        IntConversion "int-conversion",
        IntegerOverflow "integer-overflow" "overflow",
        IntToPointer "int-to-pointer-cast",
        MacroRedefined "macro-redefined",
        MissingDeclarations "missing-declarations",
        Multichar "multichar",
        NonPrototype "deprecated-non-prototype",
        OutOfRangeCompare "tautological-constant-out-of-range-compare" "tautological-compare" "type-limits",
        Parentheses "parentheses",
        PointerToInt "pointer-to-int-cast",
        ReturnStackAddress "return-stack-address" "return-local-addr",
        ReturnType "return-type",
        ShiftCount "shift-count-overflow" "shift-count-negative",
        ShiftOverflow "shift-overflow",
        SizeofArrayArgument "sizeof-array-argument",
        StringCompare "string-compare" "address",
        Switch "switch",
        UnknownEscape "unknown-escape-sequence",
        UnusedResult "unused-result",
        UnusedValue "unused-value" "unused",
        Visibility "visibility",
    }
    All {
        PointerSign "pointer-sign",
        Uninitialized "uninitialized",
        UnknownPragmas "unknown-pragmas",
        UnusedFunction "unused-function" "unused",
        UnusedLabel "unused-label" "unused",
        UnusedVariable "unused-variable" "unused",
    }
    Extra {
        SignCompare "sign-compare",
        UnusedParameter "unused-parameter",
        WidenedProduct "widened-product",
    }
    OnRequest {
        Conversion "conversion",
        ImplicitFallthrough "implicit-fallthrough",
        MissingPrototypes "missing-prototypes",
        Shadow "shadow",
        StrictPrototypes "strict-prototypes",
        Undef "undef",
        Vla "vla",
    }
}

impl Warning {
    pub fn name(self) -> &'static str {
        WARNINGS[self as usize].1[0]
    }
}

/// Which warnings are shown, and which are errors. Each set has a bit for each warning.
#[derive(Clone, Copy, Debug)]
pub struct Warnings {
    enabled: u64,
    /// Those asked for or against by name, which `-Wall` and `-Wextra` leave alone.
    named: u64,
    errors: u64,
    /// Those that `-Werror` leaves alone.
    never_errors: u64,
    silenced: bool,
}

fn select(wanted: impl Fn(Group, &[&str]) -> bool) -> u64 {
    WARNINGS
        .iter()
        .enumerate()
        .map(|(bit, &(group, names))| u64::from(wanted(group, names)) << bit)
        .sum()
}

fn named(name: &str) -> u64 {
    let name = name.split('=').next().unwrap_or(name);
    select(|group, names| match name {
        "all" => matches!(group, Group::Default | Group::All),
        "extra" | "" => group == Group::Extra,
        "everything" => true,
        _ => names.contains(&name),
    })
}

impl Default for Warnings {
    fn default() -> Self {
        Self {
            enabled: select(|group, _| group == Group::Default),
            named: 0,
            errors: 0,
            never_errors: 0,
            silenced: false,
        }
    }
}

impl Warnings {
    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        WARNINGS.iter().map(|(_, names)| names[0])
    }

    pub(crate) fn severity(&self, warning: Warning) -> Option<Severity> {
        let bit = 1 << warning as u32;
        let severity = if self.errors & !self.never_errors & bit != 0 {
            Severity::Error
        } else {
            Severity::Warning
        };
        (self.enabled & bit != 0 && !self.silenced).then_some(severity)
    }

    /// Makefiles name many warnings that only other compilers have, so an unknown name is accepted.
    pub(crate) fn apply_flag(&mut self, flag: &str) -> bool {
        self.silenced |= flag == "-w";
        let Some(name) = flag.strip_prefix("-W").filter(|name| !name.contains(',')) else {
            return flag == "-w";
        };
        if let Some(name) = name.strip_prefix("error=") {
            self.set(name, Some(Severity::Error));
        } else if let Some(name) = name.strip_prefix("no-error=") {
            self.never_errors |= named(name);
        } else if name == "error" || name == "no-error" {
            self.errors = if name == "error" { !0 } else { 0 };
        } else if let Some(name) = name.strip_prefix("no-") {
            self.set(name, None);
        } else if matches!(name, "all" | "extra" | "" | "everything") {
            self.enabled |= named(name) & !self.named;
        } else {
            self.enabled |= named(name);
        }
        true
    }

    /// Makes the warnings of this name errors, mere warnings, or nothing.
    pub(crate) fn set(&mut self, name: &str, severity: Option<Severity>) {
        let bits = named(name);
        self.named |= bits;
        self.enabled = if severity.is_some() { self.enabled | bits } else { self.enabled & !bits };
        match severity {
            Some(Severity::Error) => {
                (self.errors, self.never_errors) = (self.errors | bits, self.never_errors & !bits)
            }
            Some(Severity::Warning) => self.never_errors |= bits,
            None => {}
        }
    }
}
