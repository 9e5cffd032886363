//! One model in many places: `hierarchy` finds those in view, `levels` makes the simpler meshes for far ones, and
//! `impostor` the pictures for those farther still.

mod hierarchy;
mod impostor;
pub(crate) mod levels;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::{Pod, Zeroable};
use nalgebra::{Point3, Similarity3, Vector3};
use upland_heightfield::Ray;
use upland_mesh::{Bounds, Horizon, Model, View};

use self::hierarchy::{Hierarchy, Placed};
pub use self::impostor::ImpostorViews;
use self::levels::Levels;
use crate::shadow::MAX_CASCADES;
use crate::{Blend, Instances, Mesh};

/// Metres. Instances are measured from a point of this grid, so they stay the same as the eye moves.
const ORIGIN_GRID: f64 = 256.0;

/// Pixels across. A smaller model is one point, and one under the least is left out.
const POINT_PIXELS: f32 = 4.0;
const LEAST_PIXELS: f32 = 0.7;

/// Fewer instances than this are not worth an impostor.
const MANY: usize = 32;

static REVISIONS: AtomicU64 = AtomicU64::new(1);

/// One copy of a model to draw, laid out as a GPU takes it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct ModelInstance {
    /// Metres from its batch's [origin](Instances::origin).
    pub position: [f32; 3],
    /// What its size is multiplied by.
    pub scale: f32,
    /// A unit quaternion, as x, y, z and w.
    pub rotation: [f32; 4],
}

/// One model in any number of places. Only those in view cost anything, and far ones are drawn simplified, so a
/// frame takes a few draw calls however many there are. Clones share their meshes.
///
/// ```
/// use nalgebra::{Similarity3, Vector3};
/// use upland_mesh::{Geometry, Model, Part};
/// use upland_scene::{InstancedModel, Scene};
///
/// let mut posts = InstancedModel::new(&Model::new(vec![Part::new(Geometry::cuboid([0.2, 2.0, 0.2]))]));
/// posts.set_poses((0..1000).map(|at| Similarity3::new(Vector3::x() * f64::from(at), Vector3::zeros(), 1.0)));
/// let mut scene = Scene::new();
/// scene.add(scene.root(), posts)?;
/// # Ok::<(), upland_scene::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct InstancedModel {
    /// How far a simplified mesh may stray on screen, in pixels.
    pub pixel_error: f32,
    /// Pixels across, under which a model with many instances is drawn as a picture of itself.
    pub impostor_pixels: f32,
    levels: Arc<Levels>,
    hierarchy: Hierarchy,
    seen: Selection,
    casters: [Selection; MAX_CASCADES],
}

/// The instances that one view shows, by level of detail.
#[derive(Clone, Debug, Default)]
struct Selection {
    eye: Point3<f64>,
    origin: Point3<f64>,
    batches: Vec<Batch>,
}

#[derive(Clone, Debug, Default)]
struct Batch {
    instances: Vec<ModelInstance>,
    previous: Vec<ModelInstance>,
    revision: u64,
    bounds: Option<Bounds>,
    nearest: f64,
}

impl InstancedModel {
    /// Simplifies the model. It is nowhere until it is given [poses](Self::set_poses).
    pub fn new(model: &Model) -> Self {
        Self::from_meshes(model.parts.iter().map(Mesh::from).collect())
    }

    /// The same, for meshes with appearances of your own.
    pub fn from_meshes(meshes: Vec<Mesh>) -> Self {
        Self {
            pixel_error: 1.0,
            impostor_pixels: 48.0,
            levels: Arc::new(Levels::of(meshes)),
            hierarchy: Hierarchy::default(),
            seen: Selection::default(),
            casters: Default::default(),
        }
    }

    /// Replaces the places where it stands. Those that are not finite, or have no size, are left out.
    pub fn set_poses(&mut self, poses: impl IntoIterator<Item = Similarity3<f64>>) {
        self.hierarchy = self.levels.bounds.map(|bounds| Hierarchy::new(bounds, poses)).unwrap_or_default();
        if self.hierarchy.len() >= MANY {
            self.levels.make_impostor();
        }
    }

    /// The model in full detail.
    pub fn meshes(&self) -> &[Mesh] {
        &self.levels.meshes[0].meshes
    }

    /// The box round all its instances, if it has any.
    pub fn bounds(&self) -> Option<Bounds> {
        self.hierarchy.bounds()
    }

    /// The poses of the instances whose boxes a ray passes through.
    pub(crate) fn poses_along(&self, ray: &Ray) -> Vec<Similarity3<f64>> {
        let margin = Vector3::repeat(1e-6);
        let is_crossed = |bounds: &Bounds, _| ray.clip(bounds.min - margin, bounds.max + margin).is_some();
        let mut poses = Vec::new();
        self.hierarchy.visit(ray.origin(), &is_crossed, &mut |placed| {
            poses.extend(is_crossed(&placed.bounds, 0.0).then_some(placed.pose));
        });
        poses
    }

    pub(crate) fn select(&mut self, view: &View, horizon: Option<&Horizon>) {
        let eye = view.eye();
        let focal = view.distance_for(1.0);
        let levels = &*self.levels;
        let shows = |bounds: &Bounds| view.sees(bounds) && !horizon.is_some_and(|horizon| horizon.hides(bounds));
        // Units of the model's own space to a pixel.
        let pixel = |bounds: &Bounds, scale: f64| (bounds.distance_to(eye) / scale) as f32 / focal;
        let is_large_enough = |pixel: f32| levels.width >= LEAST_PIXELS * pixel;
        self.seen.begin(eye, levels);
        self.hierarchy.visit(
            eye,
            &|bounds, scale| is_large_enough(pixel(bounds, scale)) && shows(bounds),
            &mut |placed| {
                let pixel = pixel(&placed.bounds, placed.pose.scaling());
                // A point costs less to draw than to test.
                if levels.width >= POINT_PIXELS * pixel {
                    if shows(&placed.bounds) {
                        let impostor = levels.impostor_level().filter(|_| levels.width < self.impostor_pixels * pixel);
                        self.seen
                            .add(impostor.unwrap_or_else(|| levels.coarsest_within(self.pixel_error * pixel)), placed);
                    }
                } else if is_large_enough(pixel) {
                    self.seen.add(levels.point_level(), placed);
                }
            },
        );
        if self.meshes().iter().any(|mesh| mesh.appearance.blend != Blend::Replace) {
            self.seen.sort_farthest_first(eye);
        }
        self.seen.finish();
    }

    /// `finest` is the metres across the least thing that the cascade shows.
    pub(crate) fn select_casters(&mut self, cascade: usize, view: &View, finest: f64) {
        let levels = &*self.levels;
        let casters = &mut self.casters[cascade];
        let shows = |bounds: &Bounds, scale: f64| f64::from(levels.width) * scale > finest && view.sees(bounds);
        casters.begin(view.middle(), levels);
        self.hierarchy.visit(view.eye(), &shows, &mut |placed| {
            if shows(&placed.bounds, placed.pose.scaling()) {
                casters.add(levels.coarsest_within((finest / placed.pose.scaling()) as f32), placed);
            }
        });
        casters.finish();
    }

    /// Each level that has instances, with its meshes and the distance to sort it by.
    pub(crate) fn levels_in_use(&self, cascade: Option<usize>) -> impl Iterator<Item = (usize, &[Mesh], f64)> {
        let selection = self.selection(cascade);
        selection.batches.iter().enumerate().filter_map(move |(level, batch)| {
            let first = selection.origin + Vector3::from(batch.instances.first()?.position).cast();
            Some((level, self.levels.level(level).0, (first - selection.eye).norm()))
        })
    }

    pub(crate) fn drawable(&self, cascade: Option<usize>, level: usize, mesh: usize) -> Option<Instances<'_>> {
        let selection = self.selection(cascade);
        let batch = &selection.batches[level];
        let (meshes, shape) = self.levels.level(level);
        Some(Instances {
            mesh: &meshes[mesh],
            level,
            shape,
            nearest: batch.nearest,
            instances: &batch.instances,
            revision: batch.revision,
            origin: selection.origin,
            bounds: batch.bounds?,
        })
    }

    fn selection(&self, cascade: Option<usize>) -> &Selection {
        cascade.map_or(&self.seen, |cascade| &self.casters[cascade])
    }
}

impl Selection {
    fn begin(&mut self, eye: Point3<f64>, levels: &Levels) {
        self.eye = eye;
        self.origin = eye.map(|at| (at / ORIGIN_GRID).round() * ORIGIN_GRID);
        self.batches.resize_with(levels.point_level() + 1, Batch::default);
        for batch in &mut self.batches {
            std::mem::swap(&mut batch.instances, &mut batch.previous);
            batch.instances.clear();
            batch.bounds = None;
            batch.nearest = f64::INFINITY;
        }
    }

    #[inline]
    fn add(&mut self, level: usize, Placed { pose, bounds }: &Placed) {
        let batch = &mut self.batches[level];
        batch.bounds = Some(batch.bounds.map_or(*bounds, |so_far| so_far.union(*bounds)));
        batch.nearest = batch.nearest.min(bounds.distance_to(self.eye));
        batch.instances.push(ModelInstance {
            position: (pose.isometry.translation.vector - self.origin.coords).cast().into(),
            scale: pose.scaling() as f32,
            rotation: pose.isometry.rotation.coords.cast().into(),
        });
    }

    fn sort_farthest_first(&mut self, eye: Point3<f64>) {
        let eye = (eye - self.origin).cast::<f32>();
        let distance = |instance: &ModelInstance| (Vector3::from(instance.position) - eye).norm_squared();
        for batch in &mut self.batches {
            batch.instances.sort_unstable_by(|a, b| distance(b).total_cmp(&distance(a)));
        }
    }

    fn finish(&mut self) {
        for batch in self.batches.iter_mut().filter(|batch| batch.instances != batch.previous) {
            batch.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
        }
    }
}
