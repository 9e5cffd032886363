//! Text as people and spreadsheets save it: its encoding, lines, fields and numbers.

use std::borrow::Cow;

use crate::Error;

/// Text from UTF-8 or UTF-16, with or without a byte order mark, or else from Windows-1252, which includes Latin-1.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    let unmarked = match (bytes, std::str::from_utf8(bytes)) {
        ([1..=127, 0, 1..=127, 0, 1..=127, 0, ..], _) => encoding_rs::UTF_16LE,
        (_, Ok(_)) => encoding_rs::UTF_8,
        // The start of a file may end within a letter.
        (_, Err(error)) if error.error_len().is_none() && !bytes[..error.valid_up_to()].is_ascii() => {
            encoding_rs::UTF_8
        }
        _ => encoding_rs::WINDOWS_1252,
    };
    unmarked.decode(bytes).0
}

/// Each line with its number, whichever system ended it.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let end = if text.contains('\n') { '\n' } else { '\r' };
    (1..).zip(text.split(end).map(|line| line.trim_end_matches(['\r', '\x1a', '\0'])))
}

/// Whether a line is blank, a comment, a code fence, or an empty row of a spreadsheet.
pub(crate) fn is_empty(line: &str) -> bool {
    let rest = line.trim_start_matches(|letter: char| {
        letter.is_whitespace() || matches!(letter, ',' | ';' | '|' | '"' | '\u{feff}')
    });
    // A spreadsheet's error looks like a comment, but stands where a value should.
    let is_error = || {
        ["#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"].iter().any(|error| rest.starts_with(error))
    };
    rest.is_empty() || rest.starts_with("```") || rest.starts_with('#') && !is_error()
}

/// A line without the spaces, quotes and empty cells that a spreadsheet may leave round it.
pub(crate) fn unpadded(line: &str) -> &str {
    line.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '"' | ',' | ';' | '|' | '\u{feff}'))
}

/// A header's line as its first word and the rest.
pub(crate) fn key_and_value(line: &str) -> (&str, &str) {
    let line = unpadded(line);
    let (key, rest) =
        line.split_at(line.find(|letter: char| !letter.is_alphabetic() && letter != '_').unwrap_or(line.len()));
    (key, unpadded(unpadded(rest).trim_start_matches(['=', ':'])))
}

/// What lies between fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Separator {
    Mark(u8),
    Space,
}

impl Separator {
    /// The one that a line uses. A comma may also be a decimal mark, so the others come first.
    pub(crate) fn of(line: &str) -> Self {
        let bare: String = line.split('"').step_by(2).collect::<Vec<_>>().join("0");
        let has_tabs = bare.trim().contains('\t') && !bare.contains(",\t");
        if let Some(mark) =
            b";|".iter().copied().find(|&mark| bare.contains(char::from(mark))).or(has_tabs.then_some(b'\t'))
        {
            return Self::Mark(mark);
        }
        let is_number = |word: &str| {
            word.matches(',').count() <= 1
                && !word.ends_with(',')
                && !word.starts_with(',')
                && Numbers::default().parse(word).is_ok()
        };
        let is_spaced = bare.split_whitespace().nth(1).is_some() && bare.split_whitespace().all(is_number);
        if bare.contains(',') && !is_spaced { Self::Mark(b',') } else { Self::Space }
    }

    /// The fields, without their quotes and padding.
    pub(crate) fn split(self, line: &str) -> impl Iterator<Item = &str> {
        let mut rest = Some(line);
        std::iter::from_fn(move || {
            let text =
                if self == Self::Space { Some(rest?.trim_start()).filter(|text| !text.is_empty())? } else { rest? };
            let mut is_quoted = false;
            let end = text.bytes().position(|byte| {
                is_quoted ^= byte == b'"';
                !is_quoted && if let Self::Mark(mark) = self { byte == mark } else { byte == b' ' || byte == b'\t' }
            });
            rest = end.map(|end| &text[end + 1..]);
            Some(text[..end.unwrap_or(text.len())].trim_matches(|letter: char| {
                letter.is_whitespace() || matches!(letter, '"' | '\'' | '\u{feff}' | '\u{200b}')
            }))
        })
    }
}

/// Reads a file's numbers, which may use either decimal mark but not both.
#[derive(Debug, Default)]
pub(crate) struct Numbers {
    has_point: bool,
    has_comma: bool,
}

impl Numbers {
    /// The error says what is wrong with the field.
    #[inline]
    pub(crate) fn parse(&mut self, field: &str) -> Result<f64, String> {
        if let Ok(value) = fast_float2::parse::<f64, _>(field) {
            self.has_point = self.has_point || field.contains('.');
            if !(self.has_point && self.has_comma) {
                return Ok(value);
            }
        }
        self.parse_unusual(field)
    }

    #[cold]
    fn parse_unusual(&mut self, field: &str) -> Result<f64, String> {
        let shown: String = field.chars().take(40).collect();
        let plain = field.replace(['\u{2212}', '\u{2013}'], "-").replace(['\u{a0}', '\u{202f}'], "");
        let value = fast_float2::parse(plain.replace(',', ".")).map_err(|_| {
            match plain.replace([',', '.', ' ', '\''], "").parse::<f64>() {
                Ok(_) => format!("`{shown}` has marks between its digits: write numbers without thousands separators"),
                Err(_) if field.is_empty() => "a value is missing: fill it in".into(),
                Err(_) => format!("`{shown}` is not a number: correct it, or remove the line"),
            }
        })?;
        self.has_comma |= plain.contains(',');
        self.has_point |= plain.contains('.');
        if self.has_comma && self.has_point {
            return Err(format!(
                "`{shown}` is ambiguous, since the file has numbers with points and with commas: use one decimal mark, and no thousands separators"
            ));
        }
        Ok(value)
    }
}

pub(crate) fn at_line(line: usize) -> impl Fn(String) -> Error {
    move |problem| Error::Line { line, problem }
}

/// Whether a field is one of the ways to write that there is no value.
pub(crate) fn means_void(field: &str) -> bool {
    matches!(
        &*field.to_lowercase(),
        "" | "*" | "-" | "na" | "n/a" | "#n/a" | "null" | "none" | "nodata" | "-1.#ind" | "1.#qnan"
    )
}
