//! Where a program starts.

use sd8516_object::{ADDRESS_SPACE, Object, Place, SectionKind};

use crate::place::Layout;
use crate::resolve::{Linker, SymbolId};
use crate::{Error, Options, START_SYMBOL};

const BASIC_START: u32 = 0x100;
const BASIC_LINE: u8 = 0xFB;

impl Linker {
    /// `None` for a bare program, which names no entry.
    pub(crate) fn entry_symbol(&self, options: &Options) -> Result<Option<SymbolId>, Error> {
        let Some(name) = &options.entry else { return Ok(self.globals.get(START_SYMBOL).copied()) };
        let any = || {
            self.symbols().find(|&id| {
                self.symbol(id).name == *name && self.symbol(id).place != Place::Undefined
            })
        };
        let found = self.globals.get(name).copied().or_else(any);
        found
            .map(Some)
            .ok_or_else(|| Error::new(format!("the entry point '{name}' is not defined")))
    }

    pub(crate) fn entry_address(
        &self,
        entry: Option<SymbolId>,
        layout: &Layout,
        image: &Object,
    ) -> Result<u32, Error> {
        let stub = || {
            basic_entry(
                &image.sections.iter().find(|section| section.address == Some(BASIC_START))?.bytes,
            )
        };
        let first_byte = || {
            let filled = self.sections().filter(|&id| !self.section(id).bytes.is_empty());
            let placed = filled.filter_map(|id| {
                Some((self.section(id).kind, layout.addresses[id.module][id.index]?))
            });
            placed.min_by_key(|&(kind, _)| kind != SectionKind::Code).map(|(_, address)| address)
        };
        match entry.map_or_else(|| stub().or_else(first_byte), |id| self.address(id, layout)) {
            Some(address) if address < ADDRESS_SPACE => Ok(address),
            Some(address) => {
                Err(Error::new(format!("the entry point ${address:X} is outside memory")))
            }
            None => Err(Error::new("the program is empty")),
        }
    }
}

/// The `n` of a BASIC line `10 SYS n`: $FB, a 16-bit line number, the text, and a 0.
fn basic_entry(bytes: &[u8]) -> Option<u32> {
    let [BASIC_LINE, _, _, rest @ ..] = bytes else { return None };
    let text = std::ffi::CStr::from_bytes_until_nul(rest).ok()?.to_str().ok()?.to_ascii_uppercase();
    let statement = text.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit());
    let number = statement.strip_prefix("SYS")?.split(':').next()?.trim_matches([' ', '(', ')']);
    number.strip_prefix('$').map_or_else(|| number.parse(), |hex| u32::from_str_radix(hex, 16)).ok()
}
