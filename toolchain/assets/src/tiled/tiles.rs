//! A map's tilesets, joined into the one run of tiles that the PPU draws from.

use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::Shared;
use super::cells::Cell;
use super::document::Element;
use super::properties::Properties;
use crate::output::Output;
use crate::picture::{Cut, Frame, Picture, Rgb, identity};
use crate::{Converter, Result};

/// A cell has 14 bits for its tile, and two for flips.
const MOST_TILES: usize = 1 << 14;
const MOST_TILESETS: usize = 256;
const FLIP_X: u16 = 1 << 14;
const FLIP_Y: u16 = 1 << 15;

#[derive(Clone, Default)]
pub(super) struct Tile {
    /// False for a number that no tileset gives.
    exists: bool,
    /// Empty unless it has the size of the map's cells.
    pixels: Vec<u8>,
    pub class: Option<String>,
    pub properties: Properties,
    flags: u32,
    /// Which point of an object that shows this tile is its position, in halves from the top left.
    pub anchor: [u8; 2],
    /// Tiles, and for how many milliseconds each is shown.
    animation: Vec<(usize, u16)>,
    is_transposed: bool,
}

pub(super) struct Tiles {
    pub width: usize,
    pub height: usize,
    /// By number. Tile 0 is empty.
    tiles: Vec<Tile>,
    /// The first tile of each tileset that has its own file.
    pub firsts: FxHashMap<PathBuf, usize>,
    /// The PPU cannot rotate, so a tile that is rotated gets a transposed copy.
    transposed: FxHashMap<usize, usize>,
    /// The bytes of all tiles and frames so far, with any that were replaced.
    size: usize,
}

/// C expressions for the parts of a `Level`.
pub(super) struct Written {
    pub pixels: String,
    pub flags: String,
    pub properties: String,
    pub animations: String,
}

impl Tiles {
    pub fn read(map: &Element, converter: &mut Converter, shared: &mut Shared) -> Result<Self> {
        let [width, height] = ["tilewidth", "tileheight"].map(|name| map.required::<usize>(name));
        let (width, height) = (width?, height?);
        if ![width, height].iter().all(|side| (1..=255).contains(side)) {
            return Err(map.error("a tile's sides have from 1 to 255 pixels"));
        }
        let (firsts, transposed) = Default::default();
        let empty = Tile { exists: true, ..Tile::default() };
        let mut tiles = Self { width, height, tiles: vec![empty], firsts, transposed, size: 0 };
        if let Some(extra) = map.all("tileset").nth(MOST_TILESETS) {
            return Err(extra.error(format!("a map has at most {MOST_TILESETS} tilesets")));
        }
        let mut previous = 0;
        for reference in map.all("tileset") {
            let first = reference.required::<u32>("firstgid")? as usize;
            if first <= std::mem::replace(&mut previous, first) {
                return Err(reference.error("this tileset's numbers overlap those before it"));
            }
            let Some(path) = reference.path("source") else {
                tiles.add_tileset(reference, first, converter, shared)?;
                continue;
            };
            let tileset = Element::read(&path, "tileset", &mut converter.files)?;
            tiles.add_tileset(&tileset, first, converter, shared)?;
            tiles.firsts.insert(identity(&path), first);
        }
        Ok(tiles)
    }

    fn add_tileset(
        &mut self,
        tileset: &Element,
        first: usize,
        converter: &mut Converter,
        shared: &mut Shared,
    ) -> Result<()> {
        // A tileset whose picture has grown since the map was saved gives way to the next.
        self.tiles.truncate(first);
        let alignment = tileset.get("objectalignment").unwrap_or_default();
        let halves =
            |low, high| 1 + u8::from(alignment.contains(high)) - u8::from(alignment.contains(low));
        let anchor = match alignment {
            "" | "unspecified" => [0, 2],
            _ => [halves("left", "right"), halves("top", "bottom")],
        };

        if let Some(picture) = picture_in(tileset, converter)? {
            let size =
                |name| tileset.required::<std::num::NonZeroU16>(name).map(|n| n.get().into());
            let gap = |name| tileset.optional::<u16>(name).map(|gap| gap.unwrap_or(0).into());
            let (width, height) = (size("tilewidth")?, size("tileheight")?);
            let cut = Cut {
                width,
                height,
                margin: gap("margin")?,
                spacing: gap("spacing")?,
                key: picture.key,
            };
            shared.cuts.insert(identity(&picture.path), cut);
            for (number, frame) in (first..).zip(picture.frames(&cut)) {
                let pixels = self.pixels(&picture, frame, converter)?;
                *self.make(number, tileset, converter)? =
                    Tile { exists: true, pixels, anchor, ..Tile::default() };
            }
        }
        for element in tileset.all("tile") {
            let number = first + element.required::<u32>("id")? as usize;
            if let Some(picture) = picture_in(element, converter)? {
                let pixels = self.pixels(&picture, part_of(&picture, element)?, converter)?;
                *self.make(number, element, converter)? =
                    Tile { exists: true, pixels, anchor, ..Tile::default() };
            }
            let Some(tile) = self.tiles.get_mut(number) else { continue };
            tile.class = element.class().map(String::from);
            tile.properties = Properties::of(element)?;
            for (name, is_set) in tile.properties.bools().chain(element.class().zip(Some(true))) {
                let flag = shared.tile_flag(name, element, &mut converter.output)?;
                tile.flags |= if is_set { flag } else { 0 };
            }
            for frame in element.all("animation").flat_map(|animation| animation.all("frame")) {
                let shown = first + frame.required::<u32>("tileid")? as usize;
                tile.animation.push((shown, frame.required("duration")?));
                self.size += tile.pixels.len();
                converter.output.check_room(self.size)?;
            }
        }
        Ok(())
    }

    fn pixels(
        &mut self,
        picture: &Picture,
        frame: Frame,
        converter: &mut Converter,
    ) -> Result<Vec<u8>> {
        if (frame.width, frame.height) != (self.width, self.height) {
            return Ok(Vec::new());
        }
        self.size += self.width * self.height;
        converter.output.check_room(self.size)?;
        converter.palette.pixels(picture, &[frame], u8::MAX, false)
    }

    fn make(&mut self, number: usize, cause: &Element, converter: &Converter) -> Result<&mut Tile> {
        if number >= MOST_TILES {
            let limit = MOST_TILES - 1;
            return Err(cause.error(format!("a map has at most {limit} tiles, with rotated ones")));
        }
        converter.output.check_room(number * self.width * self.height)?;
        self.tiles.resize_with(self.tiles.len().max(number + 1), Tile::default);
        Ok(&mut self.tiles[number])
    }

    pub fn get(&self, number: usize) -> Option<&Tile> {
        self.tiles.get(number).filter(|tile| tile.exists && !tile.is_transposed)
    }

    /// A cell of `layer`, as the PPU reads it. `place` says where it is.
    pub fn cell(
        &mut self,
        cell: Cell,
        layer: &Element,
        place: impl Fn() -> String,
        converter: &Converter,
    ) -> Result<u16> {
        let mut number = cell.tile();
        let fail = |problem: &str| Err(layer.error(format!("the tile at {} {problem}", place())));
        let tile = match self.get(number) {
            _ if number == 0 => return Ok(0),
            None => return fail(&format!("is number {number}, which is in no tileset")),
            Some(tile) if tile.pixels.is_empty() => {
                return fail(&format!("is not {}x{}, as the map's are", self.width, self.height));
            }
            Some(_) if cell.is_transposed() && self.width != self.height => {
                return fail("is rotated, which only a square tile can be");
            }
            Some(tile) => tile,
        };
        if cell.is_transposed() {
            number = match self.transposed.get(&number) {
                Some(&copy) => copy,
                None => {
                    let pixels = self.transpose(&tile.pixels);
                    let tile = Tile { pixels, is_transposed: true, ..tile.clone() };
                    let copy = self.tiles.len();
                    *self.make(copy, layer, converter)? = tile;
                    self.transposed.insert(number, copy);
                    copy
                }
            };
        }
        let flip = |is_set, bit| if is_set { bit } else { 0 };
        Ok(number as u16 | flip(cell.flips_x(), FLIP_X) | flip(cell.flips_y(), FLIP_Y))
    }

    fn transpose(&self, pixels: &[u8]) -> Vec<u8> {
        (0..pixels.len()).map(|at| pixels[at % self.width * self.width + at / self.width]).collect()
    }

    /// Where tile `number` lies among the pixels of all.
    fn span(&self, number: usize) -> Range<usize> {
        let size = self.width * self.height;
        number * size..(number + 1) * size
    }

    pub fn write(&self, output: &mut Output) -> Result<Written> {
        let mut pixels = vec![0; self.span(self.tiles.len()).start];
        let (mut properties, mut animated) = (Vec::new(), Vec::new());
        for (number, tile) in self.tiles.iter().enumerate() {
            pixels[self.span(number)][..tile.pixels.len()].copy_from_slice(&tile.pixels);
            properties.push(tile.properties.write(output)?);
            if let Some(frames) = self.write_frames(tile, output)? {
                animated.push((self.span(number).start, frames));
            }
        }
        let pixels = if animated.is_empty() {
            output.shared_array("uint8_t", pixels)?
        } else {
            output.writable_bytes(pixels)?
        };
        let animations: Vec<_> = animated
            .iter()
            .map(|(start, frames)| format!("{{{pixels} + {start}, {frames}}}"))
            .collect();
        let flags = self.tiles.iter().flat_map(|tile| tile.flags.to_le_bytes());
        Ok(Written {
            flags: output.shared_array("uint32_t", flags.collect())?,
            properties: output.list("const Property *", &properties)?,
            animations: format!(
                "{}, {}",
                output.list("TileAnimation", &animations)?,
                animated.len()
            ),
            pixels,
        })
    }

    /// The last fields of a `TileAnimation`, if the tile has one.
    fn write_frames(&self, tile: &Tile, output: &mut Output) -> Result<Option<String>> {
        let length: u64 = tile.animation.iter().map(|&(_, time)| u64::from(time)).sum();
        if length == 0 || tile.pixels.is_empty() {
            return Ok(None);
        }
        let (mut pixels, mut times) = (Vec::new(), Vec::new());
        for &(shown, time) in &tile.animation {
            let mut frame = self.get(shown).map(|shown| shown.pixels.clone()).unwrap_or_default();
            frame.resize(tile.pixels.len(), 0);
            pixels.extend(if tile.is_transposed { self.transpose(&frame) } else { frame });
            times.extend(time.to_le_bytes());
        }
        let pixels = output.shared_array("uint8_t", pixels)?;
        let times = output.shared_array("uint16_t", times)?;
        Ok(Some(format!("{pixels}, {times}, {}", length.min(u32::MAX.into()))))
    }
}

/// The picture of a tileset, a tile or an image layer.
pub(super) fn picture_in(owner: &Element, converter: &mut Converter) -> Result<Option<Picture>> {
    let Some(image) = owner.child("image") else { return Ok(None) };
    let Some(path) = image.path("source") else { return Ok(None) };
    if !path.is_file() {
        converter.files.read.push(path.clone());
        return Err(image.error(format!("cannot find the picture {}", path.display())));
    }
    let key = image.get("trans").map(|text| Rgb::try_from(text.to_owned())).transpose();
    let key = key.map_err(|problem| image.error(problem))?;
    Ok(Some(converter.picture(&path)?.keyed(key)))
}

/// A tile with its own picture may use only a rectangle of it.
fn part_of(picture: &Picture, tile: &Element) -> Result<Frame> {
    let number = |name, usual| Ok(tile.optional::<u16>(name)?.map_or(usual, usize::from));
    let (left, top) = (number("x", 0)?, number("y", 0)?);
    let (width, height) = (number("width", picture.width)?, number("height", picture.height)?);
    if left + width > picture.width || top + height > picture.height {
        return Err(tile.error("this tile reaches outside its picture"));
    }
    Ok(Frame { left, top, width, height })
}
