//! Switches: jump tables for dense runs of cases, and a search tree over the rest.

use rustc_hash::FxHashMap;
use sd8516_ir::{self as ir, BinaryOp, Predicate, Switch, Terminator, Type};
use sd8516_isa::Op as MachineOp;

use super::{Legaliser, Parts, is_wide};
use crate::Goal;
use crate::lir::{Edge, Exit};

/// `JTAB` counts its entries in 16 bits.
const LONGEST_TABLE: i128 = 0xFFFF;
/// Up to this many clusters are tested one after another.
const LONGEST_CHAIN: usize = 3;

/// Consecutive values with one target.
#[derive(Clone, Copy)]
struct Run {
    first: i128,
    last: i128,
    target: ir::Block,
}

struct Search {
    ty: Type,
    value: Parts,
    edges: FxHashMap<ir::Block, Edge>,
    default: Edge,
    /// The value is sure to be one of the cases.
    exhaustive: bool,
}

/// Groups runs into clusters: one run to be tested by itself, or several for a table.
fn clusters(runs: &[Run], goal: Goal, allow_tables: bool) -> Vec<&[Run]> {
    // An entry takes three bytes, and a comparison with its branch about five.
    let (fewest_runs, entries_per_run) = if goal == Goal::Speed { (3, 6) } else { (4, 2) };
    let mut clusters = Vec::new();
    let mut rest = runs;
    while let Some(start) = rest.first() {
        let entries = |count: usize| rest[count - 1].last - start.first + 1;
        let is_dense =
            |count: usize| entries(count) <= (entries_per_run * count as i128).min(LONGEST_TABLE);
        // Looking a little past the first gap finds tables with a hole, and keeps the search linear.
        let (mut best, mut count) = (1, 1);
        while allow_tables && count < rest.len() && count < 2 * best + 32 {
            count += 1;
            if count >= fewest_runs && is_dense(count) {
                best = count;
            }
        }
        clusters.push(&rest[..best]);
        rest = &rest[best..];
    }
    clusters
}

impl Legaliser<'_, '_> {
    pub(super) fn switch(&mut self, block: ir::Block, switch: &Switch) {
        let (source, from) = (self.source, self.source.ty(switch.value));
        let ty = if from.bits() < 16 { Type::I16 } else { from };
        let value = self.parts(switch.value);
        let signed = from.bits() >= 16;
        let value = self.resize(value, from, ty, signed);
        let mut cases: Vec<_> =
            switch.cases.iter().filter(|case| case.1 != switch.default).collect();
        cases.sort_unstable_by_key(|case| ty.signed(case.0));
        let mut runs: Vec<Run> = Vec::new();
        let mut edges = FxHashMap::default();
        for &(bits, target) in cases {
            let number = ty.signed(bits).into();
            match runs.last_mut() {
                Some(run) if run.target == target && run.last + 1 == number => run.last = number,
                _ => runs.push(Run { first: number, last: number, target }),
            }
            edges.entry(target).or_insert_with(|| self.edge(block, target));
        }
        let fallback = &source[switch.default];
        let exhaustive =
            fallback.insts.is_empty() && fallback.terminator == Terminator::Unreachable;
        let search =
            Search { ty, value, edges, default: self.edge(block, switch.default), exhaustive };
        self.search(&search, &clusters(&runs, self.goal, !is_wide(ty)));
    }

    fn search(&mut self, search: &Search, clusters: &[&[Run]]) {
        let weighted = |edge: Edge, clusters: &[&[Run]]| Edge {
            weight: clusters.iter().map(|cluster| cluster.len() as f32).sum::<f32>().max(0.5),
            ..edge
        };
        if clusters.len() > if self.goal == Goal::Speed { LONGEST_CHAIN } else { 4 * LONGEST_CHAIN }
        {
            let (below, above) = clusters.split_at(clusters.len() / 2);
            let pivot = self.numbers(search.ty, above[0][0].first as u64);
            let is_below = self.compare(Predicate::Slt, search.ty, search.value, pivot);
            let (left, right) = (self.new_edge(), self.new_edge());
            self.branch(is_below, weighted(left.clone(), below), weighted(right.clone(), above));
            for (edge, clusters) in [(left, below), (right, above)] {
                self.build.block = edge.to;
                self.search(search, clusters);
            }
            return;
        }
        if clusters.is_empty() {
            self.build.finish(Exit::Jump, vec![search.default.clone()]);
        }
        let mut chain = clusters.to_vec();
        chain.sort_by_key(|cluster| std::cmp::Reverse(cluster.len()));
        for (index, cluster) in chain.iter().enumerate() {
            let is_last = index + 1 == chain.len();
            let next = if is_last { search.default.clone() } else { self.new_edge() };
            let otherwise = weighted(next.clone(), &chain[index + 1..]);
            match cluster {
                [run] if is_last && search.exhaustive => {
                    self.build.finish(Exit::Jump, vec![search.edges[&run.target].clone()]);
                }
                [run] => self.test_run(search, run, otherwise),
                _ => self.jump_table(search, cluster, otherwise),
            }
            self.build.block = next.to;
        }
    }

    fn test_run(&mut self, search: &Search, run: &Run, otherwise: Edge) {
        let (ty, first) = (search.ty, self.numbers(search.ty, run.first as u64));
        let matches = if run.first == run.last {
            self.compare(Predicate::Eq, ty, search.value, first)
        } else {
            let offset = self.binary(BinaryOp::Sub, ty, search.value, first);
            let span = self.numbers(ty, (run.last - run.first) as u64);
            self.compare(Predicate::Ule, ty, offset, span)
        };
        self.branch(matches, search.edges[&run.target].clone(), otherwise);
    }

    /// Holes go where values outside the table do: they match nothing there either.
    fn jump_table(&mut self, search: &Search, runs: &[Run], otherwise: Edge) {
        // A few empty entries cost less than the subtraction.
        let spare_entries = if self.goal == Goal::Speed { 8 } else { 1 };
        let fits = runs[runs.len() - 1].last < LONGEST_TABLE;
        let first =
            if fits && (0..=spare_entries).contains(&runs[0].first) { 0 } else { runs[0].first };
        let index = self.build.with_number(MachineOp::Sub, search.value[0], first as u32);
        let (mut edges, mut table) = (vec![otherwise], Vec::new());
        let mut numbers = FxHashMap::default();
        for run in runs {
            let number = *numbers.entry(run.target).or_insert_with(|| {
                edges.push(search.edges[&run.target].clone());
                edges.len() as u32 - 1
            });
            table.resize((run.first - first) as usize, 0);
            table.resize((run.last - first) as usize + 1, number);
        }
        self.build.finish(Exit::Table(index, table), edges);
    }
}
