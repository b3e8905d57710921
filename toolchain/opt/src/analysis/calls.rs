//! Who calls whom.

use sd8516_ir::{Function, Linkage, Module, SymbolId, Table};

pub struct CallGraph {
    /// The functions with bodies, each after those that it calls, as far as recursion allows.
    pub bottom_up: Vec<SymbolId>,
    pub callees: Table<SymbolId, Vec<SymbolId>>,
    /// How many places call each function directly.
    pub call_sites: Table<SymbolId, u32>,
    /// Whether anything but those calls can reach a function.
    pub is_exposed: Table<SymbolId, bool>,
    /// Whether a function is on a cycle of direct calls.
    pub is_recursive: Table<SymbolId, bool>,
}

impl CallGraph {
    pub fn new(module: &Module) -> Self {
        let count = module.symbols.len();
        let mut graph = CallGraph {
            bottom_up: Vec::new(),
            callees: Table::default(),
            call_sites: Table::filled(count, 0),
            is_exposed: roots(module),
            is_recursive: Table::filled(count, false),
        };
        let mut references = Table::filled(count, 0);
        let mut callees: Table<SymbolId, Vec<SymbolId>> = Table::filled(count, Vec::new());
        for (id, symbol) in module.symbols.entries() {
            symbol.for_each_reference(|referred| references[referred] += 1);
            for (callee, _) in symbol.function().into_iter().flat_map(Function::direct_calls) {
                graph.call_sites[callee] += 1;
                callees[id].push(callee);
            }
        }
        for (id, symbol) in module.symbols.entries() {
            graph.is_exposed[id] |=
                symbol.linkage != Linkage::Private || references[id] != graph.call_sites[id];
        }
        graph.find_cycles(module, &callees);
        CallGraph { callees, ..graph }
    }

    /// Tarjan's algorithm, with its own stack.
    fn find_cycles(&mut self, module: &Module, callees: &Table<SymbolId, Vec<SymbolId>>) {
        const DONE: usize = usize::MAX;
        // One more than the lowest place in `open` that each function is known to reach.
        let mut lowest = Table::filled(callees.len(), 0);
        let (mut open, mut path) = (Vec::new(), Vec::new());
        for (root, _) in module.bodies() {
            let mut entering = (lowest[root] == 0).then_some(root);
            loop {
                if let Some(id) = entering.take() {
                    open.push(id);
                    lowest[id] = open.len();
                    path.push((id, open.len(), 0));
                }
                let Some((id, place, next)) = path.last_mut() else { break };
                let (id, place) = (*id, *place);
                match callees[id].get(*next) {
                    Some(&callee) if lowest[callee] == 0 => entering = Some(callee),
                    Some(&callee) => {
                        self.is_recursive[id] |= lowest[callee] != DONE;
                        lowest[id] = lowest[id].min(lowest[callee]);
                        *next += 1;
                    }
                    None => {
                        path.pop();
                        self.bottom_up.extend(
                            module[id]
                                .function()
                                .filter(|function| !function.is_declaration())
                                .map(|_| id),
                        );
                        if lowest[id] == place {
                            open.drain(place - 1..).for_each(|member| lowest[member] = DONE);
                        }
                    }
                }
            }
        }
    }
}

/// The symbols that matter whatever the IR does with them.
pub fn roots(module: &Module) -> Table<SymbolId, bool> {
    let words = module.assembly_words();
    let is_root = |symbol: &sd8516_ir::Symbol| {
        symbol.used
            || (!words.is_empty() && words.contains(symbol.name.as_str()))
            || symbol.function().is_some_and(Function::runs_by_itself)
    };
    module.symbols.iter().map(is_root).collect()
}
