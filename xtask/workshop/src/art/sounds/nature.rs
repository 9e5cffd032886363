//! Wind, water and fire, after Farnell, "Designing Sound" (2010). A `channel` is 1 or 2; both share their gusts.

use super::signal::{Pass, Random, Signal, swell, wander};

pub(super) fn wind(channel: u32) -> Signal {
    const SECONDS: f32 = 16.0;
    let gust = wander(SECONDS, 9, &mut Random::new(10));
    let mut random = Random::new(10 + channel);
    let flutter = wander(SECONDS, 40, &mut random);
    let noise = Signal::noise(SECONDS, &mut random);
    let rumble = noise.filtered(Pass::Band(0.8), |_| 90.0).filtered(Pass::Low, |_| 200.0);
    let rush = noise.filtered(Pass::Band(0.9), |time| 220.0 + 420.0 * gust(time));
    let rush = rush.filtered(Pass::Low, |time| 900.0 + 1500.0 * gust(time));
    let whistle = noise.filtered(Pass::Band(22.0), |time| 480.0 + 420.0 * gust(time) + 50.0 * flutter(time));
    rush.with_rms(1.0)
        .plus(&rumble.with_rms(0.5))
        .plus(&whistle.shaped(|time| gust(time).powi(3)).with_rms(0.15))
        .shaped(|time| (0.35 + gust(time)) * (0.85 + 0.3 * flutter(time)))
        .with_rms(0.14)
        .limited()
}

pub(super) fn leaves(channel: u32) -> Signal {
    const SECONDS: f32 = 9.0;
    let gust = wander(SECONDS, 6, &mut Random::new(20));
    let mut random = Random::new(20 + channel);
    let hiss = Signal::noise(SECONDS, &mut random).filtered(Pass::Band(0.5), |time| 1500.0 + 1300.0 * gust(time));
    let mut taps = Signal::silence(SECONDS);
    for _ in 0..14_000 {
        taps.add_ring(random.between(0.0, SECONDS), random.pitch([1800.0, 7500.0]), 0.0004, random.strength(3));
    }
    hiss.with_rms(1.0)
        .plus(&taps.shaped(&gust).with_rms(0.6))
        .filtered(Pass::Low, |_| 7000.0)
        .shaped(|time| 0.3 + gust(time))
        .with_rms(0.1)
        .limited()
}

pub(super) fn rain(channel: u32) -> Signal {
    const SECONDS: f32 = 6.0;
    let mut random = Random::new(30 + channel);
    let noise = Signal::noise(SECONDS, &mut random);
    let mut drops = Signal::silence(SECONDS);
    for _ in 0..6000 {
        let hertz = random.pitch([700.0, 8000.0]);
        drops.add_ring(random.between(0.0, SECONDS), hertz, 1.0 / hertz, random.strength(8));
    }
    for _ in 0..50 {
        drops.add_bubble(random.between(0.0, SECONDS), random.pitch([1500.0, 5000.0]), 0.25 * random.strength(2));
    }
    drops
        .with_rms(0.8)
        .plus(&noise.filtered(Pass::Band(0.35), |_| 2200.0).with_rms(1.0))
        .plus(&noise.filtered(Pass::Band(0.5), |_| 300.0).with_rms(0.4))
        .filtered(Pass::Low, |_| 8500.0)
        .with_rms(0.11)
        .limited()
}

pub(super) fn stream() -> Signal {
    const SECONDS: f32 = 9.0;
    let mut random = Random::new(40);
    let mut bubbles = Signal::silence(SECONDS);
    for _ in 0..9000 {
        let hertz = random.pitch([450.0, 6000.0]);
        bubbles.add_bubble(random.between(0.0, SECONDS), hertz, random.strength(6) * (500.0 / hertz).powf(0.4));
    }
    for _ in 0..70 {
        bubbles.add_bubble(random.between(0.0, SECONDS), random.pitch([220.0, 600.0]), 0.6 * random.strength(2));
    }
    let surge = wander(SECONDS, 50, &mut random);
    let rush = Signal::noise(SECONDS, &mut random).filtered(Pass::Band(0.45), |time| 900.0 + 500.0 * surge(time));
    bubbles.with_rms(1.0).plus(&rush.shaped(|time| 0.7 + 0.5 * surge(time)).with_rms(0.6)).with_rms(0.13).limited()
}

pub(super) fn surf() -> Signal {
    const SECONDS: f32 = 20.0;
    /// When each wave begins to rise, and its height.
    const WAVES: [[f32; 2]; 3] = [[0.3, 1.0], [7.6, 0.65], [13.2, 0.85]];
    let waves = |delay: f32, attack: f32, decay: f32| {
        move |time: f32| {
            let of =
                |[start, height]: [f32; 2]| height * swell((time - start - delay).rem_euclid(SECONDS), attack, decay);
            WAVES.map(of).iter().sum::<f32>()
        }
    };
    let breaking = waves(0.0, 1.7, 1.3);
    let washing = waves(1.1, 1.3, 2.0);
    let mut random = Random::new(50);
    let roar = Signal::noise(SECONDS, &mut random).filtered(Pass::Low, |time| 260.0 + 1300.0 * breaking(time).powi(2));
    let mut foam =
        Signal::noise(SECONDS, &mut random).filtered(Pass::Band(0.5), |time| 4200.0 - 2000.0 * washing(time));
    for _ in 0..7000 {
        foam.add_bubble(random.between(0.0, SECONDS), random.pitch([1500.0, 7000.0]), 0.5 * random.strength(5));
    }
    let foam = foam.filtered(Pass::Low, |_| 6500.0).shaped(|time| 0.06 + washing(time));
    roar.shaped(|time| 0.45 + breaking(time)).with_rms(1.0).plus(&foam.with_rms(0.45)).with_rms(0.13).limited()
}

pub(super) fn fire() -> Signal {
    const SECONDS: f32 = 9.0;
    let mut random = Random::new(60);
    let lick = wander(SECONDS, 60, &mut random);
    let sizzle = wander(SECONDS, 30, &mut random);
    let noise = Signal::noise(SECONDS, &mut random);
    let roar = noise.filtered(Pass::Band(0.7), |time| 80.0 + 90.0 * lick(time)).filtered(Pass::Low, |_| 500.0);
    let hiss = noise.filtered(Pass::Band(0.6), |_| 4500.0).shaped(|time| 0.2 + sizzle(time).powi(3));
    let mut crackles = Signal::silence(SECONDS);
    // They come in runs, as a split travels along the grain.
    for _ in 0..130 {
        let mut start = random.between(0.0, SECONDS);
        let strength = 0.04 + random.strength(5);
        for _ in 0..random.between(1.0, 5.0) as usize {
            for _ in 0..5 {
                let hertz = random.pitch([700.0, 8000.0]);
                crackles.add_ring(start, hertz, random.between(1.0, 4.0) / hertz, strength * random.between(-1.0, 1.0));
            }
            start += random.between(0.004, 0.05);
        }
    }
    let roar = roar.shaped(|time| 0.5 + lick(time)).with_rms(0.07);
    roar.plus(&hiss.with_rms(0.008)).plus(&crackles.with_peak(1.0)).limited()
}

/// A slap, the note of the hollow as it closes, and falling drops.
pub(super) fn splash() -> Signal {
    const SECONDS: f32 = 1.3;
    let mut random = Random::new(70);
    let spray = Signal::noise(SECONDS, &mut random).filtered(Pass::Band(0.5), |time| 1100.0 + 3000.0 * time.min(0.6));
    let mut splash = spray.shaped(|time| swell(time, 0.008, 0.05) + 0.45 * swell(time - 0.08, 0.1, 0.2)).with_peak(1.0);
    splash.add_bubble(0.06, 210.0, 0.55);
    splash.add_bubble(0.11, 340.0, 0.3);
    for _ in 0..220 {
        let start = 0.05 + 1.0 * random.strength(2);
        splash.add_bubble(start, random.pitch([600.0, 5000.0]), 0.3 * random.strength(3) * (1.15 - start));
    }
    Signal::joined([splash.with_peak(0.75)])
}
