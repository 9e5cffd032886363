//! What a frame may cost, and what it did.

/// What to spend on the picture. The default suits a software rasteriser.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Samples to a pixel, for smooth edges.
    pub samples: u32,
    /// Anisotropic filtering of trilinear textures; 1 is none.
    pub anisotropy: u16,
    /// Whether to work as a software rasteriser likes. The picture is all but the same, and a GPU gains nothing.
    /// The environment variable `UPLAND_GPU_PATH=1` keeps this off, so that a GPU's path can be tested without one.
    pub suits_software: bool,
    /// Pixels along the shadow map. Several [cascades](upland_scene::Daylight::shadow_cascades) get a quarter of it each.
    pub shadow_pixels: u32,
    /// Metres within which ground layers show their textures.
    pub detail_range: f32,
    /// How many of the nearest point and spot lights shine in daylight, up to 64.
    pub lamps: u8,
    /// How many layers clouds are made of. From 24 up, they are also drawn twice as finely.
    pub cloud_steps: u8,
    /// Whether ground layers with no maps of their own get bumps from their pictures.
    pub ground_bumps: bool,
    /// Whether water mirrors the land. That draws the scene again, at half the size.
    pub reflections: bool,
    /// Whether corners, and the ground round whatever stands on it, are shaded from the picture's depth.
    pub ambient_occlusion: bool,
    /// Whether bright things glow, and the sun throws shafts.
    pub bloom: bool,
    /// Whether only the edges of triangles are drawn.
    pub wireframe: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            samples: 1,
            anisotropy: 1,
            suits_software: true,
            shadow_pixels: 1024,
            detail_range: 60.0,
            lamps: 8,
            cloud_steps: 5,
            ground_bumps: false,
            reflections: false,
            ambient_occlusion: false,
            bloom: false,
            wireframe: false,
        }
    }
}

/// What a frame took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Sent to the driver. A tree drawn as a dot counts as one.
    pub triangles: usize,
    /// Made to the driver.
    pub draw_calls: usize,
}
