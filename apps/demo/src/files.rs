//! `upland shot`, `pack`, `export` and `new`, which write files.

use std::path::Path;

use upland_app::formats::{
    HeightFormat, write_atomically, write_credited_glb, write_heights_of_place, write_obj, write_png,
};
use upland_app::heightfield::History;
use upland_app::mesh::{Effort, Loading, Model, Part, simplify_terrain};
use upland_app::sim::Outcome;
use upland_app::world::{self, World, create_folder_from};
use upland_app::{Pose, Studio, offscreen_renderer};

use crate::arguments::{Export, New, Pack, Shot, Template};
use crate::export::{feature_parts, joined};
use crate::options::{WorldOptions, wrong_call};
use crate::progress::Progress;
use crate::say;

/// Reads the world while the driver starts.
pub(crate) fn studio(options: &WorldOptions, size: [u32; 2]) -> Outcome<(World, Studio)> {
    options.overrides();
    let (world, renderer) = std::thread::scope(|scope| {
        let reading = scope.spawn(|| options.open());
        let renderer = offscreen_renderer();
        (reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), renderer)
    });
    let world = world?;
    let mut studio = Studio::new(renderer?, &world)?;
    studio.renderer.resize(size)?;
    Ok((world, studio))
}

pub(crate) fn shot(shot: &Shot) -> Outcome {
    if shot.depth.as_ref() == Some(&shot.output) {
        wrong_call("--depth and --output name the same file");
    }
    let (world, mut studio) = studio(&shot.world, shot.size)?;
    shot.edits.iter().try_for_each(|path| world.load_edits(path, &mut History::default()))?;
    let inputs = [world.inputs(), shot.edits.as_slice()].concat();
    studio.set_pose(shot.pose.map_or_else(|| Pose::at_start(&world), Ok)?)?;
    studio.scene.set_time(shot.time);
    studio.scene.daylight.iter_mut().for_each(|daylight| daylight.seconds += shot.time);
    let picture = Progress::during("Drawing", |_| -> Outcome<_> {
        studio.draw(Loading::Wait)?;
        Ok(studio.renderer.read_picture()?)
    })?;
    write_atomically(&shot.output, &inputs, |out| write_png(&picture, out))?;
    let Some(path) = &shot.depth else { return Ok(()) };
    let mut settings = studio.renderer.settings();
    if settings.samples > 1 {
        // None of several samples lies at the pixel's middle.
        settings.samples = 1;
        studio.renderer.set_settings(settings)?;
        studio.draw(Loading::Wait)?;
    }
    let bytes: Vec<u8> = studio.renderer.read_depth()?.into_iter().flat_map(f32::to_le_bytes).collect();
    write_atomically(path, &[&inputs, std::slice::from_ref(&shot.output)].concat(), |out| Ok(out.write_all(&bytes)?))
}

pub(crate) fn pack(pack: &Pack) -> Outcome {
    write_pack(&pack.world.open()?, &pack.output)?;
    say(format_args!("Wrote {}", pack.output.display()));
    Ok(())
}

pub(crate) fn write_pack(world: &World, output: &Path) -> Outcome {
    for path in world.inputs_outside_folder() {
        say(format_args!("warning: the pack takes in {}, which is outside the world's folder", path.display()));
    }
    Ok(Progress::during("Packing", |progress| world.pack(output, &mut |share| progress.set(share)))?)
}

pub(crate) fn export(export: &Export) -> Outcome {
    let (path, extension) =
        (&export.output, export.output.extension().unwrap_or_default().to_string_lossy().to_lowercase());
    let format = HeightFormat::of(path);
    if format.is_none() && !["glb", "obj"].contains(&&*extension) {
        wrong_call(&format!("{} must end in .glb, .obj, .r32, .tif, .png or .r16", path.display()));
    }
    let world = export.world.open()?;
    let credit = world.credits().join("; ").replace(char::is_control, " ");
    let summary = Progress::during("Exporting", |_| match format {
        Some(format) => export_heights(&world, path, format, &credit),
        None => {
            let mesh = simplify_terrain(world.terrain(), export.max_error as f32, Effort::Thorough)?;
            let mut summary = format!("{} triangles, within {} m", mesh.triangles().len(), export.max_error);
            let mut parts = vec![Part::new(mesh)];
            if !export.ground_only && !world.features().is_empty() {
                parts.extend(feature_parts(&world)?);
                let count: usize = parts[1..].iter().map(|part| part.geometry.triangles().len()).sum();
                summary += &format!(", and {count} of features");
            }
            write_atomically(path, world.inputs(), |out| -> Outcome {
                if extension == "obj" && !credit.is_empty() {
                    // A backslash would join the next line to it.
                    writeln!(out, "# {}", credit.replace('\\', "/"))?;
                }
                Ok(match (&*extension, &parts[..]) {
                    ("obj", [ground]) => write_obj(&ground.geometry, out),
                    ("obj", _) => write_obj(&joined(parts.iter().map(|part| &*part.geometry))?, out),
                    _ => write_credited_glb(&Model::new(parts.clone()), &credit, out),
                }?)
            })?;
            Ok(summary)
        }
    })?;
    say(format_args!("Wrote {}: {summary}", path.display()));
    if !credit.is_empty() && matches!(format, Some(HeightFormat::R16 | HeightFormat::R32)) {
        say(format_args!("warning: this format has no room for its credit, so pass that on yourself: {credit}"));
    }
    Ok(())
}

/// Returns what it takes to read the file again.
fn export_heights(world: &World, path: &Path, format: HeightFormat, credit: &str) -> Outcome<String> {
    let layout = world.terrain().layout();
    let span = write_atomically(path, world.inputs(), |out| {
        write_heights_of_place(world.terrain(), world.georeference().ok(), credit, format, out)
    })?;
    let ([lowest, highest], [x, z]) = (span, layout.cell_size());
    let (size, fractions) = (
        format!("--raw-size {}x{}", layout.columns(), layout.rows()),
        format!("0 to 65535 span {lowest} to {highest} m; open it with --height-range {lowest},{highest}"),
    );
    Ok(match format {
        HeightFormat::R32 => format!("metres; open it with {size} --cell-size {x},{z}"),
        HeightFormat::R16 => format!("{fractions} {size} --cell-size {x},{z}"),
        HeightFormat::Png => format!("{fractions} --cell-size {x},{z}"),
        _ => "metres".into(),
    })
}

pub(crate) fn create(new: &New) -> Outcome {
    let template = match new.template {
        Template::Island => world::Template::Island,
        Template::Valley => world::Template::Valley,
    };
    Progress::during("Generating", |_| create_folder_from(&new.folder, template, new.seed as u32, new.size))?;
    say(format_args!(
        "Made {}. In that folder, `upland .` walks in it and `upland edit .` edits it",
        new.folder.display()
    ));
    Ok(())
}
