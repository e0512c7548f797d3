//! Amounts of memory and disk, as people type and read them.

/// The units, largest first. As with Docker and Java, `1g` and `1GB` both mean 1 GiB.
const UNITS: [(&str, u64); 4] = [
    ("T", 1 << 40),
    ("G", 1 << 30),
    ("M", 1 << 20),
    ("K", 1 << 10),
];
const SMALLEST: u64 = 1 << 20;

/// Parses a size such as `512M`, `1.5g` or `2 GiB`. A number with no unit counts bytes.
pub(crate) fn parse(text: &str) -> Result<u64, String> {
    const EXPECTED: &str = "expected a size such as 512MiB or 2GiB";
    let text = text.trim().to_ascii_uppercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = &text[number.len()..];
    let unit = unit.strip_suffix('B').unwrap_or(unit);
    let known = UNITS
        .iter()
        .find(|(letter, _)| unit.strip_suffix('I').unwrap_or(unit) == *letter);
    let unit_bytes = match known {
        Some((_, bytes)) => *bytes,
        None if unit.is_empty() => 1,
        None => return Err(EXPECTED.into()),
    };
    let number: f64 = number.trim().parse().map_err(|_| EXPECTED)?;
    let bytes = (number * unit_bytes as f64) as u64;
    if bytes < SMALLEST {
        return Err(format!("it must be at least 1MiB; {EXPECTED}"));
    }
    Ok(bytes)
}

/// Formats a size in the largest unit that divides it.
pub(crate) fn format(bytes: u64) -> String {
    match UNITS.iter().find(|(_, unit)| bytes.is_multiple_of(*unit)) {
        Some((letter, unit)) => format!("{} {letter}iB", bytes / unit),
        None => format!("{} MiB", bytes >> 20),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_type_them() {
        for (text, shown) in [
            ("2GiB", "2 GiB"),
            (" 2 gb ", "2 GiB"),
            ("1.5g", "1536 MiB"),
            ("512M", "512 MiB"),
            ("0.1G", "102 MiB"),
            ("1073741824", "1 GiB"),
        ] {
            assert_eq!(format(parse(text).unwrap()), shown);
        }
        for text in [
            "", "512", "0g", "-1g", "1,5g", "2 gigs", "inf", "nan g", "é",
        ] {
            assert!(parse(text).unwrap_err().contains("2GiB"), "{text}");
        }
    }
}
