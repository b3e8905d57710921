//! A C program's heap and stack. They are planned at load time, so one program suits any amount of RAM.

use crate::{ADDRESS_SPACE, Error, NEAR_END, Program, SHADOW_START};

/// Leaves room above the stack, so that an address just past it does not wrap to 0, and no store to
/// it is near enough to the end to need the slow way.
const HIGHEST_STACK_TOP: u32 = ADDRESS_SPACE - 128;
const LARGEST_DEFAULT_STACK: u32 = 256 << 10;
/// How many times larger a checked program's stack is, since its frames have margins.
const CHECKED_STACK_GROWTH: u32 = 8;

/// A block of 32-bit variables that the linker adds to a program and [`Program::fit_ram`] completes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryPlan {
    /// The first free address from bank 3 up.
    pub heap_start: u32,
    pub heap_end: u32,
    /// The first free address in bank 0.
    pub near_heap_start: u32,
    pub near_heap_end: u32,
    pub stack_limit: u32,
    pub stack_top: u32,
    /// What the user asked for; 0 means a sixteenth of RAM, up to 256 KiB.
    pub stack_size: u32,
}

impl MemoryPlan {
    /// The guest's names for the fields, in order.
    pub const SYMBOLS: [&str; 7] = [
        "__heap_start",
        "__heap_end",
        "__near_heap_start",
        "__near_heap_end",
        "__stack_limit",
        "__stack_top",
        "__stack_size",
    ];
    pub const SIZE: usize = 4 * Self::SYMBOLS.len();

    fn fields(&mut self) -> [&mut u32; 7] {
        [
            &mut self.heap_start,
            &mut self.heap_end,
            &mut self.near_heap_start,
            &mut self.near_heap_end,
            &mut self.stack_limit,
            &mut self.stack_top,
            &mut self.stack_size,
        ]
    }

    pub fn to_bytes(mut self) -> Vec<u8> {
        self.fields().iter().flat_map(|field| field.to_le_bytes()).collect()
    }

    /// Puts the stack at the top of RAM or, failing that, of bank 0. The heaps get the rest.
    fn fit(&mut self, ram: u32, growth: u32) -> Result<(), Error> {
        let size = if self.stack_size == 0 {
            (ram / 16).min(LARGEST_DEFAULT_STACK)
        } else {
            self.stack_size
        };
        let top = ram.min(HIGHEST_STACK_TOP);
        let far_room = top.saturating_sub(self.heap_start);
        let size = size.saturating_mul(growth).min(far_room / 4).max(size);
        let near_room = NEAR_END.saturating_sub(self.near_heap_start);
        (self.heap_end, self.near_heap_end) =
            (self.heap_start + far_room, self.near_heap_start + near_room);
        let heap_end = if size <= far_room {
            &mut self.heap_end
        } else if size <= near_room {
            &mut self.near_heap_end
        } else {
            let excess = size - far_room.max(near_room);
            return Err(Error(format!(
                "a stack of {size} bytes does not fit in {} KiB of RAM, by {excess} bytes",
                ram >> 10
            )));
        };
        self.stack_top = *heap_end;
        *heap_end -= size;
        self.stack_limit = *heap_end;
        Ok(())
    }
}

impl Program {
    /// Checks that the program fits in `ram` bytes, and gives a C program what is left as heap and stack.
    pub fn fit_ram(&mut self, ram: u32) -> Result<(), Error> {
        let (ram, growth) = match self.is_checked() {
            false => (ram, 1),
            true if ram == ADDRESS_SPACE => (SHADOW_START, CHECKED_STACK_GROWTH),
            true => return Err(Error("a program built with --check needs 16M of RAM".into())),
        };
        if let Some(last) = self.segments().last().filter(|last| last.address + last.size > ram) {
            let end = last.address + last.size;
            let limit = if growth == 1 { "" } else { " that --check leaves" };
            return Err(Error(format!(
                "the program ends at ${end:06X}, which is {} bytes past the {} KiB of RAM{limit}",
                end - ram,
                ram >> 10
            )));
        }
        let Some(block) = self.plan_bytes() else { return Ok(()) };
        let mut plan = MemoryPlan::default();
        for (field, bytes) in plan.fields().into_iter().zip(block.as_chunks().0) {
            *field = u32::from_le_bytes(*bytes);
        }
        plan.fit(ram, growth)?;
        block.copy_from_slice(&plan.to_bytes());
        Ok(())
    }

    fn plan_bytes(&mut self) -> Option<&mut [u8]> {
        let (section, offset) = self.locate(self.address_of(MemoryPlan::SYMBOLS[0])?)?;
        self.image.sections[section]
            .bytes
            .get_mut(offset as usize..offset as usize + MemoryPlan::SIZE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(heap_start: u32, stack_size: u32, ram: u32) -> Result<MemoryPlan, Error> {
        let mut plan =
            MemoryPlan { heap_start, near_heap_start: 0x2000, stack_size, ..MemoryPlan::default() };
        plan.fit(ram, 1).map(|()| plan)
    }

    #[test]
    fn default_stacks_follow_the_ram() {
        let full = plan(0x3_0000, 0, 16 << 20).unwrap();
        assert_eq!(
            (full.heap_end, full.stack_limit, full.stack_top),
            (0xFB_FF80, 0xFB_FF80, 0xFF_FF80)
        );
        let stock = plan(0x3_0000, 0, 256 << 10).unwrap();
        assert_eq!(
            (stock.stack_limit, stock.stack_top, stock.near_heap_end),
            (0x3_C000, 0x4_0000, 0x1_0000)
        );
    }

    #[test]
    fn a_stack_moves_to_bank_0_when_the_rest_is_full() {
        let plan = plan(0x3_F000, 0, 256 << 10).unwrap();
        assert_eq!(
            (plan.near_heap_end, plan.stack_top, plan.heap_end),
            (0xC000, 0x1_0000, 0x4_0000)
        );
    }

    #[test]
    fn a_stack_that_fits_nowhere_says_by_how_much() {
        let error = plan(0x3_0000, 0x1_0010, 256 << 10).unwrap_err();
        assert!(error.0.ends_with("by 16 bytes"), "{error}");
    }
}
