//! Textures, and how they are read.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use glium::texture::UncompressedFloatFormat::U8U8U8U8;
use glium::texture::{ClientFormat, DepthTexture2d, MipmapsOption, RawImage2d, Texture2d, Texture2dArray};
use glium::uniforms::{MagnifySamplerFilter, MinifySamplerFilter, SamplerBehavior, SamplerWrapFunction, UniformValue};
use glium::{Api, CapabilitiesSource, Rect, Version};
use upland_mesh::{Channels, Filter, Image, Wrap};

use super::Gpu;
use super::part::{Description, Rate, Uniform};
use crate::Error;
use crate::error::OrDriver;

/// A texture and its filters, as a uniform.
pub(crate) struct Sampler<T = Texture2d> {
    pub(crate) texture: Rc<T>,
    pub(crate) behavior: SamplerBehavior,
}

macro_rules! sampler_uniforms {
    ($($kind:ident),*) => {$(
        impl Uniform for Sampler<$kind> {
            /// Texture units are shared out anew for each draw.
            fn give<'a>(&'a self, name: &str, _: Rate, to: &mut Description<'_, 'a>) {
                to.value(name, Rate::PerDraw, || UniformValue::$kind(&self.texture, Some(self.behavior)));
            }
        }
    )*};
}

sampler_uniforms!(Texture2d, Texture2dArray, DepthTexture2d);

impl<T> Sampler<T> {
    /// Clamped, with no mipmaps.
    pub(crate) fn unmipped(texture: Rc<T>, filter: Filter) -> Self {
        Self { texture, behavior: behavior(filter, None, [Wrap::Clamp; 2]) }
    }
}

pub(crate) fn behavior(filter: Filter, mipmaps: Option<Filter>, wrap: [Wrap; 2]) -> SamplerBehavior {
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

/// What a texture's mipmaps are made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Levels {
    /// There are none, and the image is left as it is.
    One,
    /// Alpha is not coverage, so colour under clear pixels counts like any other.
    Opaque,
    Blended,
    /// The alpha threshold, out of 255.
    CutOut(u8),
}

impl Levels {
    pub(crate) fn of(self, image: &Image) -> Vec<Image> {
        match self {
            Self::One => vec![image.clone()],
            Self::Opaque => image.clone().with_channels(Channels::Rgb).mipmaps(None),
            Self::Blended => image.mipmaps(None),
            Self::CutOut(threshold) => image.mipmaps(Some(f32::from(threshold) / 255.0)),
        }
    }
}

impl Gpu {
    pub(crate) fn texture(&self, image: &Arc<Image>, levels: Levels) -> Result<Rc<Texture2d>, Error> {
        self.copies.get(image, levels, || self.upload(image, levels))
    }

    /// With the settings' anisotropy, if it is trilinear.
    pub(crate) fn filtered<T>(
        &self,
        texture: Rc<T>,
        filter: Filter,
        mipmaps: Option<Filter>,
        wrap: [Wrap; 2],
    ) -> Sampler<T> {
        let mut behavior = behavior(filter, mipmaps, wrap);
        if filter == Filter::Linear && mipmaps == Some(Filter::Linear) {
            behavior.max_anisotropy = self.settings.anisotropy.max(1);
        }
        Sampler { texture, behavior }
    }

    /// An image larger than the driver allows is shrunk to fit.
    pub(crate) fn upload(&self, image: &Image, levels: Levels) -> Result<Texture2d, Error> {
        let limit = self.gl.get_capabilities().max_texture_size as u32;
        let image = sized(image, image.width().min(limit), image.height().min(limit));
        if levels == Levels::One {
            return Texture2d::with_format(&self.gl, raw(&image), U8U8U8U8, MipmapsOption::NoMipmap).or_driver();
        }
        let mipmaps = levels.of(&image);
        let texture =
            Texture2d::with_format(&self.gl, raw(&mipmaps[0]), U8U8U8U8, MipmapsOption::EmptyMipmaps).or_driver()?;
        if *self.gl.get_opengl_version() < Version(Api::Gl, 4, 2) && !self.gl.get_extensions().gl_arb_texture_storage {
            #[allow(unsafe_code, reason = "glium has then made no room for the mipmaps, and only this call does")]
            // SAFETY: the texture was made with mipmaps, in a format that can be filtered.
            unsafe {
                texture.generate_mipmaps();
            }
        }
        for (level, image) in (1..).zip(&mipmaps[1..]) {
            texture.mipmap(level).inspect(|mipmap| mipmap.write(whole(image), raw(image)));
        }
        Ok(texture)
    }
}

pub(crate) fn sized(image: &Image, width: u32, height: u32) -> Cow<'_, Image> {
    if [image.width(), image.height()] == [width, height] {
        Cow::Borrowed(image)
    } else {
        Cow::Owned(image.resized(width, height))
    }
}

pub(crate) fn whole(image: &Image) -> Rect {
    Rect { left: 0, bottom: 0, width: image.width(), height: image.height() }
}

pub(crate) fn raw(image: &Image) -> RawImage2d<'_, u8> {
    let data = Cow::Borrowed(image.pixels().as_flattened());
    RawImage2d { data, width: image.width(), height: image.height(), format: ClientFormat::U8U8U8U8 }
}
