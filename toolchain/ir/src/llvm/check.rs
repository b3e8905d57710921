//! The part of LLVM's FileCheck that `.ll` tests use.

/// Matches `output` against the `; CHECK:` comments in `test`. Each is text that some later line must
/// contain, where `{{.*}}` stands for anything. `CHECK-NEXT:` must be on the very next line, and
/// `CHECK-NOT:` on no line between the matches around it.
pub fn check(test: &str, output: &str) -> Result<(), String> {
    let lines: Vec<&str> = output.lines().collect();
    let directives = test.lines().zip(1..).filter_map(|(line, number)| {
        let (kind, pattern) = line.split_once("; CHECK")?.1.split_once(':')?;
        Some((number, kind, pattern.trim()))
    });
    let (mut next, mut forbidden, mut count) = (0, Vec::new(), 0);
    for (number, kind, pattern) in directives.chain([(0, "end", "")]) {
        let found = match kind {
            "-NOT" => {
                forbidden.push((number, pattern));
                continue;
            }
            "" | "-LABEL" => (next..lines.len()).find(|&index| matches(pattern, lines[index])),
            "-NEXT" => lines.get(next).filter(|line| matches(pattern, line)).map(|_| next),
            "end" => Some(lines.len()),
            _ => return Err(format!("line {number}: there is no CHECK{kind}")),
        };
        let found = found.ok_or_else(|| format!("line {number}: '{pattern}' was not found"))?;
        count += 1 + forbidden.len();
        for (number, pattern) in forbidden.drain(..) {
            if let Some(line) = lines[next..found].iter().find(|line| matches(pattern, line)) {
                return Err(format!("line {number}: '{pattern}' was found in '{}'", line.trim()));
            }
        }
        next = found + 1;
    }
    if count > 1 { Ok(()) } else { Err("the test has no CHECK lines".into()) }
}

fn matches(pattern: &str, line: &str) -> bool {
    pattern.split("{{.*}}").try_fold(line, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}
