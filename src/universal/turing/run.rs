//! Runs a machine until it needs an undefined rule or is proven not to halt.

use super::rules::PartialMachine;

/// The number of steps in the first cycle detection interval. Each later interval is twice as long.
const INITIAL_INTERVAL: usize = 8;

/// A tape, a head and a state.
#[derive(Clone, Debug)]
pub struct Configuration {
    /// Blank outside `left..=right`, which the head has visited.
    cells: Vec<u8>,
    left: usize,
    right: usize,
    head: usize,
    /// The slot of the rule that applies now.
    pub slot: u8,
    remaining_steps: usize,
}

impl Configuration {
    /// Creates the initial configuration, with `step_limit` steps allowed before the halting step.
    pub fn new(step_limit: usize) -> Self {
        // Twice the head's range in each direction, so that a shifted copy of the visited cells
        // fits too.
        let head = 2 * step_limit + 1;
        let cells = vec![0; 2 * head + 1];
        Self { cells, left: head, right: head, head, slot: 0, remaining_steps: step_limit }
    }

    /// Copies `other` into `self`, in time proportional to the number of visited cells.
    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        let span = self.left.min(other.left)..self.right.max(other.right) + 1;
        self.cells[span.clone()].copy_from_slice(&other.cells[span]);
        (self.left, self.right, self.head) = (other.left, other.right, other.head);
        (self.slot, self.remaining_steps) = (other.slot, other.remaining_steps);
    }

    /// Writes `symbol` under the head and returns the visited cells. `slot` is unchanged.
    pub fn write_final_symbol(&mut self, symbol: u8) -> &[u8] {
        self.cells[self.head] = symbol;
        &self.cells[self.left..=self.right]
    }

    /// Runs `machine` and returns whether it reached an undefined slot within the step limit.
    /// `checkpoint` is a scratch buffer.
    #[inline]
    pub fn run_to_undefined_slot(
        &mut self,
        machine: &PartialMachine,
        checkpoint: &mut Self,
    ) -> bool {
        let mut interval = INITIAL_INTERVAL;
        while self.remaining_steps > 0 {
            checkpoint.copy_from(self);
            let (mut head, mut slot, mut rule) = (self.head, self.slot, machine.rule(self.slot));
            let (mut left, mut right) = (head, head);
            let (mut remaining_steps, end) =
                (self.remaining_steps, self.remaining_steps.saturating_sub(interval));
            while rule.shift != 0 && remaining_steps > end {
                self.cells[head] = rule.write;
                head = head.wrapping_add_signed(rule.shift.into());
                (left, right) = (left.min(head), right.max(head));
                slot = rule.next_slot + self.cells[head];
                (rule, remaining_steps) = (machine.rule(slot), remaining_steps - 1);
                if slot == checkpoint.slot && self.has_recurrence(checkpoint, head, left, right) {
                    (self.left, self.right) = (self.left.min(left), self.right.max(right));
                    return false;
                }
            }
            (self.left, self.right) = (self.left.min(left), self.right.max(right));
            (self.head, self.slot, self.remaining_steps) = (head, slot, remaining_steps);
            if rule.shift == 0 {
                return true;
            }
            interval *= 2;
        }
        machine.rule(self.slot).shift == 0
    }

    /// Detects Lin and Rado's partial recurrence. Since `checkpoint`, which has the same state, the
    /// head has stayed within `left..=right`. If all cells that it can still read equal those of
    /// `checkpoint`, shifted by the head's displacement, then the machine repeats forever.
    #[inline]
    fn has_recurrence(&self, checkpoint: &Self, head: usize, left: usize, right: usize) -> bool {
        let shift = head.wrapping_sub(checkpoint.head).cast_signed();
        let first = if shift < 0 { checkpoint.left } else { left };
        let last = if shift > 0 { checkpoint.right } else { right };
        // Outside `first..=last` the checkpoint's tape is blank, so this tape must be too.
        let is_blank_outside = match shift {
            0 => true,
            1.. => right <= last.wrapping_add_signed(shift),
            _ => left >= first.wrapping_add_signed(shift),
        };
        let shifted_range = first.wrapping_add_signed(shift)..=last.wrapping_add_signed(shift);
        is_blank_outside && checkpoint.cells[first..=last] == self.cells[shifted_range]
    }
}
