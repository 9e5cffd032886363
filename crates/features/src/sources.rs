//! Sources of sound and of particles. Unlike other features, some have no place, and reach the whole world.

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};
use upland_heightfield::Area;

use crate::check::{finite, given, within};
use crate::definition::table;
use crate::pieces::Piece;
use crate::{Fault, Placed};

const BUILT_IN: &str = "builtin:";

/// Metres that take in any map.
const EVERYWHERE: f64 = 1e10;

table! {
    /// A sound that repeats, at one place or everywhere. It is one of a world's `[[sounds]]`.
    SoundSource {
        /// What it plays. It must be given.
        file: SoundFile = SoundFile::File(String::new()),
        /// `[x, z]`. Without it, it is heard alike everywhere, as music is.
        position: Option<[f64; 2]> = None,
        /// Above the ground.
        lift: f64 = 1.0,
        /// 1 is as it was recorded. Up to 16.
        volume: f64 = 1.0,
        /// What its speed and its frequencies are multiplied by, from 0.1 to 10.
        pitch: f64 = 1.0,
        /// The distance at which it can no longer be heard, from 1 to 100,000.
        range: f64 = 50.0,
        /// Whose volume it shares.
        group: SoundGroup = SoundGroup::Ambience,
        /// The least and greatest seconds of silence before each playing. Without it, it loops.
        pause: Option<[f64; 2]> = None,
        /// The hours at which it starts and stops each day. `[20, 5]` is the night.
        hours: Option<[f64; 2]> = None,
    }
}

/// What a [`SoundSource`] plays: `builtin:` and a name, or a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum SoundFile {
    /// One that comes with Upland.
    BuiltIn(BuiltInSound),
    /// An Ogg Vorbis or WAV file.
    File(String),
}

/// The sounds that come with Upland. All but the last three are made to loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum BuiltInSound {
    Wind,
    Leaves,
    Rain,
    Stream,
    Surf,
    Fire,
    Crickets,
    Birds,
    Owl,
    Splash,
    Thud,
}

impl TryFrom<String> for SoundFile {
    type Error = serde::de::value::Error;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        match name.to_lowercase().strip_prefix(BUILT_IN) {
            Some(sound) => BuiltInSound::deserialize(sound.into_deserializer()).map(Self::BuiltIn),
            None => Ok(Self::File(name)),
        }
    }
}

impl From<SoundFile> for String {
    fn from(file: SoundFile) -> Self {
        match file {
            SoundFile::BuiltIn(sound) => format!("{BUILT_IN}{sound:?}").to_lowercase(),
            SoundFile::File(name) => name,
        }
    }
}

/// Which of a player's volumes a [`SoundSource`] follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum SoundGroup {
    Ambience,
    Effects,
    Music,
    Speech,
}

impl SoundSource {
    /// A loop at `position`.
    pub fn at(position: [f64; 2], file: SoundFile) -> Self {
        Self { position: Some(position), file, ..Self::default() }
    }

    /// Whether it sounds at an hour of the day.
    pub fn is_on_at(&self, hour: f64) -> bool {
        self.hours.is_none_or(|[start, end]| {
            end - start >= 24.0 || (hour - start).rem_euclid(24.0) < (end - start).rem_euclid(24.0)
        })
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        given("file", self.file != SoundFile::File(String::new()), "an Ogg or WAV file, or a built-in sound")?;
        finite("position", self.position.as_slice().as_flattened())?;
        finite("lift", &[self.lift])?;
        within("volume", self.volume, 0.0..=16.0, "from 0 to 16, where 1 is as it was recorded")?;
        within("pitch", self.pitch, 0.1..=10.0, "from 0.1 to 10, where 1 is as it was recorded")?;
        within("range", self.range, 1.0..=100_000.0, "from 1 to 100,000 m")?;
        if let Some([least, most]) = self.pause {
            let expected = "least then greatest, from 0 to 86,400 seconds";
            within("pause", least, 0.0..=86_400.0, expected)?;
            within("pause", most, least..=86_400.0, expected)?;
        }
        self.hours.iter().flatten().try_for_each(|&hour| within("hours", hour, 0.0..=24.0, "from 0 to 24"))
    }
}

table! {
    /// Smoke, fire, dust or a fountain at one place; or rain or snow. It is one of a world's `[[emitters]]`.
    Emitter {
        /// What it gives off.
        kind: EmitterKind = EmitterKind::Smoke,
        /// `[x, z]`. Rain and snow may do without, and then fall everywhere.
        position: Option<[f64; 2]> = None,
        /// Above the ground, or the water over it.
        lift: f64 = 0.0,
        /// What its size is multiplied by, from 0.05 to 50.
        scale: f64 = 1.0,
        /// What the number of its particles is multiplied by, from 0 to 10.
        amount: f64 = 1.0,
        /// Of the patch that it covers, up to 100,000. Without it, what suits its kind, and 300 for rain and snow.
        radius: Option<f64> = None,
        /// What the speed at which its particles set off is multiplied by, from 0 to 10.
        speed: f64 = 1.0,
        /// What their lifetime is multiplied by, from 0.1 to 5.
        lifetime: f64 = 1.0,
        /// Their red, green and blue, from 0 to 255. For a fire, those of its smoke.
        color: Option<[u8; 3]> = None,
        /// Whether fire, rain or a fountain makes its sound.
        audible: bool = true,
    }
}

/// What an [`Emitter`] gives off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EmitterKind {
    /// A chimney's plume.
    Smoke,
    /// A campfire, with smoke, sparks and light.
    Fire,
    /// Low clouds of it.
    Dust,
    /// A small fountain.
    Splash,
    /// It falls round the camera, under a grey sky.
    Rain,
    /// The same.
    Snow,
}

impl EmitterKind {
    /// Whether it is rain or snow.
    pub fn is_weather(self) -> bool {
        matches!(self, Self::Rain | Self::Snow)
    }
}

impl Emitter {
    /// At `position`, as it usually is.
    pub fn at(position: [f64; 2], kind: EmitterKind) -> Self {
        Self { position: Some(position), kind, ..Self::default() }
    }

    /// Rain or snow over the whole world.
    pub fn everywhere(kind: EmitterKind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// Metres from its position within which it is seen.
    pub fn reach(&self) -> f64 {
        match self.kind {
            EmitterKind::Rain | EmitterKind::Snow => self.radius.unwrap_or(300.0),
            EmitterKind::Smoke | EmitterKind::Fire => 1500.0 * self.scale + self.radius.unwrap_or(0.0),
            EmitterKind::Dust | EmitterKind::Splash => 300.0 * self.scale + self.radius.unwrap_or(0.0),
        }
    }

    /// How much of it is seen from `[x, z]`: 1, falling to 0 over the last third of its [reach](Self::reach).
    pub fn presence_at(&self, [x, z]: [f64; 2]) -> f64 {
        let distance = self.position.map_or(0.0, |own| (own[0] - x).hypot(own[1] - z));
        (3.0 * (1.0 - distance / self.reach().max(1e-9))).clamp(0.0, 1.0)
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        given(
            "position",
            self.position.is_some() || self.kind.is_weather(),
            "given as [x, z], except for rain and snow",
        )?;
        finite("position", self.position.as_slice().as_flattened())?;
        finite("lift", &[self.lift])?;
        within("scale", self.scale, 0.05..=50.0, "from 0.05 to 50")?;
        within("amount", self.amount, 0.0..=10.0, "from 0 to 10, where 1 is usual")?;
        within("radius", self.radius, 0.0..=100_000.0, "from 0 to 100,000 m")?;
        within("speed", self.speed, 0.0..=10.0, "from 0 to 10, where 1 is usual")?;
        within("lifetime", self.lifetime, 0.1..=5.0, "from 0.1 to 5, where 1 is usual")
    }
}

fn reached_from(position: Option<[f64; 2]>, reach: f64) -> Area {
    position.map_or(Area::around(0.0, 0.0, EVERYWHERE), |[x, z]| Area::around(x, z, reach))
}

impl Piece for Placed<SoundSource> {
    fn bounds(&self) -> Area {
        reached_from(self.settings.position, self.settings.range)
    }
}

impl Piece for Placed<Emitter> {
    fn bounds(&self) -> Area {
        reached_from(self.settings.position, self.settings.reach())
    }
}
