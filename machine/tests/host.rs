//! What the machine promises to the program that embeds it. The ROMs test what it promises to a guest.

use sd8516_machine::{
    BufferHost, Config, Disk, End, Host, Machine, MemoryDisk, Pause, Stdin, Stream,
};
use sd8516_map as map;

struct WithDisk(MemoryDisk);

impl Host for WithDisk {
    fn write(&mut self, _: Stream, _: &[u8]) -> std::io::Result<()> {
        Ok(())
    }

    fn read_stdin(&mut self, _: &mut [u8]) -> Stdin {
        Stdin::Read(0)
    }

    fn disk(&mut self) -> Option<&mut dyn Disk> {
        Some(&mut self.0)
    }
}

#[test]
fn an_appending_file_is_at_its_end_after_a_write() {
    let mut host = WithDisk(MemoryDisk::default());
    host.0.files.insert("log".into(), b"earlier".into());
    let mut machine = Machine::new(&Config::default(), &[]);
    machine.poke(0x1000, b"log\0");
    machine.poke(map::IO_ADDRESS, &0x1000_u32.to_le_bytes());
    for (command, length) in [(map::IO_OPEN, map::IO_OPEN_APPEND), (map::IO_WRITE, 3)] {
        machine.poke(map::IO_LENGTH, &[length]);
        machine.poke(map::IO_HANDLE, &[3, command]);
        machine.run(&mut host, false, 0);
    }
    assert_eq!(host.0.files["log"], b"earlierlog");
    assert_eq!(machine.open_files().map(|(_, file)| file.position).collect::<Vec<_>>(), [10]);
}

#[test]
fn breakpoints_and_the_cycle_limit_outlast_a_snapshot_with_other_ram() {
    let stock = Machine::new(&Config { ram: map::STOCK_RAM, ..Config::default() }, &[]);
    let (mut machine, mut host) = (Machine::new(&Config::default(), &[]), BufferHost::default());
    machine.set_breakpoints([map::KERNAL_CODE]);
    machine.restore(&stock.snapshot(None));
    assert_eq!(machine.run(&mut host, false, u64::MAX), Pause::Breakpoint);

    machine.limit_cycles(0);
    machine.restore(&Machine::new(&Config::default(), &[]).snapshot(None));
    assert_eq!(machine.run_frame(&mut host, false), Some(End::CycleLimit));
}
