//! The requests that set breakpoints. Each replaces all of its kind, or all in its file.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use sd8516_debugger::{Location, Watch};
use sd8516_driver::same_file;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Adapter;
use super::memory::{parse_reference, reference};
use super::variables::Naming;

#[derive(Default)]
pub struct Sets {
    /// By the request's name, or the file's path.
    ids: HashMap<PathBuf, Vec<u32>>,
    /// A `dataId` is an index into these.
    offered: Vec<Watch>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SetRequest {
    source: Source,
    breakpoints: Vec<Wanted>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Source {
    path: PathBuf,
}

/// The fields of all four kinds.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Wanted {
    line: u32,
    name: Option<String>,
    instruction_reference: Option<String>,
    offset: Option<i64>,
    data_id: Option<String>,
    condition: Option<String>,
    hit_condition: Option<String>,
    log_message: Option<String>,
}

/// For a hit count such as `5`, `>= 5` or `> 4`.
fn hits_to_ignore(text: &str) -> Result<u64> {
    let count: u64 = match text.trim_start_matches([' ', '>', '=']).trim() {
        "" => return Ok(0),
        count => count.parse().context("a hit count is the number of the first hit that stops")?,
    };
    let is_exclusive = text.contains('>') && !text.contains('=');
    Ok(count.saturating_sub(u64::from(!is_exclusive)))
}

impl Adapter {
    pub(super) fn set_line_breakpoints(&mut self, mut request: SetRequest) -> Result<Value> {
        let inspector = &self.console.debugger.symbols().inspector;
        let mut paths = (0..inspector.files().len() as u32).map(|file| inspector.file_path(file));
        // The editor may know the file by another path than the compiler did.
        let known = paths.find(|path| same_file(path, &request.source.path));
        let key = request.source.path.clone();
        request.source.path = known.unwrap_or(request.source.path);
        Ok(self.replace_breakpoints(key, &request))
    }

    pub(super) fn replace_breakpoints(&mut self, key: PathBuf, request: &SetRequest) -> Value {
        self.breakpoints
            .ids
            .remove(&key)
            .into_iter()
            .flatten()
            .for_each(|id| self.debugger().delete(id));
        let results: Vec<_> =
            request.breakpoints.iter().map(|wanted| self.place(wanted, &request.source)).collect();
        self.breakpoints.ids.insert(key, results.iter().flatten().copied().collect());
        let described = results.into_iter().map(|result| match result {
            Ok(id) => self.describe_breakpoint(id),
            Err(error) => json!({"verified": false, "message": format!("{error:#}")}),
        });
        json!({"breakpoints": described.collect::<Value>()})
    }

    fn place(&mut self, wanted: &Wanted, source: &Source) -> Result<u32> {
        ensure!(!self.settings.no_debug, "the program runs without debugging");
        let ignored = hits_to_ignore(wanted.hit_condition.as_deref().unwrap_or_default())?;
        let (debugger, condition) =
            (&mut self.console.debugger, wanted.condition.as_deref().unwrap_or_default());
        let breakpoint = if let Some(id) = &wanted.data_id {
            let watch =
                id.parse().ok().and_then(|index: usize| self.breakpoints.offered.get(index));
            debugger.add_watch(
                watch.context("that data belonged to an earlier run")?.clone(),
                condition,
            )?
        } else {
            let location = match (&wanted.name, &wanted.instruction_reference) {
                (Some(name), _) => debugger.parse_location(name, None)?,
                (_, Some(address)) => Location::Address(parse_reference(address, wanted.offset)?),
                _ => Location::Line(
                    source.path.clone(),
                    wanted.line.saturating_add(self.editor.line_shift.get()),
                ),
            };
            let names = debugger.evaluator(location.sites(debugger.symbols())?[0]);
            let text = wanted.log_message.as_ref().filter(|text| !text.is_empty());
            let message = text.map(|text| names.parse_log_message(text)).transpose()?;
            let breakpoint = debugger.break_at(location, condition)?;
            breakpoint.message = message;
            breakpoint
        };
        breakpoint.ignored = ignored;
        Ok(breakpoint.id)
    }

    fn describe_breakpoint(&self, id: u32) -> Value {
        let debugger = &self.console.debugger;
        let breakpoint = debugger.breakpoints().iter().find(|breakpoint| breakpoint.id == id);
        let site = breakpoint.and_then(|breakpoint| breakpoint.sites().first());
        let is_watch = breakpoint.is_some_and(|breakpoint| breakpoint.watch().is_some());
        let mut described = json!({"id": id, "verified": site.is_some() || is_watch});
        if let Some(site) = site {
            described["instructionReference"] = reference(site.frame.address);
            self.add_line(&mut described, "source", site.source(debugger.symbols()));
        }
        described
    }

    /// After a new build.
    pub(super) fn report_breakpoints(&mut self) {
        self.breakpoints.offered.clear();
        self.report_deleted_breakpoints();
        for &id in self.breakpoints.ids.values().flatten() {
            let body = json!({"reason": "changed", "breakpoint": self.describe_breakpoint(id)});
            self.editor.event_after_response("breakpoint", body);
        }
    }

    pub(super) fn report_deleted_breakpoints(&mut self) {
        let is_gone = |id: &mut u32| {
            self.console.debugger.breakpoints().iter().all(|breakpoint| breakpoint.id != *id)
        };
        for id in self
            .breakpoints
            .ids
            .values_mut()
            .flat_map(|ids| ids.extract_if(.., is_gone).collect::<Vec<_>>())
        {
            let body = json!({"reason": "removed", "breakpoint": {"id": id, "verified": false}});
            self.editor.event_after_response("breakpoint", body);
        }
    }

    /// A variable is watched for as long as it lives, and a member, element or pointee where it lies now.
    pub(super) fn data_breakpoint_info(&mut self, naming: Naming) -> Result<Value> {
        let watch = self.find(&naming).and_then(|(item, activation)| {
            let debugger = &self.console.debugger;
            let is_whole = item.name == item.expression;
            let watch = match is_whole {
                true => debugger.watch_expression(&item.expression, activation),
                false => debugger.watch_place(&item.expression, item.value),
            };
            Ok(watch?)
        });
        Ok(match watch {
            Err(error) => json!({"dataId": null, "description": format!("{error:#}")}),
            Ok(watch) => {
                let id = self.breakpoints.offered.len().to_string();
                let body = json!({"dataId": id, "description": watch.text, "accessTypes": ["write"], "canPersist": false});
                self.breakpoints.offered.push(watch);
                body
            }
        })
    }
}
