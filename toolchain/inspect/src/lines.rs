//! From addresses to source lines, and back.

use std::ops::Range;
use std::path::{Path, PathBuf};

use sd8516_object::{LineFlags, Program};

use crate::{Inspector, ScopeKind, SourceLine, holding};

/// Code that comes from one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub range: Range<u32>,
    pub source: SourceLine,
    /// The line starts here. Otherwise optimised code has only come back to it.
    pub is_statement: bool,
    pub ends_prologue: bool,
    /// The instruction before it is a call that never returns.
    pub follows_dead_end: bool,
}

impl Inspector {
    pub(crate) fn add_rows(&mut self, program: &Program, first_file: u32) {
        for section in &program.image.sections {
            let base = section.address.unwrap_or(0);
            let ends = section.lines.iter().skip(1).map(|line| line.offset).chain([section.size]);
            let lines = section
                .lines
                .iter()
                .zip(ends)
                .filter(|(line, end)| line.line != 0 && line.offset < *end);
            self.rows.extend(lines.map(|(line, end)| Row {
                range: base + line.offset..base + end,
                source: SourceLine { file: first_file + line.file, line: line.line },
                is_statement: !line.flags.contains(LineFlags::RESUMES),
                ends_prologue: line.flags.contains(LineFlags::ENDS_PROLOGUE),
                follows_dead_end: line.flags.contains(LineFlags::FOLLOWS_DEAD_END),
            }));
        }
        self.rows.sort_by_key(|row| row.range.start);
    }

    /// The source files as they were named to the compiler. [`SourceLine::file`] indexes them.
    pub fn files(&self) -> &[String] {
        &self.files
    }

    pub fn file_name(&self, file: u32) -> &str {
        self.files.get(file as usize).map_or("?", String::as_str)
    }

    /// Where to look for a file. With `-g` that does not depend on the current folder.
    pub fn file_path(&self, file: u32) -> PathBuf {
        Path::new(&self.info.directory).join(self.file_name(file))
    }

    /// In order of address.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn row_at(&self, address: u32) -> Option<&Row> {
        holding(&self.rows, address, |row| &row.range)
    }

    /// Where to stop for a line: wherever control enters it, but after any prologue. A line without code stands for the
    /// next of its function that has some, which is returned too. `file` is a whole path or its last components.
    pub fn addresses_of_line(&self, file: &Path, line: u32) -> Option<(SourceLine, Vec<u32>)> {
        let is_named: Vec<bool> = (0..self.files.len() as u32)
            .map(|index| {
                self.file_path(index).ends_with(file) || file.ends_with(self.file_name(index))
            })
            .collect();
        let is_candidate = |&(source, _): &(SourceLine, u32)| {
            source.line >= line && is_named.get(source.file as usize) == Some(&true)
        };
        let rows = self
            .rows
            .iter()
            .filter(|row| row.is_statement)
            .map(|row| (row.source, row.range.start));
        // A line may have no code but that of the function which it calls.
        let calls = self.info.scopes.iter().filter_map(|scope| match scope.kind {
            ScopeKind::Inlined(_, site) => Some((site, scope.ranges.first()?.start)),
            _ => None,
        });
        let mut places: Vec<_> = rows.chain(calls).filter(is_candidate).collect();
        let source = places.iter().map(|place| place.0).min_by_key(|source| source.line)?;
        places.retain(|place| place.0.line == source.line);
        places.sort_by_key(|place| place.1);
        let starts_between = |declared: SourceLine| {
            declared.file == source.file && (line + 1..=source.line).contains(&declared.line)
        };
        if line < source.line && self.info.routines.iter().any(|it| starts_between(it.declared)) {
            return None;
        }
        let (mut addresses, mut searched) = (Vec::new(), None);
        for (source, start) in places {
            match self.function_at(start).filter(|function| function.scope.is_some()) {
                None => addresses.push(start),
                Some(function) if searched.replace(function) == Some(function) => {}
                Some(function) => {
                    let mut found = self.entrances(function, |call| call.source == Some(source));
                    found.extend(found.is_empty().then_some(start));
                    addresses.extend(found.into_iter().map(|address| address.max(function.body)));
                }
            }
        }
        addresses.dedup();
        Some((source, addresses))
    }
}
