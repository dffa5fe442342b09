//! The text of a table's file, after unpacking, sheet selection and skipped lines.

use std::borrow::Cow;

use super::workbook::{Sheet, is_workbook, read_sheet};
use crate::data::TableOptions;
use crate::data::text::{make_line_error, normalise_nfc, quote_text};
use crate::error::{Error, Result};
use crate::io::text::{count_line_endings, decode_text, remove_lines};
use crate::message::Message;

/// The text of a table. Skipped lines are blank, which preserves line numbers.
pub struct Content<'a> {
    pub text: Cow<'a, str>,
    /// The separator, if the format determines it.
    pub separator: Option<u8>,
    /// The sheet that was read, unless `sheet` named it.
    pub note: Option<Message>,
}

impl<'a> Content<'a> {
    /// Decodes `bytes`. Unless `is_sheet_required`, a workbook with one sheet may name it otherwise
    /// than `options` do.
    pub fn decode(
        bytes: &'a [u8],
        options: &TableOptions,
        is_sheet_required: bool,
    ) -> Result<Self> {
        if is_workbook(bytes) {
            let Sheet { name, text } =
                read_sheet(bytes, options.sheet.as_deref(), is_sheet_required, options.skip_lines)?;
            let note = (options.sheet.as_ref() != Some(&name))
                .then(|| format!("The table is the sheet {}.", quote_text(&name)).into());
            return Ok(Self { text: normalise_nfc(text.into()), separator: Some(b','), note });
        }
        if bytes.starts_with(b"\xD0\xCF\x11\xE0") {
            let message = "the file is an .xls or encrypted workbook; save it as .xlsx without a password, or as CSV";
            return Err(Error::invalid(message));
        }
        let text = match options.skip_lines {
            0 => decode_text(bytes)?,
            count => decode_text(&remove_lines(bytes.into(), count, true))?.into_owned().into(),
        };
        if let Some(offset) = text.find('\0') {
            let line = 1 + count_line_endings(&text.as_bytes()[..offset]);
            return Err(make_line_error(
                line,
                "the file is not plain text; save it as CSV in UTF-8",
            ));
        }
        Ok(Self { text, separator: None, note: None })
    }
}
