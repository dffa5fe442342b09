//! Messages that refer to parameters, which each front end renders in its own syntax.

use std::cell::RefCell;
use std::fmt;

use serde::{Deserialize, Serialize};

/// A reference to a parameter of a request, optionally with a value for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// The name in snake case, such as `max_size`.
    pub name: &'static str,
    /// A value, or a placeholder for one in capitals.
    pub value: Option<String>,
}

impl Parameter {
    /// Refers to the parameter `name`.
    pub const fn new(name: &'static str) -> Self {
        Self { name, value: None }
    }

    /// Refers to the parameter `name`, set to `value`.
    pub fn with_value(name: &'static str, value: impl ToString) -> Self {
        Self { name, value: Some(value.to_string()) }
    }
}

/// Formats a parameter as the users of one front end write it.
pub type Syntax = fn(&Parameter) -> String;

/// The syntax for users of the library.
pub(crate) fn format_plain(parameter: &Parameter) -> String {
    match &parameter.value {
        Some(value) => format!("`{} = {value}`", parameter.name),
        None => format!("`{}`", parameter.name),
    }
}

/// Text with [`Parameter`] references. It is serialised as it is displayed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Message {
    text: String,
    /// Each reference with its byte offset in `text`, in ascending order.
    parameters: Vec<(usize, Parameter)>,
}

impl Message {
    /// Returns the text, with each parameter in `syntax`.
    pub fn render(&self, syntax: Syntax) -> String {
        let mut text = self.text.clone();
        for (offset, parameter) in self.parameters.iter().rev() {
            text.insert_str(*offset, &syntax(parameter));
        }
        text
    }

    /// Replaces each parameter by its text in `syntax`.
    pub fn apply_syntax(&mut self, syntax: Syntax) {
        *self = self.render(syntax).into();
    }

    /// Returns the parameters that the message refers to, in order.
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().map(|(_, parameter)| parameter)
    }

    /// Appends `other`.
    pub fn push(&mut self, other: impl Into<Self>) {
        let Self { text, parameters } = other.into();
        for (offset, parameter) in parameters {
            self.parameters.push((self.text.len() + offset, parameter));
        }
        self.text += &text;
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(format_plain))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text, parameters: Vec::new() }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        String::from(text).into()
    }
}

impl From<&String> for Message {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<&Self> for Message {
    fn from(message: &Self) -> Self {
        message.clone()
    }
}

impl From<Parameter> for Message {
    fn from(parameter: Parameter) -> Self {
        Self { text: String::new(), parameters: vec![(0, parameter)] }
    }
}

impl From<Message> for String {
    fn from(message: Message) -> Self {
        message.to_string()
    }
}

/// Builds a [`Message`] as `format!` builds a string.
///
/// Each `{}` takes the next argument, which is a [`Parameter`], a [`Message`], an error or a string.
/// Captured `{names}` are plain text, so a user's data is never read as a parameter.
macro_rules! message {
    ($template:literal $(, $argument:expr)* $(,)?) => {{
        let builder = $crate::message::Builder::default();
        builder.write(format_args!($template $(, builder.wrap_argument($argument.into()))*));
        builder.finish()
    }};
}

pub(crate) use message;

/// The output of [`message!`]. Arguments append to it directly, which keeps their parameters.
#[derive(Default)]
pub(crate) struct Builder(RefCell<Message>);

impl Builder {
    pub fn wrap_argument(&self, argument: Message) -> impl fmt::Display {
        fmt::from_fn(move |_| {
            self.0.borrow_mut().push(argument.clone());
            Ok(())
        })
    }

    pub fn write(&self, arguments: fmt::Arguments) {
        fmt::write(&mut { self }, arguments).expect("writing to memory succeeds");
    }

    pub fn finish(self) -> Message {
        self.0.into_inner()
    }
}

impl fmt::Write for &Builder {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.borrow_mut().text += text;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_parameters_are_rendered_in_position_and_captured_text_is_literal() {
        let file_name = "`range`{}";
        let advice =
            message!("set {} or {}", Parameter::with_value("bins", 4), Parameter::new("as"));
        let outer =
            message!("{file_name}: {}{}; {}", Parameter::new("a"), Parameter::new("b"), advice);
        let rendered = outer.render(|parameter| format!("<{}>", parameter.name));
        assert_eq!(rendered, "`range`{}: <a><b>; set <bins> or <as>");
        assert_eq!(outer.to_string(), "`range`{}: `a``b`; set `bins = 4` or `as`");
    }
}
