//! Mipmapping in one plain fetch, where the built-in kind costs two or three.
//!
//! Levels lie one under another in a picture. Each has one or more bands, with a border for filtering.
//! Further bands hold other images, or for trilinear filtering the same one, each blended a step more
//! towards the next level. A narrow picture keeps a fetch's pixels close in memory. `atlas.glsl` reads it.

use nalgebra::{Vector2, Vector3};
use upland_mesh::{Geometry, Image, Wrap};
use upland_scene::{Filter, Texture};

use crate::gl::textures::Levels;

/// Blends between one level and the next. `atlas.glsl` counts on this number.
const BLENDS: u32 = 4;

/// Pixels a side. Blends of larger textures would take too long to make.
const MAX_BLENDED_SIDE: u32 = 512;
const MAX_SIDE: u32 = 1024;

/// The first levels' heights together, which leaves the whole under llvmpipe's 16,384.
const MAX_STACK: u32 = 4096;

/// A texture that is seen this many times too small can be stored this many times too large,
/// already filtered. One of its pixels then serves, where filtering would gather four.
pub(super) const OVERSAMPLING: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Atlas {
    /// Of the first level; powers of two.
    size: [u32; 2],
    bands: u32,
    pub(super) blends: bool,
    pub(super) repeats: bool,
    pub(super) is_oversampled: bool,
}

impl Atlas {
    /// `None` unless the texture is small, filtered, mipmapped, and repeats both ways or neither.
    /// `is_far` promises that it is seen [`OVERSAMPLING`] times too small, or more.
    pub(super) fn of(texture: &Texture, levels: Levels, is_far: bool) -> Option<Self> {
        // A blend of two levels would not keep a cut-out's coverage.
        let blends = texture.mipmaps? == Filter::Linear && !matches!(levels, Levels::CutOut(_));
        let repeats = texture.wrap == [Wrap::Repeat; 2];
        let size = [texture.image.width(), texture.image.height()].map(u32::next_power_of_two);
        let suits = texture.filter == Filter::Linear
            && size[0].max(size[1]) <= if blends { MAX_BLENDED_SIDE } else { MAX_SIDE }
            && size[0].max(size[1]) <= 8 * size[0].min(size[1])
            && (repeats || texture.wrap == [Wrap::Clamp; 2]);
        let is_oversampled = is_far && size[0].min(size[1]) >= OVERSAMPLING;
        suits.then_some(Self { size, bands: if blends { BLENDS } else { 1 }, blends, repeats, is_oversampled })
    }

    /// For repeating images, a band each, all at the size of the largest if there is room.
    pub(super) fn of_bands<'a>(images: impl ExactSizeIterator<Item = &'a Image>) -> Self {
        let bands = images.len() as u32;
        let side = images.map(|image| image.width().max(image.height())).max().unwrap_or(1);
        let size = [side.next_power_of_two().min(MAX_SIDE).min(MAX_STACK / bands.next_power_of_two()); 2];
        Self { size, bands, blends: false, repeats: true, is_oversampled: false }
    }

    fn oversampling(self) -> u32 {
        if self.is_oversampled { OVERSAMPLING } else { 1 }
    }

    fn last_level(self) -> u32 {
        (self.size[0].min(self.size[1]) / self.oversampling()).ilog2()
    }

    /// The row of a band's upper border.
    fn top(self, level: u32, band: u32) -> usize {
        let height = self.size[1] >> level;
        (2 * self.bands * (self.size[1] - height + level) + band * (height + 2)) as usize
    }

    fn extent(self) -> [u32; 2] {
        [self.size[0] + 2, self.top(self.last_level(), self.bands) as u32]
    }

    /// The first level's pixels, less any oversampling, to each unit of a mesh with this [`uv_density`].
    /// `None` if a level must be chosen for each pixel.
    pub(super) fn texels(self, uv_density: f32) -> Option<f32> {
        let pixels = self.size[0] as f32 * self.size[1] as f32;
        (!self.blends).then(|| (pixels * uv_density).sqrt() / self.oversampling() as f32)
    }

    /// As `atlas.glsl` takes it.
    pub(super) fn matrix(self) -> [[f32; 3]; 3] {
        let ([width, height], [x, y]) = (self.size.map(|side| side as f32), self.extent().map(|side| side as f32));
        let oversampling = self.oversampling() as f32;
        [
            [width / oversampling, height / oversampling, (1 << self.last_level()) as f32],
            [width / x, height / y, 2.0 / y],
            [x.recip(), (1.0 + 2.0 * height * self.bands as f32) / y, self.bands as f32],
        ]
    }

    pub(super) fn lay_out<'a>(
        self,
        images: impl Iterator<Item = &'a Image>,
        kind: Levels,
    ) -> Result<Image, upland_mesh::Error> {
        let ([width, height], [atlas_width, atlas_height]) = (self.size, self.extent());
        let mut pixels = vec![[0; 4]; (atlas_width * atlas_height) as usize];
        let blends = if self.blends { BLENDS } else { 1 };
        for (first_band, image) in (0..self.bands).step_by(blends as usize).zip(images) {
            let mut levels = kind.of(image);
            if [image.width(), image.height()] != self.size {
                let first = levels.iter().find(|level| level.width() < 2 * width && level.height() < 2 * height);
                levels = kind.of(&self.stretched(first.unwrap_or(image), self.size));
            }
            let levels = &levels[self.oversampling().ilog2() as usize..];
            let sized = |from: u32, to: u32| self.stretched(&levels[from as usize], [width >> to, height >> to]);
            let pairs: Vec<_> = (0..=self.last_level())
                .map(|level| (sized(level, level), self.blends.then(|| sized(self.last_level().min(level + 1), level))))
                .collect();
            for (level, (own, next)) in (0..).zip(&pairs) {
                for blend in 0..blends {
                    let lines = pixels.chunks_mut(atlas_width as usize).skip(self.top(level, first_band + blend));
                    for (y, line) in (-1..=own.height() as i32).zip(lines) {
                        for (x, out) in (-1..=own.width() as i32).zip(line) {
                            let own = self.pixel(own, x, y);
                            *out = next
                                .as_ref()
                                .map_or(own, |next| mix(own, self.pixel(next, x, y), blend * 256 / BLENDS));
                        }
                    }
                }
            }
        }
        Image::new(atlas_width, atlas_height, pixels)
    }

    /// At most one pixel past the edge.
    #[inline]
    fn pixel(self, image: &Image, x: i32, y: i32) -> [u8; 4] {
        let within = |at: i32, side: u32| match (at < 0, self.repeats) {
            (true, true) => side - 1,
            (true, false) => 0,
            (false, true) if at as u32 == side => 0,
            _ => at as u32,
        };
        image.pixel(within(x, image.width()), within(y, image.height()))
    }

    /// As a linear filter would show it.
    fn stretched(self, image: &Image, size: [u32; 2]) -> Image {
        if [image.width(), image.height()] == size {
            return image.clone();
        }
        // In 256ths of the image's pixels.
        let [xs, ys]: [Vec<i32>; 2] = [(image.width(), size[0]), (image.height(), size[1])]
            .map(|(from, to)| (0..to).map(|at| ((2 * at + 1) * from * 128 / to) as i32 - 128).collect());
        Image::from_fn(size[0], size[1], |x, y| {
            let (x, y) = (xs[x as usize], ys[y as usize]);
            let line = |y| mix(self.pixel(image, x >> 8, y), self.pixel(image, (x >> 8) + 1, y), x as u32 & 255);
            mix(line(y >> 8), line((y >> 8) + 1), y as u32 & 255)
        })
    }
}

/// The area of texture coordinates to each unit of area; `None` if any lies outside the picture.
pub(super) fn uv_density(geometry: &Geometry) -> Option<f32> {
    let (vertices, mut areas) = (geometry.vertices(), [0.0; 2]);
    for [a, b, c] in geometry.triangles().iter().map(|corners| corners.map(|at| vertices[at as usize])) {
        let [(u, x), (v, y)] = [b, c].map(|to| {
            (Vector2::from(to.uv) - Vector2::from(a.uv), Vector3::from(to.position) - Vector3::from(a.position))
        });
        areas = [areas[0] + u.perp(&v).abs(), areas[1] + x.cross(&y).norm()];
    }
    let is_inside = vertices.iter().flat_map(|vertex| vertex.uv).all(|at| (-1e-4..=1.0001).contains(&at));
    (is_inside && areas[1] > 0.0).then(|| areas[0] / areas[1])
}

/// `share` is out of 256.
#[inline]
fn mix(a: [u8; 4], b: [u8; 4], share: u32) -> [u8; 4] {
    std::array::from_fn(|at| ((u32::from(a[at]) * (256 - share) + u32::from(b[at]) * share + 128) >> 8) as u8)
}
