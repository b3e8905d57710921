//! The custom properties of maps, layers, tiles and objects.

use std::collections::BTreeMap;

use super::document::Element;
use crate::Result;
use crate::output::{Output, c_string};

#[derive(Clone)]
struct Property {
    text: String,
    /// 0 unless the text is a number.
    number: f64,
    is_bool: bool,
}

/// By name. A member of a class is called `outer.inner`.
#[derive(Clone, Default)]
pub(super) struct Properties(BTreeMap<String, Property>);

impl Properties {
    pub fn of(element: &Element) -> Result<Self> {
        Self::default().changed_by(element)
    }

    /// With those of `element`, which replace any of the same names.
    pub fn changed_by(mut self, element: &Element) -> Result<Self> {
        self.add(element, "")?;
        Ok(self)
    }

    fn add(&mut self, owner: &Element, prefix: &str) -> Result<()> {
        for property in owner.all("properties").flat_map(|list| list.all("property")) {
            let name = format!("{prefix}{}", property.get("name").unwrap_or_default());
            if name.len() > 255 {
                return Err(property.error("a property's name has at most 255 bytes"));
            }
            let text = property.get("value").unwrap_or(&property.text).to_owned();
            let kind = property.get("type").unwrap_or("string");
            let number = match kind {
                "class" => {
                    self.add(property, &format!("{name}."))?;
                    continue;
                }
                "bool" => f64::from(property.flag("value") == Some(true)),
                "color" => {
                    let argb = u32::from_str_radix(text.trim_start_matches('#'), 16);
                    f64::from(argb.unwrap_or(0) & 0xFF_FFFF)
                }
                _ => text.trim().parse().unwrap_or(0.0),
            };
            self.0.insert(name, Property { text, number, is_bool: kind == "bool" });
        }
        Ok(())
    }

    pub fn bools(&self) -> impl Iterator<Item = (&str, bool)> {
        let bools = self.0.iter().filter(|(_, property)| property.is_bool);
        bools.map(|(name, property)| (name.as_str(), property.number != 0.0))
    }

    /// Returns a C expression for the list.
    pub fn write(&self, output: &mut Output) -> Result<String> {
        let entry = |(name, Property { text, number, .. }): (&String, &Property)| {
            let (whole, fixed) = (number.round() as i32, (number * 65536.0).round() as i32);
            format!("{{{}, {}, {whole}, {fixed}}}", c_string(name), c_string(text))
        };
        let end = (!self.0.is_empty()).then(|| "{0}".to_owned());
        output.list("Property", &self.0.iter().map(entry).chain(end).collect::<Vec<_>>())
    }
}
