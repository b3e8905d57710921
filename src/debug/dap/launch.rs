//! The launch request.

use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow};
use clap::Parser;
use sd8516_debugger::{Console, Debugger};
use serde::Deserialize;

use super::{Adapter, Editor};
use crate::debug::take_flags;
use crate::debug::target::{Debuggee, User};
use crate::run::{self, Options};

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

impl Adapter {
    pub(super) fn launch(settings: Settings, editor: Rc<Editor>) -> Result<Self> {
        if let Some(folder) = &settings.cwd {
            std::env::set_current_dir(folder)
                .with_context(|| format!("cannot enter {}", folder.display()))?;
        }
        // An editor shows a failed request in a box, which suits only the first line of a compiler's messages.
        let plain = |error: anyhow::Error| {
            let text = run::render(&error);
            editor.warn(&text);
            anyhow!("{}", text.lines().next().unwrap_or_default().trim_start_matches("error: "))
        };
        let mut words: Vec<OsString> = settings.flags.iter().map(Into::into).collect();
        let flags = take_flags(&mut words).map_err(plain)?;
        let mut options = Flags::try_parse_from(words)?.options;
        match &settings.program {
            Files::One(file) => options.files.insert(0, file.clone()),
            Files::Several(files) => _ = options.files.splice(0..0, files.iter().cloned()),
        }
        options.arguments.extend(settings.args.iter().map(Into::into));
        options.headless |= settings.headless;
        let outputs = [
            &options.screenshot,
            &options.wav,
            &options.gif,
            &options.stats,
            &options.record,
            &options.save_state,
        ];
        let paths = outputs.into_iter().chain([&options.input]).flatten().chain(&options.files);
        anyhow::ensure!(
            paths.into_iter().all(|path| path != "-"),
            "'-' names no file here: the editor has stdin and stdout"
        );
        editor.stdin.replace(settings.stdin.clone());
        let debuggee = Debuggee::start(&options, flags, editor.clone()).map_err(plain)?;
        Ok(Self {
            console: Console::new(Debugger::new(Box::new(debuggee))),
            editor,
            settings,
            breakpoints: Default::default(),
            handles: Default::default(),
            running: None,
            fault: None,
        })
    }
}
