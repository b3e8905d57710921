//! The guest's disk: one folder, which cap-std keeps it from leaving by `..`, an absolute path or a link.
//!
//! A file that holds something is never emptied. Its new contents go to a draft beside it, which takes its
//! place when it is closed. Meanwhile its name leads the guest to the draft.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use cap_std::fs::{Dir, File, OpenOptions};
use sd8516_machine::{Access, Digest, Disk, OpenFile};

/// The most that one run can add to the folder.
const BYTE_QUOTA: i64 = 256 << 20;
const FILE_QUOTA: i64 = 10_000;
const DRAFT_PREFIX: &str = ".sd8516-draft-";
/// Added to the name of a file whose writing a run did not finish.
const UNFINISHED: &str = "unfinished";

#[derive(Default)]
pub struct Folder {
    /// It is made when a file is first created in it. There is none for a user with no data directory.
    path: Option<PathBuf>,
    handles: BTreeMap<u8, Handle>,
    /// By the place of the file that each is to replace.
    drafts: BTreeMap<PathBuf, Draft>,
    added_bytes: i64,
    added_files: i64,
    /// The number of the guest's latest request, which goes back when time does.
    pub now: u64,
}

struct Handle {
    file: File,
    /// Its name with every link followed. `None` once the file has been removed or replaced.
    place: Option<PathBuf>,
    access: Access,
    /// [`Folder::now`] when it was opened.
    opened: u64,
}

struct Draft {
    path: PathBuf,
    /// Why some of it was not written.
    failure: Option<ErrorKind>,
}

impl Folder {
    pub fn move_to(&mut self, path: Option<PathBuf>) {
        if path != self.path {
            self.finish(false);
            self.path = path;
        }
    }

    /// Closes every file. Unless the program `has_ended` of its own accord, a draft is left beside its file.
    ///
    /// Gives a line for the user about each file that was not replaced.
    pub fn finish(&mut self, has_ended: bool) -> String {
        self.handles.clear();
        let mut notes = String::new();
        while let Some((place, draft)) = self.drafts.pop_first() {
            let aside = place.with_added_extension(UNFINISHED);
            let outcome = match has_ended {
                true => self.commit(&place, draft),
                false => self.root().and_then(|root| root.rename(draft.path, &root, &aside)),
            };
            notes += &match outcome {
                Ok(()) if has_ended => continue,
                Ok(()) => format!(
                    "note: {place:?} was still being written, so it is unchanged, and {aside:?} has the new part\n"
                ),
                Err(error) => {
                    format!("note: {place:?} could not be written, so it is unchanged: {error}\n")
                }
            };
        }
        notes
    }

    /// Makes the open files those of a machine that has jumped in time.
    ///
    /// One that has gone, or lacks what the guest had written, stays closed. Gives a line about each that was being written.
    pub fn reopen(&mut self, wanted: &[(u8, &OpenFile)]) -> String {
        let before = std::mem::take(&mut self.handles);
        let mut notes = String::new();
        for &(handle, file) in wanted {
            let mut writers =
                wanted.iter().filter(|(_, it)| it.access.write && it.name == file.name);
            let is_shared = writers.nth(1).is_some();
            let before = before.get(&handle).filter(|before| before.opened <= self.now);
            if let Err(error) = self.resume(handle, file, before, is_shared)
                && file.access.write
            {
                notes +=
                    &format!("note: the program cannot go on writing {:?}: {error}\n", file.name);
            }
        }
        let places: Vec<_> = self.drafts.keys().cloned().collect();
        for place in places {
            if !self.is_being_written(&place) {
                self.discard_draft(&place);
            }
        }
        notes
    }

    /// `before` is the handle, if it has been open ever since.
    fn resume(
        &mut self,
        handle: u8,
        file: &OpenFile,
        before: Option<&Handle>,
        is_shared: bool,
    ) -> io::Result<()> {
        let root = self.root()?;
        let place = root.canonicalize(&file.name)?;
        match (file.contents, before.filter(|before| before.place.as_ref() == Some(&place))) {
            (Some(contents), None) => self.recover(&root, &place, contents)?,
            (Some(contents), Some(before)) if !is_shared => {
                self.shorten(&before.file, contents.length)?
            }
            _ => {}
        }
        let read = file.access.read || file.contents.is_some();
        let access =
            Access { read, truncate: false, create: false, create_new: false, ..file.access };
        self.open(handle, &file.name, access)?;
        self.seek(handle, SeekFrom::Start(file.position)).map(drop)
    }

    /// Makes `place` lead the guest to `contents`, from its draft, what a run left aside, or the file itself.
    fn recover(&mut self, root: &Dir, place: &Path, contents: Digest) -> io::Result<()> {
        let starts_so = |path: &Path| {
            let mut found = Digest::default();
            let mut read = || io::copy(&mut root.open(path)?.take(contents.length), &mut found);
            root.is_file(path) && read().is_ok() && found == contents
        };
        if let Some(draft) = self.drafts.get(place).filter(|draft| starts_so(&draft.path)) {
            let file = root.open_with(&draft.path, OpenOptions::new().write(true))?;
            return self.shorten(&file, contents.length);
        }
        let aside = place.with_added_extension(UNFINISHED);
        let source = [&*aside, place].into_iter().find(|path| starts_so(path));
        let source =
            source.ok_or(io::Error::other("what it had written is no longer on the disk"))?;
        self.discard_draft(place);
        match root.metadata(source)?.len() == contents.length {
            true if source == place => {}
            true => root.rename(source, root, self.begin_draft(root, place)?)?,
            false => {
                let mut draft = root.create(self.begin_draft(root, place)?)?;
                let mut written = root.open(source)?.take(contents.length);
                self.added_bytes += io::copy(&mut written, &mut draft)? as i64;
            }
        }
        Ok(())
    }

    /// Cuts off what a forgotten future added.
    fn shorten(&mut self, file: &File, length: u64) -> io::Result<()> {
        let old = file.metadata()?.len();
        self.added_bytes -= old.saturating_sub(length) as i64;
        file.set_len(length.min(old))
    }

    fn root(&self) -> io::Result<Dir> {
        Dir::open_ambient_dir(self.folder()?, cap_std::ambient_authority())
    }

    fn folder(&self) -> io::Result<&Path> {
        self.path.as_deref().ok_or(ErrorKind::PermissionDenied.into())
    }

    fn handle(&mut self, handle: u8) -> io::Result<&mut Handle> {
        self.handles.get_mut(&handle).ok_or(ErrorKind::InvalidInput.into())
    }

    fn handles_on<'a>(&'a mut self, place: &'a Path) -> impl Iterator<Item = &'a mut Handle> {
        self.handles.values_mut().filter(move |handle| handle.place.as_deref() == Some(place))
    }

    fn is_being_written(&mut self, place: &Path) -> bool {
        self.handles_on(place).any(|handle| handle.access.write)
    }

    fn begin_draft(&mut self, root: &Dir, place: &Path) -> io::Result<PathBuf> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let old = root.metadata(place)?;
        if !old.is_file() {
            return Err(ErrorKind::PermissionDenied.into());
        }
        // A file that may not be written may not be replaced either.
        root.open_with(place, OpenOptions::new().write(true))?;
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        let path = place.with_file_name(format!("{DRAFT_PREFIX}{}-{number}", std::process::id()));
        root.create(&path)?.set_permissions(old.permissions())?;
        self.added_files += 1;
        self.drafts.insert(place.into(), Draft { path: path.clone(), failure: None });
        Ok(path)
    }

    fn commit(&mut self, place: &Path, draft: Draft) -> io::Result<()> {
        let root = self.root()?;
        match draft.failure {
            None => self.releasing(&root, place, |root| root.rename(&draft.path, root, place)),
            Some(kind) => self.delete(&root, &draft.path).and(Err(kind.into())),
        }
    }

    fn discard_draft(&mut self, place: &Path) {
        if let (Some(draft), Ok(root)) = (self.drafts.remove(place), self.root()) {
            _ = self.delete(&root, &draft.path);
        }
    }

    fn delete(&mut self, root: &Dir, name: &Path) -> io::Result<()> {
        self.releasing(root, name, |root| root.remove_file(name))
    }

    /// Does something that makes an end of the file called `name`, and gives its room back.
    fn releasing(
        &mut self,
        root: &Dir,
        name: &Path,
        act: impl FnOnce(&Dir) -> io::Result<()>,
    ) -> io::Result<()> {
        let old = root.symlink_metadata(name);
        act(root)?;
        if let Ok(old) = old {
            self.added_bytes -= old.len() as i64;
            self.added_files -= 1;
        }
        Ok(())
    }

    /// Forgets the draft and the name of a file that has been removed or replaced.
    fn orphan(&mut self, place: Option<&Path>) {
        if let Some(place) = place {
            self.discard_draft(place);
            self.handles_on(place).for_each(|handle| handle.place = None);
        }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.finish(false);
    }
}

/// Where `name` is, if it is a file and no link to one.
fn own_place(root: &Dir, name: &str) -> Option<PathBuf> {
    root.symlink_metadata(name).ok().filter(|found| found.is_file())?;
    root.canonicalize(name).ok()
}

impl Disk for Folder {
    fn open(&mut self, handle: u8, name: &str, access: Access) -> io::Result<()> {
        let creates = access.create || access.create_new;
        if creates {
            std::fs::create_dir_all(self.folder()?)?;
        }
        let root = self.root()?;
        let old = root.metadata(name).ok();
        let mut path = PathBuf::from(name);
        match &old {
            // Opening a pipe or a device could wait for ever.
            Some(old) if !old.is_file() => return Err(ErrorKind::PermissionDenied.into()),
            Some(_) if access.create_new => return Err(ErrorKind::AlreadyExists.into()),
            Some(old) => {
                let place = root.canonicalize(name)?;
                if let Some(draft) = self.drafts.get(&place) {
                    path.clone_from(&draft.path);
                } else if access.truncate && access.write && !access.append && old.len() > 0 {
                    path = self.begin_draft(&root, &place)?;
                }
            }
            None if creates && self.added_files >= FILE_QUOTA => {
                return Err(ErrorKind::QuotaExceeded.into());
            }
            None => {}
        }
        let emptied = root.metadata(&path).ok().filter(|_| access.truncate);
        let mut options = OpenOptions::new();
        options.read(access.read).write(access.write).append(access.append);
        options.truncate(access.truncate).create(access.create).create_new(access.create_new);
        let file = root.open_with(path, &options)?;
        self.added_bytes -= emptied.map_or(0, |emptied| emptied.len() as i64);
        self.added_files += i64::from(old.is_none());
        self.handles.insert(
            handle,
            Handle { file, place: root.canonicalize(name).ok(), access, opened: self.now },
        );
        Ok(())
    }

    fn close(&mut self, handle: u8) -> io::Result<()> {
        let place = self.handles.remove(&handle).ok_or(ErrorKind::InvalidInput)?.place;
        let finished = place.filter(|place| !self.is_being_written(place));
        match finished.and_then(|place| self.drafts.remove_entry(&place)) {
            Some((place, draft)) => self.commit(&place, draft),
            None => Ok(()),
        }
    }

    fn read(&mut self, handle: u8, mut buffer: &mut [u8]) -> io::Result<usize> {
        let mut wanted = (&self.handle(handle)?.file).take(buffer.len() as u64);
        Ok(io::copy(&mut wanted, &mut buffer)? as usize)
    }

    fn write(&mut self, handle: u8, bytes: &[u8]) -> io::Result<()> {
        let Handle { file, place, access, .. } =
            self.handles.get_mut(&handle).ok_or(ErrorKind::InvalidInput)?;
        let length = file.metadata()?.len();
        let start = if access.append { length } else { file.stream_position()? };
        let growth = start.saturating_add(bytes.len() as u64).saturating_sub(length);
        let written = if growth > 0 && self.added_bytes.saturating_add_unsigned(growth) > BYTE_QUOTA
        {
            Err(ErrorKind::QuotaExceeded.into())
        } else {
            self.added_bytes += growth as i64;
            file.write_all(bytes)
        };
        written.inspect_err(|error| {
            if let Some(draft) = place.as_ref().and_then(|place| self.drafts.get_mut(place)) {
                draft.failure = Some(error.kind());
            }
        })
    }

    fn seek(&mut self, handle: u8, to: SeekFrom) -> io::Result<u64> {
        self.handle(handle)?.file.seek(to)
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        let root = self.root()?;
        let place = own_place(&root, name);
        self.delete(&root, name.as_ref())?;
        self.orphan(place.as_deref());
        Ok(())
    }

    fn rename(&mut self, from: &str, to: &str) -> io::Result<()> {
        let root = self.root()?;
        let (moved, replaced) = (own_place(&root, from), own_place(&root, to));
        if moved == replaced {
            return root.rename(from, &root, to);
        }
        self.releasing(&root, to.as_ref(), |root| root.rename(from, root, to))?;
        self.orphan(replaced.as_deref());
        if let (Some(old), Some(new)) = (moved, own_place(&root, to)) {
            self.handles_on(&old).for_each(|handle| handle.place = Some(new.clone()));
            if let Some(draft) = self.drafts.remove(&old) {
                self.drafts.insert(new, draft);
            }
        }
        Ok(())
    }

    fn list(&mut self) -> io::Result<Vec<String>> {
        if !self.folder()?.exists() {
            return Ok(Vec::new());
        }
        let entries = self.root()?.entries()?.collect::<io::Result<Vec<_>>>()?;
        let names = entries.iter().filter_map(|entry| entry.file_name().into_string().ok());
        Ok(names.filter(|name| !name.starts_with(DRAFT_PREFIX)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const READ: Access = Access {
        read: true,
        write: false,
        create: false,
        truncate: false,
        append: false,
        create_new: false,
    };
    const WRITE: Access = Access { read: false, write: true, create: true, truncate: true, ..READ };

    /// Its file `save` holds `old`, and handle 3 has begun to put `new` there.
    fn saving() -> (Folder, tempfile::TempDir) {
        let (mut disk, folder) = (Folder::default(), tempfile::tempdir().unwrap());
        std::fs::write(folder.path().join("save"), "old").unwrap();
        disk.move_to(Some(folder.path().into()));
        disk.open(3, "save", WRITE).unwrap();
        disk.write(3, b"new").unwrap();
        (disk, folder)
    }

    /// To when handle 3 had written `text` to `save`.
    fn go_back(disk: &mut Folder, text: &str) -> String {
        let mut contents = Digest::default();
        contents.toggle(0, text.as_bytes());
        let (position, contents) = (contents.length, Some(contents));
        disk.now = 0;
        disk.reopen(&[(3, &OpenFile { name: "save".into(), access: WRITE, position, contents })])
    }

    #[test]
    fn going_back_into_a_save_goes_on_from_what_it_had_written_or_not_at_all() {
        for (closes, later, expected) in [
            (false, None, "save=n!"),
            (true, None, "save=n!"),
            (true, Some((b"next", false)), "save=n!"),
            (true, Some((b"else", false)), "save=n!"),
            (true, Some((b"else", true)), "save=else"),
        ] {
            let (mut disk, folder) = saving();
            disk.now = 1;
            if closes {
                disk.close(3).unwrap();
            }
            if let Some((text, closes)) = later {
                disk.open(3, "save", WRITE).and_then(|()| disk.write(3, text)).unwrap();
                if closes {
                    disk.close(3).unwrap();
                }
            }
            let works = [
                go_back(&mut disk, "n").is_empty(),
                disk.write(3, b"!").is_ok(),
                disk.close(3).is_ok(),
            ];
            assert_eq!(
                (works, files(&folder)),
                ([expected == "save=n!"; 3], vec![expected.into()])
            );
        }
    }

    fn files(folder: &tempfile::TempDir) -> Vec<String> {
        let describe = |path: PathBuf| {
            format!(
                "{}={}",
                path.file_name().unwrap().display(),
                std::fs::read_to_string(&path).unwrap()
            )
        };
        let mut files: Vec<_> =
            folder.path().read_dir().unwrap().map(|it| describe(it.unwrap().path())).collect();
        files.sort();
        files
    }

    #[test]
    fn the_guest_sees_its_new_file_at_once_and_the_host_when_it_is_closed() {
        let (mut disk, folder) = saving();
        let mut seen = [0; 3];
        disk.open(4, "./save", READ).unwrap();
        disk.read(4, &mut seen).unwrap();
        assert_eq!((&seen, disk.list().unwrap()), (b"new", vec!["save".into()]));
        assert_eq!(files(&folder)[1], "save=old");
        disk.close(3).unwrap();
        assert_eq!(files(&folder), ["save=new"]);
    }

    #[test]
    fn a_draft_follows_its_file_when_that_is_renamed_or_removed() {
        let (mut disk, folder) = saving();
        disk.rename("save", "other").unwrap();
        disk.close(3).unwrap();
        assert_eq!(files(&folder), ["other=new"]);
        let (mut disk, folder) = saving();
        disk.remove("save").unwrap();
        disk.close(3).unwrap();
        assert_eq!(files(&folder), [""; 0]);
    }

    #[test]
    fn a_run_that_is_stopped_keeps_both_and_a_loaded_state_finishes_the_job() {
        let (mut disk, folder) = saving();
        assert!(disk.finish(false).contains("still being written"));
        assert_eq!(files(&folder), ["save.unfinished=new", "save=old"]);
        assert_eq!(go_back(&mut disk, "new"), "");
        disk.write(3, b"er").unwrap();
        assert_eq!((disk.finish(true), files(&folder)), (String::new(), vec!["save=newer".into()]));
    }

    #[test]
    fn a_save_that_passes_the_quota_leaves_the_old_one_and_gives_its_room_back() {
        let (mut disk, folder) = saving();
        disk.seek(3, SeekFrom::Start(BYTE_QUOTA as u64 - 1)).unwrap();
        disk.write(3, b"x").unwrap();
        assert_eq!(disk.write(3, b"x").unwrap_err().kind(), ErrorKind::QuotaExceeded);
        assert_eq!(disk.close(3).unwrap_err().kind(), ErrorKind::QuotaExceeded);
        assert_eq!(
            (files(&folder), disk.added_bytes, disk.added_files),
            (vec!["save=old".into()], 0, 0)
        );
        disk.added_files = FILE_QUOTA;
        assert_eq!(disk.open(3, "more", WRITE).unwrap_err().kind(), ErrorKind::QuotaExceeded);
    }
}
