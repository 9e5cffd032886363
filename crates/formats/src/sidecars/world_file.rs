//! ESRI's world files: six numbers that place a picture on a map.

use crate::Error;
use crate::geo::metadata::Placing;
use crate::text::fields::{Numbers, at_line, is_empty, lines, unpadded};

/// Those that a world file may have beside a picture with this one: for `tif`, `tfw`, `tifw` and `wld`.
pub(super) fn extensions(own: &str) -> Vec<String> {
    let short = own.chars().next().zip(own.chars().last()).map(|(first, last)| format!("{first}{last}w"));
    short.into_iter().chain([format!("{own}w"), "wld".into()]).collect()
}

pub(super) fn parse(text: &str) -> Result<Placing, Error> {
    let mut numbers = Numbers::default();
    let mut values = Vec::new();
    let mut last = 1;
    for (number, line) in lines(text).filter(|(_, line)| !is_empty(line)) {
        let field = unpadded(line);
        let is_title = values.is_empty() && field.starts_with(char::is_alphabetic);
        if !is_title {
            values.push(numbers.parse(field).map_err(at_line(number))?);
            last = number;
        }
    }
    let &[across_x, across_y, down_x, down_y, x, y] = &values[..] else {
        let problem =
            format!("a world file has six numbers, one to a line, but this has {}: export it again", values.len());
        return Err(at_line(last)(problem));
    };
    Placing::new([x, y], [0.0; 2], [across_x, across_y], [down_x, down_y]).ok_or_else(|| {
        at_line(last)(
            "the first and fourth numbers are the size of a cell, and all must be finite: correct them".into(),
        )
    })
}
