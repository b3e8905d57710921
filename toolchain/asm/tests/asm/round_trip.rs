use sd8516_asm::{Style, disassemble};
use sd8516_isa::{all_forms, decode};
use sd8516_object::{Object, Section};

use crate::bytes;

fn source_of(code: &[u8]) -> String {
    let section = Section {
        name: ".text".into(),
        address: Some(0x3_0000),
        size: code.len() as u32,
        bytes: code.to_vec(),
        ..Section::default()
    };
    disassemble(&Object { sections: vec![section], ..Object::default() }, |_| true, Style::Source)
}

#[test]
fn every_form_disassembles_to_text_that_gives_the_same_bytes() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut code = Vec::new();
    for form in all_forms().iter().flat_map(|form| [form; 6]) {
        let encoded = form.with_fields(random.u64(..), random.u64(..) >> random.u32(..64));
        if decode(&encoded, 0).is_some() {
            code.extend_from_slice(&encoded);
        }
    }
    let source = source_of(&code);
    assert!(bytes(&source) == code);
    let as_data = source.matches(".bytes").count();
    assert!(
        as_data * 20 < source.lines().count(),
        "{as_data} instructions could only be given as bytes"
    );
}

#[test]
fn so_does_noise() {
    let mut random = fastrand::Rng::with_seed(3);
    let noise: Vec<u8> = (0..20_000).map(|_| random.u8(..)).collect();
    assert!(bytes(source_of(&noise)) == noise);
}
