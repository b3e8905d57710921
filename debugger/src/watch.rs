//! Watchpoints: an expression, the bytes that it read, and the value that it had.

use std::ops::Range;

use crate::{Activation, Debugger, Expression, Format, Result, Value, fail};

#[derive(Clone, Debug)]
enum Subject {
    Expression(Expression),
    /// The bytes that an expression stood for when the watchpoint was set.
    Place(Value),
}

/// The call whose locals are watched.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lifetime {
    /// The instruction that made the call, and the one after it.
    pub bounds: [u32; 2],
    /// SP at both.
    pub sp: u32,
}

#[derive(Clone, Debug)]
pub struct Watch {
    pub text: String,
    subject: Subject,
    pub(crate) activation: Activation,
    pub(crate) lifetime: Option<Lifetime>,
    pub(crate) seen: Sample,
}

#[derive(Clone, Debug)]
pub(crate) struct Sample {
    value: Result<(Value, Vec<u8>)>,
    pub ranges: Vec<Range<u32>>,
    /// It depends on a register or the time, so it must be looked at after every instruction.
    pub needs_polling: bool,
}

impl Watch {
    pub(crate) fn is_of_place(&self) -> bool {
        matches!(self.subject, Subject::Place(_))
    }
}

impl Sample {
    pub(crate) fn differs_from(&self, other: &Sample) -> bool {
        let bytes = |sample: &Sample| sample.value.as_ref().ok().map(|(_, bytes)| bytes.clone());
        bytes(self) != bytes(other)
    }
}

impl Debugger {
    /// Watches the bytes that `value` lies in, whatever later becomes of the expression that gave it.
    pub fn watch_place(&self, text: &str, value: Value) -> Result<Watch> {
        if !value.is_in_memory() {
            fail!("Attempt to take address of value not located in memory.");
        }
        self.new_watch(text, Subject::Place(value.live()), Activation::default())
    }

    pub fn watch_expression(&self, text: &str, activation: Activation) -> Result<Watch> {
        let expression = self.evaluator(activation).parse(text)?;
        self.new_watch(text, Subject::Expression(expression), activation)
    }

    fn new_watch(&self, text: &str, subject: Subject, activation: Activation) -> Result<Watch> {
        let mut evaluator = self.evaluator(activation);
        if let Subject::Expression(expression) = &subject {
            evaluator.type_of(expression)?;
        }
        let lifetime = evaluator.read_locals.then(|| self.lifetime_of(activation)).flatten();
        let seen = self.sample(&subject, activation);
        if seen.ranges.is_empty() && !seen.needs_polling {
            let reason = seen.value.err().map_or("it is not in memory".into(), |error| error.0);
            fail!(
                "Cannot watch {text}: {}. At -O0 every variable is in memory.",
                reason.trim_end_matches('.')
            );
        }
        Ok(Watch { text: text.into(), subject, activation, lifetime, seen })
    }

    pub(crate) fn lifetime_of(&self, activation: Activation) -> Option<Lifetime> {
        let inspector = &self.symbols.inspector;
        let caller = inspector.caller(&activation.frame, self.machine().memory().bytes())?;
        let bounds = [inspector.instruction_start(caller.address), caller.registers.ip];
        Some(Lifetime { bounds, sp: caller.registers.sp })
    }

    pub(crate) fn sample_again(&self, watch: &Watch) -> Sample {
        self.sample(&watch.subject, watch.activation)
    }

    fn sample(&self, subject: &Subject, activation: Activation) -> Sample {
        let mut evaluator = self.evaluator(activation);
        let value = match subject {
            Subject::Expression(expression) => evaluator.evaluate(expression),
            Subject::Place(value) => Ok(value.clone()),
        };
        let value = value.and_then(|value| {
            evaluator.forbid_changes()?;
            let value = evaluator.fixed(value)?;
            evaluator.bytes(&value).map(|bytes| (value, bytes))
        });
        Sample { value, ranges: evaluator.reads, needs_polling: evaluator.read_processor }
    }

    /// Of a large array, only the part that differs from `other` is shown.
    pub(crate) fn show_sample(&self, sample: &Sample, other: &Sample) -> String {
        const LARGEST_WHOLE: usize = 32;
        let mut evaluator = self.evaluator(Activation::default());
        let (value, bytes) = match &sample.value {
            Ok(known) => known,
            Err(error) => return format!("<{error}>"),
        };
        if let (crate::Shape::Array(element, _), Ok((_, others))) =
            (value.ty.shape(evaluator.types()), &other.value)
            && let Ok(size @ 1..) = evaluator.size_of(&element)
            && let Some(first) = bytes.iter().zip(others).position(|(own, other)| own != other)
            && bytes.len() > LARGEST_WHOLE
        {
            let index = first / size as usize;
            let changed = Value::of_bytes(
                element,
                bytes[index * size as usize..].iter().take(size as usize).copied().map(Some),
            );
            return format!("{{[{index}] = {}, ...}}", evaluator.show(&changed, Format::default()));
        }
        evaluator.show(value, Format::default())
    }
}
