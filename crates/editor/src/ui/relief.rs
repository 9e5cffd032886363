//! Contours, slopes and the crowns of trees, laid over the view from above.

use egui::{Align2, Color32, ColorImage, Context, FontId, Painter, Rect, TextureHandle, TextureOptions, pos2, vec2};
use nalgebra::Point3;
use upland_app::heightfield::{Area, Placement, Placements, Terrain};
use upland_app::world::World;

use super::theme;
use crate::Document;
use crate::view::{Drape, Viewpoint};

/// Pixels between the heights that are read from the ground. Those between are blended.
const STEP: usize = 4;

/// Seconds between remakes, while the view or the ground keeps changing.
const INTERVAL: f64 = 0.25;

/// Metres to a pixel beyond which single trees are not shown, and woods are only the colour of their ground.
const COARSEST_CROWNS: f64 = 0.8;

/// The least slope in degrees of each colour.
const SLOPES: [(f32, Color32); 5] = [
    (0.0, Color32::from_rgb(64, 170, 110)),
    (8.0, Color32::from_rgb(178, 208, 80)),
    (18.0, Color32::from_rgb(250, 206, 66)),
    (30.0, Color32::from_rgb(244, 126, 48)),
    (45.0, Color32::from_rgb(200, 44, 84)),
];

/// All that decides the picture.
#[derive(Clone, Copy, PartialEq)]
struct Recipe {
    area: Area,
    size: [usize; 2],
    revision: [u64; 2],
    has_contours: bool,
    has_slopes: bool,
}

struct Sheet {
    recipe: Recipe,
    texture: TextureHandle,
    /// Metres between contours.
    interval: f32,
    made: f64,
}

pub(crate) struct Relief {
    pub(crate) has_contours: bool,
    pub(crate) has_slopes: bool,
    sheet: Option<Sheet>,
}

impl Default for Relief {
    fn default() -> Self {
        Self { has_contours: true, has_slopes: false, sheet: None }
    }
}

impl Relief {
    pub(super) fn draw(&mut self, painter: &Painter, view: &Viewpoint, document: &Document) {
        let rect = painter.clip_rect();
        if !rect.is_positive() {
            return;
        }
        let [min, max] = [rect.min, rect.max].map(|corner| view.ray(corner).origin().xz().into());
        let recipe = Recipe {
            area: Area { min, max },
            size: [rect.width(), rect.height()].map(|side| side.ceil() as usize),
            revision: [document.generation(), document.world().revision()],
            has_contours: self.has_contours,
            has_slopes: self.has_slopes,
        };
        let now = painter.ctx().input(|input| input.time);
        match &self.sheet {
            Some(sheet) if sheet.recipe == recipe => {}
            Some(sheet) if now < sheet.made + INTERVAL => {
                painter.ctx().request_repaint_after_secs((sheet.made + INTERVAL - now) as f32)
            }
            _ => self.sheet = Some(Sheet::new(painter.ctx(), document.world(), recipe, now)),
        }
        let Some(sheet) = &self.sheet else { return };
        let corner = |[x, z]: [f64; 2]| view.project(Point3::new(x, view.pose.position.y - 1.0, z)).unwrap_or(rect.min);
        let shown = Rect::from_min_max(corner(sheet.recipe.area.min), corner(sheet.recipe.area.max));
        painter.image(sheet.texture.id(), shown, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        if self.has_contours || self.has_slopes {
            // The marks are drawn later, and must not cross it.
            let above_marks = egui::LayerId::new(egui::Order::Middle, egui::Id::new("legend"));
            self.legend(&painter.clone().with_layer_id(above_marks), sheet.interval);
        }
    }

    fn legend(&self, painter: &Painter, interval: f32) {
        let width = if self.has_contours { 150.0 } else { 4.0 }
            + if self.has_slopes { 50.0 * SLOPES.len() as f32 } else { 0.0 };
        let card = Rect::from_min_size(painter.clip_rect().left_top() + vec2(10.0, 10.0), vec2(width + 6.0, 26.0));
        painter.rect_filled(card, 5.0, theme::BAR.gamma_multiply(0.9));
        let mut at = card.left_center() + vec2(10.0, 0.0);
        let font = FontId::proportional(12.5);
        if self.has_contours {
            painter.text(at, Align2::LEFT_CENTER, format!("Contours every {interval} m"), font.clone(), theme::TEXT);
            at.x += 146.0;
        }
        for (degrees, color) in SLOPES.into_iter().filter(|_| self.has_slopes) {
            painter.rect_filled(Rect::from_center_size(at + vec2(5.0, 0.0), vec2(10.0, 10.0)), 2.0, color);
            painter.text(at + vec2(14.0, 0.0), Align2::LEFT_CENTER, format!("{degrees}°+"), font.clone(), theme::TEXT);
            at.x += 50.0;
        }
    }
}

impl Sheet {
    fn new(context: &Context, world: &World, recipe: Recipe, now: f64) -> Self {
        let (mut image, interval) = picture(world.terrain(), recipe);
        let pixel = (recipe.area.max[0] - recipe.area.min[0]) / recipe.size[0] as f64;
        let mut trees = Vec::new();
        for kind in world.plants().iter().filter(|kind| kind.tallest() >= 1.0 && pixel <= COARSEST_CROWNS) {
            // A tile that cannot be loaded is reported by whatever draws it.
            _ = kind.within(recipe.area, world.terrain().layout().level_with_spacing(4.0 * pixel), &mut trees);
        }
        draw_crowns(&mut image, recipe.area, &trees);
        Self { recipe, texture: context.load_texture("relief", image, TextureOptions::LINEAR), interval, made: now }
    }
}

/// Trees are upright cards from afar, which show nothing to an eye that looks straight down. Each gets a disc instead,
/// lit from the north-west, beneath what is in the picture already.
fn draw_crowns(image: &mut ColorImage, area: Area, trees: &[Placement]) {
    /// A crown's radius, as a share of its tree's height.
    const CROWN: f32 = 0.17;
    const SHADED: Color32 = Color32::from_rgb(30, 58, 34);
    const LIT: Color32 = Color32::from_rgb(112, 156, 78);
    let size = image.size;
    let pixel = (area.max[0] - area.min[0]) / size[0] as f64;
    for tree in trees {
        let middle = [tree.position.x - area.min[0], tree.position.z - area.min[1]].map(|at| (at / pixel) as f32);
        let radius = (CROWN * tree.height).max(0.5) / pixel as f32;
        let [columns, rows] = [0, 1]
            .map(|axis| (middle[axis] - radius) as usize..((middle[axis] + radius + 2.0) as usize).min(size[axis]));
        for (column, row) in rows.flat_map(|row| columns.clone().map(move |column| (column, row))) {
            let offset = vec2(column as f32 - middle[0], row as f32 - middle[1]);
            let cover = (radius + 0.5 - offset.length()).clamp(0.0, 1.0);
            let light = (1.0 - (offset / radius + vec2(0.3, 0.3)).length() / 1.4).clamp(0.0, 1.0);
            let crown = SHADED.lerp_to_gamma(LIT, light).gamma_multiply(0.9 * cover);
            image[(column, row)] = crown.blend(image[(column, row)]);
        }
    }
}

/// The least of 1, 2 and 5 times a power of ten that is at least `value`.
pub(super) fn round_number(value: f32) -> f32 {
    let power = 10f32.powf(value.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|&round| round >= value).unwrap_or(10.0 * power)
}

/// Also gives the metres between contours.
fn picture(terrain: &Terrain, recipe: Recipe) -> (ColorImage, f32) {
    /// Pixels between contours on ground of the mean slope.
    const SPACING: f32 = 12.0;
    let [width, height] = recipe.size;
    let pixel = (recipe.area.max[0] - recipe.area.min[0]) / width as f64;
    let place = |column: usize, row: usize| {
        [recipe.area.min[0] + column as f64 * pixel, recipe.area.min[1] + row as f64 * pixel]
    };
    let drape = Drape::coarse(terrain, pixel * STEP as f64);
    let columns = width / STEP + 2;
    let heights: Vec<f32> = (0..columns * (height / STEP + 2))
        .map(|at| drape.at(place(at % columns * STEP, at / columns * STEP)).y as f32)
        .collect();
    // Metres for each pixel.
    let rise_at = |at: usize| {
        let slope = |step: usize, place: usize, count: usize| {
            let [back, on] = [place > 0, place + 1 < count].map(usize::from);
            (heights[at + on * step] - heights[at - back * step]) / ((back + on) * STEP) as f32
        };
        slope(1, at % columns, columns).hypot(slope(columns, at / columns, heights.len() / columns))
    };
    let rises: Vec<f32> = (0..heights.len()).map(rise_at).collect();
    let mean_rise = rises.iter().sum::<f32>() / rises.len() as f32;
    let interval = round_number((mean_rise * SPACING).max(0.5));
    let limits = SLOPES.map(|(degrees, color)| (degrees.to_radians().tan() * pixel as f32, color.gamma_multiply(0.55)));

    let color = |at: usize| {
        let (column, row) = (at % width, at / width);
        let [x, z] = place(column, row);
        if !terrain.layout().contains(x, z) {
            return Color32::TRANSPARENT;
        }
        let first = row / STEP * columns + column / STEP;
        let [across, down] = [column, row].map(|at| (at % STEP) as f32 / STEP as f32);
        let [height, rise] = [&heights, &rises].map(|grid| {
            let [north, south] =
                [first, first + columns].map(|west| grid[west] + (grid[west + 1] - grid[west]) * across);
            north + (south - north) * down
        });
        let tint = limits
            .iter()
            .rfind(|(least, _)| recipe.has_slopes && rise >= *least)
            .map_or(Color32::TRANSPARENT, |(_, color)| *color);
        if !recipe.has_contours || rise < 1e-5 {
            return tint;
        }
        let lines = height / interval;
        let is_index = lines.round() % 5.0 == 0.0;
        let pixels_away = (lines - lines.round()).abs() * interval / rise;
        let cover =
            (if is_index { 1.4 } else { 0.95 } - pixels_away).clamp(0.0, 1.0) * if is_index { 0.85 } else { 0.6 };
        let ink = if recipe.has_slopes { Color32::from_rgb(40, 24, 12) } else { Color32::from_rgb(255, 244, 214) };
        if cover > 0.0 { tint.blend(ink.gamma_multiply(cover)) } else { tint }
    };
    (ColorImage::new(recipe.size, (0..width * height).map(color).collect()), interval)
}

impl std::fmt::Debug for Relief {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Relief").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use upland_app::heightfield::{Heightfield, Layout};

    use super::*;

    #[test]
    fn contours_lie_at_round_heights_and_slopes_get_their_colour() {
        let slope = Heightfield::from_fn(Layout::new(201, 65, [1.0; 2]).unwrap(), |column, _| column as f32 * 0.5)
            .unwrap()
            .into();
        let area = Area { min: [0.0; 2], max: [200.0, 40.0] };
        let recipe = Recipe { area, size: [200, 40], revision: [0; 2], has_contours: true, has_slopes: false };
        let (contours, interval) = picture(&slope, recipe);
        let inked: Vec<usize> = (0..200).filter(|&column| contours[(column, 20)].a() > 100).collect();
        assert_eq!((interval, inked), (10.0, (0..200).step_by(20).collect()));
        let (slopes, _) = picture(&slope, Recipe { has_contours: false, has_slopes: true, ..recipe });
        assert_eq!(slopes[(90, 20)], SLOPES[2].1.gamma_multiply(0.55));
    }

    #[test]
    fn a_tree_shows_as_a_disc_where_it_stands_even_at_the_edge() {
        let mut image = ColorImage::filled([40, 20], Color32::TRANSPARENT);
        let trees = [[110.0, 55.0], [120.0, 60.0]].map(|[x, z]| Placement::new(Point3::new(x, 0.0, z), 10.0));
        draw_crowns(&mut image, Area { min: [100.0, 50.0], max: [120.0, 60.0] }, &trees);
        let covered: Vec<usize> = (0..40).filter(|&column| image[(column, 10)].a() > 100).collect();
        assert!(covered == (17..=23).collect::<Vec<_>>() && image[(39, 19)].a() > 100);
    }
}
