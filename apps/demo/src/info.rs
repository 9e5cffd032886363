//! `upland info`.

use std::io::Write;

use serde_json::json;
use upland_app::formats::{write_atomically, write_png};
use upland_app::sim::Outcome;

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
    let assumptions: Vec<String> =
        provenance.report.iter().flat_map(|report| &report.assumptions).map(ToString::to_string).collect();
    let system =
        provenance.report.as_ref().and_then(|report| report.coordinate_system.as_ref()).map(ToString::to_string);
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
            "coordinate_system": system, "left_out": left_out,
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
    left_out.iter().try_for_each(|path| writeln!(out, "Left out  {}", path.replace(char::is_control, "?")))?;
    assumptions.iter().try_for_each(|assumption| writeln!(out, "Assumed   {assumption}"))?;
    Ok(warnings.iter().try_for_each(|warning| writeln!(out, "Warning   {warning}"))?)
}
