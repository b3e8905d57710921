//! Snapshots of a game, and of a program that fills all of memory.

use criterion::Criterion;
use sd8516_machine::{Config, Machine, Snapshot};

use crate::Running;

/// Changes a byte in each chunk of 15 MiB, over and over.
const FILLER: &str = "volatile char memory[15L << 20];
    int main(void) { for (;;) for (long at = 0; at < sizeof memory; at += 4096) memory[at]++; }";

pub fn take_and_restore(criterion: &mut Criterion) {
    let mut game = Machine::new(&Config::default(), sd8516_roms::KERNAL);
    game.load(&mut sd8516_roms::program("duskwing").unwrap(), &["duskwing"]).unwrap();
    let filler = Running::new(&Config::default(), "filler.c", FILLER);

    let mut group = criterion.benchmark_group("snapshots");
    for (name, mut running) in [("game", Running(game)), ("full memory", filler)] {
        let [earlier, later] = [120, 30].map(|frames| {
            (0..frames).for_each(|_| running.frame(false));
            running.0.snapshot(None)
        });
        let (machine, bytes) = (&mut running.0, later.to_bytes());
        group.bench_function(format!("{name}/take"), |bencher| {
            bencher.iter(|| machine.snapshot(Some(&earlier)))
        });
        let mut turns = [&earlier, &later].into_iter().cycle();
        group.bench_function(format!("{name}/restore"), |bencher| {
            bencher.iter(|| machine.restore(turns.next().unwrap()))
        });
        group.bench_function(format!("{name}/to bytes"), |bencher| {
            bencher.iter(|| later.to_bytes())
        });
        group.bench_function(format!("{name}/from bytes"), |bencher| {
            bencher.iter(|| Snapshot::from_bytes(&bytes).unwrap())
        });
    }
}
