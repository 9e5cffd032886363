//! Ground that is shaped on its way from the source, as by roads and rivers, and can be shaped anew.
//!
//! Nothing is written into the source's tiles, so taking a shape away gives them back exactly. An
//! edit is kept against the unshaped ground, and shows on shaped ground as the same rise or fall.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};
use std::task::Poll;

use upland_stream::Cache;

use crate::tiles::tile::height_span;
use crate::{Area, Error, Terrain, Tile, TileBounds, TileKey};

/// Changes the heights of tiles. As for a [`TileSource`](crate::TileSource), a height may depend only on its
/// position, and calls come from worker threads.
pub trait Shaper: Send + Sync {
    /// The tile with its new heights and bounds, or `None` to leave it as it is.
    fn shape(&self, tile: &Tile) -> Result<Option<Tile>, Error>;
}

/// The right to change how one terrain is shaped.
///
/// ```
/// use std::sync::Arc;
/// use upland_heightfield::{Error, Heightfield, Layout, Shaper, Shaping, Terrain, Tile, TileBounds};
///
/// struct Plateau;
/// impl Shaper for Plateau {
///     fn shape(&self, tile: &Tile) -> Result<Option<Tile>, Error> {
///         let bounds = TileBounds { lowest: 5.0, highest: 5.0, error: 0.0 };
///         tile.with_samples(vec![5.0; tile.samples().len()], bounds).map(Some)
///     }
/// }
///
/// let plain = Terrain::from(Heightfield::from_fn(Layout::new(9, 9, [1.0; 2])?, |_, _| 0.0)?);
/// let shaping = Shaping::new(&plain, None);
/// shaping.replace(Arc::new(Plateau), &[plain.layout().area()]);
/// assert_eq!(shaping.terrain().height_at(1.0, 1.0)?, Some(5.0));
/// assert_eq!(plain.height_at(1.0, 1.0)?, Some(0.0));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Shaping {
    terrain: Terrain,
}

/// What every handle to a shaped terrain shares.
pub(crate) struct Shapes {
    state: RwLock<State>,
    /// Until there is a shaper, tiles take no detour.
    has_shaper: AtomicBool,
    revision: AtomicU64,
    pub(crate) tiles: Cache<Version, Tile, Error>,
}

struct State {
    shaper: Option<Arc<dyn Shaper>>,
    /// When each tile was last shaped anew. The rest are at 0.
    revisions: HashMap<TileKey, u64>,
}

/// All that decides a shaped tile.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Version {
    key: TileKey,
    shape_revision: u64,
    /// Which handle's edits it has, and their revision.
    edits: Option<[u64; 2]>,
}

/// What a shaped tile is made from, all read at one moment.
pub(crate) struct Recipe {
    version: Version,
    shaper: Arc<dyn Shaper>,
    edited: Option<Arc<Tile>>,
}

impl Shaping {
    /// Shapes a new handle to `ground`. The two share their edits, and `ground` itself stays as it is.
    /// Any shaping that `ground` has is left out.
    pub fn new(ground: &Terrain, shaper: Option<Arc<dyn Shaper>>) -> Self {
        let shapes = Shapes {
            has_shaper: AtomicBool::new(shaper.is_some()),
            state: RwLock::new(State { shaper, revisions: HashMap::new() }),
            revision: AtomicU64::new(0),
            tiles: Cache::new(0),
        };
        let mut terrain = ground.clone();
        terrain.shapes = Some(Arc::new(shapes));
        terrain.set_budget(ground.budget());
        Self { terrain }
    }

    /// The shaped ground. Its clones follow every later change.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// Puts another shaper in force, which must agree with the last one outside the `changed` areas.
    /// Tiles that touch those get new revisions, and are shaped again when they are next asked for.
    pub fn replace(&self, shaper: Arc<dyn Shaper>, changed: &[Area]) {
        let Some(shapes) = &self.terrain.shapes else { return };
        let layout = self.terrain.layout();
        let budget = self.terrain.budget();
        let mut state = shapes.state.write().unwrap_or_else(PoisonError::into_inner);
        let revision = shapes.revision() + 1;
        for level in 0..=layout.root().level {
            // The margin takes in the tiles that have these samples in their aprons.
            let keys = changed.iter().flat_map(|area| layout.tiles_in(level, area.grown(layout.spacing(level) * 1.01)));
            state.revisions.extend(keys.map(|key| (key, revision)));
        }
        state.shaper = Some(shaper);
        shapes.has_shaper.store(true, Ordering::Release);
        shapes.revision.store(revision, Ordering::Release);
        drop(state);
        self.terrain.set_budget(budget);
    }
}

impl Shapes {
    fn state(&self) -> RwLockReadGuard<'_, State> {
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(crate) fn revision(&self) -> u64 {
        self.revision.load(Ordering::Acquire)
    }

    #[inline]
    pub(crate) fn revision_of(&self, key: TileKey) -> u64 {
        if self.revision() == 0 { 0 } else { self.state().revisions.get(&key).copied().unwrap_or(0) }
    }
}

impl Terrain {
    /// A handle to this ground without its [shaping](Shaping). It shares loaded tiles and edits with this one.
    pub fn unshaped(&self) -> Self {
        let mut terrain = self.clone();
        terrain.shapes = None;
        terrain
    }

    /// `None` unless a shaper is in force.
    #[inline]
    pub(crate) fn active_shapes(&self) -> Option<&Shapes> {
        self.shapes.as_deref().filter(|shapes| shapes.has_shaper.load(Ordering::Acquire))
    }

    fn recipe(&self, shapes: &Shapes, key: TileKey) -> Recipe {
        let edited = self.overlay.get(key);
        let state = shapes.state();
        let version = Version {
            key,
            shape_revision: state.revisions.get(&key).copied().unwrap_or(0),
            edits: edited.as_ref().map(|tile| [self.overlay.id, tile.revision()]),
        };
        Recipe { version, shaper: state.shaper.clone().expect("active shapes have a shaper"), edited }
    }

    pub(crate) fn shaped_tile(&self, shapes: &Shapes, key: TileKey) -> Result<Arc<Tile>, Error> {
        let recipe = self.recipe(shapes, key);
        shapes.tiles.get(recipe.version, || self.build(&recipe))
    }

    pub(crate) fn poll_shaped_tile(&self, shapes: &Shapes, key: TileKey, rank: f32) -> Poll<Result<Arc<Tile>, Error>> {
        let recipe = self.recipe(shapes, key);
        shapes.tiles.poll(recipe.version, rank, || {
            let terrain = self.clone();
            move || terrain.build(&recipe)
        })
    }

    fn build(&self, recipe: &Recipe) -> Result<Arc<Tile>, Error> {
        let source = self.source_tile(recipe.version.key)?;
        let tile = match (recipe.shaper.shape(&source)?, &recipe.edited) {
            (Some(shaped), _) if shaped.key() != source.key() || shaped.layout() != source.layout() => {
                return Err(Error::from_source(format!("the shaper was given {:?} and gave another", source.key())));
            }
            (Some(shaped), Some(edited)) => with_edits(&shaped, &source, edited)?,
            (Some(shaped), None) => shaped,
            // A copy, since a value that two caches held would be dropped by neither.
            (None, edited) => Tile::clone(edited.as_ref().unwrap_or(&source)),
        };
        let revision = recipe.version.shape_revision + recipe.edited.as_ref().map_or(0, |tile| tile.revision());
        let bounds = tile.bounds();
        Ok(Arc::new(tile.revised(revision, bounds)))
    }
}

/// `to`, plus how far `moved` is from `from`. It is exact where either of them equals `from`.
pub(crate) fn offset(to: f32, from: f32, moved: f32) -> f32 {
    if to == from { moved } else { to + (moved - from) }
}

fn with_edits(shaped: &Tile, source: &Tile, edited: &Tile) -> Result<Tile, Error> {
    let heights = shaped.samples().iter().zip(source.samples()).zip(edited.samples());
    let samples: Vec<f32> = heights.map(|((&shaped, &source), &edited)| offset(shaped, source, edited)).collect();
    let error = shaped.bounds().error + source.bounds().error + edited.bounds().error;
    let [lowest, highest] = height_span(&samples)?;
    edited.with_samples(samples, TileBounds { lowest: lowest - error, highest: highest + error, error })
}
