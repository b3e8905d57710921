//! Runs the machine in a window, in real time, with sound.

mod bindings;
mod canvas;
mod commands;
mod gamepads;
mod keyboard;
mod notices;
mod pacing;
mod player;
mod speaker;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use minifb::{ScaleMode, WindowOptions};
use sd8516_audio::OUTPUT_RATE;
use sd8516_machine::{End, Pause, Picture};
use sd8516_map::FRAME_RATE;

use super::front::NoWindow;
use super::watch::Watcher;
use super::{Event, Options, Session};
use crate::signals;
pub use bindings::Bindings;
use bindings::{Command, Target};
use canvas::Canvas;
use pacing::Pacer;
use player::Player;
use speaker::Speaker;

/// Room for any bitmap mode.
const UNSCALED_SIZE: [usize; 2] = [320, 224];
const FAST_FORWARD: u32 = 8;
/// Frames that are undone in the time of one.
const REWIND_SPEED: u64 = 2;
/// Host memory for rewinding.
const HISTORY_CAP: usize = 32 << 20;
const FRAME_SAMPLES: usize = (OUTPUT_RATE / FRAME_RATE) as usize;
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

pub struct Window {
    window: minifb::Window,
    player: Player,
    speaker: Speaker,
    canvas: Canvas,
    pacer: Pacer,
    controls_file: Option<PathBuf>,
    state: State,
    muted: bool,
    is_rewinding: bool,
    /// Whether the machine may have missed some of the player's input.
    is_out_of_touch: bool,
    /// Whether a key closes the window once the program has ended.
    closes_at_end: bool,
    /// Frames that a debugger can run without waiting.
    owed: u32,
    /// A line for the player, and when it was said.
    message: Option<(String, Instant)>,
    last_sent: Instant,
}

impl Window {
    pub fn open(options: &Options, name: &str) -> Result<Self> {
        let usual_file = || Some(dirs::config_dir()?.join("sd8516/controls.txt"));
        let controls_file = options.controls.clone().or_else(usual_file);
        let bindings = match &controls_file {
            Some(path) if options.controls.is_some() || path.exists() => Bindings::read(path)?,
            _ => Bindings::default(),
        };
        let help = bindings.keys(Target::Command(Command::Help));
        let title = format!("{name} - SD-8516 ({help} for help)");
        let style = WindowOptions {
            resize: true,
            scale_mode: ScaleMode::Center,
            ..WindowOptions::default()
        };
        let [width, height] = UNSCALED_SIZE.map(|length| length * usize::from(options.scale));
        let mut window = minifb::Window::new(&title, width, height, style)
            .map_err(|error| NoWindow(format!("cannot open a window ({error:?})")))?;
        window.set_target_fps(0);
        #[cfg(unix)]
        sd8516_system::xlib::survive_errors(&window);
        Ok(Self {
            player: Player::new(&mut window, bindings),
            window,
            speaker: Speaker::open(),
            canvas: Canvas::default(),
            pacer: Pacer::new(Instant::now()),
            controls_file,
            state: State::Running,
            muted: false,
            is_rewinding: false,
            closes_at_end: false,
            is_out_of_touch: false,
            owed: 0,
            message: None,
            last_sent: Instant::now(),
        })
    }

    pub fn is_open(&self) -> bool {
        #[cfg(unix)]
        if sd8516_system::xlib::has_failed() {
            return false;
        }
        self.window.is_open() && self.state != State::Closed
    }

    /// Runs until the player or the program has had enough, or `watcher` has a new program.
    pub fn play(&mut self, session: &mut Session, mut watcher: Option<&mut Watcher>) -> Result<()> {
        (self.state, self.is_rewinding) = (State::Running, false);
        self.closes_at_end = watcher.is_none();
        self.player.catch_up_with(|control| session.is_held(control));
        session.audible = true;
        session.keep_history(HISTORY_CAP);
        while self.stays_open(session)
            && !watcher.as_mut().is_some_and(|watcher| watcher.has_news())
        {
            let due = self.wait_for_frame();
            for command in self.poll(session) {
                self.obey(command, session);
            }
            for remaining in (0..due).rev() {
                self.play_frame(session, remaining == 0)?;
            }
            let failure = watcher.as_ref().and_then(|watcher| watcher.failure.as_deref());
            let failure = failure.map(notices::from_first_error);
            let notice = failure.unwrap_or_else(|| self.epitaph(session.end()));
            self.present(session.machine.picture(), &notice)?;
        }
        self.stop_rewinding(session);
        session.extra_stats.insert("sound".into(), self.speaker.report());
        session.extra_stats.insert("rewind_bytes".into(), session.history_size().into());
        Ok(())
    }

    /// See [`super::Front::run`]. The debugger does the pausing and the rewinding, so those keys do nothing.
    pub fn run_for_debugger(
        &mut self,
        session: &mut Session,
        run: impl FnOnce(&mut Session) -> Result<Pause>,
    ) -> Result<Pause> {
        (session.draws, session.audible) = (true, true);
        if session.is_between_frames() {
            if self.owed == 0 {
                let speed = self.speed();
                self.owed = self.wait_for_frame() * speed;
                self.poll_for_debugger(session);
            }
            self.owed -= 1;
            // A replay drops the player's input, up to a press or the present.
            self.is_out_of_touch |= session.is_replaying();
            self.send_input(session);
            if self.is_out_of_touch && !session.is_replaying() {
                self.is_out_of_touch = false;
                self.player.catch_up_with(|control| session.is_held(control));
                self.send_input(session);
            }
        }
        let pause = run(session)?;
        if pause == Pause::FrameEnd {
            if self.owed.is_multiple_of(self.speed()) {
                self.sound(Some(&session.samples));
            }
            if self.owed == 0 {
                self.present(session.machine.picture(), "")?;
            }
        }
        Ok(pause)
    }

    pub fn idle(&mut self, session: &Session, notice: &str) -> Result<()> {
        self.poll_for_debugger(session);
        self.present(&session.machine.picture_now(), notice)
    }

    fn poll_for_debugger(&mut self, session: &Session) {
        self.poll(session);
        if self.state == State::Paused {
            self.state = State::Running;
        }
    }

    fn stays_open(&self, session: &Session) -> bool {
        let unattended =
            matches!(session.end(), Some(End::Quit(_) | End::CycleLimit | End::OutputFailed(_)));
        self.is_open() && !unattended && signals::status().is_none() && !session.is_over()
    }

    /// Gives the number of frames that are then due.
    fn wait_for_frame(&mut self) -> u32 {
        std::thread::sleep(self.pacer.next_due().saturating_duration_since(Instant::now()));
        self.pacer.take_due(Instant::now())
    }

    /// Reads the devices, and gives the commands for the machine among what was pressed.
    fn poll(&mut self, session: &Session) -> Vec<Command> {
        self.window.update();
        self.player.scroll(self.window.get_scroll_wheel());
        let pressed = self.player.poll(&mut self.window);
        pressed.into_iter().filter_map(|source| self.pressed(source, session)).collect()
    }

    fn speed(&self) -> u32 {
        if self.player.is_holding(Command::Fast) { FAST_FORWARD } else { 1 }
    }

    /// A sixtieth of a second of the player's time.
    fn play_frame(&mut self, session: &mut Session, draw: bool) -> Result<()> {
        let can_rewind = matches!(self.state, State::Running | State::Paused);
        if can_rewind && self.player.is_holding(Command::Rewind) {
            session.draws = true;
            self.is_rewinding |= draw && session.rewind(REWIND_SPEED * u64::from(self.speed()))?;
            self.sound(None);
            return Ok(());
        }
        self.stop_rewinding(session);
        let running = self.state == State::Running && !session.is_over();
        if running {
            self.send_input(session);
            for remaining in (0..self.speed()).rev() {
                if !session.is_over() {
                    session.run_frame(draw && remaining == 0)?;
                }
            }
        }
        self.sound(running.then_some(&session.samples));
        Ok(())
    }

    fn stop_rewinding(&mut self, session: &mut Session) {
        if std::mem::take(&mut self.is_rewinding) {
            session.branch();
            self.player.catch_up_with(|control| session.is_held(control));
        }
    }

    fn send_input(&mut self, session: &mut Session) {
        for event in self.player.take_events(&self.window, session.machine.picture()) {
            // Keys that a game never reads must not pile up, to come out when it next wants text.
            if !matches!(event, Event::Type(_)) || session.machine.keyboard_has_room() {
                session.send(event);
            }
        }
    }

    /// Silence keeps the queue at its length, so that sound comes back without delay.
    fn sound(&mut self, samples: Option<&[i16]>) {
        let samples = samples.and_then(|samples| samples.get(..FRAME_SAMPLES));
        self.speaker.play(samples.filter(|_| !self.muted).unwrap_or(&[0; FRAME_SAMPLES]));
    }

    fn present(&mut self, picture: &Picture, notice: &str) -> Result<()> {
        let (width, height) = self.window.get_size();
        let size = (width.max(1), height.max(1));
        let changed = self.canvas.paint(size, picture, self.notice(notice));
        if changed || self.last_sent.elapsed() > REFRESH {
            self.last_sent = Instant::now();
            self.window.update_with_buffer(&self.canvas.pixels, size.0, size.1)?;
            self.player.scroll(self.window.get_scroll_wheel());
        }
        Ok(())
    }
}
