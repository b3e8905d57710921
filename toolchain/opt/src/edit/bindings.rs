//! Keeps the bindings of variables true while code is promoted, copied, inlined and removed. Without `-g` there are none.

use rustc_hash::FxHashMap;
use sd8516_ir::debug::{Binding, Local, MOST_BINDINGS, Point, Scope, Source};
use sd8516_ir::{
    Block, CastOp, Dominators, Function, Inst, Loc, Symbol, SymbolId, Table, Type, Value,
};

use super::ssa::Frontiers;
use crate::analysis::alias::Object;

/// Replaces or drops the sources at each instruction of a block, and at its terminator.
pub fn rebind_block(
    function: &mut Function,
    block: Block,
    mut replace: impl FnMut(Source) -> Option<Source>,
) {
    if function.debug.locals.is_empty() {
        return;
    }
    let (data, mut rebound) = (&mut function.blocks[block], FxHashMap::default());
    let mut rebind = |loc: &mut Loc| {
        loc.point = *rebound
            .entry(loc.point)
            .or_insert_with(|| function.debug.rebound(loc.point, &mut replace));
    };
    data.insts.iter().for_each(|&value| rebind(&mut function.values[value].loc));
    rebind(&mut data.loc);
}

/// Binds the locals whose slots are about to be promoted to the cells that those were cut into, throughout their scopes.
/// `cells` gives the offset, type and address of each, or `None` for an object that stays.
pub fn bind_cells<I: Iterator<Item = (u32, Type, Value)>>(
    function: &mut Function,
    cells: impl Fn(Value) -> Option<I>,
) {
    let debug = &mut function.debug;
    let mut by_scope: FxHashMap<u32, Vec<Binding>> = FxHashMap::default();
    for (number, local) in (0..).zip(&mut debug.locals) {
        let Some(cells) = local.home.and_then(&cells) else { continue };
        local.home = None;
        by_scope.entry(local.scope).or_default().extend(cells.map(|(offset, ty, address)| {
            Binding {
                local: number,
                offset,
                size: ty.bytes() as u8,
                source: Source::Stored(address),
            }
        }));
    }
    for index in (0..debug.points.len()).filter(|_| !by_scope.is_empty()) {
        let mut bindings = std::mem::take(&mut debug.points[index].bindings);
        let visible = debug
            .enclosing(debug.points[index].scope)
            .filter_map(|scope| by_scope.get(&scope))
            .flatten();
        bindings.extend(visible.take(MOST_BINDINGS.saturating_sub(bindings.len())));
        debug.points[index].bindings = bindings;
    }
}

/// Follows what slots hold during promotion, to replace each [`Source::Stored`].
///
/// A slot gets a phi only where it is live, but a variable is in scope for longer. At the other joins it becomes unknown.
pub struct Watcher {
    /// By block: the slots that may hold different values on its ways in.
    joins: Table<Block, Vec<usize>>,
    contents: Vec<Option<Value>>,
    undo: Vec<(usize, Option<Value>)>,
    /// The current block's dominators, each with the length of `undo` before it.
    path: Vec<(Block, usize)>,
}

impl Watcher {
    /// `stores` has the blocks that store to each slot. `None` if nothing is bound to any slot.
    pub fn new<'a>(
        function: &Function,
        frontiers: &Frontiers,
        stores: impl Iterator<Item = &'a [Block]>,
    ) -> Option<Watcher> {
        function.debug.locals.first()?;
        let mut bindings = function.debug.points.iter().flat_map(|point| &point.bindings);
        bindings.find(|binding| matches!(binding.source, Source::Stored(_)))?;
        let (mut joins, mut contents) =
            (Table::<Block, Vec<usize>>::filled(frontiers.len(), Vec::new()), Vec::new());
        for (number, blocks) in stores.enumerate() {
            contents.push(None);
            let mut pending = blocks.to_vec();
            while let Some(block) = pending.pop() {
                for &join in &frontiers[block] {
                    if joins[join].last() != Some(&number) {
                        joins[join].push(number);
                        pending.push(join);
                    }
                }
            }
        }
        Some(Watcher { joins, contents, undo: Vec::new(), path: Vec::new() })
    }

    fn set(&mut self, number: usize, value: Option<Value>) {
        self.undo.push((number, std::mem::replace(&mut self.contents[number], value)));
    }

    /// Blocks come in the dominator tree's preorder, each with its new phis and its instructions.
    pub fn visit(
        &mut self,
        function: &mut Function,
        dominators: &Dominators,
        block: Block,
        (phis, insts): (&[(usize, Value)], &[Value]),
        number_of: impl Fn(Value) -> Option<usize>,
    ) {
        while let Some((_, mark)) = self.path.pop_if(|outer| !dominators.dominates(outer.0, block))
        {
            self.undo.drain(mark..).rev().for_each(|(number, value)| self.contents[number] = value);
        }
        self.path.push((block, self.undo.len()));
        std::mem::take(&mut self.joins[block])
            .into_iter()
            .for_each(|number| self.set(number, None));
        phis.iter().for_each(|&(number, phi)| self.set(number, Some(phi)));
        // The last point, and what it became.
        let mut last = None;
        for value in
            phis.iter().map(|phi| phi.1).chain(insts.iter().copied()).map(Some).chain([None])
        {
            match value.map(|value| function.inst(value)) {
                Some(&Inst::Store { value, address }) if let Some(number) = number_of(address) => {
                    self.set(
                        number,
                        Some(value).filter(|&value| *function.inst(value) != Inst::Undef),
                    );
                    last = None;
                    continue;
                }
                Some(&Inst::Load(address)) if number_of(address).is_some() => continue,
                _ => {}
            }
            let loc = value
                .map_or(&mut function.blocks[block].loc, |value| &mut function.values[value].loc);
            last.take_if(|&mut (old, _)| old != loc.point);
            let resolved = |source| match source {
                Source::Stored(address) => self.contents[number_of(address)?].map(Source::Value),
                other => Some(other),
            };
            loc.point = last
                .get_or_insert_with(|| (loc.point, function.debug.rebound(loc.point, resolved)))
                .1;
        }
    }
}

/// Says that an object in memory will miss some of the stores to it.
pub fn forget_object(function: &mut Function, object: Object) {
    if let Object::Local(address) = object {
        function
            .debug
            .locals
            .iter_mut()
            .for_each(|local| _ = local.home.take_if(|home| *home == address));
    }
}

/// Drops the bindings to the addresses of symbols that are going.
pub fn forget_symbols(function: &mut Function, is_going: impl Fn(SymbolId) -> bool) {
    let refers =
        |value: Value| matches!(function.values[value].inst, Inst::Symbol(id, _) if is_going(id));
    for point in &mut function.debug.points {
        point
            .bindings
            .retain(|binding| !matches!(binding.source, Source::Value(value) if refers(value)));
    }
}

/// Looks through conversions that are about to be removed, where they keep the low bytes.
pub fn salvage(function: &mut Function, is_live: &Table<Value, bool>) {
    let values = &function.values;
    for point in &mut function.debug.points {
        for index in 0..point.bindings.len() {
            while let binding @ Binding { source: Source::Value(value), .. } = point.bindings[index]
                && let (false, &Inst::Cast(op, operand)) = (is_live[value], &values[value].inst)
                && values[operand].ty != Type::I1
            {
                let size = binding.size.min(values[operand].ty.bytes() as u8);
                match op {
                    CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Bitcast => {}
                    CastOp::ZExt | CastOp::SExt if size == binding.size => {}
                    CastOp::ZExt => point.bindings.push(Binding {
                        offset: binding.offset + u32::from(size),
                        size: binding.size - size,
                        source: Source::Constant(0),
                        ..binding
                    }),
                    _ => break,
                }
                point.bindings[index] = Binding { size, source: Source::Value(operand), ..binding };
            }
        }
    }
}

/// Takes in the scopes, locals and points of a callee whose values have been copied. `site` is the place of the call.
/// Returns what each of the callee's points has become.
pub fn inline(
    function: &mut Function,
    (symbol, callee): (&Symbol, &Function),
    site: Loc,
    copies: &Table<Value, Option<Value>>,
) -> Vec<u32> {
    let (debug, inner) = (&mut function.debug, &callee.debug);
    let (outer, first_local) = (debug.point(site.point).clone(), debug.locals.len() as u32);
    let call = Some((inner.routine_or(&symbol.name, symbol.loc), site.source_line()));
    let body = debug.add_scope(Scope { parent: outer.scope, call });
    debug.scopes.extend(
        inner.scopes.iter().map(|scope| Scope { parent: body + scope.parent, ..scope.clone() }),
    );
    debug.locals.extend(inner.locals.iter().map(|local| Local {
        scope: body + local.scope,
        home: local.home.and_then(|home| copies[home]),
        ..local.clone()
    }));
    let carry = |number| {
        let point = inner.point(number);
        let own = point.bindings.iter().filter_map(|binding| {
            let source = binding.source.carried(&callee.values, copies)?;
            Some(Binding { local: first_local + binding.local, source, ..*binding })
        });
        let bindings = own.chain(outer.bindings.iter().copied()).take(MOST_BINDINGS).collect();
        debug.add_point(Point { scope: body + point.scope, bindings })
    };
    (0..=inner.points.len() as u32).map(carry).collect()
}
