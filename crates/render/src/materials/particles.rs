//! Particles, as blended squares. They are lit at their corners, since they overlap many times over.

use std::sync::{Arc, LazyLock};

use glium::LinearBlendingFactor::{One, OneMinusSourceAlpha};
use nalgebra::Vector3;
use upland_mesh::{Geometry, Vertex};
use upland_scene::particles::Facing;
use upland_scene::{Drawable, Item};

use super::appearance::AppearancePart;
use super::{Material, state};
use crate::Error;
use crate::gl::buffers::{Slot, vertex};
use crate::gl::part::part;
use crate::gl::rasteriser::Use;
use crate::lighting::Lighting;
use crate::passes::pass::{Pass, Shape};

pub(super) struct Particles;

static SQUARE: LazyLock<Arc<Geometry>> = LazyLock::new(|| {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| Vertex::new([x, y, 0.0]));
    Arc::new(Geometry::new(corners.into(), vec![[0, 1, 2], [0, 2, 3]]).expect("a square is sound"))
});

vertex! {
    /// Laid out as a [`upland_scene::particles::Sprite`].
    struct Instance {
        sprite_position: [f32; 3],
        sprite_radius: f32,
        sprite_stretch: [f32; 3],
        sprite_roll: f32,
        sprite_color: [f32; 4],
        sprite_clearance: f32,
        sprite_gradient: [f32; 2],
        sprite_variant: f32,
    }
}

part! {
    /// It has no features, so that the first splash does not wait for a program of its own.
    struct ParticlesPart {
        code: include_str!("particles.glsl"),
        features {}
        uniforms PerItem {
            origin: Vector3<f32>,
            grid: [f32; 2],
            follows_motion: bool,
            lies_flat: bool,
            own_light: f32,
            sunlit: f32,
        }
    }
}

impl Material for Particles {
    fn suits(&self, _: &Pass, item: &Item) -> bool {
        matches!(item.drawable, Drawable::Sprites(_))
    }

    fn draw(&self, pass: &mut Pass, item: &Item) -> Result<(), Error> {
        let Drawable::Sprites(batch) = &item.drawable else { return Ok(()) };
        let lighting = Lighting::of(pass, item, None).with_shadows(0.0).with_lamps(item.scope, None);
        let appearance = AppearancePart::new(pass, item, Use::Mesh)?;
        let particles = ParticlesPart {
            origin: (batch.origin - pass.view.eye).cast(),
            grid: batch.layer.picture.grid.map(|count| count.max(1).into()),
            follows_motion: matches!(batch.layer.facing, Facing::Motion { .. }),
            lies_flat: batch.layer.facing == Facing::Flat,
            own_light: batch.layer.glow.clamp(0.0, 1.0),
            sunlit: batch.sunlight,
        };
        let instances: &[Instance] = bytemuck::cast_slice(batch.sprites);
        let slot = Slot { node: item.node, level: batch.number, shape: 0, cascade: None };
        let buffer = pass.gpu.instance_buffer(slot, instances, batch.revision)?;
        let mut parameters = state::parameters(pass, batch.appearance);
        parameters.blend = state::blend(One, OneMinusSourceAlpha);
        let parts: &[&dyn crate::gl::part::Part] = &[&lighting, &appearance, &particles];
        pass.draw_instances(Shape::Mesh(&SQUARE), &buffer, instances.len(), parts, &parameters)
    }
}
