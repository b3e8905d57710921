//! The profile as text.

use std::fmt;
use std::path::PathBuf;

use indicatif::HumanCount as Count;

use super::frames::Frame;
use super::summary::{Place, Summary};
use crate::messages::one_line;
use crate::quotes::Quotes;

/// How many functions are named for each of the worst frames.
const CULPRITS: usize = 4;
const QUOTED_COLUMNS: usize = 60;

pub struct Report<'a> {
    pub summary: &'a Summary<'a>,
    /// The most rows in a table.
    pub rows: usize,
    /// Lines are quoted only from these, which the program has just been built from.
    pub sources: &'a [PathBuf],
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// Writes rows in columns. The first `numbers` columns are set to the right.
fn table<const N: usize>(
    f: &mut fmt::Formatter,
    numbers: usize,
    heading: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> fmt::Result {
    let rows = rows.map(|row| row.map(|cell| one_line(&cell)));
    let rows: Vec<_> = std::iter::once(heading.map(String::from)).chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    writeln!(f)?;
    for row in &rows {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width - cell.chars().count());
            if column < numbers {
                format!("  {padding}{cell}")
            } else {
                format!("  {cell}{padding}")
            }
        });
        writeln!(f, "{}", cells.collect::<String>().trim_end())?;
    }
    Ok(())
}

impl Report<'_> {
    fn functions(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Summary { functions, cycles, .. } = self.summary;
        // A function that does little itself may still be where the time goes.
        let mut totals: Vec<_> = functions.iter().map(|function| function.total).collect();
        totals.sort_unstable_by(|a, b| b.cmp(a));
        let too_little = totals.get(self.rows).copied().unwrap_or(0);
        let (shown, hidden): (Vec<_>, Vec<_>) = (0..)
            .zip(functions)
            .partition(|&(rank, function)| rank < self.rows || function.total > too_little);
        let share = |part| [Count(part).to_string(), percent(part, *cycles)];
        let rows = shown.iter().map(|(_, function)| {
            let ([own, own_share], [total, total_share]) =
                (share(function.own), share(function.total));
            let calls = match (function.calls, function.inlined) {
                (0, true) => "inlined".to_owned(),
                (0, false) => String::new(),
                (calls, true) => format!("{}+", Count(calls)),
                (calls, false) => Count(calls).to_string(),
            };
            let place = function.place.map(|place| place.to_string()).unwrap_or_default();
            [own, own_share, total, total_share, calls, function.name.to_owned(), place]
        });
        let rest = (!hidden.is_empty()).then(|| {
            let [own, own_share] = share(hidden.iter().map(|(_, function)| function.own).sum());
            let [a, b, c, d] = Default::default();
            [own, own_share, a, b, c, format!("({} more)", hidden.len()), d]
        });
        table(f, 5, ["self", "", "total", "", "calls", "function", ""], rows.chain(rest))
    }

    fn lines(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut quotes = Quotes::default();
        let rows = self.summary.lines.iter().take(self.rows).map(|line| {
            let Place { file, line: number } = line.place;
            let is_source = self.sources.iter().any(|path| path.as_os_str() == file);
            let text = is_source.then(|| quotes.line(file, number)).flatten().unwrap_or_default();
            let text = text.trim().replace('\t', " ").chars().take(QUOTED_COLUMNS).collect();
            let share = percent(line.cycles, self.summary.cycles);
            [
                Count(line.cycles).to_string(),
                share,
                line.place.to_string(),
                line.function.to_owned(),
                text,
            ]
        });
        table(f, 2, ["cycles", "", "line", "function", ""], rows)
    }

    fn frames(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Summary { frames, worst_frames, cycles, waiting, .. } = self.summary;
        let Some(last) = frames.last() else { return Ok(()) };
        let budget = frames.iter().map(|frame| frame.budget).sum();
        // The last frame may have been cut short by the program's end.
        let is_overrun = |frame: &&Frame| {
            frame.waiting == 0 && !(std::ptr::eq(*frame, last) && frame.busy < frame.budget)
        };
        writeln!(
            f,
            "\nFrames: {}, with a budget of {} cycles; {} used on average; {} over budget",
            Count(frames.len() as u64),
            Count(last.budget),
            percent(cycles - waiting, budget),
            Count(frames.iter().filter(is_overrun).count() as u64),
        )?;
        if *waiting == 0 {
            return writeln!(f, "The program never waited for a frame.");
        }
        let rows = worst_frames.iter().map(|worst| {
            let range = match (worst.first, worst.last) {
                (first, last) if first == last => first.to_string(),
                (first, last) => format!("{first}-{last}"),
            };
            let culprits = worst.functions.iter().take(CULPRITS);
            let culprits: Vec<_> = culprits
                .map(|share| format!("{} {}", share.name, percent(share.own, worst.busy)))
                .collect();
            [
                range,
                Count(worst.busy).to_string(),
                percent(worst.busy, worst.budget),
                culprits.join(", "),
            ]
        });
        table(f, 3, ["worst frames", "cycles", "of budget", "spent in"], rows)
    }

    fn memory(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Summary { stack, heap, .. } = self.summary;
        let room = stack.size.map(|size| format!(" of {}", Count(size.into()))).unwrap_or_default();
        let (peak, deepest) =
            (Count(stack.peak_bytes.into()), one_line(&stack.deepest.join(" > ")));
        writeln!(f, "\nStack high-water mark: {peak} bytes{room}, in {deepest}")?;
        write!(f, "Heap high-water mark: {} bytes", Count(heap.peak_bytes))?;
        if heap.allocations > 0 {
            write!(
                f,
                " (blocks: {} then, {} in all); {} bytes at the end",
                Count(heap.peak_blocks as u64),
                Count(heap.allocations),
                Count(heap.final_bytes),
            )?;
        }
        writeln!(f)
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Summary { cycles, instructions, .. } = self.summary;
        writeln!(f, "Total: {cycles} cycles, {instructions} instructions")?;
        self.functions(f)?;
        self.lines(f)?;
        self.frames(f)?;
        self.memory(f)
    }
}
