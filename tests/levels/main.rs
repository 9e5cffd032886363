//! Worlds with roads, water and buildings, as a game with no window meets them.

mod files;
mod operations;
mod walking;

use upland_app::formats::write_glb;
use upland_app::mesh::{Model, Part};
use upland_app::prelude::*;

/// 256 m of ground with 1 m cells and these tables. `box.glb` is a 2 m cube.
fn level(height: impl Fn(f32, f32) -> f32, tables: &str) -> Result<World, upland_app::world::Error> {
    from_text(height, &format!("[terrain]\nheightmap = 'ground.r32'\n{tables}"))
}

fn from_text(height: impl Fn(f32, f32) -> f32, text: &str) -> Result<World, upland_app::world::Error> {
    let heights: Vec<u8> =
        (0..257 * 257).flat_map(|at| height((at % 257) as f32, (at / 257) as f32).to_le_bytes()).collect();
    let mut model = Vec::new();
    write_glb(&Model::new(vec![Part::new(Geometry::cuboid([2.0; 3]))]), &mut model)?;
    let files = [("world.toml", text.as_bytes()), ("ground.r32", &heights), ("box.glb", &model)];
    World::from_files(&files, &Overrides::default())
}

/// It falls gently to the east.
fn meadow(x: f32, _z: f32) -> f32 {
    100.0 - 0.02 * x
}

const RIVER: &str = "[[rivers]]\npoints = [[0, 128], [256, 128]]\nwidth = 12\ndepth = 3\n";
