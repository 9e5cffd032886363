//! Reading `world.toml`, with errors that show the line.

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};
use upland_features::Kind;
use upland_formats::decode_text;

use super::tidy::Tidier;
use crate::settings::{FORMAT, Walker};
use crate::{Error, Settings};

/// Keys that hold points.
const POINTS: [&str; 5] = ["points", "outline", "islands", "holes", "position"];

/// The text that settings were read from.
pub(crate) struct Listing {
    text: String,
    /// For each of the [features](Settings::features), the line on which it starts, counted from 0.
    feature_lines: Vec<usize>,
}

impl Listing {
    fn new(bytes: &[u8]) -> Self {
        Self { text: decode_text(bytes).replace("\r\n", "\n").replace('\r', "\n"), feature_lines: Vec::new() }
    }

    fn error_at(&self, at: usize, problem: impl ToString) -> Error {
        let text = self.text.lines().nth(at).unwrap_or_default().trim().chars().take(120).collect();
        Error::Line { line: at + 1, text, problem: problem.to_string() }
    }

    /// An error at one key of a feature, or at its first line if it does not give that key.
    pub(crate) fn feature_error(&self, feature: usize, key: &str, problem: impl ToString) -> Error {
        let first = self.feature_lines[feature];
        let is_header = |line: &str| {
            line.trim_start().trim_start_matches('[').starts_with(char::is_alphabetic) && !line.contains('=')
        };
        let mut own = self.text.lines().enumerate().skip(first + 1).take_while(|(_, line)| !is_header(line));
        self.error_at(own.find(|(_, line)| has_key(line, key)).map_or(first, |(at, _)| at), problem)
    }

    pub(crate) fn into_feature_lines(self) -> Vec<usize> {
        self.feature_lines
    }

    /// Finds the line of a setting that is out of range.
    fn located(&self, error: Error) -> Error {
        let Error::Setting { name: key, value, .. } = &error else { return error };
        let with_key = || self.text.lines().enumerate().filter(|(_, line)| has_key(line, key));
        let digits = |text: &str| text.replace(".0", "").replace(' ', "").replace([',', ';'], ".");
        let found = with_key().find(|(_, line)| digits(line).contains(&digits(value))).or(with_key().next());
        found.map(|(at, _)| self.error_at(at, &error)).unwrap_or(error)
    }
}

/// A [`Listing`] as strict TOML, line for line.
struct Strict {
    text: String,
    line_starts: Vec<usize>,
    /// The first line with a value such as `1,200`.
    doubtful_comma: Option<usize>,
}

impl Strict {
    fn new(typed: &str) -> Self {
        let mut strict =
            Self { text: String::with_capacity(typed.len()), line_starts: Vec::new(), doubtful_comma: None };
        let mut tidier = Tidier::default();
        for (at, line) in typed.lines().enumerate() {
            if at > 0 {
                strict.text.push('\n');
            }
            strict.line_starts.push(strict.text.len());
            strict.text += &tidier.tidy(line);
            strict.doubtful_comma = strict.doubtful_comma.or(tidier.has_doubtful_comma.then_some(at));
        }
        strict
    }

    fn line_of(&self, position: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= position).saturating_sub(1)
    }

    fn check_commas(&self, listing: &Listing) -> Result<(), Error> {
        let problem = "this comma may part thousands or decimals: leave it out, or use a point";
        self.doubtful_comma.map_or(Ok(()), |at| Err(listing.error_at(at, problem)))
    }

    fn refusal(&self, listing: &Listing, error: &toml::de::Error) -> Error {
        let at = self.line_of(error.span().map_or(0, |span| span.start));
        listing.error_at(at, explained(error.message(), listing.text.lines().nth(at).unwrap_or_default()))
    }
}

fn has_key(line: &str, key: &str) -> bool {
    line.split('=').next().is_some_and(|name| name.trim().eq_ignore_ascii_case(key))
}

impl Settings {
    /// Reads and checks the bytes of a `world.toml`.
    ///
    /// Beyond TOML, it takes any letter case, a title at the top, curly quotes, decimal commas and
    /// backslashes in paths.
    pub fn from_toml(bytes: &[u8]) -> Result<Self, Error> {
        let (settings, listing) = Self::parse(bytes)?;
        for (number, feature) in settings.features().enumerate() {
            feature.check().map_err(|fault| listing.feature_error(number, fault.key(), &fault))?;
        }
        Ok(settings)
    }

    /// As [`from_toml`](Self::from_toml), but leaves its features to be checked.
    pub(crate) fn parse(bytes: &[u8]) -> Result<(Self, Listing), Error> {
        let mut listing = Listing::new(bytes);
        let strict = Strict::new(&listing.text);
        let tree = DeTable::parse(&strict.text);
        tree.iter().try_for_each(|tree| require_known_format(tree.get_ref()))?;
        strict.check_commas(&listing)?;
        let tree = tree.map_err(|error| strict.refusal(&listing, &error))?;
        let root = tree.get_ref();
        let features = Kind::ALL.iter().flat_map(|kind| tables(root, kind.table()));
        listing.feature_lines = features.map(|table| strict.line_of(table.span().start)).collect();
        let mistake = first_mistake(root);
        let has_size = ["radius", "step_height"]
            .map(|key| root.get("walker").is_some_and(|walker| walker.get_ref().get(key).is_some()));

        let mut settings =
            Self::deserialize(Deserializer::from(tree)).map_err(|error| strict.refusal(&listing, &error))?;
        if let Some((position, problem)) = mistake {
            return Err(listing.error_at(strict.line_of(position), problem));
        }
        fit_defaults_to_height(&mut settings.walker, has_size);
        settings.check_without_features().map_err(|error| listing.located(error))?;
        Ok((settings, listing))
    }

    /// Reads what [`to_toml`](Self::to_toml) wrote, taking every name as it stands. It leaves its features to be checked.
    pub(crate) fn from_written(text: &str) -> Result<Self, Error> {
        let damaged = |_| Error::Damaged("its settings cannot be read");
        let tree = DeTable::parse(text).map_err(damaged)?;
        require_known_format(tree.get_ref())?;
        let settings = Self::deserialize(Deserializer::from(tree)).map_err(damaged)?;
        settings.check_without_features().map(|()| settings)
    }

    /// As the text of a `world.toml`, with every key.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("settings are plain tables of numbers and text")
    }
}

/// Reads another file of settings, as forgivingly as a `world.toml`.
pub(crate) fn read_table<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    let listing = Listing::new(bytes);
    let strict = Strict::new(&listing.text);
    strict.check_commas(&listing)?;
    let refusal = |error| strict.refusal(&listing, &error);
    let tree = DeTable::parse(&strict.text).map_err(refusal)?;
    let mistake = first_mistake(tree.get_ref());
    let table = T::deserialize(Deserializer::from(tree)).map_err(refusal)?;
    mistake.map_or(Ok(table), |(position, problem)| Err(listing.error_at(strict.line_of(position), problem)))
}

/// A newer format may have keys that this one lacks, so its number is looked at first.
fn require_known_format(root: &DeTable) -> Result<(), Error> {
    let Some(format) = root.get("format").and_then(|format| format.get_ref().as_integer()) else { return Ok(()) };
    let format = i64::from_str_radix(format.as_str(), format.radix()).unwrap_or(0);
    Error::require_known("format", format.clamp(0, u32::MAX.into()) as u32, FORMAT)
}

/// Shrinks the radius and the step height if they were left out, and the walker is too short for their defaults.
fn fit_defaults_to_height(walker: &mut Walker, is_given: [bool; 2]) {
    let most = walker.height / 2.0;
    for (size, is_given) in [&mut walker.radius, &mut walker.step_height].into_iter().zip(is_given) {
        *size = if is_given { *size } else { size.min(most) };
    }
}

/// The `[[name]]` tables.
fn tables<'a, 'text>(root: &'a DeTable<'text>, name: &str) -> &'a [Spanned<DeValue<'text>>] {
    root.get(name).and_then(|list| list.get_ref().as_array()).map_or(&[], |list| list)
}

/// The position in the text of something that would be read without complaint, but not as it was meant.
fn first_mistake(root: &DeTable) -> Option<(usize, String)> {
    let long = root.iter().find_map(|(key, value)| first_long_list(key.get_ref(), value));
    long.or_else(|| {
        let mut lights = tables(root, "lights").iter().zip(1..);
        let (light, number) = lights.find(|(light, _)| light.get_ref().get("position").is_none())?;
        Some((light.span().start, format!("light {number} has no place: give it `position = [x, z]`")))
    })
}

/// The parser takes the first two values of a longer list, which would misread decimal commas and `[x, y, z]`.
fn first_long_list(key: &str, value: &Spanned<DeValue>) -> Option<(usize, String)> {
    match value.get_ref() {
        _ if key == "values" => None,
        DeValue::Table(table) => table.iter().find_map(|(key, value)| first_long_list(key.get_ref(), value)),
        DeValue::Array(list) => {
            let numbers = list.iter().filter(|item| item.get_ref().is_integer() || item.get_ref().is_float());
            if numbers.count() <= if key.ends_with("color") { 3 } else { 2 } {
                return list.iter().find_map(|item| first_long_list(key, item));
            }
            let point = if POINTS.contains(&key) { "a point is [x, z], with no height; " } else { "" };
            Some((
                value.span().start,
                format!("this has too many values: {point}with decimal commas, put a semicolon between them"),
            ))
        }
        _ => None,
    }
}

/// Adds a remedy to serde's message about a line, such as the nearest known name for an unknown one.
fn explained(message: &str, line: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    let (true, Some(unknown)) = (message.starts_with("unknown "), names.next()) else {
        let hint = if POINTS.iter().any(|key| has_key(line, key)) && message.starts_with("invalid ") {
            ": write a point as [x, z], and several as [[x, z], [x, z]]"
        } else if has_key(line, "crop") {
            ": write it as `crop = { lonlat = [[west, south], [east, north]] }`, or with `points` or `file`"
        } else if has_key(line, "hour") {
            ": write the time as a number of hours, such as 14.5"
        } else if message.contains("string \"#") {
            ": write a colour as [red, green, blue], each from 0 to 255"
        } else if message.contains("map, expected a sequence") {
            ": there may be many of these, so double the brackets, as in [[roads]]"
        } else if message.contains("trailing") || message.contains("length") {
            ": with decimal commas, put a semicolon between values"
        } else {
            ""
        };
        return format!("{}{hint}", message.trim().replace('\n', ": "));
    };
    let (known, what) =
        (names.collect::<Vec<_>>(), if message.starts_with("unknown field") { "key" } else { "choice" });
    let nearest =
        known.iter().map(|name| (strsim::jaro_winkler(unknown, name), name)).max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest.filter(|(likeness, _)| *likeness > 0.75) {
        Some((_, name)) => format!("there is no {what} `{unknown}` here: did you mean `{name}`?"),
        None => format!("there is no {what} `{unknown}` here: use one of {}", known.join(", ")),
    }
}
