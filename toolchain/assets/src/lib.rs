//! Converts pictures, maps, sounds and music into data for a program. `docs/assets.md` has the rules.
//!
//! Pixels, cells and samples go straight into an object file, so a large asset costs the compiler nothing.
//! Only the small records that describe them are written as C.

mod asset;
mod font;
mod image;
mod music;
mod output;
mod palette;
mod picture;
mod settings;
mod sound;
mod tiled;
mod wav;

use std::path::{Path, PathBuf};

pub use asset::c_name;
use asset::{Asset, Kind};
pub use output::Converted;
use output::Output;
use palette::Palette;
use picture::Pictures;
pub use settings::FILE_NAME as SETTINGS_FILE;
use settings::Settings;

/// The generated files that programs include.
pub const C_HEADER: &str = "assets.h";
pub const ASSEMBLY_HEADER: &str = "assets.inc";
/// What [`C_HEADER`] includes.
pub const LIBRARY_HEADER: &str = "sd8516.h";

/// Why a file was refused.
#[derive(Debug)]
pub struct Error {
    pub path: PathBuf,
    /// The byte at fault, in the file as [`decode_text`] gives it.
    pub offset: Option<usize>,
    pub message: String,
}

impl Error {
    fn new(path: &Path, message: impl ToString) -> Self {
        Self { path: path.to_owned(), offset: None, message: message.to_string() }
    }

    fn at(path: &Path, offset: usize, message: impl ToString) -> Self {
        Self { offset: Some(offset), ..Self::new(path, message) }
    }
}

type Result<T> = std::result::Result<T, Error>;

/// Whether [`convert`] takes a file of this name.
pub fn is_asset(path: &Path) -> bool {
    Kind::of(path).is_some() || settings::is_named(path)
}

/// Converts the assets at `paths`. Every file that is opened is added to `files_read`, even on failure.
///
/// An asset is refused if it would get a name that `is_reserved`, as those of [`LIBRARY_HEADER`] should be.
pub fn convert(
    paths: &[PathBuf],
    files_read: &mut Vec<PathBuf>,
    is_reserved: &dyn Fn(&str) -> bool,
) -> Result<Converted> {
    let mut files = Files { read: files_read };
    let settings = Settings::read(paths, &mut files)?;
    let assets = Asset::all(paths, &settings)?;
    let mut converter = Converter {
        files,
        pictures: Pictures::default(),
        palette: Palette::automatic(settings.colours),
        output: Output::new(is_reserved),
    };
    converter.convert(&assets)?;
    Ok(converter.output.finish())
}

/// A text file in any encoding, without its byte-order mark.
pub fn decode_text(bytes: Vec<u8>) -> String {
    let bytes = sd8516_diagnostics::without_utf16(bytes.into());
    String::from_utf8_lossy(&bytes).trim_start_matches('\u{FEFF}').to_owned()
}

/// Reads files, and remembers which.
struct Files<'a> {
    read: &'a mut Vec<PathBuf>,
}

impl Files<'_> {
    fn bytes(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.read.push(path.to_owned());
        sd8516_diagnostics::read_source(path)
            .map_err(|error| Error::new(path, format!("cannot be read: {error}")))
    }

    fn text(&mut self, path: &Path) -> Result<String> {
        self.bytes(path).map(decode_text)
    }
}

/// What the conversions of one program's assets share.
struct Converter<'a> {
    files: Files<'a>,
    pictures: Pictures,
    palette: Palette,
    output: Output<'a>,
}

impl Converter<'_> {
    fn convert(&mut self, assets: &[Asset]) -> Result<()> {
        let of_kind = |kind| assets.iter().filter(move |asset| asset.kind == kind);
        for asset in of_kind(Kind::Palette) {
            self.output.begin(&asset.path);
            self.output.claim("palette_png")?;
            self.palette = Palette::from_picture(&self.picture(&asset.path)?)?;
        }
        // Maps come before pictures, because a tileset says how its picture is cut.
        let mut maps = tiled::Shared::default();
        for kind in [Kind::Map, Kind::Image, Kind::Font, Kind::Sound, Kind::Music] {
            for asset in of_kind(kind) {
                self.output.begin(&asset.path);
                match kind {
                    Kind::Map => self.map(asset, &mut maps)?,
                    Kind::Image => self.image(asset, maps.cut_of(&asset.path))?,
                    Kind::Font => self.font(asset)?,
                    Kind::Sound => self.sound(asset)?,
                    _ => self.music(asset)?,
                }
            }
        }
        maps.write(&mut self.output)?;
        self.palette.write(&mut self.output);
        Ok(())
    }

    fn picture(&mut self, path: &Path) -> Result<picture::Picture> {
        self.pictures.read(path, &mut self.files)
    }
}
