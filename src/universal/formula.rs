//! Formulas in disjunctive normal form over x1 to x64: the target concepts for learning.

use std::str::FromStr;

use crate::error::{Error, Result};

/// A conjunction of variables and negated variables. Bit 0 stands for x1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Term {
    /// The variables that must be 1.
    pub ones: u64,
    /// The variables that must be 0.
    pub zeros: u64,
}

/// A disjunction of terms, parsed from text such as `x1 & !x2 | x3`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula(pub Vec<Term>);

impl Formula {
    /// Evaluates the formula on `vector`.
    pub fn evaluate(&self, vector: u64) -> bool {
        self.0.iter().any(|term| term.ones & !vector == 0 && term.zeros & vector == 0)
    }

    /// Returns the one-based index of the highest variable used.
    pub fn count_variables(&self) -> u32 {
        self.0.iter().fold(0, |mask, term| mask | term.ones | term.zeros).bit_width()
    }

    /// Whether both have the same value on every vector.
    pub fn is_equivalent(&self, other: &Self) -> bool {
        let implies = |a: &Self, b: &Self| a.0.iter().all(|&term| b.is_implied_by(term));
        implies(self, other) && implies(other, self)
    }

    /// Whether `assignment` implies the formula, by case splitting on one variable at a time.
    fn is_implied_by(&self, assignment: Term) -> bool {
        let Term { ones, zeros } = assignment;
        let consistent_terms =
            self.0.iter().filter(|term| term.ones & zeros == 0 && term.zeros & ones == 0);
        let unassigned = consistent_terms.map(|term| (term.ones | term.zeros) & !(ones | zeros));
        match unassigned.min_by_key(|unassigned| unassigned.count_ones()) {
            _ if ones & zeros != 0 => true,
            None => false,
            Some(0) => true,
            Some(unassigned) => {
                let variable = 1 << unassigned.trailing_zeros();
                self.is_implied_by(Term { ones, zeros: zeros | variable })
                    && self.is_implied_by(Term { ones: ones | variable, zeros })
            }
        }
    }
}

impl FromStr for Formula {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let make_error = |message: String| {
            Error::invalid(format!("{message}; write terms over x1 to x64, as in 'x1 & !x2 | x3'"))
        };
        let parse_term = |text: &str| {
            let text = text.trim();
            let inner = text.strip_circumfix('(', ')').unwrap_or(text);
            let (mut term, mut negated, mut expects_variable) = (Term::default(), false, true);
            for word in inner.split_whitespace() {
                match word {
                    "!" => (negated, expects_variable) = (!negated, true),
                    "&" if !expects_variable => expects_variable = true,
                    _ => {
                        let variable = parse_variable(word);
                        *if negated { &mut term.zeros } else { &mut term.ones } |= variable
                            .ok_or_else(|| make_error(format!("{word:?} is not a variable")))?;
                        (negated, expects_variable) = (false, false);
                    }
                }
            }
            if expects_variable {
                Err(make_error("a variable is missing".into()))
            } else {
                Ok(term)
            }
        };
        let normalised =
            OPERATORS.iter().fold(text.to_lowercase(), |text, (notation, canonical)| {
                text.replace(notation, &format!(" {canonical} "))
            });
        normalised.split('|').map(parse_term).collect::<Result<_>>().map(Self)
    }
}

/// The accepted notations of the operators, each with its canonical character.
const OPERATORS: [(&str, char); 12] = [
    ("&&", '&'),
    ("&", '&'),
    ("∧", '&'),
    ("and", '&'),
    ("||", '|'),
    ("|", '|'),
    ("∨", '|'),
    ("or", '|'),
    ("!", '!'),
    ("~", '!'),
    ("¬", '!'),
    ("not", '!'),
];

/// Returns the bit mask of the variable that `word` names.
fn parse_variable(word: &str) -> Option<u64> {
    let digits = word
        .strip_prefix('x')
        .filter(|candidate| candidate.bytes().all(|candidate| candidate.is_ascii_digit()))?;
    1u64.checked_shl(digits.parse::<u32>().ok()?.checked_sub(1)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parsing_accepts_common_notations_and_rejects_malformed_formulas() {
        let expected = Formula(vec![Term { ones: 1, zeros: 2 }, Term { ones: 1 << 63, zeros: 0 }]);
        for text in
            ["x1&!x2|x64", "(X1 AND NOT X2) or x64", "x1 && ~ x2 || (x64)", "x1 ¬x2 ∨ x64\r\n"]
        {
            assert_eq!(text.parse::<Formula>().unwrap(), expected, "{text}");
        }
        for text in
            ["", "x1 &", "x1 |", "x1 & !", "x0", "x65", "x+1", "!(x1 & x2)", "(x1 | x2) & x3"]
        {
            assert!(text.parse::<Formula>().is_err(), "{text}");
        }
    }
}
