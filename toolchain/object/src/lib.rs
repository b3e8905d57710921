//! Object files, archives and linked programs: in memory, and as ELF.
//!
//! An [`Object`] is sections and symbols. A [`Program`] is an object whose sections all have
//! addresses and no relocations left, with an entry point. `docs/toolchain.md` describes the files.

mod archive;
mod debug;
mod dwarf;
mod elf;
mod frames;
mod memory;
mod program;
mod relocation;
mod shadow;

pub use archive::Archive;
pub use debug::{DebugData, Placement};
pub use frames::{FrameRule, FrameTable, ReturnAddress};
pub use memory::MemoryPlan;
pub use program::{Program, Segment};
pub use relocation::{Part, Relocation, store};
pub use shadow::{CHECK_SYMBOL, SHADOW_FORBIDDEN, SHADOW_START, checked_margin};

use std::fmt;

/// One more than the highest address.
pub const ADDRESS_SPACE: u32 = 1 << 24;

/// One more than the highest address of bank 0, which 16 bits reach.
pub const NEAR_END: u32 = 1 << 16;

/// Bank 0's sections keep this far from its ends, so an address a little outside one still has 16 bits.
pub const NEAR_MARGIN: u32 = 0x100;

/// Local symbols of these names mark where data starts inside code, and where instructions resume.
pub const DATA_MARK: &str = "$d";
pub const CODE_MARK: &str = "$x";

/// Why a file cannot be read, written or loaded, as a sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl Error {
    fn damaged(cause: impl fmt::Display) -> Self {
        Self(format!("the file is damaged: {cause}"))
    }
}

impl From<object::read::Error> for Error {
    fn from(error: object::read::Error) -> Self {
        Self::damaged(error)
    }
}

/// What a binary file is, going by its first bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Object,
    Program,
    Archive,
}

impl FileKind {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(&object::archive::MAGIC) {
            Some(Self::Archive)
        } else {
            elf::kind(bytes)
        }
    }
}

/// The result of assembling one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Object {
    pub sections: Vec<Section>,
    pub symbols: Vec<Symbol>,
    /// The source files that [`Line::file`] indexes.
    pub files: Vec<String>,
    /// Functions, variables and types. [`Object::debug_info`] reads them.
    pub debug: DebugData,
    /// Compiled code expects the C start-up code; hand-written assembly runs without it.
    pub compiled: bool,
    /// The IR that the code came from, for whole-program optimisation. May be empty.
    pub ir: Vec<u8>,
}

/// How much of an object is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// No relocations or debugging data, which take most of the time.
    Outline,
    Whole,
}

impl Object {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Ok(elf::read(bytes, FileKind::Object, Detail::Whole)?.0)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        elf::write(self, None)
    }

    /// The address of each section, as debugging data counts them.
    pub fn debug_bases(&self, linked: bool) -> Vec<u32> {
        let mut next = 0;
        let base = |section: &Section| {
            let base = section.address.filter(|_| linked).unwrap_or(next);
            next = base.saturating_add(section.size);
            base
        };
        self.sections.iter().map(base).collect()
    }

    /// The symbols that other files may use.
    pub fn exports(&self) -> impl Iterator<Item = &Symbol> {
        self.symbols
            .iter()
            .filter(|symbol| symbol.binding != Binding::Local && symbol.place != Place::Undefined)
    }
}

/// What a section holds. The linker lays kinds out in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum SectionKind {
    #[default]
    Code,
    ReadOnly,
    Data,
    /// Zeroed by the loader, and takes no room in a file.
    Zero,
}

impl SectionKind {
    pub const ALL: [Self; 4] = [Self::Code, Self::ReadOnly, Self::Data, Self::Zero];

    /// The usual section of this kind.
    pub const fn name(self) -> &'static str {
        [".text", ".rodata", ".data", ".bss"][self as usize]
    }
}

/// Bytes that the linker keeps together, and keeps or drops as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Section {
    pub name: String,
    pub kind: SectionKind,
    /// Where it must go, if that is settled.
    pub address: Option<u32>,
    /// A power of two.
    pub align: u32,
    /// It must lie in bank 0, because 16-bit addresses refer to it.
    pub near: bool,
    /// The linker keeps it even when nothing refers to it.
    pub keep: bool,
    pub size: u32,
    /// `size` bytes, or none for [`SectionKind::Zero`].
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// In order of offset. Each holds until the next.
    pub lines: Vec<Line>,
}

impl Section {
    /// The source line that produced the byte at `offset`.
    pub fn line_at(&self, offset: u32) -> Option<Line> {
        let after = self.lines.partition_point(|line| line.offset <= offset);
        self.lines[..after].last().copied().filter(|line| line.line != 0)
    }
}

/// Where the bytes from `offset` on came from. Line 0 means from nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub offset: u32,
    pub file: u32,
    pub line: u32,
    pub flags: LineFlags,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct LineFlags: u8 {
        /// The code only comes back to a line that it has begun, so a debugger need not stop here.
        const RESUMES = 1;
        const ENDS_PROLOGUE = 2;
        /// The instruction before never runs on to this one, though it looks as if it might.
        const FOLLOWS_DEAD_END = 4;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub binding: Binding,
    pub kind: SymbolKind,
    pub place: Place,
    pub size: u32,
}

impl Symbol {
    /// False for the marks and section starts that the assembler adds.
    pub fn is_named(&self) -> bool {
        !matches!(self.name.as_str(), "" | DATA_MARK | CODE_MARK)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binding {
    #[default]
    Local,
    Global,
    /// A definition that gives way to a global one, or a reference that may stay 0.
    Weak,
    /// A label in a file that declares no globals. Other files may use it, but it clashes with nothing.
    Implicit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SymbolKind {
    #[default]
    Label,
    Function,
    /// In a program: a function that is not only called and jumped to, so the program may mean to store to it.
    AddressedFunction,
    Data,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Undefined,
    Absolute(u32),
    /// Zeroed storage that all common symbols of this name share.
    Common {
        align: u32,
    },
    Section {
        section: u32,
        offset: u32,
    },
}
