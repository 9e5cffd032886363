//! Measures and colours, as mappers type them.

const FOOT: f64 = 0.3048;
const INCH: f64 = 0.0254;

const COLORS: [(&str, [u8; 3]); 16] = [
    ("white", [236, 233, 226]),
    ("grey", [140, 140, 140]),
    ("gray", [140, 140, 140]),
    ("lightgrey", [196, 196, 196]),
    ("darkgrey", [84, 84, 88]),
    ("silver", [186, 188, 192]),
    ("black", [48, 48, 52]),
    ("red", [158, 66, 50]),
    ("maroon", [112, 46, 42]),
    ("brown", [118, 82, 56]),
    ("orange", [208, 126, 66]),
    ("yellow", [226, 202, 122]),
    ("beige", [222, 208, 178]),
    ("pink", [222, 176, 168]),
    ("green", [88, 126, 92]),
    ("blue", [96, 128, 168]),
];

/// The positive number that a value starts with, and the rest. Of several values, the first counts.
fn split(text: &str) -> Option<(f64, &str)> {
    let text = text.split(';').next()?.trim_start_matches(['~', ' ']);
    let end = text.find(|letter: char| !letter.is_ascii_digit() && !matches!(letter, '.' | ',')).unwrap_or(text.len());
    let number = text[..end].replace(',', ".").parse().ok().filter(|&number| number > 0.0)?;
    Some((number, text[end..].trim()))
}

pub(crate) fn number(text: &str) -> Option<f64> {
    split(text).map(|(number, _)| number)
}

/// From `3.5`, `3,5 m`, `12 ft` or `10'6"`. Of a range, the first end counts.
pub(crate) fn metres(text: &str) -> Option<f64> {
    let (amount, unit) = split(text)?;
    if let Some(inches) = unit.strip_prefix('\'') {
        return Some(amount * FOOT + number(inches).unwrap_or(0.0) * INCH);
    }
    match &*unit.to_lowercase() {
        "" | "m" | "meter" | "meters" | "metre" | "metres" => Some(amount),
        "cm" => Some(amount / 100.0),
        "ft" | "feet" | "foot" => Some(amount * FOOT),
        range => range.starts_with('-').then_some(amount),
    }
}

/// From `#rrggbb`, `#rgb` or a name. Named colours are those of paint, rather than of a screen.
pub(crate) fn color(text: &str) -> Option<[u8; 3]> {
    let Some(digits) = text.strip_prefix('#') else {
        let name = text.replace(['_', ' '], "");
        return COLORS.iter().find(|(own, _)| own.eq_ignore_ascii_case(&name)).map(|(_, color)| *color);
    };
    let digits: Vec<u8> = digits.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect::<Option<_>>()?;
    match digits[..] {
        [red, green, blue] => Some([red, green, blue].map(|digit| digit * 17)),
        [a, b, c, d, e, f] => Some([a * 16 + b, c * 16 + d, e * 16 + f]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_read_as_they_are_typed() {
        let cases = [
            ("3.5", 3.5),
            ("3,5 m", 3.5),
            ("~4M", 4.0),
            ("10 ft", 3.048),
            ("10'6\"", 3.2004),
            ("2-3", 2.0),
            ("5;7", 5.0),
        ];
        for (text, expected) in cases {
            assert!((metres(text).unwrap() - expected).abs() < 1e-9, "{text}");
        }
        assert_eq!(["narrow", "0", "-3", "3 cubits", ""].map(metres), [None; 5]);
    }
}
