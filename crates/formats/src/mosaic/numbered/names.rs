//! The arrangements that a set of tiles' names allow.

use std::collections::HashSet;

/// The column and row of each tile, from 0.
pub(super) type Places = Vec<[u32; 2]>;

/// Tile numbers in the UDIM scheme start here, and have ten to a row.
const FIRST_UDIM: i64 = 1001;

pub(super) struct Name {
    /// What stands before each number, and after the last.
    pub(super) texts: Vec<String>,
    numbers: Vec<Number>,
}

#[derive(Clone, Copy)]
struct Number {
    size: u32,
    /// It may be a minus, or may only part the number from what is before it.
    has_dash: bool,
}

impl Name {
    pub(super) fn parse(name: &str) -> Self {
        let mut parsed = Self { texts: Vec::new(), numbers: Vec::new() };
        let mut rest = name;
        while let Some(start) = rest.find(|letter: char| letter.is_ascii_digit()) {
            let (text, digits) = rest.split_at(start);
            let (digits, after) =
                digits.split_at(digits.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(digits.len()));
            parsed.texts.push(text.strip_suffix('-').unwrap_or(text).into());
            parsed.numbers.push(Number { size: digits.parse().unwrap_or(u32::MAX), has_dash: text.ends_with('-') });
            rest = after;
        }
        parsed.texts.push(rest.into());
        parsed
    }

    /// The last word before a number.
    fn label(&self, at: usize) -> &str {
        self.texts[at].split(|letter: char| !letter.is_alphabetic()).rfind(|word| !word.is_empty()).unwrap_or_default()
    }
}

/// One of the numbers, through all the names.
struct Series<'a> {
    label: &'a str,
    values: Vec<i64>,
}

impl Series<'_> {
    fn is_column(&self) -> bool {
        self.label.ends_with('x') || matches!(self.label, "c" | "col" | "column" | "u")
    }

    fn is_row(&self) -> bool {
        matches!(self.label, "y" | "z" | "r" | "row" | "v")
    }
}

/// With the most usual first. The names must have the same texts. The error says what is wrong with them.
pub(super) fn arrangements(names: &[Name]) -> Result<Vec<Places>, &'static str> {
    let series = |at: usize| {
        let has_signs = !names.iter().all(|name| name.numbers[at].has_dash);
        let value = |number: Number| i64::from(number.size) * if has_signs && number.has_dash { -1 } else { 1 };
        Series { label: names[0].label(at), values: names.iter().map(|name| value(name.numbers[at])).collect() }
    };
    let all: Vec<Series> = (0..names[0].numbers.len()).map(series).collect();
    let varying: Vec<&Series> =
        all.iter().filter(|series| series.values.iter().any(|&value| value != series.values[0])).collect();
    let zeros = vec![0; names.len()];
    let has_axes = all.iter().any(Series::is_column) && all.iter().any(Series::is_row);
    let grids = match varying[..] {
        [a, b] if a.is_column() || b.is_row() => vec![places(&a.values, &b.values)],
        [a, b] if a.is_row() || b.is_column() => vec![places(&b.values, &a.values)],
        [a, b] => vec![places(&a.values, &b.values), places(&b.values, &a.values)],
        [only] if has_axes && only.is_column() => vec![places(&only.values, &zeros)],
        [only] if has_axes && only.is_row() => vec![places(&zeros, &only.values)],
        [only] => counted(&only.values)?,
        [] => return Err("no number differs between their names"),
        _ => return Err("more than two numbers differ between their names"),
    };
    if grids[0].iter().collect::<HashSet<_>>().len() < names.len() {
        return Err("two have the same numbers");
    }
    let upside_down = grids.iter().map(|grid| {
        let last = grid.iter().map(|place| place[1]).max().unwrap_or(0);
        grid.iter().map(|&[column, row]| [column, last - row]).collect()
    });
    Ok(grids.iter().cloned().chain(upside_down).collect())
}

fn places(columns: &[i64], rows: &[i64]) -> Places {
    let [left, top] = [columns, rows].map(|values| values.iter().copied().min().unwrap_or(0));
    let place =
        |(column, row): (&i64, &i64)| [column - left, row - top].map(|at| u32::try_from(at).unwrap_or(u32::MAX));
    columns.iter().zip(rows).map(place).collect()
}

/// The rectangles that tiles with one number each can fill, along rows or down columns, with the squarest first.
fn counted(numbers: &[i64]) -> Result<Vec<Places>, &'static str> {
    let count = numbers.len() as i64;
    let first = numbers.iter().copied().min().unwrap_or(0);
    let mut widths: Vec<i64> = (first == FIRST_UDIM).then_some(10).into_iter().collect();
    if numbers.iter().all(|number| number - first < count) {
        let mut divisors: Vec<i64> = (1..=count).rev().filter(|width| count % width == 0).collect();
        divisors.sort_by_key(|width| (width - count / width).abs());
        widths.extend(divisors);
    }
    let grids = widths.iter().flat_map(|width| {
        let (along, across): (Vec<i64>, Vec<i64>) =
            numbers.iter().map(|number| ((number - first) % width, (number - first) / width)).unzip();
        [places(&along, &across), places(&across, &along)]
    });
    Some(grids.collect()).filter(|_| !widths.is_empty()).ok_or("they have one number each, and some are missing")
}
