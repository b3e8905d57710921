//! Edits to text by whole words and lines. Far more of them get past a parser than edits to bytes do.

use fastrand::Rng;

/// The edges of the machine's types and memory.
const NUMBERS: &str = "0 1 2 3 7 8 15 16 17 24 31 32 33 63 64 65 127 128 255 256 32767 32768 65535 65536 \
    16777215 16777216 2147483647 2147483648 4294967295 4294967296 9223372036854775807 18446744073709551615 -1";

#[derive(PartialEq)]
enum Class {
    Word,
    Space,
    Operator,
    Other,
}

fn class(byte: u8) -> Class {
    match byte {
        _ if byte.is_ascii_alphanumeric() || byte == b'_' => Class::Word,
        _ if byte.is_ascii_whitespace() => Class::Space,
        _ if b"+-*/%&|^<>=!~".contains(&byte) => Class::Operator,
        _ => Class::Other,
    }
}

pub fn text(input: &[u8], random: &mut Rng) -> Vec<u8> {
    let by_lines = random.u8(..3) == 0;
    let mut parts: Vec<&[u8]> = if by_lines {
        input.split_inclusive(|byte| b"\n;".contains(byte)).collect()
    } else {
        input.chunk_by(|&a, &b| class(a) == class(b) && class(a) != Class::Other).collect()
    };
    let solid: Vec<_> = (0..parts.len()).filter(|&at| !parts[at].trim_ascii().is_empty()).collect();
    let Some((&here, &there)) = random.choice(&solid).zip(random.choice(&solid)) else {
        return Vec::new();
    };
    let run = |random: &mut Rng| there..parts.len().min(there + random.usize(1..6));
    match random.u8(..if by_lines { 3 } else { 10 }) {
        0 => drop(parts.drain(run(random))),
        1 => drop(parts.splice(here..here, parts[run(random)].to_vec())),
        2 => parts.swap(here, there),
        _ if parts[here][0].is_ascii_digit() => {
            let numbers: Vec<_> = NUMBERS.split(' ').collect();
            parts[here] = numbers[random.usize(..numbers.len())].as_bytes();
        }
        _ => {
            let alike = parts.iter().filter(|part| class(part[0]) == class(parts[here][0]));
            parts[here] = random.choice(alike.copied().collect::<Vec<_>>()).unwrap_or_default();
        }
    }
    parts.concat()
}
