//! What the system headers would have declared, for programs that leave an `#include` out.
//!
//! The headers are the only place where the library's prototypes are written. One is parsed only if its text
//! mentions the name that is wanted.

use super::Checker;
use crate::ast::Declaration;
use crate::context::Context;
use crate::names::Name;
use crate::parse::Parser;
use crate::preprocess::Preprocessor;
use crate::tree::Global;
use rustc_hash::FxHashMap;

/// The headers of the game library. Its names are not reserved, so a program may have its own.
const UNRESERVED: [&str; 2] = ["sd8516", "vc3"];

#[derive(Default)]
pub struct Library<'a> {
    headers: FxHashMap<&'static str, Header<'a>>,
    functions: FxHashMap<Name<'a>, Option<&'a Global<'a>>>,
    /// This checker is itself reading a header for another.
    is_inside: bool,
}

/// A system header, read on its own.
pub struct Header<'a> {
    preprocessor: Preprocessor<'a>,
    declarations: Box<Checker<'a>>,
}

impl<'a> Header<'a> {
    pub fn read(cx: &'a Context<'a>, file: &str) -> Self {
        let mut parser = Parser::new(cx, Preprocessor::for_system_header(cx, file));
        let mut declarations = Box::new(Checker::new(cx));
        declarations.library.is_inside = true;
        while let Some(declaration) = parser.next_declaration() {
            match declaration {
                Declaration::Function(function) => declarations.declaration(&Declaration::Objects(
                    &function.specifiers,
                    cx.slice(&[(function.declarator, None)]),
                )),
                _ => declarations.declaration(&declaration),
            }
        }
        Header { preprocessor: parser.preprocessor, declarations }
    }

    pub fn defines(&self, name: Name<'a>) -> bool {
        self.preprocessor.is_defined(name) || self.declarations.symbols.get(name).is_some()
    }
}

impl<'a> Checker<'a> {
    /// The first of the system headers that mention `name`, or are called `also`, in which `find` finds something.
    fn search_headers<R>(
        &mut self,
        name: Name<'a>,
        also: &str,
        find: impl Fn(&'static str, &Header<'a>) -> Option<R>,
    ) -> Option<R> {
        if self.library.is_inside {
            return None;
        }
        let (cx, finder) = (self.cx, memchr::memmem::Finder::new(name.bytes()));
        let is_word = |text: &[u8], at: usize| {
            text.get(at).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let mentions = |text: &[u8]| {
            finder.find_iter(text).any(|at| {
                !is_word(text, at.wrapping_sub(1)) && !is_word(text, at + name.bytes().len())
            })
        };
        let mut candidates: Vec<_> = cx
            .options
            .system_headers
            .iter()
            .filter(|(header, text)| {
                header.ends_with(".h") && (mentions(text.as_bytes()) || *header == also)
            })
            .collect();
        // A small header is more likely the name's own than one that merely includes it.
        candidates.sort_by_key(|(header, text)| {
            (*header != also, header.contains('/') || *header == "tgmath.h", text.len())
        });
        candidates.into_iter().find_map(|&(header, _)| {
            let parsed =
                self.library.headers.entry(header).or_insert_with(|| Header::read(cx, header));
            find(header, parsed)
        })
    }

    /// The standard library's declaration of a function.
    pub(super) fn library_function(&mut self, name: Name<'a>) -> Option<&'a Global<'a>> {
        if let Some(&known) = self.library.functions.get(&name) {
            return known;
        }
        let found = self.search_headers(name, "", |file, header| {
            let is_reserved = !UNRESERVED.iter().any(|prefix| file.starts_with(prefix));
            header.declarations.linked.get(name).filter(|global| {
                is_reserved && global.ty().is_function() && !global.state.borrow().is_static
            })
        });
        self.library.functions.insert(name, found);
        found
    }

    pub(super) fn header_that_defines(&mut self, name: Name<'a>) -> Option<&'static str> {
        // Many headers share the names of <stddef.h>, so it may take them from a common one.
        self.search_headers(name, "stddef.h", |file, header| header.defines(name).then_some(file))
    }
}
