//! Variety that depends only on a place.

use glam::DVec2;

/// From 0 up to 1, for a cell of a grid. Each `variant` is unrelated to the others. It mixes as SplitMix64 does.
pub(crate) fn draw([column, row]: [i64; 2], variant: u64) -> f64 {
    let mut bits = (column as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        ^ (row as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f)
        ^ variant.wrapping_add(1).wrapping_mul(0x1656_67b1_9e37_79f9);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 40) as f64 / f64::from(1 << 24)
}

/// The same for a point of the map, to the nearest decimetre.
pub(crate) fn draw_at(point: DVec2, variant: u64) -> f64 {
    draw(point.to_array().map(|metres| (metres * 10.0).round() as i64), variant)
}
