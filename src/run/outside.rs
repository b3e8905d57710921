//! All that the guest can reach of this computer. What it has asked before, the journal answers.

use std::io::{self, SeekFrom};
use std::path::PathBuf;

use sd8516_machine::{Access, Disk, End, Host, Machine, Stdin, Stream};
use sd8516_object::Program;

use super::console::{Console, Streams};
use super::disk::Folder;
use super::journal::{Answer, Journal};
use super::program;

pub struct Outside {
    pub console: Console,
    /// The console's input is typed on the machine's keyboard, rather than read from stdin.
    pub typing: bool,
    disk: Folder,
    pub journal: Journal,
    /// The bundled program that the monitor last launched.
    pub launched: Option<String>,
    /// `--dir`.
    chosen_folder: Option<PathBuf>,
    disk_name: String,
}

impl Outside {
    pub fn new(streams: Streams, chosen_folder: Option<PathBuf>, disk_name: String) -> Self {
        let mut outside = Self {
            console: Console::new(streams),
            typing: false,
            disk: Folder::default(),
            journal: Journal::default(),
            launched: None,
            chosen_folder,
            disk_name,
        };
        outside.choose_disk();
        outside
    }

    fn choose_disk(&mut self) {
        let name = self.launched.as_ref().unwrap_or(&self.disk_name);
        self.disk.move_to(self.chosen_folder.clone().or_else(|| Some(data_folder()?.join(name))));
    }

    /// See [`Folder::finish`].
    pub fn close_files(&mut self, machine: &Machine) {
        let has_ended = matches!(machine.end(), Some(End::Exit(_) | End::Quit(_)));
        self.console.report(&self.disk.finish(has_ended));
    }

    /// Takes up with a machine that has jumped in time. What was written to the disk stays written.
    pub fn rejoin(&mut self, machine: &Machine) {
        self.console.give_back(self.journal.forget_future());
        self.choose_disk();
        self.disk.now = self.journal.asked;
        self.console.report(&self.disk.reopen(&machine.open_files().collect::<Vec<_>>()));
    }

    /// The disk's answer, which `act` gets unless it is known already.
    fn ask(&mut self, act: impl FnOnce(&mut Folder) -> io::Result<Answer>) -> io::Result<Answer> {
        let answer = self.journal.recall().cloned().unwrap_or_else(|| {
            self.disk.now = self.journal.asked;
            let answer = act(&mut self.disk).unwrap_or_else(|error| Answer::Failed(error.kind()));
            self.journal.note(|| answer.clone());
            answer
        });
        match answer {
            Answer::Failed(kind) => Err(kind.into()),
            _ => Ok(answer),
        }
    }

    fn order(&mut self, act: impl FnOnce(&mut Folder) -> io::Result<()>) -> io::Result<()> {
        self.ask(|disk| act(disk).map(|()| Answer::Nothing)).map(drop)
    }
}

/// Where programs have their own disks.
pub fn data_folder() -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("sd8516"))
}

fn deliver(bytes: &[u8], buffer: &mut [u8]) -> usize {
    let count = bytes.len().min(buffer.len());
    buffer[..count].copy_from_slice(&bytes[..count]);
    count
}

impl Host for Outside {
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        match self.journal.recall() {
            Some(&Answer::Failed(kind)) => Err(kind.into()),
            Some(_) => Ok(()),
            None => (self.console.write(stream, bytes))
                .inspect_err(|error| self.journal.note(|| Answer::Failed(error.kind()))),
        }
    }

    fn read_stdin(&mut self, buffer: &mut [u8]) -> Stdin {
        match self.journal.recall() {
            Some(Answer::Stdin(bytes)) => Stdin::Read(deliver(bytes, buffer)),
            Some(_) => Stdin::Keyboard,
            None if self.typing => Stdin::Keyboard,
            None => {
                let answer = self.console.read(buffer);
                if let Stdin::Read(count) = answer {
                    self.journal.note(|| Answer::Stdin(buffer[..count].into()));
                }
                answer
            }
        }
    }

    fn disk(&mut self) -> Option<&mut dyn Disk> {
        Some(self)
    }

    fn program_names(&mut self) -> Vec<String> {
        program::bundled_names()
    }

    fn program(&mut self, name: &str) -> Option<Program> {
        let program = program::bundled(name)?;
        self.launched = Some(name.to_lowercase());
        if self.journal.recall().is_none() {
            self.choose_disk();
        }
        Some(program)
    }
}

impl Disk for Outside {
    fn open(&mut self, handle: u8, name: &str, access: Access) -> io::Result<()> {
        self.order(|disk| disk.open(handle, name, access))
    }

    fn close(&mut self, handle: u8) -> io::Result<()> {
        self.order(|disk| disk.close(handle))
    }

    fn read(&mut self, handle: u8, buffer: &mut [u8]) -> io::Result<usize> {
        let answer = self.ask(|disk| {
            disk.read(handle, buffer).map(|count| Answer::Contents(buffer[..count].into()))
        })?;
        Ok(if let Answer::Contents(bytes) = answer { deliver(&bytes, buffer) } else { 0 })
    }

    fn write(&mut self, handle: u8, bytes: &[u8]) -> io::Result<()> {
        self.order(|disk| disk.write(handle, bytes))
    }

    fn seek(&mut self, handle: u8, to: SeekFrom) -> io::Result<u64> {
        let answer = self.ask(|disk| disk.seek(handle, to).map(Answer::Position))?;
        Ok(if let Answer::Position(position) = answer { position } else { 0 })
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        self.order(|disk| disk.remove(name))
    }

    fn rename(&mut self, from: &str, to: &str) -> io::Result<()> {
        self.order(|disk| disk.rename(from, to))
    }

    fn list(&mut self) -> io::Result<Vec<String>> {
        let answer = self.ask(|disk| disk.list().map(Answer::Names))?;
        Ok(if let Answer::Names(names) = answer { names } else { Vec::new() })
    }
}
