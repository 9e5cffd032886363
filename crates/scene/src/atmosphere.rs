//! The colours of the sun and the sky, from how air scatters light.
//!
//! This is single scattering by molecules and aerosols, with ozone, as in Hillaire, "A Scalable and Production Ready Sky
//! and Atmosphere Rendering Technique" (2020). It is worked out for a few directions only, which shaders blend between.
//! Light that has been scattered more than once is a fitted glow from all round.

use std::f32::consts::PI;

use nalgebra::Vector3;

/// Red, green and blue.
type Rgb = Vector3<f32>;

/// Kilometres.
const EARTH_RADIUS: f32 = 6371.0;
const AIR_DEPTH: f32 = 80.0;
const EYE: Vector3<f32> = Vector3::new(0.0, EARTH_RADIUS + 0.3, 0.0);

/// Per kilometre, where each is densest.
const RAYLEIGH: Rgb = Rgb::new(5.8e-3, 13.5e-3, 33.1e-3);
const MIE: f32 = 9e-3;
const OZONE: Rgb = Rgb::new(1.04e-3, 3.0e-3, 0.14e-3);

/// How much aerosols scatter onwards, from 0 to 1.
const FORWARDNESS: f32 = 0.7;

/// The sun above the air, and the sky's gain, in the units that shaders take.
const SUN: f32 = 2.6;
const SKY: f32 = 11.0;

/// The brightness of the horizon at noon, and the most by which the eye makes up for a dimmer one.
const NOON_HORIZON: f32 = 0.66;
const MOST_GAIN: f32 = 7.0;

/// A clear sky, as an eye that has got used to it sees it.
pub(crate) struct Sky {
    pub(crate) sunlight: Rgb,
    pub(crate) zenith: Rgb,
    /// At 18° up.
    pub(crate) belt: Rgb,
    /// Across from the sun, and what is added towards it.
    pub(crate) horizon: Rgb,
    pub(crate) glow: Rgb,
}

impl Sky {
    /// `height` is the sine of the sun's elevation.
    pub(crate) fn under_sun(height: f32) -> Self {
        let sun = towards(height.clamp(-1.0, 1.0).asin().to_degrees(), 0.0);
        let seen = |elevation, azimuth| radiance(towards(elevation, azimuth), sun) * SKY;
        let horizon = seen(4.0, 110.0);
        let gain = (NOON_HORIZON / horizon.dot(&Rgb::new(0.3, 0.55, 0.15)).max(1e-6)).powf(0.6).min(MOST_GAIN);
        // The last sunlight would be too red and too dim to show the land.
        let lifted = towards(sun.y.asin().to_degrees().max(0.0).hypot(4.5), 0.0);
        let deeper = Rgb::new(0.95, 1.15, 1.3) * gain;
        // A photo of a low sun is warmer than the light was, and people expect that.
        let warmer = Rgb::new(1.12, 0.92, 0.82).lerp(&Rgb::new(1.0, 0.72, 0.55), (gain - 1.0).clamp(0.0, 1.0)) * gain;
        Self {
            sunlight: transmittance(EYE, lifted) * SUN * gain.min(2.1),
            zenith: seen(65.0, 110.0).component_mul(&deeper),
            belt: seen(18.0, 60.0) * gain,
            horizon: horizon.component_mul(&warmer),
            glow: (seen(4.0, 18.0) - horizon).component_mul(&warmer).component_mul(&Rgb::new(1.15, 1.0, 0.6)),
        }
    }
}

/// From degrees up, and degrees round from the sun.
fn towards(elevation: f32, azimuth: f32) -> Vector3<f32> {
    let (up, level) = elevation.to_radians().sin_cos();
    Vector3::new(level * azimuth.to_radians().cos(), up, level * azimuth.to_radians().sin())
}

/// What a kilometre of air does at one point.
struct Air {
    rayleigh: Rgb,
    mie: f32,
    extinction: Rgb,
}

impl Air {
    fn at(point: Vector3<f32>) -> Self {
        let altitude = (point.norm() - EARTH_RADIUS).max(0.0);
        let rayleigh = RAYLEIGH * (-altitude / 8.0).exp();
        let mie = MIE * (-altitude / 1.2).exp();
        let ozone = OZONE * (1.0 - (altitude - 25.0).abs() / 15.0).max(0.0);
        Self { rayleigh, mie, extinction: rayleigh.add_scalar(1.1 * mie) + ozone }
    }
}

/// The middle and the length of each step out to space. They lengthen as the air thins.
fn steps(from: Vector3<f32>, way: Vector3<f32>, count: u8) -> impl Iterator<Item = (Vector3<f32>, f32)> {
    let along = from.dot(&way);
    let length = (along * along - from.norm_squared() + (EARTH_RADIUS + AIR_DEPTH).powi(2)).max(0.0).sqrt() - along;
    (0..count).map(move |step| {
        let [near, far] = [step, step + 1].map(|at| (f32::from(at) / f32::from(count)).powi(2) * length);
        (from + way * near.midpoint(far), far - near)
    })
}

/// The share of the sun's light that reaches a point.
fn transmittance(point: Vector3<f32>, sun: Vector3<f32>) -> Rgb {
    let along = point.dot(&sun);
    if along < 0.0 && point.norm_squared() - along * along < EARTH_RADIUS.powi(2) {
        return Rgb::zeros();
    }
    let depth: Rgb = steps(point, sun, 10).map(|(middle, length)| Air::at(middle).extinction * length).sum();
    depth.map(|depth| (-depth).exp())
}

fn radiance(way: Vector3<f32>, sun: Vector3<f32>) -> Rgb {
    let cosine = way.dot(&sun);
    let rayleigh_phase = 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
    let spread = 1.0 + FORWARDNESS * FORWARDNESS - 2.0 * FORWARDNESS * cosine;
    let mie_phase = (1.0 - FORWARDNESS * FORWARDNESS) / (4.0 * PI * spread.powf(1.5));
    let aloft = transmittance(Vector3::y() * (EARTH_RADIUS + 25.0), towards(sun.y.max(0.0).asin().to_degrees(), 0.0));
    let rescattered =
        aloft.component_mul(&Rgb::new(0.0275, 0.04, 0.06)) * ((sun.y + 0.16) / 0.6).clamp(0.0, 1.0).powf(1.6);
    let mut clear = Rgb::repeat(1.0);
    let mut light = Rgb::zeros();
    for (middle, length) in steps(EYE, way, 20) {
        let Air { rayleigh, mie, extinction } = Air::at(middle);
        let direct = transmittance(middle, sun).component_mul(&(rayleigh * rayleigh_phase).add_scalar(mie * mie_phase));
        let scattered = direct + rescattered.component_mul(&rayleigh.add_scalar(mie));
        let passes = extinction.map(|extinction| (-extinction * length).exp());
        let reach = passes.zip_map(&extinction, |passes, extinction| (1.0 - passes) / extinction);
        light += clear.component_mul(&scattered).component_mul(&reach);
        clear.component_mul_assign(&passes);
    }
    light
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noon_is_blue_overhead_and_sunset_is_red_towards_the_sun() {
        let [noon, sunset, night] = [0.8, 0.02, -0.5].map(Sky::under_sun);
        assert!(noon.zenith.z > 4.0 * noon.zenith.x && noon.sunlight.x < 1.4 * noon.sunlight.z);
        assert!(sunset.glow.x > 4.0 * sunset.glow.z && sunset.sunlight.x > 4.0 * sunset.sunlight.z);
        assert!(sunset.zenith.z > sunset.zenith.x);
        assert_eq!(night.horizon, Rgb::zeros());
    }

    #[test]
    fn every_height_of_the_sun_gives_light_that_is_finite_and_not_negative() {
        for sky in (-100..=100).map(|step| Sky::under_sun(step as f32 / 100.0)) {
            let colors = [sky.sunlight, sky.zenith, sky.belt, sky.horizon, sky.horizon + sky.glow];
            assert!(colors.iter().flatten().all(|part| (0.0..10.0).contains(part)), "{colors:?}");
        }
    }
}
