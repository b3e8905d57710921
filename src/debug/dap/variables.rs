//! The requests that show the stack, and show and change values.

use anyhow::{Context, Result, ensure};
use sd8516_debugger::{Activation, Evaluator, Format, Shape, Stop, Value};
use sd8516_inspect::SourceLine;
use sd8516_isa::{Pair, Word};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Adapter;
use super::memory::reference;

/// In one response, to an editor that does not ask for pages.
const MOST_CHILDREN: u32 = 10_000;
/// In the line that stands for a struct or array.
const SUMMARY_ELEMENTS: u32 = 64;
/// Starts one of the terminal's commands in the editor's console.
const COMMAND_PREFIX: &str = "-exec ";

/// What `variablesReference`s stand for, until the program moves.
#[derive(Default)]
pub struct Handles {
    containers: Vec<(Container, Activation)>,
    /// What the function that was just stepped out of gave.
    pub returned: Option<Value>,
}

#[derive(Clone)]
enum Container {
    Locals,
    Globals,
    Registers,
    Parts(Item),
}

#[derive(Clone)]
pub struct Item {
    pub name: String,
    pub expression: String,
    pub value: Value,
}

/// The arguments of all these requests. A frame's id is its level plus one.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Naming {
    frame_id: Option<usize>,
    variables_reference: Option<usize>,
    #[serde(alias = "expression")]
    name: String,
    value: String,
    context: String,
    filter: String,
    #[serde(alias = "startFrame")]
    start: u32,
    #[serde(alias = "levels")]
    count: u32,
    format: Option<Base>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Base {
    hex: bool,
}

impl Item {
    fn whole(name: &str, value: Value) -> Item {
        Item { name: name.into(), expression: name.into(), value }
    }

    /// The members, the elements from `start` on, or what it points to.
    fn parts(&self, evaluator: &mut Evaluator, start: u32, count: u32) -> Vec<Item> {
        let is_simple = self.expression.chars().all(|c| c.is_alphanumeric() || "_$.[]".contains(c));
        let whole =
            if is_simple { self.expression.clone() } else { format!("({})", self.expression) };
        let members = |evaluator: &Evaluator, record: &Value| {
            let members = evaluator.members(record).into_iter();
            members
                .map(|(name, value)| Item { expression: format!("{whole}.{name}"), name, value })
                .collect()
        };
        match self.value.ty.shape(evaluator.types()) {
            Shape::Record(_) => members(evaluator, &self.value),
            Shape::Array(element, length) => (start
                ..length.unwrap_or(0).min(start.saturating_add(count)))
                .map(|index| Item {
                    name: format!("[{index}]"),
                    expression: format!("{whole}[{index}]"),
                    value: evaluator.element(&self.value, &element, index),
                })
                .collect(),
            Shape::Pointer(target) if evaluator.is_true(&self.value) == Ok(true) => {
                match (target.shape(evaluator.types()), evaluator.dereference(&self.value)) {
                    (Shape::Function, _) | (_, Err(_)) => Vec::new(),
                    (Shape::Record(_), Ok(record)) => members(evaluator, &record),
                    (_, Ok(value)) => vec![Item {
                        name: format!("*{}", self.name),
                        expression: format!("(*{whole})"),
                        value,
                    }],
                }
            }
            _ => Vec::new(),
        }
    }
}

impl Adapter {
    /// Gives a body the line and, under `key`, its file, if that can be read.
    pub(super) fn add_line(&self, body: &mut Json, key: &str, line: Option<SourceLine>) {
        let symbols = self.console.debugger.symbols();
        if let Some(at) = line.filter(|at| symbols.has_source(at.file))
            && let Ok(path) = std::path::absolute(symbols.inspector.file_path(at.file))
        {
            body[key] = json!({"name": path.file_name().unwrap_or_default().to_string_lossy(), "path": path.to_string_lossy()});
            body["line"] = (at.line - self.editor.line_shift.get().min(at.line)).into();
        }
    }

    pub(super) fn stack_trace(&self, page: Naming) -> Result<Json> {
        let (debugger, count) = (
            &self.console.debugger,
            if page.count == 0 { usize::MAX } else { page.count as usize },
        );
        let frames = (1..).zip(debugger.stack()).skip(page.start as usize).take(count).map(
            |(id, activation): (usize, _)| {
                let mut frame = json!({
                    "id": id,
                    "name": activation.name(debugger.symbols()),
                    "line": 0,
                    "column": 0,
                    "instructionPointerReference": reference(activation.frame.registers.ip),
                });
                self.add_line(&mut frame, "source", activation.source(debugger.symbols()));
                match frame.get("source") {
                    Some(_) => frame["column"] = 1.into(),
                    None => frame["presentationHint"] = "subtle".into(),
                }
                frame
            },
        );
        Ok(
            json!({"stackFrames": frames.collect::<Json>(), "totalFrames": debugger.stack().count()}),
        )
    }

    fn activation(&self, id: Option<usize>) -> Result<Activation> {
        self.console
            .debugger
            .stack()
            .nth(id.unwrap_or(1).saturating_sub(1))
            .context("there is no such frame")
    }

    fn handle(&mut self, container: Container, activation: Activation) -> usize {
        self.handles.containers.push((container, activation));
        self.handles.containers.len()
    }

    pub(super) fn scopes(&mut self, naming: Naming) -> Result<Json> {
        let activation = self.activation(naming.frame_id)?;
        let scopes = [
            ("Locals", Container::Locals),
            ("Globals", Container::Globals),
            ("Registers", Container::Registers),
        ];
        let scopes = scopes.map(|(name, container)| {
            let handle = self.handle(container, activation);
            json!({"name": name, "presentationHint": name.to_lowercase(), "variablesReference": handle, "expensive": false})
        });
        Ok(json!({"scopes": scopes}))
    }

    fn children(
        &self,
        handle: Option<usize>,
        start: u32,
        count: u32,
    ) -> Result<(Vec<Item>, Activation)> {
        let found = self.handles.containers.get(handle.unwrap_or(0).wrapping_sub(1));
        let (container, activation) =
            found.context("those variables belonged to an earlier stop")?;
        let debugger = &self.console.debugger;
        let (mut evaluator, symbols) = (debugger.evaluator(*activation), debugger.symbols());
        let mut named = |name: &str| Some(Item::whole(name, evaluator.evaluate_text(name).ok()?));
        let items = match container {
            Container::Parts(item) => item.parts(&mut evaluator, start, count),
            Container::Locals => {
                let mut locals = evaluator.locals();
                let mut seen = std::collections::HashSet::new();
                locals.retain(|(name, ..)| seen.insert(name.clone()));
                locals.sort_by_key(|&(.., is_parameter)| !is_parameter);
                let returned = self.handles.returned.clone().filter(|_| activation.depth == 0);
                let locals = locals.into_iter().map(|(name, value, _)| Item::whole(&name, value));
                returned
                    .map(|value| Item::whole("(returned)", value))
                    .into_iter()
                    .chain(locals)
                    .collect()
            }
            // Assembly has only labels.
            Container::Globals
                if activation.call(symbols).is_none_or(|call| call.routine.is_none()) =>
            {
                let own =
                    symbols.labels().iter().filter(|label| !label.is_code && !label.is_kernal);
                own.filter_map(|label| named(&label.name)).collect()
            }
            Container::Globals => {
                let globals = symbols.inspector.globals();
                globals
                    .map(|variable| Item::whole(&variable.name, evaluator.variable(variable)))
                    .collect()
            }
            Container::Registers => {
                let words = (0..Word::ALL.len()).map(|unit| format!("{:?}", Word::from_unit(unit)));
                let others =
                    ["SP", "IP", "SR", "cycle", "frame", "beam_x", "beam_y"].map(String::from);
                let names = words.chain(Pair::ALL.map(|pair| format!("{pair:?}"))).chain(others);
                names
                    .filter_map(|name| {
                        Some(Item { name: name.clone(), ..named(&format!("${name}"))? })
                    })
                    .collect()
            }
        };
        Ok((items, *activation))
    }

    /// A child of a container, or else the value of an expression that changes nothing.
    pub(super) fn find(&self, naming: &Naming) -> Result<(Item, Activation)> {
        if naming.variables_reference.unwrap_or(0) == 0 {
            let activation = self.activation(naming.frame_id)?;
            let mut evaluator = self.console.debugger.evaluator(activation);
            let value = evaluator.evaluate_text(&naming.name)?;
            evaluator.forbid_changes()?;
            return Ok((Item::whole(&naming.name, value), activation));
        }
        let index = naming.name.trim_matches(['[', ']']).parse().unwrap_or(0);
        let (items, activation) = self.children(naming.variables_reference, index, 1)?;
        let item = items.into_iter().find(|item| item.name == naming.name);
        Ok((item.with_context(|| format!("there is no {} here", naming.name))?, activation))
    }

    /// The shown value goes under `key`.
    fn describe_item(
        &mut self,
        item: Item,
        activation: Activation,
        key: &str,
        naming: &Naming,
    ) -> Json {
        let mut evaluator = self.console.debugger.evaluator(activation);
        let letter = naming.format.as_ref().is_some_and(|format| format.hex).then_some('x');
        let mut body = json!({
            key: evaluator.show(&item.value, Format { letter, elements: SUMMARY_ELEMENTS, ..Format::default() }),
            "name": item.name,
            "evaluateName": item.expression,
            "type": item.value.ty.name(evaluator.types()),
            "variablesReference": 0,
        });
        let address = match item.value.ty.shape(evaluator.types()) {
            Shape::Pointer(_) => evaluator.pointee_address(&item.value).ok(),
            Shape::Array(_, Some(length)) => {
                body["indexedVariables"] = length.into();
                item.value.address()
            }
            _ => item.value.address(),
        };
        address.into_iter().for_each(|address| body["memoryReference"] = reference(address));
        if !item.parts(&mut evaluator, 0, 1).is_empty() {
            body["variablesReference"] = self.handle(Container::Parts(item), activation).into();
        }
        body
    }

    pub(super) fn variables(&mut self, page: Naming) -> Result<Json> {
        let count = if page.count == 0 { MOST_CHILDREN } else { page.count.min(MOST_CHILDREN) };
        let (mut items, activation) = self.children(page.variables_reference, page.start, count)?;
        items.retain(|item| {
            page.filter.is_empty() || item.name.starts_with('[') == (page.filter == "indexed")
        });
        let described =
            items.into_iter().map(|item| self.describe_item(item, activation, "value", &page));
        Ok(json!({"variables": described.collect::<Json>()}))
    }

    /// Only the console may change the program: hovering over `i++` must not.
    pub(super) fn evaluate(&mut self, naming: Naming) -> Result<Json> {
        if naming.context != "repl" {
            let (item, activation) = self.find(&naming)?;
            return Ok(self.describe_item(item, activation, "result", &naming));
        }
        if let Some(command) = naming.name.strip_prefix(COMMAND_PREFIX) {
            return self.run_command(command, naming.frame_id);
        }
        let activation = self.activation(naming.frame_id)?;
        let value = self
            .debugger()
            .compute_in(activation, |evaluator| evaluator.evaluate_text(&naming.name))?;
        Ok(self.describe_item(Item::whole(&naming.name, value), activation, "result", &naming))
    }

    fn run_command(&mut self, command: &str, frame: Option<usize>) -> Result<Json> {
        ensure!(self.running.is_none(), "pause the program first");
        self.debugger().select(frame.unwrap_or(1).saturating_sub(1))?;
        let before = self.debugger().machine().cpu().clone();
        let result = command
            .lines()
            .try_for_each(|line| self.console.execute(line))
            .and(self.console.finish_input());
        self.console.quit = None;
        if *self.debugger().machine().cpu() != before {
            self.report(Stop::Done);
        }
        result?;
        Ok(json!({"result": "", "variablesReference": 0}))
    }

    pub(super) fn set_value(&mut self, naming: Naming) -> Result<Json> {
        let (item, activation) = self.find(&naming)?;
        let value = self.debugger().compute_in(activation, |evaluator| {
            let value = evaluator.evaluate_text(&naming.value)?;
            evaluator.assign(&item.value, &value)
        })?;
        Ok(self.describe_item(Item { value: value.live(), ..item }, activation, "value", &naming))
    }
}
