//! The built-in sounds, as Ogg Vorbis.

/// Seconds that each take lasts, in a file of steps.
pub const STEP_SECONDS: f64 = 0.4;

/// The same for each song of the [`BIRDS`].
pub const SONG_SECONDS: f64 = 3.0;

macro_rules! sounds {
    ($($name:ident = $file:literal,)*) => {$(
        #[doc = concat!("`sounds/", $file, "`")]
        pub static $name: &[u8] = include_bytes!(concat!("../sounds/", $file));
    )*};
}

sounds! {
    WIND = "wind.ogg",
    LEAVES = "leaves.ogg",
    RAIN = "rain.ogg",
    STREAM = "stream.ogg",
    SURF = "surf.ogg",
    FIRE = "fire.ogg",
    CRICKETS = "crickets.ogg",
    BIRDS = "birds.ogg",
    OWL = "owl.ogg",
    SPLASH = "splash.ogg",
    THUD = "thud.ogg",
    STEPS_GRASS = "steps-grass.ogg",
    STEPS_LEAVES = "steps-leaves.ogg",
    STEPS_DIRT = "steps-dirt.ogg",
    STEPS_SAND = "steps-sand.ogg",
    STEPS_GRAVEL = "steps-gravel.ogg",
    STEPS_ROCK = "steps-rock.ogg",
    STEPS_SNOW = "steps-snow.ogg",
    STEPS_WOOD = "steps-wood.ogg",
    STEPS_WATER = "steps-water.ogg",
    ENGINE_PULLING = "engine-pulling.ogg",
    ENGINE_COASTING = "engine-coasting.ogg",
    TYRES_ROAD = "tyres-road.ogg",
    TYRES_GRAVEL = "tyres-gravel.ogg",
    TYRES_SQUEAL = "tyres-squeal.ogg",
}
