//! The GPU's copies of meshes and images. Each is made when first drawn, and dropped after its original.

use std::any::{Any, TypeId};
use std::cell::{RefCell, RefMut};
use std::hash::Hash;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use crate::Error;

/// Copies of any type, so that a material can keep its own.
#[derive(Default)]
pub(crate) struct Copies(RefCell<FxHashMap<TypeId, Box<dyn Sweep>>>);

/// Copies of type `C`, by their original's address and their kind. The `Weak` keeps that address from being used again.
type Table<O, K, C> = FxHashMap<(*const O, K), (Weak<O>, Rc<C>)>;

trait Sweep: Any {
    fn sweep(&mut self);
}

impl<O: 'static, K: 'static, C: 'static> Sweep for Table<O, K, C> {
    fn sweep(&mut self) {
        self.retain(|_, (original, _)| original.strong_count() > 0);
    }
}

impl Copies {
    /// The copy of `original` of this `kind`, made by `upload` if there is none yet.
    pub(crate) fn get<O: 'static, K: Eq + Hash + 'static, C: 'static>(
        &self,
        original: &Arc<O>,
        kind: K,
        upload: impl FnOnce() -> Result<C, Error>,
    ) -> Result<Rc<C>, Error> {
        let key = (Arc::as_ptr(original), kind);
        if let Some((_, copy)) = self.table::<O, K, C>().get(&key) {
            return Ok(Rc::clone(copy));
        }
        let copy = Rc::new(upload()?);
        self.table().insert(key, (Arc::downgrade(original), Rc::clone(&copy)));
        Ok(copy)
    }

    fn table<O: 'static, K: 'static, C: 'static>(&self) -> RefMut<'_, Table<O, K, C>> {
        RefMut::map(self.0.borrow_mut(), |tables| {
            let table = tables.entry(TypeId::of::<Table<O, K, C>>());
            let table: &mut dyn Any = &mut **table.or_insert_with(|| Box::new(Table::<O, K, C>::default()));
            table.downcast_mut().expect("each table is filed under its own type")
        })
    }

    pub(super) fn sweep(&mut self) {
        self.0.get_mut().values_mut().for_each(|table| table.sweep());
    }
}
