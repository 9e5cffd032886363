//! What the copies of an animated model share: its levels of detail, and how far its clips reach.
//!
//! A level keeps some of the model's own vertices, so their weights and morph offsets still hold.

use std::sync::{Arc, Mutex, PoisonError};

use nalgebra::{UnitQuaternion, Vector3};
use upland_mesh::{
    BoneId, BoneMatrices, Bounds, Channel, Clip, Deformer, Geometry, Rig, RigPart, SkeletonPose, Vertex,
};

use crate::Mesh;
use crate::instanced::levels::{ERRORS, LEAST_SAVING, UNTEXTURED_ERROR, color_at, compacted, simplified_indices};

/// Levels of one model.
pub(super) const MOST: usize = ERRORS.len() + 1;

/// The poses from which a clip's bounds are found: so many a second, between these limits.
const POSES_A_SECOND: f32 = 30.0;
const POSES: [usize; 2] = [32, 2048];

#[derive(Debug)]
pub(super) struct LevelPart {
    /// Which part of the rig it stands for.
    pub(super) source: usize,
    pub(super) bone: BoneId,
    pub(super) geometry: Arc<Geometry>,
    pub(super) deformer: Option<Arc<Deformer>>,
    pub(super) has_texture_in_vertices: bool,
}

#[derive(Debug)]
struct Level {
    parts: Vec<LevelPart>,
    /// How far it may stray from the model, in the model's units.
    error: f32,
}

#[derive(Debug)]
pub(super) struct Levels {
    pub(super) rig: Arc<Rig>,
    /// Finest first.
    levels: Vec<Level>,
    clip_bounds: Mutex<Vec<(Arc<Clip>, Option<Bounds>)>>,
}

/// A part, with what simplifying it needs.
struct Source<'a> {
    number: usize,
    own: &'a RigPart,
    /// In the model's space. Its triangles face outwards even if its bone mirrors it.
    at_rest: Mesh,
    /// If it bends, where each vertex is in the [`strained`] pose. Keeping to that keeps knees, and the folds of a flag.
    strained: Vec<[f32; 3]>,
    /// Whether it may be far larger than at rest, so that its size there is no guide to what can be left out.
    grows: bool,
}

impl Levels {
    pub(super) fn of(rig: Arc<Rig>) -> Self {
        let rest = BoneMatrices::of(&SkeletonPose::new(rig.skeleton()));
        let strained = BoneMatrices::of(&strained(&rig));
        let sources: Vec<Source> = rig
            .parts()
            .iter()
            .enumerate()
            .filter_map(|(number, own)| Source::new(number, own, &rest, &strained))
            .collect();
        let bounds = sources.iter().filter_map(|source| source.at_rest.geometry.bounds()).reduce(Bounds::union);
        let width = bounds.map_or(0.0, |bounds| 2.0 * bounds.half_size().max() as f32);
        let triangles = |parts: &[LevelPart]| parts.iter().map(|part| part.geometry.triangles().len()).sum::<usize>();
        let mut levels = vec![Level { parts: sources.iter().filter_map(Source::whole).collect(), error: 0.0 }];
        for share in ERRORS {
            let parts: Vec<LevelPart> = sources.iter().filter_map(|source| source.simplified(share, width)).collect();
            let before = levels.last().map_or(0, |level| triangles(&level.parts));
            if !parts.is_empty() && triangles(&parts) as f64 <= LEAST_SAVING * before as f64 {
                levels.push(Level { parts, error: share * width });
            }
        }
        Self { rig, levels, clip_bounds: Mutex::default() }
    }

    /// The simplest level that strays by at most `error`.
    pub(super) fn coarsest_within(&self, error: f32) -> usize {
        self.levels.iter().rposition(|level| level.error <= error).unwrap_or(0)
    }

    pub(super) fn parts(&self, level: usize) -> &[LevelPart] {
        &self.levels[level].parts
    }

    /// A box round the model throughout a clip.
    pub(super) fn bounds_over(&self, clip: &Arc<Clip>) -> Option<Bounds> {
        let mut known = self.clip_bounds.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|(clip, _)| Arc::strong_count(clip) > 1);
        if let Some((_, bounds)) = known.iter().find(|(own, _)| Arc::ptr_eq(own, clip)) {
            return *bounds;
        }
        let steps = ((clip.duration() * POSES_A_SECOND) as usize).clamp(POSES[0], POSES[1]);
        let mut pose = SkeletonPose::new(self.rig.skeleton());
        let mut matrices = BoneMatrices::of(&pose);
        let boxes = (0..=steps).filter_map(|step| {
            clip.sample(clip.duration() * step as f32 / steps as f32, &mut pose);
            matrices.update(&pose);
            self.rig.bounds(&matrices)
        });
        // Between two poses it may swing a little wider.
        let bounds = boxes.reduce(Bounds::union).map(|bounds| {
            let margin = Vector3::repeat(0.05 * bounds.half_size().max());
            Bounds { min: bounds.min - margin, max: bounds.max + margin }
        });
        known.push((Arc::clone(clip), bounds));
        bounds
    }
}

/// Every bone bent, and as large as any clip makes it, with every morph target applied. No two are moved alike.
fn strained(rig: &Rig) -> SkeletonPose {
    /// Radians.
    const BEND: f32 = 0.4;
    let mut pose = SkeletonPose::new(rig.skeleton());
    for bone in rig.skeleton().ids() {
        let (sine, cosine) = (2.4 * bone.index() as f32).sin_cos();
        pose.set_rotation(
            bone,
            pose.local(bone).rotation * UnitQuaternion::new(Vector3::new(cosine, 0.5, sine) * BEND),
        );
        for (target, weight) in pose.morph_weights_mut(bone).iter_mut().enumerate() {
            *weight += (0.7 + 0.3 * (2.4 * target as f32).cos()) * if target % 2 == 0 { 1.0 } else { -1.0 };
        }
    }
    for track in rig.clips().iter().flat_map(|clip| clip.tracks()) {
        if let Channel::Scale(keys) = &track.channel {
            pose.set_scale(
                track.bone,
                keys.values().iter().fold(pose.local(track.bone).scale, |most, own| most.sup(own)),
            );
        }
    }
    pose
}

impl<'a> Source<'a> {
    fn new(number: usize, own: &'a RigPart, rest: &BoneMatrices, strained: &BoneMatrices) -> Option<Self> {
        let geometry = own.posed(rest).ok().filter(|geometry| !geometry.triangles().is_empty())?;
        let moved = own.posed(strained).ok()?;
        let [size, moved_size] = [&geometry, &moved].map(|own| own.bounds().map_or(0.0, |own| own.half_size().norm()));
        let vertices = moved.vertices().iter().filter(|_| own.deformer.is_some());
        Some(Self {
            number,
            own,
            at_rest: Mesh::new(geometry, Mesh::from(&own.part).appearance),
            strained: vertices.map(|vertex| vertex.position).collect(),
            grows: moved_size > 3.0 * size,
        })
    }

    fn whole(&self) -> Option<LevelPart> {
        let RigPart { part, bone, deformer, .. } = self.own;
        let triangles = self.at_rest.geometry.triangles();
        if triangles != part.geometry.triangles() {
            return self.of_indices(triangles.as_flattened(), false);
        }
        Some(LevelPart {
            source: self.number,
            bone: *bone,
            geometry: Arc::clone(&part.geometry),
            deformer: deformer.clone(),
            has_texture_in_vertices: false,
        })
    }

    /// `None` if nothing of it is left. The error is a `share` of the model's `width`.
    fn simplified(&self, share: f32, width: f32) -> Option<LevelPart> {
        if self.grows {
            return self.whole();
        }
        let appearance = &self.at_rest.appearance;
        let drops_texture =
            share > UNTEXTURED_ERROR && appearance.texture.is_some() && appearance.alpha_threshold == 0.0;
        let keeps_seams = appearance.texture.is_some() && !drops_texture;
        let indices = simplified_indices(&self.at_rest, &self.strained, keeps_seams, share * width, width)?;
        self.of_indices(&indices, drops_texture)
    }

    fn of_indices(&self, indices: &[u32], has_texture_in_vertices: bool) -> Option<LevelPart> {
        let (mut geometry, kept) = compacted(&self.own.part.geometry, indices)?;
        if has_texture_in_vertices {
            let colored = |vertex: &Vertex| {
                vertex.with_color(color_at(&self.at_rest, vertex).map(|part| (part * 255.0 + 0.5) as u8).into())
            };
            let vertices = geometry.vertices().iter().map(colored).collect();
            let second_uvs = geometry.second_uvs().to_vec();
            geometry = Geometry::new(vertices, geometry.triangles().to_vec()).ok()?.with_second_uvs(second_uvs);
        }
        let deformer = self.own.deformer.as_ref().map(|deformer| deformer.subset(&kept).map(Arc::new));
        Some(LevelPart {
            source: self.number,
            bone: self.own.bone,
            geometry: Arc::new(geometry),
            deformer: deformer.transpose().ok()?,
            has_texture_in_vertices,
        })
    }
}
