//! The program's allocator.

use std::alloc::{GlobalAlloc, Layout, System};

use libmimalloc_sys::{mi_free, mi_malloc, mi_malloc_aligned};

/// mimalloc keeps pages for each size, so with larger blocks a short build would touch a third more memory.
/// The machine's tables also count on the system's zeroed pages, which cost nothing until they are used.
const MOST_SMALL_BYTES: usize = 1024;

/// mimalloc, for the many small blocks of the compiler and the translator, and the system's for large ones.
pub struct Allocator;

fn is_large(size: usize) -> bool {
    size > MOST_SMALL_BYTES
}

// SAFETY: a block's size says which allocator made it, and callers must give a block back with its present size.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the allocators ask just what our caller has promised, and each block of mimalloc's starts on a word.
        unsafe {
            match (layout.size(), layout.align()) {
                (size, _) if is_large(size) => System.alloc(layout),
                // Asking for an alignment is slower.
                (size, align) if align <= size_of::<usize>() => mi_malloc(size).cast(),
                (size, align) => mi_malloc_aligned(size, align).cast(),
            }
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`, and a new block has room for its size.
        unsafe {
            if is_large(layout.size()) {
                return System.alloc_zeroed(layout);
            }
            let block = self.alloc(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the layout is the one that chose the block's allocator.
        unsafe {
            match is_large(layout.size()) {
                true => System.dealloc(block, layout),
                false => mi_free(block.cast()),
            }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that `size` suits the alignment. A block either stays with its allocator, or is
        // copied to a separate one, no further than the shorter of them reaches, and only then freed.
        unsafe {
            if is_large(size) && is_large(layout.size()) {
                return System.realloc(block, layout, size);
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
