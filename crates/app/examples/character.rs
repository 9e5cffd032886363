//! Walks your own glTF character over a survey, with footsteps that suit the ground.
//!
//!     cargo run --release -p upland-app --example character -- survey.tif hero.glb [Idle.glb Walk.glb ...]
//!
//! Further files lend their clips, each under its file's name, as Mixamo's downloads need.

use std::path::PathBuf;

use upland_app::formats::open_model;
use upland_app::mesh::Model;
use upland_app::prelude::*;

struct Stroll {
    hero: Model,
    steps: usize,
}

impl Logic for Stroll {}

impl Game for Stroll {
    fn set_up(&mut self, stage: &mut Stage) -> Outcome {
        let player = stage.sim.player_id();
        // From here on it idles, walks, runs, jumps and swims as the player does, and each footfall is heard.
        stage.show_character(player, &self.hero)?;
        stage.set_camera_mode(CameraMode::ThirdPerson { distance: 4.0 })?;
        stage.look(stage.pose().yaw, -0.25);

        // Any speed keeps its feet from sliding, but those of its own clips look best.
        let speeds: Vec<f64> = stage.character_mut(player).iter().flat_map(|hero| hero.gait_speeds()).collect();
        if let (Some(&slowest), Some(&fastest)) = (speeds.first(), speeds.last()) {
            let walker = stage.sim.physics_mut().walker_mut(player)?;
            let mut settings = *walker.settings();
            settings.walk_speed = slowest.clamp(1.0, 10.0);
            settings.run_speed = fastest.clamp(1.8 * settings.walk_speed, 30.0);
            walker.set_settings(settings)?;
        }
        Ok(())
    }

    fn interface(&mut self, ui: &mut Interface, stage: &mut Stage) -> Outcome {
        self.steps += stage.footfalls().len();
        ui.panel(Anchor::TopLeft, |panel| panel.text(format!("{} steps", self.steps)));
        Ok(())
    }
}

fn main() -> Outcome {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [survey, hero, clips @ ..] = &paths[..] else { return Err("name a survey and a glTF character".into()) };
    let mut hero = open_model(hero)?;
    for path in clips {
        hero.add_clip_from(&open_model(path)?, &path.file_stem().unwrap_or_default().to_string_lossy())?;
    }
    App::new(World::open(survey, &Overrides::default())?).run(&mut Stroll { hero, steps: 0 })
}
