//! Setting a request's fields from named arguments, such as Python's keywords.

use crate::error::Result;

/// A parameter, or a group of parameters, that can be set from `Arguments`.
pub trait Bind<Arguments> {
    /// Sets the parameter to the argument called `name`, if there is one. A group sets each of its
    /// fields by the field's own name.
    fn bind(&mut self, name: &'static str, arguments: &Arguments) -> Result<()>;
}

/// Derives [`Bind`] for a struct, for all arguments that its fields can be set from.
macro_rules! BindFields {
    (
        $(#[$_struct_attribute:meta])*
        pub struct $group:ident { $($(#[$_attribute:meta])* pub $field:ident: $type:ty,)* }
    ) => {
        impl<A> $crate::api::Bind<A> for $group
        where
            $($type: $crate::api::Bind<A>),*
        {
            fn bind(&mut self, _: &'static str, arguments: &A) -> $crate::Result<()> {
                $(self.$field.bind(stringify!($field), arguments)?;)*
                Ok(())
            }
        }
    };
}

pub(crate) use BindFields;
