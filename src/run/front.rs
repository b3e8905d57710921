//! What the player sees of a session that a debugger drives: a window, or nothing if it is headless.

use anyhow::Result;
use sd8516_machine::{Observer, Pause};

use super::window::Window;
use super::{Options, Session};

/// Why this computer, or this build, cannot show a window.
#[derive(Debug, thiserror::Error)]
#[error("{0}. To run without a display, use --headless")]
pub struct NoWindow(pub String);

pub struct Front(Option<Window>);

impl Front {
    /// Only the main thread may open a window.
    pub fn open(options: &Options, name: &str) -> Result<Self> {
        Ok(Self((!options.headless).then(|| Window::open(options, name)).transpose()?))
    }

    /// Where there can be no window, this warns and makes `options` headless. Other mistakes are still errors.
    pub fn open_if_possible(
        options: &mut Options,
        name: &str,
        warn: impl Fn(&str),
    ) -> Result<Self> {
        Self::open(options, name).or_else(|error| {
            let NoWindow(cause) = error.downcast()?;
            warn(&format!("warning: {cause}; going on as with --headless\n"));
            options.headless = true;
            Ok(Self(None))
        })
    }

    /// False once the player has closed the window.
    pub fn is_open(&self) -> bool {
        self.0.as_ref().is_none_or(Window::is_open)
    }

    /// [`Session::run`] in real time, with the player's input, the picture and the sound.
    pub fn run(&mut self, session: &mut Session, until: u64) -> Result<Pause> {
        match &mut self.0 {
            Some(window) => window.run_for_debugger(session, |session| session.run(until)),
            None => session.run(until),
        }
    }

    /// The same for a whole frame, with [`Session::run_observed`].
    pub fn run_observed(&mut self, session: &mut Session, observer: Observer) -> Result<Pause> {
        let mut run = |session: &mut Session| session.run_observed(u64::MAX, observer);
        match &mut self.0 {
            Some(window) => window.run_for_debugger(session, run),
            None => run(session),
        }
    }

    /// Keeps the window responsive while the machine is stopped, with `notice` over what its memory now shows.
    pub fn idle(&mut self, session: &Session, notice: &str) -> Result<()> {
        self.0.as_mut().map_or(Ok(()), |window| window.idle(session, notice))
    }
}
