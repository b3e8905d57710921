//! Puts a linked program into memory.

use sd8516_cpu::Watch;
use sd8516_map as map;
use sd8516_object::{Error, NEAR_END, Program};

use crate::Machine;
use crate::fields::Fields;

impl Machine {
    /// Loads `program` for the KERNAL to call, or in its place. `arguments` begin with the program's name.
    ///
    /// The program's heap and stack are fitted to this machine's RAM first.
    pub fn load(
        &mut self,
        program: &mut Program,
        arguments: &[impl AsRef<[u8]>],
    ) -> Result<(), Error> {
        let count = u16::try_from(arguments.len())
            .map_err(|_| Error(format!("a program takes at most {} arguments", u16::MAX)))?;
        program.fit_ram(self.config.ram)?;
        for segment in program.segments() {
            self.memory.write(segment.address, segment.bytes);
            // Memory starts as zeros, and a large array costs the host nothing until it is touched.
            if self.cpu.cycles != 0 {
                let filled = segment.bytes.len() as u32;
                self.memory.fill(segment.address + filled, segment.size - filled, 0);
            }
        }
        // A null pointer to a large struct or array reaches past the guarded bytes, into the code that follows them.
        if self.cpu.cycles != 0 {
            self.memory.unwatch(0..NEAR_END, Watch::PROTECTED);
        }
        program.near_functions().for_each(|code| self.memory.watch(code, Watch::PROTECTED));
        if program.is_checked() {
            for (range, code) in program.shadow() {
                self.memory.fill(range.start, range.len() as u32, code);
            }
            // The clock's past must not change.
            self.video.clock.is_boosted |= self.cpu.cycles == 0;
            self.schedule_beam_events();
        }
        self.memory.write(map::SYSTEM_ENTRY, &program.entry.to_le_bytes());
        self.memory.write(map::IO_ARGUMENT_COUNT, &count.to_le_bytes());
        self.files.arguments = arguments
            .iter()
            .flat_map(|argument| argument.as_ref().iter().chain(&[0]))
            .copied()
            .collect();
        Ok(())
    }
}
