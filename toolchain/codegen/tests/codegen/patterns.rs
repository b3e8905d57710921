//! Each `.ll` file in tests/select is compiled for speed, and must give what its `; CHECK` lines say.

use sd8516_codegen::Goal;
use sd8516_ir::llvm;

use crate::guest::{assembly, parse};

#[test]
fn check_lines_hold() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/select")).unwrap();
    let check = |path: std::path::PathBuf| {
        let text = std::fs::read_to_string(&path).unwrap();
        let output = assembly(&parse(&text), Goal::Speed);
        llvm::check(&text, &output)
            .err()
            .map(|problem| format!("{}: {problem}\n{output}", path.display()))
    };
    let failures: Vec<_> = files.filter_map(|file| check(file.unwrap().path())).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
