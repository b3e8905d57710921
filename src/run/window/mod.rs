//! Runs the machine in a window, in real time, with sound.

mod bindings;
mod canvas;
mod gamepads;
mod keyboard;
mod pacing;
mod player;
mod speaker;

use std::fs::File;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use minifb::{Key, ScaleMode, Window, WindowOptions};
use sd8516_audio::OUTPUT_RATE;
use sd8516_machine::End;
use sd8516_map::FRAME_RATE;

use super::capture::write_png;
use super::input::{CONTROLS, Control, Event};
use super::{Options, Session};
use bindings::{Bindings, COMMANDS, Command, Source, Target};
use canvas::Canvas;
use pacing::Pacer;
use player::Player;
use speaker::Speaker;

/// Room for any bitmap mode.
const UNSCALED_SIZE: [usize; 2] = [320, 224];
const FAST_FORWARD: u32 = 8;
const FRAME_SAMPLES: usize = (OUTPUT_RATE / FRAME_RATE) as usize;
const MESSAGE_TIME: Duration = Duration::from_secs(2);
/// minifb does not say when the window has been uncovered, so a still picture is sent this often.
const REFRESH: Duration = Duration::from_millis(250);

/// Why the machine is or is not running.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Running,
    Paused,
    Help,
    /// Asking for the `button`th button of a pad.
    Remapping {
        pad: u8,
        button: usize,
    },
    Closed,
}

struct FrontEnd<'a, 'b> {
    session: &'a mut Session<'b>,
    window: Window,
    player: Player,
    speaker: Speaker,
    canvas: Canvas,
    controls_file: Option<PathBuf>,
    state: State,
    muted: bool,
    /// A line for the player, and when it was said.
    message: Option<(String, Instant)>,
    last_sent: Instant,
}

pub fn run(options: &Options, session: &mut Session) -> Result<()> {
    let controls_file =
        options.controls.clone().or_else(|| Some(dirs::config_dir()?.join("sd8516/controls.txt")));
    let mut bindings = Bindings::default();
    if let Some(path) = &controls_file {
        match sd8516_diagnostics::read_source(path) {
            Ok(bytes) => bindings = bindings.changed_by(&path.to_string_lossy(), bytes)?,
            Err(error) if error.kind() == ErrorKind::NotFound && options.controls.is_none() => {}
            Err(error) => {
                return Err(error).with_context(|| format!("cannot read {}", path.display()));
            }
        }
    }

    let title = format!(
        "{} - SD-8516 ({} for help)",
        session.guest.name,
        bindings.keys(Target::Command(Command::Help))
    );
    let style =
        WindowOptions { resize: true, scale_mode: ScaleMode::Center, ..WindowOptions::default() };
    let [width, height] = UNSCALED_SIZE.map(|length| length * usize::from(options.scale));
    let mut window = Window::new(&title, width, height, style).map_err(|error| {
        anyhow!("cannot open a window ({error:?}). To run without a display, use --headless")
    })?;
    window.set_target_fps(0);
    session.audible = true;
    let mut front_end = FrontEnd {
        session,
        player: Player::new(&mut window, bindings),
        window,
        speaker: Speaker::open(),
        canvas: Canvas::default(),
        controls_file,
        state: State::Running,
        muted: false,
        message: None,
        last_sent: Instant::now(),
    };
    let result = front_end.run();
    front_end.session.extra_stats.insert("sound".into(), front_end.speaker.report());
    result
}

impl FrontEnd<'_, '_> {
    fn run(&mut self) -> Result<()> {
        let mut pacer = Pacer::new(Instant::now());
        while self.stays_open() {
            std::thread::sleep(pacer.next_due().saturating_duration_since(Instant::now()));
            // Input is read just before the frame that it is for.
            self.window.update();
            self.player.scroll(self.window.get_scroll_wheel());
            for source in self.player.poll(&mut self.window) {
                self.pressed(source)?;
            }
            for remaining in (0..pacer.take_due(Instant::now())).rev() {
                self.run_frame(remaining == 0)?;
            }
            self.present()?;
        }
        Ok(())
    }

    fn stays_open(&self) -> bool {
        let unattended = matches!(
            self.session.end(),
            Some(End::Quit(_) | End::CycleLimit | End::OutputFailed(_))
        );
        let interrupted = super::signals::status().is_some();
        self.window.is_open()
            && self.state != State::Closed
            && !unattended
            && !interrupted
            && !self.session.is_over()
    }

    /// A sixtieth of a second of the player's time.
    fn run_frame(&mut self, draw: bool) -> Result<()> {
        let running = self.state == State::Running && !self.session.is_over();
        if running {
            for event in self.player.take_events(&self.window, self.session.machine.picture()) {
                // Keys that a game never reads must not pile up, to come out when it next wants text.
                if !matches!(event, Event::Type(_)) || self.session.machine.keyboard_has_room() {
                    self.session.send(event)?;
                }
            }
            let frames = if self.player.is_holding(Command::Fast) { FAST_FORWARD } else { 1 };
            for remaining in (0..frames).rev() {
                if !self.session.is_over() {
                    self.session.run_frame(draw && remaining == 0)?;
                }
            }
        }
        // Silence keeps the queue at its length, so that sound comes back without delay.
        let samples = self.session.samples.get(..FRAME_SAMPLES).filter(|_| running && !self.muted);
        self.speaker.play(samples.unwrap_or(&[0; FRAME_SAMPLES]));
        Ok(())
    }

    fn present(&mut self) -> Result<()> {
        let (width, height) = self.window.get_size();
        let size = (width.max(1), height.max(1));
        let changed = self.canvas.paint(size, self.session.machine.picture(), self.notice());
        if changed || self.last_sent.elapsed() > REFRESH {
            self.last_sent = Instant::now();
            self.window.update_with_buffer(&self.canvas.pixels, size.0, size.1)?;
            self.player.scroll(self.window.get_scroll_wheel());
        }
        Ok(())
    }

    fn pressed(&mut self, source: Source) -> Result<()> {
        let command = self.player.bindings.commands(source).next();
        match (self.state, command) {
            (State::Remapping { pad, button }, None) => self.remap(pad, button, source),
            (State::Remapping { .. }, Some(_)) => {}
            (_, Some(command)) => self.obey(command)?,
            (State::Help, None) => self.state = State::Running,
            (State::Running, None) if self.session.end().is_some() => self.state = State::Closed,
            _ => {}
        }
        Ok(())
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        let toggled = |state| if self.state == state { State::Running } else { state };
        match command {
            Command::Help => self.state = toggled(State::Help),
            Command::Pause => self.state = toggled(State::Paused),
            Command::Remap(pad) => self.state = State::Remapping { pad, button: 0 },
            Command::Fast => {}
            Command::Mute => {
                self.muted = !self.muted;
                self.say(Ok(if self.muted { "Sound off" } else { "Sound on" }.into()));
            }
            Command::Reset => {
                self.session.send(Event::Reset)?;
                self.player.forget_what_was_sent();
                self.state = State::Running;
            }
            Command::Screenshot => self.say(self.save_screenshot()),
        }
        Ok(())
    }

    fn say(&mut self, outcome: Result<String>) {
        self.message = Some((outcome.unwrap_or_else(|error| format!("{error:#}")), Instant::now()));
    }

    /// Under the first name that is free.
    fn save_screenshot(&self) -> Result<String> {
        let mut number = 1;
        loop {
            let name = format!("{}-{number}.png", self.session.guest.name);
            match File::create_new(&name) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                file => {
                    write_png(
                        file.with_context(|| format!("Cannot write {name}"))?,
                        self.session.machine.picture(),
                    )?;
                    return Ok(format!("Saved {name}"));
                }
            }
        }
    }

    fn remap(&mut self, pad: u8, button: usize, source: Source) {
        if source != Source::Key(Key::Escape) {
            self.player.bindings.bind(pad_buttons(pad)[button].1, source);
            if button + 1 < pad_buttons(pad).len() {
                self.state = State::Remapping { pad, button: button + 1 };
                return;
            }
        }
        self.state = State::Running;
        self.say(self.save_controls());
    }

    fn save_controls(&self) -> Result<String> {
        let path =
            self.controls_file.as_ref().context("There is no settings directory to save in")?;
        std::path::absolute(path)?.parent().map(std::fs::create_dir_all).transpose()?;
        sd8516_driver::write_output(path, self.player.bindings.to_text().as_bytes())?;
        Ok("Controls saved".into())
    }

    /// The lines to show over the picture.
    fn notice(&self) -> Vec<String> {
        let message = self.message.as_ref().filter(|(_, said)| said.elapsed() < MESSAGE_TIME);
        let line = match (self.state, message, self.session.end()) {
            (State::Help, ..) => return help(&self.player.bindings),
            (State::Remapping { pad, button }, ..) => {
                let ask = format!(
                    "Press a key or button for pad {} {}",
                    pad + 1,
                    pad_buttons(pad)[button].0
                );
                return vec![ask, String::new(), "Escape keeps the rest as they are".into()];
            }
            (_, Some((message, _)), _) => message.clone(),
            (State::Paused, ..) => "Paused".into(),
            (.., Some(End::Exit(0))) => "Finished. Press a key".into(),
            (.., Some(End::Exit(status))) => format!("Finished with status {status}. Press a key"),
            (.., Some(End::Fault(fault))) => format!("Fault: {fault}. Press a key"),
            (.., Some(End::Abort)) => "Aborted. Press a key".into(),
            _ => return Vec::new(),
        };
        vec![line]
    }
}

/// The names and targets of one pad's buttons.
fn pad_buttons(wanted: u8) -> Vec<(String, Target)> {
    let buttons = CONTROLS
        .iter()
        .filter(|(_, control)| matches!(control, Control::Pad { pad, .. } if *pad == wanted));
    buttons
        .filter_map(|(name, control)| {
            Some((name.split_once('.')?.1.to_uppercase(), Target::Control(*control)))
        })
        .collect()
}

fn help(bindings: &Bindings) -> Vec<String> {
    let commands = COMMANDS
        .map(|(_, command, text)| format!("{:11}{text}", bindings.keys(Target::Command(command))));
    let headings = [String::new(), format!("{:11}{:15}Pad 2", "", "Pad 1")];
    let pads = pad_buttons(0).into_iter().zip(pad_buttons(1));
    let pads = pads.map(|((name, first), (_, second))| {
        format!("{name:11}{:15}{}", bindings.keys(first), bindings.keys(second))
    });
    commands.into_iter().chain(headings).chain(pads).collect()
}
