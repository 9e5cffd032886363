//! From a file's numbers to metres, across the map and up. Each guess is noted in the report.

use std::mem::discriminant;

use upland_heightfield::Layout;

use crate::geo::metadata::Placing;
use crate::geo::system::{Axes, Body};
use crate::grid::decoded::{Decoded, Meaning};
use crate::{Assumption, CoordinateSystem, Error, MapUnit, Options, Report, Scaling, Warning};

/// The default height range, as a share of the map's width.
const DEFAULT_RELIEF: f64 = 0.15;

/// No ground on Earth is higher, even in feet, while fractions of 16 bits mostly reach past it.
const HIGHEST_ELEVATION: f32 = 30_000.0;

/// The system of a map's positions, as far as the options, the file or a guess can tell.
pub(super) fn system(decoded: &Decoded, options: &Options, report: &mut Report) -> Option<CoordinateSystem> {
    let placing = decoded.metadata.placing?;
    match (options.map_unit, &decoded.metadata.system) {
        (Some(unit), stated) => {
            let given = CoordinateSystem::in_unit(unit, body(decoded));
            let is_same_kind = |stated: &&CoordinateSystem| discriminant(&stated.axes) == discriminant(&given.axes);
            let proj = stated.as_ref().filter(is_same_kind).and_then(|stated| stated.proj.clone());
            Some(CoordinateSystem { proj, ..given })
        }
        (None, Some(stated)) => Some(stated.clone()),
        (None, None) if options.cell_size.is_some() => None,
        (None, None) => Some(CoordinateSystem::in_unit(guess_unit(placing, report), Body::Earth)),
    }
}

/// Along x and z, at the middle of the map.
pub(super) fn cell_size(
    decoded: &Decoded,
    system: Option<&CoordinateSystem>,
    options: &Options,
    report: &mut Report,
) -> Result<[f64; 2], Error> {
    if let Some(size) = options.cell_size {
        return Ok(size);
    }
    let Some((placing, system)) = decoded.metadata.placing.zip(system) else {
        report.assumptions.push(Assumption::CellSize);
        return Ok([1.0; 2]);
    };
    let [_, y] = placing.middle(decoded.raster.size());
    match system.axes {
        Axes::Geographic { degrees_per_unit } if (y * degrees_per_unit).abs() > 90.0 => Err(Error::Unsupported {
            what: format!("a map in degrees that lies at latitude {y}"),
            remedy: "if its positions are not degrees, say what they are with --map-unit",
        }),
        _ => Ok(system.ground_lengths(placing.step, y)),
    }
}

fn guess_unit(placing: Placing, report: &mut Report) -> MapUnit {
    let is_on_globe = placing.origin[0].abs() <= 360.0 && placing.origin[1].abs() <= 90.5;
    if is_on_globe && placing.step[0].abs() < 0.02 {
        report.warnings.push(Warning::Degrees);
        MapUnit::Degrees
    } else {
        report.assumptions.push(Assumption::MapInMetres);
        MapUnit::Metres
    }
}

fn body(decoded: &Decoded) -> Body {
    decoded.metadata.system.as_ref().map_or(Body::Earth, |system| system.body)
}

/// Fills in the report's scaling and heights. `span` is that of the stored values.
pub(super) fn scale_heights(
    decoded: &Decoded,
    span: [f32; 2],
    layout: Layout,
    options: &Options,
    report: &mut Report,
) -> Result<(), Error> {
    report.scaling = match fractions(decoded, span, options) {
        Some(values) => stretch(values, layout, options, report),
        None => elevations(decoded, span, options, report),
    };
    let [a, b] = span.map(|value| report.scaling.metres(value));
    report.height_span = [a.min(b), a.max(b)];
    let Some(&height) = report.height_span.iter().find(|height| height.is_nan() || height.abs() > 1e6) else {
        return Ok(());
    };
    Err(match report.warnings.iter().find(|warning| matches!(warning, Warning::ByteOrder(_))) {
        Some(warning) => Error::Unsupported {
            what: format!("a height of {height:e} m"),
            remedy: crate::readers::raw::remedy(warning),
        },
        None => upland_heightfield::Error::Height(height).into(),
    })
}

/// The stored values that stand for 0 and 1, if the file holds fractions.
fn fractions(decoded: &Decoded, span: [f32; 2], options: &Options) -> Option<[f64; 2]> {
    // A format that could hold either holds elevations if it has a unit, a scale or a place on a map.
    let is_placed = decoded.metadata.placing.is_some() && !decoded.is_colour;
    let seems_surveyed = match decoded.meaning {
        Meaning::Unsigned { full } => is_placed && full > 255.0 && span[1] < HIGHEST_ELEVATION,
        _ => is_placed,
    };
    let are_elevations = options.height_unit.is_some() || decoded.metadata.scaling.is_some() || seems_surveyed;
    match decoded.meaning {
        _ if are_elevations && options.height_range.is_none() => None,
        Meaning::Unsigned { full } => Some([0.0, full]),
        Meaning::Signed { full } if options.height_range.is_some() => Some([-(full + 1.0) / 2.0, (full - 1.0) / 2.0]),
        Meaning::Float if span[0] >= -0.25 && span[1] <= 1.25 => Some([0.0, 1.0]),
        _ => None,
    }
}

/// Over the height range.
fn stretch([least, most]: [f64; 2], layout: Layout, options: &Options, report: &mut Report) -> Scaling {
    let [low, high] = options.height_range.unwrap_or_else(|| {
        let relief = (layout.extent()[0].max(layout.extent()[1]) * DEFAULT_RELIEF).min(4000.0);
        let range = [0.0, if relief > 5.0 { relief.round() } else { relief }];
        report.assumptions.push(Assumption::HeightRange(range));
        range
    });
    let scale = (high - low) / (most - least);
    report.warnings.extend((most - least == 255.0 && scale > 0.05).then_some(Warning::Steps { metres: scale }));
    Scaling { scale, offset: low - least * scale }
}

fn elevations(decoded: &Decoded, span: [f32; 2], options: &Options, report: &mut Report) -> Scaling {
    let metadata = &decoded.metadata;
    let given = options.height_unit.map(|unit| unit.metres());
    report.has_elevations = body(decoded) == Body::Earth;
    report.warnings.extend(options.height_range.map(|_| Warning::RangeIgnored));
    if decoded.meaning == Meaning::Unpacked {
        return Scaling { scale: given.unwrap_or(1.0), offset: 0.0 };
    }
    let unit = given.or(metadata.height_unit());
    if unit.is_none() {
        report.assumptions.push(Assumption::HeightsInMetres);
        report.warnings.extend(metadata.unit_name.as_ref().map(|_| Warning::UnknownHeightUnit));
        report.warnings.extend(is_map_in_feet(decoded, options).then_some(Warning::FeetOnMap));
    }
    let mut scaling = metadata.scaling_to_metres(unit.unwrap_or(1.0));
    // Planetary surveys often measure from the body's centre.
    if let Body::Other { radius } = body(decoded)
        && span.iter().all(|&value| f64::from(scaling.metres(value)) > radius / 2.0)
    {
        scaling.offset -= radius;
    }
    scaling
}

fn is_map_in_feet(decoded: &Decoded, options: &Options) -> bool {
    let given = options.map_unit.map(|unit| CoordinateSystem::in_unit(unit, Body::Earth));
    let axes = given.as_ref().or(decoded.metadata.system.as_ref()).map(|system| system.axes);
    matches!(axes, Some(Axes::Projected { metres_per_unit: 0.3..0.31, .. }))
}
