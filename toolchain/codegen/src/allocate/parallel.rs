//! Orders moves that are meant to happen at once.

use std::ops::Range;

use super::{Location, Move};
use crate::registers::{Class, UNIT_COUNT, Units};

/// Registers and slots as one row of 16-bit cells. A constant covers none.
pub fn cells(location: Location, class: Class) -> Range<u32> {
    let first = match location {
        Location::Register(unit) => u32::from(unit),
        Location::Slot(cell) => UNIT_COUNT as u32 + cell,
        Location::Constant(..) => return 0..0,
    };
    first..first + u32::from(class.units())
}

fn units(location: Location, class: Class) -> Units {
    match location {
        Location::Register(unit) => class.at(unit),
        _ => 0,
    }
}

pub struct Sequencer {
    /// The size of the spill area. Temporaries go above the slots of values.
    pub cells: u32,
    first_temporary: u32,
    reserved: Units,
    /// How many pending moves read each cell. All zero between calls.
    readers: Vec<u32>,
}

impl Sequencer {
    pub fn new(cells: u32, reserved: Units) -> Sequencer {
        Sequencer { cells, first_temporary: cells, reserved, readers: Vec::new() }
    }

    /// Appends steps with the effect of `moves`. `spare` gives the units that hold nothing live.
    pub fn sequence(
        &mut self,
        mut moves: Vec<Move>,
        spare: impl Fn() -> Units,
        steps: &mut Vec<Move>,
    ) {
        let touched = moves
            .iter()
            .fold(0, |all, step| all | units(step.from, step.class) | units(step.to, step.class));
        let mut borrowed = 0;
        let mut next_temporary = self.first_temporary;
        moves.retain(|step| step.from != step.to);
        for step in &moves {
            self.count_readers(step, 1);
        }
        while !moves.is_empty() {
            let before = moves.len();
            moves.retain(|step| {
                if cells(step.to, step.class)
                    .any(|cell| self.readers.get(cell as usize).is_some_and(|&n| n > 0))
                {
                    return true;
                }
                self.count_readers(step, -1);
                self.emit(*step, || spare() & !touched & !borrowed, next_temporary, steps);
                false
            });
            if moves.len() < before {
                continue;
            }
            // Only cycles are left. Setting aside a source that another move must overwrite breaks one.
            let wanted = cells(moves[0].to, moves[0].class);
            let blocks_first =
                |step: &&mut Move| cells(step.from, step.class).any(|cell| wanted.contains(&cell));
            let Some(step) = moves.iter_mut().find(blocks_first) else { return };
            let free = spare() & !touched & !borrowed;
            let aside =
                match step.class.registers().find(|&register| step.class.at(register) & !free == 0)
                {
                    Some(register) => Location::Register(register),
                    None => {
                        next_temporary += 2;
                        self.temporary(next_temporary - 2)
                    }
                };
            borrowed |= units(aside, step.class);
            self.count_readers(step, -1);
            self.emit(Move { to: aside, ..*step }, || free, next_temporary, steps);
            step.from = aside;
            self.count_readers(step, 1);
        }
    }

    fn count_readers(&mut self, step: &Move, change: i32) {
        for cell in cells(step.from, step.class).map(|cell| cell as usize) {
            if self.readers.len() <= cell {
                self.readers.resize(cell + 1, 0);
            }
            self.readers[cell] = self.readers[cell].wrapping_add_signed(change);
        }
    }

    fn temporary(&mut self, cell: u32) -> Location {
        self.cells = self.cells.max(cell + 2);
        Location::Slot(cell)
    }

    /// Emits one move, through a register if neither side is one.
    fn emit(
        &mut self,
        step: Move,
        free: impl Fn() -> Units,
        temporary: u32,
        steps: &mut Vec<Move>,
    ) {
        let Move { class, from, to } = step;
        if matches!(from, Location::Register(_)) || matches!(to, Location::Register(_)) {
            return steps.push(step);
        }
        let through = |register| [Move { to: register, ..step }, Move { from: register, ..step }];
        let within =
            |units: Units| class.registers().find(|&register| class.at(register) & !units == 0);
        if let Some(register) = within(free()) {
            steps.extend(through(Location::Register(register)));
        } else {
            let register = Location::Register(within(!self.reserved).unwrap_or_default());
            let saved = self.temporary(temporary);
            steps.push(Move { class, from: register, to: saved });
            steps.extend(through(register));
            steps.push(Move { class, from: saved, to: register });
        }
    }
}
