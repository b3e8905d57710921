//! `sd8516 new`: starts a project from the small game in `template`.

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use sd8516_driver::Build;

use crate::messages::{one_line, say};

/// Start a project: a small game with a picture, a tune, tests and settings for clangd
#[derive(Parser)]
#[command(name = "sd8516 new", bin_name = "sd8516 new", no_binary_name = true, after_help = AFTER_HELP)]
pub struct Command {
    /// A new folder, or an empty one
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Only add the settings for clangd, to a project that exists
    #[arg(long)]
    editor: bool,
}

const AFTER_HELP: &str = "\
Examples:
  sd8516 new mygame
  sd8516 run --watch mygame";

macro_rules! template {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_bytes!(concat!("template/", $name)))),*]
    };
}

/// Names and contents. `_` stands for a first dot, which `cargo package` would leave out.
type Files = &'static [(&'static str, &'static [u8])];

const EDITOR: Files = template!["_clangd", "compile_flags.txt"];
const GAME: Files = template![
    "_gitignore",
    "main.c",
    "assets/sprites.16x16.png",
    "assets/theme.mml",
    "tests/first-gem.input",
    "tests/first-gem.png",
];

pub fn main(arguments: Vec<OsString>) -> Result<u8> {
    let Command { folder, editor } = Command::try_parse_from(arguments)?;
    let shown = one_line(&folder.to_string_lossy());
    if editor {
        ensure!(folder.is_dir(), "{shown} is not a folder");
    } else {
        ensure!(is_free(&folder)?, "{shown} is in use; name a new folder, or an empty one");
    }
    let files = if editor { EDITOR.to_vec() } else { [EDITOR, GAME].concat() };
    let place = |name: &str| {
        folder.join(name.strip_prefix('_').map_or(name.into(), |rest| format!(".{rest}")))
    };
    let files: Vec<_> = files.into_iter().map(|(name, bytes)| (place(name), bytes)).collect();
    for (path, _) in &files {
        ensure!(path.symlink_metadata().is_err(), "{} is already there", path.display());
    }
    for (index, (path, bytes)) in files.iter().enumerate() {
        // Half a project would leave the folder in use, and so block a second try.
        let undo = |_: &_| files[..=index].iter().for_each(|(path, _)| remove(path, &folder));
        create(path, bytes)
            .inspect_err(undo)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Build::new(&Default::default(), crate::RUNTIME).prepare_editor(&folder)?;
    if !editor {
        let quoted = shlex::try_quote(&shown)?;
        let advice = format!(
            "Made a game in {shown}. Next:\n  \
             sd8516 run --watch {quoted}    # play it, and again each time that you save\n  \
             sd8516 test {quoted}\n"
        );
        say(&advice)?;
    }
    Ok(0)
}

/// A new repository, or a folder that a file manager has looked at, is still empty.
fn is_free(folder: &Path) -> Result<bool> {
    if !folder.is_dir() {
        return Ok(folder.symlink_metadata().is_err());
    }
    let mut entries =
        folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
    Ok(entries.all(|entry| {
        entry.is_ok_and(|entry| [".git", ".DS_Store"].iter().any(|name| entry.file_name() == *name))
    }))
}

fn create(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    fs::File::create_new(path)?.write_all(bytes)
}

/// With its folder, if that is one inside the `project` and is then empty.
fn remove(path: &Path, project: &Path) {
    _ = fs::remove_file(path);
    _ = path.parent().filter(|&folder| folder != project).map(fs::remove_dir);
}
