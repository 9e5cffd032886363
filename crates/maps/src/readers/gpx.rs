//! GPX: tracks and routes become trails, and waypoints names.

use super::collector::{Collector, MAX_POINTS};
use super::text::Text;
use super::xml::{self, Piece};
use crate::element::{Shape, Tags};
use crate::{Error, Skip};

/// Bytes of a name that are gathered.
const MAX_NAME: usize = 1024;

#[derive(Default)]
struct Journey {
    name: String,
    /// Its segments.
    lines: Vec<Vec<[f64; 2]>>,
    points: usize,
}

pub(super) fn read(text: &Text, collector: &mut Collector) -> Result<(), Error> {
    let mut journey = Journey::default();
    let mut open: Vec<Vec<u8>> = Vec::new();
    let mut count = 0;
    xml::visit(text, |piece| {
        match piece {
            Piece::Open(name, attributes) => {
                if matches!(name, b"trk" | b"rte" | b"wpt") {
                    journey = Journey::default();
                }
                if matches!(name, b"trk" | b"trkseg" | b"rte" | b"wpt") {
                    journey.lines.push(Vec::new());
                }
                if let (b"trkpt" | b"rtept" | b"wpt", Some(line)) = (name, journey.lines.last_mut()) {
                    let place = [attributes.number("lon")?, attributes.number("lat")?];
                    // A receiver with no fix writes zeros.
                    if place != [0.0; 2] {
                        line.push(place);
                        journey.points += 1;
                    }
                }
                open.push(name.into());
            }
            Piece::Text(text) => {
                if let [_, owner, name] = &open[..]
                    && name == b"name"
                    && matches!(&owner[..], b"trk" | b"rte" | b"wpt")
                    && journey.name.len() < MAX_NAME
                {
                    journey.name += text;
                }
            }
            Piece::Close(name) => {
                open.pop();
                if matches!(name, b"trk" | b"rte" | b"wpt") {
                    count += 1;
                    keep(std::mem::take(&mut journey), name == b"wpt", count, collector)?;
                }
            }
        }
        if journey.points > MAX_POINTS { Err(Error::TooLarge(MAX_POINTS)) } else { Ok(()) }
    })
}

fn keep(journey: Journey, is_waypoint: bool, number: usize, collector: &mut Collector) -> Result<(), Error> {
    if !collector.is_near(journey.lines.iter().flatten().copied())? {
        collector.report.skip(if journey.points == 0 { Skip::Incomplete } else { Skip::OffSurvey });
        return Ok(());
    }
    let project = |line: &Vec<[f64; 2]>| line.iter().filter_map(|&place| collector.point(place)).collect::<Vec<_>>();
    let lines: Vec<_> = journey.lines.iter().map(project).collect();
    let (tag, shape) = match is_waypoint {
        true => (("place", "locality"), Shape { points: lines.concat(), ..Shape::default() }),
        false => (("highway", "path"), Shape { lines, is_trail: true, ..Shape::default() }),
    };
    let tags = Tags::from_iter([tag, ("name", &journey.name)]);
    let choice = collector.choose(&tags);
    if !choice.makes_something() && is_waypoint {
        collector.pass_over(&tags, choice);
        return Ok(());
    }
    collector.keep(format!("feature/{number}"), tags, shape, choice)
}
