//! Finding things by area.
//!
//! A loose quadtree (Ulrich, Game Programming Gems, 2000): a thing lives in the one square that holds its middle and
//! suits its size. Each node keeps the true bounds of all beneath it. Copies share their nodes, so a copy is free,
//! and a change duplicates only one path from the root.

use std::sync::Arc;

use glam::DVec2;
use upland_heightfield::Area;

use super::{bounds_of, union};

/// Metres across the smallest square.
const LEAF_WIDTH: f64 = 48.0;

#[derive(Clone)]
pub(crate) struct Quadtree<T> {
    /// Of the root's square, which starts at the origin. Things outside it go to its border.
    width: f64,
    root: Arc<Node<T>>,
}

#[derive(Clone)]
struct Node<T> {
    bounds: Area,
    items: Vec<(Area, T)>,
    children: [Option<Arc<Node<T>>>; 4],
}

impl<T> Default for Node<T> {
    fn default() -> Self {
        Self { bounds: bounds_of([]), items: Vec::new(), children: [None, None, None, None] }
    }
}

impl<T: Clone> Quadtree<T> {
    pub(crate) fn new(width: f64) -> Self {
        Self { width, root: Arc::default() }
    }

    /// The child to take at each level, down to the node for these bounds.
    fn path(&self, bounds: Area) -> impl Iterator<Item = usize> + use<T> {
        let size = (DVec2::from(bounds.max) - DVec2::from(bounds.min)).max_element().max(LEAF_WIDTH);
        let mut offset = DVec2::from(bounds.min).midpoint(bounds.max.into());
        let halves = std::iter::successors(Some(self.width / 2.0), |half| Some(half / 2.0));
        halves.take_while(move |&half| half >= size).map(move |half| {
            let east = u8::from(offset.x >= half);
            let south = u8::from(offset.y >= half);
            offset -= DVec2::new(east.into(), south.into()) * half;
            usize::from(east + 2 * south)
        })
    }

    pub(crate) fn insert(&mut self, bounds: Area, item: T) {
        let path = self.path(bounds);
        let mut node = Arc::make_mut(&mut self.root);
        node.bounds = union(node.bounds, bounds);
        for child in path {
            node = Arc::make_mut(node.children[child].get_or_insert_default());
            node.bounds = union(node.bounds, bounds);
        }
        node.items.push((bounds, item));
    }

    /// Removes what was inserted with these bounds and `is_it`.
    pub(crate) fn remove(&mut self, bounds: Area, is_it: impl Fn(&T) -> bool) {
        let mut path = self.path(bounds);
        Arc::make_mut(&mut self.root).remove(&mut path, &is_it);
    }

    /// Visits, in no fixed order, everything whose bounds touch `area`.
    #[inline]
    pub(crate) fn visit<'a>(&'a self, area: Area, mut visit: impl FnMut(&'a T)) {
        self.root.visit(&area, &mut visit);
    }

    pub(crate) fn has_any_in(&self, area: Area) -> bool {
        self.root.has_any_in(&area)
    }
}

#[inline]
fn touch(a: &Area, b: &Area) -> bool {
    a.min[0] <= b.max[0] && b.min[0] <= a.max[0] && a.min[1] <= b.max[1] && b.min[1] <= a.max[1]
}

impl<T: Clone> Node<T> {
    fn remove(&mut self, path: &mut impl Iterator<Item = usize>, is_it: &impl Fn(&T) -> bool) {
        match path.next() {
            Some(child) => {
                let slot = &mut self.children[child];
                slot.iter_mut().for_each(|child| Arc::make_mut(child).remove(path, is_it));
                slot.take_if(|child| child.items.is_empty() && child.children.iter().all(Option::is_none));
            }
            None => self.items.retain(|(_, item)| !is_it(item)),
        }
        let below = self.children.iter().flatten().map(|child| child.bounds);
        self.bounds = self.items.iter().map(|(bounds, _)| *bounds).chain(below).fold(bounds_of([]), union);
    }

    fn visit<'a>(&'a self, area: &Area, visit: &mut impl FnMut(&'a T)) {
        if touch(&self.bounds, area) {
            self.items.iter().filter(|(bounds, _)| touch(bounds, area)).for_each(|(_, item)| visit(item));
            self.children.iter().flatten().for_each(|child| child.visit(area, visit));
        }
    }

    fn has_any_in(&self, area: &Area) -> bool {
        touch(&self.bounds, area)
            && (self.items.iter().any(|(bounds, _)| touch(bounds, area))
                || self.children.iter().flatten().any(|child| child.has_any_in(area)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn square() -> impl Strategy<Value = Area> {
        (-500.0..4500.0, -500.0..4500.0, 0.0..25.0f64).prop_map(|(x, z, size)| Area::around(x, z, size * size))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn it_finds_what_a_list_would_and_a_copy_keeps_what_is_removed(squares in prop::collection::vec(square(), 0..80), query in square()) {
            let found = |tree: &Quadtree<usize>| {
                let mut found = Vec::new();
                tree.visit(query, |&number| found.push(number));
                found.sort_unstable();
                found
            };
            let mut tree = Quadtree::new(4000.0);
            squares.iter().enumerate().for_each(|(number, &square)| tree.insert(square, number));
            let copy = tree.clone();
            (0..squares.len()).step_by(2).for_each(|number| tree.remove(squares[number], |&other| other == number));

            let mut due: Vec<usize> = (0..squares.len()).filter(|&number| squares[number].touches(&query)).collect();
            prop_assert_eq!(&found(&copy), &due);
            due.retain(|number| number % 2 == 1);
            prop_assert_eq!(tree.has_any_in(query), !due.is_empty());
            prop_assert_eq!(found(&tree), due);
        }
    }
}
