//! Footsteps: a thump and a shower of grains, once for the heel and once for the toe. After Cook, "Modeling Bill's
//! gait" (2002).

use super::signal::{Pass, Random, Signal, swell};

/// Each file has so many steps, of so many seconds each.
const TAKES: usize = 5;
const SECONDS: f32 = 0.4;

/// What a foot does to one kind of ground. Strengths are peaks.
pub(super) struct Tread {
    seed: u32,
    thump: f32,
    /// The hertz of the thump's notes, and the seconds that they ring for.
    body: (&'static [f32], f32),
    /// How many things snap or knock together, between which pitches, and for how many cycles each rings.
    grains: usize,
    grain_pitch: [f32; 2],
    grain_cycles: f32,
    crunch: f32,
    /// The strength and the hertz of the sole's rubbing.
    scuff: [f32; 2],
    /// Seconds over which the ground takes the weight, and then settles.
    attack: f32,
    decay: f32,
}

pub(super) const GRASS: Tread = Tread {
    seed: 200,
    thump: 0.3,
    body: (&[70.0, 115.0], 0.018),
    grains: 350,
    grain_pitch: [1500.0, 8000.0],
    grain_cycles: 1.0,
    crunch: 0.14,
    scuff: [0.13, 2600.0],
    attack: 0.03,
    decay: 0.05,
};

pub(super) const LEAVES: Tread =
    Tread { seed: 201, grains: 170, grain_pitch: [1100.0, 7500.0], grain_cycles: 1.8, crunch: 0.36, ..GRASS };

pub(super) const DIRT: Tread = Tread {
    seed: 202,
    thump: 0.42,
    body: (&[85.0, 140.0, 230.0], 0.014),
    grains: 110,
    grain_pitch: [700.0, 4500.0],
    crunch: 0.13,
    scuff: [0.14, 900.0],
    attack: 0.008,
    decay: 0.035,
    ..GRASS
};

pub(super) const SAND: Tread = Tread {
    seed: 203,
    thump: 0.2,
    grains: 1500,
    grain_pitch: [900.0, 6000.0],
    crunch: 0.1,
    scuff: [0.17, 1100.0],
    attack: 0.045,
    decay: 0.06,
    ..GRASS
};

pub(super) const GRAVEL: Tread = Tread {
    seed: 204,
    grains: 330,
    grain_pitch: [800.0, 6500.0],
    grain_cycles: 4.0,
    crunch: 0.45,
    scuff: [0.08, 1500.0],
    attack: 0.012,
    decay: 0.055,
    ..DIRT
};

pub(super) const ROCK: Tread = Tread {
    seed: 205,
    thump: 0.4,
    body: (&[120.0, 260.0, 540.0, 1150.0], 0.007),
    grains: 35,
    grain_pitch: [1500.0, 7000.0],
    grain_cycles: 2.0,
    crunch: 0.13,
    scuff: [0.27, 1700.0],
    attack: 0.002,
    decay: 0.014,
};

pub(super) const SNOW: Tread = Tread {
    seed: 206,
    thump: 0.16,
    grains: 380,
    grain_pitch: [350.0, 2400.0],
    grain_cycles: 2.5,
    crunch: 0.4,
    scuff: [0.06, 3500.0],
    attack: 0.07,
    decay: 0.045,
    ..GRASS
};

pub(super) const WOOD: Tread = Tread {
    seed: 207,
    thump: 0.55,
    body: (&[105.0, 185.0, 310.0, 470.0, 760.0], 0.03),
    crunch: 0.04,
    scuff: [0.16, 1200.0],
    ..ROCK
};

impl Tread {
    pub(super) fn takes(&self) -> Signal {
        let mut random = Random::new(self.seed);
        Signal::joined((0..TAKES).map(|_| self.step(&mut random)))
    }

    fn step(&self, random: &mut Random) -> Signal {
        const HEEL: f32 = 0.005;
        let toe = random.between(0.07, 0.11);
        let toe_weight = random.between(0.4, 0.7);
        let weight = |time: f32| {
            swell(time - HEEL, self.attack, self.decay) + toe_weight * swell(time - toe, self.attack, self.decay)
        };
        let mut thump = Signal::silence(SECONDS);
        for (start, strength) in [(HEEL, 1.0), (toe, 0.7 * toe_weight)] {
            for (&hertz, rank) in self.body.0.iter().zip(1_u8..) {
                let share = f32::from(rank).powf(-0.5);
                thump.add_ring(start, hertz * random.between(0.88, 1.12), self.body.1 * share, strength * share);
            }
        }
        let mut grains = Signal::silence(SECONDS);
        for _ in 0..self.grains * 2 {
            let start = random.between(0.0, SECONDS - 0.05);
            let hertz = random.pitch(self.grain_pitch);
            grains.add_ring(start, hertz, self.grain_cycles / hertz, weight(start) * random.strength(3));
        }
        let hertz = self.scuff[1] * random.between(0.85, 1.15);
        let scuff = Signal::noise(SECONDS, random).filtered(Pass::Band(0.7), |_| hertz).shaped(weight);
        thump.with_peak(self.thump).plus(&grains.with_peak(self.crunch)).plus(&scuff.with_peak(self.scuff[0])).limited()
    }
}

pub(super) fn wading() -> Signal {
    let mut random = Random::new(210);
    Signal::joined((0..TAKES).map(|_| {
        let hertz = random.between(700.0, 1100.0);
        let slosh = Signal::noise(SECONDS, &mut random).filtered(Pass::Band(0.8), |time| hertz + 5000.0 * time);
        let mut step = slosh.shaped(|time| swell(time, 0.04, 0.08)).with_peak(0.6);
        for _ in 0..70 {
            let start = random.between(0.02, 0.3);
            step.add_bubble(start, random.pitch([400.0, 4000.0]), random.strength(3) * (0.45 - start));
        }
        step.with_peak(0.5)
    }))
}

/// Something heavy, on earth.
pub(super) fn thud() -> Signal {
    let mut random = Random::new(220);
    let knock = Signal::noise(0.3, &mut random).filtered(Pass::Low, |_| 900.0);
    let mut thud = knock.shaped(|time| swell(time - 0.004, 0.002, 0.02)).with_peak(0.5);
    for (hertz, decay, strength) in [(78.0, 0.04, 1.0), (135.0, 0.025, 0.6), (240.0, 0.015, 0.4)] {
        thud.add_ring(0.004, hertz, decay, strength);
    }
    Signal::joined([thud.with_peak(0.75)])
}
