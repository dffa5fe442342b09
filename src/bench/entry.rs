//! Parses the names of benchmark entries, and measures an entry.

use super::row::{Row, compute_bits_per_byte, compute_sha256, format_effort, format_entry_name};
use super::timing::measure_time;
use crate::bits::BitWriter;
use crate::code::{Effort, Entry, Machine, Opcode, Program, Task};
use crate::data::{InputFormat, Provenance, Sequence};
use crate::error::{Error, Result};
use crate::estimate::Estimator;
use crate::message::{Message, Syntax, message};

/// The name of the entry that, like `estimate`, takes the shortest program of all applicable codes.
pub const FULL_MACHINE_NAME: &str = "kolmos";

/// A code, or the full machine, at one effort level.
#[derive(Clone)]
pub struct BenchmarkEntry {
    pub(super) estimator: Estimator,
    /// `None` for the full machine.
    pub(super) opcode: Option<Opcode>,
    /// The syntax in which failures are rendered, if any.
    pub(super) syntax: Option<Syntax>,
}

pub(super) fn parse_effort(name: &str) -> Result<Effort> {
    let is_match = |effort: &Effort| format_effort(*effort).eq_ignore_ascii_case(name.trim());
    [Effort::Fast, Effort::Default, Effort::Max].into_iter().find(is_match).ok_or_else(|| {
        Error::invalid(format!("there is no effort named '{name}'; try fast, default or max"))
    })
}

/// Returns the opcodes that `name` selects. `None` represents the full machine.
pub(super) fn resolve_opcodes(machine: &Machine, name: &str) -> Result<Vec<Option<Opcode>>> {
    match name.trim().to_lowercase().as_str() {
        FULL_MACHINE_NAME => Ok(vec![None]),
        "all" => Ok([None].into_iter().chain(machine.opcodes().map(Some)).collect()),
        _ => match machine.find_opcode(name) {
            Ok(opcode) => Ok(vec![Some(opcode)]),
            Err(error) => Err(Error::invalid(message!(
                "{}; {FULL_MACHINE_NAME} selects the best of them",
                &error
            ))),
        },
    }
}

impl BenchmarkEntry {
    /// Returns the entry's name as [`Bench::codes`](super::Bench::codes) accepts it.
    pub fn name(&self) -> String {
        format_entry_name(self.code_name(), self.effort())
    }

    /// Compresses and verifies `sequence`, and times both steps. Returns only an
    /// [`Error::Callback`] or an interruption; other failures are recorded in the row.
    pub fn measure(&self, corpus: &str, input: &str, sequence: &Sequence) -> Result<Row> {
        let mut row = Row {
            corpus: corpus.into(),
            input: input.into(),
            provenance: Provenance::new(InputFormat::Bytes),
            code: self.code_name().into(),
            effort: self.effort(),
            bytes: sequence.bytes().len(),
            sha256: compute_sha256(sequence.bytes()),
            relative_to: self.code().and_then(Entry::relative_to).map(Into::into),
            ..Row::default()
        };
        match self.run_round_trip(&self.estimator.create_task(sequence), &mut row) {
            Err(error) if error.is_fatal() => return Err(error),
            result => row.failure = result.err().as_ref().map(Message::from),
        }
        if let (Some(failure), Some(syntax)) = (&mut row.failure, self.syntax) {
            failure.apply_syntax(syntax);
        }
        Ok(row)
    }

    fn run_round_trip(&self, task: &Task, row: &mut Row) -> Result<()> {
        let machine = &self.estimator.machine;
        let (program, timing) = measure_time(|| self.compress(task));
        (row.cpu_seconds, row.wall_seconds) = (timing.cpu.as_secs_f64(), timing.wall.as_secs_f64());
        let Some(program) = program? else {
            row.description = "no program for such an input".into();
            return Ok(());
        };
        let (result, timing) = measure_time(|| machine.verify(&program, task));
        row.verify_cpu_seconds = timing.cpu.as_secs_f64();
        result?;
        (row.bits, row.verified) = (Some(program.length()), true);
        row.bits_per_byte = compute_bits_per_byte(row.bits, row.bytes);
        let code = machine.code(program.opcode);
        row.relative_to.clone_from(&code.descriptor.relative_to);
        row.description = match self.opcode {
            Some(_) => program.description,
            None => format!("{}: {}", code.name(), program.description),
        };
        Ok(())
    }

    fn compress(&self, task: &Task) -> Result<Option<Program>> {
        match self.opcode {
            Some(opcode) => self.estimator.machine.encode(opcode, false, task, BitWriter::new()),
            None => Ok(self.estimator.find_programs(task)?.into_iter().next()),
        }
    }

    fn code(&self) -> Option<&Entry> {
        self.opcode.map(|opcode| self.estimator.machine.code(opcode))
    }

    fn code_name(&self) -> &str {
        self.code().map_or(FULL_MACHINE_NAME, |code| code.name())
    }

    fn effort(&self) -> Option<Effort> {
        self.code().and_then(Entry::relative_to).is_none().then_some(self.estimator.effort)
    }
}
