//! Collects what a build has to say.

use crate::{Diagnostic, Severity, SourceMap};
use std::collections::HashSet;
use std::fmt;

/// What makes a message about a header the same, whichever file included it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Gist {
    header: String,
    line: u32,
    column: u32,
    severity: Severity,
    message: String,
}

/// Rendered messages, in order. Showing it shows them all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transcript {
    entries: Vec<(String, Option<Gist>)>,
    gists: HashSet<Gist>,
}

impl Transcript {
    pub fn add(&mut self, map: &SourceMap, diagnostic: &Diagnostic, colour: bool) {
        let in_header =
            map.position(diagnostic.span).filter(|at| !map.file(at.file).included_from().is_none());
        let gist = in_header.map(|at| Gist {
            header: map.file(at.file).name().to_owned(),
            line: at.line,
            column: at.column,
            severity: diagnostic.severity,
            message: diagnostic.message.clone(),
        });
        self.gists.extend(gist.clone());
        self.entries.push((map.render(diagnostic, colour), gist));
    }

    /// Adds text that is ready to print.
    pub fn add_text(&mut self, text: String) {
        self.entries.push((text, None));
    }

    /// Adds the messages of another file. A mistake in a header is told once, however many files include it.
    pub fn append(&mut self, other: Self) {
        let is_new =
            |gist: &Option<Gist>| gist.as_ref().is_none_or(|gist| !self.gists.contains(gist));
        self.entries.extend(other.entries.into_iter().filter(|(_, gist)| is_new(gist)));
        self.gists.extend(other.gists);
    }
}

impl fmt::Display for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.entries.iter().try_for_each(|(text, _)| f.write_str(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_another_file_said_of_a_header_is_left_out() {
        let compile = |name: &str| {
            let (mut map, mut transcript) = (SourceMap::new(), Transcript::default());
            let main = map.add(name, &b"#"[..]);
            let header = map.add_included("shared.h", &b"?"[..], map.file(main).span(0..1));
            for (file, text) in [(header, "same"), (header, name), (main, "own")] {
                transcript.add(&map, &Diagnostic::error(map.file(file).span(0..1), text), false);
            }
            transcript
        };
        let mut all = compile("a.c");
        all.append(compile("b.c"));
        let text = all.to_string();
        let said: Vec<_> =
            text.lines().filter_map(|line| Some(line.split_once("error: ")?.1)).collect();
        assert_eq!(said, ["same", "a.c", "own", "b.c", "own"]);
    }
}
