//! What the linker and the loader know of a program that was built with `--check`.

use std::ops::Range;

use crate::{ADDRESS_SPACE, NEAR_MARGIN, Program, SectionKind};

/// Where a checked program leaves its report. Only such a program has this symbol.
pub const CHECK_SYMBOL: &str = "__check_report";

/// A checked program lives below this address, and each of its bytes has a shadow this far above it.
pub const SHADOW_START: u32 = ADDRESS_SPACE / 2;

/// The shadow of a byte that no object owns.
pub const SHADOW_FORBIDDEN: u8 = 0xA8;

/// The unused bytes on each side of a checked program's variable. A larger one is indexed in longer strides.
pub fn checked_margin(size: u32) -> u32 {
    size.saturating_mul(4).clamp(32, 1024)
}

impl Program {
    pub fn is_checked(&self) -> bool {
        self.address_of(CHECK_SYMBOL).is_some()
    }

    /// The first shadow of a checked program: ranges to fill, each over those before it.
    pub fn shadow(&self) -> impl Iterator<Item = (Range<u32>, u8)> {
        let spans = || {
            let kinds = self.image.sections.iter().map(|section| section.kind);
            self.segments()
                .map(|segment| segment.address..segment.address + segment.size)
                .zip(kinds)
        };
        let margins =
            spans().filter(|&(_, kind)| kind != SectionKind::Code).flat_map(|(span, _)| {
                let margin = checked_margin(span.len() as u32);
                [span.start.saturating_sub(margin)..span.start, span.end..span.end + margin]
            });
        let forbidden = margins.chain(std::iter::once(0..NEAR_MARGIN));
        let fills = forbidden.map(|span| (span, SHADOW_FORBIDDEN));
        let fills = fills.chain(spans().map(|(span, _)| (span, 0)));
        fills.map(|(span, code)| (span.start + SHADOW_START..span.end + SHADOW_START, code))
    }
}
