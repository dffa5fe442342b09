//! Local search that shortens an automaton's description.

use super::machine::{Machine, Sample, count_exceptions};

impl Sample {
    /// Redirects one transition at a time while that shortens the description. `budget` limits the
    /// number of prefixes evaluated.
    pub fn run_local_search(&self, mut best: Machine, budget: u64) -> Machine {
        let (mut reached, mut remaining_trials) =
            (Vec::new(), budget / self.tree.state_count() as u64);
        let (mut edge, mut unchanged_count, min_exceptions) = (0, 0, self.count_contradictions());
        while unchanged_count < best.transitions.len()
            && best.exception_count > min_exceptions
            && remaining_trials >= best.state_count() as u64
        {
            (edge, unchanged_count) = ((edge + 1) % best.transitions.len(), unchanged_count + 1);
            remaining_trials -= best.state_count() as u64;
            let (mut transitions, state_count) = (best.transitions.clone(), best.state_count());
            for target in 0..state_count as u32 {
                transitions[edge] = target;
                // Removing an unreachable state can offset the cost of a few more exceptions.
                if count_exceptions(&self.count_labels(&transitions, state_count, &mut reached))
                    <= best.exception_count + 3
                {
                    let candidate = self.build_machine(&transitions, state_count);
                    if candidate.cost.total() < best.cost.total() - 1e-9 {
                        (best, unchanged_count) = (candidate, 0);
                    }
                }
            }
        }
        best
    }

    /// Returns the best machine in which one transition leads to a copy of its target that differs
    /// in at most one transition, if it has fewer exceptions than `machine`. This undoes an
    /// incorrect merge.
    pub fn split_state(&self, machine: &Machine, budget: u64) -> Option<Machine> {
        let (edge_count, state_count) = (machine.transitions.len(), machine.state_count() + 1);
        let work_factors = [edge_count, machine.symbol_count, state_count, self.tree.state_count()]
            .map(|factor| factor as f64);
        if machine.exception_count == self.count_contradictions()
            || work_factors.iter().product::<f64>() > 4.0 * budget as f64
        {
            return None;
        }
        let changes = (0..edge_count).flat_map(|edge| {
            (0..machine.symbol_count).flat_map(move |symbol| {
                (0..state_count as u32).map(move |target| (edge, symbol, target))
            })
        });
        let mut reached = Vec::new();
        let candidates = changes.map(|(edge, symbol, target)| {
            let mut transitions = [
                &machine.transitions,
                machine.transitions_from(machine.transitions[edge] as usize),
            ]
            .concat();
            (transitions[edge], transitions[edge_count + symbol]) =
                (state_count as u32 - 1, target);
            (
                count_exceptions(&self.count_labels(&transitions, state_count, &mut reached)),
                transitions,
            )
        });
        let (_, transitions) = candidates
            .min_by_key(|candidate| candidate.0)
            .filter(|candidate| candidate.0 < machine.exception_count)?;
        Some(self.build_machine(&transitions, state_count))
    }
}
