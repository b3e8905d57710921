//! Finds or builds the program that the command line names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sd8516_driver::Build;
use sd8516_object::Program;

use super::Options;
use crate::messages::tell;

#[derive(Clone)]
pub struct Guest {
    /// `None` leaves the machine to its monitor.
    pub program: Option<Program>,
    pub name: String,
    /// The name of its own disk.
    pub disk_name: String,
    /// Every file that it was built from.
    pub sources: Vec<PathBuf>,
}

/// A build's outcome, with what it said and read even if it failed.
pub struct Built {
    pub guest: Result<Guest>,
    pub messages: String,
    pub sources: Vec<PathBuf>,
}

impl Guest {
    /// Tells the user of any warnings and errors.
    pub(crate) fn find(options: &Options, flags: sd8516_driver::Options) -> Result<Self> {
        let built = Self::build(options, flags);
        tell(&built.messages);
        built.guest
    }

    pub(crate) fn build(options: &Options, flags: sd8516_driver::Options) -> Built {
        let checks = flags.checks();
        let mut built = match &options.files[..] {
            [] => Built::ready(Ok(Self::built_in("monitor", None))),
            [name] if !name.exists() && name.extension().is_none() && name != "-" => {
                Built::ready(Self::bundled(&name.to_string_lossy()))
            }
            [first, ..] => Self::compile(first, options, flags),
        };
        let is_unchecked = |guest: &Self| !guest.program.as_ref().is_some_and(Program::is_checked);
        if checks && built.guest.as_ref().is_ok_and(is_unchecked) {
            built.messages +=
                "warning: --check has no effect here: it works on C, while that is compiled\n";
        }
        built
    }

    fn built_in(name: &str, program: Option<Program>) -> Self {
        Self { program, name: name.into(), disk_name: name.into(), sources: Vec::new() }
    }

    fn bundled(name: &str) -> Result<Self> {
        let program = bundled(name).with_context(|| {
            format!(
                "{name} is not a file, a folder or a bundled program ({})",
                bundled_names().join(", ")
            )
        })?;
        Ok(Self::built_in(&name.to_lowercase(), Some(program)))
    }

    fn compile(first: &Path, options: &Options, mut flags: sd8516_driver::Options) -> Built {
        flags.ram = Some(options.hardware.config(None).ram);
        let mut build = Build::new(&flags, crate::RUNTIME);
        let guest = build.program(&options.files).map(|program| {
            // Two programs may both be main.c, so the disk's name has the whole path in it.
            let path = first.canonicalize().unwrap_or_else(|_| first.into());
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let checksum = crc32fast::hash(path.as_os_str().as_encoded_bytes());
            let sources = [build.dependencies(), flags.response_files()].concat();
            Self {
                program: Some(program),
                disk_name: format!("{name}-{checksum:08x}"),
                name,
                sources,
            }
        });
        let (messages, sources) = (build.take_messages(), build.dependencies().to_vec());
        Built { guest: guest.map_err(Into::into), messages, sources }
    }
}

impl Built {
    fn ready(guest: Result<Guest>) -> Self {
        Self { guest, messages: String::new(), sources: Vec::new() }
    }
}

pub fn bundled_names() -> Vec<String> {
    sd8516_roms::PROGRAMS.iter().map(|bundled| bundled.name.into()).collect()
}

pub fn bundled(name: &str) -> Option<Program> {
    sd8516_roms::program(&name.to_lowercase())
}
