//! Mipmapping in one plain fetch, for software rasterisers, where the built-in kind costs three.
//!
//! Every level lies side by side in one picture, with a border for filtering. For trilinear
//! filtering there are further rows, each blended a step more towards the next level.

use upland_mesh::{Image, Wrap};
use upland_scene::{Filter, Texture};

/// Blends between one level and the next. `surface.glsl` counts on this number.
const BLENDS: u32 = 8;

/// Pixels a side. Larger atlases would take too long to make.
const MAX_SIDE: u32 = 512;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Atlas {
    side: u32,
    rows: u32,
    repeats: bool,
}

impl Atlas {
    /// `None` unless the texture is filtered, mipmapped, square and a power of two.
    pub(crate) fn of(texture: &Texture) -> Option<Self> {
        let (side, rows) = (texture.image.width(), if texture.mipmaps? == Filter::Linear { BLENDS } else { 1 });
        let suits = texture.filter == Filter::Linear
            && side == texture.image.height()
            && side.is_power_of_two()
            && side <= MAX_SIDE;
        let repeats = texture.wrap == [Wrap::Repeat; 2];
        (suits && (repeats || texture.wrap == [Wrap::Clamp; 2])).then_some(Self { side, rows, repeats })
    }

    fn size(self) -> [u32; 2] {
        [2 * self.side + 2 * self.side.ilog2() + 1, self.rows * (self.side + 2)]
    }

    /// The side, the distance between rows, the eighths to add to a level to round it, and whether
    /// it repeats; then the size of a pixel.
    pub(crate) fn uniforms(self) -> ([f32; 4], [f32; 2]) {
        let (pitch, rounding) = if self.rows > 1 { (self.side as f32 + 2.0, 0.5) } else { (0.0, BLENDS as f32 / 2.0) };
        ([self.side as f32, pitch, rounding, f32::from(self.repeats)], self.size().map(|side| (side as f32).recip()))
    }

    pub(crate) fn lay_out(self, levels: &[Image]) -> Image {
        let columns: Vec<(usize, i32)> = (levels.iter().enumerate())
            .flat_map(|(level, image)| (-1..=image.width() as i32).map(move |x| (level, x)))
            .collect();
        let pixel = |image: &Image, x: i32, y: i32| {
            let [x, y] = [x, y].map(|at| if self.repeats { at & (image.width() as i32 - 1) } else { at.max(0) } as u32);
            image.pixel(x, y)
        };
        let [width, height] = self.size();
        Image::from_fn(width, height, |column, line| {
            let ((level, x), blend, y) =
                (columns[column as usize], line / (self.side + 2), (line % (self.side + 2)) as i32 - 1);
            let own = pixel(&levels[level], x, y);
            let Some(next) = levels.get(level + 1).filter(|next| blend > 0 && y <= 2 * next.width() as i32) else {
                return own;
            };
            // A pixel's middle is a quarter of the way from the nearest coarser one to the next.
            let ([near_x, far_x], [near_y, far_y]) = [x, y].map(|at| [at >> 1, (at >> 1) + (at & 1) * 2 - 1]).into();
            let taps = [(near_x, near_y, 9), (far_x, near_y, 3), (near_x, far_y, 3), (far_x, far_y, 1)]
                .map(|(x, y, weight)| (pixel(next, x, y), weight));
            std::array::from_fn(|channel| {
                let coarse: u32 = taps.iter().map(|(tap, weight)| u32::from(tap[channel]) * weight).sum();
                ((u32::from(own[channel]) * 16 * (BLENDS - blend) + coarse * blend + 8 * BLENDS) / (16 * BLENDS)) as u8
            })
        })
    }
}
