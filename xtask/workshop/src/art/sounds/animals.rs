//! Birds and crickets, as whistles that glide.

use std::f32::consts::{PI, TAU};

use super::signal::{RATE, Random, Signal, wander};

/// Seconds that each song is given.
const SONG: f32 = 3.0;

/// Whistles one note after another.
struct Singer {
    song: Signal,
    time: f32,
    /// Hertz by which a note wavers, and how often in a second.
    trill: [f32; 2],
}

impl Singer {
    fn new(seconds: f32) -> Self {
        Self { song: Signal::silence(seconds), time: 0.03, trill: [0.0; 2] }
    }

    /// It glides through three pitches, and is followed by a `rest`.
    fn note(&mut self, [first, middle, last]: [f32; 3], seconds: f32, strength: f32, rest: f32) {
        let [depth, rate] = self.trill;
        let mut phase = 0.0_f32;
        self.song.add(self.time, seconds, |time| {
            let share = time / seconds;
            let arch = (4.0 * middle - 2.0 * (first + last)) * share * (1.0 - share);
            let hertz = first + (last - first) * share + arch + depth * (TAU * rate * time).sin();
            phase = (phase + TAU * hertz / RATE) % TAU;
            strength * (PI * share).sin().max(0.0).powf(0.8) * (phase.sin() + 0.05 * (2.0 * phase).sin())
        });
        self.time += seconds + rest;
    }

    fn in_a_wood(self, random: &mut Random) -> Signal {
        self.song.echoing(0.22, 0.13, random).with_peak(0.55)
    }
}

/// Six songs.
pub(super) fn birds() -> Signal {
    let mut random = Random::new(100);
    let songs = [chaffinch, great_tit, blackbird, chiffchaff, wren, blackbird].map(|sing| {
        let mut singer = Singer::new(SONG);
        sing(&mut singer, &mut random);
        singer.in_a_wood(&mut random)
    });
    Signal::joined(songs)
}

/// Three falling runs and a flourish.
fn chaffinch(singer: &mut Singer, random: &mut Random) {
    let runs = [
        (6, [6400.0, 4900.0, 4300.0], 0.06),
        (5, [3600.0, 5000.0, 3500.0], 0.07),
        (6, [4200.0, 2900.0, 2500.0], 0.045),
    ];
    for (count, pitches, seconds) in runs {
        for _ in 0..count {
            let waver = random.between(0.98, 1.02);
            singer.note(pitches.map(|hertz| hertz * waver), seconds, (0.35 + singer.time).min(1.0), 0.035);
        }
    }
    singer.note([2800.0, 4300.0, 5600.0], 0.09, 0.9, 0.02);
    singer.trill = [350.0, 90.0];
    singer.note([5200.0, 3700.0, 2700.0], 0.2, 1.0, 0.0);
}

fn great_tit(singer: &mut Singer, random: &mut Random) {
    for _ in 0..5 {
        singer.note([5300.0, 5050.0, 5000.0], 0.11, random.between(0.6, 0.8), 0.05);
        singer.note([3750.0, 3600.0, 3550.0], 0.14, random.between(0.85, 1.0), 0.11);
    }
}

/// Low fluting, never twice the same, and a twitter to end.
fn blackbird(singer: &mut Singer, random: &mut Random) {
    while singer.time < 1.4 {
        let hertz = random.pitch([1600.0, 2800.0]);
        singer.trill = [random.strength(2) * 220.0, random.between(25.0, 60.0)];
        let pitches = [0; 3].map(|_| hertz * random.between(0.86, 1.16));
        singer.note(pitches, random.between(0.1, 0.3), random.between(0.6, 1.0), random.between(0.02, 0.08));
    }
    singer.trill = [500.0, 110.0];
    for _ in 0..5 {
        singer.note([0; 3].map(|_| random.pitch([4200.0, 7000.0])), random.between(0.04, 0.09), 0.25, 0.025);
    }
}

fn chiffchaff(singer: &mut Singer, random: &mut Random) {
    for hertz in [4700.0, 3900.0, 4700.0, 4200.0, 3800.0, 4750.0, 3900.0] {
        singer.note([hertz * 1.45, hertz * 1.05, hertz], 0.04, 0.6, -0.012);
        singer.note([hertz * 1.03, hertz * 0.93, hertz * 0.95], 0.075, random.between(0.8, 1.0), 0.22);
    }
}

/// Quick trills.
fn wren(singer: &mut Singer, random: &mut Random) {
    while singer.time < 1.9 {
        let pitches = [0; 3].map(|_| random.pitch([3600.0, 7200.0]));
        let seconds = random.between(0.022, 0.06);
        let strength = random.between(0.5, 1.0);
        (0..(0.22 / seconds) as usize).for_each(|_| singer.note(pitches, seconds, strength, 0.018));
        singer.time += 0.04;
    }
}

/// A tawny owl's hoot, pause and quaver.
pub(super) fn owl() -> Signal {
    let mut singer = Singer::new(4.5);
    singer.note([700.0, 860.0, 740.0], 0.7, 1.0, 1.3);
    singer.note([680.0, 760.0, 700.0], 0.09, 0.5, 0.35);
    singer.trill = [28.0, 13.0];
    singer.note([720.0, 860.0, 700.0], 1.3, 0.9, 0.0);
    Signal::joined([singer.in_a_wood(&mut Random::new(110))])
}

/// A few near by, each with its own note and beat, and a haze of far ones.
pub(super) fn crickets(channel: u32) -> Signal {
    const SECONDS: f32 = 7.0;
    const PULSE: f32 = 0.019;
    let mut random = Random::new(120 + channel);
    let mut chorus = Signal::silence(SECONDS);
    for cricket in 0..14_u8 {
        let hertz = random.between(4100.0, 5000.0);
        let chirps = random.between(13.0, 24.0).floor();
        let first = random.between(0.0, SECONDS);
        let mood = wander(SECONDS, 4, &mut random);
        for chirp in 0..chirps as u8 {
            let start = first + f32::from(chirp) * SECONDS / chirps + random.between(0.0, 0.02);
            let strength = (0.4 + mood(start)) / (1.0 + f32::from(cricket));
            for pulse in 0..3 + cricket % 2 {
                chorus.add(start + f32::from(pulse) * 0.033, PULSE, |time| {
                    strength * (PI * time / PULSE).sin().powi(2) * (TAU * hertz * time * (1.0 - time)).sin()
                });
            }
        }
    }
    chorus.with_rms(0.07).limited()
}
