//! `#pragma` and `_Pragma`.

use super::Preprocessor;
use super::lexer::Unread;
use crate::context::Loc;
use crate::literal;
use crate::messages::catalogue as msg;
use crate::token::{Token, TokenKind, spell};
use sd8516_diagnostics::Severity;

impl<'a> Preprocessor<'a> {
    /// `_Pragma("…")`
    pub(super) fn pragma_operator(&mut self, loc: Loc, operand: &[Token<'a>]) {
        let [literal @ Token { kind: TokenKind::String, .. }] = operand else {
            return self.cx.report(loc, msg::expected("a string literal"));
        };
        let mut bytes = literal::split_quoted(literal.text.bytes()).1.iter().copied().peekable();
        let mut text = Vec::new();
        while let Some(byte) = bytes.next() {
            text.push(
                bytes.next_if(|next| byte == b'\\' && matches!(next, b'"' | b'\\')).unwrap_or(byte),
            );
        }
        let line = Unread { text: self.cx.slice(&text), base: literal.loc.span.start };
        self.pragma(loc, &line.tokens(self.cx));
    }

    pub(super) fn pragma(&mut self, loc: Loc, line: &[Token<'a>]) {
        let words: Vec<&str> = line.iter().map(|token| token.text.as_str()).collect();
        match words[..] {
            ["once"] => {
                self.read_once.extend(self.files.last().map(|file| file.header.identity()));
                return;
            }
            ["push_macro", "(", _, ")"] => {
                let name = self.string_contents(&line[2]);
                self.pushed_macros.entry(name).or_default().push(self.macros.get(name));
            }
            ["pop_macro", "(", _, ")"] => {
                let name = self.string_contents(&line[2]);
                if let Some(definition) = self.pushed_macros.get_mut(&name).and_then(Vec::pop) {
                    if let Some(definition) = definition {
                        definition.is_expanding.set(false);
                    }
                    self.macros.set(name, definition);
                }
            }
            ["GCC" | "clang", "diagnostic", "push"] => {
                self.pushed_warnings.push(self.region.warnings)
            }
            ["GCC" | "clang", "diagnostic", "pop"] => {
                self.region.warnings =
                    self.pushed_warnings.pop().unwrap_or(self.cx.options.warnings);
            }
            ["GCC" | "clang", "diagnostic", action @ ("ignored" | "warning" | "error"), flag] => {
                let severity = if action == "error" { Severity::Error } else { Severity::Warning };
                if let Some(name) = flag.trim_matches('"').strip_prefix("-W") {
                    self.region.warnings.set(name, (action != "ignored").then_some(severity));
                }
            }
            ["GCC" | "clang", "system_header"] => {
                if let Some(file) = self.files.last_mut() {
                    file.in_system_header = true;
                }
            }
            ["GCC", "error", _] => {
                self.cx.report(loc, msg::user_error(self.string_contents(&line[2])))
            }
            ["GCC", "warning", _] | ["message", "(", _, ")"] => {
                self.cx.report(loc, msg::user_warning(self.string_contents(&line[2])));
            }
            ["message", _] => {
                self.cx.report(loc, msg::user_warning(self.string_contents(&line[1])))
            }
            ["pack", "(", ref arguments @ .., ")"] => self.pragma_pack(arguments),
            [] | ["STDC" | "region" | "endregion", ..] => {}
            _ => self.cx.report(loc, msg::unknown_pragma()),
        }
        self.begin_region();
        if self.printing {
            self.pending.push(Token::new(TokenKind::Pragma, self.cx.intern(&spell(line)), loc));
        }
    }

    fn pragma_pack(&mut self, arguments: &[&str]) {
        match arguments.first() {
            Some(&"push") => self.pushed_packs.push(self.region.pack),
            Some(&"pop") => self.region.pack = self.pushed_packs.pop().flatten(),
            _ => self.region.pack = None,
        }
        if let Some(pack) = arguments.last().and_then(|last| last.parse::<u32>().ok()) {
            self.region.pack = pack.is_power_of_two().then_some(pack);
        }
    }
}
