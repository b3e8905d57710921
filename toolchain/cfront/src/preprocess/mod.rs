//! The preprocessor: a stream of tokens with directives obeyed and macros expanded.
//!
//! Tokens come from a stack of open files. A macro's expansion is pushed on `pending`, which is read first, above a
//! marker that lets the macro be expanded again once the marker is reached.

mod condition;
mod definitions;
mod directives;
mod expansion;
mod include;
pub mod lexer;
mod pragmas;
mod predefined;
mod print;

use crate::context::{Context, Loc, Region};
use crate::limits;
use crate::messages::catalogue as msg;
use crate::names::{Name, NameTable};
use crate::token::{Token, TokenKind};
use definitions::Macro;
use include::{Guard, Header};
use lexer::Lexer;
use rustc_hash::{FxHashMap, FxHashSet};
use sd8516_diagnostics::{FileId, Span};
use std::path::PathBuf;

struct OpenFile<'a> {
    lexer: Lexer<'a>,
    header: Header,
    conditions: Vec<Condition>,
    guard: Guard<'a>,
    in_system_header: bool,
}

/// An `#if` whose `#endif` is still to come.
struct Condition {
    loc: Loc,
    was_taken: bool,
    had_else: bool,
}

pub struct Preprocessor<'a> {
    cx: &'a Context<'a>,
    files: Vec<OpenFile<'a>>,
    /// Tokens to be read before the file's, last first.
    pending: Vec<Token<'a>>,
    /// Empty lists whose memory the next expansion can use.
    spare_lists: Vec<Vec<Token<'a>>>,
    macros: NameTable<&'a Macro<'a>>,
    /// `starts_line` and `follows_space` of a macro's name, owed to the next token.
    owed_spacing: (bool, bool),
    /// How many more tokens macros may make.
    allowance: u64,
    most_allowance: u64,
    nesting: u32,
    in_condition: bool,
    /// The result is text, so pragmas are kept.
    printing: bool,
    counter: u32,
    region: Region,
    pushed_macros: FxHashMap<Name<'a>, Vec<Option<&'a Macro<'a>>>>,
    pushed_warnings: Vec<crate::messages::Warnings>,
    pushed_packs: Vec<Option<u32>>,
    /// Headers that need not be read again while a macro is defined.
    guards: FxHashMap<PathBuf, Name<'a>>,
    /// The identities of those that say `#pragma once`.
    read_once: FxHashSet<PathBuf>,
    includes: usize,
    source_bytes: u64,
    main_file: Option<FileId>,
    /// The files that were read from disk.
    pub dependencies: Vec<PathBuf>,
    end: Token<'a>,
}

impl<'a> Preprocessor<'a> {
    /// A preprocessor that has read the predefined macros, and nothing else.
    fn new(cx: &'a Context<'a>) -> Self {
        let mut this = Self {
            cx,
            files: Vec::new(),
            pending: Vec::new(),
            spare_lists: Vec::new(),
            macros: NameTable::default(),
            owed_spacing: (false, false),
            allowance: limits::EXPANSION,
            most_allowance: limits::EXPANSION,
            nesting: 0,
            in_condition: false,
            printing: false,
            counter: 0,
            region: Region { warnings: cx.options.warnings, pack: None, in_system_header: false },
            pushed_macros: FxHashMap::default(),
            pushed_warnings: Vec::new(),
            pushed_packs: Vec::new(),
            guards: FxHashMap::default(),
            read_once: FxHashSet::default(),
            includes: 0,
            source_bytes: 0,
            main_file: None,
            dependencies: Vec::new(),
            end: Token::new(TokenKind::End, cx.name(""), Loc::default()),
        };
        this.define_dynamic_macros();
        this.open_text("<built-in>", predefined::text(cx.options));
        this.next();
        this
    }

    pub fn for_file(cx: &'a Context<'a>, file: FileId) -> Self {
        let mut this = Self::new(cx);
        this.main_file = Some(file);
        let source = cx.sources.borrow().file(file).clone();
        this.source_bytes = source.text().len() as u64;
        this.open(file, Header::named(source.path().to_owned()));
        this.open_text("<command line>", predefined::command_line(cx.options));
        this
    }

    /// Reads one system header on its own, whatever the program has defined.
    pub fn for_system_header(cx: &'a Context<'a>, name: &str) -> Self {
        let mut this = Self::new(cx);
        this.include_system_header(name);
        this
    }

    fn open_text(&mut self, name: &str, text: String) {
        let file = self.cx.sources.borrow_mut().add(name, text.into_bytes());
        self.open(file, Header::named(name.into()));
    }

    fn open(&mut self, file: FileId, header: Header) {
        let source = self.cx.sources.borrow().file(file).clone();
        let text = self.cx.slice(source.text());
        if matches!(text, [_, 0, _, 0, ..] | [0, _, 0, _, ..]) {
            self.cx.report(Loc::at(source.span(0..0)), msg::utf16_source());
        }
        let in_system_header = header.is_system || self.region.in_system_header;
        let lexer = Lexer::new(self.cx, text, source.start());
        self.files.push(OpenFile {
            lexer,
            header,
            conditions: Vec::new(),
            guard: Guard::Unknown,
            in_system_header,
        });
        self.begin_region();
    }

    /// Makes the present pragmas hold from the reading position on.
    fn begin_region(&mut self) {
        self.region.in_system_header = self.files.last().is_some_and(|file| file.in_system_header);
        if let Some(file) = self.files.last() {
            self.cx.begin_region(file.lexer.offset(), self.region);
        }
    }

    /// The next fully expanded token. At the end, `End` for ever.
    pub fn next(&mut self) -> Token<'a> {
        loop {
            let mut token = self.next_unexpanded();
            token.starts_line |= self.owed_spacing.0;
            token.follows_space |= self.owed_spacing.1;
            self.owed_spacing = (false, false);
            match self.macro_named_by(&token) {
                Some(definition) if !token.painted && self.expand(token, definition) => {}
                _ => return token,
            }
        }
    }

    fn macro_named_by(&self, token: &Token) -> Option<&'a Macro<'a>> {
        if token.kind == TokenKind::Identifier { self.macros.get(token.text) } else { None }
    }

    fn next_unexpanded(&mut self) -> Token<'a> {
        while !self.cx.has_stopped() {
            if let Some(mut token) = self.pending.pop() {
                if token.kind != TokenKind::EndOfMacro {
                    token.painted |= self
                        .macro_named_by(&token)
                        .is_some_and(|definition| definition.is_expanding.get());
                    return token;
                }
                if let Some(definition) = self.macros.get(token.text) {
                    definition.is_expanding.set(false);
                }
                continue;
            }
            let Some(file) = self.files.last_mut() else { break };
            let token = file.lexer.next();
            match token.kind {
                TokenKind::Hash if token.starts_line => _ = self.directive(token),
                TokenKind::End => self.close_file(token),
                _ => {
                    if file.conditions.is_empty() {
                        file.guard = Guard::Absent;
                    }
                    self.most_allowance += limits::SAVED_PER_TOKEN;
                    self.allowance =
                        self.most_allowance.min(self.allowance + limits::EXPANSION_PER_TOKEN);
                    return token;
                }
            }
        }
        self.end
    }

    fn close_file(&mut self, end: Token<'a>) {
        let Some(file) = self.files.pop() else { return };
        if let Some(condition) = file.conditions.last() {
            self.cx.report(condition.loc, msg::unterminated_condition());
        } else if let Guard::Closed(name) = file.guard {
            self.guards.insert(file.header.path, name);
        }
        self.end = end;
        self.begin_region();
    }

    /// Expands `tokens` as if nothing followed them.
    fn expand_all(&mut self, tokens: &[Token<'a>]) -> Vec<Token<'a>> {
        let mut expanded = self.new_list();
        let Some(last) = tokens.last() else { return expanded };
        if self.nesting == limits::NESTING {
            self.cx.report(last.loc, msg::nested_too_deeply(limits::NESTING));
        }
        self.nesting += 1;
        let owed_spacing = std::mem::take(&mut self.owed_spacing);
        self.pending.push(Token { kind: TokenKind::End, ..*last });
        self.pending.extend(tokens.iter().rev());
        expanded.extend(std::iter::from_fn(|| {
            Some(self.next()).filter(|token| token.kind != TokenKind::End)
        }));
        self.owed_spacing = owed_spacing;
        self.nesting -= 1;
        expanded
    }

    fn new_list(&mut self) -> Vec<Token<'a>> {
        self.spare_lists.pop().unwrap_or_default()
    }

    fn keep_spare(&mut self, mut list: Vec<Token<'a>>) {
        list.clear();
        self.spare_lists.push(list);
    }

    /// The file name and line of a place, as `#line` would have them.
    fn presumed(&self, span: Span) -> (Name<'a>, i64) {
        let sources = self.cx.sources.borrow();
        let place = sources.presumed(span).unwrap_or_default();
        (self.cx.name(place.name), place.line.into())
    }
}

/// `text` as a string literal.
fn quote(text: &[u8]) -> Vec<u8> {
    let mut literal = vec![b'"'];
    escape_into(&mut literal, text);
    literal.push(b'"');
    literal
}

fn escape_into(literal: &mut Vec<u8>, text: &[u8]) {
    for &byte in text {
        match byte {
            b'"' | b'\\' => literal.extend([b'\\', byte]),
            b'\n' => literal.extend(b"\\n"),
            _ => literal.push(byte),
        }
    }
}
