//! Assembly that went through the C preprocessor: takes out its line markers, and remembers what they said.

use sd8516_object::Object;

/// The file and line that each line of the output came from.
#[derive(Default)]
pub(crate) struct Origins {
    files: Vec<String>,
    lines: Vec<(usize, u32)>,
}

/// Whether `text` has a line that only the preprocessor could read.
pub(crate) fn has_directives(text: &[u8]) -> bool {
    let text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text);
    text.split(|byte| matches!(byte, b'\n' | b'\r'))
        .any(|line| line.trim_ascii_start().starts_with(b"#"))
}

/// `# 12 "file"`
fn marker(line: &[u8]) -> Option<(u32, String)> {
    let words = shlex::split(str::from_utf8(line).ok()?.strip_prefix("# ")?)?;
    Some((words.first()?.parse().ok()?, words.get(1)?.clone()))
}

impl Origins {
    /// The text without its markers.
    pub fn read(&mut self, preprocessed: &[u8]) -> Vec<u8> {
        let (mut text, mut number) = (Vec::new(), 1);
        for line in preprocessed.split_inclusive(|&byte| byte == b'\n') {
            if let Some((next, file)) = marker(line) {
                self.files.push(file);
                number = next;
            } else {
                self.lines.push((self.files.len().wrapping_sub(1), number));
                number = number.saturating_add(1);
                text.extend(line);
            }
        }
        text
    }

    pub fn of(&self, line: u32) -> Option<(&str, u32)> {
        let &(file, line) = self.lines.get((line as usize).checked_sub(1)?)?;
        Some((self.files.get(file)?, line))
    }

    /// Moves the lines of the file called `name` to where they came from.
    pub fn restore(&self, object: &mut Object, name: &str) {
        let Some(index) = object.files.iter().position(|file| file == name) else { return };
        for row in object.sections.iter_mut().flat_map(|section| &mut section.lines) {
            if let Some((file, line)) = self.of(row.line).filter(|_| row.file as usize == index) {
                let known = object.files.iter().position(|known| known == file);
                object.files.extend(known.is_none().then(|| file.to_owned()));
                (row.file, row.line) = (known.unwrap_or(object.files.len() - 1) as u32, line);
            }
        }
    }
}
