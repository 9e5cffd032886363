//! Choosing the weather while walking.

use upland_app::Panel;
use upland_app::prelude::*;

/// Seconds that a change takes.
const CHANGING_TIME: f64 = 6.0;

pub(crate) fn controls(panel: &mut Panel, stage: &mut Stage) {
    let choices = [
        (Weather::of(stage.sim.world()), "As set"),
        (Weather::OVERCAST, "Grey"),
        (Weather::FOG, "Fog"),
        (Weather::RAIN, "Rain"),
        (Weather::SNOW, "Snow"),
    ];
    let mut weather = stage.studio.weather_goal();
    if panel.choice("Weather", &mut weather, &choices) {
        stage.studio.set_weather(weather, CHANGING_TIME);
    }
}
