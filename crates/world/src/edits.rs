//! Edits to the ground, saved apart from the world. `docs/formats.md` specifies the file.

use std::path::Path;

use upland_formats::{Source, write_atomically};
use upland_heightfield::{History, Layout, Region};

use crate::chunk::{self, HEADER_LENGTH};
use crate::{Error, World};

const SIGNATURE: &[u8; 8] = b"UPLANDED";
const VERSION: u32 = 1;

/// Bytes of the largest region that a terrain takes.
const MAX_REGION: u64 = 16 + (5 << 24);

fn describe(layout: Layout) -> Vec<u8> {
    [
        [layout.columns(), layout.rows()].map(u32::to_le_bytes).concat(),
        layout.cell_size().map(f64::to_le_bytes).concat(),
    ]
    .concat()
}

impl World {
    /// Writes the edits that are in force.
    pub fn save_edits(&self, history: &History, path: impl AsRef<Path>) -> Result<(), Error> {
        write_atomically(path, self.inputs(), |out| {
            let summary =
                [describe(self.terrain().layout()), (history.regions().len() as u32).to_le_bytes().to_vec()].concat();
            out.write_all(&[chunk::header(SIGNATURE, VERSION), chunk::encode(0, &summary)?].concat())?;
            for (label, region) in (1..).zip(history.regions()) {
                let numbers = [region.first(), region.size()]
                    .concat()
                    .into_iter()
                    .chain(region.heights().iter().map(|height| height.to_bits()));
                let bytes: Vec<u8> = numbers
                    .flat_map(u32::to_le_bytes)
                    .chain(region.holes().iter().map(|&hole| u8::from(hole)))
                    .collect();
                out.write_all(&chunk::encode(label, &bytes)?)?;
            }
            Ok(())
        })
    }

    /// Makes saved edits again, exactly, and adds them to `history`.
    ///
    /// # Errors
    ///
    /// If the file is damaged, newer, or for another map. The ground is then as it was.
    pub fn load_edits(&self, path: impl AsRef<Path>, history: &mut History) -> Result<(), Error> {
        let before = history.regions().len();
        replay(self, &Source::open(path.as_ref())?, history).or_else(|error| {
            while history.regions().len() > before && history.undo(self.terrain())? {}
            Err(error.in_file(path))
        })
    }
}

fn replay(world: &World, source: &Source, history: &mut History) -> Result<(), Error> {
    chunk::check_header(source, SIGNATURE, "edit format", VERSION)?;
    let (summary, mut position) = chunk::decode(source, HEADER_LENGTH, 0, 28)?;
    let count = summary
        .strip_prefix(&describe(world.terrain().layout())[..])
        .and_then(|rest| rest.first_chunk())
        .ok_or(Error::OtherMap)?;
    for label in 1..=u32::from_le_bytes(*count) {
        let bytes;
        (bytes, position) = chunk::decode(source, position, label.into(), MAX_REGION)?;
        let (head, rest) = bytes.split_first_chunk::<16>().ok_or(Error::Damaged("an edit is too short"))?;
        let [column, row, columns, rows] = [0, 1, 2, 3].map(|at| u32::from_le_bytes(head.as_chunks().0[at]));
        let (heights, holes) = rest.split_at(rest.len() / 5 * 4);
        let heights = heights.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        history.apply_region(
            world.terrain(),
            Region::new([column, row], [columns, rows], heights, holes.iter().map(|&hole| hole != 0).collect())?,
        )?;
    }
    Ok(())
}
