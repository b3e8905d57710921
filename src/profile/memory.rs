//! The high-water marks of the stack and the heap.

use rustc_hash::FxHashMap;
use sd8516_cpu::Cpu;
use sd8516_isa::{Op, Pair};

use super::tree::{Function, FunctionId, NodeId, ROOT};

pub struct Stack {
    /// The part of the present stack that has been used.
    lowest: u32,
    top: u32,
    pub peak: u32,
    /// The calls that reached the peak.
    pub deepest: NodeId,
    /// The room that the stack had then, if it had a limit.
    pub size: Option<u32>,
}

impl Stack {
    pub fn new(cpu: &Cpu) -> Self {
        Self { lowest: cpu.sp(), top: cpu.sp(), peak: 0, deepest: ROOT, size: None }
    }

    /// Counts from `top`, for a run that starts with its stack in use.
    pub fn resume_from(&mut self, top: u32) {
        (self.top, self.lowest) = (top, top);
    }

    #[inline]
    pub fn observe(&mut self, op: Op, cpu: &Cpu, node: NodeId) {
        let sp = cpu.sp();
        if sp > self.top || sp < self.lowest && op == Op::Mov && !self.is_within_limit(cpu) {
            // The program has moved to another stack.
            self.resume_from(sp);
        } else if sp < self.lowest {
            self.lowest = sp;
            if self.top - sp > self.peak {
                (self.peak, self.deepest) = (self.top - sp, node);
                self.size = self.is_within_limit(cpu).then(|| self.top - cpu.stack_limit);
            }
        }
    }

    fn is_within_limit(&self, cpu: &Cpu) -> bool {
        (1..=cpu.sp()).contains(&cpu.stack_limit)
    }
}

#[derive(Clone, Copy)]
enum Allocator {
    Malloc,
    Calloc,
    Realloc,
    AlignedAlloc,
    Free,
}

/// Watches the calls of `malloc` and its kin. Sizes are those asked for.
#[derive(Default)]
pub struct Heap {
    pub peak_bytes: u64,
    pub peak_blocks: usize,
    pub allocations: u64,
    pub bytes: u64,
    pub blocks: FxHashMap<u32, u64>,
    /// By function.
    allocators: Vec<Option<Allocator>>,
    /// The first two arguments of the last call or jump.
    arguments: [u32; 2],
    /// The outermost call of an allocator that is under way, with its depth and arguments.
    active: Option<(Allocator, usize, [u32; 2])>,
}

impl Heap {
    /// Looks at the functions that are new since the last time.
    pub fn learn(&mut self, functions: &[Function]) {
        let new = functions[self.allocators.len()..].iter();
        self.allocators.extend(new.map(|function| match function.name.as_str() {
            "malloc" => Some(Allocator::Malloc),
            "calloc" => Some(Allocator::Calloc),
            "realloc" => Some(Allocator::Realloc),
            "aligned_alloc" => Some(Allocator::AlignedAlloc),
            "free" => Some(Allocator::Free),
            _ => None,
        }));
    }

    #[inline]
    pub fn note_arguments(&mut self, cpu: &Cpu) {
        self.arguments = [Pair::AB, Pair::CD].map(|pair| cpu.get(pair) as u32);
    }

    pub fn enter(&mut self, function: FunctionId, depth: usize) {
        if let (None, Some(&Some(allocator))) =
            (self.active, self.allocators.get(function as usize))
        {
            self.active = Some((allocator, depth, self.arguments));
        }
    }

    #[inline]
    pub fn leave(&mut self, depth: usize, cpu: &Cpu) {
        if let Some((allocator, _, arguments)) = self.active.take_if(|active| active.1 == depth) {
            self.account(allocator, arguments, cpu.get(Pair::AB) as u32);
        }
    }

    fn account(&mut self, allocator: Allocator, [first, second]: [u32; 2], result: u32) {
        let size = match allocator {
            Allocator::Free => return self.release(first),
            _ if result == 0 => return,
            Allocator::Malloc => first.into(),
            Allocator::Calloc => u64::from(first) * u64::from(second),
            Allocator::AlignedAlloc => second.into(),
            Allocator::Realloc => {
                self.release(first);
                second.into()
            }
        };
        self.release(result);
        self.blocks.insert(result, size);
        self.bytes += size;
        self.allocations += 1;
        if self.bytes > self.peak_bytes {
            (self.peak_bytes, self.peak_blocks) = (self.bytes, self.blocks.len());
        }
    }

    fn release(&mut self, block: u32) {
        self.bytes -= self.blocks.remove(&block).unwrap_or(0);
    }
}
