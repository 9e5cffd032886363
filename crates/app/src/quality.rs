//! Keeping to the quality that a player chose, or lowering it while a device cannot keep up.

use upland_world::settings::{Look, Quality};

use crate::menu::PlayerSettings;
use crate::{Error, Stage};

/// Seconds. Longer frames are slow. It is over two refreshes at 60 Hz, so that a steady 30 a second is left alone.
const SLOW_FRAME: f64 = 1.0 / 27.0;

/// Seconds that are passed over after a change, while shaders compile and tiles load.
const SETTLING_TIME: f64 = 3.0;

/// The least seconds, and frames, that a verdict rests on.
const TRIAL_TIME: f64 = 4.0;
const TRIAL_FRAMES: usize = 5;

/// Sets the studio's quality before each frame. It never raises one that it has lowered, which would flicker.
#[derive(Debug, Default)]
pub(crate) struct QualityControl {
    /// What the player had chosen at the last frame.
    choice: Option<Quality>,
    /// What was drawn in the last frame.
    drawn: Option<Quality>,
    /// Whether a game with no menu has set the quality itself.
    is_overruled: bool,
    trial: Trial,
}

impl QualityControl {
    /// `settings` are the menu's, if there is one. `seconds` is how long the last frame took, if that was a fair test.
    pub(crate) fn frame(
        &mut self,
        stage: &mut Stage,
        settings: Option<&PlayerSettings>,
        seconds: Option<f64>,
    ) -> Result<(), Error> {
        let mut style = stage.studio.style();
        let current = style.quality;
        let of_world = stage.sim.world().settings().view.quality;
        self.is_overruled |= settings.is_none() && self.drawn.is_some_and(|drawn| drawn != current);
        let choice = settings.map_or(Quality::Auto, |settings| settings.quality);
        let was_chosen = self.choice.replace(choice).is_some_and(|before| before != Quality::Auto);
        let may_lower = style.look == Look::Rich && (settings.is_some() || of_world == Quality::Auto);
        let limit = settings.and_then(|settings| settings.frame_limit);
        if choice != Quality::Auto {
            style.quality = choice;
        } else if was_chosen {
            style.quality = of_world;
        } else if let Some(lower) = step_down(current).filter(|_| may_lower && !self.is_overruled)
            && seconds.is_some_and(|seconds| self.trial.is_too_slow(seconds, limit))
        {
            style.quality = lower;
            stage.notify("Quality was lowered, to keep up");
        }
        if style.quality != current {
            stage.studio.set_style(style)?;
            self.trial = Trial::default();
        }
        self.drawn = Some(stage.studio.style().quality);
        Ok(())
    }
}

fn step_down(quality: Quality) -> Option<Quality> {
    match quality {
        Quality::High => Some(Quality::Medium),
        Quality::Medium => Some(Quality::Low),
        _ => None,
    }
}

/// Counts slow frames.
#[derive(Debug, Default)]
struct Trial {
    /// Seconds of [`SETTLING_TIME`] that have passed.
    settled: f64,
    seconds: f64,
    frames: usize,
    slow_frames: usize,
}

impl Trial {
    /// Adds a frame. True if it ends a trial in which most frames were slow, so that no stall counts for much.
    fn is_too_slow(&mut self, seconds: f64, frame_limit: Option<u32>) -> bool {
        if self.settled < SETTLING_TIME {
            self.settled += seconds;
            return false;
        }
        let slow = frame_limit.map_or(SLOW_FRAME, |limit| SLOW_FRAME.max(1.2 / f64::from(limit)));
        self.seconds += seconds;
        self.frames += 1;
        self.slow_frames += usize::from(seconds > slow);
        if self.seconds < TRIAL_TIME || self.frames < TRIAL_FRAMES {
            return false;
        }
        let ended = std::mem::replace(self, Self { settled: SETTLING_TIME, ..Self::default() });
        2 * ended.slow_frames > ended.frames
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_frames_that_stay_slow_count() {
        let fails = |times: &[f64], limit| {
            let mut trial = Trial::default();
            times.iter().cycle().take(2000).any(|&seconds| trial.is_too_slow(seconds, limit))
        };
        assert!(fails(&[0.05], None) && fails(&[2.0], None) && fails(&[0.05, 0.05, 0.01], Some(60)));
        assert!(!fails(&[1.0 / 30.0], None) && !fails(&[0.1], Some(10)));
        assert!(!fails(&[0.016, 0.016, 0.016, 9.0], None), "stalls are not the device's fault");
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn automatic_quality_steps_down_and_a_chosen_one_stays() -> upland_sim::Outcome {
        let files: &[(&str, &[u8])] = &[
            ("world.toml", b"[terrain]\nheightmap = 'flat.csv'\n[view]\nquality = 'high'"),
            ("flat.csv", b"0,0,0\n0,0,0\n0,0,0\n"),
        ];
        let world = upland_world::World::from_files(files, &Default::default())?;
        let mut stage = Stage::new(crate::offscreen_renderer()?, world)?;
        let mut control = QualityControl::default();
        let mut after_eight_slow_seconds = |quality: Option<Quality>| {
            let mut settings = PlayerSettings::default();
            settings.quality = quality.unwrap_or(Quality::Auto);
            (0..80).try_for_each(|_| control.frame(&mut stage, quality.map(|_| &settings), Some(0.1)))?;
            Ok::<_, Error>(stage.studio.style().quality)
        };
        assert_eq!(after_eight_slow_seconds(None)?, Quality::High, "with no menu the world's own choice stands");
        assert_eq!(after_eight_slow_seconds(Some(Quality::Auto))?, Quality::Medium);
        assert_eq!(after_eight_slow_seconds(Some(Quality::Auto))?, Quality::Low);
        assert_eq!(after_eight_slow_seconds(Some(Quality::High))?, Quality::High);
        assert_eq!(after_eight_slow_seconds(Some(Quality::Auto))?, Quality::Medium);
        Ok(())
    }
}
