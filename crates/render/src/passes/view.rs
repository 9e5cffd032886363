//! A camera, as shaders see it. They work in the world's axes but measure from the eye, so that `f32` is as good
//! anywhere.

use nalgebra::{Matrix4, Point3, RowVector4, Vector3};
use upland_scene::Frame;

use crate::gl::Gpu;
use crate::gl::part::part;

part! {
    /// The first part of every material's program.
    #[derive(Default)]
    pub(crate) struct ViewPart {
        code: include_str!("view.glsl"),
        features {}
        uniforms PerPass {
            to_clip: Matrix4<f32>,
            focal: f32,
            half_picture: [f32; 2],
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct View {
    pub(crate) eye: Point3<f64>,
    /// From offsets from the eye to clip space, with depth from 1 to 0.
    pub(crate) to_clip: Matrix4<f64>,
    /// Pixels that a metre spans at a depth of 1.
    pub(crate) focal: f32,
    /// From a point of the screen, as `(x, y, 0, 1)` in clip space, to the way to it. That is 1 long in depth.
    pub(super) to_direction: Matrix4<f64>,
    size: [u32; 2],
    is_mirrored: bool,
}

impl View {
    pub(crate) fn of(frame: &Frame, size: [u32; 2]) -> Self {
        let [width, height] = size.map(f64::from);
        let to_world = frame.camera_to_world();
        let turn = to_world.fixed_view::<3, 3>(0, 0).try_inverse().unwrap_or_default();
        let projection = frame.camera().to_clip(width / height);
        let to_clip = projection * turn.to_homogeneous();
        Self {
            eye: eye_of(frame),
            to_clip,
            to_direction: to_clip.try_inverse().unwrap_or_default(),
            is_mirrored: false,
            focal: (projection.m22 * height / 2.0) as f32,
            size,
        }
    }

    /// The same view in a picture that is so many times smaller.
    pub(super) fn shrunk(self, times: u32) -> Self {
        Self { size: self.size.map(|side| side.div_ceil(times)), focal: self.focal / times as f32, ..self }
    }

    /// What level water at a height shows, upside down so that triangles keep their winding. The water is its near plane
    /// (Lengyel, "Oblique View Frustum Depth Projection and Clipping", 2005).
    pub(super) fn mirrored(self, level: f64) -> Self {
        /// No point in view is over this many times as far above the water as it is deep in the view.
        const STEEPEST: f64 = 8.0;
        let level = level - self.eye.y;
        let flip = Matrix4::new_nonuniform_scaling(&Vector3::new(1.0, -1.0, 1.0));
        let mut to_clip = flip * self.to_clip * flip.append_translation(&(Vector3::y() * 2.0 * level));
        to_clip.set_row(2, &(to_clip.row(3) - RowVector4::new(0.0, 1.0, 0.0, -level) / STEEPEST));
        Self { to_clip, to_direction: flip * self.to_direction * flip, is_mirrored: true, ..self }
    }

    pub(crate) fn is_mirrored(&self) -> bool {
        self.is_mirrored
    }

    pub(super) fn size(&self) -> [u32; 2] {
        self.size
    }

    pub(crate) fn is_perspective(&self) -> bool {
        self.is_mirrored || self.to_clip.m44 == 0.0
    }

    /// From a space whose origin is `origin` in a node's, to offsets from the eye.
    pub(crate) fn model(&self, to_world: &Matrix4<f64>, origin: Point3<f64>) -> Matrix4<f32> {
        let mut model = *to_world;
        model.fixed_view_mut::<3, 1>(0, 3).copy_from(&(to_world.transform_point(&origin) - self.eye));
        model.cast()
    }

    pub(crate) fn part(&self, gpu: &Gpu) -> ViewPart {
        let mut to_clip = self.to_clip;
        if !gpu.has_clip_control {
            to_clip.set_row(2, &(to_clip.row(2) * 2.0 - to_clip.row(3)));
        }
        ViewPart { to_clip: to_clip.cast(), focal: self.focal, half_picture: self.size.map(|side| side as f32 / 2.0) }
    }
}

pub(crate) fn eye_of(frame: &Frame) -> Point3<f64> {
    frame.camera_to_world().column(3).xyz().into()
}
