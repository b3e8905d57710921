//! At every instruction, unwinding must give the calls and interrupts that the processor really made.

use gimli::UnwindSection;
use object::{Object, ObjectSection};
use sd8516_inspect::Registers;
use sd8516_isa::Op;
use sd8516_machine::{Act, End};
use sd8516_object::{FrameTable, Program};

use crate::{Guest, build, generate, seeds};

const CALLS: &str = include_str!("../programs/calls.c");
const FIRST_CALLEE_SAVED: usize = 8;

/// Runs a program, and returns how many frames were compared and how many of those an interrupt had stopped.
fn check_every_instruction(program: Program, label: &str) -> (usize, usize) {
    let Guest { mut machine, mut host, inspector, .. } = Guest::new(program);
    // The registers that each call or interrupt is to come back to, innermost last.
    let (mut truth, mut before): (Vec<(Registers, bool)>, _) = (Vec::new(), Registers::default());
    let (mut compared, mut interrupted) = (0, 0);
    while machine.end().is_none() && machine.cpu().instructions < 40_000 {
        let until = machine.cpu().cycles + 10_000;
        machine.run_observed(&mut host, false, until, &mut |act, _, cpu, memory| {
            let (now, memory) =
                (Registers::new(cpu.ip, cpu.sp(), |word| cpu.get(word) as u16), memory.bytes());
            match act {
                Act::Interrupt { .. } => truth.push((before, true)),
                Act::Instruction { op: Op::Call | Op::Int, .. } => {
                    let ip = u32::from_le_bytes(
                        *memory[before.sp as usize - 4..].first_chunk().unwrap(),
                    );
                    truth.push((Registers { ip, ..before }, false));
                }
                Act::Instruction { op: Op::Ret | Op::Rti, .. } => _ = truth.pop(),
                // That is how `longjmp` ends.
                Act::Instruction { op: Op::Jmp, .. } => {
                    while truth.pop_if(|(caller, _)| caller.sp <= now.sp).is_some() {}
                }
                _ => {}
            }
            before = now;
            let mut frames = inspector.frames(now, memory).peekable();
            for (depth, &(expected, is_interrupted)) in truth.iter().enumerate().rev() {
                let callee = frames.next().unwrap();
                // These two change stacks.
                if inspector
                    .function_at(callee.address)
                    .is_some_and(|function| ["_start", "longjmp"].contains(&&*function.name))
                {
                    break;
                }
                let found = frames
                    .peek()
                    .map(|frame| (frame.registers.ip, frame.registers.sp, frame.is_interrupted));
                let report = || format!("{label}\n{}", inspector.backtrace(now, memory));
                assert_eq!(found, Some((expected.ip, expected.sp, is_interrupted)), "{}", report());
                let words = frames.peek().unwrap().registers.words.into_iter().zip(expected.words);
                // The KERNAL clears the registers on its way into the program.
                let mut kept = words.skip(if is_interrupted { 0 } else { FIRST_CALLEE_SAVED });
                assert!(
                    depth == 0
                        || kept.all(|(found, expected)| found.is_none() || found == expected),
                    "{}",
                    report()
                );
                (compared, interrupted) = (compared + 1, interrupted + usize::from(is_interrupted));
            }
        });
    }
    assert!(matches!(machine.end(), None | Some(End::Exit(0))), "{label}: {:?}", machine.end());
    (compared, interrupted)
}

#[test]
fn compiled_code_the_library_and_handlers_unwind() {
    for (seed, level) in seeds(4).zip(["-O0", "-O1", "-O2", "-Os"].into_iter().cycle()) {
        let flags = format!("{level} -DPERIOD={}", fastrand::Rng::with_seed(seed).u32(700..1500));
        let (compared, interrupted) =
            check_every_instruction(build("calls.c", CALLS, &flags), &flags);
        assert!(compared > 10_000 && interrupted > 100, "{flags}: {compared}, {interrupted}");
    }
}

#[test]
fn random_programs_unwind() {
    for (seed, level) in seeds(6).zip(["-O2", "-Os", "-O0"].into_iter().cycle()) {
        let program = build("test.c", &generate::program(seed), level);
        assert!(check_every_instruction(program, &format!("seed {seed} {level}")).0 > 0);
    }
}

#[test]
fn assembly_and_the_kernal_unwind() {
    let (compared, interrupted) = check_every_instruction(
        build("calls.sda", include_str!("../programs/calls.sda"), ""),
        "calls.sda",
    );
    assert!(compared > 1000 && interrupted > 10, "{compared}, {interrupted}");
}

#[test]
fn debug_frame_says_what_the_rules_say() {
    const SP: u16 = 24;
    let program = build("calls.c", CALLS, "-g");
    let bytes = program.to_bytes().unwrap();
    let file = object::read::elf::ElfFile32::<object::LittleEndian>::parse(&*bytes).unwrap();
    let mut section = gimli::DebugFrame::new(
        file.section_by_name(".debug_frame").unwrap().data().unwrap(),
        gimli::LittleEndian,
    );
    section.set_address_size(4);
    let (table, mut context) = (FrameTable::new(&program), gimli::UnwindContext::new());
    assert!(table.instructions().count() > 1000);
    for (range, rule) in table.instructions().step_by(5) {
        let row = section
            .unwind_info_for_address(
                &Default::default(),
                &mut context,
                range.start.into(),
                gimli::DebugFrame::cie_from_offset,
            )
            .unwrap();
        if let Some((register, depth)) = rule
            .depth
            .map(|depth| (SP, depth))
            .or(rule.pointer.map(|(pair, depth)| (16 + pair as u16, depth)))
        {
            assert_eq!(
                *row.cfa(),
                gimli::CfaRule::RegisterAndOffset {
                    register: gimli::Register(register),
                    offset: depth.into()
                }
            );
        }
        for (unit, depth) in (0..).zip(rule.saved).filter(|&(_, depth)| depth != 0) {
            assert_eq!(
                row.register(gimli::Register(unit)),
                Some(gimli::RegisterRule::Offset(-i64::from(depth)))
            );
        }
    }
}
