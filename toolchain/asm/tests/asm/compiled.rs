use sd8516_asm::{Binding, Options, SectionSpec, SymbolKind, Unit, assemble};
use sd8516_diagnostics::SourceMap;
use sd8516_isa::{Address, Instruction, Op, Operand, Word};
use sd8516_object::Line;

fn sample(inline: &str) -> Unit {
    let mut unit = Unit::default();
    unit.files.push("main.c".into());
    let (function, text, again) = (unit.symbol("x"), unit.symbol(".str.1"), unit.temporary());
    unit.section(SectionSpec::new(".text.x"));
    unit.declare(function, Binding::Global, SymbolKind::Function);
    unit.label(function);
    unit.line(0, 2, 5);
    unit.label(again);
    let load = Instruction::new(Op::Ld, &[Word::A.into(), Address::based(Word::X, -1).into()]);
    unit.instruction_with(load, [None, Some(text), None]);
    unit.instruction_with(
        Instruction::new(Op::Mov, &[Word::B.into(), Operand::Imm(3)]),
        [None, Some(text), None],
    );
    unit.text(inline);
    unit.instruction_with(Instruction::new(Op::Jmp, &[Operand::Imm(0)]), [Some(again), None, None]);
    unit.end(function);
    unit.section(SectionSpec { near: true, ..SectionSpec::new(".rodata.1") });
    unit.label(text);
    unit.bytes(b"say \"hi\" \\n\0\xFF");
    unit.address(3, again, 1);
    unit.zeros(2);
    unit
}

#[test]
fn a_unit_and_its_text_give_the_same_sections() {
    let unit = sample("NOP\n.data\n.byte 1");
    let from_text =
        crate::object(format!("{unit:#}").replace(".byte 1\n", ".byte 1\n.section .text.x\n"));
    let direct = assemble(&mut SourceMap::new(), unit, &Options::default()).object.unwrap();
    let contents = |object: &sd8516_object::Object| {
        Vec::from_iter(
            object
                .sections
                .iter()
                .map(|s| (s.name.clone(), s.near, s.bytes.clone(), s.lines.clone())),
        )
    };
    assert_eq!(contents(&direct), contents(&from_text));
    assert_eq!(
        direct.sections[1].lines,
        [Line { offset: 0, file: 0, line: 2, flags: Default::default() }]
    );
    assert_eq!(
        direct.exports().map(|symbol| symbol.size).collect::<Vec<_>>(),
        [direct.sections[1].size]
    );
}

#[test]
fn a_mistake_in_inline_assembly_is_shown_in_the_c_file() {
    let mut map = SourceMap::new();
    map.add("main.c", &b"void x(void) {\n    asm(\"OOPS\");\n}"[..]);
    let output = assemble(&mut map, sample("OOPS"), &Options::default());
    assert!(
        map.render(&output.diagnostics[0], false)
            .starts_with("main.c:2:5: error: unknown instruction 'OOPS'")
    );
}
