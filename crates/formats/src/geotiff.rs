//! GeoTIFF's tags and keys, and GDAL's.

use ::tiff::tags::Tag;

use crate::geo::{Placing, System, parse_projection};
use crate::tiff::{Decoder, failed};
use crate::{Error, HeightUnit};

const GDAL_METADATA: u16 = 42112;

/// Key numbers, from the GeoTIFF specification.
const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const ANGULAR_UNIT: u16 = 2054;
const PROJECTED_SYSTEM: u16 = 3072;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

const WEB_MERCATOR: [u16; 3] = [3857, 3785, 3587];

/// EPSG's height systems in US survey feet, and in feet.
const HEIGHTS_IN_US_FEET: [u16; 3] = [5702, 6360, 6358];
const HEIGHTS_IN_FEET: [u16; 3] = [8228, 8050, 5754];

pub(crate) struct GeoTags {
    pub(crate) placing: Option<Placing>,
    pub(crate) nodata: Option<f64>,
    pub(crate) scale: f64,
    pub(crate) offset: f64,
    /// In metres.
    pub(crate) height_unit: Option<f64>,
}

impl GeoTags {
    pub(crate) fn read(decoder: &mut Decoder) -> Result<Self, Error> {
        let mut text = |tag| {
            Ok::<_, Error>(
                decoder.find_tag(tag).map_err(failed)?.and_then(|value| value.into_string().ok()).unwrap_or_default(),
            )
        };
        let (nodata, metadata, citation) =
            (text(Tag::GdalNodata)?, text(Tag::Unknown(GDAL_METADATA))?, text(Tag::GeoAsciiParamsTag)?);
        let directory = decoder.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag).map_err(failed)?.unwrap_or_default();
        let mut numbers = |tag| {
            Ok::<_, Error>(
                decoder.find_tag(tag).map_err(failed)?.and_then(|value| value.into_f64_vec().ok()).unwrap_or_default(),
            )
        };
        let keys = Keys { directory, numbers: numbers(Tag::GeoDoubleParamsTag)? };

        let corner_and_step = match (
            &numbers(Tag::ModelPixelScaleTag)?[..],
            &numbers(Tag::ModelTiepointTag)?[..],
            &numbers(Tag::ModelTransformationTag)?[..],
        ) {
            (&[x, y, ..], &[column, row, _, east, north, ..], _) => {
                Some(([east - column * x, north + row * y], [x, -y]))
            }
            // A turned grid keeps its own axes, and takes only their lengths.
            (_, _, &[xx, xy, _, east, yx, yy, _, north, ..]) => {
                Some(([east, north], [xx.hypot(yx).copysign(xx), xy.hypot(yy).copysign(yy)]))
            }
            (&[x, y, ..], _, _) => Some(([0.0; 2], [x, -y])),
            _ => None,
        };
        let (system, per_unit) = (keys.system(&citation), keys.degrees_per_unit());
        let placing = corner_and_step.filter(|(_, step)| !step.contains(&0.0)).map(|(corner, step)| {
            let to_middle = if keys.code(RASTER_TYPE) == Some(2) { 0.0 } else { 0.5 };
            let per_unit = if system == System::Degrees { per_unit } else { 1.0 };
            Placing {
                origin: [0, 1].map(|axis| (corner[axis] + step[axis] * to_middle) * per_unit),
                step: step.map(|step| step * per_unit),
                system,
            }
        });
        let number = |role| item(&metadata, role).and_then(|text| text.parse::<f64>().ok());
        Ok(Self {
            placing,
            nodata: nodata.trim_matches(['\0', ' ']).replace(',', ".").parse().ok(),
            scale: number("scale").unwrap_or(1.0),
            offset: number("offset").unwrap_or(0.0),
            height_unit: keys.height_unit().or_else(|| item(&metadata, "unittype").and_then(unit_named)),
        })
    }
}

/// The first band's item with this role, in GDAL's XML.
fn item<'a>(metadata: &'a str, role: &str) -> Option<&'a str> {
    let items = metadata.split("<Item").filter_map(|item| item.split_once('>'));
    let mut matching = items.filter(|(attributes, _)| {
        attributes.contains(&format!("role=\"{role}\"")) && attributes.contains("sample=\"0\"")
    });
    matching.next().and_then(|(_, rest)| rest.split('<').next()).map(str::trim)
}

fn unit_named(name: &str) -> Option<f64> {
    match &*name.to_lowercase().replace([' ', '_', '-'], "") {
        "m" | "metre" | "metres" | "meter" | "meters" => Some(1.0),
        "dm" => Some(0.1),
        "cm" => Some(0.01),
        "mm" => Some(0.001),
        "ft" | "foot" | "feet" => Some(HeightUnit::Feet.metres()),
        "usft" | "ftus" | "footus" | "ussurveyfoot" | "ussurveyfeet" => Some(HeightUnit::UsFeet.metres()),
        _ => None,
    }
}

fn unit_coded(code: u16) -> Option<f64> {
    match code {
        9001 => Some(1.0),
        9002 => Some(HeightUnit::Feet.metres()),
        9003 => Some(HeightUnit::UsFeet.metres()),
        9036 => Some(1000.0),
        _ => None,
    }
}

struct Keys {
    /// A header of four, then for each key: its number, the tag that holds it, a count and a value or index.
    directory: Vec<u16>,
    numbers: Vec<f64>,
}

impl Keys {
    fn find(&self, key: u16) -> Option<&[u16; 4]> {
        self.directory.as_chunks().0.iter().skip(1).find(|entry| entry[0] == key)
    }

    fn code(&self, key: u16) -> Option<u16> {
        self.find(key).filter(|entry| entry[1] == 0).map(|entry| entry[3])
    }

    fn system(&self, citation: &str) -> System {
        let (projected, (cited, _)) = (self.code(PROJECTED_SYSTEM), parse_projection(citation));
        let size = self.find(LINEAR_UNIT_SIZE).and_then(|entry| self.numbers.get(usize::from(entry[3])).copied());
        let unit = self.code(LINEAR_UNIT).and_then(unit_coded).or(size);
        let is_named = |names: &[&str]| names.iter().any(|name| citation.contains(name));
        match self.code(MODEL_TYPE) {
            Some(2) => System::Degrees,
            _ if projected.is_some_and(|code| WEB_MERCATOR.contains(&code)) || cited == System::WebMercator => {
                System::WebMercator
            }
            _ if unit.is_some() => System::Projected(unit.unwrap_or(1.0)),
            _ if cited != System::Unknown => cited,
            // Newer files give only an EPSG code and its name, which ends with any unit but the metre.
            _ if is_named(&["(ftUS)", "Feet", "Foot_US"]) => System::Projected(HeightUnit::UsFeet.metres()),
            _ if is_named(&["(ft)"]) => System::Projected(HeightUnit::Feet.metres()),
            _ if projected.is_some() => System::Projected(projected.map_or(1.0, crate::epsg::metres_per_unit)),
            None if self.code(GEOGRAPHIC_SYSTEM).is_some() => System::Degrees,
            _ => System::Unknown,
        }
    }

    fn degrees_per_unit(&self) -> f64 {
        match self.code(ANGULAR_UNIT) {
            Some(9101) => 1f64.to_degrees(),
            Some(9103) => 1.0 / 60.0,
            Some(9104) => 1.0 / 3600.0,
            Some(9105) => 0.9,
            _ => 1.0,
        }
    }

    fn height_unit(&self) -> Option<f64> {
        self.code(VERTICAL_UNIT).and_then(unit_coded).or_else(|| match self.code(VERTICAL_SYSTEM)? {
            code if HEIGHTS_IN_US_FEET.contains(&code) => Some(HeightUnit::UsFeet.metres()),
            code if HEIGHTS_IN_FEET.contains(&code) => Some(HeightUnit::Feet.metres()),
            0 | 32767 => None,
            _ => Some(1.0),
        })
    }
}
