//! Pictures that say where a layer shows or a plant grows.

use std::sync::Arc;

use upland_mesh::{Channels, Image};

use crate::settings::{Layer, MaskChannel};
use crate::stored::files::Files;
use crate::{Error, World};

/// A strength from 0 to 1 at each point of the map, taken from a picture. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Mask {
    image: Arc<Image>,
    channel: Option<MaskChannel>,
}

impl Mask {
    /// Reads the picture, unless another mask has already.
    pub(crate) fn load(name: &str, channel: Option<MaskChannel>, files: &mut Files) -> Result<Self, Error> {
        files.load_image(name)?;
        let image = Arc::clone(&files.images[name]);
        if channel == Some(MaskChannel::Alpha) && image.channels() == Channels::Rgb {
            files.warnings.push(format!(
                "{} has no alpha channel, so it masks nothing: save it with one, or choose another mask_channel",
                files.path(name).display()
            ));
        }
        Ok(Self { image, channel })
    }

    /// The strength at `uv`, which runs from `[0, 0]` at the map's north-west corner to `[1, 1]` at its south-east.
    #[inline]
    pub fn at(&self, uv: [f32; 2]) -> f32 {
        let [red, green, blue, alpha] = self.image.sample(uv);
        match self.channel {
            // A grey picture, whose clear parts count as black.
            None => red * alpha,
            Some(MaskChannel::Red) => red,
            Some(MaskChannel::Green) => green,
            Some(MaskChannel::Blue) => blue,
            Some(MaskChannel::Alpha) => alpha,
        }
    }
}

impl World {
    /// The mask of one of its layers, if that has one.
    pub fn layer_mask(&self, layer: &Layer) -> Option<Mask> {
        let image = self.image(layer.mask.as_ref()?)?;
        Some(Mask { image: Arc::clone(image), channel: layer.mask_channel })
    }
}
