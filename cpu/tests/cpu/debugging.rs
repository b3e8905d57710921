//! Breakpoints, trapped writes and observed runs.

use sd8516_cpu::{Act, Fault, NoDevices, Stop, Watch};
use sd8516_isa::{Op, Width, Word};

use crate::support::{ORIGIN, on_both_engines};

#[test]
fn a_breakpoint_stops_code_that_is_translated_already() {
    on_both_engines("loop: INC A\n INC B\n JMP loop", |it| {
        it.run(7000);
        it.engine.set_breakpoints([ORIGIN + 2]);
        for turn in 1001..1004 {
            // It stops again until it is told to pass.
            assert_eq!([it.run(9000), it.run(9000)], [Stop::Breakpoint; 2]);
            assert_eq!((it.cpu.get(Word::A), it.cpu.get(Word::B)), (turn, turn - 1));
            it.engine.pass_breakpoint_at(Some(it.cpu.cycles));
        }
        it.engine.set_breakpoints([]);
        assert_eq!(it.run(14000), Stop::Deadline);
        assert_eq!(it.cpu.get(Word::B), 2000);
    });
}

#[test]
fn a_breakpoint_comes_before_an_illegal_opcode_faults() {
    on_both_engines(".byte 0", |it| {
        it.engine.set_breakpoints([ORIGIN]);
        assert_eq!(it.run(100), Stop::Breakpoint);
        it.engine.pass_breakpoint_at(Some(0));
        assert_eq!(it.run(100), Stop::Fault(Fault::IllegalOpcode));
    });
}

#[test]
fn a_block_instruction_meets_its_breakpoint_once() {
    on_both_engines("MOV AB, #$3000\n MOV XY, #1000\n MEMFILL AB, CL, XY\n HALT", |it| {
        it.run(1);
        it.run(it.cpu.cycles + 1);
        it.engine.set_breakpoints([it.cpu.ip]);
        assert_eq!(it.run(9000), Stop::Breakpoint);
        it.engine.pass_breakpoint_at(Some(it.cpu.cycles));
        assert_eq!(it.run(9000), Stop::Halted);
    });
}

#[test]
fn a_write_is_trapped_though_translated_code_made_it_without_a_test() {
    for (store, address) in [("STA [$3000]", 0x3000), ("PUSH A\n POP B", 0x8FFE)] {
        on_both_engines(&format!("loop: INC A\n {store}\n JMP loop"), |it| {
            it.run(5000);
            it.memory.watch(address + 1..address + 2, Watch::TRAPPED);
            assert_eq!(it.run(9000), Stop::Trapped);
            assert!(it.cpu.cycles < 5030);
            assert_eq!(it.memory.take_trapped_write(), Some(address..address + 2));
            assert_eq!(it.memory.load(Width::Word, address), it.cpu.get(Word::A));
        });
    }
}

#[test]
fn an_observer_hears_of_every_cycle() {
    on_both_engines("INC A\n YIELD", |it| {
        let mut acts = Vec::new();
        let mut observer = |act, cycles, _: &_, _: &_| acts.push((act, cycles));
        it.engine.run_observed(&mut it.cpu, &mut it.memory, &mut NoDevices, 100, &mut observer);
        let instruction = |address, op| Act::Instruction { address, op };
        let expected = [
            (instruction(ORIGIN, Op::Inc), 2),
            (instruction(ORIGIN + 2, Op::Yield), 2),
            (Act::Wait, 96),
        ];
        assert_eq!(acts, expected);
    });
}
