//! Stands in for the window in a build that has none.

use anyhow::{Result, bail};
use sd8516_machine::Pause;

use super::front::NoWindow;
use super::watch::Watcher;
use super::{Options, Session};

pub enum Window {}

impl Window {
    pub fn open(_: &Options, _: &str) -> Result<Self> {
        bail!(NoWindow("this sd8516 was built without a window".into()))
    }

    pub fn is_open(&self) -> bool {
        match *self {}
    }

    pub fn play(&mut self, _: &mut Session, _: Option<&mut Watcher>) -> Result<()> {
        match *self {}
    }

    pub fn run_for_debugger(
        &mut self,
        _: &mut Session,
        _: impl FnOnce(&mut Session) -> Result<Pause>,
    ) -> Result<Pause> {
        match *self {}
    }

    pub fn idle(&mut self, _: &Session, _: &str) -> Result<()> {
        match *self {}
    }
}
