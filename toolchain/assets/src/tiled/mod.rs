//! Maps from the Tiled editor, as the game library's `Level`.

mod cells;
mod document;
mod objects;
mod properties;
mod tiles;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use document::Element;
use properties::Properties;
use rustc_hash::FxHashMap;
use tiles::{Tiles, picture_in};

use crate::asset::{Asset, identifier};
use crate::output::{Output, c_string};
use crate::picture::{Cut, identity};
use crate::{Converter, Result};

const MOST_LAYERS: usize = 256;
const MOST_TILE_FLAGS: usize = 32;
const KIND_COUNT: &str = "OBJECT_KINDS";

/// What all of a program's maps have in common.
#[derive(Default)]
pub(crate) struct Shared {
    /// In the order of their bits.
    tile_flags: Vec<String>,
    object_kinds: FxHashMap<String, usize>,
    /// How the maps spell the name of each flag and kind.
    spellings: FxHashMap<String, String>,
    templates: FxHashMap<PathBuf, Rc<Element>>,
    cuts: FxHashMap<PathBuf, Cut>,
}

impl Shared {
    /// How a map cuts the picture at `path`, if one does.
    pub fn cut_of(&self, path: &Path) -> Option<Cut> {
        self.cuts.get(&identity(path)).copied()
    }

    pub fn write(&self, output: &mut Output) -> Result<()> {
        match self.object_kinds.len() {
            0 => Ok(()),
            count => output.constant(KIND_COUNT, count + 1),
        }
    }

    /// What C calls `text`, which no other text may share.
    fn constant_for(&mut self, prefix: &str, text: &str, owner: &Element) -> Result<String> {
        let name = format!("{prefix}_{}", identifier(text).to_ascii_uppercase());
        let other = match self.spellings.entry(name.clone()).or_insert_with(|| text.to_owned()) {
            _ if name == KIND_COUNT => "the number of kinds".to_owned(),
            first if first == text => return Ok(name),
            first => format!("{first:?}"),
        };
        Err(owner.error(format!("{text:?} and {other} would both be {name}; rename {text:?}")))
    }

    fn tile_flag(&mut self, name: &str, tile: &Element, output: &mut Output) -> Result<u32> {
        let name = self.constant_for("TILE", name, tile)?;
        if let Some(bit) = self.tile_flags.iter().position(|known| *known == name) {
            return Ok(1 << bit);
        }
        if self.tile_flags.len() == MOST_TILE_FLAGS {
            let limit = format!("at most {MOST_TILE_FLAGS} classes and bool properties");
            return Err(tile.error(format!("the tiles of all maps have {limit}")));
        }
        let flag = 1 << self.tile_flags.len();
        output.constant(&name, flag as usize)?;
        self.tile_flags.push(name);
        Ok(flag)
    }

    fn object_kind(&mut self, class: &str, object: &Element, output: &mut Output) -> Result<usize> {
        let name = self.constant_for("OBJECT", class, object)?;
        let next = self.object_kinds.len() + 1;
        if !self.object_kinds.contains_key(&name) {
            output.constant(&name, next)?;
        }
        Ok(*self.object_kinds.entry(name).or_insert(next))
    }
}

/// How a layer is shown. A group passes its own on to the layers in it.
#[derive(Clone, Copy)]
struct Placing {
    offset: [f64; 2],
    parallax: [f64; 2],
    /// Where the view's middle is when parallax moves nothing.
    origin: [f64; 2],
    is_visible: bool,
}

impl Placing {
    fn changed_by(self, layer: &Element) -> Result<Self> {
        let number = |name, usual: f64| Ok(layer.optional(name)?.unwrap_or(usual));
        let Self { offset: [x, y], parallax: [across, down], origin, is_visible } = self;
        Ok(Self {
            offset: [x + number("offsetx", 0.0)?, y + number("offsety", 0.0)?],
            parallax: [across * number("parallaxx", 1.0)?, down * number("parallaxy", 1.0)?],
            origin,
            is_visible: is_visible && layer.flag("visible").unwrap_or(true),
        })
    }
}

/// A map that is being converted.
struct Level<'a, 'b> {
    converter: &'a mut Converter<'b>,
    shared: &'a mut Shared,
    name: &'a str,
    columns: usize,
    rows: usize,
    tiles: Tiles,
    /// The names of the tile layers.
    grids: Vec<String>,
    /// As C initialisers.
    layers: Vec<String>,
    objects: Vec<String>,
    objects_size: usize,
}

impl Converter<'_> {
    pub fn map(&mut self, asset: &Asset, shared: &mut Shared) -> Result<()> {
        let map = Element::read(&asset.path, "map", &mut self.files)?;
        if let Some(other) = map.get("orientation").filter(|&shape| shape != "orthogonal") {
            return Err(
                map.error(format!("this map is {other:?}, and only orthogonal ones are drawn"))
            );
        }
        if map.flag("infinite") == Some(true) {
            return Err(map.error("this map has no edges; turn off Infinite in its properties"));
        }
        let tiles = Tiles::read(&map, self, shared)?;
        let (columns, rows): (u16, u16) = (map.required("width")?, map.required("height")?);
        let (columns, rows) = (usize::from(columns), usize::from(rows));
        let (width, height) = (columns * tiles.width, rows * tiles.height);
        if width.max(height) > i16::MAX as usize {
            let limit = format!("a side has at most {} pixels, as an int does", i16::MAX);
            return Err(map.error(format!("this map is {width}x{height}, and {limit}")));
        }
        let (grids, layers, objects, objects_size) = Default::default();
        let origin_at = |name| Ok(map.optional(name)?.unwrap_or(0.0));
        let origin = [origin_at("parallaxoriginx")?, origin_at("parallaxoriginy")?];
        let (converter, name) = (self, asset.name.as_str());
        let mut level = Level {
            converter,
            shared,
            name,
            columns,
            rows,
            tiles,
            grids,
            layers,
            objects,
            objects_size,
        };
        level.add_group(
            &map,
            Placing { offset: [0.0; 2], parallax: [1.0; 2], origin, is_visible: true },
        )?;
        level.write(&map)
    }
}

impl Level<'_, '_> {
    fn add_group(&mut self, group: &Element, placing: Placing) -> Result<()> {
        for layer in &group.children {
            let placing = || placing.changed_by(layer);
            match layer.name.as_str() {
                "group" => self.add_group(layer, placing()?)?,
                "objectgroup" => {
                    for object in layer.all("object") {
                        self.add_object(object, placing()?.offset)?;
                    }
                }
                "layer" => {
                    let grid = self.add_grid(layer)?;
                    self.add_layer(layer, placing()?, format!("&{grid}, 0"))?;
                }
                "imagelayer" if let Some(image) = self.add_image(layer)? => {
                    self.add_layer(layer, placing()?, format!("0, {image}"))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Returns the name that its `TileMap` will have.
    fn add_grid(&mut self, layer: &Element) -> Result<String> {
        let (columns, title) = (self.columns, layer.get("name").unwrap_or_default());
        self.converter.output.check_room(columns * self.rows * 2)?;
        let mut bytes = Vec::new();
        for (index, cell) in cells::read(layer, columns * self.rows)?.into_iter().enumerate() {
            let place = || format!("{}, {} of {title:?}", index % columns, index / columns);
            bytes.extend(self.tiles.cell(cell, layer, place, self.converter)?.to_le_bytes());
        }
        // Tiled lets layers share a name.
        let wanted = format!("{}_{}", self.name, identifier(title));
        let (mut name, mut count) = (wanted.clone(), 1);
        while self.converter.output.is_taken(&format!("{name}_cells")) {
            count += 1;
            name = format!("{wanted}_{count}");
        }
        self.converter.output.array("uint16_t", &format!("{name}_cells"), bytes)?;
        self.grids.push(name.clone());
        Ok(name)
    }

    /// Returns a pointer to its `Image`, if it has a picture.
    fn add_image(&mut self, layer: &Element) -> Result<Option<String>> {
        let Some(picture) = picture_in(layer, self.converter)? else { return Ok(None) };
        let Converter { palette, output, .. } = self.converter;
        let (width, height) = (picture.width, picture.height);
        let cut = Cut { key: picture.key, ..Cut::plain(width, height) };
        self.shared.cuts.entry(identity(&picture.path)).or_insert(cut);
        let pixels = palette.pixels(&picture, &[picture.whole()], u8::MAX, false)?;
        let pixels = output.shared_array("uint8_t", pixels)?;
        output.list("Image", &[format!("{{{width}, {height}, {pixels}}}")]).map(Some)
    }

    fn add_layer(&mut self, layer: &Element, placing: Placing, contents: String) -> Result<()> {
        if self.layers.len() == MOST_LAYERS {
            return Err(layer.error(format!("a map has at most {MOST_LAYERS} layers")));
        }
        let mut fields = vec![contents, c_string(layer.get("name").unwrap_or_default())];
        for value in
            [placing.offset, placing.parallax.map(|share| share * 256.0), placing.origin].concat()
        {
            fields.push(coordinate(value, layer)?.to_string());
        }
        let [repeats_x, repeats_y] =
            ["repeatx", "repeaty"].map(|name| layer.flag(name) == Some(true));
        fields.extend(
            [placing.is_visible, repeats_x, repeats_y].map(|flag| u8::from(flag).to_string()),
        );
        fields.push(Properties::of(layer)?.write(&mut self.converter.output)?);
        self.layers.push(format!("{{{}}}", fields.join(", ")));
        Ok(())
    }

    fn write(self, map: &Element) -> Result<()> {
        let Self { name, columns, rows, tiles: Tiles { width, height, .. }, .. } = self;
        let output = &mut self.converter.output;
        let tiles::Written { pixels, flags, properties, animations } = self.tiles.write(output)?;
        for grid in &self.grids {
            let style = format!("0, DRAW_WIDE_CELLS, {width}, {height}");
            output.record(
                "TileMap",
                grid,
                &format!("{grid}_cells, {pixels}, {columns}, {rows}, {style}"),
            )?;
        }
        output.constant(&format!("{name}_columns"), columns)?;
        output.constant(&format!("{name}_rows"), rows)?;
        let fields = [
            format!("{columns}, {rows}, {width}, {height}"),
            format!("{}, {}", output.list("Layer", &self.layers)?, self.layers.len()),
            format!("{}, {}", output.list("MapObject", &self.objects)?, self.objects.len()),
            format!("{{{width}, {height}, {pixels}}}, {flags}, {properties}, {animations}"),
            Properties::of(map)?.write(output)?,
        ];
        output.record("Level", name, &fields.join(", "))
    }
}

/// Rounds to a whole number, which must suit an `int`.
fn coordinate(value: f64, owner: &Element) -> Result<i16> {
    let whole = value.round();
    if (f64::from(i16::MIN)..=f64::from(i16::MAX)).contains(&whole) {
        return Ok(whole as i16);
    }
    Err(owner.error(format!("this {} has the number {value}, which no int holds", owner.name)))
}
