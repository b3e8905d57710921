//! The link map: what went where, and why each library member was taken.

use std::fmt::Write;

use sd8516_object::{Place, SectionKind};

use crate::place::Layout;
use crate::resolve::Linker;

impl Linker {
    pub(crate) fn map(&self, layout: &Layout) -> String {
        let mut contents = self.per_section(Vec::new());
        for id in self.symbols().filter(|&id| self.symbol(id).is_named()) {
            if let Place::Section { section, offset } = self.symbol(id).place {
                contents[id.module][section as usize].push((offset, &self.symbol(id).name));
            }
        }
        let mut out = "address     size  section, and its symbols\n".to_owned();
        let mut totals = SectionKind::ALL.map(|_| 0);
        let mut used = vec![false; self.modules.len()];
        for &(address, id) in layout.order.iter().filter(|(_, id)| self.section(*id).size > 0) {
            let section = self.section(id);
            totals[section.kind as usize] += section.size;
            used[id.module] = true;
            let _ = writeln!(
                out,
                "${address:06X} {:>8}  {} of {}",
                section.size, section.name, self.modules[id.module].name
            );
            let symbols = &mut contents[id.module][id.index];
            symbols.sort();
            for (offset, name) in symbols {
                let _ = writeln!(out, "${:06X}               {name}", address + *offset);
            }
        }
        out += "\ntotals\n";
        for (kind, total) in SectionKind::ALL.iter().zip(totals) {
            let _ = writeln!(out, "{total:>16}  {}", kind.name());
        }
        out += "\nlibrary members\n";
        for (module, _) in self.modules.iter().zip(used).filter(|(_, used)| *used) {
            if let Some(symbol) = &module.taken {
                let _ = writeln!(out, "    {}, for {symbol}", module.name);
            }
        }
        out
    }
}
