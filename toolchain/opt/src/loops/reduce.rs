//! Strength reduction: an address or a product that moves steadily gets a counter of its own.
//!
//! `[base + index * scale]` costs only a cycle more than `[pointer]`, and a pointer takes a whole pair.
//! So a plain index is replaced only where the old counter can then go.

use rustc_hash::FxHashMap;
use sd8516_ir::{BinaryOp, Block, Flags, Function, Inst, Table, Type, Value};

use super::affine::Affine;
use super::trips::Exit;
use super::{Nest, Shape};
use crate::Level;
use crate::analysis::cost;
use crate::edit::Replacements;
use crate::manager::Context;

/// In cycles: an addition, an index in an address, and comparing a counter with its bound.
const STEP: i32 = 2;
const INDEX: i32 = 1;
const COMPARE: i32 = 2;

pub fn run(function: &mut Function, context: &Context) -> bool {
    if context.level == Level::Os {
        return false;
    }
    let Some(nest) = Nest::prepare(function) else { return false };
    let outside = nest.used_outside(function);
    let chosen: Vec<_> = nest
        .innermost()
        .into_iter()
        .map(|shape| (shape, choose(function, &nest, shape, &outside)))
        .collect();
    let mut replacements = Replacements::default();
    for (shape, candidates) in chosen {
        for candidate in candidates {
            let bias = candidate
                .stepping_access(function, &nest, shape)
                .map_or(0, |access| access.displacement);
            replacements.set(candidate.value, add_counter(function, shape, &candidate, bias));
        }
    }
    replacements.apply(function)
}

/// A load or store at a constant distance from a pointer.
#[derive(Clone, Copy)]
struct Access {
    block: Block,
    displacement: i64,
    size: u32,
}

/// A steadily moving value that something unsteady needs.
struct Candidate {
    value: Value,
    affine: Affine,
    accesses: Vec<Access>,
    has_other_uses: bool,
}

impl Candidate {
    /// The access that can step the pointer for free.
    fn stepping_access(&self, function: &Function, nest: &Nest, shape: Shape) -> Option<Access> {
        let last = *self.accesses.last().filter(|_| !self.has_other_uses)?;
        (nest.runs_every_time(shape, last.block)
            && self.affine.constant_step(function) == Some(last.size.into()))
        .then_some(last)
    }

    /// The cycles saved each time round by giving it a counter.
    fn gain(&self, function: &Function, nest: &Nest, shape: Shape) -> i32 {
        let mut before =
            cycles(function, nest, shape, self.value, function.ty(self.value) == Type::Ptr);
        if function.ty(self.value) == Type::Ptr {
            before += if self.has_other_uses {
                STEP + INDEX
            } else {
                (INDEX * self.accesses.len() as i32).min(STEP + INDEX)
            };
        }
        if !nest.runs_every_time(shape, nest.homes[self.value]) {
            before /= 2;
        }
        before - if self.stepping_access(function, nest, shape).is_some() { 0 } else { STEP }
    }
}

/// What computing a value from the counters costs. `in_address` is whether a scale is free.
fn cycles(function: &Function, nest: &Nest, shape: Shape, value: Value, in_address: bool) -> i32 {
    let of = |value, in_address| cycles(function, nest, shape, value, in_address);
    match *function.inst(value) {
        _ if nest.is_invariant(function, shape, value) => 0,
        Inst::PtrAdd(base, offset) => {
            of(offset, true)
                + if nest.is_invariant(function, shape, base) {
                    0
                } else {
                    STEP + INDEX + of(base, true)
                }
        }
        Inst::Cast(_, source) => of(source, false) + if in_address { 0 } else { STEP },
        Inst::Binary(BinaryOp::Shl, a, count)
            if in_address && function.as_const(count) <= Some(3) =>
        {
            of(a, true)
        }
        Inst::Binary(BinaryOp::Mul, a, b) => {
            of(a, false) + of(b, false) + if function.ty(value).bits() > 16 { 12 } else { 6 }
        }
        // The machine's operations overwrite an operand, so a counter is first copied.
        Inst::Binary(_, a, b) => (of(a, false) + of(b, false) + STEP).max(STEP + INDEX),
        _ => 0,
    }
}

fn choose(
    function: &Function,
    nest: &Nest,
    shape: Shape,
    outside: &Table<Value, bool>,
) -> Vec<Candidate> {
    let exit = Exit::of(function, nest, shape).filter(|exit| exit.is_countable(function));
    let mut steady: FxHashMap<Value, Affine> = nest
        .insts(function, shape)
        .filter_map(|value| Some((value, Affine::of(function, nest, shape, value)?)))
        .collect();
    let mut needs: Vec<(Value, Option<Access>)> = Vec::new();
    for &block in nest.blocks(shape) {
        for &user in &function[block].insts {
            let mut need = |value: Value, size: Option<u32>| {
                let (root, displacement) = match *function.inst(value) {
                    Inst::PtrAdd(base, offset) if let Some(bytes) = function.as_signed(offset) => {
                        (base, bytes)
                    }
                    _ => (value, 0),
                };
                needs.extend(
                    steady
                        .contains_key(&value)
                        .then_some((root, size.map(|size| Access { block, displacement, size }))),
                );
            };
            match *function.inst(user) {
                _ if steady.contains_key(&user) && outside[user] => need(user, None),
                _ if steady.contains_key(&user) => {}
                _ if exit.as_ref().is_some_and(|exit| exit.condition == user) => {}
                Inst::Load(address) => need(address, Some(function.ty(user).bytes())),
                Inst::Store { value, address } => {
                    need(value, None);
                    need(address, Some(function.ty(value).bytes()));
                }
                ref inst => inst.for_each_operand(|operand| need(operand, None)),
            }
        }
        needs.extend(
            function[block]
                .terminator
                .operand()
                .filter(|operand| steady.contains_key(operand))
                .map(|operand| (operand, None)),
        );
    }
    needs.sort_by_key(|need| need.0);
    let candidate = |uses: &[(Value, Option<Access>)]| {
        let accesses: Vec<_> = uses.iter().filter_map(|need| need.1).collect();
        Some(Candidate {
            value: uses[0].0,
            affine: steady.remove(&uses[0].0)?,
            has_other_uses: accesses.len() < uses.len(),
            accesses,
        })
    };
    let all: Vec<Candidate> = needs.chunk_by(|a, b| a.0 == b.0).filter_map(candidate).collect();
    let is_counter = |value| {
        function
            .phis(shape.header)
            .iter()
            .any(|&phi| phi == value || function.incoming(phi, shape.latch) == Some(value))
    };
    let is_replaceable = |candidate: &Candidate| {
        !is_counter(candidate.value) && function.ty(candidate.value).bits() <= 32
    };
    let gain = |candidate: &Candidate| candidate.gain(function, nest, shape);
    let room =
        if nest.insts(function, shape).any(|value| cost::is_call(function, value)) { 2 } else { 4 };

    // If every use of the tested counter can go, it will count down to zero, which needs no compare.
    let frees_counter = exit.as_ref().is_some_and(|exit| {
        let users: Vec<&Candidate> =
            all.iter().filter(|candidate| candidate.affine.depends_on(exit.counter.phi)).collect();
        let losses: i32 = users.iter().map(|candidate| gain(candidate).min(0)).sum();
        users.len() <= room
            && users.iter().all(|candidate| is_replaceable(candidate))
            && COMPARE + losses > 0
    });
    let must_go = |candidate: &Candidate| {
        frees_counter
            && exit.as_ref().is_some_and(|exit| candidate.affine.depends_on(exit.counter.phi))
    };
    let mut chosen: Vec<Candidate> = all
        .into_iter()
        .filter(|candidate| {
            is_replaceable(candidate) && (must_go(candidate) || gain(candidate) > INDEX)
        })
        .collect();
    chosen.sort_by_cached_key(|candidate| (!must_go(candidate), -gain(candidate)));
    chosen.truncate(room);
    chosen
}

/// The new counter runs `bias` bytes ahead of the candidate, whose stand-in is returned.
fn add_counter(function: &mut Function, shape: Shape, candidate: &Candidate, bias: i64) -> Value {
    let (ty, loc) = (function.ty(candidate.value), function[candidate.value].loc);
    let mut builder = function.append_to(shape.preheader, loc);
    let (start, step) = candidate.affine.emit(&mut builder, ty.as_int());
    let ahead = builder.int(Type::I32, bias);
    let start = builder.ptr_add(start, ahead, Flags::empty());
    let phi = function.add_inst(Inst::Phi(Vec::new()), ty, Flags::empty(), loc);
    let advance = if ty == Type::Ptr {
        Inst::PtrAdd(phi, step)
    } else {
        Inst::Binary(BinaryOp::Add, phi, step)
    };
    let next = function.append_to(shape.latch, loc).push(advance, ty, Flags::empty());
    function[phi].inst = Inst::Phi(vec![(shape.preheader, start), (shape.latch, next)]);
    function[shape.header].insts.insert(0, phi);
    if bias == 0 {
        return phi;
    }
    let (back, phi_count) =
        (function.constant(Type::I32, -bias as u64), function.phis(shape.header).len());
    let stand_in = function.add_inst(Inst::PtrAdd(phi, back), ty, Flags::empty(), loc);
    function[shape.header].insts.insert(phi_count, stand_in);
    stand_in
}
