//! Plants in the shade of hills, as the sun moves.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use nalgebra::Vector3;
use upland_heightfield::{Area, Error, Placement, Placements};
use upland_scene::Daylight;
use upland_world::{Sampling, World};

use crate::sunlight::Shadows;

/// Plants, each with the shade that it stands in.
pub(crate) struct Shaded {
    pub(crate) plants: Arc<dyn Placements>,
    pub(crate) world: World,
    pub(crate) sun: Arc<Sun>,
}

/// The way to the sun or the moon, which may move, and how often it has.
#[derive(Default)]
pub(crate) struct Sun {
    state: RwLock<(Vector3<f32>, u64)>,
    is_dark: AtomicBool,
}

impl Sun {
    pub(crate) fn get(&self) -> (Vector3<f32>, u64) {
        *self.state.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether lamps are lit indoors.
    pub(crate) fn is_dark(&self) -> bool {
        self.is_dark.load(Ordering::Relaxed)
    }

    /// With no daylight, it is straight overhead.
    pub(crate) fn follow(&self, daylight: Option<&Daylight>) {
        self.is_dark.store(daylight.is_some_and(|daylight| daylight.sun.y < 0.03), Ordering::Relaxed);
        let mut state = self.state.write().unwrap_or_else(PoisonError::into_inner);
        *state = (daylight.map_or(Vector3::y(), |daylight| daylight.key_light().direction.into_inner()), state.1 + 1);
    }
}

impl Placements for Shaded {
    fn within(&self, area: Area, level: u8, out: &mut Vec<Placement>) -> Result<(), Error> {
        let start = out.len();
        self.plants.within(area, level, out)?;
        if out.len() > start {
            // A plot may be far larger than a small map.
            let [min, max] = [area.min, area.max].map(|[x, z]| self.world.terrain().layout().clamp(x, z));
            let area = Area { min, max };
            let finest = self
                .world
                .terrain()
                .layout()
                .level_with_spacing(((area.max[0] - area.min[0]) / 24.0).max(self.tallest().into()));
            let shadows = Shadows::over(self.world.terrain(), self.sun.get().0, finest, area)?;
            // Low plants share the gloom of the wood's floor.
            let Placement { position, .. } = out[start];
            let spot = Sampling {
                first: position.xz().into(),
                spacing: [4.0; 2],
                size: [1, 1],
                heights: &[position.y as f32],
                steepness: &[0.0],
            };
            let open = if self.tallest() < 1.0 { 1.0 - 0.55 * self.world.tree_cover(&spot)[0] } else { 1.0 };
            for plant in &mut out[start..] {
                plant.shade = 1.0
                    - open
                        * shadows.sun_at(
                            plant.position.x,
                            plant.position.y as f32 + plant.height * 0.6,
                            plant.position.z,
                        );
            }
        }
        Ok(())
    }

    fn tallest(&self) -> f32 {
        self.plants.tallest()
    }

    fn revision(&self, area: Area) -> u64 {
        self.plants.revision(area) ^ self.sun.get().1 << 32
    }
}
