//! Compiles the start-up code and the library with our own toolchain, so that no run has to.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use sd8516_driver::{Build, Options, Runtime};
use sd8516_object::{Archive, Object};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const START: &str = "start/start.sda";
const LIBRARY_FOLDERS: [&str; 2] = ["libc", "game"];

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let headers = headers()?;
    let mut table = String::from("&[\n");
    for (name, text) in &headers {
        writeln!(table, "    ({name:?}, {text:?}),")?;
    }
    fs::write(out.join("headers.rs"), table + "]")?;

    let runtime = Runtime { headers: headers.leak(), ..Runtime::default() };
    fs::write(out.join("start.o"), compile(Path::new(START), &[], runtime)?.to_bytes()?)?;
    let mut sources = sources_in(&LIBRARY_FOLDERS)?;
    fs::write(out.join("libc.a"), Archive::write(&members(&sources, &[], runtime)?)?)?;

    // The compiler's helpers touch no memory of the program's, and the checker has a heap of its own.
    sources.retain(|path| {
        path.extension().is_some_and(|extension| extension == "c")
            && !path.starts_with("libc/helpers")
            && !path.ends_with("malloc.c")
    });
    // No function is lent to the program, so each shows in a backtrace, and none of the checker's is inlined.
    // An overflow in `div` or `abs` is the caller's error. Elsewhere the library wraps on purpose.
    let (strict, wrapping): (Vec<_>, Vec<_>) =
        sources.into_iter().partition(|path| path.ends_with("stdlib/arithmetic.c"));
    let mut checked = members(&wrapping, &["--check", "-fwrapv", "-fno-lto"], runtime)?;
    checked.extend(members(&strict, &["--check", "-fno-lto"], runtime)?);
    let layout = ("check-layout.h", &*sd8516_check::c_header().leak());
    let runtime = Runtime { headers: [runtime.headers, &[layout]].concat().leak(), ..runtime };
    checked.extend(members(&sources_in(&["check"])?, &["-fno-lto"], runtime)?);
    fs::write(out.join("checked.a"), Archive::write(&checked)?)?;
    println!("cargo::rerun-if-changed={START}");
    Ok(())
}

fn sources_in(folders: &[&str]) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for folder in folders {
        sources.extend(files_below(folder)?);
    }
    sources.retain(|path| {
        path.extension().is_some_and(|extension| extension == "c" || extension == "sda")
    });
    Ok(sources)
}

fn members(sources: &[PathBuf], flags: &[&str], runtime: Runtime) -> Result<Vec<(String, Object)>> {
    let member = |path: &PathBuf| {
        Ok((slashed(path).replace('/', "-") + ".o", compile(path, flags, runtime)?))
    };
    sources.iter().map(member).collect()
}

fn headers() -> Result<Vec<(&'static str, &'static str)>> {
    let mut headers = vec![
        ("vc3.h", &*sd8516_map::c_header().leak()),
        ("vc3.inc", &*sd8516_map::assembly_constants().leak()),
    ];
    for path in files_below("include")? {
        let name = slashed(path.strip_prefix("include")?);
        headers.push((name.leak(), fs::read_to_string(path)?.leak()));
    }
    Ok(headers)
}

fn compile(path: &Path, flags: &[&str], runtime: Runtime) -> Result<Object> {
    // The library defines the very functions that the compiler would otherwise take for granted.
    let options = Options::from_flags(&[&[level_for(path), "-fno-builtin"], flags].concat())?;
    let mut build = Build::new(&options, runtime);
    let object = build.compile(path).map_err(|error| {
        eprint!("{error}");
        format!("cannot compile {}", path.display())
    })?;
    build.take_messages().lines().for_each(|line| println!("cargo::warning={line}"));
    Ok(object)
}

/// What programs call in their inner loops is compiled for speed, and the rest for size.
fn level_for(path: &Path) -> &'static str {
    let for_size =
        ["system", "time", "unix", "wide", "stdio/file.c", "stdio/format_float.c", "stdio/scan.c"];
    let for_size = for_size.map(|part| Path::new("libc").join(part));
    if for_size.iter().any(|part| path.starts_with(part)) { "-Os" } else { "-O2" }
}

/// In order of name, so that the library is the same on every machine.
fn files_below(folder: &str) -> Result<Vec<PathBuf>> {
    println!("cargo::rerun-if-changed={folder}");
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}
