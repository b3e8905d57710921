//! Finds the sources and assets of a project folder.

use std::path::{Path, PathBuf};

use sd8516_assets as assets;
use walkdir::WalkDir;

use crate::input::has_extension;
use crate::{Error, Result, editor, files};

const HEADER_EXTENSIONS: [&str; 2] = ["h", "inc"];
const SOURCE_FOLDER: &str = "src";
pub(crate) const ASSET_FOLDER: &str = "assets";

/// What a folder stands for in a build. Each list is in order of name.
#[derive(Debug, Default)]
pub struct Folder {
    pub sources: Vec<PathBuf>,
    /// With their settings file.
    pub assets: Vec<PathBuf>,
    /// The folders in which a new file could change these lists.
    pub listed: Vec<PathBuf>,
    headers: Vec<PathBuf>,
}

impl Folder {
    pub const SOURCE_EXTENSIONS: [&str; 5] = ["c", "sda", "asm", "s", "ll"];

    pub fn is_source(path: &Path) -> bool {
        has_extension(path, &Self::SOURCE_EXTENSIONS) && !path.is_dir()
    }

    /// Whether the sources in a folder plainly belong together.
    pub fn is_project(path: &Path) -> bool {
        [ASSET_FOLDER, SOURCE_FOLDER, editor::FLAGS_FILE, "main.c", "main.sda"]
            .iter()
            .any(|name| path.join(name).exists())
    }

    /// What is in a folder and not hidden, in order of name.
    pub fn entries(path: &Path) -> Result<Vec<PathBuf>> {
        Self::default().list(path, 1)
    }

    /// Whether `path` is a folder of assets, and not a whole project.
    pub(crate) fn is_for_assets(path: &Path) -> bool {
        path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(ASSET_FOLDER))
            && path.is_dir()
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut folder = Self::default();
        if Self::is_for_assets(path) {
            folder.add_assets(path)?;
            return Ok(folder);
        }
        let mut loose = Vec::new();
        for entry in folder.list(path, 1)? {
            if Self::is_for_assets(&entry) {
                folder.add_assets(&entry)?;
            } else if entry.ends_with(SOURCE_FOLDER) && entry.is_dir() {
                let files = folder.list(&entry, usize::MAX)?;
                files.into_iter().for_each(|file| folder.add_if_source(file));
            } else if assets::is_asset(&entry) {
                loose.push(entry);
            } else {
                folder.add_if_source(entry);
            }
        }
        folder.add_named(loose);
        Ok(folder)
    }

    /// All that is not hidden, down to `depth`.
    fn list(&mut self, path: &Path, depth: usize) -> Result<Vec<PathBuf>> {
        self.listed.push(path.to_owned());
        let walk = WalkDir::new(path).min_depth(1).max_depth(depth).sort_by_file_name();
        let is_shown =
            |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        let mut paths = Vec::new();
        for entry in walk.into_iter().filter_entry(is_shown) {
            let entry = entry.map_err(|error| {
                let folder = error.path().unwrap_or(path).display().to_string();
                let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
                Error::new(format!("cannot read {folder}: {cause}"))
            })?;
            if entry.file_type().is_dir() && entry.depth() < depth {
                self.listed.push(entry.path().to_owned());
            }
            paths.push(entry.into_path());
        }
        Ok(paths)
    }

    fn add_if_source(&mut self, path: PathBuf) {
        if Self::is_source(&path) {
            self.sources.push(path);
        } else if has_extension(&path, &HEADER_EXTENSIONS) {
            self.headers.push(path);
        }
    }

    fn add_assets(&mut self, path: &Path) -> Result<()> {
        let files = self.list(path, usize::MAX)?;
        self.assets
            .extend(files.into_iter().filter(|file| assets::is_asset(file) && !file.is_dir()));
        Ok(())
    }

    /// Screenshots and recordings land beside the sources too, so a file there must be named to count.
    fn add_named(&mut self, loose: Vec<PathBuf>) {
        if loose.is_empty() {
            return;
        }
        let is_settings = |path: &&PathBuf| path.ends_with(assets::SETTINGS_FILE);
        let texts =
            self.sources.iter().chain(&self.headers).chain(loose.iter().filter(is_settings));
        let mut text: Vec<u8> =
            texts.flat_map(|path| files::read(path).unwrap_or_default()).collect();
        text.make_ascii_lowercase();
        let is_inside_name = |at: usize| {
            text[..at]
                .last()
                .is_some_and(|&before| before.is_ascii_alphanumeric() || before == b'_')
        };
        let mentions =
            |word: &[u8]| memchr::memmem::find_iter(&text, word).any(|at| !is_inside_name(at));
        let uses_assets = [assets::C_HEADER, assets::ASSEMBLY_HEADER]
            .iter()
            .any(|name| mentions(name.as_bytes()));
        for path in loose {
            let (name, file) = (assets::c_name(&path), path.file_name().unwrap_or_default());
            let heading = [file.to_ascii_lowercase().as_encoded_bytes(), b"\"]"].concat();
            let is_for_all = name == "palette_png" || name == "assets_toml";
            if uses_assets && (is_for_all || mentions(name.as_bytes()) || mentions(&heading)) {
                self.assets.push(path);
            }
        }
    }
}
