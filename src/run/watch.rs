//! `--watch`: builds the program again, on another thread, whenever something that it is made of changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::program::Built;
use super::{Guest, Options};
use crate::messages::{one_line, render, tell};
use crate::signals;

/// An editor saves in several steps. It is taken to have finished after this long without one.
const QUIET: Duration = Duration::from_millis(10);
/// A file that never stops changing does not hold a build up for longer than this.
const MOST_DELAY: Duration = Duration::from_millis(500);

/// A program that has been built.
pub struct Edition {
    pub guest: Guest,
    /// Set once there is a newer one.
    pub is_outdated: Arc<AtomicBool>,
}

pub struct Watcher {
    builds: Receiver<Result<Edition, String>>,
    ready: Option<Edition>,
    /// The messages of the last build, if it failed.
    pub failure: Option<String>,
}

impl Watcher {
    /// Begins the first build.
    pub fn start(options: &Options, flags: sd8516_driver::Options) -> Result<Self> {
        let is_file = |path: &PathBuf| path.is_file() || path.is_dir();
        ensure!(!options.files.is_empty(), "--watch needs files or a folder to watch");
        if let Some(path) = options.files.iter().find(|path| !is_file(path)) {
            bail!("cannot watch {}: it is not a file or a folder", path.display());
        }
        let mut sources = Sources::new()?;
        sources.follow(&options.files);
        let (sender, builds) = mpsc::channel();
        let options = options.clone();
        std::thread::spawn(move || keep_building(&options, &flags, sources, &sender));
        Ok(Self { builds, ready: None, failure: None })
    }

    /// Whether a new program is waiting to be run.
    pub fn has_news(&mut self) -> bool {
        while let Ok(build) = self.builds.try_recv() {
            self.receive(build);
        }
        self.ready.is_some()
    }

    /// Waits for the next program that builds. `None` if a signal comes first.
    pub fn next_edition(&mut self) -> Option<Edition> {
        while signals::status().is_none() {
            if self.has_news() {
                return self.ready.take();
            }
            match self.builds.recv_timeout(signals::PATIENCE) {
                Ok(build) => self.receive(build),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
            }
        }
        None
    }

    fn receive(&mut self, build: Result<Edition, String>) {
        match build {
            Ok(edition) => (self.ready, self.failure) = (Some(edition), None),
            Err(messages) => self.failure = Some(messages),
        }
    }
}

fn keep_building(
    options: &Options,
    flags: &sd8516_driver::Options,
    mut sources: Sources,
    builds: &Sender<Result<Edition, String>>,
) -> Option<()> {
    let mut last: Option<Result<_, String>> = None;
    let mut change = Change::Source;
    let mut is_outdated = Arc::<AtomicBool>::default();
    loop {
        let Built { guest, messages, sources: read } = Guest::build(options, flags.clone());
        let guest = guest.map_err(|error| messages.clone() + &render(&error));
        // A build that fails may stop before it has read all that it depends on.
        if guest.is_ok() {
            sources.paths.clear();
        }
        sources.follow(&[&read[..], &options.files].concat());
        let outcome = guest.as_ref().map(|guest| guest.program.clone()).map_err(String::clone);
        if change == Change::Source || last.as_ref() != Some(&outcome) {
            tell(outcome.as_ref().err().unwrap_or(&messages));
            let edition = guest.map(|guest| {
                std::mem::take(&mut is_outdated).store(true, Ordering::Relaxed);
                Edition { guest, is_outdated: is_outdated.clone() }
            });
            builds.send(edition).ok()?;
        }
        change = sources.wait(outcome.is_err())?;
        last = Some(outcome);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    /// Something that the last build did not read, which restarts the game only if it makes a difference.
    Nearby,
    Source,
}

/// Folders are watched rather than files, since many editors save by putting a new file in the old one's place.
struct Sources {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<notify::Event>>,
    /// The files that were read and the folders that were listed.
    paths: BTreeSet<PathBuf>,
}

impl Sources {
    fn new() -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let watcher = notify::recommended_watcher(sender).context("cannot watch files")?;
        Ok(Self { watcher, events, paths: BTreeSet::new() })
    }

    fn follow(&mut self, paths: &[PathBuf]) {
        // A link and the file that it leads to can each be replaced.
        let itself = |path: &Path| {
            let path = std::path::absolute(path).ok()?;
            Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
        };
        let found = paths.iter().flat_map(|path| [itself(path), path.canonicalize().ok()]);
        self.paths.extend(found.flatten());
        let folders =
            self.paths.iter().map(|path| if path.is_dir() { Some(&**path) } else { path.parent() });
        // A folder that was made anew has lost its watch, so all are asked for again.
        for folder in folders.flatten().filter(|folder| folder.exists()).collect::<BTreeSet<_>>() {
            if let Err(error) = self.watcher.watch(folder, RecursiveMode::NonRecursive) {
                let warning = format!("warning: cannot watch {}: {error}", folder.display());
                tell(&(one_line(&warning) + "\n"));
            }
        }
    }

    /// `has_failed` makes any new file count, since it may be the one that was missing.
    fn wait(&self, has_failed: bool) -> Option<Change> {
        let mut events = self.events.iter().flatten();
        let mut change = events.find_map(|event| self.judge(&event, has_failed))?;
        let (first, mut latest) = (Instant::now(), Instant::now());
        while let Ok(event) = self.events.recv_timeout(QUIET.saturating_sub(latest.elapsed())) {
            if let Some(more) = event.ok().and_then(|event| self.judge(&event, has_failed)) {
                (change, latest) = (change.max(more), Instant::now());
            }
            if first.elapsed() > MOST_DELAY {
                break;
            }
        }
        Some(change)
    }

    fn judge(&self, event: &notify::Event, has_failed: bool) -> Option<Change> {
        let changes_listing = match event.kind {
            _ if event.need_rescan() => return Some(Change::Nearby),
            EventKind::Access(AccessKind::Close(AccessMode::Write)) => false,
            EventKind::Access(_) => return None,
            EventKind::Create(_)
            | EventKind::Remove(_)
            | EventKind::Modify(ModifyKind::Name(_)) => true,
            _ => false,
        };
        let judge = |path: &PathBuf| {
            let name = path.file_name()?.as_encoded_bytes();
            let is_listed = changes_listing && self.paths.contains(path.parent()?);
            let is_scratch = name.starts_with(b".") || name.ends_with(b"~");
            match self.paths.contains(path) && !path.is_dir() {
                true => Some(Change::Source),
                false => ((is_listed || has_failed) && !is_scratch).then_some(Change::Nearby),
            }
        };
        event.paths.iter().filter_map(judge).max()
    }
}
