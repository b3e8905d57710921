//! The user's breakpoints and watchpoints, and whether they stop the program.

use sd8516_inspect::Frame;

use crate::watch::{Sample, Watch};
use crate::{Activation, Debugger, Error, Expression, Location, Message, Result};

#[derive(Clone, Debug)]
pub enum Trigger {
    /// It has no sites if a new build has lost the place.
    Code {
        location: Location,
        sites: Vec<Activation>,
    },
    Watch(Box<Watch>),
}

#[derive(Clone, Debug)]
pub struct Breakpoint {
    pub id: u32,
    pub trigger: Trigger,
    pub is_enabled: bool,
    /// It is deleted when it stops the program.
    pub is_temporary: bool,
    pub condition: Option<(String, Expression)>,
    pub hits: u64,
    /// How many more hits do not stop the program.
    pub ignored: u64,
    /// It prints this, and does not stop the program.
    pub message: Option<Message>,
    /// The lines that a [`crate::Console`] runs when it stops the program.
    pub commands: Vec<String>,
}

/// A breakpoint that has stopped the program. It may have been deleted since.
#[derive(Clone, Debug)]
pub struct Hit {
    pub breakpoint: Breakpoint,
    pub outcome: Outcome,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Arrived,
    /// In the program's order, whichever way it was running.
    Changed {
        old: String,
        new: String,
    },
    /// The watched call has returned or, backwards, has not been made. The watchpoint is deleted.
    LeftScope,
    ConditionFailed(Error),
}

/// A hit that has not been counted or put into words yet.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    id: u32,
    outcome: Outcome,
    change: Option<Box<[Sample; 2]>>,
}

impl Breakpoint {
    pub fn sites(&self) -> &[Activation] {
        if let Trigger::Code { sites, .. } = &self.trigger { sites } else { &[] }
    }

    pub(crate) fn site_at(&self, address: u32) -> Option<&Activation> {
        self.sites().iter().find(|site| site.frame.address == address)
    }

    pub fn watch(&self) -> Option<&Watch> {
        if let Trigger::Watch(watch) = &self.trigger { Some(watch) } else { None }
    }
}

impl Debugger {
    pub fn breakpoints(&self) -> &[Breakpoint] {
        &self.breakpoints
    }

    pub fn breakpoint(&mut self, id: u32) -> Result<&mut Breakpoint> {
        let found = self.breakpoints.iter_mut().find(|breakpoint| breakpoint.id == id);
        found.ok_or_else(|| Error(format!("No breakpoint number {id}.")))
    }

    pub fn break_at(&mut self, location: Location, condition: &str) -> Result<&mut Breakpoint> {
        let sites = location.sites(&self.symbols)?;
        self.add(Trigger::Code { location, sites }, condition)
    }

    pub fn add_watch(&mut self, watch: Watch, condition: &str) -> Result<&mut Breakpoint> {
        self.add(Trigger::Watch(watch.into()), condition)
    }

    fn add(&mut self, trigger: Trigger, condition: &str) -> Result<&mut Breakpoint> {
        let condition = self.parse_condition(&trigger, condition)?;
        self.last_id += 1;
        self.breakpoints.push(Breakpoint {
            id: self.last_id,
            trigger,
            is_enabled: true,
            is_temporary: false,
            condition,
            hits: 0,
            ignored: 0,
            message: None,
            commands: Vec::new(),
        });
        self.breakpoint(self.last_id)
    }

    pub fn delete(&mut self, id: u32) {
        self.breakpoints.retain(|breakpoint| breakpoint.id != id);
    }

    /// An empty text removes the condition.
    pub fn set_condition(&mut self, id: u32, text: &str) -> Result<()> {
        let trigger = self.breakpoint(id)?.trigger.clone();
        self.breakpoint(id)?.condition = self.parse_condition(&trigger, text)?;
        Ok(())
    }

    fn parse_condition(
        &self,
        trigger: &Trigger,
        text: &str,
    ) -> Result<Option<(String, Expression)>> {
        if text.trim().is_empty() {
            return Ok(None);
        }
        let mut evaluator = self.evaluator(match trigger {
            Trigger::Code { sites, .. } => sites.first().copied().unwrap_or_default(),
            Trigger::Watch(watch) => watch.activation,
        });
        let expression = evaluator.parse(text)?;
        evaluator.check(&expression)?;
        Ok(Some((text.trim().into(), expression)))
    }

    /// After a restart. Watchpoints on places and on locals belonged to the old run.
    pub(crate) fn set_breakpoints_again(&mut self) {
        for mut breakpoint in std::mem::take(&mut self.breakpoints) {
            let id = breakpoint.id;
            match &mut breakpoint.trigger {
                Trigger::Code { location, sites } => {
                    *sites = location.sites(&self.symbols).unwrap_or_else(|error| {
                        self.print(&format!(
                            "Breakpoint {id} has no place in this build: {error}\n"
                        ));
                        Vec::new()
                    });
                }
                Trigger::Watch(watch) => {
                    match self.watch_expression(&watch.text, Activation::default()) {
                        Ok(fresh) if watch.lifetime.is_none() && !watch.is_of_place() => {
                            **watch = fresh
                        }
                        _ => {
                            self.print(&format!(
                                "Watchpoint {id} deleted because the program has restarted.\n"
                            ));
                            continue;
                        }
                    }
                }
            }
            self.breakpoints.push(Breakpoint { hits: 0, ..breakpoint });
        }
    }

    fn enabled(&self) -> impl Iterator<Item = &Breakpoint> {
        self.breakpoints.iter().filter(|breakpoint| breakpoint.is_enabled)
    }

    pub(crate) fn has_traps(&self) -> bool {
        self.enabled().next().is_some()
    }

    pub(crate) fn needs_polling(&self) -> bool {
        self.enabled().filter_map(Breakpoint::watch).any(|watch| watch.seen.needs_polling)
    }

    /// Tells the machine where to pause: at the user's breakpoints and watchpoints, and at `goals`.
    pub(crate) fn arm(&mut self, goals: impl IntoIterator<Item = u32>) {
        let watches = || self.enabled().filter_map(Breakpoint::watch);
        let bounds =
            watches().filter_map(|watch| watch.lifetime).flat_map(|lifetime| lifetime.bounds);
        let addresses = self
            .enabled()
            .flat_map(Breakpoint::sites)
            .map(|site| site.frame.address)
            .chain(bounds)
            .chain(goals)
            .collect();
        let ranges = watches().flat_map(|watch| watch.seen.ranges.clone()).collect();
        self.target.set_traps(addresses, ranges);
    }

    /// Looks at each watched value again. Gives those that have changed, and whether any now lies elsewhere.
    pub(crate) fn look_at_watches(&mut self) -> (Vec<Candidate>, bool) {
        let (mut changed, mut has_moved) = (Vec::new(), false);
        for index in 0..self.breakpoints.len() {
            let Some(new) = self.breakpoints[index].watch().map(|watch| self.sample_again(watch))
            else {
                continue;
            };
            let Breakpoint { id, is_enabled, trigger: Trigger::Watch(watch), .. } =
                &mut self.breakpoints[index]
            else {
                continue;
            };
            let old = std::mem::replace(&mut watch.seen, new);
            has_moved |= old.ranges != watch.seen.ranges;
            if *is_enabled && old.differs_from(&watch.seen) {
                let change = Some(Box::new([old, watch.seen.clone()]));
                changed.push(Candidate { id: *id, outcome: Outcome::Arrived, change });
            }
        }
        (changed, has_moved)
    }

    /// The breakpoints at the next instruction, and the watchpoints whose calls end there.
    pub(crate) fn arrivals(&self) -> Vec<Candidate> {
        let cpu = self.machine().cpu();
        let arrival = |breakpoint: &Breakpoint| {
            let lifetime = breakpoint.watch().and_then(|watch| watch.lifetime);
            let outcome = match lifetime {
                Some(it) if it.bounds.contains(&cpu.ip) && cpu.sp() >= it.sp => Outcome::LeftScope,
                _ => breakpoint.site_at(cpu.ip).map(|_| Outcome::Arrived)?,
            };
            Some(Candidate { id: breakpoint.id, outcome, change: None })
        };
        self.enabled().filter_map(arrival).collect()
    }

    /// Keeps those whose conditions hold. A search of the past leaves convenience variables alone, and prints nothing.
    pub(crate) fn sift(
        &mut self,
        mut candidates: Vec<Candidate>,
        is_search: bool,
    ) -> Vec<Candidate> {
        candidates.retain_mut(|candidate| {
            let Some(index) = self.breakpoints.iter().position(|it| it.id == candidate.id) else {
                return false;
            };
            if let Outcome::LeftScope = candidate.outcome {
                return true;
            }
            match self.meets_condition(index, is_search) {
                Ok(true) if is_search => self.breakpoints[index].message.is_none(),
                Ok(true) => self.counts_as_stop(index),
                Ok(false) => false,
                Err(error) => {
                    candidate.outcome = Outcome::ConditionFailed(error);
                    true
                }
            }
        });
        candidates
    }

    /// The frame that its condition and message are about, when it is hit.
    fn frame_for(&self, breakpoint: &Breakpoint) -> Activation {
        let running = self.running_frame();
        match (breakpoint.watch(), breakpoint.site_at(running.frame.address)) {
            (Some(watch), _) => watch.activation,
            (_, site) => Activation { inlined: site.map_or(0, |site| site.inlined), ..running },
        }
    }

    fn meets_condition(&mut self, index: usize, is_search: bool) -> Result<bool> {
        let breakpoint = &self.breakpoints[index];
        let Some((_, condition)) = &breakpoint.condition else { return Ok(true) };
        let mut evaluator = self.evaluator(self.frame_for(breakpoint));
        let value = evaluator.evaluate(condition)?;
        let holds = evaluator.is_true(&value)?;
        evaluator.forbid_changes()?;
        let changes = if is_search { Vec::new() } else { evaluator.changes };
        self.apply(changes).map(|()| holds)
    }

    fn counts_as_stop(&mut self, index: usize) -> bool {
        let breakpoint = &mut self.breakpoints[index];
        breakpoint.hits += 1;
        if let Some(fewer) = breakpoint.ignored.checked_sub(1) {
            breakpoint.ignored = fewer;
            return false;
        }
        let Some(message) = &self.breakpoints[index].message else { return true };
        let text = self.evaluator(self.frame_for(&self.breakpoints[index])).message(message);
        self.print(&text.unwrap_or_else(|error| format!("{error}\n")));
        false
    }

    /// Puts the hits into words, and deletes the breakpoints that end with them.
    pub(crate) fn confirm(&mut self, candidates: Vec<Candidate>) -> Vec<Hit> {
        let confirmed = candidates.into_iter().filter_map(|Candidate { id, outcome, change }| {
            let breakpoint = self.breakpoint(id).ok()?.clone();
            if breakpoint.is_temporary || matches!(outcome, Outcome::LeftScope) {
                self.delete(id);
            }
            let outcome = match (outcome, change.as_deref()) {
                (Outcome::Arrived, Some([old, new])) => Outcome::Changed {
                    old: self.show_sample(old, new),
                    new: self.show_sample(new, old),
                },
                (outcome, _) => outcome,
            };
            Some(Hit { breakpoint, outcome })
        });
        confirmed.collect()
    }

    /// After a jump in time or out of a function, which passes no call's bounds.
    pub(crate) fn drop_watches_out_of_scope(&mut self) {
        let is_gone = |watch: &Watch| {
            let function =
                |frame: Frame| (frame.base, self.symbols.inspector.function_at(frame.address));
            watch.lifetime.is_some()
                && !self.stack().any(|it| function(it.frame) == function(watch.activation.frame))
        };
        let gone: Vec<_> = self
            .breakpoints
            .iter()
            .filter(|it| it.watch().is_some_and(is_gone))
            .map(|it| it.id)
            .collect();
        for id in gone {
            self.delete(id);
            self.print(&format!(
                "Watchpoint {id} deleted because the program has left its function.\n"
            ));
        }
    }
}
