//! Gives the assembler the lines, scopes and variables of finished code. Addresses are the unit's marks.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use sd8516_asm::{Label, LineFlags, Unit};
use sd8516_debuginfo::{Location, Owner, Piece, Place, Routine, Scope, ScopeKind, Variable};
use sd8516_ir::debug::FunctionDebug;
use sd8516_ir::{Loc, Module, SymbolId};

use super::Notes;
use crate::allocate::Half;
use crate::finish::code::{Resources, Sight};
use crate::registers::{Unit as RegisterUnit, Units};

/// How many lines back an instruction counts as coming back to one.
const RECENT_LINES: usize = 16;
/// Keeps a function's location lists in step with its size. Past it, variables in memory are optimised out.
const MOST_HOME_ENTRIES: usize = 1 << 16;

/// A line in one copy of a function.
type Row = (u16, u32, u32);

/// What lasts for a whole module.
#[derive(Default)]
pub struct Recorder {
    routines: FxHashMap<Routine, usize>,
}

/// Follows one function's instructions in the order in which they are written.
pub struct FunctionRecorder<'a> {
    debug: &'a FunctionDebug,
    notes: &'a Notes,
    start: u32,
    /// The current address, if it has been marked.
    here: Option<u32>,

    /// The function's own place, until the prologue ends.
    prologue: Option<Loc>,
    /// That of the last row, and what the next instruction's row must say.
    loc: Loc,
    flags: LineFlags,
    /// The rows so far in this block, each with the column that it began at.
    rows: Vec<(Row, u16)>,
    /// The code that was not moved, where memory is as the source has it. The last end is open unless `loc` is moved.
    unmoved: Vec<Range<u32>>,

    /// By scope: the innermost one round it that is a function's body, and its code.
    bodies: Vec<u32>,
    ranges: Vec<Vec<Range<u32>>>,
    /// The scopes that the code is in, outermost first.
    open: Vec<u32>,

    /// By local.
    lists: Vec<Vec<(Range<u32>, Vec<Piece>)>>,
    /// The locals whose lists have an open end.
    shown: Vec<u32>,
    /// By unit: the half of a value that it was last sure to hold, if nothing has written it since.
    proven: [Option<Half>; 16],
}

impl Recorder {
    pub fn begin<'a>(
        unit: &mut Unit,
        debug: &'a FunctionDebug,
        notes: &'a Notes,
        loc: Loc,
    ) -> FunctionRecorder<'a> {
        let mut bodies = vec![0];
        for (number, scope) in (1..).zip(&debug.scopes) {
            bodies.push(if scope.call.is_some() { number } else { bodies[scope.parent as usize] });
        }
        unit.line(loc.file.into(), loc.line, loc.column.into());
        let start = unit.mark(0);
        FunctionRecorder {
            debug,
            notes,
            start,
            here: Some(start),
            prologue: Some(loc),
            loc,
            flags: LineFlags::empty(),
            rows: Vec::new(),
            unmoved: Vec::from_iter(Some(start..start)),
            ranges: vec![Vec::new(); bodies.len()],
            bodies,
            open: Vec::new(),
            lists: vec![Vec::new(); debug.locals.len()],
            shown: Vec::new(),
            proven: [None; 16],
        }
    }

    fn routine(&mut self, unit: &mut Unit, routine: &Routine) -> usize {
        *self.routines.entry(routine.clone()).or_insert_with(|| {
            unit.debug.routines.push(routine.clone());
            unit.debug.routines.len() - 1
        })
    }

    pub fn end(&mut self, unit: &mut Unit, mut function: FunctionRecorder, routine: &Routine) {
        function.enter_scope(unit, 0);
        function.show(unit, Sight::default(), 0);
        let FunctionRecorder { debug, notes, start, mut ranges, lists, mut unmoved, loc, .. } =
            function;
        let end = unit.mark(0);
        ranges[0].push(start..end);
        unmoved.last_mut().into_iter().filter(|_| !loc.is_moved()).for_each(|last| last.end = end);
        let in_memory = notes.homes.iter().filter(|&&home| home != Place::Unknown).count();
        let at_home = |place| match place {
            _ if unmoved.len() == 1 && !loc.is_moved() => Location::Fixed(place),
            Place::Frame { .. } if in_memory * unmoved.len() <= MOST_HOME_ENTRIES => {
                let entry = |range: &Range<u32>| (range.clone(), vec![Piece { size: 0, place }]);
                Location::Varying(unmoved.iter().map(entry).collect())
            }
            _ => Location::Fixed(Place::Unknown),
        };
        // By scope: its number in the unit, if it has any code.
        let mut numbers = Vec::with_capacity(ranges.len());
        for (number, ranges) in (0..).zip(ranges) {
            numbers.push((!ranges.is_empty()).then_some(unit.debug.scopes.len()));
            let scope = debug.scope(number);
            let kind = match scope.map(|scope| &scope.call) {
                _ if ranges.is_empty() => continue,
                None => ScopeKind::Function(self.routine(unit, routine)),
                Some(Some((callee, site))) => ScopeKind::Inlined(self.routine(unit, callee), *site),
                Some(None) => ScopeKind::Block,
            };
            let parent = scope.and_then(|scope| numbers[scope.parent as usize]);
            unit.debug.scopes.push(Scope { kind, parent, ranges });
        }
        for ((local, list), &home) in debug.locals.iter().zip(lists).zip(&notes.homes) {
            let Some(scope) = numbers[local.scope as usize] else { continue };
            unit.debug.variables.push(Variable {
                name: local.name.clone(),
                ty: local.ty,
                owner: Owner::Scope(scope),
                declared: local.declared,
                is_parameter: local.is_parameter,
                is_indirect: local.is_indirect,
                location: if list.is_empty() { at_home(home) } else { Location::Varying(list) },
            });
        }
    }

    /// Adds the types and the variables with static storage. `label` gives that of a symbol which the unit defines.
    pub fn finish(
        self,
        unit: &mut Unit,
        module: &Module,
        label: impl Fn(SymbolId) -> Option<Label>,
    ) {
        let mut debug = std::mem::take(&mut unit.debug);
        (debug.directory, debug.types) =
            (module.debug.directory.clone(), module.debug.types.clone());
        let mut address = |symbol| label(symbol).map(|label| unit.mark_label(label));
        for variable in &mut debug.variables {
            let Location::Varying(list) = &mut variable.location else { continue };
            for piece in list.iter_mut().flat_map(|(_, pieces)| pieces) {
                if let Place::StaticAddress(symbol, offset) = piece.place {
                    piece.place = address(SymbolId(symbol))
                        .map_or(Place::Unknown, |mark| Place::StaticAddress(mark, offset));
                }
            }
        }
        let mut places: Vec<_> = module
            .debug
            .globals
            .iter()
            .map(|global| global.constant.map(Place::Constant))
            .collect();
        for (id, symbol) in module.symbols.entries() {
            symbol
                .global
                .into_iter()
                .for_each(|index| places[index as usize] = address(id).map(Place::Static));
        }
        let mut routines: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, routine) in
            debug.routines.iter().enumerate().filter(|(_, routine)| routine.result.is_some())
        {
            routines.entry((routine.name.clone(), routine.declared.file)).or_default().push(index);
        }
        let globals = module.debug.globals.iter().zip(&places);
        let placed: FxHashSet<_> = globals
            .clone()
            .filter(|(global, place)| global.is_external && place.is_some())
            .map(|(global, _)| &global.name)
            .collect();
        for (global, place) in globals {
            let owners = match &global.function {
                Some(function) => match routines.get(&(function.clone(), global.declared.file)) {
                    Some(found) => found.iter().copied().map(Owner::Routine).collect(),
                    None => continue,
                },
                None if !global.is_external => vec![Owner::File],
                // It is another file's declaration of one that is listed.
                None if place.is_none() && placed.contains(&global.name) => continue,
                None => vec![Owner::Program],
            };
            debug.variables.extend(owners.into_iter().map(|owner| Variable {
                name: global.name.clone(),
                ty: global.ty,
                owner,
                declared: global.declared,
                is_parameter: false,
                is_indirect: false,
                location: Location::Fixed(place.unwrap_or(Place::Unknown)),
            }));
        }
        unit.debug = debug;
    }
}

impl FunctionRecorder<'_> {
    fn mark(&mut self, unit: &mut Unit) -> u32 {
        *self.here.get_or_insert_with(|| unit.mark(0))
    }

    /// Starts a block. `is_sequel` says that the last one is the only way into it.
    pub fn block(&mut self, is_sequel: bool) {
        self.rows.clear();
        if !is_sequel {
            self.proven = [None; 16];
        }
    }

    /// Says that the last block does not return, though it ends in no jump.
    pub fn dead_end(&mut self) {
        self.flags |= LineFlags::FOLLOWS_DEAD_END;
    }

    /// Call this before each instruction.
    pub fn before(&mut self, unit: &mut Unit, loc: Loc, sight: Sight) {
        // An instruction from nowhere stays with the one before.
        let (loc, sight) = if loc.line == 0 { (self.loc, Sight::default()) } else { (loc, sight) };
        self.enter_scope(unit, self.debug.point(loc.point).scope);
        self.line(unit, loc);
        self.show(unit, sight, 0);
    }

    /// Call this after each instruction. A callee may overwrite registers, so the last byte of a call, by which its frame is
    /// looked up, goes without them.
    pub fn after(&mut self, unit: &mut Unit, written: Resources, call: Option<Sight>) {
        self.here = None;
        if !self.lists.is_empty() {
            (0..)
                .zip(&mut self.proven)
                .filter(|(index, _)| written >> index & 1 != 0)
                .for_each(|(_, half)| *half = None);
            if let Some(sight) = call.filter(|_| !self.shown.is_empty()) {
                self.here = Some(unit.mark(-1));
                self.show(unit, sight, written as Units);
                self.here = None;
            }
        }
    }

    fn row(&self, loc: Loc) -> Row {
        (loc.file, loc.line, self.bodies[self.debug.point(loc.point).scope as usize])
    }

    fn line(&mut self, unit: &mut Unit, loc: Loc) {
        let (row, is_moved) = (self.row(loc), loc.is_moved());
        let is_same = row == self.row(self.loc) && is_moved == self.loc.is_moved();
        if is_moved != self.loc.is_moved() && !self.lists.is_empty() {
            let here = self.mark(unit);
            match self.unmoved.last_mut() {
                Some(last) if is_moved => last.end = here,
                _ => self.unmoved.push(here..here),
            }
        }
        if self
            .prologue
            .take_if(|own| (own.file, own.line, own.column) != (loc.file, loc.line, loc.column))
            .is_some()
        {
            self.flags |= LineFlags::ENDS_PROLOGUE;
            self.rows.clear();
        }
        let recent = self.rows.iter().rev().take(RECENT_LINES).find(|earlier| earlier.0 == row);
        // A line that comes back to its first column is running again, in an unrolled loop.
        let is_again = |&(_, column): &(Row, u16)| {
            column == loc.column && self.rows.last().is_some_and(|last| last.0 != row)
        };
        let resumes = is_moved || recent.is_some_and(|earlier| !is_again(earlier));
        if !is_same || !self.flags.is_empty() {
            self.flags.set(LineFlags::RESUMES, resumes);
            let column = if is_moved { 0 } else { loc.column.into() };
            unit.line_with(loc.file.into(), loc.line, column, std::mem::take(&mut self.flags));
        }
        self.rows.extend((!resumes).then_some((row, loc.column)));
        self.loc = loc;
    }

    fn enter_scope(&mut self, unit: &mut Unit, scope: u32) {
        if self.open.last().copied().unwrap_or(0) == scope {
            return;
        }
        let (here, debug) = (self.mark(unit), self.debug);
        // Inner scopes have higher numbers, so `open` is sorted.
        let is_open = |scope: &u32| *scope == 0 || self.open.binary_search(scope).is_ok();
        let common = debug.enclosing(scope).find(is_open).unwrap_or(0);
        while let Some(left) = self.open.pop_if(|inner| *inner > common) {
            self.ranges[left as usize].last_mut().into_iter().for_each(|range| range.end = here);
        }
        let kept = self.open.len();
        self.open.extend(debug.enclosing(scope).take_while(|&outer| outer != common));
        self.open[kept..].reverse();
        self.open[kept..]
            .iter()
            .for_each(|&entered| self.ranges[entered as usize].push(here..here));
    }

    /// Chooses a place for each variable of a snapshot, and ends the entries that no longer hold.
    fn show(&mut self, unit: &mut Unit, sight: Sight, barred: Units) {
        let (mut shown, mut changes) = (Vec::new(), Vec::new());
        for parts in self.notes.snapshot(sight.snapshot).chunk_by(|a, b| a.local == b.local) {
            let (mut pieces, mut end) = (Vec::new(), 0);
            for part in parts {
                let register = part.registers.and_then(|(half, units)| {
                    self.register(half, units & !sight.spoiled & !barred, sight.live)
                });
                let place = if part.place == Place::Unknown {
                    register.map(Place::Register)
                } else {
                    Some(part.place)
                };
                if let (Some(place), Some(gap)) = (place, part.offset.checked_sub(end)) {
                    pieces.extend((gap > 0).then_some(Piece { size: gap, place: Place::Unknown }));
                    pieces.push(Piece { size: part.size, place });
                    end = part.offset + part.size;
                }
            }
            let local = parts[0].local;
            let pieces = joined(pieces, self.debug.locals[local as usize].is_indirect);
            if pieces.is_empty() {
                continue;
            }
            match self.shown.binary_search(&local) {
                Ok(index)
                    if self.lists[local as usize].last().is_some_and(|last| last.1 == pieces) =>
                {
                    _ = self.shown.remove(index)
                }
                _ => changes.push((local, pieces)),
            }
            shown.push(local);
        }
        for local in std::mem::replace(&mut self.shown, shown) {
            let here = self.mark(unit);
            self.lists[local as usize].last_mut().into_iter().for_each(|last| last.0.end = here);
        }
        for (local, pieces) in changes {
            let here = self.mark(unit);
            self.lists[local as usize].push((here..here, pieces));
        }
    }

    /// One of `units` that is sure to hold `half`. Finishing does not disturb what was live, and a register keeps its
    /// contents until it is written.
    fn register(&mut self, half: Half, units: Units, live: Units) -> Option<RegisterUnit> {
        let members = || (0..16).filter(move |unit| units >> unit & 1 != 0);
        members()
            .filter(|unit| live >> unit & 1 != 0)
            .for_each(|unit| self.proven[usize::from(unit)] = Some(half));
        members().rfind(|&unit| self.proven[usize::from(unit)] == Some(half))
    }
}

/// Joins neighbours in the frame. A pointer to a variable is kept only in the forms that DWARF can follow.
fn joined(mut pieces: Vec<Piece>, is_indirect: bool) -> Vec<Piece> {
    pieces.dedup_by(|next, last| {
        let adjoins = match (last.place, next.place) {
            (Place::Frame { offset: a, .. }, Place::Frame { offset: b, .. }) => {
                b - a == last.size as i32
            }
            _ => false,
        };
        last.size += if adjoins { next.size } else { 0 };
        adjoins
    });
    match pieces[..] {
        _ if !is_indirect => pieces,
        [Piece { size: 4, place: place @ Place::Frame { .. } }] => vec![Piece { size: 0, place }],
        [Piece { place: Place::Register(_), .. }, Piece { place: Place::Register(_), .. }] => {
            pieces
        }
        _ => Vec::new(),
    }
}
