//! Reading the shadow map.

use std::rc::Rc;

use glium::texture::DepthTexture2d;
use glium::uniforms::DepthTextureComparison;
use nalgebra::{Matrix4, Vector3};
use upland_mesh::Filter;
use upland_scene::Frame;

use crate::gl::part::part;
use crate::gl::textures::Sampler;
use crate::passes::view::{View, eye_of};

pub(crate) const MAX_CASCADES: usize = 4;

/// The shares of a cascade's range between which it gives way to the next, or to nothing. Its middle may be an eighth
/// of the range from the eye. `shadows.glsl` counts on their ratio.
const FADE: [f32; 2] = [0.72, 0.86];

part! {
    pub(crate) struct Shadows {
        code: include_str!("shadows.glsl"),
        features {
            cascaded: bool,
        }
        uniforms PerPass {
            shadow_map: Sampler<DepthTexture2d>,
            to_shadow: Matrix4<f32>,
            shadow_range: f32,
            cascades: Matrix4<f32>,
            cascade_ends: [f32; 4],
        }
    }
}

/// Which quarter of the map a cascade has.
pub(crate) fn corner_of(cascade: usize) -> [u32; 2] {
    [cascade as u32 % 2, cascade as u32 / 2]
}

impl Shadows {
    /// `None` if the frame has no cascade.
    pub(crate) fn new(frame: &Frame, map: Rc<DepthTexture2d>) -> Option<Self> {
        let widest = frame.shadows()?;
        let to_widest = to_square(frame, &widest);
        let count = frame.shadow_cascades().count();
        let mut cascades = Matrix4::zeros();
        let mut cascade_ends = [f32::MAX; MAX_CASCADES];
        for (number, cascade) in frame.shadow_cascades().enumerate() {
            let scale = range(&widest) / range(&cascade);
            let shift = to_square(frame, &cascade).column(3).xyz() - to_widest.column(3).xyz() * scale;
            let [left, bottom] = corner_of(number).map(f64::from);
            cascades.set_column(number, &(shift + Vector3::new(left, bottom, 0.0)).push(scale).cast());
            if number + 1 < count {
                cascade_ends[number] = range(&cascade) as f32 * FADE[1];
            }
        }
        let mut shadow_map = Sampler::unmipped(map, Filter::Linear);
        shadow_map.behavior.depth_texture_comparison = Some(DepthTextureComparison::GreaterOrEqual);
        Some(Self {
            cascaded: count > 1,
            shadow_map,
            to_shadow: to_widest.cast(),
            shadow_range: range(&widest) as f32,
            cascades,
            cascade_ends,
        })
    }

    /// Metres from the eye at which shadows end.
    pub(super) fn reach(&self) -> f64 {
        f64::from(self.shadow_range * FADE[1])
    }

    /// The slope and start of the line over distance that is 1 where shadows begin to fade, and 0 where they end.
    pub(super) fn fade(&self) -> [f32; 2] {
        let [start, end] = FADE.map(|share| share * self.shadow_range);
        [-1.0, end].map(|term| term / (end - start))
    }
}

/// Half its width, in metres.
fn range(cascade: &Frame) -> f64 {
    cascade.camera().to_clip(1.0).m22.recip()
}

/// From offsets from the frame's eye to a cascade's square and depth, each from 0 to 1.
fn to_square(frame: &Frame, cascade: &Frame) -> Matrix4<f64> {
    let view = View::of(cascade, [1, 1]);
    let to_clip = view.to_clip.prepend_translation(&(eye_of(frame) - view.eye));
    to_clip.append_nonuniform_scaling(&Vector3::new(0.5, 0.5, 1.0)).append_translation(&Vector3::new(0.5, 0.5, 0.0))
}
