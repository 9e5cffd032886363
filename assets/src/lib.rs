//! Upland's built-in world and art, as bytes inside the program. `cargo xtask assets` makes them all.
//!
//! ```
//! let names: Vec<&str> = upland_assets::WORLD.iter().map(|(name, _)| *name).collect();
//! assert!(names.contains(&"world.toml"));
//! assert!(upland_assets::OAK.starts_with(b"glTF"));
//! ```

pub mod sounds;

/// The built-in world's files, by name.
pub static WORLD: &[(&str, &[u8])] =
    &[("world.toml", include_bytes!("../world.toml")), ("height.png", include_bytes!("../height.png"))];

macro_rules! art {
    ($($name:ident = $file:literal,)*) => {$(
        #[doc = concat!("`art/", $file, "`")]
        pub static $name: &[u8] = include_bytes!(concat!("../art/", $file));
    )*};
}

art! {
    CAR = "car.glb",
    NOISE = "noise.png",
    GRASS = "grass.jpg",
    HEATH = "heath.jpg",
    FOREST_FLOOR = "forest-floor.jpg",
    DIRT = "dirt.jpg",
    SAND = "sand.jpg",
    SCREE = "scree.jpg",
    ROCK = "rock.jpg",
    SNOW = "snow.jpg",
    SPRUCE = "spruce.glb",
    PINE = "pine.glb",
    OAK = "oak.glb",
    BIRCH = "birch.glb",
    BUSH = "bush.glb",
    BOULDER = "boulder.glb",
    TUFT = "tuft.glb",
    FLOWERS = "flowers.glb",
    HIKER = "hiker.glb",
    DEER = "deer.glb",
    KAPOK = "kapok.glb",
    PALM = "palm.glb",
    FERN = "fern.glb",
    CACTUS = "cactus.glb",
    CRAGS = "crags.png",
    CROWNS = "crowns.png",
    BLADES = "blades.png",
    TWIGS = "twigs.png",
    LOG = "log.glb",
    STONES = "stones.glb",
    SPRUCE_SHAPES = "spruce-shapes.glb",
    PINE_SHAPES = "pine-shapes.glb",
    OAK_SHAPES = "oak-shapes.glb",
    BIRCH_SHAPES = "birch-shapes.glb",
    KAPOK_SHAPES = "kapok-shapes.glb",
    PALM_SHAPES = "palm-shapes.glb",
    CACTUS_SHAPES = "cactus-shapes.glb",
}
