//! All files of a build share one range of offsets, so that a place is a single number.

use crate::without_utf16;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// A range of bytes in a [`SourceMap`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// No place. No file has offset 0.
    pub const NONE: Self = Self { start: 0, end: 0 };

    pub const fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    pub fn is_none(self) -> bool {
        self.start == 0
    }

    /// From the start of this span to the end of `last`.
    #[must_use]
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub u32);

/// A place as people name it. Lines and columns count from 1, columns in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
}

/// A place with the name and line that any `#line` before it gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Presumed<'a> {
    pub name: &'a str,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    path: PathBuf,
    name: String,
    text: Cow<'static, [u8]>,
    start: u32,
    included_from: Span,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name as it was given, which need not be UTF-8.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The bytes after any byte-order mark. They need not be UTF-8.
    pub fn text(&self) -> &[u8] {
        self.text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&self.text)
    }

    /// The map's offset of `text()[0]`.
    pub fn start(&self) -> u32 {
        self.start
    }

    /// The span of `text()[range]`.
    pub fn span(&self, range: std::ops::Range<usize>) -> Span {
        Span::new(self.start + range.start as u32, self.start + range.end as u32)
    }

    pub fn included_from(&self) -> Span {
        self.included_from
    }

    /// The line and column of one of the map's offsets that lies in this file.
    pub fn line_and_column(&self, offset: u32) -> (u32, u32) {
        let offset = offset - self.start;
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset);
        (line as u32, offset - starts[line - 1] + 1)
    }

    /// A line's bytes, without its line break.
    pub fn line(&self, line: u32) -> &[u8] {
        let start = self
            .line_starts()
            .get(line as usize - 1)
            .map_or(self.text().len(), |&start| start as usize);
        let rest = &self.text()[start..];
        &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())]
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let text = self.text();
            let breaks = memchr::memchr2_iter(b'\n', b'\r', text)
                .filter(|&at| !text[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<Arc<SourceFile>>,
    /// By the offset of each `#line`: the name that it gives, and what it adds to line numbers.
    renumberings: BTreeMap<u32, (String, u32)>,
}

impl SourceMap {
    /// Offsets stay below this, which leaves the higher ones to a stage's own use.
    pub const LIMIT: u32 = 1 << 31;

    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, name: impl AsRef<Path>, text: impl Into<Cow<'static, [u8]>>) -> FileId {
        self.add_included(name, text, Span::NONE)
    }

    /// Adds a file that a directive at `included_from` asked for. Messages show that trail.
    ///
    /// # Panics
    /// If the text is longer than [`Self::room`].
    pub fn add_included(
        &mut self,
        name: impl AsRef<Path>,
        text: impl Into<Cow<'static, [u8]>>,
        included_from: Span,
    ) -> FileId {
        let text = text.into();
        assert!(text.len() <= self.room(), "the source map is full");
        let text = without_utf16(text);
        let start = self.next_start();
        self.files.push(Arc::new(SourceFile {
            path: name.as_ref().into(),
            name: name.as_ref().to_string_lossy().into(),
            text,
            start,
            included_from,
            line_starts: OnceLock::new(),
        }));
        FileId(self.files.len() as u32 - 1)
    }

    /// Takes over the files of `other`, as far as there is room, so that they can be found by name. Their spans change.
    pub fn append(&mut self, other: SourceMap) {
        let shift = self.next_start() - 1;
        if other.next_start() as usize > self.room() {
            return;
        }
        for file in other.files {
            let SourceFile { path, text, included_from: from, .. } = Arc::unwrap_or_clone(file);
            let from =
                if from.is_none() { from } else { Span::new(from.start + shift, from.end + shift) };
            self.add_included(path, text, from);
        }
        self.renumberings.extend(other.renumberings.into_iter().map(|(at, to)| (at + shift, to)));
    }

    /// The size of the largest file that can still be added.
    pub fn room(&self) -> usize {
        // UTF-16 may grow by half.
        Self::LIMIT.saturating_sub(self.next_start() + 4) as usize / 3 * 2
    }

    /// Clone the `Arc` to read a file while adding others.
    pub fn file(&self, id: FileId) -> &Arc<SourceFile> {
        &self.files[id.0 as usize]
    }

    pub fn file_at(&self, offset: u32) -> Option<FileId> {
        let index = self.files.partition_point(|file| file.start <= offset).checked_sub(1)?;
        (offset <= self.files[index].span(0..self.files[index].text().len()).end)
            .then_some(FileId(index as u32))
    }

    /// Where a span starts.
    pub fn position(&self, span: Span) -> Option<Position> {
        let file = self.file_at(span.start)?;
        let (line, column) = self.file(file).line_and_column(span.start);
        Some(Position { file, line, column })
    }

    /// Makes the line after the one at `offset` count as line `number` of the file `name`, as `#line` does.
    pub fn renumber(&mut self, offset: u32, name: String, number: u32) {
        if let Some(position) = self.position(Span::new(offset, offset)) {
            self.renumberings.insert(offset, (name, number.wrapping_sub(position.line + 1)));
        }
    }

    pub fn presumed(&self, span: Span) -> Option<Presumed<'_>> {
        let Position { file, line, column } = self.position(span)?;
        let file = self.file(file);
        Some(match self.renumberings.range(file.start..=span.start).next_back() {
            Some((_, (name, shift))) => Presumed { name, line: line.wrapping_add(*shift), column },
            None => Presumed { name: &file.name, line, column },
        })
    }

    /// The span of the character at a place that is known only by line and column.
    pub fn span_at(&self, name: &str, line: u32, column: u32) -> Span {
        let Some(file) = self.files.iter().rfind(|file| file.name == name) else {
            return Span::NONE;
        };
        let Some(&start) = file.line_starts().get((line as usize).wrapping_sub(1)) else {
            return Span::NONE;
        };
        let at = start as usize + (column.saturating_sub(1) as usize).min(file.line(line).len());
        file.span(at..at + 1)
    }

    /// One spare offset after each file stands for its end.
    fn next_start(&self) -> u32 {
        self.files.last().map_or(1, |file| file.start + file.text.len() as u32 + 1)
    }
}
