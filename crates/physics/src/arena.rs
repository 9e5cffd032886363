//! Values under generational ids, which can be stored and brought back with the same ids.
//!
//! `slotmap` cannot do that: it forgets the order of its free slots, which decides the ids that are given out next.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::Error;

/// A slot, and how many values it has held. The default names nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "u64", into = "u64")]
pub(crate) struct Handle {
    index: u32,
    generation: u32,
}

impl From<u64> for Handle {
    fn from(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }
}

impl From<Handle> for u64 {
    fn from(handle: Handle) -> Self {
        Self::from(handle.generation) << 32 | Self::from(handle.index)
    }
}

impl std::fmt::Debug for Handle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}v{}", self.index, self.generation)
    }
}

pub(crate) trait Id: Copy {
    fn new(handle: Handle) -> Self;
    fn handle(self) -> Handle;
}

/// Declares the id of one kind of thing.
macro_rules! id_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $name($crate::arena::Handle);

        impl $crate::arena::Id for $name {
            fn new(handle: $crate::arena::Handle) -> Self {
                Self(handle)
            }

            fn handle(self) -> $crate::arena::Handle {
                self.0
            }
        }
    };
}
pub(crate) use id_type;

struct Slot<V> {
    generation: u32,
    value: Option<V>,
}

pub(crate) struct Arena<K, V> {
    slots: Vec<Slot<V>>,
    /// The last is used first.
    free: Vec<u32>,
    ids: PhantomData<K>,
}

impl<K, V> Default for Arena<K, V> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: Vec::new(), ids: PhantomData }
    }
}

impl<K: Id, V> Arena<K, V> {
    pub(crate) fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn insert(&mut self, value: V) -> K {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot { generation: 0, value: None });
            self.slots.len() as u32 - 1
        });
        let slot = &mut self.slots[index as usize];
        *slot = Slot { generation: slot.generation.checked_add(1).unwrap_or(1), value: Some(value) };
        K::new(Handle { index, generation: slot.generation })
    }

    pub(crate) fn remove(&mut self, id: K) -> Option<V> {
        self.get(id)?;
        self.free.push(id.handle().index);
        self.slots[id.handle().index as usize].value.take()
    }

    #[inline]
    pub(crate) fn get(&self, id: K) -> Option<&V> {
        let Handle { index, generation } = id.handle();
        self.slots.get(index as usize).filter(|slot| slot.generation == generation)?.value.as_ref()
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, id: K) -> Option<&mut V> {
        let Handle { index, generation } = id.handle();
        self.slots.get_mut(index as usize).filter(|slot| slot.generation == generation)?.value.as_mut()
    }

    /// In the order of their ids.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.slots.iter().zip(0..).filter_map(|(slot, index)| {
            Some((K::new(Handle { index, generation: slot.generation }), slot.value.as_ref()?))
        })
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (K, &mut V)> {
        self.slots.iter_mut().zip(0..).filter_map(|(slot, index)| {
            Some((K::new(Handle { index, generation: slot.generation }), slot.value.as_mut()?))
        })
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = K> {
        self.iter().map(|(id, _)| id)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &V> {
        self.slots.iter().filter_map(|slot| slot.value.as_ref())
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.slots.iter_mut().filter_map(|slot| slot.value.as_mut())
    }

    /// With a record in the place of each value.
    pub(crate) fn store<R>(&self, mut record: impl FnMut(K, &V) -> R) -> StoredArena<R> {
        let last_held = |&index: &u32| Handle { index, generation: self.slots[index as usize].generation };
        StoredArena {
            entries: self.iter().map(|(id, value)| (id.handle(), record(id, value))).collect(),
            removed: self.free.iter().map(last_held).collect(),
        }
    }
}

impl<K: Id, V> Index<K> for Arena<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, id: K) -> &V {
        self.get(id).expect("an id is used only while its value is there")
    }
}

impl<K: Id, V> IndexMut<K> for Arena<K, V> {
    #[inline]
    fn index_mut(&mut self, id: K) -> &mut V {
        self.get_mut(id).expect("an id is used only while its value is there")
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredArena<R> {
    entries: Vec<(Handle, R)>,
    /// The last id of each free slot. The last of them is used first.
    removed: Vec<Handle>,
}

impl<R> StoredArena<R> {
    pub(crate) fn has(&self, id: impl Id) -> bool {
        self.entries.iter().any(|(handle, _)| *handle == id.handle())
    }

    pub(crate) fn restore<K: Id, V>(
        &self,
        mut value: impl FnMut(K, &R) -> Result<V, Error>,
    ) -> Result<Arena<K, V>, Error> {
        let count = self.entries.len() + self.removed.len();
        let mut slots: Vec<Slot<V>> = (0..count).map(|_| Slot { generation: 0, value: None }).collect();
        let held = self.entries.iter().map(|(handle, record)| (*handle, Some(record)));
        for (handle, record) in held.chain(self.removed.iter().map(|&handle| (handle, None))) {
            let slot =
                slots.get_mut(handle.index as usize).filter(|slot| slot.generation == 0 && handle.generation > 0);
            *slot.ok_or(Error::Snapshot("its ids repeat or have gaps"))? = Slot {
                generation: handle.generation,
                value: record.map(|record| value(K::new(handle), record)).transpose()?,
            };
        }
        Ok(Arena { slots, free: self.removed.iter().map(|handle| handle.index).collect(), ids: PhantomData })
    }
}
