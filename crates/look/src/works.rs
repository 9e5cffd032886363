//! Roads, water and buildings in the ground's paint. From afar it is all that shows of them, and it does not flicker.
//! Nearer, it is the verge, the wet bank and the shade round a wall.

use nalgebra::Vector3;
use upland_heightfield::{Error, Tile};
use upland_mesh::{Image, Painter};
use upland_structures::paving_color;
use upland_world::World;
use upland_world::features::Cover;

use crate::structures::inland_water;

/// Worn earth beside a road, a river's bed, and roofs from afar.
const VERGE: Vector3<f32> = Vector3::new(0.43, 0.39, 0.29);
const BED: Vector3<f32> = Vector3::new(0.39, 0.355, 0.27);
const ROOFS: Vector3<f32> = Vector3::new(0.56, 0.41, 0.34);

/// What the sky adds to water that is too far off to have a surface of its own.
const SHEEN: Vector3<f32> = Vector3::new(0.1, 0.13, 0.17);

/// Metres: the width of a verge, the height of a bare bank, and the reach of a wall's shade.
const VERGE_WIDTH: f32 = 0.7;
const BANK_HEIGHT: f32 = 0.25;
const WALL_SHADE: f32 = 2.5;

/// Paints them over the work of another painter, whose first image is the colour and the share of the sky.
pub(crate) struct WorksPainter<P> {
    pub(crate) world: World,
    pub(crate) ground: P,
}

impl<P: Painter> Painter for WorksPainter<P> {
    fn paint(&self, tile: &Tile) -> Result<Vec<Image>, Error> {
        let mut images = self.ground.paint(tile)?;
        let features = self.world.features();
        let spacing = tile.layout().spacing(tile.key().level);
        if !features.has_structures_in(tile.area().grown(spacing)) {
            return Ok(images);
        }
        let [columns, rows] = tile.cells().map(|cells| 0..=cells as i32);
        let xs: Vec<f64> = columns.map(|column| tile.x(column)).collect();
        let zs: Vec<f64> = rows.map(|row| tile.z(row)).collect();
        let cover = features.cover(&xs, &zs, spacing);
        let water = inland_water(&self.world);
        let works = Works { spacing: spacing as f32, water: shares(water.color), clarity: water.clarity };
        images[0] = Image::from_fn(images[0].width(), images[0].height(), |column, row| {
            let wild @ [red, green, blue, sky] = images[0].pixel(column, row);
            let cover = &cover[row as usize * xs.len() + column as usize];
            if *cover == Cover::WILD {
                return wild;
            }
            let color = works.color(cover, tile.sample(column as i32, row as i32), shares([red, green, blue])) * 255.0;
            let open = 0.55 + 0.45 * (cover.building_distance / WALL_SHADE).clamp(0.0, 1.0);
            [color.x, color.y, color.z, f32::from(sky) * open].map(|part| (part + 0.5) as u8)
        });
        Ok(images)
    }
}

fn shares(color: [u8; 3]) -> Vector3<f32> {
    color.map(|part| f32::from(part) / 255.0).into()
}

struct Works {
    /// Metres between samples.
    spacing: f32,
    water: Vector3<f32>,
    clarity: f32,
}

impl Works {
    /// The colour of a sample whose ground is at `height`, and would have the colour `wild`.
    #[inline]
    fn color(&self, cover: &Cover, height: f32, wild: Vector3<f32>) -> Vector3<f32> {
        let far = ((self.spacing - 3.0) / 5.0).clamp(0.0, 1.0);
        let deep = self.water + SHEEN * far;
        let mut color = wild;
        if let Some(depth) = cover.water_level.map(|level| level - height) {
            color = color.lerp(&BED, (1.0 + depth / BANK_HEIGHT).clamp(0.0, 1.0) * 0.75);
            color = color.lerp(&deep, 1.0 - (-depth.max(0.0) * (1.0 + 5.0 * far) / self.clarity).exp2());
        }
        color = color.lerp(&deep, far * self.share(cover.river_distance, cover.river_width));
        // Near a bridge, the ground under it shows.
        if let Some(paving) = cover.paving.filter(|_| far > 0.0 || !cover.is_bridged) {
            let verge = self.share(cover.road_distance - VERGE_WIDTH, cover.road_width + 2.0 * VERGE_WIDTH);
            color = color.lerp(&VERGE, 0.55 * verge);
            // The ribbon is drawn over this, so near by it keeps well inside.
            let inset = (1.0 - far) * self.spacing.min(cover.road_width / 2.0);
            color = color.lerp(
                &paving_color(paving).into(),
                self.share(cover.road_distance + inset, cover.road_width - 2.0 * inset),
            );
        }
        color.lerp(&ROOFS, if cover.building_distance < 0.0 { 0.8 * far } else { 0.0 })
    }

    /// How much of a sample a strip covers, when the sample's middle is `distance` metres outside its edge.
    fn share(&self, distance: f32, width: f32) -> f32 {
        let half = self.spacing * 0.75;
        ((half.min(distance + width) - (-half).max(distance)) / (2.0 * half)).clamp(0.0, 1.0)
    }
}
