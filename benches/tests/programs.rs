//! Each benchmark program prints what it prints when gcc builds it.

use std::path::Path;

use sd8516_driver::{Build, Options};
use sd8516_machine::{BufferHost, Config, End, Machine};
use sd8516_runtime::RUNTIME;

#[test]
fn quick_runs_print_their_checksums() {
    let options = Options::from_flags(&["-DQUICK"]).unwrap();
    for line in include_str!("../programs/quick.txt").split_inclusive('\n') {
        let (name, _) = line.split_once(' ').unwrap();
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("programs/{name}.c"));
        let mut program = Build::new(&options, RUNTIME).program(&[source]).unwrap();
        let mut machine = Machine::new(&Config::default(), sd8516_roms::KERNAL);
        machine.load(&mut program, &[name]).unwrap();
        machine.limit_cycles(200_000_000);
        let mut host = BufferHost::default();
        let end = std::iter::repeat_with(|| machine.run_frame(&mut host, false)).flatten().next();
        assert_eq!((end, &*String::from_utf8_lossy(&host.stdout)), (Some(End::Exit(0)), line));
    }
}
