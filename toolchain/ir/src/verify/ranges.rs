//! Checks that each index, alignment and leaf makes sense, so that the other checks can look anything up.

use crate::debug::{FunctionDebug, Source};
use crate::{
    Block, Definition, Function, Id, Inst, Module, Node, Passing, Signature, Symbol, SymbolId,
    Type, Value,
};

type Checked = Result<(), &'static str>;

fn require(holds: bool, problem: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(problem) }
}

pub(super) fn of_symbol(symbol: &Symbol, module: &Module) -> Checked {
    let exists = |id: SymbolId| id.index() < module.symbols.len();
    let all_exist = match &symbol.definition {
        // Leaves that nothing uses count too, since they are renamed with the rest.
        Definition::Function(function) => function
            .values
            .iter()
            .all(|node| !matches!(node.inst, Inst::Symbol(id, _) if !exists(id))),
        Definition::Variable(variable) => {
            variable.data.iter().flat_map(|data| &data.relocations).all(|it| exists(it.symbol))
        }
        Definition::Alias(target) => exists(*target),
    };
    require(all_exist, "it refers to a symbol that does not exist")?;
    require(symbol.align.is_power_of_two(), "its alignment is no power of two")?;
    let is_listed = |global| (global as usize) < module.debug.globals.len();
    require(symbol.global.is_none_or(is_listed), "its debugging data is missing")
}

pub(super) fn of_function(function: &Function) -> Checked {
    let exists = |value: Value| value.index() < function.values.len();
    let points = function.debug.points.len() as u32;
    require(is_sound(&function.signature), "a parameter has no type or no alignment")?;
    require(
        function.slots.iter().all(|slot| slot.align.is_power_of_two()),
        "a slot has no alignment",
    )?;
    for node in function.values.iter() {
        let mut all_exist = node.loc.point <= points;
        node.inst.for_each_operand(|operand| all_exist &= exists(operand));
        require(all_exist, "an instruction refers to a value or a point that does not exist")?;
        require(suits_its_type(node, function), "a leaf or a call does not suit its type")?;
    }
    let can_be_entered = |next: Block| next != Block::ENTRY && next.index() < function.blocks.len();
    for block in function.blocks.iter() {
        let mut values = block.insts.iter().copied().chain(block.terminator.operand());
        require(
            values.all(exists) && block.loc.point <= points,
            "a block refers to a value or a point that does not exist",
        )?;
        require(
            block.terminator.successors().all(can_be_entered),
            "a block jumps to the entry or to no block",
        )?;
    }
    require(
        is_complete(&function.debug, exists),
        "its debugging data refers to something that does not exist",
    )
}

fn is_sound(signature: &Signature) -> bool {
    signature.params.iter().all(|param| match param.passing {
        Passing::Direct => param.ty != Type::Void,
        Passing::ByVal { align, .. } => param.ty == Type::Ptr && align.is_power_of_two(),
        Passing::StructReturn { .. } => param.ty == Type::Ptr,
    })
}

fn suits_its_type(node: &Node, function: &Function) -> bool {
    match &node.inst {
        Inst::Const(bits) => *bits <= node.ty.mask(),
        Inst::Symbol(..) => node.ty == Type::Ptr,
        Inst::Slot(slot) => node.ty == Type::Ptr && slot.index() < function.slots.len(),
        Inst::Call(call) => is_sound(&call.signature),
        _ => true,
    }
}

fn is_complete(debug: &FunctionDebug, exists: impl Fn(Value) -> bool) -> bool {
    let is_scope = |number| number as usize <= debug.scopes.len();
    let mut bindings = debug.points.iter().flat_map(|point| &point.bindings);
    (1..).zip(&debug.scopes).all(|(number, scope)| scope.parent < number)
        && debug.points.iter().all(|point| is_scope(point.scope))
        && debug.locals.iter().all(|local| is_scope(local.scope) && local.home.is_none_or(&exists))
        && bindings.all(|binding| {
            (binding.local as usize) < debug.locals.len()
                && match binding.source {
                    Source::Value(value) | Source::Stored(value) => exists(value),
                    Source::Constant(_) => true,
                }
        })
}
