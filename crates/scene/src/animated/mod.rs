//! What moves. An [`AnimatedModel`] is a model in a pose of its own, drawn at one of its `levels` of detail. `graph` has
//! the scene's clock and sockets, and `tracks` change any node's own settings.
//!
//! Vertices are posed on the CPU, and only once a camera or a shadow needs them. So a pose is worked out once for all
//! passes, the far copies of a crowd are left as they are for several frames, and weights and joints have no limit.

mod graph;
mod levels;
mod tracks;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use nalgebra::Matrix4;
use upland_mesh::{BoneId, BoneMatrices, Bounds, Clip, Loading, Model, PosedVertex, Rig, SkeletonPose};

pub(crate) use self::graph::Animations;
use self::levels::{LevelPart, Levels};
pub use self::tracks::{NodeTrack, Timing};
use crate::{Appearance, Deformed, Drawable, Mesh, NodeId};

/// Pixels across, under which it is left out.
const LEAST_PIXELS: f32 = 0.7;

/// From this many pixels across, it is posed for every frame. At half as many, it is 30 times a second, and so on.
const SMOOTH_PIXELS: f32 = 48.0;

/// The most seconds between poses, as when it is out of sight.
const LONGEST_WAIT: f64 = 0.2;

static REVISIONS: AtomicU64 = AtomicU64::new(1);

/// A model in a pose of its own. Its shadow, its bounds and picking all follow the pose.
///
/// Making one simplifies the model for a distance. A clone shares that work, and is posed independently.
///
/// ```
/// use nalgebra::{UnitQuaternion, Vector3};
/// use upland_mesh::{Bone, BoneId, Geometry, Model, Part, Rig, RigPart, Skeleton};
/// use upland_scene::{AnimatedModel, Scene};
/// # let skeleton = Skeleton::new(vec![Bone::new("sails", None, [0.0, 8.0, 0.0])])?;
/// # let sails = RigPart::rigid(Part::new(Geometry::cuboid([10.0, 1.0, 0.1])), BoneId::new(0));
/// # let model = Model::rigged(Rig::new(skeleton, vec![sails])?)?;
///
/// let mut scene = Scene::new();
/// let mill = scene.add(scene.root(), AnimatedModel::new(&model))?;
/// let sails = scene.animated(mill)?.rig().skeleton().find("sails")?;
/// scene.animated_mut(mill)?.pose_mut().turn(sails, UnitQuaternion::new(Vector3::z() * 1.5));
/// assert!(scene.bounds(mill)?.is_some_and(|bounds| bounds.max.y > 12.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct AnimatedModel {
    /// How far a simplified mesh may stray on screen, in pixels.
    pub pixel_error: f32,
    levels: Arc<Levels>,
    /// One for each part of the rig.
    appearances: Vec<Appearance>,
    pose: SkeletonPose,
    /// Whether `matrices` and `bounds` are behind the pose.
    is_unsettled: bool,
    matrices: BoneMatrices,
    /// In the model's space.
    bounds: Option<Bounds>,
    /// Of `matrices`. No two poses share one.
    revision: u64,
    looping: Option<Looping>,
    /// The scene's time when it was last posed.
    posed_at: f64,
    /// How wide it was in the last frame, and the scene's time then. `None` if it has not been drawn.
    last_shown: Option<(f32, f64)>,
    /// The level that `pieces` are of, unless they are out of date.
    level: Option<usize>,
    pieces: Vec<Piece>,
    sockets: Vec<(BoneId, NodeId)>,
}

/// A clip that plays by the scene's clock.
#[derive(Clone, Debug)]
struct Looping {
    clip: Arc<Clip>,
    timing: Timing,
    /// Round all its poses, so that it can be culled without being sampled.
    bounds: Option<Bounds>,
}

/// A part of a level, as it is drawn.
#[derive(Clone, Debug)]
struct Piece {
    mesh: Mesh,
    to_world: Matrix4<f64>,
    /// Empty unless it bends.
    vertices: Vec<PosedVertex>,
    /// Of the pose that those are in.
    revision: u64,
}

impl AnimatedModel {
    /// At rest.
    pub fn new(model: &Model) -> Self {
        let rig = model.to_rig();
        let pose = SkeletonPose::new(rig.skeleton());
        Self {
            pixel_error: 1.0,
            appearances: rig.parts().iter().map(|own| Mesh::from(&own.part).appearance).collect(),
            matrices: BoneMatrices::of(&pose),
            levels: Arc::new(Levels::of(rig)),
            pose,
            is_unsettled: true,
            bounds: None,
            revision: 0,
            looping: None,
            posed_at: f64::NEG_INFINITY,
            last_shown: None,
            level: None,
            pieces: Vec::new(),
            sockets: Vec::new(),
        }
    }

    /// Its skeleton and clips.
    pub fn rig(&self) -> &Arc<Rig> {
        &self.levels.rig
    }

    /// How each part of its rig looks, to change that for this copy.
    pub fn appearances_mut(&mut self) -> &mut [Appearance] {
        self.level = None;
        &mut self.appearances
    }

    /// Its pose. While it loops a clip, that is the one in which it was last drawn.
    pub fn pose(&self) -> &SkeletonPose {
        &self.pose
    }

    /// Its pose, to change it. This ends any loop.
    pub fn pose_mut(&mut self) -> &mut SkeletonPose {
        self.looping = None;
        self.is_unsettled = true;
        &mut self.pose
    }

    /// Loops a clip of its skeleton by the [scene's time](crate::Scene::set_time). That costs nothing out of sight.
    pub fn loop_clip(&mut self, clip: &Arc<Clip>, timing: Timing) {
        self.looping = Some(Looping { clip: Arc::clone(clip), timing, bounds: self.levels.bounds_over(clip) });
        self.posed_at = f64::NEG_INFINITY;
        self.is_unsettled = true;
    }

    /// Whether a new pose would be worth its cost at this time of the scene's. It is for every frame when it is large
    /// on screen, and down to five times a second when it is small or out of sight.
    pub fn is_due(&self, time: f64) -> bool {
        let wait = match self.last_shown {
            Some((pixels, at)) if (time - at).abs() < LONGEST_WAIT => wait_for(pixels),
            _ => LONGEST_WAIT,
        };
        (time - self.posed_at).abs() >= wait
    }

    /// In its own space, as of the scene's last update.
    pub(crate) fn bounds(&self) -> Option<Bounds> {
        self.looping.as_ref().map_or(self.bounds, |looping| looping.bounds)
    }

    /// Works out a pose that has changed.
    fn settle(&mut self, time: f64) {
        if !std::mem::take(&mut self.is_unsettled) {
            return;
        }
        self.looping.iter().for_each(|looping| looping.sample(time, &mut self.pose));
        self.matrices.update(&self.pose);
        if self.looping.is_none() {
            self.bounds = self.levels.rig.bounds(&self.matrices);
        }
        self.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
        self.posed_at = time;
    }

    /// Gets it ready to draw, where one pixel spans `pixel` metres. Returns whether it is large enough to.
    pub(crate) fn prepare(&mut self, to_world: &Matrix4<f64>, pixel: f64, time: f64, loading: Loading) -> bool {
        let pixel = (pixel
            / to_world.fixed_view::<3, 3>(0, 0).column_iter().map(|axis| axis.norm()).fold(0.0, f64::max))
            as f32;
        let size = self.bounds().map_or(0.0, |bounds| 2.0 * bounds.half_size().max() as f32);
        if size < LEAST_PIXELS * pixel {
            return false;
        }
        self.last_shown = Some((size / pixel, time));
        if self.looping.is_some() && time != self.posed_at && (loading == Loading::Wait || self.is_due(time)) {
            self.is_unsettled = true;
            self.settle(time);
        }
        let level = self.levels.coarsest_within(self.pixel_error * pixel);
        let parts = self.levels.parts(level);
        if self.level.replace(level) != Some(level) {
            self.pieces = parts.iter().map(|part| Piece::new(part, &self.appearances)).collect();
        }
        for (piece, part) in self.pieces.iter_mut().zip(parts) {
            piece.to_world = *to_world;
            match &part.deformer {
                None => piece.to_world *= self.matrices.to_model(part.bone).cast::<f64>(),
                Some(_) if piece.revision == self.revision => {}
                Some(deformer) => deformer.deform(part.bone, &self.matrices, &mut piece.vertices),
            }
            piece.revision = self.revision;
        }
        true
    }

    /// Of each piece that has been prepared.
    pub(crate) fn piece_appearances(&self) -> impl Iterator<Item = &Appearance> {
        self.pieces.iter().map(|piece| &piece.mesh.appearance)
    }

    /// A piece, and the matrix from its space to the world's.
    pub(crate) fn drawable(&self, number: usize) -> Option<(Drawable<'_>, &Matrix4<f64>)> {
        let Piece { mesh, to_world, vertices, revision } = self.pieces.get(number)?;
        if vertices.is_empty() {
            return Some((Drawable::Mesh(mesh), to_world));
        }
        let revision = revision * levels::MOST as u64 + self.level? as u64;
        Some((Drawable::Deformed(Deformed { mesh, vertices, number, revision, bounds: self.bounds()? }), to_world))
    }

    /// In full detail, in its own space, as it stands at this time of the scene's. Only parts in boxes that are wanted.
    pub(crate) fn meshes_at(&self, time: f64, is_wanted: impl Fn(&Bounds) -> bool) -> Vec<Mesh> {
        if self.looping.is_some() && !self.bounds().is_some_and(|bounds| is_wanted(&bounds)) {
            return Vec::new();
        }
        let mut pose = self.pose.clone();
        self.looping.iter().for_each(|looping| looping.sample(time, &mut pose));
        let matrices = BoneMatrices::of(&pose);
        let parts = self.levels.rig.parts().iter().zip(&self.appearances);
        let wanted = parts.filter(|(part, _)| part.bounds(&matrices).is_some_and(|bounds| is_wanted(&bounds)));
        wanted
            .filter_map(|(part, appearance)| Some(Mesh::new(part.posed(&matrices).ok()?, appearance.clone())))
            .collect()
    }
}

/// Seconds between the poses of something so many pixels across.
fn wait_for(pixels: f32) -> f64 {
    if pixels >= SMOOTH_PIXELS { 0.0 } else { (f64::from(SMOOTH_PIXELS / pixels) / 60.0).min(LONGEST_WAIT) }
}

impl Looping {
    fn sample(&self, time: f64, pose: &mut SkeletonPose) {
        pose.reset();
        self.clip.sample(self.timing.time_in(self.clip.duration(), time), pose);
    }
}

impl Piece {
    fn new(part: &LevelPart, appearances: &[Appearance]) -> Self {
        let mut mesh = Mesh::new(Arc::clone(&part.geometry), appearances[part.source].clone());
        mesh.appearance.texture.take_if(|_| part.has_texture_in_vertices);
        Self { mesh, to_world: Matrix4::identity(), vertices: Vec::new(), revision: 0 }
    }
}
