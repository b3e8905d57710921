//! Moves a join past the stores that follow it, to where the flags are next set.
//!
//! A store may leave the region, so it needs the flags of whichever path led to it. After a join, that means
//! writing them to memory on every path: in a loop that fills an array, on every turn. With a copy of the stores
//! for each path, the flags are only written if the region is really left.

use sd8516_isa::Flow;

use super::region::{Node, Region, Target};
use super::view::flag_unit;
use crate::semantics::Flag;

const LONGEST_COPY: usize = 10;
const MOST_COPIES: usize = 3;

impl Region {
    pub fn duplicate_stores_after_joins(&mut self) {
        let mut arrivals = vec![Vec::new(); self.nodes.len()];
        for (from, node) in self.nodes.iter().enumerate().filter(|(_, node)| !node.calls_out) {
            for (edge, target) in node.targets.iter().enumerate() {
                if let &Target::Node(to) = target {
                    arrivals[to].push((from, edge));
                }
            }
        }
        // The root is also reached from outside, and a copy stands for a join.
        let is_join = |node: usize| {
            arrivals.get(node).is_none_or(|paths| paths.len() + usize::from(node == 0) > 1)
        };
        for join in (0..arrivals.len()).filter(|&node| is_join(node)) {
            let Some(prefix) = self.stores_before_flags(join, is_join) else { continue };
            let mut arrivals = arrivals[join].clone();
            // The earliest path keeps the original.
            arrivals.sort_by_key(|&(from, _)| self.nodes[from].step.key);
            for &(from, edge) in arrivals.iter().skip(usize::from(join != 0)).take(MOST_COPIES) {
                self.nodes[from].targets[edge] = Target::Node(self.nodes.len());
                self.nodes[join].wants_entry |=
                    self.nodes[from].step.key >= self.nodes[join].step.key;
                for (place, &original) in prefix.iter().enumerate() {
                    let mut copy =
                        Node { is_copy: true, wants_entry: false, ..self.nodes[original].clone() };
                    if place + 1 < prefix.len() {
                        copy.targets = vec![Target::Node(self.nodes.len() + 1)];
                    }
                    self.nodes.push(copy);
                }
            }
        }
    }

    /// The straight run of nodes from `join` through its last store before the carry is set, if that is short.
    fn stores_before_flags(
        &self,
        join: usize,
        is_join: impl Fn(usize) -> bool,
    ) -> Option<Vec<usize>> {
        let (mut run, mut stores, mut next) = (Vec::new(), 0, join);
        loop {
            let node = &self.nodes[next];
            if node.effects.writes & flag_unit(Flag::V) != 0 {
                run.truncate(stores);
                return (stores > 0).then_some(run);
            }
            run.push(next);
            if node.effects.may_refuse {
                stores = run.len();
            }
            let is_straight = node.step.op.flow() == Flow::Next
                && run.len() <= LONGEST_COPY
                && node.step.profile.runs > 0;
            match node.targets[..] {
                [Target::Node(following)] if is_straight && !is_join(following) => next = following,
                _ => return None,
            }
        }
    }
}
