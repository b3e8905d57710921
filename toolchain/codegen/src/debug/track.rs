//! Follows variables from the IR's values to registers and slots, by running the allocation checker's symbols alongside the code.

use std::ops::Range;

use rustc_hash::FxHashMap;
use sd8516_debuginfo::Place;
use sd8516_ir::debug::{Binding, Source};
use sd8516_ir::{self as ir, Id as _, Inst, Loc};

use crate::allocate::{Allocation, Half, Move, State, cells, entry_states};
use crate::finish::Frame;
use crate::registers::{UNIT_COUNT, Units};
use crate::template::{Base, Constant};
use crate::{lir, mir};

/// The checker numbers the cells of the spill area after the registers.
const FIRST_SLOT: u32 = UNIT_COUNT as u32;

/// Where some bytes of a variable are, just before one instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Held {
    pub local: u32,
    pub offset: u32,
    pub size: u32,
    /// Somewhere that later passes leave alone. A static address is a symbol's number.
    pub place: Place,
    /// The half of a value that the bytes are, and the registers that hold it.
    pub registers: Option<(Half, Units)>,
}

#[derive(Debug, Default)]
pub struct Notes {
    /// By local: where it is throughout, if it lives in memory.
    pub homes: Vec<Place>,
    /// Each is in order of local and offset. They are numbered from 1.
    snapshots: Vec<Vec<Held>>,
}

impl Notes {
    pub fn snapshot(&self, number: u32) -> &[Held] {
        self.snapshots.get((number as usize).wrapping_sub(1)).map_or(&[], Vec::as_slice)
    }
}

pub struct Tracker<'a> {
    source: &'a ir::Function,
    low: &'a lir::Function,
    function: &'a mir::Function,
    frame: Frame,
    entry_states: Vec<Option<State>>,
    /// What each register and slot holds where code is being written.
    pub state: State,
    /// The cell that each half was last seen to be spilled to.
    slots: FxHashMap<Half, u32>,
    pub notes: Notes,
}

impl<'a> Tracker<'a> {
    /// `None` if there are no variables.
    pub fn new(
        source: &'a ir::Function,
        low: &'a lir::Function,
        function: &'a mir::Function,
        allocation: &Allocation,
        frame: &Frame,
    ) -> Option<Self> {
        source.debug.locals.first()?;
        let is_bound = source.debug.points.iter().any(|point| !point.bindings.is_empty());
        let entry_states = if is_bound {
            entry_states(function, allocation).unwrap_or_default()
        } else {
            Vec::new()
        };
        let (frame, state, notes) = (frame.clone(), State::default(), Notes::default());
        let mut tracker = Tracker {
            source,
            low,
            function,
            frame,
            entry_states,
            state,
            slots: FxHashMap::default(),
            notes,
        };
        let homes =
            source.debug.locals.iter().map(|local| local.home.and_then(|home| tracker.home(home)));
        tracker.notes.homes = homes.map(|home| home.unwrap_or(Place::Unknown)).collect();
        Some(tracker)
    }

    /// Whether [`Tracker::state`] must be kept up to date.
    pub fn follows_values(&self) -> bool {
        !self.entry_states.is_empty()
    }

    pub fn enter(&mut self, block: usize) {
        self.state = self.entry_states.get_mut(block).and_then(Option::take).unwrap_or_default();
        self.note_slots(FIRST_SLOT..u32::MAX);
    }

    pub fn apply(&mut self, step: &Move) {
        self.state.apply(step);
        self.note_slots(cells(step.to, step.class));
    }

    fn note_slots(&mut self, cells: Range<u32>) {
        let spilled = self.state.contents(cells).filter(|&(cell, _)| cell >= FIRST_SLOT);
        self.slots.extend(spilled.map(|(cell, half)| (half, cell)));
    }

    fn home(&self, address: ir::Value) -> Option<Place> {
        let id = self.low.origins[address.index()]?[0];
        // An aligned object's address is rounded down at run time.
        let (start, align) =
            match (self.low.binary(id, sd8516_isa::Op::And), self.source.inst(address)) {
                (Some((start, _)), &Inst::Slot(slot)) => (start, self.source.slots[slot].align),
                _ => (id, 1),
            };
        Some(Place::Frame {
            offset: self.frame.offset_from_base(self.low.constant(start)?)?,
            align,
        })
    }

    /// Notes where the variables at `loc` are now, and returns the note's number.
    pub fn snapshot(&mut self, loc: Loc) -> u32 {
        let bindings = &self.source.debug.point(loc.point).bindings;
        if bindings.is_empty() {
            return 0;
        }
        let registers: Vec<_> = self.state.contents(0..FIRST_SLOT).collect();
        let mut held = Vec::new();
        bindings.iter().for_each(|binding| _ = self.find(binding, &registers, &mut held));
        held.retain(|held| held.place != Place::Unknown || held.registers.is_some());
        held.sort_by_key(|held| (held.local, held.offset));
        if self.notes.snapshots.last() != Some(&held) {
            self.notes.snapshots.push(held);
        }
        self.notes.snapshots.len() as u32
    }

    fn find(
        &self,
        binding: &Binding,
        in_registers: &[(u32, Half)],
        found: &mut Vec<Held>,
    ) -> Option<()> {
        let size = u32::from(binding.size);
        let part = |start: u32, most: u32, place| Held {
            local: binding.local,
            offset: binding.offset + start,
            size: most.min(size - start),
            place,
            registers: None,
        };
        let (value, fixed) = match binding.source {
            Source::Constant(bits) => (None, Place::Constant(bits)),
            Source::Stored(_) => return None,
            Source::Value(value) => match *self.source.inst(value) {
                Inst::Const(bits) => (None, Place::Constant(bits)),
                Inst::Symbol(symbol, offset) => (None, Place::StaticAddress(symbol.0, offset)),
                Inst::Undef => return None,
                _ => (Some(value), Place::Unknown),
            },
        };
        found.extend(value.is_none().then(|| part(0, size, fixed)));
        for (start, id) in (0..size).step_by(4).zip(self.low.origins[value?.index()]?) {
            if let Some(constant) = self.low.constant(id) {
                found.push(part(start, 4, self.constant(constant)));
                continue;
            }
            // Selection leaves out whatever makes only the bits that nothing reads.
            let Some((view, _)) =
                self.function.origins[id.index()].filter(|&(_, is_whole)| is_whole || size == 1)
            else {
                continue;
            };
            if let Some(constant) = self.function.values[view.value.index()].constant {
                found.push(part(
                    start,
                    view.class.bytes(),
                    self.constant(Constant {
                        offset: constant.offset + 2 * i32::from(view.offset),
                        ..constant
                    }),
                ));
                continue;
            }
            for (start, unit) in (start..size).step_by(2).zip(0..view.class.units()) {
                let half = (view.value, view.offset + unit);
                let holders = in_registers.iter().filter(|held| held.1 == half);
                let registers = holders.fold(0, |all, (unit, _)| all | 1 << unit);
                let still_holds =
                    |&&cell: &&u32| self.state.contents(cell..cell + 1).any(|held| held.1 == half);
                let slot = self.slots.get(&half).filter(still_holds).map(|cell| cell - FIRST_SLOT);
                let place = slot.map_or(Place::Unknown, |cell| Place::Frame {
                    offset: self.frame.slot_from_base(cell),
                    align: 1,
                });
                found.push(Held {
                    registers: (registers != 0).then_some((half, registers)),
                    ..part(start, 2, place)
                });
            }
        }
        Some(())
    }

    fn constant(&self, constant: Constant) -> Place {
        match (constant.base, self.frame.offset_from_base(constant)) {
            (Base::Zero, _) => Place::Constant((constant.offset as u32).into()),
            (Base::Symbol(symbol), _) => Place::StaticAddress(symbol.0, constant.offset),
            (Base::Parameter, Some(offset)) => Place::Frame { offset, align: 1 },
            (_, Some(offset)) => Place::FrameAddress(offset),
            (_, None) => Place::Unknown,
        }
    }
}
