//! `-###`: the options as one shell command for each step.

use std::path::{Path, PathBuf};

use crate::input::Language;
use crate::options::{Flavour, Stage};
use crate::{Options, files};

fn command(flavour: Flavour, words: impl IntoIterator<Item = String>) -> String {
    let program = std::env::current_exe().map_or("sd8516".to_owned(), |path| text(&path));
    let words: Vec<_> = [program, "-flavor".to_owned(), flavour.name().to_owned()]
        .into_iter()
        .chain(words)
        .collect();
    // Only a NUL cannot be quoted, and no argument holds one.
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default() + "\n"
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl Options {
    pub(crate) fn commands(&self) -> String {
        let mut lines = String::new();
        let mut objects = Vec::new();
        // Each step needs them: a source for their header, and the link for their data.
        let assets = self.inputs.iter().filter(|input| input.is_only_assets());
        let assets = assets.map(|input| text(&input.path));
        for (index, input) in self.inputs.iter().enumerate() {
            let Some(language) = input.language() else {
                objects.push(text(&input.path));
                continue;
            };
            let (stage, output) = match self.stage {
                Stage::Program => (Stage::Object, self.intermediate(index)),
                stage => (stage, self.output_for(input)),
            };
            let flavour = match language {
                _ if self.flavour == Flavour::Llc => Flavour::Llc,
                Language::Assembly if stage == Stage::Object => Flavour::As,
                _ => Flavour::Cc,
            };
            let stop = ["-E", "-fsyntax-only", "-S", "-c"][stage as usize];
            let files = [stop, "-x", language.flag(), &text(&input.path), "-o", &text(&output)]
                .map(String::from);
            lines += &command(
                flavour,
                self.compile_words.iter().cloned().chain(files).chain(assets.clone()),
            );
            objects.push(text(&output));
        }
        if self.stage == Stage::Program {
            let output = ["-o".to_owned(), text(&self.program_path())];
            lines += &command(
                Flavour::Ld,
                objects.into_iter().chain(self.link_words.iter().cloned()).chain(output),
            );
        }
        lines
    }

    /// A name for an object that only the printed commands need.
    fn intermediate(&self, index: usize) -> PathBuf {
        let program = Some(self.program_path())
            .filter(|path| !files::is_standard(path))
            .unwrap_or("a.out".into());
        let stem = self.inputs[index].path.file_stem().unwrap_or_default().to_string_lossy();
        format!("{}-{index}-{stem}.o", text(&program)).into()
    }
}
