//! The assembler's structured input: what the parser makes of text, and what the compiler builds directly.

use std::num::NonZeroU32;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use sd8516_debuginfo::Info;
use sd8516_diagnostics::Span;
use sd8516_isa::Instruction;
use sd8516_object::{Binding, LineFlags, SectionKind, SymbolKind};

use crate::expression::Term;

/// A symbol of one [`Unit`]: an address or a constant, named or not, defined here or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(NonZeroU32);

impl Label {
    fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SectionSpec {
    pub name: String,
    pub kind: SectionKind,
    /// It lies in bank 0, so its addresses take the short encodings.
    pub near: bool,
    /// The linker keeps it even when nothing refers to it.
    pub keep: bool,
}

impl SectionSpec {
    /// The start of the name gives the kind: `.text`, `.rodata`, `.bss`, or else data.
    pub fn new(name: impl Into<String>) -> Self {
        let name = name.into();
        let kind = SectionKind::ALL.into_iter().find(|kind| name.starts_with(kind.name()));
        Self { name, kind: kind.unwrap_or(SectionKind::Data), ..Self::default() }
    }
}

/// A number, plus a label's value if there is one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sum {
    pub label: Option<Label>,
    pub number: i64,
}

/// An instruction where it stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    /// An index into [`Unit::instructions`].
    pub instruction: u32,
    /// Each adds to its operand's number.
    pub labels: [Option<Label>; 3],
    /// That of the form which the user insists on.
    pub length: Option<u8>,
}

/// A statement. A large program has hundreds of thousands, so anything bulky is kept elsewhere.
#[derive(Clone, Debug)]
pub(crate) enum Item {
    Section(Box<SectionSpec>),
    /// The current section goes on at this address.
    Origin(u32),
    Label(Label),
    /// A function or variable ends here.
    End(Label),
    Line {
        file: u32,
        line: u32,
        column: u32,
        flags: LineFlags,
    },
    /// The place that the mark with this number counts from.
    Mark(u32),
    /// A line of text for the listing, which is the statement's span.
    Listed,
    Instruction(Use),
    Bytes(Box<[u8]>),
    Value {
        width: u8,
        value: Sum,
    },
    Fill {
        count: Sum,
        byte: u8,
    },
    Align(u32),
    /// A condition, and the message if it is 0.
    Assert(Box<(Sum, String)>),
    /// Inline assembly. The parser puts its statements after it.
    Text(Box<str>),
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Definition {
    #[default]
    None,
    /// By an [`Item::Label`].
    Here,
    Constant(i64),
    Expression(Vec<Term>),
    Common {
        size: u32,
        align: u32,
    },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    /// Empty for a temporary, which stays out of the object's symbol table.
    pub name: String,
    pub definition: Definition,
    /// `None` until it is declared.
    pub binding: Option<Binding>,
    pub kind: SymbolKind,
    pub near: bool,
    /// Its definition, or else its first use.
    pub span: Span,
}

/// One file's worth of assembly. Its `Display` is text that assembles to the same code;
/// `{:#}` adds source lines.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// The source files that [`Unit::line`] indexes.
    pub files: Vec<String>,
    /// Its addresses are marks, which the assembler replaces.
    pub debug: Info,
    /// Each mark's label, unless it has an [`Item::Mark`], and what to add to that.
    pub(crate) marks: Vec<(Option<Label>, i32)>,
    pub(crate) statements: Vec<(Item, Span)>,
    /// Each different one once, so that it is encoded once.
    pub(crate) instructions: IndexSet<Instruction, FxBuildHasher>,
    pub(crate) entries: Vec<Entry>,
    pub(crate) names: FxHashMap<String, Label>,
    pub(crate) compiled: bool,
}

impl Unit {
    /// The symbol of this name. It is local if it is defined here, and global if not, unless it is declared.
    pub fn symbol(&mut self, name: &str) -> Label {
        self.names.get(name).copied().unwrap_or_else(|| self.rebind(name))
    }

    /// A label without a name, such as a basic block's.
    pub fn temporary(&mut self) -> Label {
        self.entries.push(Entry::default());
        Label::new(self.entries.len() - 1)
    }

    /// A global that is declared but not defined pulls in its archive member, even if nothing refers to it.
    pub fn declare(&mut self, label: Label, binding: Binding, kind: SymbolKind) {
        let entry = self.entry_mut(label);
        (entry.binding, entry.kind) = (Some(binding), kind);
    }

    /// Defines `label` as another name for `target`.
    pub fn alias(&mut self, label: Label, target: Label) {
        self.entry_mut(label).definition = Definition::Expression(vec![Term::Label(target)]);
    }

    /// Defines `label` as zeroed storage that merges with others of its name.
    pub fn common(&mut self, label: Label, size: u32, align: u32) {
        self.entry_mut(label).definition = Definition::Common { size, align };
    }

    /// Starts a section, or goes on with the one of that name. A unit starts in `.text`.
    pub fn section(&mut self, section: SectionSpec) {
        self.push(Item::Section(Box::new(section)));
    }

    /// Defines `label` as the current address.
    pub fn label(&mut self, label: Label) {
        self.entry_mut(label).definition = Definition::Here;
        self.push(Item::Label(label));
    }

    /// Ends the function or variable that started at `label`, which gives it its size.
    pub fn end(&mut self, label: Label) {
        self.push(Item::End(label));
    }

    /// What follows in this section comes from this place in `files[file]`. Line 0 is no place.
    pub fn line(&mut self, file: u32, line: u32, column: u32) {
        self.line_with(file, line, column, LineFlags::empty());
    }

    pub fn line_with(&mut self, file: u32, line: u32, column: u32, flags: LineFlags) {
        self.push(Item::Line { file, line, column, flags });
    }

    /// A number that stands in [`Unit::debug`] for the current address plus `offset`.
    pub fn mark(&mut self, offset: i32) -> u32 {
        let mark = self.marks.len() as u32;
        self.marks.push((None, offset));
        self.push(Item::Mark(mark));
        mark
    }

    /// The same for a label's address. It stands for nothing if the label is not placed in this unit.
    pub fn mark_label(&mut self, label: Label) -> u32 {
        self.marks.push((Some(label), 0));
        self.marks.len() as u32 - 1
    }

    pub fn instruction(&mut self, instruction: Instruction) {
        self.instruction_with(instruction, [None; 3]);
    }

    /// `labels[n]` is added to the constant or displacement of operand `n`.
    ///
    /// The shortest form that is sure to hold the result is used, so branches within a section are relaxed.
    pub fn instruction_with(&mut self, instruction: Instruction, labels: [Option<Label>; 3]) {
        let instruction = self.intern(instruction);
        self.push(Item::Instruction(Use { instruction, labels, length: None }));
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.push(Item::Bytes(bytes.into()));
    }

    pub fn zeros(&mut self, count: u32) {
        self.push(Item::Fill { count: Sum { label: None, number: count.into() }, byte: 0 });
    }

    /// `label + addend` in `width` bytes: 4 for a pointer, 3 in a jump table.
    pub fn address(&mut self, width: u8, label: Label, addend: i32) {
        self.push(Item::Value { width, value: Sum { label: Some(label), number: addend.into() } });
    }

    /// Pads to a multiple of `bytes`, a power of two.
    pub fn align(&mut self, bytes: u32) {
        if bytes > 1 {
            self.push(Item::Align(bytes));
        }
    }

    /// Inline assembly, with its operands already filled in. Mistakes are reported at the current line.
    pub fn text(&mut self, text: impl AsRef<str>) {
        self.push(Item::Text(text.as_ref().into()));
    }

    fn push(&mut self, item: Item) {
        self.statements.push((item, Span::NONE));
    }

    pub(crate) fn intern(&mut self, instruction: Instruction) -> u32 {
        self.instructions.insert_full(instruction).0 as u32
    }

    pub(crate) fn instruction_of(&self, used: &Use) -> &Instruction {
        &self.instructions[used.instruction as usize]
    }

    /// Puts each of `expansions` after its [`Item::Text`]. It works from the end, so that a statement moves once.
    pub(crate) fn insert_expansions(&mut self, mut expansions: Vec<Vec<(Item, Span)>>) {
        let (statements, added) =
            (&mut self.statements, expansions.iter().map(Vec::len).sum::<usize>());
        let count = statements.len();
        statements.resize(count + added, (Item::Listed, Span::NONE));
        let mut free = statements.len();
        for index in (0..count).rev() {
            if let Item::Text(_) = statements[index].0 {
                for statement in expansions.pop().unwrap_or_default().into_iter().rev() {
                    free -= 1;
                    statements[free] = statement;
                }
            }
            free -= 1;
            statements.swap(index, free);
        }
    }

    /// Makes `name` stand for a new symbol from now on.
    pub(crate) fn rebind(&mut self, name: &str) -> Label {
        let label = self.temporary();
        self.entry_mut(label).name = name.to_owned();
        self.names.insert(name.to_owned(), label);
        label
    }

    pub(crate) fn entry(&self, label: Label) -> &Entry {
        &self.entries[label.index()]
    }

    pub(crate) fn entry_mut(&mut self, label: Label) -> &mut Entry {
        &mut self.entries[label.index()]
    }

    pub(crate) fn labels(&self) -> impl Iterator<Item = (Label, &Entry)> {
        (0..).map(Label::new).zip(&self.entries)
    }
}
