//! Types, variables, scopes and lines of a program whose source is known.

use std::path::Path;

use sd8516_inspect::{Count, Frame, Inspector, Type, TypeId, Types, Value};
use sd8516_object::{Archive, Detail, Program};

use crate::{Guest, build, compile, link};

const TYPES: &str = include_str!("../programs/types.c");

fn spell(types: &Types, id: TypeId) -> String {
    match &types[id] {
        Type::Void => "void".into(),
        Type::Base { name, .. }
        | Type::Typedef { name, .. }
        | Type::Record { name, .. }
        | Type::Enum { name, .. } => name.clone(),
        Type::Pointer(target) => format!("*{}", spell(types, *target)),
        Type::Array { element, count: Count::Fixed(count) } => {
            format!("[{count}]{}", spell(types, *element))
        }
        Type::Array { element, .. } => format!("[]{}", spell(types, *element)),
        Type::Qualified(qualifier, target) => format!("{qualifier:?} {}", spell(types, *target)),
        Type::Function { result, parameters, variadic } => {
            let listed = parameters.iter().map(|&parameter| spell(types, parameter));
            format!(
                "({}) {}",
                listed.chain(variadic.then(|| "...".into())).collect::<Vec<_>>().join(", "),
                spell(types, *result)
            )
        }
    }
}

fn line_of(text: &str) -> u32 {
    TYPES.lines().position(|line| line.contains(text)).unwrap() as u32 + 1
}

fn check_variables(program: Program) {
    let mut guest = Guest::new(program);
    let frames = guest.next_stop().unwrap();
    let (inspector, memory) = (&guest.inspector, guest.memory());
    let call = inspector.calls_at(frames[0].address)[0];
    assert_eq!((call.name, call.source.unwrap().line), ("measure", line_of("stop = rows")));
    let names: Vec<_> = inspector
        .locals(&call)
        .iter()
        .map(|variable| (&*variable.name, variable.is_parameter))
        .collect();
    let parameters = ["rows", "columns", "grid", "copy"].map(|name| (name, true));
    let locals = ["sums", "ratio", "mood", "flag", "calls"].map(|name| (name, false));
    assert_eq!(names, [&[("rows", false)], &parameters[..], &locals].concat());

    let player = [
        &memory[guest.program.address_of("player").unwrap() as usize..][..4],
        &[4, 3, 2, 1, 0xF7, 0x0F],
        &[0; 12],
    ]
    .concat();
    for (name, ty, bytes) in [
        ("rows", "char", vec![b'r']),
        ("columns", "int", vec![3, 0]),
        ("copy", "actor", player.clone()),
        ("player", "actor", player),
        ("sums", "[]long long", [3_i64 << 32, 6 << 32].map(i64::to_le_bytes).concat()),
        ("ratio", "float", 0.25_f32.to_le_bytes().into()),
        ("mood", "state", (-3_i16).to_le_bytes().into()),
        ("flag", "bool", vec![1]),
        ("calls", "long", vec![42, 0, 0, 0]),
        (
            "table",
            "[2][3]Const double",
            [1.5, 0.0, 0.0, 0.0, 0.0, -2.0].map(f64::to_le_bytes).concat(),
        ),
        ("port", "Restrict *Const Volatile byte", vec![0; 4]),
    ] {
        let variable = inspector.variable(name, Some(&call)).unwrap();
        let size = inspector.size_of(variable.ty, &call, &frames[0], memory).unwrap();
        let found = guest.bytes(inspector.value(variable, &frames[0], memory), size);
        assert_eq!(
            (spell(inspector.types(), variable.ty), found),
            (ty.into(), bytes.into_iter().map(Some).collect()),
            "{name}"
        );
    }
    let Type::Pointer(row) = inspector.types()[inspector.variable("grid", Some(&call)).unwrap().ty]
    else {
        panic!()
    };
    assert_eq!(inspector.size_of(row, &call, &frames[0], memory), Some(6));

    let caller = inspector.calls_at(frames[1].address)[0];
    let grid =
        inspector.value(inspector.variable("grid", Some(&caller)).unwrap(), &frames[1], memory);
    assert_eq!(guest.bytes(grid, 12), [1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0].map(Some));
    assert_eq!(inspector.variable("calls", Some(&caller)), None);
}

#[test]
fn unoptimised_variables_are_exact() {
    check_variables(build("types.c", TYPES, "-g -O0"));
}

#[test]
fn they_survive_archives_other_files_and_dropped_sections() {
    let other = "struct hidden { long key; } *other; static int table = 9; int gone; int get(void) { return table + !other; }";
    let archive =
        Archive::write(&[("types.o".into(), compile("types.c", TYPES, "-g -O0"))]).unwrap();
    let archive = Archive::from_bytes(&archive).unwrap();
    let member = archive.member(archive.find("main").unwrap(), Detail::Whole).unwrap().1;
    let program = link(vec![compile("other.c", other, "-g -O2"), member], "-Wl,-u,get");
    let inspector = Inspector::new([&program]);
    assert!(inspector.addresses_of_function("unused").is_empty());
    assert_eq!(
        inspector.value(inspector.variable("gone", None).unwrap(), &Frame::default(), &[]),
        Value::OptimisedOut
    );
    let in_get = inspector.calls_at(inspector.addresses_of_function("get")[0])[0];
    let folded = inspector.variable("table", Some(&in_get)).unwrap();
    assert_eq!(
        inspector.value(folded, &Frame::default(), &[]),
        Value::Bytes(vec![Some(9), Some(0)])
    );
    let types = inspector.types();
    let (declared, _) = types
        .iter()
        .find(|(_, ty)| matches!(ty, Type::Record { name, size: None, .. } if name == "hidden"))
        .unwrap();
    assert_eq!(types.size(declared, |_| None), Some(4));
    check_variables(program);
}

#[test]
fn records_and_enums_are_described() {
    let inspector = Inspector::new([&build("types.c", TYPES, "-g -O2")]);
    let types = inspector.types();
    let Type::Record { size, members, .. } = &types[types.tag("actor").unwrap()] else { panic!() };
    let listed: Vec<_> = (members.iter())
        .map(|member| {
            format!(
                "{} {} at {} {:?}",
                member.name,
                spell(types, member.ty),
                member.offset,
                member.bits.map(|bits| (bits.start, bits.width))
            )
        })
        .collect();
    let expected = [
        "name *Const char at 0 None",
        "  at 4 None",
        "visible unsigned int at 8 Some((0, 1))",
        "depth int at 8 Some((1, 11))",
        "next *actor at 10 None",
        "secret *hidden at 14 None",
        "think *(*actor, ...) int at 18 None",
    ];
    assert_eq!((*size, listed), (Some(22), expected.map(String::from).into()));
    assert!(
        matches!(&types[members[1].ty], Type::Record { is_union: true, members, .. } if members.len() == 2)
    );
    assert_eq!(
        types.enumerator("FALLING"),
        Some((types.plain(types.typedef("state").unwrap()), -3))
    );
    assert_eq!(types.enumerator("WIDTH").map(|(_, value)| value), Some(40));
}

#[test]
fn breakpoints_have_places() {
    let inspector = Inspector::new([&build("src/types.c", TYPES, "-g -O0")]);
    let line_at = |address| inspector.row_at(address).unwrap().source.line;
    let stop_for = |text| {
        inspector
            .addresses_of_line(Path::new("types.c"), line_of(text))
            .map(|(_, addresses)| line_at(addresses[0]))
    };
    assert_eq!(line_at(inspector.addresses_of_function("main")[0]), line_of("int grid[2][3]"));
    assert_eq!(stop_for("int main"), Some(line_of("int grid[2][3]")));
    assert_eq!(stop_for("break;"), Some(line_of("break;")));
    assert_eq!(stop_for("static long calls"), Some(line_of("long long sums")));
    assert_eq!(inspector.addresses_of_line(Path::new("pes.c"), 1), None);
}

#[test]
fn inlined_calls_are_known_without_g() {
    let source = "volatile int stop;\nstatic void inner(int n) { stop = n; }\nstatic void outer(void) {\ninner(1);\ninner(2);\n}\nint main(void) {\nouter();\n}";
    let mut guest = Guest::new(build("test.c", source, "-O2"));
    assert_eq!(guest.inspector.addresses_of_function("inner").len(), 2);
    for line in [4, 5] {
        let address = guest.next_stop().unwrap()[0].address;
        let calls = guest.inspector.calls_at(address);
        let found: Vec<_> = calls
            .iter()
            .map(|call| (call.name, call.source.unwrap().line, call.is_inlined))
            .collect();
        assert_eq!(found, [("inner", 2, true), ("outer", line, true), ("main", 8, false)]);
        assert_eq!(
            guest.inspector.addresses_of_line(Path::new("test.c"), line).unwrap().1,
            [address]
        );
    }
}

#[test]
fn damaged_debugging_data_is_harmless() {
    let bytes = build("types.c", TYPES, "-g -O2").to_bytes().unwrap();
    let (mut random, mut read) = (fastrand::Rng::with_seed(1), 0);
    for _ in crate::seeds(200) {
        let mut damaged = bytes.clone();
        (0..3).for_each(|_| damaged[random.usize(..bytes.len())] = random.u8(..));
        let Ok(program) = Program::from_bytes(&damaged) else { continue };
        let inspector = Inspector::new([&program]);
        for row in inspector.rows().iter().step_by(8) {
            let frame = Frame { address: row.range.start, base: Some(0), ..Frame::default() };
            for variable in
                inspector.calls_at(frame.address).iter().flat_map(|call| inspector.locals(call))
            {
                inspector.value(variable, &frame, &[0; 64]);
            }
        }
        read += usize::from(program.to_bytes().is_ok());
    }
    assert!(read > 0);
}
