//! One walk down the terrain's quadtree, nearest first.

use std::sync::Arc;

use upland_heightfield::{Error, TileKey};
use upland_stream::Footprint;

use crate::terrain::Frame;
use crate::terrain::outline::{BLOCK_CELLS, Outline, Square};
use crate::terrain::store::Octave;
use crate::{Bounds, Loading, Paint, Patch, PatchMesh, Surroundings, TerrainLod, View};

/// Metres. Nearer ground is drawn exactly, within limits in cells: too many would be slow, and
/// with large cells the nearest few fill the picture, and are cheapest to shade when exact.
const EXACT_RANGE: f64 = 10.0;
const EXACT_CELLS: [f64; 2] = [8.0, 256.0];

const MIN_PATCH_CELLS: u32 = 16;

/// A patch is held to the error at its nearest point, so it may be at most this wide for its distance.
const MAX_WIDTH: f64 = 0.65;

/// The share of the allowed error that a tile may use up before its mesh adds any. A larger share needs fewer tiles,
/// and more triangles from each.
const TILE_SHARE: f64 = 0.7;

/// A pixel of paint may span this many times the pixel error.
const PAINT_BLUR: f64 = 1.5;

/// Metres. Ground ahead is loaded if it would show from this much higher, since a small error in where the camera will
/// be moves the skyline of near hills far.
const AHEAD_LIFT: f64 = 40.0;

/// Bytes, counting a renderer's copies, after which a streamed frame replaces no more patches.
const REPLACED_PER_FRAME: usize = 8 << 20;

pub(crate) struct Selection<'a> {
    lod: &'a TerrainLod,
    frame: &'a mut Frame,
    view: View,
    /// By something other than this terrain.
    is_hidden: &'a dyn Fn(&Bounds) -> bool,
    /// `None` while only preparing.
    drawing: Option<Loading>,
    /// Metres of error, and of paint pixel, allowed for each metre of distance.
    error_per_metre: f64,
    blur_per_metre: f64,
    exact_range: f64,
    distance_scale: f64,
    delay: f32,
    /// Bytes after which preparing stops, or it would drive out its own work.
    allowance: usize,
    /// Bytes of the meshes and paint that have taken others' places, and the last such paint.
    replaced: usize,
    last_new_paint: Option<Arc<Paint>>,
}

impl<'a> Selection<'a> {
    pub(crate) fn draw(
        lod: &'a TerrainLod,
        view: &View,
        loading: Loading,
        is_hidden: &dyn Fn(&Bounds) -> bool,
        frame: &mut Frame,
    ) -> Result<(), Error> {
        frame.patches.clear();
        frame.has_deferred = false;
        frame.horizon.begin(view);
        Selection { drawing: Some(loading), is_hidden, ..Selection::new(lod, *view, frame) }.visit_root()?;
        hang_skirts(&mut frame.patches);
        frame.horizon.finish();
        Ok(())
    }

    pub(crate) fn prepare(
        lod: &'a TerrainLod,
        view: &View,
        surroundings: Surroundings,
        frame: &mut Frame,
    ) -> Result<(), Error> {
        let (view, scales, delay) = surroundings.plan(view);
        if surroundings == Surroundings::Ahead {
            frame.horizon.begin(&view.raised(AHEAD_LIFT));
        } else {
            frame.horizon.abandon();
        }
        for &distance_scale in scales {
            let allowance = frame.requests.bytes() + lod.budget * 3 / 4;
            Selection { distance_scale, delay, allowance, ..Selection::new(lod, view, frame) }.visit_root()?;
        }
        Ok(())
    }

    fn new(lod: &'a TerrainLod, view: View, frame: &'a mut Frame) -> Self {
        let (pixels, [x, z]) = (lod.pixel_error * lod.coarsening, lod.terrain().layout().cell_size());
        Self {
            lod,
            frame,
            view,
            is_hidden: &|_| false,
            drawing: None,
            error_per_metre: pixels / view.worst_shift(),
            blur_per_metre: pixels.max(0.5) * PAINT_BLUR / view.pixels_per_unit(),
            exact_range: EXACT_RANGE.clamp(EXACT_CELLS[0] * x.min(z), EXACT_CELLS[1] * x.min(z)),
            distance_scale: 1.0,
            delay: 1.0,
            allowance: usize::MAX,
            replaced: 0,
            last_new_paint: None,
        }
    }

    fn visit_root(&mut self) -> Result<(), Error> {
        let (store, requests) = (&self.lod.store, &mut self.frame.requests);
        let root = store.root()?;
        // Asking for it keeps it loaded.
        store.outline(requests, root.tile.key(), 0.0)?;
        if self.drawing == Some(Loading::Stream) {
            self.frame.root_paint = store.paint(requests, &root, 0.0)?.or(self.frame.root_paint.take());
        }
        self.visit(&root, Square::WHOLE, None)
    }

    /// `painted` is the coarsest tile above whose paint is sharp enough here, if any is. Rough ground needs finer
    /// tiles for its shape than for its colour.
    fn visit(&mut self, outline: &Outline, square: Square, painted: Option<&Outline>) -> Result<(), Error> {
        let (tile, bounds, eye) = (&outline.tile, outline.bounds(square), self.view.eye);
        if (bounds.min.x..=bounds.max.x).contains(&eye.x) && (bounds.min.z..=bounds.max.z).contains(&eye.z) {
            let is_above = |height: f64| eye.y > height + f64::from(tile.bounds().error);
            if tile.ground_at(eye.x, eye.z).is_some_and(|ground| is_above(ground.height)) {
                self.frame.horizon.activate();
            }
        }
        if !self.shows(&bounds) || self.frame.requests.bytes() > self.allowance {
            return Ok(());
        }
        let distance = bounds.distance_to(eye) * self.distance_scale;
        let painted = painted.or(self.is_sharp_enough(outline, distance).then_some(outline));
        let is_fine = painted.is_some() && self.is_true_enough(outline, distance);
        if !is_fine && square.size < Square::WHOLE.size {
            let ([x, z], key) = (square.first.map(|at| at / square.size), tile.key());
            let child = TileKey { level: key.level - 1, x: 2 * key.x + x, z: 2 * key.z + z };
            let rank = self.rank(distance) / 2.0;
            return match self.lod.store.outline(&mut self.frame.requests, child, rank)? {
                Some(child) => self.visit(&child, Square::WHOLE, painted),
                None => self.stand_in(outline, square, None),
            };
        }
        let width = (bounds.max - bounds.min).xz().max();
        if is_fine && (square.size <= MIN_PATCH_CELLS || width <= distance * MAX_WIDTH) {
            return self.draw_leaf(outline, square, painted.unwrap_or(outline), distance);
        }
        let (drawn, missing) = (self.frame.patches.len(), self.frame.requests.missing());
        outline.quarters_from(square, eye).try_for_each(|quarter| self.visit(outline, quarter, painted))?;
        // Until all its quarters are ready, the patch that was here looks better than they would.
        if self.drawing == Some(Loading::Stream)
            && self.frame.requests.missing() > missing
            && let Some(before) = self.lod.drawn_before.get(&square.place(tile.key()))
            && f64::from(before.error) < 4.0 * distance * self.error_per_metre
        {
            self.frame.patches.truncate(drawn);
            self.frame.patches.push(before.clone());
        }
        Ok(())
    }

    fn shows(&self, bounds: &Bounds) -> bool {
        self.view.sees(bounds) && !self.frame.horizon.hides_next(bounds) && !(self.is_hidden)(bounds)
    }

    /// A sloping patch fills little of its box, so its parts make a much tighter test.
    fn shows_in_part(&self, outline: &Outline, square: Square, depth: u32) -> bool {
        depth == 0
            || square.size == BLOCK_CELLS
            || (0..4).map(|which| square.quarter(which)).any(|quarter| {
                quarter.is_in(&outline.tile)
                    && self.shows(&outline.bounds(quarter))
                    && self.shows_in_part(outline, quarter, depth - 1)
            })
    }

    /// The most pixels that a metre of error can span in a square, or `known` if that is more. Its
    /// parts give a tighter bound than its box, and those out of the picture do not count.
    fn greatest_shift(&self, outline: &Outline, square: Square, depth: u32, known: f64) -> f64 {
        let bounds = outline.bounds(square);
        let shift = if self.view.sees(&bounds) { self.view.shift_of(&bounds) } else { 0.0 };
        if shift <= known || depth == 0 || square.size == BLOCK_CELLS {
            return shift.max(known);
        }
        let quarters = outline.quarters_from(square, self.view.eye);
        quarters.fold(known, |known, quarter| self.greatest_shift(outline, quarter, depth - 1, known))
    }

    fn is_sharp_enough(&self, Outline { tile, .. }: &Outline, distance: f64) -> bool {
        let level = tile.key().level;
        level == 0 || (distance > self.exact_range && tile.layout().spacing(level) <= distance * self.blur_per_metre)
    }

    fn is_true_enough(&self, Outline { tile, .. }: &Outline, distance: f64) -> bool {
        tile.key().level == 0 || f64::from(tile.bounds().error) <= TILE_SHARE * distance * self.error_per_metre
    }

    fn rank(&self, distance: f64) -> f32 {
        (distance as f32 + 10.0) * self.delay
    }

    fn draw_leaf(&mut self, outline: &Outline, square: Square, painted: &Outline, distance: f64) -> Result<(), Error> {
        if !self.shows_in_part(outline, square, 3) {
            return Ok(());
        }
        let spare = distance * self.error_per_metre - f64::from(outline.tile.bounds().error);
        let octave: Octave = (distance > self.exact_range).then(|| spare.log2().floor() as i32);
        let (store, rank) = (&self.lod.store, self.rank(distance));
        let mesh = store.mesh(&mut self.frame.requests, outline, square, octave, rank)?;
        let paint = store.paint(&mut self.frame.requests, painted, rank)?;
        if let (Some(Loading::Stream), Some(mesh), Some(paint)) = (self.drawing, &mesh, &paint)
            && let Some(before) = self.lod.drawn_before.get(&square.place(outline.tile.key()))
            && !self.may_replace(before, mesh, paint)
        {
            self.frame.has_deferred = true;
            self.frame.patches.push(before.clone());
            return Ok(());
        }
        if let Some(mesh) = &mesh {
            if mesh.has_holes {
                self.frame.horizon.abandon();
            }
            for ridge in mesh.ridges_from(self.view.eye) {
                self.frame.horizon.add(mesh.origin(), ridge.iter().copied());
            }
        }
        match (mesh, paint) {
            (Some(mesh), Some(paint)) => self.push(outline, square, mesh, paint),
            (mesh, _) => self.stand_in(outline, square, mesh)?,
        }
        Ok(())
    }

    /// Spreads a renderer's uploads over frames, when much becomes ready at once.
    fn may_replace(&mut self, before: &Patch, mesh: &Arc<PatchMesh>, paint: &Arc<Paint>) -> bool {
        // The patches of a tile share its paint, and come one after another.
        let is_new_paint = !self.last_new_paint.iter().chain([&before.paint]).any(|known| Arc::ptr_eq(known, paint));
        let bytes =
            usize::from(!Arc::ptr_eq(mesh, &before.mesh)) * mesh.bytes() + usize::from(is_new_paint) * paint.bytes();
        if bytes > 0 && self.replaced >= REPLACED_PER_FRAME {
            return false;
        }
        self.replaced += bytes;
        if is_new_paint {
            self.last_new_paint = Some(Arc::clone(paint));
        }
        true
    }

    /// Covers a square with the best that is at hand: what was drawn there before, or a rough grid.
    fn stand_in(&mut self, outline: &Outline, square: Square, mesh: Option<Arc<PatchMesh>>) -> Result<(), Error> {
        if self.drawing != Some(Loading::Stream) {
            return Ok(());
        }
        let (key, drawn_before) = (outline.tile.key(), &self.lod.drawn_before);
        let before = |square: Square| drawn_before.get(&square.place(key));
        if mesh.is_none() {
            if let Some(patch) = before(square) {
                self.frame.patches.push(patch.clone());
                return Ok(());
            }
            if square.size > BLOCK_CELLS && (0..4).any(|which| before(square.quarter(which)).is_some()) {
                return outline
                    .quarters_from(square, self.view.eye)
                    .try_for_each(|quarter| self.stand_in(outline, quarter, None));
            }
        }
        let paint = before(square).map(|patch| Arc::clone(&patch.paint)).or_else(|| self.lod.store.paint_at_hand(key));
        let paint = match paint.or_else(|| self.frame.root_paint.clone()) {
            Some(paint) => paint,
            None => self.lod.store.paint_now(outline)?,
        };
        self.push(outline, square, mesh.unwrap_or_else(|| Arc::new(PatchMesh::rough(&outline.tile, square))), paint);
        Ok(())
    }

    fn push(&mut self, outline: &Outline, square: Square, mesh: Arc<PatchMesh>, paint: Arc<Paint>) {
        if self.drawing.is_none() {
            return;
        }
        let bounds = outline.bounds(square);
        let shift = self.greatest_shift(outline, square, 2, 0.0);
        let step = mesh.step_within((self.lod.pixel_error * self.lod.coarsening / shift) as f32).clone();
        let place = square.place(outline.tile.key());
        self.frame.patches.push(Patch {
            mesh,
            indices: step.indices,
            skirt: 0.0,
            paint,
            bounds,
            error: step.error,
            place,
        });
    }
}

/// Two patches are at most their errors apart where they meet. A deeper skirt would only cost pixels.
/// A skirt shows only where it faces the eye, so only the nearer neighbours count, and those come first.
fn hang_skirts(patches: &mut [Patch]) {
    for at in 0..patches.len() {
        let (Bounds { min, max }, own) = (patches[at].bounds, patches[at].error);
        let touches = |other: &Bounds| {
            (other.min.x <= max.x) & (other.max.x >= min.x) & (other.min.z <= max.z) & (other.max.z >= min.z)
        };
        let neighbours =
            patches[..at].iter().filter(|other| touches(&other.bounds)).map(|other| other.error).fold(0.0, f32::max);
        // Even exact patches need a little, for rounding opens pinholes where their vertices differ.
        patches[at].skirt = own + neighbours + (max.x - min.x) as f32 * 5e-4;
    }
}
