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
/// Titles, and some comments after values, are left out.
pub fn strict_lines(text: &str) -> impl Iterator<Item = String> {
    let mut tidier = Tidier::default();
    text.lines().map(move |line| tidier.tidy(line))
}

/// What may be changed in a key's value, and in all that is nested in it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Content {
    /// Numbers, and choices from a list, in any letter case.
    #[default]
    Plain,
    Path,
    Text,
}

impl Content {
    /// That of a key, or of one part of a dotted key, which stands within this.
    fn of_key(self, key: &str) -> Self {
        let key = key.trim_matches(['"', '\'']).to_lowercase();
        match self {
            Self::Text => Self::Text,
            _ if TEXTS.contains(&key.as_str()) => Self::Text,
            _ if PATHS.contains(&key.as_str()) => Self::Path,
            _ => Self::Plain,
        }
    }
}

/// A list or an inline table that has not been closed yet.
#[derive(Clone, Copy)]
struct Open {
    is_table: bool,
    content: Content,
}

/// Takes the lines of one file, in order.
#[derive(Default)]
pub(super) struct Tidier {
    /// Whatever comes before the first key or table is a title.
    has_begun: bool,
    /// That of the table whose header came last.
    section: Content,
    open: Vec<Open>,
    /// The triple quotes that will end a string that runs over several lines.
    long_quotes: Option<&'static str>,
    /// Whether a line so far has had a value such as `1,200`, which could be read two ways.
    pub(super) has_doubtful_comma: bool,
}

impl Tidier {
    /// One line as strict TOML.
    pub(super) fn tidy(&mut self, typed: &str) -> String {
        if let Some(quotes) = self.long_quotes {
            let Some(end) = closing(typed, quotes, true) else { return typed.into() };
            self.long_quotes = None;
            return format!("{}{}", &typed[..end], self.recased(&typed[end..], false));
        }
        let line = straightened(typed);
        let start = line.trim_start();
        if line.starts_with("```") {
            return String::new();
        }
        let is_plain = |open: &Open| !open.is_table && open.content == Content::Plain;
        if let Some(innermost) = self.open.last() {
            let is_numbers = start.starts_with('[') && self.open.iter().all(is_plain);
            let starts_with_key = innermost.is_table;
            let line = if is_numbers { self.with_decimal_points(&line) } else { line };
            return self.recased(&line, starts_with_key);
        }
        if start.starts_with('[') && !uncommented(start).contains('=') {
            self.has_begun = true;
            let (header, content) = recased_key(uncommented(&line).trim_end().trim_end_matches(';'), Content::Plain);
            self.section = content;
            return header;
        }
        let Some((key, value)) = split_key(&line) else {
            self.has_begun |= TOP_KEYS.iter().any(|key| start.to_lowercase().starts_with(key));
            return if self.has_begun { line } else { String::new() };
        };
        self.has_begun = true;
        let line = match recased_key(key, self.section).1 {
            Content::Plain => format!("{key}= {}", self.with_decimal_points(value)),
            Content::Path => format!("{key}= {}", value.trim()),
            Content::Text => line,
        };
        self.recased(&line, true)
    }

    /// With keys and choices in lower case, and slashes in paths. It notes what the line leaves open.
    fn recased(&mut self, mut rest: &str, mut is_at_key: bool) -> String {
        let mut tidied = String::with_capacity(rest.len());
        let mut content = self.enclosing();
        while let Some(letter) = rest.chars().next() {
            if std::mem::take(&mut is_at_key)
                && let Some((key, value)) = split_key(rest).filter(|(key, _)| !key.trim_start().starts_with('}'))
            {
                let recased;
                (recased, content) = recased_key(key, self.enclosing());
                tidied += &recased;
                tidied.push('=');
                rest = value;
                continue;
            }
            let length = match letter {
                '#' => return tidied + rest,
                '"' | '\'' => self.string_length(rest, content),
                _ => letter.len_utf8(),
            };
            let token;
            (token, rest) = rest.split_at(length);
            match content {
                Content::Plain if token.is_ascii() && length == 1 => tidied.push(letter.to_ascii_lowercase()),
                Content::Plain => tidied += &token.to_lowercase(),
                Content::Path => tidied += &token.replace("\\\\", "/").replace('\\', "/"),
                Content::Text => tidied += token,
            }
            match letter {
                '[' | '{' => self.open.push(Open { is_table: letter == '{', content }),
                ']' | '}' => content = self.open.pop().map_or(content, |_| self.enclosing()),
                _ => {}
            }
            is_at_key = matches!(letter, '{' | ',') && self.open.last().is_some_and(|open| open.is_table);
        }
        tidied
    }

    fn enclosing(&self) -> Content {
        self.open.last().map_or(self.section, |open| open.content)
    }

    /// The bytes of the string that `text` starts with, or all of them if it does not end on this line.
    fn string_length(&mut self, text: &str, content: Content) -> usize {
        let end = string_end(text, content != Content::Path);
        self.long_quotes = Some(opening(text)).filter(|quotes| end.is_none() && quotes.len() == 3);
        end.unwrap_or(text.len())
    }

    /// A value without its comment, and with any decimal commas made points. One with text or a table is only trimmed.
    fn with_decimal_points(&mut self, value: &str) -> String {
        let bare = uncommented(value).trim().trim_end_matches(';');
        if bare.contains('{') {
            return value.trim().into();
        }
        let has_decimal_commas = if bare.starts_with('[') { bare.contains(';') } else { !bare.contains('.') };
        if !has_decimal_commas || bare.contains(['"', '\'']) {
            return bare.into();
        }
        self.has_doubtful_comma |= bare.split([';', '[', ']']).any(could_be_thousands);
        // A comma after a bracket parts two points.
        bare.replace("],", "];").replace(',', ".").replace(';', ",")
    }
}

/// The quotes with which `text` starts.
fn opening(text: &str) -> &'static str {
    [r#"""""#, "'''", "\"", "'"].into_iter().find(|quotes| text.starts_with(quotes)).unwrap_or_default()
}

/// The position after the string that `text` starts with.
fn string_end(text: &str, may_escape: bool) -> Option<usize> {
    let quotes = opening(text);
    closing(&text[quotes.len()..], quotes, may_escape).map(|end| quotes.len() + end)
}

/// The position after the `quotes` that end a string, in what follows those that begin it.
fn closing(text: &str, quotes: &str, may_escape: bool) -> Option<usize> {
    let mut letters = text.char_indices();
    while let Some((at, letter)) = letters.next() {
        if text[at..].starts_with(quotes) {
            // A long string may end in quotes of its own.
            let more =
                if quotes.len() == 3 { text[at + 3..].chars().take_while(|&next| next == letter).count() } else { 0 };
            return Some(at + quotes.len() + more);
        }
        if letter == '\\' && may_escape && quotes.starts_with('"') {
            letters.next();
        }
    }
    None
}

/// The position of the first of these ASCII marks that is not between quotes.
fn find_unquoted(text: &str, marks: &[char]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += text[at..].find(|letter| matches!(letter, '"' | '\'') || marks.contains(&letter))?;
        if text[at..].starts_with(marks) {
            return Some(at);
        }
        at += string_end(&text[at..], true)?;
    }
}

fn uncommented(text: &str) -> &str {
    &text[..find_unquoted(text, &['#']).unwrap_or(text.len())]
}

/// What stands before and after the `=` that follows a key.
fn split_key(text: &str) -> Option<(&str, &str)> {
    let at = find_unquoted(text, &['=', '#', ',', '{'])?;
    text[at..].strip_prefix('=').map(|value| (&text[..at], value))
}

/// A dotted key or a table's header, in lower case as far as its parts are Upland's own; and what its value holds.
fn recased_key(mut key: &str, mut content: Content) -> (String, Content) {
    let mut tidied = String::new();
    while !key.is_empty() && content != Content::Text {
        let part;
        (part, key) = key.split_at(find_unquoted(key, &['.', ']']).map_or(key.len(), |at| at + 1));
        content = content.of_key(part.trim_matches(['[', ']', '.', ' ', '\t']));
        tidied += &part.to_lowercase();
        if part.ends_with(']') {
            break;
        }
    }
    (tidied + key, content)
}

/// Without curly quotes, or what else a word processor adds. What stands between straight quotes is left as it is.
fn straightened(line: &str) -> String {
    if line.is_ascii() {
        return line.replace('\x1a', "");
    }
    let line = line.replace(['\u{feff}', '\x1a'], "");
    let mut straight = String::with_capacity(line.len());
    let mut rest = line.as_str();
    let mut is_in_curly_quotes = false;
    while let Some(letter) = rest.chars().next() {
        if matches!(letter, '"' | '\'') && !is_in_curly_quotes {
            let string;
            (string, rest) = rest.split_at(string_end(rest, true).unwrap_or(rest.len()));
            straight += string;
            continue;
        }
        let plain = match letter {
            '“' | '”' | '„' => '"',
            '‘' | '’' => '\'',
            '\u{a0}' => ' ',
            '\u{2212}' => '-',
            _ => letter,
        };
        is_in_curly_quotes ^= plain == '"';
        straight.push(plain);
        rest = &rest[letter.len_utf8()..];
    }
    straight
}

fn could_be_thousands(number: &str) -> bool {
    number.trim_matches(['-', ' ']).split_once(',').is_some_and(|(whole, part)| {
        let are_digits = whole.chars().chain(part.chars()).all(|letter| letter.is_ascii_digit());
        are_digits && (1..=3).contains(&whole.len()) && !whole.starts_with('0') && part.len() == 3
    })
}
