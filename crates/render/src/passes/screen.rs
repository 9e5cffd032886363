//! Shaders that run for every pixel of a picture.

use std::rc::Rc;

use glium::framebuffer::SimpleFrameBuffer;
use glium::index::{NoIndices, PrimitiveType};
use glium::texture::DepthTexture2d;
use glium::vertex::EmptyVertexAttributes;
use glium::{Blend, DrawParameters, Rect, Texture2d};
use nalgebra::Matrix4;
use upland_mesh::Filter;
use upland_scene::Frame;

use super::pass::{Pass, Triangles};
use super::view::View;
use crate::error::OrDriver;
use crate::gl::Gpu;
use crate::gl::part::{Part, part};
use crate::gl::target::Target;
use crate::gl::textures::Sampler;
use crate::lighting::{Lighting, Outdoors};
use crate::{Error, Statistics};

part! {
    struct Screen {
        code: "
            uniform mat4 u_to_direction;
            uniform float u_farthest;  // The depth in clip space that is behind everything.
            uniform float u_side;

            VARYING vec3 v_direction;  // 1 long in depth.
            VARYING vec2 v_screen;  // From 0 to 1.

            #ifdef VERTEX
            // One triangle over the whole screen.
            void main() {
                vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
                v_screen = corner * 0.5 + 0.5;
                v_direction = (u_to_direction * vec4(corner, 0.0, 1.0)).xyz;
                gl_ClipDistance[0] = v_direction.y * u_side;
                gl_Position = vec4(corner, u_farthest, 1.0);
            }
            #endif
        ",
        features {}
        uniforms PerDraw {
            to_direction: Matrix4<f32>,
            farthest: f32,
            side: f32,
        }
    }
}

part! {
    /// The finished picture's depth, in a view with perspective.
    pub(super) struct SceneDepth {
        code: "
            uniform sampler2D u_depth;
            uniform vec2 u_per_metre;  // The line from a stored depth to 1 / its metres.

            // 1 / the metres along the view's axis. On any plane, it changes evenly across the screen.
            float nearness_at(vec2 screen) {
                return textureLod(u_depth, screen, 0.0).r * u_per_metre.x + u_per_metre.y;
            }
        ",
        features {}
        uniforms PerDraw {
            depth: Sampler<DepthTexture2d>,
            per_metre: [f32; 2],
        }
    }
}

impl SceneDepth {
    pub(super) fn of(frame: &Frame, target: &Target) -> Self {
        let clip = frame.camera().to_clip(1.0);
        let per_metre = [1.0, clip.m33].map(|term| (term / clip.m34) as f32);
        Self { depth: Sampler::unmipped(Rc::clone(&target.depth), Filter::Nearest), per_metre }
    }
}

/// Which side of the horizon is drawn. The shader counts on these numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Below = -1,
    Both = 0,
    Above = 1,
}

impl Pass<'_> {
    /// Runs the fragment shader of `parts` over the picture. It is given `v_direction` and `v_screen`.
    pub(crate) fn fill(&mut self, side: Side, parts: &[&dyn Part], parameters: DrawParameters) -> Result<(), Error> {
        let screen = Screen {
            to_direction: self.view.to_direction.cast(),
            farthest: if self.gpu.has_clip_control { 0.0 } else { -1.0 },
            side: f32::from(side as i8),
        };
        let triangle = Triangles {
            vertices: EmptyVertexAttributes { len: 3 },
            indices: NoIndices(PrimitiveType::TrianglesList),
            count: 1,
        };
        self.draw(triangle, &[&screen, &parts], &DrawParameters { clip_planes_bitmask: 1, ..parameters })
    }
}

/// Fills pictures other than the scene's own canvas, in a frame's daylight.
pub(super) struct Filler<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) frame: Frame<'a>,
    pub(super) view: View,
    pub(super) outdoors: &'a Outdoors,
    pub(super) statistics: &'a mut Statistics,
}

impl Filler<'_> {
    /// Blends `parts` into `picture`, and returns that for a later shader to read.
    pub(super) fn fill(
        &mut self,
        picture: &Rc<Texture2d>,
        blend: Blend,
        parts: &[&dyn Part],
    ) -> Result<Sampler, Error> {
        let whole = Rect { left: 0, bottom: 0, width: picture.width(), height: picture.height() };
        self.fill_within(picture, Side::Both, &[whole], blend, parts)
    }

    /// The same for only one side of the horizon, and only within these rectangles.
    pub(super) fn fill_within(
        &mut self,
        picture: &Rc<Texture2d>,
        side: Side,
        rectangles: &[Rect],
        blend: Blend,
        parts: &[&dyn Part],
    ) -> Result<Sampler, Error> {
        let canvas = SimpleFrameBuffer::new(&self.gpu.gl, &**picture).or_driver()?;
        let mut pass = Pass::color(self.gpu, self.frame, self.view, canvas, Some(self.outdoors), self.statistics);
        for &rectangle in rectangles {
            let parameters = DrawParameters { blend, scissor: Some(rectangle), ..pass.parameters() };
            pass.fill(side, &[&Lighting::daylit(self.outdoors), &parts], parameters)?;
        }
        self.gpu.rasteriser.before_new_target(&self.gpu.gl);
        Ok(Sampler::unmipped(Rc::clone(picture), Filter::Linear))
    }
}
