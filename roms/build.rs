//! Builds the KERNAL and the bundled programs with our own toolchain, so that none is built at start-up.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use sd8516_driver::object::Program;
use sd8516_driver::{Build, Options};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Each entry of these folders is a program: one source file, or a project folder.
const COLLECTIONS: [&str; 2] = ["games", "demos"];

fn main() -> Result<()> {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    println!("cargo::rerun-if-changed=kernal");
    let kernal = build(&["kernal/kernal.sda".into()])?;
    fs::write(out.join("kernal.bin"), kernal.to_binary().1)?;
    fs::write(out.join("kernal.elf"), kernal.to_bytes()?)?;

    let mut table = String::new();
    for collection in COLLECTIONS {
        println!("cargo::rerun-if-changed={collection}");
        for path in programs_in(collection.as_ref())? {
            let name = path.file_stem().unwrap_or_default().display();
            let file = out.join(format!("{name}.program"));
            fs::write(&file, build(std::slice::from_ref(&path))?.to_bytes()?)?;
            table += &format!("Bundled {{ name: {name:?}, bytes: include_bytes!({file:?}) }},\n");
        }
    }
    Ok(fs::write(out.join("programs.rs"), format!("&[{table}]"))?)
}

fn programs_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<_> =
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    paths.retain(|path| is_source(path) || path.is_dir());
    paths.sort();
    Ok(paths)
}

fn is_source(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "c" || extension == "sda")
}

fn build(sources: &[PathBuf]) -> Result<Program> {
    let options = Options::default();
    let mut build = Build::new(&options, sd8516_runtime::RUNTIME);
    let program = build.program(sources)?;
    build.take_messages().lines().for_each(|line| println!("cargo::warning={line}"));
    Ok(program)
}
