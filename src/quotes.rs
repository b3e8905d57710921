//! Lines of source files, for listings and reports.

use std::path::Path;

use sd8516_diagnostics::{SourceMap, read_source};

/// Each file is read once, and its lines are counted as the compiler counts them.
#[derive(Default)]
pub struct Quotes(SourceMap);

impl Quotes {
    pub fn line(&mut self, file: &str, line: u32) -> Option<String> {
        let sources = &mut self.0;
        if sources.span_at(file, 1, 1).is_none() {
            let path = Some(Path::new(file)).filter(|path| path.is_file());
            let text = path.and_then(|path| read_source(path).ok());
            sources.add(file, text.filter(|it| it.len() < sources.room() / 2).unwrap_or_default());
        }
        let at = sources.position(sources.span_at(file, line, 1))?;
        Some(String::from_utf8_lossy(sources.file(at.file).line(at.line)).into_owned())
    }
}
