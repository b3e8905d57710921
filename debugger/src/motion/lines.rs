//! The rule for where a step by lines stops, which is the same in both directions.

use sd8516_inspect::SourceLine;

use crate::Symbols;

/// A function, or an inlined copy of one, and the line that it is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Spot {
    pub scope: Option<usize>,
    pub source: Option<SourceLine>,
}

/// Where an instruction is: its real function first, then each call that is inlined in that.
#[derive(Clone, Debug, Default)]
pub(super) struct Nest(pub Vec<Spot>);

impl Nest {
    /// A prologue is on no line, so the body's first instruction always starts one.
    pub fn at(address: u32, symbols: &Symbols) -> Nest {
        if symbols.inspector.function_at(address).is_some_and(|function| address < function.body) {
            return Nest::default();
        }
        let calls = symbols.inspector.calls_at(address);
        if calls.is_empty() {
            return Nest(vec![Spot { scope: None, source: symbols.line_at(address) }]);
        }
        Nest(
            calls
                .iter()
                .rev()
                .map(|call| Spot { scope: call.scope, source: call.source })
                .collect(),
        )
    }

    /// How many inlined calls hold the instruction at `address`, but not the one before it.
    pub fn calls_starting_at(address: u32, symbols: &Symbols) -> usize {
        let [before, here] = [address.saturating_sub(1), address].map(|it| Nest::at(it, symbols).0);
        let shared = before.iter().zip(&here).take_while(|(one, other)| one.scope == other.scope);
        here.len().saturating_sub(shared.count().max(1))
    }

    /// Without its `count` innermost calls.
    pub fn outer(mut self, count: usize) -> Nest {
        self.0.truncate(self.0.len().saturating_sub(count));
        self
    }

    /// Whether `other` is in all of the inlined calls that this is in.
    pub fn holds(&self, other: &Nest) -> bool {
        self.0.len() <= other.0.len()
            && self.0.iter().zip(&other.0).all(|(own, other)| own.scope == other.scope)
    }

    /// Whether to stop at `address`, on coming from here. Gives how many inlined calls start there and stay unentered.
    ///
    /// With `within`, there is no stop in an inlined call that it is not in.
    pub fn arrival(&self, address: u32, within: Option<&Nest>, symbols: &Symbols) -> Option<usize> {
        symbols
            .inspector
            .row_at(address)
            .filter(|row| row.range.start == address && row.is_statement)?;
        let there = Nest::at(address, symbols);
        let level = (0..there.0.len()).find(|&level| self.0.get(level) != Some(&there.0[level]))?;
        let is_entered =
            |nest: &Nest| nest.0.get(level).is_some_and(|spot| spot.scope == there.0[level].scope);
        let is_wanted = level == 0 || within.is_none_or(is_entered);
        (is_wanted && symbols.is_own(there.0[level].source)).then_some(there.0.len() - level - 1)
    }
}
