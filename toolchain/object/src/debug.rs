//! An object's functions, variables and types, which are neither decoded nor joined until somebody asks for them.
//!
//! Most runs never do, so linking only notes where each object's sections went.

use std::sync::Arc;

use sd8516_debuginfo::{Info, Location, Owner, Place as VariablePlace};

use crate::{Binding, Object, Place, dwarf};

/// Addresses count as if an object's sections lay end to end. A program's are real.
#[derive(Clone, Debug, Default)]
pub struct DebugData(Vec<Contribution>);

#[derive(Clone, Debug)]
struct Contribution {
    contents: Arc<Contents>,
    placement: Option<Placement>,
}

#[derive(Debug)]
enum Contents {
    Decoded(Info),
    Encoded(dwarf::Encoded),
}

/// What the linker did with an object.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    /// For each section, its size, and its address unless it was dropped.
    pub sections: Vec<(u32, Option<u32>)>,
    /// Each file's number in the program.
    pub files: Vec<u32>,
}

impl DebugData {
    pub fn new(info: Info) -> DebugData {
        if info.is_empty() { DebugData::default() } else { Self::of(Contents::Decoded(info)) }
    }

    pub(crate) fn encoded(sections: dwarf::Encoded) -> DebugData {
        Self::of(Contents::Encoded(sections))
    }

    fn of(contents: Contents) -> DebugData {
        DebugData(vec![Contribution { contents: Arc::new(contents), placement: None }])
    }

    /// Adds an object's data to a program's.
    pub fn link(&mut self, object: &DebugData, placement: Placement) {
        let placed = |part: &Contribution| Contribution {
            contents: part.contents.clone(),
            placement: Some(placement.clone()),
        };
        self.0.extend(object.0.iter().map(placed));
    }

    fn decode(&self) -> Info {
        let mut all = Info::default();
        for part in &self.0 {
            let mut info = match &*part.contents {
                Contents::Decoded(info) => info.clone(),
                // A program runs as well without it, so damage here is not worth a refusal.
                Contents::Encoded(sections) => dwarf::read_entries(sections).unwrap_or_default(),
            };
            match &part.placement {
                None => all.append(info, |file| file),
                Some(placement) => {
                    placement.apply(&mut info);
                    all.append(info, |file| {
                        placement.files.get(file as usize).copied().unwrap_or(u32::MAX)
                    });
                }
            }
        }
        all
    }
}

impl PartialEq for DebugData {
    fn eq(&self, other: &Self) -> bool {
        self.decode() == other.decode()
    }
}

impl Eq for DebugData {}

impl Placement {
    fn apply(&self, info: &mut Info) {
        let mut next = 0_u32;
        let starts: Vec<_> = (self.sections.iter())
            .map(|&(size, _)| {
                let start = next;
                next = next.saturating_add(size);
                start
            })
            .collect();
        info.relocate(|range| {
            let index = starts.partition_point(|&start| start <= range.start).checked_sub(1)?;
            let (size, address) = self.sections[index];
            let moved = |old: u32| {
                address?
                    .checked_add(old.checked_sub(starts[index]).filter(|&offset| offset <= size)?)
            };
            Some(moved(range.start)?..moved(range.end)?)
        });
    }
}

impl Object {
    /// Decodes and joins the debugging data.
    pub fn debug_info(&self) -> Info {
        let mut info = self.debug.decode();
        if self.sections.iter().all(|section| section.address.is_some()) {
            self.place_by_name(&mut info);
        }
        info
    }

    /// Finds the variables that the compiler left to others: common ones, and those of assembly and libraries.
    fn place_by_name(&self, info: &mut Info) {
        const NOWHERE: Location = Location::Fixed(VariablePlace::Unknown);
        let public = self.symbols.iter().filter(|symbol| symbol.binding != Binding::Local);
        let places: rustc_hash::FxHashMap<_, _> =
            public.map(|symbol| (symbol.name.as_str(), symbol.place)).collect();
        for variable in info
            .variables
            .iter_mut()
            .filter(|variable| variable.owner == Owner::Program && variable.location == NOWHERE)
        {
            if let Some(&Place::Section { section, offset }) = places.get(&*variable.name) {
                let address = self.sections[section as usize].address.unwrap_or(0) + offset;
                variable.location = Location::Fixed(VariablePlace::Static(address));
            }
        }
        // Each file that uses a variable declares it.
        let mut seen = rustc_hash::FxHashSet::default();
        info.variables.sort_by_key(|variable| {
            variable.owner == Owner::Program && info.types.size(variable.ty, |_| None).is_none()
        });
        info.variables.retain(|variable| {
            variable.owner != Owner::Program || seen.insert(variable.name.clone())
        });
    }
}
