//! How a sound is played.

use nalgebra::Point3;

/// Sounds that share a volume, as in a game's settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Group {
    /// What things do: steps, splashes and engines.
    #[default]
    Effects,
    /// What a place sounds like: wind, water and birds.
    Ambience,
    /// Music.
    Music,
    /// Speech.
    Speech,
    /// Menus and signals.
    Interface,
}

impl Group {
    /// Every group, in order.
    pub const ALL: &[Self] = &[Self::Effects, Self::Ambience, Self::Music, Self::Speech, Self::Interface];
}

/// How a sound is played. By default it plays once, as it was recorded, and from no place in particular.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playback {
    /// Whose volume it shares.
    pub group: Group,
    /// What its samples are multiplied by, from 0 to 16.
    pub volume: f32,
    /// What its speed and its frequencies are multiplied by, from 1/16 to 16. 2 is an octave higher.
    pub pitch: f32,
    /// Where it comes from.
    pub position: Option<Point3<f64>>,
    /// Metres at which it can no longer be heard. It is at full volume within a tenth of this, and then falls by half
    /// as the distance doubles.
    pub range: f64,
    /// Whether it repeats, without a gap, until it is stopped.
    pub is_looped: bool,
    /// Seconds into the sound at which it starts.
    pub start: f64,
    /// Seconds that it takes to reach its volume.
    pub fade_in: f64,
}

impl Default for Playback {
    fn default() -> Self {
        Self {
            group: Group::Effects,
            volume: 1.0,
            pitch: 1.0,
            position: None,
            range: 50.0,
            is_looped: false,
            start: 0.0,
            fade_in: 0.0,
        }
    }
}

impl Playback {
    /// Once, from a point of the world.
    pub fn at(position: impl Into<Point3<f64>>) -> Self {
        Self { position: Some(position.into()), ..Self::default() }
    }

    /// Looped, in the music's group.
    pub fn music() -> Self {
        Self::default().looped().in_group(Group::Music)
    }

    /// Repeating until it is stopped.
    pub fn looped(self) -> Self {
        Self { is_looped: true, ..self }
    }

    /// Sharing this group's volume.
    pub fn in_group(self, group: Group) -> Self {
        Self { group, ..self }
    }

    /// With this [volume](field@Self::volume).
    pub fn with_volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// With this [pitch](field@Self::pitch).
    pub fn with_pitch(self, pitch: f32) -> Self {
        Self { pitch, ..self }
    }

    /// Heard up to so many metres away.
    pub fn with_range(self, range: f64) -> Self {
        Self { range, ..self }
    }

    /// From so many seconds into the sound.
    pub fn starting_at(self, start: f64) -> Self {
        Self { start, ..self }
    }

    /// Rising from silence over so many seconds.
    pub fn fading_in(self, fade_in: f64) -> Self {
        Self { fade_in, ..self }
    }
}
