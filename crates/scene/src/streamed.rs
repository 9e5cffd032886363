//! Meshes that are built square by square as they come into view, coarser with distance.

use std::collections::HashMap;
use std::sync::Arc;

use nalgebra::{Matrix4, Point3};
use upland_heightfield::{Area, Error};
use upland_mesh::{Bounds, Horizon, Loading, Patch, Surroundings, Vertex, View};
use upland_stream::{Cache, Footprint, Requests};

use crate::Mesh;

/// Metres across a square that has not been doubled.
const UNIT: f64 = 4.0;

/// The doublings of the smallest square, of 32 m, unless the meshes are ground cover.
const LEAST_DOUBLINGS: u8 = 3;

/// The finest thing that a square shows, as a share of its width.
const FINEST_SHARE: f64 = 1.0 / 256.0;

/// Metres. Nearer squares are built even out of sight, since they may cast a shadow into it.
const ALWAYS_BUILT: f64 = 40.0;

/// Metres within which squares are built ahead of a turn, and how much less urgent that is.
const PREPARED: f64 = 1500.0;
const PREPARING_DELAY: f32 = 1000.0;

/// Supplies the meshes of any square of the map. Calls may come from worker threads.
pub trait MeshSource: Send + Sync {
    /// The part of the map that may have meshes. It starts at the origin.
    fn extent(&self) -> [f64; 2];

    /// A box round all that `area` has, or `None` if that is nothing. It may err outwards, and must be quick.
    fn bounds(&self, area: Area) -> Result<Option<Bounds>, Error>;

    /// A number that changes whenever the meshes of `area` do.
    fn revision(&self, area: Area) -> u64;

    /// The meshes of `area`, showing nothing less than `finest` metres across, and the point they are measured from.
    fn build(&self, area: Area, finest: f64) -> Result<(Point3<f64>, Vec<Mesh>), Error>;
}

/// Meshes of any number, such as a country's buildings, of which only those in view cost anything.
pub struct StreamedMeshes {
    /// The pixels across the least thing that must show.
    pub finest_pixels: f32,
    /// Metres within which they show, if they are ground cover.
    cover_range: Option<f64>,
    /// Whether the ground in view was last out of that range.
    is_out_of_range: bool,
    source: Arc<dyn MeshSource>,
    cache: Cache<(Square, u64), Group, Error>,
    requests: Requests,
    /// What covers the view, in sight or not.
    selected: Vec<Selected>,
    /// What stands in for a square that is not ready.
    selected_before: HashMap<Square, Arc<Group>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Square {
    doublings: u8,
    at: [u32; 2],
}

impl Square {
    fn width(self) -> f64 {
        UNIT * f64::from(1u32 << self.doublings)
    }

    fn area(self) -> Area {
        let [min, max] = [0, 1].map(|next| self.at.map(|at| f64::from(at + next) * self.width()));
        Area { min, max }
    }

    /// Its meshes' box may reach well past it, and gives only the heights.
    fn distance(self, bounds: &Bounds, view: &View) -> f64 {
        let Area { min, max } = self.area();
        let own =
            Bounds { min: Point3::new(min[0], bounds.min.y, min[1]), max: Point3::new(max[0], bounds.max.y, max[1]) };
        own.distance_to(view.eye())
    }

    fn quarters(self) -> impl Iterator<Item = Self> {
        let quarter = move |which: u32| {
            let at = [2 * self.at[0] + which % 2, 2 * self.at[1] + which / 2];
            Some(Self { doublings: self.doublings.checked_sub(1)?, at })
        };
        (0..4).filter_map(quarter)
    }
}

/// The meshes of one square.
struct Group {
    origin: Point3<f64>,
    /// Each with its box, in the node's space.
    meshes: Vec<(Mesh, Bounds)>,
}

impl Group {
    fn build(source: &dyn MeshSource, square: Square) -> Result<Arc<Self>, Error> {
        let (origin, meshes) = source.build(square.area(), square.width() * FINEST_SHARE)?;
        let shift = Matrix4::new_translation(&origin.coords);
        let with_bounds = |mesh: Mesh| mesh.geometry.bounds().map(|bounds| (mesh, bounds.transformed(&shift)));
        Ok(Arc::new(Self { origin, meshes: meshes.into_iter().filter_map(with_bounds).collect() }))
    }
}

fn job(source: &Arc<dyn MeshSource>, square: Square) -> impl FnOnce() -> Result<Arc<Group>, Error> + use<> {
    let source = Arc::clone(source);
    move || Group::build(&*source, square)
}

impl Footprint for Group {
    /// A renderer holds a copy.
    fn bytes(&self) -> usize {
        let bytes = |mesh: &Mesh| {
            (size_of::<Vertex>() + 8) * mesh.geometry.vertices().len() + size_of_val(mesh.geometry.triangles())
        };
        size_of::<Self>() + 2 * self.meshes.iter().map(|(mesh, _)| bytes(mesh)).sum::<usize>()
    }
}

struct Selected {
    square: Square,
    group: Arc<Group>,
    to_world: Matrix4<f64>,
}

/// One walk down the quadtree.
struct Walk<'a> {
    view: &'a View,
    horizon: Option<&'a Horizon>,
    to_world: &'a Matrix4<f64>,
}

impl Walk<'_> {
    fn shows(&self, bounds: &Bounds) -> bool {
        self.view.sees(bounds) && !self.horizon.is_some_and(|horizon| horizon.hides(bounds))
    }
}

impl StreamedMeshes {
    /// It shows things of 2.5 pixels, and keeps up to 32 MiB besides what is in view.
    pub fn new(source: Arc<dyn MeshSource>) -> Self {
        Self {
            finest_pixels: 2.5,
            cover_range: None,
            is_out_of_range: false,
            source,
            cache: Cache::new(32 << 20),
            requests: Requests::default(),
            selected: Vec::new(),
            selected_before: HashMap::new(),
        }
    }

    /// For grass and the like, which shows only within `range` metres, and only while a terrain is seen that near.
    /// Squares are 4 m across, or else no wider than they are distant. The heights of the source's bounds are not used.
    pub fn ground_cover(source: Arc<dyn MeshSource>, range: f64) -> Self {
        Self { cover_range: Some(range), ..Self::new(source) }
    }

    /// Sets how many bytes are kept, counting a renderer's copies.
    pub fn set_budget(&self, bytes: usize) {
        self.cache.set_budget(bytes);
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.requests.missing() == 0
    }

    pub(crate) fn select(
        &mut self,
        view: &View,
        horizon: Option<&Horizon>,
        ground: &[Patch],
        to_world: &Matrix4<f64>,
        loading: Loading,
    ) -> Result<(), Error> {
        self.selected_before.clear();
        self.selected_before.extend(self.selected.drain(..).map(|selected| (selected.square, selected.group)));
        self.requests.begin();
        self.is_out_of_range = self
            .cover_range
            .is_some_and(|range| ground.iter().all(|patch| patch.bounds.distance_to(view.eye()) > range));
        if self.is_out_of_range {
            return Ok(());
        }
        loop {
            self.selected.clear();
            self.visit(&Walk { view, horizon, to_world }, self.root())?;
            if loading != Loading::Wait || !self.requests.wait() {
                return Ok(());
            }
        }
    }

    /// Each mesh that was selected, with the two numbers by which [`mesh`](Self::mesh) finds it, and its box.
    pub(crate) fn meshes(&self) -> impl Iterator<Item = ([usize; 2], &Mesh, &Bounds)> {
        self.selected.iter().enumerate().flat_map(|(group, selected)| {
            selected.group.meshes.iter().enumerate().map(move |(at, (mesh, bounds))| ([group, at], mesh, bounds))
        })
    }

    /// With the matrix from its space to the world's.
    pub(crate) fn mesh(&self, [group, at]: [usize; 2]) -> (&Mesh, &Matrix4<f64>) {
        (&self.selected[group].group.meshes[at].0, &self.selected[group].to_world)
    }

    /// Has workers build what turning round would show. Ground cover is soon passed, and so is built ahead too.
    pub(crate) fn prepare(&self, view: &View, surroundings: Surroundings) -> Result<(), Error> {
        let delay = match self.cover_range {
            Some(_) if !self.is_out_of_range => 1.0,
            None if surroundings == Surroundings::AllRound => PREPARING_DELAY,
            _ => return Ok(()),
        };
        let mut open = vec![self.root()];
        while let Some(square) = open.pop() {
            let Some(bounds) = self.bounds(square, view)? else { continue };
            match square.distance(&bounds, view) {
                PREPARED.. => {}
                distance if !self.is_fine_enough(square, distance, view) => open.extend(square.quarters()),
                distance => {
                    let key = (square, self.source.revision(square.area()));
                    _ = self.cache.poll(key, (distance as f32 + 10.0) * delay, || job(&self.source, square))?;
                }
            }
        }
        Ok(())
    }

    fn root(&self) -> Square {
        let [width, depth] = self.source.extent();
        Square {
            doublings: (width.max(depth) / UNIT).log2().ceil().clamp(LEAST_DOUBLINGS.into(), 30.0) as u8,
            at: [0; 2],
        }
    }

    fn is_fine_enough(&self, square: Square, distance: f64, view: &View) -> bool {
        if self.cover_range.is_some() {
            return square.doublings == 0 || distance >= square.width();
        }
        square.doublings <= LEAST_DOUBLINGS
            || distance >= square.width() * FINEST_SHARE * f64::from(view.distance_for(self.finest_pixels))
    }

    fn bounds(&self, square: Square, view: &View) -> Result<Option<Bounds>, Error> {
        let bounds = self.source.bounds(square.area())?;
        let Some(range) = self.cover_range else { return Ok(bounds) };
        let column = |mut bounds: Bounds| {
            bounds.min.y = view.eye().y - range;
            bounds.max.y = view.eye().y + range;
            bounds
        };
        Ok(bounds.map(column).filter(|column| square.distance(column, view) < range))
    }

    fn visit(&mut self, walk: &Walk, square: Square) -> Result<(), Error> {
        let area = square.area();
        let Some(bounds) = self.bounds(square, walk.view)? else { return Ok(()) };
        let distance = square.distance(&bounds, walk.view);
        if (distance > ALWAYS_BUILT || self.cover_range.is_some()) && !walk.shows(&bounds) {
            return Ok(());
        }
        if !self.is_fine_enough(square, distance, walk.view) {
            let selected = self.selected.len();
            let missing = self.requests.missing();
            square.quarters().try_for_each(|quarter| self.visit(walk, quarter))?;
            // Until all its quarters are ready, what was here has no gaps.
            if self.requests.missing() > missing && self.selected_before.contains_key(&square) {
                self.selected.truncate(selected);
                self.stand_in(walk, square, 0);
            }
            return Ok(());
        }
        let job = || job(&self.source, square);
        match self.requests.fetch(&self.cache, (square, self.source.revision(area)), distance as f32 + 10.0, job)? {
            Some(group) => self.push(walk, square, group),
            None => self.stand_in(walk, square, 2),
        }
        Ok(())
    }

    /// Covers a square with what was there before, or in its quarters down to `depth`.
    fn stand_in(&mut self, walk: &Walk, square: Square, depth: u32) {
        match self.selected_before.get(&square) {
            Some(group) => self.push(walk, square, Arc::clone(group)),
            None if depth > 0 => square.quarters().for_each(|quarter| self.stand_in(walk, quarter, depth - 1)),
            None => {}
        }
    }

    fn push(&mut self, walk: &Walk, square: Square, group: Arc<Group>) {
        self.selected.push(Selected {
            square,
            to_world: walk.to_world.prepend_translation(&group.origin.coords),
            group,
        });
    }
}

impl std::fmt::Debug for StreamedMeshes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("StreamedMeshes").field("finest_pixels", &self.finest_pixels).finish_non_exhaustive()
    }
}
