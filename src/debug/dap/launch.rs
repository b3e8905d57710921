//! The launch request.

use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use sd8516_debugger::Target;
use serde::Deserialize;

use super::Editor;
use crate::debug::take_flags;
use crate::debug::target::{Debuggee, User};
use crate::messages::{headline, render};
use crate::run::Options;

#[derive(Deserialize)]
#[serde(untagged, expecting = "\"program\" is a path, or a list of them")]
enum Files {
    One(PathBuf),
    Several(Vec<PathBuf>),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    program: Files,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    flags: Vec<String>,
    cwd: Option<PathBuf>,
    #[serde(default)]
    headless: bool,
    stdin: Option<String>,
    #[serde(default)]
    pub stop_on_entry: bool,
    #[serde(default)]
    pub no_debug: bool,
}

#[derive(Parser)]
#[command(name = "flags", no_binary_name = true, args_override_self = true)]
struct Flags {
    #[command(flatten)]
    options: Options,
}

impl Settings {
    /// Builds the program and powers on.
    pub fn launch(&self, editor: &Rc<Editor>) -> Result<Box<dyn Target>> {
        if let Some(folder) = &self.cwd {
            std::env::set_current_dir(folder)
                .with_context(|| format!("cannot enter {}", folder.display()))?;
        }
        // An editor shows a failed request in a box, which suits only the first line of a compiler's messages.
        let plain = |error: anyhow::Error| {
            let text = render(&error);
            editor.warn(&text);
            headline(text)
        };
        let mut words: Vec<OsString> = self.flags.iter().map(Into::into).collect();
        let flags = take_flags(&mut words).map_err(plain)?;
        let options = self.options(words)?;
        editor.stdin.replace(self.stdin.clone());
        Ok(Box::new(Debuggee::start(options, flags, editor.clone()).map_err(plain)?))
    }

    /// `words` are the flags that the compiler has left.
    fn options(&self, words: Vec<OsString>) -> Result<Options> {
        let mut options = Flags::try_parse_from(words)?.options;
        match &self.program {
            Files::One(file) => options.files.insert(0, file.clone()),
            Files::Several(files) => _ = options.files.splice(0..0, files.iter().cloned()),
        }
        options.arguments.extend(self.args.iter().map(Into::into));
        options.headless |= self.headless;
        ensure!(
            options
                .recordings()
                .chain(&options.save_state)
                .chain(&options.files)
                .all(|path| path != "-"),
            "'-' names no file here: the editor has stdin and stdout"
        );
        Ok(options)
    }
}
