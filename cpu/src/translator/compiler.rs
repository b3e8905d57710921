//! Drives Cranelift, on this thread or a background one, and maps what it makes.

use std::sync::mpsc::{Receiver, Sender, channel};

use cranelift_codegen::Context;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    AbiParam, BlockArg, InstBuilder, MemFlagsData, Signature, Type, Value,
};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use memmap2::{Mmap, MmapMut};

use super::CELL_COUNT;
use super::abi::{Addresses, REFUSED, scratch};
use super::plan::Plan;
use super::region::Region;
use crate::interpreter::Key;

fn signature(convention: CallConv, parameters: &[Type], results: &[Type]) -> Signature {
    let list = |types: &[Type]| types.iter().copied().map(AbiParam::new).collect();
    Signature { params: list(parameters), returns: list(results), call_conv: convention }
}

pub(super) fn region_signature() -> Signature {
    signature(CallConv::Tail, &[I32, I64], &[I32, I64])
}

pub(super) fn helper_signature(isa: &dyn TargetIsa) -> Signature {
    signature(isa.default_call_conv(), &[I64, I32, I64, I32, I64], &[I32])
}

impl Addresses {
    /// The code that the cell of `key` names.
    pub fn load_cell(self, code: &mut FunctionBuilder, space: MemFlagsData, key: Value) -> Value {
        let index = code.ins().band_imm_u(key, CELL_COUNT as i64 - 1);
        let index = code.ins().uextend(I64, index);
        let offset = code.ins().ishl_imm_u(index, 3);
        let address = code.ins().iadd_imm_u(offset, self.cells as i64);
        code.ins().load(I64, space, address, 0)
    }
}

/// Machine code in a mapping of its own, which is never writable and executable at once.
pub(super) struct Code {
    mapping: Mmap,
    start: usize,
}

impl Code {
    /// `seed` spreads the code over the page, so that regions do not all compete for the same cache sets.
    pub fn map(bytes: &[u8], seed: u32) -> Option<Code> {
        let start = seed as usize * 5 % 64 * 64;
        let mut mapping = MmapMut::map_anon(start + bytes.len()).ok()?;
        mapping[start..].copy_from_slice(bytes);
        Some(Code { mapping: mapping.make_exec().ok()?, start })
    }

    pub fn address(&self) -> usize {
        self.mapping.as_ptr().expose_provenance() + self.start
    }

    pub fn mapped_bytes(&self) -> usize {
        self.mapping.len().next_multiple_of(4096)
    }
}

pub(super) struct Translation {
    pub id: u32,
    /// `None` if Cranelift refused, and the code stays with the interpreter.
    pub bytes: Option<Vec<u8>>,
    pub entries: Vec<Key>,
}

/// A thread that translates until this is dropped.
pub(super) struct Background {
    pub requests: Sender<(u32, Region)>,
    pub results: Receiver<Translation>,
}

pub(super) struct Compiler {
    isa: OwnedTargetIsa,
    context: Context,
    builder: FunctionBuilderContext,
    addresses: Addresses,
}

impl Compiler {
    /// `None` on a host that Cranelift has no back end for.
    pub fn new(addresses: Addresses) -> Option<Compiler> {
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        // Tail calls need frame pointers.
        for (name, value) in [
            ("opt_level", "speed"),
            ("enable_verifier", verify),
            ("preserve_frame_pointers", "true"),
            ("unwind_info", "false"),
            ("enable_pinned_reg", "true"),
        ] {
            flags.set(name, value).expect("Cranelift has this setting");
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        Some(Compiler::with_isa(isa, addresses))
    }

    fn with_isa(isa: OwnedTargetIsa, addresses: Addresses) -> Compiler {
        Compiler { isa, context: Context::new(), builder: FunctionBuilderContext::new(), addresses }
    }

    pub fn translate(&mut self, id: u32, region: &Region) -> Translation {
        let plan = Plan::new(region);
        super::emit::emit(
            &mut self.context.func,
            &mut self.builder,
            &*self.isa,
            region,
            &plan,
            self.addresses,
        );
        let entries = plan.entries(region).map(|node| region.nodes[node].step.key).collect();
        Translation { id, bytes: self.finish(), entries }
    }

    fn finish(&mut self) -> Option<Vec<u8>> {
        let compiled = self.context.compile(&*self.isa, &mut Default::default());
        debug_assert!(compiled.is_ok(), "{:?}", compiled.as_ref().err());
        let bytes = compiled
            .ok()
            .filter(|code| code.buffer.relocs().is_empty())
            .map(|code| code.code_buffer().to_vec());
        self.context.clear();
        bytes
    }

    fn small_function(
        &mut self,
        signature: Signature,
        body: impl FnOnce(&mut FunctionBuilder, &[Value]),
    ) -> Option<Code> {
        self.context.func.signature = signature;
        let mut code = FunctionBuilder::new(&mut self.context.func, &mut self.builder);
        let block = code.create_block();
        code.append_block_params_for_function_params(block);
        code.switch_to_block(block);
        let parameters = code.block_params(block).to_vec();
        body(&mut code, &parameters);
        code.seal_all_blocks();
        code.finalize(self.isa.frontend_config());
        Code::map(&self.finish()?, 0)
    }

    /// See [`super::abi::Trampoline`].
    pub fn trampoline(&mut self) -> Option<Code> {
        let from_rust = signature(self.isa.default_call_conv(), &[I32, I64, I64, I64], &[I32]);
        let addresses = self.addresses;
        self.small_function(from_rust, |code, parameters| {
            let callee = code.import_signature(region_signature());
            // Cranelift does not save the pinned register, which Rust expects to get back.
            let saved = code.ins().get_pinned_reg(I64);
            code.ins().set_pinned_reg(parameters[2]);
            let (enter, has_run, done) =
                (code.create_block(), code.create_block(), code.create_block());
            let [region, key, sp] =
                [I64, I32, I64].map(|kind| code.append_block_param(enter, kind));
            code.ins()
                .jump(enter, &[parameters[3], parameters[0], parameters[1]].map(BlockArg::from));

            code.switch_to_block(enter);
            let before = code.ins().get_pinned_reg(I64);
            let call = code.ins().call_indirect(callee, region, &[key, sp]);
            let (key, sp) = (code.inst_results(call)[0], code.inst_results(call)[1]);
            let budget = code.ins().get_pinned_reg(I64);
            let spent = code.ins().icmp(IntCC::NotEqual, before, budget);
            code.ins().brif(spent, has_run, &[], done, &[]);

            // An event unwinds the host's frames, so the guest's returns from them come here.
            code.switch_to_block(has_run);
            let is_refused = code.ins().band_imm_u(key, i64::from(REFUSED));
            let next = addresses.load_cell(code, MemFlagsData::new().with_notrap(), key);
            code.ins().brif(is_refused, done, &[], enter, &[next, key, sp].map(BlockArg::from));

            code.switch_to_block(done);
            let origin = code.ins().iconst(I64, addresses.origin as i64);
            code.ins().set_pinned_reg(saved);
            for (value, place) in [(budget, scratch::FINAL_BUDGET), (sp, scratch::FINAL_SP)] {
                code.ins().store(
                    MemFlagsData::new().with_notrap(),
                    value,
                    origin,
                    scratch::from_origin(place),
                );
            }
            code.ins().return_(&[key]);
        })
    }

    /// The region of no instructions, which every empty cell names.
    pub fn empty_region(&mut self) -> Option<Code> {
        self.small_function(region_signature(), |code, values| {
            code.ins().return_(values);
        })
    }

    pub fn in_background(&self) -> Option<Background> {
        let ((requests, inbox), (outbox, results)) = (channel::<(u32, Region)>(), channel());
        let mut compiler = Compiler::with_isa(self.isa.clone(), self.addresses);
        let work = move || {
            inbox.iter().try_for_each(|(id, region)| outbox.send(compiler.translate(id, &region)))
        };
        std::thread::Builder::new().name("translator".into()).spawn(work).ok()?;
        Some(Background { requests, results })
    }
}
