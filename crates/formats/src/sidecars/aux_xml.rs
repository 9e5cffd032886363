//! GDAL's `.aux.xml`, which holds whatever the heightmap's own format could not.

use serde::Deserialize;

use crate::geo::metadata::{CORNER, Metadata, Placing, Scaling};

#[derive(Deserialize)]
struct Dataset {
    #[serde(rename = "SRS")]
    system: Option<String>,
    #[serde(rename = "GeoTransform")]
    transform: Option<String>,
    #[serde(rename = "PAMRasterBand", default)]
    bands: Vec<Band>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Band {
    #[serde(rename = "@band")]
    number: u32,
    no_data_value: Option<f64>,
    scale: Option<f64>,
    offset: Option<f64>,
    unit_type: Option<String>,
}

/// What it says of the first band, and that band's nodata value. `None` if it is damaged.
pub(super) fn parse(text: &str) -> Option<(Metadata, Option<f64>)> {
    let dataset: Dataset = quick_xml::de::from_str(text).ok()?;
    let band = dataset.bands.into_iter().find(|band| band.number == 1).unwrap_or_default();
    let is_given = |text: &String| !text.trim().is_empty();
    let mut metadata = dataset.system.filter(is_given).map(|text| Metadata::from_definition(&text)).unwrap_or_default();
    if let Some(text) = dataset.transform.filter(is_given) {
        let numbers: Vec<f64> = text.split(',').map(|field| field.trim().parse().ok()).collect::<Option<_>>()?;
        let [x, across_x, down_x, y, across_y, down_y] = numbers.try_into().ok()?;
        // GDAL's transform for a picture that has none.
        if [x, across_x, down_x, y, across_y, down_y] != [0.0, 1.0, 0.0, 0.0, 0.0, 1.0] {
            metadata.placing = Some(Placing::new([x, y], CORNER, [across_x, across_y], [down_x, down_y])?);
        }
    }
    metadata.scaling = Scaling::stated(band.scale, band.offset);
    metadata.unit_name = band.unit_type.filter(is_given);
    Some((metadata, band.no_data_value))
}
