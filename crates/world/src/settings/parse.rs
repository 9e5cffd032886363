//! `world.toml` as people type it, and errors that show the line.

use upland_formats::decode_text;

use crate::settings::{FORMAT, Walker};
use crate::{Error, Settings};

/// Keys whose values keep their letter case.
const PATHS: [&str; 6] = ["heightmap", "texture", "model", "mask", "positions", "color_map"];

/// The keys that can come before any table.
const TOP_KEYS: [&str; 2] = ["format", "seed"];

impl Settings {
    /// Reads and checks the bytes of a `world.toml`.
    ///
    /// Beyond TOML, it takes any letter case, a title at the top, curly quotes, decimal commas and
    /// backslashes in paths.
    pub fn from_toml(bytes: &[u8]) -> Result<Self, Error> {
        let original = decode_text(bytes).replace("\r\n", "\n").replace('\r', "\n");
        let mut has_begun = false;
        let lines: Vec<String> = original.lines().map(|line| tidy(line, &mut has_begun)).collect();
        let text = lines.join("\n");
        let at_line = |at: usize, problem| Error::Line {
            line: at + 1,
            text: original.lines().nth(at).unwrap_or_default().trim().chars().take(120).collect(),
            problem,
        };

        require_known_format(&text)?;
        if let Some(at) = original.lines().position(has_doubtful_comma) {
            return Err(at_line(at, "this comma may part thousands or decimals: leave it out, or use a point".into()));
        }
        let mut settings: Self = toml::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            at_line(before.matches('\n').count(), explained(error.message()))
        })?;
        if let Some(at) = lines.iter().position(|line| has_long_pair(line)) {
            return Err(at_line(
                at,
                "this has too many values: with decimal commas, put a semicolon between them".into(),
            ));
        }
        let typed: toml::Table = text.parse().unwrap_or_default();
        if let Some(number) = first_without_position(&typed, "lights") {
            let mut headers = (0..lines.len()).filter(|&at| lines[at].replace(' ', "").starts_with("[[lights]]"));
            let problem = format!("light {} has no place: give it `position = [x, z]`", number + 1);
            return Err(at_line(headers.nth(number).unwrap_or(0), problem));
        }
        fit_defaults_to_height(&mut settings.walker, typed.get("walker"));
        settings.check().map_err(|error| {
            let Error::Setting { name: key, value, .. } = &error else { return error };
            let with_key = || {
                lines
                    .iter()
                    .enumerate()
                    .filter(|(_, line)| line.split('=').next().is_some_and(|name| name.trim() == *key))
            };
            let digits = |text: &str| text.replace(".0", "").replace(' ', "");
            let found = with_key().find(|(_, line)| digits(line).contains(&digits(value))).or(with_key().next());
            found.map(|(at, _)| at_line(at, error.to_string())).unwrap_or(error)
        })?;
        Ok(settings)
    }

    /// Reads what [`to_toml`](Self::to_toml) wrote, taking every name as it stands.
    pub(crate) fn from_written(text: &str) -> Result<Self, Error> {
        require_known_format(text)?;
        let settings: Self = toml::from_str(text).map_err(|_| Error::Damaged("its settings cannot be read"))?;
        settings.check().map(|()| settings)
    }

    /// As the text of a `world.toml`, with every key.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("settings are plain tables of numbers and text")
    }
}

/// A newer format may have keys that this one lacks, so its number is looked at first.
fn require_known_format(text: &str) -> Result<(), Error> {
    let format = text.parse::<toml::Table>().ok().and_then(|table| table.get("format")?.as_integer());
    format.map_or(Ok(()), |format| Error::require_known("format", format.clamp(0, u32::MAX.into()) as u32, FORMAT))
}

/// Shrinks the sizes that were left out, if the walker is too short for their defaults.
fn fit_defaults_to_height(walker: &mut Walker, typed: Option<&toml::Value>) {
    let most = walker.height / 2.0;
    for (key, size) in [("radius", &mut walker.radius), ("step_height", &mut walker.step_height)] {
        if typed.and_then(|table| table.get(key)).is_none() {
            *size = size.min(most);
        }
    }
}

/// The number, from 0, of the first `[[name]]` table that does not say where it is.
fn first_without_position(typed: &toml::Table, name: &str) -> Option<usize> {
    typed.get(name)?.as_array()?.iter().position(|table| table.get("position").is_none())
}

/// Whether a value such as `1,200` could be read two ways.
fn has_doubtful_comma(line: &str) -> bool {
    let value = line.split('#').next().and_then(|line| line.split_once('=')).map_or("", |(_, value)| value.trim());
    let is_doubtful = |number: &str| {
        number.trim_matches(['[', ']', '-', '\u{2212}', ' ']).split_once(',').is_some_and(|(whole, part)| {
            let are_digits = whole.chars().chain(part.chars()).all(|letter| letter.is_ascii_digit());
            are_digits && (1..=3).contains(&whole.len()) && !whole.starts_with('0') && part.len() == 3
        })
    };
    (!value.starts_with('[') || value.contains(';')) && value.split(';').any(is_doubtful)
}

/// The parser takes the first two values of a longer list, which would misread decimal commas.
fn has_long_pair(line: &str) -> bool {
    let Some((key, value)) = line.split('#').next().and_then(|line| line.split_once('=')) else { return false };
    let most = if key.trim() == "color" { 3 } else { 2 };
    value.trim().starts_with('[')
        && !value.contains('{')
        && value.split(',').filter(|part| part.contains(|letter: char| letter.is_ascii_digit())).count() > most
}

/// One line as strict TOML.
fn tidy(line: &str, has_begun: &mut bool) -> String {
    // What stands between straight quotes is a name, and is left as it is.
    let mut quote = None;
    let straighten = |letter: char| match (quote, letter) {
        (Some(open), _) => {
            quote = (letter != open).then_some(open);
            letter
        }
        (None, '"' | '\'') => *quote.insert(letter),
        (None, '“' | '”' | '„') => '"',
        (None, '‘' | '’') => '\'',
        (None, '\u{a0}') => ' ',
        (None, '\u{2212}') => '-',
        _ => letter,
    };
    let line: String = line.chars().filter(|letter| !matches!(letter, '\u{feff}' | '\x1a')).map(straighten).collect();
    if line.starts_with("```") {
        return String::new();
    }
    let Some((key, value)) = line.split_once('=').filter(|(key, _)| !key.contains('#')) else {
        *has_begun |= line.trim_start().starts_with('[')
            || TOP_KEYS.iter().any(|key| line.trim_start().to_lowercase().starts_with(key));
        return if !*has_begun {
            String::new()
        } else if line.contains(['"', '\'']) {
            line
        } else {
            line.to_lowercase()
        };
    };
    *has_begun = true;
    let (key, value) = (key.to_lowercase(), value.trim());
    if PATHS.iter().any(|name| key.trim().rsplit('.').next() == Some(name)) || value.contains('{') {
        return format!("{key}= {}", value.replace("\\\\", "/").replace('\\', "/"));
    }
    let value = value.split('#').next().unwrap_or(value).trim().trim_end_matches(';').to_lowercase();
    let has_decimal_commas = if value.starts_with('[') {
        value.contains(';')
    } else {
        !value.starts_with(['"', '\'']) && !value.contains('.')
    };
    format!("{key}= {}", if has_decimal_commas { value.replace(',', ".").replace(';', ",") } else { value })
}

/// Adds the nearest known name to serde's message about an unknown one.
fn explained(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    let (true, Some(unknown)) = (message.starts_with("unknown "), names.next()) else {
        let hint = if message.contains("trailing") || message.contains("length") {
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
