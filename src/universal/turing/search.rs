//! The tree of machines, which branches when a run first needs a rule.

use std::collections::HashMap;

use super::rules::{MAX_STATES, PartialMachine};
use super::run::Configuration;

/// A placeholder in an output for the cell that the halting rule writes: either symbol, equally
/// often.
pub const WILDCARD_SYMBOL: u8 = 2;

/// The result of searching a subtree.
#[derive(Debug, Default)]
pub struct SearchResult {
    /// The number of machines that produce each output on a tape of zeros, up to reversal.
    pub outputs: HashMap<Box<[u8]>, u64>,
    /// The deferred branches.
    pub branches: Vec<PartialMachine>,
}

impl SearchResult {
    /// Runs the machines of `root` for `step_limit` steps, or until they have `max_depth` rules.
    pub fn search_subtree(root: &PartialMachine, step_limit: usize, max_depth: usize) -> Self {
        let (mut result, mut checkpoint) = (Self::default(), Configuration::new(step_limit - 1));
        let mut configurations = vec![checkpoint.clone(); 2 * MAX_STATES + 1];
        result.visit(root, max_depth, &mut configurations, &mut checkpoint);
        result
    }

    /// Continues from the first of `configurations`. The others are scratch buffers.
    fn visit(
        &mut self,
        machine: &PartialMachine,
        max_depth: usize,
        configurations: &mut [Configuration],
        checkpoint: &mut Configuration,
    ) {
        if machine.defined_rule_count == max_depth {
            return self.branches.push(*machine);
        }
        let (configuration, scratch) =
            configurations.split_first_mut().expect("one configuration per rule");
        if !configuration.run_to_undefined_slot(machine, checkpoint) {
            return;
        }
        machine.for_each_extension(configuration.slot, |machine| {
            scratch[0].copy_from(configuration);
            self.visit(machine, max_depth, scratch, checkpoint);
        });
        let output = configuration.write_final_symbol(WILDCARD_SYMBOL);
        match self.outputs.get_mut(output) {
            Some(count) => *count += machine.count_halting_machines(),
            None => drop(self.outputs.insert(output.into(), machine.count_halting_machines())),
        }
    }
}
