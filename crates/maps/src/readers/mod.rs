//! One reader for each kind of map file, and the choice among them.
//!
//! Each gives its elements to a `collector`, which keeps those that lie on the survey and that some rule wants.
//! No file is held whole, unless it is in UTF-16.

mod collector;
mod geojson;
mod gpx;
mod osm;
mod text;
mod xml;

use upland_formats::{Georeference, Source};

use crate::element::Element;
use crate::rules::Rules;
use crate::{Error, Format, MapSettings, Report};
use collector::Collector;
pub use geojson::read_outline;
use text::Text;

const OPENSTREETMAP: &str = "© OpenStreetMap contributors";

/// The elements that lie on the survey and that some rule wants.
pub(crate) fn read(
    source: &Source,
    settings: &MapSettings,
    rules: &Rules,
    survey: &Georeference,
) -> Result<(Vec<Element>, Report), Error> {
    let format = detect(source)?;
    let mut collector = Collector::new(format, rules, survey);
    let is_openstreetmap = match format {
        Format::OsmPbf => osm::read(&mut osm::Pbf::open(source)?, &mut collector).map(|()| true)?,
        Format::OsmXml => osm::read(&mut osm::Xml(Text::new(source, format)?), &mut collector).map(|()| true)?,
        Format::GeoJson => geojson::read(&Text::new(source, format)?, settings, &mut collector)?,
        Format::Gpx => gpx::read(&Text::new(source, format)?, &mut collector).map(|()| false)?,
    };
    let (elements, mut report) = collector.finish()?;
    let usual = is_openstreetmap.then(|| OPENSTREETMAP.into());
    report.credit = settings.credit.clone().filter(|credit| !credit.trim().is_empty()).or(usual);
    Ok((elements, report))
}

fn detect(source: &Source) -> Result<Format, Error> {
    const CONVERT: &str = "convert it with `ogr2ogr -t_srs EPSG:4326 OUT.geojson IN`";
    let unsupported = |what: &str, remedy| Err(Error::Unsupported { what: what.into(), remedy });
    let head = source.read_range(0, source.length().min(64)).map_err(upland_formats::Error::from)?;
    match head[..] {
        [] => return Err(upland_formats::Error::Empty.into()),
        [0, 0, _, _, ..] if head.windows(9).any(|name| name == b"OSMHeader") => return Ok(Format::OsmPbf),
        [b'B', b'Z', b'h', ..] => return unsupported("a bzip2 archive", "unpack it with `bunzip2`"),
        [b'P', b'K', 3, 4, ..] => return unsupported("a zip archive", "unpack it"),
        [0, 0, 0x27, 0x0a, ..] => return unsupported("a shapefile", CONVERT),
        [b'S', b'Q', b'L', b'i', b't', b'e', ..] => return unsupported("a GeoPackage", CONVERT),
        [0xff, 0xe0, ..] => return unsupported("an o5m file", "convert it with `osmium cat IN -o OUT.osm.pbf`"),
        _ => {}
    }
    let text = Text::head(source).to_lowercase();
    if text.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\x1e').starts_with(['{', '[']) {
        return Ok(Format::GeoJson);
    }
    let names = text
        .split('<')
        .skip(1)
        .map(|tag| tag.split(|letter: char| letter.is_whitespace() || "/>".contains(letter)).next());
    let root = names.flatten().map(|name| name.rsplit(':').next().unwrap_or(name));
    match root.into_iter().find(|name| ["osm", "gpx", "html", "kml", "osmchange"].contains(name)) {
        Some("osm") => Ok(Format::OsmXml),
        Some("gpx") => Ok(Format::Gpx),
        Some("html") => Err(upland_formats::Error::WebPage.into()),
        Some("kml") => unsupported("KML", CONVERT),
        Some(_) => unsupported("a list of changes", "apply it to an extract, with `osmium apply-changes`"),
        None => Err(Error::Unrecognised),
    }
}
