//! GeoJSON, one feature at a time. It may be in the system that an older `crs` member names.

use std::fmt;
use std::io::{BufReader, Read};

use glam::DVec2;
use serde::Deserializer;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use upland_formats::{Projector, Source};

use super::collector::Collector;
use super::text::Text;
use crate::element::{Shape, Tags};
use crate::geometry::Region;
use crate::{Error, Format, MapSettings, Skip};

type Line = Vec<[f64; 2]>;

/// Properties in which exporters of OpenStreetMap put an element's id.
const OSM_IDS: [&str; 3] = ["osm_way_id", "osm_id", "@id"];

/// Returns whether the data seems to be OpenStreetMap's.
pub(super) fn read(text: &Text, settings: &MapSettings, collector: &mut Collector) -> Result<bool, Error> {
    let projector = projector(text, settings.crs.as_deref())?;
    let mut is_openstreetmap = false;
    let mut number = 0;
    for_each_feature(text, &mut |feature| {
        number += 1;
        let mut geometry = Geometry::default();
        geometry.add(feature.get("geometry").unwrap_or(&feature))?;
        geometry.convert(projector.as_ref());
        if !collector.is_near(geometry.places().copied())? {
            collector.report.skip(if geometry.places().next().is_some() { Skip::OffSurvey } else { Skip::Incomplete });
            return Ok(());
        }
        let tags = tags(&feature["properties"]);
        let own_id = scalar(&feature["id"]);
        let osm_id = OSM_IDS.iter().find_map(|key| tags.get(key));
        is_openstreetmap |= osm_id.is_some() || own_id.as_ref().is_some_and(|id| id.starts_with("way/"));
        let id = osm_id.map(String::from).or(own_id).unwrap_or_else(|| number.to_string());
        let choice = match settings.kind {
            Some(kind) => collector.choose(&Tags::from_iter([kind.tag()])),
            None => collector.choose(&tags),
        };
        if !choice.makes_something() {
            collector.pass_over(&tags, choice);
            return Ok(());
        }
        let shape = geometry.shape(|place| collector.point(place));
        collector.keep(if id.contains('/') { id } else { format!("feature/{id}") }, tags, shape, choice)
    })?;
    Ok(is_openstreetmap)
}

/// The `[longitude, latitude]` of each corner of the largest polygon in a GeoJSON file, without its holes.
///
/// # Errors
///
/// If it is damaged, or has no polygon.
pub fn read_outline(source: &Source) -> Result<Vec<[f64; 2]>, Error> {
    if super::detect(source)? != Format::GeoJson {
        return Err(Error::NoOutline);
    }
    let text = Text::new(source, Format::GeoJson)?;
    let projector = projector(&text, None)?;
    let mut largest: Option<Region> = None;
    for_each_feature(&text, &mut |feature| {
        let mut geometry = Geometry::default();
        geometry.add(feature.get("geometry").unwrap_or(&feature))?;
        geometry.convert(projector.as_ref());
        let regions = geometry.shape(|place| Some(place.into())).regions;
        largest = largest.take().into_iter().chain(regions).max_by(|a, b| a.area().total_cmp(&b.area()));
        Ok(())
    })?;
    let outline = largest.filter(|region| region.outline.len() > 2).ok_or(Error::NoOutline)?.outline;
    Ok(outline.into_iter().map(Into::into).collect())
}

/// `None` for WGS 84. The file is read through once for it, since `crs` may come after the features.
fn projector(text: &Text, given: Option<&str>) -> Result<Option<Projector>, Error> {
    let mut stated = None;
    if given.is_none() {
        for_each_object(text, None, |object| {
            let properties = &object["crs"]["properties"];
            stated = stated.take().or(scalar(&properties["name"])).or(scalar(&properties["code"]));
            Ok(())
        })?;
    }
    let name = given.map(String::from).or(stated.as_deref().and_then(epsg_code).map(|code| format!("EPSG:{code}")));
    Ok(name.map(|name| Projector::new(&name.parse()?)).transpose()?)
}

/// From a name such as `urn:ogc:def:crs:EPSG::25831`. It is `None` for WGS 84.
fn epsg_code(name: &str) -> Option<&str> {
    // A compound system lists its parts after commas, with the horizontal one first.
    let horizontal = name.split(',').nth(1).unwrap_or(name);
    match horizontal.rsplit([':', '/']).next()? {
        "CRS84" | "CRS84h" => None,
        "CRS83" => Some("4269"),
        "CRS27" => Some("4267"),
        code => Some(code),
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(flag) => Some(if *flag { "yes" } else { "no" }.into()),
        _ => None,
    }
}

fn tags(properties: &Value) -> Tags {
    let mut tags = Tags::default();
    let nested = ["tags", "other_tags"].map(|key| &properties[key]);
    for (key, value) in [properties].into_iter().chain(nested).filter_map(Value::as_object).flatten() {
        scalar(value).filter(|_| key != "other_tags").inspect(|value| tags.push(key, value));
    }
    // GDAL packs the tags that have no column into `"key"=>"value","key"=>"value"`.
    let packed = properties["other_tags"].as_str().unwrap_or_default().trim_matches('"');
    packed.split("\",\"").filter_map(|pair| pair.split_once("\"=>\"")).for_each(|(key, value)| tags.push(key, value));
    tags
}

#[derive(Default)]
struct Geometry {
    points: Line,
    lines: Vec<Line>,
    polygons: Vec<Vec<Line>>,
}

fn list<T>(value: &Value, item: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    value.as_array()?.iter().map(item).collect()
}

impl Geometry {
    fn add(&mut self, geometry: &Value) -> Result<(), Error> {
        let position = |value: &Value| Some([value[0].as_f64()?, value[1].as_f64()?]);
        let line = |value: &Value| list(value, position);
        let lines = |value: &Value| list(value, line);
        let coordinates = &geometry["coordinates"];
        let kind = geometry["type"].as_str().unwrap_or_default();
        let added = match &*kind.to_lowercase() {
            _ if geometry.is_null() || coordinates.as_array().is_some_and(Vec::is_empty) => Some(()),
            "point" => position(coordinates).map(|point| self.points.push(point)),
            "multipoint" => line(coordinates).map(|points| self.points.extend(points)),
            "linestring" => line(coordinates).map(|line| self.lines.push(line)),
            "multilinestring" => lines(coordinates).map(|lines| self.lines.extend(lines)),
            "polygon" => lines(coordinates).map(|rings| self.polygons.push(rings)),
            "multipolygon" => list(coordinates, lines).map(|polygons| self.polygons.extend(polygons)),
            "geometrycollection" => {
                return geometry["geometries"].as_array().into_iter().flatten().try_for_each(|part| self.add(part));
            }
            _ => {
                let remedy = "convert it with `ogr2ogr OUT.geojson IN`";
                return Err(Error::Unsupported { what: "JSON that is not GeoJSON".into(), remedy });
            }
        };
        added.ok_or_else(|| Error::damaged(Format::GeoJson, format!("a {kind} has coordinates of the wrong shape")))
    }

    fn places(&self) -> impl Iterator<Item = &[f64; 2]> {
        self.points.iter().chain(self.lines.iter().chain(self.polygons.iter().flatten()).flatten())
    }

    /// To longitude and latitude.
    fn convert(&mut self, projector: Option<&Projector>) {
        let Some(projector) = projector else { return };
        for line in self.lines.iter_mut().chain(self.polygons.iter_mut().flatten()).chain([&mut self.points]) {
            *line = line.iter().filter_map(|&position| projector.to_lonlat(position)).collect();
        }
    }

    fn shape(&self, point: impl Fn([f64; 2]) -> Option<DVec2>) -> Shape {
        let project = |line: &Line| line.iter().filter_map(|&place| point(place)).collect::<Vec<_>>();
        let lines: Vec<_> = self.lines.iter().map(project).collect();
        let polygons = self.polygons.iter().filter_map(|rings| rings.split_first());
        let polygons =
            polygons.map(|(outline, holes)| Region::new(project(outline), holes.iter().map(project).collect()));
        let loops = lines.iter().filter(|line| line.len() > 3 && line.first() == line.last());
        let regions = polygons.chain(loops.map(|line| Region::new(line.clone(), Vec::new()))).collect();
        Shape { points: project(&self.points), lines, regions, ..Shape::default() }
    }
}

type Each<'a> = &'a mut dyn FnMut(Value) -> Result<(), Error>;

/// Visits the features of collections, and lone features and geometries.
fn for_each_feature(text: &Text, each: Each) -> Result<(), Error> {
    let each = std::cell::RefCell::new(each);
    for_each_object(text, Some(&mut |feature| each.borrow_mut()(feature)), |object| match object.get("features") {
        Some(_) => Ok(()),
        None => each.borrow_mut()(object),
    })
}

/// Visits each outermost object with its `features` emptied, having given those to `features` one by one.
fn for_each_object(
    text: &Text,
    features: Option<Each>,
    mut each: impl FnMut(Value) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(Unseparated(text.reader())));
    let mut stream = Stream { features, failure: None };
    while json.end().is_err() {
        let object = json.deserialize_any(&mut stream);
        each(object.map_err(|error| stream.failure.take().unwrap_or_else(|| refusal(&error)))?)?;
    }
    Ok(())
}

/// Reads a space for the record separator that stands before each object of a GeoJSON sequence (RFC 8142).
struct Unseparated<R>(R);

impl<R: Read> Read for Unseparated<R> {
    fn read(&mut self, bytes: &mut [u8]) -> std::io::Result<usize> {
        let length = self.0.read(bytes)?;
        bytes[..length].iter_mut().filter(|byte| **byte == 0x1e).for_each(|byte| *byte = b' ');
        Ok(length)
    }
}

fn refusal(error: &serde_json::Error) -> Error {
    match error.to_string() {
        cause if cause.starts_with("invalid unicode") => {
            Error::Unsupported { what: "GeoJSON in an older encoding".into(), remedy: "save it as UTF-8" }
        }
        cause => Error::damaged(Format::GeoJson, cause),
    }
}

struct Stream<'a> {
    features: Option<Each<'a>>,
    /// Why a visit stopped the parser.
    failure: Option<Error>,
}

impl<'de> DeserializeSeed<'de> for &mut Stream<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for &mut Stream<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a GeoJSON object, or a list of features")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some(key) = members.next_key::<String>()? {
            let value = if key == "features" { members.next_value_seed(&mut *self)? } else { members.next_value()? };
            object.insert(key, value);
        }
        Ok(object.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        match &mut self.features {
            None => while list.next_element::<IgnoredAny>()?.is_some() {},
            Some(each) => {
                while let Some(feature) = list.next_element()? {
                    if let Err(error) = each(feature) {
                        self.failure = Some(error);
                        return Err(de::Error::custom("stopped"));
                    }
                }
            }
        }
        Ok(serde_json::json!({ "features": [] }))
    }
}
