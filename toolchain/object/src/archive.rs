//! Static libraries, in the `ar` format of GNU and LLVM.

use object::read::archive::{ArchiveFile, ArchiveOffset};
use rustc_hash::FxHashMap;

use crate::{Detail, Error, FileKind, Object, elf};

const HEADER_SIZE: usize = 60;

/// An archive whose members are parsed only when they are asked for.
pub struct Archive<'a> {
    bytes: &'a [u8],
    file: ArchiveFile<'a>,
    /// The first member that defines each symbol.
    index: FxHashMap<&'a [u8], u64>,
    /// The same, for an archive that was made without an index.
    scanned: FxHashMap<String, u64>,
}

impl<'a> Archive<'a> {
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let file = ArchiveFile::parse(bytes)?;
        let mut archive =
            Self { bytes, file, index: FxHashMap::default(), scanned: FxHashMap::default() };
        if let Some(symbols) = file.symbols()? {
            archive.index.reserve(symbols.size_hint().0);
            for symbol in symbols {
                let symbol = symbol?;
                archive.index.entry(symbol.name()).or_insert(symbol.offset().0);
            }
        }
        if archive.index.is_empty() {
            for member in archive.members()? {
                for symbol in archive.member(member, Detail::Outline)?.1.exports() {
                    archive.scanned.entry(symbol.name.clone()).or_insert(member);
                }
            }
        }
        Ok(archive)
    }

    /// Every member, as a key for [`Archive::member`].
    pub fn members(&self) -> Result<Vec<u64>, Error> {
        let header = |header: &object::archive::Header| {
            std::ptr::from_ref(header).addr() - self.bytes.as_ptr().addr()
        };
        let mut members = Vec::new();
        for member in self.file.members() {
            members.extend(member?.header().map(|found| header(found) as u64));
        }
        Ok(members)
    }

    /// The member that defines `symbol`.
    pub fn find(&self, symbol: &str) -> Option<u64> {
        self.index.get(symbol.as_bytes()).or_else(|| self.scanned.get(symbol)).copied()
    }

    /// A member's name and contents.
    pub fn member(&self, member: u64, detail: Detail) -> Result<(String, Object), Error> {
        let member = self.file.member(ArchiveOffset(member))?;
        let name = String::from_utf8_lossy(member.name()).into_owned();
        let (object, _) = elf::read(member.data(self.bytes)?, FileKind::Object, detail)
            .map_err(|error| Error(format!("{name}: {error}")))?;
        Ok((name, object))
    }

    /// Makes an archive of named objects, with an index.
    pub fn write(members: &[(String, Object)]) -> Result<Vec<u8>, Error> {
        let (mut names, mut body) = (Vec::new(), Vec::new());
        let (mut offsets, mut symbols) = (Vec::new(), Vec::new());
        for (name, object) in members {
            for symbol in object.exports() {
                offsets.push(body.len());
                symbols.extend(symbol.name.bytes().chain([0]));
            }
            push_member(&mut body, &format!("/{}", names.len()), &object.to_bytes()?);
            names.extend(name.replace('/', "-").bytes().chain(*b"/\n"));
        }
        let index_size = 4 + 4 * offsets.len() + symbols.len();
        let mut archive = object::archive::MAGIC.to_vec();
        let body_start = archive.len()
            + 2 * HEADER_SIZE
            + index_size.next_multiple_of(2)
            + names.len().next_multiple_of(2);
        let words =
            std::iter::once(offsets.len()).chain(offsets.iter().map(|offset| body_start + offset));
        let index: Vec<u8> =
            words.flat_map(|word| (word as u32).to_be_bytes()).chain(symbols).collect();
        push_member(&mut archive, "/", &index);
        push_member(&mut archive, "//", &names);
        archive.extend(body);
        Ok(archive)
    }
}

fn push_member(archive: &mut Vec<u8>, name: &str, contents: &[u8]) {
    archive.extend(
        format!("{name:<16}{0:<12}{0:<6}{0:<6}{1:<8}{2:<10}`\n", 0, 644, contents.len()).bytes(),
    );
    archive.extend(contents);
    archive.resize(archive.len().next_multiple_of(2), b'\n');
}
