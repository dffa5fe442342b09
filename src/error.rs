//! The crate's error type.

use std::io;
use std::ops::RangeInclusive;

use crate::message::{Message, Parameter, Syntax, message};

/// The reason why an operation failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or stream could not be read or written.
    #[error("{name}: {source}")]
    Io {
        /// The file or stream.
        name: String,
        /// The operating system's error.
        source: io::Error,
    },
    /// The input or a parameter is invalid. The message gives the cause and a remedy.
    #[error("{0}")]
    Invalid(Message),
    /// The input or a parameter exceeds a documented limit, which the message states.
    #[error("{0}")]
    Limit(Message),
    /// The bits given to a decoder are not one of its programs.
    #[error("these bits are not a program: {0}")]
    NotAProgram(String),
    /// A user's model or compressor failed with this error.
    #[error(transparent)]
    Callback(Box<dyn std::error::Error + Send + Sync>),
    /// kolmos, or a library under it, has a bug.
    #[error("{0}")]
    Internal(String),
    /// [`Progress::stop`](crate::Progress::stop) was called.
    #[error("interrupted")]
    Interrupted,
}

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Returns an [`Invalid`](Self::Invalid) error.
    pub fn invalid(message: impl Into<Message>) -> Self {
        Self::Invalid(message.into())
    }

    /// Returns a [`Limit`](Self::Limit) error.
    pub fn limit(message: impl Into<Message>) -> Self {
        Self::Limit(message.into())
    }

    /// Returns a function for `map_err` that wraps an I/O error on the file or stream `name`.
    pub fn io(name: impl ToString) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { name: name.to_string(), source }
    }

    /// Prefixes the message with `context`: the input or the parameter that it concerns.
    pub fn with_context(self, context: impl Into<Message>) -> Self {
        match self {
            Self::Invalid(message) => Self::Invalid(message!("{}: {}", context, message)),
            Self::Limit(message) => Self::Limit(message!("{}: {}", context, message)),
            Self::Internal(message) => Self::Internal(format!("{}: {message}", context.into())),
            other => other,
        }
    }

    /// Returns the message, with its parameters in `syntax`.
    pub fn render(&self, syntax: Syntax) -> String {
        Message::from(self).render(syntax)
    }

    /// Returns whether the error ends all work, even where a failure is otherwise only recorded.
    pub(crate) fn is_fatal(&self) -> bool {
        matches!(self, Self::Interrupted | Self::Callback(_))
    }

    pub(crate) fn not_a_program(message: impl ToString) -> Self {
        Self::NotAProgram(message.to_string())
    }

    pub(crate) fn internal(message: impl ToString) -> Self {
        Self::Internal(message.to_string())
    }
}

impl From<&Error> for Message {
    fn from(error: &Error) -> Self {
        match error {
            Error::Invalid(message) | Error::Limit(message) => message.clone(),
            other => other.to_string().into(),
        }
    }
}

/// Fails unless `value` of the parameter `name` lies within `limits`.
pub(crate) fn check_limits<T: PartialOrd + std::fmt::Display>(
    name: &'static str,
    value: T,
    limits: RangeInclusive<T>,
) -> Result<()> {
    if limits.contains(&value) {
        return Ok(());
    }
    let (min, max) = limits.into_inner();
    Err(Error::limit(message!(
        "{} {value} is out of range; the limits are {min} to {max}",
        Parameter::new(name)
    )))
}
