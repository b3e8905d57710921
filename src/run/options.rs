//! `run`'s command line, once the compiler's flags have been taken from it.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, FromArgMatches};
use sd8516_machine::{Config, EngineKind};
use sd8516_map as map;

// Without a doc comment, which clap would take for the description of any command that flattens it.
#[derive(clap::Args, Clone, Debug)]
pub struct Options {
    /// C, assembly, LLVM IR, objects, a linked program, a folder of sources, or a bundled program's name.
    /// With none, the machine starts its monitor
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// For the program
    #[arg(last = true, value_name = "ARGS")]
    pub arguments: Vec<OsString>,

    /// No window or sound device; run at full speed, and read the console's input from stdin
    #[arg(long)]
    pub headless: bool,
    /// Stop after N frames, with status 0
    #[arg(long, value_name = "N", value_parser = |text: &str| quantity(text, 1..=u64::MAX))]
    pub frames: Option<u64>,
    /// Stop after N cycles, with status 124
    #[arg(long, value_name = "N", value_parser = |text: &str| quantity(text, 0..=u64::MAX))]
    pub max_cycles: Option<u64>,
    #[command(flatten)]
    pub hardware: Hardware,

    /// Save the last frame
    #[arg(long, value_name = "F.png")]
    pub screenshot: Option<PathBuf>,
    /// Save all the sound
    #[arg(long, value_name = "F.wav")]
    pub wav: Option<PathBuf>,
    /// Save all the frames
    #[arg(long, value_name = "F.gif")]
    pub gif: Option<PathBuf>,
    /// Save counts, the registers and a hash of the final state
    #[arg(long, value_name = "F.json")]
    pub stats: Option<PathBuf>,
    /// Play timed keys and buttons from a file
    #[arg(long, value_name = "F")]
    pub input: Option<PathBuf>,
    /// Save the keys and buttons, for --input
    #[arg(long, value_name = "F")]
    pub record: Option<PathBuf>,
    /// Save the machine's state when the run stops
    #[arg(long, value_name = "F")]
    pub save_state: Option<PathBuf>,
    /// Start from a saved state, from which --frames, --max-cycles and --input count
    #[arg(long, value_name = "F")]
    pub load_state: Option<PathBuf>,
    /// The only folder that the program can reach [default: its own, in your data directory]
    #[arg(long)]
    pub dir: Option<PathBuf>,
    /// The window's first size, as a multiple of the picture's
    #[cfg(feature = "window")]
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=12))]
    pub scale: u8,
    /// The window's key and gamepad assignments [default: sd8516/controls.txt in your settings directory]
    #[cfg(feature = "window")]
    #[arg(long, value_name = "F")]
    pub controls: Option<PathBuf>,
}

// The options that choose the machine.
#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct Hardware {
    /// The CPU's clock, from 1K to 1G [default: 4M]
    #[arg(long, value_name = "HZ", value_parser = clock)]
    pub clock: Option<u32>,
    /// The memory fitted, from 256K to 16M [default: 16M]
    #[arg(long, value_name = "BYTES", value_parser = ram)]
    pub ram: Option<u32>,
    /// How instructions are run. All give the same results in the same cycles
    #[arg(long, default_value = "jit", value_parser = engine())]
    pub engine: EngineKind,
}

impl Hardware {
    /// What was not given is as in `saved`, or else the default.
    pub(crate) fn config(&self, saved: Option<Config>) -> Config {
        let Config { clock, ram, .. } = saved.unwrap_or_default();
        Config {
            clock: self.clock.unwrap_or(clock),
            ram: self.ram.unwrap_or(ram),
            engine: self.engine,
        }
    }
}

impl Options {
    /// The files that a run writes, apart from its state.
    pub(crate) fn recordings(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.screenshot, &self.stats, &self.wav, &self.gif, &self.record].into_iter().flatten()
    }
}

/// For the commands that, unlike `run`, have no monitor to fall back on.
pub fn require_files(argument: clap::Arg) -> clap::Arg {
    let help =
        "C, assembly, objects, a linked program, a project folder or a bundled program's name";
    if argument.get_id() == "files" { argument.required(true).help(help) } else { argument }
}

impl Default for Options {
    fn default() -> Self {
        let nothing = Self::augment_args(clap::Command::new("")).get_matches_from([""]);
        Self::from_arg_matches(&nothing).expect("no option is required")
    }
}

fn engine() -> impl TypedValueParser<Value = EngineKind> {
    PossibleValuesParser::new(["jit", "jit-eager", "interp"]).map(|name| match name.as_str() {
        "jit" => EngineKind::Jit,
        "jit-eager" => EngineKind::JitEager,
        _ => EngineKind::Interp,
    })
}

fn clock(text: &str) -> Result<u32, String> {
    let range = Config::SLOWEST_CLOCK.into()..=map::CLOCK_MOST.into();
    Ok(quantity(text.to_uppercase().trim_end_matches("HZ"), range)? as u32)
}

fn ram(text: &str) -> Result<u32, String> {
    let fitted = |bytes: &u32| {
        (map::STOCK_RAM..=map::ADDRESS_SPACE).contains(bytes) && bytes.is_multiple_of(0x1_0000)
    };
    sd8516_driver::parse_size(text)
        .filter(fitted)
        .ok_or("expected a multiple of 64K, from 256K to 16M".into())
}

/// A number such as `250000` or `3.58M`.
pub fn quantity(text: &str, range: RangeInclusive<u64>) -> Result<u64, String> {
    let text = text.to_uppercase().replace('_', "");
    let suffixed = ['K', 'M', 'G'].into_iter().zip(1..).find_map(|(suffix, power)| {
        let number =
            text.strip_suffix(suffix)?.parse::<f64>().ok().filter(|&number| number >= 0.0)?;
        Some((number * 1000_u64.pow(power) as f64).round() as u64)
    });
    match suffixed.or_else(|| text.parse().ok()) {
        None => Err("expected a whole number, or a number with K, M or G".into()),
        Some(value) if value < *range.start() => Err(format!("the least is {}", range.start())),
        Some(value) if value > *range.end() => Err(format!("the most is {}", range.end())),
        Some(value) => Ok(value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clocks_count_in_thousands_and_memory_in_1024s() {
        assert_eq!(
            ["4M", "3.58MHz", "500k", "1000000"].map(clock),
            [4_000_000, 3_580_000, 500_000, 1_000_000].map(Ok)
        );
        assert_eq!(["256K", "1MiB", "16mb"].map(ram), [0x4_0000, 0x10_0000, 0x100_0000].map(Ok));
        assert!(["", "0", "-4M", "2G", "nanM", "4,0M"].map(clock).iter().all(Result::is_err));
        assert!(["64K", "300K", "32M"].map(ram).iter().all(Result::is_err));
    }
}
