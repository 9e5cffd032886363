//! A world's daylight, by the hour and the weather.

use upland_scene::{Daylight, Water};
use upland_world::World;
use upland_world::settings::{self, Quality};

use crate::overcast::Overcast;
use crate::{Error, Style, Weather, art};

/// Metres of a fog that hide half of what is behind them.
const FOG_VISIBILITY: f32 = 90.0;

/// Metres from the highest ground, and from the lowest, up to the clouds.
const CLOUDS_OVER_PEAKS: f32 = 500.0;
const CLOUDS_OVER_VALLEYS: f32 = 1700.0;

pub(crate) fn daylight(world: &World, style: &Style) -> Result<Daylight, Error> {
    let mut daylight = Daylight::at_hour(style.hour);
    set_weather(&mut daylight, world, style.hour, Weather::of(world), Overcast::default());
    daylight.noise = Some(art::noise()?);
    daylight.edges = Some(world.terrain().layout().area());
    let [lowest, highest] = world.provenance().height_span;
    daylight.cloud_base = (highest + CLOUDS_OVER_PEAKS).max(lowest + CLOUDS_OVER_VALLEYS).into();
    (daylight.shadow_range, daylight.shadow_cascades) = match style.quality {
        Quality::High => (700.0, 4),
        Quality::Medium => (200.0, 3),
        _ => (69.0, 1),
    };
    daylight.water = world.settings().water.as_ref().map(|sea| water(sea, sea.level));
    Ok(daylight)
}

pub(crate) fn water(settings: &settings::Water, level: f64) -> Water {
    let mut water = Water::new(level);
    water.color = settings.color.map(|part| (f32::from(part) / 255.0).powi(2));
    water.clarity = settings.clarity;
    water
}

/// Sets what follows the hour, and leaves the clouds, the wind and the visibility alone.
pub(crate) fn set_hour(daylight: &mut Daylight, world: &World, hour: f32, weather: Weather, falling: Overcast) {
    match world.sun(hour) {
        Some(real) => daylight.set_sun(real),
        None => daylight.set_hour(hour),
    }
    let view = &world.settings().view;
    // Dawn, dusk and night keep their own colours.
    let day = ((daylight.sun.y - 0.03) / 0.39).clamp(0.0, 1.0);
    for (own, color) in [(&mut daylight.zenith, view.sky_color), (&mut daylight.horizon, view.haze_color)] {
        for (own, part) in own.iter_mut().zip(color.into_iter().flatten()) {
            *own += ((f32::from(part) / 255.0).powi(2) - *own) * day;
        }
    }
    // The sun burns mist off, and it gathers again through the night.
    let hours_from_dawn = ((hour - 6.0 + 12.0).rem_euclid(24.0) - 12.0).abs();
    daylight.mist = weather.mist.powf(2.5 + 0.4 * hours_from_dawn.min(5.0)) / FOG_VISIBILITY;
    falling.under(weather).dim(daylight);
}

/// `falling` is the rain and snow at the camera.
pub(crate) fn set_weather(daylight: &mut Daylight, world: &World, hour: f32, weather: Weather, falling: Overcast) {
    let extent = world.terrain().layout().extent();
    let usual = (extent[0].max(extent[1]) as f32 * 0.55).clamp(9000.0, 26_000.0);
    set_hour(daylight, world, hour, weather, falling);
    daylight.visibility = falling.visibility(world.settings().view.visibility.unwrap_or(usual));
    daylight.clouds = falling.clouds(weather.clouds);
    daylight.wind = weather.wind;
}
