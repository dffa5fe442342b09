//! The options that are common to all families.

use super::Criterion;
use crate::data::Reading;
use crate::error::{Error, Result};
use crate::learn::Roles;
use crate::message::{Parameter, message};

/// The kind of data that a family models, which determines the [`Options`] that apply to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputKind {
    /// A sequence, read by [`Options::reading`]. [`Roles::target`] can name its column.
    Sequence,
    /// A table with a target and features, whose types the family determines.
    Table,
    /// A table with a target and features of either type. [`Roles::categories`] applies too.
    MixedTable,
    /// Labelled strings. Neither [`Options::reading`] nor [`Options::roles`] applies.
    Examples,
}

impl InputKind {
    pub(super) fn is_table(self) -> bool {
        matches!(self, Self::Table | Self::MixedTable)
    }
}

/// The options that are common to all families. A family's own parameters are fields of its type:
/// see [`Selector::replace`](super::Selector::replace).
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The ranking criterion.
    pub criterion: Criterion,
    /// The maximum model size, in the family's unit.
    pub max_size: Option<usize>,
    /// The roles of a table's columns.
    pub roles: Roles,
    /// The options for reading a sequence. Its `table` applies to families of tables too.
    pub reading: Reading,
}

impl Options {
    /// Returns the first parameter that is set, but has no effect on input of `kind`.
    pub(super) fn find_inapplicable_parameter(&self, kind: InputKind) -> Option<Parameter> {
        let Roles { target, features, categories } = &self.roles;
        let Reading { form, range, bins, quantiles, column, table, dtype, shape, alphabet } =
            &self.reading;
        let is_sequence = kind == InputKind::Sequence;
        let is_table = kind.is_table();
        let parameters = [
            ("target", target.is_some(), is_sequence || is_table),
            ("features", !features.is_empty(), is_table),
            ("categories", !categories.is_empty(), kind == InputKind::MixedTable),
            ("as", form.is_some(), is_sequence),
            ("range", range.is_some(), is_sequence),
            ("bins", bins.is_some(), is_sequence),
            ("column", column.is_some(), is_sequence),
            ("quantiles", quantiles.is_some(), is_sequence),
            ("dtype", dtype.is_some(), is_sequence),
            ("shape", shape.is_some(), is_sequence),
            ("header", table.header.is_some(), is_sequence || is_table),
            ("skip_lines", table.skip_lines > 0, is_sequence || is_table),
            ("sheet", table.sheet.is_some(), is_sequence || is_table),
            ("alphabet", alphabet.is_some(), is_sequence),
        ];
        let (name, ..) = parameters.into_iter().find(|&(_, is_set, applies)| is_set && !applies)?;
        Some(Parameter::new(name))
    }

    /// Returns `max_size`, or `default_size` if it is unset. Fails if it exceeds `limit`.
    pub fn resolve_max_size(&self, default_size: usize, limit: usize) -> Result<usize> {
        match self.max_size {
            Some(size) if size > limit => Err(Error::limit(message!(
                "{} exceeds this family's limit of {limit}; lower it",
                Parameter::with_value("max_size", size)
            ))),
            size => Ok(size.unwrap_or(default_size)),
        }
    }
}
