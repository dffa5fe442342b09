//! Parses human-readable byte sizes.

use crate::error::{Error, Result};

/// Parses a size such as `4096`, `1e6`, `64K`, `1.5 GiB` or `10MB` into bytes. As in `head -c`, K
/// and KiB are 1,024, and KB is 1,000.
pub fn parse_size(text: &str) -> Result<u64> {
    let lowercase = text.trim().to_lowercase().replace('_', "");
    let number = lowercase.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = &lowercase[number.len()..];
    let power =
        unit.chars().next().and_then(|letter| "kmgtp".find(letter)).map(|index| index as u32 + 1);
    let factor = match (power, unit.get(1..)) {
        _ if matches!(unit, "" | "b") => Some(1),
        (Some(power), Some("" | "i" | "ib")) => Some(1024u64.pow(power)),
        (Some(power), Some("b")) => Some(1000u64.pow(power)),
        _ => None,
    };
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(factor)
        .map(|(value, multiplier)| value * multiplier as f64);
    bytes.filter(|&bytes| bytes >= 1.0).map(|bytes| bytes.round() as u64).ok_or_else(|| {
        Error::invalid(format!(
            "{text:?} is an invalid size; give 1 byte or more, as in 4096, 64K or 1GiB"
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn size_suffixes_match_the_head_command() {
        let sizes =
            ["4096", "1e6", "64K", "1.5 GiB", "10MB", "7b"].map(|text| parse_size(text).ok());
        assert_eq!(sizes, [4096, 1_000_000, 65_536, 3 << 29, 10_000_000, 7].map(Some));
        for text in ["", "0", "-1", "K", "1X", "1,000", "nan", "1é"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}
