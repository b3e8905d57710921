//! Decides where a region tests its budget and its stack, and which registers matter where.
//!
//! A *gate* is a way into a node with every register in memory. It tests that the stack window holds all that the
//! code can reach before the next gate, so that no push or spill needs a test of its own. The budget is tested at
//! gates, on back edges, after long paths and after the PPU, for the most cycles that can pass before the next test.

use sd8516_isa::{Flow, Op};

use super::region::{Region, Target};
use super::view::{ALL_UNITS, Units, View};

/// About the most cycles between two tests. The interpreter runs up to this many before each event.
pub(super) const LONGEST_UNTESTED: u32 = 128;
/// A rare edge to more cycles than this gets its own test, which keeps the common path's demand small.
const LONGEST_UNTESTED_IF_RARE: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Edge {
    Plain(usize),
    /// Tests the budget.
    Tested(usize),
    /// Goes through the node's gate.
    Gated(usize),
    Outside,
}

impl Edge {
    /// The node that this reaches with registers still in host registers.
    pub fn direct(self) -> Option<usize> {
        match self {
            Edge::Plain(node) | Edge::Tested(node) => Some(node),
            Edge::Gated(_) | Edge::Outside => None,
        }
    }
}

/// What the code from a loop's header round to it again touches.
#[derive(Clone, Copy, Default)]
pub(super) struct Loop {
    pub reads: Units,
    pub writes: Units,
}

#[derive(Clone, Default)]
pub(super) struct NodePlan {
    /// One for each of the node's targets.
    pub edges: Vec<Edge>,
    pub has_gate: bool,
    pub follows_gated_edge: bool,
    pub heads: Option<Loop>,
    /// SP, from the region's frame pointer.
    pub depth: i32,
    /// What the stack window must hold from here to the next gates, from the frame pointer.
    pub stack_reach: Option<(i32, i32)>,
    /// The most cycles from here to the next test.
    pub need: u32,
    /// Read before they are written.
    pub live: Units,
    /// Pairs that are read as one value before either half is written.
    pub live_whole: Units,
    /// Read, or seen by the world outside the region, before they are written.
    pub observed: Units,
}

pub(super) struct Plan {
    pub nodes: Vec<NodePlan>,
    /// Every direct edge but a loop's back edge goes forward in this order.
    pub order: Vec<usize>,
}

impl Plan {
    pub fn new(region: &Region) -> Plan {
        let mut plan =
            Plan { nodes: vec![NodePlan::default(); region.nodes.len()], order: Vec::new() };
        plan.place_gates(region);
        plan.sort(region);
        let mut position = vec![0; region.nodes.len()];
        for (place, &node) in plan.order.iter().enumerate() {
            position[node] = place;
        }
        plan.find_loops(region, &position);
        plan.place_tests(region, &position);
        while plan.propagate_backwards(region) {}
        plan
    }

    /// The nodes at which the region can be entered.
    pub fn entries<'a>(&'a self, region: &'a Region) -> impl Iterator<Item = usize> + 'a {
        (0..self.nodes.len())
            .filter(|&node| self.nodes[node].has_gate && !region.nodes[node].is_copy)
    }

    /// Gives each node its stack depth. An edge on which that is not known goes through a gate.
    fn place_gates(&mut self, region: &Region) {
        let mut seen = vec![false; region.nodes.len()];
        let (mut found, mut explored) = (vec![0], 0);
        seen[0] = true;
        while let Some(&from) = found.get(explored) {
            explored += 1;
            let node = &region.nodes[from];
            let depth =
                self.nodes[from].depth + if node.calls_out { 0 } else { node.effects.stack_change };
            for &target in &node.targets {
                let edge = match target {
                    Target::Outside(_) => Edge::Outside,
                    Target::Node(to) => {
                        if !std::mem::replace(&mut seen[to], true) {
                            self.nodes[to].depth = depth;
                            found.push(to);
                        }
                        let gated = node.calls_out
                            || node.effects.sets_stack
                            || self.nodes[to].depth != depth;
                        self.nodes[to].has_gate |= gated;
                        self.nodes[to].follows_gated_edge |= gated;
                        if gated { Edge::Gated(to) } else { Edge::Plain(to) }
                    }
                };
                self.nodes[from].edges.push(edge);
            }
        }
    }

    /// Reverse postorder over the direct edges. The search starts where the code does, and not at the root, which
    /// may be in the middle of a loop: the loops are then found as their author meant them.
    fn sort(&mut self, region: &Region) {
        let mut has_direct_edge = vec![false; self.nodes.len()];
        self.nodes
            .iter()
            .flat_map(|node| &node.edges)
            .filter_map(|edge| edge.direct())
            .for_each(|to| has_direct_edge[to] = true);
        let mut roots: Vec<usize> = (0..self.nodes.len()).collect();
        roots.sort_by_key(|&node| {
            (has_direct_edge[node], region.nodes[node].is_copy, region.nodes[node].step.key)
        });
        let mut seen = vec![false; self.nodes.len()];
        for root in roots {
            if std::mem::replace(&mut seen[root], true) {
                continue;
            }
            let mut path = vec![(root, 0)];
            while let Some((node, next_edge)) = path.last_mut() {
                let Some(edge) = self.nodes[*node].edges.get(*next_edge) else {
                    self.order.push(*node);
                    path.pop();
                    continue;
                };
                *next_edge += 1;
                if let Some(to) =
                    edge.direct().filter(|&to| !std::mem::replace(&mut seen[to], true))
                {
                    path.push((to, 0));
                }
            }
        }
        self.order.reverse();
    }

    fn find_loops(&mut self, region: &Region, position: &[usize]) {
        let mut predecessors = vec![Vec::new(); self.nodes.len()];
        for (from, node) in self.nodes.iter().enumerate() {
            node.edges
                .iter()
                .filter_map(|edge| edge.direct())
                .for_each(|to| predecessors[to].push(from));
        }
        let mut last_seen_from = vec![usize::MAX; self.nodes.len()];
        let mut loop_gate_reaches_root = false;
        for header in 0..self.nodes.len() {
            let mut unseen = vec![header];
            let mut body: Option<Loop> = None;
            while let Some(node) = unseen.pop() {
                for &earlier in predecessors[node]
                    .iter()
                    .filter(|&&earlier| position[earlier] >= position[header])
                {
                    if std::mem::replace(&mut last_seen_from[earlier], header) != header {
                        let (body, effects) =
                            (body.get_or_insert_default(), &region.nodes[earlier].effects);
                        body.reads |= effects.reads;
                        body.writes |= effects.writes;
                        unseen.push(earlier);
                    }
                }
            }
            self.nodes[header].heads = body;
            // The interpreter hands a loop back here, after each event.
            let node = &region.nodes[header];
            let is_jumped_to = predecessors[header]
                .iter()
                .any(|&from| region.nodes[from].step.op.flow() != Flow::Next);
            let is_entered_loop = body.is_some() && is_jumped_to && !node.is_copy;
            let is_first =
                predecessors[header].iter().all(|&from| position[from] >= position[header]);
            self.nodes[header].has_gate |=
                is_first || is_entered_loop || node.wants_entry && !node.is_copy;
            loop_gate_reaches_root |= is_entered_loop && last_seen_from[0] == header;
        }
        self.nodes[0].has_gate |= !loop_gate_reaches_root;
    }

    fn place_tests(&mut self, region: &Region, position: &[usize]) {
        let runs = |node: usize| region.nodes[node].step.profile.runs;
        for &from in self.order.iter().rev() {
            let mut need = 0;
            for place in 0..self.nodes[from].edges.len() {
                let Edge::Plain(to) = self.nodes[from].edges[place] else { continue };
                let is_rare = self.nodes[from].edges.len() > 1 && runs(to) < runs(from) / 8;
                let longest = if is_rare { LONGEST_UNTESTED_IF_RARE } else { LONGEST_UNTESTED };
                let is_far = self.nodes[to].need > longest || region.nodes[from].effects.draws;
                if position[to] <= position[from] || is_far {
                    self.nodes[from].edges[place] = Edge::Tested(to);
                } else {
                    need = need.max(self.nodes[to].need);
                }
            }
            self.nodes[from].need = need + region.nodes[from].effects.most_cycles;
        }
    }

    /// One round of liveness and stack reach. Tells whether anything changed.
    fn propagate_backwards(&mut self, region: &Region) -> bool {
        let mut changed = false;
        for &from in self.order.iter().rev() {
            let (node, plan) = (&region.nodes[from], &self.nodes[from]);
            let effects = &node.effects;
            let leaves = plan.edges.is_empty() || node.step.op == Op::Ret;
            let (mut live, mut live_whole, mut observed) =
                (0, 0, if leaves { ALL_UNITS } else { 0 });
            let mut stack_reach =
                effects.stack_reach.map(|(low, high)| (plan.depth + low, plan.depth + high));
            for edge in &plan.edges {
                observed |=
                    if let Edge::Plain(to) = *edge { self.nodes[to].observed } else { ALL_UNITS };
                if let Some(next) = edge.direct().map(|to| &self.nodes[to]) {
                    live |= next.live;
                    live_whole |= next.live_whole;
                    let both = stack_reach
                        .zip(next.stack_reach)
                        .map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)));
                    stack_reach = both.or(stack_reach).or(next.stack_reach);
                }
            }
            let broken_pairs: Units =
                View::pairs().map(View::units).filter(|units| units & effects.writes != 0).sum();
            let new = (
                live & !effects.writes | effects.reads,
                live_whole & !broken_pairs | effects.reads_whole,
                if effects.may_refuse {
                    ALL_UNITS
                } else {
                    observed & !effects.writes | effects.reads
                },
                stack_reach,
            );
            let plan = &mut self.nodes[from];
            changed |= new != (plan.live, plan.live_whole, plan.observed, plan.stack_reach);
            (plan.live, plan.live_whole, plan.observed, plan.stack_reach) = new;
        }
        changed
    }
}
