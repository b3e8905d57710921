//! Running backwards, by running forwards from earlier cycles.
//!
//! A search replays ever longer stretches of the past at full speed, the latest first, and keeps the last hit of the
//! first stretch that has one. A step records the last few instructions and reads them from the end.

use sd8516_isa::Op;
use sd8516_machine::Pause;

use super::lines::Nest;
use super::{Halt, Moment, Motion, Next, Stop};
use crate::breakpoints::Candidate;
use crate::{Debugger, Result};

/// In cycles.
const FIRST_STRETCH: u64 = 1 << 14;
const SHORTEST_TRACE: u64 = 1 << 10;
const LONGEST_TRACE: u64 = 1 << 18;

/// The moments just before some cycle, in order. A wait is not among them.
struct Trace {
    moments: Vec<Moment>,
    cycles: u64,
}

enum Found {
    Call,
    Breakpoints(Vec<Candidate>),
    /// The instruction before has changed what they watch.
    Watchpoints(Vec<Candidate>),
}

impl Debugger {
    pub(super) fn run_backwards(&mut self, motion: &Motion) -> Result<Stop, Halt> {
        let (origin, unentered) = (Moment::of(self.machine()), self.unentered);
        self.arm([]);
        let result = match *motion {
            Motion::Continue => return self.stop_at_last_hit(origin.cycle, 0, Stop::HistoryStart),
            Motion::Cycle(cycle) => {
                self.unentered = 0;
                self.seek(cycle)?;
                return Ok(if cycle < self.target.earliest() {
                    Stop::HistoryStart
                } else {
                    Stop::Done
                });
            }
            _ => match self.find_destination(motion, origin) {
                Ok(cycle) => self.stop_at_last_hit(origin.cycle, cycle, Stop::Done),
                Err(Halt::Stop(stop)) => self.stop_at_last_hit(origin.cycle, 0, stop),
                Err(halt) => Err(halt),
            },
        };
        if let Err(Halt::Interrupted) = result {
            self.unentered = unentered;
            self.seek(origin.cycle)?;
        }
        result
    }

    /// Goes back from `origin` to the last hit or, if there is none, to `floor`.
    fn stop_at_last_hit(&mut self, origin: u64, floor: u64, otherwise: Stop) -> Result<Stop, Halt> {
        let found = if self.has_traps() { self.search(origin, floor, None)? } else { None };
        let (cycle, candidates) = match found {
            Some((cycle, Found::Breakpoints(candidates))) => (cycle, candidates),
            Some((cycle, Found::Watchpoints(candidates))) => {
                let store = self.previous(&mut Trace::new(), cycle);
                (store.map_or(cycle - 1, |store| store.cycle), candidates)
            }
            _ => return Ok(self.seek(floor).map(|()| otherwise)?),
        };
        self.seek(cycle)?;
        Ok(Stop::Hit(self.confirm(candidates)))
    }

    /// The last time from `floor` up to `end` that the user's breakpoints were hit or else, if one is given, that a
    /// call was made from an address with SP no lower than a bound.
    ///
    /// An interrupted search leaves the machine at the earliest cycle that it has ruled out.
    fn search(
        &mut self,
        mut end: u64,
        floor: u64,
        call: Option<(u32, u32)>,
    ) -> Result<Option<(u64, Found)>, Halt> {
        let (floor, mut stretch) = (floor.max(self.target.earliest()), FIRST_STRETCH);
        let goals = Vec::from_iter(call.map(|(address, _)| address));
        while end > floor {
            let wanted = end.saturating_sub(stretch);
            self.seek(self.target.checkpoint_before(wanted + 1).unwrap_or(wanted).max(floor))?;
            let (start, mut last) = (self.now(), None);
            self.look_at_watches();
            self.arm(goals.iter().copied());
            loop {
                if self.target.is_interrupted() {
                    self.seek(end)?;
                    return Err(Halt::Interrupted);
                }
                let (pause, candidates) = self.run_once(end, &goals, true)?;
                let (cpu, is_arrival) = (self.machine().cpu(), pause == Pause::Breakpoint);
                let found = match call {
                    Some((address, sp)) => {
                        (is_arrival && cpu.ip == address && cpu.sp() >= sp).then_some(Found::Call)
                    }
                    None if candidates.is_empty() => None,
                    None if is_arrival => Some(Found::Breakpoints(candidates)),
                    None => Some(Found::Watchpoints(candidates)),
                };
                last = found.map(|found| (cpu.cycles, found)).or(last);
                if pause == Pause::Reached && cpu.cycles >= end || self.machine().end().is_some() {
                    break;
                }
            }
            if last.is_some() {
                return Ok(last);
            }
            (end, stretch) =
                (start.min(end - 1), (end - start.min(end)).saturating_mul(2).max(FIRST_STRETCH));
        }
        Ok(None)
    }

    /// Goes back to the call at `address` that has returned, or will, with the SP of `after`.
    pub(super) fn find_call(&mut self, address: u32, after: Moment) -> Result<Moment, Halt> {
        let Some((cycle, _)) = self.search(after.cycle, 0, Some((address, after.sp)))? else {
            return Err(Halt::Stop(Stop::HistoryStart));
        };
        self.seek(cycle)?;
        Ok(Moment::of(self.machine()))
    }

    /// The last moment before `cycle`.
    fn previous(&mut self, trace: &mut Trace, cycle: u64) -> Result<Moment, Halt> {
        trace.moments.truncate(trace.moments.partition_point(|moment| moment.cycle < cycle));
        let mut end = cycle;
        while trace.moments.is_empty() {
            if end <= self.target.earliest() {
                return Err(Halt::Stop(Stop::HistoryStart));
            }
            let start = end.saturating_sub(trace.cycles);
            self.seek(start)?;
            while self.now() < end && self.machine().end().is_none() {
                let moment = Moment::of(self.machine());
                trace.moments.extend((moment.next != Next::Wait).then_some(moment));
                self.tick(true)?;
            }
            (end, trace.cycles) = (start, (trace.cycles * 2).min(LONGEST_TRACE));
        }
        Ok(trace.moments[trace.moments.len() - 1])
    }

    /// The moment before the call or interrupt from which the processor goes on at `after`.
    fn entry(
        &mut self,
        trace: &mut Trace,
        after: Moment,
        may_be_call: bool,
    ) -> Result<Moment, Halt> {
        let (inspector, memory) = (&self.symbols.inspector, self.machine().memory().bytes());
        let call = inspector.instruction_start(after.ip.saturating_sub(1));
        let follows_call = inspector
            .instruction_before(after.ip, memory)
            .is_some_and(|it| matches!(it.op, Op::Call | Op::Int));
        let is_entry = |moment: &Moment| {
            moment.cycle < after.cycle
                && moment.sp >= after.sp
                && (moment.calls() || moment.next == Next::Interrupt)
        };
        if may_be_call && follows_call && !trace.moments.iter().any(is_entry) {
            *trace = Trace::new();
            return self.find_call(call, after);
        }
        let mut moment = self.previous(trace, after.cycle)?;
        while !is_entry(&moment) {
            self.check_for_interruption()?;
            moment = self.previous(trace, moment.cycle)?;
        }
        Ok(moment)
    }

    /// The instruction before `here`, past any interrupt handler. A call that `skips` picks counts as one instruction.
    fn instruction_before(
        &mut self,
        trace: &mut Trace,
        mut here: Moment,
        skips: impl Fn(&Debugger, u32) -> bool,
    ) -> Result<Moment, Halt> {
        loop {
            let last = self.previous(trace, here.cycle)?;
            let is_rti = last.op() == Some(Op::Rti);
            let function =
                |moment: Moment| self.symbols.inspector.function_at(moment.ip).map(|it| &*it.name);
            if function(last) == Some("longjmp")
                && function(here) != function(last)
                && skips(self, here.ip)
            {
                return self.entry(trace, here, false);
            }
            if !last.returns() || !is_rti && !skips(self, last.ip) {
                return Ok(last);
            }
            let follows_int = |debugger: &Debugger| {
                let before = debugger
                    .symbols
                    .inspector
                    .instruction_before(here.ip, debugger.machine().memory().bytes());
                before.is_some_and(|before| before.op == Op::Int)
            };
            let is_call = !is_rti || follows_int(self);
            if is_call && !skips(self, last.ip) {
                return Ok(last);
            }
            here = self.entry(trace, here, is_call)?;
            if here.next != Next::Interrupt {
                return Ok(here);
            }
        }
    }

    /// Where a motion ends if no breakpoint is in its way.
    fn find_destination(&mut self, motion: &Motion, origin: Moment) -> Result<u64, Halt> {
        let trace = &mut Trace::new();
        let (selected, unentered) = (self.selected_frame(), std::mem::take(&mut self.unentered));
        let moment = match *motion {
            Motion::Instruction { over: false } => self.previous(trace, origin.cycle)?,
            Motion::Instruction { .. } => self.instruction_before(trace, origin, |_, _| true)?,
            Motion::Line { over } => {
                let within = Nest::at(origin.ip, &self.symbols).outer(unentered);
                self.find_line(trace, origin, over.then_some(within))?
            }
            _ => {
                let frame = selected.frame;
                let resumption = |frame: sd8516_inspect::Frame| Moment {
                    ip: frame.registers.ip,
                    sp: frame.registers.sp,
                    ..origin
                };
                if selected.call(&self.symbols).is_some_and(|call| call.is_inlined) {
                    let within = Nest::at(frame.address, &self.symbols).outer(selected.inlined);
                    let here = match selected.depth {
                        0 => origin,
                        _ => self.entry(trace, resumption(frame), !frame.is_interrupted)?,
                    };
                    self.find_inlined_call(trace, here, &within)?
                } else {
                    let caller = self
                        .symbols
                        .inspector
                        .caller(&frame, self.machine().memory().bytes())
                        .unwrap_or(frame);
                    self.entry(trace, resumption(caller), !caller.is_interrupted)?
                }
            }
        };
        Ok(moment.cycle)
    }

    /// The last moment before `origin` at which a line began. `within` keeps it out of deeper calls.
    fn find_line(
        &mut self,
        trace: &mut Trace,
        origin: Moment,
        mut within: Option<Nest>,
    ) -> Result<Moment, Halt> {
        let over = within.is_some();
        // From the program's exit, even a step over calls must get back into main.
        let has_left_main = !self.stack().any(|it| self.symbols.is_in_main(it.frame.address));
        let skips = |debugger: &Debugger, ip| {
            let symbols = &debugger.symbols;
            over && !(has_left_main && symbols.is_in_main(ip))
                || !symbols.is_own(symbols.line_at(ip))
        };
        let mut here = self.instruction_before(trace, origin, skips)?;
        loop {
            self.check_for_interruption()?;
            // A line that starts after a call is known to start without looking for the call.
            let last = self.previous(trace, here.cycle)?;
            let has_entered = last.calls() || last.next == Next::Interrupt;
            let is_after_handler = last.op() == Some(Op::Rti);
            let from = match () {
                _ if has_entered => Nest::default(),
                _ if is_after_handler => {
                    Nest::at(self.instruction_before(trace, here, |_, _| true)?.ip, &self.symbols)
                }
                _ if last.returns() => Nest::at(here.ip.saturating_sub(1), &self.symbols),
                _ => Nest::at(last.ip, &self.symbols),
            };
            if here.op().is_some()
                && let Some(unentered) = from.arrival(here.ip, within.as_ref(), &self.symbols)
            {
                self.unentered = unentered;
                return Ok(here);
            }
            if is_after_handler {
                *trace = Trace::new();
            }
            if has_entered {
                within = within.map(|_| Nest::at(last.ip, &self.symbols));
            }
            here = self.instruction_before(trace, here, skips)?;
        }
    }

    /// The first instruction of the inlined call that `here` is in.
    fn find_inlined_call(
        &mut self,
        trace: &mut Trace,
        mut here: Moment,
        call: &Nest,
    ) -> Result<Moment, Halt> {
        loop {
            self.check_for_interruption()?;
            let last = self.instruction_before(trace, here, |_, _| true)?;
            if !call.holds(&Nest::at(last.ip, &self.symbols)) {
                self.unentered =
                    (Nest::at(here.ip, &self.symbols).0.len() + 1).saturating_sub(call.0.len());
                return Ok(here);
            }
            here = last;
        }
    }
}

impl Trace {
    fn new() -> Trace {
        Trace { moments: Vec::new(), cycles: SHORTEST_TRACE }
    }
}
