//! Zero-initialised tables aligned to cache lines, and prefetching.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

const CACHE_LINE_SIZE: usize = 64;
const HUGE_PAGE_SIZE: usize = 1 << 21;

/// A zero-initialised slice of `T`. Large tables use huge pages, which avoid most page faults and
/// TLB misses.
pub struct AlignedTable<T> {
    storage: Storage,
    byte_range: std::ops::Range<usize>,
    item: PhantomData<T>,
}

enum Storage {
    Heap(Vec<u8>),
    Mapped(MmapMut),
}

impl<T: Pod> AlignedTable<T> {
    pub fn zeroed(length: usize) -> Self {
        let size = length * size_of::<T>();
        let mapped = (size >= HUGE_PAGE_SIZE / 4)
            .then(|| MmapMut::map_anon(size.next_multiple_of(HUGE_PAGE_SIZE)).ok())
            .flatten();
        let (storage, start) = match mapped {
            Some(map) => {
                // A failure only affects speed: the system may have no huge pages.
                #[cfg(target_os = "linux")]
                let _ = map.advise(memmap2::Advice::HugePage);
                (Storage::Mapped(map), 0)
            }
            None => {
                let heap = vec![0; size + CACHE_LINE_SIZE];
                let start = heap.as_ptr().addr().wrapping_neg() % CACHE_LINE_SIZE;
                (Storage::Heap(heap), start)
            }
        };
        Self { storage, byte_range: start..start + size, item: PhantomData }
    }

    /// Returns the index for `key`, from the high bits of its hash.
    #[inline(always)]
    pub fn hash_to_index(&self, key: u32) -> usize {
        let length = self.byte_range.len() / size_of::<T>();
        ((u64::from(key.wrapping_mul(0x9E37_79B1)) * length as u64) >> 32) as usize
    }

    /// Returns the entry for `key`. Collisions are not detected, so keys may map to one entry.
    #[inline(always)]
    pub fn entry(&mut self, key: u32) -> &mut T {
        let index = self.hash_to_index(key);
        &mut self[index]
    }

    /// Prefetches the entry for `key`.
    #[inline(always)]
    pub fn prefetch(&self, key: u32) {
        prefetch(self, self.hash_to_index(key));
    }
}

impl<T: Pod> Deref for AlignedTable<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        let bytes: &[u8] = match &self.storage {
            Storage::Heap(heap) => heap,
            Storage::Mapped(map) => map,
        };
        bytemuck::cast_slice(&bytes[self.byte_range.clone()])
    }
}

impl<T: Pod> DerefMut for AlignedTable<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        let bytes: &mut [u8] = match &mut self.storage {
            Storage::Heap(heap) => heap,
            Storage::Mapped(map) => map,
        };
        bytemuck::cast_slice_mut(&mut bytes[self.byte_range.clone()])
    }
}

impl<T: Pod> Clone for AlignedTable<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::zeroed(self.len());
        copy.copy_from_slice(self);
        copy
    }
}

/// Prefetches `table[index]`. `index` may be out of bounds.
#[inline(always)]
pub fn prefetch<T>(table: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(_sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
            fetch(sse2, table.as_ptr().wrapping_add(index).cast());
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (table, index);
}
