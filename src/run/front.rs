//! What the player sees of a session that a debugger drives: a window, or nothing if it is headless.

use anyhow::Result;
use sd8516_machine::{Observer, Pause};

use super::Session;
use super::window::Window;

pub struct Front(Option<Window>);

impl Front {
    /// Only the main thread may open a window.
    pub fn open(session: &Session) -> Result<Self> {
        Ok(Self((!session.options.headless).then(|| Window::open(session)).transpose()?))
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
