//! The records of FASTA and FASTQ files.

use super::text::split_lines;
use crate::data::Source;
use crate::data::text::{make_line_error, quote_text};
use crate::error::{Error, Result};
use crate::message::{Parameter, message};

/// A line of a record, without surrounding whitespace.
pub enum RecordLine<'a> {
    /// The text after `>` or `@`.
    Header(&'a str),
    Residues(&'a str),
}

/// Calls `visit` with each line of `file` that is a header or holds residues. The file is FASTQ if
/// it starts with `@`, and otherwise FASTA, whose first header is optional.
pub fn for_each_line(file: &[u8], mut visit: impl FnMut(RecordLine) -> Result<()>) -> Result<()> {
    let text = encoding_rs::UTF_8.decode(file).0;
    let trim = |line| str::trim_matches(line, |c: char| c.is_whitespace() || c == '\u{FEFF}');
    let mut lines =
        (1..).zip(split_lines(&text).map(trim)).filter(|(_, line)| !line.is_empty()).peekable();
    let visit = |number, line| visit(line).map_err(|error| error.with_line(number));
    match lines.peek() {
        Some((_, line)) if line.starts_with('@') => visit_fastq(lines, visit),
        _ => visit_fasta(lines, visit),
    }
}

fn visit_fasta<'a>(
    lines: impl Iterator<Item = (u64, &'a str)>,
    mut visit: impl FnMut(u64, RecordLine<'a>) -> Result<()>,
) -> Result<()> {
    lines.filter(|(_, line)| !line.starts_with(';')).try_for_each(|(number, line)| {
        visit(number, line.strip_prefix('>').map_or(RecordLine::Residues(line), RecordLine::Header))
    })
}

/// A quality line may start with `@` or `+`, so only their count shows where the qualities end.
fn visit_fastq<'a>(
    mut lines: impl Iterator<Item = (u64, &'a str)>,
    mut visit: impl FnMut(u64, RecordLine<'a>) -> Result<()>,
) -> Result<()> {
    while let Some((header_number, line)) = lines.next() {
        let make_error = |problem: String| {
            make_line_error(
                header_number,
                format!("the FASTQ record {} {problem}", quote_text(line)),
            )
        };
        let header = line.strip_prefix('@').ok_or_else(|| make_error("lacks its '@'".into()))?;
        visit(header_number, RecordLine::Header(header))?;
        let (mut base_count, mut quality_count) = (0, 0);
        loop {
            let (number, line) =
                lines.next().ok_or_else(|| make_error("ends before its '+' line".into()))?;
            if line.starts_with('+') {
                break;
            }
            visit(number, RecordLine::Residues(line))?;
            base_count += line.len();
        }
        while quality_count < base_count
            && let Some((_, line)) = lines.next()
        {
            quality_count += line.len();
        }
        if quality_count != base_count {
            return Err(make_error(format!("needs one quality for each of {base_count} bases")));
        }
    }
    Ok(())
}

impl Source {
    /// Returns each record of a FASTA or FASTQ file, which may be compressed, as a FASTA source
    /// that is named by its identifier.
    pub fn split_records(&self) -> Result<Vec<Self>> {
        let make_error = || {
            let records = Parameter::new("records");
            Error::invalid(message!(
                "expected a FASTA or FASTQ header; add one, or drop {}",
                records
            ))
        };
        let Self::Memory { name, bytes } = self.load_content()?.0 else {
            return Err(make_error().with_context(self.name()));
        };
        let mut records: Vec<(String, Vec<u8>)> = Vec::new();
        let result = for_each_line(&bytes, |line| {
            match line {
                RecordLine::Header(header) => {
                    let identifier = header.split_whitespace().next().map(String::from);
                    let identifier =
                        identifier.unwrap_or_else(|| format!("{name}:{}", records.len() + 1));
                    records.push((identifier, format!(">{header}\n").into_bytes()));
                }
                RecordLine::Residues(residues) => {
                    let (_, record) = records.last_mut().ok_or_else(make_error)?;
                    record.extend(residues.as_bytes());
                    record.push(b'\n');
                }
            }
            Ok(())
        });
        let result = result.and_then(|()| records.first().map(drop).ok_or_else(make_error));
        result.map_err(|error| error.with_context(&name))?;
        Ok(records.into_iter().map(|(name, bytes)| Self::Memory { name, bytes }).collect())
    }
}
