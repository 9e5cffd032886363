//! Daylight as uniforms, and the sky.

use std::rc::Rc;
use std::sync::Arc;

use glium::index::{NoIndices, PrimitiveType};
use glium::texture::{DepthTexture2d, Texture2d};
use glium::uniforms::DepthTextureComparison;
use glium::uniforms::SamplerBehavior;
use glium::uniforms::UniformValue::{self, Float, Mat4, Vec2, Vec3, Vec4};
use glium::vertex::EmptyVertexAttributes;
use glium::{Depth, DepthTest, DrawParameters};
use nalgebra::{Matrix4, Point3};
use upland_mesh::{Bounds, Image, Wrap};
use upland_scene::{Daylight, Filter, Water};

use crate::Error;
use crate::atlas::Atlas;
use crate::material::{sampler, unmipped};
use crate::pass::{Gpu, Pass, Uniform, vec3};
use crate::programs::{Feature, Shader, Variant};
use crate::resources::Levels;

/// Metres. Every pattern repeats over this, so shaders need the eye's place only within it.
pub(crate) const PERIOD: f64 = 4096.0;

/// Seconds. Every motion repeats over this.
const CYCLE: f64 = 4096.0;

/// One triangle that covers the screen, made from vertex numbers alone.
pub(crate) const SCREEN: (EmptyVertexAttributes, NoIndices, usize) =
    (EmptyVertexAttributes { len: 3 }, NoIndices(PrimitiveType::TrianglesList), 1);

/// The daylight's noise, as it is sampled.
pub(crate) struct Noise {
    texture: Rc<Texture2d>,
    sampler: SamplerBehavior,
    atlas: Atlas,
}

impl Noise {
    pub(crate) fn new(gpu: &Gpu, image: &Arc<Image>) -> Result<Self, Error> {
        let atlas = Atlas::of_bands([&**image].into_iter());
        let (texture, sampler) = if gpu.uses_atlases() {
            (gpu.resources.atlas(&gpu.gl, image, Levels::Smooth, atlas)?, unmipped())
        } else {
            let sampler = sampler(Filter::Linear, Some(Filter::Nearest), [Wrap::Repeat; 2]);
            (gpu.resources.texture(&gpu.gl, image, Levels::Smooth)?, sampler)
        };
        Ok(Self { texture, sampler, atlas })
    }
}

pub(crate) struct Outdoors<'a> {
    pub(crate) uniforms: [Uniform<'static>; 17],
    pub(crate) textures: [Uniform<'a>; 2],
    pub(crate) has_shadows: bool,
    pub(crate) water_level: Option<f64>,
}

impl<'a> Outdoors<'a> {
    /// `shadows` has the matrix from offsets from the eye to the shadow map's clip space.
    pub(crate) fn new(
        daylight: &Daylight,
        eye: Point3<f64>,
        noise: &'a Noise,
        shadows: Option<(&'a DepthTexture2d, Matrix4<f64>)>,
    ) -> Self {
        let water = daylight.water.unwrap_or(Water::new(-1e9));
        let [red, green, blue] = water.color;
        let (edges, mist) = daylight.edges.map_or(([-1e9, -1e9, 1e9, 1e9], 1.0), |map| {
            let width = (map.max[0] - map.min[0]).min(map.max[1] - map.min[1]);
            ([map.min[0] - eye.x, map.min[1] - eye.z, map.max[0] - eye.x, map.max[1] - eye.z], width * 0.05)
        });
        let mut to_map =
            Matrix4::new_nonuniform_scaling(&[0.5, 0.5, 1.0].into()).append_translation(&[0.5, 0.5, 0.0].into());
        to_map *= shadows.map_or(Matrix4::identity(), |(_, to_clip)| to_clip);
        let uniforms = [
            ("u_noise_atlas", noise.atlas.uniform()),
            ("u_sun", Vec3(daylight.sun.into_inner().into())),
            ("u_sunlight", Vec3(daylight.sunlight)),
            ("u_skylight", Vec3(daylight.skylight)),
            ("u_zenith", Vec3(daylight.zenith)),
            ("u_horizon", Vec3(daylight.horizon)),
            ("u_glow", Vec3(daylight.glow)),
            ("u_haze", Vec2([daylight.visibility.max(1.0).recip(), mist.recip() as f32])),
            ("u_edges", Vec4(edges.map(|edge| edge as f32))),
            ("u_clouds", Float(if daylight.noise.is_some() { daylight.clouds } else { 0.0 })),
            ("u_wind", Float(daylight.wind)),
            ("u_seconds", Float(daylight.seconds.rem_euclid(CYCLE) as f32)),
            ("u_place", vec3(eye.coords.map(|at| at.rem_euclid(PERIOD)))),
            ("u_water", Vec4([red, green, blue, water.clarity.max(0.01).recip()])),
            ("u_water_level", Float((water.level - eye.y) as f32)),
            ("u_to_shadow", Mat4(to_map.cast().into())),
            ("u_shadow_range", Float(if shadows.is_some() { daylight.shadow_range } else { 0.0 })),
        ];
        let mut compare = unmipped();
        compare.depth_texture_comparison = Some(DepthTextureComparison::GreaterOrEqual);
        let textures = [
            ("u_noise", UniformValue::Texture2d(&noise.texture, Some(noise.sampler))),
            shadows.map_or(("", Float(0.0)), |(map, _)| {
                ("u_shadow_map", UniformValue::DepthTexture2d(map, Some(compare)))
            }),
        ];
        Self {
            uniforms,
            textures,
            has_shadows: shadows.is_some(),
            water_level: daylight.water.map(|water| water.level),
        }
    }

    /// Whether water may lie between the eye and ground within `bounds`.
    pub(crate) fn wets(&self, bounds: &Bounds, eye: Point3<f64>) -> bool {
        self.water_level.is_some_and(|level| bounds.min.y < level + 0.5 || eye.y < level)
    }
}

impl Pass<'_> {
    /// Fills whatever nothing has been drawn over.
    pub(crate) fn draw_sky(&mut self) -> Result<(), Error> {
        let Some(outdoors) = self.outdoors else { return Ok(()) };
        let own = [
            ("u_from_clip", Mat4(self.to_clip.try_inverse().unwrap_or_default().cast().into())),
            ("u_farthest", Float(if self.gpu.has_clip_control { 0.0 } else { -1.0 })),
        ];
        let depth = Depth { test: DepthTest::IfMoreOrEqual, ..Depth::default() };
        let variant = Variant::new(Shader::Sky).with(Feature::Daylit, true);
        // The horizon parts sky from sea, so that neither pays for the other.
        for is_sea in [false, true].into_iter().take(1 + usize::from(outdoors.water_level.is_some())) {
            let side = [(
                "u_side",
                Float(if outdoors.water_level.is_none() {
                    0.0
                } else if is_sea {
                    -1.0
                } else {
                    1.0
                }),
            )];
            let parameters = DrawParameters { depth, clip_planes_bitmask: 1, ..self.default_parameters() };
            self.draw(SCREEN, variant.with(Feature::Water, is_sea), &[&own, &side, &outdoors.textures], &parameters)?;
        }
        Ok(())
    }
}
