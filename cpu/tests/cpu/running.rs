//! Deadlines, interrupts, watched memory and code that changes.

use sd8516_cpu::{Bus, Cpu, Drawn, EngineKind, Fault, Memory, Stop, Watch};
use sd8516_isa::{Pair, PpuOp, Reg, Status, VECTOR_TABLE, Width, Word};

use crate::support::{Computer, ORIGIN, assemble, on_both_engines};

#[test]
fn a_run_ends_with_the_first_instruction_that_reaches_the_deadline() {
    on_both_engines("loop: INC A\n JMP loop", |it| {
        assert_eq!(it.run(5001), Stop::Deadline);
        assert_eq!(
            (it.cpu.cycles, it.cpu.instructions, it.cpu.get(Word::A), it.cpu.ip),
            (5002, 2001, 1001, ORIGIN + 2)
        );
        assert_eq!(it.engine.translated_bytes() > 0, it.engine.kind() == EngineKind::JitEager);
    });
}

#[test]
fn a_line_waits_for_ei_and_takes_eight_cycles_to_enter() {
    on_both_engines("SEF\n EI\n HALT\n handler: RTI", |it| {
        it.memory.write(VECTOR_TABLE + 3 * 0x23, &(ORIGIN + 5).to_le_bytes());
        it.cpu.raise(3);
        it.run(5);
        assert_eq!(
            (it.cpu.ip, it.cpu.cycles, it.cpu.status(), it.cpu.pending),
            (ORIGIN + 5, 12, Status::empty(), 0)
        );
        assert_eq!(it.run(1000), Stop::Halted);
        assert_eq!(
            (it.cpu.cycles, it.cpu.instructions, it.cpu.status()),
            (21, 4, Status::FAST | Status::INTERRUPTS)
        );
    });
}

#[test]
fn yield_sleeps_to_the_deadline_until_it_is_woken() {
    on_both_engines("YIELD\n HALT", |it| {
        assert_eq!((it.run(1 << 40), it.cpu.cycles), (Stop::Deadline, 1 << 40));
        it.cpu.raise(0);
        assert_eq!((it.run(u64::MAX), it.cpu.cycles), (Stop::Halted, (1 << 40) + 2));
    });
}

#[test]
fn an_interrupted_copy_resumes() {
    on_both_engines(
        "EI\n MOV AB, #$30001\n MOV XY, #$30000\n MOV I, #1000\n MEMCOPY AB, XY, I\n HALT\n RTI",
        |it| {
            let bytes: Vec<u8> = (0..1000).map(|n| (n % 251) as u8).collect();
            it.memory.write(0x3_0000, &bytes);
            it.memory.write(VECTOR_TABLE + 3 * 0x20, &(ORIGIN + 17).to_le_bytes());
            while it.run(it.cpu.cycles + 100) == Stop::Deadline {
                it.cpu.raise(0);
            }
            assert_eq!(&it.memory.bytes()[0x3_0001..][..1000], bytes);
            assert!(it.cpu.instructions > 4 + 16 + 5);
        },
    );
}

#[derive(Default)]
struct Stores(Vec<(u32, u64)>);

impl Bus for Stores {
    fn observe(&mut self, memory: &Memory, address: u32, bytes: &[u8], cycle: u64) {
        assert_ne!(
            &memory.bytes_from(address)[..bytes.len()],
            bytes,
            "the store has landed already"
        );
        self.0.push((address, cycle));
    }

    fn draw(&mut self, _: PpuOp, _: &mut Cpu, _: &mut Memory) -> Drawn {
        unreachable!()
    }
}

#[test]
fn a_store_that_reaches_into_a_watched_byte_is_seen_in_its_last_cycle() {
    on_both_engines("MOV XY, #$2FFF\n loop: INC A\n STA [XY]\n JMP loop", |it| {
        it.memory.watch(0x3000..0x3001, Watch::OBSERVED);
        let mut stores = Stores::default();
        it.run_with(&mut stores, 3 + 8 * 2000);
        assert_eq!(stores.0, (0..2000).map(|turn| (0x2FFF, 7 + 8 * turn)).collect::<Vec<_>>());
    });
}

#[test]
fn a_store_to_a_control_register_ends_the_run() {
    on_both_engines("MOV XY, #$2F00\n MOV A, #7\n loop: STA [XY+]\n JMP loop", |it| {
        it.memory.watch(0x3001..0x3002, Watch::CONTROL);
        assert_eq!(it.run(10_000), Stop::Control { address: 0x3000, length: 2 });
        assert_eq!((it.cpu.get(Pair::XY), it.memory.load(Width::Word, 0x3000)), (0x3002, 7));
    });
}

#[test]
fn a_test_of_one_field_does_not_vouch_for_a_distant_one() {
    for offset in [2, 61, 62, 63, 64, 65, 128, 200, -2] {
        on_both_engines(&format!("LDXY [$4000]\n STA [XY]\n STA [XY + {offset}]\n HALT"), |it| {
            let address = 0x303F_u32.wrapping_add_signed(offset);
            it.memory.write(0x4000, &[0x3F, 0x30]);
            it.memory.write(0x3000, &[1]);
            it.memory.watch(address + 1..address + 2, Watch::CONTROL);
            assert_eq!(it.run(10_000), Stop::Control { address, length: 2 });
        });
    }
}

#[test]
fn memory_that_is_not_fitted_reads_zero_and_takes_no_store() {
    on_both_engines("MOV XY, #$3FFFF\n LDAB [XY]\n STA [XY]", |it| {
        it.memory = Memory::new(0x4_0000);
        it.memory.write(ORIGIN, &assemble("MOV XY, #$3FFFF\n LDAB [XY]\n STA [XY]"));
        it.memory.write(0x3_FFFF, &[1, 2, 3, 4]);
        assert_eq!(
            (it.run(100), it.cpu.get(Pair::AB)),
            (Stop::Fault(Fault::UnfittedStore(0x4_0000)), 1)
        );
    });
}

#[test]
fn the_guard_catches_a_call_through_a_null_pointer() {
    on_both_engines("SETF #$400\n CALL AB", |it| {
        assert_eq!(it.run(100), Stop::Fault(Fault::NullJump))
    });
}

#[test]
fn a_store_changes_the_very_next_instruction() {
    let source =
        "loop: INC X\n STX [patched + 2]\n patched: ADD A, #$1234\n CMP X, #1000\n JNZ loop\n HALT";
    on_both_engines(source, |it| {
        assert_eq!((it.run(100_000), it.cpu.get(Word::A)), (Stop::Halted, 500_500 & 0xFFFF))
    });
}

#[test]
fn a_patched_address_is_used_at_once() {
    let source = "MOV X, #$2000\n loop: STX [patched + 2]\n patched: STX [$1234]\n ADD X, #2\n CMP X, #$2100\n JNZ loop\n HALT";
    on_both_engines(source, |it| {
        assert_eq!((it.run(100_000), it.cpu.cycles), (Stop::Halted, 3 + 128 * 16 - 1 + 2));
        assert!((0x2000..0x2100).step_by(2).all(|at| it.memory.load(Width::Word, at) == at.into()));
    });
}

#[test]
fn a_device_can_replace_translated_code_and_jump_tables() {
    let source = "loop: JTAB X, #1, table\n one: INC A\n JMP loop\n two: HALT\n .zero 256 - (* - loop)\n table: .far one";
    on_both_engines(source, |it| {
        it.run(10_000);
        it.memory.write(ORIGIN + 6, &assemble("INC B"));
        it.run(20_000);
        assert!(it.cpu.get(Word::B) > 800);
        it.memory.write(ORIGIN + 256, &[10]);
        assert_eq!(it.run(30_000), Stop::Halted);
    });
}

/// Draws these bytes at `AB` when X is 500.
struct Scribbler(Vec<u8>);

impl Bus for Scribbler {
    fn observe(&mut self, _: &Memory, _: u32, _: &[u8], _: u64) {}

    fn draw(&mut self, _: PpuOp, cpu: &mut Cpu, memory: &mut Memory) -> Drawn {
        if cpu.get(Word::X) == 500 {
            memory.write(cpu.get(Pair::AB) as u32, &self.0);
        }
        Drawn { cycles: 5, done: true }
    }
}

#[test]
fn what_the_ppu_draws_is_acted_on_before_the_next_instruction() {
    let source = "MOV AB, #next\n loop: INC X\n PPIXEL\n next: INC K\n JMP loop";
    for stop in [Stop::Halted, Stop::Trapped] {
        on_both_engines(source, |it| {
            if stop == Stop::Trapped {
                it.memory.watch(ORIGIN + 7..ORIGIN + 8, Watch::TRAPPED);
            }
            assert_eq!(it.run_with(&mut Scribbler(assemble("HALT")), 100_000), stop);
            let cycles = 3 + 499 * 14 + 9 + if stop == Stop::Halted { 2 } else { 0 };
            assert_eq!((it.cpu.get(Word::K), it.cpu.cycles), (499, cycles));
        });
    }
}

#[test]
fn translations_of_changed_code_are_reclaimed() {
    let mut it = Computer::new(EngineKind::JitEager, "loop: ADD A, B\n JMP loop");
    let versions = [assemble("ADD A, X"), assemble("SUB A, Y")];
    for version in 0..100 {
        it.memory.write(ORIGIN, &versions[version % 2]);
        it.run(it.cpu.cycles + 500_000);
        assert!((1..=16_384).contains(&it.engine.translated_bytes()), "version {version}");
    }
}

#[test]
fn a_store_to_code_that_has_not_run_yet_does_not_drop_its_region_again_and_again() {
    let source = "STA [data]\n JMP over\n over: JZ data\n HALT\n data: NOP\n NOP\n HALT";
    let mut it = Computer::new(EngineKind::JitEager, source);
    // The store itself drops the first region.
    assert_eq!((it.run(1000), it.engine.translations()), (Stop::Halted, 2));
}

#[test]
fn translating_costs_no_more_than_a_multiple_of_the_cycles() {
    // Each entry is new code that runs for a few cycles, beside a large table that it never uses.
    const ENTRIES: u64 = 400;
    let entry = "JTAB X, #1024, $20000\n PUSHF\n POPF\n JMP * + 2\n";
    let source = format!("MOV X, #$FFFF\n {} HALT", entry.repeat(ENTRIES as usize));
    let mut it = Computer::new(EngineKind::JitEager, &source);
    assert_eq!(it.run(u64::MAX), Stop::Halted);
    assert!((1..ENTRIES / 4).contains(&it.engine.translations()), "{}", it.engine.translations());
}

#[test]
fn guest_calls_that_never_return_do_not_exhaust_the_host() {
    on_both_engines("loop: ADD SP, #4\n MOV AB, #loop\n CALL AB\n NOP", |it| {
        assert_eq!(it.run(30_000_000), Stop::Deadline);
        assert_eq!(it.cpu.get(Reg::Sp), 0x9000);
    });
}
