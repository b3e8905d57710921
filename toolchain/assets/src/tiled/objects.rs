//! The things that are placed on a map's object layers.

use std::rc::Rc;

use super::cells::Cell;
use super::document::Element;
use super::{Level, coordinate};
use crate::Result;
use crate::output::c_string;
use crate::picture::identity;

const MOST_OBJECTS: usize = 10_000;

impl Level<'_, '_> {
    /// `offset` is that of the object's layer.
    pub(super) fn add_object(&mut self, object: &Element, offset: [f64; 2]) -> Result<()> {
        if self.objects.len() == MOST_OBJECTS {
            return Err(object.error(format!("a map has at most {MOST_OBJECTS} objects")));
        }
        let template = self.template_of(object)?;
        // What the object does not say, its template does.
        let model = template.as_ref().and_then(|template| template.child("object"));
        let with = |name: &str| model.filter(|_| object.get(name).is_none()).unwrap_or(object);
        let number = |name| Ok(with(name).optional::<f64>(name)?.unwrap_or(0.0));

        let mut cell = Cell(with("gid").optional("gid")?.unwrap_or(0));
        if let Some(template) = &template
            && object.get("gid").is_none()
            && let Some(tileset) = template.child("tileset")
        {
            let first =
                tileset.path("source").and_then(|path| self.tiles.firsts.get(&identity(&path)));
            let first =
                first.ok_or_else(|| object.error("its template's tileset is not in the map"))?;
            cell.0 = cell.0.wrapping_add(*first as u32).wrapping_sub(tileset.required("firstgid")?);
        }
        let unknown = || object.error(format!("tile {} is in no tileset", cell.tile()));
        let tile = self.tiles.get(cell.tile()).ok_or_else(unknown)?;

        let output = &mut self.converter.output;
        let class = object.class().or(model.and_then(Element::class)).or(tile.class.as_deref());
        let kind = class.map(|class| self.shared.object_kind(class, object, output)).transpose()?;
        let mut properties = tile.properties.clone();
        for owner in model.into_iter().chain([object]) {
            properties = properties.changed_by(owner)?;
        }

        let (width, height) = (number("width")?, number("height")?);
        let [across, down] = tile.anchor.map(|halves| f64::from(halves) / 2.0);
        let x = offset[0] + number("x")? - width * across;
        let y = offset[1] + number("y")? - height * down;
        let [x, y, width, height, degrees] =
            [x, y, width, height, number("rotation")?].map(|value| coordinate(value, object));
        let shapes = [Some(object), model].into_iter().flatten().flat_map(|owner| &owner.children);
        let outline = shapes.filter_map(|shape| shape.get("points")).next().unwrap_or_default();
        let points = outline.split_ascii_whitespace().map(|pair| point(pair, object));
        let points = points.collect::<Result<Vec<_>>>()?;

        let record = format!(
            "{{{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}}}",
            kind.unwrap_or(0),
            c_string(with("name").get("name").unwrap_or_default()),
            object.optional::<u32>("id")?.unwrap_or(0),
            x?,
            y?,
            width?,
            height?,
            degrees?,
            cell.tile(),
            u8::from(cell.flips_x()) * sd8516_map::DRAW_FLIP_X
                + u8::from(cell.flips_y()) * sd8516_map::DRAW_FLIP_Y,
            output.list("Point", &points)?,
            coordinate(points.len() as f64, object)?,
            properties.write(output)?,
        );
        self.objects_size += record.len();
        self.objects.push(record);
        output.check_source(self.objects_size)
    }

    fn template_of(&mut self, object: &Element) -> Result<Option<Rc<Element>>> {
        let Some(path) = object.path("template") else { return Ok(None) };
        let identity = identity(&path);
        if !self.shared.templates.contains_key(&identity) {
            let template = Element::read(&path, "template", &mut self.converter.files)?;
            self.shared.templates.insert(identity.clone(), Rc::new(template));
        }
        Ok(self.shared.templates.get(&identity).cloned())
    }
}

fn point(pair: &str, object: &Element) -> Result<String> {
    let numbers = pair.split_once(',').and_then(|(x, y)| x.parse().ok().zip(y.parse().ok()));
    let (x, y) = numbers.ok_or_else(|| object.error(format!("{pair:?} is not a point")))?;
    Ok(format!("{{{}, {}}}", coordinate(x, object)?, coordinate(y, object)?))
}
