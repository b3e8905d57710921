//! Each file in `passes/` names its passes in a `; PASSES:` line, and says what they must leave in
//! `; CHECK` lines.

use std::fs;
use std::path::{Path, PathBuf};

use sd8516_ir::llvm;
use sd8516_opt::{Level, Options, optimise, pass_names, run_passes};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/opt/passes")
}

fn files() -> impl Iterator<Item = (PathBuf, String)> {
    let paths = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

fn options(level: Level) -> Options {
    Options { level, verify: true, ..Options::default() }
}

fn run(text: &str) -> Result<(), String> {
    let mut module = llvm::parse("test.ll", text).map_err(|error| error.to_string())?;
    let passes =
        text.lines().find_map(|line| line.strip_prefix("; PASSES:")).ok_or("no PASSES line")?;
    run_passes(&mut module, &options(Level::O2), &passes.split_whitespace().collect::<Vec<_>>())?;
    let output = llvm::print(&module);
    llvm::check(text, &output).map_err(|fault| format!("{fault}\n{output}"))
}

#[test]
fn passes_do_what_their_files_say() {
    let faults: Vec<String> = files()
        .filter_map(|(path, text)| Some(format!("{}: {}", path.display(), run(&text).err()?)))
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_pass_has_a_file() {
    for name in pass_names() {
        assert!(folder().join(name).with_extension("ll").exists(), "{name}.ll is missing");
    }
}

#[test]
fn the_whole_pipeline_keeps_every_file_valid() {
    for (path, text) in files() {
        for level in [Level::O0, Level::O1, Level::O2, Level::Os] {
            let mut module = llvm::parse("test.ll", &text).unwrap();
            assert_eq!(
                optimise(&mut module, &options(level)),
                Ok(String::new()),
                "{}",
                path.display()
            );
        }
    }
}

#[test]
fn a_pass_can_be_dumped_or_switched_off() {
    let text = "define i16 @f(i16 %x) {\n %y = mul i16 %x, 4\n ret i16 %y\n}";
    let run = |options: Options| {
        let mut module = llvm::parse("test.ll", text).unwrap();
        optimise(&mut module, &options).map(|dumps| (dumps, llvm::print(&module)))
    };
    let (dumps, output) =
        run(Options { dump_after: vec!["simplify".into()], ..Options::default() }).unwrap();
    assert!(dumps.starts_with("; after simplify\ndefine i16 @f") && output.contains("shl i16"));
    let (_, output) =
        run(Options { disabled: vec!["simplify".into()], ..Options::default() }).unwrap();
    assert!(output.contains("mul i16"));
    let fault =
        run(Options { disabled: vec!["simplfy".into()], ..Options::default() }).unwrap_err();
    assert!(fault.starts_with("no pass is named 'simplfy'; the passes are simplify, "));
}
