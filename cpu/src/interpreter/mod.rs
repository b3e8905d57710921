//! The pre-decoded interpreter.
//!
//! Its handlers do only what needs no device and cannot fault. They refuse the rest, untouched, to `careful`.

mod careful;
mod handlers;
mod profile;
mod steps;
mod values;

pub(crate) use self::careful::{run_carefully, serve_interrupt};
use self::handlers::Outcome;
pub(crate) use self::profile::Profile;
pub(crate) use self::steps::{Key, Steps};
#[cfg(feature = "translator")]
pub(crate) use self::{
    careful::{check_store, land_store},
    steps::{Kind, Step},
    values::{Calculator, count_equal, read_burst},
};
use crate::{Cpu, Memory};

/// Why the interpreter returned.
pub(crate) enum Pause {
    /// The deadline has come, or `stop_at` said so.
    Asked,
    /// The step with this number, at `ip`, needs [`run_carefully`].
    Refused(usize),
}

/// Runs from `cpu.ip` until the deadline, or until control is transferred to a step that `stop_at` accepts.
#[inline(always)]
pub(crate) fn interpret<const PROFILE: bool>(
    steps: &mut Steps,
    cpu: &mut Cpu,
    memory: &mut Memory,
    deadline: u64,
    stop_at: impl Fn(&Profile) -> bool,
) -> Pause {
    let mode = Key::of(cpu);
    let (mut cycles, mut instructions) = (cpu.cycles, cpu.instructions);
    let mut number = steps.find(mode, memory);
    let pause = 'run: loop {
        let outcome = 'straight: {
            for step in &mut steps.all[number..] {
                if cycles >= deadline {
                    break 'run Pause::Asked;
                }
                let outcome = (step.handler)(cpu, memory, step);
                if PROFILE {
                    step.profile.runs = step.profile.runs.saturating_add(1);
                }
                if outcome != Outcome::NEXT {
                    break 'straight outcome;
                }
                cycles += u64::from(step.cycles);
                instructions += 1;
                number += 1;
            }
            unreachable!("a run of steps ends with one that does not fall through")
        };
        let step = &steps.all[number];
        if let Some((target, extra_cycles)) = outcome.transfer() {
            cycles += u64::from(step.cycles) + u64::from(extra_cycles);
            instructions += 1;
            number = steps.find(mode.at(target), memory);
            if PROFILE && stop_at(&steps.all[number].profile) {
                break Pause::Asked;
            }
        } else if outcome == Outcome::LINK {
            number = steps.find(step.key, memory);
        } else {
            break Pause::Refused(number);
        }
    };
    (cpu.ip, cpu.cycles, cpu.instructions) = (steps.all[number].address(), cycles, instructions);
    pause
}
