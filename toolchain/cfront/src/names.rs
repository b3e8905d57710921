//! Interned spellings, and the tables that give them meanings.

use crate::token::TokenKind;
use std::borrow::Borrow;
use std::fmt;
use std::hash::{Hash, Hasher};

#[derive(Debug, Eq)]
pub struct Spelling<'a> {
    pub bytes: &'a [u8],
    pub index: u32,
    /// The keyword or punctuator spelt this way, else `Identifier`.
    pub kind: TokenKind,
}

impl PartialEq for Spelling<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl Hash for Spelling<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bytes.hash(state);
    }
}

impl Borrow<[u8]> for &Spelling<'_> {
    fn borrow(&self) -> &[u8] {
        self.bytes
    }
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

impl Hash for Name<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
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
    /// Where in `declared` each name's meaning is.
    current: NameTable<u32>,
    declared: Vec<Binding<'a, T>>,
    /// Where in `declared` each open scope begins.
    starts: Vec<usize>,
}

struct Binding<'a, T> {
    name: Name<'a>,
    meaning: T,
    hides: Option<u32>,
}

impl<T> Default for Scopes<'_, T> {
    fn default() -> Self {
        Self { current: NameTable::default(), declared: Vec::new(), starts: Vec::new() }
    }
}

impl<'a, T: Copy> Scopes<'a, T> {
    pub fn depth(&self) -> u32 {
        self.starts.len() as u32
    }

    pub fn open(&mut self) {
        self.starts.push(self.declared.len());
    }

    pub fn close(&mut self) {
        let start = self.starts.pop().unwrap_or(0);
        for binding in self.declared.drain(start..).rev() {
            self.current.set(binding.name, binding.hides);
        }
    }

    pub fn declare(&mut self, name: Name<'a>, meaning: T) {
        let hides = self.current.set(name, Some(self.declared.len() as u32));
        self.declared.push(Binding { name, meaning, hides });
    }

    pub fn get(&self, name: Name) -> Option<T> {
        self.current.get(name).map(|at| self.declared[at as usize].meaning)
    }

    /// The meaning, if the innermost scope gave it.
    pub fn get_innermost(&self, name: Name) -> Option<T> {
        let at = self.current.get(name)? as usize;
        (at >= self.innermost_start()).then(|| self.declared[at].meaning)
    }

    /// All that the innermost scope declares.
    pub fn innermost(&self) -> impl Iterator<Item = (Name<'a>, T)> {
        self.declared_since(self.innermost_start())
    }

    pub fn visible(&self) -> impl Iterator<Item = (Name<'a>, T)> {
        self.declared_since(0)
    }

    fn innermost_start(&self) -> usize {
        self.starts.last().copied().unwrap_or(0)
    }

    fn declared_since(&self, start: usize) -> impl Iterator<Item = (Name<'a>, T)> {
        let names = self.declared[start..].iter().map(|binding| binding.name);
        names.filter_map(|name| Some((name, self.get(name)?)))
    }
}
