//! Optimised code is the same with `-g`, and shows each variable as `-O0` does or not at all.

use std::collections::BTreeMap;

use sd8516_inspect::Type;

use crate::{Guest, build, generate, seeds};

const LEVELS: [&str; 4] = ["-O1", "-O2", "-Os", "-O2 -fno-lto"];
const MOST_STOPS: usize = 150;

/// By function: its line, and the bytes of each variable that has been declared by then.
type Stop = BTreeMap<String, (u32, BTreeMap<String, Vec<Option<u8>>>)>;

fn stops(source: &str, flags: &str) -> Vec<Stop> {
    let mut guest = Guest::new(build("test.c", source, flags));
    let data = guest.program.address_of("data").unwrap();
    let mut stops = Vec::new();
    while let Some(frames) = guest.next_stop().filter(|_| stops.len() < MOST_STOPS) {
        let (inspector, mut stop) = (&guest.inspector, Stop::new());
        for frame in &frames {
            for call in
                inspector.calls_at(frame.address).iter().filter(|call| call.routine.is_some())
            {
                let (line, mut variables) = (call.source.unwrap().line, BTreeMap::new());
                for variable in inspector
                    .locals(call)
                    .into_iter()
                    .filter(|variable| variable.declared.line < line)
                {
                    let size = inspector.size_of(variable.ty, call, frame, guest.memory()).unwrap();
                    let mut bytes =
                        guest.bytes(inspector.value(variable, frame, guest.memory()), size);
                    if let Type::Pointer(_) = inspector.types()[variable.ty] {
                        bytes = vec![bytes[0].map(|low| low.wrapping_sub(data as u8))];
                    }
                    variables.insert(variable.name.to_string(), bytes);
                }
                stop.insert(call.name.into(), (line, variables));
            }
        }
        stops.push(stop);
    }
    stops
}

/// How many variables were compared and how many of those were shown whole, or the first disagreement.
fn compare(source: &str, truth: &[Stop], level: &str) -> Result<(usize, usize), String> {
    let (found, mut all, mut shown) = (stops(source, &format!("-g {level}")), 0, 0);
    assert_eq!(found.len(), truth.len());
    for (found, expected) in found.iter().zip(truth) {
        for (function, (line, variables)) in found {
            let Some((_, expected)) = expected.get(function).filter(|call| call.0 == *line) else {
                // Code that two lines share has only one of them.
                if level == "-Os" || source.lines().nth(*line as usize - 1) == Some("stop = 1;") {
                    continue;
                }
                return Err(format!("{function} is not at line {line}"));
            };
            if !variables.keys().eq(expected.keys()) {
                return Err(format!("the scopes at line {line} differ"));
            }
            for (name, bytes) in variables {
                let agrees = |(found, truth): (&Option<u8>, &Option<u8>)| {
                    truth.is_some() && found.is_none_or(|_| found == truth)
                };
                if !bytes.iter().zip(&expected[name]).all(agrees) {
                    return Err(format!(
                        "at line {line}, {name} is {bytes:?} and not {:?}",
                        expected[name]
                    ));
                }
                (all, shown) = (all + 1, shown + usize::from(bytes.iter().all(Option::is_some)));
            }
        }
    }
    Ok((all, shown))
}

#[test]
fn variables_agree_with_unoptimised_code() {
    let (mut all, mut shown, mut failures) = (0, 0, String::new());
    for seed in seeds(20) {
        let source = generate::program(seed);
        let truth = stops(&source, "-g -O0");
        for level in LEVELS {
            match compare(&source, &truth, level) {
                Ok(counts) => (all, shown) = (all + counts.0, shown + counts.1),
                Err(problem) => {
                    let path = format!("{}/variables-{seed}.c", env!("CARGO_TARGET_TMPDIR"));
                    std::fs::write(&path, &source).unwrap();
                    failures += &format!("{path} {level}: {problem}\n");
                }
            }
        }
    }
    println!("{shown} of {all} values were shown");
    assert!(failures.is_empty() && 3 * shown > all, "{failures}");
}

#[test]
fn debugging_data_does_not_change_optimised_code() {
    let written = [include_str!("../programs/calls.c"), include_str!("../programs/types.c")];
    for source in seeds(4).map(generate::program).chain(written.map(String::from)) {
        for level in LEVELS {
            let [plain, detailed] = ["", "-g"]
                .map(|flag| build("test.c", &source, &format!("{level} {flag}")).to_binary());
            assert!(plain == detailed, "{level}\n{source}");
        }
    }
}
