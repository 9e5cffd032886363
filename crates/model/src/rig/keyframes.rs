//! A value that changes with time, as glTF's samplers and M3G's `KeyframeSequence` give it.

use nalgebra::{Quaternion, UnitQuaternion, Vector3, Vector4};

use crate::Error;

/// What lies between two keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// The first, until the second is due.
    Step,
    /// A straight line, or the shorter arc for rotations.
    Linear,
    /// A cubic Hermite curve, with a slope into and out of each key.
    Cubic,
}

/// What [`Keyframes`] can hold: a value of up to four numbers.
pub trait Animatable: Copy {
    /// Its numbers, and then zeros.
    fn to_parts(self) -> Vector4<f64>;

    /// The value that is nearest to having these numbers.
    fn from_parts(parts: Vector4<f64>) -> Self;

    /// `share` of the way to another.
    fn mix(self, other: Self, share: f64) -> Self {
        Self::from_parts(self.to_parts().lerp(&other.to_parts(), share))
    }

    /// The same value, written with the numbers that are nearest to another's. A rotation has two sets.
    fn nearest_to(self, _other: Self) -> Self {
        self
    }
}

macro_rules! animatable {
    ($($number:ty),*) => {$(
        impl Animatable for $number {
            fn to_parts(self) -> Vector4<f64> {
                Vector4::new(self, 0.0, 0.0, 0.0).cast()
            }

            fn from_parts(parts: Vector4<f64>) -> Self {
                parts.cast::<$number>().x
            }
        }

        impl Animatable for Vector3<$number> {
            fn to_parts(self) -> Vector4<f64> {
                self.push(0.0).cast()
            }

            fn from_parts(parts: Vector4<f64>) -> Self {
                parts.xyz().cast()
            }
        }

        impl Animatable for UnitQuaternion<$number> {
            fn to_parts(self) -> Vector4<f64> {
                self.coords.cast()
            }

            fn from_parts(parts: Vector4<f64>) -> Self {
                Self::new_unchecked(Quaternion::from(parts.try_normalize(1e-12).unwrap_or(Vector4::w()).cast()))
            }

            fn mix(self, other: Self, share: f64) -> Self {
                Self::from_parts(slerp(self.to_parts(), other.nearest_to(self).to_parts(), share))
            }

            fn nearest_to(self, other: Self) -> Self {
                if self.coords.dot(&other.coords) < 0.0 { Self::new_unchecked(-self.into_inner()) } else { self }
            }
        }
    )*};
}

animatable!(f32, f64);

/// Not normalised.
fn slerp(from: Vector4<f64>, to: Vector4<f64>, share: f64) -> Vector4<f64> {
    let angle = from.dot(&to).min(1.0).acos();
    if angle < 1e-3 { from.lerp(&to, share) } else { from * (angle * (1.0 - share)).sin() + to * (angle * share).sin() }
}

/// Values at times, in seconds. Before the first and after the last, the value holds.
///
/// ```
/// use upland_model::Keyframes;
///
/// let fade = Keyframes::linear([(1.0, 0.0), (3.0, 1.0)])?;
/// assert_eq!([0.0, 2.0, 9.0].map(|time| fade.sample(time)), [0.0, 0.5, 1.0]);
/// # Ok::<(), upland_model::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Keyframes<T> {
    interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<T>,
    slopes: Vec<[Vector4<f64>; 2]>,
}

impl<T: Animatable> Keyframes<T> {
    /// Each value holds until the next. This and the other ways to make one fail if there are no keys, their times
    /// are out of order, or a number is not finite. Two keys at one time make a jump.
    pub fn step(keys: impl IntoIterator<Item = (f32, T)>) -> Result<Self, Error> {
        Self::new(Interpolation::Step, keys, Vec::new())
    }

    /// Straight from key to key.
    pub fn linear(keys: impl IntoIterator<Item = (f32, T)>) -> Result<Self, Error> {
        Self::new(Interpolation::Linear, keys, Vec::new())
    }

    /// A curve with given slopes into and out of each key, in [parts](Animatable::to_parts) a second.
    pub fn cubic(keys: impl IntoIterator<Item = (f32, T)>, slopes: Vec<[Vector4<f64>; 2]>) -> Result<Self, Error> {
        Self::new(Interpolation::Cubic, keys, slopes)
    }

    /// A Catmull-Rom curve through the keys, which starts and ends at rest.
    pub fn smooth(keys: impl IntoIterator<Item = (f32, T)>) -> Result<Self, Error> {
        let Self { times, mut values, .. } = Self::linear(keys)?;
        let mut slopes = vec![[Vector4::zeros(); 2]; times.len()];
        (1..values.len()).for_each(|key| values[key] = values[key].nearest_to(values[key - 1]));
        for key in (1..times.len() - 1).filter(|key| times[key + 1] > times[key - 1]) {
            let change = values[key + 1].to_parts() - values[key - 1].to_parts();
            slopes[key] = [change / f64::from(times[key + 1] - times[key - 1]); 2];
        }
        Self::cubic(times.into_iter().zip(values), slopes)
    }

    fn new(
        interpolation: Interpolation,
        keys: impl IntoIterator<Item = (f32, T)>,
        slopes: Vec<[Vector4<f64>; 2]>,
    ) -> Result<Self, Error> {
        let (times, values): (Vec<f32>, Vec<T>) = keys.into_iter().unzip();
        if times.is_empty() {
            return Err(Error::NoKeys);
        }
        if interpolation == Interpolation::Cubic && slopes.len() != times.len() {
            return Err(Error::Count { what: "pairs of slopes", found: slopes.len(), expected: times.len() });
        }
        let is_finite = |parts: &Vector4<f64>| parts.iter().all(|part| part.is_finite());
        let is_sound = |key: usize| {
            times[key].is_finite()
                && is_finite(&values[key].to_parts())
                && slopes.get(key).is_none_or(|pair| pair.iter().all(is_finite))
        };
        if let Some(key) = (0..times.len()).find(|&key| !is_sound(key)) {
            return Err(Error::NotFinite(format!("key {key} of a track")));
        }
        if let Some(key) = (1..times.len()).find(|&key| times[key] < times[key - 1]) {
            return Err(Error::TimeOrder { key, time: times[key], before: times[key - 1] });
        }
        Ok(Self { interpolation, times, values, slopes })
    }

    /// What lies between its keys.
    pub fn interpolation(&self) -> Interpolation {
        self.interpolation
    }

    /// Of its keys, in order.
    pub fn times(&self) -> &[f32] {
        &self.times
    }

    /// At each of those.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Into and out of each key, if it is cubic.
    pub fn slopes(&self) -> &[[Vector4<f64>; 2]] {
        &self.slopes
    }

    /// The time of its last key.
    pub fn end(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    /// Its value at a time.
    pub fn sample(&self, time: f32) -> T {
        let next = self.times.partition_point(|&own| own <= time);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return self.values[key];
        }
        let span = f64::from(self.times[next]) - f64::from(self.times[key]);
        let share = (f64::from(time) - f64::from(self.times[key])) / span;
        if self.interpolation == Interpolation::Linear {
            return self.values[key].mix(self.values[next], share);
        }
        let eased = share * share * (3.0 - 2.0 * share);
        let leaving = self.slopes[key][1] * (span * share * (1.0 - share) * (1.0 - share));
        let arriving = self.slopes[next][0] * (span * share * share * (share - 1.0));
        T::from_parts(self.values[key].to_parts().lerp(&self.values[next].to_parts(), eased) + leaving + arriving)
    }

    pub(super) fn is_constant(&self) -> bool {
        self.values.iter().all(|value| value.to_parts() == self.values[0].to_parts())
            && self.slopes.as_flattened().iter().all(|slope| *slope == Vector4::zeros())
    }
}

impl Keyframes<Vector3<f32>> {
    /// With `factor` times each value, plus `drift` for each second.
    pub fn scaled(&self, factor: f32, drift: Vector3<f32>) -> Self {
        let values = self.times.iter().zip(&self.values).map(|(&time, value)| value * factor + drift * time);
        let slopes = self.slopes.iter().map(|pair| pair.map(|slope| slope * f64::from(factor) + drift.to_parts()));
        Self { values: values.collect(), slopes: slopes.collect(), ..self.clone() }
    }
}
