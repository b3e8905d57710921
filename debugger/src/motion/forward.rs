//! Running forwards. Within a line the machine goes an instruction at a time; anywhere else it runs at full speed.

use sd8516_isa::{ADDRESS_MASK, Flow, Op, Pair, Reg, Width, decode};
use sd8516_machine::Pause;

use super::lines::Nest;
use super::{Halt, Moment, Motion, Next, Stop};
use crate::{Activation, Debugger, Result, Run, Shape, Ty, Value, fail};

/// `longjmp` has no loop, and is shorter than this.
const LONGEST_LONGJMP: usize = 32;
/// A line that takes more instructions than this holds a loop, which is worth translating.
const LONGEST_WALK: u32 = 200;

/// An address to run to. Recursion and interrupts can reach it too deep in the stack.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Goal {
    Anywhere(u32),
    /// With the least that SP may be.
    Return(u32, u32),
    /// With the least that the frame's base may be.
    InFrame(u32, Option<u32>),
}

pub(crate) struct Errand {
    /// While there are any, the machine runs at full speed.
    goals: Vec<Goal>,
    then: Then,
}

enum Then {
    Never,
    Stop,
    /// With the function's result type, and the address of its call.
    ShowResult(Ty, u32),
    Step(Stepping),
    Instruction {
        over: bool,
    },
    EndVideoFrame,
    ReachCycle(u64),
}

struct Stepping {
    from: Nest,
    over: bool,
    /// It ends with the inlined call, not with the line.
    leaves_call: bool,
    /// The instructions that have been run one by one since the last dash.
    steps: u32,
}

impl Goal {
    fn address(&self) -> u32 {
        let (Goal::Anywhere(address) | Goal::Return(address, _) | Goal::InFrame(address, _)) =
            *self;
        address
    }
}

impl Debugger {
    pub(super) fn plan_forwards(&self, motion: Motion) -> Result<Errand> {
        let symbols = &self.symbols;
        let innermost = self.stack().next().unwrap_or_default();
        let way_out =
            |activation| self.lifetime_of(activation).map(|it| Goal::Return(it.bounds[1], it.sp));
        let in_frame = |address| Goal::InFrame(address, innermost.frame.base);
        let (goals, then) = match motion {
            Motion::Continue => (Vec::new(), Then::Never),
            Motion::VideoFrame => (Vec::new(), Then::EndVideoFrame),
            Motion::Cycle(cycle) => (Vec::new(), Then::ReachCycle(cycle)),
            Motion::Instruction { over } => (Vec::new(), Then::Instruction { over }),
            Motion::Start => (symbols.start.into_iter().map(Goal::Anywhere).collect(), Then::Stop),
            Motion::Line { over } => {
                let from = Nest::at(innermost.frame.address, symbols).outer(self.unentered);
                (Vec::new(), Then::Step(Stepping { from, over, leaves_call: false, steps: 0 }))
            }
            Motion::To { addresses, in_frame: stays } => {
                let goals = addresses
                    .into_iter()
                    .map(|it| if stays { in_frame(it) } else { Goal::Anywhere(it) });
                (goals.chain(way_out(innermost).filter(|_| self.has_started)).collect(), Then::Stop)
            }
            Motion::LaterLine => {
                let function = symbols.inspector.function_at(innermost.frame.address);
                let (Some(function), Some(here)) =
                    (function, symbols.line_at(innermost.frame.address))
                else {
                    fail!("There is no line here.")
                };
                let later = symbols.inspector.rows().iter().filter(|row| {
                    let is_later = row.source.file == here.file && row.source.line > here.line;
                    row.is_statement && is_later && function.range.contains(&row.range.start)
                });
                (
                    later.map(|row| in_frame(row.range.start)).chain(way_out(innermost)).collect(),
                    Then::Stop,
                )
            }
            Motion::Finish => self.plan_finish(self.selected_frame()),
        };
        Ok(Errand { goals, then })
    }

    fn plan_finish(&self, activation: Activation) -> (Vec<Goal>, Then) {
        let (call, frame) = (activation.call(&self.symbols), activation.frame);
        let Some(lifetime) =
            self.lifetime_of(activation).filter(|_| !call.is_some_and(|call| call.is_inlined))
        else {
            let from = Nest::at(frame.address, &self.symbols).outer(activation.inlined);
            let resumed = (activation.depth > 0)
                .then_some(Goal::Return(frame.registers.ip, frame.registers.sp));
            return (
                resumed.into_iter().collect(),
                Then::Step(Stepping { from, over: true, leaves_call: true, steps: 0 }),
            );
        };
        let result = call.and_then(|call| call.routine?.result);
        let then =
            result.map_or(Then::Stop, |ty| Then::ShowResult(Ty::Declared(ty), lifetime.bounds[0]));
        (vec![Goal::Return(lifetime.bounds[1], lifetime.sp)], then)
    }

    pub(super) fn run_forwards(&mut self, errand: &mut Errand) -> Result<Stop, Halt> {
        if let Then::Step(Stepping { over: false, .. }) = errand.then
            && self.unentered > 0
            && self.enter_inlined_call()
        {
            return Ok(Stop::Done);
        }
        self.unentered = 0;
        self.arm([]);
        let stop = loop {
            let has_run_to_goal = !errand.goals.is_empty();
            if has_run_to_goal {
                self.run_to(&errand.goals)?;
                errand.goals.clear();
            }
            match &mut errand.then {
                Then::Never => _ = self.advance(u64::MAX, &[])?,
                Then::Stop => break Stop::Done,
                Then::ShowResult(ty, call) => {
                    break self.result(ty, *call)?.map_or(Stop::Done, Stop::Returned);
                }
                Then::EndVideoFrame => {
                    while self.advance(u64::MAX, &[])? != Pause::FrameEnd {}
                    break Stop::Done;
                }
                &mut Then::ReachCycle(until) => {
                    self.reach(until)?;
                    break Stop::Done;
                }
                &mut Then::Instruction { over } => {
                    let before = self.step_once()?;
                    if before.next != Next::Wait {
                        errand.goals.extend(self.way_back(before).filter(|_| over));
                        errand.then = Then::Stop;
                    }
                }
                Then::Step(stepping) => match self.step_in_line(stepping, has_run_to_goal)? {
                    goals if goals.is_empty() => break Stop::Done,
                    goals => errand.goals = goals,
                },
            }
        };
        if let Then::Stop | Then::ShowResult(..) = errand.then {
            self.unentered = Nest::calls_starting_at(self.machine().cpu().ip, &self.symbols);
        }
        // The motion may have ended on a breakpoint.
        if self.passed != Some(self.now()) && Moment::of(self.machine()).op().is_some() {
            let arrivals = self.sift(self.arrivals(), false);
            self.passed = Some(self.now());
            if !arrivals.is_empty() && !matches!(stop, Stop::Returned(_)) {
                return Ok(Stop::Hit(self.confirm(arrivals)));
            }
        }
        Ok(stop)
    }

    fn enter_inlined_call(&mut self) -> bool {
        let inner = Activation { inlined: self.unentered - 1, ..self.running_frame() };
        let is_own = self.symbols.is_own(inner.source(&self.symbols));
        self.unentered -= usize::from(is_own);
        is_own
    }

    /// Runs to the machine's next pause, unless something stops the program first.
    fn advance(&mut self, until: u64, goals: &[u32]) -> Result<Pause, Halt> {
        self.check_for_end()?;
        self.check_for_interruption()?;
        let (pause, mut candidates) = self.run_once(until, goals, false)?;
        if !candidates.is_empty() {
            if pause != Pause::Breakpoint && Moment::of(self.machine()).op().is_some() {
                candidates.extend(self.sift(self.arrivals(), false));
            }
            return Err(Halt::Stop(Stop::Hit(self.confirm(candidates))));
        }
        self.check_for_end()?;
        match (pause == Pause::FrameEnd).then(|| self.target.limit()).flatten() {
            Some(reason) => Err(Halt::Stop(Stop::Limit(reason))),
            None => Ok(pause),
        }
    }

    fn reach(&mut self, until: u64) -> Result<(), Halt> {
        while self.now() < until {
            self.check_for_interruption()?;
            self.check_for_end()?;
            self.target.run(Run { until, passes: true, is_search: true })?;
        }
        self.passed = Some(self.now());
        Ok(())
    }

    /// One instruction, interrupt entry or cycle of waiting. Gives what it turned out to be.
    fn step_once(&mut self) -> Result<Moment, Halt> {
        let (mut before, instructions) =
            (Moment::of(self.machine()), self.machine().cpu().instructions);
        while self.now() == before.cycle {
            self.advance(before.cycle + 1, &[])?;
        }
        // Input at the start of a frame can raise an interrupt that was not to be seen coming.
        let cpu = self.machine().cpu();
        if cpu.instructions == instructions && cpu.sp() != before.sp {
            before.next = Next::Interrupt;
        }
        Ok(before)
    }

    fn run_to(&mut self, goals: &[Goal]) -> Result<(), Halt> {
        let longjmp = self.symbols.label("longjmp").map(|label| label.address);
        let addresses: Vec<_> = goals.iter().map(Goal::address).chain(longjmp).collect();
        self.arm(addresses.iter().copied());
        loop {
            if self.advance(u64::MAX, &addresses)? != Pause::Breakpoint {
                continue;
            }
            let jumps = Some(self.machine().cpu().ip) == longjmp
                && goals.iter().all(|it| Some(it.address()) != longjmp);
            if jumps {
                self.follow_longjmp()?;
            }
            let cpu = self.machine().cpu();
            let is_met = |goal: &Goal| match *goal {
                Goal::Anywhere(address) => cpu.ip == address,
                Goal::Return(address, sp) => (cpu.ip == address || jumps) && cpu.sp() >= sp,
                Goal::InFrame(address, base) => {
                    cpu.ip == address && self.running_frame().frame.base >= base
                }
            };
            if goals.iter().any(is_met) {
                self.arm([]);
                return Ok(());
            }
        }
    }

    fn follow_longjmp(&mut self) -> Result<()> {
        let function = |debugger: &Debugger| {
            debugger
                .symbols
                .inspector
                .function_at(debugger.machine().cpu().ip)
                .map(|function| function.range.start)
        };
        let start = function(self);
        for _ in 0..LONGEST_LONGJMP {
            if function(self) == start {
                self.tick(false)?;
            }
        }
        Ok(())
    }

    /// Where the call or interrupt that has just been entered from `before` will return to, if it was one.
    fn way_back(&self, before: Moment) -> Option<Goal> {
        let (cpu, inspector) = (self.machine().cpu(), &self.symbols.inspector);
        let is_tail_call = || {
            let (from, to) = (inspector.function_at(before.ip)?, inspector.function_at(cpu.ip)?);
            Some(
                from.scope.is_some()
                    && to.range.start == cpu.ip
                    && from.range != to.range
                    && !before.returns(),
            )
        };
        let pushed = match before.next {
            Next::Interrupt | Next::Instruction(Some(Op::Int)) => Width::Quad.bytes(),
            _ if before.calls() || is_tail_call() == Some(true) => Width::Long.bytes(),
            _ => return None,
        };
        let sp = cpu.sp() + pushed;
        let address =
            self.machine().memory().load(Width::Far, (sp - Width::Long.bytes()) & ADDRESS_MASK);
        Some(Goal::Return(address as u32, sp))
    }

    /// Steps until there are goals to run to, or gives none if the motion is complete.
    fn step_in_line(
        &mut self,
        stepping: &mut Stepping,
        mut has_moved: bool,
    ) -> Result<Vec<Goal>, Halt> {
        loop {
            let here = Moment::of(self.machine());
            if matches!(here.next, Next::Wait | Next::Interrupt) {
                return Ok(vec![Goal::Return(here.ip, here.sp)]);
            }
            if has_moved && let Some(unentered) = self.stepping_ends(stepping, here.ip) {
                self.unentered = unentered;
                return Ok(Vec::new());
            }
            stepping.steps = (stepping.steps + 1) % LONGEST_WALK;
            if stepping.steps == 0
                && let Some(goals) = self.ways_out_of_line(stepping)
            {
                return Ok(goals);
            }
            let before = self.step_once()?;
            let (ip, symbols) = (self.machine().cpu().ip, &self.symbols);
            has_moved = true;
            if let Some(goal) = self.way_back(before) {
                let starts_program =
                    symbols.is_in_main(ip) && !symbols.is_own(symbols.line_at(before.ip));
                let enters = !stepping.over
                    && before.next != Next::Interrupt
                    && symbols.is_own(symbols.line_at(ip));
                if !enters && !starts_program {
                    return Ok(vec![goal]);
                }
                stepping.from = Nest::default();
            } else if before.returns() {
                if stepping.leaves_call {
                    return Ok(Vec::new());
                }
                stepping.from = Nest::at(ip.saturating_sub(1), symbols);
            }
        }
    }

    /// Every instruction of this function at which stepping could end, or which leads to where it could.
    fn ways_out_of_line(&self, stepping: &Stepping) -> Option<Vec<Goal>> {
        let (symbols, activation) = (&self.symbols, self.running_frame());
        let function = symbols
            .inspector
            .function_at(activation.frame.address)
            .filter(|it| it.scope.is_some())?;
        let (mut address, mut goals) = (function.range.start, Vec::new());
        while address < function.range.end {
            let decoded = decode(self.machine().memory().bytes_from(address), address)?;
            let target = decoded.instruction.target();
            let leaves = match decoded.instruction.op.flow() {
                Flow::Next | Flow::Repeat => false,
                Flow::Call => {
                    !stepping.over && target.is_none_or(|it| symbols.is_own(symbols.line_at(it)))
                }
                _ => target.is_none_or(|target| !function.range.contains(&target)),
            };
            if leaves || self.stepping_ends(stepping, address).is_some() {
                goals.push(Goal::InFrame(address, activation.frame.base));
            }
            address += decoded.length() as u32;
        }
        let lifetime = self.lifetime_of(activation)?;
        goals.push(Goal::Return(lifetime.bounds[1], lifetime.sp));
        Some(goals)
    }

    /// Gives how many inlined calls stay unentered.
    fn stepping_ends(&self, stepping: &Stepping, ip: u32) -> Option<usize> {
        if !stepping.leaves_call {
            return stepping.from.arrival(
                ip,
                stepping.over.then_some(&stepping.from),
                &self.symbols,
            );
        }
        let nest = Nest::at(ip, &self.symbols);
        (!stepping.from.holds(&nest))
            .then(|| (nest.0.len() + 1).saturating_sub(stepping.from.0.len().max(2)))
    }

    /// What the function that has just returned gave.
    fn result(&mut self, ty: &Ty, call: u32) -> Result<Option<Value>, Halt> {
        let returned = Moment::of(self.machine());
        if self.symbols.inspector.instruction_start(returned.ip.saturating_sub(1)) != call {
            return Ok(None);
        }
        match ty.shape(self.symbols.inspector.types()) {
            Shape::Void => Ok(None),
            // Only the call knew where a struct was to go.
            Shape::Record(_) => {
                let found = self.find_call(call, returned);
                let address = self.machine().cpu().get(Pair::AB) as u32;
                self.seek(returned.cycle)?;
                self.passed = Some(returned.cycle);
                Ok(found.ok().map(|_| Value::at(ty.clone(), address)))
            }
            _ => Ok(Some(Value::of_bits(ty.clone(), self.machine().cpu().get(Reg::Quad)))),
        }
    }
}
