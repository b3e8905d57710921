//! The requests that read, write and disassemble memory.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use sd8516_isa::ADDRESS_MASK;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Adapter;

const MOST_INSTRUCTIONS: u32 = 1 << 16;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Span {
    memory_reference: String,
    offset: Option<i64>,
    #[serde(default, alias = "instructionCount")]
    count: u32,
    #[serde(default)]
    instruction_offset: i32,
    #[serde(default)]
    data: String,
}

pub fn reference(address: u32) -> Value {
    format!("{address:#08x}").into()
}

pub fn parse_reference(reference: &str, offset: Option<i64>) -> Result<u32> {
    let base = sd8516_driver::parse_size(reference)
        .with_context(|| format!("{reference:?} is not an address"))?;
    let address = u32::try_from(i64::from(base).saturating_add(offset.unwrap_or(0)));
    address
        .ok()
        .filter(|&address| address <= ADDRESS_MASK)
        .context("that address is outside memory")
}

impl Adapter {
    pub(super) fn read_memory(&self, span: Span) -> Result<Value> {
        let address = parse_reference(&span.memory_reference, span.offset)?;
        let bytes = self.console.debugger.memory(address, span.count);
        let unreadable = span.count - bytes.len() as u32;
        Ok(
            json!({"address": reference(address), "data": BASE64_STANDARD.encode(bytes), "unreadableBytes": unreadable}),
        )
    }

    pub(super) fn write_memory(&mut self, span: Span) -> Result<Value> {
        let bytes = BASE64_STANDARD.decode(&span.data)?;
        let body = json!({"bytesWritten": bytes.len()});
        self.debugger()
            .write_memory(parse_reference(&span.memory_reference, span.offset)?, bytes)?;
        Ok(body)
    }

    /// The protocol wants exactly as many as it asks for, even beyond the ends of memory.
    pub(super) fn disassemble(&self, span: Span) -> Result<Value> {
        let shift = span.instruction_offset.unsigned_abs();
        ensure!(
            span.count.max(shift) <= MOST_INSTRUCTIONS,
            "at most {MOST_INSTRUCTIONS} instructions can be shown"
        );
        let (debugger, address) =
            (&self.console.debugger, parse_reference(&span.memory_reference, span.offset)?);
        let (back, skipped) =
            if span.instruction_offset < 0 { (shift as usize, 0) } else { (0, shift as usize) };
        let mut earlier: Vec<_> = debugger
            .instructions_before(address)
            .map(Some)
            .chain(std::iter::repeat(None))
            .take(back)
            .collect();
        earlier.reverse();
        let later =
            debugger.instructions(address).skip(skipped).map(Some).chain(std::iter::repeat(None));
        let rows = earlier.into_iter().chain(later).take(span.count as usize).map(|instruction| {
            let Some(instruction) = instruction else {
                return json!({"address": "-1", "instruction": "", "presentationHint": "invalid"});
            };
            let bytes: Vec<_> = instruction.bytes.iter().map(|byte| format!("{byte:02X}")).collect();
            let mut row = json!({"address": reference(instruction.address), "instructionBytes": bytes.join(" "), "instruction": instruction.text});
            if let Some(name) = debugger.symbols().name_of(instruction.address) {
                row["symbol"] = name.into();
            }
            self.add_line(&mut row, "location", debugger.symbols().line_at(instruction.address));
            row
        });
        Ok(json!({"instructions": rows.collect::<Value>()}))
    }
}
