//! Reads Tiled's XML and JSON files into one kind of tree, in the shape of the XML.
//!
//! The `tiled` crate reads only XML, and does not say where in a file a mistake is.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::str::FromStr;

use quick_xml::events::{BytesStart, Event};
use serde_json::{Map, Value};

use crate::{Error, Files, Result};

const MOST_MEBIBYTES: usize = 16;
const MOST_DEPTH: usize = 64;

#[derive(Clone)]
pub(super) struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    pub text: String,
    file: Rc<Path>,
    offset: Option<usize>,
}

impl Element {
    /// Reads a file whose outermost element is called `root`.
    pub fn read(path: &Path, root: &str, files: &mut Files) -> Result<Self> {
        let text = files.text(path)?;
        if text.len() > MOST_MEBIBYTES << 20 {
            let advice = "a compressed layer format makes it smaller";
            return Err(Error::new(path, format!("it has over {MOST_MEBIBYTES} MiB; {advice}")));
        }
        let blank = Self::blank(&Rc::from(path), root);
        let is_json = text.trim_start().starts_with('{');
        let element = if is_json { blank.parse_json(&text)? } else { blank.parse_xml(&text)? };
        if element.name != root {
            return Err(element.error(format!("this is not a Tiled {root}")));
        }
        Ok(element)
    }

    fn blank(file: &Rc<Path>, name: &str) -> Self {
        let (attributes, children, text) = Default::default();
        Self { name: name.to_owned(), attributes, children, text, file: file.clone(), offset: None }
    }

    pub fn error(&self, message: impl ToString) -> Error {
        Error { offset: self.offset, ..Error::new(&self.file, message) }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn optional<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let invalid = |text| self.error(format!("this {}'s {name} cannot be {text:?}", self.name));
        self.get(name).map(|text| text.trim().parse().map_err(|_| invalid(text))).transpose()
    }

    pub fn required<T: FromStr>(&self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| self.error(format!("this {} has no {name}", self.name)))
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name).map(|text| text == "1" || text == "true")
    }

    /// Tiled 1.9 called it `class`, and the versions before and after call it `type`.
    pub fn class(&self) -> Option<&str> {
        self.get("type").or(self.get("class")).filter(|class| !class.is_empty())
    }

    /// The file that an attribute names.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        let relative = self.get(name).filter(|text| !text.is_empty())?;
        Some(self.file.with_file_name(relative))
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    fn parse_xml(self, text: &str) -> Result<Self> {
        let file = self.file.clone();
        let mut reader = quick_xml::Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        let mut open: Vec<Self> = Vec::new();
        loop {
            let offset = reader.buffer_position() as usize;
            let damaged = |error: &dyn std::fmt::Display| {
                Error::at(&file, offset, format!("this is not a whole Tiled file: {error}"))
            };
            let words = match reader.read_event().map_err(|error| damaged(&error))? {
                Event::Start(_) if open.len() == MOST_DEPTH => {
                    return Err(damaged(&format!("it nests over {MOST_DEPTH} deep")));
                }
                Event::Start(tag) => {
                    open.push(self.opened_by(&tag, offset).map_err(|error| damaged(&error))?);
                    continue;
                }
                Event::End(_) => {
                    match (open.pop(), open.last_mut()) {
                        (Some(closed), Some(parent)) => parent.children.push(closed),
                        (closed, _) => return closed.ok_or_else(|| damaged(&"nothing is open")),
                    }
                    continue;
                }
                Event::Eof => return Err(damaged(&"it ends too soon")),
                Event::Text(words) => words.xml10_content().map_err(|error| damaged(&error))?,
                Event::CData(words) => words.xml10_content().map_err(|error| damaged(&error))?,
                Event::GeneralRef(name) => {
                    let entity = format!("&{};", String::from_utf8_lossy(&name));
                    let words = quick_xml::escape::unescape(&entity);
                    words.map_err(|error| damaged(&error))?.into_owned().into()
                }
                _ => continue,
            };
            if let Some(element) = open.last_mut() {
                element.text += &words;
            }
        }
    }

    fn opened_by(&self, tag: &BytesStart, offset: usize) -> quick_xml::Result<Self> {
        let mut element = Self::blank(&self.file, &String::from_utf8_lossy(tag.name().0));
        element.offset = Some(offset);
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            let value = attribute.normalized_value(quick_xml::XmlVersion::Implicit1_0)?;
            element.set(&String::from_utf8_lossy(attribute.key.0), value);
        }
        Ok(element)
    }

    fn set(&mut self, name: &str, value: impl ToString) {
        self.attributes.push((name.to_owned(), value.to_string()));
    }

    fn parse_json(self, text: &str) -> Result<Self> {
        let object: Map<String, Value> = serde_json::from_str(text).map_err(|error| {
            let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
            Error::at(&self.file, offset, format!("this is not a whole Tiled file: {error}"))
        })?;
        let name = object.get("type").and_then(Value::as_str).unwrap_or(&self.name);
        Ok(self.like(name, &object))
    }

    /// The element, of the same file, that a JSON object stands for.
    fn like(&self, name: &str, object: &Map<String, Value>) -> Self {
        let mut element = Self::blank(&self.file, name);
        let blank = |name| Self::blank(&self.file, name);
        let each = |name: &str, list: &[Value]| -> Vec<Self> {
            let objects = list.iter().filter_map(Value::as_object);
            objects.map(|object| self.like(name, object)).collect()
        };
        for (key, value) in object {
            let child = match (key.as_str(), value) {
                ("layers", Value::Array(layers)) => {
                    for layer in layers.iter().filter_map(Value::as_object) {
                        let name = layer.get("type").and_then(Value::as_str).unwrap_or_default();
                        element.children.push(self.like(name.trim_start_matches("tile"), layer));
                    }
                    continue;
                }
                ("tilesets" | "tiles" | "objects", Value::Array(list)) => {
                    element.children.extend(each(key.trim_end_matches('s'), list));
                    continue;
                }
                ("properties", Value::Array(list)) => {
                    Self { children: each("property", list), ..blank(key) }
                }
                ("animation", Value::Array(list)) => {
                    Self { children: each("frame", list), ..blank(key) }
                }
                ("value", Value::Object(members)) => self.members(members),
                ("polygon" | "polyline", Value::Array(points)) => {
                    let pairs =
                        points.iter().map(|point| format!("{},{} ", point["x"], point["y"]));
                    let mut shape = blank(key);
                    shape.set("points", pairs.collect::<String>());
                    shape
                }
                ("data", _) => {
                    let text = plain(value).trim_matches(['[', ']']).to_owned();
                    let mut data = Self { text, ..blank(key) };
                    data.set("encoding", if value.is_array() { "csv" } else { "base64" });
                    data.set(
                        "compression",
                        object.get("compression").map(plain).unwrap_or_default(),
                    );
                    data
                }
                ("image", Value::String(source)) => {
                    let mut image = blank(key);
                    image.set("source", source);
                    if let Some(colour) = object.get("transparentcolor") {
                        image.set("trans", plain(colour));
                    }
                    image
                }
                (_, Value::Object(inner)) => self.like(key, inner),
                _ => {
                    element.set(key, plain(value));
                    continue;
                }
            };
            element.children.push(child);
        }
        element
    }

    /// The members of a property whose type is a class.
    fn members(&self, members: &Map<String, Value>) -> Self {
        let property = |(name, value): (&String, &Value)| {
            let kind = match value {
                Value::Bool(_) => "bool",
                Value::Number(_) => "float",
                Value::Object(_) => "class",
                _ => "string",
            };
            let fields = [("name", name.as_str().into()), ("type", kind.into())];
            let fields = fields.into_iter().chain([("value", value.clone())]);
            self.like("property", &fields.map(|(key, value)| (key.to_owned(), value)).collect())
        };
        let children = members.iter().map(property).collect();
        Self { children, ..Self::blank(&self.file, "properties") }
    }
}

/// Without quotes.
fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
