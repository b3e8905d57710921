//! Functions far larger than usual.

use std::fmt::Write;

use crate::guest::{GOALS, Guest, parse};

#[test]
fn hundreds_of_values_live_through_hundreds_of_blocks() {
    const COUNT: u64 = 250;
    let mut text = String::from(
        "define i64 @test(i64 %n) {\nb0:\n%low = trunc i64 %n to i32\n%sum0 = xor i32 %low, 1\n",
    );
    (0..COUNT).for_each(|i| writeln!(text, "%v{i} = mul i32 %low, {}", 1000 + i).unwrap());
    for (i, next) in (0..COUNT).zip(1..) {
        writeln!(
            text,
            "%c{i} = icmp ult i32 %sum{i}, %v{i}\nbr i1 %c{i}, label %t{i}, label %b{next}"
        )
        .unwrap();
        writeln!(text, "t{i}:\n%more{i} = add i32 %sum{i}, %v{i}\nbr label %b{next}").unwrap();
        writeln!(text, "b{next}:\n%sum{next} = phi i32 [%more{i}, %t{i}], [%v{i}, %b{i}]").unwrap();
    }
    writeln!(text, "%result = zext i32 %sum{COUNT} to i64\nret i64 %result\n}}").unwrap();
    let n = 0x00F1_2345_u32;
    let step = |sum: u32, value: u32| if sum < value { sum.wrapping_add(value) } else { value };
    let expected = (0..COUNT as u32).map(|i| n.wrapping_mul(1000 + i)).fold(n ^ 1, step);
    for goal in GOALS {
        assert_eq!(Guest::new(&parse(&text), goal).call("test", n.into(), 0), Ok(expected.into()));
    }
}

#[test]
fn a_switch_of_three_thousand_cases() {
    // Dense at first, then sparse.
    let label = |case: u64| if case < 2000 { case } else { case * case };
    let mut text = String::from(
        "define i64 @test(i64 %n) {\n%low = trunc i64 %n to i32\nswitch i32 %low, label %none [",
    );
    (0..3000).for_each(|case| writeln!(text, "i32 {}, label %c{case}", label(case)).unwrap());
    text += "]\nnone:\nret i64 -1\n";
    (0..3000).for_each(|case| writeln!(text, "c{case}:\nret i64 {case}").unwrap());
    let module = parse(&(text + "}"));
    for goal in GOALS {
        let mut guest = Guest::new(&module, goal);
        for case in (0..3000).step_by(37) {
            assert_eq!(guest.call("test", label(case), 0), Ok(case));
            assert_eq!(guest.call("test", label(case + 2000) + 1, 0), Ok(u64::MAX));
        }
    }
}
