//! The memory that holds the elements of an array.

use std::ops::{Deref, DerefMut};
use std::{fmt, io};

use memmap2::MmapMut;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Bytes on the heap or in huge pages, from which a prefix can be removed without copying.
pub struct Buffer {
    storage: Storage,
    start: usize,
}

enum Storage {
    Heap(Vec<u8>),
    Mapped(MmapMut),
}

impl Buffer {
    /// Allocates `length` zeros in huge pages. The faults of small pages cost twice as much as
    /// reading a file into them.
    pub fn allocate_huge_pages(length: usize) -> io::Result<Self> {
        let map = MmapMut::map_anon(length)?;
        // A failure only affects speed: the system may have no huge pages.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self { storage: Storage::Mapped(map), start: 0 })
    }

    /// Removes the first `byte_count` bytes.
    pub fn remove_prefix(&mut self, byte_count: usize) {
        self.start += byte_count;
    }
}

impl From<Vec<u8>> for Buffer {
    fn from(bytes: Vec<u8>) -> Self {
        Self { storage: Storage::Heap(bytes), start: 0 }
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.storage {
            Storage::Heap(bytes) => &bytes[self.start..],
            Storage::Mapped(map) => &map[self.start..],
        }
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        match &mut self.storage {
            Storage::Heap(bytes) => &mut bytes[self.start..],
            Storage::Mapped(map) => &mut map[self.start..],
        }
    }
}

impl PartialEq for Buffer {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Buffer {}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl Serialize for Buffer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self)
    }
}

impl<'de> Deserialize<'de> for Buffer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde_bytes::deserialize::<Vec<u8>, _>(deserializer).map(Self::from)
    }
}
