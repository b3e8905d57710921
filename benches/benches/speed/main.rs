//! Criterion benchmarks of each part. `cargo bench -p sd8516-benches -- video` runs one group.

mod devices;
mod processor;
mod snapshots;
mod toolchain;

use std::path::{Path, PathBuf};
use std::time::Duration;

use criterion::Criterion;
use sd8516_driver::{Build, Options};
use sd8516_machine::{BufferHost, Config, Machine};
use sd8516_object::{Object, Program};
use sd8516_runtime::RUNTIME;

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    processor::instruction_classes(&mut criterion);
    processor::compiled_c(&mut criterion);
    devices::video_modes(&mut criterion);
    devices::ppu(&mut criterion);
    devices::sound(&mut criterion);
    snapshots::take_and_restore(&mut criterion);
    toolchain::assembler(&mut criterion);
    toolchain::compiler(&mut criterion);
    toolchain::linker(&mut criterion);
    criterion.final_summary();
}

fn programs_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("programs")
}

/// Each program of `programs/`, by name, with its source.
fn programs() -> Vec<(&'static str, String)> {
    let names =
        include_str!("../../programs/quick.txt").lines().filter_map(|line| line.split(' ').next());
    let source =
        |name| std::fs::read_to_string(programs_folder().join(format!("{name}.c"))).unwrap();
    names.map(|name| (name, source(name))).collect()
}

fn options(flags: &[&str]) -> Options {
    Options::from_flags(&[flags, &["-I", programs_folder().to_str().unwrap()]].concat()).unwrap()
}

/// The extension of `name` gives the language.
fn compile(options: &Options, name: &str, source: &str) -> Object {
    Build::new(options, RUNTIME).compile_text(name, source).unwrap()
}

fn link(options: &Options, object: Object) -> Program {
    Build::new(options, RUNTIME).link(vec![("bench".into(), object)]).unwrap()
}

/// A machine whose program never ends.
struct Running(Machine);

impl Running {
    fn new(config: &Config, name: &str, source: &str) -> Running {
        let options = options(&[]);
        let mut machine = Machine::new(config, sd8516_roms::KERNAL);
        machine.load(&mut link(&options, compile(&options, name, source)), &[name]).unwrap();
        Running(machine)
    }

    fn frame(&mut self, draw: bool) {
        assert_eq!(self.0.run_frame(&mut BufferHost::default(), draw), None);
    }
}
