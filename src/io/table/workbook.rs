//! Converts a sheet of an `.xlsx` workbook to CSV text.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Cursor, Read};
use std::panic::catch_unwind;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, Xlsx};

use crate::data::MAX_BYTES;
use crate::data::text::quote_text;
use crate::error::{Error, Result};
use crate::message::{Parameter, message};

/// The bounding box of a sheet may have `MIN_AREA_LIMIT` cells, and `MAX_AREA_RATIO` more per value.
const MIN_AREA_LIMIT: u64 = 1 << 16;
const MAX_AREA_RATIO: u64 = 64;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// A sheet as CSV text, in which each row is on the line with its number.
pub struct Sheet {
    pub name: String,
    pub text: String,
}

/// Returns whether `bytes` start as a ZIP archive, the container of a workbook, does.
pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

fn make_format_error(cause: impl Display) -> Error {
    Error::invalid(format!(
        "the file is not a valid .xlsx workbook ({cause}); save it again as .xlsx or CSV"
    ))
}

fn check_size(byte_count: u64) -> Result<()> {
    match byte_count > MAX_BYTES as u64 {
        true => Err(Error::limit(
            "the .xlsx workbook unpacks past the limit of 4 GiB; export fewer rows",
        )),
        false => Ok(()),
    }
}

/// Verifies the size and checksum of each member in constant memory, as calamine has no limits.
fn check_archive(bytes: &[u8]) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(make_format_error)?;
    let mut total_size = 0u64;
    for index in 0..archive.len() {
        total_size =
            total_size.saturating_add(archive.by_index(index).map_err(make_format_error)?.size());
    }
    check_size(total_size)?;
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(make_format_error)?;
        let size = member.size();
        if io::copy(&mut member.take(size + 1), &mut io::sink()).map_err(make_format_error)? != size
        {
            return Err(make_format_error("a member does not have its declared size"));
        }
    }
    Ok(())
}

/// Formats a date or a time in ISO 8601, and a duration as seconds.
fn format_time(time: &ExcelDateTime) -> String {
    /// The serial number of 10000-01-01, which is past Excel's last date.
    const END_SERIAL: f64 = 2_958_466.0;
    let days = time.as_f64();
    if time.is_duration() || !(0.0..END_SERIAL).contains(&days) {
        return ((days * 86_400e3).round() / 1e3).to_string();
    }
    let (year, month, day, hour, minute, second, millisecond) = time.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    let clock = format!("{hour:02}:{minute:02}:{second:02}.{millisecond:03}");
    match clock.trim_end_matches(".000") {
        clock if days < 1.0 => clock.into(),
        "00:00:00" => date,
        clock => format!("{date}T{clock}"),
    }
}

fn format_value<'a>(value: &DataRef<'a>) -> Cow<'a, str> {
    match value {
        DataRef::Empty => "".into(),
        DataRef::SharedString(text) => text.trim().into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.trim().to_owned().into()
        }
        DataRef::Int(integer) => integer.to_string().into(),
        DataRef::Float(float) if float.abs() > 1e30 => format!("{float:e}").into(),
        DataRef::Float(float) => float.to_string().into(),
        DataRef::Bool(is_true) => if *is_true { "TRUE" } else { "FALSE" }.into(),
        DataRef::DateTime(time) => format_time(time).into(),
        DataRef::Error(error) => error.to_string().into(),
    }
}

/// A cell's zero-based row and column, and its text.
type Cell<'a> = ((u32, u32), Cow<'a, str>);

/// Reads up to `max_count` non-empty cells of the sheet called `name`.
fn read_cells<'a>(
    workbook: &'a mut Workbook,
    name: &str,
    max_count: usize,
) -> Result<Vec<Cell<'a>>> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(make_format_error)?;
    let mut cells = Vec::new();
    while cells.len() < max_count
        && let Some(cell) = reader.next_cell().map_err(make_format_error)?
    {
        let text = format_value(cell.get_value());
        cells.extend((!text.is_empty()).then_some((cell.get_position(), text)));
    }
    Ok(cells)
}

/// Formats `cells` from their first used column on, without those in the first `skip_count` rows.
fn format_csv(mut cells: Vec<Cell>, skip_count: usize) -> Result<String> {
    cells.retain(|((row, _), _)| *row as usize >= skip_count);
    cells.sort_by_key(|cell| cell.0);
    cells.dedup_by_key(|cell| cell.0);
    let columns = cells.iter().map(|((_, column), _)| *column);
    let (Some(left), Some(right), Some(((bottom, _), _))) =
        (columns.clone().min(), columns.max(), cells.last())
    else {
        return Ok(String::new());
    };
    let (row_count, column_count) = (u64::from(*bottom) + 1, u64::from(right - left) + 1);
    let (area, cell_count) = (row_count.saturating_mul(column_count), cells.len());
    if area > MIN_AREA_LIMIT + MAX_AREA_RATIO * cell_count as u64 {
        return Err(Error::limit(format!(
            "the .xlsx sheet spans {row_count} rows and {column_count} columns, but has only \
             {cell_count} values; delete the cells outside its table"
        )));
    }
    check_size(area + cells.iter().map(|cell| cell.1.len() as u64).sum::<u64>())?;
    let (mut text, mut current_row) = (String::new(), 0);
    for row_cells in cells.chunk_by(|a, b| a.0.0 == b.0.0) {
        let (row, mut current_column) = (row_cells[0].0.0, left);
        text.extend((current_row..row).map(|_| '\n'));
        for ((_, column), value) in row_cells {
            text.extend((current_column..*column).map(|_| ','));
            text.extend(["\"", &value.replace('"', "\"\"").replace(['\n', '\r', '\0'], " "), "\""]);
            current_column = *column;
        }
        text.extend((current_column..right).map(|_| ','));
        current_row = row;
    }
    Ok(text)
}

/// Returns the name of the sheet called `name`, or else of the only one that has values.
fn find_sheet(workbook: &mut Workbook, name: Option<&str>, is_required: bool) -> Result<String> {
    let worksheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let all_names = Vec::from_iter(worksheets.map(|sheet| sheet.name.clone()));
    let is_match =
        |other: &&String| name.is_some_and(|name| name.to_lowercase() == other.to_lowercase());
    if let Some(name) = all_names.iter().find(is_match) {
        return Ok(name.clone());
    }
    let mut names = Vec::new();
    for name in all_names {
        if !read_cells(workbook, &name, 1)?.is_empty() {
            names.push(name);
        }
    }
    let problem = match (name.filter(|_| is_required), &names[..]) {
        (_, []) => return Err(Error::invalid("the .xlsx workbook has no sheet with values")),
        (None, [only]) => return Ok(only.clone()),
        (None, _) => "several sheets".into(),
        (Some(name), _) => format!("no sheet {}", quote_text(name)),
    };
    let list = Vec::from_iter(names.iter().map(|name| quote_text(name))).join(", ");
    let parameter = Parameter::with_value("sheet", "NAME");
    Err(Error::invalid(message!(
        "the workbook has {problem}; give {} with one of {list}",
        parameter
    )))
}

/// Reads the sheet called `name`, without its first `skip_count` rows. If `name` is unset, or is
/// absent and not `is_required`, reads the only sheet that has values.
pub fn read_sheet(
    bytes: &[u8],
    name: Option<&str>,
    is_required: bool,
    skip_count: usize,
) -> Result<Sheet> {
    let read = || {
        check_archive(bytes)?;
        let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(make_format_error)?;
        let name = find_sheet(&mut workbook, name, is_required)?;
        let text = format_csv(read_cells(&mut workbook, &name, usize::MAX)?, skip_count)?;
        Ok(Sheet { name, text })
    };
    catch_unwind(read).unwrap_or_else(|_| Err(make_format_error("its XML is inconsistent")))
}
