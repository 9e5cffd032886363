//! From `world.toml` as people type it to strict TOML, line for line.

/// Keys whose values keep their letter case, and may have backslashes between folders.
const PATHS: [&str; 10] = [
    "normal_map",
    "roughness_map",
    "heightmap",
    "strokes",
    "texture",
    "model",
    "mask",
    "positions",
    "color_map",
    "file",
];

/// Keys whose values are left exactly as they were typed.
const TEXTS: [&str; 12] =
    ["animation", "name", "layer", "plant", "values", "crs", "credit", "credits", "hide", "tags", "skip", "date"];

/// The keys that can come before any table.
const TOP_KEYS: [&str; 4] = ["format", "seed", "season", "credits"];

/// Each line of a `world.toml` as strict TOML, for a tool that is to change the file and keep the rest as it was typed.
/// Comments after values and titles are left out.
pub fn strict_lines(text: &str) -> impl Iterator<Item = String> {
    let mut tidier = Tidier::default();
    text.lines().map(move |line| tidier.tidy(line))
}

/// Takes the lines of one file, in order.
#[derive(Default)]
pub(super) struct Tidier {
    /// Whatever comes before the first key or table is a title.
    has_begun: bool,
    /// Whether the lines belong to a table of a marker's own values.
    is_in_values: bool,
    /// The brackets and braces that the value of one of the [`TEXTS`] has left open.
    open_brackets: usize,
    /// Whether a string in triple quotes is still open.
    is_in_long_text: bool,
}

impl Tidier {
    /// One line as strict TOML.
    pub(super) fn tidy(&mut self, typed: &str) -> String {
        if self.is_in_long_text {
            self.is_in_long_text = !toggles_long_text(typed);
            return typed.into();
        }
        let line = straightened(typed);
        if line.starts_with("```") {
            return String::new();
        }
        if self.open_brackets > 0 {
            return self.verbatim(line);
        }
        let start = line.trim_start();
        if start.starts_with('[') && start.trim_start_matches(['[', ' ']).starts_with(char::is_alphabetic) {
            let header = line.to_ascii_lowercase();
            let end = header.find("markers.values").map(|at| at + "markers.values".len());
            self.is_in_values = end.is_some();
            if let Some(end) = end {
                return format!("{}{}", &header[..end], &line[end..]);
            }
        }
        if self.is_in_values {
            return self.verbatim(line);
        }
        let Some((key, value)) = line.split_once('=').filter(|(key, _)| !key.contains('#')) else {
            self.has_begun |=
                start.starts_with('[') || TOP_KEYS.iter().any(|key| start.to_lowercase().starts_with(key));
            return match self.has_begun {
                false => String::new(),
                true if line.contains(['"', '\'']) => line,
                true if start.starts_with('[') => with_decimal_points(&line.to_lowercase()),
                true => line.to_lowercase(),
            };
        };
        self.has_begun = true;
        let (table, own) = key.split_at(key.find('.').unwrap_or(key.len()));
        if TEXTS.contains(&table.trim().to_lowercase().as_str()) {
            return self.verbatim(format!("{}{own}={value}", table.to_lowercase()));
        }
        let key = key.to_lowercase();
        let value = value.trim();
        if PATHS.iter().any(|name| key.trim().rsplit('.').next() == Some(name)) || value.contains('{') {
            return format!("{key}= {}", value.replace("\\\\", "/").replace('\\', "/"));
        }
        format!("{key}= {}", with_decimal_points(&value.to_lowercase()))
    }

    /// Notes what a line leaves open, and returns it as it is.
    fn verbatim(&mut self, line: String) -> String {
        self.is_in_long_text = toggles_long_text(&line);
        let mut quote = None;
        let mut letters = line.chars();
        while let Some(letter) = letters.next() {
            match (quote, letter) {
                (Some('"'), '\\') => _ = letters.next(),
                (Some(open), _) => quote = (letter != open).then_some(open),
                (None, '"' | '\'') => quote = Some(letter),
                (None, '[' | '{') => self.open_brackets += 1,
                (None, ']' | '}') => self.open_brackets = self.open_brackets.saturating_sub(1),
                (None, '#') => break,
                (None, _) => {}
            }
        }
        line
    }
}

fn toggles_long_text(line: &str) -> bool {
    (line.matches("\"\"\"").count() + line.matches("'''").count()) % 2 == 1
}

/// Without curly quotes, or what else a word processor adds. What stands between straight quotes is left as it is.
fn straightened(line: &str) -> String {
    if line.is_ascii() {
        return line.replace('\x1a', "");
    }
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
    line.chars().filter(|letter| !matches!(letter, '\u{feff}' | '\x1a')).map(straighten).collect()
}

/// A value without its comment, and with any decimal commas made points.
fn with_decimal_points(value: &str) -> String {
    let value = value.split('#').next().unwrap_or(value).trim().trim_end_matches(';');
    let has_decimal_commas = match value.starts_with('[') {
        true => value.contains(';'),
        false => !value.starts_with(['"', '\'']) && !value.contains('.'),
    };
    // A comma after a bracket parts two points.
    if has_decimal_commas { value.replace("],", "];").replace(',', ".").replace(';', ",") } else { value.into() }
}

/// Whether a value such as `1,200` could be read two ways.
pub(super) fn has_doubtful_comma(line: &str) -> bool {
    let value = line.split('#').next().and_then(|line| line.split_once('=')).map_or("", |(_, value)| value.trim());
    let is_doubtful = |number: &str| {
        number.trim_matches(['[', ']', '-', '\u{2212}', ' ']).split_once(',').is_some_and(|(whole, part)| {
            let are_digits = whole.chars().chain(part.chars()).all(|letter| letter.is_ascii_digit());
            are_digits && (1..=3).contains(&whole.len()) && !whole.starts_with('0') && part.len() == 3
        })
    };
    (!value.starts_with('[') || value.contains(';')) && value.split(';').any(is_doubtful)
}
