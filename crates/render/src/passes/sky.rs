//! The sky's colours and its clouds, drawn small for the sky's material to enlarge. They are soft, and costly.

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
    struct SoftSky {
        code: include_str!("sky.glsl"),
        features {
            has_clouds: bool,
        }
        uniforms PerDraw {
            belt: [f32; 3],
            night: f32,
            mist_overhead: f32,
        }
    }
}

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

pub(super) fn draw(filler: &mut Filler, scratch: &mut Scratch) -> Result<Option<Sampler>, Error> {
    let Some(daylight) = &filler.frame.scene().daylight else { return Ok(None) };
    let steps = filler.gpu.settings.cloud_steps.max(2);
    let small = filler.view.shrunk(if steps >= FINE_STEPS { 2 } else { 4 });
    let picture = scratch.sized(&filler.gpu.gl, small.size(), U8U8U8U8)?;
    let clouds = filler.outdoors.clouds.map(|layer| CloudsPart {
        unrolled_steps: if steps <= MOST_UNROLLED { steps } else { 0 },
        steps: steps.into(),
        overhead: layer.overhead.into(),
        cloud_height: layer.height,
        cloud_edge: layer.edge,
        cloud_pixel: small.focal.recip(),
    });
    let mist_overhead = filler.outdoors.daylight.mist_overhead();
    let clear = SoftSky { has_clouds: false, belt: daylight.belt, night: daylight.stars, mist_overhead };
    let open_sky = open_sky(&filler.frame, &small);
    let side = if clouds.is_some() { Side::Below } else { Side::Both };
    let mut drawn = filler.fill_within(&picture, side, &open_sky, Blend::default(), &[&clear])?;
    if let Some(clouds) = clouds {
        let cloudy = SoftSky { has_clouds: true, ..clear };
        drawn = filler.fill_within(&picture, Side::Above, &open_sky, Blend::default(), &[&clouds, &cloudy])?;
    }
    Ok(Some(drawn))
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
            horizon.zip(corners).is_some_and(|(horizon, corners)| horizon.hides(&corners))
        };
        let bottom = (0..ROWS).take_while(is_hidden).count() as u32 * height / ROWS;
        Rect { left, bottom, width: right - left, height: height - bottom }
    };
    (0..COLUMNS).map(column).filter(|column| column.width * column.height > 0).collect()
}
