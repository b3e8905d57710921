//! Symbols that are named like registers.

use sd8516_asm::{Options, Unit, assemble};
use sd8516_diagnostics::SourceMap;
use sd8516_isa::{Instruction, Op, Reg};

use crate::{attempt, bytes, code};

#[test]
fn a_symbol_hides_an_unpublished_pointer() {
    for source in [
        "LDA [alt]\nalt: .word 2",
        "alt: .word alt\nLDA [X + alt]\nLDA [2 + alt]",
        ".equ alt 4\nAND A, alt\n.rept alt\nNOP\n.endr",
        "CALL alt\nLDA 1 + alt\nalt: RET",
    ] {
        let source = format!(".address $100\n{source}");
        assert_eq!(bytes(&source), bytes(source.replace("alt", "other")), "{source}");
        assert_eq!(attempt(&source, &Options::default()).1, "");
    }
    assert_eq!(code("alt: LDA [ALT]"), code("LDA [ALT]"));
}

#[test]
fn any_other_register_wins_with_a_warning() {
    for name in ["x", "elm", "AB"] {
        let source = format!("LDA [{name}]\n{name}:");
        assert_eq!(code(&source), code(&format!("LDA [{name}]")));
        let (_, messages) = attempt(&source, &Options::default());
        assert!(
            messages.starts_with("test.sda:1:6: warning") && messages.contains('@'),
            "{messages}"
        );
    }
    assert_eq!(attempt("x: LDA [@x]\nLDA [X]", &Options::default()).1, "");
}

#[test]
fn a_compilers_symbols_leave_its_registers_alone() {
    let mut unit = Unit::default();
    for name in ["ALT", "X"] {
        let label = unit.symbol(name);
        unit.label(label);
        unit.instruction(Instruction::new(Op::Push, &[Reg::parse(name).unwrap().into()]));
    }
    let text = unit.to_string();
    let object = assemble(&mut SourceMap::new(), unit, &Options::default()).object.unwrap();
    assert_eq!(bytes(&text), object.sections[0].bytes);
    assert_eq!(attempt(&text, &Options::default()).1, "");
}
