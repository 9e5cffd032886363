//! The phone-era demo that Upland grew from: a small grey image, one ground texture and one tree.

use std::path::Path;

use anyhow::Result;
use upland_mesh::Channels;

use super::canvas::{Canvas, rgb, tiling};
use super::{ground, plants, save, save_png};

const SETTINGS: &str = r#"# The M3G terrain demo that Upland grew from. Walk in it with `upland assets/classic`.
format = 1

[terrain]
heightmap = "height.png"
height_range = [0.0, 30.0]
resolution = 0.1

[[terrain.layers]]
texture = "ground.png"

[[foliage]]
texture = "tree.png"
shape = "billboard"
density = 30
grows = "everywhere"

[view]
look = "classic"
camera = "follow"
"#;

pub(crate) fn make(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let heights =
        Canvas::filled(256, |at| rgb(255, 255, 255) * (0.5 + 0.55 * tiling(300, at, [3; 2], 3, 0.4)).clamp(0.0, 1.0));
    save_png(&folder.join("height.png"), &heights.to_image().with_channels(Channels::Rgb))?;
    save_png(&folder.join("ground.png"), &ground::heath().to_image().resized(64, 64).with_channels(Channels::Rgb))?;
    save_png(&folder.join("tree.png"), &plants::oak()?.first.bake_card(128))?;
    save(&folder.join("world.toml"), SETTINGS.as_bytes())
}
