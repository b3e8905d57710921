//! What all stages share while one file is compiled: the arena, the names, the sources and the messages.

use crate::messages::{Level, Message, Warning, Warnings, catalogue as msg};
use crate::names::{Name, Spelling};
use crate::options::Options;
use crate::token::{FIXED_SPELLINGS, TokenKind};
use bumpalo::Bump;
use rustc_hash::FxHashSet;
use sd8516_diagnostics::{Diagnostic, Note, Severity, SourceMap, Span};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;

/// How many macros of a long chain are shown, at each of its ends.
const TRACE_ENDS: usize = 3;
/// Warnings past this many are dropped.
const MOST_WARNINGS: usize = 1000;
const MOST_HINTS: usize = 100;
/// Room for a file and its usual headers.
const USUAL_NAMES: usize = 3500;

/// Where something was spelt, and which use of a macro brought it here (0 for none).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Loc {
    pub span: Span,
    pub expansion: u32,
}

impl Loc {
    pub fn at(span: Span) -> Self {
        Self { span, expansion: 0 }
    }

    /// From here to the end of `last`, if both lie in the same text.
    pub fn to(self, last: Self) -> Self {
        let same_text = self.expansion == last.expansion && self.span.start <= last.span.start;
        if same_text { Self { span: self.span.to(last.span), ..self } } else { self }
    }

    pub fn just_after(self) -> Self {
        Self { span: Span::new(self.span.end, self.span.end), ..self }
    }

    pub fn is_from_macro(self) -> bool {
        self.expansion != 0
    }
}

struct Expansion<'a> {
    name: Name<'a>,
    used_at: Loc,
    /// The use, in a file, that began this chain of expansions.
    outermost: Span,
}

/// What pragmas have asked for over a stretch of source.
#[derive(Clone, Copy)]
pub struct Region {
    pub warnings: Warnings,
    /// The greatest alignment of a member.
    pub pack: Option<u32>,
    pub in_system_header: bool,
}

pub struct Context<'a> {
    pub arena: &'a Bump,
    pub options: &'a Options,
    pub sources: RefCell<SourceMap>,
    names: RefCell<FxHashSet<&'a Spelling<'a>>>,
    /// Half of all tokens are one byte long. These need no hashing.
    one_byte_names: [OnceCell<Name<'a>>; 256],
    expansions: RefCell<Vec<Expansion<'a>>>,
    /// By the offset at which each begins.
    regions: RefCell<BTreeMap<u32, Region>>,
    pub diagnostics: RefCell<Vec<Diagnostic>>,
    errors: Cell<usize>,
    stopped: Cell<bool>,
}

impl<'a> Context<'a> {
    pub fn new(arena: &'a Bump, options: &'a Options, sources: SourceMap) -> Self {
        let mut names = FxHashSet::with_capacity_and_hasher(USUAL_NAMES, Default::default());
        for &(text, kind) in
            FIXED_SPELLINGS.iter().filter(|(text, _)| options.language.reserves(text))
        {
            let (bytes, index) = (text.as_bytes(), names.len() as u32);
            names.insert(&*arena.alloc(Spelling { bytes, index, kind }));
        }
        Self {
            arena,
            options,
            sources: RefCell::new(sources),
            names: RefCell::new(names),
            one_byte_names: [const { OnceCell::new() }; 256],
            expansions: RefCell::default(),
            regions: RefCell::default(),
            diagnostics: RefCell::default(),
            errors: Cell::new(0),
            stopped: Cell::new(false),
        }
    }

    pub fn alloc<T>(&self, value: T) -> &'a T {
        self.arena.alloc(value)
    }

    pub fn slice<T: Copy>(&self, values: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(values)
    }

    #[inline]
    pub fn intern(&self, bytes: &[u8]) -> Name<'a> {
        match *bytes {
            [byte] => *self.one_byte_names[usize::from(byte)].get_or_init(|| self.look_up(bytes)),
            _ => self.look_up(bytes),
        }
    }

    fn look_up(&self, bytes: &[u8]) -> Name<'a> {
        let mut names = self.names.borrow_mut();
        if let Some(&known) = names.get(bytes) {
            return Name(known);
        }
        let (bytes, index) = (self.slice(bytes), names.len() as u32);
        let spelling = self.alloc(Spelling { bytes, index, kind: TokenKind::Identifier });
        names.insert(spelling);
        Name(spelling)
    }

    pub fn name(&self, text: &str) -> Name<'a> {
        self.intern(text.as_bytes())
    }

    /// Every name so far, in no order.
    pub fn names(&self) -> Vec<Name<'a>> {
        self.names.borrow().iter().copied().map(Name).collect()
    }

    /// Records a use of a macro, and returns the number for its tokens' [`Loc`]s.
    pub fn begin_expansion(&self, name: Name<'a>, used_at: Loc) -> u32 {
        let outermost = self.outermost(used_at);
        let mut expansions = self.expansions.borrow_mut();
        expansions.push(Expansion { name, used_at, outermost });
        expansions.len() as u32
    }

    /// The place in a file that a reader would point to: for text from a macro, where the macro is used.
    pub fn outermost(&self, loc: Loc) -> Span {
        if loc.is_from_macro() {
            self.expansions.borrow()[loc.expansion as usize - 1].outermost
        } else {
            loc.span
        }
    }

    pub fn begin_region(&self, offset: u32, region: Region) {
        self.regions.borrow_mut().insert(offset, region);
    }

    pub fn region(&self, loc: Loc) -> Region {
        let regions = self.regions.borrow();
        let found = regions.range(..=self.outermost(loc).start).next_back();
        found.map_or(
            Region { warnings: self.options.warnings, pack: None, in_system_header: false },
            |(_, r)| *r,
        )
    }

    /// Whether a warning would be shown. Worth asking where its message would often be built in vain.
    pub fn warns(&self, warning: Warning, loc: Loc) -> bool {
        self.region(loc).warnings.severity(warning).is_some()
    }

    /// Looking through all names for a hint is slow, and nobody reads that far.
    pub fn is_worth_hinting(&self) -> bool {
        self.diagnostics.borrow().len() < MOST_HINTS
    }

    pub fn error_count(&self) -> usize {
        self.errors.get()
    }

    pub fn has_errors(&self) -> bool {
        self.errors.get() > 0
    }

    /// Whether going on would only bury the cause in further messages.
    pub fn has_stopped(&self) -> bool {
        self.stopped.get()
    }

    #[cold]
    pub fn report(&self, loc: Loc, message: Message) {
        if self.has_stopped() {
            return;
        }
        let (severity, flag) = match message.level {
            Level::Error | Level::Fatal => (Severity::Error, None),
            Level::Warning(warning) => {
                let region = self.region(loc);
                match region.warnings.severity(warning) {
                    Some(Severity::Warning) if self.diagnostics.borrow().len() >= MOST_WARNINGS => {
                        return;
                    }
                    Some(severity) if !region.in_system_header => (severity, Some(warning.name())),
                    _ => return,
                }
            }
        };
        let mut notes = self.macro_trace(loc);
        notes.extend(
            message
                .notes
                .into_iter()
                .map(|(loc, message)| Note { span: self.outermost(loc), message }),
        );
        let span = self.outermost(loc);
        let mut diagnostics = self.diagnostics.borrow_mut();
        // One mistake often upsets several rules. The first to notice says it best.
        if diagnostics.last().is_some_and(|last| {
            last.span == span && (last.is_error() || last.message == message.text)
        }) {
            return;
        }
        diagnostics.push(Diagnostic { severity, message: message.text, span, flag, notes });
        self.errors.set(self.errors.get() + usize::from(severity == Severity::Error));
        self.stopped.set(message.level == Level::Fatal);
        drop(diagnostics);
        if severity == Severity::Error
            && !span.is_none()
            && self.errors.get() == self.options.error_limit
        {
            self.report(Loc::default(), msg::too_many_errors());
        }
    }

    /// Puts the messages from `first` on in the order of the text, whichever stage found them.
    pub fn sort_messages(&self, first: usize) {
        let sources = self.sources.borrow();
        let file = |diagnostic: &Diagnostic| sources.file_at(diagnostic.span.start);
        for run in self.diagnostics.borrow_mut()[first..].chunk_by_mut(|a, b| file(a) == file(b)) {
            run.sort_by_key(|diagnostic| diagnostic.span.start);
        }
    }

    fn macro_trace(&self, mut loc: Loc) -> Vec<Note> {
        let expansions = self.expansions.borrow();
        let mut notes = Vec::new();
        while loc.is_from_macro() {
            let expansion = &expansions[loc.expansion as usize - 1];
            notes.push(Note { span: loc.span, message: msg::expanded_from(expansion.name) });
            loc = expansion.used_at;
        }
        notes.reverse();
        if notes.len() > 2 * TRACE_ENDS {
            notes.drain(TRACE_ENDS..notes.len() - TRACE_ENDS);
        }
        notes
    }
}
