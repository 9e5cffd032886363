//! Voids that no value marks.

use upland_formats::{Encoding, Voids, Warning};

use crate::*;

#[test]
fn a_mask_or_an_alpha_band_marks_voids() {
    for name in ["mask-strips.tif", "mask-big-tiles.tif", "mask-beside.tif", "alpha.tif", "alpha-planes.tif"] {
        let mut folder = Folder::new().with("a.tif", gdal_file(name));
        if name == "mask-beside.tif" {
            folder = folder.with("a.tif.msk", gdal_file("mask-beside.tif.msk"));
        }
        let map = folder.open("a.tif").unwrap();
        // Without the mask, the value under it would be taken for a void too, but with a warning.
        assert_eq!((map.report().voids, &map.report().warnings[..]), (1, &[][..]), "{name}");
        assert_eq!(map.report().height_span, [-100.0, 422.0], "{name}");
        assert_eq!(map.files().len(), if name == "mask-beside.tif" { 2 } else { 1 });
    }
}

/// Three pixels by two, of which the first is transparent black.
fn with_a_clear_pixel([red, green, blue]: [u8; 3]) -> Folder {
    let mut bytes = Cursor::new(Vec::new());
    let pixel = |x, y| if x + y == 0 { [0; 4] } else { [red, green, blue, 255] }.into();
    image::RgbaImage::from_fn(3, 2, pixel).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    Folder::new().with("a.png", bytes.into_inner())
}

#[test]
fn transparent_pixels_of_coded_heights_are_voids() {
    for (encoding, colour) in [(Encoding::TerrainRgb, [1, 134, 210]), (Encoding::Terrarium, [128, 5, 0])] {
        let map = with_a_clear_pixel(colour).open_with("a.png", |options| options.encoding = Some(encoding)).unwrap();
        assert_eq!((map.report().voids, heights(&map)), (1, vec![5.0; 6]));
    }
}

#[test]
fn those_of_a_painted_picture_are_ground_unless_voids_are_asked_for_or_it_has_a_position() {
    let folder = with_a_clear_pixel([90; 3]);
    let painted = folder.open("a.png").unwrap();
    assert!(heights(&painted)[0] == 0.0 && painted.report().warnings.contains(&Warning::Transparent));
    let holed = folder.open_with("a.png", |options| options.voids = Some(Voids::Holes)).unwrap();
    let placed = folder.with("a.pgw", "5\n0\n0\n-5\n0\n0\n").open("a.png").unwrap();
    assert_eq!([painted, holed, placed].map(|map| map.report().voids), [0, 1, 1]);
}
