//! The console, and the channel that serves it and the disk.

section! { CONSOLE "Console"
    /// Write a byte to send it to standard output and the text screen.
    Ours CONSOLE_OUT: u32 = 0x01_E840, Unsigned(1);
    /// As `CONSOLE_OUT`, for standard error.
    Ours CONSOLE_ERROR: u32 = 0x01_E841, Unsigned(1);
    /// As `CONSOLE_OUT`, but 13 then 10 reach the host as 10 alone. The KERNAL prints here.
    Ours CONSOLE_TEXT: u32 = 0x01_E842, Unsigned(1);
    /// The colours of printed cells, as in `TEXT_COLOURS`.
    Ours CONSOLE_COLOUR: u32 = 0x01_E843, Unsigned(1);
    /// Write the address of a string that ends in 0 to send it all to standard output and the screen.
    Ours CONSOLE_PRINT: u32 = 0x01_E844, Pointer;
    /// Write anything to clear the text screen to `CONSOLE_COLOUR` and move the cursor home.
    Ours CONSOLE_CLEAR: u32 = 0x01_E848, Unsigned(1);
}

section! { FILES "Streams, files and arguments"
    /// The command's buffer, or the name (ending in 0) of its file.
    Ours IO_ADDRESS: u32 = 0x01_E850, Pointer;
    /// The command's number: mostly a count of bytes.
    Ours IO_LENGTH: u32 = 0x01_E854, Signed(4);
    /// The stream or open file.
    Ours IO_HANDLE: u32 = 0x01_E858, Unsigned(1);
    /// Write a command to carry it out at once.
    Ours IO_COMMAND: u32 = 0x01_E859, Unsigned(1);
    /// The last command's result, or a negative `IO_ERROR_` code.
    Ours IO_RESULT: u32 = 0x01_E85A, Signed(4);
    /// The number of program arguments, counting the program's name.
    Ours IO_ARGUMENT_COUNT: u32 = 0x01_E85E, Unsigned(2);
    /// The handle of standard input: the host's, or lines typed at the keyboard.
    Ours IO_STDIN: u8 = 0, Value;
    /// The handle of standard output.
    Ours IO_STDOUT: u8 = 1, Value;
    /// The handle of standard error.
    Ours IO_STDERR: u8 = 2, Value;
    /// Handles are below this number.
    Ours IO_HANDLES: u8 = 32, Value;
    /// Command: read up to LENGTH bytes from HANDLE to ADDRESS. Gives the count, which is 0 at the end.
    Ours IO_READ: u8 = 1, Value;
    /// Command: write LENGTH bytes from ADDRESS to HANDLE. Gives the count.
    Ours IO_WRITE: u8 = 2, Value;
    /// Command: open the file named at ADDRESS, with the `IO_OPEN_` bits in LENGTH. Gives a handle.
    Ours IO_OPEN: u8 = 3, Value;
    /// Command: close HANDLE.
    Ours IO_CLOSE: u8 = 4, Value;
    /// Command: move HANDLE to LENGTH bytes from its start. Gives the new position.
    Ours IO_SEEK_START: u8 = 5, Value;
    /// Command: the same, from the current position.
    Ours IO_SEEK_CURRENT: u8 = 6, Value;
    /// Command: the same, from the end.
    Ours IO_SEEK_END: u8 = 7, Value;
    /// Command: remove the file named at ADDRESS.
    Ours IO_REMOVE: u8 = 8, Value;
    /// Command: rename the file named at ADDRESS. LENGTH is the address of the new name.
    Ours IO_RENAME: u8 = 9, Value;
    /// Command: list the disk's names in order, each ending in 0. Gives their size, and stores them at ADDRESS if LENGTH is enough.
    Ours IO_LIST: u8 = 10, Value;
    /// Command: the same for C's `argv`, which is a pointer for each argument, a null pointer and the strings.
    Ours IO_ARGUMENTS: u8 = 11, Value;
    /// Command: take one character from the keyboard's queue or standard input, without echo. Gives it.
    Ours IO_KEY: u8 = 12, Value;
    /// Command: as `IO_LIST`, for the bundled programs.
    Ours IO_PROGRAMS: u8 = 13, Value;
    /// Command: load the bundled program named at ADDRESS, and set `SYSTEM_ENTRY`.
    Ours IO_LOAD: u8 = 14, Value;
    /// Open for reading.
    Ours IO_OPEN_READ: u8 = 1, Value;
    /// Open for writing.
    Ours IO_OPEN_WRITE: u8 = 2, Value;
    /// Make the file if it is missing.
    Ours IO_OPEN_CREATE: u8 = 4, Value;
    /// Empty the file.
    Ours IO_OPEN_TRUNCATE: u8 = 8, Value;
    /// Every write goes to the end.
    Ours IO_OPEN_APPEND: u8 = 16, Value;
    /// Fail if the file exists.
    Ours IO_OPEN_NEW: u8 = 32, Value;
    /// Nothing has been typed yet: YIELD, and give the command again.
    Ours IO_ERROR_WAIT: i32 = -1, Value;
    /// `IO_KEY` has met the end of standard input.
    Ours IO_ERROR_END: i32 = -2, Value;
    /// There is no such file.
    Ours IO_ERROR_MISSING: i32 = -3, Value;
    /// The file exists.
    Ours IO_ERROR_EXISTS: i32 = -4, Value;
    /// The name leads off the disk, or the host refused.
    Ours IO_ERROR_DENIED: i32 = -5, Value;
    /// The handle is not open, or not for this.
    Ours IO_ERROR_HANDLE: i32 = -6, Value;
    /// A bad command, name, buffer or position.
    Ours IO_ERROR_INVALID: i32 = -7, Value;
    /// Too many files are open.
    Ours IO_ERROR_TOO_MANY: i32 = -8, Value;
    /// The disk is full.
    Ours IO_ERROR_FULL: i32 = -9, Value;
    /// Any other failure of the host.
    Ours IO_ERROR_OTHER: i32 = -10, Value;
}
