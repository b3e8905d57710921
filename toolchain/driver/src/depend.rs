//! Rules for Make that say which files an output was made from.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::options::Rules;

/// A file's name as Make reads it.
pub(crate) fn escape(name: &str) -> String {
    name.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#")
}

/// `files` starts with the source itself.
pub(crate) fn rule(rules: &Rules, target: &Path, files: &[PathBuf]) -> String {
    let mut seen = FxHashSet::default();
    let files: Vec<_> = files.iter().filter(|file| seen.insert(*file)).collect();
    let name = |path: &Path| escape(&path.to_string_lossy());
    let mut text =
        if rules.targets.is_empty() { name(target) } else { rules.targets.join(" ") } + ":";
    for (index, file) in files.iter().enumerate() {
        text += if index == 0 { " " } else { " \\\n  " };
        text += &name(file);
    }
    text += "\n";
    for header in files.iter().skip(1).filter(|_| rules.phony_headers) {
        text += &format!("{}:\n", name(header));
    }
    text
}
