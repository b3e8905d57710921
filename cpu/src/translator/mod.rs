//! Translates hot guest code to the host's own, through Cranelift.
//!
//! `region` chooses the code, `plan` places its tests, `emit` builds its IR through the data path in `path`, and
//! `catalogue` keeps the results. Translated code never faults or ends a run, and only the PPU takes it past a
//! deadline. It returns just before an instruction that might, with the whole state in place, for the interpreter.

mod abi;
mod allowance;
mod alu;
mod catalogue;
mod churn;
mod compiler;
mod duplicate;
mod effects;
mod emit;
mod join;
mod path;
mod plan;
mod region;
mod state;
mod view;

use std::ops::Range;

use self::abi::Addresses;
use self::allowance::Allowance;
use self::catalogue::Catalogue;
use self::churn::Churn;
use self::compiler::{Background, Code, Compiler};
use self::region::{Region, runs_to_settle};
use crate::interpreter::{Key, Pause, Profile, Steps, interpret};
use crate::{Bus, Cpu, Memory};

const CELL_COUNT: usize = 1 << 17;

/// How many cycles the interpreter runs between looks for finished translations.
const POLL_CYCLES: u64 = 10_000;

/// Entering translated code costs about as much as interpreting this many instructions.
const WORTHWHILE_INSTRUCTIONS: u64 = 8;

/// What only a program with hot code pays for.
struct Backend {
    compiler: Compiler,
    background: Option<Background>,
    unfinished: u32,
    catalogue: Catalogue,
    trampoline: Code,
    _empty_region: Code,
}

impl Backend {
    fn new(eager: bool, origin: usize) -> Option<Backend> {
        let cells = vec![0; CELL_COUNT].into_boxed_slice();
        let mut compiler =
            Compiler::new(Addresses { origin, cells: cells.as_ptr().expose_provenance() })?;
        let (trampoline, empty_region) = (compiler.trampoline()?, compiler.empty_region()?);
        let background = if eager { None } else { compiler.in_background() };
        let catalogue = Catalogue::new(cells, empty_region.address());
        Some(Backend {
            compiler,
            background,
            unfinished: 0,
            catalogue,
            trampoline,
            _empty_region: empty_region,
        })
    }

    fn translate(&mut self, region: Region, steps: &mut Steps) {
        let id = self.catalogue.announce(&region, steps);
        match &self.background {
            Some(Background { requests, .. }) => {
                self.unfinished += u32::from(requests.send((id, region)).is_ok())
            }
            None => self.catalogue.install(self.compiler.translate(id, &region), steps),
        }
    }

    #[inline]
    fn install_finished(&mut self, steps: &mut Steps) {
        while self.unfinished > 0
            && let Some(translation) =
                self.background.as_ref().and_then(|thread| thread.results.try_recv().ok())
        {
            self.unfinished -= 1;
            self.catalogue.install(translation, steps);
        }
    }

    #[allow(unsafe_code)]
    #[inline]
    fn enter(
        &mut self,
        cpu: &mut Cpu,
        memory: &mut Memory,
        bus: &mut dyn Bus,
        deadline: u64,
    ) -> Option<u32> {
        let code = self.catalogue.code_at(Key::of(cpu))?;
        // SAFETY: the compiler made the trampoline with this signature. The engine drops the backend when it is given
        // another memory. The catalogue empties a region's cells before it unmaps the region, and nothing can reach
        // the catalogue while translated code runs.
        unsafe {
            let trampoline =
                std::mem::transmute::<usize, abi::Trampoline>(self.trampoline.address());
            Some(abi::enter(trampoline, code, cpu, memory, bus, deadline))
        }
    }
}

pub(crate) struct Translator {
    eager: bool,
    /// The cycle at which a deadline last stopped the interpreter, which is no place to start a region.
    paused_at: u64,
    churn: Churn,
    allowance: Allowance,
    translations: u64,
    /// `Some(None)` on a host where nothing can be translated.
    backend: Option<Option<Backend>>,
}

impl Translator {
    pub fn new(eager: bool) -> Option<Translator> {
        cfg!(target_pointer_width = "64").then_some(Translator {
            eager,
            paused_at: u64::MAX,
            churn: Churn::default(),
            allowance: Allowance::new(),
            translations: 0,
            backend: None,
        })
    }

    fn backend(&mut self) -> Option<&mut Backend> {
        self.backend.as_mut()?.as_mut()
    }

    pub fn mapped_bytes(&self) -> usize {
        self.backend.iter().flatten().map(|backend| backend.catalogue.mapped_bytes).sum()
    }

    pub fn translations(&self) -> u64 {
        self.translations
    }

    pub fn forget_everything(&mut self) {
        self.backend = None;
    }

    pub fn invalidate(&mut self, changed: &Range<u32>, steps: &mut Steps) {
        self.churn.changes = self.churn.changes.saturating_add(1);
        if let Some(backend) = self.backend() {
            backend.catalogue.invalidate(changed, steps);
        }
    }

    /// The cycle up to which the plain interpreter does better, if it does.
    #[inline]
    pub fn rests_until(&mut self, now: u64) -> Option<u64> {
        self.churn.rests_until(now).filter(|_| !self.eager)
    }

    /// Runs some instructions from `cpu.ip`, translated if they can be.
    pub fn advance(
        &mut self,
        steps: &mut Steps,
        cpu: &mut Cpu,
        memory: &mut Memory,
        bus: &mut dyn Bus,
        deadline: u64,
    ) -> Pause {
        self.backend().into_iter().for_each(|backend| backend.install_finished(steps));
        let start = cpu.cycles;
        let deadline_is_near = self.run_translated(steps, cpu, memory, bus, deadline);
        self.churn.translated_cycles += cpu.cycles - start;
        if memory.has_news() {
            return Pause::Asked;
        }
        let is_translating = self.backend().is_some_and(|backend| backend.unfinished > 0);
        let pause_at =
            if is_translating { deadline.min(cpu.cycles + POLL_CYCLES) } else { deadline };
        let pause = if deadline_is_near {
            interpret::<false>(steps, cpu, memory, pause_at, |_| false)
        } else {
            interpret::<true>(steps, cpu, memory, pause_at, |profile| self.wants_attention(profile))
        };
        if cpu.cycles >= pause_at {
            self.paused_at = cpu.cycles;
        }
        pause
    }

    /// Goes from region to region while it can. Tells whether it stopped because too few cycles are left.
    #[inline]
    fn run_translated(
        &mut self,
        steps: &mut Steps,
        cpu: &mut Cpu,
        memory: &mut Memory,
        bus: &mut dyn Bus,
        deadline: u64,
    ) -> bool {
        let started_at = cpu.cycles;
        while cpu.cycles < deadline {
            let number = steps.find(Key::of(cpu), memory);
            let profile = &mut steps.all[number].profile;
            if cpu.cycles != started_at && profile.covered {
                self.note_missing_entry(profile);
            }
            if !self.wants_attention(profile) {
                break;
            }
            if !profile.is_entry && (cpu.cycles != self.paused_at || self.eager) {
                self.translate(number, steps, memory, cpu.cycles);
            }
            // What was just decoded may be a place that some region stores to without a test.
            let backend = self.backend().filter(|_| !memory.has_news());
            let instructions = cpu.instructions;
            let Some(reason) =
                backend.and_then(|backend| backend.enter(cpu, memory, bus, deadline))
            else {
                break;
            };
            if reason & abi::OUTSIDE_WINDOW != 0 {
                memory.centre_stack_window(cpu.sp());
            }
            if !self.eager {
                let left = deadline.saturating_sub(cpu.cycles);
                if reason != 0 && left < 2 * u64::from(plan::LONGEST_UNTESTED) {
                    return true;
                }
                steps.all[number]
                    .profile
                    .judge_entry(cpu.instructions - instructions >= WORTHWHILE_INSTRUCTIONS);
            }
            if reason != 0 {
                break;
            }
        }
        false
    }

    #[inline(always)]
    fn wants_attention(&self, profile: &Profile) -> bool {
        profile.runs >= profile.attention_at || self.eager && !profile.covered
    }

    /// Translated code keeps arriving in the middle of another region, so this place needs an entry.
    fn note_missing_entry(&mut self, profile: &mut Profile) {
        if !profile.is_entry && self.backend().is_some_and(|backend| backend.unfinished == 0) {
            profile.miss();
        }
    }

    #[cold]
    fn translate(&mut self, number: usize, steps: &mut Steps, memory: &mut Memory, now: u64) {
        let (eager, step) = (self.eager, &mut steps.all[number]);
        let (key, settled_at, was_covered) = (step.key, runs_to_settle(step), step.profile.covered);
        // With no backlog, whatever is hottest goes next. Covered code may only be waiting for its region.
        let most_unfinished = if was_covered { 0 } else { 1 };
        let is_busy = self.backend().is_some_and(|backend| backend.unfinished > most_unfinished);
        if is_busy || self.allowance.is_spent(now) {
            return step.profile.postpone();
        }
        step.profile.cover();
        if step.profile.runs < settled_at {
            step.profile.attention_at = settled_at;
        } else if let Some(backend) =
            self.backend.get_or_insert_with(|| Backend::new(eager, memory.origin()))
            && let Some(region) = Region::around(key, steps, memory, eager)
        {
            self.allowance.pay_for(&region);
            self.translations += 1;
            backend.translate(region, steps);
        }
    }
}
