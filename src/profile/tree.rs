//! The tree of call stacks that cycles are charged to.

use std::ops::Index;

use rustc_hash::FxHashMap;
use sd8516_inspect::{Inspector, SourceLine};

pub type FunctionId = u32;
pub type NodeId = u32;

/// The empty stack.
pub const ROOT: NodeId = 0;
/// Rows that are no function's.
pub const WAITING: FunctionId = 0;
pub const INTERRUPTS: FunctionId = 1;
const UNKNOWN: FunctionId = 2;

pub struct Function {
    pub name: String,
    pub declared: Option<SourceLine>,
    /// Calls that were inlined leave no trace, and are not counted.
    pub calls: u64,
    pub is_inlined: bool,
}

/// A stack: `function`, called from the stack `parent`.
pub struct Node {
    pub parent: NodeId,
    pub function: FunctionId,
    /// Whether the function is also further up the stack.
    repeats: bool,
}

pub struct Tree {
    pub functions: Vec<Function>,
    pub nodes: Vec<Node>,
    /// By name and place, since two files may each have a `static` function of one name.
    function_ids: FxHashMap<(String, Option<SourceLine>), FunctionId>,
    children: FxHashMap<(NodeId, FunctionId), NodeId>,
}

impl Tree {
    pub fn new() -> Self {
        let nodes = vec![Node { parent: ROOT, function: FunctionId::MAX, repeats: false }];
        let (functions, function_ids, children) = Default::default();
        let mut tree = Self { functions, nodes, function_ids, children };
        for name in ["(waiting)", "(interrupts)", "(unknown)"] {
            tree.function(name, None);
        }
        tree
    }

    fn function(&mut self, name: &str, declared: Option<SourceLine>) -> FunctionId {
        *self.function_ids.entry((name.to_owned(), declared)).or_insert_with(|| {
            let name = name.to_owned();
            self.functions.push(Function { name, declared, calls: 0, is_inlined: false });
            self.functions.len() as FunctionId - 1
        })
    }

    /// The function that holds an instruction, then those that were inlined there, outermost first.
    pub fn functions_at(&mut self, inspector: &Inspector, address: u32) -> Vec<FunctionId> {
        let mut functions = Vec::new();
        for call in inspector.calls_at(address).iter().rev() {
            let label =
                || Some(inspector.row_at(inspector.function_at(address)?.range.start)?.source);
            let declared = call.routine.map(|routine| routine.declared).or_else(label);
            let id = self.function(call.name, declared);
            self.functions[id as usize].is_inlined |= call.is_inlined;
            functions.push(id);
        }
        if functions.is_empty() { vec![UNKNOWN] } else { functions }
    }

    /// The stack that a call of `function` makes of `node`.
    ///
    /// Recursion is folded, so that a stack is never more than twice as deep as there are functions: of several
    /// calls in a row to functions that are running already, only the last is kept. No function leaves the stack by that.
    pub fn enter(&mut self, node: NodeId, function: FunctionId) -> NodeId {
        if self[node].function == function {
            return node;
        }
        if let Some(&child) = self.children.get(&(node, function)) {
            return child;
        }
        let repeats = self.stack(node).any(|running| running == function);
        let child = if repeats && self[node].repeats {
            self.enter(self[node].parent, function)
        } else {
            self.nodes.push(Node { parent: node, function, repeats });
            self.nodes.len() as NodeId - 1
        };
        self.children.insert((node, function), child);
        child
    }

    fn ancestry(&self, node: NodeId) -> impl Iterator<Item = &Node> {
        let ids = std::iter::successors(Some(node), |&node| Some(self[node].parent));
        ids.take_while(|&node| node != ROOT).map(|node| &self[node])
    }

    /// Innermost first.
    pub fn stack(&self, node: NodeId) -> impl Iterator<Item = FunctionId> {
        self.ancestry(node).map(|node| node.function)
    }

    /// The functions of a stack, each once.
    pub fn running(&self, node: NodeId) -> impl Iterator<Item = FunctionId> {
        self.ancestry(node).filter(|node| !node.repeats).map(|node| node.function)
    }

    /// Outermost first.
    pub fn names(&self, node: NodeId) -> Vec<&str> {
        let mut names: Vec<_> =
            self.stack(node).map(|id| &*self.functions[id as usize].name).collect();
        names.reverse();
        names
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_keeps_every_running_function_and_the_innermost() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut tree = Tree::new();
        for _ in 0..200 {
            let calls: Vec<FunctionId> =
                (0..random.usize(1..60)).map(|_| random.u32(..6)).collect();
            let node = calls.iter().fold(ROOT, |node, &function| tree.enter(node, function));
            let (mut expected, mut running) = (calls.clone(), Vec::from_iter(tree.running(node)));
            expected.sort_unstable();
            expected.dedup();
            running.sort_unstable();
            assert_eq!((running, tree.stack(node).next()), (expected, calls.last().copied()));
            assert!(tree.stack(node).count() <= 12);
        }
    }
}
