//! Where each target starts: the repository's sources, and the snippets in its tests and manual.

use std::path::Path;

use sd8516::fuzzed::Bundle;
use sd8516_driver::{Build, Options};
use sd8516_object::{Archive, Object, Program};
use sd8516_runtime::RUNTIME;

/// Longer files run too slowly to be worth mutating.
const MOST_BYTES: usize = 4096;

/// Every file below `folders` whose name has this ending.
fn files(folders: &[&str], ending: &str) -> Vec<Vec<u8>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let walk = |folder| walkdir::WalkDir::new(root.join(folder)).sort_by_file_name();
    (folders.iter().flat_map(walk).map(Result::unwrap))
        .filter(|entry| entry.file_name().to_string_lossy().ends_with(ending))
        .map(|entry| std::fs::read(entry.path()).unwrap())
        .collect()
}

/// The texts between every other `mark` in such files: string literals, or the manual's examples.
fn between(mark: &str, folders: &[&str], ending: &str) -> Vec<Vec<u8>> {
    let mut found = Vec::new();
    for file in files(folders, ending) {
        let text = String::from_utf8_lossy(&file).replace("'\"'", "").replace("\\\"", "\0");
        let unescaped = |inner: &str| inner.replace('\0', "\"").replace("\\n", "\n").into_bytes();
        found.extend(text.split(mark).skip(1).step_by(2).map(unescaped));
    }
    found
}

fn examples(language: &str) -> Vec<Vec<u8>> {
    let blocks = between("```", &["docs"], ".md");
    blocks
        .iter()
        .filter_map(|block| Some(block.strip_prefix(language.as_bytes())?.into()))
        .collect()
}

fn short<const N: usize>(groups: [Vec<Vec<u8>>; N]) -> Vec<Vec<u8>> {
    let mut seeds = groups.concat();
    seeds.retain(|seed| (4..=MOST_BYTES).contains(&seed.len()));
    seeds
}

pub fn c() -> Vec<Vec<u8>> {
    let folders =
        ["tests", "toolchain/cfront", "benches/programs", "toolchain/runtime/libc/string"];
    let snippets = between("\"", &["toolchain/cfront/tests", "tests/tools"], ".rs");
    short([files(&folders, ".c"), snippets, examples("c\n")])
}

pub fn assembly() -> Vec<Vec<u8>> {
    let snippets = between("\"", &["toolchain/asm/tests", "roms/tests", "toolchain/link"], ".rs");
    short([files(&["roms", "benches"], ".sda"), snippets, examples("asm\n")])
}

pub fn llvm() -> Vec<Vec<u8>> {
    let folders = ["toolchain/ir/tests", "toolchain/codegen/tests", "toolchain/opt/tests"];
    short([files(&folders, ".ll"), between("\"", &folders, ".rs")])
}

pub fn flags() -> Vec<Vec<u8>> {
    let names = between("\"", &["toolchain/driver/src", "toolchain/cfront/src/options.rs"], ".rs");
    let lines = between("\"", &["tests/tools"], ".rs");
    let mut seeds = short([names, lines]);
    seeds.retain(|seed| seed.contains(&b'-'));
    seeds
}

pub fn music() -> Vec<Vec<u8>> {
    short([between("\"", &["audio/tests"], ".rs"), between("\"", &["roms/games"], ".h")])
}

fn compiled(name: &str, sources: Vec<Vec<u8>>) -> Vec<Object> {
    let options = crate::toolchain::options(&["-g"]);
    let compile = |text| Build::new(&options, RUNTIME).compile_text(name, text).ok();
    sources.into_iter().filter_map(compile).collect()
}

fn small_objects() -> Vec<Object> {
    let c =
        short([between("\"", &["tests/tools"], ".rs"), files(&["examples", "fuzz/seeds"], ".c")]);
    [compiled("seed.sda", assembly()), compiled("seed.c", c)].concat()
}

fn linked(objects: Vec<Object>) -> impl Iterator<Item = Program> {
    let options = Options::default();
    let link = move |object| Build::new(&options, RUNTIME).link(vec![("o".into(), object)]).ok();
    objects.into_iter().filter_map(link)
}

pub fn assembled(text: String) -> Program {
    linked(compiled("seed.sda", vec![text.into()])).next().unwrap()
}

pub fn objects() -> Vec<Vec<u8>> {
    let forms = |object: Object| {
        [
            object.ir.clone(),
            object.to_bytes().unwrap(),
            Archive::write(&[("seed.o".into(), object)]).unwrap(),
        ]
    };
    small_objects().into_iter().flat_map(forms).collect()
}

pub fn programs() -> Vec<Vec<u8>> {
    let program = assembled("RET".into());
    let bundle = Bundle { name: "game".into(), clock: Some(1000), ram: None, program };
    let programs = linked(small_objects()).map(|program| program.to_bytes().unwrap());
    programs.chain([bundle.to_bytes().unwrap()]).collect()
}

pub fn code() -> Vec<Vec<u8>> {
    short([linked(compiled("seed.sda", assembly())).map(|program| program.to_binary().1).collect()])
}

pub fn assets() -> Vec<Vec<u8>> {
    let kinds = [".tmx", ".tmj", ".toml", ".png", ".wav", ".mml"];
    let found = kinds.map(|ending| files(&["fuzz/seeds", "roms/games"], ending));
    [short(found), vec![crate::assets::picture(), crate::assets::sound()]].concat()
}

pub fn input() -> Vec<Vec<u8>> {
    let options =
        "// test: --frames 9 --picture 2 --full-speed 1.. --status 3 -O0 --clock 1M -- 'a b'";
    let inputs = files(&["fuzz/seeds", "roms"], ".input");
    short([inputs, files(&["src"], "controls.txt"), vec![options.into(), crate::assets::picture()]])
}

pub fn states() -> Vec<Vec<u8>> {
    let programs = linked(compiled("seed.sda", files(&["roms/hardware", "roms/demos"], ".sda")));
    let moments = |program: Program| {
        [0, 9_000, 12_000, 25_000].map(|cycle| crate::session::state_seed(program.clone(), cycle))
    };
    programs.flat_map(moments).flatten().collect()
}

pub fn debug_information() -> Vec<Vec<u8>> {
    let built = |[debug, level]: [&str; 2]| {
        crate::debugging::program(&[debug, level, "-nostartfiles", "-e", "main"])
            .to_bytes()
            .unwrap()
    };
    [["-g", "-O0"], ["-g", "-O2"], ["-g", "-Os"], ["-g0", "-O2"]].map(built).into()
}

/// A whole session, its lines, and each command of the tests.
pub fn commands() -> Vec<Vec<u8>> {
    let sessions = files(&["fuzz/seeds"], ".gdb");
    let tests = files(&["tests/tools"], "debug.rs").concat();
    let lines = |text: &[u8]| text.split(|&byte| byte == b'\n').map(Vec::from).collect::<Vec<_>>();
    let typed = |line: Vec<u8>| Some(line.trim_ascii().strip_prefix(b"> ")?.into());
    short([
        lines(&sessions.concat()),
        lines(&tests).into_iter().filter_map(typed).collect(),
        sessions,
    ])
}

/// A whole conversation, with and without the usual opening; each run of three requests; and one with its header.
pub fn requests() -> Vec<Vec<u8>> {
    let whole = files(&["fuzz/seeds"], ".dap").concat();
    let lines: Vec<_> = whole.split_inclusive(|&byte| byte == b'\n').collect();
    let framed =
        "Content-Type: json\r\nContent-Length: 27\r\n\r\n{\"seq\":1,\"command\":\"pause\"}";
    let wholes = vec![whole.clone(), [b"\n", &whole[..]].concat(), framed.into()];
    short([wholes, lines.windows(3).map(<[_]>::concat).collect()])
}
