//! Samples, and the few ways in which they are made and shaped. Whatever passes a signal's end comes round to its
//! start, so every signal loops without a seam.

use std::f32::consts::{PI, TAU};

use upland_world::Noise;

/// Hertz.
pub(super) const RATE: f32 = 32_000.0;

pub(super) struct Random {
    noise: Noise,
    count: i64,
}

impl Random {
    pub(super) fn new(seed: u32) -> Self {
        Self { noise: Noise::new(seed), count: 0 }
    }

    pub(super) fn between(&mut self, least: f32, most: f32) -> f32 {
        self.count += 1;
        let [coarse, fine, ..] = self.noise.draws([self.count, 0]);
        least + (most - least) * (coarse + fine / 65_536.0)
    }

    /// As likely to be in one octave as in another.
    pub(super) fn pitch(&mut self, [least, most]: [f32; 2]) -> f32 {
        self.between(least.ln(), most.ln()).exp()
    }

    /// Up to 1, and mostly far less, as the loudness of drops and crackles is.
    pub(super) fn strength(&mut self, power: i32) -> f32 {
        self.between(0.0, 1.0).powi(power)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Pass {
    Low,
    /// With this Q.
    Band(f32),
}

#[derive(Clone)]
pub(super) struct Signal(pub(super) Vec<f32>);

impl Signal {
    pub(super) fn silence(seconds: f32) -> Self {
        Self(vec![0.0; (seconds * RATE).round() as usize])
    }

    pub(super) fn noise(seconds: f32, random: &mut Random) -> Self {
        Self(Self::silence(seconds).0.iter().map(|_| random.between(-1.0, 1.0)).collect())
    }

    /// Through Simper's state-variable filter, at the `hertz` for each time.
    pub(super) fn filtered(&self, pass: Pass, hertz: impl Fn(f32) -> f32) -> Self {
        let damping = if let Pass::Band(q) = pass { q.recip() } else { 1.4 };
        let mut state = [0.0; 2];
        let mut output = self.clone();
        // The first round leaves the filter as the loop's end would.
        for (at, input) in self.0.iter().enumerate().cycle().take(2 * self.0.len()) {
            let gain = (PI * (hertz(at as f32 / RATE) / RATE).min(0.45)).tan();
            let band = (state[0] + gain * (input - state[1])) / (1.0 + gain * (gain + damping));
            let low = state[1] + gain * band;
            state = [2.0 * band - state[0], 2.0 * low - state[1]];
            output.0[at] = if let Pass::Low = pass { low } else { band };
        }
        output
    }

    /// Multiplied by the `volume` for each time.
    pub(super) fn shaped(mut self, volume: impl Fn(f32) -> f32) -> Self {
        self.0.iter_mut().enumerate().for_each(|(at, sample)| *sample *= volume(at as f32 / RATE));
        self
    }

    pub(super) fn with_rms(self, rms: f32) -> Self {
        let own = (self.0.iter().map(|sample| sample * sample).sum::<f32>() / self.0.len() as f32).sqrt();
        self.shaped(|_| rms / own.max(1e-12))
    }

    pub(super) fn with_peak(self, peak: f32) -> Self {
        let own = self.0.iter().fold(1e-12_f32, |most, sample| most.max(sample.abs()));
        self.shaped(|_| peak / own)
    }

    /// With peaks rounded off short of full scale.
    pub(super) fn limited(self) -> Self {
        Self(self.0.iter().map(|sample| 0.8 * (sample / 0.8).tanh()).collect())
    }

    pub(super) fn plus(mut self, other: &Self) -> Self {
        self.0.iter_mut().zip(&other.0).for_each(|(sample, other)| *sample += other);
        self
    }

    /// Adds what `sample` gives for each time from 0 to `seconds`, beginning at `start`.
    pub(super) fn add(&mut self, start: f32, seconds: f32, mut sample: impl FnMut(f32) -> f32) {
        let length = self.0.len();
        for at in 0..(seconds * RATE) as usize {
            self.0[((start * RATE) as usize + at) % length] += sample(at as f32 / RATE);
        }
    }

    /// Adds the ring of something struck, which falls by 1/e in `decay` seconds.
    pub(super) fn add_ring(&mut self, start: f32, hertz: f32, decay: f32, strength: f32) {
        // If all began upwards, a shower of them would add up to a rumble.
        let strength = if hertz.to_bits().is_multiple_of(2) { strength } else { -strength };
        self.add(start, 7.0 * decay, |time| strength * (TAU * hertz * time).sin() * (-time / decay).exp());
    }

    /// Adds a bubble, whose note rises as it nears the surface: van den Doel, "Physically based models for liquid
    /// sounds" (2005).
    pub(super) fn add_bubble(&mut self, start: f32, hertz: f32, strength: f32) {
        let damping = 0.043 * hertz + 0.0014 * hertz.powf(1.5);
        self.add(start, 6.0 / damping, |time| {
            let cycles = hertz * time * (1.0 + 0.05 * damping * time);
            strength * (TAU * cycles).sin() * (-damping * time).exp() * (time * 2000.0).min(1.0)
        });
    }

    /// With the scattered echoes of a wood, which fall by 1/e in `decay` seconds.
    pub(super) fn echoing(&self, share: f32, decay: f32, random: &mut Random) -> Self {
        const ECHOES: usize = 120;
        let mut output = self.clone();
        for _ in 0..ECHOES {
            let delay = random.between(0.015, 4.0 * decay);
            let strength = random.between(-1.0, 1.0) * share * (-delay / decay).exp() * 5.0 / (ECHOES as f32).sqrt();
            let later = output.0.iter_mut().skip((delay * RATE) as usize);
            later.zip(&self.0).for_each(|(sample, earlier)| *sample += earlier * strength);
        }
        output
    }

    /// One after another, each falling silent by its end.
    pub(super) fn joined(takes: impl IntoIterator<Item = Self>) -> Self {
        let closed = |take: Self| {
            let seconds = take.0.len() as f32 / RATE;
            take.shaped(|time| (time / 0.003).min((seconds - time) / 0.05).min(1.0)).0
        };
        Self(takes.into_iter().flat_map(closed).collect())
    }
}

/// A smooth wander between about 0 and 1 that repeats over `period` seconds, and swings up to `swings` times in them.
pub(super) fn wander(period: f32, swings: u16, random: &mut Random) -> impl Fn(f32) -> f32 + use<> {
    let waves: Vec<[f32; 2]> = (2..=swings).map(|count| [count.into(), random.between(0.0, TAU)]).collect();
    let scale = 0.3 / waves.iter().map(|[count, _]| count.powi(-2)).sum::<f32>().sqrt();
    move |time| {
        let sum: f32 = waves.iter().map(|[count, phase]| (TAU * count * time / period + phase).sin() / count).sum();
        0.5 + 0.5 * (2.0 * scale * sum).tanh()
    }
}

/// 0 until time 0, rising to 1 at `attack`, and then falling by 1/e every `decay` seconds.
pub(super) fn swell(time: f32, attack: f32, decay: f32) -> f32 {
    if time < attack { (time.max(0.0) / attack * PI / 2.0).sin().powi(2) } else { ((attack - time) / decay).exp() }
}
