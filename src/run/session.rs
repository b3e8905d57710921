//! One run: the machine with its input, its host and its recordings, a frame at a time.

use std::collections::VecDeque;
use std::io;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use sd8516_machine::{Disk, End, Host, Input, Machine, Stdin, Stream};
use sd8516_map as map;
use sd8516_object::Program;

use super::capture::Captures;
use super::console::Console;
use super::disk::Folder;
use super::input::script::Script;
use super::input::{Control, Event};
use super::program::{self, Guest};
use super::{Options, report, signals, tell};

/// All that the guest can reach of this computer.
struct Outside {
    console: Console,
    /// The console's input is typed on the machine's keyboard, rather than read from stdin.
    typing: bool,
    disk: Option<Folder>,
    disk_is_default: bool,
    /// The program that the monitor last launched.
    launched: Option<Program>,
}

impl Host for Outside {
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        self.console.write(stream, bytes)
    }

    fn read_stdin(&mut self, buffer: &mut [u8]) -> Stdin {
        if self.typing { Stdin::Keyboard } else { self.console.read(buffer) }
    }

    fn disk(&mut self) -> Option<&mut dyn Disk> {
        Some(self.disk.as_mut()?)
    }

    fn program_names(&mut self) -> Vec<String> {
        program::bundled_names()
    }

    fn program(&mut self, name: &str) -> Option<Program> {
        self.launched = Some(program::bundled(name)?);
        if self.disk_is_default {
            self.disk = Folder::named(&name.to_lowercase());
        }
        self.launched.clone()
    }
}

pub struct Session<'a> {
    options: &'a Options,
    pub guest: Guest,
    pub machine: Machine,
    outside: Outside,
    script: Script,
    captures: Captures,
    /// Characters that are waiting for room in the keyboard's queue.
    typed: VecDeque<u8>,
    /// Counted through resets, unlike the machine's.
    frames: u64,
    end: Option<End>,
    /// A signal has come or output has failed, and the frame for the screenshot has been run.
    interrupted: bool,
    /// Whether the sound is computed.
    pub audible: bool,
    /// The sound of the last [`Session::run_frame`].
    pub samples: Vec<i16>,
    /// What the front end adds to `--stats`.
    pub extra_stats: serde_json::Map<String, serde_json::Value>,
    started: Instant,
}

impl<'a> Session<'a> {
    pub fn start(options: &'a Options, mut guest: Guest) -> Result<Self> {
        let script = match &options.input {
            Some(path) => {
                let bytes = sd8516_diagnostics::read_source(path)
                    .with_context(|| format!("cannot read {}", path.display()))?;
                Script::parse(&path.to_string_lossy(), bytes)?
            }
            None => Script::default(),
        };
        if let Some(dir) = &options.dir {
            ensure!(dir.is_dir() || !dir.exists(), "--dir {} is not a folder", dir.display());
        }
        let (machine, disk) = power_on(options, &mut guest)?;
        let captures = Captures::create(
            options,
            &guest.sources.iter().chain(&options.input).collect::<Vec<_>>(),
        )?;
        let outside = Outside {
            console: Console::new(),
            typing: !options.headless,
            disk,
            disk_is_default: options.dir.is_none(),
            launched: None,
        };
        Ok(Self {
            options,
            guest,
            machine,
            outside,
            script,
            captures,
            typed: VecDeque::new(),
            frames: 0,
            end: None,
            interrupted: false,
            audible: options.wav.is_some(),
            samples: Vec::new(),
            extra_stats: Default::default(),
            started: Instant::now(),
        })
    }

    /// How the program ended, if it has.
    pub fn end(&self) -> Option<End> {
        self.outside.console.failure().map(End::OutputFailed).or(self.end)
    }

    /// Runs at full speed for as long as the program and the options allow.
    pub fn run_headless(&mut self) -> Result<()> {
        while !self.is_over() && self.end.is_none() {
            self.run_frame(false)?;
        }
        Ok(())
    }

    /// Whether the run must stop, wherever the program has got to.
    pub fn is_over(&self) -> bool {
        self.interrupted || self.options.frames.is_some_and(|limit| self.frames >= limit)
    }

    /// Passes on something that the player did.
    pub fn send(&mut self, event: Event) -> Result<()> {
        self.captures.add_event(self.frames, event)?;
        let memory = self.machine.memory().bytes();
        let word = |address: u32| {
            u16::from_le_bytes([memory[address as usize], memory[address as usize + 1]])
        };
        let (x, y) = (word(map::MOUSE_X).cast_signed(), word(map::MOUSE_Y).cast_signed());
        let buttons = memory[map::MOUSE_BUTTONS as usize];
        let down = matches!(event, Event::Press(_));
        let with = |held: u16, button: u16| if down { held | button } else { held & !button };
        let input = match event {
            Event::Press(control) | Event::Release(control) => match control {
                Control::Key(code) => Input::Key { code, down },
                Control::Pad { pad, button } => Input::Pad {
                    pad,
                    buttons: with(word(if pad == 0 { map::PAD0 } else { map::PAD1 }), button),
                },
                Control::Mouse(button) => {
                    Input::Mouse { x, y, buttons: with(buttons.into(), button.into()) as u8 }
                }
            },
            Event::Move(x, y) => Input::Mouse { x, y, buttons },
            Event::Wheel(steps) => Input::Wheel(steps),
            Event::Type(character) => {
                self.typed.push_back(character);
                self.feed_keyboard();
                return Ok(());
            }
            Event::Reset => return self.reset(),
        };
        self.machine.input(input);
        Ok(())
    }

    fn feed_keyboard(&mut self) {
        while let Some(character) = self.typed.pop_front_if(|_| self.machine.keyboard_has_room()) {
            self.machine.input(Input::Text(character));
        }
    }

    fn reset(&mut self) -> Result<()> {
        (self.machine, self.outside.disk) = power_on(self.options, &mut self.guest)?;
        (self.end, self.outside.launched) = (None, None);
        self.typed.clear();
        Ok(())
    }

    /// Runs a frame and, if the program ends in it, one more to show all that it drew.
    pub fn run_frame(&mut self, draw: bool) -> Result<()> {
        while let Some(event) = self.script.next_due(self.frames) {
            self.send(event)?;
        }
        self.feed_keyboard();
        // A script that types is the console's input, unless the run would then wait for ever.
        let scripted =
            self.script.types && (!self.script.is_done() || self.options.frames.is_some());
        self.outside.typing = !self.options.headless || scripted || !self.typed.is_empty();

        self.frames += 1;
        self.interrupted = signals::status().is_some() || self.outside.console.failure().is_some();
        self.samples.clear();
        let wants_last = self.options.screenshot.is_some();
        let end = self.advance(draw || wants_last && self.is_over())?;
        if end.is_some() && self.end.is_none() {
            self.end = end;
            self.advance(draw || wants_last)?;
            self.outside.console.flush();
            let program = self.outside.launched.as_ref().or(self.guest.program.as_ref());
            tell(&end.map(|end| report::describe(end, &self.machine, program)).unwrap_or_default());
        }
        self.outside.console.flush_if_stale();
        Ok(())
    }

    fn advance(&mut self, draw: bool) -> Result<Option<End>> {
        if self.audible {
            self.machine.start_sound();
        }
        let end = self.machine.run_frame(&mut self.outside, draw || self.options.gif.is_some());
        let earlier = self.samples.len();
        self.machine.take_samples(&mut self.samples);
        self.captures.add_frame(self.machine.picture(), &self.samples[earlier..])?;
        Ok(end)
    }

    /// Completes the output and the files that were asked for. A run that never began leaves none.
    pub fn finish(&mut self) -> Result<()> {
        self.machine.flush_output(&mut self.outside);
        self.outside.console.flush();
        let captures = std::mem::take(&mut self.captures);
        if self.frames == 0 {
            return Ok(());
        }
        captures.finish(self.machine.picture(), || {
            let mut stats = report::stats(&self.machine, self.started.elapsed());
            self.extra_stats.iter().for_each(|(name, value)| stats[name] = value.clone());
            stats
        })
    }
}

fn power_on(options: &Options, guest: &mut Guest) -> Result<(Machine, Option<Folder>)> {
    let mut machine = Machine::new(&options.config(), sd8516_roms::KERNAL);
    machine.limit_cycles(options.max_cycles.unwrap_or(u64::MAX));
    if let Some(program) = &mut guest.program {
        let given = options.arguments.iter().map(|argument| argument.as_encoded_bytes());
        let arguments: Vec<_> = [guest.name.as_bytes()].into_iter().chain(given).collect();
        machine.load(program, &arguments).with_context(|| format!("cannot load {}", guest.name))?;
    }
    Ok((machine, options.dir.clone().map(Folder::new).or_else(|| Folder::named(&guest.disk_name))))
}
