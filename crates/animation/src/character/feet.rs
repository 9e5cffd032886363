//! Finding a model's feet and legs by their shape, whatever their bones are called.

use std::collections::BTreeMap;

use nalgebra::{Point3, Vector3};
use upland_model::{BoneId, BoneMatrices, Bounds, Model, Rig, Skeleton, SkeletonPose};

use crate::Limb;
use crate::ik::origin_of;

/// Vertices within this share of the model's height of the floor belong to feet.
const FOOT_HEIGHT: f32 = 0.045;

/// Those within this share of it of a foot's lowest make its sole.
const SOLE_HEIGHT: f32 = 0.012;

/// A model with more than this has something else on the floor, such as a robe.
const MOST_FEET: usize = 8;

/// A point that moves with a bone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    bone: BoneId,
    /// In the bone's space.
    local: Point3<f32>,
}

#[derive(Clone, Debug)]
pub(super) struct Foot {
    /// The bone that carries it.
    pub(super) ankle: BoneId,
    /// The four ends of its sole: heel, toe and sides.
    pub(super) sole: [Spot; 4],
    /// `None` if it has no knee, or hangs from no leg.
    pub(super) leg: Option<Limb>,
}

impl Foot {
    /// In the model's space.
    pub(super) fn sole_in(&self, pose: &SkeletonPose) -> [Point3<f32>; 4] {
        self.sole.map(|spot| pose.to_model(spot.bone).transform_point(&spot.local))
    }
}

/// Which of a sole's points is lowest.
pub(super) fn lowest(sole: &[Point3<f32>; 4]) -> usize {
    (0..sole.len()).min_by(|&a, &b| sole[a].y.total_cmp(&sole[b].y)).unwrap_or(0)
}

pub(super) fn middle(sole: &[Point3<f32>; 4]) -> Point3<f32> {
    (sole.iter().map(|point| point.coords).sum::<Vector3<f32>>() / 4.0).into()
}

/// Vertices near the floor, each with the bone that it follows most.
#[derive(Default)]
struct Patch {
    /// Parents first.
    bones: Vec<BoneId>,
    vertices: Vec<(BoneId, Point3<f32>)>,
}

impl Patch {
    fn bounds(&self) -> Option<Bounds> {
        Bounds::of(self.vertices.iter().map(|(_, point)| Point3::new(point.x, 0.0, point.z).cast()))
    }

    /// Whether one hangs from the other, as toes do, or lies over it, as a shin does over a hoof that is moved apart.
    fn joins(&self, other: &Self, skeleton: &Skeleton) -> bool {
        let covers =
            |a: &Self, b: &Self| a.bounds().zip(b.bounds()).is_some_and(|(a, b)| a.distance_to(b.centre()) == 0.0);
        self.bones.iter().any(|&own| skeleton.is_under(other.bones[0], own))
            || covers(self, other)
            || covers(other, self)
    }
}

/// `standing` is the model in `pose`, with every foot on the floor.
pub(super) fn find(rig: &Rig, pose: &SkeletonPose, standing: &Model, bounds: Bounds) -> Vec<Foot> {
    let skeleton = rig.skeleton();
    let height = (bounds.max.y - bounds.min.y) as f32;
    let mut by_bone: BTreeMap<BoneId, Patch> = BTreeMap::new();
    for (own, posed) in rig.parts().iter().zip(&standing.parts) {
        let vertices = posed.geometry.vertices().iter().enumerate();
        for (number, vertex) in vertices.filter(|(_, own)| own.position[1] < bounds.min.y as f32 + FOOT_HEIGHT * height)
        {
            let heaviest = own.deformer.as_ref().and_then(|deformer| deformer.bones_of(number).next());
            let bone = heaviest.map_or(own.bone, |(bone, _)| bone);
            by_bone.entry(bone).or_default().vertices.push((bone, vertex.position.into()));
        }
    }
    by_bone.retain(|bone, _| !skeleton.bones()[bone.index()].name.to_lowercase().contains("tail"));
    let mut patches: Vec<Patch> = Vec::new();
    for (bone, mut patch) in by_bone {
        patch.bones.push(bone);
        match patches.iter().position(|own| own.joins(&patch, skeleton)) {
            Some(at) => {
                patches[at].bones.push(bone);
                patches[at].vertices.append(&mut patch.vertices);
            }
            None if patches.len() == MOST_FEET => return Vec::new(),
            None => patches.push(patch),
        }
    }
    let matrices = BoneMatrices::of(pose);
    let foot = |patch: &Patch| {
        let is_shared =
            |bone| patches.iter().any(|own| own.bones[0] != patch.bones[0] && skeleton.is_under(own.bones[0], bone));
        let sole = sole(patch, height, &matrices)?;
        let carries_sole = |bone: &&BoneId| sole.iter().all(|spot| skeleton.is_under(spot.bone, **bone));
        // The lowest that carries the whole sole is the ankle, unless that leaves too few bones for a leg.
        let ankle = patch.bones.iter().rev().find(carries_sole).copied().unwrap_or(sole[0].bone);
        let below = patch.bones.iter().copied().filter(|&bone| skeleton.is_under(bone, ankle));
        let leg = below.filter_map(|end| leg(end, pose, &is_shared)).next();
        Some(Foot { ankle: leg.map_or(ankle, |leg| leg.end), sole, leg })
    };
    // One patch is a body that lies on the floor.
    if patches.len() < 2 { Vec::new() } else { patches.iter().filter_map(foot).collect() }
}

fn sole(patch: &Patch, height: f32, matrices: &BoneMatrices) -> Option<[Spot; 4]> {
    let floor = patch.vertices.iter().map(|(_, point)| point.y).reduce(f32::min)?;
    let farthest = |way: Vector3<f32>| {
        let low = patch.vertices.iter().filter(|(_, point)| point.y <= floor + SOLE_HEIGHT * height);
        // Of two that are as far out, the lower is the one that touches.
        let way = way - Vector3::y();
        let &(bone, point) = low.max_by(|a, b| a.1.coords.dot(&way).total_cmp(&b.1.coords.dot(&way)))?;
        Some(Spot { bone, local: matrices.to_model(bone).try_inverse()?.transform_point(&point) })
    };
    Some([farthest(Vector3::z())?, farthest(-Vector3::z())?, farthest(Vector3::x())?, farthest(-Vector3::x())?])
}

/// The bones above an ankle that no other foot hangs from, if they make a leg with a knee.
fn leg(end: BoneId, pose: &SkeletonPose, is_shared: &impl Fn(BoneId) -> bool) -> Option<Limb> {
    let skeleton = pose.skeleton();
    let upwards = std::iter::successors(Some(end), |&bone| skeleton.parent(bone));
    let mut chain: Vec<(BoneId, Point3<f32>)> =
        upwards.take_while(|&bone| !is_shared(bone)).map(|bone| (bone, origin_of(bone, pose))).collect();
    // A collar bone or one side of a pelvis runs across, and is not part of the leg.
    while let [_, .., (_, below), (_, top)] = chain[..]
        && top.y - below.y <= 0.5 * (top - below).norm()
    {
        chain.pop();
    }
    let [(_, ankle), ref between @ .., (top, hip)] = chain[..] else { return None };
    let unevenness = |knee: &Point3<f32>| ((knee - hip).norm() - (knee - ankle).norm()).abs();
    let &(middle, knee) = between.iter().min_by(|a, b| unevenness(&a.1).total_cmp(&unevenness(&b.1)))?;
    let along = (ankle - hip).try_normalize(0.0)?;
    let outwards = (knee - hip) - along * along.dot(&(knee - hip));
    let bends_towards = outwards.try_normalize(0.01 * (ankle - hip).norm()).unwrap_or(Vector3::z());
    (unevenness(&knee) < 0.7 * (ankle - hip).norm()).then_some(Limb { top, middle, end, bends_towards })
}
