//! The token stream as text, for `-E`.

use super::lexer::scan;
use super::{Preprocessor, quote};
use crate::token::{Token, TokenKind};

/// A gap of more lines than this is bridged by a marker rather than by blank lines.
const LONGEST_GAP: i64 = 8;

impl Preprocessor<'_> {
    /// A `#define` for each macro, in order of name.
    pub fn print_macros(&self) -> Vec<u8> {
        let names = self.cx.names().into_iter();
        let mut lines: Vec<_> =
            names.filter_map(|name| self.macros.get(name)?.as_directive(self.cx, name)).collect();
        lines.sort();
        lines.concat()
    }

    pub fn print(&mut self) -> Vec<u8> {
        self.printing = true;
        let options = self.cx.options;
        let mut out = Vec::new();
        let mut place = None;
        let mut previous: Option<Token> = None;
        loop {
            let token = self.next();
            if token.kind == TokenKind::End {
                out.extend(previous.map(|_| b'\n'));
                return out;
            }
            let is_pragma = |token: Token| token.kind == TokenKind::Pragma;
            match previous {
                Some(previous)
                    if !token.starts_line && !is_pragma(token) && !is_pragma(previous) =>
                {
                    if token.follows_space || would_join(previous, token) {
                        out.push(b' ');
                    }
                }
                _ => {
                    let span = self.cx.outermost(token.loc);
                    let (file, line) = self.presumed(span);
                    let gap = place
                        .filter(|&(last_file, _)| last_file == file)
                        .map(|(_, last_line)| line - last_line);
                    match gap {
                        Some(gap @ 1..=LONGEST_GAP) if options.line_markers => {
                            out.resize(out.len() + gap as usize, b'\n')
                        }
                        _ => {
                            out.extend(previous.map(|_| b'\n'));
                            if options.line_markers {
                                out.extend(
                                    [format!("# {line} ").as_bytes(), &quote(file.bytes()), b"\n"]
                                        .concat(),
                                );
                            }
                        }
                    }
                    place = Some((file, line));
                    let column = self
                        .cx
                        .sources
                        .borrow()
                        .position(span)
                        .map_or(1, |position| position.column);
                    if is_pragma(token) {
                        out.extend(b"#pragma ");
                    } else if token.starts_line {
                        out.resize(out.len() + column as usize - 1, b' ');
                    }
                }
            }
            out.extend(token.text.bytes());
            previous = Some(token);
        }
    }
}

/// Whether two tokens that a macro brought together would be read as something else without a space.
fn would_join(left: Token, right: Token) -> bool {
    let were_adjacent =
        left.loc.expansion == right.loc.expansion && left.loc.span.end == right.loc.span.start;
    !were_adjacent
        && ((left.kind, right.kind) == (TokenKind::Dot, TokenKind::Dot)
            || scan(&[left.text.bytes(), right.text.bytes()].concat()).1 != left.text.bytes().len())
}
