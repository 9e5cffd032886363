//! An appearance's blending, depth test and culling, as OpenGL's state.

use glium::draw_parameters::{BackfaceCullingMode, PolygonMode};
use glium::{BlendingFunction, Depth, DepthTest, DrawParameters, LinearBlendingFactor};
use upland_scene::{Appearance, Blend, Culling, Winding};

use crate::passes::pass::Pass;

pub(crate) fn blend(source: LinearBlendingFactor, destination: LinearBlendingFactor) -> glium::Blend {
    let function = BlendingFunction::Addition { source, destination };
    glium::Blend { color: function, alpha: function, ..glium::Blend::default() }
}

pub(crate) fn parameters(pass: &Pass, appearance: &Appearance) -> DrawParameters<'static> {
    use LinearBlendingFactor::{DestinationColor, One, OneMinusSourceAlpha, SourceAlpha, SourceColor, Zero};
    let is_wire = appearance.wireframe || (pass.gpu.settings.wireframe && !pass.is_shadow());
    DrawParameters {
        blend: match appearance.blend {
            Blend::Alpha => blend(SourceAlpha, OneMinusSourceAlpha),
            Blend::AlphaAdd => blend(SourceAlpha, One),
            Blend::Modulate => blend(DestinationColor, Zero),
            Blend::ModulateX2 => blend(DestinationColor, SourceColor),
            _ => glium::Blend::default(),
        },
        // Depth is reversed: nearer is more.
        depth: Depth {
            test: if appearance.depth_test { DepthTest::IfMoreOrEqual } else { DepthTest::Overwrite },
            write: appearance.depth_write,
            ..Depth::default()
        },
        backface_culling: match (appearance.culling, appearance.winding) {
            (Culling::None, _) => BackfaceCullingMode::CullingDisabled,
            (Culling::Back, Winding::CounterClockwise) | (Culling::Front, Winding::Clockwise) => {
                BackfaceCullingMode::CullClockwise
            }
            _ => BackfaceCullingMode::CullCounterClockwise,
        },
        polygon_mode: if is_wire { PolygonMode::Line } else { PolygonMode::Fill },
        ..pass.parameters()
    }
}
