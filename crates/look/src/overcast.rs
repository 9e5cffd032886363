//! What rain, snow, fog and thick cloud do to the light.

use upland_scene::Daylight;
use upland_world::features::EmitterKind;

use crate::Weather;

/// Metres of steady rain, and of steady snow, that hide half of what is behind them.
const RAIN_VISIBILITY: f32 = 700.0;
const SNOW_VISIBILITY: f32 = 220.0;

/// The share of the sun that full cloud keeps back, and the share that then lights the whole sky instead.
const SHADING: f32 = 0.93;
const SCATTERING: f32 = 0.07;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Overcast {
    /// From 0, a fair sky, to 1.
    cover: f32,
    /// Halvings per metre, beyond the air's own.
    haze: f32,
    /// 1 is steady rain.
    pub(crate) rain: f32,
}

impl Overcast {
    pub(crate) fn add(&mut self, kind: EmitterKind, amount: f32) {
        self.cover = (self.cover + 2.0 * amount).min(1.0);
        self.haze += amount / if kind == EmitterKind::Snow { SNOW_VISIBILITY } else { RAIN_VISIBILITY };
        self.rain += if kind == EmitterKind::Rain { amount } else { 0.0 };
    }

    /// With the weather's own cloud and fog.
    pub(crate) fn under(self, weather: Weather) -> Self {
        let own = ((weather.clouds - 0.72) / 0.3).max((weather.mist - 0.55) / 0.55);
        Self { cover: self.cover.max(own), ..self }
    }

    pub(crate) fn visibility(self, fair: f32) -> f32 {
        fair / (1.0 + fair * self.haze)
    }

    pub(crate) fn clouds(self, fair: f32) -> f32 {
        fair + (1.0 - fair) * self.cover
    }

    /// `daylight` must be as it is in fair weather.
    pub(crate) fn dim(self, daylight: &mut Daylight) {
        if self == Self::default() {
            return;
        }
        let brightness = |[red, green, blue]: [f32; 3]| 0.3 * red + 0.55 * green + 0.15 * blue;
        let towards_grey = |color: [f32; 3], level: f32| {
            let grey = [0.93, 1.0, 1.12].map(|part| part * level);
            [0, 1, 2].map(|part| color[part] + (grey[part] - color[part]) * self.cover)
        };
        let scattered = brightness(daylight.sunlight) * daylight.sun.y.max(0.0) * SCATTERING;
        let sky = 0.85 * brightness(daylight.skylight) + scattered;
        daylight.skylight = towards_grey(daylight.skylight, sky);
        // About as bright as the clouds then are, so that neither gaps nor hidden hills stand out.
        daylight.zenith = towards_grey(daylight.zenith, 0.78 * sky);
        daylight.horizon = towards_grey(daylight.horizon, 0.92 * sky);
        daylight.glow = daylight.glow.map(|part| part * (1.0 - self.cover));
        daylight.sunlight = daylight.sunlight.map(|part| part * (1.0 - SHADING * self.cover));
        daylight.moonlight = daylight.moonlight.map(|part| part * (1.0 - 0.5 * self.cover));
        daylight.stars *= 1.0 - self.cover;
        daylight.belt = daylight.belt.map(|part| part * (1.0 - self.cover));
    }
}
