//! Level of detail for a forest: which trees to draw, and as what.
//!
//! Trees are loaded a `grove` at a time. `occlusion` leaves out those behind the solid `crown` of a nearer one.

pub(crate) mod crown;
pub(crate) mod grove;
mod occlusion;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use nalgebra::{Point3, Vector3};
use rustc_hash::FxHashMap;
use upland_heightfield::{Area, Error, Layout, Placements};
use upland_stream::{Cache, Requests};

use crate::forest::grove::{Block, Grove, Instance, Plot};
use crate::forest::occlusion::Occluders;
use crate::{Bounds, Crown, Horizon, Loading, Surroundings, View};

const DEFAULT_BUDGET: usize = 32 << 20;

/// A plot is split until it is at most this wide for its distance.
const MAX_WIDTH: f64 = 0.5;

/// Metres. Instances are measured from a point of this grid, so they stay the same as the eye moves.
const ORIGIN_GRID: f64 = 256.0;

/// Blocks give a rough order. An exact one pays only for the few trees that fill the picture.
const MOST_SORTED: usize = 500;

static REVISIONS: AtomicU64 = AtomicU64::new(1);

/// The order of the trees in a [`Batch`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// Roughly, which suits cut-outs.
    #[default]
    NearestFirst,
    /// Exactly, which blending needs.
    FarthestFirst,
}

/// The trees to draw one way.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    instances: Vec<Instance>,
    previous: Vec<Instance>,
    revision: u64,
    /// The distances that it covers, in tree heights, squared.
    range: Range<f32>,
    /// Its trees again, shared out. It is empty if they all have one shape.
    shapes: Vec<Batch>,
}

impl Batch {
    /// The trees, in the forest's [`Order`].
    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }

    /// Changes only when the instances do, so that a renderer can skip the upload. No two
    /// batches that have held trees share one.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Those of its trees that have one of the forest's [shapes](ForestLod::set_shapes).
    pub fn of_shape(&self, shape: usize) -> &Self {
        self.shapes.get(shape).unwrap_or(self)
    }

    /// A tree's shape comes from its yaw, and so is the same in every batch.
    fn share_out(&mut self, count: usize) {
        self.shapes.resize_with(count, Self::default);
        for shape in &mut self.shapes {
            shape.instances.clear();
            shape.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
        }
        for tree in self.instances.iter().filter(|_| count > 0) {
            self.shapes[(tree.yaw.abs() * 1000.0) as usize % count].instances.push(*tree);
        }
    }
}

/// Chooses the trees that a view shows, and sorts them into batches by their size on screen.
/// Only those near enough to show are ever loaded.
pub struct ForestLod {
    placements: Arc<dyn Placements>,
    layout: Layout,
    tallest: f64,
    /// Half a tree's width, in heights.
    reach: f32,
    groves: Cache<(Plot, u64), Grove, Error>,
    frame: Frame,
    /// What stands in for a grove that is not ready.
    drawn_before: FxHashMap<Plot, Arc<Grove>>,
    ahead: Requests,
    origin: Point3<f64>,
    order: Order,
    crown: Option<Crown>,
    shapes: usize,
}

#[derive(Default)]
struct Frame {
    requests: Requests,
    drawn: FxHashMap<Plot, Arc<Grove>>,
    batches: Vec<Batch>,
}

/// One walk down the quadtree of plots.
struct Walk<'a> {
    view: View,
    horizon: Option<&'a Horizon>,
    centre: Point3<f64>,
    /// Metres from the centre beyond which even the tallest tree is too small.
    range: f64,
    distance_scale: f64,
    delay: f32,
}

impl ForestLod {
    /// For trees on a map of `layout`, each at most `width` times as wide as it is tall. Keeps up to 32 MiB.
    pub fn new(placements: Arc<dyn Placements>, layout: Layout, width: f32) -> Self {
        let (tallest, groves) = (placements.tallest().into(), Cache::new(DEFAULT_BUDGET));
        let (frame, drawn_before, ahead, origin, order) = Default::default();
        Self {
            placements,
            layout,
            tallest,
            reach: width.max(0.0) / 2.0,
            groves,
            frame,
            drawn_before,
            ahead,
            origin,
            order,
            crown: None,
            shapes: 1,
        }
    }

    /// Sets how many bytes of trees are kept. Those in view are kept regardless.
    pub fn set_budget(&self, bytes: usize) {
        self.groves.set_budget(bytes);
    }

    /// Sets the order within each batch.
    pub fn set_order(&mut self, order: Order) {
        self.order = order;
    }

    /// Shares each batch's trees out between this many [shapes](Batch::of_shape).
    pub fn set_shapes(&mut self, count: usize) {
        self.shapes = count;
    }

    /// Says that the first batch is drawn as still cards with this crown. Given a horizon, trees
    /// that those hide are then left out.
    pub fn set_crown(&mut self, crown: Option<Crown>) {
        self.crown = crown;
    }

    /// Makes a batch for each of `ranges`, which are distances in tree heights and may overlap.
    /// [`View::distance_for`] gives the one at which a tree has a size in pixels.
    pub fn select(
        &mut self,
        view: &View,
        horizon: Option<&Horizon>,
        ranges: impl ExactSizeIterator<Item = Range<f32>>,
        loading: Loading,
    ) -> Result<&[Batch], Error> {
        self.select_within(view, horizon, ranges, None, loading)
    }

    /// Makes one batch of all the trees in a view that is [limited](View::limited_to), however small
    /// they look. This suits a shadow map.
    pub fn select_all(&mut self, view: &View, loading: Loading) -> Result<&[Batch], Error> {
        let volume = view.volume();
        self.select_within(
            view,
            None,
            std::iter::once(0.0..if volume.is_some() { f32::INFINITY } else { 0.0 }),
            volume,
            loading,
        )
    }

    fn select_within(
        &mut self,
        view: &View,
        horizon: Option<&Horizon>,
        ranges: impl ExactSizeIterator<Item = Range<f32>>,
        volume: Option<Bounds>,
        loading: Loading,
    ) -> Result<&[Batch], Error> {
        let mut frame = std::mem::take(&mut self.frame);
        std::mem::swap(&mut frame.drawn, &mut self.drawn_before);
        frame.batches.resize_with(ranges.len(), Batch::default);
        for (batch, range) in frame.batches.iter_mut().zip(ranges) {
            std::mem::swap(&mut batch.instances, &mut batch.previous);
            batch.range = range.start.powi(2)..range.end.powi(2);
        }
        let (centre, range) =
            volume.map_or((view.eye, self.range(&frame)), |volume| (volume.centre(), volume.half_size().norm()));
        self.origin = centre.map(|at| (at / ORIGIN_GRID).round() * ORIGIN_GRID);
        let walk = Walk { view: *view, horizon, centre, range, distance_scale: 1.0, delay: 2.0 };
        frame.requests.begin();
        let outcome = loading.complete(
            &mut frame,
            |frame| &mut frame.requests,
            |frame| {
                frame.drawn.clear();
                frame.batches.iter_mut().for_each(|batch| batch.instances.clear());
                self.visit(&walk, self.root(), &mut |plot, rank| self.draw(&walk, plot, rank, frame))
            },
        );
        if let (Some(horizon), Some(crown), [cards, others @ ..]) = (horizon, &self.crown, &mut frame.batches[..]) {
            let mut occluders = Occluders::new(horizon, crown, view, self.origin);
            occluders.grow(&mut cards.instances);
            others.iter_mut().for_each(|batch| batch.instances.retain(|tree| !occluders.hides(tree)));
        }
        for batch in &mut frame.batches {
            if self.order == Order::FarthestFirst || (batch.range.start == 0.0 && batch.instances.len() <= MOST_SORTED)
            {
                let (eye, sign) =
                    ((view.eye - self.origin).cast::<f32>(), if self.order == Order::FarthestFirst { -1 } else { 1 });
                batch.instances.sort_unstable_by_key(|tree| {
                    sign * (Vector3::from(tree.position) - eye).norm_squared().to_bits() as i32
                });
            }
            let has_changed =
                bytemuck::cast_slice::<_, u8>(&batch.instances) != bytemuck::cast_slice::<_, u8>(&batch.previous);
            if has_changed {
                batch.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
            }
            let shares = if self.shapes > 1 { self.shapes } else { 0 };
            if has_changed || batch.shapes.len() != shares {
                batch.share_out(shares);
            }
        }
        self.frame = frame;
        outcome.map(|()| self.batches())
    }

    /// Loads the trees that a small move or a turn from `view` would show, as far out as last selected.
    pub fn prepare(&mut self, view: &View, surroundings: Surroundings, loading: Loading) -> Result<(), Error> {
        let (mut requests, (view, scales, delay)) = (std::mem::take(&mut self.ahead), surroundings.plan(view));
        let outcome = loading.complete(
            &mut requests,
            |requests| requests,
            |requests| {
                scales.iter().try_for_each(|&distance_scale| {
                    let walk = Walk {
                        view,
                        horizon: None,
                        centre: view.eye,
                        range: self.range(&self.frame),
                        distance_scale,
                        delay: 2.0 * delay,
                    };
                    let allowance = requests.bytes() + self.groves.budget() * 3 / 4;
                    self.visit(&walk, self.root(), &mut |plot, rank| {
                        if requests.bytes() < allowance { self.fetch(requests, plot, rank).map(drop) } else { Ok(()) }
                    })
                })
            },
        );
        // Nothing here is in use yet, so the budget may drop it.
        (0..2).for_each(|_| requests.begin());
        self.ahead = requests;
        outcome
    }

    /// The batches last selected.
    pub fn batches(&self) -> &[Batch] {
        &self.frame.batches
    }

    /// The point that their positions are measured from.
    pub fn origin(&self) -> Point3<f64> {
        self.origin
    }

    /// Whether they are final, with no trees still loading.
    pub fn is_complete(&self) -> bool {
        self.frame.requests.missing() == 0
    }

    fn range(&self, frame: &Frame) -> f64 {
        f64::from(frame.batches.iter().map(|batch| batch.range.end).fold(0.0, f32::max).sqrt()) * self.tallest
    }

    fn root(&self) -> Plot {
        Plot::covering(self.layout.extent())
    }

    fn visit(
        &self,
        walk: &Walk,
        plot: Plot,
        leaf: &mut impl FnMut(Plot, f32) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (area, eye) = (plot.area(), walk.centre);
        let Area { min, max } = area.grown(self.tallest * f64::from(self.reach));
        // Heights are unknown until the plot is loaded.
        let column = Bounds {
            min: [min[0], eye.y - walk.range, min[1]].into(),
            max: [max[0], eye.y + walk.range, max[1]].into(),
        };
        let distance = column.distance_to(eye) * walk.distance_scale;
        if distance >= walk.range || !self.layout.contains(area.min[0], area.min[1]) || !walk.view.sees(&column) {
            return Ok(());
        }
        // Low plants are many, and show only nearby: they load in smaller plots.
        if plot.is_smallest() || plot.width() <= (distance * MAX_WIDTH).max((walk.range / 4.0).min(128.0)) {
            return leaf(plot, (distance as f32 + 10.0) * walk.delay);
        }
        plot.quarters_from(eye).into_iter().try_for_each(|quarter| self.visit(walk, quarter, leaf))
    }

    fn fetch(&self, requests: &mut Requests, plot: Plot, rank: f32) -> Result<Option<Arc<Grove>>, Error> {
        requests.fetch(&self.groves, (plot, self.placements.revision(plot.area())), rank, || {
            let (placements, layout, reach) = (Arc::clone(&self.placements), self.layout, self.reach);
            move || Grove::load(&*placements, layout, plot, reach).map(Arc::new)
        })
    }

    fn draw(&self, walk: &Walk, plot: Plot, rank: f32, frame: &mut Frame) -> Result<(), Error> {
        let loaded = self.fetch(&mut frame.requests, plot, rank)?;
        let mut gather = |owner: Plot, grove: &Arc<Grove>, within: Plot| {
            frame.drawn.insert(owner, Arc::clone(grove));
            let shows =
                |bounds: &Bounds| walk.view.sees(bounds) && !walk.horizon.is_some_and(|horizon| horizon.hides(bounds));
            let offset = (grove.origin - self.origin).cast::<f32>();
            grove.visit(within, walk.view.eye, &shows, &mut |block| {
                self.gather(block, offset, &walk.view, &mut frame.batches)
            });
        };
        let before = |plot: Plot| self.drawn_before.get(&plot).map(|grove| (plot, grove));
        match loaded.as_ref().map(|grove| (plot, grove)).or_else(|| before(plot)).or_else(|| before(plot.parent())) {
            Some((owner, grove)) => gather(owner, grove, plot),
            None if plot.is_smallest() => {}
            None => plot
                .quarters_from(walk.view.eye)
                .into_iter()
                .filter_map(before)
                .for_each(|(part, grove)| gather(part, grove, part)),
        }
        Ok(())
    }

    #[inline]
    fn gather(&self, block: Block, offset: Vector3<f32>, view: &View, batches: &mut [Batch]) {
        let nearest = (block.bounds.distance_to(view.eye) as f32 / block.trees[0].height).powi(2);
        let eye = (view.eye - self.origin).cast::<f32>();
        for batch in batches.iter_mut().filter(|batch| nearest < batch.range.end) {
            // The nearest batch has the costliest shapes, so each of its trees is worth a test of its own.
            let is_costly = batch.range.start == 0.0 && nearest < 400.0;
            for tree in block.trees {
                let position = Vector3::from(tree.position) + offset;
                let (distance, scale) = ((position - eye).norm_squared(), tree.height * tree.height);
                let tree = Instance { position: position.into(), ..*tree };
                if distance >= batch.range.start * scale
                    && distance < batch.range.end * scale
                    && (!is_costly || view.sees(&tree.bounds(self.origin, self.reach)))
                {
                    batch.instances.push(tree);
                }
            }
        }
    }
}

impl std::fmt::Debug for ForestLod {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ForestLod").field("layout", &self.layout).finish_non_exhaustive()
    }
}
