//! The weather, and how it changes.

use upland_world::World;

/// Clouds, mist, wind, rain and snow over the whole world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Weather {
    /// The share of the sky with cloud, from 0 to 1.
    pub clouds: f32,
    /// From 0, none, to 1, a fog. Less lies only in valleys, and is thickest at dawn.
    pub mist: f32,
    /// From 0 to 4. 1 is a breeze.
    pub wind: f32,
    /// From 0 to 4. 1 is steady rain.
    pub rain: f32,
    /// The same for snow.
    pub snow: f32,
}

impl Default for Weather {
    fn default() -> Self {
        Self::FAIR
    }
}

impl Weather {
    /// Some clouds and a breeze.
    pub const FAIR: Self = Self { clouds: 0.4, mist: 0.3, wind: 1.0, rain: 0.0, snow: 0.0 };
    /// A grey sky.
    pub const OVERCAST: Self = Self { clouds: 1.0, wind: 1.4, ..Self::FAIR };
    /// Still air, in which little can be seen.
    pub const FOG: Self = Self { clouds: 0.8, mist: 1.0, wind: 0.3, ..Self::FAIR };
    /// Steady rain.
    pub const RAIN: Self = Self { rain: 1.0, wind: 2.0, ..Self::OVERCAST };
    /// Steady snow.
    pub const SNOW: Self = Self { snow: 1.0, wind: 0.8, ..Self::OVERCAST };

    /// As the world's settings say.
    pub fn of(world: &World) -> Self {
        let view = &world.settings().view;
        Self { clouds: view.clouds, mist: view.mist, wind: view.wind, ..Self::FAIR }
    }

    fn combined(self, other: Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        Self {
            clouds: combine(self.clouds, other.clouds),
            mist: combine(self.mist, other.mist),
            wind: combine(self.wind, other.wind),
            rain: combine(self.rain, other.rain),
            snow: combine(self.snow, other.snow),
        }
    }
}

/// Weather on its way from one state to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WeatherChange {
    from: Weather,
    to: Weather,
    /// Seconds.
    elapsed: f64,
    duration: f64,
}

impl WeatherChange {
    pub(crate) fn settled(weather: Weather) -> Self {
        Self { from: weather, to: weather, elapsed: 0.0, duration: 0.0 }
    }

    /// From wherever this one has got to. Values are kept within their ranges, and NaN counts as 0.
    pub(crate) fn towards(self, weather: Weather, seconds: f64) -> Self {
        let most = Weather { clouds: 1.0, mist: 1.0, wind: 4.0, rain: 4.0, snow: 4.0 };
        let to = weather.combined(most, |value, most| value.max(0.0).min(most));
        Self { from: self.now(), to, elapsed: 0.0, duration: seconds }
    }

    pub(crate) fn advance(&mut self, seconds: f64) {
        self.elapsed += seconds;
    }

    pub(crate) fn goal(&self) -> Weather {
        self.to
    }

    pub(crate) fn now(&self) -> Weather {
        if self.elapsed < self.duration {
            let share = (self.elapsed / self.duration) as f32;
            self.from.combined(self.to, |from, to| from + (to - from) * share * share * (3.0 - 2.0 * share))
        } else {
            self.to
        }
    }
}
