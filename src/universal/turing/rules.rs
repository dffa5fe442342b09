//! A partially defined Turing machine, with only the rules that its run has used.

/// The maximum number of states.
pub const MAX_STATES: usize = 5;

/// The transition for one state and symbol. Its slot is 2 × state + symbol.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(4))]
pub struct Rule {
    pub write: u8,
    /// −1 or 1; or 0 if the rule is undefined.
    pub shift: i8,
    /// The first slot of the next state.
    pub next_slot: u8,
}

/// The set of machines that agree on the defined rules, up to reflection and state renaming.
#[derive(Clone, Copy, Debug)]
pub struct PartialMachine {
    /// Indexed by slot. The length is a power of two, so that a mask replaces the bounds check.
    table: [Rule; 16],
    state_count: usize,
    /// The number of states entered so far, which have the lowest indices.
    entered_state_count: usize,
    pub defined_rule_count: usize,
    /// The number of reflections and state renamings that it represents.
    multiplicity: u64,
}

/// Returns the number of ways to fill `slot_count` slots: each has 4 × `state_count` non-halting
/// rules and 2 halting ones.
pub fn count_completions(state_count: usize, slot_count: usize) -> u64 {
    (4 * state_count as u64 + 2).pow(slot_count as u32)
}

impl PartialMachine {
    /// Creates the set of all machines with `state_count` states: no rule is defined.
    pub fn new(state_count: usize) -> Self {
        Self {
            table: Default::default(),
            state_count,
            entered_state_count: 1,
            defined_rule_count: 0,
            multiplicity: 1,
        }
    }

    #[inline]
    pub fn rule(&self, slot: u8) -> Rule {
        self.table[usize::from(slot) % self.table.len()]
    }

    /// Returns the number of these machines that have a given halting rule in a given undefined
    /// slot.
    pub fn count_halting_machines(&self) -> u64 {
        self.multiplicity
            * count_completions(
                self.state_count,
                2 * self.state_count - self.defined_rule_count - 1,
            )
    }

    /// Calls `visit` with each definition of `slot` after which the machine might still halt.
    #[inline]
    pub fn for_each_extension(&self, slot: u8, mut visit: impl FnMut(&Self)) {
        if self.defined_rule_count + 1 == 2 * self.state_count {
            return;
        }
        let shifts: &[i8] = if self.defined_rule_count == 0 { &[1] } else { &[-1, 1] };
        for next_state in 0..self.state_count.min(self.entered_state_count + 1) {
            // The states not yet entered are interchangeable, so the first represents them all.
            let renaming_count = if next_state == self.entered_state_count {
                self.state_count - next_state
            } else {
                1
            };
            let mut machine = Self {
                entered_state_count: self.entered_state_count.max(next_state + 1),
                defined_rule_count: self.defined_rule_count + 1,
                multiplicity: self.multiplicity * (renaming_count * 2 / shifts.len()) as u64,
                ..*self
            };
            let (slot, next_slot) = (usize::from(slot), 2 * next_state as u8);
            machine.table[slot] = Rule { write: 0, shift: 1, next_slot };
            if machine.can_reach_undefined_slot(next_slot) {
                for &shift in shifts {
                    for write in [0, 1] {
                        machine.table[slot] = Rule { write, shift, next_slot };
                        visit(&machine);
                    }
                }
            }
        }
    }

    /// Whether an undefined slot is reachable, on any tape, from the state whose first slot is
    /// `first_slot`.
    fn can_reach_undefined_slot(&self, first_slot: u8) -> bool {
        let (mut visited, mut pending) = (0u16, 3 << first_slot);
        while pending != 0u16 {
            let slot = pending.trailing_zeros();
            let rule = self.rule(slot as u8);
            if rule.shift == 0 {
                return true;
            }
            visited |= 1 << slot;
            pending = (pending | 3 << rule.next_slot) & !visited;
        }
        false
    }
}
