//! What the linker itself defines: the memory plan, the ends of the constructor lists, and common storage.

use std::collections::BTreeMap;

use sd8516_object::{Binding, MemoryPlan, Object, Place, Section, SectionKind, Symbol, SymbolKind};

use crate::Options;
use crate::place::Layout;
use crate::resolve::{Linker, Module};

/// Sections named `LIST` or `LIST.PRIORITY` are placed together, in order of priority.
pub(crate) const LISTS: [&str; 2] = [".init_array", ".fini_array"];
const DEFAULT_PRIORITY: i64 = 65536;

/// The list that a section belongs to, and its priority there.
pub(crate) fn list_of(section: &Section) -> Option<(usize, i64)> {
    LISTS.iter().enumerate().find_map(|(list, name)| match section.name.strip_prefix(name)? {
        "" => Some((list, DEFAULT_PRIORITY)),
        suffix => Some((list, suffix.strip_prefix('.')?.parse().ok()?)),
    })
}

fn add_section(object: &mut Object, name: String, kind: SectionKind, size: u32, align: u32) {
    let bytes = vec![0; if kind == SectionKind::Zero { 0 } else { size as usize }];
    object.sections.push(Section { name, kind, size, align, bytes, ..Section::default() });
}

/// Adds a symbol to the last section.
fn add_symbol(object: &mut Object, name: &str, binding: Binding, offset: u32, size: u32) {
    let place = Place::Section { section: object.sections.len() as u32 - 1, offset };
    object.symbols.push(Symbol {
        name: name.to_owned(),
        binding,
        kind: SymbolKind::Data,
        place,
        size,
    });
}

impl Linker {
    pub(crate) fn add_synthetic_module(&mut self) {
        let mut object = Object::default();
        add_section(
            &mut object,
            ".rodata.memory".to_owned(),
            SectionKind::ReadOnly,
            MemoryPlan::SIZE as u32,
            1,
        );
        for (offset, name) in (0..).step_by(4).zip(MemoryPlan::SYMBOLS) {
            add_symbol(&mut object, name, Binding::Weak, offset, 4);
        }
        for list in LISTS {
            for (end, priority) in [("start", i64::MIN), ("end", i64::MAX)] {
                add_section(&mut object, format!("{list}.{priority}"), SectionKind::ReadOnly, 0, 1);
                add_symbol(&mut object, &format!("__{}_{end}", &list[1..]), Binding::Weak, 0, 0);
            }
        }
        for (name, (size, align)) in self.common_storage() {
            add_section(&mut object, format!(".bss.{name}"), SectionKind::Zero, size, align);
            add_symbol(&mut object, name, Binding::Global, 0, size);
        }
        self.add(Module::new("the linker", object));
    }

    /// The largest size and alignment of each common symbol that has no real definition.
    fn common_storage(&self) -> BTreeMap<&str, (u32, u32)> {
        let mut storage = BTreeMap::new();
        for symbol in self.symbols().map(|id| self.symbol(id)) {
            let Place::Common { align } = symbol.place else { continue };
            if self
                .globals
                .get(&symbol.name)
                .is_some_and(|&id| matches!(self.symbol(id).place, Place::Common { .. }))
            {
                let largest: &mut (u32, u32) = storage.entry(symbol.name.as_str()).or_default();
                *largest = (largest.0.max(symbol.size), largest.1.max(align));
            }
        }
        storage
    }

    /// Tells the loader where free memory starts.
    pub(crate) fn plan_memory(&mut self, layout: &Layout, options: &Options) {
        let (near_heap_start, heap_start) = layout.first_free;
        let stack_size = options.stack_size.unwrap_or(0);
        let plan = MemoryPlan { heap_start, near_heap_start, stack_size, ..MemoryPlan::default() };
        if let Some(synthetic) = self.modules.last_mut() {
            synthetic.object.sections[0].bytes = plan.to_bytes();
        }
    }
}
