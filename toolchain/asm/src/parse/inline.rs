//! The assembly text among a compiler's statements.

use sd8516_diagnostics::{SourceMap, Span};

use super::Parser;
use crate::unit::Item;
use crate::{SectionKind, SectionSpec, Unit};

pub(crate) struct InlineText {
    text: Vec<u8>,
    section: SectionSpec,
    /// Where the C has it.
    site: Span,
}

impl InlineText {
    pub fn all_in(unit: &Unit, map: &SourceMap) -> Vec<Self> {
        let first_section = SectionSpec::new(SectionKind::Code.name());
        let (mut texts, mut section, mut place) = (Vec::new(), &first_section, None);
        for (item, _) in &unit.statements {
            match item {
                &Item::Line { file, line, column, .. } => place = Some((file, line, column)),
                Item::Section(entered) => section = entered,
                Item::Text(text) => {
                    let site = place.and_then(|(file, line, column)| {
                        Some(map.span_at(unit.files.get(file as usize)?, line, column))
                    });
                    let (text, section) = (text.as_bytes().to_vec(), section.clone());
                    texts.push(Self { text, section, site: site.unwrap_or(Span::NONE) });
                }
                _ => {}
            }
        }
        texts
    }
}

impl Parser<'_> {
    pub fn read_inline_assembly(&mut self, texts: &[InlineText]) {
        if texts.is_empty() {
            return;
        }
        let compiled = std::mem::take(&mut self.unit.statements);
        let mut expansions = Vec::new();
        for InlineText { text, section, site } in texts {
            self.section.clone_from(section);
            let result = self.expand("inline assembly", text.clone(), *site);
            self.report(result);
            if self.section != *section {
                self.switch_section(section.clone(), Span::NONE);
            }
            expansions.push(std::mem::take(&mut self.unit.statements));
        }
        self.unit.statements = compiled;
        self.unit.insert_expansions(expansions);
    }
}
