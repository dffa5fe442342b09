//! The families that a SPEC can name.

use std::sync::{Arc, LazyLock};

use super::family::create_built_in_families;
use super::spec::Family;

/// A list of families. A family's index is its number in descriptions, so registering a family
/// changes the prior of no existing SPEC.
#[derive(Clone, Default)]
pub(super) struct Registry(Vec<Arc<Family>>);

/// The registry of the built-in families.
pub(super) static BUILT_IN_REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    create_built_in_families().into_iter().fold(Registry::default(), Registry::with_family)
});

impl Registry {
    /// Appends `family`.
    pub fn with_family(mut self, family: Family) -> Self {
        self.0.push(Arc::new(family));
        self
    }

    /// Returns the family called `name`, ignoring case, with its index.
    pub fn find_family(&self, name: &str) -> Option<(usize, &Arc<Family>)> {
        self.0.iter().enumerate().find(|(_, family)| family.name.eq_ignore_ascii_case(name))
    }

    /// Returns the usage string of each family.
    pub fn list_usages(&self) -> Vec<&str> {
        self.0.iter().map(|family| family.usage).collect()
    }
}
