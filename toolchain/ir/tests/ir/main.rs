//! Tests of the IR's analyses, its text and binary forms, and linking.

mod graphs;
mod linking;
mod reading;
mod stored;

use sd8516_ir::{Module, llvm};

fn parse(name: &str, text: &str) -> Module {
    llvm::parse(name, text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Checks a module against the `; CHECK` lines of `test`.
fn expect(test: &str, module: &Module) {
    let output = llvm::print(module);
    llvm::check(test, &output).unwrap_or_else(|fault| panic!("{fault}\n{output}"));
}
