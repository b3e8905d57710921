//! Save states on disk.
//!
//! A file is [`MAGIC`]; three little-endian 32-bit numbers, which are the version, the CRC-32 of all that
//! follows it and the unpacked size; and [`Contents`] in postcard's encoding, packed as one LZ4 block.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use sd8516_machine::Snapshot;
use serde::{Deserialize, Serialize};

use super::input::Event;
use super::program::{self, Guest};
use super::timeline::Progress;

const MAGIC: &[u8] = b"sd8516 state\n";
const VERSION: u32 = 1;
/// Packed or not: room for all of memory, the longest music and hours of input.
const LARGEST: usize = 48 << 20;

pub struct SavedState {
    pub(crate) owner: Owner,
    pub(crate) machine: Snapshot,
    pub(crate) progress: Progress,
    pub(crate) launched: Option<String>,
    /// The input since power-on.
    pub(crate) events: Vec<(u64, Event)>,
}

/// The program that a state belongs to.
#[derive(Clone, Serialize, Deserialize)]
pub struct Owner {
    name: String,
    /// Of what was loaded, so that the file's name and its debug information make no difference.
    checksum: u32,
}

#[derive(Serialize, Deserialize)]
struct Contents<'a> {
    owner: Owner,
    frames: u64,
    in_frame: bool,
    typed: &'a [u8],
    launched: Option<&'a str>,
    events: Cow<'a, [(u64, Event)]>,
    machine: &'a [u8],
}

impl Owner {
    pub(crate) fn of(guest: &Guest) -> Self {
        let mut checksum = crc32fast::Hasher::new();
        if let Some(program) = &guest.program {
            checksum.update(&program.entry.to_le_bytes());
            for segment in program.segments() {
                checksum
                    .update([segment.address, segment.size].map(u32::to_le_bytes).as_flattened());
                checksum.update(segment.bytes);
            }
        }
        Self { name: guest.name.clone(), checksum: checksum.finalize() }
    }

    pub(crate) fn must_be(&self, running: &Owner) -> Result<()> {
        match &self.name {
            _ if self.checksum == running.checksum => Ok(()),
            name if *name == running.name => {
                bail!(
                    "it was saved by another program, or another build of {name:?}: the sources must be the same, and so must flags such as -O2, -D and --check"
                )
            }
            name => bail!("it was saved by another program, {name:?}"),
        }
    }
}

impl SavedState {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)?.take(LARGEST as u64 + 1).read_to_end(&mut bytes)?;
        Self::from_bytes(&bytes)
    }

    /// Whether `guest`, which has not been loaded yet, is the program that was saved.
    pub(crate) fn is_of(&self, guest: &Guest) -> bool {
        let (mut guest, ram) = (guest.clone(), self.machine.config().ram);
        guest.program.as_mut().is_none_or(|program| program.fit_ram(ram).is_ok())
            && self.owner.checksum == Owner::of(&guest).checksum
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let contents = postcard::to_stdvec(&Contents {
            owner: self.owner.clone(),
            frames: self.progress.frames,
            in_frame: self.progress.in_frame,
            typed: &Vec::from(self.progress.typed.clone()),
            launched: self.launched.as_deref(),
            events: Cow::Borrowed(&self.events),
            machine: &self.machine.to_bytes(),
        })?;
        let file = wrap(&contents);
        ensure!(contents.len().max(file.len()) <= LARGEST, too_large());
        Ok(file)
    }

    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        let bytes = unwrap(file)?;
        let read = || {
            let Contents { owner, frames, in_frame, typed, launched, events, machine } =
                postcard::from_bytes(&bytes)?;
            let events = events.into_owned();
            let begun = frames.checked_add(in_frame.into()).filter(|&begun| begun < 1 << 62);
            let is_past = begun.is_some_and(|begun| events.iter().all(|event| event.0 < begun));
            let is_possible = events.is_sorted_by_key(|event| event.0)
                && events.iter().all(|event| event.1.is_possible());
            ensure!(is_past && is_possible, "its input cannot be as it says");
            let is_bundled = |name| program::bundled_names().iter().any(|known| known == name);
            ensure!(launched.is_none_or(is_bundled), "it names no bundled program");
            Ok(Self {
                owner,
                machine: Snapshot::from_bytes(machine)?,
                progress: Progress {
                    frames,
                    in_frame,
                    typed: typed.to_vec().into(),
                    ..Progress::default()
                },
                launched: launched.map(Into::into),
                events,
            })
        };
        read().context("it is damaged")
    }
}

fn too_large() -> String {
    format!("a state holds at most {} MiB", LARGEST >> 20)
}

pub fn wrap(contents: &[u8]) -> Vec<u8> {
    let packed = lz4_flex::block::compress_prepend_size(contents);
    [MAGIC, &VERSION.to_le_bytes(), &crc32fast::hash(&packed).to_le_bytes(), &packed].concat()
}

pub fn unwrap(file: &[u8]) -> Result<Vec<u8>> {
    let mut rest = file.strip_prefix(MAGIC).context("it is not a save state")?;
    let mut number = || {
        let bytes = rest.split_off(..size_of::<u32>()).context("it is damaged: it is cut short")?;
        anyhow::Ok((u32::from_le_bytes(bytes.try_into()?), rest))
    };
    let (version, _) = number()?;
    ensure!(
        version == VERSION,
        "its format is version {version}, and this sd8516 reads version {VERSION}"
    );
    let ((checksum, checked), (size, packed)) = (number()?, number()?);
    ensure!(file.len() <= LARGEST, too_large());
    ensure!(
        crc32fast::hash(checked) == checksum,
        "it is damaged or cut short: its checksum is wrong"
    );
    ensure!(size as usize <= LARGEST, too_large());
    lz4_flex::block::decompress(packed, size as usize).context("it is damaged")
}
