//! What has been worked out from features, kept by feature and by area.

use std::sync::Arc;

use rpds::RedBlackTreeMapSync;
use rustc_hash::FxHashMap;
use upland_heightfield::Area;

use crate::FeatureId;
use crate::geometry::Quadtree;

/// A map whose copies share their entries.
pub(crate) type ById<T> = RedBlackTreeMapSync<FeatureId, T>;

/// A part of a feature.
pub(crate) trait Piece: PartialEq {
    /// It has no effect outside this.
    fn bounds(&self) -> Area;
}

pub(crate) struct Pieces<T> {
    by_id: ById<Vec<Arc<T>>>,
    pub(crate) by_area: Quadtree<Arc<T>>,
}

impl<T> Clone for Pieces<T> {
    fn clone(&self) -> Self {
        Self { by_id: self.by_id.clone(), by_area: self.by_area.clone() }
    }
}

impl<T: Piece> Pieces<T> {
    /// For a map that is `width` metres across.
    pub(crate) fn new(width: f64) -> Self {
        Self { by_id: ById::default(), by_area: Quadtree::new(width) }
    }

    pub(crate) fn of(&self, id: FeatureId) -> &[Arc<T>] {
        self.by_id.get(&id).map_or(&[], |pieces| pieces)
    }

    /// In no fixed order.
    pub(crate) fn touching(&self, area: Area) -> Vec<&T> {
        let mut found = Vec::new();
        self.by_area.visit(area, |piece| found.push(&**piece));
        found
    }

    /// Replaces a feature's pieces. Adds to `touched` the bounds of those that came or went, but not of
    /// those that are the same as before.
    pub(crate) fn set(&mut self, id: FeatureId, pieces: impl IntoIterator<Item = T>, touched: &mut Vec<Area>) {
        let mut pieces = pieces.into_iter().peekable();
        if pieces.peek().is_none() && !self.by_id.contains_key(&id) {
            return;
        }
        let corner = |piece: &T| piece.bounds().min.map(f64::to_bits);
        let mut old = FxHashMap::<_, Vec<Arc<T>>>::default();
        self.of(id).iter().for_each(|piece| old.entry(corner(piece)).or_default().push(Arc::clone(piece)));
        let mut new = Vec::new();
        for piece in pieces {
            let kept = old.get_mut(&corner(&piece)).and_then(|candidates| {
                Some(candidates.swap_remove(candidates.iter().position(|candidate| **candidate == piece)?))
            });
            new.push(kept.unwrap_or_else(|| {
                let piece = Arc::new(piece);
                touched.push(piece.bounds());
                self.by_area.insert(piece.bounds(), Arc::clone(&piece));
                piece
            }));
        }
        for piece in old.into_values().flatten() {
            touched.push(piece.bounds());
            self.by_area.remove(piece.bounds(), |other| Arc::ptr_eq(other, &piece));
        }
        if new.is_empty() {
            self.by_id.remove_mut(&id);
        } else {
            new.shrink_to_fit();
            self.by_id.insert_mut(id, new);
        }
    }
}
