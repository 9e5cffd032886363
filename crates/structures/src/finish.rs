//! What structures are faced with. Each picture is nearly white, repeats both ways, and is tinted by the vertices.

use std::sync::{Arc, LazyLock};

use upland_features::Paving;
use upland_mesh::{Channels, Image, Part, TextureMap};

use crate::random::draw;

/// Pixels along each picture.
const SIDE: u32 = 128;

/// Red, green and blue in sRGB.
pub(crate) type Color = [u8; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finish {
    /// No picture.
    Plain,
    /// Plaster with one window: one bay of one storey. Its left edge is bare.
    Facade,
    Tiles,
    Masonry,
    Leaves,
}

impl Finish {
    pub(crate) const ALL: [Self; 5] = [Self::Plain, Self::Facade, Self::Tiles, Self::Masonry, Self::Leaves];

    /// Metres to each repeat of its picture.
    pub(crate) fn repeat(self) -> f64 {
        match self {
            Self::Plain | Self::Facade => 3.0,
            Self::Tiles | Self::Masonry => 2.4,
            Self::Leaves => 1.6,
        }
    }

    pub(crate) fn image(self) -> Option<Arc<Image>> {
        PICTURES[self as usize].as_ref().map(|picture| Arc::clone(&picture.image))
    }

    /// What its picture makes of a colour, from afar.
    pub(crate) fn averaged(self, color: Color) -> Color {
        let Some(picture) = &PICTURES[self as usize] else { return color };
        [0, 1, 2].map(|part| (f32::from(color[part]) * picture.mean[part]) as u8)
    }
}

/// The mean colour of a road, from 0 to 1 in sRGB.
pub fn paving_color(paving: Paving) -> [f32; 3] {
    match paving {
        Paving::Asphalt => [0.315, 0.315, 0.325],
        Paving::Gravel => [0.56, 0.525, 0.46],
        _ => [0.46, 0.375, 0.275],
    }
}

/// Bays along each side of the picture of lit windows.
pub(crate) const LIT_BAYS: u32 = 8;

/// Whether a part is walls with windows. Its texture coordinates then count bays and storeys.
pub fn has_windows(part: &Part) -> bool {
    part.texture.as_ref().zip(Finish::Facade.image()).is_some_and(|(own, facade)| Arc::ptr_eq(own, &facade))
}

/// An emissive map for such walls, in which some windows are lit. It is dark at (0, 0).
pub fn window_lights() -> TextureMap {
    const BAY_PIXELS: u32 = 32;
    static LIGHTS: LazyLock<Arc<Image>> = LazyLock::new(|| {
        let side = LIT_BAYS * BAY_PIXELS;
        let lights = Image::from_fn(side, side, |column, row| {
            let bay = [column, row].map(|at| i64::from(at / BAY_PIXELS));
            let [u, v] = [column, row].map(|at| (f64::from(at % BAY_PIXELS) + 0.5) / f64::from(BAY_PIXELS));
            let is_lit = draw(bay, 14) < 0.38 && (u - 0.5).abs() < 0.13 && (v - 0.48).abs() < 0.185;
            let level = if is_lit { 150.0 + 105.0 * draw(bay, 15) } else { 0.0 };
            [level as u8, (level * 0.8) as u8, (level * (0.42 + 0.25 * draw(bay, 16))) as u8, 255]
        });
        Arc::new(lights.with_channels(Channels::Rgb))
    });
    let mut map = TextureMap::new(Arc::clone(&LIGHTS));
    map.transform.m11 = (LIT_BAYS as f32).recip();
    map.transform.m22 = map.transform.m11;
    map
}

/// A colour, lighter or darker.
pub(crate) fn shaded(color: Color, factor: f64) -> Color {
    color.map(|part| (f64::from(part) * factor) as u8)
}

struct Picture {
    image: Arc<Image>,
    mean: [f32; 4],
}

static PICTURES: LazyLock<[Option<Picture>; Finish::ALL.len()]> = LazyLock::new(|| {
    Finish::ALL.map(|finish| {
        let paint = match finish {
            Finish::Plain => return None,
            Finish::Facade => facade,
            Finish::Tiles => tiles,
            Finish::Masonry => masonry,
            Finish::Leaves => leaves,
        };
        let image = Image::from_fn(SIDE, SIDE, |column, row| {
            let [u, v] = [column, row].map(|at| (f64::from(at) + 0.5) / f64::from(SIDE));
            let [red, green, blue] = paint(u, v).map(|part| (part * 255.0) as u8);
            [red, green, blue, 255]
        });
        let image = image.with_channels(Channels::Rgb);
        Some(Picture { mean: image.resized(1, 1).sample([0.5; 2]), image: Arc::new(image) })
    })
});

/// From −0.5 to 0.5, with `cells` features across the picture.
fn noise(u: f64, v: f64, cells: i64, variant: u64) -> f64 {
    let [x, y] = [u, v].map(|share| share * cells as f64);
    let corner = |right: i64, down: i64| draw([(x as i64 + right) % cells, (y as i64 + down) % cells], variant);
    let [top, bottom] = [0, 1].map(|down| corner(0, down) + (corner(1, down) - corner(0, down)) * x.fract());
    top + (bottom - top) * y.fract() - 0.5
}

fn facade(u: f64, v: f64) -> [f64; 3] {
    // Metres from the middle of the window.
    let across = (u - 0.5).abs() * 3.0;
    let down = (v - 0.48) * 3.0;
    let plaster = 0.93 + 0.03 * noise(u, v, 64, 0) + 0.025 * noise(u, v, 6, 1);
    let is_glass = across < 0.4 && down.abs() < 0.56 && across > 0.025 && (down + 0.2).abs() > 0.025;
    match (across, down) {
        _ if is_glass => [0.17, 0.22, 0.29].map(|part| part * if down < -0.44 { 0.55 } else { 1.15 - 0.6 * down }),
        (..0.47, -0.63..0.63) => [1.0; 3],
        (..0.49, -0.66..0.63) => [0.45; 3],
        (..0.86, -0.63..0.63) => {
            let is_gap = (0.55..0.8).contains(&across) && (down * 10.5).rem_euclid(1.0) < 0.35;
            [0.5, 0.38, 0.29].map(|part| part * if is_gap { 0.72 } else { 1.0 })
        }
        (..0.58, 0.63..0.72) => [0.8; 3],
        (..0.58, 0.72..0.79) => [plaster * 0.66; 3],
        _ => [plaster; 3],
    }
}

fn tiles(u: f64, v: f64) -> [f64; 3] {
    const ROWS: f64 = 8.0;
    const COLUMNS: f64 = 10.0;
    let row = (v * ROWS).floor();
    let along = (u * COLUMNS + row / 2.0) % COLUMNS;
    let tile = [along as i64, row as i64];
    let overhang = 0.62 + 0.38 * ((v * ROWS).fract() * 3.5).min(1.0);
    let joint = if along.fract() < 0.08 { 0.78 } else { 1.0 };
    let shade = (0.8 + 0.2 * draw(tile, 2)) * overhang * joint + 0.06 * noise(u, v, 4, 3);
    [shade, shade * (0.94 + 0.06 * draw(tile, 4)), shade * 0.96]
}

fn masonry(u: f64, v: f64) -> [f64; 3] {
    const COURSES: f64 = 10.0;
    let up = (v * COURSES + 0.3 * noise(u, v, 8, 5)).rem_euclid(COURSES);
    let course = up as i64;
    let stones = 4.0 + (draw([course, 0], 6) * 3.0).floor();
    let along = (u * stones + draw([course, 1], 6) * stones + 0.3 * noise(u, v, 8, 7)).rem_euclid(stones);
    let stone = [along as i64, course];
    // From the nearest joint, in courses.
    let inset = (0.5 - (up.fract() - 0.5).abs()).min((0.5 - (along.fract() - 0.5).abs()) * COURSES / stones);
    let shade = (0.72 + 0.24 * draw(stone, 8) + 0.14 * noise(u, v, 48, 9)) * (0.5 + inset * 4.0).min(1.0);
    [shade, shade * 0.99, shade * (0.9 + 0.1 * draw(stone, 10))]
}

fn leaves(u: f64, v: f64) -> [f64; 3] {
    let shade = 0.68 + 0.6 * noise(u, v, 44, 11) + 0.35 * noise(u, v, 19, 12) + 0.2 * noise(u, v, 5, 13);
    [shade * (0.6 + 0.5 * shade), shade, shade * 0.9]
}
