//! Terrain from code: 1,000 km of wooded hills and lakes, made only where the camera looks.

use upland_app::heightfield::Procedural;
use upland_app::prelude::*;
use upland_app::world::Noise;

/// Metres between the features of each octave of noise, and its height.
const OCTAVES: [(f64, f32); 7] =
    [(9000.0, 330.0), (3100.0, 210.0), (1100.0, 100.0), (390.0, 34.0), (130.0, 8.0), (45.0, 1.8), (15.0, 0.4)];

fn height(x: f64, z: f64) -> f32 {
    150.0
        + (0..)
            .zip(OCTAVES)
            .map(|(seed, (width, height))| Noise::new(seed).at(x / width, z / width) * height)
            .sum::<f32>()
}

/// How far triangles `spacing` metres wide can miss that: by an octave's curvature, or else by all of it.
fn error(spacing: f64) -> f32 {
    OCTAVES.iter().map(|&(width, height)| height * (2.5 * (spacing / width).powi(2)).min(1.1) as f32).sum()
}

struct Roam;

impl Logic for Roam {}

impl Game for Roam {
    fn set_up(&mut self, stage: &mut Stage) -> Outcome {
        Ok(stage.set_camera_mode(CameraMode::Fly)?)
    }

    fn interface(&mut self, ui: &mut Interface, stage: &mut Stage) -> Outcome {
        ui.panel(Anchor::TopLeft, |panel| panel.statistics(stage));
        Ok(())
    }
}

fn main() -> Outcome {
    let terrain = Terrain::new(Procedural::new(Layout::new(500_001, 500_001, [2.0, 2.0])?, height, error));
    App::new(World::natural(terrain, Some(0.0))?).title("1,000 km").run(&mut Roam)
}
