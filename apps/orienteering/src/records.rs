//! The best run on each course, kept as a recording.

use std::path::{Path, PathBuf};

use upland_app::formats::write_atomically;
use upland_app::prelude::*;
use upland_app::sim::Recording;

use crate::course::Course;

pub(crate) struct Record {
    path: PathBuf,
    pub(crate) best: Option<Recording>,
}

impl Record {
    /// The file is named for the flags' places and heights, so no two courses share one.
    pub(crate) fn open(folder: &Path, world: &World, course: &Course) -> Outcome<Self> {
        let mut name = 0u64;
        for [x, z] in course.points() {
            let parts = [x, z, world.terrain().height_at(x, z)?.unwrap_or(0.0).into()];
            name = parts
                .into_iter()
                .fold(name, |name, part| (name.rotate_left(17) ^ part.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        }
        let path = folder.join(format!("{name:016x}.csv"));
        Ok(Self { best: path.exists().then(|| Recording::open(&path)).transpose()?, path })
    }

    pub(crate) fn seconds(&self) -> Option<f64> {
        self.best.as_ref().map(|best| best.controls().count() as f64 * TICK)
    }

    pub(crate) fn replace(&mut self, run: &Recording) -> Outcome {
        self.best = Some(run.clone());
        self.path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        write_atomically(&self.path, &[], |out| Ok(run.write(out)?))
    }
}
