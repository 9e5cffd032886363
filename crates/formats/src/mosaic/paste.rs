//! Joining tiles into one raster.

use std::collections::HashMap;
use std::path::PathBuf;

use super::tile::{Piece, Plan};
use crate::geo::metadata::{Metadata, Scaling};
use crate::geo::vertical::Vertical;
use crate::grid::decoded::{Decoded, Meaning};
use crate::grid::raster::Raster;
use crate::{Error, Options, Warning};

/// Mean metres between overlapping tiles, past which they are of different surveys, and of different things.
const OTHER_SURVEY: f64 = 0.25;
const OTHER_LAYER: f64 = 1.0;

/// Returns the map, and the files that it was read from.
pub(super) fn paste(plan: Plan, options: &Options) -> Result<(Decoded, Vec<PathBuf>), Error> {
    let mut whole = Decoded::new(Raster::for_map(plan.size[0], plan.size[1])?, Meaning::Elevation);
    whole.raster.fill_with_voids()?;
    whole.assumptions = plan.assumptions;
    whole.warnings = plan.warnings;
    let is_uniform = measure_alike(&plan.pieces);
    whole.metadata = Metadata { placing: plan.placing, ..shared_metadata(&plan.pieces, is_uniform, options) };

    let mut files = Vec::new();
    let mut first_meaning = None;
    let mut by_ground = HashMap::new();
    let mut worst: f64 = 0.0;
    for piece in &plan.pieces {
        let path = &piece.tile.file.path;
        files.push(path.clone());
        let (part, sidecars) = match piece.tile.read(options) {
            Err(error) if matches!(error.reason(), Error::AllVoids) => continue,
            read => read?,
        };
        files.extend(sidecars);
        let (meaning, first_path) = *first_meaning.get_or_insert((part.meaning, path));
        if part.meaning == meaning && is_uniform {
            whole.meaning = meaning;
        } else if plan.placing.is_some() && !part.is_colour && !whole.is_colour {
            whole.meaning = Meaning::Elevation;
            first_meaning = Some((Meaning::Elevation, first_path));
        } else {
            let [own, other] = [path, first_path].map(|path| path.display());
            return Err(Error::Mosaic(format!("{own} has another kind of sample than {other}")));
        }
        whole.is_colour = part.is_colour;
        add_new(&mut whole.assumptions, &part.assumptions);
        add_new(&mut whole.warnings, &part.warnings);

        // A unit in the options applies to the whole map, afterwards.
        let unit = part.metadata.height_unit().filter(|_| options.height_unit.is_none()).unwrap_or(1.0);
        let to_metres = part.metadata.scaling_to_metres(unit);
        let difference =
            copy(&part.raster, piece, if is_uniform { Scaling::default() } else { to_metres }, &mut whole.raster)?;
        let metres = difference * if is_uniform { to_metres.scale.abs() } else { 1.0 };
        if let Some(twin) = by_ground.insert((piece.first, piece.tile.size), path).filter(|_| metres > OTHER_LAYER) {
            let cause = format!("{} and {} give different values for the same ground", twin.display(), path.display());
            return Err(Error::Tiling(cause, "keep only one layer of heights in the folder"));
        }
        worst = worst.max(metres);
    }
    if plan.placing.is_some() && worst > OTHER_SURVEY {
        whole.warnings.push(Warning::TilesDisagree { metres: worst });
    }
    Ok((whole, files))
}

/// Whether the same stored value means the same height in all of them, so that it can be kept as it is.
fn measure_alike(pieces: &[Piece]) -> bool {
    let measure =
        |piece: &Piece| piece.tile.metadata.scaling_to_metres(piece.tile.metadata.height_unit().unwrap_or(1.0));
    pieces.iter().all(|piece| measure(piece) == measure(&pieces[0]))
}

/// Unless they are uniform, tiles are turned into metres as they are pasted.
fn shared_metadata(pieces: &[Piece], is_uniform: bool, options: &Options) -> Metadata {
    let all = || pieces.iter().map(|piece| &piece.tile.metadata);
    let mut shared = pieces[0].tile.metadata.clone();
    shared.system = all().find_map(|metadata| metadata.system.clone());
    all().for_each(|metadata| add_new(&mut shared.warnings, &metadata.warnings));
    if !is_uniform {
        let has_unit = |metadata: &Metadata| metadata.height_unit().is_some();
        let is_other_unit = |metadata: &Metadata| metadata.height_unit().is_some_and(|unit| unit != 1.0);
        if options.height_unit.is_none() && !all().all(has_unit) && all().any(is_other_unit) {
            shared.warnings.push(Warning::MixedHeightUnits);
        }
        shared.scaling = None;
        shared.unit_name = None;
        shared.vertical = if all().any(has_unit) { Vertical::METRES } else { Vertical::default() };
    }
    shared
}

fn add_new<T: Copy + PartialEq>(all: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !all.contains(item) {
            all.push(*item);
        }
    }
}

/// Voids leave what is under them. Returns the mean difference from the ground that it covered.
fn copy(part: &Raster, piece: &Piece, scaling: Scaling, whole: &mut Raster) -> Result<f64, Error> {
    let [columns, rows] = part.size();
    let [left, top] = piece.first.map(|at| at as u32);
    let mut line = vec![0.0; columns as usize];
    let mut under = line.clone();
    let mut difference = 0.0;
    let mut covered = 0u64;
    for at in 0..rows {
        let row = top + if piece.is_upside_down { rows - 1 - at } else { at };
        part.read(0, at, &mut line)?;
        whole.read(left, row, &mut under)?;
        for (under, &value) in under.iter_mut().zip(&line).filter(|(_, value)| value.is_finite()) {
            let value = scaling.metres(value);
            if !under.is_nan() {
                difference += f64::from((value - *under).abs());
                covered += 1;
            }
            *under = value;
        }
        whole.write(left, row, &under)?;
    }
    Ok(difference / covered.max(1) as f64)
}
