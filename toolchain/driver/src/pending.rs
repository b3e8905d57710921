//! The interfaces of the stages that are not in the workspace yet.
#![allow(dead_code)]

pub mod cfront {
    use sd8516_diagnostics::{Diagnostic, FileId, SourceMap, Span};
    use std::path::PathBuf;

    #[derive(Clone, Debug)]
    pub enum MacroOption {
        Define(String),
        Undefine(String),
    }

    #[derive(Clone, Debug, Default)]
    pub struct Options {
        pub quote_dirs: Vec<PathBuf>,
        pub include_dirs: Vec<PathBuf>,
        pub system_dirs: Vec<PathBuf>,
        pub forced_includes: Vec<PathBuf>,
        pub system_headers: Vec<(&'static str, &'static str)>,
        pub macros: Vec<MacroOption>,
        pub optimize: bool,
        pub optimize_size: bool,
        pub line_markers: bool,
        pub assembler: bool,
    }

    impl Options {
        pub fn apply_flag(&mut self, flag: &str) -> bool {
            flag == "-w" || flag.starts_with("-W")
        }
    }

    pub struct Output<T> {
        pub result: Option<T>,
        pub diagnostics: Vec<Diagnostic>,
        pub dependencies: Vec<PathBuf>,
    }

    fn refuse<T>() -> Output<T> {
        Output {
            result: None,
            diagnostics: vec![Diagnostic::error(Span::NONE, "there is no C front end yet")],
            dependencies: Vec::new(),
        }
    }

    pub fn compile(_: &mut SourceMap, _: FileId, _: &Options) -> Output<sd8516_ir::Module> {
        refuse()
    }
    pub fn preprocess(_: &mut SourceMap, _: FileId, _: &Options) -> Output<Vec<u8>> {
        refuse()
    }
}

pub use sd8516_opt as opt;
