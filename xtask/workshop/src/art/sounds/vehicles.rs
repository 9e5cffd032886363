//! An engine and its tyres, as loops.

use std::f32::consts::TAU;

use super::signal::{Pass, RATE, Random, Signal, wander};

const SECONDS: f32 = 2.0;

/// Four cylinders fire this often in a second at 3,000 revolutions a minute.
const FIRINGS: f32 = 100.0;

/// Each cylinder's pulse is a little stronger or later than the others', which gives the engine its growl.
const CYLINDERS: [[f32; 2]; 4] = [[1.0, 0.0], [0.62, 0.09], [0.88, -0.03], [0.7, 0.06]];

/// At 3,000 rpm. Each firing rings the exhaust, and lets out a puff of noise. `load` is from 0 to 1.
pub(super) fn engine(load: f32) -> Signal {
    let mut random = Random::new(900);
    let mut pulses = Signal::silence(SECONDS);
    let mut puffs = Signal::silence(SECONDS);
    for (firing, [strength, lag]) in (0..(SECONDS * FIRINGS) as u32).zip(CYLINDERS.into_iter().cycle()) {
        let start = (firing as f32 + 1.0 + lag + random.between(-0.015, 0.015)) / FIRINGS;
        let strength = strength * random.between(0.85, 1.0);
        for [hertz, decay, share] in [[105.0, 0.012, 1.0], [235.0, 0.007, 0.7], [480.0, 0.004, 0.2 + 0.4 * load]] {
            pulses.add_ring(start, hertz, decay, strength * share);
        }
        pulses.add_ring(start, 1150.0, 0.0015, strength * 0.35 * load);
        puffs.add(start, 0.008, |time| strength * (-time / 0.002).exp() * random.between(-1.0, 1.0));
    }
    let rasp = puffs.filtered(Pass::Band(0.8), |_| 1400.0).with_rms(0.02 + 0.05 * load);
    pulses
        .with_rms(0.25 + 0.25 * load)
        .plus(&rasp)
        .limited()
        .filtered(Pass::Low, |_| 1200.0 + 2600.0 * load)
        .with_rms(0.2)
}

/// Rubber that sticks and slips on asphalt.
pub(super) fn squeal() -> Signal {
    let mut random = Random::new(901);
    let mut sum = Signal::noise(SECONDS, &mut random).filtered(Pass::Band(2.0), |_| 1300.0).with_rms(0.25);
    for [hertz, strength] in [[870.0, 1.0], [1010.0, 0.6], [1760.0, 0.3]] {
        let waver = wander(SECONDS, 24, &mut random);
        let swell = wander(SECONDS, 16, &mut random);
        sum.add(0.0, SECONDS - 0.5 / RATE, |time| {
            strength * swell(time) * (TAU * hertz * time + 40.0 * waver(time)).sin()
        });
    }
    sum.with_rms(0.15)
}

/// Tyres on loose stones.
pub(super) fn gravel() -> Signal {
    let mut random = Random::new(902);
    let mut stones = Signal::silence(SECONDS);
    for _ in 0..2400 {
        let hertz = random.pitch([500.0, 5000.0]);
        stones.add_ring(random.between(0.0, SECONDS), hertz, 1.2 / hertz, random.strength(5));
    }
    let rumble = Signal::noise(SECONDS, &mut random).filtered(Pass::Low, |_| 220.0).with_rms(0.11);
    stones.with_rms(0.09).plus(&rumble).limited()
}

/// Tyres on asphalt, and the air going by.
pub(super) fn road() -> Signal {
    let noise = Signal::noise(SECONDS, &mut Random::new(903));
    let hum = noise.filtered(Pass::Low, |_| 160.0).with_rms(0.1);
    noise.filtered(Pass::Band(0.9), |_| 750.0).filtered(Pass::Low, |_| 1500.0).with_rms(0.09).plus(&hum)
}
