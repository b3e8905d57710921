//! The command channel for streams, files, arguments and bundled programs.

use std::io::{self, ErrorKind, SeekFrom};

use sd8516_map as map;

use crate::fields::Fields;
use crate::{Access, Disk, Host, Machine, Stream};

/// A command's result, or an `IO_ERROR_` code.
pub(crate) type Answer<T = u32> = Result<T, i32>;

/// The longest name of a file, in bytes.
const LONGEST_NAME: usize = 255;

#[derive(Clone, Debug, Default)]
pub(crate) struct Files {
    pub open: [Option<Access>; map::IO_HANDLES as usize],
    pub arguments: Vec<Vec<u8>>,
}

impl Machine {
    pub(crate) fn io_command(&mut self, host: &mut dyn Host) {
        self.catch_up_beam();
        let result = self.carry_out(host).unwrap_or_else(|code| code as u32);
        self.memory.write(map::IO_RESULT, &result.to_le_bytes());
    }

    fn carry_out(&mut self, host: &mut dyn Host) -> Answer {
        let address = self.memory.pointer(map::IO_ADDRESS);
        let length = self.memory.long(map::IO_LENGTH);
        let handle = self.memory.byte(map::IO_HANDLE);
        let offset = i64::from(length as i32);
        match self.memory.byte(map::IO_COMMAND) {
            map::IO_READ => self.read(handle, address, self.fitted(address, length)?, host),
            map::IO_WRITE => self.write(handle, address, self.fitted(address, length)?, host),
            map::IO_OPEN => self.open(address, Access::from_bits(length as u8), host),
            map::IO_CLOSE if handle <= map::IO_STDERR => Ok(0),
            map::IO_CLOSE => {
                let disk = self.disk_for(handle, |_| true, host)?;
                self.files.open[usize::from(handle)] = None;
                disk.close(handle).map(|()| 0).map_err(error_code)
            }
            map::IO_SEEK_START => {
                let position = offset.try_into().map_err(|_| map::IO_ERROR_INVALID)?;
                self.seek(handle, SeekFrom::Start(position), host)
            }
            map::IO_SEEK_CURRENT => self.seek(handle, SeekFrom::Current(offset), host),
            map::IO_SEEK_END => self.seek(handle, SeekFrom::End(offset), host),
            map::IO_REMOVE => {
                disk(host)?.remove(self.name(address)?).map(|()| 0).map_err(error_code)
            }
            map::IO_RENAME => {
                let (from, to) = (self.name(address)?, self.name(length % map::ADDRESS_SPACE)?);
                disk(host)?.rename(from, to).map(|()| 0).map_err(error_code)
            }
            map::IO_LIST => {
                self.offer(&listing(disk(host)?.list().map_err(error_code)?), address, length)
            }
            map::IO_PROGRAMS => self.offer(&listing(host.program_names()), address, length),
            map::IO_ARGUMENTS => self.offer(&argv(&self.files.arguments, address), address, length),
            map::IO_KEY => self.read_key(host),
            map::IO_LOAD => {
                let name = self.name(address)?.to_owned();
                let mut program = host.program(&name).ok_or(map::IO_ERROR_MISSING)?;
                self.load(&mut program, &[name]).map(|()| 0).map_err(|_| map::IO_ERROR_FULL)
            }
            _ => Err(map::IO_ERROR_INVALID),
        }
    }

    fn read(&mut self, handle: u8, address: u32, length: u32, host: &mut dyn Host) -> Answer {
        if handle == map::IO_STDIN {
            return self.read_console(address, length, host);
        }
        let disk = self.disk_for(handle, |access| access.read, host)?;
        let count =
            self.memory.modify(address..address + length, |buffer| disk.read(handle, buffer));
        count.map(|count| count as u32).map_err(error_code)
    }

    fn write(&mut self, handle: u8, address: u32, length: u32, host: &mut dyn Host) -> Answer {
        match handle {
            map::IO_STDOUT => self.print_block(Stream::Output, address, length, host),
            map::IO_STDERR => self.print_block(Stream::Error, address, length, host),
            _ => {
                let bytes = &self.memory.bytes()[address as usize..][..length as usize];
                let disk = self.disk_for(handle, |access| access.write, host)?;
                disk.write(handle, bytes).map_err(error_code)?;
            }
        }
        Ok(length)
    }

    fn open(&mut self, name: u32, access: Access, host: &mut dyn Host) -> Answer {
        let is_free = |handle: &u8| self.files.open[usize::from(*handle)].is_none();
        let handle =
            (map::IO_STDERR + 1..map::IO_HANDLES).find(is_free).ok_or(map::IO_ERROR_TOO_MANY)?;
        disk(host)?.open(handle, self.name(name)?, access).map_err(error_code)?;
        self.files.open[usize::from(handle)] = Some(access);
        Ok(handle.into())
    }

    fn seek(&mut self, handle: u8, to: SeekFrom, host: &mut dyn Host) -> Answer {
        let position =
            self.disk_for(handle, |_| true, host)?.seek(handle, to).map_err(error_code)?;
        i32::try_from(position).map(i32::cast_unsigned).map_err(|_| map::IO_ERROR_INVALID)
    }

    /// Stores `bytes` if there is room for them all, and gives their size.
    fn offer(&mut self, bytes: &[u8], address: u32, room: u32) -> Answer {
        let size = bytes.len() as u32;
        if size <= room {
            self.fitted(address, size)?;
            self.memory.write(address, bytes);
        }
        Ok(size)
    }

    /// Gives `length` back if the buffer is in RAM.
    fn fitted(&self, address: u32, length: u32) -> Answer {
        let end = address.checked_add(length).filter(|&end| end <= self.config.ram);
        end.map(|_| length).ok_or(map::IO_ERROR_INVALID)
    }

    fn name(&self, address: u32) -> Answer<&str> {
        let name = str::from_utf8(self.memory.string(address)).ok();
        name.filter(|name| name.len() <= LONGEST_NAME).ok_or(map::IO_ERROR_INVALID)
    }

    /// The disk, if `handle` is a file that is open as `allows` wants.
    fn disk_for<'a>(
        &self,
        handle: u8,
        allows: fn(Access) -> bool,
        host: &'a mut dyn Host,
    ) -> Answer<&'a mut dyn Disk> {
        match self.files.open.get(usize::from(handle)) {
            Some(&Some(access)) if allows(access) => disk(host),
            _ => Err(map::IO_ERROR_HANDLE),
        }
    }
}

fn disk(host: &mut dyn Host) -> Answer<&mut dyn Disk> {
    host.disk().ok_or(map::IO_ERROR_DENIED)
}

fn listing(mut names: Vec<String>) -> Vec<u8> {
    names.sort();
    names.iter().flat_map(|name| name.bytes().chain([0])).collect()
}

/// C's `argv` and its strings, as they lie from `address`.
fn argv(arguments: &[Vec<u8>], address: u32) -> Vec<u8> {
    const POINTER: usize = size_of::<u32>();
    let mut block = vec![0; POINTER * (arguments.len() + 1)];
    for (index, argument) in arguments.iter().enumerate() {
        let pointer = address + block.len() as u32;
        block[index * POINTER..][..POINTER].copy_from_slice(&pointer.to_le_bytes());
        block.extend(argument.iter().chain(&[0]));
    }
    block
}

fn error_code(error: io::Error) -> i32 {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => map::IO_ERROR_MISSING,
        ErrorKind::AlreadyExists => map::IO_ERROR_EXISTS,
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem | ErrorKind::IsADirectory => {
            map::IO_ERROR_DENIED
        }
        ErrorKind::InvalidInput | ErrorKind::InvalidFilename => map::IO_ERROR_INVALID,
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            map::IO_ERROR_FULL
        }
        _ => map::IO_ERROR_OTHER,
    }
}
