//! The [`Spec`] parser. Each family declares its argument types, so `0110` can be a string.

use std::str::FromStr;

use super::probability;
use super::registry::{BUILT_IN_REGISTRY, Registry};
use super::spec::{Argument, ArgumentKind, Family, Spec};
use crate::data::Source;
use crate::data::text::normalise_nfc;
use crate::error::{Error, Result};
use crate::io::text::INVALID_UTF8_MESSAGE;

/// The quote pairs of a string with no escapes: single quotes and typographic quotes.
const QUOTES: [(char, char); 5] = [('\'', '\''), ('“', '”'), ('‘', '’'), ('„', '“'), ('«', '»')];

/// Returns whether `text` contains only what may follow a SPEC: empty CSV cells and a comment.
fn is_blank(text: &str) -> bool {
    let rest = text.trim_start_matches(|character: char| {
        character.is_whitespace() || ",;".contains(character)
    });
    rest.is_empty() || rest.starts_with('#') || rest.starts_with("\"#")
}

/// Returns `text` without the enclosing quotes that a spreadsheet or a shell added, if any.
fn strip_quotes(text: &str) -> Option<String> {
    let text = text.trim_start();
    let mut pairs = QUOTES.into_iter().chain([('"', '"')]);
    let (open, close) = pairs.find(|&(open, _)| text.starts_with(open))?;
    let (inner, _) =
        text[open.len_utf8()..].rsplit_once(close).filter(|parts| is_blank(parts.1))?;
    Some(if open == '"' { inner.replace("\"\"", "\"") } else { inner.into() })
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse_with_registry(text, &BUILT_IN_REGISTRY)
    }
}

impl Spec {
    /// Reads a file of SPECs, one per line. Blank and comment-only lines are skipped.
    pub(crate) fn read_all(source: &Source) -> Result<Vec<Self>> {
        let parse_line = |(line_number, text): (usize, String)| {
            let spec = match text.contains(char::REPLACEMENT_CHARACTER) {
                true => Err(Error::invalid(INVALID_UTF8_MESSAGE)),
                false => text.parse(),
            };
            spec.map_err(|error| {
                error.with_context(format!("{}: line {line_number}", source.name()))
            })
        };
        let lines =
            (1..).zip(source.read_lines()?).map(|(line_number, text)| (line_number, text.name()));
        lines.filter(|(_, text)| !is_blank(text)).map(parse_line).collect()
    }

    /// Parses `text`, which may name the families of `registry`.
    fn parse_with_registry(text: &str, registry: &Registry) -> Result<Self> {
        if text.len() > Self::MAX_BYTES {
            let (size, limit) = (text.len(), Self::MAX_BYTES);
            return Err(Error::limit(format!(
                "a SPEC has {size} bytes; the limit is {limit}, so shorten its strings"
            )));
        }
        let text = &*normalise_nfc(text.trim_start_matches('\u{FEFF}').into());
        let unquoted = strip_quotes(text);
        let mut parser = Parser {
            registry,
            text: unquoted.as_deref().unwrap_or(text),
            offset: 0,
            nesting_depth: 0,
        };
        let spec = parser.parse_spec()?;
        if !is_blank(parser.skip_whitespace()) {
            let hint = format!("write one SPEC a line, as {}", spec.family.usage);
            return Err(parser.create_syntax_error(
                parser.offset,
                "the SPEC should end here",
                &hint,
            ));
        }
        Ok(spec)
    }
}

struct Parser<'a> {
    registry: &'a Registry,
    text: &'a str,
    offset: usize,
    nesting_depth: usize,
}

impl<'a> Parser<'a> {
    /// Skips whitespace, and returns the remaining text.
    fn skip_whitespace(&mut self) -> &'a str {
        let rest = self.text[self.offset..].trim_start();
        self.offset = self.text.len() - rest.len();
        rest
    }

    fn consume_char(&mut self, expected: char) -> bool {
        let found = self.skip_whitespace().starts_with(expected);
        self.offset += usize::from(found);
        found
    }

    /// Reads up to the next parenthesis or comma.
    fn read_word(&mut self) -> &'a str {
        let word =
            self.skip_whitespace().split(['(', ')', ',']).next().unwrap_or_default().trim_end();
        self.offset += word.len();
        word
    }

    fn parse_spec(&mut self) -> Result<Spec> {
        let is_name_character =
            |character: char| character.is_alphanumeric() || "-_.".contains(character);
        let name = self
            .skip_whitespace()
            .split(|character| !is_name_character(character))
            .next()
            .unwrap_or_default();
        let start = self.offset;
        self.offset += name.len();
        // Within a SPEC, a lone probability p is short for bernoulli(p).
        let is_shorthand = self.nesting_depth > 0
            && name.starts_with(|character: char| character.is_numeric() || character == '.');
        let family_name = if is_shorthand { "bernoulli" } else { &name.replace('_', "-") };
        let (family_index, family) = self.registry.find_family(family_name).ok_or_else(|| {
            let usages = self.registry.list_usages();
            let message = if name.is_empty() { "a name is missing" } else { "no such hypothesis" };
            self.create_syntax_error(
                start,
                message,
                &format!("these exist:\n  {}", usages.join("\n  ")),
            )
        })?;
        let arguments = if is_shorthand {
            self.offset = start;
            vec![self.parse_argument(ArgumentKind::Probability, family)?]
        } else {
            self.parse_arguments(family)?
        };
        let spec = Spec {
            family: family.clone(),
            family_index,
            arguments,
            source_text: self.text[start..self.offset].trim().into(),
        };
        (family.validate)(&spec)
            .map_err(|message| self.create_usage_error(start, &message, family))?;
        Ok(spec)
    }

    fn parse_arguments(&mut self, family: &Family) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        let mut end = self.offset;
        if self.consume_char('(') && !self.consume_char(')') {
            self.nesting_depth += 1;
            if self.nesting_depth > Spec::MAX_NESTING {
                let message =
                    format!("brackets nest deeper than the limit of {}", Spec::MAX_NESTING);
                let hint = "write it with fewer levels";
                return Err(Error::limit(self.format_diagnostic(end, &message, hint)));
            }
            loop {
                self.skip_whitespace();
                let kind = (family.get_argument_kind(arguments.len())).ok_or_else(|| {
                    self.create_usage_error(self.offset, "one argument too many", family)
                })?;
                arguments.push(self.parse_argument(kind, family)?);
                if !self.consume_char(',') {
                    break;
                }
            }
            end = self.offset;
            if !self.consume_char(')') {
                return Err(self.create_usage_error(end, "a ',' or a ')' is missing", family));
            }
            self.nesting_depth -= 1;
        }
        if arguments.len() < family.required_count {
            return Err(self.create_usage_error(end, "an argument is missing", family));
        }
        Ok(arguments)
    }

    fn parse_argument(&mut self, kind: ArgumentKind, family: &Family) -> Result<Argument> {
        self.skip_whitespace();
        let start = self.offset;
        // Whether a rejected argument is well-formed, and so exceeds a limit.
        let mut is_out_of_range = false;
        let argument = match kind {
            ArgumentKind::Spec => return self.parse_spec().map(Argument::Spec),
            ArgumentKind::Natural(min, max) => {
                let word = self.read_word();
                is_out_of_range =
                    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
                (word.parse().ok())
                    .filter(|number| (min..=max).contains(number))
                    .map(Argument::Natural)
                    .ok_or_else(|| format!("a whole number from {min} to {max}"))
            }
            ArgumentKind::Probability => {
                let word = self.read_word();
                is_out_of_range = word.parse().is_ok_and(|value: f64| 0.0 < value && value < 1e-19);
                probability::parse_probability(word).ok_or_else(|| {
                    "a probability such as 1/3 or 0.25: 0, or from 1e-19 to 1".into()
                })
            }
            ArgumentKind::Text => (self.parse_string())
                .filter(|text| !text.trim().is_empty())
                .map(Argument::Text)
                .ok_or_else(|| r#"a string such as 0110 or "a, \"b\"\n""#.into()),
            ArgumentKind::Choice(names) => {
                let word = self.read_word();
                (names.iter().position(|name| name.eq_ignore_ascii_case(word)))
                    .map(Argument::Choice)
                    .ok_or_else(|| format!("one of {}", names.join(", ")))
            }
        };
        argument.map_err(|expected| {
            match self.create_usage_error(start, &format!("expected {expected}"), family) {
                Error::Invalid(message) if is_out_of_range => Error::Limit(message),
                error => error,
            }
        })
    }

    /// Parses a string: a JSON literal, text between other quotes, or an unquoted word.
    fn parse_string(&mut self) -> Option<String> {
        let rest = self.skip_whitespace();
        if let Some((open, close)) =
            QUOTES.into_iter().find(|quote_pair| rest.starts_with(quote_pair.0))
        {
            let (text, after) = rest[open.len_utf8()..].split_once(close)?;
            self.offset = self.text.len() - after.len();
            return Some(text.into());
        }
        if !rest.starts_with('"') {
            return Some(self.read_word().into());
        }
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter();
        let text = strings.next()?.ok()?;
        self.offset += strings.byte_offset();
        Some(text)
    }

    fn create_usage_error(&self, offset: usize, message: &str, family: &Family) -> Error {
        let comma_hint = find_decimal_comma(self.text).map(|number| {
            format!("\nif {number} has a decimal comma, write {}", number.replace(',', "."))
        });
        self.create_syntax_error(
            offset,
            message,
            &format!("write {}{}", family.usage, comma_hint.unwrap_or_default()),
        )
    }

    fn create_syntax_error(&self, offset: usize, message: &str, hint: &str) -> Error {
        Error::invalid(self.format_diagnostic(offset, message, hint))
    }

    /// Formats `message` with the text around `offset`, a caret below it, and `hint`.
    fn format_diagnostic(&self, offset: usize, message: &str, hint: &str) -> String {
        const CONTEXT_CHARS: usize = 40;
        let (before, after) = self.text.split_at(offset);
        let column = before.chars().count();
        let excerpt = before.chars().skip(column.saturating_sub(CONTEXT_CHARS));
        let excerpt = excerpt.chain(after.chars().take(CONTEXT_CHARS));
        let excerpt: String =
            excerpt.map(|character| if character.is_control() { ' ' } else { character }).collect();
        let indent = " ".repeat(column.min(CONTEXT_CHARS));
        format!("column {}: {message}\n  {excerpt}\n  {indent}^\n{hint}", column + 1)
    }
}

/// Returns the first number in `text` that may have a decimal comma, such as `0,25`.
fn find_decimal_comma(text: &str) -> Option<&str> {
    text.match_indices("0,").find_map(|(offset, _)| {
        let decimal_count = text[offset + 2..].bytes().take_while(u8::is_ascii_digit).count();
        let has_continuation = text[offset + 2 + decimal_count..].starts_with(['.', '/']);
        let is_number_start = !text[..offset]
            .ends_with(|character: char| character.is_alphanumeric() || "./".contains(character));
        (decimal_count > 0 && is_number_start && !has_continuation)
            .then(|| &text[offset..offset + 2 + decimal_count])
    })
}
