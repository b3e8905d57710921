//! The program's allocator.

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

/// mimalloc keeps pages for each size, so with larger blocks a short build would touch a third more memory.
/// The machine's tables also count on the system's zeroed pages, which cost nothing until they are used.
const MOST_SMALL_BYTES: usize = 1024;

/// mimalloc, for the many small blocks of the compiler and the translator, and the system's for large ones.
pub struct Allocator;

fn is_large(size: usize) -> bool {
    size > MOST_SMALL_BYTES
}

macro_rules! by_size {
    ($layout:ident, $method:ident($($argument:expr),*)) => {
        match is_large($layout.size()) {
            true => System.$method($($argument),*),
            false => MiMalloc.$method($($argument),*),
        }
    };
}

// SAFETY: a block's size says which allocator made it, and callers must give a block back with its present size.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: both allocators ask just what our caller has promised.
        unsafe { by_size!(layout, alloc(layout)) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        unsafe { by_size!(layout, alloc_zeroed(layout)) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the layout is the one that chose the block's allocator.
        unsafe { by_size!(layout, dealloc(block, layout)) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that `size` suits the alignment. A block either stays with its allocator, or is
        // copied to a separate one, no further than the shorter of them reaches, and only then freed.
        unsafe {
            if is_large(size) == is_large(layout.size()) {
                return by_size!(layout, realloc(block, layout, size));
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
