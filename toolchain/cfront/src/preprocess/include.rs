//! Finding and reading the files that `#include` and `#embed` name.

use super::Preprocessor;
use super::definitions::parenthesized;
use crate::context::Loc;
use crate::limits;
use crate::messages::catalogue as msg;
use crate::names::Name;
use crate::token::{Token, TokenKind, spell};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

/// The folder that messages show built-in headers in.
const BUILT_IN_FOLDER: &str = "<sd8516>";
/// An `#embed` longer than this passes to the parser as one token.
const BULK_EMBED: usize = 256;

/// How far a file has kept to the shape `#ifndef NAME … #endif`, which need not be read while `NAME` is defined.
#[derive(Clone, Copy)]
pub enum Guard<'a> {
    Unknown,
    Open(Name<'a>),
    Closed(Name<'a>),
    Absent,
}

pub struct Header {
    pub path: PathBuf,
    built_in: Option<&'static str>,
    /// Where in the search path `#include_next` goes on from.
    next_search: usize,
    pub is_system: bool,
}

impl Header {
    pub fn named(path: PathBuf) -> Self {
        Self { path, built_in: None, next_search: 0, is_system: false }
    }

    /// The same for all paths that lead to one file.
    pub fn identity(&self) -> PathBuf {
        let on_disk = self.built_in.is_none().then(|| self.path.canonicalize().ok());
        on_disk.flatten().unwrap_or_else(|| self.path.clone())
    }
}

/// A file's name as a directive gives it, and what follows it on the line.
pub struct Request<'a> {
    name: String,
    angled: bool,
    loc: Loc,
    rest: Vec<Token<'a>>,
}

#[derive(Default)]
struct EmbedParameters<'t, 'a> {
    limit: Option<u64>,
    prefix: &'t [Token<'a>],
    suffix: &'t [Token<'a>],
    if_empty: &'t [Token<'a>],
}

impl<'a> Preprocessor<'a> {
    pub(super) fn request(&mut self, directive: Loc, line: &[Token<'a>]) -> Option<Request<'a>> {
        let is_direct = line
            .first()
            .is_some_and(|first| matches!(first.kind, TokenKind::String | TokenKind::Less));
        let line = if is_direct { line.to_vec() } else { self.expand_all(line) };
        let length = match line.first().map(|first| first.kind) {
            Some(TokenKind::String) => Some(1),
            Some(TokenKind::Less) => {
                line.iter().position(|token| token.kind == TokenKind::Greater).map(|at| at + 1)
            }
            _ => None,
        };
        let (spelt, rest) = line.split_at(length.unwrap_or(0));
        let [open @ (b'"' | b'<'), ref name @ .., _] = spell(spelt)[..] else {
            return self.fail(
                line.first().map_or(directive, |first| first.loc),
                msg::expected("\"FILE\" or <FILE>"),
            );
        };
        // Programs written on Windows part folders with a backslash.
        let name = String::from_utf8_lossy(name.trim_ascii()).replace('\\', "/");
        Some(Request { name, angled: open == b'<', loc: spelt[0].loc, rest: rest.to_vec() })
    }

    pub(super) fn find(&self, request: &Request, after_current: bool) -> Option<Header> {
        let options = self.cx.options;
        let current = &self.files.last()?.header;
        let start = if after_current { current.next_search } else { 0 };
        if !request.angled && start == 0 {
            let beside = current.path.with_file_name(&request.name);
            let found = match beside.strip_prefix(BUILT_IN_FOLDER) {
                Ok(name) => self.built_in_header(&name.to_string_lossy()),
                Err(_) => beside.is_file().then(|| Header::named(beside)),
            };
            if found.is_some() && !after_current {
                return found;
            }
        }
        let first_system = options.quote_dirs.len() + options.include_dirs.len();
        let folders = options
            .quote_dirs
            .iter()
            .chain(&options.include_dirs)
            .chain(&options.system_dirs)
            .enumerate();
        folders
            .skip(start.max(if request.angled { options.quote_dirs.len() } else { 0 }))
            .map(|(index, folder)| (index, folder.join(&request.name)))
            .chain(
                Path::new(&request.name).is_absolute().then(|| (0, PathBuf::from(&request.name))),
            )
            .find(|(_, path)| path.is_file())
            .map(|(index, path)| Header {
                next_search: index + 1,
                is_system: index >= first_system
                    && first_system + options.system_dirs.len() > index,
                ..Header::named(path)
            })
            .or_else(|| self.built_in_header(&request.name))
    }

    fn built_in_header(&self, name: &str) -> Option<Header> {
        let (_, text) =
            self.cx.options.system_headers.iter().find(|(header, _)| *header == name)?;
        Some(Header {
            built_in: Some(text),
            is_system: true,
            ..Header::named(Path::new(BUILT_IN_FOLDER).join(name))
        })
    }

    fn find_or_fail(&self, request: &Request, after_current: bool) -> Option<Header> {
        self.find(request, after_current).or_else(|| {
            let beside = self.files.last()?.header.path.with_file_name(".");
            let neighbours = beside.read_dir().into_iter().flatten().flatten().take(1000);
            let neighbours: Vec<String> =
                neighbours.filter_map(|entry| entry.file_name().into_string().ok()).collect();
            let built_in = self.cx.options.system_headers.iter().map(|&(name, _)| name);
            let message = msg::file_not_found(&request.name);
            if neighbours.contains(&request.name) {
                return self.fail(
                    request.loc,
                    message.note(Loc::default(), msg::use_quotes(&request.name)),
                );
            }
            self.fail(
                request.loc,
                message
                    .suggest(&request.name, built_in.chain(neighbours.iter().map(|name| &**name))),
            )
        })
    }

    fn read(&mut self, header: &Header, loc: Loc) -> Option<Cow<'static, [u8]>> {
        let length = header.built_in.map_or_else(
            || header.path.metadata().map_or(0, |file| file.len()),
            |text| text.len() as u64,
        );
        self.includes += 1;
        self.source_bytes += length;
        if self.includes > limits::INCLUDES
            || self.source_bytes > limits::SOURCE_BYTES
            || length + limits::SOURCE_BYTES > self.cx.sources.borrow().room() as u64
        {
            return self
                .fail(loc, msg::too_much_source(limits::INCLUDES, limits::SOURCE_BYTES >> 20));
        }
        if let Some(text) = header.built_in {
            return Some(text.as_bytes().into());
        }
        self.dependencies.push(header.path.clone());
        match std::fs::read(&header.path) {
            Ok(text) => Some(text.into()),
            Err(error) => self.fail(loc, msg::cannot_read(header.path.display(), error)),
        }
    }

    pub(super) fn include(&mut self, directive: Token<'a>, line: &[Token<'a>]) -> Option<()> {
        let request = self.request(directive.loc, line)?;
        self.expect_no_more(directive, &request.rest);
        let header = self.find_or_fail(&request, directive.text.is("include_next"))?;
        self.enter(header, request.loc)
    }

    pub(super) fn include_system_header(&mut self, name: &str) -> Option<()> {
        self.enter(self.built_in_header(name)?, Loc::default())
    }

    fn enter(&mut self, header: Header, loc: Loc) -> Option<()> {
        let is_guarded = self.guards.get(&header.path).is_some_and(|&name| self.is_defined(name));
        // Finding a file's identity takes a system call for each folder on its path.
        if is_guarded || (!self.read_once.is_empty() && self.read_once.contains(&header.identity()))
        {
            return Some(());
        }
        if self.files.len() > limits::INCLUDE_DEPTH {
            return self.fail(loc, msg::includes_too_deep(limits::INCLUDE_DEPTH));
        }
        let text = self.read(&header, loc)?;
        let included_from = self.cx.outermost(loc);
        let file = self.cx.sources.borrow_mut().add_included(&header.path, text, included_from);
        self.open(file, header);
        Some(())
    }

    /// Fails with the first token that is not a known parameter.
    fn embed_parameters<'t>(
        &mut self,
        mut rest: &'t [Token<'a>],
    ) -> Result<EmbedParameters<'t, 'a>, Token<'a>> {
        let mut parameters = EmbedParameters::default();
        while let [name, after @ ..] = rest {
            let inside = parenthesized(after).ok_or(*name)?;
            match name.text.bare() {
                "limit" => {
                    let limit =
                        self.evaluate(name.loc, inside).and_then(|limit| u64::try_from(limit).ok());
                    parameters.limit = Some(limit.ok_or(*name)?);
                }
                "prefix" => parameters.prefix = inside,
                "suffix" => parameters.suffix = inside,
                "if_empty" => parameters.if_empty = inside,
                _ => return Err(*name),
            }
            rest = &after[inside.len() + 2..];
        }
        Ok(parameters)
    }

    /// The value of `__has_embed`: not found, found, or empty.
    pub(super) fn has_embed(&mut self, request: &Request<'a>) -> u32 {
        let (Some(header), Ok(parameters)) =
            (self.find(request, false), self.embed_parameters(&request.rest))
        else {
            return 0;
        };
        let is_empty = header.path.metadata().is_ok_and(|file| file.len() == 0);
        if is_empty || parameters.limit == Some(0) { 2 } else { 1 }
    }

    pub(super) fn embed(&mut self, directive: Token<'a>, line: &[Token<'a>]) -> Option<()> {
        let request = self.request(directive.loc, line)?;
        let parameters = match self.embed_parameters(&request.rest) {
            Ok(parameters) => parameters,
            Err(token) => return self.fail(token.loc, msg::bad_embed_parameter(token.text)),
        };
        let contents = self.read(&self.find_or_fail(&request, false)?, request.loc)?;
        let bytes =
            &contents[..parameters.limit.unwrap_or(u64::MAX).min(contents.len() as u64) as usize];
        if bytes.len() as u64 > limits::OBJECT_BYTES {
            return self.fail(request.loc, msg::object_too_large(&request.name, bytes.len()));
        }
        let token = |kind, text: &[u8]| Token::new(kind, self.cx.intern(text), request.loc);
        let number = |byte: &u8| token(TokenKind::Number, byte.to_string().as_bytes());
        let values = match bytes {
            // The ends stay numbers, since an operator may stand beside them.
            [first, middle @ .., last] if bytes.len() > BULK_EMBED && !self.printing => {
                vec![number(first), token(TokenKind::Bytes, middle), number(last)]
            }
            _ => bytes.iter().map(number).collect(),
        };
        let comma = token(TokenKind::Comma, b",");
        let list: Vec<Token> =
            values.into_iter().flat_map(|value| [comma, value]).skip(1).collect();
        let parts = if bytes.is_empty() {
            [parameters.if_empty, &[], &[]]
        } else {
            [parameters.prefix, &list, parameters.suffix]
        };
        self.pending.extend(parts.concat().iter().rev());
        self.owed_spacing = (true, true);
        Some(())
    }
}
