//! Seeded random programs give the same state in the same cycle on every engine.

use fastrand::Rng;
use sd8516_cpu::{
    ADDRESS_SPACE, Activity, Bus, Cpu, Drawn, Engine, EngineKind, Memory, Stop, Watch,
};
use sd8516_isa::*;

const ORIGIN: u32 = 0x1000;
/// Data straddles the edges of lines and chunks, and of the two watched ranges.
const DATA: u32 = 0x7F00;
const OBSERVED: std::ops::Range<u32> = 0x8040..0x8063;
const CONTROL: std::ops::Range<u32> = 0x80C1..0x80C3;
const STACK_TOP: u32 = 0x3_4000;

/// Remembers each store and each PPU slice that it saw, and when.
#[derive(Default, PartialEq, Debug)]
struct Witness(Vec<(u32, Vec<u8>, u64, u8)>);

impl Bus for Witness {
    fn observe(&mut self, memory: &Memory, address: u32, bytes: &[u8], cycle: u64) {
        self.0.push((address, bytes.to_vec(), cycle, memory.bytes()[address as usize]));
    }

    fn draw(&mut self, op: PpuOp, cpu: &mut Cpu, memory: &mut Memory) -> Drawn {
        let arguments = [Pair::AB, Pair::CD, Pair::XY, Pair::IJ].map(|pair| cpu.get(pair));
        let bytes = arguments.map(u64::to_le_bytes).concat();
        memory.write(DATA + 8 * op as u32, &bytes);
        self.0.push((cpu.progress.into(), bytes, cpu.cycles, op as u8));
        cpu.progress = cpu.progress.wrapping_add(1);
        Drawn { cycles: arguments[2] as u32 % 300, done: !cpu.cycles.is_multiple_of(3) }
    }
}

struct Generator {
    random: Rng,
    ops: Vec<Op>,
    /// Each instruction, and the number of the one that its last constant should name.
    lines: Vec<(Instruction, Option<usize>)>,
}

impl Generator {
    /// Often a value at which a flag changes.
    fn number(&mut self) -> u64 {
        let edge = (1_u64 << (8 * self.random.u32(1..8) - self.random.u32(0..2)))
            .wrapping_sub(self.random.u64(0..2));
        [self.random.u64(..), self.random.u64(0..70), edge, !edge][self.random.usize(..4)]
    }

    fn data_address(&mut self) -> i64 {
        match self.random.u32(..24) {
            0 => i64::from(ADDRESS_MASK) - self.random.i64(0..70),
            1 => self.random.i64(0..0x110),
            2 => i64::from(STACK_TOP) - self.random.i64(0..40),
            _ => i64::from(DATA) + self.random.i64(0..0x200),
        }
    }

    fn any_form_of(&mut self, op: Op) -> Instruction {
        loop {
            // Short forms are the common ones.
            let choices = forms(op);
            let form =
                choices[self.random.usize(..choices.len()).min(self.random.usize(..choices.len()))];
            if let Some(decoded) =
                decode(&form.with_fields(self.random.u64(..), self.number()), ORIGIN)
            {
                return decoded.instruction;
            }
        }
    }

    fn emit(&mut self, op: Op, operands: &[Operand]) {
        self.lines.push((Instruction::new(op, operands), None));
    }

    fn emit_to(&mut self, op: Op, operands: &[Operand], line: usize) -> usize {
        self.lines
            .push((Instruction::new(op, &[operands, &[Operand::Imm(0)]].concat()), Some(line)));
        self.lines.len() - 1
    }

    fn land(&mut self, jump: usize) {
        self.lines[jump].1 = Some(self.lines.len());
    }

    fn aim(&mut self, reg: Reg, displacement: i32) {
        let address = (self.data_address() - i64::from(displacement)) & reg.width().mask() as i64;
        self.emit(Op::Mov, &[reg.into(), address.into()]);
    }

    fn plain_instruction(&mut self) {
        let op = self.ops[self.random.usize(..self.ops.len())];
        let mut instruction = self.any_form_of(op);
        if instruction.operands().first() == Some(&Reg::Sp.into()) {
            return;
        }
        let aimed = self.random.u32(..8) != 0;
        for operand in instruction.operands_mut() {
            match operand {
                Operand::Mem(address) | Operand::Sized(_, address) if aimed => {
                    if let Some(index) = address.index {
                        let small = self.random.i64(if index.signed { -9 } else { 0 }..9);
                        self.emit(Op::Mov, &[index.reg.into(), small.into()]);
                    }
                    match address.base {
                        Some(Reg::Sp) => address.displacement &= 31,
                        Some(base) => self.aim(base, address.displacement),
                        None => address.displacement = self.data_address() as i32,
                    }
                }
                Operand::Reg(reg) if op.flow() == Flow::Repeat && reg.width() > Width::Byte => {
                    self.aim(*reg, 0)
                }
                _ => {}
            }
        }
        if let [_, _, Operand::Reg(count)] = *instruction.operands() {
            let bytes = self.random.i64(0..200);
            self.emit(Op::Mov, &[count.into(), bytes.into()]);
        }
        self.lines.push((instruction, None));
    }

    fn condition(&mut self) -> Op {
        Op::JmpIf(Condition::ALL[self.random.usize(..14)])
    }

    fn statements(&mut self, depth: u32, routines: &[usize]) {
        for _ in 0..self.random.u32(1..7) {
            match self.random.u32(..if depth == 0 { 1 } else { 20 }) {
                1 | 2 => {
                    let condition = self.condition();
                    let skip = self.emit_to(condition, &[], 0);
                    self.statements(depth - 1, routines);
                    let out = self.random.bool().then(|| self.emit_to(Op::Jmp, &[], 0));
                    self.land(skip);
                    if let Some(out) = out {
                        self.statements(depth - 1, routines);
                        self.land(out);
                    }
                }
                3 | 4 => {
                    let (counter, turns) =
                        (Word::ALL[self.random.usize(..16)], self.random.i64(1..40));
                    self.emit(Op::Mov, &[counter.into(), turns.into()]);
                    let top = self.lines.len();
                    self.pushed(counter.into(), |it| it.statements(depth - 1, routines));
                    self.emit(Op::Sub, &[counter.into(), 1.into()]);
                    self.emit_to(Op::JmpIf(Condition::Above), &[], top);
                }
                5 => {
                    let saved = self.any_form_of(Op::Pop).operands()[0];
                    self.pushed(saved, |it| it.statements(depth - 1, routines));
                }
                6 | 7 if !routines.is_empty() => {
                    let routine = routines[self.random.usize(..routines.len())];
                    if self.random.u32(..4) == 0 {
                        self.emit_to(Op::Mov, &[Pair::GZ.into()], routine);
                        self.emit(Op::Call, &[Pair::GZ.into()]);
                    } else {
                        self.emit_to(Op::Call, &[], routine);
                    }
                }
                8 => self.switch(depth - 1, routines),
                9 if self.random.u32(..4) == 0 => self.oddity(),
                _ => self.plain_instruction(),
            }
        }
    }

    fn pushed(&mut self, operand: Operand, body: impl FnOnce(&mut Generator)) {
        self.emit(Op::Push, &[operand]);
        body(self);
        self.emit(Op::Pop, &[operand]);
    }

    /// The table is the tail of a `PUSHL`, which holds one three-byte address.
    fn switch(&mut self, depth: u32, routines: &[usize]) {
        self.emit(Op::And, &[Word::X.into(), 1.into()]);
        let table = self.emit_to(Op::Jtab, &[Word::X.into(), 1.into()], 0);
        self.statements(depth, routines);
        let out = self.emit_to(Op::Jmp, &[], 0);
        self.land(table);
        let entry = self.emit_to(Op::PushLong, &[], 0);
        self.land(entry);
        self.statements(depth, routines);
        self.land(out);
    }

    /// What compilers never write.
    fn oddity(&mut self) {
        let anywhere = self.random.usize(..=self.lines.len());
        match self.random.u32(..6) {
            0 => {
                let condition = self.condition();
                self.emit_to(condition, &[], anywhere);
            }
            1 => {
                let op =
                    [Op::Push, Op::Pop, Op::Ret, Op::Jmp, Op::Pushf, Op::Popf, Op::Int, Op::Setsl]
                        [self.random.usize(..8)];
                let instruction = self.any_form_of(op);
                self.lines.push((instruction, None));
            }
            2 => {
                // Rewrites the constant or address of the instruction that follows.
                let patch = self.emit_to(Op::Mov, &[Pair::EF.into()], 0);
                self.emit(Op::St, &[Reg::Low(Word::A).into(), Address::based(Pair::EF, 2).into()]);
                self.land(patch);
                let (op, last) = [
                    (Op::Add, Operand::Imm(0x1234)),
                    (Op::Ld, Address::absolute(DATA).into()),
                    (Op::St, Address::absolute(DATA).into()),
                ][self.random.usize(..3)];
                self.emit(op, &[Word::A.into(), last]);
            }
            3 => {
                self.emit(Op::Mov, &[Pair::KT.into(), Reg::Sp.into()]);
                self.emit(Op::Sub, &[Reg::Sp.into(), Reg::Low(Word::B).into()]);
                self.emit(Op::Push, &[Pair::CD.into()]);
                self.emit(Op::Lea, &[Reg::Sp.into(), Address::based(Pair::KT, 0).into()]);
            }
            4 => self.aim(Reg::Sp, 0),
            _ => {
                let (op, bytes) =
                    ([Op::Add, Op::Sub][self.random.usize(..2)], self.number() as i32);
                self.emit(op, &[Reg::Sp.into(), i64::from(bytes).into()]);
            }
        }
    }

    /// Lines that name another take a form with a 24-bit address, so one pass finds every address.
    fn assemble(&self) -> (Vec<u8>, Vec<u32>) {
        let mut addresses = vec![ORIGIN; self.lines.len() + 1];
        let mut bytes = Vec::new();
        for _pass in 0..2 {
            bytes.clear();
            for (number, &(mut instruction, line)) in self.lines.iter().enumerate() {
                let mut choices = forms(instruction.op).iter().collect::<Vec<_>>();
                if let Some(line) = line {
                    let last = instruction.operands().len() - 1;
                    let past_opcode = u32::from(instruction.op == Op::Jtab);
                    instruction.operands_mut()[last] =
                        Operand::Imm((addresses[line] + past_opcode).into());
                    choices
                        .retain(|form| form.tail_field(last).is_some_and(|field| field.bytes == 3));
                }
                let encoded =
                    choices.iter().find_map(|form| form.encode(&instruction, addresses[number]));
                bytes.extend(encoded.iter().flat_map(|encoded| encoded.iter()));
                addresses[number + 1] = ORIGIN + bytes.len() as u32;
            }
        }
        (bytes, addresses)
    }
}

struct Computer {
    cpu: Cpu,
    memory: Memory,
    engine: Engine,
    witness: Witness,
}

/// The code, where it starts, and its interrupt handler.
fn program(random: &mut Rng) -> (Vec<u8>, u32, u32) {
    let is_plain = |op: &Op| {
        use Op::*;
        matches!(op.flow(), Flow::Next | Flow::Repeat)
            && !matches!(op, Push | Pop | PushWord | PushLong | Pushf | Popf | Halt | Setsl)
    };
    // Each program has its own mix, so that some have no instruction that leaves a region.
    let (all, keep) = (Op::all(), random.u32(2..6));
    let mut ops: Vec<Op> = all
        .into_iter()
        .filter(is_plain)
        .filter(|op| {
            random.u32(..if op.stem().len() == 1 || op.condition().is_some() { 40 } else { 6 })
                < keep
        })
        .collect();
    ops.extend([Op::Ld, Op::St, Op::Mov, Op::Add, Op::Cmp].repeat(3));
    let mut it = Generator { random: random.fork(), ops, lines: Vec::new() };
    it.statements(0, &[]);
    it.emit(Op::Rti, &[]);
    let mut routines = Vec::new();
    for _ in 0..it.random.u32(..4) {
        let start = it.lines.len();
        it.statements(2, &routines);
        it.emit(Op::Ret, &[]);
        routines.push(start);
    }
    let main = it.lines.len();
    it.statements(3, &routines);
    it.statements(3, &routines);
    it.emit_to(Op::Jmp, &[], main);
    let (bytes, addresses) = it.assemble();
    (bytes, addresses[main], ORIGIN)
}

fn computer(kind: EngineKind, mut random: Rng) -> Computer {
    let (code, entry, handler) = program(&mut random);
    let mut memory = Memory::new(if random.bool() { ADDRESS_SPACE } else { 0x4_0000 });
    memory.write(ORIGIN, &code);
    memory.write(VECTOR_TABLE, &handler.to_le_bytes()[..3].repeat(256));
    memory.write(
        DATA,
        &std::iter::repeat_with(|| random.u8(..3).wrapping_sub(1)).take(0x200).collect::<Vec<_>>(),
    );
    memory.watch(OBSERVED, Watch::OBSERVED);
    memory.watch(CONTROL, Watch::CONTROL);
    let mut cpu = Cpu::new(entry);
    Word::ALL.into_iter().for_each(|word| cpu.set(word, random.u64(..)));
    cpu.set(Reg::Sp, STACK_TOP.into());
    cpu.stack_limit = STACK_TOP - [30, 0x1000][random.usize(..4).min(1)];
    cpu.set_status(Status::from_bits_truncate(random.u16(..)) | Status::INTERRUPTS);
    Computer { cpu, memory, engine: Engine::new(kind), witness: Witness::default() }
}

fn listing(memory: &Memory) -> String {
    let mut at = ORIGIN;
    let lines = std::iter::from_fn(|| {
        let (address, decoded) = (at, decode(memory.bytes_from(at), at)?);
        at += decoded.length() as u32;
        Some(format!("{address:06X}  {}\n", decoded.instruction))
    });
    lines.collect()
}

/// Returns how many instructions ran.
fn compare(seed: u64, kind: EngineKind, slices: u32) -> u64 {
    let mut random = Rng::with_seed(seed);
    let mut both = [EngineKind::Interp, kind].map(|kind| computer(kind, random.clone()));
    let (entry, longest_slice) = (both[0].cpu.ip, [100, 1000, 5000][random.usize(..3)]);
    for _ in 0..slices {
        let (before, deadline) =
            (both[0].cpu.clone(), both[0].cpu.cycles + random.u64(1..longest_slice));
        let [expected, actual] = both.each_mut().map(|it| {
            let stop = it.engine.run(&mut it.cpu, &mut it.memory, &mut it.witness, deadline);
            (stop, it.cpu.clone(), std::mem::take(&mut it.witness))
        });
        assert_eq!(expected, actual, "seed {seed}, from {before:x?}\n{}", listing(&both[0].memory));
        if random.u32(..slices) < 3 {
            let start = DATA + random.u32(..0x200);
            both.iter_mut().for_each(|it| it.memory.watch(start..start + 40, Watch::OBSERVED));
        }
        let line = (random.u32(..4) == 0).then(|| random.u8(..32));
        for Computer { cpu, memory, .. } in &mut both {
            line.into_iter().for_each(|line| cpu.raise(line));
            cpu.activity = Activity::Running;
            if let Stop::Fault(_) = expected.0 {
                // Go on after the instruction, or start again if the program is lost.
                match decode(memory.bytes_from(cpu.ip), cpu.ip)
                    .filter(|_| cpu.ip >= ORIGIN && cpu.pending == 0)
                {
                    Some(decoded) => cpu.ip += decoded.length() as u32,
                    None => {
                        (cpu.ip, cpu.pending, cpu.stack_limit) = (entry, 0, STACK_TOP - 0x1000);
                        cpu.set(Reg::Sp, STACK_TOP.into());
                    }
                }
            }
        }
    }
    assert!(both[0].memory.chunks().eq(both[1].memory.chunks()), "seed {seed}: memory differs");
    both[0].cpu.instructions
}

/// `SD8516_SEEDS=N` tries more programs.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SD8516_SEEDS").map_or(usual, |count| count.parse().expect("a number"))
}

#[test]
fn eager_translation_matches_the_interpreter() {
    let instructions: u64 = seeds(150).map(|seed| compare(seed, EngineKind::JitEager, 200)).sum();
    assert!(instructions > 500_000, "the programs got stuck after {instructions} instructions");
}

#[test]
fn background_translation_matches_the_interpreter() {
    let instructions: u64 =
        seeds(40).map(|seed| compare(seed + (1 << 32), EngineKind::Jit, 6000)).sum();
    assert!(instructions > 5_000_000, "the programs got stuck after {instructions} instructions");
}
