//! How each bone of a skeleton stands.
//!
//! As in ozz-animation, transforms lie four to a vector, part by part, so that four bones are blended at once.

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Mat4, Vec3A, Vec4};
use nalgebra::{Matrix4, Quaternion, UnitQuaternion, Vector3};

use super::{BoneId, BoneTransform, Skeleton};

pub(super) const LANES: usize = 4;

/// The transforms of four bones. Each vector has one part, such as x, of them all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Quad {
    pub(super) translation: [Vec4; 3],
    pub(super) rotation: [Vec4; 4],
    pub(super) scale: [Vec4; 3],
}

impl Quad {
    pub(super) const IDENTITY: Self = Self {
        translation: [Vec4::ZERO; 3],
        rotation: [Vec4::ZERO, Vec4::ZERO, Vec4::ZERO, Vec4::ONE],
        scale: [Vec4::ONE; 3],
    };

    fn get(&self, lane: usize) -> BoneTransform {
        BoneTransform {
            translation: self.translation.map(|parts| parts[lane]).into(),
            rotation: UnitQuaternion::new_unchecked(Quaternion::from(self.rotation.map(|parts| parts[lane]))),
            scale: self.scale.map(|parts| parts[lane]).into(),
        }
    }

    pub(super) fn set(&mut self, lane: usize, transform: &BoneTransform) {
        set_lane(&mut self.translation, lane, transform.translation.into());
        set_lane(&mut self.rotation, lane, transform.rotation.coords.into());
        set_lane(&mut self.scale, lane, transform.scale.into());
    }

    #[inline(always)]
    fn blend(&mut self, other: &Self, share: Vec4) {
        for axis in 0..3 {
            self.translation[axis] += (other.translation[axis] - self.translation[axis]) * share;
            self.scale[axis] += (other.scale[axis] - self.scale[axis]) * share;
        }
        self.rotation = slerp(&self.rotation, &other.rotation, share);
    }

    #[inline(always)]
    fn to_matrices(self) -> [Affine3A; LANES] {
        let [x, y, z, w] = self.rotation;
        let [x2, y2, z2] = [x + x, y + y, z + z];
        let [xx, xy, xz] = [x * x2, x * y2, x * z2];
        let [yy, yz, zz] = [y * y2, y * z2, z * z2];
        let [wx, wy, wz] = [w * x2, w * y2, w * z2];
        let [along_x, along_y, along_z] = self.scale;
        let xs = by_bone((Vec4::ONE - yy - zz) * along_x, (xy + wz) * along_x, (xz - wy) * along_x);
        let ys = by_bone((xy - wz) * along_y, (Vec4::ONE - xx - zz) * along_y, (yz + wx) * along_y);
        let zs = by_bone((xz + wy) * along_z, (yz - wx) * along_z, (Vec4::ONE - xx - yy) * along_z);
        let places = by_bone(self.translation[0], self.translation[1], self.translation[2]);
        let matrix = |lane: usize| Affine3A {
            matrix3: Mat3A::from_cols(xs[lane], ys[lane], zs[lane]),
            translation: places[lane],
        };
        [matrix(0), matrix(1), matrix(2), matrix(3)]
    }
}

#[inline(always)]
fn by_bone(x: Vec4, y: Vec4, z: Vec4) -> [Vec3A; LANES] {
    let Mat4 { x_axis, y_axis, z_axis, w_axis } = Mat4::from_cols(x, y, z, z).transpose();
    [Vec3A::from_vec4(x_axis), Vec3A::from_vec4(y_axis), Vec3A::from_vec4(z_axis), Vec3A::from_vec4(w_axis)]
}

pub(super) fn set_lane<const N: usize>(vectors: &mut [Vec4; N], lane: usize, parts: [f32; N]) {
    vectors.iter_mut().zip(parts).for_each(|(vector, part)| vector[lane] = part);
}

#[inline(always)]
fn dot(a: &[Vec4; 4], b: &[Vec4; 4]) -> Vec4 {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}

/// Four spherical blends by the shorter way, each within 0.001 radians. It is a normalised linear blend whose share
/// is corrected (Kapoulkine, "Approximating slerp", 2015).
#[inline(always)]
pub(super) fn slerp(from: &[Vec4; 4], to: &[Vec4; 4], share: Vec4) -> [Vec4; 4] {
    let cosine = dot(from, to);
    let near = cosine.abs();
    let a = 1.0904 + near * (-3.2452 + near * (3.55645 - near * 1.43519));
    let b = 0.848013 + near * (-1.06021 + near * 0.215638);
    let centred = share - 0.5;
    let share = share + share * centred * (share - 1.0) * (a * (centred * centred) + b);
    let kept = 1.0 - share;
    let taken = share.copysign(cosine);
    let sum = [
        from[0] * kept + to[0] * taken,
        from[1] * kept + to[1] * taken,
        from[2] * kept + to[2] * taken,
        from[3] * kept + to[3] * taken,
    ];
    let shrink = dot(&sum, &sum).sqrt().recip();
    [sum[0] * shrink, sum[1] * shrink, sum[2] * shrink, sum[3] * shrink]
}

/// How each bone of a skeleton stands in its parent's space, and how far each morph target is applied.
///
/// A bone that the skeleton lacks reads as unmoved, and setting it does nothing.
#[derive(Clone, Debug)]
pub struct SkeletonPose {
    skeleton: Arc<Skeleton>,
    pub(super) quads: Vec<Quad>,
    weights: Vec<f32>,
}

impl PartialEq for SkeletonPose {
    fn eq(&self, other: &Self) -> bool {
        self.quads == other.quads && self.weights == other.weights
    }
}

impl SkeletonPose {
    /// The skeleton at rest.
    pub fn new(skeleton: &Arc<Skeleton>) -> Self {
        Self {
            skeleton: Arc::clone(skeleton),
            quads: skeleton.rest_quads.clone(),
            weights: skeleton.rest_weights.clone(),
        }
    }

    /// Whose pose it is.
    pub fn skeleton(&self) -> &Arc<Skeleton> {
        &self.skeleton
    }

    /// Puts everything at rest.
    pub fn reset(&mut self) {
        self.quads.copy_from_slice(&self.skeleton.rest_quads);
        self.weights.copy_from_slice(&self.skeleton.rest_weights);
    }

    /// Takes on another pose of the same skeleton, without allocating.
    pub fn copy_from(&mut self, other: &Self) {
        self.quads.iter_mut().zip(&other.quads).for_each(|(own, other)| *own = *other);
        self.weights.iter_mut().zip(&other.weights).for_each(|(own, other)| *own = *other);
    }

    /// How a bone stands in its parent's space.
    pub fn local(&self, bone: BoneId) -> BoneTransform {
        self.quads.get(bone.index() / LANES).unwrap_or(&Quad::IDENTITY).get(bone.index() % LANES)
    }

    /// Sets that.
    pub fn set_local(&mut self, bone: BoneId, transform: BoneTransform) {
        if let Some(quad) = self.quads.get_mut(bone.index() / LANES) {
            quad.set(bone.index() % LANES, &transform);
        }
    }

    /// Sets its translation alone.
    pub fn set_translation(&mut self, bone: BoneId, translation: Vector3<f32>) {
        self.set_local(bone, BoneTransform { translation, ..self.local(bone) });
    }

    /// Sets its rotation alone.
    pub fn set_rotation(&mut self, bone: BoneId, rotation: UnitQuaternion<f32>) {
        self.set_local(bone, BoneTransform { rotation, ..self.local(bone) });
    }

    /// Sets its scale alone.
    pub fn set_scale(&mut self, bone: BoneId, scale: Vector3<f32>) {
        self.set_local(bone, BoneTransform { scale, ..self.local(bone) });
    }

    /// Turns a bone further about its own origin, by a rotation in the model's axes. So a wheel spins about the
    /// model's X, however its own axes were exported.
    pub fn turn(&mut self, bone: BoneId, rotation: UnitQuaternion<f32>) {
        let above = self.above(bone).matrix3;
        // An axis of rotation goes through a mirror reversed.
        let axis = above.inverse() * Vec3A::from_slice(rotation.coords.as_slice()) * above.determinant().signum();
        let Some(axis) = axis.try_normalize() else { return };
        let own = Quaternion::from_parts(rotation.w, Vector3::from(axis.to_array()) * rotation.imag().norm());
        self.set_rotation(bone, UnitQuaternion::new_normalize(own * *self.local(bone).rotation));
    }

    /// Moves a bone further, by an offset in the model's space.
    pub fn shift(&mut self, bone: BoneId, offset: Vector3<f32>) {
        let own = self.above(bone).matrix3.inverse() * Vec3A::from_slice(offset.as_slice());
        if own.is_finite() {
            self.set_translation(bone, self.local(bone).translation + Vector3::from(own.to_array()));
        }
    }

    /// The weights of the morph targets of the parts on a bone.
    pub fn morph_weights(&self, bone: BoneId) -> &[f32] {
        &self.weights[self.skeleton.weight_range(bone)]
    }

    /// The same, to change them.
    pub fn morph_weights_mut(&mut self, bone: BoneId) -> &mut [f32] {
        &mut self.weights[self.skeleton.weight_range(bone)]
    }

    /// From a bone's space to the model's. For many bones at once, [`BoneMatrices`] is quicker.
    pub fn to_model(&self, bone: BoneId) -> Matrix4<f32> {
        widened(&(self.above(bone) * self.to_parent(bone)))
    }

    fn to_parent(&self, bone: BoneId) -> Affine3A {
        let BoneTransform { translation, rotation, scale } = self.local(bone);
        let rotation = glam::Quat::from_slice(rotation.coords.as_slice());
        let [scale, translation] = [scale, translation].map(|vector| glam::Vec3::from_array(vector.into()));
        Affine3A::from_scale_rotation_translation(scale, rotation, translation)
    }

    /// From the space of a bone's parent to the model's.
    fn above(&self, bone: BoneId) -> Affine3A {
        let ancestors = std::iter::successors(self.skeleton.parent(bone), |&bone| self.skeleton.parent(bone));
        ancestors.fold(Affine3A::IDENTITY, |below, bone| self.to_parent(bone) * below)
    }

    /// Moves `share` of the way, from 0 to 1, to another pose of the same skeleton.
    pub fn blend(&mut self, other: &Self, share: f32) {
        if share >= 1.0 {
            return self.copy_from(other);
        }
        self.quads.iter_mut().zip(&other.quads).for_each(|(own, other)| own.blend(other, Vec4::splat(share)));
        self.weights.iter_mut().zip(&other.weights).for_each(|(own, other)| *own += (other - *own) * share);
    }

    /// The same, with a share for each bone.
    pub fn blend_bones(&mut self, other: &Self, share_of: impl Fn(BoneId) -> f32) {
        for (number, (own, other)) in self.quads.iter_mut().zip(&other.quads).enumerate() {
            own.blend(other, std::array::from_fn(|lane| share_of(BoneId::new(number * LANES + lane))).into());
        }
        if !self.weights.is_empty() {
            for bone in self.skeleton.ids() {
                let pairs = self.morph_weights_mut(bone).iter_mut().zip(other.morph_weights(bone));
                pairs.for_each(|(own, other)| *own += (other - *own) * share_of(bone));
            }
        }
    }
}

fn widened(matrix: &Affine3A) -> Matrix4<f32> {
    Mat4::from(*matrix).to_cols_array_2d().into()
}

/// A pose, worked out for all bones: where each is in the model's space.
#[derive(Clone, Debug)]
pub struct BoneMatrices {
    skeleton: Arc<Skeleton>,
    /// The identity, which bones with no parent hang from, and then each bone's.
    slots: Vec<Affine3A>,
    weights: Vec<f32>,
}

impl BoneMatrices {
    /// Works out a pose.
    pub fn of(pose: &SkeletonPose) -> Self {
        let mut matrices = Self { skeleton: Arc::clone(&pose.skeleton), slots: Vec::new(), weights: Vec::new() };
        matrices.update(pose);
        matrices
    }

    /// Works out another, without allocating.
    pub fn update(&mut self, pose: &SkeletonPose) {
        if !Arc::ptr_eq(&self.skeleton, &pose.skeleton) {
            self.skeleton = Arc::clone(&pose.skeleton);
        }
        self.weights.clone_from(&pose.weights);
        self.slots.resize(1 + pose.quads.len() * LANES, Affine3A::IDENTITY);
        let slots = self.slots.as_mut_slice();
        for (number, (quad, parents)) in pose.quads.iter().zip(&pose.skeleton.parent_slots).enumerate() {
            let locals = quad.to_matrices();
            for lane in 0..LANES {
                slots[1 + number * LANES + lane] = slots[parents[lane] as usize] * locals[lane];
            }
        }
    }

    /// From a bone's space to the model's.
    pub fn to_model(&self, bone: BoneId) -> Matrix4<f32> {
        widened(self.affine(bone))
    }

    #[inline]
    pub(super) fn affine(&self, bone: BoneId) -> &Affine3A {
        self.slots.get(bone.index() + 1).unwrap_or(&Affine3A::IDENTITY)
    }

    pub(super) fn morph_weights(&self, bone: BoneId) -> &[f32] {
        &self.weights[self.skeleton.weight_range(bone)]
    }
}
