//! Reading the depth buffer back. glium cannot, so each float's four bytes are drawn as a colour.

use std::rc::Rc;

use glium::framebuffer::SimpleFrameBuffer;
use glium::index::{NoIndices, PrimitiveType};
use glium::texture::UncompressedFloatFormat::U8U8U8U8;
use glium::texture::{DepthTexture2d, MipmapsOption, RawImage2d, Texture2d};
use glium::vertex::EmptyVertexAttributes;
use glium::{BlitMask, DrawParameters};
use upland_mesh::Filter;
use upland_scene::Camera;

use crate::Error;
use crate::error::OrDriver;
use crate::gl::Gpu;
use crate::gl::part::part;
use crate::gl::target::Target;
use crate::gl::textures::Sampler;

part! {
    struct DepthAsBytes {
        code: "
            #ifdef VERTEX
            void main() {
                gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0.0, 1.0);
            }
            #else
            uniform sampler2D u_depth;
            out vec4 o_color;

            void main() {
                uint bits = floatBitsToUint(texelFetch(u_depth, ivec2(gl_FragCoord.xy), 0).r);
                o_color = vec4((uvec4(bits) >> uvec4(0u, 8u, 16u, 24u)) & 255u) / 255.0;
            }
            #endif
        ",
        features {}
        uniforms PerDraw {
            depth: Sampler<DepthTexture2d>,
        }
    }
}

/// Metres along `camera`'s axis, top row first.
pub(crate) fn read(gpu: &Gpu, target: &Target, camera: Camera) -> Result<Vec<f32>, Error> {
    let [width, height] = target.size();
    target.resolve(&gpu.gl, BlitMask::depth())?;
    let bytes = Texture2d::empty_with_format(&gpu.gl, U8U8U8U8, MipmapsOption::NoMipmap, width, height).or_driver()?;
    gpu.draw(
        &mut SimpleFrameBuffer::new(&gpu.gl, &bytes).or_driver()?,
        EmptyVertexAttributes { len: 3 },
        NoIndices(PrimitiveType::TrianglesList),
        &DepthAsBytes { depth: Sampler::unmipped(Rc::clone(&target.depth), Filter::Nearest) },
        &DrawParameters { dithering: false, ..DrawParameters::default() },
    )?;
    let raw: RawImage2d<u8> = bytes.read();
    let clip = camera.to_clip(1.0);
    let metres = |&bytes: &[u8; 4]| match f64::from(f32::from_le_bytes(bytes)) {
        0.0 => f32::INFINITY,
        depth => ((clip.m34 - depth * clip.m44) / (clip.m33 - depth * clip.m43)) as f32,
    };
    Ok(raw.data.as_chunks::<4>().0.chunks(width as usize).rev().flatten().map(metres).collect())
}
