//! The list of generator families.

use super::search_context::Family;
use super::{
    automaton, congruential, constant, integers, lagged, periodic, rule_30, shift_register,
    substitution, truncated, twister,
};

/// A family's index is both its identifier in programs and its search order, so cheap searches come
/// first.
pub const FAMILIES: &[Family] = &[
    (constant::search, constant::build_generator),
    (periodic::search, periodic::build_generator),
    (substitution::search, substitution::build_generator),
    (integers::search, integers::build_generator),
    (automaton::search, automaton::build_generator),
    (rule_30::search, rule_30::build_generator),
    (congruential::search, congruential::build_generator),
    (twister::search, twister::build_generator),
    (lagged::search, lagged::build_generator),
    (shift_register::search, shift_register::build_generator),
    (truncated::search, truncated::build_generator),
];
