//! `sd8516 profile`: runs a program on the interpreter, and accounts for every cycle.

mod frames;
mod memory;
mod recorder;
mod report;
mod summary;
mod trace;
mod tree;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use inferno::flamegraph;

use crate::messages::{one_line, tell};
use crate::run::{self, Draft, Front, Guest, Options, Session, quantity, require_files, save};
use crate::signals;
use recorder::Recorder;
use report::Report;
use summary::Summary;
use trace::Trace;

/// Run a program, and show where its cycles and memory go
#[derive(Parser)]
#[command(name = "sd8516 profile", bin_name = "sd8516 profile", no_binary_name = true, args_override_self = true, after_help = AFTER_HELP)]
#[command(mut_args(require_files))]
pub struct Command {
    /// Where the report goes
    #[arg(long, value_name = "F", default_value = "-")]
    report: PathBuf,
    /// How many of the heaviest functions and lines the report shows
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// Save a flame graph
    #[arg(long, visible_alias = "flamegraph", alias = "svg", value_name = "F.svg")]
    flame: Option<PathBuf>,
    /// Save the whole profile for other programs
    #[arg(long, value_name = "F.json")]
    json: Option<PathBuf>,
    /// Save a line for each instruction that runs
    #[arg(long, value_name = "F")]
    trace: Option<PathBuf>,
    /// Start the trace at this cycle
    #[arg(long, value_name = "N", default_value = "0", requires = "trace", value_parser = |text: &str| quantity(text, 0..=u64::MAX))]
    trace_from: u64,
    #[command(flatten)]
    options: Options,
}

const AFTER_HELP: &str = "\
The flags of `sd8516 cc` may come before or after the files. The exit status is that of `sd8516 run`.

Examples:
  sd8516 profile --headless sort.c
  sd8516 profile mygame --flame mygame.svg
  sd8516 profile --headless duskwing --frames 600 --json duskwing.json
  sd8516 profile --headless sort.c --trace sort.txt --trace-from 5000 --max-cycles 6000";

pub fn main(mut arguments: Vec<OsString>) -> Result<u8> {
    let flags = sd8516_driver::Options::take_flags(&mut arguments)?;
    let mut command = Command::try_parse_from(arguments)?;
    let guest = Guest::find(&command.options, flags)?;
    let outputs = [&command.flame, &command.json, &command.trace].into_iter().flatten();
    run::check_outputs(&command.options, &guest.sources, outputs.chain([&command.report]))?;
    let mut front = Front::open_if_possible(&mut command.options, &guest.name, tell)?;
    let mut session = Session::start(&command.options, guest)?;
    signals::listen()?;

    let inspector = run::report::inspector(session.program().as_ref());
    let mut recorder = Recorder::new(&inspector, &session.machine);
    let mut trace =
        command.trace.as_deref().map(Draft::create).transpose()?.map(|(draft, file)| {
            (draft, Trace::new(&inspector, file, command.trace_from, session.machine.cpu()))
        });
    let ran = record(&mut session, &mut front, &mut recorder, &mut trace);
    recorder.finish(session.machine.frame_cycles());
    let finished = session.finish();
    #[cfg_attr(not(feature = "window"), expect(clippy::drop_non_drop, reason = "no window"))]
    drop(front);
    tell(&session.report());

    let summary = Summary::new(&recorder);
    let report = Report { summary: &summary, rows: command.top, sources: &session.guest.sources };
    let results = [
        ran.and_then(|()| trace.map_or(Ok(()), |(draft, _)| draft.commit())),
        finished,
        save(&command.json, || Ok((serde_json::to_string(&summary)? + "\n").into())),
        save(&command.flame, || flame_graph(&summary, &session.guest.name)),
        save(&Some(command.report), || Ok(report.to_string().into())),
    ];
    results.into_iter().collect::<Result<()>>()?;
    session.status()
}

fn record(
    session: &mut Session,
    front: &mut Front,
    recorder: &mut Recorder,
    trace: &mut Option<(Draft, Trace)>,
) -> Result<()> {
    while session.machine.end().is_none() && !session.is_over() && front.is_open() {
        if let Some((draft, trace)) = trace {
            front.run_observed(session, &mut |act, cycles, cpu, memory| {
                recorder.observe(act, cycles, cpu);
                trace.observe(act, cycles, cpu, memory);
            })?;
            draft.explain(trace.flush().map_err(Into::into))?;
        } else {
            front.run_observed(session, &mut |act, cycles, cpu, _| {
                recorder.observe(act, cycles, cpu)
            })?;
        }
        recorder.end_frame(session.machine.frame_cycles());
    }
    if session.machine.end().is_some() { session.run_last_frame() } else { Ok(()) }
}

fn flame_graph(summary: &Summary, name: &str) -> Result<Vec<u8>> {
    let folded = summary.stacks.iter().map(|stack| {
        // Semicolons part the names in inferno's input.
        let names: Vec<_> =
            stack.stack.iter().map(|name| one_line(name).replace(';', ":")).collect();
        format!("{} {}", names.join(";"), stack.cycles)
    });
    let folded: Vec<_> = folded.collect();
    let mut options = flamegraph::Options::default();
    (options.title, options.count_name, options.hash) = (one_line(name), "cycles".into(), true);
    let mut picture = Vec::new();
    flamegraph::from_lines(&mut options, folded.iter().map(String::as_str), &mut picture)?;
    Ok(picture)
}
