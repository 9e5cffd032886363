//! The clouds, drawn small for the sky to read. They are soft, and each of their pixels is costly.

use glium::texture::UncompressedFloatFormat::U8U8U8U8;
use glium::{Blend, Rect};
use nalgebra::Vector4;
use upland_mesh::Bounds;
use upland_scene::Frame;

use super::screen::{Filler, Side};
use super::view::View;
use crate::Error;
use crate::gl::part::part;
use crate::gl::target::Scratch;
use crate::gl::textures::Sampler;

/// Steps from which clouds have enough detail for a finer picture.
const FINE_STEPS: u8 = 24;

const MOST_UNROLLED: u8 = 6;

part! {
    struct CloudsPart {
        code: include_str!("clouds.glsl"),
        features {
            /// The steps again if they are few, or else 0. An unrolled loop is twice as fast, but slow to compile.
            unrolled_steps: u8,
        }
        uniforms PerDraw {
            steps: f32,
            overhead: [f32; 2],
            cloud_height: f32,
            cloud_edge: f32,
            cloud_pixel: f32,
        }
    }
}

/// `None` if the sky is clear.
pub(super) fn draw(filler: &mut Filler, scratch: &mut Scratch) -> Result<Option<Sampler>, Error> {
    let Some(layer) = filler.outdoors.clouds else { return Ok(None) };
    let steps = filler.gpu.settings.cloud_steps.max(2);
    let small = filler.view.shrunk(if steps >= FINE_STEPS { 2 } else { 4 });
    let picture = scratch.sized(&filler.gpu.gl, small.size(), U8U8U8U8)?;
    let clouds = CloudsPart {
        unrolled_steps: if steps <= MOST_UNROLLED { steps } else { 0 },
        steps: steps.into(),
        overhead: layer.overhead.into(),
        cloud_height: layer.height,
        cloud_edge: layer.edge,
        cloud_pixel: small.focal.recip(),
    };
    let open_sky = open_sky(&filler.frame, &small);
    filler.fill_within(&picture, Side::Above, &open_sky, Blend::default(), &[&clouds]).map(Some)
}

/// Columns of the picture, each from its top down to where hills hide all the rest.
fn open_sky(frame: &Frame, view: &View) -> Vec<Rect> {
    const COLUMNS: u32 = 10;
    const ROWS: u32 = 24;
    /// Metres: beyond any hills.
    const FAR: f64 = 1e6;
    let [width, height] = view.size();
    let horizon = frame.horizon().filter(|_| view.is_perspective() && !view.is_mirrored());
    let far_point = |[x, y]: [f64; 2]| {
        let clip = Vector4::new(2.0 * x / f64::from(width) - 1.0, 2.0 * y / f64::from(height) - 1.0, 0.0, 1.0);
        view.eye + (view.to_direction * clip).xyz() * FAR
    };
    let column = |number: u32| {
        let [left, right] = [number, number + 1].map(|edge| edge * width / COLUMNS);
        let is_hidden = |row: &u32| {
            // The sky's filter reads a pixel further each way.
            let xs = [f64::from(left) - 1.0, f64::from(right) + 1.0];
            let ys = [f64::from(row * height / ROWS) - 1.0, f64::from((row + 1) * height / ROWS) + 1.0];
            let corners = Bounds::of(ys.into_iter().flat_map(|y| xs.map(|x| far_point([x, y]))));
            horizon.zip(corners).is_some_and(|(horizon, corners)| corners.max.y < view.eye.y || horizon.hides(&corners))
        };
        let bottom = (0..ROWS).take_while(is_hidden).count() as u32 * height / ROWS;
        Rect { left, bottom, width: right - left, height: height - bottom }
    };
    (0..COLUMNS).map(column).filter(|column| column.width * column.height > 0).collect()
}
