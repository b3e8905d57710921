//! Reads a program in terms of its source: lines, functions, the call stack and variables.
//!
//! The debugger, the profiler and fault reports all ask an [`Inspector`]. It knows nothing of the machine: the caller
//! passes the [`Registers`], and memory as a slice from address 0.

#![forbid(unsafe_code)]

mod backtrace;
mod entrances;
mod functions;
mod lines;
mod stack;
mod variables;

pub use backtrace::Backtrace;
pub use functions::{Call, Function};
pub use lines::Row;
pub use sd8516_debuginfo::*;
pub use stack::{Frame, Registers};
pub use variables::Value;

use std::ops::Range;

use rustc_hash::FxHashMap;
use sd8516_object::{FrameTable, Program};

/// Indexes of what is known about the programs in memory. Making one decodes all their code, so wait until it is needed.
#[derive(Debug, Default)]
pub struct Inspector {
    files: Vec<String>,
    rows: Vec<Row>,
    functions: Vec<Function>,
    info: Info,
    /// By scope: the ranges of the scopes directly inside it, in order, each with its scope.
    children: Vec<Vec<(Range<u32>, usize)>>,
    /// Indexes into the variables of `info`.
    owned: FxHashMap<Owner, Vec<usize>>,
    frame_tables: Vec<FrameTable>,
    /// Each section of code, with its address.
    code: Vec<(u32, Vec<u8>)>,
}

impl Inspector {
    /// `programs` are the guest's and the KERNAL, which do not overlap.
    pub fn new<'a>(programs: impl IntoIterator<Item = &'a Program>) -> Inspector {
        let mut inspector = Inspector::default();
        for program in programs {
            let (first_file, first_scope) =
                (inspector.files.len() as u32, inspector.info.scopes.len());
            inspector.files.extend_from_slice(&program.image.files);
            inspector
                .info
                .append(program.image.debug_info(), |file| file.saturating_add(first_file));
            let frames = FrameTable::new(program);
            inspector.add_rows(program, first_file);
            inspector.add_functions(program, first_scope, &frames);
            inspector.frame_tables.push(frames);
            let code = program.segments().filter(|segment| program.is_code(segment.address));
            inspector.code.extend(code.map(|segment| (segment.address, segment.bytes.to_vec())));
        }
        inspector.children.resize(inspector.info.scopes.len(), Vec::new());
        for (index, scope) in inspector.info.scopes.iter().enumerate() {
            if let Some(parent) = scope.parent {
                let ranges = scope.ranges.iter().filter(|range| !range.is_empty());
                inspector.children[parent].extend(ranges.map(|range| (range.clone(), index)));
            }
        }
        inspector.children.iter_mut().for_each(|inside| inside.sort_by_key(|it| it.0.start));
        for (index, variable) in inspector.info.variables.iter().enumerate() {
            inspector.owned.entry(variable.owner).or_default().push(index);
        }
        inspector
    }

    /// The routines, scopes and variables that indexes refer to.
    pub fn info(&self) -> &Info {
        &self.info
    }

    pub fn types(&self) -> &Types {
        &self.info.types
    }
}

/// The item whose range holds `address`, among some that are in order.
fn holding<T>(items: &[T], address: u32, range: impl Fn(&T) -> &Range<u32>) -> Option<&T> {
    let after = items.partition_point(|item| range(item).start <= address);
    items[..after].last().filter(|item| range(item).contains(&address))
}
