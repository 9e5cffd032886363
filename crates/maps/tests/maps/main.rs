//! Small maps on a small survey.

mod formats;
mod untidy;

use upland_features::Feature;
use upland_formats::{Georeference, Source};
use upland_heightfield::{Heightfield, Layout, Terrain};
use upland_maps::{Error, Import, Map, MapSettings};

/// Metres along each side of the survey.
const SIDE: f64 = 1800.0;

fn place() -> Georeference {
    Georeference::centred([8.0, 47.0], [SIDE; 2]).unwrap()
}

fn lonlat(point: [f64; 2]) -> [f64; 2] {
    place().to_lonlat(point).unwrap()
}

/// With cells of 90 m.
fn survey(height: impl Fn(f64, f64) -> f64 + Sync) -> Terrain {
    let height = |column: u32, row: u32| height(f64::from(column) * 90.0, f64::from(row) * 90.0) as f32;
    Heightfield::from_fn(Layout::new(21, 21, [90.0; 2]).unwrap(), height).unwrap().into()
}

fn import_on(survey: &Terrain, bytes: impl AsRef<[u8]>, settings: &MapSettings) -> Result<Import, Error> {
    let map = Map::read(&Source::from_bytes(bytes.as_ref()), settings, &place())?;
    let sea_level = map.has_coast().then_some(0.5);
    Import::new(vec![map], survey, sea_level)
}

fn import(bytes: impl AsRef<[u8]>) -> Result<Import, Error> {
    import_on(&survey(|_, _| 100.0), bytes, &MapSettings::default())
}

fn features(import: &Import) -> Vec<&Feature> {
    import.features.iter().map(|imported| &imported.feature).collect()
}

type Tags = &'static [(&'static str, &'static str)];

/// An extract, whose ids count from 1.
#[derive(Default)]
struct Osm {
    /// In ten-millionths of a degree. One with no place is missing from the file.
    nodes: Vec<(Option<[i64; 2]>, Tags)>,
    ways: Vec<(Vec<i64>, Tags)>,
    relations: Vec<(Vec<(i64, &'static str)>, Tags)>,
}

impl Osm {
    fn node(&mut self, point: [f64; 2], tags: Tags) -> i64 {
        let place = point[0].is_finite().then(|| lonlat(point).map(|degrees| (degrees * 1e7).round() as i64));
        let known = self.nodes.iter().position(|node| place.is_some() && *node == (place, tags));
        known.unwrap_or_else(|| {
            self.nodes.push((place, tags));
            self.nodes.len() - 1
        }) as i64
            + 1
    }

    fn way(&mut self, points: &[[f64; 2]], tags: Tags) -> i64 {
        let nodes = points.iter().map(|&point| self.node(point, &[])).collect();
        self.ways.push((nodes, tags));
        self.ways.len() as i64
    }

    /// Its nodes, ways and relations as XML.
    fn sections(&self) -> [String; 3] {
        let tags = |tags: Tags| -> String {
            tags.iter().map(|(key, value)| format!("<tag k='{key}' v='{}'/>", value.replace('&', "&amp;"))).collect()
        };
        let nodes = (1..).zip(&self.nodes).filter_map(|(id, (place, own))| {
            let [lon, lat] = (*place)?.map(|steps| steps as f64 / 1e7);
            Some(format!("<node id='{id}' lat='{lat}' lon='{lon}'>{}</node>\n", tags(own)))
        });
        let ways = (1..).zip(&self.ways).map(|(id, (nodes, own))| {
            let nodes: String = nodes.iter().map(|node| format!("<nd ref='{node}'/>")).collect();
            format!("<way id='{id}'>{nodes}{}</way>\n", tags(own))
        });
        let relations = (1..).zip(&self.relations).map(|(id, (members, own))| {
            let members: String =
                members.iter().map(|(way, role)| format!("<member type='way' ref='{way}' role='{role}'/>")).collect();
            format!("<relation id='{id}'>{members}{}</relation>\n", tags(own))
        });
        [nodes.collect(), ways.collect(), relations.collect()]
    }

    fn xml(&self) -> String {
        format!("<?xml version='1.0'?>\n<osm version='0.6'>\n{}</osm>\n", self.sections().concat())
    }
}

fn square([x, z]: [f64; 2], side: f64) -> [[f64; 2]; 5] {
    [[x, z], [x + side, z], [x + side, z + side], [x, z + side], [x, z]]
}

/// One of most things, and two that are not wanted.
fn village() -> Osm {
    let mut osm = Osm::default();
    osm.node([900.0, 900.0], &[("place", "village"), ("name", "Brück & Tal")]);
    osm.way(&[[-5000.0, 900.0], [600.0, 900.0]], &[("highway", "primary"), ("lanes", "3")]);
    osm.way(&[[600.0, 900.0], [640.0, 900.0]], &[("highway", "track"), ("bridge", "yes"), ("surface", "dirt")]);
    osm.way(&[[640.0, 900.0], [900.0, 900.0]], &[("highway", "service"), ("tunnel", "yes"), ("width", "3,5 m")]);
    osm.way(&[[620.0, 100.0], [620.0, 1700.0]], &[("waterway", "stream")]);
    osm.way(&square([1000.0, 1000.0], 10.0), &[("building", "yes"), ("building:levels", "5"), ("roof:shape", "flat")]);
    osm.way(&square([100.0, 100.0], 200.0), &[("landuse", "forest"), ("barrier", "fence")]);
    osm.way(&[[100.0, 1500.0], [900.0, 1500.0]], &[("aerialway", "chair_lift")]);
    osm.way(&[[9000.0, 0.0], [9100.0, 0.0]], &[("highway", "primary")]);
    let north = osm.way(&[[1200.0, 400.0], [1200.0, 200.0], [1500.0, 200.0]], &[]);
    let south = osm.way(&[[1200.0, 400.0], [1500.0, 400.0], [1500.0, 200.0]], &[]);
    let island = osm.way(&square([1300.0, 280.0], 40.0), &[]);
    let members = vec![(north, "outer"), (south, "outer"), (island, "inner")];
    osm.relations.push((members, &[("type", "multipolygon"), ("natural", "water")]));
    osm
}
