//! The sky and the open sea, which fill whatever nothing has been drawn over.

use glium::index::{NoIndices, PrimitiveType};
use glium::vertex::EmptyVertexAttributes;
use glium::{Depth, DepthTest, DrawParameters};
use nalgebra::{Matrix4, Vector3};

use crate::Error;
use crate::gl::part::part;
use crate::lighting::Lighting;
use crate::passes::pass::{Pass, Triangles};

part! {
    struct SkyPart {
        code: include_str!("sky.glsl"),
        features {
            night: bool,
        }
        uniforms PerDraw {
            from_clip: Matrix4<f32>,
            farthest: f32,
            side: f32,
            clouds: f32,
            sunlight: [f32; 3],
            moon: Vector3<f32>,
            stars: f32,
        }
    }
}

/// Which side of the horizon is drawn. `sky.glsl` counts on these numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Below = -1,
    Both = 0,
    Above = 1,
}

pub(crate) fn draw_sky(pass: &mut Pass) -> Result<(), Error> {
    let Some(outdoors) = pass.outdoors else { return Ok(()) };
    draw(pass, Lighting::daylit(outdoors), if outdoors.has_sea() { Side::Above } else { Side::Both })
}

pub(crate) fn draw_open_sea(pass: &mut Pass) -> Result<(), Error> {
    let Some(outdoors) = pass.outdoors.filter(|outdoors| outdoors.has_sea()) else { return Ok(()) };
    draw(pass, Lighting::daylit(outdoors).with_sea(None), Side::Below)
}

fn draw(pass: &mut Pass, lighting: Lighting, side: Side) -> Result<(), Error> {
    let Some(daylight) = &pass.frame.scene().daylight else { return Ok(()) };
    let sky = SkyPart {
        night: daylight.stars > 0.0 && side != Side::Below,
        from_clip: pass.view.to_clip.try_inverse().unwrap_or_default().cast(),
        farthest: if pass.gpu.has_clip_control { 0.0 } else { -1.0 },
        side: f32::from(side as i8),
        clouds: if daylight.noise.is_some() { daylight.clouds } else { 0.0 },
        sunlight: daylight.sunlight,
        moon: daylight.moon.into_inner(),
        stars: daylight.stars,
    };
    let depth = Depth { test: DepthTest::IfMoreOrEqual, ..Depth::default() };
    let parameters = DrawParameters { depth, clip_planes_bitmask: 1, ..pass.parameters() };
    let vertices = EmptyVertexAttributes { len: 3 };
    let screen = Triangles { vertices, indices: NoIndices(PrimitiveType::TrianglesList), count: 1 };
    pass.draw(screen, &[&lighting, &sky], &parameters)
}
