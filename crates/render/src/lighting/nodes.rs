//! M3G's lights, for a scene with no daylight.

use std::sync::LazyLock;

use nalgebra::Vector3;
use upland_scene::{Item, LightKind, PlacedLight};

use crate::gl::part::{Description, Part, Rate, Uniform};
use crate::gl::rasteriser::WhiteSun;
use crate::passes::pass::Pass;

/// `nodes.glsl` counts on this number.
const MAX_LIGHTS: usize = 8;

/// The uniforms of each light.
static NAMES: LazyLock<[[String; 5]; MAX_LIGHTS]> = LazyLock::new(|| {
    std::array::from_fn(|at| {
        ["color", "back", "cone", "position", "falloff"].map(|field| format!("u_lights[{at}].{field}"))
    })
});

#[derive(Clone, Copy, Default)]
struct Light {
    color: [f32; 3],
    back: [f32; 3],
    cone: f32,
    position: [f32; 3],
    falloff: f32,
}

/// Those that shine on one item.
pub(crate) struct NodeLights {
    ambient: [f32; 3],
    /// Directional ones come first.
    lights: [Light; MAX_LIGHTS],
    directional: u8,
    count: u8,
}

impl NodeLights {
    /// `None` if the item is unlit, or in daylight, or only its shadow is being drawn.
    pub(crate) fn of(pass: &Pass, item: &Item) -> Option<Self> {
        if !item.drawable.appearance().lit || pass.outdoors.is_some() || pass.is_shadow() {
            return None;
        }
        let in_scope = || pass.frame.lights().iter().filter(|placed| placed.scope & item.scope != 0);
        let ambient = in_scope().filter(|placed| placed.light.kind == LightKind::Ambient);
        let directional = in_scope().filter(|placed| placed.light.kind == LightKind::Directional);
        let local = in_scope().filter(|placed| placed.light.reach().is_some());
        let mut nodes = Self {
            ambient: ambient.map(|placed| Vector3::from(placed.light.color)).sum::<Vector3<f32>>().into(),
            lights: Default::default(),
            directional: 0,
            count: 0,
        };
        for (light, placed) in nodes.lights.iter_mut().zip(directional.chain(local)) {
            *light = Light::of(pass, placed);
            nodes.directional += u8::from(placed.light.kind == LightKind::Directional);
            nodes.count += 1;
        }
        Some(nodes)
    }

    /// The same, if it is only white ambient light and one white directional light.
    pub(crate) fn as_white_sun(&self) -> Option<WhiteSun> {
        let is_white = |color: [f32; 3]| color == [color[0]; 3];
        let Light { color, back, .. } = self.lights[0];
        let is_lone = self.count == 1 && self.directional == 1;
        (is_lone && is_white(color) && is_white(self.ambient)).then_some(WhiteSun {
            direction: back,
            strength: color[0],
            ambient: self.ambient[0],
        })
    }
}

impl Light {
    fn of(pass: &Pass, placed: &PlacedLight) -> Self {
        const NO_CONE: f32 = -2.0;
        let (range, cone) = match placed.light.kind {
            LightKind::Point { range } => (range, NO_CONE),
            LightKind::Spot { range, angle } => (range, angle.cos()),
            _ => (0.0, NO_CONE),
        };
        Self {
            color: placed.light.color,
            back: placed.to_world.column(2).xyz().normalize().cast().into(),
            cone,
            position: (placed.to_world.column(3).xyz() - pass.view.eye.coords).cast().into(),
            falloff: range.powi(-2).min(1e12),
        }
    }
}

impl Part for NodeLights {
    fn describe<'a>(&'a self, to: &mut Description<'_, 'a>) {
        to.code("NodeLights", include_str!("nodes.glsl"));
        to.feature("directional_lights", self.directional);
        to.feature("lights", self.count);
        if !to.wants(Rate::PerItem) {
            return;
        }
        self.ambient.give("u_ambient", Rate::PerItem, to);
        for (light, [color, back, cone, position, falloff]) in self.lights.iter().zip(&*NAMES).take(self.count.into()) {
            light.color.give(color, Rate::PerItem, to);
            light.back.give(back, Rate::PerItem, to);
            light.cone.give(cone, Rate::PerItem, to);
            light.position.give(position, Rate::PerItem, to);
            light.falloff.give(falloff, Rate::PerItem, to);
        }
    }
}
