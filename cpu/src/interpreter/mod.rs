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
pub(crate) use self::steps::{Key, Kind, Steps};
#[cfg(feature = "translator")]
pub(crate) use self::{
    careful::{draw_slice, land_store},
    steps::Step,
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

/// Runs from `cpu.ip` until the deadline, or until a jump or a link leads to a step that `stop_at` accepts.
#[inline(always)]
pub(crate) fn interpret<const PROFILE: bool>(
    steps: &mut Steps,
    cpu: &mut Cpu,
    memory: &mut Memory,
    deadline: u64,
    stop_at: impl Fn(&Profile) -> bool,
) -> Pause {
    let mode = Key::of(cpu);
    let allowance = deadline.saturating_sub(cpu.cycles).min(i64::MAX as u64) as i64 - 1;
    let (mut cycles_left, mut instructions) = (allowance, cpu.instructions);
    let mut number = steps.find(mode, memory);
    let pause = loop {
        if cycles_left < 0 {
            break Pause::Asked;
        }
        let (first, run) = (number, &steps.all[number..]);
        let progress = (run[0].handler)(cpu, memory, run, cycles_left);
        (cycles_left, number) = (progress.cycles_left, steps.all.len() - progress.steps_left());
        instructions += (number - first) as u64;
        if PROFILE {
            for step in &mut steps.all[first..=number] {
                step.profile.runs = step.profile.runs.saturating_add(1);
            }
        }
        let (step, outcome) = (&steps.all[number], progress.outcome());
        if let Some((target, extra_cycles)) = outcome.transfer() {
            cycles_left -= i64::from(step.cycles) + i64::from(extra_cycles);
            instructions += 1;
            number = steps.find(mode.at(target), memory);
            if PROFILE && stop_at(&steps.all[number].profile) {
                break Pause::Asked;
            }
        } else if outcome == Outcome::LINK {
            number = steps.find(step.key, memory);
            // In long straight code, these are the only places at which to go back to a translation.
            let profile = &steps.all[number].profile;
            if PROFILE && profile.covered && stop_at(profile) {
                break Pause::Asked;
            }
        } else if outcome == Outcome::REFUSED {
            break Pause::Refused(number);
        }
    };
    cpu.cycles += allowance.abs_diff(cycles_left);
    (cpu.ip, cpu.instructions) = (steps.all[number].address(), instructions);
    pause
}
