//! Finds or builds the program that the command line names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use sd8516_driver::Build;
use sd8516_object::Program;

use super::{Options, tell};

/// The files of a folder that are built.
const SOURCE_EXTENSIONS: [&str; 5] = ["c", "sda", "asm", "s", "ll"];

pub struct Guest {
    /// `None` leaves the machine to its monitor.
    pub program: Option<Program>,
    pub name: String,
    /// The name of its own disk.
    pub disk_name: String,
    /// Every file that it was built from.
    pub sources: Vec<PathBuf>,
}

impl Guest {
    pub fn find(options: &Options, mut flags: sd8516_driver::Options) -> Result<Self> {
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

        let mut files = Vec::new();
        for path in &options.files {
            files.extend(if path.is_dir() { sources_in(path)? } else { vec![path.clone()] });
        }
        flags.ram = Some(options.config().ram);
        let mut build = Build::new(&flags, crate::RUNTIME);
        let program = build.program(&files);
        tell(&build.take_messages());
        let program = program?;
        files.extend(build.dependencies().iter().cloned());

        // Two programs may both be main.c, so the disk's name has the whole path in it.
        let path = first.canonicalize().unwrap_or_else(|_| first.clone());
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let disk_name =
            format!("{name}-{:08x}", crc32fast::hash(path.as_os_str().as_encoded_bytes()));
        Ok(Self { program: Some(program), name, disk_name, sources: files })
    }
}

fn sources_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        let path = entry.path();
        let extension = path.extension().unwrap_or_default();
        let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !hidden && SOURCE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            sources.push(path);
        }
    }
    if sources.is_empty() {
        bail!("{} holds no C, assembly or IR files", folder.display());
    }
    sources.sort();
    Ok(sources)
}

pub fn bundled_names() -> Vec<String> {
    sd8516_roms::PROGRAMS.iter().map(|bundled| bundled.name.into()).collect()
}

pub fn bundled(name: &str) -> Option<Program> {
    sd8516_roms::program(&name.to_lowercase())
}
