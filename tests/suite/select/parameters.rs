//! The options common to all families, and each family's own parameters.

use std::num::NonZeroU64;

use kolmos::data::{InputFormat, Interval};
use kolmos::select::maxent::Constraint;
use kolmos::select::{Data, Family, MaximumEntropy, Options, Problem, Proposal, Selector};
use kolmos::{Error, Message, Result};

use super::{input_text, select_with_options};

fn create_die_range() -> Option<Interval> {
    Some(Interval { low: 1.into(), high: 6.into() })
}

#[test]
fn an_option_is_refused_by_name_unless_it_applies_to_the_input_kind() {
    type Setter = fn(&mut Options);
    const SEQUENCES: &str = "code markov context-tree urn maxent";
    const TABLES: &str = "polynomial tree elastic dnf";
    let cases: [(&str, Setter, &[&str]); 12] = [
        ("target", |options| options.roles.target = Some("y".into()), &[SEQUENCES, TABLES]),
        ("features", |options| options.roles.features.push("x".into()), &[TABLES]),
        ("categories", |options| options.roles.categories.push("x".into()), &["tree elastic"]),
        ("as", |options| options.reading.form = Some(InputFormat::Ints), &[SEQUENCES]),
        ("range", |options| options.reading.range = create_die_range(), &[SEQUENCES]),
        ("bins", |options| options.reading.bins = NonZeroU64::new(2), &[SEQUENCES]),
        ("quantiles", |options| options.reading.quantiles = NonZeroU64::new(2), &[SEQUENCES]),
        ("header", |options| options.reading.table.header = Some(true), &[SEQUENCES, TABLES]),
        ("skip_lines", |options| options.reading.table.skip_lines = 1, &[SEQUENCES, TABLES]),
        ("sheet", |options| options.reading.table.sheet = Some("a".into()), &[SEQUENCES, TABLES]),
        ("column", |options| options.reading.column = Some("x".into()), &[SEQUENCES]),
        ("alphabet", |options| options.reading.alphabet = Some("01".into()), &[SEQUENCES]),
    ];
    for (name, set_option, accepting_families) in cases {
        let mut selector = Selector::default();
        set_option(&mut selector.options);
        for family in selector.families().map(Family::name) {
            let error = selector.fit(family, &Data::Nothing).err();
            let refusal = format!("`{name}` does not apply to {family}; drop it");
            assert_eq!(
                error.is_some_and(|error| error.to_string() == refusal),
                !accepting_families.join(" ").split(' ').any(|other| other == family),
                "{name} for {family}"
            );
        }
    }
}

/// With P(6) = 1/2 and the mean 4.5, the other faces have the mean 3, so they are equally probable.
#[test]
fn a_replaced_family_uses_its_own_parameters() {
    let mut selector = Selector::default();
    selector.options.reading.range = create_die_range();
    let constraints = vec![Constraint::Probability(6.0, 0.5)];
    selector.replace(MaximumEntropy { mean: Some(4.5), constraints }).unwrap();
    let best = selector.select("maxent", &Data::Nothing).unwrap().best;
    assert_eq!(best.size, 2);
    assert_eq!(format!("{:.3?}", best.parameters), "[0.100, 0.100, 0.100, 0.100, 0.100, 0.500]");
    assert_eq!(selector.families().count(), Selector::default().families().count());
}

#[test]
fn only_a_registered_family_can_be_replaced() {
    struct Custom;

    impl Family for Custom {
        fn name(&self) -> &str {
            "custom"
        }

        fn unit(&self) -> &str {
            "size"
        }

        fn propose(&self, _: &Problem) -> Result<Proposal> {
            Ok(Proposal::new(Vec::new(), None))
        }
    }

    let mut selector = Selector::default();
    let error = selector.replace(Custom).unwrap_err();
    assert!(error.to_string().starts_with("there is no family named 'custom'"), "{error}");
    selector.add(Custom).unwrap();
    assert!(selector.add(Custom).is_err() && selector.replace(Custom).is_ok());
}

#[test]
fn a_size_over_the_limit_is_a_limit_error_that_names_the_parameter() {
    let options = Options { max_size: Some(32), ..Options::default() };
    let error = select_with_options(options, "markov", &input_text("01")).unwrap_err();
    assert!(matches!(error, Error::Limit(_)), "{error}");
    assert!(Message::from(&error).parameters().map(|parameter| parameter.name).eq(["max_size"]));
}
