//! Where a tree's picture is solid, and where it shows at all.

use std::ops::Range;

use crate::{CardShape, Image};

/// Upright strips from a card's middle to its edge.
pub(crate) const STRIPS: usize = 32;

/// Level bands from a card's foot to its top.
const BANDS: u32 = u128::BITS;

/// How far a small mipmap can spread a picture: in heights, and in strips.
const BLUR: f32 = 0.04;
const BLUR_STRIPS: usize = 3;

/// The part of a tree's [cards](crate::Geometry::card) that nothing shows through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crown {
    pub(crate) shape: CardShape,
    /// Half its width, in heights.
    pub(crate) reach: f32,
    /// For each strip from the left, a bit for each band that is solid.
    solid: [u128; 2 * STRIPS],
    /// The bottom and top of all that shows in each strip from the middle or farther out, in heights.
    pub(crate) outline: [[f32; 2]; STRIPS],
}

impl Crown {
    /// For cards of `image` that are cut out at an alpha of a half or less.
    pub fn of(image: &Image, shape: CardShape) -> Self {
        let (width, height) = (image.width(), image.height());
        // A pixel more all round allows for filtering.
        let pixels = |part: u32, parts: u32, all: u32| {
            (part * all / parts).saturating_sub(1)..(((part + 1) * all).div_ceil(parts) + 1).min(all)
        };
        let solid = std::array::from_fn(|strip| {
            let columns = pixels(strip as u32, 2 * STRIPS as u32, width);
            let is_solid = |y: u32| columns.clone().all(|x| image.pixel(x, y)[3] >= 192);
            (0..BANDS).fold(0, |above, band| above << 1 | u128::from(pixels(band, BANDS, height).all(is_solid)))
        });
        let outline = std::array::from_fn(|strip| {
            let outer = ((STRIPS + BLUR_STRIPS - strip) as u32 * width).div_ceil(2 * STRIPS as u32).min(width);
            let shows = |&y: &u32| (0..outer).any(|x| image.pixel(x, y)[3] | image.pixel(width - 1 - x, y)[3] > 0);
            let [top, bottom] = [(0..height).find(shows), (0..height).rfind(shows)].map(|y| y.unwrap_or(height));
            [(bottom + 1, -BLUR), (top, BLUR)].map(|(y, blur)| (1.0 - y as f32 / height as f32 + blur).clamp(0.0, 1.0))
        });
        Self { shape, reach: width as f32 / height as f32 / 2.0, solid, outline }
    }

    /// The bottom and top, in heights, of each run that is solid right across some strips, counted from the left.
    #[inline]
    pub(crate) fn runs(&self, strips: Range<usize>) -> impl Iterator<Item = [f32; 2]> {
        let solid = self.solid.get(strips).and_then(|strips| strips.iter().copied().reduce(|all, strip| all & strip));
        let mut left = solid.unwrap_or(0);
        std::iter::from_fn(move || {
            let bottom = (left != 0).then(|| left.trailing_zeros())?;
            // The carry runs up to the first band that is not solid.
            let carried = left.wrapping_add(1 << bottom);
            left &= carried;
            Some([bottom, carried.trailing_zeros()].map(|band| band as f32 / BANDS as f32))
        })
    }
}
