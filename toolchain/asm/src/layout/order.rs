//! The order in which to evaluate the labels that stand for expressions.

use sd8516_diagnostics::Diagnostic;

use crate::expression::Term;
use crate::unit::Definition;
use crate::{Label, Unit};

/// A depth-first walk with its own stack, since definitions may form a chain of any length.
pub(super) fn dependency_order(unit: &Unit) -> Result<Vec<Label>, Diagnostic> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        New,
        Open,
        Done,
    }
    let mut states = vec![State::New; unit.entries.len()];
    let mut order = Vec::new();
    let mut stack = Vec::new();
    for (root, _) in unit.labels() {
        stack.push((root, false));
        while let Some((label, leaving)) = stack.pop() {
            let entry = unit.entry(label);
            let Definition::Expression(terms) = &entry.definition else { continue };
            let state = &mut states[label.index()];
            match *state {
                State::New => {
                    *state = State::Open;
                    stack.push((label, true));
                    stack.extend(terms.iter().filter_map(|term| match term {
                        Term::Label(used) => Some((*used, false)),
                        _ => None,
                    }));
                }
                State::Open if leaving => {
                    *state = State::Done;
                    order.push(label);
                }
                State::Open => {
                    return Err(Diagnostic::error(
                        entry.span,
                        "this is defined in terms of itself",
                    ));
                }
                State::Done => {}
            }
        }
    }
    Ok(order)
}
