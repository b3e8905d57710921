//! The console: the guest's standard streams, tied to the host's and to the screen and keyboard.

use std::collections::VecDeque;

use sd8516_map as map;
use serde::{Deserialize, Serialize};

use crate::fields::Fields;
use crate::files::Answer;
use crate::input::take_typed;
use crate::terminal::Terminal;
use crate::{End, Host, Machine, Stdin, Stream, workload};

/// Control-D, which ends the input when it is typed on an empty line.
const END_OF_INPUT: u8 = 4;
const LONGEST_LINE: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Console {
    terminal: Terminal,
    /// A 13 from `CONSOLE_TEXT` that the host gets only if no 10 follows.
    holds_return: bool,
    /// The line being typed.
    editing: String,
    /// `CURSOR_STATE` from before that line.
    saved_cursor: Option<u8>,
    /// What is left of the last line typed, as UTF-8.
    entered: VecDeque<u8>,
}

impl Console {
    pub fn is_possible(&self) -> bool {
        self.terminal.is_possible() && self.editing.len().max(self.entered.len()) < 2 * LONGEST_LINE
    }
}

impl Machine {
    /// Sends any output that is held back. Call it when a run is stopped before its program ends.
    pub fn flush_output(&mut self, host: &mut dyn Host) {
        if std::mem::take(&mut self.console.holds_return) {
            self.send(Stream::Output, b"\r", host);
        }
    }

    pub(crate) fn print(&mut self, stream: Stream, bytes: &[u8], host: &mut dyn Host) {
        self.flush_output(host);
        self.send(stream, bytes, host);
        self.show(bytes);
    }

    /// Prints guest memory. The CPU waits while the console reads it, 16 bits a cycle.
    pub(crate) fn print_block(
        &mut self,
        stream: Stream,
        address: u32,
        length: u32,
        host: &mut dyn Host,
    ) {
        let mut bytes = std::mem::take(&mut self.block);
        bytes.clear();
        bytes.extend_from_slice(&self.memory.bytes()[address as usize..][..length as usize]);
        self.print(stream, &bytes, host);
        self.block = bytes;
        self.cpu.cycles += u64::from(length.div_ceil(2));
    }

    pub(crate) fn print_text(&mut self, byte: u8, host: &mut dyn Host) {
        if byte == b'\r' {
            self.flush_output(host);
            self.console.holds_return = true;
            self.show(b"\r");
        } else {
            self.console.holds_return &= byte != b'\n';
            self.print(Stream::Output, &[byte], host);
        }
    }

    pub(crate) fn clear_screen(&mut self) {
        self.catch_up_beam();
        self.console.terminal.clear(self.video.display.mode, &mut self.memory);
    }

    pub(crate) fn read_key(&mut self, host: &mut dyn Host) -> Answer {
        let mut byte = [0];
        match self.console.entered.pop_front().or_else(|| take_typed(&mut self.memory)) {
            Some(typed) => Ok(typed.into()),
            None => match host.read_stdin(&mut byte) {
                Stdin::Read(0) => Err(map::IO_ERROR_END),
                Stdin::Read(_) => Ok(byte[0].into()),
                Stdin::Keyboard => Err(map::IO_ERROR_WAIT),
            },
        }
    }

    /// What has been typed comes first, and then the host's standard input.
    pub(crate) fn read_console(
        &mut self,
        address: u32,
        length: u32,
        host: &mut dyn Host,
    ) -> Answer {
        if length == 0 || self.console.entered.is_empty() && self.edit_line() {
            return Ok(0);
        }
        if self.console.entered.is_empty() {
            // A huge buffer must not make each short line cost its size.
            let length = length.min(LONGEST_LINE as u32);
            match self.memory.modify(address..address + length, |buffer| host.read_stdin(buffer)) {
                Stdin::Read(0) => self.enter_line(),
                Stdin::Read(count) => return Ok(count as u32),
                Stdin::Keyboard => {
                    self.console.saved_cursor.get_or_insert(self.memory.byte(map::CURSOR_STATE));
                    self.memory.write(map::CURSOR_STATE, &[1]);
                    return Err(map::IO_ERROR_WAIT);
                }
            }
        }
        let count = self.console.entered.len().min(length as usize);
        let line: Vec<u8> = self.console.entered.drain(..count).collect();
        self.memory.write(address, &line);
        Ok(count as u32)
    }

    /// Takes typed characters up to the end of a line, with echo. True at the end of the input.
    fn edit_line(&mut self) -> bool {
        while let Some(typed) = take_typed(&mut self.memory) {
            let line = &mut self.console.editing;
            match typed {
                map::KEY_ENTER | b'\n' => {
                    line.push('\n');
                    self.show(b"\n");
                    self.enter_line();
                    break;
                }
                END_OF_INPUT if line.is_empty() => {
                    self.enter_line();
                    return true;
                }
                map::KEY_BACKSPACE if line.pop().is_some() => self.show(b"\x08 \x08"),
                b' '..=b'~' | 0xA0.. if line.len() < LONGEST_LINE => {
                    line.push(typed.into());
                    self.show(char::from(typed).encode_utf8(&mut [0; 2]).as_bytes());
                }
                _ => {}
            }
        }
        false
    }

    fn enter_line(&mut self) {
        self.console.entered.extend(std::mem::take(&mut self.console.editing).bytes());
        if let Some(state) = self.console.saved_cursor.take() {
            self.memory.write(map::CURSOR_STATE, &[state]);
        }
    }

    fn show(&mut self, bytes: &[u8]) {
        self.catch_up_beam();
        let erasures =
            self.console.terminal.print(bytes, self.video.display.mode, &mut self.memory);
        // One is no more than the store that caused it could do in any case.
        self.work_for(erasures.saturating_sub(1) * workload::ERASURE);
    }

    fn send(&mut self, stream: Stream, bytes: &[u8], host: &mut dyn Host) {
        if let Err(error) = host.write(stream, bytes) {
            self.end.get_or_insert(End::OutputFailed(error.kind()));
        }
    }
}
