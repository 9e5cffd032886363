//! Seeded noise. It is written here because stored worlds depend on every digit of it.

/// Smooth random values over the plane, the same on every platform and in every version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Noise(u64);

/// Eight directions round the circle.
const GRADIENTS: [[f32; 2]; 8] = [
    [1.39, 0.57],
    [0.57, 1.39],
    [-0.57, 1.39],
    [-1.39, 0.57],
    [-1.39, -0.57],
    [-0.57, -1.39],
    [0.57, -1.39],
    [1.39, -0.57],
];

impl Noise {
    /// The noise for a seed.
    pub fn new(seed: u32) -> Self {
        Self(0).variant(seed)
    }

    /// Another noise, unrelated to this one.
    pub fn variant(self, number: u32) -> Self {
        Self(self.bits([number.into(), -1]))
    }

    /// A value from about −1 to 1, with features about 1 apart.
    #[inline]
    pub fn at(self, x: f64, z: f64) -> f32 {
        let cell = [x, z].map(|at| (at as i64).wrapping_sub(i64::from(at < 0.0)));
        let (s, t) = ((x - cell[0] as f64) as f32, (z - cell[1] as f64) as f32);
        let corner = |east: i64, south: i64| {
            let [along_x, along_z] =
                GRADIENTS[(self.rough_bits([cell[0].wrapping_add(east), cell[1].wrapping_add(south)]) >> 61) as usize];
            along_x * (s - east as f32) + along_z * (t - south as f32)
        };
        let [across, down] = [s, t].map(|t| t * t * t * (t * (t * 6.0 - 15.0) + 10.0));
        let [a, b, c, d] = [corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1)];
        let (north, south) = (a + (b - a) * across, c + (d - c) * across);
        north + (south - north) * down
    }

    /// The sum of `octaves` of noise, each about twice as fine and half as strong as the last.
    #[inline]
    pub fn layered(self, mut x: f64, mut z: f64, octaves: u32) -> f32 {
        let (mut total, mut strength) = (0.0, 0.75);
        for _ in 0..octaves.min(24) {
            total += strength * self.at(x, z);
            // Turning each octave hides the grid.
            (x, z, strength) = (1.6 * x - 1.3 * z + 5.3, 1.3 * x + 1.6 * z + 2.9, strength * 0.5);
        }
        total
    }

    /// Four unrelated values from 0 up to 1, for a cell of a grid.
    #[inline]
    pub fn draws(self, cell: [i64; 2]) -> [f32; 4] {
        let bits = self.bits(cell);
        [0, 16, 32, 48].map(|shift| f32::from((bits >> shift) as u16) / 65536.0)
    }

    /// Only its top bits are well mixed.
    #[inline]
    fn rough_bits(self, [x, z]: [i64; 2]) -> u64 {
        let sum =
            (x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ (z as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f) ^ self.0;
        (sum ^ sum >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
    }

    #[inline]
    fn bits(self, cell: [i64; 2]) -> u64 {
        let bits = self.rough_bits(cell);
        let bits = (bits ^ bits >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        bits ^ bits >> 32
    }
}

/// 0 up to `from`, 1 beyond `to`, and smooth between. They may be given in either order.
#[inline]
pub(crate) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
