//! An appearance and its lights, as a shader variant, uniforms and GL state.

use std::rc::Rc;

use glium::draw_parameters::{BackfaceCullingMode, PolygonMode};
use glium::texture::Texture2d;
use glium::uniforms::UniformValue::{self, Float, Mat4, Vec2, Vec3, Vec4};
use glium::uniforms::{MagnifySamplerFilter, MinifySamplerFilter, SamplerBehavior, SamplerWrapFunction};
use glium::{BlendingFunction, Depth, DepthTest, DrawParameters, LinearBlendingFactor};
use upland_mesh::{Channels, Wrap};
use upland_scene::{Appearance, Blend, Culling, Filter, Fog, Item, LightKind, Shading, TextureFunction, Winding};

use crate::Error;
use crate::atlas::Atlas;
use crate::pass::{Pass, Uniform};
use crate::programs::{Feature, Shader, Variant};
use crate::resources::Levels;
use crate::sunlit::Sun;

const LIGHTS: [&str; 8] =
    ["u_light0", "u_light1", "u_light2", "u_light3", "u_light4", "u_light5", "u_light6", "u_light7"];

pub(crate) struct Material {
    pub(crate) variant: Variant,
    pub(crate) parameters: DrawParameters<'static>,
    values: [Uniform<'static>; 7 + LIGHTS.len()],
    pub(crate) atlas: Option<Atlas>,
    texture: Option<(Rc<Texture2d>, SamplerBehavior)>,
}

impl Material {
    /// `is_far` promises that its texture is seen [`OVERSAMPLING`](crate::atlas::OVERSAMPLING) times too small.
    pub(crate) fn new(
        pass: &Pass,
        item: &Item,
        appearance: &Appearance,
        shader: Shader,
        is_far: bool,
    ) -> Result<Self, Error> {
        let is_daylit = appearance.lit && pass.outdoors.is_some();
        let [red, green, blue, alpha] = appearance.color;
        let mut material = Self {
            variant: Variant::new(shader)
                .with(Feature::Daylit, is_daylit)
                .with(Feature::Flat, appearance.shading == Shading::Flat)
                .with(Feature::CutOut, appearance.alpha_threshold > 0.0)
                .with(Feature::Tinted, appearance.color != [1.0; 4] || item.alpha != 1.0),
            parameters: parameters(pass, appearance),
            values: [("", Float(0.0)); _],
            atlas: None,
            texture: None,
        };
        material.values[0] = ("u_color", Vec4([red, green, blue, alpha * item.alpha]));
        // Stored alphas are 255ths, and one that equals the threshold passes.
        material.values[1] = ("u_threshold", Float(appearance.alpha_threshold - 1e-4));
        material.set_texture(pass, appearance, is_far)?;
        material.set_fog(appearance.fog);
        if appearance.lit && !is_daylit && !pass.is_shadow {
            material.set_lights(pass, item);
        }
        Ok(material)
    }

    /// These stay set in a program, so a run of draws needs them only once.
    pub(crate) fn values(&self) -> &[Uniform<'static>] {
        &self.values[..7 + usize::from(self.variant.lights[1])]
    }

    pub(crate) fn texture(&self) -> Option<Uniform<'_>> {
        self.texture.as_ref().map(|(texture, sampler)| ("u_texture", UniformValue::Texture2d(texture, Some(*sampler))))
    }

    /// Its light, if it is untinted, and has only white ambient light and one white sun.
    pub(crate) fn lone_sun(&self) -> Option<Sun> {
        let (Vec3(ambient), Mat4([color, [x, y, z, _], ..])) = (self.values[5].1, self.values[7].1) else {
            return None;
        };
        let is_white = ambient == [ambient[0]; 3] && color[..3] == [color[0]; 3] && !self.variant.has(Feature::Tinted);
        (is_white && self.variant.lights == [1, 1]).then_some(Sun {
            way: [x, y, z],
            strength: color[0],
            ambient: ambient[0],
        })
    }

    fn set_texture(&mut self, pass: &Pass, appearance: &Appearance, is_far: bool) -> Result<(), Error> {
        let Some(texture) = appearance.texture.as_ref().filter(|_| !pass.is_shadow || appearance.alpha_threshold > 0.0)
        else {
            return Ok(());
        };
        self.variant = (self.variant.with(Feature::Textured, true))
            .with(Feature::TextureColor, texture.image.channels() != Channels::Alpha)
            .with(Feature::TextureAlpha, texture.image.channels() != Channels::Rgb)
            .with(Feature::Replace, texture.function == TextureFunction::Replace)
            .with(Feature::Decal, texture.function == TextureFunction::Decal)
            .with(Feature::Add, texture.function == TextureFunction::Add);
        if let TextureFunction::Blend(color) = texture.function {
            (self.variant, self.values[2]) = (self.variant.with(Feature::Blend, true), ("u_blend_color", Vec3(color)));
        }
        let is_cut_out = appearance.alpha_threshold > 0.0 && appearance.blend == Blend::Replace;
        let levels = match texture.mipmaps {
            _ if is_cut_out => Levels::CutOut((appearance.alpha_threshold * 255.0) as u8),
            None if appearance.blend == Blend::Replace => Levels::One,
            _ => Levels::Smooth,
        };
        let gpu = pass.gpu;
        if let Some(atlas) = Atlas::of(texture, is_far).filter(|_| gpu.uses_atlases()) {
            (self.values[6], self.atlas) = (("u_atlas", atlas.uniform()), Some(atlas));
            self.variant = (self.variant.with(Feature::Atlas, true).with(Feature::Blends, atlas.blends))
                .with(Feature::Repeats, atlas.repeats);
            self.variant.atlas = Some(atlas).filter(|_| self.variant.shader == Shader::Terrain);
            let filter = if atlas.is_oversampled { Filter::Nearest } else { Filter::Linear };
            let sampler = sampler(filter, None, [Wrap::Clamp; 2]);
            self.texture = Some((gpu.resources.atlas(&gpu.gl, &texture.image, levels, atlas)?, sampler));
            return Ok(());
        }
        let mut sampler = sampler(texture.filter, texture.mipmaps, texture.wrap);
        if texture.mipmaps == Some(Filter::Linear) {
            sampler.max_anisotropy = pass.gpu.settings.anisotropy.max(1);
        }
        self.texture = Some((pass.gpu.resources.texture(&pass.gpu.gl, &texture.image, levels)?, sampler));
        Ok(())
    }

    fn set_fog(&mut self, fog: Option<Fog>) {
        let (feature, color, terms) = match fog {
            Some(Fog::Linear { color, near, far }) => {
                (Feature::LinearFog, color, [far, if far == near { 1e6 } else { (far - near).recip() }])
            }
            Some(Fog::Exponential { color, density }) => (Feature::ExponentialFog, color, [density, 0.0]),
            _ => return,
        };
        self.variant = self.variant.with(feature, true);
        (self.values[3], self.values[4]) = (("u_fog_color", Vec3(color)), ("u_fog", Vec2(terms)));
    }

    fn set_lights(&mut self, pass: &Pass, item: &Item) {
        let lights = || pass.frame.lights().iter().filter(|placed| placed.scope & item.scope != 0);
        let ambient = lights()
            .filter(|placed| placed.light.kind == LightKind::Ambient)
            .map(|placed| nalgebra::Vector3::from(placed.light.color));
        self.values[5] = ("u_ambient", Vec3(ambient.sum::<nalgebra::Vector3<f32>>().into()));
        let suns = lights().filter(|placed| placed.light.kind == LightKind::Directional);
        let lamps = lights().filter(|placed| !matches!(placed.light.kind, LightKind::Directional | LightKind::Ambient));
        self.variant = self.variant.with(Feature::Lit, true);
        for (at, placed) in suns.chain(lamps).take(LIGHTS.len()).enumerate() {
            let (range, cone) = match placed.light.kind {
                LightKind::Point { range } => (range, -2.0),
                LightKind::Spot { range, angle } => (range, angle.cos()),
                _ => (0.0, -2.0),
            };
            let back = placed.to_world.column(2).xyz().normalize().cast::<f32>().push(cone);
            let place =
                (placed.to_world.column(3).xyz() - pass.eye.coords).cast::<f32>().push(range.powi(-2).min(1e12));
            let color = nalgebra::Vector3::from(placed.light.color).push(0.0);
            self.values[7 + at] = (LIGHTS[at], Mat4([color.into(), back.into(), place.into(), [0.0; 4]]));
            self.variant.lights[0] += u8::from(placed.light.kind == LightKind::Directional);
            self.variant.lights[1] += 1;
        }
    }
}

pub(crate) fn sampler(filter: Filter, mipmaps: Option<Filter>, wrap: [Wrap; 2]) -> SamplerBehavior {
    let [u, v] = wrap.map(|wrap| match wrap {
        Wrap::Clamp => SamplerWrapFunction::Clamp,
        Wrap::Mirror => SamplerWrapFunction::Mirror,
        _ => SamplerWrapFunction::Repeat,
    });
    let minify_filter = match (filter, mipmaps) {
        (Filter::Nearest, None) => MinifySamplerFilter::Nearest,
        (Filter::Nearest, Some(Filter::Nearest)) => MinifySamplerFilter::NearestMipmapNearest,
        (Filter::Nearest, Some(Filter::Linear)) => MinifySamplerFilter::NearestMipmapLinear,
        (Filter::Linear, None) => MinifySamplerFilter::Linear,
        (Filter::Linear, Some(Filter::Nearest)) => MinifySamplerFilter::LinearMipmapNearest,
        (Filter::Linear, Some(Filter::Linear)) => MinifySamplerFilter::LinearMipmapLinear,
    };
    let magnify_filter =
        if filter == Filter::Nearest { MagnifySamplerFilter::Nearest } else { MagnifySamplerFilter::Linear };
    SamplerBehavior { wrap_function: (u, v, u), minify_filter, magnify_filter, ..SamplerBehavior::default() }
}

/// Filtered and clamped, with no mipmaps.
pub(crate) fn unmipped() -> SamplerBehavior {
    sampler(Filter::Linear, None, [Wrap::Clamp; 2])
}

pub(crate) fn blend(source: LinearBlendingFactor, destination: LinearBlendingFactor) -> glium::Blend {
    let function = BlendingFunction::Addition { source, destination };
    glium::Blend { color: function, alpha: function, ..glium::Blend::default() }
}

fn parameters(pass: &Pass, appearance: &Appearance) -> DrawParameters<'static> {
    use LinearBlendingFactor::{DestinationColor, One, OneMinusSourceAlpha, SourceAlpha, SourceColor, Zero};
    let is_wire = appearance.wireframe || (pass.gpu.settings.wireframe && !pass.is_shadow);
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
        ..pass.default_parameters()
    }
}
