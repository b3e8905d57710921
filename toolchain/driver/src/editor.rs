//! Lets clangd read a project. Our headers are in no folder, so it is given copies.

use std::fs;
use std::path::Path;

use crate::files;

/// clangd takes its flags from this file in the project's folder.
pub(crate) const FLAGS_FILE: &str = "compile_flags.txt";
/// The copies' folder, within the project's.
const COPIES: &str = ".sd8516";

/// Brings the copies up to date, if the project asks for them. A build does not need them, so it cannot fail.
pub(crate) fn refresh(project: &Path, headers: &[(&str, &str)]) {
    let flags = fs::read(project.join(FLAGS_FILE)).unwrap_or_default();
    if memchr::memmem::find(&flags, COPIES.as_bytes()).is_none() {
        return;
    }
    for (name, text) in headers {
        let path = project.join(COPIES).join(name);
        // A link could lead out of the project, to a file that is not ours to replace.
        let is_linked =
            path.ancestors().take_while(|place| *place != project).any(Path::is_symlink);
        if is_linked || fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            continue;
        }
        if path.parent().is_some_and(|folder| fs::create_dir_all(folder).is_ok()) {
            let _ = files::write_output(&path, text.as_bytes());
        }
    }
}
