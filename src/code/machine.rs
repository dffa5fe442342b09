//! The reference machine: the decoder that every bound is relative to.

use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};

use super::{Entry, Known, Task};
use crate::bits::{BitReader, BitWriter, Bits};
use crate::data::{Header, Sequence};
use crate::error::{Error, Result};
use crate::message::{Message, message};
use crate::progress::Progress;

/// The number that introduces a user-defined code in a program. Built-in codes skip it.
const ESCAPE_NUMBER: usize = 30;

/// The number of bytes appended to a program for verification: more than any decoder reads ahead.
const RANDOM_SUFFIX_BYTES: usize = 64;

/// The index of one of a [`Machine`]'s codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Opcode(usize);

/// A decoder of programs that consist of an opcode, a symbol type and that code's bits.
///
/// When y is given, the opcode of a code that supports conditioning is followed by a flag bit. If
/// it is set, the symbol type of x is encoded given that of y, and the code receives y
/// [transcoded](Sequence::transcode).
#[derive(Clone)]
pub struct Machine {
    entries: Vec<Entry>,
    built_in_count: usize,
}

/// A program that makes the machine output a sequence.
#[derive(Clone, Debug)]
pub struct Program {
    /// The opcode of its code.
    pub opcode: Opcode,
    /// Whether it uses the given sequence.
    pub is_primed: bool,
    /// A description of the program.
    pub description: String,
    /// Its bits, or only their count if it was written to a [`BitWriter::new_counter`].
    pub bits: BitWriter,
}

impl Program {
    /// Returns the length: an upper bound on K, up to the machine's constant.
    pub fn length(&self) -> Bits {
        self.bits.length()
    }
}

impl Machine {
    /// Creates a machine with `entries` as its built-in codes. Earlier ones have shorter opcodes.
    ///
    /// # Panics
    ///
    /// If two codes have the same name.
    pub fn from_entries(entries: Vec<Entry>) -> Self {
        let entry_count = entries.len();
        let mut machine =
            Self { entries: Vec::with_capacity(entry_count), built_in_count: entry_count };
        for entry in entries {
            machine.add_entry(entry).expect("built-in codes have distinct names");
        }
        machine
    }

    /// Like [`add_entry`](Self::add_entry), for a [`Code`](super::Code), which gets the default
    /// descriptor, or an [`External`](super::External).
    pub fn add(&mut self, code: impl Into<Entry>) -> Result<Opcode> {
        self.add_entry(code.into())
    }

    /// Adds a user-defined code after the escape number. Other programs keep their lengths.
    pub fn add_entry(&mut self, entry: Entry) -> Result<Opcode> {
        let name = entry.name();
        if self.find_index(name).is_some() {
            return Err(Error::invalid(format!(
                "there is already a code named '{name}'; choose another name"
            )));
        }
        self.entries.push(entry);
        Ok(Opcode(self.entries.len() - 1))
    }

    /// Returns the opcodes of all codes.
    pub fn opcodes(&self) -> impl Iterator<Item = Opcode> + use<> {
        (0..self.entries.len()).map(Opcode)
    }

    /// Returns the code for `opcode`, with its descriptor.
    pub fn code(&self, opcode: Opcode) -> &Entry {
        &self.entries[opcode.0]
    }

    /// Returns the opcode of the code called `name`, ignoring case.
    pub fn find_opcode(&self, name: &str) -> Result<Opcode> {
        self.find_index(name).map(Opcode).ok_or_else(|| {
            let names: Vec<_> = self.entries.iter().map(|entry| entry.name()).collect();
            Error::invalid(format!(
                "there is no code named '{name}'; the codes are {}, or all",
                names.join(", ")
            ))
        })
    }

    fn find_index(&self, name: &str) -> Option<usize> {
        let name = name.trim();
        self.entries.iter().position(|entry| entry.name().eq_ignore_ascii_case(name))
    }

    fn write_opcode(&self, Opcode(index): Opcode, out: &mut BitWriter) {
        match index.checked_sub(self.built_in_count) {
            None => out.write_natural((index + usize::from(index >= ESCAPE_NUMBER)) as u64),
            Some(user_index) => {
                out.write_natural(ESCAPE_NUMBER as u64);
                out.write_natural(user_index as u64);
            }
        }
    }

    /// Reads an opcode, and returns its code.
    fn read_code(&self, input: &mut BitReader) -> Result<&Entry> {
        let (built_in_entries, user_entries) = self.entries.split_at(self.built_in_count);
        let entry = match input.read_bounded_natural(usize::MAX)? {
            ESCAPE_NUMBER => user_entries.get(input.read_bounded_natural(usize::MAX)?),
            number => built_in_entries.get(number - usize::from(number > ESCAPE_NUMBER)),
        };
        entry.ok_or_else(|| Error::not_a_program("the opcode is unknown"))
    }

    /// Writes a program for `task` into the empty `out`. Returns `None` if the code has no program.
    ///
    /// It uses the task's given sequence if `is_primed`, which needs
    /// [`Code::supports_conditioning`](super::Code::supports_conditioning).
    pub fn encode(
        &self,
        opcode: Opcode,
        is_primed: bool,
        task: &Task,
        mut out: BitWriter,
    ) -> Result<Option<Program>> {
        let code = self.code(opcode);
        let can_prime = code.supports_conditioning() && task.known.given.is_some();
        if is_primed && !can_prime {
            return Ok(None);
        }
        self.write_opcode(opcode, &mut out);
        if can_prime {
            out.write_bit(is_primed);
        }
        let (spelling, given) = (task.sequence.spelling(), task.known.given.filter(|_| is_primed));
        Header::new(task.sequence).write(given, &mut out);
        if task.exceeds_best_length(out.length()) {
            return Ok(None);
        }
        let given = given.map(|given| given.transcode(spelling));
        let known = Known { given: given.as_deref(), ..task.known };
        let description = code.encode(&Task { known, ..*task }, &mut out)?;
        Ok(description.map(|description| Program { opcode, is_primed, description, bits: out }))
    }

    /// Runs the program at the start of `input`, and leaves `input` just after its last bit.
    pub fn run(
        &self,
        input: &mut BitReader,
        given: Option<&Sequence>,
        progress: &Progress,
    ) -> Result<Sequence> {
        let code = self.read_code(input)?;
        let is_primed = code.supports_conditioning() && given.is_some() && input.read_bit()?;
        let given = given.filter(|_| is_primed);
        let header = Header::read(given, input)?;
        let given = given.map(|given| given.transcode(header.spelling()));
        let known = Known { given: given.as_deref(), ..Known::new(header.spelling(), progress) };
        header.restore_shape(code.decode(&known, input)?)
    }

    /// Checks that `program`, with a random suffix, decodes to the task's sequence and that the
    /// decoder reads exactly its length.
    ///
    /// A failure is an [`Error::Invalid`] if the code is [relative](Entry::relative_to) to a user's
    /// object or command, and else an [`Error::Internal`]. An [`Error::Callback`] or an
    /// interruption is returned unchanged.
    pub fn verify(&self, program: &Program, task: &Task) -> Result<()> {
        let mut random_suffix = [0; RANDOM_SUFFIX_BYTES];
        ChaCha8Rng::seed_from_u64(program.length().0).fill_bytes(&mut random_suffix);
        let mut padded = program.bits.clone();
        padded.write_bytes(&random_suffix);
        let mut input = padded.reader();
        let cause: Message = match self.run(&mut input, task.known.given, task.known.progress) {
            Err(error) if error.is_fatal() => return Err(error),
            Err(error) => (&error).into(),
            Ok(decoded) if decoded != *task.sequence => "its output differs from the input".into(),
            Ok(_) if input.position() != program.length() => {
                let (length, position) = (program.length(), input.position());
                format!("it has {length} but its decoder reads {position}").into()
            }
            Ok(_) => return Ok(()),
        };
        let code = self.code(program.opcode);
        let message = message!("the {} program failed verification: {}", code.name(), cause);
        Err(match code.relative_to() {
            Some(_) => Error::invalid(message),
            None => Error::internal(message),
        })
    }
}
