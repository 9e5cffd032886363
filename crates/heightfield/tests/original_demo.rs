//! Each fault in the height query of the M3G demo that Upland grew from.

use upland_heightfield::{Heightfield, Layout, Subsampled};

fn map(cell: f64, height: impl FnMut(u32, u32) -> f32) -> Heightfield {
    Heightfield::from_fn(Layout::new(4, 4, [cell; 2]).unwrap(), height).unwrap()
}

#[test]
fn the_weights_sum_to_one() {
    assert!(
        [[0.1, 0.9], [0.9, 0.1], [1.999, 0.5], [2.001, 0.5]]
            .iter()
            .all(|&[x, z]| map(1.0, |_, _| 2.0).height_at(x, z) == Some(2.0))
    );
}

#[test]
fn samples_are_not_half_a_cell_off() {
    assert_eq!(map(1.0, |x, z| f32::from([x, z] == [1, 2])).height_at(1.0, 2.0), Some(1.0));
}

#[test]
fn no_corner_is_read_from_the_wrong_sample() {
    assert_eq!(map(1.0, |x, _| f32::from(x == 2)).height_at(0.9, 0.05), Some(0.0));
    assert_eq!(map(1.0, |x, z| f32::from([x, z] == [1, 1])).height_at(0.05, 0.9), Some(0.0));
}

#[test]
fn heights_do_not_depend_on_the_cell_size() {
    assert!([0.5, 2.0].iter().all(|&cell| map(cell, |x, _| x as f32).height_at(1.5 * cell, cell) == Some(1.5)));
}

#[test]
fn the_surface_is_the_drawn_triangles_and_not_bilinear() {
    assert_eq!(map(1.0, |x, z| f32::from(x + z == 1) * 4.0).height_at(0.5, 0.5), Some(4.0));
}

#[test]
fn the_border_is_ground_and_nothing_beyond_it_wraps_or_is_extrapolated() {
    let map = map(1.0, |x, z| (x + 10 * z) as f32);
    assert_eq!([map.height_at(0.0, 0.0), map.height_at(3.0, 3.0)], [Some(0.0), Some(33.0)]);
    assert!(
        [[-0.4, 1.0], [3.01, 1.0], [1.0, 4.0], [1.0, -1.0], [f64::NAN, 1.0]]
            .iter()
            .all(|&[x, z]| map.height_at(x, z).is_none())
    );
}

#[test]
fn the_callers_heights_are_neither_changed_nor_overflowed() {
    let heights = [3277.0, 8848.0, 40_000.0, -420.0];
    assert_eq!(Heightfield::from_slice(Layout::new(2, 2, [1.0; 2]).unwrap(), &heights).unwrap().heights(), heights);
}

#[test]
fn subsampling_uses_the_last_rows_and_columns() {
    let whole = Heightfield::from_fn(Layout::new(256, 256, [1.0; 2]).unwrap(), |x, z| (x + z) as f32).unwrap();
    let small = Heightfield::from_samples(&Subsampled::new(whole, 0.1).unwrap()).unwrap();
    assert_eq!(
        (small.layout().columns(), small.layout().extent(), small.height_at(255.0, 255.0)),
        (25, [255.0; 2], Some(510.0))
    );
}
