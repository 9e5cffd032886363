//! `upland info`.

use std::io::Write;

use serde_json::{Value, json};
use upland_app::formats::{write_atomically, write_png};
use upland_app::sim::Outcome;
use upland_app::world::World;
use upland_app::world::maps::{Report, Skip};

use crate::arguments::Info;
use crate::progress::Progress;

const PREVIEW_PIXELS: u32 = 1024;

pub(crate) fn run(info: &Info) -> Outcome {
    let world = Progress::during("Reading", |_| info.world.open_quietly())?;
    let (layout, provenance) = (world.terrain().layout(), world.provenance());
    let walkable = Progress::during("Measuring slopes", |_| world.walkable_share())?;
    if let Some(path) = &info.preview {
        let map = Progress::during("Drawing", |_| world.relief_map(layout.area(), PREVIEW_PIXELS, None))?;
        write_atomically(path, world.inputs(), |out| write_png(&map, out))?;
    }
    let format = provenance.report.as_ref().map_or("Upland pack".into(), |report| report.format.to_string());
    let of_reading = provenance.report.iter().flat_map(|report| &report.assumptions).map(ToString::to_string);
    let assumptions: Vec<String> = of_reading.chain(world.climate_fit().map(|fit| fit.to_string())).collect();
    let georeference = world.georeference().ok();
    let stated = provenance.report.as_ref().and_then(|report| report.coordinate_system.as_ref());
    let system = georeference.map(|it| it.projector().system()).or(stated).map(ToString::to_string);
    let centre = georeference.and_then(|it| it.to_lonlat(it.extent().map(|side| side / 2.0)));
    let bounds = georeference.map(|it| it.bounds(0.0));
    let left_out: Vec<String> =
        provenance.report.iter().flat_map(|report| &report.left_out).map(|path| path.display().to_string()).collect();
    let mut warnings = world.warnings();
    warnings.extend((walkable < 0.25 && world.settings().water.is_none()).then(|| {
        "most of the map is too steep to walk on: try a larger --cell-size, or a smaller --height-range".into()
    }));

    let (mut out, [lowest, highest]) = (std::io::stdout().lock(), provenance.height_span);
    if info.json {
        let report = json!({
            "format": format, "columns": layout.columns(), "rows": layout.rows(), "cell_size": layout.cell_size(), "extent": layout.extent(),
            "min_height": lowest, "max_height": highest, "voids": provenance.voids, "walkable": walkable, "assumptions": assumptions, "warnings": warnings,
            "coordinate_system": system, "left_out": left_out, "centre": centre, "bounds": bounds,
            "maps": maps_as_json(&world), "credits": world.credits(),
        });
        return Ok(writeln!(out, "{report:#}")?);
    }
    let ([cell_x, cell_z], [width, depth]) =
        (layout.cell_size().map(|size| (size * 1e4).round() / 1e4), layout.extent());
    writeln!(out, "Format    {format}\nSamples   {} x {}", layout.columns(), layout.rows())?;
    writeln!(out, "Cells     {cell_x} x {cell_z} m\nExtent    {width:.1} x {depth:.1} m")?;
    writeln!(
        out,
        "Heights   {lowest:.2} to {highest:.2} m\nVoids     {}\nWalkable  {:.0}%",
        provenance.voids,
        walkable * 100.0
    )?;
    system.iter().try_for_each(|system| writeln!(out, "System    {system}"))?;
    if let Some((centre, [south_west, north_east])) = centre.zip(bounds) {
        writeln!(out, "Centre    {}", spoken_place(centre))?;
        writeln!(out, "Bounds    {} to {}", spoken_place(south_west), spoken_place(north_east))?;
    }
    for (map, report) in world.settings().maps.iter().zip(world.map_reports()) {
        write_map(&map.file, report, &mut out)?;
    }
    world
        .credits()
        .iter()
        .try_for_each(|credit| writeln!(out, "Credit    {}", credit.replace(char::is_control, "?")))?;
    left_out.iter().try_for_each(|path| writeln!(out, "Left out  {}", path.replace(char::is_control, "?")))?;
    assumptions.iter().try_for_each(|assumption| writeln!(out, "Assumed   {assumption}"))?;
    Ok(warnings.iter().try_for_each(|warning| writeln!(out, "Warning   {warning}"))?)
}

/// As in `42.50000° N, 1.50000° E`.
pub(crate) fn spoken_place([longitude, latitude]: [f64; 2]) -> String {
    let spoken = |degrees: f64, [positive, negative]: [char; 2]| {
        format!("{:.5}° {}", degrees.abs(), if degrees < 0.0 { negative } else { positive })
    };
    format!("{}, {}", spoken(latitude, ['N', 'S']), spoken(longitude, ['E', 'W']))
}

fn maps_as_json(world: &World) -> Vec<Value> {
    let one = |(map, report): (&upland_app::world::settings::MapSettings, &Report)| {
        let taken: Value = report.taken.iter().map(|(kind, count)| (kind.table(), *count)).collect();
        let skipped: Value = report.skipped.iter().map(|(reason, count)| (reason.to_string(), *count)).collect();
        json!({ "file": map.file, "format": report.format.to_string(), "taken": taken, "skipped": skipped, "mended": report.mended })
    };
    world.settings().maps.iter().zip(world.map_reports()).map(one).collect()
}

fn write_map(file: &str, report: &Report, out: &mut impl Write) -> std::io::Result<()> {
    /// Keys with no rule that are named.
    const MOST_KEYS: usize = 8;
    writeln!(out, "Map       {} ({})", file.replace(char::is_control, "?"), report.format)?;
    let taken: Vec<String> = report.taken.iter().map(|(kind, count)| format!("{count} {}", kind.table())).collect();
    writeln!(out, "  Taken   {}", if taken.is_empty() { "nothing".into() } else { taken.join(", ") })?;
    if report.mended > 0 {
        writeln!(out, "  Mended  {} with nodes or ways missing", report.mended)?;
    }
    let mut keys = Vec::new();
    for (reason, &count) in &report.skipped {
        match reason {
            Skip::NoRule(Some(key)) => keys.push((count, key)),
            _ => writeln!(out, "  Skipped {count} {reason}")?,
        }
    }
    if !keys.is_empty() {
        keys.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
        let total: usize = keys.iter().map(|(count, _)| count).sum();
        let named: Vec<String> = keys.iter().take(MOST_KEYS).map(|(count, key)| format!("{count} {key}")).collect();
        let more = if keys.len() > MOST_KEYS { ", …" } else { "" };
        writeln!(out, "  Skipped {total} with no rule for their tags: {}{more}", named.join(", "))?;
    }
    Ok(())
}
