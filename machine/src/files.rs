//! The command channel for streams, files, arguments and bundled programs.

use std::ffi::CStr;
use std::io::{self, ErrorKind, SeekFrom};

use sd8516_map as map;
use serde::{Deserialize, Serialize};

use crate::fields::Fields;
use crate::{Access, Digest, Disk, Host, Machine, OpenFile, Stream, workload};

/// A command's result, or an `IO_ERROR_` code.
pub(crate) type Answer<T = u32> = Result<T, i32>;

/// The longest name of a file, in bytes.
const LONGEST_NAME: usize = 255;
/// The most that is read from a file at once.
const PIECE: u32 = 1 << 14;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Files {
    pub open: [Option<OpenFile>; map::IO_HANDLES as usize],
    /// Each ends in 0.
    pub arguments: Vec<u8>,
}

impl Files {
    pub fn is_possible(&self) -> bool {
        let is_possible = |file: &OpenFile| {
            let length = file.contents.unwrap_or_default().length;
            file.name.len() <= LONGEST_NAME && file.position.max(length) < 1 << 62
        };
        self.open.iter().flatten().all(is_possible)
            && self.arguments.iter().filter(|&&byte| byte == 0).count() <= u16::MAX.into()
    }

    fn write(&mut self, disk: &mut dyn Disk, handle: u8, bytes: &[u8]) -> io::Result<()> {
        let file = self.open[usize::from(handle)].as_mut().ok_or(ErrorKind::InvalidInput)?;
        let length = file.contents.unwrap_or_default().length;
        let mut covered =
            vec![0; length.saturating_sub(file.position).min(bytes.len() as u64) as usize];
        if !covered.is_empty() {
            disk.read(handle, &mut covered)?;
            disk.seek(handle, SeekFrom::Start(file.position))?;
        }
        disk.write(handle, bytes)?;
        if let Some(contents) = &mut file.contents {
            contents.toggle(file.position, &covered);
            contents.toggle(file.position, bytes);
        }
        file.position = if file.access.append {
            disk.seek(handle, SeekFrom::Current(0))?
        } else {
            file.position + bytes.len() as u64
        };
        Ok(())
    }

    fn move_in(&mut self, handle: u8, to: impl FnOnce(u64) -> u64) {
        if let Some(file) = &mut self.open[usize::from(handle)] {
            file.position = to(file.position);
        }
    }
}

impl Machine {
    /// The guest's open files, by handle. After [`Machine::restore`], the disk must be made to agree.
    pub fn open_files(&self) -> impl Iterator<Item = (u8, &OpenFile)> {
        (0..).zip(&self.files.open).filter_map(|(handle, file)| Some((handle, file.as_ref()?)))
    }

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
        let command = self.memory.byte(map::IO_COMMAND);
        self.work_for(workload::io_command(command, handle));
        match command {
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
                disk(host)?.rename(from, to).map_err(error_code)?;
                let (from, to) = (from.to_owned(), to.to_owned());
                for file in self.files.open.iter_mut().flatten().filter(|file| file.name == from) {
                    file.name.clone_from(&to);
                }
                Ok(0)
            }
            map::IO_LIST => {
                let names = disk(host)?.list().map_err(error_code)?;
                self.work_for(names.len() as u64 * workload::LISTED_NAME);
                self.offer(&listing(names), address, length)
            }
            map::IO_PROGRAMS => self.offer(&listing(host.program_names()), address, length),
            map::IO_ARGUMENTS => self.offer(&argv(&self.files.arguments, address), address, length),
            map::IO_KEY => self.read_key(host),
            map::IO_LOAD => {
                let name = self.name(address)?.to_owned();
                let mut program = host.program(&name).ok_or(map::IO_ERROR_MISSING)?;
                self.load(&mut program, &[name]).map_err(|_| map::IO_ERROR_FULL)?;
                self.transfer(program.segments().map(|segment| segment.size).sum());
                Ok(0)
            }
            _ => Err(map::IO_ERROR_INVALID),
        }
    }

    fn read(&mut self, handle: u8, address: u32, length: u32, host: &mut dyn Host) -> Answer {
        if handle == map::IO_STDIN {
            return self.read_console(address, length, host);
        }
        let disk = self.disk_for(handle, |access| access.read, host)?;
        // A piece at a time, so that a huge buffer does not make a short file cost its size.
        let mut count = 0;
        while count < length {
            let piece = address + count..address + length.min(count + PIECE);
            let wanted = piece.len();
            let read = self.memory.modify(piece, |buffer| disk.read(handle, buffer));
            let read = read.map_err(error_code)?;
            self.files.move_in(handle, |position| position + read as u64);
            count += read as u32;
            if read < wanted {
                break;
            }
        }
        self.transfer(count);
        Ok(count)
    }

    fn write(&mut self, handle: u8, address: u32, length: u32, host: &mut dyn Host) -> Answer {
        match handle {
            map::IO_STDOUT => self.print_block(Stream::Output, address, length, host),
            map::IO_STDERR => self.print_block(Stream::Error, address, length, host),
            _ => {
                let bytes = &self.memory.bytes()[address as usize..][..length as usize];
                let disk = self.disk_for(handle, |access| access.write, host)?;
                let written = self.files.write(disk, handle, bytes);
                self.transfer(length);
                written.map_err(error_code)?;
            }
        }
        Ok(length)
    }

    fn open(&mut self, name: u32, access: Access, host: &mut dyn Host) -> Answer {
        let is_free = |handle: &u8| self.files.open[usize::from(*handle)].is_none();
        let handle =
            (map::IO_STDERR + 1..map::IO_HANDLES).find(is_free).ok_or(map::IO_ERROR_TOO_MANY)?;
        let (disk, name) = (disk(host)?, self.name(name)?.to_owned());
        let is_fresh = access.write && !access.append && (access.truncate || access.create_new);
        // The digest needs the bytes that a write covers.
        disk.open(handle, &name, Access { read: access.read || is_fresh, ..access })
            .map_err(error_code)?;
        let contents = is_fresh.then(Digest::default);
        self.files.open[usize::from(handle)] =
            Some(OpenFile { name, access, position: 0, contents });
        Ok(handle.into())
    }

    fn seek(&mut self, handle: u8, to: SeekFrom, host: &mut dyn Host) -> Answer {
        let position =
            self.disk_for(handle, |_| true, host)?.seek(handle, to).map_err(error_code)?;
        self.files.move_in(handle, |_| position);
        i32::try_from(position).map(i32::cast_unsigned).map_err(|_| map::IO_ERROR_INVALID)
    }

    /// Stores `bytes` if there is room for them all, and gives their size.
    fn offer(&mut self, bytes: &[u8], address: u32, room: u32) -> Answer {
        let size = bytes.len() as u32;
        self.transfer(size);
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
        let bytes = &self.memory.bytes_from(address)[..=LONGEST_NAME];
        let name = CStr::from_bytes_until_nul(bytes).ok().and_then(|name| name.to_str().ok());
        name.ok_or(map::IO_ERROR_INVALID)
    }

    /// The disk, if `handle` is a file that is open as `allows` wants.
    fn disk_for<'a>(
        &self,
        handle: u8,
        allows: fn(Access) -> bool,
        host: &'a mut dyn Host,
    ) -> Answer<&'a mut dyn Disk> {
        match self.files.open.get(usize::from(handle)) {
            Some(Some(file)) if allows(file.access) => disk(host),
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
fn argv(arguments: &[u8], address: u32) -> Vec<u8> {
    let arguments: Vec<_> = arguments.split_inclusive(|&byte| byte == 0).collect();
    const POINTER: usize = size_of::<u32>();
    let mut block = vec![0; POINTER * (arguments.len() + 1)];
    for (index, argument) in arguments.iter().enumerate() {
        let pointer = address + block.len() as u32;
        block[index * POINTER..][..POINTER].copy_from_slice(&pointer.to_le_bytes());
        block.extend_from_slice(argument);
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
