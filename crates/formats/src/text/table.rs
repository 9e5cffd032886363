//! Tables of numbers that people type: tree lists, camera paths and replays.

use std::io::{BufRead, Read};

use super::fields::{Numbers, Separator, at_line, decode_text, is_empty, lines, means_void};
use crate::Error;

/// Lines of title that may come before the header.
const MAX_TITLE: usize = 20;

/// Bytes in a line of a stream.
const LONGEST_LINE: u64 = 1 << 16;

/// A column to look for.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    names: &'static [&'static str],
    default: Option<f64>,
}

impl Column {
    /// A column that must be there, under one of these names. Case, spaces and punctuation do not count.
    pub const fn required(names: &'static [&'static str]) -> Self {
        Self { names, default: None }
    }

    /// A column that may be left out or blank.
    pub const fn optional(names: &'static [&'static str], default: f64) -> Self {
        Self { names, default: Some(default) }
    }

    fn name(&self) -> &'static str {
        self.names.first().copied().unwrap_or_default()
    }

    fn find(&self, header: &[String]) -> Option<usize> {
        self.names.iter().find_map(|name| header.iter().position(|field| *field == plain(name)))
    }
}

/// A name's letters and digits, without a unit in brackets.
fn plain(name: &str) -> String {
    name.split(['(', '['])
        .next()
        .unwrap_or(name)
        .chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// Reads a table of finite numbers line by line.
///
/// It takes commas, semicolons, tabs or spaces; decimal points or commas; quotes; blank lines and
/// `#` comments; a title; and columns in any order. With no header, columns come in the order given.
#[derive(Debug)]
pub struct TableReader<const N: usize> {
    columns: [Column; N],
    shape: Option<Shape<N>>,
    numbers: Numbers,
    line: usize,
    /// A column in which a missing or infinite value reads as infinity.
    void_column: Option<usize>,
    /// The number and text of each line that was skipped before the table began.
    titles: Vec<(usize, String)>,
}

#[derive(Debug)]
struct Shape<const N: usize> {
    separator: Separator,
    /// The field that holds each column.
    places: [Option<usize>; N],
    fields: usize,
    header: Option<String>,
}

impl<const N: usize> TableReader<N> {
    /// A reader for these columns.
    pub fn new(columns: [Column; N]) -> Self {
        Self { columns, shape: None, numbers: Numbers::default(), line: 0, void_column: None, titles: Vec::new() }
    }

    pub(crate) fn with_voids_in(self, column: usize) -> Self {
        Self { void_column: Some(column), ..self }
    }

    /// Takes one line from a stream, and calls `each` with any row in it. Errors give it `name`.
    /// Returns false at the end.
    ///
    /// # Errors
    ///
    /// Those of `each`; or a line is over 64 KiB long or is not a row of the table.
    pub fn read_from<E: From<Error>>(
        &mut self,
        input: &mut impl BufRead,
        name: &str,
        mut each: impl FnMut([f64; N]) -> Result<(), E>,
    ) -> Result<bool, E> {
        let (mut line, named) = (Vec::new(), |error: Error| error.in_file(name));
        match input.take(LONGEST_LINE).read_until(b'\n', &mut line).map_err(|error| named(error.into()))? as u64 {
            0 => return Ok(self.finish().map(|()| false).map_err(named)?),
            LONGEST_LINE => {
                let problem = "it is over 64 KiB long: put each row on a line of its own".to_owned();
                return Err(named(at_line(self.line + 1)(problem)).into());
            }
            _ => {}
        }
        for text in String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']).split('\r') {
            self.read(text).map_err(named)?.map_or(Ok(()), &mut each)?;
        }
        Ok(true)
    }

    /// The values of the next line, if it is a row.
    pub fn read(&mut self, line: &str) -> Result<Option<[f64; N]>, Error> {
        self.line += 1;
        if self.shape.is_none() {
            self.shape = self.find_shape(line)?;
        }
        let Some(shape) =
            self.shape.as_ref().filter(|shape| !is_empty(line) && shape.header.as_deref() != Some(line.trim()))
        else {
            return Ok(None);
        };
        let (mut row, mut fields) = (self.columns.map(|column| column.default.unwrap_or(f64::NAN)), 0);
        for (place, field) in shape.separator.split(line).enumerate().filter(|(_, field)| !field.is_empty()) {
            fields = place + 1;
            if let Some(at) = shape.places.iter().position(|&own| own == Some(place)) {
                row[at] = match self.numbers.parse(field) {
                    Ok(value) if value.is_finite() => Ok(value),
                    Ok(_) if self.void_column == Some(at) => Ok(f64::INFINITY),
                    Err(_) if self.void_column == Some(at) && means_void(field) => Ok(f64::INFINITY),
                    Ok(_) => Err(format!("`{field}` is not a finite number: correct it")),
                    Err(problem) => switch(field).ok_or(problem),
                }
                .map_err(at_line(self.line))?;
            }
        }
        if let Some(at) =
            self.void_column.filter(|&at| row[at].is_nan() && shape.separator.split(line).count() == shape.fields)
        {
            row[at] = f64::INFINITY;
        }
        if fields > shape.fields {
            let problem = format!(
                "there are {fields} values for {} columns: with decimal commas, put semicolons between values",
                shape.fields
            );
            return Err(at_line(self.line)(problem));
        }
        match row.iter().position(|value| value.is_nan()) {
            Some(at) => Err(at_line(self.line)(format!(
                "there is no value for `{}`: give {}",
                self.columns[at].name(),
                self.expected()
            ))),
            None => Ok(Some(row)),
        }
    }

    /// Fails if there was text, but no table in it.
    pub fn finish(&self) -> Result<(), Error> {
        if self.shape.is_none() && !self.titles.is_empty() { Err(self.no_header()) } else { Ok(()) }
    }

    fn expected(&self) -> String {
        self.columns.map(|column| column.name()).join(",")
    }

    fn no_header(&self) -> Error {
        let (line, text) = self.titles.last().cloned().unwrap_or_default();
        let text: String = text.chars().take(60).collect();
        at_line(line)(format!("`{text}` does not name the columns needed: start the table with `{}`", self.expected()))
    }

    fn find_shape(&mut self, line: &str) -> Result<Option<Shape<N>>, Error> {
        let bare = line.trim_start_matches(['#', ' ']);
        let separator = Separator::of(bare);
        let header: Vec<String> = separator.split(bare).map(plain).collect();
        let places = self.columns.map(|column| column.find(&header));
        let required = || self.columns.iter().zip(&places).filter(|(column, _)| column.default.is_none());
        if required().all(|(_, place)| place.is_some()) {
            self.check_spelling(&header, &places)?;
            return Ok(Some(Shape { separator, places, fields: header.len(), header: Some(line.trim().into()) }));
        }
        if is_empty(line) {
            return Ok(None);
        }
        let starts_with_number =
            separator.split(line).next().is_some_and(|field| Numbers::default().parse(field).is_ok());
        let is_header = |(_, title): &(usize, String)| {
            Separator::of(title) == separator && separator.split(title).count() == header.len()
        };
        if starts_with_number && header.len() >= required().count() {
            // Rows under a header that was not understood must not be read in the default order.
            return match self.titles.last().is_some_and(is_header) {
                true => Err(self.no_header()),
                false => Ok(Some(Shape { separator, places: std::array::from_fn(Some), fields: N, header: None })),
            };
        }
        self.titles.push((self.line, line.trim().into()));
        if self.titles.len() > MAX_TITLE { Err(self.no_header()) } else { Ok(None) }
    }

    fn check_spelling(&self, header: &[String], places: &[Option<usize>; N]) -> Result<(), Error> {
        let others = || header.iter().enumerate().filter(|(at, _)| !places.contains(&Some(*at))).map(|(_, name)| name);
        for (column, place) in self.columns.iter().zip(places) {
            let name = column.name();
            let problem = match place {
                Some(place) => others()
                    .find(|other| **other == header[*place])
                    .map(|other| format!("two columns are named `{other}`: remove one")),
                None => (others().find(|other| strsim::damerau_levenshtein(other, &plain(name)) <= name.len() / 3))
                    .map(|other| format!("there is no column `{other}`: did you mean `{name}`?")),
            };
            problem.map_or(Ok(()), |problem| Err(at_line(self.line)(problem)))?;
        }
        Ok(())
    }
}

fn switch(field: &str) -> Option<f64> {
    match &*field.to_lowercase() {
        "true" | "yes" | "y" | "on" => Some(1.0),
        "false" | "no" | "n" | "off" => Some(0.0),
        _ => None,
    }
}

/// Reads a whole table as a [`TableReader`] does. `convert` makes each row into a `T`, or says what is wrong with it.
pub fn read_table<const N: usize, T>(
    bytes: &[u8],
    columns: [Column; N],
    mut convert: impl FnMut([f64; N]) -> Result<T, String>,
) -> Result<Vec<T>, Error> {
    let (text, mut reader, mut rows) = (decode_text(bytes), TableReader::new(columns), Vec::new());
    for (number, line) in lines(&text) {
        rows.extend(reader.read(line)?.map(&mut convert).transpose().map_err(at_line(number))?);
    }
    reader.finish().map(|()| rows)
}
