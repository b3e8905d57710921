//! Finds or builds the program that the command line names.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use sd8516_driver::Build;
use sd8516_object::Program;

use super::{Options, tell};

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
    pub fn find(options: &Options, flags: sd8516_driver::Options) -> Result<Self> {
        let built = Self::build(options, flags);
        tell(&built.messages);
        built.guest
    }

    pub fn build(options: &Options, flags: sd8516_driver::Options) -> Built {
        let (mut traces, checks) = (Default::default(), flags.checks());
        let guest = Self::make(options, flags, &mut traces);
        let is_unchecked = |guest: &Self| !guest.program.as_ref().is_some_and(Program::is_checked);
        if checks && guest.as_ref().is_ok_and(is_unchecked) {
            traces.0 +=
                "warning: --check has no effect here: it works on C, while that is compiled\n";
        }
        Built { guest, messages: traces.0, sources: traces.1 }
    }

    fn make(
        options: &Options,
        mut flags: sd8516_driver::Options,
        traces: &mut (String, Vec<PathBuf>),
    ) -> Result<Self> {
        let built_in = |name: &str, program| Self {
            program,
            name: name.into(),
            disk_name: name.into(),
            sources: Vec::new(),
        };
        let Some(first) = options.files.first() else { return Ok(built_in("monitor", None)) };
        if options.files.len() == 1
            && !first.exists()
            && first.extension().is_none()
            && first != Path::new("-")
        {
            let name = first.to_string_lossy();
            let Some(program) = bundled(&name) else {
                bail!(
                    "{name} is not a file, a folder or a bundled program ({})",
                    bundled_names().join(", ")
                );
            };
            return Ok(built_in(&name.to_lowercase(), Some(program)));
        }

        flags.ram = Some(options.config().ram);
        let mut build = Build::new(&flags, crate::RUNTIME);
        let program = build.program(&options.files);
        *traces = (build.take_messages(), build.dependencies().to_vec());
        let program = program?;
        let sources = [build.dependencies(), flags.response_files()].concat();

        // Two programs may both be main.c, so the disk's name has the whole path in it.
        let path = first.canonicalize().unwrap_or_else(|_| first.clone());
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let disk_name =
            format!("{name}-{:08x}", crc32fast::hash(path.as_os_str().as_encoded_bytes()));
        Ok(Self { program: Some(program), name, disk_name, sources })
    }
}

pub fn bundled_names() -> Vec<String> {
    sd8516_roms::PROGRAMS.iter().map(|bundled| bundled.name.into()).collect()
}

pub fn bundled(name: &str) -> Option<Program> {
    sd8516_roms::program(&name.to_lowercase())
}
