//! An appearance's colour, texture, alpha threshold and fog.

use upland_mesh::Channels;
use upland_scene::{Appearance, Blend, Fog, Item, Shading, Texture, TextureFunction};

use crate::Error;
use crate::gl::part::{Description, Part, part};
use crate::gl::rasteriser::Use;
use crate::gl::textures::Levels;
use crate::passes::pass::Pass;

part! {
    #[derive(Default)]
    pub(super) struct Terms {
        code: include_str!("appearance.glsl"),
        features {
            flat_shaded: bool,
            cut_out: bool,
            textured: bool,
            texture_has_color: bool,
            texture_has_alpha: bool,
            texture_replaces: bool,
            texture_is_decal: bool,
            texture_blends: bool,
            texture_adds: bool,
            linear_fog: bool,
            exponential_fog: bool,
        }
        uniforms PerItem {
            color: [f32; 4],
            threshold: f32,
            blend_color: [f32; 3],
            fog_color: [f32; 3],
            fog_end: f32,
            fog_density: f32,
        }
    }
}

#[derive(Default)]
pub(super) struct AppearancePart {
    texture: Option<Box<dyn Part>>,
    pub(super) terms: Terms,
}

impl AppearancePart {
    pub(super) fn new(pass: &Pass, item: &Item, usage: Use) -> Result<Self, Error> {
        let appearance = item.drawable.appearance();
        let [red, green, blue, alpha] = appearance.color;
        let mut terms = Terms {
            flat_shaded: appearance.shading == Shading::Flat,
            cut_out: appearance.alpha_threshold > 0.0,
            color: [red, green, blue, alpha * item.alpha],
            // Stored alphas are 255ths, and one that equals the threshold passes.
            threshold: appearance.alpha_threshold - 1e-4,
            ..Terms::default()
        };
        terms.set_fog(appearance.fog);
        let Some(texture) = appearance.texture.as_ref().filter(|_| terms.cut_out || !pass.is_shadow()) else {
            return Ok(Self { texture: None, terms });
        };
        terms.set_texture(texture);
        let texture = pass.gpu.rasteriser.texture(pass.gpu, texture, levels(appearance, texture), usage)?;
        Ok(Self { texture: Some(texture), terms })
    }

    pub(super) fn is_tinted(&self) -> bool {
        self.terms.color != [1.0; 4]
    }
}

impl Part for AppearancePart {
    fn describe<'a>(&'a self, to: &mut Description<'_, 'a>) {
        self.texture.describe(to);
        self.terms.describe(to);
    }
}

impl Terms {
    fn set_texture(&mut self, texture: &Texture) {
        self.textured = true;
        self.texture_has_color = texture.image.channels() != Channels::Alpha;
        self.texture_has_alpha = texture.image.channels() != Channels::Rgb;
        match texture.function {
            TextureFunction::Replace => self.texture_replaces = true,
            TextureFunction::Decal => self.texture_is_decal = true,
            TextureFunction::Add => self.texture_adds = true,
            TextureFunction::Blend(color) => {
                self.texture_blends = true;
                self.blend_color = color;
            }
            _ => {}
        }
    }

    fn set_fog(&mut self, fog: Option<Fog>) {
        match fog {
            Some(Fog::Linear { color, near, far }) => {
                self.linear_fog = true;
                self.fog_color = color;
                self.fog_end = far;
                self.fog_density = if far == near { 1e6 } else { (far - near).recip() };
            }
            Some(Fog::Exponential { color, density }) => {
                self.exponential_fog = true;
                self.fog_color = color;
                self.fog_density = density;
            }
            _ => {}
        }
    }
}

/// What the texture's alpha is for decides how its mipmaps are made.
fn levels(appearance: &Appearance, texture: &Texture) -> Levels {
    if appearance.blend != Blend::Replace || texture.function == TextureFunction::Decal {
        Levels::Blended
    } else if appearance.alpha_threshold > 0.0 {
        Levels::CutOut((appearance.alpha_threshold * 255.0) as u8)
    } else if texture.mipmaps.is_some() {
        Levels::Opaque
    } else {
        Levels::One
    }
}
