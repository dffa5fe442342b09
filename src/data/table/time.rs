//! ISO 8601 dates and times, as exact numbers of seconds.

use crate::data::Decimal;

const SECONDS_PER_DAY: i64 = 86_400;

/// Removes `count` digits from the start of `text`, and returns their value.
fn take_digits(text: &mut &str, count: usize) -> Option<i64> {
    let (digits, rest) = text.split_at_checked(count)?;
    *text = rest;
    digits
        .bytes()
        .try_fold(0, |value, byte| Some(10 * value + i64::from(char::from(byte).to_digit(10)?)))
}

/// Removes one of `separators` and two digits from the start of `text`, and returns their value.
fn take_field(text: &mut &str, separators: &[char]) -> Option<i64> {
    let mut rest = text.strip_prefix(separators)?;
    take_digits(&mut rest, 2).inspect(|_| *text = rest)
}

/// Counts the days from 1970-01-01 to the start of a Gregorian `month`, which is from 1 to 13.
fn count_days(year: i64, month: i64) -> i64 {
    // Years start in March here, so that a leap day is the last.
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let leap_day_count = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    365 * year + leap_day_count + (153 * month + 2) / 5 - 719_468
}

/// Parses a suffix such as `Z` or `+05:30` as seconds ahead of UTC.
fn parse_zone(text: &str) -> Option<i64> {
    if matches!(text, "" | "Z" | "UTC") {
        return Some(0);
    }
    let mut rest = text;
    let hours = take_field(&mut rest, &['+', '-']).filter(|&hours| hours < 24)?;
    rest = rest.strip_prefix(':').unwrap_or(rest);
    let minutes = if rest.is_empty() { 0 } else { take_digits(&mut rest, 2)? };
    let sign = if text.starts_with('-') { -60 } else { 60 };
    (rest.is_empty() && minutes < 60).then_some(sign * (60 * hours + minutes))
}

/// Parses a time of day, with an optional zone, on the day that is `day` days after 1970-01-01.
fn parse_time_on_day(mut text: &str, day: i64) -> Option<Decimal> {
    let hour_digit_count = if text.as_bytes().get(1) == Some(&b':') { 1 } else { 2 };
    let hours = take_digits(&mut text, hour_digit_count)?;
    let minutes = take_field(&mut text, &[':'])?;
    let (seconds, mut fraction, mut scale) = (take_field(&mut text, &[':']), 0, 0);
    if seconds.is_some()
        && let Some(rest) = text.strip_prefix(['.', ','])
    {
        scale = Some(rest.bytes().take_while(u8::is_ascii_digit).count())
            .filter(|count| (1..=18).contains(count))?;
        text = rest;
        fraction = take_digits(&mut text, scale)?;
    }
    let (hours, offset) = match text.trim_start() {
        "AM" | "am" if hours <= 12 => (hours % 12, 0),
        "PM" | "pm" if hours <= 12 => (hours % 12 + 12, 0),
        zone => (hours, parse_zone(zone)?),
    };
    let seconds = seconds.unwrap_or(0);
    let total = SECONDS_PER_DAY * day + 3600 * hours + 60 * minutes + seconds - offset;
    let digits = i128::from(total) * 10i128.pow(scale as u32) + i128::from(fraction);
    (hours <= 24 && minutes < 60 && seconds <= 60).then(|| Decimal::new(digits, -(scale as i32)))
}

/// Parses a time such as `9:30` or `09:30:15.25` as seconds since midnight.
pub fn parse_time_of_day(text: &str) -> Option<Decimal> {
    parse_time_on_day(text, 0)
}

/// Parses a month, a date or a date-time as seconds since 1970-01-01 UTC. The default zone is UTC.
pub fn parse_date(mut text: &str) -> Option<Decimal> {
    let year = take_digits(&mut text, 4)?;
    let is_month = text.len() == 3 && text.starts_with('-');
    let month = take_field(&mut text, &['-', '/']).filter(|month| (1..=12).contains(month))?;
    let day_of_month = if is_month { 1 } else { take_field(&mut text, &['-', '/'])? };
    let day = count_days(year, month) + day_of_month - 1;
    match text {
        _ if day_of_month == 0 || day >= count_days(year, month + 1) => None,
        "" => Some(i128::from(SECONDS_PER_DAY * day).into()),
        _ => parse_time_on_day(text.strip_prefix(['T', ' '])?, day),
    }
}

/// Formats `seconds` since midnight, to the microsecond.
pub fn format_time_of_day(seconds: f64) -> String {
    let microseconds = (seconds * 1e6).round().rem_euclid(86_400e6) as i64;
    let (minutes, fraction) =
        (microseconds / 60_000_000, format!(".{:06}", microseconds % 1_000_000));
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!(
        "{:02}:{:02}:{:02}{fraction}",
        minutes / 60,
        minutes % 60,
        microseconds / 1_000_000 % 60
    )
}

/// Formats `seconds` since 1970-01-01 as a date, with its time in UTC unless that is midnight.
pub fn format_date(seconds: f64) -> String {
    let day = (seconds / SECONDS_PER_DAY as f64).floor() as i64;
    let max_year = 1971 + (day as f64 / 365.2425) as i64;
    let mut months =
        (-1..=max_year).rev().flat_map(|year| (1..=12).rev().map(move |month| (year, month)));
    let (year, month) =
        months.find(|&(year, month)| count_days(year, month) <= day).unwrap_or((0, 1));
    let date = format!("{year:04}-{month:02}-{:02}", day - count_days(year, month) + 1);
    match seconds - (SECONDS_PER_DAY * day) as f64 {
        0.0 => date,
        time => format!("{date}T{}Z", format_time_of_day(time)),
    }
}
