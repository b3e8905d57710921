//! Large zeroed allocations, whose pages cost nothing until they are used.

pub(crate) fn zeroed<T: Copy + Default, const N: usize>() -> Box<[T; N]> {
    vec![T::default(); N].try_into().ok().expect("the length is N")
}

#[cfg(not(all(feature = "translator", target_os = "linux", target_arch = "x86_64")))]
pub(crate) use self::zeroed as zeroed_block;
#[cfg(not(all(feature = "translator", target_os = "linux", target_arch = "x86_64")))]
pub(crate) type Block<const N: usize> = Box<[u8; N]>;

#[cfg(all(feature = "translator", target_os = "linux", target_arch = "x86_64"))]
pub(crate) use low::{Block, zeroed_block};

/// Below 2 GiB, the guest's memory is a displacement in each translated access, and takes no host register.
#[cfg(all(feature = "translator", target_os = "linux", target_arch = "x86_64"))]
#[allow(unsafe_code)]
mod low {
    use std::ops::{Deref, DerefMut};

    use libc::{MAP_32BIT, MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, PROT_READ, PROT_WRITE};

    pub(crate) struct Block<const N: usize>(*mut [u8; N]);

    // SAFETY: a block owns its mapping, as a box owns its allocation.
    unsafe impl<const N: usize> Send for Block<N> {}

    pub(crate) fn zeroed_block<const N: usize>() -> Block<N> {
        let map = |place| {
            let (access, kind) = (PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | place);
            // SAFETY: a new anonymous mapping at no fixed address disturbs no other memory.
            Some(unsafe { libc::mmap(std::ptr::null_mut(), N, access, kind, -1, 0) })
                .filter(|&at| at != MAP_FAILED)
        };
        let at = map(MAP_32BIT).or_else(|| map(0));
        Block(
            at.unwrap_or_else(|| {
                std::alloc::handle_alloc_error(std::alloc::Layout::new::<[u8; N]>())
            })
            .cast(),
        )
    }

    impl<const N: usize> Deref for Block<N> {
        type Target = [u8; N];

        #[inline(always)]
        fn deref(&self) -> &[u8; N] {
            // SAFETY: the mapping has N initialised bytes, and lives as long as the block.
            unsafe { &*self.0 }
        }
    }

    impl<const N: usize> DerefMut for Block<N> {
        #[inline(always)]
        fn deref_mut(&mut self) -> &mut [u8; N] {
            // SAFETY: as for `deref`, and the block is borrowed exclusively.
            unsafe { &mut *self.0 }
        }
    }

    impl<const N: usize> Drop for Block<N> {
        fn drop(&mut self) {
            // SAFETY: this is the block's own mapping, and no reference to it outlives the block.
            unsafe { libc::munmap(self.0.cast(), N) };
        }
    }
}
