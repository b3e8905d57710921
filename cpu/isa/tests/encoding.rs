use sd8516_isa::*;

#[test]
fn whatever_decodes_encodes_back_to_the_same_bytes() {
    let mut random = fastrand::Rng::with_seed(1);
    for form in all_forms() {
        let legal = (0..2000).filter(|_| {
            let at = random.u32(..=ADDRESS_MASK);
            let bytes = form.with_fields(random.u64(..), random.u64(..) >> random.u32(..64));
            let Some(decoded) = decode(&bytes, at) else { return false };
            assert_eq!(decoded.form, form);
            assert_eq!(
                form.encode(&decoded.instruction, at),
                Some(bytes),
                "{} in {form:?}",
                decoded.instruction
            );
            assert!(decoded.instruction.encode(at).unwrap().len() <= bytes.len());
            true
        });
        assert!(legal.take(20).count() > 0, "{form:?} holds nothing");
    }
}

#[test]
fn blank_memory_is_illegal() {
    assert_eq!(decode(&[0; MAX_LENGTH], 0), None);
    assert_eq!(decode(&[0xFF; MAX_LENGTH], 0), None);
    assert_eq!(decode(&[], 0), None);
}

#[test]
fn every_operation_has_a_form_and_a_name() {
    for op in Op::all() {
        assert!(!forms(op).is_empty(), "{op}");
        assert_eq!(
            Mnemonic::parse(&op.to_string().to_lowercase()),
            Some(Mnemonic { op, implied: None })
        );
    }
}

#[test]
fn published_names_mean_what_they_say() {
    let far = |bank, offset| Some(Reg::Far { bank, offset }.into());
    assert_eq!(
        Mnemonic::parse("LDELM"),
        Some(Mnemonic { op: Op::Ld, implied: far(Word::E, Word::M) })
    );
    assert_eq!(Mnemonic::parse("stal").unwrap().implied, Some(Reg::Low(Word::A).into()));
    assert_eq!(Mnemonic::parse("LDCD").unwrap().implied, Some(Pair::CD.into()));
    for name in ["JC", "JAE", "BC", "BAE"] {
        assert_eq!(Mnemonic::parse(name).unwrap().op, Op::JmpIf(Condition::AboveOrEqual));
    }
    assert_eq!((Pair::CD.low() as u8, Pair::CD.high() as u8), (11, 9));
    assert_eq!([Reg::parse("BA"), Reg::parse("ALA"), Reg::parse("H"), Reg::parse("é")], [None; 4]);
}

#[test]
fn a_constant_must_fit_its_register() {
    let load =
        |reg: Reg, value: i64| Instruction::new(Op::Ld, &[reg.into(), value.into()]).encode(0);
    assert_eq!(load(Word::A.into(), -1), load(Word::A.into(), 0xFFFF));
    assert_eq!(load(Word::A.into(), 0x1_0000), None);
    assert_eq!(load(Reg::Low(Word::A), -129), None);
    assert_eq!(load(Reg::Quad, i64::MIN).unwrap().len(), 11);
}

/// The page holds every opcode, so this also catches a change that would break stored programs.
#[test]
fn the_manual_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/instructions.md");
    if std::env::var_os("SD8516_ACCEPT").is_some() {
        std::fs::write(path, manual()).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == manual(),
        "set SD8516_ACCEPT=1 to rewrite {path}"
    );
}
