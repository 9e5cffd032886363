//! Units of length and angle.

use crate::HeightUnit;

pub(crate) const FOOT: f64 = HeightUnit::Feet.metres();
pub(crate) const US_FOOT: f64 = HeightUnit::UsFeet.metres();

/// The EPSG code and name, and the metres, of each unit in which EPSG has a map or a height, and of
/// every other foot. PROJ's list has neither the codes nor the older feet.
const LENGTHS: [(u16, &str, f64); 28] = [
    (1025, "millimetre", 0.001),
    (1033, "centimetre", 0.01),
    (9001, "metre", 1.0),
    (9002, "foot", FOOT),
    (9003, "US survey foot", US_FOOT),
    (9005, "Clarke's foot", 0.304_797_265_4),
    (9014, "fathom", 1.8288),
    (9031, "German legal metre", 1.000_013_596_5),
    (9036, "kilometre", 1000.0),
    (9037, "Clarke's yard", 0.914_391_796_2),
    (9039, "Clarke's link", 0.201_166_195_164),
    (9040, "British yard (Sears 1922)", 0.914_398_414_616_028_7),
    (9041, "British foot (Sears 1922)", 0.304_799_471_538_676_2),
    (9042, "British chain (Sears 1922)", 20.116_765_121_552_632),
    (9051, "British foot (Benoit 1895 A)", 0.304_799_733_333_333_3),
    (9061, "British foot (Benoit 1895 B)", 0.304_799_734_763_270_77),
    (9062, "British chain (Benoit 1895 B)", 20.116_782_494_375_872),
    (9070, "British foot (1865)", 0.304_800_833_333_333_35),
    (9080, "Indian foot", 0.304_799_510_248_146_94),
    (9081, "Indian foot (1937)", 0.304_798_41),
    (9082, "Indian foot (1962)", 0.304_799_6),
    (9083, "Indian foot (1975)", 0.304_799_5),
    (9084, "Indian yard", 0.914_398_530_744_440_8),
    (9094, "Gold Coast foot", 0.304_799_710_181_508_8),
    (9095, "British foot (1936)", 0.304_800_749_1),
    (9096, "yard", 0.9144),
    (9098, "link", 0.201_168),
    (9301, "British chain (Sears 1922 truncated)", 20.116_756),
];

/// The metres in a unit with this EPSG code.
pub(crate) fn length_coded(code: u16) -> Option<f64> {
    LENGTHS.iter().find(|(own, ..)| *own == code).map(|(.., metres)| *metres)
}

/// The other way.
pub(crate) fn length_code(metres: f64) -> Option<u16> {
    LENGTHS.iter().find(|(.., own)| (own / metres - 1.0).abs() < 1e-12).map(|(code, ..)| *code)
}

/// The metres in a unit with this name or PROJ abbreviation, in any case, spelling and number.
pub(crate) fn length_named(name: &str) -> Option<f64> {
    let key = comparable(name);
    let abbreviation = match &*key {
        "usft" | "ftus" | "footus" | "usfoot" | "surveyfoot" => "us-ft",
        "internationalfoot" | "footinternational" | "footintl" => "ft",
        "decimetre" => "dm",
        "inch" => "in",
        _ => name.trim(),
    };
    let abbreviated = proj4rs::units::find_units(abbreviation).map(|unit| unit.to_meter);
    abbreviated.or_else(|| LENGTHS.iter().find(|(_, own, _)| comparable(own) == key).map(|(.., metres)| *metres))
}

fn comparable(name: &str) -> String {
    let letters: String = name.to_lowercase().chars().filter(char::is_ascii_alphanumeric).collect();
    let letters = letters.replace("meter", "metre").replace("feet", "foot");
    letters.strip_suffix('s').filter(|_| !letters.ends_with("us")).unwrap_or(&letters).into()
}

/// The metres in the unit that a system's name gives. EPSG's names end with any unit but the metre.
pub(crate) fn length_in_name(system_name: &str) -> Option<f64> {
    let has = |parts: &[&str]| parts.iter().any(|part| system_name.contains(part));
    if has(&["(ftUS)", "Feet", "Foot_US"]) { Some(US_FOOT) } else { has(&["(ft)"]).then_some(FOOT) }
}

/// The degrees in a unit with this EPSG code.
pub(crate) fn angle_coded(code: u16) -> Option<f64> {
    match code {
        9101 => Some(1f64.to_degrees()),
        9102 | 9122 => Some(1.0),
        9103 => Some(1.0 / 60.0),
        9104 => Some(1.0 / 3600.0),
        9105 | 9106 => Some(0.9),
        _ => None,
    }
}

/// The degrees in a unit of this many radians. Files round the degree's own size.
pub(crate) fn angle_sized(radians: f64) -> f64 {
    let degrees = radians.to_degrees();
    if (degrees - 1.0).abs() < 0.03 { 1.0 } else { degrees }
}
