//! What stands for `readers` in a program that is built without them.

use upland_formats::{Georeference, Source};

use crate::element::Element;
use crate::rules::Rules;
use crate::{Error, MapSettings, Report};

pub(crate) fn read(_: &Source, _: &MapSettings, _: &Rules, _: &Georeference) -> Result<(Vec<Element>, Report), Error> {
    Err(Error::Disabled)
}

/// The largest polygon in a GeoJSON file, which cannot be read without the `readers` feature.
pub fn read_outline(_: &Source) -> Result<Vec<[f64; 2]>, Error> {
    Err(Error::Disabled)
}
