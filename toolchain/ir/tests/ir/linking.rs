//! Joining modules.

use sd8516_ir::{Module, link, verify};

use crate::{expect, parse};

fn join(first: &str, second: &str) -> Result<Module, String> {
    let program =
        link(vec![parse("a.ll", first), parse("b.ll", second)]).map_err(|error| error.message)?;
    verify(&program).map(|()| program)
}

#[test]
fn strong_beats_weak_and_private_names_stay_apart() {
    let first = "@x = weak global i8 1\n@own = internal global ptr @x\n@c = common global i8 0";
    let second = "@x = global i8 2\n@own = internal global ptr @own\n@c = common global i32 0";
    let expected = r#"
        ; CHECK: @x = global [1 x i8] c"\02"
        ; CHECK: @own = internal global ptr @x
        ; CHECK: @c = common global [4 x i8]
        ; CHECK: @own.1 = internal global ptr @own.1
    "#;
    expect(expected, &join(first, second).unwrap());
}

#[test]
fn two_definitions_are_an_error() {
    let message = join("@x = global i8 1", "\n@x = global i8 2").unwrap_err();
    assert!(message.contains("'x' is defined twice") && message.contains("a.ll:1"), "{message}");
}

#[test]
fn a_call_of_another_type_is_adapted_or_refused() {
    let caller = |result: &str, params: &str, args: &str| {
        format!(
            "declare {result} @f({params})\ndefine {result} @g() {{\n%r = call {result} @f({args})\nret {result} %r\n}}"
        )
    };
    let callee = "define zeroext i8 @f(i8 %a) {\nret i8 %a\n}";
    let adapted = join(&caller("i16", "i16, ptr", "i16 1, ptr null"), callee).unwrap();
    expect("; CHECK: call zeroext i8 @f(i8 %v0)\n; CHECK-NEXT: zext i8 %v1 to i16", &adapted);
    for (wrong, called, defined) in [
        (caller("i32", "i8", "i8 1"), "as returning an integer of 32 bits", "of 8 bits"),
        (caller("i8", "", ""), "with 0 arguments", "with 1 argument"),
        (caller("i8", "double", "double 1.0"), "with a double as argument 1", "of 8 bits"),
    ] {
        let message = join(&wrong, callee).unwrap_err();
        assert!(message.contains(&format!("'f' is called {called}")), "{message}");
        assert!(message.contains(defined), "{message}");
    }
}
